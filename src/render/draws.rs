//! A frame's passes as a list, and their encoding.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use wgpu::BindingResource;

use super::{Key, formula::fingerprint, job::Pipeline, lattice::lattice};
use crate::{
    gpu::{
        Gpu, Picture,
        draw::{CLEAR, begin_pass},
    },
    param::Size,
    plugin::{CLAMP_BINDING, NOISE_BINDING, REPEAT_BINDING, UNIFORM_BINDING},
};

const MAX_BIND_GROUPS: usize = 16_384;
/// No device asks for more between two blocks of a uniform buffer.
const BLOCK_ALIGNMENT: usize = 256;
const FIRST_BUFFER_BYTES: u64 = 64 * 1024;

pub struct Draw {
    pub pipeline: Arc<Pipeline>,
    pub block: Vec<u8>,
    pub textures: Vec<Picture>,
    pub target: Picture,
    /// Draws only this much of the target, from its first texel.
    pub corner: Option<Size>,
    /// The stage that could make this draw cheaper by lowering its resolution.
    pub stage: Option<Key>,
}

/// A bind group keeps its textures on the GPU, so it goes as soon as their owners let go of one.
struct Bound {
    group: wgpu::BindGroup,
    pipeline: Weak<Pipeline>,
    views: Vec<Weak<wgpu::TextureView>>,
}

pub struct Encoder {
    gpu: Gpu,
    uniforms: wgpu::Buffer,
    clamp: wgpu::Sampler,
    repeat: wgpu::Sampler,
    lattice: Picture,
    groups: HashMap<u64, Bound>,
}

impl Encoder {
    pub fn new(gpu: &Gpu) -> Self {
        let sampler = |beyond| gpu.sampler(wgpu::FilterMode::Linear, beyond);
        Self {
            gpu: gpu.clone(),
            uniforms: uniform_buffer(gpu, FIRST_BUFFER_BYTES),
            clamp: sampler(wgpu::AddressMode::ClampToEdge),
            repeat: sampler(wgpu::AddressMode::Repeat),
            lattice: lattice(gpu),
            groups: HashMap::new(),
        }
    }

    /// Uploads every draw's values in one write, and returns where each begins.
    pub fn upload(&mut self, draws: &[Draw]) -> Vec<u32> {
        let mut bytes = Vec::new();
        let place = |draw: &Draw| {
            let offset = bytes.len().next_multiple_of(BLOCK_ALIGNMENT);
            bytes.resize(offset, 0);
            bytes.extend_from_slice(&draw.block);
            offset as u32
        };
        let offsets = draws.iter().map(place).collect();
        if bytes.len() as u64 > self.uniforms.size() {
            self.uniforms = uniform_buffer(&self.gpu, bytes.len().next_power_of_two() as u64);
            self.groups.clear();
        }
        if !bytes.is_empty() {
            self.gpu.queue().write_buffer(&self.uniforms, 0, &bytes);
        }
        offsets
    }

    pub fn encode(&mut self, commands: &mut wgpu::CommandEncoder, draw: &Draw, offset: u32) {
        let key = fingerprint((draw.pipeline.key, draw.textures.iter().map(Picture::id).collect::<Vec<_>>()));
        if !self.groups.contains_key(&key) {
            self.groups.insert(key, self.bind(draw));
        }
        let load = if draw.pipeline.covers { self.gpu.load_before_covering() } else { CLEAR };
        let mut pass = begin_pass(commands, &draw.target.view, load);
        if let Some(corner) = draw.corner {
            pass.set_scissor_rect(0, 0, corner.width, corner.height);
        }
        pass.set_pipeline(&draw.pipeline.pipeline);
        pass.set_bind_group(0, &self.groups[&key].group, &[offset]);
        pass.draw(0..draw.pipeline.vertices, 0..1);
    }

    pub fn sweep(&mut self) {
        let has_room = self.groups.len() < MAX_BIND_GROUPS;
        self.groups.retain(|_, Bound { pipeline, views, .. }| {
            has_room && pipeline.strong_count() > 0 && views.iter().all(|view| view.strong_count() > 0)
        });
    }

    fn bind(&self, Draw { pipeline, textures, .. }: &Draw) -> Bound {
        let size = wgpu::BufferSize::new(pipeline.block_bytes);
        let shared = [
            (
                UNIFORM_BINDING,
                BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.uniforms, offset: 0, size }),
            ),
            (CLAMP_BINDING, BindingResource::Sampler(&self.clamp)),
            (REPEAT_BINDING, BindingResource::Sampler(&self.repeat)),
            (NOISE_BINDING, BindingResource::TextureView(&self.lattice.view)),
        ];
        let views = textures.iter().map(|picture| BindingResource::TextureView(&picture.view));
        let resources = shared.into_iter().chain(pipeline.textures.iter().copied().zip(views));
        Bound {
            group: self.gpu.bind(&pipeline.bindings, resources),
            pipeline: Arc::downgrade(pipeline),
            views: textures.iter().map(|picture| Arc::downgrade(&picture.view)).collect(),
        }
    }
}

fn uniform_buffer(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    gpu.buffer(size, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST)
}
