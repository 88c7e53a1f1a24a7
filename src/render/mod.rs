//! Plans a [`Scene`] into passes, and draws them.

pub mod flash;
mod scene;
pub mod venue;

pub use scene::*;
