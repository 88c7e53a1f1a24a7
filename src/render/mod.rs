//! Plans a [`Scene`] into passes, and draws them.

mod draws;
pub mod flash;
mod formula;
mod job;
mod joined;
mod joined_shader;
mod lattice;
mod load;
mod pipelines;
mod plan;
mod renderer;
mod scene;
mod sound;
mod spares;
mod store;
mod uniforms;
pub mod venue;

pub use plan::PREVIEW_SIZE;
pub use renderer::{MAX_CANVAS_SIDE, Options, Renderer};
pub use scene::*;
