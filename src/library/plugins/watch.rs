//! Waits for files to change. It watches folders, since editors save by rename.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, bounded, select};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// A save is several events. It counts as done after this much quiet,
const QUIET: Duration = Duration::from_millis(30);
/// or after this long, where a folder never falls quiet.
const PATIENCE: Duration = Duration::from_millis(120);
/// How often a folder that is missing, such as one on an unplugged drive, is looked for.
const RETRY: Duration = Duration::from_millis(500);

pub struct Watch {
    /// Missing where the system has no more watches to give. The folders are then polled.
    watcher: Option<RecommendedWatcher>,
    mode: RecursiveMode,
    wanted: HashSet<PathBuf>,
    watched: HashSet<PathBuf>,
    changes: Receiver<()>,
    /// Paths that were removed or renamed. A watch does not outlive its folder.
    gone: Receiver<PathBuf>,
    /// Keeps `changes` open when there is no watcher.
    _changed: Sender<()>,
}

impl Watch {
    /// Only changes to paths that `matter` end a wait.
    pub fn new(mode: RecursiveMode, matter: fn(&Path) -> bool) -> Self {
        let (changed, changes) = bounded(1);
        let (went, gone) = bounded(1024);
        let _changed = changed.clone();
        let handler = move |event: notify::Result<Event>| {
            let event = event.unwrap_or_default();
            if !event.kind.is_access()
                && (event.paths.is_empty() || event.paths.iter().any(|path| matter(path)))
            {
                if event.kind.is_remove() || event.kind.is_modify() {
                    event
                        .paths
                        .into_iter()
                        .filter(|path| !path.is_file())
                        .for_each(|path| _ = went.try_send(path));
                }
                let _ = changed.try_send(());
            }
        };
        let watcher = notify::recommended_watcher(handler).ok();
        Self { watcher, mode, wanted: HashSet::new(), watched: HashSet::new(), changes, gone, _changed }
    }

    /// Returns whether a watch has begun. What changed in its folder before that went unseen.
    pub fn set_folders(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> bool {
        self.wanted = folders.into_iter().collect();
        let Some(watcher) = &mut self.watcher else { return false };
        let gone: HashSet<_> = self.gone.try_iter().collect();
        for folder in self.watched.extract_if(|folder| !self.wanted.contains(folder) || gone.contains(folder))
        {
            let _ = watcher.unwatch(&folder);
        }
        let before = self.watched.len();
        for folder in &self.wanted {
            if !self.watched.contains(folder) && watcher.watch(folder, self.mode).is_ok() {
                self.watched.insert(folder.clone());
            }
        }
        self.watched.len() > before
    }

    /// Returns when files may have changed or `wake` has a message, and `None` once `wake` is closed.
    pub fn wait(&self, wake: &Receiver<()>) -> Option<()> {
        loop {
            select! {
                recv(wake) -> message => return message.ok(),
                recv(self.changes) -> _ => break,
                default(RETRY) => if self.wanted.difference(&self.watched).any(|folder| folder.exists()) {
                    break;
                },
            }
        }
        let began = Instant::now();
        while began.elapsed() < PATIENCE && self.changes.recv_timeout(QUIET).is_ok() {}
        Some(())
    }
}
