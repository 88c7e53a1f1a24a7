//! Reading files as people save them, and writing them so that none is ever left half done.

pub mod ffmpeg;
mod folders;
pub mod json;
mod listing;
mod name;

pub use folders::Folders;
pub use listing::{Stamp, files_below, files_in};
pub use name::{first_free, free_name, name_of, path_for};

use std::{
    fs,
    io::{Read, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

pub const MIB: u64 = 1 << 20;

/// A text file of at most `limit` bytes, without its byte order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let read = || -> Result<String> {
        // Opening a pipe would wait for ever.
        ensure!(fs::metadata(path)?.is_file(), "it is not a file");
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= limit, "it is larger than the limit of {} MiB", limit / MIB);
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file in one step, making its folder first. A kill or a full disk leaves the old file.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Whether a path ends in one of `extensions`, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// A file's name without its folder and extension.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Such as an editor's lock, or the `._` twin that macOS writes.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Refuses a path that a preset, a session or a journal could not hold.
pub fn ensure_storable(path: &Path) -> Result<()> {
    anyhow::ensure!(path.to_str().is_some(), "the name {} is not valid Unicode; rename it", path.display());
    Ok(())
}
