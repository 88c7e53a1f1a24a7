//! The engine on its own thread, and what surrounds it during a show: sound, MIDI and OSC,
//! plugins as they load, the recorder, the journal and the saved session.
//!
//! Windows and the command line hold a [`Live`]. They send commands and read the latest [`Status`].

mod clerk;
mod dispatch;
mod loader;
mod logbook;
mod memory;
mod notices;
mod overload;
mod pace;
mod runner;
mod session;
mod settings;
mod suspects;
mod taping;

pub use session::{Session, keep_unsaved_set};
pub use settings::Settings;

use std::{
    collections::{HashMap, VecDeque},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Result, anyhow};
use arc_swap::ArcSwap;
use parking_lot::{Condvar, Mutex};

use self::{notices::Notices, pace::Vsync, runner::Runner};
use crate::{
    control::Controls,
    engine::Moving,
    file::Folders,
    gpu::{Gpu, Picture},
    library::plugins::PluginService,
    media::Medium,
    notice::Notice,
    record::{self, Target},
    show::{Command, Deck, Desk, Id, Inbox, Show},
    sound::{Features, Listener, SoundFile},
    time::Tick,
};

/// How many frame times the status keeps for its graph.
pub const GRAPH_FRAMES: usize = 180;

pub struct Options {
    pub folders: Folders,
    /// With what the command line overrides. Only later changes are saved.
    pub settings: Settings,
    pub show: Show,
    pub session: Session,
    /// Played before the first frame.
    pub commands: Vec<Command>,
    pub notices: Vec<Notice>,
    pub audio: Option<SoundFile>,
    pub record: Option<Target>,
    /// In place of the automatic journal. A file of this name is replaced, with its sound.
    pub journal: Option<PathBuf>,
    /// The show ends by itself after this long.
    pub duration: Option<Duration>,
}

impl Options {
    /// A show with nothing resumed, recorded or overridden.
    pub fn new(folders: Folders, settings: Settings, show: Show) -> Self {
        Self {
            session: Session::claim(&folders, false, None),
            folders,
            settings,
            show,
            commands: Vec::new(),
            notices: Vec::new(),
            audio: None,
            record: None,
            journal: None,
            duration: None,
        }
    }
}

/// The show as of its latest finished frame.
#[derive(Clone, Debug)]
pub struct Status {
    pub desk: Arc<Desk>,
    /// How many frames have been made.
    pub frames: u64,
    pub tick: Tick,
    pub canvas: Option<Picture>,
    pub layer_previews: Vec<(Deck, Id, Picture)>,
    pub look_preview: Option<Picture>,
    pub sound: Features,
    pub moving: Moving,
    /// Oldest first.
    pub frame_times: VecDeque<FrameTime>,
    pub can_undo: bool,
    pub can_redo: bool,
    pub recording: Option<record::Status>,
    pub journal: Option<PathBuf>,
    /// The flash limiter has just held a flash back.
    pub limiting: bool,
    /// What is being given up to keep the frame rate.
    pub overload: Option<String>,
    /// How far a morph or a transition has come.
    pub fading: Option<f64>,
    /// By the name that stages use. A plugin that broke while it ran keeps its last good version.
    pub plugin_errors: Arc<HashMap<String, String>>,
    /// Cameras and streams that wait to be added to `Settings::allowed`.
    pub awaiting_permission: Vec<Medium>,
}

impl Status {
    fn before_first_frame(desk: Arc<Desk>) -> Self {
        Self {
            desk,
            frames: 0,
            tick: Tick::default(),
            canvas: None,
            layer_previews: Vec::new(),
            look_preview: None,
            sound: Features::silent(0.0),
            moving: Moving::new(),
            frame_times: VecDeque::new(),
            can_undo: false,
            can_redo: false,
            recording: None,
            journal: None,
            limiting: false,
            overload: None,
            fading: None,
            plugin_errors: Arc::default(),
            awaiting_permission: Vec::new(),
        }
    }
}

/// In milliseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameTime {
    /// The work of the engine's thread.
    pub cpu: f32,
    /// Until the GPU had finished too.
    pub busy: f32,
}

/// Only `start`, `wait_for_frame` and `finish` wait.
#[derive(Clone)]
pub struct Live {
    shared: Arc<Shared>,
    thread: Arc<Mutex<Option<JoinHandle<Result<()>>>>>,
}

struct Shared {
    gpu: Gpu,
    folders: Folders,
    inbox: Inbox,
    listener: Listener,
    controls: Controls,
    plugins: PluginService,
    desk: Arc<ArcSwap<Desk>>,
    settings: ArcSwap<Settings>,
    status: Mutex<Arc<Status>>,
    new_frame: Condvar,
    notices: Arc<Notices>,
    vsync: Vsync,
    wants_previews: AtomicBool,
    quitting: AtomicBool,
    ended: AtomicBool,
    crash: Mutex<Option<String>>,
}

impl Live {
    /// Returns once the opening look's plugins have loaded.
    pub fn start(gpu: Gpu, options: Options) -> Result<Self> {
        let runner = Runner::new(gpu, options)?;
        let shared = runner.shared.clone();
        let thread = thread::Builder::new().name("engine".into()).spawn(move || runner.run())?;
        Ok(Self { shared, thread: Arc::new(Mutex::new(Some(thread))) })
    }

    pub fn send(&self, command: Command) {
        if !self.shared.inbox.send(command) {
            self.tell(Notice::warning("commands are coming faster than frames, and one was dropped"));
        }
    }

    pub fn status(&self) -> Arc<Status> {
        self.shared.status.lock().clone()
    }

    /// The status once more than `seen` frames have been made, the show has ended, or time is up.
    pub fn wait_for_frame(&self, seen: u64, timeout: Duration) -> Arc<Status> {
        let mut status = self.shared.status.lock();
        self.shared.new_frame.wait_while_for(
            &mut status,
            |status| status.frames <= seen && !self.has_ended(),
            timeout,
        );
        status.clone()
    }

    /// The projector has just shown a frame. While these calls come, the engine ticks in step with them.
    pub fn vsync(&self) {
        self.shared.vsync.signal();
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.shared.settings.load_full()
    }

    /// The change takes effect with the next frame, and is saved.
    pub fn change_settings(&self, change: impl Fn(&mut Settings)) {
        self.shared.settings.rcu(|settings| {
            let mut settings = Settings::clone(settings);
            change(&mut settings);
            settings
        });
    }

    /// Whether anyone is looking at the previews of the layers and of the look off air.
    pub fn set_previews(&self, wanted: bool) {
        self.shared.wants_previews.store(wanted, Ordering::Relaxed);
    }

    /// Logs a notice, and keeps it for `take_notices`.
    pub fn tell(&self, notice: Notice) {
        self.shared.notices.tell(notice);
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        self.shared.notices.take()
    }

    pub fn gpu(&self) -> &Gpu {
        &self.shared.gpu
    }

    pub fn folders(&self) -> &Folders {
        &self.shared.folders
    }

    pub fn sound(&self) -> &Listener {
        &self.shared.listener
    }

    pub fn controls(&self) -> &Controls {
        &self.shared.controls
    }

    pub fn plugins(&self) -> &PluginService {
        &self.shared.plugins
    }

    /// No more frames will come: the duration is over, `finish` was called, or the engine crashed.
    pub fn has_ended(&self) -> bool {
        self.shared.ended.load(Ordering::Acquire)
    }

    /// Why the engine stopped, if it panicked or lost its GPU. The saved session is then resumable.
    pub fn crashed(&self) -> Option<String> {
        self.shared.crash.lock().clone()
    }

    /// Ends the show and waits until its files are whole. Fails if a recording that was asked for
    /// in the options did.
    pub fn finish(&self) -> Result<()> {
        self.shared.quitting.store(true, Ordering::Release);
        let thread = self.thread.lock().take();
        thread.map_or(Ok(()), |thread| {
            thread.join().unwrap_or_else(|_| Err(anyhow!("the engine failed as it ended")))
        })
    }
}
