//! The projector window: the canvas alone, over the whole of one display.

use std::{
    cell::RefCell,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use nannou::{
    App,
    frame::RawFrame,
    window::{Fullscreen, Id, Window},
    winit::{
        dpi::{PhysicalPosition, PhysicalSize},
        event::WindowEvent,
        window::WindowBuilder,
    },
};

use super::{
    awake::Awake,
    displays::Display,
    sketch,
    window::{self, Redraws},
};
use crate::{
    gpu::{Gpu, Picture, pending::pause_mapping},
    live::Live,
    notice::Notice,
    render::venue::{Pipelines, Venue, Viewer},
};

const TITLE: &str = "virga projector";
/// The share of a refresh that the engine gets for a new frame before the last one is shown again.
/// Waiting for vsync holds wgpu's device lock, so it must not begin while the engine is at work.
const ENGINES_SHARE: f64 = 0.75;

pub struct Projector {
    /// nannou cannot close a window, so one that is not wanted is hidden until it is again.
    id: Option<Id>,
    showing: Option<(Display, Awake)>,
    /// nannou's view gets the model read-only.
    viewer: RefCell<Viewer>,
    redraws: Redraws,
    /// When it last presented, and how many frames the engine had made by then.
    presented: Option<(Instant, u64)>,
    /// Without a graphics card, presenting copies pixels at once and tells nothing of the display.
    has_vsync: bool,
    is_occluded: bool,
}

impl Projector {
    pub fn new(gpu: &Gpu, pipelines: &Arc<Pipelines>) -> Self {
        let viewer = RefCell::new(Viewer::new(pipelines));
        let has_vsync = gpu.adapter.device_type != wgpu::DeviceType::Cpu;
        Self {
            id: None,
            showing: None,
            viewer,
            redraws: Redraws::default(),
            presented: None,
            has_vsync,
            is_occluded: false,
        }
    }

    /// The display that it is showing on.
    pub fn display(&self) -> Option<&Display> {
        self.showing.as_ref().map(|(display, _)| display)
    }

    /// Takes a step towards `display`, or towards being hidden. Window managers move a full screen
    /// window unreliably, so a move is one step to hide and one to show.
    pub fn place(&mut self, app: &App, display: Option<&Display>) -> Result<()> {
        if self.display() == display {
            return Ok(());
        }
        let window = self.id.and_then(|id| app.window(id));
        match (self.showing.take(), display, window) {
            (None, Some(display), Some(window)) => {
                window.set_outer_position_pixels(display.origin[0], display.origin[1]);
                window.set_inner_size_pixels(display.size.width, display.size.height);
                self.show(&window, display);
            }
            (None, Some(display), None) => {
                let id = build(app, display)?;
                self.id = Some(id);
                self.show(&*app.window(id).context("the projector window closed at once")?, display);
            }
            (_, _, Some(window)) => {
                window.set_fullscreen_with(None);
                window.set_visible(false);
            }
            (_, _, None) => {}
        }
        Ok(())
    }

    fn show(&mut self, window: &Window, display: &Display) {
        window.set_cursor_visible(false);
        window.set_visible(true);
        window.set_fullscreen_with(Some(Fullscreen::Borderless(Some(display.handle.clone()))));
        (self.presented, self.is_occluded) = (None, false);
        self.showing = Some((display.clone(), Awake::keep()));
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => (self.id, self.showing) = (None, None),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            WindowEvent::Resized(_) => self.presented = None,
            _ => {}
        }
    }

    pub fn take_notice(&self) -> Option<Notice> {
        self.showing.as_ref().and_then(|(_, awake)| awake.take_refusal())
    }

    /// Asks for a redraw if one is due, and says whether it did. A window that cannot be seen
    /// gets none: it may wait a whole second for its turn, and the engine with it.
    pub fn redraw(&mut self, app: &App, frame: u64) -> bool {
        let is_new = self.presented.is_none_or(|(_, shown)| shown != frame);
        let is_due = self.visible().is_some() && (is_new || self.time_to_spare().is_zero());
        let Some(window) = self.id.filter(|_| is_due).and_then(|id| app.window(id)) else { return false };
        self.redraws.request(&window);
        true
    }

    /// Call this in the turn after a redraw. Its refresh has just come, which is the engine's cue.
    pub fn presented(&mut self, live: &Live) {
        self.presented = Some((Instant::now(), live.status().frames));
        if self.has_vsync {
            live.vsync();
        }
    }

    /// How long until it must present again to stay in step with the display.
    pub fn time_to_spare(&self) -> Duration {
        let (Some(display), Some((at, _)), true) = (self.visible(), self.presented, self.has_vsync) else {
            return Duration::MAX;
        };
        display.refresh.mul_f64(ENGINES_SHARE).saturating_sub(at.elapsed())
    }

    fn visible(&self) -> Option<&Display> {
        self.display().filter(|_| !self.is_occluded)
    }

    /// Black with no canvas, and after any failure.
    pub fn view(&self, window: &Window, frame: &RawFrame, canvas: Option<&Picture>, venue: &Venue) {
        let size = window::surface_size(window);
        let draw = canvas.and_then(|canvas| self.viewer.borrow_mut().project(canvas, venue, size).ok());
        let mut encoder = frame.command_encoder();
        let mut pass = window::begin_pass(&mut encoder, frame);
        if let Some(draw) = &draw {
            draw.record(&mut pass);
        }
    }
}

fn build(app: &App, display: &Display) -> Result<Id> {
    let window = WindowBuilder::new()
        .with_decorations(false)
        .with_visible(false)
        .with_position(PhysicalPosition::<i32>::from(display.origin))
        .with_inner_size(PhysicalSize::new(display.size.width, display.size.height));
    let builder = window::builder(app, window, TITLE, wgpu::PresentMode::Fifo)?;
    let _pause = pause_mapping();
    let builder = builder.raw_view(sketch::view).raw_event(sketch::projector_event);
    builder.build().map_err(|cause| anyhow!("cannot open the projector window: {cause}"))
}
