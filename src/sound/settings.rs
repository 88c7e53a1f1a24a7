//! The venue's choices about sound.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const GAIN_RANGE_DB: RangeInclusive<f32> = -24.0..=48.0;
pub const LATENCY_RANGE_MS: RangeInclusive<f32> = -500.0..=500.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "SoundSettings")]
pub struct Settings {
    /// Whether to listen to an input at all.
    pub enabled: bool,
    /// The input's id, or none for the system's default.
    pub device: Option<String>,
    /// The device's channels for left and right, counted from 1. Name one twice for mono.
    pub channels: [u16; 2],
    pub gain: Gain,
    /// How much later sound reaches virga than the room. Below zero, it reaches virga first.
    pub latency_ms: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: true, device: None, channels: [1, 2], gain: Gain::Automatic, latency_ms: 0.0 }
    }
}

impl Settings {
    /// The latency offset in seconds.
    pub(super) fn latency(&self) -> f64 {
        f64::from(within(self.latency_ms, LATENCY_RANGE_MS)) / 1000.0
    }
}

/// How strongly the picture reacts. It never changes the sound that is played or recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "SoundGain")]
pub enum Gain {
    #[default]
    Automatic,
    /// Stays where automatic gain had reached.
    Held,
    /// In decibels.
    Manual(f32),
}

/// The nearest value in a range that includes zero.
pub(super) fn within(value: f32, range: RangeInclusive<f32>) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(*range.start(), *range.end()) }
}
