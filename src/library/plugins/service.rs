//! Loads, reloads and lists plugins on two threads of its own.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use arc_swap::ArcSwap;
use crossbeam_channel::{Receiver, Sender, bounded};
use indexmap::IndexSet;
use notify::RecursiveMode;
use parking_lot::Mutex;

use super::{Entry, Origin, Plugins, catalogue::Scan, watch::Watch};
use crate::file::Stamp;
use crate::{
    file::has_extension,
    plugin::{EXTENSIONS, PluginError, Program},
};

/// The answer to a request, and again to each change of the plugin's files.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// As it was asked for.
    pub name: String,
    /// After an error, the last good program is the one to keep running.
    pub result: Result<Arc<Program>, PluginError>,
}

/// No method waits for a disk or a compiler. The threads end when the last clone is dropped.
#[derive(Clone)]
pub struct PluginService {
    shared: Arc<Shared>,
    wake_loader: Sender<()>,
    wake_scanner: Sender<()>,
}

struct Shared {
    plugins: ArcSwap<Plugins>,
    catalogue: ArcSwap<Vec<Entry>>,
    desk: Mutex<Desk>,
}

/// Holds at most two results for each name that is wanted, however late they are polled.
#[derive(Default)]
struct Desk {
    wanted: IndexSet<String>,
    unanswered: IndexSet<String>,
    results: Vec<Loaded>,
}

impl PluginService {
    pub fn start(plugins: Plugins) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            plugins: ArcSwap::from_pointee(plugins),
            catalogue: ArcSwap::default(),
            desk: Mutex::default(),
        });
        let ((wake_loader, loader_wakes), (wake_scanner, scanner_wakes)) = (bounded(1), bounded(1));
        let (for_loader, for_scanner, loader) = (shared.clone(), shared.clone(), wake_loader.clone());
        thread::Builder::new()
            .name("plugin loader".into())
            .spawn(move || load(&for_loader, &loader_wakes))?;
        thread::Builder::new()
            .name("plugin scanner".into())
            .spawn(move || scan(&for_scanner, &scanner_wakes, &loader))?;
        Ok(Self { shared, wake_loader, wake_scanner })
    }

    /// Asks for a plugin by its name or absolute path. It is watched until it is released.
    pub fn request(&self, name: &str) {
        let mut desk = self.shared.desk.lock();
        desk.wanted.insert(name.into());
        desk.unanswered.insert(name.into());
        let _ = self.wake_loader.try_send(());
    }

    pub fn release(&self, name: &str) {
        let mut desk = self.shared.desk.lock();
        desk.wanted.swap_remove(name);
        desk.unanswered.shift_remove(name);
        desk.results.retain(|loaded| loaded.name != name);
        let _ = self.wake_loader.try_send(());
    }

    /// What has been loaded since the last call, oldest first.
    pub fn poll(&self) -> Vec<Loaded> {
        std::mem::take(&mut self.shared.desk.lock().results)
    }

    /// The same `Arc` until something in it changes.
    pub fn catalogue(&self) -> Arc<Vec<Entry>> {
        self.shared.catalogue.load_full()
    }

    /// The library that it serves, for a thread that may block.
    pub fn plugins(&self) -> Arc<Plugins> {
        self.shared.plugins.load_full()
    }

    /// Turns to other folders.
    pub fn set_plugins(&self, plugins: Plugins) {
        self.shared.plugins.store(Arc::new(plugins));
        let _ = self.wake_scanner.try_send(());
    }
}

/// What the last answer for a name was made from.
#[derive(Default)]
struct Answered {
    origin: Option<Origin>,
    /// The source's version, or why there is no source.
    source: Option<Result<u64, PluginError>>,
    imported: Vec<(PathBuf, Stamp)>,
}

impl Answered {
    /// A new result if there is anything new to say.
    fn refresh(&mut self, name: &str, plugins: &Plugins) -> Option<Result<Arc<Program>, PluginError>> {
        // While its file is there, a name goes on meaning it, and needs no search of the folders.
        let known = self.origin.clone().filter(|origin| origin.file().is_none_or(Path::exists));
        let origin = known.map_or_else(|| plugins.locate(name), Ok);
        let moved = origin.as_ref().ok() != self.origin.as_ref();
        self.origin = origin.clone().ok();
        let source = origin.and_then(|origin| origin.read());
        let state = Some(source.as_ref().map(|source| source.version()).map_err(Clone::clone));
        let same_images = self.imported.iter().all(|(path, stamp)| Stamp::of(path) == *stamp);
        if !moved && state == self.source && same_images {
            return None;
        }
        self.source = state;
        let result = source.and_then(|source| plugins.load(source));
        let imports = result.iter().flat_map(|program| program.imports());
        self.imported = imports.map(|path| (path.into(), Stamp::of(path))).collect();
        Some(result)
    }

    /// The folders that its files are in, and those that they link to.
    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.origin.iter().flat_map(Origin::files);
        let files = files.chain(self.imported.iter().map(|(path, _)| path.clone()));
        let files = files.flat_map(|file| [file.canonicalize(), std::path::absolute(file)]).flatten();
        files.filter_map(|file| {
            file.parent().map(|folder| folder.canonicalize().unwrap_or_else(|_| folder.into()))
        })
    }
}

fn load(shared: &Shared, wake: &Receiver<()>) -> Option<()> {
    let mut watch = Watch::new(RecursiveMode::NonRecursive, |path| {
        may_be_plugin(path) || image::ImageFormat::from_path(path).is_ok()
    });
    let mut answered: HashMap<String, Answered> = HashMap::new();
    loop {
        let (wanted, mut order) = {
            let mut desk = shared.desk.lock();
            (desk.wanted.clone(), std::mem::take(&mut desk.unanswered))
        };
        answered.retain(|name, _| wanted.contains(name) && !order.contains(name));
        order.extend(wanted);
        for name in order {
            let plugins = shared.plugins.load_full();
            if let Some(result) = answered.entry(name.clone()).or_default().refresh(&name, &plugins) {
                shared.desk.lock().post(Loaded { name, result });
            }
        }
        if !watch.set_folders(answered.values().flat_map(Answered::folders)) {
            watch.wait(wake)?;
        }
    }
}

impl Desk {
    fn post(&mut self, loaded: Loaded) {
        // An error does not displace a good program that has not been collected yet.
        self.results.retain(|old| old.name != loaded.name || (old.result.is_ok() && loaded.result.is_err()));
        if self.wanted.contains(&loaded.name) {
            self.results.push(loaded);
        }
    }
}

fn scan(shared: &Shared, wake: &Receiver<()>, loader: &Sender<()>) -> Option<()> {
    let mut watch = Watch::new(RecursiveMode::Recursive, may_be_plugin);
    let mut scan = Scan::default();
    // The bundled plugins need not wait for a slow disk.
    shared.catalogue.store(Arc::new(scan.run(&Plugins::default())));
    loop {
        let plugins = shared.plugins.load_full();
        watch.set_folders(plugins.folders.iter().cloned());
        let entries = scan.run(&plugins);
        if **shared.catalogue.load() != entries {
            shared.catalogue.store(Arc::new(entries));
            // A name that was unknown may be known now.
            let _ = loader.try_send(());
        }
        watch.wait(wake)?;
    }
}

/// A source, or a folder, or something that is gone and may have been one.
fn may_be_plugin(path: &Path) -> bool {
    has_extension(path, EXTENSIONS) || has_extension(path, &["vs", "vert"]) || !path.is_file()
}
