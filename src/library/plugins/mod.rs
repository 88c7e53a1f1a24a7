//! Finds, loads and watches plugin files.
//!
//! [`Plugins`] blocks, and suits offline work and background threads. [`PluginService`] never does.

mod cache;
mod catalogue;
mod service;
mod watch;

pub use cache::MAX_CACHE_BYTES;
pub use catalogue::Entry;
pub use service::{Loaded, PluginService};

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use include_dir::{Dir, include_dir};

use self::cache::Cache;
use crate::{
    file::{Folders, has_extension, stem},
    notice::suggestion,
    param::position_by_name,
    plugin::{EXTENSIONS, Fault, PluginError, Program, Source},
    show::is_path,
};

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// The most plugins that are taken from one folder and those below it.
pub const MAX_PLUGINS: usize = 20_000;

/// The bundled plugins and those in the user's folders. The default has no folders and no cache.
#[derive(Clone, Debug, Default)]
pub struct Plugins {
    folders: Vec<PathBuf>,
    cache: Option<Arc<Cache>>,
}

/// Where a plugin's text is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Origin {
    Bundled(&'static Path),
    File(PathBuf),
}

impl Plugins {
    /// The user's own plugin folder, then `more`.
    pub fn new(folders: &Folders, more: &[PathBuf]) -> Self {
        let all = [folders.plugins()].into_iter().chain(more.iter().cloned());
        Self {
            folders: all.filter_map(|folder| std::path::absolute(folder).ok()).collect(),
            cache: Some(Arc::new(Cache::new(folders.cache.join("plugins")))),
        }
    }

    /// Loads a plugin by its path, or by its name in any letter case.
    pub fn find(&self, name_or_path: &str) -> Result<Arc<Program>, PluginError> {
        self.load(self.locate(name_or_path)?.read()?)
    }

    /// Loads a source through the cache of translations.
    pub fn load(&self, source: Source) -> Result<Arc<Program>, PluginError> {
        match &self.cache {
            Some(cache) => cache.load(source),
            None => Program::load(source),
        }
        .map(Arc::new)
    }

    /// An exact name comes before one in another case, and then a bundled plugin before the user's,
    /// so that a new folder never changes what a preset means.
    fn locate(&self, name: &str) -> Result<Origin, PluginError> {
        if is_path(name) {
            return Ok(Origin::File(name.into()));
        }
        if let Some(origin) = bundled().find(|origin| origin.name() == name) {
            return Ok(origin);
        }
        let mut origins = self.origins();
        let names: Vec<_> = origins.iter().map(Origin::name).collect();
        let folded = || names.iter().position(|known| known.to_lowercase() == name.to_lowercase());
        match position_by_name(&names, name, String::as_str).or_else(folded) {
            Some(index) => Ok(origins.swap_remove(index)),
            None => {
                let hint = suggestion(name, names.iter().map(String::as_str));
                Err(Fault::new(None, format!("there is no plugin of this name{hint}"))
                    .in_file(Path::new(name)))
            }
        }
    }

    fn origins(&self) -> Vec<Origin> {
        bundled().chain(self.folders.iter().flat_map(|folder| files_below(folder))).collect()
    }
}

fn bundled() -> impl Iterator<Item = Origin> {
    BUNDLED
        .files()
        .map(|file| file.path())
        .filter(|path| has_extension(path, EXTENSIONS))
        .map(Origin::Bundled)
}

fn files_below(folder: &Path) -> impl Iterator<Item = Origin> + use<> {
    crate::file::files_below(folder)
        .filter(|path| has_extension(path, EXTENSIONS))
        .map(Origin::File)
        .take(MAX_PLUGINS)
}

impl Origin {
    fn name(&self) -> String {
        match self {
            Self::Bundled(path) => stem(path),
            Self::File(path) => stem(path),
        }
    }

    fn file(&self) -> Option<&Path> {
        match self {
            Self::Bundled(_) => None,
            Self::File(path) => Some(path),
        }
    }

    /// Every file that its source may be read from.
    fn files(&self) -> Vec<PathBuf> {
        self.file().into_iter().flat_map(|path| Source::vertex_paths(path).chain([path.into()])).collect()
    }

    fn read(&self) -> Result<Source, PluginError> {
        match self {
            Self::Bundled(path) => {
                let text = BUNDLED.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_default();
                Ok(Source { path: path.into(), text: text.into(), vertex: None })
            }
            Self::File(path) => Source::read(path),
        }
    }
}
