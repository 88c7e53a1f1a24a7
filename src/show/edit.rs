//! Changes to the build of a look.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Deck, Id, Input, Layer, Look, MAX_LAYERS, MAX_LINKS, MAX_STAGES, Stage};
use crate::modulate::{BANK, Link};

/// An index past the end means the end. A new stage or layer is given its id here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    /// With no layer named, the top one takes the stage, and is made if need be.
    AddStage {
        layer: Option<Id>,
        index: usize,
        stage: Box<Stage>,
    },
    RemoveStage(Id),
    MoveStage {
        stage: Id,
        layer: Id,
        index: usize,
    },
    /// Replaces a layer's first stage and keeps its filters.
    SetSource {
        layer: Id,
        stage: Box<Stage>,
    },
    AddLayer {
        index: usize,
        layer: Box<Layer>,
    },
    RemoveLayer(Id),
    MoveLayer {
        layer: Id,
        index: usize,
    },
    /// Replaces all links of one parameter of a stage or a layer.
    SetLinks {
        node: Id,
        param: String,
        links: Vec<Link>,
    },
    SetLock {
        stage: Id,
        param: String,
        locked: bool,
    },
    SetImage {
        stage: Id,
        input: String,
        image: Option<Input>,
    },
    /// The index counts from 0.
    NameMacro {
        index: usize,
        name: String,
    },
    /// The result of an undo, a revert or a randomise.
    Replace(Arc<Look>),
}

impl Look {
    /// On an error the look is as it was.
    pub(super) fn edit(&mut self, edit: Edit, deck: Deck) -> Result<()> {
        match edit {
            Edit::AddStage { layer, index, stage } => {
                self.ensure_room(0, 1)?;
                if layer.is_none() && self.layers.is_empty() {
                    self.layers.push(Layer::default());
                }
                let layer =
                    layer.map_or(Ok(self.layers.len().saturating_sub(1)), |id| self.layer_index(&id))?;
                insert(&mut self.layers[layer].chain, index, unnamed(*stage));
            }
            Edit::RemoveStage(id) => drop(self.take_stage(&id)?),
            Edit::MoveStage { stage, layer, index } => {
                let layer = self.layer_index(&layer)?;
                let stage = self.take_stage(&stage)?;
                insert(&mut self.layers[layer].chain, index, stage);
            }
            Edit::SetSource { layer, stage } => {
                let layer = self.layer_index(&layer)?;
                let chain = &mut self.layers[layer].chain;
                chain.splice(..chain.len().min(1), [unnamed(*stage)]);
            }
            Edit::AddLayer { index, layer } => {
                self.ensure_room(1, layer.chain.len())?;
                let chain = layer.chain.into_iter().map(unnamed).collect();
                insert(&mut self.layers, index, Layer { id: Id::default(), chain, ..*layer });
            }
            Edit::RemoveLayer(id) => drop(self.layers.remove(self.layer_index(&id)?)),
            Edit::MoveLayer { layer, index } => {
                let layer = self.layers.remove(self.layer_index(&layer)?);
                insert(&mut self.layers, index, layer);
            }
            Edit::SetLinks { node, param, links } => {
                ensure!(links.len() <= MAX_LINKS, "a parameter takes at most {MAX_LINKS} links");
                let all = match self.layer_index(&node) {
                    Ok(layer) => &mut self.layers[layer].links,
                    Err(_) => &mut self.known_stage(&node)?.links,
                };
                all.retain(|name, _| !name.eq_ignore_ascii_case(&param));
                if !links.is_empty() {
                    all.insert(param, links);
                }
            }
            Edit::SetLock { stage, param, locked } => {
                let locks = &mut self.known_stage(&stage)?.locks;
                locks.retain(|name| !name.eq_ignore_ascii_case(&param));
                locks.extend(locked.then_some(param));
            }
            Edit::SetImage { stage, input, image } => {
                let images = &mut self.known_stage(&stage)?.images;
                images.retain(|name, _| !name.eq_ignore_ascii_case(&input));
                images.extend(image.map(|image| (input, image)));
            }
            Edit::NameMacro { index, name } => {
                ensure!(index < BANK, "there are {BANK} macro knobs");
                self.macro_mut(index).name = name;
            }
            Edit::Replace(look) => *self = Arc::unwrap_or_clone(look),
        }
        self.give_ids(deck);
        Ok(())
    }

    /// Refuses a look that would pass its limits with so many more layers and stages.
    pub(super) fn ensure_room(&self, layers: usize, stages: usize) -> Result<()> {
        ensure!(self.layers.len() + layers <= MAX_LAYERS, "a look holds at most {MAX_LAYERS} layers");
        ensure!(self.stages().count() + stages <= MAX_STAGES, "a look holds at most {MAX_STAGES} stages");
        Ok(())
    }

    fn layer_index(&self, id: &Id) -> Result<usize> {
        self.layers
            .iter()
            .position(|layer| layer.id == *id)
            .with_context(|| format!("there is no layer \"{id}\""))
    }

    fn known_stage(&mut self, id: &Id) -> Result<&mut Stage> {
        self.stage_mut(id).with_context(|| format!("there is no stage \"{id}\""))
    }

    fn take_stage(&mut self, id: &Id) -> Result<Stage> {
        let take =
            |layer: &mut Layer| Some(layer.chain.remove(layer.chain.iter().position(|s| s.id == *id)?));
        self.layers.iter_mut().find_map(take).with_context(|| format!("there is no stage \"{id}\""))
    }
}

fn unnamed(stage: Stage) -> Stage {
    Stage { id: Id::default(), ..stage }
}

pub(super) fn insert<T>(items: &mut Vec<T>, index: usize, item: T) {
    items.insert(index.min(items.len()), item);
}
