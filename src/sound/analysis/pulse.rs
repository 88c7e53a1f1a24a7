//! The beat tracker. It takes the period at which the accents repeat, lays a comb of that period
//! over the last seconds to see where the beats fall, and says nothing while it is unsure.

use super::super::grid::Grid;
use super::accents::{AccentHistory, HOPS_PER_STEP, STEPS_PER_SECOND};
use super::comb::Comb;
use super::onset::Accents;
use super::period::PeriodFinder;
use super::{HOP, seconds};

const STEPS_PER_ESTIMATE: usize = 20;
const ESTIMATE_SECONDS: f32 = STEPS_PER_ESTIMATE as f32 / STEPS_PER_SECOND;
/// How long after a hit its accent peaks.
const ACCENT_DELAY_SECONDS: f64 = 0.026;
/// Memories, in seconds: for choosing a comb, for keeping it in step, and for whether it still fits.
const CHOOSING: f32 = 8.0;
const FOLLOWING: f32 = 4.0;
const CHECKING: f32 = 2.0;
/// The support that a period needs after one second. Chance support falls with the root of time.
const SUPPORT: f32 = 0.25;
const STANDARD_SECONDS: f32 = 60.0;
/// Shares of the standard: what a grid needs to be followed, and a rival in tempo or in phase to replace it.
const TO_FOLLOW: f32 = 0.3;
const TO_CHANGE_TEMPO: f32 = 0.4;
const TO_CHANGE_PHASE: f32 = 0.75;
/// A grid that has been followed this long has its full advantage over a rival phase.
const SETTLED_SECONDS: f32 = 8.0;
const ADVANTAGE: f32 = 0.4;
/// How much a tempo is favoured when it is new, and how much more once it has held for a long time.
const LOYALTY: [f32; 2] = [1.1, 0.3];
const LONG_HELD_SECONDS: f32 = 40.0;
/// How long a rival must lead: when the grid has stopped fitting, and when it still fits too.
const PATIENCE_SECONDS: [f32; 2] = [0.8, 3.0];
/// For this long after the first sound, bars are counted from it: music tends to begin with a bar.
const OPENING_SECONDS: f32 = 5.0;

pub struct Tracker {
    accents: AccentHistory,
    periods: PeriodFinder,
    grid: Option<Grid>,
    /// How well the grid has fitted at its best, slowly forgotten. A breakdown cannot match it.
    standard: f32,
    /// Seconds for which the grid has been followed, and for which another has fitted better.
    followed: f32,
    doubted: f32,
    locked: bool,
}

impl Tracker {
    pub fn new() -> Self {
        let (accents, periods) = (AccentHistory::new(), PeriodFinder::new());
        Self { accents, periods, grid: None, standard: 0.0, followed: 0.0, doubted: 0.0, locked: false }
    }

    pub fn locked(&self) -> bool {
        self.locked
    }

    /// Takes a hop's accents. Several times a second, while it hears a beat, it returns the grid.
    pub fn hear(&mut self, accents: Accents) -> Option<Grid> {
        if !self.accents.hear(accents) {
            return None;
        }
        self.periods.hear(self.accents.ranges());
        if !self.accents.steps().is_multiple_of(STEPS_PER_ESTIMATE) {
            return None;
        }
        let estimate = self.estimate();
        self.locked = estimate.is_some();
        self.grid = estimate.or(self.grid);
        estimate
    }

    fn estimate(&mut self) -> Option<Grid> {
        let now = (self.accents.steps() * HOPS_PER_STEP) as f64 * seconds(HOP) - ACCENT_DELAY_SECONDS;
        let stress = self.accents.stress();
        let current = self.grid.map(|grid| Comb::of(grid, now));
        let loyalty = LOYALTY[0] + LOYALTY[1] * (self.followed / LONG_HELD_SECONDS).min(1.0);
        let beat_fit = |period| Comb::search(stress, period, CHOOSING).fit(stress, CHOOSING);
        let period = self.periods.best(current.map(|comb| comb.period), loyalty, beat_fit);
        self.standard *= 1.0 - ESTIMATE_SECONDS / STANDARD_SECONDS;
        let heard = self.accents.age() / STEPS_PER_SECOND;
        if heard < CHECKING || period.support < SUPPORT / heard.min(20.0).sqrt() {
            return None;
        }
        let rival = Comb::search(stress, period.steps, CHOOSING);
        let comb = match current {
            Some(current) if !self.gives_way(current, rival) => self.follow(current)?,
            _ => {
                (self.followed, self.doubted) = (0.0, 0.0);
                rival
            }
        };
        let counted = self.grid.filter(|_| heard > OPENING_SECONDS).map(|grid| grid.beat_at(now));
        Some(comb.grid(now).nearest(counted.unwrap_or((self.accents.age() / comb.period).into()), now, 1.0))
    }

    /// Whether a rival has fitted better for long enough, and as strongly as the music at its fullest.
    fn gives_way(&mut self, current: Comb, rival: Comb) -> bool {
        let stress = self.accents.stress();
        let near = current.refined(stress, FOLLOWING);
        let (fit, rival_fit) = (near.fit(stress, CHECKING), rival.fit(stress, CHECKING));
        let still_fits = fit > TO_FOLLOW * rival_fit;
        let settled = (self.followed / SETTLED_SECONDS).min(1.0);
        let leads = if (rival.period / near.period - 1.0).abs() < 0.03 {
            let beats_apart = (((rival.back - near.back) / near.period + 0.5).rem_euclid(1.0) - 0.5).abs();
            let to_beat =
                current.refined(stress, CHOOSING).likelihood(stress, CHOOSING) * (1.0 + settled * ADVANTAGE);
            beats_apart > 0.1
                && rival.likelihood(stress, CHOOSING) > to_beat
                && rival_fit > TO_CHANGE_PHASE * self.standard
        } else {
            rival_fit > TO_CHANGE_TEMPO * self.standard
        };
        self.doubted = if leads { self.doubted + ESTIMATE_SECONDS } else { 0.0 };
        self.doubted > settled * PATIENCE_SECONDS[usize::from(still_fits)]
    }

    /// Keeps the comb in step with the music, unless too little of the beat is left.
    fn follow(&mut self, current: Comb) -> Option<Comb> {
        let stress = self.accents.stress();
        let near = current.refined(stress, FOLLOWING);
        let fit = near.fit(stress, CHECKING);
        if fit <= TO_FOLLOW * self.standard {
            return None;
        }
        self.standard += (fit - self.standard).max(0.0) * 0.1;
        self.followed += ESTIMATE_SECONDS;
        // The longer a grid has held, the less one estimate moves it.
        let trust = (2.0 * ESTIMATE_SECONDS / self.followed).min(1.0);
        Some(current.towards(near, trust.max(0.05), trust.max(0.3)))
    }
}
