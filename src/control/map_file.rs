//! Keeps the map and its file the same, in both directions.

use std::{
    fs, mem,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{Map, Shared, settings::map_path};
use crate::{
    file::{self, Folders, Stamp, json},
    notice::Notice,
};

/// How often the folder is listed, and a save that failed is tried again.
const SELDOM: Duration = Duration::from_secs(1);

pub struct MapFile {
    shared: Arc<Shared>,
    folders: Folders,
    path: PathBuf,
    /// The map as last read or written, and the file as it was then.
    saved: Arc<Map>,
    stamp: Stamp,
    /// The file could not be read, so it holds work that the map does not.
    unreadable: bool,
    unwritable: bool,
    listed: Instant,
}

impl MapFile {
    pub fn open(shared: Arc<Shared>, folders: Folders) -> Self {
        let (path, saved) = (shared.settings.load().map_path(&folders), shared.mapper.lock().map().clone());
        let listed = Instant::now();
        let mut file = Self {
            shared,
            folders,
            path,
            saved,
            stamp: Stamp::default(),
            unreadable: false,
            unwritable: false,
            listed,
        };
        file.load(Some(Map::default()));
        file.list();
        file
    }

    pub fn tend(&mut self) {
        let seldom = self.listed.elapsed() >= SELDOM;
        let wanted = self.shared.settings.load().map_path(&self.folders);
        if seldom || !self.unwritable {
            self.save();
        }
        self.copy();
        if wanted != self.path {
            self.path = wanted;
            self.load(Some(Map::default()));
        } else if self.path.exists() && Stamp::of(&self.path) != self.stamp {
            self.load(None);
        }
        if seldom {
            self.list();
        }
    }

    /// `otherwise` takes the map's place if there is no file to read. Without it, the map plays on.
    fn load(&mut self, otherwise: Option<Map>) {
        self.stamp = Stamp::of(&self.path);
        let read = self.stamp.exists().then(|| Map::read(&self.path)).transpose();
        (self.unreadable, self.unwritable) = (read.is_err(), false);
        let loaded = read.unwrap_or_else(|error| {
            self.shared.tell(Notice::error(error.context("the map cannot be used")));
            None
        });
        let map = loaded.map(|loaded| {
            loaded.notices.into_iter().for_each(|notice| self.shared.tell(notice));
            loaded.content
        });
        if let Some(map) = map.or(otherwise) {
            self.saved = Arc::new(map);
            self.shared.mapper.lock().set_map(self.saved.clone(), Instant::now());
        }
    }

    fn save(&mut self) {
        let map = self.shared.mapper.lock().map().clone();
        if Arc::ptr_eq(&map, &self.saved) || map == self.saved {
            self.saved = map;
            return;
        }
        match self.set_unreadable_aside().and_then(|()| json::write(&self.path, &map)) {
            Ok(()) => (self.saved, self.stamp, self.unwritable) = (map, Stamp::of(&self.path), false),
            Err(_) if mem::replace(&mut self.unwritable, true) => {}
            Err(error) => self.shared.tell(Notice::error(error.context("the map is not saved"))),
        }
    }

    fn set_unreadable_aside(&mut self) -> Result<()> {
        if self.unreadable && self.path.exists() {
            let mut names = (1..).map(|copy| self.path.with_extension(format!("json.{copy}.bak")));
            let aside = names.find(|name| !name.exists()).unwrap_or_default();
            fs::rename(&self.path, &aside).with_context(|| format!("cannot move {}", self.path.display()))?;
            self.shared.tell(Notice::warning(format!(
                "the map that could not be read is kept as {}",
                aside.display()
            )));
        }
        self.unreadable = false;
        Ok(())
    }

    fn copy(&mut self) {
        let names = mem::take(&mut *self.shared.copies.lock());
        for name in names {
            let (path, map) = (map_path(&name, &self.folders), self.shared.mapper.lock().map().clone());
            let write = || {
                ensure!(!path.exists(), "there is a map named \"{name}\" already; choose another name");
                json::write(&path, &map)
            };
            write().unwrap_or_else(|error| self.shared.tell(Notice::error(error)));
            self.list();
        }
    }

    fn list(&mut self) {
        let names =
            file::files_in(&self.folders.maps(), "json").iter().map(|path| file::stem(path)).collect();
        self.shared.status.lock().maps = names;
        self.listed = Instant::now();
    }
}

impl Drop for MapFile {
    fn drop(&mut self) {
        self.save();
        self.copy();
    }
}
