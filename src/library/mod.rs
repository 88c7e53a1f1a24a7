//! Finding and watching files.

pub mod plugins;
pub mod presets;
pub mod source;
