//! Stacks layers, and follows the pictures that they feed each other.

use std::{collections::HashSet, task::Poll};

use super::Plan;
use crate::{
    gpu::Picture,
    param::Blend,
    render::{
        Image, Key, LayerScene, Transition,
        formula::{Formula, fingerprint},
        store::{MASTER, Purpose},
    },
};

/// What has stayed the same for this many frames is drawn once and kept, apart from what moves.
const STILL_FRAMES: u32 = 8;

#[derive(Clone, Copy, Default)]
pub struct Stillness {
    content: u64,
    frames: u32,
}

impl Stillness {
    fn observe(&mut self, content: u64) -> bool {
        self.frames = if content == self.content { self.frames.saturating_add(1) } else { 0 };
        self.content = content;
        self.frames >= STILL_FRAMES
    }
}

impl Plan<'_> {
    /// The look with its transition and the overlays: what the master chain takes in.
    pub(super) fn composite(&mut self) -> Formula {
        let scene = self.scene;
        self.stack(&scene.overlays, |plan| plan.look(&scene.layers, scene.transition.as_ref()))
    }

    fn look(&mut self, layers: &[LayerScene], transition: Option<&Transition>) -> Formula {
        let end = self.stack(layers, |_| Formula::clear());
        match transition {
            // A transition that cannot run is a cut.
            Some(transition) if self.can_run(&transition.stage) == Poll::Ready(true) => {
                let start = self.look(&transition.from, transition.earlier.as_deref());
                self.stage(&transition.stage, None, start, &end)
            }
            _ => end,
        }
    }

    /// Layers over a `base`. They are planned from the top down, as far as the first that hides the rest.
    pub(super) fn stack(
        &mut self,
        layers: &[LayerScene],
        base: impl FnOnce(&mut Self) -> Formula,
    ) -> Formula {
        let plain = self.is_plain();
        let (mut seen, mut is_covered) = (Vec::new(), false);
        for layer in layers.iter().rev().filter(|layer| plain || layer.opacity > 0.0) {
            let formula = self.layer(layer.key);
            is_covered = !plain && formula.opaque && layer.opacity >= 1.0 && layer.blend == Blend::Normal;
            seen.extend((plain || !formula.is_clear()).then_some(layer));
            if is_covered {
                break;
            }
        }
        let mut backdrop = if is_covered { Formula::clear() } else { base(self) };
        for layer in seen.into_iter().rev() {
            backdrop = self.blend(backdrop, layer);
        }
        backdrop
    }

    fn blend(&mut self, mut backdrop: Formula, layer: &LayerScene) -> Formula {
        let (key, opacity) = (layer.key, layer.opacity.clamp(0.0, 1.0) as f32);
        let mut source = self.layer(key);
        if self.is_plain() {
            return self.flatten(backdrop.blend(source, layer.blend, opacity), key, Purpose::Backdrop);
        }
        if backdrop.is_clear() && opacity == 1.0 {
            return source;
        }
        // Only the longest still run of layers is kept: the one that ends where something moves.
        let [under, own, mix] = self.kept.stillness.entry((self.deck, key)).or_default();
        let (under, own) = (under.observe(backdrop.content()), own.observe(source.content()));
        let mix = mix.observe(fingerprint((opacity.to_bits(), layer.blend)));
        let is_all_still = under && own && mix;
        if own && !is_all_still {
            source = self.flatten(source, key, Purpose::Output);
        }
        if (under && !is_all_still) || !backdrop.has_room_for(source.steps()) {
            backdrop = self.flatten(backdrop, key, Purpose::Backdrop);
        }
        backdrop.blend(source, layer.blend, opacity)
    }

    /// A layer's picture before its opacity.
    pub(super) fn layer(&mut self, key: Key) -> Formula {
        if let Some(formula) = self.planned.get(&key) {
            return formula.clone();
        }
        let Some(layer) = self.layers.get(&key).copied() else { return Formula::clear() };
        let formula = self.chain(key, &layer.chain);
        self.planned.insert(key, formula.clone());
        formula
    }

    /// The picture of layer `key` for a stage of `reader`: the frame before, if they feed each other.
    pub(super) fn feed(&mut self, key: Key, reader: Option<Key>) -> Formula {
        if reader.is_some_and(|reader| self.depends_on(key, reader)) {
            let echo = self.kept.store.picture(self.place(key, Purpose::Echo));
            return echo.map_or_else(Formula::clear, |echo| Formula::read(Picture::clone(echo), None));
        }
        let formula = self.layer(key);
        let formula = self.flatten(formula, key, Purpose::Output);
        self.planned.insert(key, formula.clone());
        formula
    }

    /// Whether layer `key` takes in the picture of `other`, directly or through more layers.
    fn depends_on(&self, key: Key, other: Key) -> bool {
        let (mut open, mut reached) = (vec![key], HashSet::new());
        while let Some(key) = open.pop() {
            let stages = self.layers.get(&key).into_iter().flat_map(|layer| &layer.chain);
            for image in stages.flat_map(|stage| &stage.images) {
                match image {
                    Image::Layer(fed) if reached.insert(*fed) => open.push(*fed),
                    _ => {}
                }
            }
        }
        reached.contains(&other)
    }

    /// Runs the layers that remember their past even where nothing shows them, so that they come back
    /// as they would have been, and keeps the pictures of those that feed each other.
    pub(super) fn carry_on(&mut self) {
        let mut layers: Vec<_> = self.layers.values().copied().collect();
        layers.sort_by_key(|layer| layer.key.0);
        let mut echoes = Vec::new();
        for layer in layers {
            let loops = self.depends_on(layer.key, layer.key);
            if loops || layer.chain.iter().any(|stage| stage.has_memory()) {
                let formula = self.layer(layer.key);
                let is_paused = layer.chain.iter().any(|stage| stage.paused);
                echoes.extend((loops && !is_paused).then_some((layer.key, formula)));
            }
        }
        for (key, formula) in echoes {
            self.copy(&formula, self.size, self.place(key, Purpose::Echo));
        }
    }

    /// Keeps a still composite apart from the filters over it.
    pub(super) fn settle(&mut self, composite: Formula) -> Formula {
        let [stillness, ..] = self.kept.stillness.entry((self.deck, MASTER)).or_default();
        if stillness.observe(composite.content()) {
            self.flatten(composite, MASTER, Purpose::Backdrop)
        } else {
            composite
        }
    }
}
