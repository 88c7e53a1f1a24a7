//! The one beat clock. It aims at a grid of beats, from the tracker, the performer or an outside
//! clock, and reaches a new one by running a little fast or slow, so its position never jumps.

use std::ops::RangeInclusive;
use std::time::Instant;

use super::BEATS_PER_BAR;
use super::grid::Grid;
use crate::time::steady_pulse;

pub const BPM_RANGE: RangeInclusive<f64> = 20.0..=400.0;

/// While it glides, the clock runs at most this much faster or slower than its tempo.
const GLIDE_SPEED: f64 = 0.6;
const SHORTEST_GLIDE_SECONDS: f64 = 0.2;
const TAPS_KEPT: usize = 8;
/// A longer pause begins a new run of taps.
const LONGEST_TAP_SECONDS: f64 = 2.0;
/// A resync this near a beat means that beat: a hand is less exact than the grid.
const RESYNC_SNAP_BEATS: f64 = 0.15;

/// A command to the beat clock. `T` is a moment: an `Instant` live, seconds inside the clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tempo<T = Instant> {
    /// A beat fell here. From the second tap on, tapping sets tempo and phase until released.
    Tap(T),
    /// Hands the clock back to the outside clock if there is one, or else to the tracker.
    Release,
    /// A typed tempo in BPM, which holds until released.
    Set(f64),
    /// Moves the clock ahead by this many beats, or back.
    Nudge(f64),
    Halve,
    Double,
    /// A bar began here.
    Resync(T),
    /// An outside clock, MIDI or Link, stood at `beat` at the moment `at`.
    Follow {
        bpm: f64,
        beat: f64,
        at: T,
    },
    /// The outside clock has stopped. The beat holds until it runs again or is released.
    Stop,
    /// The outside clock has gone. The beat runs on until the tracker finds one.
    Unfollow,
}

impl<T> Tempo<T> {
    pub(super) fn timed<U>(self, convert: impl FnOnce(T) -> U) -> Tempo<U> {
        match self {
            Self::Tap(at) => Tempo::Tap(convert(at)),
            Self::Resync(at) => Tempo::Resync(convert(at)),
            Self::Follow { bpm, beat, at } => Tempo::Follow { bpm, beat, at: convert(at) },
            Self::Release => Tempo::Release,
            Self::Set(bpm) => Tempo::Set(bpm),
            Self::Nudge(beats) => Tempo::Nudge(beats),
            Self::Halve => Tempo::Halve,
            Self::Double => Tempo::Double,
            Self::Stop => Tempo::Stop,
            Self::Unfollow => Tempo::Unfollow,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TempoSource {
    #[default]
    Tracker,
    Tapped,
    Typed,
    Outside,
}

/// Its position is a function of time between commands, so it is the same at any frame rate.
#[derive(Clone, Copy, Debug)]
pub struct BeatClock {
    source: TempoSource,
    /// The source's own grid, before the performer's `multiple` and `offset`.
    guide: Grid,
    multiple: f64,
    offset: f64,
    glide: Glide,
    stopped: bool,
    tracked: Option<Grid>,
    outside: Option<Grid>,
    /// The newest comes first.
    taps: [f64; TAPS_KEPT],
    tap_count: usize,
}

/// The way to a grid: `lag` beats behind it at `start`, and on it `seconds` later.
#[derive(Clone, Copy, Debug)]
struct Glide {
    grid: Grid,
    start: f64,
    lag: f64,
    seconds: f64,
}

impl Default for BeatClock {
    fn default() -> Self {
        let grid = Grid { time: 0.0, beat: 0.0, bpm: 120.0 };
        Self {
            source: TempoSource::Tracker,
            guide: grid,
            multiple: 1.0,
            offset: 0.0,
            glide: Glide { grid, start: 0.0, lag: 0.0, seconds: SHORTEST_GLIDE_SECONDS },
            stopped: false,
            tracked: None,
            outside: None,
            taps: [0.0; TAPS_KEPT],
            tap_count: 0,
        }
    }
}

impl BeatClock {
    pub fn beat_at(&self, time: f64) -> f64 {
        let Glide { grid, start, lag, seconds } = self.glide;
        let time = if self.stopped { start } else { time };
        grid.beat_at(time) - lag * (1.0 - (time - start) / seconds).clamp(0.0, 1.0)
    }

    pub fn bpm(&self) -> f64 {
        self.glide.grid.bpm
    }

    pub fn source(&self) -> TempoSource {
        self.source
    }

    /// Takes a command at the time `now`. One with a number that is not finite is dropped.
    pub fn steer(&mut self, command: Tempo<f64>, now: f64) {
        let fit = |bpm: f64| bpm.clamp(*BPM_RANGE.start(), *BPM_RANGE.end());
        match command {
            Tempo::Set(number) | Tempo::Nudge(number) if !number.is_finite() => {}
            Tempo::Follow { bpm, beat, .. } if !(bpm.is_finite() && beat.is_finite()) => {}
            Tempo::Tap(at) => self.tap(at, now),
            Tempo::Release => self.release(now),
            Tempo::Set(bpm) => {
                let grid = Grid { time: now, beat: self.beat_at(now), bpm: fit(bpm) };
                self.hand_to(TempoSource::Typed, grid, now);
            }
            Tempo::Nudge(beats) => self.shift(beats % BEATS_PER_BAR, now),
            Tempo::Halve => self.multiply(0.5, now),
            Tempo::Double => self.multiply(2.0, now),
            Tempo::Resync(at) => {
                let beat = self.glide.grid.beat_at(at);
                let by_hand = matches!(self.source, TempoSource::Tapped | TempoSource::Typed);
                let guided = !by_hand && (self.tracked.is_some() || self.outside.is_some());
                let snap = guided && (beat - beat.round()).abs() < RESYNC_SNAP_BEATS;
                let beat = if snap { beat.round() } else { beat };
                self.shift((beat / BEATS_PER_BAR).round() * BEATS_PER_BAR - beat, now);
            }
            Tempo::Follow { bpm, beat, at } => {
                // Two bars are kept, so that a halved clock still knows its bar.
                let grid = Grid { time: at, beat: beat.rem_euclid(2.0 * BEATS_PER_BAR), bpm: fit(bpm) };
                self.outside = Some(grid);
                match self.source {
                    TempoSource::Tracker => self.hand_to(TempoSource::Outside, grid, now),
                    TempoSource::Outside => self.aim(grid, now),
                    TempoSource::Tapped | TempoSource::Typed => {}
                }
            }
            Tempo::Stop => {
                self.outside = None;
                if self.source == TempoSource::Outside {
                    self.aim(self.guide, now);
                    self.stopped = true;
                }
            }
            Tempo::Unfollow => {
                self.outside = None;
                if self.source == TempoSource::Outside {
                    self.release(now);
                }
            }
        }
    }

    /// Takes the tracker's latest grid.
    pub(super) fn track(&mut self, grid: Grid, now: f64) {
        self.tracked = Some(grid);
        if self.source == TempoSource::Tracker {
            // When the tracker comes round to the performer's octave, the correction is spent.
            if (self.guide.bpm * self.multiple / grid.bpm - 1.0).abs() < 0.05 {
                self.multiple = 1.0;
            }
            self.aim(grid, now);
        }
    }

    fn tap(&mut self, at: f64, now: f64) {
        let gap = at - self.taps[0];
        if self.tap_count > 0 && gap < 60.0 / BPM_RANGE.end() {
            return;
        }
        let off_pace = self.tap_count > 1 && (gap / (self.taps[0] - self.taps[1]) - 1.0).abs() > 0.4;
        if off_pace || gap > LONGEST_TAP_SECONDS {
            self.tap_count = 0;
        }
        self.taps.rotate_right(1);
        self.taps[0] = at;
        self.tap_count = (self.tap_count + 1).min(TAPS_KEPT);
        if self.tap_count > 1 {
            // This evens out an unsteady hand. The newest tap comes first, so the period runs backwards.
            let (time, backwards) = steady_pulse(&self.taps[..self.tap_count]);
            let beat = (1.0 - self.tap_count as f64) / 2.0;
            let grid = Grid { time, beat, bpm: (-60.0 / backwards).min(*BPM_RANGE.end()) };
            self.hand_to(TempoSource::Tapped, grid.nearest(self.beat_at(now), now, 1.0), now);
        }
    }

    fn release(&mut self, now: f64) {
        let running_on = Grid { time: now, beat: self.beat_at(now), bpm: self.bpm() };
        match self.outside {
            Some(grid) => self.hand_to(TempoSource::Outside, grid, now),
            None => self.hand_to(TempoSource::Tracker, self.tracked.unwrap_or(running_on), now),
        }
    }

    fn shift(&mut self, beats: f64, now: f64) {
        self.offset += beats;
        self.adjust(now);
    }

    fn multiply(&mut self, factor: f64, now: f64) {
        if BPM_RANGE.contains(&(self.bpm() * factor)) {
            self.multiple *= factor;
            self.offset *= factor;
            self.adjust(now);
        }
    }

    /// Takes up a new multiple or offset, without setting a stopped clock going.
    fn adjust(&mut self, now: f64) {
        let stopped = self.stopped;
        self.aim(self.guide, now);
        self.stopped = stopped;
    }

    fn hand_to(&mut self, source: TempoSource, guide: Grid, now: f64) {
        (self.source, self.multiple, self.offset) = (source, 1.0, 0.0);
        self.aim(guide, now);
    }

    fn aim(&mut self, guide: Grid, now: f64) {
        if !BPM_RANGE.contains(&(guide.bpm * self.multiple)) {
            self.multiple = 1.0;
        }
        let beat = self.beat_at(now);
        let grid = guide.scaled(self.multiple).shifted(self.offset).nearest(beat, now, BEATS_PER_BAR);
        let lag = grid.beat_at(now) - beat;
        let seconds = (lag.abs() / (GLIDE_SPEED * grid.bpm / 60.0)).max(SHORTEST_GLIDE_SECONDS);
        self.guide = guide;
        self.glide = Glide { grid, start: now, lag, seconds };
        self.stopped = false;
    }
}
