//! Creates every shader and pipeline, so that each is counted and no error panics.

use std::borrow::Cow;

use super::Gpu;

/// The position of vertex `index` of one triangle over the whole target.
pub const CORNER: &str = "vec4f(select(vec2f(-1.0), vec2f(3.0), vec2(index == 1u, index >= 2u)), 0.0, 1.0)";

/// A module and the name of one of its entry points.
pub type Entry<'a> = (&'a wgpu::ShaderModule, &'a str);

/// Draws `fragment` over a whole target with `draw(0..3, 0..1)`. Its only input is its position.
///
/// The bindings are those that the entry point uses: see `get_bind_group_layout`.
pub fn full_screen(
    gpu: &Gpu,
    wgsl: &str,
    fragment: &str,
    format: wgpu::TextureFormat,
) -> Result<wgpu::RenderPipeline, String> {
    render(gpu, None, (&shader(gpu, wgsl)?, fragment), None, format)
}

/// Draws a triangle strip without buffers or blending. Without `vertex`, it covers the target.
/// Without `bindings`, they follow from the shaders.
pub fn render(
    gpu: &Gpu,
    vertex: Option<Entry>,
    fragment: Entry,
    bindings: Option<&wgpu::BindGroupLayout>,
    format: wgpu::TextureFormat,
) -> Result<wgpu::RenderPipeline, String> {
    let cover;
    let (module, entry_point) = match vertex {
        Some(vertex) => vertex,
        None => {
            let signature = "@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f";
            cover = shader(gpu, &format!("{signature} {{ return {CORNER}; }}"))?;
            (&cover, "cover")
        }
    };
    gpu.try_create(|device| {
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment.1),
            layout: bindings.map(|bindings| layout(device, bindings)).as_ref(),
            vertex: wgpu::VertexState { module, entry_point, buffers: &[] },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: fragment.0,
                entry_point: fragment.1,
                targets: &[Some(format.into())],
            }),
            multiview: None,
        })
    })
}

/// Without `bindings`, they follow from the shader.
pub fn compute(
    gpu: &Gpu,
    (module, entry_point): Entry,
    bindings: Option<&wgpu::BindGroupLayout>,
) -> Result<wgpu::ComputePipeline, String> {
    gpu.try_create(|device| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: bindings.map(|bindings| layout(device, bindings)).as_ref(),
            module,
            entry_point,
        })
    })
}

pub fn shader(gpu: &Gpu, wgsl: &str) -> Result<wgpu::ShaderModule, String> {
    module(gpu, wgpu::ShaderSource::Wgsl(wgsl.into()))
}

pub fn translated_shader(gpu: &Gpu, translated: &naga::Module) -> Result<wgpu::ShaderModule, String> {
    module(gpu, wgpu::ShaderSource::Naga(Cow::Owned(translated.clone())))
}

fn module(gpu: &Gpu, source: wgpu::ShaderSource) -> Result<wgpu::ShaderModule, String> {
    gpu.try_create(|device| device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }))
}

fn layout(device: &wgpu::Device, bindings: &wgpu::BindGroupLayout) -> wgpu::PipelineLayout {
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[bindings],
        ..Default::default()
    })
}
