//! Preset and set files: versioned JSON whose paths are relative to the file.

use std::{
    collections::HashSet,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{
    Deck, Input, Look, MAX_LINKS, Set,
    address::{is_id, slug},
};
use crate::file::json::{self, Loaded};

/// Of both formats.
pub const VERSION: u32 = 1;

/// A virga preset: one look.
#[derive(Serialize, Deserialize, JsonSchema)]
struct PresetFile {
    #[schemars(range(min = 1, max = VERSION))]
    version: u32,
    #[serde(flatten)]
    look: Look,
}

/// A virga set: pages of looks.
#[derive(Serialize, Deserialize, JsonSchema)]
struct SetFile {
    #[schemars(range(min = 1, max = VERSION))]
    version: u32,
    #[serde(flatten)]
    set: Set,
}

#[derive(Clone, Debug)]
pub enum Document {
    Preset(Look),
    /// Its cells that name a preset are yet to be filled.
    Set(Set),
}

pub fn preset_schema() -> schemars::Schema {
    schemars::schema_for!(PresetFile)
}

pub fn set_schema() -> schemars::Schema {
    schemars::schema_for!(SetFile)
}

pub fn read(path: &Path) -> Result<Loaded<Document>> {
    decode(json::read_untyped(path)?, &path.display().to_string(), &folder_of(path)?)
}

/// Messages begin with `name`. Paths are made absolute from `folder`.
pub fn decode(mut json: Json, name: &str, folder: &Path) -> Result<Loaded<Document>> {
    let object =
        json.as_object_mut().with_context(|| format!("{name}: a preset is a JSON object, in {{ }}"))?;
    let is_set = object.keys().any(|key| key.eq_ignore_ascii_case("pages"));
    // The version is taken apart, since an error inside a flattened type would lose its place.
    json::take_version(object, VERSION).with_context(|| name.to_owned())?;
    let loaded = if is_set {
        let Loaded { content: mut set, notices } = json::decode::<Set>(json, VERSION, name)?;
        admit_set(&mut set, folder).map(|()| Loaded { content: Document::Set(set), notices })
    } else {
        let Loaded { content: mut look, notices } = json::decode::<Look>(json, VERSION, name)?;
        admit(&mut look, Deck::Air, folder).map(|()| Loaded { content: Document::Preset(look), notices })
    };
    loaded.with_context(|| name.to_owned())
}

pub fn write_preset(path: &Path, look: &Look) -> Result<()> {
    let (mut look, folder) = (look.clone(), folder_of(path)?);
    look.map_paths(|file| relative(file, &folder));
    json::write(path, &PresetFile { version: VERSION, look })
}

/// Each cell is written with its look, so that the set stands on its own.
pub fn write_set(path: &Path, set: &Set) -> Result<()> {
    let (mut set, folder) = (set.clone(), folder_of(path)?);
    set.cells_mut().filter(|cell| !cell.look.layers.is_empty()).for_each(|cell| cell.preset = None);
    set.map_paths(|file| relative(file, &folder));
    json::write(path, &SetFile { version: VERSION, set })
}

fn folder_of(path: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(path)?.parent().unwrap_or(path).into())
}

fn admit_set(set: &mut Set, folder: &Path) -> Result<()> {
    set.ensure_room(0)?;
    set.give_ids();
    set.seconds = set.seconds.max(0.0);
    map_plugin_path(&mut set.transition, &mut |file| absolute(file, folder));
    for (deck, look) in
        [(Deck::Overlay, &mut set.overlay), (Deck::Master, &mut set.master), (Deck::Punch, &mut set.punch)]
    {
        admit(Arc::make_mut(look), deck, folder).with_context(|| format!("in {deck:?}").to_lowercase())?;
    }
    set.cells_mut().try_for_each(|cell| {
        admit(Arc::make_mut(&mut cell.look), Deck::Air, folder)
            .with_context(|| format!("in cell \"{}\"", cell.name))
    })
}

/// Checks a look's limits and ids, and completes its ids and paths.
fn admit(look: &mut Look, deck: Deck, folder: &Path) -> Result<()> {
    look.ensure_room(0, 0)?;
    if let Some((param, _)) = look.links().find(|(_, links)| links.len() > MAX_LINKS) {
        bail!("{param} has more than {MAX_LINKS} links");
    }
    for layer in &mut look.layers {
        layer.id = layer.id.to_lowercase().into();
    }
    for stage in look.stages_mut() {
        stage.id = stage.id.to_lowercase().into();
        for input in stage.images.values_mut() {
            if let Input::Layer(id) = input {
                *id = id.to_lowercase().into();
            }
        }
    }
    let mut seen = HashSet::new();
    for id in look.ids().filter(|id| !id.is_empty()) {
        ensure!(is_id(id), "the id \"{id}\" may hold only a to z, digits, - and _, as in \"{}\"", slug(id));
        ensure!(seen.insert(id), "the id \"{id}\" is used twice; each stage and layer needs its own");
    }
    look.give_ids(deck);
    look.map_paths(|file| absolute(file, folder));
    Ok(())
}

/// A preset made on Windows has backslashes.
pub fn absolute(file: &Path, folder: &Path) -> PathBuf {
    folder.join(file.to_string_lossy().replace('\\', "/")).components().collect()
}

/// A file below the folder travels with it. One elsewhere keeps its whole path.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let Ok(below) = file.strip_prefix(folder) else { return file.into() };
    let parts: Vec<_> =
        below.components().map(Component::as_os_str).map(|part| part.to_string_lossy()).collect();
    parts.join("/").into()
}

fn map_plugin_path(plugin: &mut String, map: &mut impl FnMut(&Path) -> PathBuf) {
    if super::look::is_path(plugin) {
        *plugin = map(Path::new(plugin)).to_string_lossy().into_owned();
    }
}

impl Look {
    /// Rewrites the path of each plugin and media file.
    pub fn map_paths(&mut self, mut map: impl FnMut(&Path) -> PathBuf) {
        self.stages_mut().for_each(|stage| map_plugin_path(&mut stage.plugin, &mut map));
        self.files_mut().for_each(|file| *file = map(file));
    }
}

impl Set {
    pub fn map_paths(&mut self, mut map: impl FnMut(&Path) -> PathBuf) {
        map_plugin_path(&mut self.transition, &mut map);
        self.looks_mut().for_each(|look| look.map_paths(&mut map));
    }
}
