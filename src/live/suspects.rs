//! Which plugin was the newest when virga crashed. One that is caught twice is set aside.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{Session, clerk::Clerk};
use crate::{file::json, plugin::Program};

const STRIKES: u32 = 2;
/// Two crashes with this much good play between them are no pattern.
const PROBATION: Duration = Duration::from_secs(600);

/// No version is this in practice, so as the suspect it makes the next call to `accuse` write the strikes.
const UNWRITTEN: u64 = u64::MAX;

/// Plugins are known by their version, so mending one clears it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Record {
    suspect: Option<u64>,
    strikes: HashMap<u64, u32>,
}

impl Record {
    fn pardon(&mut self) {
        self.strikes.retain(|_, strikes| *strikes >= STRIKES);
    }
}

pub struct Suspects {
    path: Option<PathBuf>,
    record: Record,
    /// The suspect that the disk knows of, or 0.
    written: Arc<AtomicU64>,
    probation_ends: Option<Instant>,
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
            _ => record.pardon(),
        }
        record.suspect = Some(UNWRITTEN);
        Self { path, record, written: Arc::default(), probation_ends: Some(Instant::now() + PROBATION) }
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
        if self.probation_ends.take_if(|end| *end <= Instant::now()).is_some() {
            self.record.pardon();
            self.record.suspect = Some(UNWRITTEN);
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::file::Folders;

    #[test]
    fn a_strike_lapses_after_good_play() {
        let home = tempfile::tempdir().unwrap();
        let mut session = Session::claim(&Folders::below(home.path()), true, None);
        session.after_crash = true;
        let play_until_a_crash = |is_long: bool| {
            let (mut suspects, clerk) = (Suspects::open(&session), Clerk::start(Arc::default()).unwrap());
            let strikes = suspects.strikes(7);
            suspects.accuse(Some(7), &clerk);
            suspects.probation_ends = is_long.then(Instant::now);
            suspects.accuse(Some(7), &clerk);
            clerk.finish();
            strikes
        };
        assert_eq!([true, true, false, true].map(play_until_a_crash), [0, 1, 1, 2]);
    }
}
