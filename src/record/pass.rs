//! One full-screen draw from pictures into a picture of its own.

use std::collections::VecDeque;

use anyhow::{Error, Result};

use crate::{
    gpu::{Gpu, Picture, pipeline},
    param::Size,
};

/// The engine rotates among a few canvases; a binding is kept for each.
const KEPT_BINDINGS: usize = 8;

pub struct Pass {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    /// Four numbers at binding 1, between the two pictures.
    given: Option<wgpu::Buffer>,
    bindings: VecDeque<([Option<u64>; 2], wgpu::BindGroup)>,
    pub output: Picture,
}

impl Pass {
    pub fn new(gpu: &Gpu, wgsl: &str, entry: &str, size: Size, format: wgpu::TextureFormat) -> Result<Self> {
        let pipeline = pipeline::full_screen(gpu, wgsl, entry, format).map_err(Error::msg)?;
        let output = Picture::new(gpu, size, format);
        Ok(Self { gpu: gpu.clone(), pipeline, given: None, bindings: VecDeque::new(), output })
    }

    /// An entry point of `compose.wgsl`.
    pub fn composing(gpu: &Gpu, entry: &str, size: Size) -> Result<Self> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let given = Some(gpu.buffer(16, usage));
        Ok(Self { given, ..Self::new(gpu, include_str!("compose.wgsl"), entry, size, Picture::FORMAT)? })
    }

    pub fn give(&self, numbers: [f32; 4]) {
        if let Some(buffer) = &self.given {
            self.gpu.queue().write_buffer(buffer, 0, bytemuck::bytes_of(&numbers));
        }
    }

    pub fn draw(&mut self, commands: &mut wgpu::CommandEncoder, canvas: &Picture, other: Option<&Picture>) {
        let key = [Some(canvas.id()), other.map(Picture::id)];
        let kept = self.bindings.iter().position(|(known, _)| *known == key);
        let index = kept.unwrap_or_else(|| {
            self.bindings.truncate(KEPT_BINDINGS - 1);
            self.bindings.push_front((key, self.bind(canvas, other)));
            0
        });
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store: true };
        let target = wgpu::RenderPassColorAttachment { view: &self.output.view, resolve_target: None, ops };
        let color_attachments = &[Some(target)];
        let mut pass = commands
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings[index].1, &[]);
        pass.draw(0..3, 0..1);
    }

    fn bind(&self, canvas: &Picture, other: Option<&Picture>) -> wgpu::BindGroup {
        let resources = [
            Some(wgpu::BindingResource::TextureView(&canvas.view)),
            self.given.as_ref().map(wgpu::Buffer::as_entire_binding),
            other.map(|other| wgpu::BindingResource::TextureView(&other.view)),
        ];
        let entry = |(binding, resource): (u32, Option<_>)| {
            Some(wgpu::BindGroupEntry { binding, resource: resource? })
        };
        let entries = &Vec::from_iter((0..).zip(resources).filter_map(entry));
        let layout = &self.pipeline.get_bind_group_layout(0);
        self.gpu.create(|device| {
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
        })
    }
}
