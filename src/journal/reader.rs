//! Opens a journal without reading its ticks, so that hours open in a moment.

use std::{
    fs::File,
    io::{BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

use super::{
    Header,
    chunk::{self, Chunk, Kind, SIGNATURE},
};
use crate::time::FPS_RANGE;

pub struct Journal {
    pub path: PathBuf,
    pub header: Header,
    /// The show's time at the first tick. Times given here count from it.
    pub(super) zero: f64,
    pub(super) chunks: Vec<Chunk>,
    pub(super) file: BufReader<File>,
}

/// By its content, whatever it is called.
pub fn is_journal(path: &Path) -> bool {
    let mut start = [0; SIGNATURE.len()];
    let signed = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    signed && start == *SIGNATURE || crate::file::has_extension(path, &[super::EXTENSION])
}

impl Journal {
    /// A journal that was cut short opens as far as it is whole.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let mut file = BufReader::with_capacity(256, File::open(path)?);
            let mut chunks = chunk::index(&mut file, path.metadata()?.len())?;
            // After a power cut the last chunks can have their length and not their content.
            while chunks.pop_if(|last| last.body(&mut file).is_err()).is_some() {}
            let first = |kind| {
                chunks.iter().find(|chunk| chunk.kind == kind).context("it ends before its first frame")
            };
            first(Kind::Ticks)?;
            let (zero, header) = (first(Kind::Checkpoint)?.time, first(Kind::Header)?.body(&mut file)?);
            let header: Header = serde_json::from_slice(&header)?;
            anyhow::ensure!(FPS_RANGE.contains(&header.fps), "its frame rate is {}", header.fps);
            Ok(Self { path: path.into(), header, zero, chunks, file })
        };
        open().with_context(|| unreadable(path))
    }

    /// In seconds, to the end of the last frame.
    pub fn duration(&self) -> f64 {
        self.of_kind(Kind::Ticks).last().map_or(0.0, |last| last.time - self.zero + 1.0 / self.header.fps)
    }

    pub fn markers(&self) -> Vec<f64> {
        self.of_kind(Kind::Marker).map(|marker| marker.time - self.zero).collect()
    }

    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Chunk> {
        self.chunks.iter().copied().filter(move |chunk| chunk.kind == kind)
    }

    pub(super) fn json<T: DeserializeOwned>(&mut self, chunk: Chunk) -> Result<T> {
        Ok(serde_json::from_slice(&chunk.body(&mut self.file)?)?)
    }

    pub(super) fn all<T: DeserializeOwned>(&mut self, kind: Kind) -> Result<Vec<T>> {
        let all: Result<_> =
            self.of_kind(kind).collect::<Vec<_>>().into_iter().map(|chunk| self.json(chunk)).collect();
        all.with_context(|| unreadable(&self.path))
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read the journal {}", path.display())
}
