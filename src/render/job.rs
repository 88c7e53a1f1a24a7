//! Says which pipeline is wanted, and builds it.

use std::sync::Arc;

use wgpu::{BindingType, TextureFormat};

use super::{
    formula::fingerprint,
    joined::Operation,
    joined_shader::{FRAGMENT, JoinedShader, VERTEX},
};
use crate::{
    gpu::{Gpu, Picture, pipeline},
    plugin::{
        CLAMP_BINDING, FIRST_TEXTURE_BINDING, NOISE_BINDING, Program, REPEAT_BINDING, SLOT_BYTES,
        UNIFORM_BINDING,
    },
};

#[derive(Clone)]
pub enum Job {
    Pass { program: Arc<Program>, index: usize, format: TextureFormat },
    Joined(Vec<Operation>),
}

pub struct Pipeline {
    pub key: u64,
    pub pipeline: wgpu::RenderPipeline,
    pub bindings: wgpu::BindGroupLayout,
    /// Where each of a draw's textures is bound.
    pub textures: Vec<u32>,
    pub block_bytes: u64,
    pub vertices: u32,
    /// Whether it is sure to write every pixel.
    pub covers: bool,
    /// How long its code is: a guess at a pixel's cost, for a device that cannot time its passes.
    pub length: usize,
}

impl Job {
    pub fn key(&self) -> u64 {
        match self {
            Self::Pass { program, index, format } => fingerprint((program.version, index, format)),
            Self::Joined(operations) => fingerprint(operations),
        }
    }

    pub fn programs(&self) -> impl Iterator<Item = &Arc<Program>> {
        let (own, operations) = match self {
            Self::Pass { program, .. } => (Some(program), &[][..]),
            Self::Joined(operations) => (None, &operations[..]),
        };
        let shaded = operations.iter().filter_map(|operation| match operation {
            Operation::Shade(program) => Some(program),
            _ => None,
        });
        own.into_iter().chain(shaded)
    }

    fn covers(&self) -> bool {
        match self {
            Self::Pass { program, .. } => {
                program.source.vertex.is_none() && !program.source.text.contains("discard")
            }
            Self::Joined(_) => true,
        }
    }

    pub fn build(&self, gpu: &Gpu) -> Result<Pipeline, String> {
        let finish = |vertex: Option<pipeline::Entry>, fragment, textures: Vec<_>, bytes, format, length| {
            let bindings = bindings(gpu, &textures)?;
            let pipeline = pipeline::render(gpu, vertex, fragment, Some(&bindings), format)?;
            let is_quad = vertex.is_some() && matches!(self, Self::Pass { .. });
            let (key, block_bytes, vertices) = (self.key(), bytes as u64, 3 + u32::from(is_quad));
            Ok(Pipeline {
                key,
                pipeline,
                bindings,
                textures,
                block_bytes,
                vertices,
                covers: self.covers(),
                length,
            })
        };
        match self {
            Self::Pass { program, index, format } => {
                let pass = &program.passes[*index];
                let module = |translated| pipeline::translated_shader(gpu, translated);
                let (fragment, vertex) =
                    (module(&pass.fragment)?, pass.vertex.as_ref().map(module).transpose()?);
                let reads = (FIRST_TEXTURE_BINDING..).zip(&pass.reads).filter(|(_, reads)| **reads);
                finish(
                    vertex.as_ref().zip(pass.vertex.as_ref().map(entry_name)),
                    (&fragment, entry_name(&pass.fragment)),
                    reads.map(|(binding, _)| binding).collect(),
                    program.layout.bytes() + SLOT_BYTES,
                    *format,
                    pass.fragment.functions.iter().map(|(_, function)| function.expressions.len()).sum(),
                )
            }
            Self::Joined(operations) => {
                let shader = JoinedShader::new(operations, gpu.is_software())?;
                let textures = (0..shader.textures).map(|index| FIRST_TEXTURE_BINDING + index).collect();
                let module = pipeline::shader(gpu, &shader.wgsl)?;
                let (vertex, bytes) = (Some((&module, VERTEX)), shader.slots * SLOT_BYTES);
                finish(vertex, (&module, FRAGMENT), textures, bytes, Picture::FORMAT, 0)
            }
        }
    }
}

fn entry_name(module: &naga::Module) -> &str {
    &module.entry_points[0].name
}

fn bindings(gpu: &Gpu, textures: &[u32]) -> Result<wgpu::BindGroupLayout, String> {
    let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let ty = wgpu::BufferBindingType::Uniform;
    let shared = [
        (UNIFORM_BINDING, BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: None }),
        (CLAMP_BINDING, sampler),
        (REPEAT_BINDING, sampler),
        (NOISE_BINDING, texture(false)),
    ];
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries: Vec<_> =
        (shared.into_iter().chain(textures.iter().map(|binding| (*binding, texture(true)))))
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
            .collect();
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
    gpu.try_create(|device| device.create_bind_group_layout(&descriptor))
}

fn texture(filterable: bool) -> BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable };
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

/// The formats of the pictures that need more than bytes.
#[derive(Clone, Copy)]
pub struct Formats {
    /// For a plugin's float targets.
    pub float: TextureFormat,
    /// For a picture that is drawn small: rounding it to bytes would show as bands once it is scaled up.
    pub reduced: TextureFormat,
}

impl Formats {
    pub fn of(gpu: &Gpu) -> Self {
        let float = float_format(gpu);
        // A processor has to widen half floats before it can filter them.
        Self { float, reduced: if gpu.is_software() { float } else { TextureFormat::Rgba16Float } }
    }
}

/// RGBA32F where the device can filter it, and otherwise RGBA16F.
fn float_format(gpu: &Gpu) -> TextureFormat {
    let probe = |device: &wgpu::Device| {
        let picture = Picture::new(gpu, crate::param::Size::new(1, 1), TextureFormat::Rgba32Float);
        let visibility = wgpu::ShaderStages::FRAGMENT;
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty: texture(true), count: None }];
        let layout =
            &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        gpu.bind(layout, [(0, wgpu::BindingResource::TextureView(&picture.view))])
    };
    if gpu.try_create(probe).is_ok() { TextureFormat::Rgba32Float } else { TextureFormat::Rgba16Float }
}
