//! Decoding a 1080p clip as a layer, beside ffmpeg decoding it alone, and playing it live.
//!
//! `cargo bench --bench media`, or with `-- HAP` for one codec.

use std::{
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Error, Result, ensure};
use virga::{
    cli::source::Options,
    gpu::Gpu,
    media::{Media, Medium, Playhead},
};

const FPS: f64 = 30.0;
const FRAMES: u32 = 240;
const RUNS: usize = 2;

/// Each has a moving picture with enough noise to give it the bit rate of real footage.
const CODECS: [(&str, &str); 3] = [
    ("H.264", "-c:v libx264 -preset veryfast -b:v 20M -pix_fmt yuv420p"),
    ("ProRes 422", "-c:v prores -pix_fmt yuv422p10"),
    ("HAP", "-c:v hap"),
];

fn main() -> Result<()> {
    let gpu = Gpu::headless()?;
    let folder = tempfile::tempdir()?;
    println!("{}, {} cores; ms, best of {RUNS}", gpu.adapter.name, thread::available_parallelism()?);
    println!(
        "codec       to open: ffmpeg  virga | a frame: ffmpeg   virga  ratio | live: median call  worst call  late frames"
    );
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, options) in CODECS.into_iter().filter(|(name, _)| name.contains(&wanted)) {
        let (second, clip) = (folder.path().join("second.mov"), folder.path().join("clip.mov"));
        let source = format!("-f lavfi -i testsrc2=s=1920x1080:r={FPS}:d=1,noise=alls=12:allf=t {options}");
        ffmpeg(&source, &second, "")?;
        let repeats = f64::from(FRAMES) / FPS - 1.0;
        ffmpeg(&format!("-stream_loop {repeats} -i"), &second, "-c copy clip.mov")?;

        let (opens_alone, alone) = best(|| {
            let opening = ffmpeg("-i", &clip, "-frames:v 1 -f null -")?;
            Ok((opening, ffmpeg("-i", &clip, "-f null -")? - opening))
        })?;
        let (opens, ours) = best(|| offline(&gpu, &clip))?;
        let medium = Medium::File(clip);
        let (calls, late) = live(&gpu, &medium)?;
        let (median, worst) = (calls[calls.len() / 2], calls[calls.len() - 1]);
        println!(
            "{name:<11} {opens_alone:16.0} {opens:6.0} | {alone:15.2} {ours:7.2} {:5.2}x | {median:17.2} {worst:11.2} {late:5} of {}",
            ours / alone,
            calls.len()
        );
    }
    // A decoder's thread that closed the device would crash if the program ended meanwhile.
    std::mem::forget(gpu);
    Ok(())
}

/// Runs in the file's folder, and returns the seconds that it took.
fn ffmpeg(before: &str, file: &Path, after: &str) -> Result<f64> {
    let start = Instant::now();
    let mut command = Command::new("ffmpeg");
    command
        .args(["-v", "error", "-y"])
        .args(before.split_whitespace())
        .arg(file)
        .args(after.split_whitespace());
    command.current_dir(file.parent().unwrap_or(file)).stdin(Stdio::null()).stdout(Stdio::null());
    ensure!(command.status()?.success(), "ffmpeg failed");
    Ok(start.elapsed().as_secs_f64())
}

/// From the seconds to the first frame and for the rest, to milliseconds for the first and for each other.
fn best(mut run: impl FnMut() -> Result<(f64, f64)>) -> Result<(f64, f64)> {
    let least = |best: (f64, f64), _| run().map(|(first, rest)| (first.min(best.0), rest.min(best.1)));
    let (first, rest) = (0..RUNS).try_fold((f64::MAX, f64::MAX), least)?;
    Ok((first * 1e3, rest * 1e3 / f64::from(FRAMES - 1)))
}

/// Until the canvas holds the first frame, and from then until it holds the last.
fn offline(gpu: &Gpu, clip: &Path) -> Result<(f64, f64)> {
    let options = Options { fps: Some(FPS), no_flash_limit: true, ..Options::default() };
    let mut player = options.player(gpu, clip, 0.0, false)?;
    let mut time = |frames: std::ops::Range<u32>| -> Result<f64> {
        let start = Instant::now();
        for frame in frames {
            player.frame(frame.into())?;
            gpu.finish().map_err(Error::msg)?;
        }
        Ok(start.elapsed().as_secs_f64())
    };
    Ok((time(0..1)?, time(1..FRAMES)?))
}

/// Plays in real time, with a restart every 4 beats at 120 BPM and then over the loop's end. Returns the
/// sorted milliseconds of each call, and how many calls had no new frame.
fn live(gpu: &Gpu, medium: &Medium) -> Result<(Vec<f64>, usize)> {
    let mut media = Media::new(gpu.clone(), true);
    let playhead = |frame: u32| Playhead { seconds: f64::from(frame) / FPS, start: 0.1, end: 0.6 };
    while !media.preload(0, medium, playhead(0)) {
        thread::sleep(Duration::from_millis(5));
    }
    let (start, mut calls, mut late, mut revision) = (Instant::now(), Vec::new(), 0, 0);
    for (step, frame) in (1..).zip((1..60).chain(0..60).chain(0..180)) {
        thread::sleep(Duration::from_secs_f64(f64::from(step) / FPS).saturating_sub(start.elapsed()));
        let called = Instant::now();
        let now = media.picture(0, medium, playhead(frame)).map_or(0, |picture| picture.revision);
        media.sweep();
        calls.push(called.elapsed().as_secs_f64() * 1000.0);
        late += usize::from(std::mem::replace(&mut revision, now) == now);
        gpu.queue().submit([]);
        gpu.finish().map_err(Error::msg)?;
    }
    calls.sort_by(f64::total_cmp);
    Ok((calls, late))
}
