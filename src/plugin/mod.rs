//! Shader files to [`Program`], without a GPU.
//!
//! Loading runs in stages: [`Source`] is the text, [`Header`] what it declares, [`Layout`] how the
//! host hands that to a shader, and each [`Pass`] the validated code.

mod error;
mod expression;
mod glsl;
mod header;
mod layout;
mod load;
mod program;
mod source;
mod token;
mod validate;
pub mod wgsl;

pub use error::{Fault, PluginError};
pub use expression::Expression;
pub use header::{Header, MAX_IMAGES, MAX_PARAMS, MAX_PASSES, MAX_TARGET_SIDE};
pub use layout::*;
pub use program::*;
pub use source::{EXTENSIONS, MAX_SOURCE_BYTES, Source};
