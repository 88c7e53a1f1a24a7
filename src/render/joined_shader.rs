//! Writes the shader of a joined pass.

use std::fmt::Write;

use super::joined::Operation;
use crate::{
    gpu::pipeline::CORNER,
    param::Blend,
    plugin::{
        FIRST_TEXTURE_BINDING, Shape,
        wgsl::{
            block::{self, SLOT_WORDS, uniform_word},
            joinable_code,
        },
    },
};

pub const VERTEX: &str = "cover";
pub const FRAGMENT: &str = "joined";
/// The vertex shader can hand on this many words on any Vulkan device that a processor stands in for.
const MAX_CARRIED_WORDS: usize = 112;

pub struct JoinedShader {
    pub wgsl: String,
    pub slots: usize,
    pub textures: u32,
}

/// The words of the block that reach the pixels as flat outputs of the vertex shader.
///
/// lavapipe checks the bounds of every uniform word for every few pixels, at 0.35 ms a word for
/// 1080p, but reads a flat input for next to nothing. On a real GPU it is the other way round.
struct Carrier {
    words: Vec<usize>,
    room: usize,
}

impl Carrier {
    fn word(&mut self, word: usize) -> String {
        let index = self.words.len();
        if index == self.room {
            return uniform_word(word);
        }
        self.words.push(word);
        format!("virga_carried.slot{}[{}]", index / SLOT_WORDS, index % SLOT_WORDS)
    }

    fn value(&mut self, slot: usize, shape: Shape) -> String {
        block::value(slot, shape, &mut |word| self.word(word))
    }

    fn vertex_shader(&self) -> String {
        let (mut members, mut values) = (String::new(), String::new());
        for (index, words) in self.words.chunks(SLOT_WORDS).enumerate() {
            let words: Vec<_> = words.iter().cycle().take(SLOT_WORDS).copied().map(uniform_word).collect();
            _ = write!(members, "@location({index}) @interpolate(flat) slot{index}: vec4u, ");
            _ = write!(values, "vec4u({}), ", words.join(", "));
        }
        format!(
            "struct Carried {{ @builtin(position) position: vec4f, {members}}}
            var<private> virga_carried: Carried;
            @vertex fn {VERTEX}(@builtin(vertex_index) index: u32) -> Carried {{
                return Carried({CORNER}, {values});
            }}"
        )
    }
}

impl JoinedShader {
    pub fn new(operations: &[Operation], is_software: bool) -> Result<Self, String> {
        let mut carrier =
            Carrier { words: Vec::new(), room: if is_software { MAX_CARRIED_WORDS } else { 0 } };
        let (mut items, mut body) =
            (String::new(), format!("let uv = at * {};\n", carrier.value(0, Shape::Vec2)));
        let (mut stack, mut slots, mut textures) = (Vec::new(), 1, 0);
        for (index, operation) in operations.iter().enumerate() {
            let slot = slots;
            slots += usize::from(!matches!(operation, Operation::Round));
            let mut top = || stack.pop().unwrap_or_default();
            if matches!(operation, Operation::Fetch | Operation::Sample) {
                let binding = FIRST_TEXTURE_BINDING + textures;
                _ = writeln!(items, "@group(0) @binding({binding}) var image{index}: texture_2d<f32>;");
                textures += 1;
            }
            let color = match operation {
                Operation::Clear => "vec4f(0.0)".to_owned(),
                Operation::Fetch => format!("textureLoad(image{index}, vec2i(at), 0)"),
                Operation::Sample => {
                    let place = carrier.value(slot, Shape::Vec4);
                    format!(
                        "saturate(textureSample(image{index}, virga_clamp, at * {place}.xy + {place}.zw))"
                    )
                }
                Operation::Shade(program) => {
                    let prefix = format!("virga{index}_");
                    items +=
                        &joinable_code(program, &prefix, &mut |word| carrier.word(slot * SLOT_WORDS + word))?;
                    slots += program.layout.slots.len();
                    _ = writeln!(body, "{prefix}virga_start();");
                    format!("{prefix}shade({}, uv)", top())
                }
                Operation::Blend(mode) => {
                    let (source, backdrop, values) = (top(), top(), carrier.value(slot, Shape::Vec2));
                    let blended = |mode: Blend| {
                        format!("blend_{}({backdrop}.rgb, {source}.rgb)", mode.name().replace('-', "_"))
                    };
                    _ = writeln!(body, "let values{index} = {values};");
                    _ = writeln!(body, "var blended{index} = {};", blended(mode.unwrap_or_default()));
                    for other in Blend::ALL.into_iter().filter(|_| mode.is_none()) {
                        let (number, color) = (other as u8, blended(other));
                        _ = writeln!(
                            body,
                            "if values{index}.y == {number}.0 {{ blended{index} = {color}; }}"
                        );
                    }
                    format!("composite({backdrop}, {source}, blended{index}, values{index}.x)")
                }
                Operation::Round => format!("stored({})", top()),
                Operation::Brighten => {
                    format!("{} * vec4f(vec3f({}), 1.0)", top(), carrier.value(slot, Shape::Float))
                }
            };
            _ = writeln!(body, "let color{index} = {color};");
            stack.push(format!("color{index}"));
        }
        let wgsl = format!(
            "{}{}{}{items}
            @fragment fn {FRAGMENT}(carried: Carried) -> @location(0) vec4f {{
                virga_carried = carried;
                let at = carried.position.xy;
                {body}
                return {};
            }}",
            include_str!("blend.wgsl"),
            block::bindings(slots),
            carrier.vertex_shader(),
            stack.concat(),
        );
        Ok(Self { wgsl, slots, textures })
    }
}
