//! One pass that carries out a formula's steps: its shader, and the values that it reads.

use std::{
    fmt::Write,
    hash::{Hash, Hasher},
    sync::Arc,
};

use super::{
    formula::{Step, is_plain},
    uniforms::{aligned, placement, push_slot},
};
use crate::{
    gpu::Picture,
    param::{Blend, Size},
    plugin::{FIRST_TEXTURE_BINDING, Program, SLOT_BYTES, wgsl},
};

/// A step without its values: what the shader depends on.
#[derive(Clone)]
pub enum Operation {
    Clear,
    /// Takes the texel under the pixel.
    Fetch,
    Sample,
    Shade(Arc<Program>),
    /// Without a mode, the shader holds them all and a value picks one.
    Blend(Option<Blend>),
    Brighten,
}

impl Hash for Operation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Shade(program) => program.version.hash(state),
            Self::Blend(mode) => mode.hash(state),
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// The fastest shader for just these steps.
    Tailored,
    /// A shader that serves any sizes and modes, so that a few of them can always be ready.
    General,
}

/// What a draw of some steps needs. The block has a slot for the placement, then one entry a step.
pub struct Joined {
    pub operations: Vec<Operation>,
    pub block: Vec<u8>,
    pub textures: Vec<Picture>,
}

impl Joined {
    /// `empty` is a transparent picture.
    pub fn new(steps: &[Step], size: Size, fit: Fit, empty: &Picture) -> Self {
        let (mut block, mut textures) = (Vec::new(), Vec::new());
        push_slot(&mut block, &placement(size));
        let operation = |step: &Step| {
            let (operation, values) = match step {
                Step::Clear if fit == Fit::Tailored => (Operation::Clear, [0.0; 4]),
                Step::Clear => {
                    textures.push(empty.clone());
                    (Operation::Sample, [0.0; 4])
                }
                Step::Read(picture, corner) => {
                    textures.push(picture.clone());
                    let is_exact = fit == Fit::Tailored && corner.is_none() && is_plain(picture, size);
                    let place =
                        corner.map_or(placement(size), |corner| aligned(size, corner, picture.size()));
                    (if is_exact { Operation::Fetch } else { Operation::Sample }, place)
                }
                Step::Shade(program, values) => {
                    block.extend_from_slice(values);
                    return Operation::Shade(Arc::clone(program));
                }
                Step::Blend(mode, opacity) => {
                    let fixed = (fit == Fit::Tailored).then_some(*mode);
                    (Operation::Blend(fixed), [*opacity, f32::from(*mode as u8), 0.0, 0.0])
                }
                Step::Brighten(factor) => (Operation::Brighten, [*factor, 0.0, 0.0, 0.0]),
            };
            push_slot(&mut block, &values);
            operation
        };
        Self { operations: steps.iter().map(operation).collect(), block, textures }
    }
}

pub const ENTRY: &str = "joined";

pub struct Shader {
    pub wgsl: String,
    pub block_bytes: usize,
    pub textures: u32,
}

pub fn shader(operations: &[Operation]) -> Result<Shader, String> {
    let [mut items, mut members, mut body] = [const { String::new() }; 3];
    let (mut stack, mut block_bytes, mut textures) = (Vec::new(), SLOT_BYTES, 0);
    for (index, operation) in operations.iter().enumerate() {
        let values = format!("virga_block.step{index}");
        let mut member = ("vec4f".to_owned(), SLOT_BYTES);
        let mut top = || stack.pop().unwrap_or_default();
        if matches!(operation, Operation::Fetch | Operation::Sample) {
            let binding = FIRST_TEXTURE_BINDING + textures;
            _ = writeln!(items, "@group(0) @binding({binding}) var image{index}: texture_2d<f32>;");
            textures += 1;
        }
        let color = match operation {
            Operation::Clear => "vec4f(0.0)".to_owned(),
            Operation::Fetch => format!("textureLoad(image{index}, vec2i(position.xy), 0)"),
            Operation::Sample => format!(
                "saturate(textureSample(image{index}, virga_clamp, position.xy * {values}.xy + {values}.zw))"
            ),
            Operation::Shade(program) => {
                let prefix = format!("virga{index}_");
                items += &wgsl::joinable_code(program, &prefix, &values)?;
                member = (format!("{prefix}{}", wgsl::BLOCK), program.layout.bytes() + SLOT_BYTES);
                _ = writeln!(body, "{prefix}virga_start();");
                format!("stored({prefix}shade({}, uv))", top())
            }
            Operation::Blend(mode) => {
                let (source, backdrop) = (top(), top());
                let blended = |mode: Blend| {
                    format!("blend_{}({backdrop}.rgb, {source}.rgb)", mode.name().replace('-', "_"))
                };
                _ = writeln!(body, "var blended{index} = {};", blended(mode.unwrap_or_default()));
                for other in Blend::ALL.into_iter().filter(|_| mode.is_none()) {
                    let (number, color) = (other as u8, blended(other));
                    _ = writeln!(body, "if {values}.y == {number}.0 {{ blended{index} = {color}; }}");
                }
                format!("stored(composite({backdrop}, {source}, blended{index}, {values}.x))")
            }
            Operation::Brighten => format!("stored({} * vec4f({values}.xxx, 1.0))", top()),
        };
        _ = write!(members, "@align(16) step{index}: {}, ", member.0);
        _ = writeln!(body, "let color{index} = {color};");
        block_bytes += member.1;
        stack.push(format!("color{index}"));
    }
    let wgsl = format!(
        "{}{}{items}
        struct Joined {{ placement: vec4f, {members}}}
        @fragment fn {ENTRY}(@builtin(position) position: vec4f) -> @location(0) vec4f {{
            let uv = position.xy * virga_block.placement.xy;
            {body}
            return {};
        }}",
        include_str!("blend.wgsl"),
        wgsl::bindings("Joined"),
        stack.concat(),
    );
    Ok(Shader { wgsl, block_bytes, textures })
}
