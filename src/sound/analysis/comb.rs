//! A guess at the beats so far, and how well it fits the stress that was heard.

use super::super::grid::Grid;
use super::accents::STEPS_PER_SECOND;

/// The first move, in steps, of a search near a comb. Each after it is a little shorter.
const FIRST_STRIDE: f32 = 1.2;
const SWING: f32 = 0.3;

/// Teeth `period` steps apart over a history that runs newest first. The first is `back` steps ago.
#[derive(Clone, Copy)]
pub struct Comb {
    pub period: f32,
    pub back: f32,
}

impl Comb {
    pub fn of(grid: Grid, now: f64) -> Self {
        let period = 60.0 * STEPS_PER_SECOND / grid.bpm as f32;
        Self { period, back: grid.beat_at(now).rem_euclid(1.0) as f32 * period }
    }

    pub fn grid(self, now: f64) -> Grid {
        Grid {
            time: now,
            beat: f64::from(self.back / self.period),
            bpm: f64::from(60.0 * STEPS_PER_SECOND / self.period),
        }
    }

    /// This comb moved a share of the way to another, in tempo and in phase.
    pub fn towards(self, other: Self, tempo: f32, phase: f32) -> Self {
        Self {
            period: self.period + (other.period - self.period) * tempo,
            back: self.back + (other.back - self.back) * phase,
        }
    }

    /// The best comb of about this period, at any phase.
    pub fn search(stress: &[f32], period: f32, memory: f32) -> Self {
        let combs = (0..period as usize + 1).map(|back| Self { period, back: back as f32 });
        Self::best(combs, |comb| comb.likelihood(stress, memory))
            .unwrap_or(Self { period, back: 0.0 })
            .refined(stress, memory)
    }

    /// The best comb near this one.
    pub fn refined(mut self, stress: &[f32], memory: f32) -> Self {
        let mut stride = FIRST_STRIDE;
        // All are given the same fade, or the slower of two that fit alike would always win.
        let fade = self.fade(memory);
        for _ in 0..12 {
            // The period turns about the middle of the memory, which keeps the two moves apart.
            let teeth = memory * STEPS_PER_SECOND / self.period;
            let moves = [(0.0, 0.0), (stride, 0.0), (-stride, 0.0), (-stride, stride), (stride, -stride)];
            let combs = moves
                .map(|(back, period)| Self { period: self.period + period / teeth, back: self.back + back });
            self = Self::best(combs.into_iter().rev(), |comb| comb.faded_fit(stress, fade)).unwrap_or(self);
            stride *= 0.78;
        }
        self
    }

    fn best(combs: impl Iterator<Item = Self>, measure: impl Fn(Self) -> f32) -> Option<Self> {
        let fits = combs.map(|comb| (measure(comb), comb));
        fits.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, comb)| comb)
    }

    /// The fit, helped by notes that lead into the beats: swung ones come late, not early.
    pub fn likelihood(self, stress: &[f32], memory: f32) -> f32 {
        let before = |beats: f32| Self { back: self.back + beats * self.period, ..self }.fit(stress, memory);
        before(0.0) + SWING * (before(1.0 / 3.0) - before(2.0 / 3.0))
    }

    /// The mean stress under the teeth, which fades over `memory` seconds.
    pub fn fit(self, stress: &[f32], memory: f32) -> f32 {
        self.faded_fit(stress, self.fade(memory))
    }

    /// How much each tooth counts beside the one before it.
    fn fade(self, memory: f32) -> f32 {
        (-self.period / (memory * STEPS_PER_SECOND)).exp()
    }

    fn faded_fit(self, stress: &[f32], fade: f32) -> f32 {
        let mut place = self.back.rem_euclid(self.period);
        let (mut weight, mut sum) = (1.0, 0.0);
        while let Some(&[newer, older]) = stress.get(place as usize..place as usize + 2) {
            sum += weight * (newer + (older - newer) * (place - (place as usize) as f32));
            weight *= fade;
            place += self.period;
        }
        sum * (1.0 - fade)
    }
}
