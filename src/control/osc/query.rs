//! OSCQuery's answers: the tree of addresses with their types, ranges and values.

use percent_encoding::percent_decode_str;
use serde_json::{Value as Json, json};

use super::{ROOT, path, values::is_whole};
use crate::{
    param::{Kind, Param, Range, Value},
    show::{Address, Control, Desk},
};

const REQUIRED: [&str; 3] = ["FULL_PATH", "CONTENTS", "TYPE"];
const EXTENSIONS: [&str; 7] = ["ACCESS", "VALUE", "RANGE", "DESCRIPTION", "UNIT", "CLIPMODE", "OVERLOADS"];
const NO_VALUE: u8 = 0;
const WRITE_ONLY: u8 = 2;
const READ_WRITE: u8 = 3;

/// The JSON for a request's target, or the HTTP status that says why there is none.
pub fn answer(target: &str, desk: &Desk, port: u16) -> Result<Json, &'static str> {
    let target = target.split('#').next().unwrap_or_default();
    let (place, attribute) = target.split_once('?').unwrap_or((target, ""));
    if attribute == "HOST_INFO" {
        let extensions: Json = EXTENSIONS.into_iter().map(|name| (name, true)).collect();
        return Ok(
            json!({ "NAME": ROOT, "OSC_PORT": port, "OSC_TRANSPORT": "UDP", "EXTENSIONS": extensions }),
        );
    }
    let place = percent_decode_str(place).decode_utf8_lossy();
    let parts: Vec<_> = place.split('/').filter(|part| !part.is_empty()).collect();
    let mut tree = tree(desk, &parts);
    let node = parts.iter().try_fold(&mut tree, |node, part| node.get_mut("CONTENTS")?.get_mut(part));
    let node = node.ok_or("404 Not Found")?.take();
    match (attribute, node.get(attribute)) {
        ("", _) => Ok(node),
        (_, Some(value)) => Ok(json!({ attribute: value })),
        ("VALUE", None) => Err("204 No Content"),
        _ if REQUIRED.contains(&attribute) || EXTENSIONS.contains(&attribute) => Ok(json!({})),
        _ => Err("400 Bad Request"),
    }
}

/// The tree, without the controls that lie off the way to `parts`.
fn tree(desk: &Desk, parts: &[&str]) -> Json {
    let container = |path: String| json!({ "FULL_PATH": path, "ACCESS": NO_VALUE, "CONTENTS": {} });
    let wanted = |address: &&Address| {
        [ROOT, &address.node, &address.param].iter().zip(parts).all(|(own, part)| own == part)
    };
    let mut own = container(format!("/{ROOT}"));
    for address in desk.addresses().iter().filter(wanted) {
        // Where two decks share an id, OSC plays the first.
        let is_reached = desk.deck_of(&address.node).is_none_or(|deck| deck == address.deck);
        let Some(control) = desk.control(address).filter(|_| is_reached) else { continue };
        let node = &mut own["CONTENTS"][&*address.node];
        if node.is_null() {
            *node = container(format!("/{ROOT}/{}", address.node));
        }
        node["CONTENTS"][&*address.param] = method(address, control);
    }
    let mut root = container("/".into());
    root["CONTENTS"][ROOT] = own;
    root
}

fn method(address: &Address, Control { param, value }: Control) -> Json {
    let number = |number: f64| if is_whole(param) { json!(number as i64) } else { json!(number) };
    let numbers: Vec<_> = value.numbers().iter().copied().map(number).collect();
    let span = |range: &Range| json!({ "MIN": number(range.min), "MAX": number(range.max) });
    let mut node = match &param.kind {
        Kind::Number(range) => {
            let tag = if is_whole(param) { "i" } else { "f" };
            json!({ "TYPE": tag, "VALUE": numbers, "RANGE": [span(range)], "CLIPMODE": ["both"] })
        }
        Kind::Toggle => json!({ "TYPE": "T", "VALUE": [value.is_on()] }),
        Kind::Event => json!({ "TYPE": "N" }),
        Kind::Choice(options) => {
            let (values, labels): (Vec<_>, Vec<_>) =
                options.iter().map(|option| (option.value, &option.label)).unzip();
            let by_label = json!({ "TYPE": "s", "RANGE": [{ "VALS": labels }] });
            json!({ "TYPE": "i", "VALUE": numbers, "RANGE": [{ "VALS": values }], "OVERLOADS": [by_label] })
        }
        Kind::Color => {
            let exact = json!({ "TYPE": "ffff", "VALUE": numbers, "RANGE": vec![span(&Range::UNIT); 4] });
            json!({ "TYPE": "r", "VALUE": [hex(value)], "OVERLOADS": [exact] })
        }
        Kind::Point { x, y, bounded } => {
            let clip = if *bounded { "both" } else { "none" };
            json!({ "TYPE": "ff", "VALUE": numbers, "RANGE": [span(x), span(y)], "CLIPMODE": [clip, clip] })
        }
    };
    node["FULL_PATH"] = path(address).into();
    node["ACCESS"] = if param.kind == Kind::Event { WRITE_ONLY } else { READ_WRITE }.into();
    node["DESCRIPTION"] = if param.help.is_empty() { &param.label } else { &param.help }.as_str().into();
    if let Some(unit) = unit(param) {
        node["UNIT"] = vec![unit; param.parts()].into();
    }
    node
}

fn hex(color: Value) -> String {
    color
        .numbers()
        .iter()
        .fold("#".into(), |text, part| format!("{text}{:02X}", (part * 255.0).round() as u8))
}

/// The specification has a list of its own.
fn unit(param: &Param) -> Option<&'static str> {
    Some(match param.unit.as_str() {
        "s" => "time.second",
        "Hz" => "time.hz",
        "px" => "distance.pixels",
        "°" | "deg" => "angle.degree",
        _ => return None,
    })
}
