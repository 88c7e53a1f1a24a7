//! Turns decoded frames into pictures. YUV goes to the GPU as it is, and becomes RGB there.

use std::sync::OnceLock;

use wgpu::util::DeviceExt;

use super::format::{Format, Yuv};
use crate::{
    gpu::{Gpu, Picture},
    param::Size,
};

const MAX_SIDE: u32 = 16384;
const TEST_PICTURE_SIZE: Size = Size::new(1280, 720);

/// The device, and the pipelines that all media share.
pub struct Painter {
    pub gpu: Gpu,
    /// Without alpha, and with it.
    conversions: [OnceLock<wgpu::RenderPipeline>; 2],
    test_picture: OnceLock<Picture>,
}

impl Painter {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, conversions: Default::default(), test_picture: OnceLock::new() }
    }

    pub fn max_side(&self) -> u32 {
        self.gpu.device().limits().max_texture_dimension_2d.min(MAX_SIDE)
    }

    /// Builds what `format` needs now, so that the engine's thread does not have to.
    pub fn prepare(&self, format: Format) {
        if let Some(yuv) = format.yuv {
            self.conversion(yuv);
        }
    }

    pub fn test_picture(&self) -> Picture {
        let draw = || {
            let picture = Picture::new(&self.gpu, TEST_PICTURE_SIZE, Picture::FORMAT);
            self.draw(&full_screen(&self.gpu, include_str!("test_picture.wgsl"), "paint"), None, &picture);
            picture
        };
        self.test_picture.get_or_init(draw).clone()
    }

    fn conversion(&self, yuv: Yuv) -> &wgpu::RenderPipeline {
        let entry = if yuv.alpha { "with_alpha" } else { "opaque" };
        self.conversions[usize::from(yuv.alpha)]
            .get_or_init(|| full_screen(&self.gpu, include_str!("yuv.wgsl"), entry))
    }

    fn draw(&self, pipeline: &wgpu::RenderPipeline, bindings: Option<&wgpu::BindGroup>, target: &Picture) {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let ops = wgpu::Operations::default();
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.view,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        if let Some(bindings) = bindings {
            pass.set_bind_group(0, bindings, &[]);
        }
        pass.draw(0..3, 0..1);
        drop(pass);
        self.gpu.queue().submit([encoder.finish()]);
    }
}

fn full_screen(gpu: &Gpu, source: &str, entry_point: &str) -> wgpu::RenderPipeline {
    let vertex = "@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i & 2u) * 2.0 - 1.0, 0.0, 1.0); }";
    let source = wgpu::ShaderSource::Wgsl(format!("{source}{vertex}").into());
    let module = &gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: "cover", buffers: &[] },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState { module, entry_point, targets: &[Some(Picture::FORMAT.into())] }),
        multiview: None,
    })
}

/// The picture that one run of frames is shown on.
pub struct Screen {
    picture: Picture,
    planes: Option<Planes>,
}

struct Planes {
    yuv: Yuv,
    textures: Vec<Picture>,
    bindings: wgpu::BindGroup,
}

impl Screen {
    pub fn new(painter: &Painter, format: Format) -> Self {
        let planes = format.yuv.map(|yuv| Planes::new(painter, format.size, yuv));
        Self { picture: Picture::new(&painter.gpu, format.size, Picture::FORMAT), planes }
    }

    pub fn show(&mut self, painter: &Painter, mut frame: &[u8]) -> Picture {
        if let Some(planes) = &mut self.planes {
            for texture in &mut planes.textures {
                let (plane, rest) = frame.split_at(texture.size().pixels() as usize);
                texture.write(&painter.gpu, plane);
                frame = rest;
            }
            painter.draw(painter.conversion(planes.yuv), Some(&planes.bindings), &self.picture);
            self.picture.revision += 1;
        } else {
            self.picture.write(&painter.gpu, frame);
        }
        self.picture.clone()
    }
}

impl Planes {
    fn new(painter: &Painter, size: Size, yuv: Yuv) -> Self {
        let (gpu, device) = (&painter.gpu, painter.gpu.device());
        let plane = |size| Picture::new(gpu, size, wgpu::TextureFormat::R8Unorm);
        let textures: Vec<_> = yuv.planes(size).into_iter().map(plane).collect();
        let uniform = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&conversion(yuv, size, textures[1].size())),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let linear = wgpu::FilterMode::Linear;
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        });
        let resources = [uniform.as_entire_binding(), wgpu::BindingResource::Sampler(&sampler)]
            .into_iter()
            .chain(textures.iter().map(|texture| wgpu::BindingResource::TextureView(&texture.view)));
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let layout = &painter.conversion(yuv).get_bind_group_layout(0);
        let bindings =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Self { yuv, textures, bindings }
    }
}

/// The shader's `Conversion`.
fn conversion(yuv: Yuv, size: Size, chroma: Size) -> [[f32; 4]; 5] {
    let [red, blue] = yuv.weights;
    let green = 1.0 - red - blue;
    let (black, luma, gain) =
        if yuv.full_range { (0.0, 1.0, 2.0) } else { (16.0, 255.0 / 219.0, 255.0 / 112.0) };
    let (from_blue, from_red) = (gain * (1.0 - blue), gain * (1.0 - red));
    let [across, down] = yuv.sharing.map(|pixels| pixels as f32);
    let siting = if yuv.centred { 0.0 } else { (across - 1.0) / 2.0 };
    [
        [luma, luma, luma, 0.0],
        [0.0, -from_blue * blue / green, from_blue, 0.0],
        [from_red, -from_red * red / green, 0.0, 0.0],
        [black / 255.0, 128.0 / 255.0, 128.0 / 255.0, size.height as f32],
        [1.0 / (across * chroma.width as f32), 1.0 / (down * chroma.height as f32), siting, 0.0],
    ]
}
