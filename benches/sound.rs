//! Beat and onset accuracy beside aubio, the cost of analysis, and the delay from click to feature.
//!
//! Needs Debian's aubio-tools, ffmpeg, pulseaudio, libasound2-plugins, sonic-pi-samples,
//! fretsonfire-songs-muldjord and fretsonfire-songs-sectoid. `accuracy` or `live` runs one half.

#[path = "sound/accuracy.rs"]
mod accuracy;
#[path = "../tests/common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
#[path = "sound/live.rs"]
mod live;
#[path = "../tests/sound/music.rs"]
mod music;
#[cfg(target_os = "linux")]
#[path = "../tests/sound/server.rs"]
mod server;

fn main() {
    let asked = |half: &str| std::env::args().any(|argument| argument == half);
    if !asked("live") {
        accuracy::run();
    }
    #[cfg(target_os = "linux")]
    if !asked("accuracy") {
        live::run();
    }
}
