//! Whatever a user points virga at, on the command line or by dropping it on the window.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};

use super::{
    plugins::Plugins,
    presets::{self, Shelf},
};
use crate::{
    file::{self, Folders, json::Loaded},
    media::{Medium, is_media_file},
    notice::{Notice, suggestion},
    plugin::{self, Feed, Role},
    show::{self, Cell, Cue, Input, Look, MAX_CELLS, Origin, Set, Show, Stage, preset::Document},
};

#[derive(Clone, Debug)]
pub enum Source {
    Preset(Cue),
    Set {
        set: Arc<Set>,
        file: Option<PathBuf>,
    },
    /// A plugin file or a media file, as a stage.
    Stage {
        name: String,
        stage: Box<Stage>,
        role: Role,
    },
    /// A folder's clips, shaders and presets.
    Cells(Vec<Cell>),
}

/// A file or a folder or, where there is none, the name of a preset or a set.
pub fn open(source: &Path, folders: &Folders, library: &Plugins) -> Result<Loaded<Source>> {
    let name = source.to_string_lossy();
    let shelves = [Shelf::presets(folders), Shelf::sets(folders)];
    // A folder that happens to be called `cloud` should not hide the preset.
    let named = (!source.is_file()).then(|| shelves.iter().find_map(|shelf| shelf.find(&name))).flatten();
    match named {
        Some(origin) => open_document(&origin),
        None if source.exists() || source.extension().is_some() => open_path(source, library),
        None => {
            let entries: Vec<_> = shelves.iter().flat_map(Shelf::list).collect();
            bail!(
                "there is no file, preset or set \"{name}\"{}",
                suggestion(&name, entries.iter().map(|entry| &*entry.name))
            )
        }
    }
}

pub fn open_path(path: &Path, library: &Plugins) -> Result<Loaded<Source>> {
    let whole = std::path::absolute(path).with_context(|| format!("cannot open {}", path.display()))?;
    file::ensure_storable(&whole)?;
    let stage = |stage, role| {
        let content = Source::Stage { name: file::stem(path), stage: Box::new(stage), role };
        Ok(Loaded { content, notices: Vec::new() })
    };
    if path.is_dir() {
        Ok(open_folder(&whole))
    } else if file::has_extension(path, plugin::EXTENSIONS) {
        let reference = whole.to_string_lossy();
        stage(Stage::new(reference.clone()), library.find(&reference)?.role)
    } else if is_media_file(path) {
        stage(Stage::playing(Medium::File(whole)), Role::Generator)
    } else {
        open_document(&Origin::File(whole))
    }
}

pub fn open_document(origin: &Origin) -> Result<Loaded<Source>> {
    let Loaded { content, notices } = presets::read(origin)?;
    let content = match (content, origin) {
        (Document::Preset(look), _) => {
            Source::Preset(Cue::new(presets::name_of(origin), origin.clone(), look))
        }
        (Document::Set(set), Origin::File(file)) => Source::Set { set: set.into(), file: Some(file.clone()) },
        (Document::Set(set), _) => Source::Set { set: set.into(), file: None },
    };
    Ok(Loaded { content, notices })
}

/// Shaders are not compiled here: a folder may hold thousands.
fn open_folder(folder: &Path) -> Loaded<Source> {
    let mut notices = Vec::new();
    let cells = file::files_below(folder).filter_map(|path| {
        let path = path.as_path();
        file::ensure_storable(path).map_err(|error| notices.push(Notice::warning(error))).ok()?;
        let look = if file::has_extension(path, plugin::EXTENSIONS) {
            Look::of(vec![Stage::new(path.to_string_lossy())]).into()
        } else if is_media_file(path) {
            Look::of(vec![Stage::playing(Medium::File(path.into()))]).into()
        } else if file::has_extension(path, &["json"]) {
            let opened = presets::open_preset(&Origin::File(path.into()));
            opened.map_err(|error| notices.push(Notice::warning(error))).ok()?.content.look
        } else {
            return None;
        };
        Some(Cell::new(file::name_of(path), look))
    });
    Loaded { content: Source::Cells(cells.take(MAX_CELLS + 1).collect()), notices }
}

impl Source {
    /// A show that opens on this source. A lone plugin's image inputs get the test picture.
    pub fn into_show(self, library: &Plugins) -> Result<Show> {
        let mut show = Show::default();
        match self {
            Self::Preset(cue) => show.air = cue,
            Self::Set { set, file } => (show.set, show.set_file) = (set, file),
            Self::Cells(cells) => {
                Arc::make_mut(&mut show.set).arrange(show::Arrange::AddCells { page: 0, index: 0, cells })?;
            }
            Self::Stage { name, mut stage, .. } => {
                let program = library.find(&stage.plugin)?;
                let open = program
                    .images
                    .iter()
                    .filter(|image| matches!(image.feed, Feed::Incoming | Feed::End | Feed::Chosen));
                for image in open {
                    stage.images.entry(image.name.clone()).or_insert(Input::Medium(Medium::TestPicture));
                }
                show.air = Cue::new(&name, Origin::Unsaved(name.clone()), Look::of(vec![*stage]));
            }
        }
        if let Some(cell) = show.set.cells().next() {
            show.air = cell.cue();
        }
        Ok(show)
    }
}

/// Loads the plugins of these looks, each once.
pub fn plugins_of<'a>(looks: impl IntoIterator<Item = &'a Look>, library: &Plugins) -> show::Plugins {
    let mut plugins = HashMap::new();
    for stage in looks.into_iter().flat_map(Look::stages) {
        plugins
            .entry(stage.plugin.clone())
            .or_insert_with(|| library.find(&stage.plugin).map_err(|error| error.to_string()));
    }
    plugins
}

/// All that is wrong with a preset or a set file, its plugins and its media, without a GPU.
pub fn check(path: &Path, library: &Plugins) -> Result<Vec<Notice>> {
    let Loaded { content, mut notices } = presets::read(&Origin::File(path.into()))?;
    let name = path.display();
    match &content {
        Document::Preset(look) => notices.extend(check_looks(&[(name.to_string(), look)], library)),
        Document::Set(set) => notices.extend(check_set(&name.to_string(), set, library)),
    }
    Ok(notices)
}

pub fn check_set(name: &str, set: &Set, library: &Plugins) -> Vec<Notice> {
    let looks: Vec<_> =
        set.looks().map(|(look_name, look)| (format!("{name}: {look_name}"), &**look)).collect();
    let mut notices = check_looks(&looks, library);
    match library.find(&set.transition) {
        Ok(program) if program.role == Role::Transition => {}
        Ok(_) => notices.push(Notice::error(format!("{name}: {} is not a transition", set.transition))),
        Err(error) => notices.push(Notice::error(format!("{name}: transition: {error}"))),
    }
    notices
}

pub fn check_looks(looks: &[(String, &Look)], library: &Plugins) -> Vec<Notice> {
    let plugins = plugins_of(looks.iter().map(|(_, look)| *look), library);
    let mut notices = Vec::new();
    for (name, look) in looks {
        notices.extend(show::review(name, look, &plugins));
        let programs = look.stages().filter_map(|stage| plugins.get(&stage.plugin)?.as_ref().ok());
        let files = look.files().chain(programs.flat_map(|program| program.imports()));
        let missing = files.filter(|file| !file.is_file());
        notices.extend(missing.map(|file| Notice::error(format!("{name}: {} is missing", file.display()))));
    }
    notices
}
