use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A parameter's value, as JSON holds it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Value {
    Bool(bool),
    Number(f64),
    Point([f64; 2]),
    Color([f64; 4]),
}

impl Value {
    /// One number, a point, or a colour with or without alpha.
    pub fn from_numbers(numbers: &[f64]) -> Option<Self> {
        match *numbers {
            [number] => Some(Self::Number(number)),
            [x, y] => Some(Self::Point([x, y])),
            [r, g, b] => Some(Self::Color([r, g, b, 1.0])),
            [r, g, b, a] => Some(Self::Color([r, g, b, a])),
            _ => None,
        }
    }

    pub fn numbers(&self) -> &[f64] {
        match self {
            Self::Bool(false) => &[0.0],
            Self::Bool(true) => &[1.0],
            Self::Number(number) => std::slice::from_ref(number),
            Self::Point(point) => point,
            Self::Color(color) => color,
        }
    }

    /// The value if it is a single number or a boolean.
    pub fn number(self) -> Option<f64> {
        match *self.numbers() {
            [number] => Some(number),
            _ => None,
        }
    }

    pub fn is_on(self) -> bool {
        self.number().is_some_and(|number| number >= 0.5)
    }

    pub(super) fn with_part(mut self, part: usize, number: f64) -> Self {
        let slot = match &mut self {
            Self::Bool(_) | Self::Number(_) => return Self::Number(number),
            Self::Point(point) => point.get_mut(part),
            Self::Color(color) => color.get_mut(part),
        };
        if let Some(slot) = slot {
            *slot = number;
        }
        self
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(on: bool) -> Self {
        Self::Bool(on)
    }
}

impl FromStr for Value {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.trim().to_ascii_lowercase();
        let numbers: Option<Vec<f64>> = match (text.as_str(), text.strip_prefix('#')) {
            ("true" | "on", _) => return Ok(Self::Bool(true)),
            ("false" | "off", _) => return Ok(Self::Bool(false)),
            (_, Some(hex)) if matches!(hex.len(), 6 | 8) => (0..hex.len() / 2)
                .map(|i| Some(f64::from(u8::from_str_radix(hex.get(2 * i..2 * i + 2)?, 16).ok()?) / 255.0))
                .collect(),
            _ => text.split(',').map(|number| number.trim().parse().ok()).collect(),
        };
        numbers.and_then(|numbers| Self::from_numbers(&numbers)).ok_or(())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(on) => write!(f, "{on}"),
            _ => f.write_str(&self.numbers().iter().map(f64::to_string).collect::<Vec<_>>().join(",")),
        }
    }
}
