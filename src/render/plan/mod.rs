//! Turns a scene into draws.
//!
//! Layers and filters build up [`Formula`]s, and a formula is drawn only when something needs its
//! pixels. What nothing asks for is thus skipped, and what stays per-pixel ends up in one pass.

mod chain;
mod flatten;
mod layers;
mod stage;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    task::Poll,
};

use self::{
    chain::Hold,
    flatten::standing_jobs,
    layers::Stillness,
    stage::{Feedback, jobs},
};
use super::{
    Key, LayerScene, Options, Scene,
    draws::Draw,
    formula::Formula,
    job::Formats,
    joined::Fit,
    load::Load,
    pipelines::Pipelines,
    store::{Deck, MASTER, Place, Purpose, Store},
};
use crate::{
    gpu::{Gpu, Picture},
    notice::Notice,
    param::Size,
    plugin::Program,
};

/// A preview has the canvas's shape, and fits within this.
pub const PREVIEW_SIZE: Size = Size::new(384, 216);

/// What lasts from one frame to the next.
pub struct Planner {
    gpu: Gpu,
    options: Options,
    pub pipelines: Pipelines,
    pub store: Store,
    pub load: Load,
    pub notices: Vec<Notice>,
    formats: Formats,
    empty: Picture,
    black: Picture,
    holds: HashMap<(Deck, Key), Hold>,
    feedback: HashMap<(Deck, Key), Feedback>,
    stillness: HashMap<(Deck, Key), [Stillness; 3]>,
    /// Each stage, with its program's version, whose failure has been named.
    named: HashSet<(Key, u64)>,
    last_canvas: Option<u64>,
}

/// One deck's part of one frame, while it is being planned.
struct Plan<'a> {
    kept: &'a mut Planner,
    draws: &'a mut Vec<Draw>,
    scene: &'a Scene,
    deck: Deck,
    size: Size,
    layers: HashMap<Key, &'a LayerScene>,
    /// The pictures of the layers that have been asked for so far.
    planned: HashMap<Key, Formula>,
}

impl Planner {
    pub fn new(gpu: &Gpu, options: Options) -> Result<Self, String> {
        let dot = |color: [u8; 4]| {
            let mut picture = Picture::new(gpu, Size::new(1, 1), Picture::FORMAT);
            picture.write(gpu, &color);
            picture
        };
        let standing = if options.live { standing_jobs() } else { Vec::new() };
        Ok(Self {
            gpu: gpu.clone(),
            options,
            pipelines: Pipelines::new(gpu, options.live, &standing)?,
            store: Store::new(gpu, options.live),
            load: if options.live { Load::measured(gpu) } else { Load::default() },
            notices: Vec::new(),
            formats: Formats::of(gpu),
            empty: dot([0; 4]),
            black: dot([0, 0, 0, 255]),
            holds: HashMap::new(),
            feedback: HashMap::new(),
            stillness: HashMap::new(),
            named: HashSet::new(),
            last_canvas: None,
        })
    }

    /// Asks for all of a program's pipelines, and says how far they are.
    pub fn prepare(&mut self, program: &Arc<Program>) -> Poll<Result<(), String>> {
        let mut readiness = Poll::Ready(Ok(()));
        for job in jobs(program, self.formats) {
            if self.pipelines.need(job)?.is_pending() {
                readiness = Poll::Pending;
            }
        }
        readiness
    }

    /// The draws of one frame, and the picture that they leave the canvas in. That is `wanted`, if
    /// there is a last pass to be drawn anyway.
    pub fn plan(
        &mut self,
        scene: &Scene,
        with_previews: bool,
        wanted: Option<Picture>,
    ) -> (Vec<Draw>, Picture) {
        let mut draws = Vec::new();
        let layers = scene.layers_on_air().map(|layer| (layer.key, layer)).collect();
        let (deck, size, planned) = (Deck::Air, scene.size, HashMap::new());
        let mut plan = Plan { kept: self, draws: &mut draws, scene, deck, size, layers, planned };
        let canvas = plan.canvas(wanted);
        if with_previews {
            plan.previews();
        }
        (draws, canvas)
    }

    /// Frees whatever is kept for a key that `keep` turns down.
    pub fn sweep(&mut self, keep: impl Fn(Deck, Key) -> bool) {
        self.holds.retain(|(deck, key), _| keep(*deck, *key));
        self.feedback.retain(|(deck, key), _| keep(*deck, *key));
        self.stillness.retain(|(deck, key), _| keep(*deck, *key));
        self.named.retain(|(key, _)| keep(Deck::Air, *key));
        self.store.sweep(keep);
        self.pipelines.sweep();
    }
}

impl Plan<'_> {
    fn canvas(&mut self, wanted: Option<Picture>) -> Picture {
        let scene = self.scene;
        let is_black = scene.brightness <= 0.0;
        let mut formula = self.master(!is_black);
        if is_black {
            formula = Formula::read(self.kept.black.clone(), None);
        } else if scene.brightness != 1.0 {
            formula = formula.brighten(scene.brightness as f32);
        }
        let has_changed = self.kept.last_canvas.replace(formula.content()) != Some(formula.content());
        match wanted.filter(|_| has_changed && formula.as_picture(self.size).is_none()) {
            Some(target) => {
                self.work_out(&formula, &target, Fit::Final);
                target
            }
            None => self.picture(&formula, self.size, self.place(MASTER, Purpose::Shown)),
        }
    }

    /// A layer that is on air is previewed from what was drawn of it. Any other is drawn small.
    fn previews(&mut self) {
        let scene = self.scene;
        let [wide, high] = [(PREVIEW_SIZE.width, scene.size.width), (PREVIEW_SIZE.height, scene.size.height)]
            .map(|(most, side)| f64::from(most) / f64::from(side));
        let side = |side: u32| ((f64::from(side) * wide.min(high).min(1.0)).round() as u32).max(1);
        (self.deck, self.size) = (Deck::Preview, Size::new(side(scene.size.width), side(scene.size.height)));
        let off_air = scene.preview.as_deref().unwrap_or_default();
        for layer in off_air {
            self.layers.insert(layer.key, layer);
            self.planned.remove(&layer.key);
        }
        for layer in scene.layers.iter().chain(&scene.overlays).chain(off_air) {
            let formula = self.layer(layer.key);
            let shown = self.copy(&formula, self.size, self.place(layer.key, Purpose::Shown));
            self.planned.insert(layer.key, formula.drawn_as(shown));
        }
        if scene.preview.is_some() {
            let formula = self.stack(off_air, |_| Formula::clear());
            self.copy(&formula, self.size, self.place(MASTER, Purpose::Shown));
        }
        self.carry_on();
    }

    fn place(&self, owner: Key, purpose: Purpose) -> Place {
        Place { deck: self.deck, owner, purpose }
    }

    fn is_plain(&self) -> bool {
        self.kept.options.plain
    }
}
