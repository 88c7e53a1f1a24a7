//! The noise lattice. It is worked out here in f64, since its sine hash differs on every GPU in f32.

use crate::{
    gpu::{Gpu, Picture},
    param::Size,
};

/// The lattice repeats after this many cells, and follows its definition for half as many each way.
const PERIOD: i32 = 256;

/// Each texel holds its cell's corners: bottom left, bottom right, top left, top right.
pub fn lattice(gpu: &Gpu) -> Picture {
    let cells = || (0..PERIOD).flat_map(|j| (0..PERIOD).map(move |i| (i, j)));
    let signed = |index: i32| f64::from((index + PERIOD / 2) % PERIOD - PERIOD / 2);
    let hash =
        |(i, j)| ((12.9898 * signed(i) + 78.233 * signed(j)).sin() * 43758.5453).rem_euclid(1.0) as f32;
    let values: Vec<f32> = cells().map(hash).collect();
    let at = |i: i32, j: i32| values[(j % PERIOD * PERIOD + i % PERIOD) as usize];
    let texels: Vec<_> =
        cells().map(|(i, j)| [at(i, j), at(i + 1, j), at(i, j + 1), at(i + 1, j + 1)]).collect();
    let size = Size::new(PERIOD as u32, PERIOD as u32);
    let mut picture = Picture::new(gpu, size, wgpu::TextureFormat::Rgba32Float);
    picture.write(gpu, bytemuck::cast_slice(&texels));
    picture
}
