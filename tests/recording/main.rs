//! Recordings, read back from real files with ffprobe and ffmpeg.

mod footage;
mod formats;
mod live;
mod offline;
