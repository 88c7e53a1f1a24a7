//! MIDI, OSC and Link. Each has threads of its own, reads the show from the latest [`Desk`], and
//! plays it through the [`Inbox`], as the panels do.

mod link;
mod map;
mod map_file;
mod mapper;
mod midi;
mod osc;
mod settings;
mod status;
mod worker;

pub use map::{Binding, MAX_ARGUMENTS, MAX_BINDINGS, Map, Mode, Source};
pub use midi::midi_inputs;
pub use settings::Settings;
pub use status::{Device, Dropped, LinkState, Mark, OscState, Status};

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use arc_swap::ArcSwap;
use parking_lot::Mutex;

use self::{map_file::MapFile, mapper::Mapper, worker::Worker};
use crate::{
    file::Folders,
    notice::Notice,
    show::{Address, Desk, Inbox},
    sound::Tempo,
};

/// How soon a new setting takes effect, and an edit of the map is saved.
const UPKEEP: Duration = Duration::from_millis(100);
/// How often lamps, motor faders and OSC peers hear of changes.
const FEEDBACK_PERIOD: Duration = Duration::from_millis(25);
/// Notices and copies of the map that can wait.
const BACKLOG: usize = 64;

/// No call but `start` and `stop` waits for a device, a socket or a disk.
#[derive(Clone)]
pub struct Controls {
    shared: Arc<Shared>,
    workers: Arc<Mutex<Vec<Worker>>>,
}

/// No lock here is held across input or output.
struct Shared {
    inbox: Inbox,
    desk: Arc<ArcSwap<Desk>>,
    tempo: Box<dyn Fn(Tempo) + Send + Sync>,
    settings: ArcSwap<Settings>,
    mapper: Mutex<Mapper>,
    /// All but the mapper's part.
    status: Mutex<Status>,
    notices: Mutex<Vec<Notice>>,
    /// The names under which the map is to be copied.
    copies: Mutex<Vec<String>>,
}

impl Controls {
    /// Reads the map and opens the OSC port before it returns. `tempo` must not block.
    pub fn start(
        inbox: Inbox,
        desk: Arc<ArcSwap<Desk>>,
        tempo: impl Fn(Tempo) + Send + Sync + 'static,
        folders: Folders,
        settings: Settings,
    ) -> Self {
        let shared = Arc::new(Shared {
            mapper: Mutex::new(Mapper::new(inbox.clone(), desk.clone())),
            inbox,
            desk,
            tempo: Box::new(tempo),
            settings: ArcSwap::from_pointee(settings),
            status: Mutex::default(),
            notices: Mutex::default(),
            copies: Mutex::default(),
        });
        let (mut file, mut port) = (MapFile::open(shared.clone(), folders), osc::Port::open(shared.clone()));
        let mut workers = Vec::from(midi::start(&shared));
        workers.push(link::start(shared.clone()));
        workers.push(Worker::every("osc port", UPKEEP, move || port.tend()));
        workers.push(Worker::every("map file", UPKEEP, move || file.tend()));
        Self { shared, workers: Arc::new(Mutex::new(workers)) }
    }

    /// Where OSC listens, if it is on, or why its port could not be opened.
    pub fn osc_address(&self) -> Result<Option<SocketAddr>> {
        match &self.shared.status.lock().osc {
            OscState::Off => Ok(None),
            OscState::Listening(address) => Ok(Some(*address)),
            OscState::Failed(reason) => bail!("{reason}"),
        }
    }

    pub fn set_settings(&self, settings: Settings) {
        self.shared.settings.store(Arc::new(settings));
    }

    pub fn status(&self) -> Status {
        let status = self.shared.status.lock().clone();
        let mut mapper = self.shared.mapper.lock();
        Status {
            map: mapper.map().clone(),
            learning: mapper.learning(),
            marks: mapper.marks(Instant::now()),
            ..status
        }
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        std::mem::take(&mut self.shared.notices.lock())
    }

    /// Binds the next knob, pad or foreign OSC address that moves to a part of `target`. `None` gives up.
    pub fn learn(&self, target: Option<Address>, part: usize) {
        self.shared.mapper.lock().learn(target, part, Instant::now());
    }

    /// Changes the map, which is then saved. An edit that leaves it faulty is refused with a notice.
    pub fn edit_map(&self, edit: impl FnOnce(&mut Map)) {
        let mut mapper = self.shared.mapper.lock();
        let mut map = Map::clone(mapper.map());
        edit(&mut map);
        match map.check() {
            Ok(()) => mapper.set_map(Arc::new(map), Instant::now()),
            Err(error) => self.shared.tell(Notice::warning(error.context("the map was left as it was"))),
        }
    }

    /// Saves a copy of the map under a name that is not in use.
    pub fn copy_map(&self, name: &str) {
        let mut copies = self.shared.copies.lock();
        if copies.len() < BACKLOG {
            copies.push(name.into());
        }
    }

    /// Saves the map, and closes every port and device. Dropping the last handle does the same.
    pub fn stop(&self) {
        let workers = std::mem::take(&mut *self.workers.lock());
        drop(workers);
    }
}

impl Shared {
    fn tell(&self, notice: Notice) {
        let mut notices = self.notices.lock();
        if notices.len() < BACKLOG && !notices.contains(&notice) {
            notices.push(notice);
        }
    }
}

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(8);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
