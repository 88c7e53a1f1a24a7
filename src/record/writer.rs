//! The thread behind a live recording: it gives every frame its time, repeating or dropping as it must.

use std::{
    sync::{Arc, OnceLock},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use crossbeam_channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;

use super::{
    Report, State, Status, Target,
    convert::{Converter, frame_bytes},
    gauge::Gauge,
    outlet::Outlet,
    rate::Rate,
};
use crate::{
    gpu::{Gpu, readback::Download},
    notice::Notice,
    param::Size,
    sound::Block,
    time::seconds_between,
};

/// The memory for frames that wait for the encoder, and how few and how many frames that may be.
const QUEUE_BYTES: usize = 96 << 20;
const QUEUE_FRAMES: [usize; 2] = [4, 256];
/// The renderer may be silent for this many seconds before its last picture is repeated without it.
const GRACE: f64 = 0.3;
/// A new picture that is this many seconds late is dropped, which bounds what a crash can lose.
const LATEST_PICTURE: f64 = 1.2;
/// A repeat gives way sooner.
const LATEST_REPEAT: f64 = 0.9;
/// The time that ffmpeg took to load is forgiven, less this much for each second of recording.
const FORGIVENESS_FADE: f64 = 0.25;
const IDLE: Duration = Duration::from_millis(20);
/// Notices that nobody takes do not pile up.
const MOST_NOTICES: usize = 32;

pub struct Capture {
    pub frame: u64,
    pub download: Download,
}

/// What the engine's thread and the writer both see. No lock is held across anything slow.
pub struct Shared {
    pub rate: Rate,
    pub began: OnceLock<Instant>,
    pub ended: OnceLock<Instant>,
    /// The latest that it may end.
    pub deadline: OnceLock<Instant>,
    pub status: Mutex<Status>,
    pub notices: Mutex<Vec<Notice>>,
    pub gauge: Arc<Gauge>,
}

impl Shared {
    /// A moment on the recording's clock; negative before it began.
    pub fn seconds(&self, moment: Instant) -> f64 {
        self.began.get().map_or(0.0, |began| seconds_between(*began, moment))
    }

    pub fn tell(&self, notice: Notice) {
        let mut notices = self.notices.lock();
        notices.truncate(MOST_NOTICES - 1);
        notices.push(notice);
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.status.lock().state, State::Failed(_))
    }

    /// The first failure stands, and is told once.
    pub fn fail(&self, error: &anyhow::Error) {
        if !self.has_failed() {
            self.tell(Notice::error(error));
            let mut status = self.status.lock();
            (status.state, status.seconds) =
                (State::Failed(format!("{error:#}")), self.seconds(Instant::now()));
        }
    }

    /// How many frames the recording has at most, if its end is known.
    fn length(&self) -> Option<u64> {
        self.ended
            .get()
            .into_iter()
            .chain(self.deadline.get())
            .min()
            .map(|end| ((self.seconds(*end) * self.rate.fps()).round() as u64).max(1))
    }
}

pub struct Writer<'a> {
    shared: &'a Shared,
    queue: Receiver<Capture>,
    slots: usize,
    outlet: Outlet<'a>,
    /// The latest picture, and whether it has been written.
    held: Option<(Download, bool)>,
    /// The first frame that has been neither written nor dropped.
    next: u64,
    /// When the first frame had been written.
    loaded: Option<f64>,
}

impl<'a> Writer<'a> {
    pub fn new(
        gpu: &Gpu,
        target: Target,
        size: Size,
        shared: &'a Shared,
        queue: Receiver<Capture>,
        sound: Option<Receiver<Block>>,
    ) -> Result<(Self, Converter)> {
        let prepare = |target: &Target| -> Result<_> {
            target.check_moves()?;
            let slots = (QUEUE_BYTES / frame_bytes(target.codec, size).max(1))
                .clamp(QUEUE_FRAMES[0], QUEUE_FRAMES[1]);
            let mut converter = Converter::new(gpu, target.codec, size, slots)?;
            converter.prepare_to_fit()?;
            Ok((converter, slots))
        };
        let (converter, slots) = prepare(&target).context("Cannot record")?;
        let outlet = Outlet::new(target, size, shared, sound);
        Ok((Self { shared, queue, slots, outlet, held: None, next: 0, loaded: None }, converter))
    }

    pub fn run(mut self) -> Result<Report> {
        self.outlet.open().context("Cannot record")?;
        let outcome = self.follow_the_clock();
        let Status { name, frames, repeated, dropped, .. } = self.shared.status.lock().clone();
        let failure = || format!("Recording {name} stopped");
        // The failure shows now; saving what was written may take a while.
        let outcome = outcome.with_context(failure).inspect_err(|error| self.shared.fail(error));
        let Self { shared, queue, held, outlet, next, .. } = self;
        drop((queue, held));
        let was_fine = outcome.is_ok();
        let report = outlet.finish(outcome, next);
        let mut report = if was_fine { report.with_context(failure) } else { report }?;
        report.notices.append(&mut shared.notices.lock());
        Ok(Report { seconds: shared.rate.time(next), frames, repeated, dropped, ..report })
    }

    fn follow_the_clock(&mut self) -> Result<()> {
        loop {
            match self.queue.recv_timeout(IDLE) {
                Ok(capture) => self.receive(capture)?,
                Err(RecvTimeoutError::Timeout) => self.keep_up()?,
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        if self.held.is_none() {
            bail!("it ended before its first picture");
        }
        self.shared.ended.get_or_init(Instant::now);
        self.fill_until(u64::MAX)
    }

    fn receive(&mut self, Capture { frame, download }: Capture) -> Result<()> {
        while !download.arrives_within(IDLE) {
            self.keep_up()?;
        }
        self.fill_until(frame)?;
        self.held = Some((download, false));
        // The first picture stands in for any frames before it.
        self.fill_until(frame)?;
        self.await_middle_of(frame);
        if frame == self.next && !self.is_past_the_end() {
            self.settle(self.lateness() < LATEST_PICTURE || self.queue.is_empty())?;
        }
        Ok(())
    }

    /// Until half of a frame has passed, a stop could still leave it out.
    fn await_middle_of(&self, frame: u64) {
        let middle = (frame as f64 + 0.5) / self.shared.rate.fps();
        let left = || Duration::try_from_secs_f64(middle - self.shared.seconds(Instant::now())).ok();
        while let Some(left) = left().filter(|_| frame > 0 && self.shared.ended.get().is_none()) {
            thread::sleep(left.min(IDLE));
        }
    }

    /// Goes on without the renderer, so that a long stall does not end in a burst of repeats.
    fn keep_up(&mut self) -> Result<()> {
        self.fill_until(((self.shared.seconds(Instant::now()) - GRACE) * self.shared.rate.fps()) as u64)
    }

    /// Repeats the held picture, unless it is the encoder that is behind.
    fn fill_until(&mut self, frame: u64) -> Result<()> {
        while self.held.is_some() && self.next < frame && !self.is_past_the_end() {
            let is_crowded = self.queue.len() * 4 >= self.slots * 3;
            self.settle(!is_crowded && self.lateness() < LATEST_REPEAT)?;
        }
        Ok(())
    }

    /// Writes or drops the next frame. The first and the last are always written, as they set the length.
    fn settle(&mut self, is_in_time: bool) -> Result<()> {
        let frame = self.next;
        let is_wanted = is_in_time || frame == 0 || Some(frame + 1) == self.shared.length();
        let Some((download, was_written)) = &mut self.held else { return Ok(()) };
        let is_written = is_wanted && self.outlet.write(frame, download)?;
        self.loaded.get_or_insert_with(|| self.shared.seconds(Instant::now()));
        self.next += 1;
        let mut status = self.shared.status.lock();
        status.frames += u64::from(is_written);
        status.repeated += u64::from(is_written && *was_written);
        status.dropped += u64::from(!is_written);
        *was_written |= is_written;
        Ok(())
    }

    fn is_past_the_end(&self) -> bool {
        self.shared.length().is_some_and(|length| self.next >= length)
    }

    /// How many seconds ago the next frame was due.
    fn lateness(&self) -> f64 {
        let due = self.shared.rate.time(self.next);
        let forgiven = (self.loaded.unwrap_or_default() - due * FORGIVENESS_FADE).max(0.0);
        self.shared.seconds(Instant::now()) - due - forgiven
    }
}
