//! The control window: it feeds the panels, paints what they return, and keeps its own pace.

use std::{
    cell::RefCell,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use nannou::{
    App,
    frame::RawFrame,
    window::{Id, Window},
    winit::{
        dpi::{LogicalSize, PhysicalPosition, PhysicalSize},
        event::WindowEvent,
        window::{Theme, WindowBuilder},
    },
};
use nannou_egui::egui;

use super::{
    displays::Display,
    input::{self, Input},
    painter::Painter,
    panels::{Desktop, Message, Panels, Sheet},
    sketch,
    window::{self, Redraws},
};
use crate::{gpu::Gpu, live::Live, render::venue::Pipelines};

const SIZE: LogicalSize<f64> = LogicalSize::new(1440.0, 860.0);
const MIN_SIZE: LogicalSize<f64> = LogicalSize::new(320.0, 180.0);
/// The most of a small display that the window takes at first.
const MAX_SHARE: f64 = 0.92;
/// A little under a frame at 60 Hz, so that jitter does not make it skip one.
const FASTEST: Duration = Duration::from_millis(12);
/// The panels run at least this often, even when minimised.
const SLOWEST: Duration = Duration::from_millis(250);

pub struct Controls {
    pub id: Id,
    pub panels: Panels,
    input: Input,
    /// nannou's view gets the model read-only.
    painter: RefCell<Painter>,
    redraws: Redraws,
    pace: Pace,
    opened: Instant,
    /// Where the window was last seen, to open it there again.
    place: Option<PhysicalPosition<i32>>,
    size: PhysicalSize<u32>,
    is_occluded: bool,
    is_minimised: bool,
    title: String,
    cursor: egui::CursorIcon,
}

struct Pace {
    asked: Instant,
    /// The engine's frame when the panels were last asked for a sheet.
    frame: u64,
    repaint_after: Duration,
    step: Step,
    /// How long the last painting held up the event loop.
    cost: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Resting,
    Waiting,
    Ready,
    Painting(Instant),
}

impl Controls {
    /// The window alone, which shows black until [`Controls::new`] takes it.
    pub fn open_window(app: &App) -> Result<Id> {
        let size = app.primary_monitor().filter(|display| display.size().width > 1).map_or(SIZE, |display| {
            let room = display.size().to_logical::<f64>(display.scale_factor());
            LogicalSize::new(SIZE.width.min(room.width * MAX_SHARE), SIZE.height.min(room.height * MAX_SHARE))
        });
        build(app, WindowBuilder::new().with_inner_size(size))
    }

    pub fn new(id: Id, gpu: &Gpu, pipelines: &Arc<Pipelines>, live: &Live) -> Result<Self> {
        let now = Instant::now();
        let (repaint_after, cost) = (Duration::ZERO, Duration::ZERO);
        Ok(Self {
            id,
            panels: Panels::start(live.clone())?,
            input: Input::new(),
            painter: RefCell::new(Painter::new(gpu, pipelines)),
            redraws: Redraws::default(),
            pace: Pace { asked: now, frame: 0, repaint_after, step: Step::Resting, cost },
            opened: now,
            place: None,
            size: SIZE.to_physical(1.0),
            is_occluded: false,
            is_minimised: false,
            title: String::new(),
            cursor: egui::CursorIcon::Default,
        })
    }

    /// nannou destroys a window as soon as it is asked to close, so a change of mind needs a new one.
    pub fn reopen(&mut self, app: &App) -> Result<()> {
        let mut window = WindowBuilder::new().with_inner_size(self.size);
        if let Some(place) = self.place {
            window = window.with_position(place);
        }
        self.id = build(app, window)?;
        self.input.handle(&WindowEvent::Focused(false));
        (self.title, self.is_occluded, self.is_minimised) = (String::new(), false, false);
        Ok(())
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::Moved(place) => self.place = Some(*place),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                self.pace.repaint_after = Duration::ZERO
            }
            WindowEvent::Focused(true) => self.is_minimised = false,
            _ => {}
        }
        self.input.handle(event);
    }

    /// Learns what no event tells. It asks the window system, so it is not for every frame.
    pub fn survey(&mut self, window: &Window) {
        self.is_minimised = window.winit_window().is_minimized() == Some(true);
    }

    /// Moves the window to `refuge` if the projector is about to cover it.
    pub fn step_aside(&self, window: &Window, projector: &Display, refuge: &Display) {
        if window.current_monitor().is_some_and(|own| own.position() == projector.handle.position()) {
            window.set_fullscreen(false);
            window.set_outer_position_pixels(refuge.origin[0], refuge.origin[1]);
        }
    }

    /// Whether the panels should make a sheet now. The window rests `thrift` times as long as it
    /// last took to paint, which on a busy or slow GPU leaves the time to the show.
    pub fn is_due(&mut self, frame: u64, thrift: u32) -> bool {
        let Pace { asked, frame: shown, repaint_after, step, cost, .. } = &mut self.pace;
        if let Step::Painting(since) = *step {
            (*step, *cost) = (Step::Resting, since.elapsed());
        }
        let wait = if self.input.has_key() {
            Duration::ZERO
        } else if self.is_minimised || self.is_occluded {
            SLOWEST
        } else if self.input.is_pending() {
            FASTEST
        } else {
            let wanted = if frame == *shown { *repaint_after } else { Duration::ZERO };
            wanted.max(*cost * (1 + thrift)).clamp(FASTEST, SLOWEST)
        };
        *step == Step::Resting && asked.elapsed() >= wait
    }

    pub fn ask_for_sheet(&mut self, window: &Window, frame: u64, zoom: f32, desktop: Desktop) {
        let size = window::surface_size(window);
        self.size = PhysicalSize::new(size.width, size.height);
        let input = egui::RawInput {
            time: Some(self.opened.elapsed().as_secs_f64()),
            max_texture_side: Some(window.device().limits().max_texture_dimension_2d.min(4096) as usize),
            ..self.input.take(size, window.scale_factor() * zoom)
        };
        if self.panels.send(Message::Frame(input, desktop)) {
            (self.pace.asked, self.pace.frame, self.pace.step) = (Instant::now(), frame, Step::Waiting);
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.pace.step == Step::Waiting
    }

    pub fn accept(&mut self, window: &Window, sheet: Sheet) -> Result<(), String> {
        if sheet.title != self.title {
            window.set_title(&sheet.title);
            self.title.clone_from(&sheet.title);
        }
        if sheet.cursor != self.cursor {
            window.set_cursor_visible(sheet.cursor != egui::CursorIcon::None);
            window.set_cursor_icon(input::cursor(sheet.cursor));
            self.cursor = sheet.cursor;
        }
        self.pace.repaint_after = sheet.repaint_after;
        self.pace.step = if self.is_minimised || self.is_occluded { Step::Resting } else { Step::Ready };
        self.painter.get_mut().accept(sheet)
    }

    /// Asks for a redraw if a sheet is ready, and says whether one was.
    pub fn redraw(&mut self, window: &Window) -> bool {
        let is_ready = self.pace.step == Step::Ready;
        if is_ready {
            self.redraws.request(window);
            self.pace.step = Step::Painting(Instant::now());
        }
        is_ready
    }

    pub fn view(&self, window: &Window, frame: &RawFrame) {
        self.painter.borrow_mut().paint(frame, window::surface_size(window));
    }
}

fn build(app: &App, window: WindowBuilder) -> Result<Id> {
    // winit shows a window before it listens to it. If focus came between the two, Ctrl would not work.
    let window = window.with_visible(false).with_min_inner_size(MIN_SIZE).with_theme(Some(Theme::Dark));
    // Waiting for vsync would hold the device's lock, and with it the engine and the projector.
    let builder = window::builder(app, window, "virga", wgpu::PresentMode::AutoNoVsync)?;
    let builder = builder.raw_view(sketch::view).raw_event(sketch::controls_event);
    let id = builder.build().map_err(|cause| anyhow!("cannot open a window: {cause}"))?;
    app.window(id).inspect(|window| window.set_visible(true));
    Ok(id)
}
