//! Shader files to [`Program`], without a GPU.

mod program;

pub use program::*;

pub mod wgsl;
