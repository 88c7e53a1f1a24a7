//! Finding and watching files.

pub mod pack;
pub mod plugins;
pub mod presets;
pub mod source;
