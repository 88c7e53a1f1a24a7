//! Turns GLSL of any version into the Vulkan GLSL that glslang compiles.
//!
//! Each of the shader's own names gets a prefix, one for functions and another for the rest. No
//! name can then clash with a word that later GLSL reserves, a built-in function or a function.
//! The result has one token on each line, so that a line in glslang's log names a token.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashSet},
    fmt::Write,
};

use super::{
    host::Host,
    outline::{Outline, Variable},
    stage::{Stage, Varyings},
};
use crate::plugin::{
    Fault,
    token::{Token, opening},
};

pub const LIBRARY: &str = include_str!("library.glsl");
const VARIABLE: &str = "usr_";
const FUNCTION: &str = "fun_";

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "break", "case", "const", "continue", "default", "discard", "do", "else", "false", "for", "if", "in", "inout",
    "out", "return", "struct", "switch", "true", "while",
];

/// Other spellings of a word.
fn usual_spelling(word: &str) -> &str {
    match word {
        "vv_FragNormCoord" => "isf_FragNormCoord",
        "vv_vertShaderInit" => "isf_vertShaderInit",
        "double" => "float",
        "dvec2" | "dvec3" | "dvec4" | "dmat2" | "dmat3" | "dmat4" => &word[1..],
        _ => word,
    }
}

/// The function of the library that does a built-in function's work, and whether it takes a size.
fn library_function(name: &str) -> Option<(&str, bool)> {
    let plain = name.trim_end_matches("EXT").trim_end_matches("ARB");
    Some(match plain.trim_end_matches("Lod").trim_end_matches("Grad") {
        "texture" | "texture2D" | "textureCube" | "IMG_NORM_PIXEL" => ("texture", false),
        "textureProj" | "texture2DProj" => ("textureProj", false),
        "IMG_THIS_PIXEL" | "IMG_THIS_NORM_PIXEL" => ("IMG_THIS_PIXEL", false),
        "texture2DRect" => ("IMG_PIXEL", true),
        "IMG_PIXEL" | "IMG_SIZE" | "textureSize" | "texelFetch" => (name, true),
        "textureOffset" | "textureLodOffset" | "texelFetchOffset" => (name, true),
        "dFdx" | "dFdy" | "fwidth" | "sign" | "step" | "reflect" | "refract" => (name, false),
        "modf" | "ldexp" | "frexp" | "inverse" | "outerProduct" => (name, false),
        _ => return None,
    })
}

fn is_type(word: &str) -> bool {
    match word.as_bytes() {
        b"void" | b"bool" | b"int" | b"uint" | b"float" => true,
        [b'm', b'a', b't', b'2'..=b'4'] | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4'] => true,
        _ => matches!(word.strip_prefix(['i', 'u', 'b']).unwrap_or(word), "vec2" | "vec3" | "vec4"),
    }
}

/// Keywords that the first GLSL did not have, and that this shader declares as names of its own.
fn reclaimed_keywords<'t>(tokens: &'t [Token]) -> HashSet<&'t str> {
    let declared = tokens.windows(2).filter(|pair| is_type(&pair[0].text)).map(|pair| &*pair[1].text);
    let is_late_type = |word: &str| is_type(word) && (word.starts_with('u') || word.contains('x'));
    declared.filter(|word| matches!(*word, "case" | "default" | "switch") || is_late_type(word)).collect()
}

/// A name that could be a swizzle stays as it is, since a field of that name must.
pub fn variable_name(name: &str) -> String {
    let is_swizzle =
        ["xyzw", "rgba", "stpq"].iter().any(|set| name.chars().all(|letter| set.contains(letter)));
    if is_swizzle && name.len() <= 4 { name.into() } else { format!("{VARIABLE}{name}") }
}

/// A shader that is ready to be written out for any pass.
pub struct Shader<'a> {
    pub stage: Stage,
    opening: String,
    /// The line that the first token is written on.
    first_line: usize,
    tokens: Vec<Token<'a>>,
    /// What each token is written as.
    spellings: Vec<Cow<'a, str>>,
    closing: String,
    host: &'a Host<'a>,
    /// Parameters that hide an image of the same name.
    image_params: HashSet<String>,
    pub reads_pass: bool,
    pass_is_constant: bool,
}

impl<'a> Shader<'a> {
    pub fn new(
        stage: Stage,
        outline: &Outline<'a>,
        host: &'a Host,
        varyings: Option<&Varyings>,
    ) -> Result<Self, Fault> {
        let is_shadertoy = stage == Stage::Fragment && outline.is_shadertoy();
        if !outline.functions.contains("main") && !is_shadertoy {
            let cause = "there is no main function, nor a mainImage as Shadertoy has";
            return Err(Fault::new(outline.tokens.last().map(|last| last.line), cause));
        }
        let words = outline.words();
        let declared: HashSet<_> = outline.interface.iter().map(|variable| &*variable.name).collect();
        let is_hosts = |name: &str| !outline.globals.contains_key(name) && !outline.structs.contains(name);

        let mut opening = host.prelude() + &stage.opening(varyings);
        for word in
            words.iter().filter(|word| is_hosts(word) && **word != "PASSINDEX").collect::<BTreeSet<_>>()
        {
            let name = variable_name(word);
            if let Some(binding) = host.binding(word) {
                let _ = writeln!(opening, "layout(binding = {binding}) uniform texture2D {name};");
            } else if let Some((kind, value)) = host.value(word)
                && (kind == "isf_Cube" || !declared.contains(word))
            {
                let _ = writeln!(opening, "{kind} {name} = {value};");
            }
        }

        let tokens = with_interface(outline, |variable| match (&*variable.storage, stage) {
            ("uniform", _) => host.value(&variable.name).map(|(_, value)| match variable.length {
                Some(_) => value.into(),
                None => format!("{}({value})", variable.kind),
            }),
            ("varying" | "in", Stage::Fragment) => varyings?.value(variable),
            _ => None,
        });
        let params = tokens.windows(2).filter(|pair| pair[0].text.starts_with("sampler"));
        let mut shader = Self {
            stage,
            first_line: opening.lines().count() + 1,
            opening,
            spellings: Vec::new(),
            closing: stage.closing(outline, &words, varyings),
            host,
            image_params: params.map(|pair| pair[1].text.to_string()).collect(),
            reads_pass: words.contains("PASSINDEX") && is_hosts("PASSINDEX"),
            pass_is_constant: true,
            tokens,
        };
        shader.spellings = shader.tokens.iter().map(|token| token.text.clone()).collect();
        let reclaimed = reclaimed_keywords(&outline.tokens);
        for at in 0..shader.tokens.len() {
            shader.respell(at, outline, &reclaimed);
        }
        Ok(shader)
    }

    fn respell(&mut self, at: usize, outline: &Outline, reclaimed: &HashSet<&str>) {
        let token = &self.tokens[at];
        let word = usual_spelling(&token.text);
        let is_call = self.tokens.get(at + 1).is_some_and(|next| next.is("("));
        let is_method = is_call && at > 0 && self.tokens[at - 1].is(".");
        let spelling = match word {
            _ if word.contains('.') && (word.ends_with("lf") || word.ends_with("LF")) => {
                word[..word.len() - 2].into()
            }
            _ if !token.is_word() || is_method => return,
            _ if (is_type(word) || KEYWORDS.contains(&word)) && !reclaimed.contains(word) => word.into(),
            "samplerCube" if self.host.has_cubes() => "isf_Cube".into(),
            "sampler2D" | "sampler2DRect" | "samplerCube" => "texture2D".into(),
            _ if !is_call || outline.structs.contains(word) => variable_name(word),
            _ if outline.functions.contains(word) => format!("{FUNCTION}{word}"),
            _ => return self.call_built_in(at),
        };
        self.spellings[at] = spelling.into();
    }

    fn call_built_in(&mut self, at: usize) {
        let name = usual_spelling(&self.tokens[at].text);
        let Some((function, takes_size)) = library_function(name) else {
            self.spellings[at] = name.to_owned().into();
            return;
        };
        self.spellings[at] = format!("isf_{function}").into();
        // The image is a name, perhaps within a macro's brackets.
        let image = (at + 2..self.tokens.len()).find(|image| !self.tokens[*image].is("("));
        let end = image.map(|image| 2 * image - at - 1).filter(|end| *end < self.tokens.len());
        if takes_size && let (Some(image), Some(end)) = (image, end) {
            let name = &*self.tokens[image].text;
            let size = self.host.size(name).filter(|_| !self.image_params.contains(name));
            let size = size.unwrap_or_else(|| format!("isf_stored_size({})", variable_name(name)));
            self.spellings[end] = format!(", {size} {}", self.tokens[end].text).into();
        }
    }

    pub fn text(&self, pass: usize) -> String {
        let mut text = self.opening.clone();
        if self.reads_pass {
            let qualifier = if self.pass_is_constant { "const" } else { "" };
            let _ = write!(text, "{qualifier} int {VARIABLE}PASSINDEX = {pass}; ");
        }
        for spelling in &self.spellings {
            text.push_str(spelling);
            text.push('\n');
        }
        text + &self.closing
    }

    /// Makes allowances for what glslang refuses and drivers take. Returns whether it made any.
    pub fn repair(&mut self, errors: &[(usize, String)]) -> bool {
        let mut repaired = false;
        let mut last_error = None;
        for (line, cause) in errors {
            let Some(at) = self.token_on(*line) else { continue };
            if cause.contains("no matching overloaded function") {
                // The shader has a function with a built-in's name, and means the built-in here.
                // An error within the arguments may be all that is wrong with the call.
                let name = opening(&self.tokens, at).and_then(|open| open.checked_sub(1));
                if let Some(name) = name.filter(|name| last_error < Some(*name))
                    && self.spellings[name].starts_with(FUNCTION)
                {
                    self.call_built_in(name);
                    repaired = true;
                }
            } else if cause.contains("global const initializers must be constant")
                && let Some(qualifier) = self.tokens[..at].iter().rposition(|token| token.is("const"))
            {
                repaired |= !std::mem::take(&mut self.spellings[qualifier]).is_empty();
            }
            last_error = Some(at);
        }
        // A constant index may be out of range in a branch that this pass does not take.
        repaired || (self.reads_pass && std::mem::take(&mut self.pass_is_constant))
    }

    /// An error of glslang's, in the user's own names and lines.
    pub fn fault(&self, line: usize, cause: &str) -> Fault {
        let cause =
            [VARIABLE, FUNCTION].iter().fold(cause.to_owned(), |cause, prefix| cause.replace(prefix, ""));
        let cause =
            cause.replace("'isf_", "'").replace("'' : ", "").replace(" temp ", "").replace("highp ", "");
        let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        let last_line = self.tokens.last().map(|last| last.line);
        match self.token_on(line) {
            Some(at) => self.tokens[at].fault(cause),
            None if self.tokens.iter().map(Token::nesting).sum::<isize>() > 0 => {
                Fault::new(last_line, "the file ends while a bracket is still open")
            }
            None => Fault::new(last_line.filter(|_| line > self.first_line), cause),
        }
    }

    fn token_on(&self, line: usize) -> Option<usize> {
        line.checked_sub(self.first_line).filter(|at| *at < self.tokens.len())
    }
}

/// The code with its interface declared as plain globals, each set to its `value` if it has one.
fn with_interface<'a>(outline: &Outline<'a>, value: impl Fn(&Variable) -> Option<String>) -> Vec<Token<'a>> {
    let (mut tokens, mut copied, mut seen) = (Vec::new(), 0, HashSet::new());
    for variable in &outline.interface {
        let name = usual_spelling(&variable.name);
        let is_hosts =
            matches!(name, "isf_FragNormCoord" | "PASSINDEX" | "VERTEXDATA") || name.starts_with("gl_");
        if is_hosts || variable.is_image() || !seen.insert(name) {
            continue;
        }
        tokens.extend_from_slice(&outline.tokens[copied..variable.place]);
        copied = variable.place;
        let first = &variable.declaration[0];
        match value(variable) {
            Some(value) => {
                tokens.extend(variable.declaration.iter().take_while(|token| !token.is("=")).cloned());
                tokens.push(first.with(format!("= {value};")));
            }
            None => tokens.extend(variable.declaration.iter().cloned().chain([first.with(";")])),
        }
    }
    tokens.extend_from_slice(&outline.tokens[copied..]);
    tokens
}
