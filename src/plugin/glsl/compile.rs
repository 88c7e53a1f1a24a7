//! Runs glslang on each pass, repairing the shader where glslang is stricter than drivers are.

use glslang::{
    Compiler, CompilerOptions, ShaderInput, ShaderMessage, ShaderSource, ShaderStage, error::GlslangError,
};
use naga::Module;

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
    let unreadable =
        |error| Fault::new(None, format!("it uses a part of GLSL that virga cannot run: {error}"));
    super::spirv::read(&words).map_err(unreadable)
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
