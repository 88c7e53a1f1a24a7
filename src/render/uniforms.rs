//! A stage's values, laid out as its shader reads them.

use super::StageScene;
use crate::{
    param::Size,
    plugin::{Content, SLOT_BYTES, Shape},
};

/// What one pass sees besides its stage's own values.
pub struct Surroundings<'a> {
    pub render_size: Size,
    pub pass: usize,
    pub texture_sizes: &'a [Size],
    pub placement: [f32; 4],
    pub beat: f64,
    pub date: [f32; 4],
}

/// The layout's slots, then the placement. Equal blocks draw equal pictures, and a program that
/// ignores the clock gets zeros for it, so that its block stays the same.
pub fn block(stage: &StageScene, around: &Surroundings) -> Vec<u8> {
    let program = &stage.program;
    let mut block = Vec::with_capacity(program.layout.bytes() + SLOT_BYTES);
    let sides = |size: Size| padded(&[size.width.into(), size.height.into()]);
    for slot in &program.layout.slots {
        let numbers = match slot.content {
            content if content.is_clock() && !program.animated => [0.0; 4],
            Content::RenderSize => sides(around.render_size),
            Content::Time => padded(&[stage.time]),
            Content::TimeDelta => padded(&[stage.delta]),
            Content::FrameIndex => padded(&[(stage.frame & i32::MAX as u64) as f64]),
            Content::PassIndex => padded(&[around.pass as f64]),
            Content::Seed => padded(&[stage.seed.into()]),
            Content::Beat => padded(&[around.beat]),
            Content::Date => around.date.map(f64::from),
            Content::Param(index) => padded(stage.values[index].numbers()),
            Content::Phase(index) => padded(&stage.phases[index]),
            Content::TextureSize(index) => sides(around.texture_sizes[index]),
        };
        let words = match slot.shape {
            Shape::Int | Shape::Bool => [numbers[0].round() as i32 as u32, 0, 0, 0],
            Shape::Uint => [numbers[0] as u32, 0, 0, 0],
            Shape::Float | Shape::Vec2 | Shape::Vec4 => numbers.map(|number| (number as f32).to_bits()),
        };
        block.extend_from_slice(bytemuck::bytes_of(&words));
    }
    push_slot(&mut block, &around.placement);
    block
}

fn padded(numbers: &[f64]) -> [f64; 4] {
    std::array::from_fn(|index| numbers.get(index).copied().unwrap_or_default())
}

pub fn push_slot(block: &mut Vec<u8>, values: &[f32; 4]) {
    block.extend_from_slice(bytemuck::bytes_of(values));
}

/// The scale and offset from a pixel's position to its `uv`.
pub fn placement(size: Size) -> [f32; 4] {
    [1.0 / size.width as f32, 1.0 / size.height as f32, 0.0, 0.0]
}

/// A placement that puts the outer pixel centres of `from` on those of `onto`, which is a corner
/// of `whole`. No sample then falls beyond them, where clamping would make the largest error.
pub fn aligned(from: Size, onto: Size, whole: Size) -> [f32; 4] {
    let axis = |from: u32, onto: u32, whole: u32| {
        let step = f64::from(onto - 1) / f64::from(from.max(2) - 1);
        [step, 0.5 - 0.5 * step].map(|pixels| (pixels / f64::from(whole)) as f32)
    };
    let (x, y) = (axis(from.width, onto.width, whole.width), axis(from.height, onto.height, whole.height));
    [x[0], y[0], x[1], y[1]]
}
