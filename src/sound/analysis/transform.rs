//! The power spectrum of the latest samples.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

pub struct Transform {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    input: Vec<f32>,
    output: Vec<Complex32>,
    scratch: Vec<Complex32>,
    power: Vec<f32>,
}

impl Transform {
    pub fn new(size: usize) -> Self {
        // The window rises slowly and falls fast, so that new sound counts almost at once.
        let fall = size / 4;
        let slope =
            |index: usize, length: usize| (PI / 2.0 * (index as f32 + 0.5) / length as f32).sin().powi(2);
        let rising = (0..size - fall).map(|index| slope(index, size - fall));
        let shape = rising.chain((0..fall).rev().map(|index| slope(index, fall)));
        // Scaled so that the bins add up to the mean square of the sound.
        let scale = (2.0 / (size as f32 * shape.clone().map(|weight| weight * weight).sum::<f32>())).sqrt();
        let fft = RealFftPlanner::new().plan_fft_forward(size);
        Self {
            window: shape.map(|weight| weight * scale).collect(),
            input: fft.make_input_vec(),
            output: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            power: vec![0.0; size / 2 + 1],
            fft,
        }
    }

    pub fn power(&mut self, history: &[f32]) -> &[f32] {
        let latest = &history[history.len() - self.window.len()..];
        for ((input, sample), weight) in self.input.iter_mut().zip(latest).zip(&self.window) {
            *input = sample * weight;
        }
        self.fft
            .process_with_scratch(&mut self.input, &mut self.output, &mut self.scratch)
            .expect("the plan made these buffers");
        for (power, bin) in self.power.iter_mut().zip(&self.output) {
            *power = bin.re * bin.re + bin.im * bin.im;
        }
        &self.power
    }
}
