//! Gathers a set's plugins and media into one folder that opens on another machine.

use std::{
    collections::HashMap,
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{plugins::Plugins, source};
use crate::{
    file,
    media::is_media_file,
    notice::fail_on_errors,
    plugin::{Program, Source},
    show::{Set, preset},
};

pub const MAP_FILE: &str = "midi-map.json";

/// Writes the set as `name` into a new or empty `folder`, and gives the path of its file.
/// The folder appears whole or not at all.
pub fn pack(name: &str, set: &Set, map: Option<&Path>, folder: &Path, library: &Plugins) -> Result<PathBuf> {
    let folder = std::path::absolute(folder)?;
    let is_free = !folder.exists() || fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} exists already; name a new or an empty folder", folder.display());
    fail_on_errors(source::check_set(name, set, library))?;
    let parent = folder.parent().unwrap_or(&folder);
    let draft = fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
    let draft = draft.with_context(|| format!("cannot write in {}", parent.display()))?;
    let root = draft.path().join("pack");

    let mut packer = Packer { root: &root, library, placed: HashMap::new() };
    let mut set = set.clone();
    packer.plugin(&mut set.transition)?;
    for look in set.looks_mut() {
        look.stages_mut().try_for_each(|stage| packer.plugin(&mut stage.plugin))?;
        look.files_mut().try_for_each(|file| packer.medium(file))?;
    }
    map.map_or(Ok(()), |map| copy(map, &root.join(MAP_FILE)))?;
    let file = file::path_for(&root, name, "json")?;
    preset::write_set(&file, &set)?;
    if folder.exists() {
        fs::remove_dir(&folder)?;
    }
    fs::rename(&root, &folder).with_context(|| format!("cannot write {}", folder.display()))?;
    Ok(folder.join(file.strip_prefix(&root)?))
}

struct Packer<'a> {
    root: &'a Path,
    library: &'a Plugins,
    /// Where each plugin and media file has gone.
    placed: HashMap<PathBuf, PathBuf>,
}

impl Packer<'_> {
    /// A plugin gets a folder of its own, in which its imports keep their places around it.
    fn plugin(&mut self, reference: &mut String) -> Result<()> {
        if !self.placed.contains_key(Path::new(reference)) {
            let program = self.library.find(reference)?;
            if program.source.path.is_relative() {
                // It is bundled with every virga.
                return Ok(());
            }
            let files = files_of(&program);
            let shared =
                files[0].ancestors().skip(1).find(|folder| files.iter().all(|file| file.starts_with(folder)));
            let shared =
                shared.with_context(|| format!("{} imports an image from another drive", program.name))?;
            let home = self.free("plugins", &program.name, "");
            for file in &files {
                copy(file, &home.join(file.strip_prefix(shared)?))?;
            }
            self.placed.insert(reference.as_str().into(), home.join(files[0].strip_prefix(shared)?));
        }
        *reference = self.placed[Path::new(reference)].to_string_lossy().into_owned();
        Ok(())
    }

    fn medium(&mut self, path: &mut PathBuf) -> Result<()> {
        if !self.placed.contains_key(path) {
            // A set from a stranger could name any file, and a pack is made to be handed on.
            ensure!(
                is_media_file(path),
                "{} is not named like an image or a video, so it is not packed",
                path.display()
            );
            let extension = format!(".{}", path.extension().unwrap_or_default().to_string_lossy());
            let to = self.free("media", &file::stem(path), &extension);
            copy(path, &to)?;
            self.placed.insert(path.clone(), to);
        }
        path.clone_from(&self.placed[path]);
        Ok(())
    }

    /// A name that every system can hold. Lower case keeps two files apart where case does not count.
    fn free(&self, folder: &str, name: &str, extension: &str) -> PathBuf {
        let options = sanitize_filename::Options { windows: true, truncate: true, replacement: "_" };
        let name = sanitize_filename::sanitize_with_options(name, options);
        let path = |name: &str| self.root.join(folder).join(format!("{name}{extension}").to_lowercase());
        path(&file::free_name(&name, |name| path(name).exists()))
    }
}

/// The shader first, then its vertex shader and its images.
fn files_of(program: &Program) -> Vec<PathBuf> {
    let path = &program.source.path;
    let vertex =
        Source::vertex_paths(path).find(|vertex| program.source.vertex.is_some() && vertex.is_file());
    let files = [path.as_path()].into_iter().chain(vertex.as_deref()).chain(program.imports());
    files.map(without_dots).collect()
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
        plain
    })
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    let copied = to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::copy(from, to));
    copied.map(drop).with_context(|| format!("cannot copy {}", from.display()))
}
