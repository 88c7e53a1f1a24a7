//! Plays a file out loud and hears it as it leaves. While there is no output device, the file
//! runs on by the computer's clock.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{FromSample, SizedSample, StreamConfig};
use rtrb::{Consumer, RingBuffer};

use super::super::analysis::HOP;
use super::super::decode::Decoder;
use super::super::resample::Resampler;
use super::super::{Frame, RATE, seconds};
use super::device::{Health, choose_config, host, reason, with_format};
use super::feed::{Inlet, feed};
use super::hearing::Message;
use super::{InputState, Shared, SoundFile};
use crate::notice::Notice;

/// Long enough not to crackle on a busy machine. The picture waits for it, so it costs no sync.
const PERIOD_FRAMES: u32 = 2048;
/// How far ahead the file is decoded.
const AHEAD_FRAMES: usize = RATE as usize / 2;
const RETRY_SECONDS: f64 = 1.0;
/// Without an output, blocks are sent this early, so that looking for one leaves no gap.
const LEAD_SECONDS: f64 = 0.1;

struct Player<'a> {
    shared: &'a Shared,
    name: String,
    /// None once the file has ended or failed.
    decoder: Option<Decoder>,
    /// Decoded and not yet heard.
    frames: VecDeque<Frame>,
    failure: Option<anyhow::Error>,
}

pub fn run(shared: &Arc<Shared>, SoundFile { path, from }: &SoundFile) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (decoder, failure) =
        Decoder::open(path).map_or_else(|error| (None, Some(error)), |ok| (Some(ok), None));
    let mut player = Player { shared, name, decoder, frames: VecDeque::new(), failure };
    let mut passed = 0;
    // Passing over hours takes seconds, and those count too.
    while !from.is_zero() && seconds(passed) < from.as_secs_f64() + shared.now() && player.playing() {
        passed += player.frames.drain(..).len();
    }
    let mut next = 0.0;
    while player.playing() {
        let Err(error) = player.play_aloud() else { break };
        if !matches!(**shared.input.load(), InputState::Playing { aloud: false, .. }) {
            let text =
                format!("{} plays silently, without the sound output: {}", player.name, reason(&error));
            shared.tell(Notice::warning(text));
            player.show(false);
            next = shared.now();
        }
        next = player.play_silently(next);
    }
    if let Some(error) = player.failure {
        shared.show(InputState::Missing { reason: format!("{error:#}") });
        shared.tell(Notice::error(error));
    } else if shared.wants_file() {
        shared.show(InputState::Off);
        shared.tell(Notice::info(format!("{} has ended", player.name)));
    }
}

impl Player<'_> {
    /// Decodes ahead, and says whether there is more to play.
    fn playing(&mut self) -> bool {
        while let Some(decoder) = self.decoder.as_mut().filter(|_| self.frames.len() < AHEAD_FRAMES) {
            match decoder.next().transpose() {
                Ok(Some(frames)) => self.frames.extend(frames),
                end => (self.decoder, self.failure) = (None, end.err()),
            }
        }
        !self.frames.is_empty() && self.shared.wants_file()
    }

    fn show(&self, aloud: bool) {
        self.shared.show(InputState::Playing { name: self.name.clone(), aloud });
    }

    /// Plays for a while from the time `next`, and returns the time reached.
    fn play_silently(&mut self, mut next: f64) -> f64 {
        let until = self.shared.now() + RETRY_SECONDS;
        while next < until + LEAD_SECONDS && self.playing() {
            std::thread::sleep(Duration::from_secs_f64((next - LEAD_SECONDS - self.shared.now()).max(0.0)));
            let frames: Arc<[Frame]> = self.frames.drain(..HOP.min(self.frames.len())).collect();
            let start = next;
            next += seconds(frames.len());
            self.shared.send(Message::Sound(start, frames));
        }
        next
    }

    fn play_aloud(&mut self) -> Result<()> {
        let device = host().default_output_device().context("the system has none")?;
        let (config, format) = choose_config(device.supported_output_configs()?, 2, PERIOD_FRAMES)?;
        let mut resampler = Resampler::new(RATE, config.sample_rate)?;
        let (mut queue, source) = RingBuffer::new(config.sample_rate as usize);
        let (inlet, mut outlet) = feed(config.sample_rate)?;
        let health = Health::default();
        let stream = with_format!(format, open(&device, config, source, inlet, &health))?;
        // Frames stay in `self.frames` until they have been played, in case the device is lost.
        let (mut queued, mut played, mut dropped, mut started) = (0, 0, 0, false);
        while self.playing() {
            let fresh: Vec<Frame> =
                self.frames.range(queued - dropped..).take(AHEAD_FRAMES / 2).copied().collect();
            let mut converted = Vec::new();
            if queue.slots() > config.sample_rate as usize / 3 {
                queued += fresh.len();
                resampler.push(&fresh, &mut converted)?;
                if fresh.is_empty() && self.decoder.is_none() {
                    resampler.finish(&mut converted)?;
                }
            }
            queue.push_entire_slice(&converted)?;
            if !std::mem::replace(&mut started, true) {
                stream.play()?;
            }
            let before = played;
            played += outlet.forward(self.shared)? as u64;
            if before == 0 && played > 0 {
                self.show(true);
            }
            let done = ((played * u64::from(RATE) / u64::from(config.sample_rate)) as usize).min(queued);
            self.frames.drain(..done - dropped);
            dropped = done;
            health.check()?;
        }
        // The device still holds two periods.
        std::thread::sleep(Duration::from_secs_f64(seconds(3 * PERIOD_FRAMES as usize)));
        Ok(())
    }
}

fn open<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut source: Consumer<Frame>,
    mut inlet: Inlet,
    health: &Health,
) -> Result<cpal::Stream, cpal::Error> {
    let channels = usize::from(config.channels);
    let callback = move |samples: &mut [T], info: &cpal::OutputCallbackInfo| {
        let stamp = info.timestamp();
        let leaves = Instant::now() + stamp.playback.saturating_duration_since(stamp.callback);
        samples.fill(T::EQUILIBRIUM);
        let played = samples.chunks_exact_mut(channels).map_while(|out| {
            let frame @ [left, right] = source.pop().ok()?;
            let sides = if channels == 1 { [0.5 * (left + right); 2] } else { frame };
            for (sample, side) in out.iter_mut().zip(sides) {
                *sample = T::from_sample(side.clamp(-1.0, 1.0));
            }
            Some(frame)
        });
        inlet.push(played.fuse(), leaves);
    };
    device.build_output_stream(config, callback, health.error_callback(), Some(Duration::from_secs(1)))
}
