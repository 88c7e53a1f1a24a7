//! Which comment is the header, and the JSON in it.

use std::ops::Range;

use serde_json::Value as Json;

use crate::{
    file::json,
    plugin::{Fault, error::line_at},
};

/// A comment with one of these is meant as a header, even if its opening brace is missing or hidden.
const TELLTALES: [&str; 4] = ["\"INPUTS\"", "\"PASSES\"", "\"ISFVSN\"", "\"CATEGORIES\""];

/// The first block comment that holds a JSON object.
pub fn find(text: &str) -> Result<Range<usize>, Fault> {
    let (mut at, mut follows_code) = (0, false);
    while let Some(slash) = text[at..].find('/').map(|slash| at + slash) {
        follows_code |= text[at..slash].contains(';');
        let rest = &text[slash..];
        at = slash + 1;
        if rest.starts_with("//") {
            at = slash + rest.find('\n').unwrap_or(rest.len());
        } else if let Some(inside) = rest.strip_prefix("/*") {
            let object = inside.trim_start_matches(|c: char| c == '*' || c.is_whitespace()).strip_prefix('{');
            let end = inside.find("*/").map(|end| slash + end + 4);
            let comment = &text[slash..end.unwrap_or(text.len())];
            // Among code, a comment that opens with a brace is more likely to be more code.
            let is_header = object.is_some_and(|keys| !follows_code || keys.trim_start().starts_with('"'))
                || TELLTALES.iter().any(|key| comment.contains(key));
            match (is_header, end) {
                (true, Some(end)) => return Ok(slash..end),
                (true, None) => return Err(Fault::new(line_at(text, slash), "the header has no closing */")),
                (false, end) => at = end.unwrap_or(text.len()),
            }
        }
    }
    Ok(0..0)
}

pub fn read_json(text: &str, span: Range<usize>) -> Result<Json, Fault> {
    let first_line = line_at(text, span.start);
    json::parse(text[span.start + 2..span.end - 2].trim_matches('*')).map_err(|error| {
        match error.downcast_ref::<jsonc_parser::errors::ParseError>() {
            Some(error) => Fault::new(
                first_line + error.line_display() as u32 - 1,
                format!("the header is not valid JSON: {}", error.kind()),
            ),
            None => Fault::new(first_line, format!("the header is not valid JSON: {error}")),
        }
    })
}
