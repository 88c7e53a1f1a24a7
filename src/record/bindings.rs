//! Bind groups kept by the pictures in them, so that a steady frame creates none.

use std::collections::VecDeque;

use crate::gpu::Gpu;

/// The engine rotates among a few canvases.
const KEPT: usize = 8;

pub struct Bindings {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    kept: VecDeque<([u64; 2], wgpu::BindGroup)>,
}

impl Bindings {
    pub fn new(gpu: &Gpu, layout: wgpu::BindGroupLayout) -> Self {
        Self { gpu: gpu.clone(), layout, kept: VecDeque::new() }
    }

    /// `pictures` are the ids of whatever differs from call to call among `resources`.
    pub fn group<'a>(
        &mut self,
        pictures: [u64; 2],
        resources: impl Iterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> &wgpu::BindGroup {
        let index = self.kept.iter().position(|(known, _)| *known == pictures).unwrap_or_else(|| {
            self.kept.truncate(KEPT - 1);
            self.kept.push_front((pictures, self.gpu.bind(&self.layout, resources)));
            0
        });
        &self.kept[index].1
    }
}
