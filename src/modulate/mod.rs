//! What moves a parameter: links from sound, LFOs, envelopes, step sequences and macro knobs.
//!
//! A [`Link`] is saved in a preset. A [`Follower`] is its memory while it runs.

mod follower;
mod link;

pub use follower::{Follower, Moment};
pub use link::{Feature, Lfo, Link, Shape, Source, Steps, Trigger};

/// How many macro knobs a look has, and how many pads can fire an envelope.
pub const BANK: usize = 8;
