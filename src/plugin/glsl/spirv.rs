//! Reads glslang's SPIR-V into naga, stepping around what naga 0.13 refuses or gets wrong.

use std::collections::HashSet;

use naga::{
    Arena, BinaryOperator, Block, Expression, Handle, MathFunction, Module, Span, Statement, SwitchValue,
    front::spv,
};

const HEADER_WORDS: usize = 5;
/// The word of the header that holds the first id not in use.
const NEXT_ID: usize = 3;

// Numbers from the specifications of SPIR-V and of GLSL.std.450.
const OP_UNDEF: u32 = 1;
const OP_EXT_INST: u32 = 12;
const OP_TYPE_FLOAT: u32 = 22;
const OP_CONSTANT_NULL: u32 = 46;
const OP_FUNCTION: u32 = 54;
const OP_S_NEGATE: u32 = 126;
const OP_I_SUB: u32 = 130;
const OP_S_REM: u32 = 138;
const OP_S_MOD: u32 = 139;
const OP_SELECTION_MERGE: u32 = 247;
const OP_SWITCH: u32 = 251;
const F_SIGN: u32 = 6;
const NORMALIZE: u32 = 69;

/// Stands for `default` on the way through naga, which would move that label to the end.
const DEFAULT_CASE: i32 = i32::MIN + 0x5eed;

pub fn read(words: &[u32]) -> Result<Module, spv::Error> {
    // The vertex stage's `main` turns the picture over itself.
    let options = spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let mut module = spv::Frontend::new(patched(words).into_iter(), &options).parse()?;
    for (_, function) in module.functions.iter_mut() {
        let zero = function.result.as_ref().map(|result| Expression::ZeroValue(result.ty));
        let zero = zero.map(|zero| function.expressions.append(zero, Span::UNDEFINED));
        mend(&mut function.body, &mut function.expressions, zero);
    }
    Ok(module)
}

fn patched(words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(HEADER_WORDS.min(words.len()));
    let (mut declarations, mut functions) = (header.to_vec(), Vec::new());
    let (mut floats, mut merge) = (HashSet::new(), 0);
    while let Some(&first) = rest.first()
        && let Some([_, operands @ ..]) = rest.split_off(..(first >> 16) as usize)
    {
        let (mut op, mut operands) = (first & 0xffff, operands.to_vec());
        match (op, &mut operands[..]) {
            (OP_TYPE_FLOAT, [id, ..]) => drop(floats.insert(*id)),
            (OP_SELECTION_MERGE, [block, ..]) => merge = *block,
            // naga works this remainder out in floats, which loses the low bits of a hash.
            (OP_S_MOD, _) => op = OP_S_REM,
            // naga negates no unsigned number, so this becomes 0 - x.
            (OP_S_NEGATE, [kind, ..]) => {
                let zero = declarations[NEXT_ID];
                declarations[NEXT_ID] += 1;
                declarations.extend([3 << 16 | OP_CONSTANT_NULL, *kind, zero]);
                operands.insert(2, zero);
                op = OP_I_SUB;
            }
            (OP_EXT_INST, [kind, _, _, function @ NORMALIZE, ..]) if floats.contains(kind) => {
                *function = F_SIGN
            }
            (OP_SWITCH, [_, default, ..]) if *default != merge => {
                let default = std::mem::replace(default, merge);
                operands.extend([DEFAULT_CASE as u32, default]);
                // glslang numbers a switch's blocks in the order of the source.
                operands[2..].as_chunks_mut::<2>().0.sort_by_key(|[_, block]| *block);
            }
            _ => {}
        }
        // A function that ends without `return` has an undefined value, which naga takes only among constants.
        let is_code = op != OP_UNDEF && (op == OP_FUNCTION || !functions.is_empty());
        let section = if is_code { &mut functions } else { &mut declarations };
        section.push((operands.len() as u32 + 1) << 16 | op);
        section.extend(operands);
    }
    [declarations, functions].concat()
}

/// Restores `default`, and gives `zero` to the bare `return` that naga puts where nothing is reached.
fn mend(block: &mut Block, expressions: &mut Arena<Expression>, zero: Option<Handle<Expression>>) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Emit(range) => {
                let first = range.clone().next();
                for handle in range.clone() {
                    if let Some(bound) = as_bound(expressions, handle, first) {
                        *expressions.get_mut(handle) = bound;
                    }
                }
            }
            Statement::Return { value } => *value = value.or(zero),
            Statement::Block(inner) | Statement::Loop { body: inner, .. } => mend(inner, expressions, zero),
            Statement::If { accept, reject, .. } => {
                mend(accept, expressions, zero);
                mend(reject, expressions, zero);
            }
            Statement::Switch { cases, .. } => {
                if let Some(default) =
                    cases.iter_mut().find(|case| case.value == SwitchValue::I32(DEFAULT_CASE))
                {
                    default.value = SwitchValue::Default;
                    cases.pop();
                    cases.last_mut().into_iter().for_each(|last| last.fall_through = false);
                }
                for case in cases {
                    mend(&mut case.body, expressions, zero);
                    // After an empty case, naga's writer falls through to the wrong one, or in a circle.
                    if case.body.is_empty() {
                        case.body.push(Statement::Block(Block::new()), Span::UNDEFINED);
                    }
                }
            }
            _ => {}
        }
    }
}

/// OpenGL drivers compile `x > top ? top : x` as `min`, which gives `top` for NaN, and shaders have
/// come to rely on it. Nothing is stored between `first` and `select`.
fn as_bound(
    expressions: &Arena<Expression>,
    select: Handle<Expression>,
    first: Option<Handle<Expression>>,
) -> Option<Expression> {
    let Expression::Select { condition, accept, reject } = expressions[select] else { return None };
    let Expression::Binary { op, left, right } = expressions[condition] else { return None };
    let (lesser, greater) = match op {
        BinaryOperator::Less | BinaryOperator::LessEqual => (left, right),
        BinaryOperator::Greater | BinaryOperator::GreaterEqual => (right, left),
        _ => return None,
    };
    let same = |a: Handle<Expression>, b| match (&expressions[a], &expressions[b]) {
        (Expression::Load { pointer }, Expression::Load { pointer: other }) => {
            pointer == other && first <= Some(a)
        }
        _ => a == b,
    };
    let fun = match (
        same(lesser, accept) && same(greater, reject),
        same(greater, accept) && same(lesser, reject),
    ) {
        (true, _) => MathFunction::Min,
        (_, true) => MathFunction::Max,
        _ => return None,
    };
    Some(Expression::Math { fun, arg: accept, arg1: Some(reject), arg2: None, arg3: None })
}
