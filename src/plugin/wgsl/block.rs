//! How WGSL reads the uniform block: as plain words, so that a pass can get them by another route.

use crate::plugin::{CLAMP_BINDING, NOISE_BINDING, REPEAT_BINDING, SLOT_BYTES, Shape, UNIFORM_BINDING};

pub const SLOT_WORDS: usize = SLOT_BYTES / 4;

/// Gives the `u32` expression for a word of the block.
pub type Words<'a> = &'a mut dyn FnMut(usize) -> String;

/// The bindings that every shader shares.
pub fn bindings(slots: usize) -> String {
    format!(
        "@group(0) @binding({UNIFORM_BINDING}) var<uniform> virga_block: array<vec4u, {slots}>;
        @group(0) @binding({CLAMP_BINDING}) var virga_clamp: sampler;
        @group(0) @binding({REPEAT_BINDING}) var virga_repeat: sampler;
        @group(0) @binding({NOISE_BINDING}) var virga_lattice: texture_2d<f32>;\n"
    )
}

/// A word straight from the block.
pub fn uniform_word(word: usize) -> String {
    format!("virga_block[{}][{}]", word / SLOT_WORDS, word % SLOT_WORDS)
}

pub fn type_name(shape: Shape) -> &'static str {
    match shape {
        Shape::Float => "f32",
        Shape::Int => "i32",
        Shape::Uint => "u32",
        Shape::Bool => "bool",
        Shape::Vec2 => "vec2f",
        Shape::Vec4 => "vec4f",
    }
}

/// The expression for the value in a slot.
pub fn value(slot: usize, shape: Shape, words: Words) -> String {
    let (name, first) = (type_name(shape), slot * SLOT_WORDS);
    let mut floats = |count: usize| {
        let floats: Vec<_> =
            (first..first + count).map(|word| format!("bitcast<f32>({})", words(word))).collect();
        format!("{name}({})", floats.join(", "))
    };
    match shape {
        Shape::Vec2 => floats(2),
        Shape::Vec4 => floats(4),
        Shape::Bool => format!("({} != 0u)", words(first)),
        Shape::Float | Shape::Int | Shape::Uint => format!("bitcast<{name}>({})", words(first)),
    }
}
