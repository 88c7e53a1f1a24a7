//! What the flash limiter adds to a 1080p frame, beside a plain copy of that frame.
//!
//! `cargo bench --bench flash`

use std::time::Instant;

use anyhow::{Error, Result};
use virga::{
    gpu::{Gpu, Picture},
    param::Size,
    render::flash::Limiter,
};

/// Frames are submitted in runs, so that waiting for the device is not most of what is timed.
const RUN: u32 = 60;
const RUNS: u32 = 9;

fn main() -> Result<()> {
    let gpu = Gpu::headless()?;
    let [dark, dim, bright] = [10, 20, 240].map(|level| {
        let mut picture = Picture::new(&gpu, Size::FULL_HD, Picture::FORMAT);
        picture.write(&gpu, &[level, level, level, 255].repeat(Size::FULL_HD.pixels() as usize));
        picture
    });
    let submit = |encode: &mut dyn FnMut(&mut wgpu::CommandEncoder)| {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        encode(&mut encoder);
        gpu.queue().submit([encoder.finish()]);
    };
    println!("{}, 1080p; ms a frame, median of {RUNS} runs", gpu.adapter.name);
    report(&gpu, "an empty submit", |_| submit(&mut |_| ()))?;
    let spare = Picture::new(&gpu, Size::FULL_HD, Picture::FORMAT).texture;
    report(&gpu, "a copy", |_| {
        submit(&mut |encoder| {
            encoder.copy_texture_to_texture(dark.texture.as_image_copy(), spare.as_image_copy(), spare.size())
        });
    })?;
    for (name, other) in [("the limiter, with a copy", &dim), ("the limiter, 30 Hz strobe", &bright)] {
        let mut limiter = Limiter::new(&gpu).map_err(Error::msg)?;
        report(&gpu, name, |frame| {
            let canvas = [&dark, other][frame as usize % 2];
            submit(&mut |encoder| _ = limiter.limit(encoder, canvas, f64::from(frame) / 60.0, false));
            limiter.submitted();
        })?;
    }
    let mut limiter = Limiter::new(&gpu).map_err(Error::msg)?;
    report(&gpu, "the limiter, in place", |frame| {
        let canvas = limiter.target(Size::FULL_HD);
        submit(&mut |encoder| _ = limiter.limit(encoder, &canvas, f64::from(frame) / 60.0, false));
        limiter.submitted();
    })
}

fn report(gpu: &Gpu, name: &str, mut frame: impl FnMut(u32)) -> Result<()> {
    let mut times = Vec::new();
    for run in 0..RUNS {
        let start = Instant::now();
        (run * RUN..(run + 1) * RUN).for_each(&mut frame);
        gpu.finish().map_err(Error::msg)?;
        times.push(start.elapsed().as_secs_f64() * 1000.0 / f64::from(RUN));
    }
    times.sort_by(f64::total_cmp);
    println!("{name:<26} {:7.3}", times[times.len() / 2]);
    Ok(())
}
