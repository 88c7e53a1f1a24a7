//! Hears, late and without waiting, when a number on the GPU has changed.

use crate::gpu::{Gpu, pending::Mapping};

pub struct News {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    errand: Errand,
    number: u32,
    heard_at: Option<f64>,
}

enum Errand {
    None,
    Copying,
    Mapping(Mapping),
}

impl News {
    pub fn new(gpu: &Gpu, buffer: wgpu::Buffer) -> Self {
        Self { gpu: gpu.clone(), buffer, errand: Errand::None, number: 0, heard_at: None }
    }

    /// Takes the last answer if it has come, and then asks again.
    pub fn ask(&mut self, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer, offset: u64, now: f64) {
        if let Errand::Mapping(mapping) = &self.errand {
            let Some(mapped) = mapping.outcome(&self.buffer) else { return };
            if mapped {
                let number = bytemuck::pod_read_unaligned(&self.buffer.slice(..).get_mapped_range());
                self.buffer.unmap();
                if std::mem::replace(&mut self.number, number) != number {
                    self.heard_at = Some(now);
                }
            }
        }
        encoder.copy_buffer_to_buffer(source, offset, &self.buffer, 0, self.buffer.size());
        self.errand = Errand::Copying;
    }

    pub fn submitted(&mut self) {
        if matches!(self.errand, Errand::Copying) {
            self.errand = Errand::Mapping(Mapping::new(&self.gpu));
        }
    }

    pub fn heard_at(&self) -> Option<f64> {
        self.heard_at
    }
}
