//! Makes sure that a module is one a driver can be given, and finds out what it reads.

use naga::{
    Block, Expression, Function, Module, Statement,
    back::spv,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use super::{FIRST_TEXTURE_BINDING, Fault, Layout, UNIFORM_BINDING};
use crate::file::MIB;

/// One variable, of which every pixel has its own.
const MAX_VARIABLE_BYTES: u64 = MIB / 4;
/// Branches and loops within one another. Each `else if` is a level.
const MAX_BRANCH_DEPTH: usize = 500;
/// Expressions, once every call is replaced by its function, as drivers do.
const MAX_INLINED: u64 = 5_000_000;

/// Marks in `reads` the textures that the module may read.
pub fn validate(module: &Module, reads: &mut [bool]) -> Result<(), Fault> {
    check_size(module).map_err(|cause| Fault::new(None, cause))?;
    let refused = |error: anyhow::Error| Fault::new(None, error.context("the shader is not valid"));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(module);
    let info = info.map_err(|error| refused(error.into_inner().into()))?;
    // What would fail in wgpu, on another thread and without a file's name, fails here.
    spv::write_vec(module, &info, &spv::Options::default(), None).map_err(|error| refused(error.into()))?;
    mark_reads(module, &info, reads);
    Ok(())
}

fn mark_reads(module: &Module, info: &ModuleInfo, reads: &mut [bool]) {
    for (handle, global) in module.global_variables.iter() {
        let texture = global.binding.as_ref().and_then(|at| at.binding.checked_sub(FIRST_TEXTURE_BINDING));
        if let Some(read) = texture.and_then(|texture| reads.get_mut(texture as usize)) {
            *read |=
                (0..module.entry_points.len()).any(|entry| !info.get_entry_point(entry)[handle].is_empty());
        }
    }
}

/// Callees come before their callers, and the entry point last.
fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let called = module.functions.iter().map(|(_, function)| function);
    called.chain(module.entry_points.iter().map(|entry| &entry.function))
}

fn check_size(module: &Module) -> Result<(), String> {
    for (_, kind) in module.types.iter() {
        let bytes = match kind.inner {
            naga::TypeInner::Array { size: naga::ArraySize::Constant(length), stride, .. } => {
                u64::from(length.get()) * u64::from(stride)
            }
            naga::TypeInner::Struct { span, .. } => span.into(),
            _ => 0,
        };
        if bytes > MAX_VARIABLE_BYTES {
            return Err(format!("an array is larger than the limit of {} KiB", MAX_VARIABLE_BYTES / 1024));
        }
    }
    let mut sizes = Vec::new();
    for function in functions(module) {
        let size = inlined_size(&function.body, &sizes, 0)
            .ok_or_else(|| format!("branches are nested deeper than the limit of {MAX_BRANCH_DEPTH}"))?;
        if size > MAX_INLINED {
            return Err(format!(
                "with its calls written out, it is over the limit of {MAX_INLINED} operations"
            ));
        }
        sizes.push(size);
    }
    Ok(())
}

/// `None` where the block is nested too deeply.
fn inlined_size(block: &Block, callees: &[u64], depth: usize) -> Option<u64> {
    let inner = |block: &Block| inlined_size(block, callees, depth + 1);
    let size = |statement: &Statement| match statement {
        _ if depth > MAX_BRANCH_DEPTH => None,
        Statement::Emit(range) => Some(range.clone().count() as u64),
        Statement::Call { function, .. } => Some(1 + callees.get(function.index()).unwrap_or(&0)),
        Statement::Block(block) => inner(block),
        Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
            Some(inner(a)? + inner(b)?)
        }
        Statement::Switch { cases, .. } => cases.iter().map(|case| inner(&case.body)).sum(),
        _ => Some(1),
    };
    block.iter().map(size).sum()
}

/// Whether any function picks a clock's slot from the uniform block, or takes the block whole.
pub fn reads_clock(module: &Module, layout: &Layout) -> bool {
    functions(module).any(|function| {
        let is_block = |base| match function.expressions[base] {
            Expression::GlobalVariable(global) => module.global_variables[global]
                .binding
                .as_ref()
                .is_some_and(|at| at.binding == UNIFORM_BINDING),
            _ => false,
        };
        function.expressions.iter().any(|(_, expression)| match *expression {
            Expression::AccessIndex { base, index } => {
                is_block(base) && layout.slots.get(index as usize).is_some_and(|slot| slot.content.is_clock())
            }
            Expression::Load { pointer } => is_block(pointer),
            _ => false,
        })
    })
}
