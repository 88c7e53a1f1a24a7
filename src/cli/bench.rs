//! `virga bench`: times a source's frames.

use std::{
    io::Write,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Error, Result};
use serde::Serialize;

use super::source;
use crate::gpu::Gpu;

const MAX_FRAMES: u64 = 1_000_000;
/// Frames that are not counted, in which shaders are compiled and what stands still is found out.
const WARM_UP_FRAMES: u64 = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A preset file, a bundled preset's name, a plugin file, a set or a journal
    source: PathBuf,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..=MAX_FRAMES))]
    frames: u64,
    /// Draw one full-size pass for each stage and each blend, with nothing skipped or joined
    #[arg(long)]
    plain: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: source::Options,
}

#[derive(Serialize)]
struct Report {
    /// The median, until the GPU has finished the frame.
    ms_per_frame: f64,
    fastest_ms: f64,
    p99_ms: f64,
    slowest_ms: f64,
    /// The median time that the engine takes to hand a frame to the GPU.
    cpu_ms_per_frame: f64,
    gpu_resources_created: u64,
    frames: u64,
    width: u32,
    height: u32,
    plain: bool,
    gpu: String,
}

pub fn run(args: Args) -> Result<()> {
    let gpu = Gpu::headless()?;
    let mut player = args.options.player(&gpu, &args.source, 0.0, args.plain)?;
    let mut draw = |frame| player.frame(frame).map(drop);
    time(&gpu, 0..WARM_UP_FRAMES, &mut draw)?;
    let resources = gpu.resources_created();
    let (whole, cpu) = time(&gpu, WARM_UP_FRAMES..WARM_UP_FRAMES + args.frames, &mut draw)?;
    let report = Report {
        ms_per_frame: whole.at(50),
        fastest_ms: whole.at(0),
        p99_ms: whole.at(99),
        slowest_ms: whole.at(100),
        cpu_ms_per_frame: cpu.at(50),
        gpu_resources_created: gpu.resources_created() - resources,
        frames: args.frames,
        width: player.size.width,
        height: player.size.height,
        plain: args.plain,
        gpu: gpu.adapter.name.clone(),
    };
    let text = if args.json { serde_json::to_string(&report)? } else { report.in_words() };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

/// Sorted.
pub struct Times(Vec<Duration>);

impl Times {
    /// In milliseconds.
    pub fn at(&self, percent: usize) -> f64 {
        self.0[(self.0.len() - 1) * percent / 100].as_nanos() as f64 / 1e6
    }
}

/// How long frames take until the GPU has finished them, and until it has been handed them.
pub fn time(
    gpu: &Gpu,
    frames: std::ops::Range<u64>,
    mut draw: impl FnMut(u64) -> Result<()>,
) -> Result<(Times, Times)> {
    let time = |frame| -> Result<_> {
        let start = Instant::now();
        draw(frame)?;
        let submitted = start.elapsed();
        gpu.finish().map_err(Error::msg)?;
        Ok((start.elapsed(), submitted))
    };
    let (mut whole, mut submitted): (Vec<_>, Vec<_>) = frames.map(time).collect::<Result<_>>()?;
    whole.sort();
    submitted.sort();
    Ok((Times(whole), Times(submitted)))
}

impl Report {
    fn in_words(&self) -> String {
        let Self {
            ms_per_frame, fastest_ms, slowest_ms, cpu_ms_per_frame, frames, width, height, gpu, ..
        } = self;
        format!(
            "{ms_per_frame:.3} ms a frame ({:.0} fps) at {width}x{height} on {gpu}\n\
             {frames} frames took from {fastest_ms:.3} to {slowest_ms:.3} ms; the engine's share is {cpu_ms_per_frame:.3} ms",
            1000.0 / ms_per_frame
        )
    }
}
