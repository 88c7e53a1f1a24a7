//! What the browser shows of each plugin, read without compiling any.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use super::{Origin, Plugins};
use crate::file::Stamp;
use crate::{
    plugin::{Header, PluginError, Role},
    show::is_path,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    /// What a preset calls it: the name, or the path where another plugin has that name first.
    pub reference: String,
    /// `None` for a bundled plugin.
    pub path: Option<PathBuf>,
    /// Changes with the source, so that a thumbnail can be kept until then.
    pub version: u64,
    pub role: Role,
    pub categories: Vec<String>,
    pub description: String,
    pub credit: String,
    /// Why the header cannot be read.
    pub error: Option<PluginError>,
}

/// Remembers its entries, so that another scan reads only the files that changed.
#[derive(Default)]
pub struct Scan {
    known: HashMap<Origin, (Vec<Stamp>, Entry)>,
}

impl Plugins {
    /// The bundled plugins, then the user's, each by name.
    pub fn catalogue(&self) -> Vec<Entry> {
        Scan::default().run(self)
    }
}

impl Scan {
    pub fn run(&mut self, plugins: &Plugins) -> Vec<Entry> {
        let mut before = std::mem::take(&mut self.known);
        let mut names = HashSet::new();
        let mut entries = Vec::new();
        for origin in plugins.origins() {
            // Folders may lie within one another.
            if self.known.contains_key(&origin) {
                continue;
            }
            let stamps: Vec<_> = origin.files().iter().map(|file| Stamp::of(file)).collect();
            let unchanged = before.remove(&origin).filter(|(known, _)| *known == stamps);
            let mut entry = unchanged.map_or_else(|| describe(&origin), |(_, entry)| entry);
            let name_finds_it = names.insert(entry.name.clone()) && !is_path(&entry.name);
            entry.reference = match &entry.path {
                Some(path) if !name_finds_it => path.display().to_string(),
                _ => entry.name.clone(),
            };
            entries.push(entry.clone());
            self.known.insert(origin, (stamps, entry));
        }
        entries.sort_by_cached_key(|entry| (entry.path.is_some(), entry.name.to_lowercase()));
        entries
    }
}

fn describe(origin: &Origin) -> Entry {
    let read = origin.read().and_then(|source| Ok((source.version(), Header::of(&source)?)));
    let error = read.as_ref().err().cloned();
    let (version, header) = read.unwrap_or_default();
    Entry {
        name: origin.name(),
        reference: String::new(),
        path: origin.file().map(Into::into),
        version,
        role: header.role(),
        categories: header.categories,
        description: header.description,
        credit: header.credit,
        error,
    }
}
