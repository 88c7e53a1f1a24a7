//! Which of a clip's frames are worth holding in memory, and where decoders must stand to supply them.

use super::playhead::Position;
use crate::file::MIB;

/// The decoded frames of one playing clip take at most this, or `MIN_FRAMES` frames if that is more.
const BUDGET: u64 = 256 * MIB;
const MIN_FRAMES: u64 = 8;
const MAX_FRAMES: u64 = 600;
/// How far decoding runs ahead of a clip that plays forwards.
const AHEAD_SECONDS: f64 = 0.5;

pub struct Window {
    pub position: Position,
    capacity: u64,
    half_second: u64,
    /// Also keeps the frames at the in point, and a decoder behind them, so that a restart never waits.
    stand_by: bool,
}

impl Window {
    pub fn new(frame_bytes: usize, fps: f64, stand_by: bool) -> Self {
        Self {
            position: Position::default(),
            capacity: (BUDGET / frame_bytes as u64).clamp(MIN_FRAMES, MAX_FRAMES),
            half_second: ((AHEAD_SECONDS * fps).ceil() as u64).max(2),
            stand_by,
        }
    }

    pub fn keeps(&self, frame: u64) -> bool {
        let Position { frame: playhead, span, .. } = &self.position;
        span.contains(&frame)
            && (self.length() <= self.capacity
                || self.steps(*playhead, frame) < self.ahead()
                || self.steps(frame, *playhead) <= (self.capacity / 8).min(self.half_second / 2)
                || self.stand_by && self.steps(span.start, frame) < (self.capacity / 4).min(self.half_second))
    }

    /// The frames that decoders must deliver next, the most urgent first.
    pub fn needs(&self, held: impl Fn(u64) -> bool) -> Vec<u64> {
        let Position { frame, span, backwards } = &self.position;
        let need = |from: u64| {
            let gap = (0..self.length()).map(|steps| self.after(from, steps)).find(|frame| !held(*frame))?;
            if !backwards {
                return Some(gap);
            }
            // Decoders only run forwards, so one block is decoded while the block above it plays.
            let block = self.ahead() / 2;
            ((gap - gap % block).max(span.start)..=gap).find(|frame| !held(*frame))
        };
        let mut needs: Vec<_> =
            need(*frame).into_iter().chain(self.stand_by.then(|| need(span.start)).flatten()).collect();
        needs.dedup();
        needs
    }

    fn length(&self) -> u64 {
        self.position.span.end - self.position.span.start
    }

    fn ahead(&self) -> u64 {
        let most = self.capacity * 5 / 8;
        if self.position.backwards { most } else { most.min(self.half_second) }
    }

    /// How many frames of play lead from one frame of the loop to another.
    fn steps(&self, from: u64, to: u64) -> u64 {
        let (from, to) = if self.position.backwards { (to, from) } else { (from, to) };
        (to + self.length() - from) % self.length()
    }

    fn after(&self, frame: u64, steps: u64) -> u64 {
        let steps = if self.position.backwards { self.length() - steps } else { steps };
        self.position.span.start + (frame - self.position.span.start + steps) % self.length()
    }
}
