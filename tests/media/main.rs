//! Images, video, streams and text as pictures, on a real device and with the real ffmpeg.

#[path = "../common/mod.rs"]
mod common;
mod images;
mod network;
mod plugin;
mod rig;
mod video;
