//! What the sound-check panel shows.

use std::sync::Arc;

use super::super::{Frame, TempoSource, seconds};
use super::Device;

const METER_FLOOR_DB: f32 = -90.0;
const METER_FALL_DB_PER_SECOND: f32 = 24.0;
/// The clipping light stays on long enough to be seen.
const CLIP_SECONDS: f32 = 1.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub input: InputState,
    pub devices: Arc<[Device]>,
    /// The falling peak of the sound before gain, from -90 to 0 dBFS.
    pub peak_db: f32,
    pub clipping: bool,
    /// The gain in force. Set by hand, the same number gives the same level.
    pub gain_db: f32,
    pub tempo_source: TempoSource,
    /// Whether the tracker hears a steady beat.
    pub locked: bool,
    /// A file stands in for the input, even once it has ended.
    pub follows_file: bool,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            input: InputState::Off,
            devices: Arc::default(),
            peak_db: METER_FLOOR_DB,
            clipping: false,
            gain_db: 0.0,
            tempo_source: TempoSource::Tracker,
            locked: false,
            follows_file: false,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum InputState {
    /// Switched off in settings, or the file has ended.
    Off,
    #[default]
    Opening,
    /// `channels` is how many the device was opened with.
    Listening { name: String, channels: u16, rate: u32 },
    /// A file, which is not `aloud` while there is no output device.
    Playing { name: String, aloud: bool },
    /// A device is tried again until it comes back.
    Missing { reason: String },
}

/// A peak meter with a clipping light.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    above_floor_db: f32,
    clip_seconds: f32,
}

impl Meter {
    pub fn hear(&mut self, frames: &[Frame]) {
        let elapsed = seconds(frames.len()) as f32;
        let peak = frames.as_flattened().iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        let fallen = (self.above_floor_db - METER_FALL_DB_PER_SECOND * elapsed).max(0.0);
        self.above_floor_db = fallen.max(20.0 * peak.min(1.0).log10() - METER_FLOOR_DB);
        self.clip_seconds = if peak >= 0.999 { CLIP_SECONDS } else { (self.clip_seconds - elapsed).max(0.0) };
    }

    pub fn peak_db(self) -> f32 {
        METER_FLOOR_DB + self.above_floor_db
    }

    pub fn clipping(self) -> bool {
        self.clip_seconds > 0.0
    }
}
