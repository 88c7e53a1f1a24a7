//! Draws one scene after another.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    task::Poll,
};

use super::{
    Key, Scene,
    draws::Encoder,
    flash::Limiter,
    plan::Planner,
    store::{Deck, MASTER, Place, Purpose},
};
use crate::{
    gpu::{Gpu, Picture},
    notice::Notice,
    param::Size,
    plugin::Program,
};

/// The largest side of a canvas on any device.
pub const MAX_CANVAS_SIDE: u32 = 16_384;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// One full-size pass for each stage and each blend, with nothing skipped, kept or joined.
    pub plain: bool,
    pub flash_limit: bool,
    /// Never waits for a compiler, and may lower a stage's resolution when asked to.
    pub live: bool,
}

pub struct Renderer {
    gpu: Gpu,
    options: Options,
    planner: Planner,
    encoder: Encoder,
    /// Live it is always there, so that switching it on waits for no compiler.
    limiter: Option<Limiter>,
    canvas: Picture,
    /// The id and revision that the canvas came with.
    shown: (u64, u64),
    passes: usize,
    preview_interval: Option<u32>,
    frames_to_preview: u32,
    /// The last failure of a whole frame, which is named once.
    failure: Option<String>,
}

impl Renderer {
    pub fn new(gpu: Gpu, options: Options) -> anyhow::Result<Self> {
        let parts = gpu.catch(|| Planner::new(&gpu, options).map(|planner| (planner, Encoder::new(&gpu))));
        let (planner, encoder) =
            parts.flatten().map_err(|cause| anyhow::anyhow!("the GPU cannot draw: {cause}"))?;
        Ok(Self {
            limiter: (options.live.then(|| Limiter::new(&gpu)).transpose()).map_err(anyhow::Error::msg)?,
            canvas: Picture::new(&gpu, Size::new(1, 1), Picture::FORMAT),
            gpu,
            options,
            planner,
            encoder,
            shown: (u64::MAX, 0),
            passes: 0,
            preview_interval: None,
            frames_to_preview: 0,
            failure: None,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Refuses a canvas that the device cannot take.
    pub fn check_canvas(&self, size: Size) -> Result<(), String> {
        let most = self.gpu.largest_side().min(MAX_CANVAS_SIDE);
        if [size.width, size.height].iter().all(|side| (1..=most).contains(side)) {
            return Ok(());
        }
        Err(format!(
            "a canvas of {size} cannot be drawn: on this GPU each side must be from 1 to {most} pixels"
        ))
    }

    /// Builds a program's pipelines: in the background when live, and at once otherwise.
    pub fn prepare(&mut self, program: &Arc<Program>) -> Poll<Result<(), String>> {
        self.planner.store.spares.iter_mut().for_each(|spares| spares.expect(program));
        self.planner.prepare(program)
    }

    /// Whether pipelines are being built in the background. Late frames may then be no overload.
    pub fn is_compiling(&mut self) -> bool {
        self.planner.pipelines.is_building()
    }

    /// Draws a frame in one submit, and returns the canvas: RGBA8, bottom row first.
    ///
    /// The texture may differ from frame to frame, and the revision rises whenever the picture does.
    /// If no frame can be drawn, this is the last one, and a notice says why.
    pub fn draw(&mut self, scene: &Scene) -> Picture {
        let gpu = self.gpu.clone();
        let drawn = match gpu.lost() {
            Some(cause) => Err(format!("the GPU was lost: {cause}")),
            None => self.check_canvas(scene.size).and_then(|()| {
                // Planning notes what each texture will hold, which is untrue if the frame then fails.
                (gpu.catch(|| self.frame(scene)).flatten())
                    .inspect_err(|_| {
                        self.planner.sweep(|_, _| false);
                        self.planner.store.spares.iter_mut().for_each(|spares| spares.discard());
                    })
                    .map_err(|cause| format!("the GPU could not draw a frame: {cause}"))
            }),
        };
        match drawn {
            Ok(picture) => {
                let shown = (picture.id(), picture.revision);
                let revision = self.canvas.revision + u64::from(shown != self.shown);
                (self.canvas, self.shown, self.failure) = (picture, shown, None);
                self.canvas.revision = revision;
            }
            Err(cause) if self.failure.is_none() => {
                self.planner.notices.push(Notice::error(&cause));
                self.failure = Some(cause);
            }
            Err(_) => {}
        }
        self.sweep(scene);
        self.canvas.clone()
    }

    fn frame(&mut self, scene: &Scene) -> Result<Picture, String> {
        let with_previews = self.preview_interval.is_some() && self.frames_to_preview == 0;
        self.frames_to_preview =
            self.frames_to_preview.checked_sub(1).unwrap_or(self.preview_interval.unwrap_or(1) - 1);
        if self.options.flash_limit && self.limiter.is_none() {
            self.limiter = Some(Limiter::new(&self.gpu)?);
        }
        let mut limiter = self.limiter.as_mut().filter(|_| self.options.flash_limit);
        let wanted = limiter.as_mut().map(|limiter| limiter.target(scene.size));
        let (draws, mut canvas) = self.planner.plan(scene, with_previews, wanted);
        self.passes = draws.len();

        let mut commands = self.gpu.device().create_command_encoder(&Default::default());
        self.planner
            .store
            .spares
            .iter_mut()
            .for_each(|spares| spares.tend(&self.gpu, scene.size, &mut commands));
        let offsets = self.encoder.upload(&draws);
        let encode =
            |commands: &mut _, index: usize| self.encoder.encode(commands, &draws[index], offsets[index]);
        let is_timed = self.planner.load.encode(&mut commands, &draws, encode);
        if let Some(limiter) = &mut limiter {
            canvas = limiter.limit(&mut commands, &canvas, scene.time, scene.brightness <= 0.0);
        }
        self.gpu.queue().submit([commands.finish()]);
        if let Some(limiter) = limiter {
            limiter.submitted();
        }
        if is_timed {
            self.planner.load.submitted(&draws);
        }
        Ok(canvas)
    }

    /// Frees what has left the scene.
    fn sweep(&mut self, scene: &Scene) {
        let layers = || scene.layers_on_air().chain(scene.preview.iter().flatten());
        let stages = (layers().flat_map(|layer| &layer.chain))
            .chain(scene.transitions().map(|transition| &transition.stage))
            .chain(&scene.master);
        let ids: HashMap<_, _> = stages.map(|stage| (stage.key, Arc::clone(&stage.id))).collect();
        let layers: HashSet<_> = layers().map(|layer| layer.key).collect();
        let has_previews = self.preview_interval.is_some();
        self.planner.sweep(|deck, key| {
            (deck == Deck::Air || has_previews)
                && (key == MASTER || layers.contains(&key) || ids.contains_key(&key))
        });
        if scene.preview.is_none() {
            self.planner.store.remove(preview_place(MASTER));
        }
        self.planner.load.follow(ids);
        self.encoder.sweep();
    }

    /// Each failure since the last call, once.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        if let Some(error) = self.gpu.take_stray_error() {
            self.planner.notices.push(Notice::error(format!("the GPU reported an error: {error}")));
        }
        std::mem::take(&mut self.planner.notices)
    }

    pub fn set_flash_limit(&mut self, on: bool) {
        self.options.flash_limit = on;
    }

    /// Whether the flash limiter has held a frame back lately.
    pub fn is_limiting(&self) -> bool {
        self.options.flash_limit && self.limiter.as_ref().is_some_and(Limiter::acted)
    }

    /// Draws the previews on one frame in every so many, or never.
    pub fn set_previews(&mut self, every: Option<u32>) {
        self.preview_interval = every.map(|frames| frames.max(1));
        self.frames_to_preview = self.frames_to_preview.min(self.preview_interval.unwrap_or(1) - 1);
    }

    /// A small picture of a layer before its opacity. Its texture stays while the layer does.
    pub fn layer_preview(&self, layer: Key) -> Option<Picture> {
        self.planner.store.picture(preview_place(layer)).cloned()
    }

    /// A small picture of the look off air.
    pub fn look_preview(&self) -> Option<Picture> {
        self.layer_preview(MASTER)
    }

    /// Halves the pixels of the heaviest stage and returns its id, if that would help. Only live.
    pub fn shed(&mut self) -> Option<Arc<str>> {
        self.options.live.then(|| self.planner.load.shed())?
    }

    /// Takes the latest [`Renderer::shed`] back, and returns that stage's id.
    pub fn restore(&mut self) -> Option<Arc<str>> {
        self.planner.load.restore()
    }

    /// How many passes the last frame took, without the flash limiter's.
    pub fn passes(&self) -> usize {
        self.passes
    }

    /// The GPU memory that the stages' and layers' textures take.
    pub fn texture_bytes(&self) -> u64 {
        self.planner.store.bytes()
    }
}

fn preview_place(owner: Key) -> Place {
    Place { deck: Deck::Preview, owner, purpose: Purpose::Shown }
}
