use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{BANK, Feature, Lfo, Link, Shape, Source, Trigger};
use crate::sound::{BEATS_PER_BAR, Features};

/// Attack and release are the time to come within 5% of the goal, which is three time constants.
const TIME_CONSTANTS: f64 = 3.0;
/// Shorter periods and steps count as this, so that none divides by zero.
const SHORTEST_PERIOD: f64 = 1e-3;

/// All that a link can see at one tick.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    /// Seconds of show time, and how many of them have passed since the tick before.
    pub time: f64,
    pub delta: f64,
    pub sound: &'a Features,
    pub macros: [f64; BANK],
    /// The pads that were hit since the tick before.
    pub pads: [bool; BANK],
}

/// A running link. Its curves are solved exactly over each tick, so the frame rate does not matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Follower {
    /// `None` before the first tick.
    level: Option<f64>,
    /// A free LFO's position. It is integrated, so that a change of period does not jump.
    cycles: f64,
    beat: f64,
    /// Seconds since an envelope fired, and the level that it rose from.
    fired: Option<(f64, f64)>,
}

impl Follower {
    /// Moves on by one tick, and gives the share of the control's travel to add.
    pub fn advance(&mut self, link: &Link, moment: &Moment, seed: u64) -> f64 {
        let sound = moment.sound;
        let signal = match &link.source {
            Source::Sound(feature) => f64::from(strength(*feature, sound)) / 255.0,
            Source::Band([low, high]) => sound.band(*low, *high),
            Source::Lfo(lfo) => wave(lfo.shape, self.position(lfo, moment), seed),
            Source::Envelope(trigger) => self.envelope(*trigger, link, moment),
            Source::Steps(steps) => {
                let step = (sound.beat / steps.beats.max(SHORTEST_PERIOD)).floor() as i64;
                let index = step.checked_rem_euclid(steps.values.len() as i64);
                index.map_or(0.0, |index| steps.values[index as usize].clamp(0.0, 1.0))
            }
            Source::Macro(number) => from_bank(&moment.macros, *number).unwrap_or(0.0),
        };
        let level = match self.level {
            Some(level) if !matches!(link.source, Source::Envelope(_)) => {
                let seconds = if signal > level { link.attack } else { link.release };
                signal + (level - signal) * remaining(moment.delta, seconds)
            }
            _ => signal,
        };
        self.level = Some(level);
        self.beat = sound.beat;
        level.abs().powf(4f64.powf(link.curve.clamp(-1.0, 1.0))).copysign(level) * link.depth.clamp(-1.0, 1.0)
    }

    fn position(&mut self, lfo: &Lfo, moment: &Moment) -> f64 {
        let period = lfo.period.max(SHORTEST_PERIOD);
        self.cycles = match self.level {
            _ if lfo.sync => moment.sound.beat / period,
            None => moment.time / period,
            Some(_) => self.cycles + moment.delta / period,
        };
        self.cycles + lfo.phase
    }

    fn envelope(&mut self, trigger: Trigger, link: &Link, moment: &Moment) -> f64 {
        let sound = moment.sound;
        let level = |(age, from): (f64, f64)| match age - link.attack.max(0.0) {
            falling if falling > 0.0 => remaining(falling, link.release),
            0.0 => 1.0,
            _ => from + (1.0 - from) * age / link.attack,
        };
        // The clock tells how long ago a beat fell, which is finer than a tick.
        let since_multiple = |beats: f64| {
            let crossed = self.level.is_none() || (sound.beat / beats).floor() > (self.beat / beats).floor();
            crossed.then(|| sound.beat.rem_euclid(beats) * 60.0 / f64::from(sound.bpm.max(1.0)))
        };
        let age = match trigger {
            Trigger::Onset => sound.onset.then_some(0.0),
            Trigger::LowOnset => sound.low_onset.then_some(0.0),
            Trigger::HighOnset => sound.high_onset.then_some(0.0),
            Trigger::Pad(number) => (from_bank(&moment.pads, number) == Some(true)).then_some(0.0),
            Trigger::Beat => since_multiple(1.0),
            Trigger::Bar => since_multiple(BEATS_PER_BAR),
        };
        let earlier = self.fired.map(|(age, from)| (age + moment.delta, from));
        self.fired = match age {
            // With no release the envelope is a blip, which must not fall between two frames.
            Some(_) if link.attack <= 0.0 && link.release <= 0.0 => Some((0.0, 0.0)),
            Some(age) => {
                Some((age, earlier.map_or(0.0, |(before, from)| level(((before - age).max(0.0), from)))))
            }
            None => earlier,
        };
        self.fired.map_or(0.0, level)
    }
}

fn from_bank<T: Copy>(bank: &[T; BANK], number: usize) -> Option<T> {
    bank.get(number.checked_sub(1)?).copied()
}

/// The share of the way that is left after `elapsed` of a glide that takes `seconds`.
fn remaining(elapsed: f64, seconds: f64) -> f64 {
    if seconds > 0.0 { (-TIME_CONSTANTS * elapsed / seconds).exp() } else { 0.0 }
}

fn strength(feature: Feature, sound: &Features) -> u8 {
    match feature {
        Feature::Level => sound.level,
        Feature::Bass => sound.bass,
        Feature::Mid => sound.mid,
        Feature::High => sound.high,
        Feature::Brightness => sound.brightness,
    }
}

fn wave(shape: Shape, cycles: f64, seed: u64) -> f64 {
    let (cycle, part) = (cycles.floor(), cycles.rem_euclid(1.0));
    let random = |cycle: f64| {
        xxh3_64_with_seed(&(cycle as i64).to_le_bytes(), seed) as f64 / u64::MAX as f64 * 2.0 - 1.0
    };
    match shape {
        Shape::Sine => (part * TAU).sin(),
        Shape::Triangle => 1.0 - 4.0 * ((part + 0.25).fract() - 0.5).abs(),
        Shape::Saw => 2.0 * part - 1.0,
        Shape::Square if part < 0.5 => 1.0,
        Shape::Square => -1.0,
        Shape::Random => random(cycle),
        Shape::SmoothRandom => {
            let eased = crate::time::ease(part);
            random(cycle) * (1.0 - eased) + random(cycle + 1.0) * eased
        }
    }
}
