//! From a source to a program.

use std::thread;

use naga::Module;

use super::{
    Fault, Header, Layout, MAX_IMAGES, Pass, PluginError, Program, Source, glsl, token,
    validate::{reads_clock, validate},
};
use crate::file::{MIB, stem};

/// Room for the deepest shader that the limits allow. Only what is used is ever touched.
const STACK_BYTES: u64 = 256 * MIB;

impl Header {
    /// What a plugin declares, and the inputs that its code implies. Nothing is compiled.
    pub fn of(source: &Source) -> Result<Self, PluginError> {
        let read = || {
            let mut header = Self::parse(source)?;
            if !source.is_wgsl() {
                glsl::declare_implied(&mut header, &source.text)?;
            }
            if header.images.len() > MAX_IMAGES {
                return Err(Fault::new(None, format!("it has more images than the limit of {MAX_IMAGES}")));
            }
            Ok(header)
        };
        read().map_err(|fault| fault.in_file(&source.path))
    }
}

impl Program {
    /// Translates and validates every pass. A panic of the translator's is an error like any other.
    pub fn load(source: Source) -> Result<Self, PluginError> {
        let header = Header::of(&source)?;
        let failed = |cause: &str| Fault::new(None, format!("the translator {cause}")).in_file(&source.path);
        let passes = thread::scope(|scope| {
            let thread = thread::Builder::new().name("translate".into()).stack_size(STACK_BYTES as usize);
            let running = thread.spawn_scoped(scope, || passes(&source, &header));
            let running = running.map_err(|error| failed(&format!("cannot start: {error}")))?;
            running
                .join()
                .map_err(|_| failed("failed on this shader; try writing its unusual parts more plainly"))?
        })?;
        Ok(Self::assemble(source, header, passes))
    }

    /// Takes the passes that [`Program::load`] made from the same source.
    pub fn with_passes(source: Source, passes: Vec<Pass>) -> Result<Self, PluginError> {
        let header = Header::of(&source)?;
        Ok(Self::assemble(source, header, passes))
    }

    fn assemble(source: Source, header: Header, passes: Vec<Pass>) -> Self {
        let layout = Layout::of(&header);
        let modules = passes.iter().flat_map(|pass| pass.vertex.iter().chain([&pass.fragment]));
        let animated = modules.into_iter().any(|module| reads_clock(module, &layout));
        Self {
            name: stem(&source.path),
            role: header.role(),
            version: source.version(),
            animated,
            description: header.description,
            credit: header.credit,
            categories: header.categories,
            params: header.params,
            phases: header.phases,
            images: header.images,
            targets: header.targets,
            detail: header.detail,
            idle: header.idle,
            opaque: header.opaque,
            source,
            passes,
            layout,
        }
    }
}

fn passes(source: &Source, header: &Header) -> Result<Vec<Pass>, PluginError> {
    let layout = Layout::of(header);
    let modules = if source.is_wgsl() {
        wgsl_modules(source, header, &layout).map_err(|fault| fault.in_file(&source.path))?
    } else {
        glsl::translate(source, header, &layout)?
    };
    let pass = |((fragment, vertex), target): ((Module, Option<Module>), &Option<usize>)| {
        let mut reads = vec![false; layout.textures.len()];
        vertex.iter().chain([&fragment]).try_for_each(|module| validate(module, &mut reads))?;
        Ok(Pass { target: *target, fragment, vertex, reads })
    };
    let passes: Result<_, Fault> = modules.into_iter().zip(&header.passes).map(pass).collect();
    passes.map_err(|fault| fault.in_file(&source.path))
}

fn wgsl_modules(
    source: &Source,
    header: &Header,
    layout: &Layout,
) -> Result<Vec<(Module, Option<Module>)>, Fault> {
    let code = header.code(&source.text);
    token::check_depth(&token::tokens(&code))?;
    (0..header.passes.len()).map(|pass| Ok((super::wgsl::translate(&code, layout, pass)?, None))).collect()
}
