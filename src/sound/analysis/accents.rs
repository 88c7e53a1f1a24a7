//! The last seconds of accents, evened out so that every range of the spectrum has its say.

use super::onset::Accents;
use super::period::LONGEST_DELAY;
use super::{HOP_SECONDS, TINY};

/// The tracker works in steps of two hops.
pub const HOPS_PER_STEP: usize = 2;
pub const STEPS_PER_SECOND: f32 = 1.0 / (HOP_SECONDS * HOPS_PER_STEP as f32);
/// Sixteen seconds.
const STEPS_KEPT: usize = 1500;
const MEAN_SECONDS: f32 = 0.5;
/// Long, so that the little that plays in a breakdown is not raised to match the drop.
const POWER_SECONDS: f32 = 30.0;
/// How much each range says about where the beat is. Hats often fall between beats.
const STRESS: Accents = [1.3, 1.0, 0.7, 0.2];
const KICK_STRESS: f32 = 0.8;

pub struct AccentHistory {
    hops: usize,
    /// The accents of this step and of the two before, which are smoothed together.
    latest: [Accents; 3],
    mean: Accents,
    power: Accents,
    /// Steps since sound began.
    age: f32,
    ranges: [Vec<f32>; 4],
    stress: Vec<f32>,
}

impl AccentHistory {
    pub fn new() -> Self {
        Self {
            hops: 0,
            latest: [[0.0; 4]; 3],
            mean: [0.0; 4],
            power: [0.0; 4],
            age: 0.0,
            ranges: std::array::from_fn(|_| vec![0.0; LONGEST_DELAY]),
            stress: vec![0.0; STEPS_KEPT],
        }
    }

    /// Takes a hop's accents, and says whether they complete a step.
    pub fn hear(&mut self, accents: Accents) -> bool {
        self.hops += 1;
        self.latest[0] = std::array::from_fn(|range| self.latest[0][range] + accents[range]);
        if !self.hops.is_multiple_of(HOPS_PER_STEP) {
            return false;
        }
        let [newest, middle, oldest] = self.latest;
        self.latest = [[0.0; 4], newest, middle];
        if self.age > 0.0 || newest != [0.0; 4] {
            self.age += 1.0;
        }
        let memory = (self.age + STEPS_PER_SECOND).min(POWER_SECONDS * STEPS_PER_SECOND);
        let mut swing = [0.0; 4];
        for range in 0..4 {
            let accent = 0.3 * (newest[range] + oldest[range]) + 0.4 * middle[range];
            self.mean[range] += (accent + TINY - self.mean[range]) / (MEAN_SECONDS * STEPS_PER_SECOND);
            swing[range] = accent - self.mean[range];
            self.power[range] += (swing[range].powi(2) + TINY - self.power[range]) / memory;
        }
        // A range with next to nothing in it is not raised to match the rest.
        let floor = 0.035 * self.power.iter().sum::<f32>() + 1e-4;
        let mut stress = 0.0;
        for (range, past) in self.ranges.iter_mut().enumerate() {
            let accent = swing[range] / (self.power[range] + floor).sqrt();
            stress += STRESS[range] * accent;
            remember(past, accent);
        }
        // A kick has a click as well as a thump, which tells it from a bass note between the beats.
        stress += KICK_STRESS * (self.ranges[0][0].max(0.0) * self.ranges[2][0].max(0.0)).sqrt();
        remember(&mut self.stress, stress);
        true
    }

    pub fn steps(&self) -> usize {
        self.hops / HOPS_PER_STEP
    }

    /// Steps since the first sound.
    pub fn age(&self) -> f32 {
        self.age
    }

    /// Each range's accents, newest first.
    pub fn ranges(&self) -> &[Vec<f32>; 4] {
        &self.ranges
    }

    /// How much each step sounds like a beat, newest first.
    pub fn stress(&self) -> &[f32] {
        &self.stress
    }
}

fn remember(past: &mut [f32], newest: f32) {
    past.copy_within(..past.len() - 1, 1);
    past[0] = newest;
}
