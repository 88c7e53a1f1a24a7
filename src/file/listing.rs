//! What a folder holds, without hidden files such as editors' locks and the `._` twins that macOS writes.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use walkdir::WalkDir;

use super::{has_extension, is_hidden, name_of};

/// How many folders deep a search goes.
const MAX_DEPTH: usize = 8;

/// The files of one kind directly in a folder, by name. A missing folder has none.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> = walk(folder, 1).filter(|path| has_extension(path, &[extension])).collect();
    files.sort_by_cached_key(|path| name_of(path).to_lowercase());
    files
}

pub fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    walk(folder, MAX_DEPTH)
}

fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).follow_links(true).max_depth(depth).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// Tells whether a file has changed, without reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stamp(Option<(u64, Option<SystemTime>)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(path.metadata().ok().map(|file| (file.len(), file.modified().ok())))
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }
}
