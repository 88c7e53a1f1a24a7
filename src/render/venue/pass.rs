//! Draws a picture into a window: as it is for a monitor, or with a venue's corrections.

use std::{
    collections::VecDeque,
    sync::{Arc, OnceLock},
};

use super::{Area, Venue, geometry::Mapping, within};
use crate::{
    gpu::{Gpu, Picture, pipeline},
    param::Size,
};

/// The canvas takes turns among a few textures, and each needs its own bindings.
const PICTURES_KEPT: usize = 4;

/// The shader's entry points, cheapest first.
#[derive(Clone, Copy, PartialEq)]
enum Shading {
    Plain,
    Corrected,
    TestCard,
}

/// What all viewers of one device and target format share.
pub struct Pipelines {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    layout: wgpu::BindGroupLayout,
    shader: wgpu::ShaderModule,
    by_shading: [OnceLock<Result<Arc<wgpu::RenderPipeline>, String>>; 3],
    smooth: wgpu::Sampler,
    exact: wgpu::Sampler,
}

impl Pipelines {
    /// `format` must not be an sRGB one: pictures hold display values already.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Arc<Self>, String> {
        let types = [
            wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let visibility = wgpu::ShaderStages::FRAGMENT;
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        let layout = wgpu::BindGroupLayoutDescriptor { label: Some("venue"), entries: &entries };
        let sampler = |filter| gpu.sampler(filter, wgpu::AddressMode::ClampToEdge);
        Ok(Arc::new(Self {
            gpu: gpu.clone(),
            format,
            layout: gpu.device().create_bind_group_layout(&layout),
            shader: pipeline::shader(gpu, include_str!("venue.wgsl"))?,
            by_shading: Default::default(),
            smooth: sampler(wgpu::FilterMode::Linear),
            exact: sampler(wgpu::FilterMode::Nearest),
        }))
    }

    fn get(&self, shading: Shading) -> Result<Arc<wgpu::RenderPipeline>, String> {
        let entry = (&self.shader, ["plain", "corrected", "test_card"][shading as usize]);
        let build =
            || pipeline::render(&self.gpu, None, entry, Some(&self.layout), self.format).map(Arc::new);
        self.by_shading[shading as usize].get_or_init(build).clone()
    }
}

/// One place where pictures are shown. It serves one [`Draw`] for each submit.
pub struct Viewer {
    pipelines: Arc<Pipelines>,
    uniforms: wgpu::Buffer,
    written: Uniforms,
    /// By picture and exactness, the oldest first.
    bindings: VecDeque<((u64, bool), Arc<wgpu::BindGroup>)>,
}

/// The shader's `View`.
type Uniforms = [[f32; 4]; 5];

impl Viewer {
    pub fn new(pipelines: &Arc<Pipelines>) -> Self {
        let uniforms = pipelines.gpu.create(|device| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("venue"),
                size: size_of::<Uniforms>() as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        Self {
            pipelines: Arc::clone(pipelines),
            uniforms,
            written: Uniforms::default(),
            bindings: VecDeque::new(),
        }
    }

    /// The whole picture stretched over `area`, and black around it.
    pub fn monitor(&mut self, picture: &Picture, area: Area) -> Result<Draw, String> {
        self.aim(picture, &Mapping::stretched(picture.size(), area), &Venue::default())
    }

    /// The canvas on a whole display.
    pub fn project(&mut self, canvas: &Picture, venue: &Venue, display: Size) -> Result<Draw, String> {
        self.aim(canvas, &Mapping::on_display(venue, canvas.size(), display), venue)
    }

    fn aim(&mut self, picture: &Picture, mapping: &Mapping, venue: &Venue) -> Result<Draw, String> {
        let levels = [
            within(venue.black_level, Venue::BLACK_LEVEL),
            within(venue.gamma, Venue::GAMMA).recip(),
            within(venue.brightness_cap, Venue::BRIGHTNESS_CAP),
            0.0,
        ];
        let [x, y, weight] = mapping.matrix.map(|[a, b, c]| [a as f32, b as f32, c as f32, 0.0]);
        let uniforms = [x, y, weight, mapping.visible.map(|edge| edge as f32), levels];
        if uniforms != self.written {
            self.pipelines.gpu.queue().write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
            self.written = uniforms;
        }
        let shading = if venue.test_card {
            Shading::TestCard
        } else if mapping.is_pinned || levels != [0.0, 1.0, 1.0, 0.0] {
            Shading::Corrected
        } else {
            Shading::Plain
        };
        Ok(Draw { pipeline: self.pipelines.get(shading)?, bindings: self.bind(picture, mapping.is_exact) })
    }

    fn bind(&mut self, picture: &Picture, is_exact: bool) -> Arc<wgpu::BindGroup> {
        let key = (picture.id(), is_exact);
        if let Some((_, bindings)) = self.bindings.iter().find(|(kept, _)| *kept == key) {
            return Arc::clone(bindings);
        }
        let Pipelines { gpu, layout, smooth, exact, .. } = &*self.pipelines;
        let resources = [
            self.uniforms.as_entire_binding(),
            wgpu::BindingResource::TextureView(&picture.view),
            wgpu::BindingResource::Sampler(if is_exact { exact } else { smooth }),
        ];
        let bindings = Arc::new(gpu.bind(layout, (0..).zip(resources)));
        if self.bindings.len() == PICTURES_KEPT {
            self.bindings.pop_front();
        }
        self.bindings.push_back((key, Arc::clone(&bindings)));
        bindings
    }
}

/// A picture ready to be drawn. It covers the whole viewport.
#[derive(Clone)]
pub struct Draw {
    pipeline: Arc<wgpu::RenderPipeline>,
    bindings: Arc<wgpu::BindGroup>,
}

impl Draw {
    pub fn record<'a>(&'a self, pass: &mut wgpu::RenderPass<'a>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
