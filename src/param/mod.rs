//! One description of a parameter, which drives its widget, JSON, OSC address, morph and uniform.

mod blend;
mod size;
mod value;

pub use blend::Blend;
pub use size::Size;
pub use value::Value;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Param {
    pub id: String,
    pub label: String,
    pub help: String,
    pub unit: String,
    pub kind: Kind,
    /// Always a value that [`Param::fit`] leaves as it is.
    pub default: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Number(Range),
    Toggle,
    /// The value is the option's number, not its index.
    Choice(Vec<Choice>),
    /// Red, green, blue and straight alpha, as display values from 0 to 1.
    Color,
    /// A pad spans the ranges. Only a `bounded` point is clamped to them.
    Point {
        x: Range,
        y: Range,
        bounded: bool,
    },
    /// True for one frame, and never saved.
    Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub value: i32,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    /// Never above `max`.
    pub min: f64,
    pub max: f64,
    pub curve: Curve,
}

/// How a control's travel maps onto a range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Curve {
    #[default]
    Linear,
    /// Equal travel gives equal ratios. The range must lie above zero.
    Log,
    /// Whole numbers only.
    Whole,
}

impl Range {
    pub const UNIT: Self = Self::linear(0.0, 1.0);

    pub const fn linear(min: f64, max: f64) -> Self {
        Self { min, max, curve: Curve::Linear }
    }

    pub fn clamp(self, number: f64) -> f64 {
        let number = if self.curve == Curve::Whole { number.round() } else { number };
        number.max(self.min).min(self.max)
    }

    /// How far along its control a number lies, from 0 to 1.
    pub fn travel(self, number: f64) -> f64 {
        let travel = match self.curve {
            _ if self.min >= self.max => 0.0,
            Curve::Log => (number.max(self.min) / self.min).ln() / (self.max / self.min).ln(),
            Curve::Linear | Curve::Whole => (number - self.min) / (self.max - self.min),
        };
        travel.clamp(0.0, 1.0)
    }

    /// The number at a control's travel.
    pub fn at(self, travel: f64) -> f64 {
        self.clamp(match self.curve {
            Curve::Log => self.min * (self.max / self.min).powf(travel),
            Curve::Linear | Curve::Whole => self.min + (self.max - self.min) * travel,
        })
    }
}

impl Param {
    pub fn new(id: &str, label: &str, help: &str, kind: Kind, default: Value) -> Self {
        Self { id: id.into(), label: label.into(), help: help.into(), unit: String::new(), kind, default }
    }

    /// The nearest value that this parameter can take, or `None` for one of another kind.
    pub fn fit(&self, value: Value) -> Option<Value> {
        if !value.numbers().iter().all(|number| number.is_finite()) {
            return None;
        }
        Some(match (&self.kind, value) {
            (Kind::Number(range), _) => Value::Number(range.clamp(value.number()?)),
            (Kind::Toggle | Kind::Event, _) => Value::Bool(value.number()? >= 0.5),
            (Kind::Choice(options), _) => {
                let wanted = value.number()?;
                let numbers = options.iter().map(|option| f64::from(option.value));
                Value::Number(numbers.min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()))?)
            }
            (Kind::Color, Value::Color(color)) => Value::Color(color.map(|part| part.clamp(0.0, 1.0))),
            (Kind::Point { bounded: false, .. }, Value::Point(_)) => value,
            (Kind::Point { x, y, .. }, Value::Point([a, b])) => Value::Point([x.clamp(a), y.clamp(b)]),
            (Kind::Color | Kind::Point { .. }, _) => return None,
        })
    }

    /// Reads a value as it is typed: numbers with commas between them, `true`, `#rrggbb` or an
    /// option's label. The value is not yet fitted to the range.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let labelled = match &self.kind {
            Kind::Choice(options) => options.iter().find(|o| o.label.eq_ignore_ascii_case(text.trim())),
            _ => None,
        };
        // A label may itself be a number, and then the option with that value wins.
        let value = match (text.parse::<Value>().ok(), labelled) {
            (Some(value), Some(_)) if self.fit(value) == Some(value) => Some(value),
            (_, Some(option)) => Some(Value::Number(option.value.into())),
            (value, None) => value,
        };
        value
            .filter(|value| self.fit(*value).is_some())
            .ok_or_else(|| format!("\"{text}\" does not suit {}, which takes {}", self.id, self.takes()))
    }

    /// Says so if fitting would change a value.
    pub fn clamping(&self, value: Value) -> Option<String> {
        let fitted = self
            .fit(value)
            .filter(|fitted| fitted.numbers() != value.numbers() && self.kind != Kind::Toggle)?;
        Some(format!("{} takes {}, so {value} is clamped to {fitted}", self.id, self.takes()))
    }

    /// What the parameter takes, in words.
    pub fn takes(&self) -> String {
        match &self.kind {
            Kind::Number(range) => format!("a number from {} to {}", range.min, range.max),
            Kind::Toggle | Kind::Event => "true or false".into(),
            Kind::Choice(options) => {
                let options: Vec<_> = options.iter().map(|o| format!("{} ({})", o.value, o.label)).collect();
                format!("one of {}", options.join(", "))
            }
            Kind::Color => "a colour of three or four numbers from 0 to 1".into(),
            Kind::Point { .. } => "a point of two numbers".into(),
        }
    }

    /// How many knobs it takes to set the value.
    pub fn parts(&self) -> usize {
        match self.kind {
            Kind::Color => 4,
            Kind::Point { .. } => 2,
            _ => 1,
        }
    }

    /// Where the knob for one part of a value stands, from 0 to 1.
    pub fn travel(&self, value: Value, part: usize) -> f64 {
        let number = value.numbers().get(part).copied().unwrap_or_default();
        match &self.kind {
            Kind::Choice(options) => {
                let index = options.iter().position(|o| f64::from(o.value) == number).unwrap_or(0);
                index as f64 / (options.len().max(2) - 1) as f64
            }
            _ => self.range(part).travel(number),
        }
    }

    /// The value once the knob for one part has moved to `travel`.
    pub fn with_travel(&self, value: Value, part: usize, travel: f64) -> Value {
        let travel = travel.clamp(0.0, 1.0);
        match &self.kind {
            Kind::Toggle | Kind::Event => Value::Bool(travel >= 0.5),
            Kind::Choice(options) => {
                let index = (travel * options.len().saturating_sub(1) as f64).round() as usize;
                options.get(index).map_or(value, |option| Value::Number(option.value.into()))
            }
            _ => value.with_part(part, self.range(part).at(travel)),
        }
    }

    /// The value `amount` of the way between two. What cannot glide switches half way.
    pub fn morph(&self, from: Value, to: Value, amount: f64) -> Value {
        let mix = |a: f64, b: f64| a + (b - a) * amount;
        match (&self.kind, from, to) {
            _ if from == to || amount >= 1.0 => to,
            (Kind::Number(range), Value::Number(a), Value::Number(b)) => {
                Value::Number(range.at(mix(range.travel(a), range.travel(b))))
            }
            (_, Value::Point(a), Value::Point(b)) => Value::Point([0, 1].map(|i| mix(a[i], b[i]))),
            (_, Value::Color(a), Value::Color(b)) => Value::Color([0, 1, 2, 3].map(|i| mix(a[i], b[i]))),
            _ if amount < 0.5 => from,
            _ => to,
        }
    }

    fn range(&self, part: usize) -> Range {
        match self.kind {
            Kind::Number(range) => range,
            Kind::Point { x, .. } if part == 0 => x,
            Kind::Point { y, .. } => y,
            _ => Range::UNIT,
        }
    }
}

/// Finds a name as people type it: exactly if it can, otherwise in any letter case.
pub fn position_by_name<T>(items: &[T], name: &str, name_of: impl Fn(&T) -> &str) -> Option<usize> {
    let exact = items.iter().position(|item| name_of(item) == name);
    exact.or_else(|| items.iter().position(|item| name_of(item).eq_ignore_ascii_case(name)))
}
