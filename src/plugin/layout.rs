//! How the host hands values and pictures to a shader, the same in every language.
//!
//! All bindings are in group 0, and are visible to the vertex and the fragment stage.

use super::Header;
use crate::param::Kind;

/// One uniform block. Member `n` is slot `n`, at byte `n * SLOT_BYTES`.
pub const UNIFORM_BINDING: u32 = 0;
/// A linear sampler that clamps to the edge.
pub const CLAMP_BINDING: u32 = 1;
/// A linear sampler that repeats.
pub const REPEAT_BINDING: u32 = 2;
pub const NOISE_BINDING: u32 = 3;
/// The image inputs in their order, then the targets in theirs: filterable 2D float textures.
pub const FIRST_TEXTURE_BINDING: u32 = 4;
pub const SLOT_BYTES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub slots: Vec<Slot>,
    /// The names of the image inputs, then of the targets.
    pub textures: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// What a shader calls it. A texture's size is `NAME_size`.
    pub name: String,
    pub shape: Shape,
    pub content: Content,
}

/// How a value lies at the start of its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Float,
    Int,
    Uint,
    /// An `i32`, 0 or 1, that the shader sees as a boolean.
    Bool,
    Vec2,
    Vec4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// The size in pixels of what this pass draws to.
    RenderSize,
    Time,
    TimeDelta,
    FrameIndex,
    /// Shaders are compiled with a constant in its place.
    PassIndex,
    Seed,
    /// Beats since the show began, with their fraction.
    Beat,
    Date,
    /// These three hold an index into the parameters, the phases and the textures.
    Param(usize),
    Phase(usize),
    TextureSize(usize),
}

impl Content {
    /// Whether it changes from frame to frame of its own accord.
    pub fn is_clock(self) -> bool {
        matches!(self, Self::Time | Self::TimeDelta | Self::FrameIndex | Self::Seed | Self::Beat | Self::Date)
    }
}

pub(super) const HOST_SLOTS: [(&str, Shape, Content); 8] = [
    ("RENDERSIZE", Shape::Vec2, Content::RenderSize),
    ("TIME", Shape::Float, Content::Time),
    ("TIMEDELTA", Shape::Float, Content::TimeDelta),
    ("FRAMEINDEX", Shape::Int, Content::FrameIndex),
    ("PASSINDEX", Shape::Int, Content::PassIndex),
    ("SEED", Shape::Uint, Content::Seed),
    ("BEAT", Shape::Float, Content::Beat),
    ("DATE", Shape::Vec4, Content::Date),
];

impl Layout {
    pub fn of(header: &Header) -> Self {
        let images = header.images.iter().map(|image| image.name.clone());
        let textures: Vec<_> =
            images.chain(header.targets.iter().map(|target| target.name.clone())).collect();

        let host = HOST_SLOTS.map(|(name, shape, content)| (name.to_owned(), shape, content));
        let params = header.params.iter().enumerate().map(|(index, param)| {
            let shape = match param.kind {
                Kind::Number(_) if header.integers.contains(&index) => Shape::Int,
                Kind::Number(_) => Shape::Float,
                Kind::Toggle | Kind::Event => Shape::Bool,
                Kind::Choice(_) => Shape::Int,
                Kind::Color => Shape::Vec4,
                Kind::Point { .. } => Shape::Vec2,
            };
            (param.id.clone(), shape, Content::Param(index))
        });
        let phases = header.phases.iter().enumerate().map(|(index, phase)| {
            let is_2d = phase.params.iter().any(|param| header.params[*param].parts() == 2);
            (phase.name.clone(), if is_2d { Shape::Vec2 } else { Shape::Float }, Content::Phase(index))
        });
        let sizes = (textures.iter().enumerate())
            .map(|(index, name)| (format!("{name}_size"), Shape::Vec2, Content::TextureSize(index)));

        let slots = host.into_iter().chain(params).chain(phases).chain(sizes);
        Self { slots: slots.map(|(name, shape, content)| Slot { name, shape, content }).collect(), textures }
    }

    /// The size of the uniform block.
    pub fn bytes(&self) -> usize {
        self.slots.len() * SLOT_BYTES
    }
}
