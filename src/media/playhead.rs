//! From the time that a clip has played to the frame that it shows.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playhead {
    /// Clip time played since the in point, not wrapped. It may stand still or fall.
    pub seconds: f64,
    /// The in and out points, as shares of the clip's length.
    pub start: f64,
    pub end: f64,
}

impl Playhead {
    /// A place in a loop over the whole clip.
    pub const fn at(seconds: f64) -> Self {
        Self { seconds, start: 0.0, end: 1.0 }
    }
}

/// Where a clip stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Position {
    pub frame: u64,
    /// The frames from the in point to the out point. Never empty.
    pub span: Range<u64>,
    pub backwards: bool,
}

/// Follows one input's playhead from frame to frame.
#[derive(Default)]
pub(super) struct Transport {
    position: Position,
    seconds: f64,
    /// Frames added since the last restart, so that moving the in or out point makes no jump.
    shift: i64,
    fell: bool,
}

/// A time that is a sum of steps may fall this share of a frame short of the frame it means.
const SLACK: f64 = 1e-4;

impl Transport {
    pub fn follow(&mut self, playhead: Playhead, frames: u64, fps: f64) -> Position {
        let seconds = playhead.seconds;
        let [start, end] = [playhead.start, playhead.end].map(|share| (share * frames as f64).round() as u64);
        let first = start.min(end).min(frames - 1);
        let span = first..start.max(end).clamp(first + 1, frames);
        let played = |seconds: f64| (seconds * fps + SLACK).floor().clamp(-1e15, 1e15) as i64;

        let fresh = self.position.span.is_empty();
        if fresh || seconds.abs() <= self.seconds.abs() / 2.0 {
            self.shift = 0;
        } else if span != self.position.span {
            let stay = if span.contains(&self.position.frame) { self.position.frame - first } else { 0 };
            self.shift = stay as i64 - played(self.seconds);
        }
        // A restart is one step against the flow, so it takes two to turn round.
        if seconds != self.seconds {
            let fell = seconds < self.seconds;
            if fresh || fell == self.fell {
                self.position.backwards = fell;
            }
            self.fell = fell;
        }
        self.seconds = seconds;
        self.position.frame =
            first + (played(seconds) + self.shift).rem_euclid((span.end - first) as i64) as u64;
        self.position.span = span;
        self.position.clone()
    }
}
