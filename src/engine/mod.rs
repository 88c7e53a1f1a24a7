//! The step that makes a frame: live, offline, in a benchmark and in a test.
//!
//! Time, sound and commands are handed in. Nothing here reads a clock or a device, so the same
//! inputs always give the same frames.

mod motion;
mod offline;
mod performance;
mod voice;

pub use offline::Offline;
pub use performance::{Performance, Progress};

use std::{collections::HashMap, sync::Arc};

use anyhow::{Result, anyhow};

use crate::{
    gpu::{Gpu, Picture},
    media::{Media, Medium},
    notice::{self, Notice},
    param::Value,
    plugin::Program,
    render::{Options, Renderer},
    show::{Address, Command, Deck, Desk, Id, Show},
    sound::Features,
    time::Tick,
};

/// The linked parameters' values, with their modulation.
pub type Moving = HashMap<Address, Value>;

/// What the outside world adds to one frame, beside commands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    pub tick: Tick,
    pub sound: Features,
    /// Year, month, day, and seconds since midnight.
    pub date: [f32; 4],
    /// The pending look must wait, since its plugins or media are not ready.
    pub hold_launch: bool,
}

impl Input {
    /// Offline the date is fixed, so that a render can be repeated.
    pub fn at(tick: Tick, sound: Features) -> Self {
        Self { tick, sound, date: [2000.0, 1.0, 1.0, (tick.time % 86_400.0) as f32], hold_launch: false }
    }
}

pub struct Engine {
    pub performance: Performance,
    pub renderer: Renderer,
    pub media: Media,
    /// The media that are not opened, as a replay cannot open a camera.
    pub leaves_empty: Box<dyn Fn(&Medium) -> bool + Send>,
    told_of_limiter: bool,
}

impl Engine {
    pub fn new(gpu: Gpu, show: Show, options: Options) -> Result<Self> {
        let media = Media::new(gpu.clone(), options.live);
        let renderer = Renderer::new(gpu, options)?;
        renderer.check_canvas(show.canvas).map_err(|cause| anyhow!(cause))?;
        Ok(Self {
            performance: Performance::new(show),
            renderer,
            media,
            leaves_empty: Box::new(|_| false),
            told_of_limiter: false,
        })
    }

    pub fn desk(&self) -> &Desk {
        &self.performance.desk
    }

    /// Hands over a plugin, or the reason that there is none, under the name that stages use.
    pub fn install(&mut self, name: String, plugin: Result<Arc<Program>, String>) {
        Arc::make_mut(&mut self.performance.desk.plugins).insert(name, plugin);
    }

    /// Takes effect in the next step. On an error the show is as it was.
    pub fn apply(&mut self, command: Command) -> Result<()> {
        if let Command::Resize(size) = command {
            self.renderer.check_canvas(size).map_err(|cause| anyhow!(cause))?;
        }
        self.performance.apply(command)
    }

    /// Makes one frame. The GPU may still be drawing it when this returns.
    pub fn step(&mut self, input: &Input) -> Picture {
        let scene = self.performance.advance(input, &mut |key, medium, at| {
            if (self.leaves_empty)(medium) { None } else { self.media.picture(key, medium, at) }
        });
        let canvas = self.renderer.draw(&scene);
        self.media.sweep();
        canvas
    }

    /// Moves on as a step would, without drawing.
    pub fn skip(&mut self, input: &Input) {
        self.performance.advance(input, &mut |_, _, _| None);
    }

    /// Opens the pending look's media, and tells whether it can go on air without a gap.
    pub fn preload_launch(&mut self) -> bool {
        self.performance.rehearse(&mut |key, medium, at| self.media.preload(key, medium, at))
    }

    /// A small live picture of each layer, while the renderer is asked for previews.
    pub fn layer_previews(&self) -> Vec<(Deck, Id, Picture)> {
        let layers = self.performance.layer_keys();
        layers
            .filter_map(|(deck, id, key)| Some((deck, id.clone(), self.renderer.layer_preview(key)?)))
            .collect()
    }

    /// Offline, the first failure ends the job.
    pub fn fail_on_errors(&mut self) -> Result<()> {
        if self.renderer.is_limiting() && !std::mem::replace(&mut self.told_of_limiter, true) {
            tracing::warn!("the flash limiter is holding flashes back; --no-flash-limit switches it off");
        }
        notice::fail_on_errors(self.take_notices())
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        [self.renderer.take_notices(), self.media.take_notices()].concat()
    }
}
