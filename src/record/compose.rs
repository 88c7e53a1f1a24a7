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
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store: true };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view: &self.output.view, resolve_target: None, ops })];
        let mut commands = self.gpu.device().create_command_encoder(&Default::default());
        let mut pass = commands
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.gpu.queue().submit([commands.finish()]);
        self.output.clone()
    }
}
