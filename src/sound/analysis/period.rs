//! Finds the length of a beat, from how well the accents repeat after each delay.

use super::onset::Accents;
use super::pulse::STEPS_PER_SECOND;

/// The tempos that the tracker considers.
const BPM: [f32; 2] = [57.0, 210.0];
const CANDIDATES: usize = 330;
/// Four beats of the slowest tempo.
pub const LONGEST_DELAY: usize = 400;

pub struct PeriodFinder {
    /// The running autocorrelation of the accents, by delay in steps.
    likeness: [f32; LONGEST_DELAY],
    /// The same with a short memory, which notices a change of tempo.
    lately: [f32; LONGEST_DELAY],
}

/// A beat length in steps, and how well the music bears it out, from 0 to about 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Period {
    pub steps: f32,
    pub support: f32,
}

impl PeriodFinder {
    pub fn new() -> Self {
        Self { likeness: [0.0; LONGEST_DELAY], lately: [0.0; LONGEST_DELAY] }
    }

    /// Takes the latest accents, newest first.
    pub fn hear(&mut self, past: &[Accents]) {
        let now = past[0];
        let sum: f32 = now.iter().sum();
        let weights = now.map(|accent| accent + 0.3 * sum);
        let slow = 1.0 / (8.0 * STEPS_PER_SECOND);
        let fast = 1.0 / (2.0 * STEPS_PER_SECOND);
        for ((likeness, lately), then) in self.likeness.iter_mut().zip(&mut self.lately).zip(past) {
            let product =
                weights[0] * then[0] + weights[1] * then[1] + weights[2] * then[2] + weights[3] * then[3];
            *likeness += (product + super::TINY - *likeness) * slow;
            *lately += (product + super::TINY - *lately) * fast;
        }
    }

    /// The likeliest period. The `current` one is favoured, so that the tempo does not flit about.
    pub fn best(&self, current: Option<f32>) -> Period {
        let candidates = (0..CANDIDATES).map(|index| {
            let bpm = BPM[0] * (BPM[1] / BPM[0]).powf(index as f32 / (CANDIDATES - 1) as f32);
            let steps = 60.0 * STEPS_PER_SECOND / bpm;
            let support = support(&self.likeness, steps);
            let usual = (-0.5 * ((bpm / 130.0).log2() / 0.9).powi(2)).exp();
            let kept = current.is_some_and(|current| (steps / current - 1.0).abs() < 0.02);
            (support * usual * if kept { 1.15 } else { 1.0 }, Period { steps, support })
        });
        candidates.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, period)| period).unwrap_or_default()
    }
}

fn support(likeness: &[f32; LONGEST_DELAY], steps: f32) -> f32 {
    let at = |beats: f32| {
        let delay = beats * steps;
        let (whole, part) = (delay as usize, delay.fract());
        (likeness[whole] * (1.0 - part) + likeness[whole + 1] * part) / likeness[0]
    };
    let divided = at(0.5).max(0.5 * (at(1.0 / 3.0) + at(2.0 / 3.0)));
    let bare = (at(0.5) - 0.8 * at(1.0).max(at(2.0))).max(0.0);
    (at(1.0) + 1.0 * at(2.0) + 0.3 * at(3.0) + 1.0 * at(4.0) + 0.3 * divided - 5.0 * bare) / 3.3
}
