//! A picture that has not been drawn yet: per-pixel steps that one pass can carry out together.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use crate::{
    gpu::Picture,
    param::{Blend, Size},
    plugin::Program,
};

/// One pass holds to these, which every device allows and every compiler gets through quickly.
const MAX_READS: usize = 8;
const MAX_STEPS: usize = 40;
const MAX_BLOCK_BYTES: usize = 15 * 1024;

/// Steps work on a stack of colours.
#[derive(Clone)]
pub enum Step {
    /// Pushes transparent black.
    Clear,
    /// Pushes a picture, stretched over the target. With a size, only that corner of it is drawn,
    /// and the corner's outer texels lie on the target's outer pixels.
    Read(Picture, Option<Size>),
    /// Runs a joinable filter, with its uniform block, on the top colour.
    Shade(Arc<Program>, Arc<[u8]>),
    /// Blends the top colour, at an opacity, into the one under it.
    Blend(Blend, f32),
    Brighten(f32),
}

#[derive(Clone)]
pub struct Formula {
    steps: Vec<Step>,
    /// Equal for formulas that give the same picture, however much of them has been drawn.
    content: u64,
    pub opaque: bool,
}

impl Formula {
    pub fn clear() -> Self {
        Self { steps: vec![Step::Clear], content: 0, opaque: false }
    }

    pub fn read(picture: Picture, corner: Option<Size>) -> Self {
        let content = fingerprint((picture.id(), picture.revision, corner));
        Self { steps: vec![Step::Read(picture, corner)], content, opaque: false }
    }

    pub fn shade(self, program: &Arc<Program>, block: Vec<u8>) -> Self {
        let change = fingerprint((program.version, &block));
        self.then(Step::Shade(Arc::clone(program), block.into()), change)
    }

    pub fn blend(mut self, layer: Self, mode: Blend, opacity: f32) -> Self {
        self.steps.extend(layer.steps);
        self.opaque |= layer.opaque && opacity >= 1.0;
        self.then(Step::Blend(mode, opacity), fingerprint((layer.content, mode, opacity.to_bits())))
    }

    pub fn brighten(self, factor: f32) -> Self {
        self.then(Step::Brighten(factor), factor.to_bits().into())
    }

    fn then(mut self, step: Step, change: u64) -> Self {
        self.content = fingerprint((self.content, change));
        self.steps.push(step);
        self
    }

    /// The same formula, once `picture` holds its result.
    pub fn drawn_as(&self, picture: Picture) -> Self {
        Self { steps: vec![Step::Read(picture, None)], ..*self }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn content(&self) -> u64 {
        self.content
    }

    pub fn is_clear(&self) -> bool {
        matches!(self.steps[..], [Step::Clear])
    }

    /// Whether it does more than read a picture.
    pub fn has_work(&self) -> bool {
        self.steps.len() > 1
    }

    /// The result, if it is there already as an ordinary picture of this size.
    pub fn as_picture(&self, size: Size) -> Option<&Picture> {
        match &self.steps[..] {
            [Step::Read(picture, None)] if is_plain(picture, size) => Some(picture),
            _ => None,
        }
    }

    /// Whether one pass can take these steps too, with a few more for a blend and the brightness.
    pub fn has_room_for(&self, more: &[Step]) -> bool {
        let steps = || self.steps.iter().chain(more);
        let bytes = |step: &Step| if let Step::Shade(_, block) = step { block.len() } else { 0 };
        steps().count() <= MAX_STEPS
            && steps().filter(|step| matches!(step, Step::Read(..))).count() <= MAX_READS
            && steps().map(bytes).sum::<usize>() <= MAX_BLOCK_BYTES
    }
}

/// Whether a target of this size can take the picture's texels as they are.
pub fn is_plain(picture: &Picture, size: Size) -> bool {
    picture.size() == size && picture.texture.format() == Picture::FORMAT
}

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
