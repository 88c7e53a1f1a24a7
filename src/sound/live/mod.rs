//! Live sound. One thread feeds blocks from a device or a file, another analyses them and keeps
//! the beat clock, and callers only ever read the latest result, so no device can hold them up.

mod capture;
mod device;
mod feed;
mod hearing;
mod playback;
mod status;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use crossbeam_channel::{Receiver, Sender, bounded};
use parking_lot::Mutex;

use super::analysis::Onsets;
use super::{Features, Frame, Settings, Tempo};
use crate::notice::Notice;
pub use device::{Device, input_devices, quieten_alsa};
use hearing::{Heard, Message};
pub use status::{InputState, Status};

/// Blocks that a tap holds: ten seconds or more, from most devices.
const TAP_BLOCKS: usize = 2048;
const MESSAGES: usize = 1024;
const NOTICES: usize = 32;

/// A few milliseconds of sound at [`RATE`](super::RATE), as the sound card counts it.
#[derive(Clone, Debug)]
pub struct Block {
    /// When the room heard the first frame. It follows the computer's clock, not the card's, and
    /// leaps over a dropout.
    pub heard: Instant,
    pub frames: Arc<[Frame]>,
}

/// A file to play, from some way in.
#[derive(Clone, Debug)]
pub struct SoundFile {
    pub path: PathBuf,
    pub from: Duration,
}

/// Hears a device or plays a file until its last clone is dropped. No method waits.
#[derive(Clone)]
pub struct Listener(Arc<Owner>);

struct Owner {
    shared: Arc<Shared>,
    /// The onsets and the beat that the engine last saw. Only its thread takes this lock.
    told: Mutex<(Onsets, f64)>,
    notices: Receiver<Notice>,
}

/// What the listener and its threads have in common.
struct Shared {
    /// Time 0 on the beat clock.
    epoch: Instant,
    settings: ArcSwap<Settings>,
    heard: ArcSwap<Heard>,
    input: ArcSwap<InputState>,
    devices: ArcSwap<Arc<[Device]>>,
    /// From the start until the user chooses an input, so that no microphone opens when the file ends.
    follows_file: AtomicBool,
    scanning: AtomicBool,
    closed: AtomicBool,
    messages: Sender<Message>,
    notices: Sender<Notice>,
}

impl Listener {
    /// Plays `file` once if there is one, and otherwise listens as the settings say.
    pub fn start(settings: Settings, file: Option<SoundFile>) -> Self {
        let (messages, inbox) = bounded(MESSAGES);
        let (notices, outbox) = bounded(NOTICES);
        let shared = Arc::new(Shared {
            epoch: Instant::now(),
            input: ArcSwap::from_pointee(if settings.enabled || file.is_some() {
                InputState::Opening
            } else {
                InputState::Off
            }),
            settings: ArcSwap::from_pointee(settings),
            heard: ArcSwap::default(),
            follows_file: AtomicBool::new(file.is_some()),
            devices: ArcSwap::default(),
            scanning: AtomicBool::new(false),
            closed: AtomicBool::new(false),
            messages,
            notices,
        });
        shared.spawn("sound analysis", |shared| hearing::run(shared, inbox));
        shared.spawn("sound feed", |shared| {
            if let Some(file) = file {
                playback::run(shared, &file);
                while shared.wants_file() {
                    std::thread::sleep(Duration::from_millis(50));
                }
            }
            capture::run(shared);
        });
        Self(Arc::new(Owner { shared, told: Mutex::default(), notices: outbox }))
    }

    pub fn set_settings(&self, settings: Settings) {
        let before = self.0.shared.settings.swap(Arc::new(settings));
        if !capture::still_wanted(&self.0.shared, &before) {
            self.leave_file();
        }
    }

    /// Goes over from the file to the input in the settings.
    pub fn leave_file(&self) {
        self.0.shared.follows_file.store(false, Ordering::Relaxed);
    }

    /// For the engine alone, since each onset is told once: at the first call after it.
    pub fn features(&self, now: Instant) -> Features {
        let heard = self.0.shared.heard.load();
        let mut told = self.0.told.lock();
        // The clock may have been steered a moment before the last tick, but published after it.
        let beat = heard.clock.beat_at(self.0.shared.time_of(now)).max(told.1);
        let (onsets, _) = std::mem::replace(&mut *told, (heard.reading.onsets, beat));
        heard.reading.features(onsets, beat, heard.clock.bpm())
    }

    pub fn steer(&self, command: Tempo) {
        self.0.shared.send(Message::Tempo(command));
    }

    /// Opens a tap for a recorder, which closes when it is dropped. A full one misses blocks.
    pub fn tap(&self) -> Receiver<Block> {
        let (sender, receiver) = bounded(TAP_BLOCKS);
        self.0.shared.send(Message::Tap(sender));
        receiver
    }

    pub fn status(&self) -> Status {
        let shared = &self.0.shared;
        let heard = shared.heard.load();
        Status {
            input: InputState::clone(&shared.input.load()),
            devices: Arc::clone(&**shared.devices.load()),
            peak_db: heard.meter.peak_db(),
            clipping: heard.meter.clipping(),
            gain_db: heard.gain_db,
            tempo_source: heard.clock.source(),
            locked: heard.locked,
            follows_file: shared.wants_file(),
        }
    }

    /// Lists the inputs again in the background, for [`Status::devices`].
    pub fn scan_devices(&self) {
        self.0.shared.scan_devices();
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        self.0.notices.try_iter().collect()
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // The threads are not joined: one may be stuck in a driver.
        self.shared.closed.store(true, Ordering::Relaxed);
    }
}

impl Shared {
    fn spawn(self: &Arc<Self>, name: &str, work: impl FnOnce(&Arc<Self>) + Send + 'static) {
        let shared = Arc::clone(self);
        if let Err(error) = std::thread::Builder::new().name(name.into()).spawn(move || work(&shared)) {
            self.tell(Notice::error(format!("cannot start the {name} thread: {error}")));
        }
    }

    fn scan_devices(self: &Arc<Self>) {
        if !self.scanning.swap(true, Ordering::AcqRel) {
            self.spawn("sound devices", |shared| {
                let mut devices = input_devices();
                // The open input may be too busy to answer.
                if let InputState::Listening { name, .. } = &**shared.input.load() {
                    let known = shared.devices.load();
                    let open =
                        known.iter().filter(|device| device.name == *name && !devices.contains(device));
                    devices.extend(open.cloned().collect::<Vec<_>>());
                }
                shared.devices.store(Arc::new(devices.into()));
                shared.scanning.store(false, Ordering::Release);
            });
        }
    }

    fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    fn wants_file(&self) -> bool {
        self.follows_file.load(Ordering::Relaxed) && !self.is_closed()
    }

    /// The queue fills only if analysis has been starved for seconds, and then waiting is worse.
    fn send(&self, message: Message) {
        let _ = self.messages.try_send(message);
    }

    /// Notices that nobody collects are dropped.
    fn tell(&self, notice: Notice) {
        let _ = self.notices.try_send(notice);
    }

    fn show(&self, input: InputState) {
        self.input.store(Arc::new(input));
    }

    /// A moment as seconds on the beat clock.
    fn time_of(&self, instant: Instant) -> f64 {
        crate::time::seconds_between(self.epoch, instant)
    }

    fn instant_of(&self, time: f64) -> Instant {
        let span = Duration::from_secs_f64(time.abs());
        if time < 0.0 { self.epoch.checked_sub(span).unwrap_or(self.epoch) } else { self.epoch + span }
    }

    fn now(&self) -> f64 {
        self.time_of(Instant::now())
    }
}
