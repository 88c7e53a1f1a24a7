//! The venue: devices, displays, ports and folders. No preset can change these.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::{
    control,
    file::{
        self, Folders,
        json::{self, Loaded},
    },
    journal,
    media::Medium,
    notice::Notice,
    record,
    render::venue::{Projector, Venue},
    sound,
    time::{DEFAULT_FPS, FPS_RANGE},
};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "VirgaSettings")]
pub struct Settings {
    pub version: u32,
    /// The rate of the engine and of recordings.
    pub fps: f64,
    pub flash_limit: bool,
    /// Lowers a stage's resolution when frames run late.
    pub lower_resolution: bool,
    pub ui_scale: f32,
    /// Searched for plugins, beside the user's own folder.
    pub plugin_folders: Vec<PathBuf>,
    /// The cameras and streams that looks may open.
    pub allowed: Vec<Medium>,
    pub projector: Projector,
    pub venue: Venue,
    pub sound: sound::Settings,
    pub record: record::Settings,
    pub journal: journal::Settings,
    pub control: control::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            fps: DEFAULT_FPS,
            flash_limit: true,
            lower_resolution: true,
            ui_scale: 1.0,
            plugin_folders: Vec::new(),
            allowed: Vec::new(),
            projector: Projector::default(),
            venue: Venue::default(),
            sound: sound::Settings::default(),
            record: record::Settings::default(),
            journal: journal::Settings::default(),
            control: control::Settings::default(),
        }
    }
}

impl Settings {
    pub fn path(folders: &Folders) -> PathBuf {
        folders.config.join("settings.json")
    }

    /// A broken file must not keep the show from starting, so it gives the defaults and an error.
    pub fn load(folders: &Folders) -> Loaded<Self> {
        let path = Self::path(folders);
        let defaults = |notices| Loaded { content: Self::default(), notices };
        if !path.exists() {
            return defaults(Vec::new());
        }
        Self::read(&path).unwrap_or_else(|error| {
            defaults(vec![Notice::error(error.context("the default settings are in use"))])
        })
    }

    fn read(path: &Path) -> Result<Loaded<Self>> {
        let loaded = json::read::<Self>(path, VERSION)?;
        let (fps, (slowest, fastest)) = (loaded.content.fps, FPS_RANGE.into_inner());
        anyhow::ensure!(
            FPS_RANGE.contains(&fps),
            "{}: fps is {fps}, and must lie from {slowest} to {fastest}",
            path.display()
        );
        Ok(loaded)
    }

    /// Writes only what has changed since `before`. So the file keeps its unknown keys, what another
    /// copy of virga has changed, and the values that the command line overrides.
    pub(super) fn save_changes(&self, before: &Self, path: &Path) -> Result<()> {
        let mut stored = json!({ "version": VERSION });
        if Self::read(path).is_ok() {
            stored = json::read_untyped(path)?;
        } else if path.exists() {
            set_aside(path)?;
        }
        patch(&mut stored, &json!(before), &json!(self));
        json::write(path, &stored)
    }
}

/// Keeps a file that cannot be read from being written over, and gives its new path.
pub(super) fn set_aside(path: &Path) -> Result<PathBuf> {
    let beside = |name: &str| path.with_file_name(format!("{name}.json"));
    let aside =
        beside(&file::free_name(&format!("{} unreadable", file::stem(path)), |name| beside(name).exists()));
    fs::rename(path, &aside)?;
    Ok(aside)
}

fn patch(stored: &mut Json, before: &Json, after: &Json) {
    match (before.as_object(), after.as_object()) {
        // An object whose keys differ is another choice of the same setting, and is replaced whole.
        (Some(before), Some(after)) if before.keys().eq(after.keys()) => {
            if !stored.is_object() {
                *stored = json!({});
            }
            for (key, value) in after.iter().filter(|(key, value)| before[*key] != **value) {
                let spelt = stored
                    .as_object()
                    .and_then(|object| object.keys().find(|own| own.eq_ignore_ascii_case(key)));
                let key_in_file = spelt.unwrap_or(key).clone();
                patch(&mut stored[key_in_file], &before[key], value);
            }
        }
        _ => *stored = after.clone(),
    }
}
