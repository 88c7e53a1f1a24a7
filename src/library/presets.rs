//! The shelves of presets and sets: the bundled ones, and the user's own. Every call uses the disk.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};

use crate::{
    file::{
        self, Folders,
        json::{self, Loaded},
    },
    notice::suggestion,
    show::{
        Cue, Look, Origin, Set,
        preset::{self, Document},
    },
};

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/presets");

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub origin: Origin,
}

/// Saving would have replaced another file. Find it with `error.is::<Taken>()`, and ask the user.
#[derive(Debug, thiserror::Error)]
#[error("\"{0}\" exists already; choose another name, or replace it")]
pub struct Taken(pub String);

/// A file in the bin, which [`Shelf::restore`] brings back.
#[derive(Clone, Debug, PartialEq)]
pub struct Deleted {
    pub name: String,
    path: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Shelf {
    folder: PathBuf,
    bundled: &'static str,
}

impl Shelf {
    pub fn presets(folders: &Folders) -> Self {
        Self { folder: folders.presets(), bundled: "" }
    }

    pub fn sets(folders: &Folders) -> Self {
        Self { folder: folders.sets(), bundled: "sets" }
    }

    /// The user's files by name, then the bundled ones.
    pub fn list(&self) -> Vec<Entry> {
        let own = file::files_in(&self.folder, "json")
            .into_iter()
            .map(|path| Entry { name: file::name_of(&path), origin: Origin::File(path) });
        own.chain(self.bundled()).collect()
    }

    /// By name in any letter case. A bundled name always means the bundled file.
    pub fn find(&self, name: &str) -> Option<Origin> {
        let named = |entry: &Entry| entry.name.to_lowercase() == name.to_lowercase();
        self.bundled().find(named).or_else(|| self.list().into_iter().find(named)).map(|entry| entry.origin)
    }

    /// The file to write a name to. Unless `replace` is set, a name in use fails with [`Taken`].
    pub fn path_for(&self, name: &str, replace: bool) -> Result<PathBuf> {
        match existing(&self.folder, name) {
            Some(path) if replace => Ok(path),
            Some(path) => Err(Taken(file::name_of(&path)).into()),
            None => file::path_for(&self.folder, name, "json"),
        }
    }

    /// A file for `name` or, if that is in use, for `name 2` and so on.
    pub fn free_path(&self, name: &str) -> Result<PathBuf> {
        free_path(&self.folder, name)
    }

    /// The file stays in its folder, where its relative paths hold.
    pub fn rename(&self, from: &Path, name: &str) -> Result<PathBuf> {
        let folder = from.parent().unwrap_or(&self.folder);
        if let Some(other) = existing(folder, name).filter(|other| other != from) {
            bail!(Taken(file::name_of(&other)));
        }
        move_file(from, file::path_for(folder, name, "json")?)
    }

    pub fn duplicate(&self, origin: &Origin) -> Result<PathBuf> {
        let path = self.free_path(&format!("{} copy", name_of(origin)))?;
        match read(origin)?.content {
            Document::Preset(look) => preset::write_preset(&path, &look)?,
            Document::Set(set) => preset::write_set(&path, &set)?,
        }
        Ok(path)
    }

    /// Moves a file to the shelf's bin, which virga never empties.
    pub fn delete(&self, path: &Path) -> Result<Deleted> {
        let name = file::name_of(path);
        Ok(Deleted { path: move_file(path, free_path(&self.bin(), &name)?)?, name })
    }

    pub fn deleted(&self) -> Vec<Deleted> {
        file::files_in(&self.bin(), "json")
            .into_iter()
            .map(|path| Deleted { name: file::name_of(&path), path })
            .collect()
    }

    pub fn restore(&self, deleted: &Deleted) -> Result<PathBuf> {
        move_file(&deleted.path, self.free_path(&deleted.name)?)
    }

    fn bin(&self) -> PathBuf {
        self.folder.join("deleted")
    }

    fn bundled(&self) -> impl Iterator<Item = Entry> {
        let files = BUNDLED.get_dir(self.bundled).unwrap_or(&BUNDLED).files().map(|file| file.path());
        files.filter(|path| path.parent() == Some(Path::new(self.bundled))).map(|path| {
            let origin = Origin::Bundled(path.with_extension("").to_string_lossy().into_owned());
            Entry { name: file::stem(path), origin }
        })
    }
}

/// Reads a preset or a set. A set's cells that name a preset are filled from it.
pub fn read(origin: &Origin) -> Result<Loaded<Document>> {
    let mut loaded = read_alone(origin)?;
    if let Document::Set(set) = &mut loaded.content {
        fill_cells(set, origin, &mut loaded.notices);
    }
    Ok(loaded)
}

pub fn open_preset(origin: &Origin) -> Result<Loaded<Cue>> {
    let Loaded { content, notices } = read_alone(origin)?;
    let Document::Preset(look) = content else { bail!("{} is a set, not a preset", name_of(origin)) };
    Ok(Loaded { content: Cue::new(name_of(origin), origin.clone(), look), notices })
}

pub fn name_of(origin: &Origin) -> String {
    match origin {
        Origin::File(path) => file::name_of(path),
        Origin::Bundled(name) => file::stem(Path::new(name)),
        Origin::Unsaved(name) => name.clone(),
        Origin::Cell(cell) => format!("cell {}", cell.0),
    }
}

fn read_alone(origin: &Origin) -> Result<Loaded<Document>> {
    match origin {
        Origin::File(path) => preset::read(path),
        Origin::Bundled(name) => {
            let text = BUNDLED
                .get_file(format!("{}.json", name.to_lowercase()))
                .and_then(|file| file.contents_utf8());
            let hint =
                || suggestion(name, BUNDLED.files().filter_map(|file| file.path().file_stem()?.to_str()));
            let text = text.with_context(|| format!("there is no bundled preset \"{name}\"{}", hint()))?;
            preset::decode(json::parse(text).with_context(|| name.clone())?, name, Path::new(""))
        }
        Origin::Unsaved(_) | Origin::Cell(_) => bail!("{} has no file", name_of(origin)),
    }
}

/// A cell whose preset cannot be read stays, empty, so that the rest of the night still opens.
fn fill_cells(set: &mut Set, origin: &Origin, notices: &mut Vec<crate::notice::Notice>) {
    let folder = if let Origin::File(path) = origin { path.parent().unwrap_or(path) } else { Path::new("") };
    let mut opened = std::collections::HashMap::<String, Option<(String, Arc<Look>)>>::new();
    for cell in set.cells_mut().filter(|cell| cell.look.layers.is_empty()) {
        let Some(name) = &cell.preset else { continue };
        let found = opened.entry(name.clone()).or_insert_with(|| {
            let is_path = name.contains(['/', '\\']) || file::has_extension(Path::new(name), &["json"]);
            let preset = if is_path {
                Origin::File(preset::absolute(Path::new(name), folder))
            } else {
                Origin::Bundled(name.clone())
            };
            match open_preset(&preset).with_context(|| format!("{}: a cell stays empty", name_of(origin))) {
                Ok(Loaded { content, notices: more }) => {
                    notices.extend(more);
                    Some((content.name, content.look))
                }
                Err(error) => {
                    notices.push(crate::notice::Notice::error(error));
                    None
                }
            }
        });
        let (preset_name, look) = found.clone().unwrap_or_else(|| (name.clone(), Arc::default()));
        cell.look = look;
        if cell.name.is_empty() {
            cell.name = preset_name;
        }
    }
}

/// Letter case is ignored, as Windows and macOS would ignore it.
fn existing(folder: &Path, name: &str) -> Option<PathBuf> {
    let name = name.trim().to_lowercase();
    file::files_in(folder, "json").into_iter().find(|path| file::name_of(path).to_lowercase() == name)
}

fn free_path(folder: &Path, name: &str) -> Result<PathBuf> {
    file::path_for(folder, &file::free_name(name, |name| existing(folder, name).is_some()), "json")
}

fn move_file(from: &Path, to: PathBuf) -> Result<PathBuf> {
    let made = to.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::rename(from, &to))
        .with_context(|| format!("cannot move {} to {}", from.display(), to.display()))?;
    Ok(to)
}
