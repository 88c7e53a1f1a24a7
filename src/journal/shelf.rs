//! The folder of past sets, and the budget that the automatic ones live within.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EXTENSION, Journal};
use crate::{file, record::SoundRecorder};

/// Begins the name of a journal that nobody has named.
const AUTOMATIC: &str = "auto ";
/// A journal that was written to so lately may belong to another copy of virga.
const IN_USE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "JournalSettings")]
pub struct Settings {
    /// Keeps the sound beside the journal.
    pub sound: bool,
    /// The room for automatic journals and their sound, in MB.
    pub budget_mb: u64,
}

impl Default for Settings {
    fn default() -> Self {
        // With its sound, a night of six hours takes about 3 GB.
        Self { sound: false, budget_mb: 10_000 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PastSet {
    pub path: PathBuf,
    pub name: String,
    pub began: String,
    pub seconds: f64,
    pub markers: Vec<f64>,
    /// Nobody has named it.
    pub is_automatic: bool,
}

/// A name for a journal that begins now, apart from that of any other copy of virga.
pub fn automatic_path(folder: &Path) -> PathBuf {
    let now = jiff::ZonedDateTime::now().strftime("%Y-%m-%d %H-%M-%S-%3f").to_string();
    folder.join(format!("{AUTOMATIC}{now} {}.{EXTENSION}", std::process::id()))
}

/// The journals that can be played, newest first: those in a folder, and some from elsewhere.
pub fn list(folder: &Path, others: Vec<PathBuf>) -> Vec<PastSet> {
    let journals =
        file::files_in(folder, EXTENSION).into_iter().chain(others).collect::<BTreeSet<_>>().into_iter();
    let mut sets: Vec<_> =
        journals.filter_map(|path| Some(PastSet::of(&Journal::open(&path).ok()?))).collect();
    sets.sort_by(|a, b| b.began.cmp(&a.began));
    sets
}

impl PastSet {
    pub fn of(journal: &Journal) -> Self {
        let (name, markers) = (file::name_of(&journal.path), journal.markers());
        Self {
            path: journal.path.clone(),
            is_automatic: is_automatic(&journal.path),
            name,
            began: journal.header.began.clone(),
            seconds: journal.duration(),
            markers,
        }
    }
}

/// Names a journal, which takes it out of the budget. Its sound goes with it.
pub fn keep(journal: &Path, name: &str) -> Result<PathBuf> {
    let name = name.trim().trim_start_matches(AUTOMATIC);
    let kept = file::path_for(journal.parent().unwrap_or(journal), name, EXTENSION)?;
    ensure!(!kept.exists(), "a journal called \"{name}\" exists already; choose another name");
    for (from, to) in with_companions(journal).zip([kept.clone(), sound_path(&kept)]) {
        fs::rename(&from, &to).with_context(|| format!("cannot rename {}", from.display()))?;
    }
    Ok(kept)
}

/// Removes the oldest automatic journals until the rest fit in `budget_bytes`.
pub fn prune(folder: &Path, budget_bytes: u64) -> Result<()> {
    let mut journals = file::files_in(folder, EXTENSION);
    journals.retain(|path| is_automatic(path));
    // Their names begin with the date.
    journals.sort_by(|a, b| b.cmp(a));
    let size = |journal: &Path| -> u64 {
        with_companions(journal).filter_map(|path| Some(path.metadata().ok()?.len())).sum()
    };
    // Looking for markers is what takes time, so it waits until something has to go.
    if journals.iter().map(|journal| size(journal)).sum::<u64>() <= budget_bytes {
        return Ok(());
    }
    let mut bytes = 0;
    for journal in journals.iter().filter(|journal| !is_marked(journal)) {
        bytes += size(journal);
        let age = journal.metadata()?.modified()?.elapsed();
        if bytes > budget_bytes && age.is_ok_and(|age| age > IN_USE) {
            remove(journal)?;
        }
    }
    Ok(())
}

/// Removes a journal and its sound, as far as they exist.
pub fn remove(journal: &Path) -> Result<()> {
    with_companions(journal)
        .try_for_each(fs::remove_file)
        .with_context(|| format!("cannot remove {}", journal.display()))
}

fn is_automatic(journal: &Path) -> bool {
    file::stem(journal).starts_with(AUTOMATIC)
}

/// One that cannot be looked into, such as a later version's, counts as marked.
fn is_marked(journal: &Path) -> bool {
    let marked = || -> Result<bool> {
        let mut file = std::io::BufReader::with_capacity(256, fs::File::open(journal)?);
        let chunks = super::chunk::index(&mut file, journal.metadata()?.len())?;
        Ok(chunks.iter().any(|chunk| chunk.kind == super::chunk::Kind::Marker))
    };
    marked().unwrap_or(true)
}

/// The journal, and its sound if it has any.
fn with_companions(journal: &Path) -> impl Iterator<Item = PathBuf> {
    [journal.to_owned(), sound_path(journal)].into_iter().filter(|path| path.exists())
}

/// Where a journal's sound is kept.
pub fn sound_path(journal: &Path) -> PathBuf {
    // Added to the whole name, so that a user's own `night.flac` is never taken for it.
    journal.with_added_extension(SoundRecorder::EXTENSION)
}
