//! A look: layers of stages. This is what a preset file holds.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Deck, Id, address::slug};
use crate::{
    file::{
        self,
        json::{Unknown, is_default},
    },
    media::Medium,
    modulate::{BANK, Link},
    param::{Blend, Param, Value},
};

pub const MAX_LAYERS: usize = 256;
/// In one look, over all its layers.
pub const MAX_STAGES: usize = 1024;
/// On one parameter.
pub const MAX_LINKS: usize = 64;

/// The links of each parameter, by its id.
pub type Links = IndexMap<String, Vec<Link>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Look {
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// Up to eight knobs that links can follow.
    #[serde(default, skip_serializing_if = "is_default")]
    pub macros: Vec<Macro>,
    /// Bottom to top.
    pub layers: Vec<Layer>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Macro {
    pub name: String,
    /// From 0 to 1.
    pub value: f64,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Layer {
    #[serde(skip_serializing_if = "str::is_empty")]
    #[schemars(regex(pattern = r"^[a-z0-9][a-z0-9_-]*$"))]
    pub id: Id,
    /// From 0 to 1.
    pub opacity: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub blend: Blend,
    #[serde(skip_serializing_if = "is_default")]
    pub mute: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub solo: bool,
    /// Only `opacity` can be linked.
    #[serde(skip_serializing_if = "is_default")]
    pub links: Links,
    /// A source, then its filters.
    pub chain: Vec<Stage>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stage {
    /// Defaults to the plugin's name, with `-2` on a repeat.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    #[schemars(regex(pattern = r"^[a-z0-9][a-z0-9_-]*$"))]
    pub id: Id,
    /// A name in the library, or a path relative to the preset.
    pub plugin: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bypass: bool,
    /// Numbers, booleans, and arrays for points and colours. What is left out takes its default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: IndexMap<String, Json>,
    /// What the plugin's image inputs show.
    #[serde(default, skip_serializing_if = "is_default")]
    pub images: IndexMap<String, Input>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: Links,
    /// The parameters that randomise and mutate leave alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub locks: Vec<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

/// What an image input shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// Another layer of the same look.
    Layer(Id),
    #[serde(untagged)]
    Medium(Medium),
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            id: Id::default(),
            opacity: 1.0,
            blend: Blend::Normal,
            mute: false,
            solo: false,
            links: Links::new(),
            chain: Vec::new(),
            unknown: Unknown::new(),
        }
    }
}

impl Layer {
    pub fn of(chain: Vec<Stage>) -> Self {
        Self { chain, ..Self::default() }
    }

    /// The links of its opacity.
    pub fn links(&self) -> &[Link] {
        by_name(&self.links, "opacity").map_or(&[], Vec::as_slice)
    }
}

impl Stage {
    /// A plugin at its defaults. The stage gets its id when it joins a look.
    pub fn new(plugin: impl Into<String>) -> Self {
        Self { plugin: plugin.into(), ..Self::default() }
    }

    /// The bundled player, showing a medium.
    pub fn playing(medium: Medium) -> Self {
        Self { images: [("picture".into(), Input::Medium(medium))].into(), ..Self::new("media") }
    }

    /// The value that the performer set, fitted to the parameter.
    pub fn value(&self, param: &Param) -> Value {
        let stored = by_name(&self.values, &param.id).and_then(|json| stored_value(json, param));
        stored.and_then(|value| param.fit(value)).unwrap_or(param.default)
    }

    pub fn links(&self, param: &str) -> &[Link] {
        by_name(&self.links, param).map_or(&[], Vec::as_slice)
    }

    pub fn image(&self, input: &str) -> Option<&Input> {
        by_name(&self.images, input)
    }

    pub fn is_locked(&self, param: &str) -> bool {
        self.locks.iter().any(|lock| lock.eq_ignore_ascii_case(param))
    }

    /// The plugin's name without its folder and extension.
    pub fn plugin_name(&self) -> String {
        if is_path(&self.plugin) {
            file::stem(Path::new(&self.plugin.replace('\\', "/")))
        } else {
            self.plugin.clone()
        }
    }

    pub fn set_value(&mut self, param: &str, value: Value) {
        self.values.insert(param.into(), serde_json::json!(value));
    }
}

/// Whether a stage names its plugin by path, not by its name in the library.
pub fn is_path(plugin: &str) -> bool {
    plugin.contains(['/', '\\']) || file::has_extension(Path::new(plugin), crate::plugin::EXTENSIONS)
}

/// A value as a file holds it, before it is fitted.
pub(super) fn stored_value(json: &Json, param: &Param) -> Option<Value> {
    match json {
        Json::Bool(on) => Some(Value::Bool(*on)),
        Json::Number(number) => number.as_f64().map(Value::Number),
        Json::String(text) => param.parse(text).ok(),
        Json::Array(items) => {
            Value::from_numbers(&items.iter().map(Json::as_f64).collect::<Option<Vec<_>>>()?)
        }
        Json::Null | Json::Object(_) => None,
    }
}

/// The entry with this name or, failing that, with this name in another letter case.
fn by_name<'a, T>(map: &'a IndexMap<String, T>, name: &str) -> Option<&'a T> {
    map.get(name)
        .or_else(|| map.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, entry)| entry))
}

impl Look {
    /// One layer of stages.
    pub fn of(chain: Vec<Stage>) -> Self {
        let mut look = Self { layers: vec![Layer::of(chain)], ..Self::default() };
        look.give_ids(Deck::Air);
        look
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.layers.iter().flat_map(|layer| &layer.chain)
    }

    pub fn stages_mut(&mut self) -> impl Iterator<Item = &mut Stage> {
        self.layers.iter_mut().flat_map(|layer| &mut layer.chain)
    }

    pub fn stage(&self, id: &str) -> Option<&Stage> {
        self.stages().find(|stage| &*stage.id == id)
    }

    pub fn stage_mut(&mut self, id: &str) -> Option<&mut Stage> {
        self.stages_mut().find(|stage| &*stage.id == id)
    }

    pub fn layer(&self, id: &str) -> Option<&Layer> {
        self.layers.iter().find(|layer| &*layer.id == id)
    }

    pub fn layer_mut(&mut self, id: &str) -> Option<&mut Layer> {
        self.layers.iter_mut().find(|layer| &*layer.id == id)
    }

    /// The ids of all layers and stages.
    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        self.layers.iter().map(|layer| &layer.id).chain(self.stages().map(|stage| &stage.id))
    }

    pub fn media(&self) -> impl Iterator<Item = &Medium> {
        self.stages().flat_map(|stage| stage.images.values()).filter_map(|input| match input {
            Input::Medium(medium) => Some(medium),
            Input::Layer(_) => None,
        })
    }

    /// The media files that its stages show.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.media().filter_map(|medium| match medium {
            Medium::File(path) => Some(path.as_path()),
            _ => None,
        })
    }

    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.stages_mut().flat_map(|stage| stage.images.values_mut()).filter_map(|input| match input {
            Input::Medium(Medium::File(path)) => Some(path),
            _ => None,
        })
    }

    pub fn links(&self) -> impl Iterator<Item = (&String, &Vec<Link>)> {
        self.layers.iter().flat_map(|layer| &layer.links).chain(self.stages().flat_map(|stage| &stage.links))
    }

    pub fn macro_values(&self) -> [f64; BANK] {
        std::array::from_fn(|index| self.macros.get(index).map_or(0.0, |knob| knob.value.clamp(0.0, 1.0)))
    }

    /// Whether the two differ only in what can glide, so that one can morph into the other.
    pub fn morphs_into(&self, other: &Self) -> bool {
        let same_stage = |(a, b): (&Stage, &Stage)| {
            (&a.id, &a.plugin, a.bypass, &a.images) == (&b.id, &b.plugin, b.bypass, &b.images)
        };
        let same_layer = |(a, b): (&Layer, &Layer)| {
            (a.blend, a.chain.len()) == (b.blend, b.chain.len())
                && a.chain.iter().zip(&b.chain).all(same_stage)
        };
        self.layers.len() == other.layers.len() && self.layers.iter().zip(&other.layers).all(same_layer)
    }

    /// Gives an id to each stage and layer that has none.
    pub(super) fn give_ids(&mut self, deck: Deck) {
        let mut taken: HashSet<Id> = self.ids().cloned().collect();
        let mut give = |id: &mut Id, name: &str| {
            let name = slug(name);
            let name = format!("{}{}", deck.prefix(), if name.is_empty() { "stage" } else { &name });
            *id =
                crate::file::first_free(&name, |repeat| format!("{name}-{repeat}"), |id| taken.contains(id))
                    .into();
            taken.insert(id.clone());
        };
        for stage in self.stages_mut().filter(|stage| stage.id.is_empty()) {
            let name = stage.plugin_name();
            give(&mut stage.id, &name);
        }
        for layer in self.layers.iter_mut().filter(|layer| layer.id.is_empty()) {
            give(&mut layer.id, "layer");
        }
    }

    pub(super) fn macro_mut(&mut self, index: usize) -> &mut Macro {
        if self.macros.len() <= index {
            self.macros.resize_with(index + 1, Macro::default);
        }
        &mut self.macros[index]
    }
}
