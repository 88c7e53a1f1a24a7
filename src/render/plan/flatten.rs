//! Draws formulas: in one pass where its pipeline is ready, and step by step where not.

use std::task::Poll;

use super::Plan;
use crate::{
    gpu::Picture,
    param::Size,
    render::{
        Key,
        draws::Draw,
        formula::{Formula, Step},
        job::Job,
        joined::{Fit, Joined, Operation, rounded},
        store::{Deck, MASTER, Place, Purpose},
    },
};

/// With each filter's own pipeline, these can draw any formula step by step.
pub fn standing_jobs() -> Vec<Job> {
    use Operation::{Blend, Brighten, Sample};
    [vec![Sample], vec![Sample, Brighten], vec![Sample, Sample, Blend(None)]]
        .map(rounded)
        .map(Job::Joined)
        .into()
}

impl Plan<'_> {
    /// The same formula with no work left in it.
    pub(super) fn flatten(&mut self, formula: Formula, owner: Key, purpose: Purpose) -> Formula {
        if !formula.has_work() {
            return formula;
        }
        formula.drawn_as(self.copy(&formula, self.size, self.place(owner, purpose)))
    }

    /// The result as an ordinary picture, which is drawn at `place` unless there is one already.
    pub(super) fn picture(&mut self, formula: &Formula, size: Size, place: Place) -> Picture {
        formula.as_picture(size).cloned().unwrap_or_else(|| self.copy(formula, size, place))
    }

    /// Sees to it that `place` holds the result.
    pub(super) fn copy(&mut self, formula: &Formula, size: Size, place: Place) -> Picture {
        let content = (!self.is_plain()).then_some(formula.content());
        let slot = self.kept.store.slot(place, size, Picture::FORMAT);
        let (is_drawn, target) = (slot.holds(content), slot.picture.clone());
        let is_final = place.owner == MASTER && matches!(place.purpose, Purpose::Shown | Purpose::Held);
        let fit = if is_final { Fit::Final } else { Fit::Tailored };
        if !is_drawn {
            self.work_out(formula, &target, fit);
        }
        target
    }

    pub(super) fn work_out(&mut self, formula: &Formula, target: &Picture, fit: Fit) {
        // Previews are too small to be worth a shader of their own.
        if self.deck == Deck::Preview || !self.pass(formula.steps(), target, fit) {
            self.step_by_step(formula.steps(), target);
        }
    }

    /// Draws steps in one pass, if its pipeline is ready.
    fn pass(&mut self, steps: &[Step], target: &Picture, fit: Fit) -> bool {
        let Joined { operations, block, textures } = Joined::new(steps, target.size(), fit, &self.kept.empty);
        let pipeline = match fit {
            Fit::Tailored | Fit::Final => self.kept.pipelines.want(Job::Joined(operations)),
            Fit::General => match self.kept.pipelines.need(Job::Joined(operations)) {
                Poll::Ready(built) => built.ok(),
                Poll::Pending => None,
            },
        };
        let Some(pipeline) = pipeline else { return false };
        self.draws.push(Draw {
            pipeline,
            block,
            textures,
            target: target.clone(),
            corner: None,
            stage: None,
        });
        true
    }

    fn step_by_step(&mut self, steps: &[Step], target: &Picture) {
        let mut stack: Vec<Step> = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let operands = match step {
                Step::Clear | Step::Read(..) => {
                    stack.push(step.clone());
                    continue;
                }
                Step::Shade(..) | Step::Brighten(_) => 1,
                Step::Blend(..) => 2,
            };
            let is_last = index + 1 == steps.len();
            let result = if is_last { target.clone() } else { self.scratch(&stack, target.size()) };
            let mut single = stack.split_off(stack.len() - operands);
            single.push(step.clone());
            if !self.pass(&single, &result, Fit::General) {
                // Only a filter whose pipeline has been evicted gets here, and it is left out.
                self.pass(&single[..1], &result, Fit::General);
            }
            stack.push(Step::Read(result, None));
        }
        if steps.len() == 1 {
            self.pass(steps, target, Fit::General);
        }
    }

    /// A texture that nothing on the stack reads. The stack is never more than two deep.
    fn scratch(&mut self, stack: &[Step], size: Size) -> Picture {
        let mut index = 0;
        loop {
            let place = self.place(MASTER, Purpose::Scratch(index));
            let picture = &self.kept.store.slot(place, size, Picture::FORMAT).picture;
            if !stack.iter().any(|step| matches!(step, Step::Read(read, _) if read.id() == picture.id())) {
                return picture.clone();
            }
            index += 1;
        }
    }
}
