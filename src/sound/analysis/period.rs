//! Finds the length of a beat, from how well the accents repeat after each delay.

use super::TINY;
use super::accents::STEPS_PER_SECOND;
use super::onset::Accents;

/// The tempos that the tracker considers.
const BPM: [f32; 2] = [57.0, 210.0];
const CANDIDATES: usize = 450;
/// In steps: eight beats of the slowest tempo.
pub const LONGEST_DELAY: usize = 800;
/// Of tempos that fit alike, one near this is taken. The spread is a standard deviation.
const USUAL_BPM: f32 = 140.0;
const USUAL_OCTAVES: f32 = 0.9;
/// How much each range says about the tempo.
const WEIGHTS: Accents = [2.0, 1.0, 1.0, 0.7];
const ACROSS_RANGES: f32 = 0.3;
const MEMORY_SECONDS: f32 = 20.0;
const LATELY_SECONDS: f32 = 2.0;
const FIT_POWER: f32 = 0.45;
/// Likeness that has faded to this supports nothing.
const SILENCE: f32 = 0.01;

/// A running autocorrelation of the accents, by delay in steps.
type Likeness = [f32; LONGEST_DELAY];

pub struct PeriodFinder {
    likeness: Likeness,
    /// With a short memory, which notices a change of tempo.
    lately: Likeness,
    /// Each period, and how readily people hear it as the beat.
    candidates: Vec<(f32, f32)>,
}

/// A beat length in steps, and how well the music bears it out, from 0 to about 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Period {
    pub steps: f32,
    pub support: f32,
}

impl PeriodFinder {
    pub fn new() -> Self {
        let candidate = |index: usize| {
            let bpm = BPM[0] * (BPM[1] / BPM[0]).powf(index as f32 / (CANDIDATES - 1) as f32);
            let octaves = (bpm / USUAL_BPM).log2();
            (60.0 * STEPS_PER_SECOND / bpm, (-0.5 * (octaves / USUAL_OCTAVES).powi(2)).exp())
        };
        Self {
            likeness: [0.0; LONGEST_DELAY],
            lately: [0.0; LONGEST_DELAY],
            candidates: (0..CANDIDATES).map(candidate).collect(),
        }
    }

    /// Takes each range's latest accents, newest first.
    pub fn hear(&mut self, past: &[Vec<f32>; 4]) {
        let now: Accents = std::array::from_fn(|range| past[range][0] * WEIGHTS[range]);
        // A kick answered by a snare repeats too, so each range is also matched against the others.
        let all = ACROSS_RANGES * now.iter().sum::<f32>();
        let [a, b, c, d]: Accents = std::array::from_fn(|range| (now[range] + all) * WEIGHTS[range]);
        let slow = 1.0 / (MEMORY_SECONDS * STEPS_PER_SECOND);
        let fast = 1.0 / (LATELY_SECONDS * STEPS_PER_SECOND);
        let [low, body, mid, high] = past.each_ref().map(|range| &range[..LONGEST_DELAY]);
        for delay in 0..LONGEST_DELAY {
            let product = a * low[delay] + b * body[delay] + c * mid[delay] + d * high[delay] + TINY;
            self.likeness[delay] += (product - self.likeness[delay]) * slow;
            self.lately[delay] += (product - self.lately[delay]) * fast;
        }
    }

    /// The likeliest period. The `current` one is favoured by `loyalty`, so that the tempo does not flit about.
    /// `beat_fit` says how well beats of a period can be laid on the accents.
    pub fn best(&mut self, current: Option<f32>, loyalty: f32, beat_fit: impl Fn(f32) -> f32) -> Period {
        if current.is_some_and(|steps| self.has_changed_from(steps)) {
            for (likeness, lately) in self.likeness.iter_mut().zip(self.lately) {
                *likeness += (lately - *likeness) * 0.15;
            }
        }
        let scored = self.candidates.iter().map(|&(steps, readiness)| {
            let support = support(&self.likeness, steps);
            let kept = current.is_some_and(|current| (steps / current - 1.0).abs() < 0.02);
            (support * readiness * if kept { loyalty } else { 1.0 }, Period { steps, support })
        });
        let scored: Vec<_> = scored.collect();
        let top = scored.iter().fold(0.0, |top, (score, _)| score.max(top));
        // Three beats against two or four repeat nearly as well, but fall less often on an accent.
        let peaks = scored.windows(3).filter(|three| three[1].0 > three[0].0.max(three[2].0).max(0.5 * top));
        let judged =
            peaks.map(|three| (three[1].0 * beat_fit(three[1].1.steps).max(0.0).powf(FIT_POWER), three[1].1));
        judged.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, period)| period).unwrap_or_default()
    }

    /// Whether the music plays on as strongly, but no longer at this period.
    fn has_changed_from(&self, steps: f32) -> bool {
        self.lately[0] > 0.6 * self.likeness[0]
            && support(&self.lately, steps) < 0.5 * support(&self.likeness, steps)
    }
}

fn support(likeness: &Likeness, steps: f32) -> f32 {
    let at = |beats: f32| {
        let delay = (beats * steps).min(LONGEST_DELAY as f32 - 1.5);
        let whole = delay as usize;
        likeness[whole] + (likeness[whole + 1] - likeness[whole]) * (delay - whole as f32)
    };
    let (half, one, two) = (at(0.5), at(1.0), at(2.0));
    // Bars are mostly of four beats, and phrases of two bars.
    let repeats = one + two + at(4.0) + at(8.0);
    // A beat divides in two or three. But if its halves are just alike, they are the beats.
    let divides = half.max(0.5 * (at(1.0 / 3.0) + at(2.0 / 3.0)));
    let too_slow = (half - 0.75 * one.max(two).max(0.0)).max(0.0);
    // And if every other beat is empty, the tempo is half of this.
    let too_fast = (0.1 * two.max(0.0) - one).max(0.0);
    (repeats + 0.3 * divides - 5.0 * too_slow - 6.0 * too_fast) / (4.0 * likeness[0] + SILENCE)
}
