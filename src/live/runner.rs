//! The engine's thread: one tick after another until the show ends.

use std::{
    collections::VecDeque,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Error, Result, bail};
use arc_swap::ArcSwap;
use parking_lot::Mutex;

use super::{
    FrameTime, GRAPH_FRAMES, Notices, Options, Session, Settings, Shared, Status, clerk::Clerk,
    loader::Loader, logbook::Logbook, overload::Overload, pace::Pace, suspects::Suspects, taping::Taping,
};
use crate::{
    control::Controls,
    engine::{Engine, Input},
    gpu::{Gpu, Picture},
    journal::Event,
    library::plugins::{PluginService, Plugins},
    notice::Notice,
    render,
    show::{Desk, History, Inbox, Show},
    sound::{Features, Listener},
    time::Tick,
};

/// The session and the settings on disk are at most this many seconds old, plus the time to write them.
const SAVE_SECONDS: f64 = 0.5;
const TIDY_SECONDS: f64 = 5.0;
/// The first frame waits this long for its plugins.
const OPENING_PATIENCE: Duration = Duration::from_secs(10);
/// Waiting inside wgpu would hold the device's lock against the windows, so the GPU is polled.
const POLL: Duration = Duration::from_micros(250);
/// A frame that takes this long will not end.
const GPU_PATIENCE: Duration = Duration::from_secs(30);

pub struct Runner {
    pub shared: Arc<Shared>,
    pub(super) engine: Engine,
    pub(super) history: History,
    pub(super) taping: Taping,
    pub(super) logbook: Logbook,
    pub(super) clerk: Clerk,
    /// What has reached the engine since the last frame.
    pub(super) events: Vec<Event>,
    pub(super) tick: Tick,
    pub(super) last_command: Instant,
    /// The mouse is holding a control.
    pub(super) is_held: bool,
    loader: Loader,
    overload: Overload,
    session: Session,
    duration: Option<Duration>,
    /// The settings that are in force, and what was last handed to the disk.
    settings: Arc<Settings>,
    saved_settings: Arc<Settings>,
    saved_show: Option<Show>,
    save_failed: Arc<AtomicBool>,
    next_save: f64,
    next_tidy: f64,
    frames: u64,
    frame_times: VecDeque<FrameTime>,
}

impl Runner {
    pub fn new(gpu: Gpu, options: Options) -> Result<Self> {
        let Options {
            folders,
            settings,
            show,
            session,
            commands,
            notices: opening,
            audio,
            record,
            journal,
            duration,
        } = options;
        let (settings, notices, inbox) = (Arc::new(settings), Arc::new(Notices::default()), Inbox::default());
        notices.tell_all(opening);
        let drawing = render::Options { plain: false, flash_limit: settings.flash_limit, live: true };
        let mut engine = Engine::new(gpu.clone(), show, drawing)?;
        engine.media.allow_only(&settings.allowed);
        let plugins = PluginService::start(Plugins::new(&folders, &settings.plugin_folders))?;
        let clerk = Clerk::start(notices.clone())?;
        let mut loader = Loader::new(plugins.clone(), Suspects::open(&session), notices.clone());
        let began = Instant::now();
        while !has_opening_plugins(&engine) && began.elapsed() < OPENING_PATIENCE && gpu.lost().is_none() {
            // These are in the journal's first checkpoint.
            loader.tend(&mut engine, &clerk, &mut Vec::new());
            thread::sleep(Duration::from_millis(1));
        }

        let listener = Listener::start(settings.sound.clone(), audio);
        let desk =
            Arc::new(ArcSwap::from_pointee(Desk { recording: record.is_some(), ..engine.desk().clone() }));
        let clock = listener.clone();
        let controls = Controls::start(
            inbox.clone(),
            desk.clone(),
            move |tempo| clock.steer(tempo),
            folders.clone(),
            settings.control.clone(),
        );
        commands.into_iter().for_each(|command| _ = inbox.send(command));
        let shared = Arc::new(Shared {
            status: Mutex::new(Arc::new(Status::before_first_frame(desk.load_full()))),
            settings: ArcSwap::new(settings.clone()),
            gpu,
            folders,
            inbox,
            listener,
            controls,
            plugins,
            desk,
            notices,
            new_frame: Default::default(),
            vsync: Default::default(),
            wants_previews: Default::default(),
            quitting: Default::default(),
            ended: Default::default(),
            crash: Default::default(),
        });
        journal.as_deref().map_or(Ok(()), crate::journal::remove)?;
        let mut taping = Taping::default();
        record.into_iter().for_each(|target| taping.prepare(target, engine.desk().show.canvas, &shared));
        Ok(Self {
            shared,
            engine,
            history: History::default(),
            taping,
            logbook: Logbook::new(journal),
            clerk,
            events: Vec::new(),
            tick: Tick::default(),
            last_command: Instant::now(),
            is_held: false,
            loader,
            overload: Overload::default(),
            session,
            duration,
            saved_settings: settings.clone(),
            settings,
            saved_show: None,
            save_failed: Arc::default(),
            next_save: 0.0,
            next_tidy: TIDY_SECONDS,
            frames: 0,
            frame_times: VecDeque::new(),
        })
    }

    pub fn run(mut self) -> Result<()> {
        let (shared, mut pace) = (self.shared.clone(), Pace::start());
        self.duration.into_iter().for_each(|duration| self.taping.end_by(pace.zero + duration));
        let played = panic::catch_unwind(AssertUnwindSafe(|| self.play(&mut pace)));
        let crash = played.map_or(Some("the engine panicked".into()), |played| {
            played.err().map(|error| format!("{error:#}"))
        });
        let end = self.taping.end();
        let crashed = crash.is_some();
        *shared.crash.lock() = crash;
        shared.ended.store(true, Ordering::Release);
        drop(shared.status.lock());
        shared.new_frame.notify_all();

        // Whatever was sent just before the end still counts as the performer's work.
        if !crashed {
            self.dispatch_all(end);
        }
        self.save_settings();
        self.clerk.hand(self.session.saving(self.engine.desk().show.clone(), !crashed));
        let recorded = self.taping.finish(end, &shared);
        shared.notices.tell_all(self.logbook.finish().err().map(Notice::error));
        shared.controls.stop();
        self.clerk.finish();
        recorded
    }

    fn play(&mut self, pace: &mut Pace) -> Result<()> {
        while !self.shared.quitting.load(Ordering::Acquire) {
            let tick = pace.next(self.settings.fps, &self.shared.vsync);
            let time = tick.map_or(pace.zero.elapsed().as_secs_f64(), |tick| tick.time);
            if self.frames > 0 && self.duration.is_some_and(|duration| time >= duration.as_secs_f64()) {
                break;
            }
            let Some(tick) = tick else { continue };
            let began = Instant::now();
            let (canvas, sound) = self.step(tick, pace.instant(tick.time));
            let cpu = began.elapsed();
            wait_for_gpu(&self.shared.gpu)?;
            let [cpu, busy] = [cpu, began.elapsed()].map(|time| time.as_secs_f32() * 1e3);
            self.frame_times.drain(..(self.frame_times.len() + 1).saturating_sub(GRAPH_FRAMES));
            self.frame_times.push_back(FrameTime { cpu, busy });
            // A software driver compiles on the cores that draw, and that passes by itself.
            if !self.engine.renderer.is_compiling() {
                let load = f64::from(busy) / 1e3 * self.settings.fps;
                self.overload.observe(
                    tick.time,
                    load,
                    self.settings.lower_resolution,
                    &mut self.engine.renderer,
                );
            }
            self.publish(canvas, sound);
            self.save();
            if tick.time >= self.next_tidy {
                self.next_tidy = tick.time + TIDY_SECONDS;
                self.clerk.hand(|| {
                    super::memory::give_back();
                    Ok(())
                });
            }
        }
        Ok(())
    }

    fn step(&mut self, tick: Tick, instant: Instant) -> (Picture, Features) {
        let (shared, now) = (self.shared.clone(), Instant::now());
        self.tick = tick;
        self.follow_settings();
        self.logbook.before_tick(tick.time, instant, &self.engine.performance, &shared, &self.clerk);
        self.dispatch_all(now);
        self.loader.tend(&mut self.engine, &self.clerk, &mut self.events);
        let previews = shared.wants_previews.load(Ordering::Relaxed);
        self.engine.renderer.set_previews(previews.then(|| self.overload.frames_between_previews()));

        let hold_launch = !self.engine.preload_launch();
        let input = Input { tick, sound: shared.listener.features(now), date: today(), hold_launch };
        let canvas = self.engine.step(&input);
        self.taping.capture(&canvas, instant, &shared);
        let events = std::mem::take(&mut self.events);
        if let Some(writer) = self.logbook.writer() {
            writer.after_tick(&input, events, &self.engine.performance);
        }
        shared.notices.tell_all(self.engine.take_notices());
        shared
            .notices
            .tell_all(shared.listener.take_notices().into_iter().chain(shared.controls.take_notices()));
        (canvas, input.sound)
    }

    fn follow_settings(&mut self) {
        let (shared, settings) = (&self.shared, self.shared.settings.load_full());
        if Arc::ptr_eq(&settings, &self.settings) {
            return;
        }
        let before = std::mem::replace(&mut self.settings, settings.clone());
        if settings.sound != before.sound {
            shared.listener.set_settings(settings.sound.clone());
        }
        if settings.plugin_folders != before.plugin_folders {
            shared.plugins.set_plugins(Plugins::new(&shared.folders, &settings.plugin_folders));
        }
        shared.controls.set_settings(settings.control.clone());
        self.engine.renderer.set_flash_limit(settings.flash_limit);
        self.engine.media.allow_only(&settings.allowed);
    }

    fn publish(&mut self, canvas: Picture, sound: Features) {
        self.frames += 1;
        let engine = &self.engine;
        let desk = Desk {
            bpm: sound.bpm.into(),
            recording: self.taping.is_on(),
            streaming: self.taping.is_streaming(),
            ..engine.desk().clone()
        };
        let status = Status {
            frames: self.frames,
            tick: self.tick,
            canvas: Some(canvas),
            layer_previews: engine.layer_previews(),
            look_preview: engine.renderer.look_preview(),
            sound,
            moving: engine.performance.moving.clone(),
            frame_times: self.frame_times.clone(),
            can_undo: self.history.can_undo(&desk.show),
            can_redo: self.history.can_redo(&desk.show),
            recording: self.taping.status(),
            journal: self.logbook.path(),
            limiting: engine.renderer.is_limiting(),
            overload: self.overload.message(),
            fading: engine.performance.fading(),
            plugin_errors: self.loader.errors.clone(),
            awaiting_permission: engine.media.awaiting_permission().cloned().collect(),
            desk: Arc::new(desk),
        };
        self.shared.desk.store(status.desk.clone());
        *self.shared.status.lock() = Arc::new(status);
        self.shared.new_frame.notify_all();
    }

    fn save(&mut self) {
        if self.tick.time < self.next_save || !self.clerk.is_idle() {
            return;
        }
        self.next_save = self.tick.time + SAVE_SECONDS;
        self.save_settings();
        let show = &self.engine.desk().show;
        let has_failed = self.save_failed.swap(false, Ordering::Relaxed);
        if has_failed || self.saved_show.as_ref().is_none_or(|saved| !saved.is_surely(show)) {
            let (save, failed) = (self.session.saving(show.clone(), false), self.save_failed.clone());
            self.clerk.hand(move || save().inspect_err(|_| failed.store(true, Ordering::Relaxed)));
            self.saved_show = Some(show.clone());
        }
    }

    fn save_settings(&mut self) {
        let settings = self.shared.settings.load_full();
        if settings != self.saved_settings {
            let before = std::mem::replace(&mut self.saved_settings, settings.clone());
            let path = Settings::path(&self.shared.folders);
            self.clerk.hand(move || settings.save_changes(&before, &path));
        }
    }
}

fn has_opening_plugins(engine: &Engine) -> bool {
    let desk = engine.desk();
    let looks = desk.show.looks_on_air();
    looks.flat_map(|look| look.stages()).all(|stage| desk.plugins.contains_key(&stage.plugin))
}

/// One frame at a time keeps the delay from a knob to the picture short on a slow GPU.
fn wait_for_gpu(gpu: &Gpu) -> Result<()> {
    let finished = gpu.finish_with(|waited| {
        thread::sleep(POLL.max(waited / 16));
        if waited < GPU_PATIENCE { Ok(()) } else { Err("the GPU has hung".into()) }
    });
    match gpu.lost() {
        Some(cause) => bail!("the GPU was lost: {cause}"),
        None => finished.map_err(Error::msg),
    }
}

fn today() -> [f32; 4] {
    let now = jiff::ZonedDateTime::now();
    let seconds = f32::from(now.hour()) * 3600.0
        + f32::from(now.minute()) * 60.0
        + f32::from(now.second())
        + f32::from(now.millisecond()) / 1e3;
    [now.year().into(), now.month().into(), now.day().into(), seconds]
}
