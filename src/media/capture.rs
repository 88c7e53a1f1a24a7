//! Cameras and network streams, which have no playhead: the newest frame is the one to show.

use std::{
    io::{BufRead, Read},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};

use super::{
    Medium,
    ffmpeg::{CONTAINERS, Line, ffmpeg},
    format::{BT709, Format, Layout, Yuv},
};
use crate::param::Size;

const SCHEMES: [&str; 9] = ["rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp", "tcp", "http", "https"];
/// A stream that is silent for this many microseconds is opened again. It also ends an ffmpeg that
/// was left waiting when virga was killed.
const TIMEOUT: &str = "5000000";
const YUV: Yuv = Yuv { sharing: [2, 2], alpha: false, full_range: false, centred: false, weights: BT709 };
const CAMERA_SYSTEM: &str = match () {
    () if cfg!(target_os = "macos") => "avfoundation",
    () if cfg!(windows) => "dshow",
    () => "v4l2",
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Camera {
    /// What [`Medium::Camera`] takes.
    pub name: String,
    pub label: String,
}

/// The cameras that are plugged in. It may take a second, so call it off any thread that draws.
pub fn cameras() -> Vec<Camera> {
    let mut command = ffmpeg();
    if cfg!(target_os = "macos") {
        command.args(["-v", "info", "-f", CAMERA_SYSTEM, "-list_devices", "true", "-i", ""]);
    } else {
        command.args(["-sources", CAMERA_SYSTEM]);
    }
    let Ok(output) = command.output() else { return Vec::new() };
    let listing = if cfg!(target_os = "macos") { output.stderr } else { output.stdout };
    read_listing(&String::from_utf8_lossy(&listing))
}

/// Lines are `  /dev/video0 [Label] (video)`, or on macOS `[AVFoundation indev @ 0x1] [0] Label`.
fn read_listing(listing: &str) -> Vec<Camera> {
    let lines = listing.lines().take_while(|line| !line.contains("audio devices"));
    let cameras = lines.filter(|line| !line.ends_with("(audio)")).filter_map(|line| {
        let (name, rest) = line.split_once(" [")?;
        let (label, after) = rest.rsplit_once(']')?;
        let (name, label) = if name.starts_with('[') {
            (after.trim(), after.trim())
        } else {
            (name.trim_matches([' ', '*']), label)
        };
        Some(Camera { name: name.into(), label: label.into() })
    });
    cameras.collect()
}

/// The command that writes a camera or a stream to its output as YUV4MPEG.
pub fn command(medium: &Medium) -> Result<Command> {
    let mut command = ffmpeg();
    match medium {
        Medium::Camera(name) if cfg!(windows) => {
            command.args(["-f", CAMERA_SYSTEM, "-i", &format!("video={name}")])
        }
        Medium::Camera(name) => command.args(["-f", CAMERA_SYSTEM, "-framerate", "30", "-i", name]),
        Medium::Stream(address) => {
            let scheme =
                address.split_once("://").map(|(scheme, _)| scheme).filter(|scheme| SCHEMES.contains(scheme));
            let scheme =
                scheme.with_context(|| format!("an address starts with {}://", SCHEMES.join("://, ")))?;
            command.args(["-protocol_whitelist", &format!("{},rtp,tls,crypto", SCHEMES.join(","))]);
            command.args(["-format_whitelist", &format!("{CONTAINERS},rtsp,hls,mpjpeg,mjpeg,h264,hevc,aac")]);
            // To RTMP, `-timeout` means "listen".
            command.args([if scheme.starts_with("rtmp") { "-rw_timeout" } else { "-timeout" }, TIMEOUT]);
            command.args(["-analyzeduration", "500000", "-flags", "low_delay"]);
            // These can be served faster than they should play.
            command.args(scheme.starts_with("http").then_some("-re")).args(["-i", address])
        }
        other => bail!("{other} is not a camera or a stream"),
    };
    let filters = format!("scale=round(iw*sar):ih:out_color_matrix=bt709:out_range=tv,format={}", YUV.name());
    command.args(["-map", "0:V:0", "-vf", &filters, "-fps_mode", "passthrough"]);
    command.args(["-flush_packets", "1", "-f", "yuv4mpegpipe", "pipe:1"]);
    Ok(command)
}

/// Hands over each frame as it arrives, until the picture stops.
pub fn receive(
    command: &mut Command,
    max_side: u32,
    line: &Line,
    mut deliver: impl FnMut(Format, &[u8]) -> Result<()>,
) -> Result<()> {
    let mut process = line.spawn(command)?;
    let mut header = String::new();
    (&mut process.output).take(1024).read_line(&mut header)?;
    let number = |key| header.split(' ').find_map(|field| field.strip_prefix(key)?.parse().ok());
    if let Some((width, height)) = number('W').zip(number('H')) {
        let format = Format { size: Size::new(width, height), layout: Layout::Yuv(YUV) };
        super::check_size(format.size, max_side)?;
        const MARK: &[u8] = b"FRAME\n";
        let mut bytes = vec![0; MARK.len() + format.bytes()];
        while process.read_frame(&mut bytes)? {
            ensure!(bytes.starts_with(MARK), "its frames changed size");
            deliver(format, &bytes[MARK.len()..])?;
        }
    }
    process.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cameras_are_read_from_the_listing_of_each_system() {
        let names =
            |listing| read_listing(listing).into_iter().map(|one| (one.name, one.label)).collect::<Vec<_>>();
        let linux = "Auto-detected sources for video4linux2,v4l2:\n* /dev/video0 [Cam: HD]\n";
        assert_eq!(names(linux), [("/dev/video0".into(), "Cam: HD".into())]);
        let windows = "  @device_pnp_a [Cam] (video)\n  @device_cm_b [Microphone] (audio)\n";
        assert_eq!(names(windows), [("@device_pnp_a".into(), "Cam".into())]);
        let mac = "[AVF @ 0x1] AVFoundation video devices:\n[AVF @ 0x1] [0] Desk Cam\n\
                   [AVF @ 0x1] AVFoundation audio devices:\n[AVF @ 0x1] [0] Microphone\n";
        assert_eq!(names(mac), [("Desk Cam".into(), "Desk Cam".into())]);
    }
}
