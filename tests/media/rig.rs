//! What the media tests share: a device, and clips whose frames carry their number.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

use image::RgbaImage;
use virga::{
    gpu::{Gpu, readback},
    media::{Media, Medium, Playhead},
    notice::Level,
};

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

pub const H264: &str = "-c:v libx264 -preset veryfast -pix_fmt yuv420p -g 50 -bf 3";

pub fn offline() -> Media {
    Media::new(GPU.clone(), false)
}

pub fn live() -> Media {
    Media::new(GPU.clone(), true)
}

/// One frame of a show with one input. The picture has its top row first.
pub fn step(media: &mut Media, medium: &Medium, playhead: Playhead) -> Option<RgbaImage> {
    let picture = media.picture(1, medium, playhead);
    media.sweep();
    picture.map(|picture| readback::read(&GPU, &picture))
}

pub fn first_picture(path: &Path) -> RgbaImage {
    let mut media = offline();
    let picture = step(&mut media, &Medium::File(path.into()), Playhead::at(0.0));
    assert_eq!(media.take_notices(), []);
    picture.unwrap()
}

/// The one error that a medium with no picture gives.
pub fn refusal(media: &mut Media, medium: &Medium) -> String {
    for _ in 0..3 {
        assert!(step(media, medium, Playhead::at(0.0)).is_none(), "{medium} was shown");
    }
    let notices = media.take_notices();
    assert!(notices.len() == 1 && notices[0].level == Level::Error, "{notices:?}");
    notices[0].text.clone()
}

pub fn ffmpeg(arguments: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-y"]).args(arguments.split_whitespace());
    command
}

pub fn encode(path: PathBuf, rate: &str, options: &str, frames: &[RgbaImage]) -> PathBuf {
    let (width, height) = frames[0].dimensions();
    let mut command =
        ffmpeg(&format!("-f rawvideo -pix_fmt rgba -s {width}x{height} -r {rate} -i - {options}"));
    let mut encoder = command.arg(&path).stdin(Stdio::piped()).spawn().unwrap();
    let mut input = encoder.stdin.take().unwrap();
    frames.iter().for_each(|frame| input.write_all(frame).unwrap());
    drop(input);
    assert!(encoder.wait().unwrap().success(), "{options}");
    path
}

/// Frames that show their number in binary, as twelve bars.
pub fn numbered(count: u64) -> Vec<RgbaImage> {
    let row = |number: u64| {
        (0..12)
            .map(|bit| [[0, 0, 0, 255], [255; 4]][(number >> bit & 1) as usize].repeat(8))
            .collect::<Vec<_>>()
    };
    (0..count).map(|number| RgbaImage::from_raw(96, 32, row(number).concat().repeat(32)).unwrap()).collect()
}

pub fn number(picture: &RgbaImage) -> u64 {
    (0..12).map(|bit| u64::from(picture.get_pixel(bit * 8 + 4, 16)[1] > 127) << bit).sum()
}

pub fn number_at(media: &mut Media, medium: &Medium, playhead: Playhead) -> Option<u64> {
    step(media, medium, playhead).as_ref().map(number)
}

/// How many of this test program's children, dead or alive, have `text` in their command line.
pub fn children_naming(text: &str) -> usize {
    let listing = Command::new("ps")
        .args(["-ww", "-o", "args=", "--ppid", &std::process::id().to_string()])
        .output()
        .unwrap();
    String::from_utf8_lossy(&listing.stdout).lines().filter(|line| line.contains(text)).count()
}
