//! Which plugin was the newest when virga crashed. One that is caught twice is set aside.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use serde::{Deserialize, Serialize};

use super::{Session, clerk::Clerk};
use crate::{file::json, plugin::Program};

const STRIKES: u32 = 2;

/// Plugins are known by their version, so mending one clears it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Record {
    suspect: Option<u64>,
    strikes: HashMap<u64, u32>,
}

pub struct Suspects {
    path: Option<PathBuf>,
    record: Record,
    /// The suspect that the disk knows of, or 0.
    written: Arc<AtomicU64>,
}

impl Suspects {
    pub fn open(session: &Session) -> Self {
        let path = session.path().map(|path| path.with_extension("crashes.json"));
        let stored =
            path.as_deref().and_then(|path| serde_json::from_value(json::read_untyped(path).ok()?).ok());
        let mut record: Record = stored.unwrap_or_default();
        match record.suspect.take() {
            Some(suspect) if session.after_crash => *record.strikes.entry(suspect).or_default() += 1,
            _ if session.after_crash => {}
            // Two crashes that are weeks apart are no pattern.
            _ => record.strikes.retain(|_, strikes| *strikes >= STRIKES),
        }
        // No version is `u64::MAX` in practice, so the first call to `accuse` writes the strikes.
        record.suspect = Some(u64::MAX);
        Self { path, record, written: Arc::default() }
    }

    /// The bundled plugins are tested with virga, and a show cannot do without them.
    pub fn could_be(program: &Program) -> bool {
        program.source.path.is_absolute()
    }

    pub fn strikes(&self, version: u64) -> u32 {
        self.record.strikes.get(&version).copied().unwrap_or(0)
    }

    pub fn is_set_aside(&self, program: &Program) -> bool {
        self.strikes(program.version) >= STRIKES
    }

    /// Tells whether the disk knows, so that a crash from now on would be laid at the right door.
    pub fn accuse(&mut self, suspect: Option<u64>, clerk: &Clerk) -> bool {
        if self.record.suspect != suspect {
            let (path, written) = (self.path.clone(), self.written.clone());
            let record = Record { suspect, ..self.record.clone() };
            let handed = clerk.hand(move || {
                let result = path.map_or(Ok(()), |path| json::write(&path, &record));
                written.store(suspect.unwrap_or(0), Ordering::Release);
                result
            });
            if handed {
                self.record.suspect = suspect;
            }
        }
        self.written.load(Ordering::Acquire) == suspect.unwrap_or(0)
    }
}
