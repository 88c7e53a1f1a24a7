//! Automatic gain. It measures against the loudest recent passage and is slow to forget it, so a
//! quiet feed fills the range while a breakdown stays below the drop.

use super::super::settings::{GAIN_RANGE_DB, Gain, within};
use super::loudness::Ranges;
use super::{HOP_SECONDS, step};

/// Below the first of these levels, in dBFS, a feed is only hiss. Above the second it counts fully.
const GATE_DB: [f32; 2] = [-59.0, -54.0];
/// The gate stays open for about a second after a note, however loud: presence stops at -45 dBFS.
const FULL_PRESENCE: f32 = 3e-5;
const GATE_SECONDS: f32 = 0.4;
const QUIETEST_REFERENCE_DB: f32 = -52.0;
/// The reference at a gain of 0 dB: the loud part of a mastered track.
const NOMINAL_DB: f32 = -10.0;
/// How far hits stand above the reference.
const HEADROOM_DB: f32 = 4.0;
/// Where level, bass, mid and high lie against the whole in usual music.
const BALANCE_DB: Ranges = [0.0, -1.0, -5.0, -13.0];
/// A range may be raised this much more than usual. Beyond that it is taken to be absent.
const BALANCE_SLACK_DB: f32 = 7.0;
const LOUDNESS_SECONDS: f32 = 0.2;
const DRIFT_DB_PER_SECOND: f32 = 0.05;
/// After so many seconds below the reference, a gap wider than so many dB is closed: first what is
/// too deep for a breakdown, and then what has lasted too long for one.
const PATIENCE: [(f32, f32); 2] = [(10.0, 16.0), (45.0, 0.0)];
const CLOSING_SECONDS: f32 = 4.0;
const SETTLING_SECONDS: f32 = 2.0;

pub struct GainControl {
    references: [Reference; 4],
    mode: Gain,
    held: Option<Ranges>,
    /// Mean square that rises at once and falls slowly, which works the gate.
    presence: f32,
    seconds_heard: f32,
}

#[derive(Clone, Copy)]
struct Reference {
    power: f32,
    /// The loudest of the last few seconds.
    recent_db: f32,
    db: f32,
    seconds_below: f32,
}

impl GainControl {
    pub fn new() -> Self {
        let reference = Reference { power: 0.0, recent_db: -100.0, db: -100.0, seconds_below: 0.0 };
        Self {
            references: [reference; 4],
            mode: Gain::Automatic,
            held: None,
            presence: 0.0,
            seconds_heard: 0.0,
        }
    }

    pub fn set(&mut self, mode: Gain) {
        let heard_sound = self.seconds_heard > SETTLING_SECONDS;
        if mode != Gain::Held {
            self.held = None;
        } else if self.mode != Gain::Held && (heard_sound || self.mode != Gain::Automatic) {
            self.held = Some(self.references_db());
        }
        self.mode = mode;
    }

    pub fn follow(&mut self, powers: Ranges) {
        self.presence = powers[0].min(FULL_PRESENCE).max(self.presence * (1.0 - step(GATE_SECONDS)));
        let sounding = self.gate() > 0.0;
        for (reference, power) in self.references.iter_mut().zip(powers) {
            reference.follow(power, sounding);
        }
        // Held from the start, there is no gain to hold until some music has been heard.
        self.seconds_heard += if sounding { HOP_SECONDS } else { 0.0 };
        if self.mode == Gain::Held && self.held.is_none() && self.seconds_heard > SETTLING_SECONDS {
            self.held = Some(self.references_db());
        }
    }

    /// From 0 in silence to 1 in sound.
    pub fn gate(&self) -> f32 {
        ((decibels(self.presence) - GATE_DB[0]) / (GATE_DB[1] - GATE_DB[0])).clamp(0.0, 1.0)
    }

    /// The factors that bring each range's RMS amplitude to between 0 and 1.
    pub fn gains(&self) -> Ranges {
        let gate = self.gate();
        self.references_db().map(|db| gate * factor(db))
    }

    /// The overall factor under automatic gain, which onsets and beats use in every mode.
    pub fn automatic(&self) -> f32 {
        factor(self.overall_db())
    }

    pub fn decibels(&self) -> f32 {
        NOMINAL_DB - self.references_db()[0]
    }

    fn overall_db(&self) -> f32 {
        self.references[0].db.max(QUIETEST_REFERENCE_DB)
    }

    fn references_db(&self) -> Ranges {
        match (self.mode, self.held) {
            (Gain::Manual(db), _) => {
                BALANCE_DB.map(|balance| NOMINAL_DB - within(db, GAIN_RANGE_DB) + balance)
            }
            (_, Some(held)) => held,
            (_, None) => std::array::from_fn(|range| {
                let slack = if range == 0 { 0.0 } else { BALANCE_SLACK_DB };
                self.references[range].db.max(self.overall_db() + BALANCE_DB[range] - slack)
            }),
        }
    }
}

impl Reference {
    fn follow(&mut self, power: f32, sounding: bool) {
        self.power += (power - self.power) * step(LOUDNESS_SECONDS);
        if !sounding {
            return;
        }
        let db = decibels(self.power);
        self.recent_db = db.max(self.recent_db - 3.0 * HOP_SECONDS);
        let gap = self.db - self.recent_db;
        self.seconds_below = if gap < 2.0 { 0.0 } else { self.seconds_below + HOP_SECONDS };
        let allowed = PATIENCE.iter().rfind(|(seconds, _)| self.seconds_below > *seconds);
        let excess = allowed.map_or(0.0, |(_, allowed)| (gap - allowed).max(0.0));
        self.db = db.max(self.db - excess * step(CLOSING_SECONDS) - DRIFT_DB_PER_SECOND * HOP_SECONDS);
    }
}

fn decibels(power: f32) -> f32 {
    10.0 * power.log10()
}

fn factor(reference_db: f32) -> f32 {
    10f32.powf(-(reference_db + HEADROOM_DB) / 20.0)
}
