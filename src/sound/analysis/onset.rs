//! Finds where notes and hits begin, from how much the spectrum rises. An onset is called as the
//! rise passes a threshold, without waiting to see its peak.

use std::ops::Range;

use super::{QUICK, RATE, TINY, step};

const BANDS: usize = 48;
const TOP_HZ: f32 = 16_000.0;
/// A band has risen when it stands above all that it was between these many hops ago. Looking at
/// several keeps the beating of low notes and the flutter of noise from counting.
const BEFORE: Range<usize> = 2..7;
/// The shortest time between two onsets, in hops: 48 ms.
const REST_HOPS: usize = 9;
const LOW_HZ: f32 = 150.0;
const BODY_HZ: f32 = 1_000.0;
const HIGH_HZ: f32 = 5_000.0;
/// Below this amplitude after gain, a band's rise counts for less and less.
const KNEE: f32 = 0.004;
/// A rise must be this many times the mean of the moments before.
const ABOVE_USUAL: f32 = 2.3;
const USUAL_SECONDS: f32 = 0.15;

/// How many onsets there have been. Counts, unlike flags, cannot be missed by a slow reader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Onsets {
    pub overall: u64,
    pub low: u64,
    pub high: u64,
}

/// How strongly a hop is accented in four ranges, from the bass up.
pub type Accents = [f32; 4];

pub struct OnsetDetector {
    /// Each band's bins, and which of the four ranges it lies in.
    bands: Vec<(Range<usize>, usize)>,
    /// The bands' amplitudes in the latest hops, newest first.
    past: [[f32; BANDS]; BEFORE.end],
    overall: Trigger,
    low: Trigger,
    high: Trigger,
}

#[derive(Default)]
struct Trigger {
    count: u64,
    usual: f32,
    peak: f32,
    last: f32,
    rest: usize,
}

impl OnsetDetector {
    pub fn new() -> Self {
        let bin_hz = RATE as f32 / QUICK as f32;
        let mut start = 1;
        let band = |band: usize| {
            // Even in pitch, but never narrower than a bin.
            let end = 3.0 * (TOP_HZ / bin_hz / 3.0).powf((band + 1) as f32 / BANDS as f32);
            let end = if band < 12 { start + 1 } else { (end as usize).max(start + 1) };
            let range = [LOW_HZ, BODY_HZ, HIGH_HZ].iter().filter(|&&hz| start as f32 * bin_hz > hz).count();
            (std::mem::replace(&mut start, end)..end, range)
        };
        let bands = (0..BANDS).map(band).collect();
        let [overall, low, high] = Default::default();
        Self { bands, past: [[0.0; BANDS]; BEFORE.end], overall, low, high }
    }

    pub fn counts(&self) -> Onsets {
        Onsets { overall: self.overall.count, low: self.low.count, high: self.high.count }
    }

    pub fn hear(&mut self, power: &[f32], gain: f32, gate: f32) -> Accents {
        self.past.rotate_right(1);
        for (amplitude, (bins, _)) in self.past[0].iter_mut().zip(&self.bands) {
            *amplitude = power[bins.clone()].iter().sum::<f32>().sqrt();
        }
        let knee = KNEE / gain;
        let mut ratio = 0.0;
        let (mut accents, mut rise, mut level) = ([0.0; 4], [0.0; 4], [0.0; 4]);
        for (band, &(_, range)) in self.bands.iter().enumerate() {
            let now = self.past[0][band];
            let before = self.past[BEFORE].iter().fold(0.0, |most, hop| hop[band].max(most));
            level[range] += before * gain;
            if now > before {
                ratio += ((now + knee) / (before + knee)).ln() * gate / BANDS as f32;
                rise[range] += (now - before) * gain * gate;
                accents[range] += ((now * gain).sqrt() - (before * gain).sqrt()) * gate;
            }
        }
        // Any new sound is an onset, however soft. A low or high one must be a hit among its kind.
        self.overall.hear(ratio, 0.035, 0.0);
        self.low.hear(rise[0], 0.06 + 0.25 * level[0], 0.3);
        self.high.hear(rise[3], 0.02 + 0.15 * level[3], 0.15);
        accents
    }
}

impl Trigger {
    /// Fires on a rise that clears what is usual by `margin`, and reaches a `share` of recent peaks.
    fn hear(&mut self, rise: f32, margin: f32, share: f32) {
        let threshold = (ABOVE_USUAL * self.usual + margin).max(share * self.peak);
        self.rest = self.rest.saturating_sub(1);
        if rise > threshold && rise > self.last && self.rest == 0 {
            self.count += 1;
            self.rest = REST_HOPS;
        }
        self.last = rise;
        self.usual += (rise + TINY - self.usual) * step(USUAL_SECONDS);
        self.peak = (rise + TINY).max(self.peak * (1.0 - step(2.0)));
    }
}
