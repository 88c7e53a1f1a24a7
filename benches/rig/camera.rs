//! Films a part of a desktop from outside, as an audience would see it.

use std::{
    io::Read,
    process::{Command, Stdio},
    thread,
};

use crate::common::Running;

/// Hands each frame of `place`, such as `:1+40,0`, to `see` as bytes of blue, green, red and nothing.
/// `command` makes a command that can reach the desktop.
pub fn film(
    command: impl FnOnce(&str) -> Command,
    place: &str,
    [width, height]: [u32; 2],
    fps: u32,
    mut see: impl FnMut(&[u8]) + Send + 'static,
) -> Running {
    let line = format!(
        "ffmpeg -v fatal -probesize 32 -f x11grab -framerate {fps} -video_size {width}x{height} -i {place} \
         -fps_mode passthrough -flush_packets 1 -f rawvideo -pix_fmt bgr0 -"
    );
    let mut ffmpeg = command(&line).stdout(Stdio::piped()).spawn().unwrap();
    let (mut frames, mut frame) = (ffmpeg.stdout.take().unwrap(), vec![0; (4 * width * height) as usize]);
    thread::spawn(move || {
        while frames.read_exact(&mut frame).is_ok() {
            see(&frame);
        }
    });
    Running(ffmpeg)
}
