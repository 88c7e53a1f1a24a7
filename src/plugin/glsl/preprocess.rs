//! GLSL's preprocessor. Rewriting needs the expanded tokens, which glslang does not hand out for
//! code that it cannot yet compile, and expansion needs a limit, which glslang does not have.

use std::{borrow::Cow, collections::HashMap, rc::Rc};

use super::integer;
use crate::plugin::{
    Fault,
    token::{self, Gap, MAX_NESTING, Token},
};

/// Tokens that macros may produce, in all.
pub const MAX_EXPANSION: usize = 1_000_000;

const PREDEFINED: &str = "
    #define __VERSION__ 330
    #define __FILE__ 0
    #define GL_FRAGMENT_PRECISION_HIGH 1
    #define GL_OES_standard_derivatives 1
    #define HW_PERFORMANCE 1";

pub fn preprocess(code: &str) -> Result<Vec<Token<'_>>, Fault> {
    let mut preprocessor = Preprocessor::default();
    preprocessor.run(PREDEFINED)?;
    let tokens = preprocessor.run(code)?;
    token::check_depth(&tokens)?;
    Ok(tokens)
}

struct Macro<'a> {
    /// `None` for a macro without brackets.
    params: Option<Vec<Token<'a>>>,
    body: Vec<Token<'a>>,
}

/// One `#if`, up to its `#endif`.
struct Condition {
    line: u32,
    holds: bool,
    /// No later branch may be taken.
    spent: bool,
}

#[derive(Default)]
struct Preprocessor<'a> {
    macros: HashMap<Cow<'a, str>, Rc<Macro<'a>>>,
    /// The macros that are being expanded, and so stand for themselves.
    active: Vec<Cow<'a, str>>,
    produced: usize,
}

impl<'a> Preprocessor<'a> {
    fn run(&mut self, code: &'a str) -> Result<Vec<Token<'a>>, Fault> {
        let (mut done, mut waiting, mut conditions) = (Vec::new(), Vec::new(), Vec::<Condition>::new());
        for line in token::tokens(code).chunk_by(|_, next| next.follows != Gap::LineBreak) {
            let live = conditions.last().is_none_or(|condition| condition.holds);
            let (directive, rest) = match line {
                [hash, directive, rest @ ..] if hash.is("#") => (directive, rest),
                _ if live && !line[0].is("#") => {
                    waiting.extend_from_slice(line);
                    continue;
                }
                _ => continue,
            };
            let unopened = || directive.fault(format!("#{} has no #if before it", directive.text));
            match &*directive.text {
                "if" | "ifdef" | "ifndef" => {
                    let holds = live && self.test(directive, rest)?;
                    conditions.push(Condition { line: directive.line, holds, spent: holds || !live });
                }
                "elif" | "else" => {
                    let condition = conditions.last_mut().ok_or_else(unopened)?;
                    condition.holds =
                        !condition.spent && (directive.is("else") || self.test(directive, rest)?);
                    condition.spent |= condition.holds;
                }
                "endif" => _ = conditions.pop().ok_or_else(unopened)?,
                _ if !live => {}
                "define" | "undef" => {
                    done.extend(self.expand(std::mem::take(&mut waiting), 0)?);
                    self.define(directive, rest)?;
                }
                "version" | "extension" | "pragma" | "line" => {}
                "error" => {
                    let words: Vec<_> = rest.iter().map(|word| &*word.text).collect();
                    return Err(directive.fault(format!("#error {}", words.join(" "))));
                }
                "include" => return Err(directive.fault("#include is not part of ISF; paste the file in")),
                other => return Err(directive.fault(format!("there is no directive #{other}"))),
            }
        }
        if let Some(open) = conditions.last() {
            return Err(Fault::new(open.line, "this #if has no #endif"));
        }
        done.extend(self.expand(waiting, 0)?);
        Ok(done)
    }

    fn define(&mut self, directive: &Token, line: &[Token<'a>]) -> Result<(), Fault> {
        let (name, mut body) = name_after(directive, line)?;
        if directive.is("undef") {
            self.macros.remove(&name.text);
            return Ok(());
        }
        let mut params = None;
        if body.first().is_some_and(|open| open.is("(") && open.follows == Gap::Nothing) {
            let close =
                token::closing(body, 0).ok_or_else(|| name.fault("the macro's \"(\" is not closed"))?;
            params = Some(body[..close].iter().filter(|param| param.is_word()).cloned().collect::<Vec<_>>());
            body = &body[close + 1..];
        }
        if params.as_ref().is_some_and(|params| params.len() > MAX_NESTING) {
            return Err(name.fault(format!("a macro has more parameters than the limit of {MAX_NESTING}")));
        }
        self.macros.insert(name.text.clone(), Rc::new(Macro { params, body: body.to_vec() }));
        Ok(())
    }

    fn test(&mut self, directive: &Token, mut line: &[Token<'a>]) -> Result<bool, Fault> {
        if directive.is("ifdef") || directive.is("ifndef") {
            return Ok(
                self.macros.contains_key(&name_after(directive, line)?.0.text) == directive.is("ifdef")
            );
        }
        let mut plain = Vec::new();
        while let Some(next) = line.split_off_first() {
            let name;
            (name, line) = match line {
                [open, name, _, rest @ ..] if next.is("defined") && open.is("(") => (Some(name), rest),
                [name, rest @ ..] if next.is("defined") => (Some(name), rest),
                _ => (None, line),
            };
            let defined = name.map(|name| if self.macros.contains_key(&name.text) { "1" } else { "0" });
            plain.push(defined.map_or_else(|| next.clone(), |defined| next.with(defined)));
        }
        let value = integer::evaluate(&self.expand(plain, 0)?, &|name| Some((name == "true").into()));
        Ok(value.ok_or_else(|| directive.fault("the condition is not an expression of whole numbers"))? != 0)
    }

    fn expand(&mut self, tokens: Vec<Token<'a>>, depth: usize) -> Result<Vec<Token<'a>>, Fault> {
        let mut output = Vec::with_capacity(tokens.len());
        // The next token is last, and `None` marks the end of a macro's body.
        let mut input: Vec<_> = tokens.into_iter().rev().map(Some).collect();
        while let Some(mut token) = self.next(&mut input) {
            let known = self.macros.get(&token.text).filter(|_| !token.settled).cloned();
            let called = || input.iter().rev().flatten().next().is_some_and(|next| next.is("("));
            match known {
                Some(_) if self.active.contains(&token.text) => token.settled = true,
                Some(_) if depth + self.active.len() > MAX_NESTING => {
                    return Err(
                        token.fault(format!("macros are nested deeper than the limit of {MAX_NESTING}"))
                    );
                }
                Some(definition) if definition.params.is_none() || called() => {
                    let arguments = self.arguments(&token, &definition, &mut input)?;
                    let body = self.substitute(&token, &definition, &arguments, depth)?;
                    input.push(None);
                    input.extend(body.into_iter().rev().map(Some));
                    self.active.push(token.text);
                    continue;
                }
                None if token.is("__LINE__") => token = token.with(token.line.to_string()),
                _ => {}
            }
            output.push(token);
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Vec<Option<Token<'a>>>) -> Option<Token<'a>> {
        loop {
            match input.pop()? {
                Some(token) => return Some(token),
                None => drop(self.active.pop()),
            }
        }
    }

    fn arguments(
        &mut self,
        name: &Token,
        definition: &Macro,
        input: &mut Vec<Option<Token<'a>>>,
    ) -> Result<Vec<Vec<Token<'a>>>, Fault> {
        let Some(params) = &definition.params else { return Ok(Vec::new()) };
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next(input);
        loop {
            let next = self.next(input).ok_or_else(|| name.fault(format!("{}( is not closed", name.text)))?;
            self.spend(1, name)?;
            if depth == 0 && (next.is(",") || next.is(")")) {
                if !(params.is_empty() && argument.is_empty()) {
                    arguments.push(std::mem::take(&mut argument));
                }
                if next.is(")") {
                    break;
                }
            } else {
                depth += isize::from(next.is("(")) - isize::from(next.is(")"));
                argument.push(next);
            }
        }
        if arguments.len() != params.len() {
            let (wanted, given) = (params.len(), arguments.len());
            return Err(name.fault(format!("the macro {} takes {wanted} arguments, not {given}", name.text)));
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        name: &Token<'a>,
        definition: &Macro<'a>,
        arguments: &[Vec<Token<'a>>],
        depth: usize,
    ) -> Result<Vec<Token<'a>>, Fault> {
        let mut body: Vec<Token> = Vec::new();
        let is_paste = |at: usize| definition.body.get(at).is_some_and(|token| token.is("##"));
        for (at, part) in definition.body.iter().enumerate().filter(|(at, _)| !is_paste(*at)) {
            let joins = is_paste(at.wrapping_sub(1));
            let mut tokens =
                match definition.params.iter().flatten().position(|param| param.text == part.text) {
                    Some(index) if joins || is_paste(at + 1) => arguments[index].clone(),
                    Some(index) => self.expand(arguments[index].clone(), depth + 1)?,
                    None => vec![name.with(part.text.clone())],
                };
            self.spend(tokens.len().max(1), name)?;
            if joins && let (Some(left), false) = (body.last_mut(), tokens.is_empty()) {
                *left = left.with(format!("{}{}", left.text, tokens.remove(0).text));
                self.spend(left.text.len(), name)?;
            }
            body.extend(tokens);
        }
        Ok(body)
    }

    fn spend(&mut self, tokens: usize, at: &Token) -> Result<(), Fault> {
        self.produced += tokens;
        if self.produced > MAX_EXPANSION {
            return Err(at.fault(format!("macros expand to more than the limit of {MAX_EXPANSION} tokens")));
        }
        Ok(())
    }
}

fn name_after<'t, 'a>(
    directive: &Token,
    line: &'t [Token<'a>],
) -> Result<(&'t Token<'a>, &'t [Token<'a>]), Fault> {
    let named = line.split_first().filter(|(name, _)| name.is_word());
    named.ok_or_else(|| directive.fault(format!("#{} needs a name", directive.text)))
}
