//! Turns decoded frames into pictures. YUV goes to the GPU as it is, and becomes RGB there.

use std::sync::{Arc, OnceLock};

use anyhow::{Error, Result};

use super::format::{Format, Yuv};
use crate::{
    gpu::{Gpu, Picture, pipeline},
    param::Size,
};

const MAX_SIDE: u32 = 16384;
const TEST_PICTURE_SIZE: Size = Size::new(1280, 720);

/// The device, and the pipelines that all media share.
pub struct Painter {
    pub gpu: Gpu,
    /// Without alpha, and with it.
    conversions: [OnceLock<Result<Arc<wgpu::RenderPipeline>, String>>; 2],
    test_picture: OnceLock<Result<Picture, String>>,
}

/// All that is slow about making a [`Screen`], done beforehand and off the engine's thread.
#[derive(Clone)]
pub struct Recipe {
    size: Size,
    yuv: Option<(Yuv, Arc<wgpu::RenderPipeline>)>,
}

impl Recipe {
    pub fn rgba(size: Size) -> Self {
        Self { size, yuv: None }
    }
}

impl Painter {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, conversions: Default::default(), test_picture: OnceLock::new() }
    }

    pub fn max_side(&self) -> u32 {
        self.gpu.device().limits().max_texture_dimension_2d.min(MAX_SIDE)
    }

    pub fn recipe(&self, format: Format) -> Result<Recipe> {
        let Some(yuv) = format.yuv else { return Ok(Recipe::rgba(format.size)) };
        let entry = if yuv.alpha { "with_alpha" } else { "opaque" };
        let build = || {
            pipeline::full_screen(&self.gpu, include_str!("yuv.wgsl"), entry, Picture::FORMAT).map(Arc::new)
        };
        let conversion =
            self.conversions[usize::from(yuv.alpha)].get_or_init(build).clone().map_err(Error::msg)?;
        Ok(Recipe { size: format.size, yuv: Some((yuv, conversion)) })
    }

    pub fn test_picture(&self) -> Result<Picture> {
        let paint = || {
            let scene = pipeline::full_screen(
                &self.gpu,
                include_str!("test_picture.wgsl"),
                "paint",
                Picture::FORMAT,
            )?;
            let picture = Picture::new(&self.gpu, TEST_PICTURE_SIZE, Picture::FORMAT);
            draw(&self.gpu, &scene, None, &picture);
            Ok(picture)
        };
        self.test_picture.get_or_init(paint).clone().map_err(Error::msg)
    }
}

fn draw(gpu: &Gpu, pipeline: &wgpu::RenderPipeline, bindings: Option<&wgpu::BindGroup>, target: &Picture) {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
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
    // It fails only on a lost device, which the renderer reports.
    _ = gpu.catch(|| gpu.queue().submit([encoder.finish()]));
}

/// The picture that one run of frames is shown on.
pub struct Screen {
    gpu: Gpu,
    picture: Picture,
    planes: Option<Planes>,
}

struct Planes {
    textures: Vec<Picture>,
    conversion: Arc<wgpu::RenderPipeline>,
    bindings: wgpu::BindGroup,
}

impl Screen {
    pub fn new(gpu: &Gpu, Recipe { size, yuv }: Recipe) -> Self {
        let planes = yuv.map(|(yuv, conversion)| Planes::new(gpu, size, yuv, conversion));
        Self { gpu: gpu.clone(), picture: Picture::new(gpu, size, Picture::FORMAT), planes }
    }

    pub fn show(&mut self, mut frame: &[u8]) -> Picture {
        if let Some(planes) = &mut self.planes {
            for texture in &mut planes.textures {
                let (plane, rest) = frame.split_at(texture.size().pixels() as usize);
                texture.write(&self.gpu, plane);
                frame = rest;
            }
            draw(&self.gpu, &planes.conversion, Some(&planes.bindings), &self.picture);
            self.picture.revision += 1;
        } else {
            self.picture.write(&self.gpu, frame);
        }
        self.picture.clone()
    }
}

impl Planes {
    fn new(gpu: &Gpu, size: Size, yuv: Yuv, conversion: Arc<wgpu::RenderPipeline>) -> Self {
        let plane = |size| Picture::new(gpu, size, wgpu::TextureFormat::R8Unorm);
        let textures: Vec<_> = yuv.planes(size).into_iter().map(plane).collect();
        let numbers = coefficients(yuv, size, textures[1].size());
        let uniform = gpu
            .buffer(size_of_val(&numbers) as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        gpu.queue().write_buffer(&uniform, 0, bytemuck::cast_slice(&numbers));
        let linear = wgpu::FilterMode::Linear;
        let sampler =
            wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
        let sampler = gpu.create(|device| device.create_sampler(&sampler));
        let resources = [uniform.as_entire_binding(), wgpu::BindingResource::Sampler(&sampler)]
            .into_iter()
            .chain(textures.iter().map(|texture| wgpu::BindingResource::TextureView(&texture.view)));
        let entries: &[_] = &(0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect::<Vec<_>>();
        let layout = &conversion.get_bind_group_layout(0);
        let bindings = gpu.create(|device| {
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
        });
        Self { textures, conversion, bindings }
    }
}

/// The shader's `Conversion`.
fn coefficients(yuv: Yuv, size: Size, chroma: Size) -> [[f32; 4]; 5] {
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
