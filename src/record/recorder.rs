//! A live recording as the engine's thread sees it. No capture waits.

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;

use super::{
    Finishing, State, Status, Target,
    convert::Converter,
    gauge::Gauge,
    rate::Rate,
    writer::{Capture, Shared, Writer},
};
use crate::{
    gpu::{Gpu, Picture},
    notice::Notice,
    param::Size,
    sound::Block,
};

/// An encoder that takes no frame for this long is shown as stalled,
const STALL: Duration = Duration::from_millis(1500);
/// after this long it is ended,
const HANG: Duration = Duration::from_secs(10);
/// and after this long once the recording has been stopped.
const HANG_AFTER_STOP: Duration = Duration::from_secs(5);
/// A picture this many frames from the next frame's time still fills it. At 0.5, the slightest jitter of a
/// display that is half a frame out of step would repeat one frame and skip the next.
const LEEWAY: f64 = 0.7;

/// Records pictures at a constant frame rate by the wall clock, from the first capture until the stop.
pub struct Recorder {
    shared: Arc<Shared>,
    /// Built on the writer's thread, since pipelines take time.
    converters: Receiver<Converter>,
    converter: Option<Converter>,
    /// Unbounded in type only: each capture holds one of the converter's slots.
    captures: Sender<Capture>,
    finishing: Finishing,
    next: u64,
    was_stalled: bool,
}

impl Recorder {
    /// `size` is that of the file; a canvas of another size is fitted into it. Failures come through
    /// [`Recorder::status`] and [`Recorder::take_notices`].
    pub fn start(gpu: &Gpu, target: Target, size: Size, fps: f64, sound: Option<Receiver<Block>>) -> Self {
        let shared = Arc::new(Shared {
            rate: Rate::new(fps),
            began: OnceLock::new(),
            ended: OnceLock::new(),
            deadline: OnceLock::new(),
            status: Mutex::new(Status { name: target.to_string(), ..Status::default() }),
            notices: Mutex::default(),
            gauge: Gauge::new(HANG),
        });
        let (captures, queue) = crossbeam_channel::unbounded();
        let (hand_over, converters) = crossbeam_channel::bounded(1);
        let (gpu, theirs) = (gpu.clone(), Arc::clone(&shared));
        let finishing = Finishing::spawn(move || {
            let writer = Writer::new(&gpu, target, size, &theirs, queue, sound);
            let outcome = writer.and_then(|(writer, converter)| {
                hand_over.send(converter).ok();
                writer.run()
            });
            outcome.inspect_err(|error| theirs.fail(error))
        });
        Self { shared, converters, converter: None, captures, finishing, next: 0, was_stalled: false }
    }

    /// Until its pipelines are built a recorder takes no picture, and the first that it does take fills
    /// the frames before. This is the one call that waits, for a show that has not begun.
    pub fn wait_until_ready(&mut self) {
        self.converter = self.converter.take().or_else(|| self.converters.recv().ok());
    }

    /// Writes nothing past a moment that is known in advance, however late the stop comes.
    pub fn end_by(&self, deadline: Instant) {
        self.shared.deadline.get_or_init(|| deadline);
    }

    /// Offers the picture of the moment `now`. Call it on every tick, at whatever rate.
    pub fn capture(&mut self, canvas: &Picture, now: Instant) {
        let began = *self.shared.began.get_or_init(|| now);
        let Some(frame) = frame_for((now - began).as_secs_f64() * self.shared.rate.fps(), self.next) else {
            return;
        };
        if self.converter.is_none() {
            self.converter = self.converters.try_recv().ok();
        }
        let Some(converter) = &mut self.converter else { return };
        if self.shared.has_failed() {
            return;
        }
        match converter.convert(canvas) {
            Ok(Some(download)) => {
                self.captures.send(Capture { frame, download }).ok();
                self.next = frame + 1;
            }
            // The writer counts the frames that it lacks.
            Ok(None) => {}
            Err(error) => self.shared.fail(&error),
        }
    }

    pub fn status(&self) -> Status {
        let mut status = self.shared.status.lock().clone();
        status.bytes = self.shared.gauge.bytes();
        if !matches!(status.state, State::Failed(_)) {
            status.seconds = self.shared.seconds(Instant::now());
        }
        if self.is_stalled() {
            status.state = State::Stalled;
        } else if status.state == State::Recording
            && self.shared.deadline.get().is_some_and(|end| *end < Instant::now())
        {
            status.state = State::Finishing;
        }
        status
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        let mut notices = std::mem::take(&mut *self.shared.notices.lock());
        let is_stalled = self.is_stalled();
        if is_stalled && !self.was_stalled {
            let name = &self.shared.status.lock().name;
            notices
                .push(Notice::warning(format!("Recording {name} has stalled: the encoder takes no frames")));
        }
        self.was_stalled = is_stalled;
        notices
    }

    /// Ends the recording at this moment. The rest is written on another thread.
    pub fn stop(self) -> Finishing {
        self.stop_at(Instant::now())
    }

    /// Ends the recording at a moment that has just passed.
    pub fn stop_at(self, end: Instant) -> Finishing {
        self.shared.ended.get_or_init(|| end);
        self.shared.gauge.set_patience(HANG_AFTER_STOP);
        self.finishing
    }

    fn is_stalled(&self) -> bool {
        let (frames, state) = {
            let status = self.shared.status.lock();
            (status.frames, status.state.clone())
        };
        // ffmpeg may need a while to load.
        let limit = if frames == 0 { STALL * 2 } else { STALL };
        matches!(state, State::Starting | State::Recording)
            && self.shared.gauge.waited(Instant::now()) > limit
    }
}

/// The frame that a picture made at `position` (in frames) fills, if any, when `next` is the first unfilled.
fn frame_for(position: f64, next: u64) -> Option<u64> {
    match position - next as f64 {
        ahead if ahead < -LEEWAY => None,
        ahead if ahead <= LEEWAY => Some(next),
        _ => Some(position.round() as u64),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn frames_filled(positions: impl Iterator<Item = f64>) -> Vec<(u64, f64)> {
        let mut next = 0;
        let fill = |position| frame_for(position, next).inspect(|frame| next = frame + 1).zip(Some(position));
        positions.filter_map(fill).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

        #[test]
        fn at_any_display_rate_a_picture_lands_within_a_frame_of_its_time(step in 0.1..5.0_f64) {
            let filled = frames_filled((0..500).map(|tick| f64::from(tick) * step));
            prop_assert!(filled.iter().all(|(frame, position)| (*frame as f64 - position).abs() < 1.0));
            prop_assert!(filled.windows(2).all(|pair| pair[0].0 < pair[1].0));
            prop_assert!(step > 1.0 || filled.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0));
        }

        #[test]
        fn jitter_on_a_display_half_a_frame_out_of_step_repeats_no_frame(
            jitter in prop::collection::vec(-0.15..0.15_f64, 100),
        ) {
            let filled = frames_filled(jitter.iter().zip(0..).map(|(jitter, tick)| f64::from(tick) + 0.5 + jitter));
            prop_assert_eq!(Vec::from_iter(filled.iter().map(|(frame, _)| *frame)), Vec::from_iter(0..100));
        }
    }
}
