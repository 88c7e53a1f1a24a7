//! What a GLSL file declares at its top level, with the storage qualifiers taken off.
//!
//! Uniforms, varyings and outputs become plain globals, which the host fills and reads.

use std::collections::{HashMap, HashSet};

use super::integer;
use crate::plugin::{
    Fault,
    token::{Token, closing},
};

const PRECISIONS: [&str; 4] = ["lowp", "mediump", "highp", "precise"];
const STORAGE: [&str; 5] = ["uniform", "varying", "attribute", "in", "out"];
const INTERPOLATION: [&str; 5] = ["flat", "smooth", "noperspective", "centroid", "invariant"];

#[derive(Default)]
pub struct Outline<'a> {
    /// The code, without the declarations in `interface`.
    pub tokens: Vec<Token<'a>>,
    pub interface: Vec<Variable<'a>>,
    pub functions: HashSet<String>,
    pub structs: HashSet<String>,
    /// The other global variables, with the value of those that are constant integers.
    pub globals: HashMap<String, Option<i64>>,
}

/// A variable that comes from outside the shader, or leaves it.
pub struct Variable<'a> {
    pub storage: String,
    pub kind: String,
    pub name: String,
    /// For an array.
    pub length: Option<usize>,
    /// A whole declaration of it as a plain global, up to the `;`.
    pub declaration: Vec<Token<'a>>,
    /// Where in the outline's tokens that belongs.
    pub place: usize,
}

impl Variable<'_> {
    pub fn is_image(&self) -> bool {
        self.kind.starts_with("sampler")
    }
}

impl<'a> Outline<'a> {
    pub fn of(tokens: Vec<Token<'a>>) -> Result<Self, Fault> {
        let tokens = without_precision(tokens);
        let named = tokens.windows(2).filter(|pair| pair[0].is("struct") && pair[1].is_word());
        let mut outline =
            Self { structs: named.map(|pair| pair[1].text.to_string()).collect(), ..Self::default() };
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            let item;
            (item, rest) = rest.split_at(item_length(rest));
            outline.add(item)?;
        }
        Ok(outline)
    }

    pub fn is_shadertoy(&self) -> bool {
        self.functions.contains("mainImage") && !self.functions.contains("main")
    }

    /// Every word of the code.
    pub fn words(&self) -> HashSet<&str> {
        let declarations = self.interface.iter().flat_map(|variable| variable.declaration.iter().skip(2));
        self.tokens
            .iter()
            .chain(declarations)
            .filter(|token| token.is_word())
            .map(|token| &*token.text)
            .collect()
    }

    fn add(&mut self, item: &[Token<'a>]) -> Result<(), Fault> {
        let (mut rest, mut storage) = (item, None);
        while let [first, second, ..] = rest {
            let mut length = 1;
            if first.is("layout") && second.is("(") {
                length += closing(rest, 1).unwrap_or(0);
            } else if STORAGE.contains(&&*first.text) {
                storage = Some(first);
            } else if !first.is("const") && !INTERPOLATION.contains(&&*first.text) {
                break;
            }
            rest = &rest[length..];
        }
        let (kind, names) = rest.split_at(type_length(rest));
        let names = names.split_last().filter(|(end, _)| end.is(";")).map_or(names, |(_, names)| names);
        match (storage, names) {
            (_, [name, open, ..]) if open.is("(") => drop(self.functions.insert(name.text.to_string())),
            (Some(storage), [open, ..]) if open.is("{") => {
                return Err(storage.fault("ISF has no interface blocks; declare inputs in the header"));
            }
            (Some(storage), [_, ..]) => {
                return declarators(names)
                    .try_for_each(|declarator| self.add_variable(storage, kind, declarator));
            }
            (None, []) if item[0].is("invariant") => return Ok(()),
            _ => {
                for declarator in declarators(names) {
                    let value = declarator.get(2..).and_then(|value| self.integer(value));
                    self.globals.insert(declarator[0].text.to_string(), value);
                }
            }
        }
        self.tokens.extend_from_slice(item);
        Ok(())
    }

    fn add_variable(
        &mut self,
        storage: &Token,
        kind: &[Token<'a>],
        declarator: &[Token<'a>],
    ) -> Result<(), Fault> {
        let declaration = [kind, declarator].concat();
        let head = declaration.split(|token| token.is("=")).next().unwrap_or_default();
        let length = head.iter().position(|token| token.is("[")).map(|open| {
            let inside = &head[open + 1..closing(head, open).unwrap_or(open + 1)];
            self.integer(inside).and_then(|length| usize::try_from(length).ok()).unwrap_or(0)
        });
        let name = &declarator[0];
        if !name.is_word() {
            return Err(name.fault(format!("a name is missing before \"{}\"", name.text)));
        }
        self.interface.push(Variable {
            storage: storage.text.to_string(),
            kind: declaration[0].text.to_string(),
            name: name.text.to_string(),
            length,
            declaration,
            place: self.tokens.len(),
        });
        Ok(())
    }

    fn integer(&self, tokens: &[Token]) -> Option<i64> {
        integer::evaluate(tokens, &|name| *self.globals.get(name)?)
    }
}

/// Everything is computed at full precision.
fn without_precision(tokens: Vec<Token>) -> Vec<Token> {
    let mut kept: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        if !PRECISIONS.contains(&&*token.text) || !tokens.peek().is_some_and(Token::is_word) {
            kept.push(token);
        } else if kept.pop_if(|before| before.is("precision")).is_some() {
            tokens.next();
            tokens.next_if(|end| end.is(";"));
        }
    }
    kept
}

/// An item ends at a `;`, or with a function's body.
fn item_length(tokens: &[Token]) -> usize {
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let is_body = token.is("{") && at > 0 && tokens[at - 1].is(")");
        at = if token.nesting() > 0 {
            closing(tokens, at).map_or(tokens.len(), |end| end + 1)
        } else {
            at + 1
        };
        if is_body || token.is(";") {
            break;
        }
    }
    at
}

/// A name, `float[3]` or `struct Name { … }`.
fn type_length(tokens: &[Token]) -> usize {
    let open = match tokens {
        [first, ..] if first.is("struct") => tokens.iter().position(|token| token.is("{")),
        [_, second, ..] if second.is("[") => Some(1),
        _ => None,
    };
    open.and_then(|open| closing(tokens, open)).map_or(tokens.len().min(1), |close| close + 1)
}

/// The parts of `a, b[2], c = f(1, 2)`. None is empty.
fn declarators<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let mut depth = 0;
    let parts = tokens.split(move |token| {
        depth += token.nesting();
        depth == 0 && token.is(",")
    });
    parts.filter(|part| !part.is_empty())
}
