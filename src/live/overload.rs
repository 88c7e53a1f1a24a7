//! What to give up when frames run late: the previews first, then the heaviest stage's resolution.

use std::sync::Arc;

/// Frames between previews, from plenty of room to none.
const PREVIEW_STEPS: [u32; 3] = [2, 8, 30];
/// Frames are judged in runs of this many seconds, by their median, so one slow frame changes nothing.
const RUN_SECONDS: f64 = 1.0;
/// A frame that takes less than this share of its period has room to spare.
const ROOMY: f64 = 0.5;
/// A lower resolution that leaves more than this share of the time is not worth its blur.
const WORTHWHILE: f64 = 0.9;
/// The wait before the next try doubles with each that fails, so the picture does not pump.
const WAIT_SECONDS: [f64; 2] = [3.0, 120.0];

/// The renderer's side of it.
pub trait Resolution {
    /// Lowers one stage by a step, and names it.
    fn shed(&mut self) -> Option<Arc<str>>;
    fn restore(&mut self) -> Option<Arc<str>>;
}

#[derive(Debug, Default)]
pub struct Overload {
    loads: Vec<f64>,
    run_began: f64,
    preview_step: usize,
    lowered: Vec<Arc<str>>,
    /// What was changed after the last run, to be judged by this one.
    trial: Option<Trial>,
    failures: i32,
    next_shed: f64,
    next_restore: f64,
}

#[derive(Debug)]
enum Trial {
    Shed { load_before: f64 },
    Restore,
}

impl Overload {
    pub fn frames_between_previews(&self) -> u32 {
        PREVIEW_STEPS[self.preview_step]
    }

    pub fn message(&self) -> Option<String> {
        match self.lowered.last() {
            Some(stage) => Some(format!("Frames ran late, so {stage} is drawn at a lower resolution")),
            None => {
                (self.preview_step > 0).then(|| "Frames ran late, so the previews are thinned out".into())
            }
        }
    }

    /// `load` is the share of its period that the frame at `time` took.
    pub fn observe(&mut self, time: f64, load: f64, may_lower: bool, resolution: &mut impl Resolution) {
        self.loads.push(load);
        if time - self.run_began < RUN_SECONDS || self.loads.len() < 3 {
            return;
        }
        let middle = self.loads.len() / 2;
        let load = *self.loads.select_nth_unstable_by(middle, f64::total_cmp).1;
        self.loads.clear();
        self.run_began = time;
        let (late, roomy) = (load > 1.0, load < ROOMY);
        match self.trial.take() {
            Some(Trial::Shed { load_before }) if load > load_before * WORTHWHILE => {
                self.next_shed = time + self.back_off();
                return self.raise(resolution);
            }
            Some(Trial::Restore) if late => self.next_restore = time + self.back_off(),
            Some(Trial::Restore) => self.failures = 0,
            _ => {}
        }
        if !may_lower && !self.lowered.is_empty() {
            self.raise(resolution);
        } else if late && self.preview_step + 1 < PREVIEW_STEPS.len() {
            self.preview_step += 1;
        } else if late && may_lower && time >= self.next_shed {
            if let Some(stage) = resolution.shed() {
                self.lowered.push(stage);
                self.trial = Some(Trial::Shed { load_before: load });
                self.next_restore = self.next_restore.max(time + WAIT_SECONDS[0]);
            }
        } else if roomy && time >= self.next_restore && self.message().is_some() {
            self.raise(resolution);
            self.trial = Some(Trial::Restore);
        }
    }

    fn raise(&mut self, resolution: &mut impl Resolution) {
        match self.lowered.pop() {
            Some(_) => drop(resolution.restore()),
            None => self.preview_step = self.preview_step.saturating_sub(1),
        }
    }

    fn back_off(&mut self) -> f64 {
        self.failures += 1;
        (WAIT_SECONDS[0] * 2f64.powi(self.failures)).min(WAIT_SECONDS[1])
    }
}

impl Resolution for crate::render::Renderer {
    fn shed(&mut self) -> Option<Arc<str>> {
        self.shed()
    }

    fn restore(&mut self) -> Option<Arc<str>> {
        self.restore()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A show whose load is `fixed`, plus `heavy` that halves with each step down.
    struct Model {
        fixed: f64,
        heavy: f64,
        steps: i32,
        changes: u32,
    }

    impl Resolution for Model {
        fn shed(&mut self) -> Option<Arc<str>> {
            (self.steps, self.changes) = (self.steps + 1, self.changes + 1);
            Some("tunnel".into())
        }

        fn restore(&mut self) -> Option<Arc<str>> {
            (self.steps, self.changes) = (self.steps - 1, self.changes + 1);
            Some("tunnel".into())
        }
    }

    fn play(overload: &mut Overload, model: &mut Model, seconds: std::ops::Range<u32>) {
        for frame in seconds.start * 60..seconds.end * 60 {
            let load = model.fixed + model.heavy / 2f64.powi(model.steps);
            overload.observe(f64::from(frame) / 60.0, load, true, model);
        }
    }

    #[test]
    fn previews_go_first_then_resolution_and_both_come_back() {
        let (mut overload, mut model) =
            (Overload::default(), Model { fixed: 0.1, heavy: 2.5, steps: 0, changes: 0 });
        play(&mut overload, &mut model, 0..3);
        assert_eq!((overload.frames_between_previews(), model.steps), (30, 0));
        play(&mut overload, &mut model, 3..10);
        assert_eq!(model.steps, 2);
        assert!(overload.message().unwrap().contains("tunnel"));
        model.heavy = 0.2;
        play(&mut overload, &mut model, 10..20);
        assert_eq!((overload.frames_between_previews(), model.steps, overload.message()), (2, 0, None));
    }

    #[test]
    fn a_lower_resolution_that_gains_nothing_is_given_up_and_seldom_tried_again() {
        let (mut overload, mut model) =
            (Overload::default(), Model { fixed: 2.0, heavy: 0.05, steps: 0, changes: 0 });
        play(&mut overload, &mut model, 0..600);
        assert_eq!(model.steps, 0);
        assert!(model.changes <= 20, "{} changes in ten minutes", model.changes);
    }
}
