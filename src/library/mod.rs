//! Finding and watching files.

pub mod plugins;
