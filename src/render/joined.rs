//! One pass that carries out a formula's steps: what its shader depends on, and the values that it reads.

use std::{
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
    plugin::Program,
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
    /// Clamps and rounds the top colour as an RGBA8 texture would.
    Round,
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
    /// The same, for a picture that no filter reads, which the texture's own rounding is good enough for.
    Final,
    /// A shader that serves any sizes and modes, so that a few of them can always be ready.
    General,
}

/// The operations, with a rounding after each that would be a pass of its own in the plain plan.
pub fn rounded(operations: impl IntoIterator<Item = Operation>) -> Vec<Operation> {
    let with_rounding = |operation| {
        let computes = matches!(operation, Operation::Shade(_) | Operation::Blend(_) | Operation::Brighten);
        [operation].into_iter().chain(computes.then_some(Operation::Round))
    };
    operations.into_iter().flat_map(with_rounding).collect()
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
                Step::Clear if fit != Fit::General => (Operation::Clear, [0.0; 4]),
                Step::Clear => {
                    textures.push(empty.clone());
                    (Operation::Sample, [0.0; 4])
                }
                Step::Read(picture, corner) => {
                    textures.push(picture.clone());
                    let is_exact = fit != Fit::General && corner.is_none() && is_plain(picture, size);
                    let place =
                        corner.map_or(placement(size), |corner| aligned(size, corner, picture.size()));
                    (if is_exact { Operation::Fetch } else { Operation::Sample }, place)
                }
                Step::Shade(program, values) => {
                    block.extend_from_slice(values);
                    return Operation::Shade(Arc::clone(program));
                }
                Step::Blend(mode, opacity) => {
                    let fixed = (fit != Fit::General).then_some(*mode);
                    (Operation::Blend(fixed), [*opacity, f32::from(*mode as u8), 0.0, 0.0])
                }
                Step::Brighten(factor) => (Operation::Brighten, [*factor, 0.0, 0.0, 0.0]),
            };
            push_slot(&mut block, &values);
            operation
        };
        let mut operations = rounded(steps.iter().map(operation));
        operations.pop_if(|last| fit == Fit::Final && matches!(last, Operation::Round));
        Self { operations, block, textures }
    }
}
