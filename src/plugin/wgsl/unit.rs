//! A plugin's code together with the declarations that it relies on.

use std::{collections::HashSet, fmt::Write};

use super::tokens::{Token, declared, tokens};
use crate::plugin::{CLAMP_BINDING, Content, Layout, NOISE_BINDING, REPEAT_BINDING, Shape, UNIFORM_BINDING};

/// The type of the uniform block. After the layout's slots comes `placement`, which turns a
/// pixel's position into its `uv`: a scale, then an offset.
pub const BLOCK: &str = "VirgaBlock";
const PRELUDE: &str = include_str!("prelude.wgsl");

/// The bindings that every shader shares, with a uniform block of the given type.
pub fn bindings(block: &str) -> String {
    format!(
        "@group(0) @binding({UNIFORM_BINDING}) var<uniform> virga_block: {block};
        @group(0) @binding({CLAMP_BINDING}) var virga_clamp: sampler;
        @group(0) @binding({REPEAT_BINDING}) var virga_repeat: sampler;
        @group(0) @binding({NOISE_BINDING}) var virga_lattice: texture_2d<f32>;\n"
    )
}

/// Declares what `code` names of the prelude, the [`BLOCK`] type, `u`, and `virga_start`, which
/// fills `u` from the block at the path `block`.
///
/// Only named members are read, which is how a program is known not to depend on the clock.
pub fn declarations(code: &[Token], layout: &Layout, pass: usize, block: &str) -> String {
    let textures = layout.textures.iter().map(String::as_str);
    let own: HashSet<_> = declared(code).iter().map(|name| name.text).chain(textures).collect();
    let mut named: HashSet<_> = code.iter().map(|token| token.text).collect();
    let prelude = tokens(PRELUDE);
    let mut text = String::new();
    for item in prelude.chunk_by(|a, b| !PRELUDE[a.offset..b.offset].replace('\r', "").contains("\n\n")) {
        if let [keyword, name, .., last] = item
            && named.contains(name.text)
            && !own.contains(name.text)
        {
            named.extend(item.iter().map(|token| token.text));
            text.extend([&PRELUDE[keyword.offset..=last.offset], "\n"]);
        }
    }

    let [mut members, mut inputs, mut fill] = [const { String::new() }; 3];
    for (index, slot) in layout.slots.iter().enumerate() {
        let (stored, seen, test) = match slot.shape {
            Shape::Float => ("f32", "f32", ""),
            Shape::Int => ("i32", "i32", ""),
            Shape::Uint => ("u32", "u32", ""),
            Shape::Bool => ("i32", "bool", " != 0"),
            Shape::Vec2 => ("vec2f", "vec2f", ""),
            Shape::Vec4 => ("vec4f", "vec4f", ""),
        };
        _ = write!(members, "@align(16) slot{index}: {stored}, ");
        if named.contains(slot.name.as_str()) || slot.content == Content::PassIndex {
            _ = write!(inputs, "{}: {seen}, ", slot.name);
            _ = match slot.content {
                Content::PassIndex => write!(fill, "u.{} = {pass}; ", slot.name),
                _ => write!(fill, "u.{} = {block}.slot{index}{test}; ", slot.name),
            };
        }
    }
    text + &format!(
        "struct {BLOCK} {{ {members}@align(16) placement: vec4f }}
        struct VirgaInputs {{ {inputs}}}
        var<private> u: VirgaInputs;
        fn virga_start() {{ {fill}}}\n"
    )
}
