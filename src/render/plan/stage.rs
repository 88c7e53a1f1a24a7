//! Runs one plugin: its images, its targets and its passes.

use std::{sync::Arc, task::Poll};

use wgpu::TextureFormat;

use super::Plan;
use crate::{
    gpu::Picture,
    param::Size,
    plugin::{Feed, Pass, Program, Target, wgsl::is_joinable},
    render::{
        Image, Key, StageScene,
        draws::Draw,
        formula::{Formula, Step, fingerprint, is_plain},
        job::{Formats, Job},
        joined::{Operation, rounded},
        sound::sound_row,
        store::{Deck, Place, Purpose},
        uniforms::{self, Surroundings, aligned, placement},
    },
};

/// A reduced picture's texture has half the canvas's sides, or this if the canvas allows. Only a
/// corner of it is drawn, so a parameter that changes the size allocates nothing.
const LEAST_REDUCED_SIDE: u32 = 768;
/// The corner grows in steps, so that its texels stand still under a small change.
const REDUCED_STEP: u32 = 16;

/// The newest picture of each persistent target.
#[derive(Default)]
pub struct Feedback {
    version: u64,
    targets: Vec<Option<Picture>>,
}

/// Where one pass draws.
struct Output {
    purpose: Purpose,
    size: Size,
    format: TextureFormat,
    corner: Option<Size>,
    /// What the shader takes for its size.
    render_size: Size,
}

/// The pipelines that a program cannot run without.
pub fn jobs(program: &Arc<Program>, formats: Formats) -> Vec<Job> {
    if is_joinable(program) {
        return vec![Job::Joined(rounded([Operation::Sample, Operation::Shade(Arc::clone(program))]))];
    }
    let passes = program.passes.iter().map(|pass| format(target(program, pass), formats)).enumerate();
    let reduced = is_reducible(program).then_some((program.passes.len() - 1, formats.reduced));
    passes
        .chain(reduced)
        .map(|(index, format)| Job::Pass { program: Arc::clone(program), index, format })
        .collect()
}

fn target<'a>(program: &'a Program, pass: &Pass) -> Option<&'a Target> {
    pass.target.map(|index| &program.targets[index])
}

fn format(target: Option<&Target>, formats: Formats) -> TextureFormat {
    if target.is_some_and(|target| target.float) { formats.float } else { Picture::FORMAT }
}

fn is_reducible(program: &Program) -> bool {
    program.detail.is_some()
        && program.source.is_wgsl()
        && program.passes.last().is_some_and(|pass| pass.target.is_none())
}

impl Plan<'_> {
    /// Whether the stage has its pipelines and its textures.
    pub(super) fn ready(&mut self, stage: &StageScene) -> Poll<Result<(), String>> {
        let program = &stage.program;
        std::task::ready!(self.kept.prepare(program))?;
        if is_joinable(program) {
            return Poll::Ready(Ok(()));
        }
        let mut wanted = Vec::new();
        for (index, pass) in program.passes.iter().enumerate() {
            let sides = 1 + usize::from(target(program, pass).is_some_and(|target| target.persistent));
            for side in [false, true].into_iter().take(sides) {
                let output = self.output(stage, index, side);
                wanted.push((self.place(stage.key, output.purpose), output.size, output.format));
            }
        }
        Poll::Ready(self.kept.store.reserve(&wanted))
    }

    /// Runs a stage that is ready. `layer` is the one that it belongs to, and `end` is for a transition.
    pub(super) fn stage(
        &mut self,
        stage: &StageScene,
        layer: Option<Key>,
        incoming: Formula,
        end: &Formula,
    ) -> Formula {
        if let Some(formula) = self.as_is(stage) {
            return formula;
        }
        let program = &stage.program;
        let takes = |image: &Image| matches!(image, Image::Incoming | Image::End);
        let opaque = program.opaque.as_ref().is_some_and(|opaque| opaque.is_true(self.size, &stage.values))
            && (incoming.opaque || !stage.images.iter().any(takes));
        let mut formula = if is_joinable(program) {
            let incoming = match stage.images[0] {
                Image::Incoming => incoming,
                _ => Formula::read(self.image(stage, 0, layer, &incoming, end).0, None),
            };
            self.shade(stage, incoming)
        } else {
            let images = (0..stage.images.len())
                .map(|index| self.image(stage, index, layer, &incoming, end))
                .collect();
            self.passes(stage, images)
        };
        formula.opaque = opaque;
        formula
    }

    /// A clip of the canvas's size needs no fitting, and so no pass.
    fn as_is(&self, stage: &StageScene) -> Option<Formula> {
        let index = stage.program.images.iter().position(|image| image.as_is)?;
        let Image::Picture(picture) = &stage.images[index] else { return None };
        let mut formula = Formula::read(picture.clone(), None);
        formula.opaque = picture.opaque;
        (is_plain(picture, self.size) && !self.is_plain()).then_some(formula)
    }

    fn shade(&mut self, stage: &StageScene, mut incoming: Formula) -> Formula {
        let block = self.block(stage, 0, self.size, &[self.size], placement(self.size));
        if !incoming.has_room_for(&[Step::Shade(Arc::clone(&stage.program), block.as_slice().into())]) {
            incoming = self.flatten(incoming, stage.key, Purpose::Input(0));
        }
        let formula = incoming.shade(&stage.program, block);
        if self.is_plain() { self.flatten(formula, stage.key, Purpose::Output) } else { formula }
    }

    /// An image input's picture, and the size that the shader is told.
    fn image(
        &mut self,
        stage: &StageScene,
        index: usize,
        layer: Option<Key>,
        incoming: &Formula,
        end: &Formula,
    ) -> (Picture, Size) {
        let (size, place) = (self.stage_size(stage), self.place(stage.key, Purpose::Input(index)));
        let formula = match &stage.images[index] {
            Image::Incoming => incoming,
            Image::End => end,
            Image::Layer(key) => &self.feed(*key, layer),
            Image::Empty => &Formula::clear(),
            Image::Picture(picture) => return (picture.clone(), picture.size()),
            Image::Waveform | Image::Spectrum => return self.sound(&stage.program.images[index].feed, place),
        };
        let is_read = stage.program.passes.iter().any(|pass| pass.reads[index]);
        let is_empty = !is_read || (formula.is_clear() && !self.is_plain());
        (if is_empty { self.kept.empty.clone() } else { self.picture(formula, size, place) }, size)
    }

    fn sound(&mut self, feed: &Feed, place: Place) -> (Picture, Size) {
        let row = sound_row(&self.scene.sound, feed);
        let size = Size::new(row.len() as u32, 1);
        let slot = self.kept.store.slot(place, size, Picture::FORMAT);
        if !slot.holds(Some(fingerprint(&row))) {
            slot.picture.write(&self.kept.gpu, row.as_flattened());
        }
        (slot.picture.clone(), size)
    }

    fn passes(&mut self, stage: &StageScene, images: Vec<(Picture, Size)>) -> Formula {
        let (program, first_target) = (&stage.program, images.len());
        let (mut pictures, mut sizes): (Vec<_>, Vec<_>) = images.into_iter().unzip();
        let feedback = self.kept.feedback.entry((self.deck, stage.key)).or_default();
        if stage.reset || feedback.version != program.version {
            *feedback = Feedback { version: program.version, targets: vec![None; program.targets.len()] };
        }
        // After a resize, a target's old picture stands in at the new size, which rescales it.
        pictures
            .extend(feedback.targets.iter().map(|kept| kept.as_ref().unwrap_or(&self.kept.empty).clone()));
        sizes.extend(
            program.targets.iter().map(|target| target.extent.size(self.stage_size(stage), &stage.values)),
        );
        let kept = pictures[first_target..].to_vec();

        let mut result = Formula::clear();
        for (index, pass) in program.passes.iter().enumerate() {
            let first_side =
                self.kept.store.picture(self.place(stage.key, Purpose::Pass { index, side: false }));
            let side =
                pass.target.zip(first_side).is_some_and(|(target, first)| kept[target].id() == first.id());
            let output = self.output(stage, index, side);
            let textures = pictures.iter().zip(&pass.reads).filter(|(_, reads)| **reads);
            let textures = textures.map(|(picture, _)| picture.clone()).collect();
            let picture = self.draw(stage, index, &output, textures, &sizes);
            if let Some(target) = pass.target {
                pictures[first_target + target] = picture.clone();
            }
            result = Formula::read(picture, output.corner);
        }
        if !stage.paused {
            let newest = pictures.drain(first_target..).zip(&program.targets);
            let targets = newest.map(|(picture, target)| target.persistent.then_some(picture)).collect();
            self.kept.feedback.insert((self.deck, stage.key), Feedback { version: program.version, targets });
        }
        result
    }

    /// Draws one pass, unless its texture holds that picture already.
    fn draw(
        &mut self,
        stage: &StageScene,
        index: usize,
        output: &Output,
        textures: Vec<Picture>,
        sizes: &[Size],
    ) -> Picture {
        let &Output { purpose, size, format, corner, render_size } = output;
        let placed = corner.map_or(placement(size), |corner| aligned(corner, render_size, render_size));
        let block = self.block(stage, index, render_size, sizes, placed);
        let job = Job::Pass { program: Arc::clone(&stage.program), index, format };
        let revisions: Vec<_> = textures.iter().map(|picture| (picture.id(), picture.revision)).collect();
        let content = (!self.is_plain()).then(|| fingerprint((job.key(), &block, revisions)));
        let Poll::Ready(Ok(pipeline)) = self.kept.pipelines.need(job) else { return self.kept.empty.clone() };
        let place = self.place(stage.key, purpose);
        let slot = self.kept.store.slot(place, size, format);
        if !slot.holds(content) {
            let stage = (self.deck == Deck::Air && corner.is_none()).then_some(stage.key);
            self.draws.push(Draw { pipeline, block, textures, target: slot.picture.clone(), corner, stage });
        }
        slot.picture.clone()
    }

    fn block(
        &self,
        stage: &StageScene,
        pass: usize,
        render_size: Size,
        texture_sizes: &[Size],
        placement: [f32; 4],
    ) -> Vec<u8> {
        let (beat, date) = (self.scene.sound.beat, self.scene.date);
        uniforms::block(stage, &Surroundings { render_size, pass, texture_sizes, placement, beat, date })
    }

    fn output(&self, stage: &StageScene, index: usize, side: bool) -> Output {
        let (program, canvas) = (&stage.program, self.stage_size(stage));
        if index + 1 == program.passes.len()
            && let Some((size, corner)) = self.reduced(stage)
        {
            let (purpose, format) = (Purpose::Reduced, self.kept.formats.reduced);
            return Output { purpose, size, format, corner: Some(corner), render_size: self.size };
        }
        let target = target(program, &program.passes[index]);
        let size = target.map_or(canvas, |target| target.extent.size(canvas, &stage.values));
        let format = format(target, self.kept.formats);
        Output { purpose: Purpose::Pass { index, side }, size, format, corner: None, render_size: size }
    }

    /// The size of the texture and of its corner, where the stage's detail is worth drawing small.
    fn reduced(&self, stage: &StageScene) -> Option<(Size, Size)> {
        let detail =
            stage.program.detail.as_ref().filter(|_| !self.is_plain() && is_reducible(&stage.program))?;
        let (canvas, needed) = (self.size, detail.size(self.size, &stage.values));
        let side = |canvas: u32, needed: u32| {
            let room = canvas.min(LEAST_REDUCED_SIDE.max(canvas / 2));
            let used = needed.min(canvas).next_multiple_of(REDUCED_STEP).min(canvas);
            (used <= room).then_some((room, used))
        };
        let (width, height) = (side(canvas.width, needed.width)?, side(canvas.height, needed.height)?);
        let corner = Size::new(width.1, height.1);
        (2 * corner.pixels() <= canvas.pixels()).then_some((Size::new(width.0, height.0), corner))
    }

    fn stage_size(&self, stage: &StageScene) -> Size {
        if self.deck == Deck::Air { self.kept.load.size(stage.key, self.size) } else { self.size }
    }
}
