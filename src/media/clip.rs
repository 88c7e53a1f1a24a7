//! What a video file holds, and the command that decodes it from any frame.

use std::{
    collections::HashMap,
    io::Read,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{
    ffmpeg::{Line, ffmpeg, ffprobe, file_input},
    format::{BT601, BT709, BT2020, Blocks, Format, Layout, Yuv},
};
use crate::param::Size;

const MAX_FPS: f64 = 240.0;
const MAX_SECONDS: f64 = 1e6;
/// MPEG streams have no index of key frames, so decoding starts this many seconds early.
const UNINDEXED_LEAD: f64 = 12.0;

/// A video as a steady run of frames. One with an uneven rate repeats frames to keep time.
#[derive(Debug)]
pub struct Clip {
    pub path: PathBuf,
    pub format: Format,
    pub frames: u64,
    pub fps: f64,
    /// The first frame's time stamp, in seconds.
    start: f64,
    lead: f64,
    decoder: Option<&'static str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    streams: Vec<Stream>,
    format: Container,
    packets: Vec<Packet>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    format_name: String,
    duration: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Packet {
    pts_time: String,
    duration_time: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    codec_name: String,
    codec_tag_string: String,
    width: u32,
    height: u32,
    sample_aspect_ratio: String,
    pix_fmt: String,
    color_range: String,
    color_space: String,
    chroma_location: String,
    r_frame_rate: String,
    avg_frame_rate: String,
    start_time: String,
    duration: String,
    tags: HashMap<String, String>,
    side_data_list: Vec<SideData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideData {
    rotation: f64,
}

impl Clip {
    pub fn probe(path: &Path, max_side: u32, line: &Line) -> Result<Self> {
        let report = ask(path, &["-show_streams", "-show_format"], line)
            .context("it is not an image or a video that virga plays, or it is damaged")?;
        let stream = report.streams.first().filter(|stream| stream.width > 0).context("it holds no video")?;
        let fps = [&stream.r_frame_rate, &stream.avg_frame_rate].into_iter().filter_map(|rate| ratio(rate));
        let fps = fps.into_iter().find(|fps| *fps <= MAX_FPS).unwrap_or(MAX_FPS);
        let start = stream.start_time.parse().unwrap_or(0.0);
        let container = report.format.format_name.as_str();
        let seconds = match stream.duration.parse() {
            Ok(seconds) if container.starts_with("mov") || container == "avi" => seconds,
            // Elsewhere the stated length is a guess, or that of the sound.
            _ => last_packet_end(path, report.format.duration.parse().unwrap_or(0.0), fps, line)? - start,
        };
        ensure!(seconds > 0.0, "it holds no frames");
        ensure!(seconds <= MAX_SECONDS, "it is longer than the limit of {MAX_SECONDS} seconds");

        let blocks = stream.blocks().filter(|_| container.starts_with("mov"));
        let layout = blocks.map(Layout::Hap).or(stream.yuv().map(Layout::Yuv)).unwrap_or(Layout::Rgba);
        let format = Format { size: stream.shown_size(), layout };
        super::check_size(format.size, max_side)?;
        Ok(Self {
            path: path.into(),
            format,
            frames: ((seconds * fps).round() as u64).max(1),
            fps,
            start,
            lead: if container.starts_with("mpeg") { UNINDEXED_LEAD } else { 0.0 },
            decoder: stream.alpha_decoder(),
        })
    }

    /// Writes the frames to its output, from `frame` to the end.
    pub fn decoder(&self, frame: u64) -> Command {
        let time = self.start + frame as f64 / self.fps;
        let conversion = self.conversion();
        // Packets that are copied start at the seek itself, which aims at the middle of the frame.
        let seek = if conversion.is_some() { time - self.lead } else { time + 0.5 / self.fps };
        let mut command = ffmpeg();
        if frame > 0 && seek > self.start {
            // The fps filter does the trimming, as it needs the frame that began before `time`.
            command.args(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{seek:.6}")]);
        }
        command.args(self.decoder.iter().flat_map(|decoder| ["-c:v", decoder]));
        command.args(file_input(&self.path)).args(["-copyts", "-map", "0:V:0"]);
        match conversion {
            Some(conversion) => {
                let filters = format!("fps={}:start_time={time:.6},{conversion}", self.fps);
                command.args(["-vf", &filters, "-fps_mode", "passthrough", "-threads", "1"]);
                // The fifo writes on a thread of its own, so that the next frame is converted meanwhile.
                command.args("-c:v rawvideo -f fifo -fifo_format rawvideo -queue_size 1".split(' '))
            }
            None => command.args("-c copy -f rawvideo -avioflags direct".split(' ')),
        };
        command.arg("pipe:1");
        command
    }

    /// The filters that bring a decoded frame into `format`, unless ffmpeg is not to decode at all.
    /// Most frames pass them untouched.
    fn conversion(&self) -> Option<String> {
        let scale = format!("scale={}:{}", self.format.size.width, self.format.size.height);
        match self.format.layout {
            Layout::Rgba => Some(format!("{scale},format=rgba,vflip")),
            Layout::Yuv(yuv) => {
                let range = if yuv.full_range { "pc" } else { "tv" };
                Some(format!(
                    "{scale}:in_range={range}:out_range={range}:sws_dither=none,format={}",
                    yuv.name()
                ))
            }
            Layout::Hap(_) => None,
        }
    }
}

impl Stream {
    /// With square pixels, and turned as ffmpeg turns it.
    fn shown_size(&self) -> Size {
        let width = (f64::from(self.width) * ratio(&self.sample_aspect_ratio).unwrap_or(1.0)).round() as u32;
        let on_its_side =
            self.side_data_list.iter().any(|data| (data.rotation.abs() % 180.0 - 90.0).abs() < 1.0);
        if on_its_side { Size::new(self.height, width) } else { Size::new(width, self.height) }
    }

    /// WebM keeps alpha beside the video, and only libvpx reads it.
    fn alpha_decoder(&self) -> Option<&'static str> {
        let marked =
            self.tags.iter().any(|(key, value)| key.eq_ignore_ascii_case("alpha_mode") && value == "1");
        match self.codec_name.as_str() {
            "vp8" if marked => Some("libvpx"),
            "vp9" if marked => Some("libvpx-vp9"),
            _ => None,
        }
    }

    /// For HAP that can be shown packet by packet, with nothing to turn, stretch or time.
    fn blocks(&self) -> Option<Blocks> {
        let plain = self.shown_size() == Size::new(self.width, self.height)
            && self.side_data_list.is_empty()
            && self.r_frame_rate == self.avg_frame_rate
            && ratio(&self.r_frame_rate).is_some_and(|fps| fps <= MAX_FPS);
        match self.codec_tag_string.as_str() {
            "Hap1" if plain => Some(Blocks::Dxt1),
            "Hap5" if plain => Some(Blocks::Dxt5),
            "HapY" if plain => Some(Blocks::YCoCg),
            _ => None,
        }
    }

    fn yuv(&self) -> Option<Yuv> {
        let name = self.pix_fmt.as_str();
        if !["yuv", "yuyv", "uyvy", "nv"].iter().any(|family| name.starts_with(family)) {
            return None;
        }
        Some(Yuv {
            sharing: match () {
                () if name.contains("420") => [2, 2],
                () if name.contains("422") => [2, 1],
                () => [1, 1],
            },
            alpha: name.starts_with("yuva") || self.alpha_decoder().is_some(),
            full_range: self.color_range == "pc" || name.starts_with("yuvj"),
            centred: self.chroma_location == "center",
            weights: match self.color_space.as_str() {
                "bt709" | "smpte240m" => BT709,
                "bt470bg" | "smpte170m" | "fcc" => BT601,
                "bt2020nc" | "bt2020c" => BT2020,
                // An unmarked clip is judged by its size, as players do.
                _ if self.width >= 1280 || self.height > 576 => BT709,
                _ => BT601,
            },
        })
    }
}

fn ask(path: &Path, question: &[&str], line: &Line) -> Result<Report> {
    let mut command = ffprobe();
    command.args(["-select_streams", "V:0", "-of", "json"]).args(question).args(file_input(path));
    let mut process = line.spawn(&mut command)?;
    let mut answer = Vec::new();
    process.output.read_to_end(&mut answer)?;
    process.finish()?;
    Ok(serde_json::from_str(&String::from_utf8_lossy(&answer))?)
}

/// When the video ends, going by its packets from a little before `stated` seconds.
fn last_packet_end(path: &Path, stated: f64, fps: f64, line: &Line) -> Result<f64> {
    let tail = format!("{:.3}%", stated - 1.0);
    let question = ["-show_entries", "packet=pts_time,duration_time", "-read_intervals", &tail];
    let end = |question: &[&str]| -> Result<Option<f64>> {
        let ends = ask(path, question, line)?.packets.into_iter().filter_map(|packet| {
            Some(packet.pts_time.parse::<f64>().ok()? + packet.duration_time.parse().unwrap_or(1.0 / fps))
        });
        Ok(ends.reduce(f64::max))
    };
    // A recording that was cut off has nothing at its stated end, and is read through.
    match (stated > 1.0).then(|| end(&question).ok().flatten()).flatten() {
        Some(end) => Ok(end),
        None => end(&question[..2])?.context("it holds no frames"),
    }
}

/// `30000/1001` or `4:3`, if it is above zero.
fn ratio(text: &str) -> Option<f64> {
    let (above, below) = text.split_once(['/', ':'])?;
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
        .filter(|ratio| ratio.is_finite() && *ratio > 0.0)
}
