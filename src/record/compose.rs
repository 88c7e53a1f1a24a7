//! Fits or crossfades a canvas into a picture of the recording's size.

use anyhow::{Error, Result};
use wgpu::BindingResource::TextureView;

use super::bindings::Bindings;
use crate::{
    gpu::{Gpu, Picture, pipeline},
    param::Size,
};

/// One entry point of `compose.wgsl`, and the picture that it draws.
pub struct Composer {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    bindings: Bindings,
    given: wgpu::Buffer,
    output: Picture,
}

impl Composer {
    pub fn new(gpu: &Gpu, entry: &str, size: Size) -> Result<Self> {
        let pipeline = pipeline::full_screen(gpu, include_str!("compose.wgsl"), entry, Picture::FORMAT)
            .map_err(Error::msg)?;
        let bindings = Bindings::new(gpu, pipeline.get_bind_group_layout(0));
        let given = gpu.buffer(8, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        Ok(Self {
            gpu: gpu.clone(),
            pipeline,
            bindings,
            given,
            output: Picture::new(gpu, size, Picture::FORMAT),
        })
    }

    /// The result is valid until the next draw.
    pub fn draw(&mut self, canvas: &Picture, given: [f32; 2], other: Option<&Picture>) -> Picture {
        self.gpu.queue().write_buffer(&self.given, 0, bytemuck::bytes_of(&given));
        let resources = [TextureView(&canvas.view), self.given.as_entire_binding()].into_iter();
        let resources = (0..).zip(resources.chain(other.map(|other| TextureView(&other.view))));
        let group = self.bindings.group([canvas.id(), other.map_or(0, Picture::id)], resources);
        self.gpu.cover(&self.output, &self.pipeline, Some(group));
        self.output.clone()
    }
}
