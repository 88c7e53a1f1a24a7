//! The show as it stood a moment ago, for the next start after a quit, a kill or a crash.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::settings::set_aside;
use crate::{
    file::{self, Folders, json},
    library::presets::Shelf,
    notice::Notice,
    param::Size,
    show::{Master, Origin, Show, preset},
};

const VERSION: u32 = 1;
/// Copies of virga that can each keep a session at once.
const SLOTS: u32 = 64;

/// Each running copy locks a slot of its own, and finds there what the last copy in it left.
#[derive(Debug)]
pub struct Session {
    /// `None` where no slot can be had, such as on a read-only disk.
    slot: Option<(u32, PathBuf, File)>,
    unattended: bool,
    source: Option<u64>,
    /// This start follows a crash, which counts against the plugin that is under suspicion.
    pub after_crash: bool,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    quit_cleanly: bool,
    /// A hash of the show that the command line gave, if it gave one.
    source: Option<u64>,
    show: Show,
}

impl Saved {
    fn read(path: &Path) -> Result<Self> {
        let saved: Self = serde_json::from_str(&file::read_text(path, 2 * json::MAX_BYTES)?)?;
        json::refuse_newer(saved.version.into(), VERSION)?;
        Ok(saved)
    }
}

fn slot_path(folders: &Folders, unattended: bool, number: u32) -> PathBuf {
    folders.state.join(format!("{}-{number}.json", if unattended { "unattended" } else { "session" }))
}

impl Session {
    /// Shows with no panels have slots apart, so that a script never displaces a performer's work.
    pub fn claim(folders: &Folders, unattended: bool, preferred: Option<u32>) -> Self {
        let slot = preferred.into_iter().chain(1..=SLOTS).find_map(|number| {
            fs::create_dir_all(&folders.state).ok()?;
            let path = slot_path(folders, unattended, number);
            let lock = File::create(path.with_extension("lock")).ok()?;
            lock.try_lock().ok()?;
            Some((number, path, lock))
        });
        Self { slot, unattended, source: None, after_crash: false }
    }

    /// The canvas that the panels would open with. This changes and locks nothing.
    pub fn last_canvas(folders: &Folders) -> Option<Size> {
        Some(Saved::read(&slot_path(folders, false, 1)).ok()?.show.canvas)
    }

    /// What a restart after a crash claims again.
    pub fn slot(&self) -> u32 {
        self.slot.as_ref().map_or(1, |(number, ..)| *number)
    }

    /// The show to open with: the saved one, unless `source` is another than it began from.
    pub fn resume(
        &mut self,
        source: Option<Show>,
        folders: &Folders,
        notices: &mut Vec<Notice>,
    ) -> Option<Show> {
        self.source = source
            .as_ref()
            .map(|show| xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(show).unwrap_or_default()));
        let Some(saved) = self.read().map_err(|error| notices.push(Notice::error(error))).ok().flatten()
        else {
            return source;
        };
        let mut show = saved.show;
        // No key is held any more.
        show.master.punches = Master::default().punches;
        let is_still_open = source.as_ref().is_some_and(|source| match source.air.origin {
            Origin::Cell(_) => source.set_file == show.set_file,
            _ => source.air.origin == show.air.origin,
        });
        let goes_on =
            saved.source == self.source && (!saved.quit_cleanly || is_still_open && !self.unattended);
        let Some(mut fresh) = source.filter(|_| !goes_on) else {
            self.source = saved.source;
            // After a quit, nobody expects to open in a blackout.
            if saved.quit_cleanly {
                (show.master, show.locked) = (Master::default(), false);
            }
            return Some(show);
        };
        // The file has changed, as it does when it is saved mid-show, but the night is the same.
        if is_still_open && !saved.quit_cleanly {
            (fresh.master, fresh.locked) = (show.master, show.locked);
            if let Origin::Cell(id) = show.air.origin
                && let Some(page) =
                    fresh.set.pages.iter().position(|page| page.cells.iter().any(|cell| cell.id == id))
            {
                let mut cue = fresh.with_kept_edits(show.air.clone());
                cue.look = if show.air.is_edited() { show.air.look.clone() } else { cue.look };
                (fresh.air, fresh.page) = (cue, page);
            }
        }
        if !self.unattended {
            for cue in show.preview.take().into_iter().chain([show.air.clone()]) {
                show.keep(cue);
            }
            if show.set_is_unsaved() {
                notices.push(keep_unsaved_set(&show, folders).unwrap_or_else(Notice::error));
            }
            fresh.drafts = Arc::clone(&show.drafts);
            if !fresh.air.is_edited() {
                fresh.air = fresh.with_kept_edits(fresh.air.clone());
            }
        }
        Some(fresh)
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.slot.as_ref().map(|(_, path, _)| path.as_path())
    }

    /// The job that writes the session.
    pub(super) fn saving(&self, show: Show, quit_cleanly: bool) -> impl FnOnce() -> Result<()> + use<> {
        let (path, saved) = (
            self.path().map(PathBuf::from),
            Saved { version: VERSION, quit_cleanly, source: self.source, show },
        );
        move || {
            let write = || {
                file::write_atomically(
                    &path.context("its folder cannot be written to")?,
                    &serde_json::to_vec(&saved)?,
                )
            };
            write().context("the show would not come back after a crash")
        }
    }

    fn read(&self) -> Result<Option<Saved>> {
        let Some(path) = self.path().filter(|path| path.exists()) else { return Ok(None) };
        Saved::read(path).map(Some).or_else(|error| {
            Err(error.context(format!(
                "the last show cannot be resumed, and is kept as {}",
                set_aside(path)?.display()
            )))
        })
    }
}

/// Saves a set that is about to be closed with unsaved changes, under a name of its own.
pub fn keep_unsaved_set(show: &Show, folders: &Folders) -> Result<Notice> {
    let name = show.set_file.as_deref().map_or("Set".into(), file::name_of);
    let path = Shelf::sets(folders).free_path(&format!("{name} (unsaved)"))?;
    preset::write_set(&path, &show.set_with_edits())?;
    Ok(Notice::info(format!("the last set had unsaved changes, and is kept as \"{}\"", file::name_of(&path))))
}
