//! A performance as its commands, time and sound features, from which any frame can be made again.

mod chunk;
mod event;
mod reader;
mod replay;
mod shelf;
mod ticks;
mod writer;

pub use event::{Checkpoint, Event};
pub use reader::{Journal, is_journal};
pub use replay::Replay;
pub use shelf::{PastSet, Settings, automatic_path, keep, list, prune, remove, sound_path};
pub use writer::Writer;

use serde::{Deserialize, Serialize};

pub const EXTENSION: &str = "journal";
const VERSION: u32 = 1;

/// What a journal says of itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The rate that the show was asked to run at.
    pub fps: f64,
    pub canvas: crate::param::Size,
    /// The local date and time at which it began.
    pub began: String,
}
