//! Runs glslang and naga's SPIR-V reader.

use glslang::{
    Compiler, CompilerOptions, ShaderInput, ShaderMessage, ShaderSource, ShaderStage, error::GlslangError,
};
use naga::{Block, Expression, Handle, Module, Span, Statement, front::spv};

use super::{rewrite::Shader, stage::Stage};
use crate::plugin::Fault;

/// How often a shader is repaired and tried again.
const MAX_REPAIRS: usize = 12;

pub fn each_pass(mut shader: Shader, passes: usize) -> Result<Vec<Module>, Fault> {
    if shader.reads_pass {
        (0..passes).map(|pass| module(&mut shader, pass)).collect()
    } else {
        Ok(vec![module(&mut shader, 0)?; passes])
    }
}

fn module(shader: &mut Shader, pass: usize) -> Result<Module, Fault> {
    let mut repairs = 0..MAX_REPAIRS;
    let words = loop {
        match spirv(shader.text(pass), shader.stage) {
            Ok(words) => break words,
            Err(errors) if repairs.next().is_some() && shader.repair(&errors) => {}
            Err(errors) => {
                let first = errors.first().map(|(line, cause)| shader.fault(*line, cause));
                return Err(first.unwrap_or_else(|| Fault::new(None, "the GLSL compiler gave no reason")));
            }
        }
    };
    // The vertex stage's `main` turns the picture over itself.
    let options = spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let mut module = spv::Frontend::new(words.into_iter(), &options).parse().map_err(|error| {
        Fault::new(None, format!("it uses a part of GLSL that virga cannot run: {error}"))
    })?;
    for (_, function) in module.functions.iter_mut() {
        if let Some(result) = &function.result {
            let zero = function.expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED);
            return_always(&mut function.body, zero);
        }
    }
    Ok(module)
}

/// naga puts a bare `return` where SPIR-V says that nothing is reached, and then refuses it.
fn return_always(block: &mut Block, zero: Handle<Expression>) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Return { value } => *value = value.or(Some(zero)),
            Statement::Block(inner) | Statement::Loop { body: inner, .. } => return_always(inner, zero),
            Statement::If { accept, reject, .. } => {
                return_always(accept, zero);
                return_always(reject, zero);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| return_always(&mut case.body, zero))
            }
            _ => {}
        }
    }
}

/// Each error comes with its line in `text`, or 0.
fn spirv(text: String, stage: Stage) -> Result<Vec<u32>, Vec<(usize, String)>> {
    let compiler = Compiler::acquire().ok_or_else(|| vec![(0, "the GLSL compiler does not start".into())])?;
    let stage = if stage == Stage::Vertex { ShaderStage::Vertex } else { ShaderStage::Fragment };
    let messages = ShaderMessage::CASCADING_ERRORS | ShaderMessage::SUPPRESS_WARNINGS;
    let options = CompilerOptions { messages, ..Default::default() };
    // glslang's log must be UTF-8, and it quotes a stray character byte by byte.
    let source = ShaderSource::from(text.replace(|letter: char| !letter.is_ascii(), "@"));
    let compiled = ShaderInput::new(&source, stage, &options, None::<&[(&str, Option<&str>)]>, None)
        .and_then(|input| compiler.create_shader(input)?.compile());
    compiled.map_err(|error| match error {
        GlslangError::ParseError(log) | GlslangError::LinkError(log) => {
            log.log.lines().filter_map(entry).collect()
        }
        other => vec![(0, other.to_string())],
    })
}

/// A line of the log is `ERROR: 0:LINE: CAUSE`, or `ERROR: CAUSE` from the linker.
fn entry(line: &str) -> Option<(usize, String)> {
    let cause = line.strip_prefix("ERROR: ")?;
    let placed = cause.strip_prefix("0:").and_then(|rest| rest.split_once(": "));
    Some(placed.map_or((0, cause.into()), |(line, cause)| (line.parse().unwrap_or(0), cause.into())))
}
