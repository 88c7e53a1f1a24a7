//! Runs a row of stages, and holds its last good picture when one of them fails.

use std::{collections::HashSet, task::Poll};

use super::Plan;
use crate::{
    notice::Notice,
    render::{
        Image, Key, StageScene,
        formula::Formula,
        store::{MASTER, Purpose},
    },
};

/// A chain's last good picture.
///
/// Keeping it costs nothing: its formula still reads textures that only this chain draws to, so it
/// can be drawn at the start of the first frame that needs it. A clip that is shown as it is may have
/// moved on by one frame.
#[derive(Default)]
pub struct Hold {
    last: Option<Formula>,
    /// The stages that made it.
    stages: Vec<Key>,
    /// Failed stages that the picture goes on without.
    left_out: HashSet<Key>,
}

impl StageScene {
    pub(super) fn has_memory(&self) -> bool {
        self.program.has_memory()
    }

    fn takes_incoming(&self) -> bool {
        self.images.iter().any(|image| matches!(image, Image::Incoming))
    }
}

impl Plan<'_> {
    /// A layer's stages.
    pub(super) fn chain(&mut self, layer: Key, stages: &[StageScene]) -> Formula {
        let Some(working) = self.working(layer, stages) else { return self.held(layer) };
        let (running, _) = self.running(&working, true);
        let formula = self.run(&running, Some(layer), Formula::clear());
        self.remember(layer, &working, Some(&formula));
        formula
    }

    /// Everything before the brightness. Unless it is `seen`, only what has a memory runs.
    pub(super) fn master(&mut self, seen: bool) -> Formula {
        let scene = self.scene;
        let is_frozen = scene.freeze && self.hold(MASTER).last.is_some();
        let working = if is_frozen { None } else { self.working(MASTER, &scene.master) };
        let Some(working) = working else { return self.held(MASTER) };
        let seen = seen || scene.freeze;
        let (running, takes_composite) = self.running(&working, seen);
        let mut composite = if takes_composite { self.composite() } else { Formula::clear() };
        if !running.is_empty() {
            composite = self.settle(composite);
        }
        let formula = self.run(&running, None, composite);
        self.remember(MASTER, &working, seen.then_some(&formula));
        self.carry_on();
        formula
    }

    /// The stages that can run, or `None` when the chain has to hold its picture instead.
    ///
    /// It holds when a stage fails and the last picture cannot be made without it. A filter that
    /// has never worked is simply left out, which changes nothing on air. A new chain shows nothing
    /// until all of its pipelines are built.
    fn working<'s>(&mut self, owner: Key, stages: &'s [StageScene]) -> Option<Vec<&'s StageScene>> {
        let mut is_building = false;
        let (working, failed): (Vec<_>, Vec<_>) = stages.iter().partition(|stage| {
            let can_run = self.can_run(stage);
            is_building |= can_run.is_pending();
            can_run == Poll::Ready(true)
        });
        let hold = self.hold(owner);
        let is_new = failed.iter().any(|stage| !hold.left_out.contains(&stage.key));
        let is_missed = || hold.stages.iter().any(|key| working.iter().all(|stage| stage.key != *key));
        let waits = if hold.last.is_some() { is_missed() } else { is_building };
        if is_new && waits {
            return None;
        }
        hold.left_out = failed.iter().map(|stage| stage.key).collect();
        Some(working)
    }

    /// Whether the stage has its pipelines and textures. A failure is named once.
    pub(super) fn can_run(&mut self, stage: &StageScene) -> Poll<bool> {
        let readiness = self.ready(stage);
        if let Poll::Ready(Err(cause)) = &readiness
            && self.kept.named.insert((stage.key, stage.program.version))
        {
            self.kept.notices.push(Notice::error(format!("{} cannot be drawn: {cause}", stage.id)));
        }
        readiness.map(|ready| ready.is_ok())
    }

    /// The stages that make a difference, and whether the first of them looks at what comes in.
    fn running<'s>(&self, stages: &[&'s StageScene], mut seen: bool) -> (Vec<&'s StageScene>, bool) {
        if self.is_plain() {
            return (stages.to_vec(), true);
        }
        let mut running = Vec::new();
        for &stage in stages.iter().rev() {
            let is_idle = stage.takes_incoming()
                && stage.program.idle.as_ref().is_some_and(|idle| idle.is_true(self.size, &stage.values));
            if stage.has_memory() || (seen && !is_idle) {
                running.push(stage);
                seen = stage.takes_incoming();
            }
        }
        running.reverse();
        (running, seen)
    }

    fn run(&mut self, stages: &[&StageScene], layer: Option<Key>, incoming: Formula) -> Formula {
        stages.iter().fold(incoming, |incoming, stage| self.stage(stage, layer, incoming, &Formula::clear()))
    }

    fn remember(&mut self, owner: Key, stages: &[&StageScene], picture: Option<&Formula>) {
        let hold = self.hold(owner);
        hold.last = picture.cloned();
        hold.stages = stages.iter().map(|stage| stage.key).collect();
    }

    fn held(&mut self, owner: Key) -> Formula {
        let (place, last) = (self.place(owner, Purpose::Held), self.hold(owner).last.take());
        let Some(last) = last else { return Formula::clear() };
        let kept = self.kept.store.picture(place);
        let held =
            match kept.and_then(|kept| last.as_picture(kept.size()).filter(|read| read.id() == kept.id())) {
                Some(_) => last,
                None => last.drawn_as(self.copy(&last, self.size, place)),
            };
        self.hold(owner).last = Some(held.clone());
        held
    }

    fn hold(&mut self, owner: Key) -> &mut Hold {
        self.kept.holds.entry((self.deck, owner)).or_default()
    }
}
