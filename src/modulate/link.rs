use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::file::json::{Unknown, is_default};

/// Adds a moving signal to a parameter's set value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub source: Source,
    /// The share of the control's travel that a full signal adds, from -1 to 1.
    #[serde(default = "Link::default_depth")]
    pub depth: f64,
    /// From -1 to 1: above 0 only peaks get through, below 0 weak signals are lifted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub curve: f64,
    /// Seconds that the signal takes to rise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attack: f64,
    /// Seconds that the signal takes to fall.
    #[serde(default, skip_serializing_if = "is_default")]
    pub release: f64,
    /// Which number of a point or a colour moves, counted from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: usize,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

impl Link {
    /// A link with settings that suit its source.
    pub fn new(source: Source) -> Self {
        let release = match source {
            Source::Sound(_) | Source::Band(_) => 0.15,
            Source::Envelope(_) => 0.4,
            Source::Lfo(_) | Source::Steps(_) | Source::Macro(_) => 0.0,
        };
        let depth = Self::default_depth();
        Self { source, depth, curve: 0.0, attack: 0.0, release, part: 0, unknown: Unknown::new() }
    }

    fn default_depth() -> f64 {
        0.25
    }
}

/// An LFO swings from -1 to 1. Every other source runs from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Sound(Feature),
    /// The sound between two frequencies, in Hz.
    Band([f64; 2]),
    Lfo(Lfo),
    Envelope(Trigger),
    Steps(Steps),
    /// A macro knob, from 1 to 8.
    Macro(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    Level,
    Bass,
    Mid,
    High,
    Brightness,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lfo {
    pub shape: Shape,
    /// The length of a cycle, in seconds or, with `sync`, in beats.
    pub period: f64,
    /// Follows the beat clock.
    pub sync: bool,
    /// Where in its cycle it starts, from 0 to 1.
    pub phase: f64,
}

impl Default for Lfo {
    fn default() -> Self {
        Self { shape: Shape::Sine, period: 4.0, sync: false, phase: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    Sine,
    Triangle,
    Saw,
    Square,
    Random,
    SmoothRandom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Trigger {
    Onset,
    LowOnset,
    HighOnset,
    Beat,
    Bar,
    /// A pad, from 1 to 8, played from the keyboard, MIDI or OSC.
    Pad(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Steps {
    /// Each from 0 to 1.
    pub values: Vec<f64>,
    /// The length of one step.
    pub beats: f64,
}

impl Default for Steps {
    fn default() -> Self {
        Self { values: vec![1.0, 0.0, 0.5, 0.0, 1.0, 0.0, 0.25, 0.75], beats: 0.5 }
    }
}
