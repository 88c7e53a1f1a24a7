//! Frames to files and streams.
//!
//! A [`Recorder`] follows the wall clock and an [`Export`] follows frame numbers. Both convert the canvas
//! on the GPU, fetch it through a ring of mapped buffers, and hand it to the same sink on another thread.

mod bindings;
mod codec;
mod compose;
mod convert;
mod encoder;
mod excerpt;
mod export;
mod ffmpeg;
mod fragments;
mod gauge;
mod nut;
mod outlet;
mod png;
mod rate;
mod recorder;
mod report;
mod settings;
mod sink;
mod sound_recorder;
mod soundtrack;
mod survey;
mod target;
mod writer;

pub use codec::Codec;
pub use excerpt::Excerpt;
pub use export::{Export, Progress};
pub use outlet::LOW_DISK_SECONDS;
pub use png::save_still;
pub use recorder::Recorder;
pub use report::{Finishing, Report, State, Status};
pub use settings::{Quality, Settings};
pub use sound_recorder::SoundRecorder;
pub use survey::{Survey, survey};
pub use target::Target;
