//! Changes the rate of a stream of frames, without shifting it in time.

use anyhow::Result;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler as _, SincInterpolationParameters, WindowFunction};

use super::Frame;

/// Small, since a frame waits until its chunk is full.
const CHUNK: usize = 64;
const SINC_LENGTH: usize = 64;

pub struct Resampler {
    /// None when the rates are the same.
    filter: Option<Async<f32>>,
    waiting: Vec<Frame>,
    /// Output frames still to drop, which are the filter's own delay.
    delay: usize,
}

impl Resampler {
    pub fn new(from: u32, to: u32) -> Result<Self> {
        let sinc = SincInterpolationParameters::new(SINC_LENGTH, WindowFunction::BlackmanHarris2);
        let ratio = f64::from(to) / f64::from(from);
        let filter = (from != to).then(|| Async::new_sinc(ratio, 1.0, &sinc, CHUNK, 2, FixedAsync::Input));
        let filter = filter.transpose()?;
        let delay = filter.as_ref().map_or(0, |filter| filter.output_delay());
        Ok(Self { filter, waiting: Vec::new(), delay })
    }

    /// Appends to `output` all that `input` completes.
    pub fn push(&mut self, input: &[Frame], output: &mut Vec<Frame>) -> Result<()> {
        let Some(filter) = &mut self.filter else {
            output.extend_from_slice(input);
            return Ok(());
        };
        self.waiting.extend_from_slice(input);
        let start = output.len();
        resample_chunks(filter, &mut self.waiting, output)?;
        let early = self.delay.min(output.len() - start);
        self.delay -= early;
        output.drain(start..start + early);
        Ok(())
    }

    /// Pushes the last frames through the filter.
    pub fn finish(&mut self, output: &mut Vec<Frame>) -> Result<()> {
        let silence = if self.filter.is_some() { CHUNK + SINC_LENGTH } else { 0 };
        self.push(&vec![[0.0; 2]; silence], output)
    }
}

/// Moves each whole chunk of `waiting` through a filter with a fixed input, to the end of `output`.
pub fn resample_chunks(
    filter: &mut Async<f32>,
    waiting: &mut Vec<Frame>,
    output: &mut Vec<Frame>,
) -> Result<()> {
    let (length, room) = (filter.input_frames_next(), filter.output_frames_max());
    for chunk in waiting.chunks_exact(length) {
        let start = output.len();
        output.resize(start + room, [0.0; 2]);
        let from = InterleavedSlice::new(chunk.as_flattened(), 2, length)?;
        let mut to = InterleavedSlice::new_mut(output[start..].as_flattened_mut(), 2, room)?;
        let (_, made) = filter.process_into_buffer(&from, &mut to, None)?;
        output.truncate(start + made);
    }
    waiting.drain(..waiting.len() / length * length);
    Ok(())
}
