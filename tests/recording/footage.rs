//! Pictures to record, and the means to read a recording back.

use std::{fs, ops::ControlFlow, path::Path, process::Command, sync::LazyLock};

use image::RgbaImage;
use serde_json::Value;
use virga::{
    gpu::{Gpu, Picture},
    param::Size,
    record::{Codec, Export, Report, Target},
};

use crate::common::largest_difference;
pub use crate::common::wait_until;

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());
/// A frame of this size is larger than a pipe, so a stopped encoder is felt at once.
pub const SIZE: Size = Size::new(288, 160);

/// `y` counts from the top.
pub fn picture(size: Size, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Picture {
    let image = RgbaImage::from_fn(size.width, size.height, |x, y| pixel(x, size.height - 1 - y).into());
    let mut picture = Picture::new(&GPU, size, Picture::FORMAT);
    picture.write(&GPU, &image);
    picture
}

/// Three grey bars that spell a number below 4096 and survive any codec.
pub fn numbered(number: u64) -> Picture {
    let bar = |digit: u64| {
        let level = (number >> (4 * digit) & 15) as u8 * 16 + 8;
        [level, level, level, 255].repeat(SIZE.width as usize / 3)
    };
    let mut picture = Picture::new(&GPU, SIZE, Picture::FORMAT);
    picture.write(&GPU, &[0, 1, 2].map(bar).concat().repeat(SIZE.height as usize));
    picture
}

/// The number in each frame of a file.
pub fn numbers(path: &Path) -> Vec<u64> {
    let bars = ffmpeg(path, "-vf scale=9:1:flags=neighbor -fps_mode passthrough -f rawvideo -pix_fmt rgb24");
    let digit = |frame: &[u8], digit: usize| u64::from(frame[digit * 9 + 4] / 16) << (4 * digit);
    bars.chunks(27).map(|frame| (0..3).map(|place| digit(frame, place)).sum()).collect()
}

pub fn target(path: &Path, codec: Option<Codec>) -> Target {
    let mut target = Target::new(path, codec, false).unwrap();
    target.hardware = false;
    target
}

pub fn job(target: Target, size: Size, frames: u64) -> Export {
    Export { target, size, fps: 30.0, frames: 0..frames, looped: false, sound: None, max_bytes: None }
}

pub fn export(job: &Export, frame: impl Fn(u64) -> Picture) -> anyhow::Result<Report> {
    job.run(&GPU, || Ok(|number| Ok(frame(number))), |_| ControlFlow::Continue(()))
}

/// What a program prints. It must not complain.
fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaint.is_empty(), "{command:?}: {complaint}");
    output.stdout
}

fn url(path: &Path) -> String {
    format!("file:{}", path.display())
}

pub fn ffmpeg(path: &Path, options: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    output(command.args(["-nostdin", "-v", "error", "-i", &url(path)]).args(options.split(' ')).arg("-"))
}

fn ffprobe(path: &Path, options: &str) -> Value {
    let mut command = Command::new("ffprobe");
    serde_json::from_slice(&output(
        command.args(["-v", "error", "-of", "json", &url(path)]).args(options.split(' ')),
    ))
    .unwrap()
}

/// What ffprobe says of the picture's stream.
pub fn probe(path: &Path) -> Value {
    ffprobe(path, "-show_streams -select_streams v")["streams"][0].take()
}

fn seconds(text: &Value) -> f64 {
    text.as_str().unwrap().parse().unwrap()
}

pub fn duration(path: &Path) -> f64 {
    seconds(&ffprobe(path, "-show_format")["format"]["duration"])
}

/// When each frame shows.
pub fn times(path: &Path) -> Vec<f64> {
    let packets = ffprobe(path, "-select_streams v -show_entries packet=pts_time");
    let mut times =
        Vec::from_iter(packets["packets"].as_array().unwrap().iter().map(|one| seconds(&one["pts_time"])));
    times.sort_by(f64::total_cmp);
    times
}

pub fn frames(path: &Path) -> Vec<RgbaImage> {
    let stream = probe(path);
    let [width, height] = ["width", "height"].map(|side| stream[side].as_u64().unwrap() as u32);
    let bytes = ffmpeg(path, "-fps_mode passthrough -f rawvideo -pix_fmt rgba");
    let frames = bytes.chunks((width * height * 4) as usize);
    frames.map(|frame| RgbaImage::from_raw(width, height, frame.to_vec()).unwrap()).collect()
}

/// When each click in a file's sound starts, and how long the sound lasts.
pub fn clicks(path: &Path) -> (Vec<f64>, f64) {
    let bytes = ffmpeg(path, "-vn -af aresample=48000:first_pts=0:min_hard_comp=0.001 -ac 1 -f s16le");
    let mut clicks: Vec<f64> = Vec::new();
    for (sample, index) in bytes.chunks(2).zip(0..) {
        let time = f64::from(index) / 48_000.0;
        let is_loud = i16::from_le_bytes([sample[0], sample[1]]).unsigned_abs() > 8000;
        if is_loud && clicks.last().is_none_or(|last| time - last > 0.1) {
            clicks.push(time);
        }
    }
    (clicks, bytes.len() as f64 / 2.0 / 48_000.0)
}

#[track_caller]
pub fn assert_near(found: [u8; 4], expected: [u8; 4], levels: u8, what: &str) {
    let is_near = largest_difference(&found, &expected) <= levels;
    assert!(is_near, "{what}: {found:?} should be within {levels} of {expected:?}");
}

/// The ffmpeg processes that write a test's own file, or into its own folder.
pub fn encoders_in(folder: &Path) -> Vec<i32> {
    let name = url(folder);
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let ours = processes.filter(|process| {
        fs::read_to_string(process.path().join("cmdline"))
            .is_ok_and(|line| line.contains(&name) && line.contains("pipe:0"))
    });
    ours.filter_map(|process| process.file_name().to_str()?.parse().ok()).collect()
}

pub fn signal(process: i32, signal: i32) {
    // SAFETY: the call takes no pointer.
    assert_eq!(unsafe { libc::kill(process, signal) }, 0);
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let mut names = Vec::from_iter(
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()),
    );
    names.sort();
    names
}
