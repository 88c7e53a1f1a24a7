//! Sound input and analysis. A [`Listener`] hears a device or plays a file, and a [`Track`] reads
//! a file offline. Both run the same analyser and beat clock, and give the engine [`Features`].

mod analysis;
mod clock;
mod decode;
mod features;
mod grid;
mod live;
mod resample;
mod settings;
mod track;

pub use clock::{BPM_RANGE, BeatClock, Tempo, TempoSource};
pub use features::*;
pub use live::{Block, Device, InputState, Listener, SoundFile, Status, input_devices, quieten_alsa};
pub use resample::resample_chunks;
pub use settings::{GAIN_RANGE_DB, Gain, LATENCY_RANGE_MS, Settings};
pub use track::{Summary, Track};

/// Frames a second, in the analyser and in a tap. Every source is brought to this rate.
pub const RATE: u32 = 48_000;

/// One sample for each side: left, right.
pub type Frame = [f32; 2];

/// How long a number of frames lasts at [`RATE`].
fn seconds(frames: usize) -> f64 {
    frames as f64 / f64::from(RATE)
}

/// Float files and drivers can hold anything, and one NaN would stay in a filter for ever.
fn tamed(sample: f32) -> f32 {
    if sample.is_finite() { sample.clamp(-4.0, 4.0) } else { 0.0 }
}
