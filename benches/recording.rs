//! What recording costs, each figure beside its baseline.
//!
//! `cargo bench --bench recording -- [ROW…] [SECONDS]`, where SECONDS is the length of the memory run.
//!
//! | Row | Measures | Needs |
//! | --- | --- | --- |
//! | `engine` | the engine thread's time in a capture | no ffmpeg |
//! | `pipe` | frames a second from the canvas to the encoder's door | ffmpeg, but none of its encoders |
//! | `offline` | a render to H.264, against rendering and encoding alone, and against ffmpeg's filters | x264 |
//! | `memory` | growth with a slow encoder | x264, Linux |
//!
//! Each row runs in a process of its own, with a shell script standing before ffmpeg on the path.

#[path = "../tests/common/mod.rs"]
mod common;

use std::{
    env, fs,
    io::{self, Read, Write},
    ops::ControlFlow,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use common::percentile;
use virga::{
    cli::{player::Player, source::Options},
    gpu::{Gpu, Picture, readback},
    param::Size,
    record::{Export, Recorder, State, Target},
};

const FPS: f64 = 60.0;
const SIZES: [Size; 2] = [Size::FULL_HD, Size::new(3840, 2160)];
const ROUNDS: usize = 3;

/// Each row, and what its ffmpeg does.
const ROWS: [(&str, &str); 4] = [
    ("engine", "exec cat >/dev/null"),
    ("pipe", "exec ffmpeg -v error -f nut -probesize 32 -i pipe:0 -f null -"),
    ("offline", r#"[ -e options ] && exec ffmpeg "$@"; echo "$@" >options; tee frames.nut | ffmpeg "$@""#),
    ("memory", r#""$BENCH" throttle | ffmpeg "$@""#),
];

fn main() -> Result<()> {
    let words = Vec::from_iter(env::args().skip(1).filter(|word| !word.starts_with('-')));
    let seconds = words.iter().find_map(|word| word.parse().ok()).unwrap_or(120.0);
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["throttle"] => throttle(),
        ["inside", "engine", _] => engine(&Gpu::headless()?),
        ["inside", "pipe", _] => pipe(&Gpu::headless()?),
        ["inside", "offline", _] => offline(&Gpu::headless()?),
        ["inside", "memory", _] => memory(&Gpu::headless()?, seconds),
        ref words => {
            println!("on {}", Gpu::headless()?.adapter.name);
            let all = ROWS.iter().all(|(row, _)| !words.contains(row));
            let mut rows = ROWS.into_iter().filter(|(row, _)| all || words.contains(row));
            rows.try_for_each(|(row, script)| run_row(row, script, seconds))
        }
    }
}

fn run_row(row: &str, script: &str, seconds: f64) -> Result<()> {
    let (folder, bench, path) = (tempfile::tempdir()?, env::current_exe()?, env::var("PATH")?);
    fs::write(folder.path().join("ffmpeg"), format!("#!/bin/sh\nPATH=$REAL_PATH\n{script}\n"))?;
    Command::new("chmod").arg("+x").arg(folder.path().join("ffmpeg")).status()?;
    let mut command = Command::new(&bench);
    command.args(["inside", row, &seconds.to_string()]).current_dir(&folder).env("BENCH", bench);
    command.env("PATH", format!("{}:{path}", folder.path().display())).env("REAL_PATH", path);
    ensure!(command.status()?.success(), "the row {row} failed");
    Ok(())
}

fn real_ffmpeg(options: &str) -> Result<Command> {
    let mut command = Command::new("ffmpeg");
    command.env("PATH", env::var("REAL_PATH")?).args(options.split_whitespace()).stderr(Stdio::null());
    Ok(command)
}

fn cloud_and_grain(gpu: &Gpu, size: Size) -> Result<Player> {
    let values = vec![("grain.intensity".into(), "0.3".into())];
    Options { size: Some(size), values, ..Options::default() }.player(gpu, Path::new("cloud"), 0.0, false)
}

fn target() -> Result<Target> {
    let mut target = Target::new("out.mp4", None, true)?;
    target.hardware = false;
    Ok(target)
}

fn export(gpu: &Gpu, size: Size, frames: u64, frame: impl FnMut(u64) -> Result<Picture>) -> Result<u64> {
    let job = Export {
        target: target()?,
        size,
        fps: FPS,
        frames: 0..frames,
        looped: false,
        sound: None,
        max_bytes: None,
    };
    let mut frame = Some(frame);
    Ok(job.run(gpu, || frame.take().context("one player"), |_| ControlFlow::Continue(()))?.bytes)
}

fn timed(job: impl FnOnce() -> Result<()>) -> Result<f64> {
    let (time, outcome) = common::milliseconds(job);
    outcome.map(|()| time / 1e3)
}

/// The median seconds of each job. They take turns, so that a busy moment hurts them alike.
fn race<const N: usize>(jobs: [&dyn Fn() -> Result<()>; N]) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        jobs.iter().zip(&mut times).try_for_each(|(job, times)| timed(job).map(|time| times.push(time)))?;
    }
    Ok(times.map(|mut times| percentile(&mut times, 50)))
}

/// Calls `tick` at the frame rate, and returns how many milliseconds each call took.
fn at_frame_rate(seconds: f64, mut tick: impl FnMut()) -> Vec<f64> {
    let (start, mut costs) = (Instant::now(), Vec::with_capacity((seconds * FPS) as usize + 1));
    while start.elapsed().as_secs_f64() < seconds {
        let before = Instant::now();
        tick();
        costs.push(before.elapsed().as_secs_f64() * 1e3);
        thread::sleep(Duration::from_secs_f64((1.0 - (start.elapsed().as_secs_f64() * FPS).fract()) / FPS));
    }
    costs
}

fn engine(gpu: &Gpu) -> Result<()> {
    for size in SIZES {
        let canvas = cloud_and_grain(gpu, size)?.frame(0)?;
        let mut blocking = at_frame_rate(3.0, || drop(readback::read(gpu, &canvas)));
        let mut recorder = Recorder::start(gpu, target()?, size, FPS, None);
        let mut ours = at_frame_rate(15.0, || {
            recorder.capture(&canvas, Instant::now());
            drop((recorder.status(), recorder.take_notices()));
        });
        let report = recorder.stop().wait()?;
        println!(
            "engine  {size}: {:.3} ms a capture at the 99th percentile (median {:.3}; {} frames, {} repeated, \
             {} dropped); blocking readback {:.2} ms",
            percentile(&mut ours, 99),
            percentile(&mut ours, 50),
            report.frames,
            report.repeated,
            report.dropped,
            percentile(&mut blocking, 99),
        );
    }
    Ok(())
}

fn pipe(gpu: &Gpu) -> Result<()> {
    for size in SIZES {
        let frames = if gpu.is_software() { 4e8 } else { 2e9 } as u64 / size.pixels();
        let canvas = cloud_and_grain(gpu, size)?.frame(0)?;
        let converting = "-vf scale=out_color_matrix=bt709,format=yuv420p -f null -";
        let baseline = || {
            let mut command =
                real_ffmpeg(&format!("-f rawvideo -pix_fmt rgba -s {size} -i pipe:0 {converting}"))?;
            let mut child = command.stdin(Stdio::piped()).spawn()?;
            let mut pipe = child.stdin.take().context("no pipe")?;
            (0..frames).try_for_each(|_| pipe.write_all(&readback::read(gpu, &canvas)))?;
            drop(pipe);
            ensure!(child.wait()?.success());
            Ok(())
        };
        let ours = || export(gpu, size, frames, |_| Ok(canvas.clone())).map(drop);
        let [ours, baseline] = race([&ours, &baseline])?.map(|seconds| frames as f64 / seconds);
        let ratio = ours / baseline;
        println!(
            "pipe    {size}: {ours:.0} frames/s; blocking RGBA, ffmpeg converting {baseline:.0}; {ratio:.2}x"
        );
    }
    Ok(())
}

fn offline(gpu: &Gpu) -> Result<()> {
    // A card needs a clip of ten seconds, or most of what is timed is ffmpeg starting.
    let (size, frames) = (Size::FULL_HD, if gpu.is_software() { 60 } else { 600 });
    let ours = || {
        let mut player = cloud_and_grain(gpu, size)?;
        export(gpu, size, frames, |frame| player.frame(frame))
    };
    // The first run leaves its frames and its options behind.
    let our_bytes = ours()?;
    let options = fs::read_to_string("options")?;
    let run = |command: &mut Command| {
        command.status()?.success().then_some(()).with_context(|| format!("{command:?} failed"))
    };
    let encode = || run(real_ffmpeg(&options)?.stdin(fs::File::open("frames.nut")?));
    let render = || {
        let mut player = cloud_and_grain(gpu, size)?;
        (0..frames)
            .try_for_each(|frame| player.frame(frame).and_then(|_| gpu.finish().map_err(anyhow::Error::msg)))
    };
    let side_by_side = || {
        thread::scope(|scope| {
            let encoding = scope.spawn(encode);
            render().and(encoding.join().ok().context("the encoder's thread panicked")?)
        })
    };
    // Five warped octaves at an eighth of the size, scaled up under grain of the same strength.
    let octave =
        |n: i32| format!("sin({0}*(X/19+T/3+sin({0}*Y/27)))*sin({0}*(Y/17-T/4+sin({0}*X/31)))/{0}", 1 << n);
    let cloud = format!(
        "nullsrc=s=240x135:r={FPS},format=gray,geq=lum=128+45*({})",
        [0, 1, 2, 3, 4].map(octave).join("+")
    );
    let picture =
        format!("-f lavfi -i {cloud},scale=1920:1080,format=yuv420p,noise=c0s=66:c0f=t+u -frames:v {frames}");
    let (_, encoder) = options.split_once("-fps_mode").context("no options for the encoder")?;
    let peer = || run(&mut real_ffmpeg(&format!("-y -nostdin {picture} -fps_mode {encoder}"))?);
    let peer_alone = || run(&mut real_ffmpeg(&format!("-nostdin {picture} -f null -"))?);

    let [ours, both, render, encode, peer_alone, peer] =
        race([&|| ours().map(drop), &side_by_side, &render, &encode, &peer_alone, &peer])?;
    println!(
        "offline {size}, {frames} frames: {ours:.2} s; rendering ({render:.2} s) and encoding ({encode:.2} s) \
         side by side {both:.2} s; {:+.0}%",
        (ours / both - 1.0) * 100.0
    );
    println!(
        "peer    ffmpeg's filters ({peer_alone:.2} s) into the same encoder: {peer:.2} s; {:.2}x ({} MB against our {})",
        peer / ours,
        fs::metadata("out.mp4")?.len() / 1_000_000,
        our_bytes / 1_000_000,
    );
    Ok(())
}

/// Passes on about five 1080p frames a second.
fn throttle() -> Result<()> {
    while io::copy(&mut io::stdin().take(300_000), &mut io::stdout())? > 0 {
        thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}

fn memory(gpu: &Gpu, seconds: f64) -> Result<()> {
    let (size, resident) = (Size::FULL_HD, || common::megabytes(std::process::id(), "VmRSS"));
    let canvas = cloud_and_grain(gpu, size)?.frame(0)?;
    let (to_recorder, tap) = crossbeam_channel::bounded(256);
    let mut recorder = Recorder::start(gpu, target()?, size, FPS, Some(tap));
    let mut record = |seconds| {
        at_frame_rate(seconds, || {
            to_recorder
                .try_send(virga::sound::Block { heard: Instant::now(), frames: [[0.1; 2]; 800].into() })
                .ok();
            recorder.capture(&canvas, Instant::now());
        });
        resident()
    };
    let settling = (seconds / 2.0).min(60.0);
    let (settled, last) = (record(settling), record(seconds - settling));
    if let State::Failed(cause) = recorder.status().state {
        bail!(cause);
    }
    let report = recorder.stop().wait()?;

    // A queue without a bound, which the same encoder empties at five frames a second.
    let (mut queue, start, before) = (Vec::new(), Instant::now(), resident());
    at_frame_rate(1.0, || queue.push(readback::read(gpu, &canvas)));
    queue.truncate(queue.len().saturating_sub(5));
    let unbounded = (resident() - before) / start.elapsed().as_secs_f64();
    println!(
        "memory  {settled:.0} MB after {settling} s, {:+.1} MB by {seconds} s ({} frames written, {} dropped); \
         an unbounded queue {unbounded:+.0} MB each second",
        last - settled,
        report.frames,
        report.dropped,
    );
    Ok(())
}
