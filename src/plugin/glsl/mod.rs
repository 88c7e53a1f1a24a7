//! ISF and Shadertoy: GLSL is rewritten, compiled to SPIR-V by glslang, and read by naga.

mod compile;
mod host;
mod integer;
mod outline;
mod preprocess;
mod rewrite;
mod spirv;
mod stage;

use naga::Module;

use self::{
    host::Host,
    outline::Outline,
    preprocess::preprocess,
    rewrite::Shader,
    stage::{Stage, Varyings},
};
use super::{Fault, Header, Layout, PluginError, Source};

/// Tokens times passes.
const MAX_WORK: usize = 2_000_000;

/// Adds the inputs that the code implies, such as a Shadertoy file's channels.
pub fn declare_implied(header: &mut Header, text: &str) -> Result<(), Fault> {
    if text.contains("mainImage") || text.contains("uniform") {
        let code = header.code(text);
        host::declare_implied(header, &Outline::of(preprocess(&code)?)?);
    }
    Ok(())
}

/// Each pass's fragment module, and its vertex module if there is a vertex shader.
pub fn translate(
    source: &Source,
    header: &Header,
    layout: &Layout,
) -> Result<Vec<(Module, Option<Module>)>, PluginError> {
    let in_fragment = |fault: Fault| fault.in_file(&source.path);
    let in_vertex = |fault: Fault| fault.in_file(&source.path.with_extension("vs"));
    let host = Host::new(header, layout);
    let modules = |stage, outline: &Outline, varyings: Option<&Varyings>| {
        if outline.tokens.len() * header.passes.len() > MAX_WORK {
            return Err(Fault::new(
                None,
                format!("its passes come to more than the limit of {MAX_WORK} tokens"),
            ));
        }
        compile::each_pass(Shader::new(stage, outline, &host, varyings)?, header.passes.len())
    };

    let (mut varyings, mut vertices) = (None, Vec::new());
    if let Some(code) = &source.vertex {
        let outline = preprocess(code).and_then(Outline::of).map_err(in_vertex)?;
        varyings = Some(Varyings::of(&outline).map_err(in_vertex)?);
        vertices = modules(Stage::Vertex, &outline, varyings.as_ref()).map_err(in_vertex)?;
    }
    let code = header.code(&source.text);
    let outline = preprocess(&code).and_then(Outline::of).map_err(in_fragment)?;
    let fragments = modules(Stage::Fragment, &outline, varyings.as_ref()).map_err(in_fragment)?;
    let mut vertices = vertices.into_iter();
    Ok(fragments.into_iter().map(|fragment| (fragment, vertices.next())).collect())
}
