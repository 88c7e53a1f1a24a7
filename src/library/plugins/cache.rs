//! Translated passes on disk, so that a known plugin needs no compiler.

use std::{
    cmp::Reverse,
    fs, io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    time::SystemTime,
};

use xxhash_rust::xxh3::xxh3_64;

use crate::{
    file::MIB,
    plugin::{Pass, PluginError, Program, Source},
};

/// Beyond this, the entries that were used longest ago are removed.
pub const MAX_CACHE_BYTES: u64 = 256 * MIB;
/// How much is written between two looks at the folder's size.
const PRUNE_EVERY: u64 = 16 * MIB;

/// An entry is a checksum and the passes. One that is torn or corrupt fails the sum and is rebuilt.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    /// Tells this build of virga from any other, whose translations may differ.
    translator: u64,
    unpruned_bytes: AtomicU64,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        let binary =
            std::env::current_exe().and_then(fs::metadata).map(|file| (file.len(), file.modified().ok()));
        let translator = xxh3_64(format!("{} {binary:?}", env!("CARGO_PKG_VERSION")).as_bytes());
        Self { folder, translator, unpruned_bytes: PRUNE_EVERY.into() }
    }

    pub fn load(&self, source: Source) -> Result<Program, PluginError> {
        let path = self.folder.join(format!("{:016x}{:016x}", source.version(), self.translator));
        if let Some(passes) = read(&path) {
            return Program::with_passes(source, passes);
        }
        let program = Program::load(source)?;
        if let Err(error) = self.write(&path, &program.passes) {
            tracing::debug!("{} is not cached: {error}", program.name);
        }
        Ok(program)
    }

    fn write(&self, path: &Path, passes: &[Pass]) -> anyhow::Result<()> {
        let bytes = postcard::to_stdvec(passes)?;
        fs::create_dir_all(&self.folder)?;
        if self.unpruned_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed) >= PRUNE_EVERY {
            self.unpruned_bytes.store(0, Ordering::Relaxed);
            prune(&self.folder, MAX_CACHE_BYTES - PRUNE_EVERY)?;
        }
        Ok(fs::write(path, [&xxh3_64(&bytes).to_le_bytes(), &bytes[..]].concat())?)
    }
}

fn read(path: &Path) -> Option<Vec<Pass>> {
    let entry = fs::read(path).ok()?;
    let (_, bytes) =
        entry.split_first_chunk::<8>().filter(|(sum, bytes)| **sum == xxh3_64(bytes).to_le_bytes())?;
    // The time of last use decides what is pruned. A cache that cannot be written to still serves.
    let _ = fs::File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    postcard::from_bytes(bytes).ok()
}

fn prune(folder: &Path, room: u64) -> io::Result<()> {
    let entries =
        fs::read_dir(folder)?.flatten().filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)));
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|(_, file)| Reverse(file.modified().ok()));
    let mut kept = 0;
    for (path, file) in entries {
        kept += file.len();
        if kept > room {
            // Another virga may have removed it first.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}
