//! Hears, late and without waiting, when a number on the GPU has changed.

use crossbeam_channel::{Receiver, bounded};

pub struct News {
    buffer: wgpu::Buffer,
    errand: Errand,
    number: u32,
    heard_at: Option<f64>,
}

enum Errand {
    None,
    Copying,
    /// Tells whether the buffer could be mapped.
    Mapping(Receiver<bool>),
}

impl News {
    pub fn new(buffer: wgpu::Buffer) -> Self {
        Self { buffer, errand: Errand::None, number: 0, heard_at: None }
    }

    /// Takes the last answer if it has come, and then asks again.
    pub fn ask(&mut self, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer, offset: u64, now: f64) {
        if let Errand::Mapping(answer) = &self.errand {
            let Ok(mapped) = answer.try_recv() else { return };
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
            let (tell, answer) = bounded(1);
            self.buffer
                .slice(..)
                .map_async(wgpu::MapMode::Read, move |outcome| _ = tell.send(outcome.is_ok()));
            self.errand = Errand::Mapping(answer);
        }
    }

    pub fn heard_at(&self) -> Option<f64> {
        self.heard_at
    }
}
