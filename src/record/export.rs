//! An offline job: numbered frames to a file, as fast as they can be made and with none left out.

use std::{
    ops::{ControlFlow, Range},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use crossbeam_channel::{Receiver, Sender};
use indicatif::DecimalBytes;

use super::{
    Codec, Report, Target,
    compose::Composer,
    convert::{Converter, frame_bytes},
    encoder::{BUFFER_SECONDS, Encoding, SOUND_BITRATE},
    excerpt::{Excerpt, Samples},
    fragments::SLOWEST_BYTES_A_SECOND,
    gauge::Gauge,
    rate::Rate,
    report::vanished,
    sink::Sink,
    target::Place,
};
use crate::{
    gpu::{Gpu, Picture, readback::Download},
    notice::Notice,
    param::Size,
};

/// Frames that may wait for the encoder, if they fit into the bytes.
const QUEUE_FRAMES: usize = 3;
const QUEUE_BYTES: usize = 128 << 20;
/// An encoder that takes no frame for this long has hung.
const HANG: Duration = Duration::from_secs(120);
/// A loop's end fades into its start over a third of its length, or this long.
const LONGEST_FADE_SECONDS: f64 = 2.0;
const LOWEST_BITRATE: f64 = 20_000.0;

#[derive(Clone, Debug)]
pub struct Export {
    pub target: Target,
    pub size: Size,
    pub fps: f64,
    /// The files of a sequence have these numbers. A single PNG is the last of them.
    pub frames: Range<u64>,
    /// The clip's end flows into its start.
    pub looped: bool,
    pub sound: Option<Excerpt>,
    /// For H.264: picks the bitrate at which the file is no larger than this.
    pub max_bytes: Option<u64>,
}

/// Frames rendered. A loop renders more than it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

impl Export {
    /// `open` gives a player, which is asked for rising frame numbers; a loop opens two. `progress` may break
    /// off, and the file is then finished with the frames so far. After a failure, no video is left.
    pub fn run<Player: FnMut(u64) -> Result<Picture>>(
        &self,
        gpu: &Gpu,
        open: impl FnMut() -> Result<Player>,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Report> {
        ensure!(!self.frames.is_empty(), "there are no frames to render");
        ensure!(!self.target.is_stream(), "only a live show can be streamed; render to a file");
        let (codec, rate) = (self.target.codec, Rate::new(self.fps));
        let queued = (QUEUE_BYTES / frame_bytes(codec, self.size).max(1)).min(QUEUE_FRAMES);
        // One more frame is being written, and another made.
        let converter = Converter::new(gpu, codec, self.size, queued + 2)?;
        let excerpt = self.sound.as_ref().filter(|_| codec != Codec::Png);
        let samples = excerpt.map(|excerpt| excerpt.samples(rate.time(self.frames.start))).transpose()?;
        let encoding = self.encoding(rate, samples.is_some())?;
        let gauge = Gauge::new(HANG);
        let target = self.target.clone().settled()?;
        let sink = Sink::open(&target, encoding, self.frames.clone(), gauge.clone())?;

        let (sender, queue) = crossbeam_channel::bounded(queued);
        let (rendered, written) = thread::scope(|scope| {
            let writer = scope.spawn(move || write(sink, queue, samples, rate));
            (self.render(gpu, converter, open, progress, sender), writer.join().map_err(|_| vanished()))
        });
        let (mut sink, written) = written?;
        let frames = *written.as_ref().unwrap_or(&0);
        let cancelled = matches!(rendered, Ok(ControlFlow::Break(())));
        if cancelled {
            sink.spare_the_original();
        }
        let outcome =
            written.with_context(|| format!("cannot write {target}")).and(rendered).and_then(|_| {
                ensure!(frames > 0, "stopped before the first frame of {target}");
                Ok(())
            });
        gauge.set_patience(HANG + Duration::from_secs(gauge.bytes() / SLOWEST_BYTES_A_SECOND));
        let mut report = Report { frames, seconds: rate.time(frames), cancelled, ..sink.finish(outcome)? };
        report.notices.extend(target.padding_notice(self.size));
        if self.sound.is_some() && matches!(target.place, Place::Sequence(_)) {
            report.notices.push(Notice::info("PNG pictures carry no sound"));
        }
        let (bytes, limit) = (report.bytes, self.max_bytes.unwrap_or(u64::MAX));
        ensure!(
            bytes <= limit,
            "{target} came to {}, more than was allowed; render fewer or smaller frames",
            DecimalBytes(bytes)
        );
        Ok(report)
    }

    fn length(&self) -> u64 {
        self.frames.end - self.frames.start
    }

    fn encoding(&self, rate: Rate, sound: bool) -> Result<Encoding> {
        let encoding = Encoding { sound, ..self.target.encoding(self.size, rate, false) };
        let Some(bytes) = self.max_bytes else { return Ok(encoding) };
        ensure!(
            encoding.codec == Codec::H264,
            "only H.264 can be held to a file size, not {}",
            encoding.codec
        );
        let seconds = rate.time(self.length());
        let index = 4000.0 + 20.0 * self.length() as f64;
        let sound_bits = if sound { 1.05 * SOUND_BITRATE as f64 * seconds } else { 0.0 };
        let bitrate = ((0.99 * bytes as f64 - index) * 8.0 - sound_bits) / (seconds + BUFFER_SECONDS);
        ensure!(
            bitrate >= LOWEST_BITRATE,
            "{} is too little for {seconds:.1} s of video",
            DecimalBytes(bytes)
        );
        // Hardware encoders hold to a bitrate too loosely.
        Ok(Encoding { bitrate: Some(bitrate as u64), hardware: None, ..encoding })
    }

    fn render<Player: FnMut(u64) -> Result<Picture>>(
        &self,
        gpu: &Gpu,
        mut converter: Converter,
        mut open: impl FnMut() -> Result<Player>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
        queue: Sender<Download>,
    ) -> Result<ControlFlow<()>> {
        let length = self.length();
        let fade = if self.looped { (length / 3).min((LONGEST_FADE_SECONDS * self.fps) as u64) } else { 0 };
        let total = if fade > 0 { length.saturating_mul(2) } else { length };
        let mut done = 0;
        let mut step = || {
            done += 1;
            progress(Progress { done, total })
        };
        // Fetching a speck waits for the GPU, so that frames which are not written cannot pile up on it.
        let speck = Picture::new(gpu, Size::new(1, 1), Picture::FORMAT);
        let catch_up = || drop(Download::of(gpu, &speck));

        // A loop opens on what would follow its end. All of it is played to get there, so that feedback too
        // goes on unbroken.
        let mut sequel = None;
        if fade > 0 {
            let mut player = open()?;
            for frame in self.frames.clone() {
                player(frame)?;
                catch_up();
                if step().is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            sequel = Some((player, Composer::new(gpu, "crossfade", self.size)?));
        }

        let mut player = open()?;
        for (index, frame) in (0..).zip(self.frames.clone()) {
            let mut canvas = player(frame)?;
            sequel.take_if(|_| index >= fade);
            if let Some((sequel, crossfade)) = &mut sequel {
                let (part, before) = (index as f64 / fade as f64, sequel(self.frames.end + index)?);
                canvas = crossfade.draw(&canvas, [crate::time::ease(part) as f32, 0.0], Some(&before));
            }
            let is_last = index + 1 == length;
            let is_cancelled = step().is_break() && !is_last;
            if matches!(self.target.place, Place::Still(_)) && !is_last && !is_cancelled {
                catch_up();
                continue;
            }
            let download = converter.convert(&canvas)?.context("the GPU did not return a picture")?;
            // If the writer has gone, it has a failure to tell.
            if queue.send(download).is_err() || is_cancelled {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Returns the sink, and how many frames went into it.
fn write(
    mut sink: Sink,
    queue: Receiver<Download>,
    mut samples: Option<Samples>,
    rate: Rate,
) -> (Sink, Result<u64>) {
    let frames = queue.into_iter().try_fold(0, |frame, download| {
        sink.picture(frame, &download)?;
        if let Some(samples) = &mut samples {
            sink.sound(&samples.next((rate.samples(frame + 1) - rate.samples(frame)) as usize)?)?;
        }
        Ok(frame + 1)
    });
    (sink, frames)
}
