//! Just enough of WGSL's grammar to find a file's names and to rename them.

use std::collections::HashSet;

/// A word, a number or one mark. Comments and spaces are left out.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub offset: usize,
}

pub fn tokens(code: &str) -> Vec<Token<'_>> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut tokens, mut offset) = (Vec::new(), 0);
    while let Some(first) = code[offset..].chars().next() {
        let rest = &code[offset..];
        offset += if rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            comment_length(rest.as_bytes())
        } else if first.is_whitespace() {
            first.len_utf8()
        } else {
            let word = rest.find(|letter| !is_word(letter)).unwrap_or(rest.len());
            let text = &rest[..word.max(first.len_utf8())];
            tokens.push(Token { text, offset });
            text.len()
        };
    }
    tokens
}

/// Block comments nest.
fn comment_length(text: &[u8]) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.get(at..at + 2) {
        let change = i32::from(pair == b"/*") - i32::from(pair == b"*/");
        depth += change;
        at += if change == 0 { 1 } else { 2 };
        if depth == 0 {
            return at;
        }
    }
    text.len()
}

/// The names declared outside any function.
pub fn declared<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let (mut names, mut depth) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        if depth == 0 && matches!(token.text, "fn" | "const" | "var" | "struct" | "alias") {
            let mut rest = tokens[index + 1..].iter();
            names.extend(match rest.next() {
                Some(Token { text: "<", .. }) => rest.take(6).skip_while(|token| token.text != ">").nth(1),
                name => name,
            });
        }
    }
    names
}

/// The code with `prefix` before each name that it declares outside a function.
///
/// A local that hides such a name is renamed with it, and so goes on hiding it.
pub fn prefixed(code: &str, prefix: &str) -> String {
    let tokens = tokens(code);
    let names: HashSet<_> = declared(&tokens).iter().map(|name| name.text).collect();
    let (mut renamed, mut copied, mut in_struct) = (String::new(), 0, false);
    for (index, token) in tokens.iter().enumerate() {
        in_struct = (in_struct || token.text == "struct") && token.text != "}";
        let text = |index: usize| tokens.get(index).map(|token| token.text);
        let is_member = matches!(text(index.wrapping_sub(1)), Some("." | "@"))
            || (in_struct && text(index + 1) == Some(":"));
        if !is_member && names.contains(token.text) {
            renamed.extend([&code[copied..token.offset], prefix]);
            copied = token.offset;
        }
    }
    renamed + &code[copied..]
}
