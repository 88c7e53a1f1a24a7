//! One entry of `INPUTS`, as a parameter or as an image input.

use super::fields::{self, Fields};
use crate::{
    notice::suggestion,
    param::{Choice, Curve, Kind, Param, Range, Value, position_by_name},
    plugin::{Feed, ImageInput, Playback},
};

const TYPES: [&str; 9] = ["float", "bool", "long", "color", "point2D", "event", "image", "audio", "audioFFT"];

/// How an image input is fed, or `None` for an input of another type.
pub fn feed(input: Fields) -> Result<Option<Feed>, String> {
    let most = || Ok::<_, String>(input.number("MAX")?.map(|most| most as u32).filter(|most| *most > 0));
    Ok(Some(match (input.text("TYPE").to_ascii_lowercase().as_str(), input.text("NAME").as_str()) {
        ("image", "inputImage" | "iChannel0") => Feed::Incoming,
        ("image" | "cube", _) => Feed::Chosen,
        ("audio", _) => Feed::Waveform(most()?),
        ("audiofft", _) => Feed::Spectrum(most()?),
        _ => return Ok(None),
    }))
}

pub fn image(input: Fields, feed: Feed, params: &[Param]) -> Result<ImageInput, String> {
    let playback = input.object("PLAYBACK")?;
    let steered_by = |key| {
        let name = playback.and_then(|playback| playback.get(key));
        name.map(|name| param_named(params, &fields::text(name))).transpose()
    };
    let playback = Playback {
        speed: steered_by("SPEED")?,
        start: steered_by("START")?,
        end: steered_by("END")?,
        restart: steered_by("RESTART")?,
        restart_beats: steered_by("RESTART_BEATS")?,
    };
    Ok(ImageInput {
        name: input.text("NAME"),
        label: label(input),
        feed,
        playback,
        as_is: input.flag("AS_IS")?,
    })
}

pub fn param_named(params: &[Param], name: &str) -> Result<usize, String> {
    let name = name.trim_start_matches('$');
    position_by_name(params, name, |param| &param.id).ok_or_else(|| {
        let known = params.iter().map(|param| param.id.as_str());
        format!("there is no input named \"{name}\"{}", suggestion(name, known))
    })
}

/// Whether the shader gets the input as an integer.
pub fn is_integer(input: Fields) -> bool {
    matches!(input.text("TYPE").to_ascii_lowercase().as_str(), "long" | "int")
}

pub fn param(input: Fields) -> Result<Param, String> {
    let type_name = input.text("TYPE");
    let (kind, default) = match type_name.to_ascii_lowercase().as_str() {
        "float" => float(input)?,
        "long" | "int" => long(input)?,
        "bool" => (Kind::Toggle, Value::Bool(input.number("DEFAULT")?.is_none_or(|number| number > 0.0))),
        "event" => (Kind::Event, Value::Bool(false)),
        "color" | "colour" => (Kind::Color, color(input)?),
        "point2d" => point(input)?,
        "" => return Err(format!("it has no TYPE; give it one of {}", TYPES.join(", "))),
        _ => return Err(format!("there is no TYPE \"{type_name}\"{}", suggestion(&type_name, TYPES))),
    };
    let mut param = Param::new(&input.text("NAME"), &label(input), &input.text("HELP"), kind, default);
    param.unit = input.text("UNIT");
    param.default = param.fit(default).ok_or("its range is too wide")?;
    Ok(param)
}

fn label(input: Fields) -> String {
    Some(input.text("LABEL")).filter(|label| !label.is_empty()).unwrap_or_else(|| input.text("NAME"))
}

/// An end that is left out is 0 or 1, or as far beyond as it takes to hold the other and `default`.
fn range(min: Option<f64>, max: Option<f64>, default: Option<f64>) -> Range {
    let given = || [min, max, default].into_iter().flatten();
    let min = min.unwrap_or_else(|| given().fold(0.0, f64::min));
    let max = max.unwrap_or_else(|| given().fold(1.0, f64::max));
    Range::linear(min.min(max), min.max(max))
}

fn float(input: Fields) -> Result<(Kind, Value), String> {
    let default = input.number("DEFAULT")?;
    let mut range = range(input.number("MIN")?, input.number("MAX")?, None);
    range.curve = match input.text("CURVE").to_ascii_lowercase().as_str() {
        "" | "linear" => Curve::Linear,
        "log" if range.min > 0.0 => Curve::Log,
        "log" => return Err("a \"log\" CURVE needs a MIN above 0".into()),
        "whole" => Curve::Whole,
        other => return Err(format!("there is no CURVE \"{other}\"; use \"log\" or \"whole\"")),
    };
    Ok((Kind::Number(range), Value::Number(default.unwrap_or_else(|| range.at(0.5)))))
}

fn long(input: Fields) -> Result<(Kind, Value), String> {
    // MadMapper lists the labels as the values.
    let numbered = input.numbers("VALUES").ok();
    let labels = input.list(if numbered.is_some() { "LABELS" } else { "VALUES" });
    let labels: Vec<_> = labels.iter().map(fields::text).collect();
    let mut values = numbered.unwrap_or_default();
    if values.is_empty() {
        values.extend((0..labels.len()).map(|index| index as f64));
    }
    let labelled = position_by_name(&labels, &input.text("DEFAULT"), |label| label);
    let default =
        input.number("DEFAULT").or_else(|error| labelled.map(|n| values.get(n).copied()).ok_or(error))?;
    let kind = if values.is_empty() {
        Kind::Number(Range {
            curve: Curve::Whole,
            ..range(input.number("MIN")?, input.number("MAX")?, default)
        })
    } else {
        // The shader is sent its default even where the menu leaves that out.
        values.extend(default.map(f64::trunc).filter(|default| !values.contains(default)));
        let choice = |(index, value): (usize, &f64)| Choice {
            value: *value as i32,
            label: labels.get(index).cloned().unwrap_or_else(|| value.to_string()),
        };
        Kind::Choice(values.iter().enumerate().map(choice).collect())
    };
    Ok((kind, Value::Number(default.unwrap_or_default().trunc())))
}

fn color(input: Fields) -> Result<Value, String> {
    match *input.numbers("DEFAULT")? {
        [] => Ok(Value::Color([0.0; 4])),
        [r, g, b] => Ok(Value::Color([r, g, b, 1.0])),
        [r, g, b, a, ..] => Ok(Value::Color([r, g, b, a])),
        _ => Err("a colour's DEFAULT is [red, green, blue, alpha]".into()),
    }
}

fn point(input: Fields) -> Result<(Kind, Value), String> {
    let pair = |key| match *input.numbers(key)? {
        [] => Ok(None),
        [both] => Ok(Some([both; 2])),
        [x, y, ..] => Ok::<_, String>(Some([x, y])),
    };
    let (min, max, default) = (pair("MIN")?, pair("MAX")?, pair("DEFAULT")?.unwrap_or_default());
    let [x, y] = [0, 1].map(|n| range(min.map(|min| min[n]), max.map(|max| max[n]), Some(default[n])));
    // ISF hosts send a point as it is, so one whose own default lies outside its range has no bounds.
    let bounded = min.is_some() && max.is_some() && [x.clamp(default[0]), y.clamp(default[1])] == default;
    Ok((Kind::Point { x, y, bounded }, Value::Point(default)))
}
