//! Sound input and analysis.

mod features;

pub use features::*;
