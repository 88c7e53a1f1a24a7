//! The beat tracker. It takes the period that the accents repeat at, folds the last seconds over
//! it to see where the beats fall, and says nothing while it is unsure.

use super::super::grid::Grid;
use super::onset::Accents;
use super::period::PeriodFinder;
use super::{HOP_SECONDS, TINY};

const HOPS_PER_STEP: usize = 2;
pub const STEPS_PER_SECOND: f32 = 1.0 / (HOP_SECONDS * HOPS_PER_STEP as f32);
const STEPS_PER_ESTIMATE: usize = 16;
const STEPS_KEPT: usize = 1024;
const PHASES: usize = 48;

pub struct Tracker {
    hops: usize,
    gathered: Accents,
    smoothing: [Accents; 2],
    mean: Accents,
    power: Accents,
    past: Vec<Accents>,
    weight: Vec<f32>,
    periods: PeriodFinder,
    grid: Option<Grid>,
    locked: bool,
}

impl Tracker {
    pub fn new() -> Self {
        Self {
            hops: 0,
            gathered: [0.0; 4],
            smoothing: [[0.0; 4]; 2],
            mean: [0.0; 4],
            power: [0.0; 4],
            past: vec![[0.0; 4]; STEPS_KEPT],
            weight: vec![0.0; STEPS_KEPT],
            periods: PeriodFinder::new(),
            grid: None,
            locked: false,
        }
    }

    pub fn locked(&self) -> bool {
        self.locked
    }

    pub fn hear(&mut self, accents: Accents) -> Option<Grid> {
        self.hops += 1;
        for range in 0..4 {
            self.gathered[range] += accents[range];
        }
        if !self.hops.is_multiple_of(HOPS_PER_STEP) {
            return None;
        }
        let raw = std::mem::take(&mut self.gathered);
        let mut step = [0.0; 4];
        let mut weight = 0.0;
        let tempo_weights = [1.0, 1.0, 1.0, 0.7];
        let phase_weights = [1.0, 1.0, 1.0, 0.2];
        let total: f32 = self.power.iter().sum();
        for r in 0..4 {
            let x = 0.25 * raw[r] + 0.5 * self.smoothing[0][r] + 0.25 * self.smoothing[1][r];
            self.mean[r] += (x + TINY - self.mean[r]) / (0.7 * STEPS_PER_SECOND);
            let x = x - self.mean[r];
            self.power[r] +=
                (x * x + TINY - self.power[r]) / (10.0 * STEPS_PER_SECOND).min((self.hops / 2) as f32);
            let x = x / (self.power[r] + 0.05 * total + 1e-4).sqrt();
            step[r] = x * tempo_weights[r];
            weight += x * phase_weights[r];
        }
        self.smoothing = [raw, self.smoothing[0]];
        self.past.rotate_right(1);
        self.past[0] = step;
        self.weight.rotate_right(1);
        self.weight[0] = weight;
        self.periods.hear(&self.past);
        if !self.hops.is_multiple_of(HOPS_PER_STEP * STEPS_PER_ESTIMATE) {
            return None;
        }
        let now = self.hops as f64 * super::seconds(super::HOP) - 0.02;
        let period = self.periods.best(self.grid.map(|grid| 60.0 * STEPS_PER_SECOND / grid.bpm as f32));
        self.locked = period.support > 0.08;
        if !self.locked {
            return None;
        }
        let mut fold = [0.0; PHASES];
        for (age, w) in self.weight.iter().enumerate() {
            fold[((age as f32 / period.steps).fract() * PHASES as f32) as usize % PHASES] += w;
        }
        let phase = (0..PHASES).max_by(|a, b| fold[*a].total_cmp(&fold[*b]))?;
        let grid = Grid {
            time: now,
            beat: (phase as f64 + 0.5) / PHASES as f64,
            bpm: f64::from(60.0 * STEPS_PER_SECOND / period.steps),
        };
        self.grid = Some(grid.nearest(self.grid.map_or(now * 2.0, |old| old.beat_at(now)), now, 1.0));
        self.grid
    }
}
