//! From a source to a program.

use naga::{
    Module,
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::{
    FIRST_TEXTURE_BINDING, Fault, Header, Layout, Pass, PluginError, Program, Source, UNIFORM_BINDING,
};
use crate::file::stem;

impl Program {
    pub fn load(source: Source) -> Result<Self, PluginError> {
        let header = Header::parse(&source).map_err(|fault| fault.in_file(&source.path))?;
        let layout = Layout::of(&header);
        let code = header.code(&source.text);
        let pass = |(index, target): (usize, &Option<usize>)| {
            let fragment = translate(&code, &layout, index)?;
            let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&fragment);
            let info = info.map_err(|error| Fault::new(None, anyhow::Error::from(error.into_inner())))?;
            let mut reads = vec![false; layout.textures.len()];
            for (handle, global) in fragment.global_variables.iter() {
                let texture =
                    global.binding.as_ref().and_then(|at| at.binding.checked_sub(FIRST_TEXTURE_BINDING));
                if let Some(read) = texture.and_then(|texture| reads.get_mut(texture as usize)) {
                    *read |= !info.get_entry_point(0)[handle].is_empty();
                }
            }
            Ok(Pass { target: *target, fragment, vertex: None, reads })
        };
        let passes: Result<Vec<_>, Fault> = header.passes.iter().enumerate().map(pass).collect();
        let passes = passes.map_err(|fault| fault.in_file(&source.path))?;
        Ok(Self {
            name: stem(&source.path),
            role: header.role(),
            version: source.version(),
            animated: passes.iter().any(|pass| reads_clock(&pass.fragment, &layout)),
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
        })
    }
}

/// Whether any function picks a clock's slot from the uniform block, or takes the block whole.
fn reads_clock(module: &Module, layout: &Layout) -> bool {
    use naga::Expression::{AccessIndex, GlobalVariable, Load};
    let functions = module.functions.iter().map(|(_, function)| function);
    functions.chain(module.entry_points.iter().map(|entry| &entry.function)).any(|function| {
        let is_block = |base| match function.expressions[base] {
            GlobalVariable(global) => module.global_variables[global]
                .binding
                .as_ref()
                .is_some_and(|at| at.binding == UNIFORM_BINDING),
            _ => false,
        };
        function.expressions.iter().any(|(_, expression)| match *expression {
            AccessIndex { base, index } => {
                is_block(base) && layout.slots.get(index as usize).is_some_and(|slot| slot.content.is_clock())
            }
            Load { pointer } => is_block(pointer),
            _ => false,
        })
    })
}

fn translate(code: &str, _layout: &Layout, _pass: usize) -> Result<Module, Fault> {
    naga::front::wgsl::parse_str(code).map_err(|error| Fault::new(None, error))
}
