//! The native form: a file that defines `pixel`, or `shade` for a filter that can share a pass.

pub mod block;
mod declarations;
mod tokens;

use std::{fmt::Write, ops::Range};

use naga::{
    Module,
    valid::{Capabilities, ValidationFlags, Validator},
};

use self::{
    block::{Words, uniform_word},
    declarations::declarations,
    tokens::{Token, declared, prefixed, tokens},
};
use super::{FIRST_TEXTURE_BINDING, Fault, Header, Layout, Program, Role, Shape, error::line_at};
use crate::notice::suggestion;

const PIXEL: &str = "fn pixel(uv: vec2f) -> vec4f";
const SHADE: &str = "fn shade(color: vec4f, uv: vec2f) -> vec4f";
/// The entry point's name tells whether the code sees nothing but the colour it is handed.
const ENTRY: &str = "virga_main";
const JOINABLE_ENTRY: &str = "virga_joinable";

/// One pass of a plugin, validated. `code` is the user's file with its header blanked out.
pub fn translate(code: &str, layout: &Layout, pass: usize) -> Result<Module, Fault> {
    let tokens = tokens(code);
    let fault = |token: &Token, cause: String| Fault::new(line_at(code, token.offset), cause);
    check(&tokens, layout).map_err(|(token, cause)| fault(token, cause))?;

    let own = declared(&tokens);
    let defined = |name| own.iter().find(|token| token.text == name);
    let names = |name: &str| tokens.iter().any(|token| token.text == name);
    let (function, signature, entry, call) = match (defined("pixel"), defined("shade")) {
        (Some(pixel), _) => (pixel, PIXEL, ENTRY, "pixel(uv)"),
        (None, Some(shade)) if layout.textures.iter().any(|name| name == "inputImage") => {
            let is_joinable = layout.textures.len() == 1 && !names("inputImage") && !names("discard");
            let call = "shade(textureSampleLevel(inputImage, virga_clamp, uv, 0.0), uv)";
            (shade, SHADE, if is_joinable { JOINABLE_ENTRY } else { ENTRY }, call)
        }
        (None, Some(shade)) => {
            let cause = r#"`shade` needs the input { "NAME": "inputImage", "TYPE": "image" } in the header"#;
            return Err(fault(shade, cause.into()));
        }
        (None, None) => return Err(Fault::new(None, format!("it defines neither `{PIXEL}` nor `{SHADE}`"))),
    };

    // One slot more than the layout has turns a pixel's position into its `uv`: a scale, then an offset.
    let placement = block::value(layout.slots.len(), Shape::Vec4, &mut uniform_word);
    let mut text =
        block::bindings(layout.slots.len() + 1) + &declarations(&tokens, layout, pass, &mut uniform_word);
    for (binding, name) in (FIRST_TEXTURE_BINDING..).zip(&layout.textures) {
        _ = writeln!(text, "@group(0) @binding({binding}) var {name}: texture_2d<f32>;");
    }
    let start = text.len();
    _ = writeln!(
        text,
        "@fragment fn {entry}(@builtin(position) position: vec4f) -> @location(0) vec4f {{
            virga_start();
            let uv = position.xy * {placement}.xy + {placement}.zw;
            return {call};
        }}"
    );
    let entry = start..text.len();
    compile(&(text + code)).map_err(|Complaint { cause, places }| {
        match places.iter().rev().find(|place| place.start >= entry.end) {
            Some(place) => Fault::new(line_at(code, place.start - entry.end), cause),
            None if places.iter().any(|place| entry.contains(&place.start)) => {
                fault(function, format!("this must be declared as `{signature}`"))
            }
            None => Fault::new(None, cause),
        }
    })
}

/// Whether the program is a `shade` that can run inside a pass with others.
pub fn is_joinable(program: &Program) -> bool {
    matches!(&program.passes[..], [pass] if pass.fragment.entry_points[0].name == JOINABLE_ENTRY)
        && program.role == Role::Filter
        && program.detail.is_none()
}

/// A joinable program with `prefix` before its names. Among them are `shade`, and `virga_start`,
/// which has to run first.
pub fn joinable_code(program: &Program, prefix: &str, words: Words) -> Result<String, String> {
    let text = &program.source.text;
    let code = Header::parse(&program.source).map_err(|fault| fault.cause)?.code(text);
    let declarations = declarations(&tokens(&code), &program.layout, 0, words);
    Ok(prefixed(&(declarations + &code + "\n"), prefix))
}

/// Why a text does not compile, and where, the most exact place last.
struct Complaint {
    cause: String,
    places: Vec<Range<usize>>,
}

fn compile(text: &str) -> Result<Module, Complaint> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| {
        let mut places: Vec<_> = error.labels().filter_map(|(span, _)| span.to_range()).collect();
        places.reverse();
        Complaint { cause: error.message().into(), places }
    })?;
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).map_err(|error| {
        let places: Vec<_> = error.spans().filter_map(|(span, _)| span.to_range()).collect();
        let quote = places.last().and_then(|place| text.get(place.clone())?.lines().next());
        Complaint { cause: explain(&error.into_inner().into(), quote.unwrap_or_default()), places }
    })?;
    Ok(module)
}

/// The validator's last word, with the code in place of the numbers that it knows expressions by.
fn explain(error: &anyhow::Error, quote: &str) -> String {
    let cause = error.root_cause().to_string();
    let cause = match cause.split_once(" can't work with") {
        Some(_) => "the types do not go together; note that 1 is an integer and 1.0 a float".into(),
        None => cause.split(' ').filter(|word| !word.contains('[')).collect::<Vec<_>>().join(" "),
    };
    format!("in `{}`: {cause}", quote.trim_end_matches(['{', ' ']))
}

/// Finds the mistakes that the compiler would explain badly.
fn check<'a>(tokens: &'a [Token<'a>], layout: &Layout) -> Result<(), (&'a Token<'a>, String)> {
    let hides_u = tokens.windows(2).any(|pair| matches!([pair[0].text, pair[1].text], ["u", ":" | "="]));
    let inputs = || layout.slots.iter().map(|slot| slot.name.as_str());
    for (index, token) in tokens.iter().enumerate() {
        let before = |count: usize| index.checked_sub(count).map_or("", |index| tokens[index].text);
        let cause = match (before(2), before(1), token.text) {
            (_, "@", "group" | "binding" | "vertex" | "fragment" | "compute") => format!(
                "virga supplies the bindings and entry points: list inputs in the header, and define `{PIXEL}`"
            ),
            ("u", ".", name) if !hides_u && before(3) != "." && inputs().all(|input| input != name) => {
                format!("the header has no input named \"{name}\"{}", suggestion(name, inputs()))
            }
            _ => continue,
        };
        return Err((token, cause));
    }
    Ok(())
}
