//! Constant integer expressions, for `#if` and for the lengths of arrays.

use crate::plugin::token::Token;

/// Loosest first.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const MAX_TOKENS: usize = 1000;

/// `None` where the tokens are no such expression, or `named` does not know a name in it.
pub fn evaluate(tokens: &[Token], named: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
    let mut reader = Reader { rest: Some(tokens).filter(|tokens| tokens.len() <= MAX_TOKENS)?, named };
    reader.read_level(0).filter(|_| reader.rest.is_empty())
}

struct Reader<'t, 'a> {
    rest: &'t [Token<'a>],
    named: &'t dyn Fn(&str) -> Option<i64>,
}

impl Reader<'_, '_> {
    fn read_level(&mut self, loosest: usize) -> Option<i64> {
        let mut a = self.operand()?;
        while let Some((sign, rest)) = self.rest.split_first()
            && let Some(level) = (loosest..LEVELS.len()).find(|level| LEVELS[*level].contains(&&*sign.text))
        {
            self.rest = rest;
            let b = self.read_level(level + 1)?;
            a = match &*sign.text {
                "||" => (a != 0 || b != 0).into(),
                "&&" => (a != 0 && b != 0).into(),
                "|" => a | b,
                "^" => a ^ b,
                "&" => a & b,
                "==" => (a == b).into(),
                "!=" => (a != b).into(),
                "<" => (a < b).into(),
                ">" => (a > b).into(),
                "<=" => (a <= b).into(),
                ">=" => (a >= b).into(),
                "<<" => a.wrapping_shl(b as u32),
                ">>" => a.wrapping_shr(b as u32),
                "+" => a.wrapping_add(b),
                "-" => a.wrapping_sub(b),
                "*" => a.wrapping_mul(b),
                "/" => a.checked_div(b).unwrap_or(0),
                _ => a.checked_rem(b).unwrap_or(0),
            };
        }
        Some(a)
    }

    fn operand(&mut self) -> Option<i64> {
        let token = self.rest.split_off_first()?;
        match &*token.text {
            "(" => {
                self.read_level(0).filter(|_| self.rest.split_off_first().is_some_and(|next| next.is(")")))
            }
            "+" => self.operand(),
            "-" => Some(self.operand()?.wrapping_neg()),
            "~" => Some(!self.operand()?),
            "!" => Some((self.operand()? == 0).into()),
            name if token.is_word() => (self.named)(name),
            number => match number.to_ascii_lowercase().trim_end_matches('u') {
                hex if hex.starts_with("0x") => i64::from_str_radix(&hex[2..], 16).ok(),
                octal if octal.starts_with('0') && !octal.contains('.') => i64::from_str_radix(octal, 8).ok(),
                // Some drivers take `#if 1.0`, and so files have it.
                decimal => decimal.parse().ok().filter(|n: &f64| n.fract() == 0.0).map(|n| n as i64),
            },
        }
    }
}
