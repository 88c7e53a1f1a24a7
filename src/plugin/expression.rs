//! The arithmetic in a header: sizes such as `floor($WIDTH / 2)`, and conditions such as `$mix == 0`.

use logos::Logos;

use crate::{
    notice::suggestion,
    param::{Param, Size, Value, position_by_name},
};

/// Keeps parsing and evaluating off the bottom of the stack.
const MAX_TOKENS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Expression(Node);

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Number(f64),
    Width,
    Height,
    Param {
        index: usize,
        part: usize,
    },
    /// An index into [`OPERATIONS`], and its operands.
    Apply(usize, Vec<Node>),
}

struct Operation {
    name: &'static str,
    operands: usize,
    /// How tightly an infix operator binds, or 0 for a function or a prefix.
    binding: u8,
    apply: fn([f64; 3]) -> f64,
}

const fn infix(name: &'static str, binding: u8, apply: fn([f64; 3]) -> f64) -> Operation {
    Operation { name, operands: 2, binding, apply }
}

const fn function(name: &'static str, operands: usize, apply: fn([f64; 3]) -> f64) -> Operation {
    Operation { name, operands, binding: 0, apply }
}

const POWER_BINDING: u8 = 7;
const OPERATIONS: &[Operation] = &[
    infix("||", 1, |[a, b, _]| (a != 0.0 || b != 0.0).into()),
    infix("&&", 2, |[a, b, _]| (a != 0.0 && b != 0.0).into()),
    infix("==", 3, |[a, b, _]| (a == b).into()),
    infix("!=", 3, |[a, b, _]| (a != b).into()),
    infix("<", 4, |[a, b, _]| (a < b).into()),
    infix("<=", 4, |[a, b, _]| (a <= b).into()),
    infix(">", 4, |[a, b, _]| (a > b).into()),
    infix(">=", 4, |[a, b, _]| (a >= b).into()),
    infix("+", 5, |[a, b, _]| a + b),
    infix("-", 5, |[a, b, _]| a - b),
    infix("*", 6, |[a, b, _]| a * b),
    infix("/", 6, |[a, b, _]| a / b),
    infix("%", 6, |[a, b, _]| a % b),
    infix("^", POWER_BINDING, |[a, b, _]| a.powf(b)),
    function("+", 1, |[a, ..]| a),
    function("-", 1, |[a, ..]| -a),
    function("!", 1, |[a, ..]| (a == 0.0).into()),
    function("abs", 1, |[a, ..]| a.abs()),
    function("ceil", 1, |[a, ..]| a.ceil()),
    function("floor", 1, |[a, ..]| a.floor()),
    function("round", 1, |[a, ..]| a.round()),
    function("sqrt", 1, |[a, ..]| a.sqrt()),
    function("exp", 1, |[a, ..]| a.exp()),
    function("log", 1, |[a, ..]| a.ln()),
    function("log2", 1, |[a, ..]| a.log2()),
    function("sin", 1, |[a, ..]| a.sin()),
    function("cos", 1, |[a, ..]| a.cos()),
    function("min", 2, |[a, b, _]| a.min(b)),
    function("max", 2, |[a, b, _]| a.max(b)),
    function("pow", 2, |[a, b, _]| a.powf(b)),
    function("clamp", 3, |[a, low, high]| a.max(low).min(high)),
    function("if", 3, |[condition, a, b]| if condition != 0.0 { a } else { b }),
];

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"\s+")]
enum Token {
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r"\$?[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z]+)?")]
    Name,
    #[regex(r"\|\||&&|[=!<>]=|[-+*/%^<>!(),]")]
    Symbol,
}

impl Expression {
    /// `$NAME` is `WIDTH`, `HEIGHT` or one of `params`.
    pub fn parse(text: &str, params: &[Param]) -> Result<Self, String> {
        let mut tokens = Vec::new();
        for (token, span) in Token::lexer(text).spanned() {
            let spelling = text.get(span).unwrap_or_default();
            tokens.push((token.map_err(|()| format!("\"{spelling}\" has no meaning here"))?, spelling));
            if tokens.len() > MAX_TOKENS {
                return Err(format!("it is longer than the limit of {MAX_TOKENS} numbers, names and signs"));
            }
        }
        tokens.reverse();
        let mut parser = Parser { tokens, params };
        let node = parser.binding_above(0)?;
        match parser.tokens.last() {
            Some((_, extra)) => Err(format!("an operator is missing before \"{extra}\"")),
            None => Ok(Self(node)),
        }
    }

    /// `values` holds one for each parameter. True is 1 and false 0.
    pub fn evaluate(&self, canvas: Size, values: &[Value]) -> f64 {
        self.0.evaluate(canvas, values)
    }

    pub fn is_true(&self, canvas: Size, values: &[Value]) -> bool {
        self.evaluate(canvas, values).abs() > 0.0
    }
}

impl Node {
    fn evaluate(&self, canvas: Size, values: &[Value]) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Width => canvas.width.into(),
            Self::Height => canvas.height.into(),
            Self::Param { index, part } => {
                values.get(*index).and_then(|value| value.numbers().get(*part)).copied().unwrap_or_default()
            }
            Self::Apply(operation, operands) => (OPERATIONS[*operation].apply)(
                [0, 1, 2].map(|n| operands.get(n).map_or(0.0, |operand| operand.evaluate(canvas, values))),
            ),
        }
    }
}

struct Parser<'a> {
    /// The next one is last.
    tokens: Vec<(Token, &'a str)>,
    params: &'a [Param],
}

impl Parser<'_> {
    /// Reads on while the operators bind more tightly than `floor`.
    fn binding_above(&mut self, floor: u8) -> Result<Node, String> {
        let mut left = self.operand()?;
        while let Some(&(_, next)) = self.tokens.last()
            && let Some(index) =
                OPERATIONS.iter().position(|known| known.name == next && known.binding > floor)
        {
            self.tokens.pop();
            // Powers alone group from the right.
            let right = self.binding_above(OPERATIONS[index].binding.min(POWER_BINDING - 1))?;
            left = Node::Apply(index, vec![left, right]);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Node, String> {
        match self.tokens.pop().ok_or("it ends where a value should follow")? {
            (Token::Number, number) => number.parse().map(Node::Number).map_err(|error| format!("{error}")),
            (Token::Symbol, "(") => {
                let inner = self.binding_above(0)?;
                self.close().map(|()| inner)
            }
            (Token::Symbol, sign @ ("+" | "-" | "!")) => {
                call(sign, vec![self.binding_above(POWER_BINDING - 1)?])
            }
            (Token::Symbol, other) => Err(format!("a value is missing before \"{other}\"")),
            (Token::Name, name) if self.take("(") => {
                let mut operands = vec![self.binding_above(0)?];
                while self.take(",") {
                    operands.push(self.binding_above(0)?);
                }
                self.close()?;
                call(name, operands)
            }
            (Token::Name, name) => self.variable(name.trim_start_matches('$')),
        }
    }

    fn variable(&self, text: &str) -> Result<Node, String> {
        let (name, component) = text.split_once('.').unwrap_or((text, ""));
        let found = position_by_name(self.params, name, |param| &param.id);
        match (text, text.to_ascii_lowercase().as_str(), found) {
            ("WIDTH", ..) | (_, "width", None) => Ok(Node::Width),
            ("HEIGHT", ..) | (_, "height", None) => Ok(Node::Height),
            (_, "true", None) => Ok(Node::Number(1.0)),
            (_, "false", None) => Ok(Node::Number(0.0)),
            (.., Some(index)) => {
                let parts = self.params[index].parts();
                let part = match component {
                    "" if parts == 1 => Some(0),
                    letter if letter.len() == 1 => "xyzw".find(letter).or_else(|| "rgba".find(letter)),
                    _ => None,
                };
                let part = part.filter(|part| *part < parts);
                part.map(|part| Node::Param { index, part }).ok_or_else(|| {
                    format!(
                        "${text} is not one number; a point has .x and .y, and a colour .r, .g, .b and .a"
                    )
                })
            }
            (.., None) => {
                let known = self.params.iter().map(|param| param.id.as_str()).chain(["WIDTH", "HEIGHT"]);
                Err(format!("there is no input named \"{name}\"{}", suggestion(name, known)))
            }
        }
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.tokens.pop_if(|(_, next)| *next == symbol).is_some()
    }

    fn close(&mut self) -> Result<(), String> {
        if self.take(")") { Ok(()) } else { Err("a \")\" is missing".into()) }
    }
}

fn call(name: &str, operands: Vec<Node>) -> Result<Node, String> {
    let found =
        OPERATIONS.iter().position(|known| known.binding == 0 && known.name.eq_ignore_ascii_case(name));
    let Some(index) = found else {
        let known = OPERATIONS.iter().map(|known| known.name);
        return Err(format!("there is no function named \"{name}\"{}", suggestion(name, known)));
    };
    match OPERATIONS[index].operands {
        wanted if wanted == operands.len() => Ok(Node::Apply(index, operands)),
        wanted => Err(format!("{name} takes {wanted} values, not {}", operands.len())),
    }
}
