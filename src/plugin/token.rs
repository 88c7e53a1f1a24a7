//! Splits shader text into tokens, and refuses shapes that would run a compiler out of stack.

use std::borrow::Cow;

use super::Fault;

/// Brackets within brackets, and macros within macros' arguments.
pub const MAX_NESTING: usize = 200;
/// Operators in one statement, and `else` branches in one function.
pub const MAX_CHAIN: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Token<'a> {
    pub text: Cow<'a, str>,
    pub line: u32,
    pub follows: Gap,
    /// Met within the macro of its own name, and so never expanded.
    pub settled: bool,
}

/// What lies between a token and the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Nothing,
    Space,
    LineBreak,
}

impl<'a> Token<'a> {
    /// Another token in this one's place.
    pub fn with(&self, text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), line: self.line, follows: Gap::Space, settled: false }
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    /// 1 for an opening bracket of any kind, -1 for a closing one, or 0.
    pub fn nesting(&self) -> isize {
        match self.text.as_bytes() {
            [b'(' | b'[' | b'{'] => 1,
            [b')' | b']' | b'}'] => -1,
            _ => 0,
        }
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::new(self.line, cause)
    }
}

/// Never fails: a character that belongs to no token is one by itself, for the compiler to refuse.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut rest, mut line, mut follows) = (text, 1, Gap::LineBreak);
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let blank = match rest.as_bytes() {
            [b'/', b'/', ..] => line_comment(rest),
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            // Web pages and word processors leave invisible characters in what is copied from them.
            _ if first.is_whitespace() || matches!(first, '\0' | '\u{200b}' | '\u{feff}') => first.len_utf8(),
            _ => 0,
        };
        let (taken, after) = rest.split_at(if blank > 0 { blank } else { token_length(rest, first) });
        if blank > 0 {
            line += taken.bytes().filter(|byte| *byte == b'\n').count() as u32;
            follows = follows.max(if first == '\n' { Gap::LineBreak } else { Gap::Space });
        } else {
            tokens.push(Token { text: taken.into(), line, follows, settled: false });
            follows = Gap::Nothing;
        }
        rest = after;
    }
    tokens
}

/// A backslash at the end of the line carries the comment on.
fn line_comment(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(end, _)| end);
    ends.find(|end| !text[..*end].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len())
}

fn token_length(text: &str, first: char) -> usize {
    let bytes = text.as_bytes();
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let run =
        |goes_on: &dyn Fn(usize) -> bool| (1..bytes.len()).find(|at| !goes_on(*at)).unwrap_or(bytes.len());
    match *bytes {
        [b'0', b'x' | b'X', ..] => run(&|at| in_word(bytes[at])),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => run(&|at| {
            in_word(bytes[at]) || matches!(bytes[at - 1..], [_, b'.', ..] | [b'e' | b'E', b'+' | b'-', ..])
        }),
        [byte, ..] if in_word(byte) => run(&|at| in_word(bytes[at])),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [a, b, ..] if (a == b && b"+-<>&|^#".contains(&a)) || (b == b'=' && b"+-*/%&|^<>=!".contains(&a)) => {
            2
        }
        _ => first.len_utf8(),
    }
}

/// The compilers recurse once for each bracket, operator and `else`.
pub fn check_depth(tokens: &[Token]) -> Result<(), Fault> {
    let (mut depth, mut operators, mut branches) = (0_usize, 0, 0);
    for token in tokens {
        depth = depth.saturating_add_signed(token.nesting());
        match token.text.as_bytes() {
            b";" => operators = 0,
            b"}" if depth == 0 => branches = 0,
            b"else" => branches += 1,
            [b',' | b'(' | b')' | b'0'..=b'9', ..] | [b'.', _, ..] => {}
            _ => operators += usize::from(!token.is_word()),
        }
        if depth > MAX_NESTING {
            return Err(token.fault(format!("brackets are nested deeper than the limit of {MAX_NESTING}")));
        }
        if operators.max(branches) > MAX_CHAIN {
            return Err(
                token.fault(format!("a chain of operators or branches is over the limit of {MAX_CHAIN}"))
            );
        }
    }
    Ok(())
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|at| {
        depth += tokens[*at].nesting();
        depth <= 0
    })
}

/// The index of the bracket that opens the one at `close`.
pub fn opening(tokens: &[Token], close: usize) -> Option<usize> {
    let mut depth = 0;
    (0..=close).rfind(|at| {
        depth += tokens[*at].nesting();
        depth >= 0
    })
}
