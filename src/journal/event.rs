//! What a journal keeps beside its ticks.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::{
    engine::{Performance, Progress},
    file::MIB,
    plugin::Program,
    show::{Command, Show},
};

/// Something that reached the engine before a tick. In the file, a plugin is its version.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event<Plugin = Arc<Program>> {
    Command(Command),
    /// `None` for a plugin that failed.
    Install(String, Option<Plugin>),
}

/// The whole state before a tick, from which a replay can begin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint<Plugin = Arc<Program>> {
    pub(super) show: Show,
    pub(super) progress: Progress,
    pub(super) plugins: Vec<(String, Option<Plugin>)>,
}

impl Checkpoint {
    pub fn of(performance: &Performance) -> Self {
        let desk = &performance.desk;
        Self {
            show: Show { set_file: None, ..desk.show.clone() },
            progress: performance.progress.clone(),
            plugins: desk.plugins.iter().map(|(name, plugin)| (name.clone(), plugin.clone().ok())).collect(),
        }
    }
}

/// Enough of a media file to tell later that it is another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub path: PathBuf,
    /// Its length, and a hash of its first MiB. `None` if it could not be read.
    pub content: Option<(u64, u64)>,
}

impl Fingerprint {
    pub fn of(path: &Path) -> Self {
        let read = || -> io::Result<_> {
            let (metadata, mut start) = (path.metadata()?, Vec::new());
            if metadata.is_file() {
                File::open(path)?.take(MIB).read_to_end(&mut start)?;
            }
            Ok((metadata.len(), xxhash_rust::xxh3::xxh3_64(&start)))
        };
        Self { path: path.into(), content: read().ok() }
    }
}
