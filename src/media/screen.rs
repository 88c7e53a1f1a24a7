//! Turns decoded frames into pictures. YUV and HAP go to the GPU as they are, and become RGB there.

use std::sync::{Arc, OnceLock};

use anyhow::{Error, Result};

use super::format::{Blocks, Format, Layout, Yuv, plane_bytes};
use crate::{
    gpu::{Gpu, Picture, pipeline},
    param::Size,
};

const MAX_SIDE: u32 = 16384;
const TEST_PICTURE_SIZE: Size = Size::new(1280, 720);

const YUV: &str = include_str!("yuv.wgsl");
const HAP: &str = include_str!("hap.wgsl");
const CONVERSIONS: [(&str, &str); 5] =
    [(YUV, "opaque"), (YUV, "with_alpha"), (HAP, "dxt1"), (HAP, "dxt5"), (HAP, "ycocg")];

/// The device, and the pipelines that all media share.
pub struct Painter {
    pub gpu: Gpu,
    /// In the order of `CONVERSIONS`.
    conversions: [OnceLock<Result<Arc<wgpu::RenderPipeline>, String>>; 5],
    test_picture: OnceLock<Result<Picture, String>>,
}

/// All that is slow about making a [`Screen`], done beforehand and off the engine's thread.
#[derive(Clone)]
pub struct Recipe {
    format: Format,
    conversion: Option<Arc<wgpu::RenderPipeline>>,
}

impl Recipe {
    pub fn rgba(size: Size) -> Self {
        Self { format: Format { size, layout: Layout::Rgba }, conversion: None }
    }
}

impl Painter {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, conversions: Default::default(), test_picture: OnceLock::new() }
    }

    pub fn max_side(&self) -> u32 {
        self.gpu.largest_side().min(MAX_SIDE)
    }

    pub fn recipe(&self, format: Format) -> Result<Recipe> {
        let index = match format.layout {
            Layout::Rgba => return Ok(Recipe::rgba(format.size)),
            Layout::Yuv(yuv) => usize::from(yuv.alpha),
            Layout::Hap(Blocks::Dxt1) => 2,
            Layout::Hap(Blocks::Dxt5) => 3,
            Layout::Hap(Blocks::YCoCg) => 4,
        };
        let (shader, entry) = CONVERSIONS[index];
        let build = || pipeline::full_screen(&self.gpu, shader, entry, Picture::FORMAT).map(Arc::new);
        let conversion = self.conversions[index].get_or_init(build).clone().map_err(Error::msg)?;
        Ok(Recipe { format, conversion: Some(conversion) })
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
            self.gpu.cover(&picture, &scene, None);
            Ok(picture)
        };
        self.test_picture.get_or_init(paint).clone().map_err(Error::msg)
    }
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
    pub fn new(gpu: &Gpu, Recipe { format, conversion }: Recipe) -> Self {
        let planes = conversion.map(|conversion| Planes::new(gpu, format, conversion));
        let mut picture = Picture::new(gpu, format.size, Picture::FORMAT);
        picture.opaque = matches!(
            format.layout,
            Layout::Yuv(Yuv { alpha: false, .. }) | Layout::Hap(Blocks::Dxt1 | Blocks::YCoCg)
        );
        Self { gpu: gpu.clone(), picture, planes }
    }

    pub fn show(&mut self, mut frame: &[u8]) -> Picture {
        if let Some(planes) = &mut self.planes {
            for texture in &mut planes.textures {
                let (plane, rest) = frame.split_at(plane_bytes(texture.size(), texture.texture.format()));
                texture.write(&self.gpu, plane);
                frame = rest;
            }
            self.gpu.cover(&self.picture, &planes.conversion, Some(&planes.bindings));
            self.picture.revision += 1;
        } else {
            self.picture.write(&self.gpu, frame);
        }
        self.picture.clone()
    }
}

impl Planes {
    fn new(gpu: &Gpu, format: Format, conversion: Arc<wgpu::RenderPipeline>) -> Self {
        let textures: Vec<_> =
            format.planes().into_iter().map(|(size, format)| Picture::new(gpu, size, format)).collect();
        let (numbers, sampler) = match format.layout {
            Layout::Yuv(yuv) => {
                let numbers = coefficients(yuv, format.size, textures[1].size()).concat();
                (numbers, Some(gpu.sampler(wgpu::FilterMode::Linear, wgpu::AddressMode::ClampToEdge)))
            }
            _ => (vec![format.size.width as f32, format.size.height as f32, 0.0, 0.0], None),
        };
        let uniform =
            gpu.buffer(4 * numbers.len() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        gpu.queue().write_buffer(&uniform, 0, bytemuck::cast_slice(&numbers));
        let resources = [(0, uniform.as_entire_binding())]
            .into_iter()
            .chain(sampler.iter().map(|sampler| (1, wgpu::BindingResource::Sampler(sampler))))
            .chain(
                (2..).zip(textures.iter().map(|texture| wgpu::BindingResource::TextureView(&texture.view))),
            );
        let bindings = gpu.bind(&conversion.get_bind_group_layout(0), resources);
        Self { textures, conversion, bindings }
    }
}

/// The YUV shader's `Conversion`.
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
