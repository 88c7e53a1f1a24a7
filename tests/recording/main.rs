//! Recordings, read back from real files with ffprobe and ffmpeg.

#[path = "../common/mod.rs"]
mod common;
mod footage;
mod formats;
mod live;
mod offline;
mod program;
