//! The nannou sketch: model, update and view.
//!
//! This thread only presents. The engine and the panels have threads of their own, and the
//! projector comes first: the control window is painted in the gaps between its frames.

use std::{
    panic::{self, AssertUnwindSafe},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use nannou::{
    App, LoopMode,
    event::{LoopEvent, Update},
    frame::RawFrame,
    winit::event::{Event, WindowEvent},
};

use super::{
    controls::Controls,
    displays::{self, Display},
    input::Input,
    panels::{Desktop, Message, Reply},
    projector::Projector,
    restart::{self, Vital},
    run::{Mode, Plan, Run},
    ui::{self, Request},
    window,
};
use crate::{
    gpu::{
        self,
        pending::{Pause, pause_mapping},
    },
    notice::Notice,
    render::venue::{self, Pipelines, Venue},
};

/// The longest that the loop sleeps, and so the longest that a key waits to be seen.
const NAP: Duration = Duration::from_millis(4);
/// How often the displays are counted.
const SURVEY: Duration = Duration::from_millis(250);
/// How many times its own painting time the control window rests: alone, beside a projector, and
/// beside a projector whose frames run late.
const THRIFT: [u32; 3] = [1, 2, 6];

pub struct Model {
    /// First, so that a panic restarts virga before anything else is dropped.
    _vital: Vital,
    run: Run,
    /// None in a kiosk.
    controls: Option<Controls>,
    projector: Projector,
    projector_keys: Input,
    displays: Vec<Display>,
    surveyed: Option<Instant>,
    /// The projector's settings as last obeyed, and the display that they came to mean.
    wish: venue::Projector,
    chosen: Option<String>,
    /// The projector has just opened, and must not keep the keyboard from someone who is typing.
    lends_focus: bool,
    projected_last: bool,
    /// Any event may be a resize, which nannou acts on before it tells.
    reading_events: Option<Pause>,
}

/// Runs the sketch until the show ends.
pub fn open(plan: Plan) -> Result<()> {
    // winit, nannou and wgpu panic where there is no display, or none that the GPU can draw on.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let sketch = nannou::app::Builder::new_async(move |app| {
        let model = model(app, plan, || panic::set_hook(usual_hook));
        Box::new(std::future::ready(model.unwrap_or_else(|error| leave(Err(error)))))
    });
    let sketch = sketch.backends(gpu::BACKENDS).event(turn).exit(|_, model| leave(model.finish()));
    panic::catch_unwind(AssertUnwindSafe(|| sketch.run())).or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let failure = match cause.unwrap_or_default() {
            cause if cause.contains("Failed to initialize") => anyhow!(window::NO_DISPLAY),
            cause => anyhow!("cannot open a window ({cause}). `virga doctor` checks the GPU and the display"),
        };
        panic.downcast::<Result<()>>().map_or(Err(failure), |outcome| *outcome)
    })
}

/// winit's loop ends the process rather than return, so the outcome unwinds out of it.
fn leave(outcome: Result<()>) -> ! {
    panic::resume_unwind(Box::new(outcome))
}

fn model(app: &App, plan: Plan, on_ready: impl FnOnce()) -> Result<Model> {
    app.set_exit_on_escape(false);
    app.set_fullscreen_on_shortcut(false);
    let gpu = window::borrow_gpu(app)?;
    let pipelines = Pipelines::new(&gpu, window::FORMAT).map_err(anyhow::Error::msg)?;
    let window = (plan.mode == Mode::Controls).then(|| Controls::open_window(app)).transpose()?;
    on_ready();

    let run = Run::start(gpu.clone(), plan)?;
    let mut model = Model {
        _vital: Vital,
        controls: window.map(|id| Controls::new(id, &gpu, &pipelines, &run.live)).transpose()?,
        run,
        projector: Projector::new(&gpu, &pipelines),
        projector_keys: Input::new(),
        displays: Vec::new(),
        surveyed: None,
        wish: venue::Projector::default(),
        chosen: None,
        lends_focus: false,
        projected_last: false,
        reading_events: None,
    };
    if model.controls.is_none() {
        model.survey(app)?;
        anyhow::ensure!(app.window_count() > 0, "--kiosk needs a display, and none is connected");
    }
    Ok(model)
}

/// The parts of a turn of the event loop.
enum Turn {
    Begun,
    EventsRead,
    Drawn,
}

impl LoopEvent for Turn {
    fn from_winit_event<T>(event: &Event<T>, _: &App) -> Option<Self> {
        match event {
            Event::NewEvents(_) => Some(Self::Begun),
            Event::MainEventsCleared => Some(Self::EventsRead),
            Event::RedrawEventsCleared => Some(Self::Drawn),
            _ => None,
        }
    }
}

impl From<Update> for Turn {
    fn from(_: Update) -> Self {
        Self::Begun
    }
}

/// nannou's own update redraws every window, hidden or not, and a loop that waits can lose its
/// wake-up for good. So its update is off during a turn, and it is told to poll between turns.
fn turn(app: &App, model: &mut Model, turn: Turn) {
    match turn {
        Turn::Begun => {
            app.set_loop_mode(LoopMode::loop_ntimes(0));
            model.reading_events.get_or_insert_with(pause_mapping);
        }
        Turn::EventsRead => {
            model.reading_events = None;
            update(app, model);
        }
        Turn::Drawn => app.set_loop_mode(LoopMode::refresh_sync()),
    }
}

fn update(app: &App, model: &mut Model) {
    let has_projected = std::mem::take(&mut model.projected_last);
    if has_projected {
        model.projector.presented(&model.run.live);
    }
    if model.run.is_over() || !model.obey_panels(app) {
        return app.quit();
    }
    let is_stale = model.surveyed.is_none_or(|at| at.elapsed() > SURVEY);
    if (is_stale || model.wish != model.run.live.settings().projector)
        && let Err(error) = model.survey(app)
    {
        model.set_projector_open(false);
        model.run.live.tell(Notice::error(error));
    }

    let frame = model.run.live.status().frames;
    model.feed_panels(app, frame);
    // One window a turn. After the projector's, the engine is busy with the next frame anyway.
    if has_projected && model.redraw_controls(app) {
        return;
    }
    model.projected_last = model.projector.redraw(app, frame);
    if !model.projected_last && !model.redraw_controls(app) {
        let is_waiting = model.controls.as_ref().is_some_and(Controls::is_waiting);
        model.run.live.wait_for_frame(
            frame,
            model.projector.time_to_spare().min(if is_waiting { NAP / 4 } else { NAP }),
        );
    }
}

pub fn view(app: &App, model: &Model, frame: RawFrame) {
    let Some(window) = app.window(frame.window_id()) else { return };
    if let Some(controls) = model.controls.as_ref().filter(|controls| controls.id == window.id()) {
        return controls.view(&window, &frame);
    }
    let live = &model.run.live;
    let (status, settings) = (live.status(), live.settings());
    let venue =
        Venue { test_card: settings.venue.test_card && !status.desk.show.locked, ..settings.venue.clone() };
    // A blackout is black, whatever the black level or the test card say.
    let canvas = status.canvas.as_ref().filter(|_| !status.desk.show.master.blackout);
    model.projector.view(&window, &frame, canvas, &venue);
}

pub fn controls_event(app: &App, model: &mut Model, event: &WindowEvent) {
    let Some(controls) = &mut model.controls else { return };
    if *event != WindowEvent::CloseRequested {
        return controls.handle(event);
    }
    let is_on_air = model.projector.display().is_some() || model.run.live.status().desk.recording;
    if !is_on_air {
        return app.quit();
    }
    model.reading_events.get_or_insert_with(pause_mapping);
    match controls.reopen(app) {
        Ok(()) => _ = controls.panels.send(Message::AskToQuit),
        Err(error) => restart::now(&format!("{error:#}")),
    }
}

pub fn projector_event(app: &App, model: &mut Model, event: &WindowEvent) {
    model.projector.handle(event);
    // A kiosk stands among the public, and answers no key.
    let Some(controls) = &model.controls else { return };
    model.projector_keys.handle(event);
    match event {
        // A window manager moves the window when its display goes.
        WindowEvent::Moved(_) | WindowEvent::Resized(_) => model.surveyed = None,
        WindowEvent::Focused(true) if std::mem::take(&mut model.lends_focus) => {
            app.window(controls.id).inspect(|window| window.winit_window().focus_window());
        }
        WindowEvent::CloseRequested => {
            model.projector_keys.handle(&WindowEvent::Focused(false));
            model.set_projector_open(false);
        }
        _ => {}
    }
    for event in model.projector_keys.take_keys() {
        controls.panels.send(Message::FromProjector(event));
    }
}

impl Model {
    /// Takes what the panels have sent. False once they ask to quit.
    fn obey_panels(&mut self, app: &App) -> bool {
        while let Some(controls) = &mut self.controls
            && let Some(window) = app.window(controls.id)
            && let Ok(reply) = controls.panels.replies.try_recv()
        {
            match reply {
                Reply::Sheet(sheet) => {
                    controls.accept(&window, sheet).unwrap_or_else(|cause| restart::now(&cause))
                }
                Reply::Request(Request::Quit) => return false,
                Reply::Request(Request::Fullscreen(is_on)) => window.set_fullscreen(is_on),
                Reply::Request(Request::Projector(is_open)) => self.set_projector_open(is_open),
            }
        }
        true
    }

    fn feed_panels(&mut self, app: &App, frame: u64) {
        let Some(controls) = &mut self.controls else { return };
        let projector = match self.projector.display() {
            Some(display) => ui::Projector::Open { size: display.size },
            None if self.wish.open => ui::Projector::Waiting,
            None => ui::Projector::Closed,
        };
        let load = self
            .projector
            .display()
            .map_or(0, |_| 1 + usize::from(self.run.live.status().overload.is_some()));
        if let Some(window) = app.window(controls.id).filter(|_| controls.is_due(frame, THRIFT[load])) {
            let zoom = self.run.live.settings().ui_scale.clamp(0.5, 3.0);
            let listed = |display: &Display| ui::Display { name: display.name.clone(), size: display.size };
            let displays = self.displays.iter().map(listed).collect();
            let desktop = Desktop { displays, projector, is_fullscreen: window.is_fullscreen() };
            controls.ask_for_sheet(&window, frame, zoom, desktop);
        }
    }

    fn redraw_controls(&mut self, app: &App) -> bool {
        self.controls
            .as_mut()
            .is_some_and(|controls| app.window(controls.id).is_some_and(|window| controls.redraw(&window)))
    }

    /// Counts the displays, and puts the projector where it belongs among them.
    fn survey(&mut self, app: &App) -> Result<()> {
        (self.displays, self.surveyed) = (displays::connected(app), Some(Instant::now()));
        let wish = self.run.live.settings().projector.clone();
        if wish != self.wish {
            (self.chosen, self.wish) = (wish.display.clone(), wish);
        }
        if let Some(notice) = self.projector.take_notice() {
            self.run.live.tell(notice);
        }
        let found = displays::for_projector(&self.displays, self.chosen.as_deref());
        let Some(controls) = &mut self.controls else {
            return self.projector.place(app, found.or(self.displays.first()));
        };

        let target = found.filter(|_| self.wish.open);
        let is_opening = target.is_some() && self.projector.display().is_none();
        self.projector.place(app, target)?;
        let Some(window) = app.window(controls.id) else { return Ok(()) };
        controls.survey(&window);
        if let Some(target) = target.filter(|_| is_opening) {
            self.chosen = Some(target.name.clone());
            let refuge = self.displays.iter().find(|display| !display.overlaps(target));
            self.lends_focus = refuge.is_some() && window.winit_window().has_focus();
            if let Some(refuge) = refuge {
                controls.step_aside(&window, target, refuge);
            }
        }
        Ok(())
    }

    fn set_projector_open(&self, open: bool) {
        self.run.live.change_settings(|settings| settings.projector.open = open);
    }

    fn finish(self) -> Result<()> {
        drop(self.reading_events);
        self.run.finish()
    }
}
