//! Between OSC's arguments and a parameter's values.

use rosc::{OscColor, OscType};

use crate::param::{Curve, Kind, Param, Range, Value};

/// Every number among the arguments, or `None` if one is NaN or infinite.
pub fn numbers(arguments: &[OscType]) -> Option<Vec<f64>> {
    let mut all = Vec::new();
    for argument in arguments {
        match argument {
            OscType::Int(number) => all.push(f64::from(*number)),
            OscType::Long(number) => all.push(*number as f64),
            // By way of its shortest decimal, so that 0.3 is not saved as 0.30000001192092896.
            OscType::Float(number) => all.push(number.to_string().parse().ok()?),
            OscType::Double(number) => all.push(*number),
            OscType::Bool(on) => all.push(f64::from(*on)),
            OscType::Color(OscColor { red, green, blue, alpha }) => {
                all.extend([red, green, blue, alpha].map(|part| f64::from(*part) / 255.0));
            }
            OscType::Array(array) => all.extend(numbers(&array.content)?),
            _ => {}
        }
    }
    all.iter().all(|number| number.is_finite()).then_some(all)
}

/// Whether a message says only that something happened.
pub fn is_bare(arguments: &[OscType]) -> bool {
    matches!(arguments, [] | [OscType::Nil | OscType::Inf])
}

/// The value that a message gives a parameter, fitted to it. Text can only ever be such a value.
pub fn value_for(param: &Param, arguments: &[OscType], numbers: &[f64]) -> Option<Value> {
    param.fit(match arguments {
        _ if is_bare(arguments) && param.kind == Kind::Event => Value::Bool(true),
        [OscType::String(text)] => param.parse(text).ok()?,
        _ => Value::from_numbers(numbers)?,
    })
}

pub fn is_whole(param: &Param) -> bool {
    matches!(param.kind, Kind::Choice(_) | Kind::Number(Range { curve: Curve::Whole, .. }))
}

pub fn arguments(param: &Param, value: Value) -> Vec<OscType> {
    match value {
        Value::Bool(on) => vec![OscType::Bool(on)],
        Value::Number(number) if is_whole(param) => vec![OscType::Int(number as i32)],
        _ => value.numbers().iter().map(|number| OscType::Float(*number as f32)).collect(),
    }
}

/// A message as the panels show it.
pub fn describe(address: &str, arguments: &[OscType]) -> String {
    let words = arguments.iter().take(4).map(|argument| match argument {
        OscType::Int(number) => format!(" {number}"),
        OscType::Long(number) => format!(" {number}"),
        OscType::Float(number) => format!(" {number:?}"),
        OscType::Double(number) => format!(" {number:?}"),
        OscType::Bool(on) => format!(" {on}"),
        OscType::String(text) => format!(" \"{text:.32}\""),
        _ => " …".into(),
    });
    (address.to_owned() + &words.collect::<String>()).replace(char::is_control, "?")
}
