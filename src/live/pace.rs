//! When the next frame is made: on a steady grid, or in step with the projector.

use std::{
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use crate::time::Tick;

/// A projector that has shown nothing for this long is no longer waited for.
const SILENCE: Duration = Duration::from_millis(50);
/// The share of a period that must pass before a refresh counts. At 60 fps a 144 Hz display then
/// gets a frame on every second refresh, which looks steadier than a mix of twos and threes.
const EARLIEST: f64 = 0.75;
/// The longest sleep, so that a quit is seen at any frame rate.
const NAP: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Vsync {
    last: Mutex<Option<Instant>>,
    came: Condvar,
}

impl Vsync {
    pub fn signal(&self) {
        *self.last.lock() = Some(Instant::now());
        self.came.notify_one();
    }

    /// The first refresh from `earliest` on, or `None` once the projector has fallen silent.
    fn wait(&self, earliest: Instant) -> Option<Instant> {
        let mut last = self.last.lock();
        loop {
            let refresh = (*last)?;
            if refresh >= earliest {
                return Some(refresh);
            }
            if self.came.wait_until(&mut last, refresh + SILENCE).timed_out() {
                return None;
            }
        }
    }
}

pub struct Pace {
    pub zero: Instant,
    last: Option<Tick>,
}

impl Pace {
    pub fn start() -> Self {
        Self { zero: Instant::now(), last: None }
    }

    pub fn instant(&self, time: f64) -> Instant {
        self.zero + Duration::from_secs_f64(time)
    }

    /// Waits for the next tick, or gives `None` after a nap if it is not due yet. A tick that is
    /// missed is skipped, so time never falls behind.
    pub fn next(&mut self, fps: f64, vsync: &Vsync) -> Option<Tick> {
        let Some(last) = self.last else { return Some(*self.last.insert(Tick::default())) };
        let time = match vsync.wait(self.instant(last.time + EARLIEST / fps).min(Instant::now() + NAP)) {
            // Whole microseconds keep the journal small.
            Some(refresh) => Some((refresh - self.zero).as_micros() as f64 / 1e6)
                .filter(|time| *time >= last.time + 0.5 / fps)?,
            None => {
                let slot = (last.time * fps).round() + 1.0;
                let wait = self.instant(slot / fps).saturating_duration_since(Instant::now());
                thread::sleep(wait.min(NAP));
                (wait <= NAP).then(|| slot.max((self.zero.elapsed().as_secs_f64() * fps).floor()) / fps)?
            }
        };
        let steps = ((time - last.time) * fps).round().max(1.0) as u64;
        Some(*self.last.insert(Tick { index: last.index + steps, time }))
    }
}
