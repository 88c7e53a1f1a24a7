//! Time as the engine sees it: handed in, never read from a clock.

use std::time::Instant;

use serde::{Deserialize, Serialize};

pub const DEFAULT_FPS: f64 = 60.0;
/// The slowest and fastest frame rates that virga runs at.
pub const FPS_RANGE: std::ops::RangeInclusive<f64> = 0.01..=1000.0;

/// One frame's place in time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    /// Random seeds follow from this. Live, the indices of late frames are skipped.
    pub index: u64,
    /// Seconds since the show began.
    pub time: f64,
}

/// A steady run of ticks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// Seconds at frame 0.
    pub start: f64,
    pub fps: f64,
}

impl Timeline {
    pub fn tick(self, frame: u64) -> Tick {
        // Counting from time 0 gives a moment the same grain wherever the render starts.
        let first = (self.start * self.fps).round() as i64;
        Tick { index: frame.wrapping_add_signed(first), time: self.start + frame as f64 / self.fps }
    }
}

/// Negative if `to` comes first.
pub fn seconds_between(from: Instant, to: Instant) -> f64 {
    (to - from).as_secs_f64() - (from - to).as_secs_f64()
}

/// Runs from 0 to 1 as `progress` does, but starts and ends at rest.
pub fn ease(progress: f64) -> f64 {
    progress * progress * (3.0 - 2.0 * progress)
}

/// The steady pulse that comes closest to two or more `times`: the middle one's time, and the period.
pub fn steady_pulse(times: &[f64]) -> (f64, f64) {
    let count = times.len() as f64;
    let (middle, mean) = ((count - 1.0) / 2.0, times.iter().sum::<f64>() / count);
    let moment: f64 =
        times.iter().enumerate().map(|(index, time)| (index as f64 - middle) * (time - mean)).sum();
    (mean, moment * 12.0 / (count * (count * count - 1.0)))
}
