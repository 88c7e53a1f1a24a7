//! Sound: files, analysis, the beat clock, and live input through a real audio server.

#[path = "sound/analysis.rs"]
mod analysis;
#[path = "sound/clock.rs"]
mod clock;
mod common;
#[path = "sound/files.rs"]
mod files;
#[cfg(target_os = "linux")]
#[path = "sound/live.rs"]
mod live;
#[path = "sound/music.rs"]
mod music;
#[cfg(target_os = "linux")]
#[path = "sound/server.rs"]
mod server;
