//! The bind groups, samplers and passes that every kind of drawing needs.

use wgpu::{Color, LoadOp};

use super::{Gpu, Picture};

pub const CLEAR: LoadOp<Color> = LoadOp::Clear(Color::TRANSPARENT);

pub fn begin_pass<'a>(
    commands: &'a mut wgpu::CommandEncoder,
    view: &'a wgpu::TextureView,
    load: LoadOp<Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: true };
    let color_attachments = &[Some(wgpu::RenderPassColorAttachment { view, resolve_target: None, ops })];
    commands.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() })
}

impl Gpu {
    /// Each resource comes with its binding's number.
    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &Vec::from_iter(resources.into_iter().map(entry));
        self.create(|device| {
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
        })
    }

    pub fn sampler(&self, filter: wgpu::FilterMode, beyond: wgpu::AddressMode) -> wgpu::Sampler {
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u: beyond,
            address_mode_v: beyond,
            mag_filter: filter,
            min_filter: filter,
            ..Default::default()
        };
        self.create(|device| device.create_sampler(&descriptor))
    }

    /// A clear can cost as much as the draw. An integrated GPU may work in tiles, though, and would
    /// fetch the old picture unless told to clear.
    pub fn load_before_covering(&self) -> LoadOp<Color> {
        if self.adapter.device_type == wgpu::DeviceType::IntegratedGpu { CLEAR } else { LoadOp::Load }
    }

    /// Draws a [`full_screen`](super::pipeline::full_screen) pipeline, in a submit of its own.
    pub fn cover(&self, target: &Picture, pipeline: &wgpu::RenderPipeline, group: Option<&wgpu::BindGroup>) {
        let mut commands = self.device().create_command_encoder(&Default::default());
        let mut pass = begin_pass(&mut commands, &target.view, self.load_before_covering());
        pass.set_pipeline(pipeline);
        group.into_iter().for_each(|group| pass.set_bind_group(0, group, &[]));
        pass.draw(0..3, 0..1);
        drop(pass);
        // It fails only on a lost device, which the renderer reports.
        _ = self.catch(|| self.queue().submit([commands.finish()]));
    }
}
