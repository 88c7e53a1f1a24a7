//! Turns sound into features, a hop at a time. It looks only backwards and reads no clock, so a
//! file and a live input give the same results.

mod accents;
mod comb;
mod gain;
mod loudness;
mod onset;
mod period;
mod pulse;
mod spectrum;
mod transform;

use super::grid::Grid;
use super::{Features, Frame, Gain, RATE, WAVEFORM_POINTS, seconds};
use gain::GainControl;
use loudness::Loudness;
use onset::OnsetDetector;
pub use onset::Onsets;
use pulse::Tracker;
use spectrum::Spectrum;
use transform::Transform;

/// Frames between one analysis and the next: 5.3 ms.
pub const HOP: usize = 256;
const HOP_SECONDS: f32 = HOP as f32 / RATE as f32;
/// The quick transform finds onsets. The fine one tells bass notes apart.
const QUICK: usize = 1024;
const FINE: usize = 4096;
/// The waveform shows 21 ms, a whole cycle of a low bass note.
const FRAMES_PER_POINT: usize = 8;

pub struct Analyser {
    /// The latest mono samples, oldest first.
    history: Vec<f32>,
    hops: usize,
    loudness: Loudness,
    gain: GainControl,
    quick: Transform,
    spectrum: Spectrum,
    onsets: OnsetDetector,
    tracker: Tracker,
}

/// What the analyser knows after a hop.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    sound: Features,
    pub onsets: Onsets,
}

impl Default for Reading {
    fn default() -> Self {
        Self { sound: Features::silent(0.0), onsets: Onsets::default() }
    }
}

impl Reading {
    pub fn silenced(self) -> Self {
        Self { onsets: self.onsets, ..Self::default() }
    }

    /// The features for an engine that has been `told` of some onsets already.
    pub fn features(&self, told: Onsets, beat: f64, bpm: f64) -> Features {
        Features {
            onset: self.onsets.overall != told.overall,
            low_onset: self.onsets.low != told.low,
            high_onset: self.onsets.high != told.high,
            beat,
            bpm: bpm as f32,
            ..self.sound
        }
    }
}

impl Analyser {
    pub fn new() -> Self {
        Self {
            history: vec![0.0; FINE],
            hops: 0,
            loudness: Loudness::new(),
            gain: GainControl::new(),
            quick: Transform::new(QUICK),
            spectrum: Spectrum::new(),
            onsets: OnsetDetector::new(),
            tracker: Tracker::new(),
        }
    }

    /// Hears [`HOP`] frames. Now and then it returns where the beats lie, on its own [`Self::time`].
    pub fn hear(&mut self, hop: &[Frame]) -> Option<Grid> {
        self.history.copy_within(HOP.., 0);
        let fresh = &mut self.history[FINE - HOP..];
        for (sample, [left, right]) in fresh.iter_mut().zip(hop) {
            *sample = 0.5 * (left + right);
        }
        self.hops += 1;
        let powers = self.loudness.hear(fresh);
        self.gain.follow(powers);
        let quick = self.quick.power(&self.history);
        self.spectrum.hear(quick, &self.history);
        let accents = self.onsets.hear(quick, self.gain.automatic(), self.gain.gate());
        self.tracker.hear(accents)
    }

    /// Seconds of sound heard.
    pub fn time(&self) -> f64 {
        self.hops as f64 * seconds(HOP)
    }

    pub fn onsets(&self) -> Onsets {
        self.onsets.counts()
    }

    /// Whether the tracker hears a steady beat.
    pub fn locked(&self) -> bool {
        self.tracker.locked()
    }

    pub fn set_gain(&mut self, gain: Gain) {
        self.gain.set(gain);
    }

    pub fn gain_db(&self) -> f32 {
        self.gain.decibels()
    }

    pub fn reading(&self) -> Reading {
        let (gains, envelopes) = (self.gain.gains(), self.loudness.envelopes());
        let [level, bass, mid, high] = std::array::from_fn(|range| byte(envelopes[range] * gains[range]));
        let sound = Features {
            level,
            bass,
            mid,
            high,
            // Faint sound has a colour too, but it should not move the picture.
            brightness: byte(self.spectrum.brightness() * (f32::from(level) / 16.0).min(1.0)),
            spectrum: self.spectrum.bands().map(|band| byte(band * gains[0])),
            waveform: self.waveform(gains[0]),
            ..Features::silent(0.0)
        };
        Reading { sound, onsets: self.onsets() }
    }

    /// Starts at a rising zero crossing, as an oscilloscope does, so that a held note stands still.
    fn waveform(&self, gain: f32) -> [i8; WAVEFORM_POINTS] {
        let recent = &self.history[FINE - 2 * WAVEFORM_POINTS * FRAMES_PER_POINT..];
        let point = |index: usize| {
            recent[index * FRAMES_PER_POINT..][..FRAMES_PER_POINT].iter().sum::<f32>()
                / FRAMES_PER_POINT as f32
        };
        let start = (1..=WAVEFORM_POINTS).rev().find(|&index| point(index - 1) < 0.0 && point(index) >= 0.0);
        let start = start.unwrap_or(WAVEFORM_POINTS);
        // The gain brings the RMS level to 1, and peaks stand about twice as high.
        std::array::from_fn(|index| {
            ((point(start + index) * gain * 0.5).clamp(-1.0, 1.0) * 127.0).round() as i8
        })
    }
}

fn byte(value: f32) -> u8 {
    (value * 255.0).round() as u8
}

/// The share of the way to its goal that a value with this time constant moves in a hop.
const fn step(seconds: f32) -> f32 {
    HOP_SECONDS / (seconds + HOP_SECONDS / 2.0)
}

/// Added to what decays in silence, which would otherwise sink into slow subnormal numbers.
const TINY: f32 = 1e-15;
