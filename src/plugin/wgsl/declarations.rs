//! The declarations that a plugin's code relies on.

use std::{collections::HashSet, fmt::Write};

use super::{
    block::{Words, type_name, value},
    tokens::{Token, declared, tokens},
};
use crate::plugin::{Content, Layout};

const PRELUDE: &str = include_str!("prelude.wgsl");

/// Declares what `code` names of the prelude, `u`, and `virga_start`, which fills `u`.
///
/// Only named slots are read, which is how a program is known not to depend on the clock.
pub fn declarations(code: &[Token], layout: &Layout, pass: usize, words: Words) -> String {
    let textures = layout.textures.iter().map(String::as_str);
    let own: HashSet<_> = declared(code).iter().map(|name| name.text).chain(textures).collect();
    let mut named: HashSet<_> = code.iter().map(|token| token.text).collect();
    let prelude = tokens(PRELUDE);
    let mut text = String::new();
    for item in prelude.chunk_by(|a, b| !PRELUDE[a.offset..b.offset].replace('\r', "").contains("\n\n")) {
        if let [keyword, name, .., last] = item
            && named.contains(name.text)
            && !own.contains(name.text)
        {
            named.extend(item.iter().map(|token| token.text));
            text.extend([&PRELUDE[keyword.offset..=last.offset], "\n"]);
        }
    }

    let (mut members, mut fill) = (String::new(), String::new());
    for (index, slot) in layout.slots.iter().enumerate() {
        let value = match slot.content {
            Content::PassIndex => pass.to_string(),
            _ if named.contains(slot.name.as_str()) => value(index, slot.shape, words),
            _ => continue,
        };
        _ = write!(members, "{}: {}, ", slot.name, type_name(slot.shape));
        _ = write!(fill, "u.{} = {value}; ", slot.name);
    }
    format!(
        "{text}struct VirgaInputs {{ {members}}} var<private> u: VirgaInputs; fn virga_start() {{ {fill}}}\n"
    )
}
