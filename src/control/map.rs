//! A map: which knob, pad or foreign OSC address plays which control.

use std::{collections::BTreeSet, fmt, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    file::json::{self, Loaded, Unknown, is_default},
    show::Address,
};

pub const MAX_BINDINGS: usize = 4096;
/// The most arguments that an OSC message may have.
pub const MAX_ARGUMENTS: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Map {
    version: u32,
    #[serde(default)]
    pub bindings: Vec<Binding>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Binding {
    /// A MIDI device's name. Empty stands for any device.
    #[serde(default, skip_serializing_if = "is_default")]
    pub device: String,
    pub source: Source,
    pub target: Address,
    /// Which number of a point or a colour, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: usize,
    #[serde(default)]
    pub mode: Mode,
    /// The control's travel, from 0 to 1, at either end of the knob. Swap the two to invert.
    #[serde(default = "whole_travel")]
    pub range: [f64; 2],
    /// The knob's position is raised to this power: above 1 is finer at the low end.
    #[serde(default = "straight")]
    pub curve: f64,
    /// The numbers that an OSC sender gives at either end of its fader.
    #[serde(default = "whole_travel", skip_serializing_if = "is_whole_travel")]
    pub input: [f64; 2],
    #[serde(default = "on")]
    pub soft_takeover: bool,
    #[serde(default = "on")]
    pub feedback: bool,
    /// The MIDI values that turn a pad's lamp off and on. On many pads they pick a colour.
    #[serde(default = "dark_and_bright")]
    pub lamp: [u8; 2],
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Unknown,
}

/// Channels count from 1, as on devices.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Source {
    Note {
        channel: u8,
        number: u8,
    },
    Cc {
        channel: u8,
        number: u8,
    },
    /// The coarse half is at `number`, and the fine half 32 above it.
    Cc14 {
        channel: u8,
        number: u8,
    },
    Bend {
        channel: u8,
    },
    /// One program is a button. Without a number, the program counts off the control's steps.
    Program {
        channel: u8,
        number: Option<u8>,
    },
    Osc {
        address: Arc<str>,
        #[serde(default)]
        argument: usize,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// The control follows the knob's position.
    #[default]
    Absolute,
    /// Each press goes to the other end of the range, or to a menu's next option.
    Toggle,
    /// The top of the range while held, and the bottom once let go.
    Momentary,
    /// An endless knob that sends 1 for up, and 127 or 65 for down.
    Encoder,
    /// An endless knob that sends 65 for up and 63 for down.
    OffsetEncoder,
}

impl Map {
    pub const VERSION: u32 = 1;

    pub fn read(path: &Path) -> Result<Loaded<Self>> {
        let loaded = json::read::<Self>(path, Self::VERSION)?;
        loaded.content.check().with_context(|| path.display().to_string())?;
        Ok(loaded)
    }

    /// The MIDI devices that its bindings name.
    pub fn devices(&self) -> BTreeSet<&str> {
        let named =
            self.bindings.iter().filter(|binding| !binding.source.is_osc() && !binding.device.is_empty());
        named.map(|binding| binding.device.as_str()).collect()
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.bindings.len() <= MAX_BINDINGS, "a map holds at most {MAX_BINDINGS} bindings");
        let mut bindings = self.bindings.iter().enumerate();
        bindings
            .try_for_each(|(index, binding)| binding.check().with_context(|| format!("at bindings[{index}]")))
    }
}

impl Default for Map {
    fn default() -> Self {
        Self { version: Self::VERSION, bindings: Vec::new(), unknown: Unknown::new() }
    }
}

impl Binding {
    pub const CURVES: std::ops::RangeInclusive<f64> = 0.1..=10.0;

    /// An absolute knob on any device, over the control's whole range.
    pub fn new(source: Source, target: Address) -> Self {
        Self {
            device: String::new(),
            source,
            target,
            part: 0,
            mode: Mode::Absolute,
            range: whole_travel(),
            curve: straight(),
            input: whole_travel(),
            soft_takeover: on(),
            feedback: on(),
            lamp: dark_and_bright(),
            unknown: Unknown::new(),
        }
    }

    /// The control's travel when the knob is at `position`. Both run from 0 to 1.
    pub(super) fn travel_at(&self, position: f64) -> f64 {
        let [low, high] = self.range;
        low + (high - low) * position.powf(self.curve)
    }

    /// The knob's position that comes nearest to a travel.
    pub(super) fn position_of(&self, travel: f64) -> f64 {
        let [low, high] = self.range;
        if low == high {
            return f64::from((travel - low).abs() < 1e-3);
        }
        ((travel - low) / (high - low)).clamp(0.0, 1.0).powf(self.curve.recip())
    }

    pub(super) fn listens_to(&self, device: &str) -> bool {
        self.device.is_empty() || self.source.is_osc() || self.device.eq_ignore_ascii_case(device)
    }

    fn check(&self) -> Result<()> {
        ensure!(self.part < 4, "part is a number from 0 to 3");
        ensure!(self.range.iter().all(|end| (0.0..=1.0).contains(end)), "range is two numbers from 0 to 1");
        ensure!(Self::CURVES.contains(&self.curve), "curve is a number from 0.1 to 10");
        ensure!((self.input[1] - self.input[0]).is_normal(), "input is two different numbers");
        ensure!(self.lamp.iter().all(|value| *value < 128), "lamp is two numbers from 0 to 127");
        let (channel, number, highest) = match self.source {
            Source::Note { channel, number } | Source::Cc { channel, number } => (channel, number, 127),
            Source::Cc14 { channel, number } => (channel, number, 31),
            Source::Bend { channel } => (channel, 0, 0),
            Source::Program { channel, number } => (channel, number.unwrap_or(0), 127),
            Source::Osc { ref address, argument } => {
                ensure!(address.starts_with('/'), "an OSC address begins with /");
                ensure!(argument < MAX_ARGUMENTS, "argument is a number below {MAX_ARGUMENTS}");
                return Ok(());
            }
        };
        ensure!((1..=16).contains(&channel), "channel is a number from 1 to 16");
        ensure!(number <= highest, "number runs from 0 to {highest}");
        Ok(())
    }
}

impl Source {
    /// How far above a 14-bit controller's coarse half its fine half lies.
    pub(super) const FINE: u8 = 32;

    pub fn is_osc(&self) -> bool {
        matches!(self, Self::Osc { .. })
    }

    /// The messages that make it up.
    pub(super) fn messages(&self) -> Vec<Self> {
        match *self {
            Self::Cc14 { channel, number } => {
                [number, number + Self::FINE].map(|number| Self::Cc { channel, number }).into()
            }
            Self::Program { channel, number: None } => {
                (0..128).map(|number| Self::Program { channel, number: Some(number) }).collect()
            }
            _ => vec![self.clone()],
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Note { channel, number } => write!(f, "note {number}, channel {channel}"),
            Self::Cc { channel, number } => write!(f, "CC {number}, channel {channel}"),
            Self::Cc14 { channel, number } => write!(f, "14-bit CC {number}, channel {channel}"),
            Self::Bend { channel } => write!(f, "pitch bend, channel {channel}"),
            Self::Program { channel, number: Some(number) } => {
                write!(f, "program {number}, channel {channel}")
            }
            Self::Program { channel, number: None } => write!(f, "any program, channel {channel}"),
            Self::Osc { address, argument: 0 } => f.write_str(address),
            Self::Osc { address, argument } => write!(f, "{address}, argument {argument}"),
        }
    }
}

impl Mode {
    pub const ALL: [Self; 5] =
        [Self::Absolute, Self::Toggle, Self::Momentary, Self::Encoder, Self::OffsetEncoder];

    pub fn label(self) -> &'static str {
        match self {
            Self::Absolute => "Absolute",
            Self::Toggle => "Toggle",
            Self::Momentary => "Momentary",
            Self::Encoder => "Encoder (1 is up)",
            Self::OffsetEncoder => "Encoder (65 is up)",
        }
    }

    pub(super) fn is_button(self) -> bool {
        matches!(self, Self::Toggle | Self::Momentary)
    }
}

fn whole_travel() -> [f64; 2] {
    [0.0, 1.0]
}

fn is_whole_travel(span: &[f64; 2]) -> bool {
    *span == whole_travel()
}

fn straight() -> f64 {
    1.0
}

fn on() -> bool {
    true
}

fn dark_and_bright() -> [u8; 2] {
    [0, 127]
}
