//! Textures that no stage owns just now. Getting one from a driver, or giving it back, can take
//! milliseconds, and a launch needs several at once.

use std::{collections::VecDeque, sync::Arc};

use wgpu::TextureFormat;

use super::store::{bytes, bytes_of};
use crate::{
    file::MIB,
    gpu::{Gpu, Picture},
    param::Size,
};

const MAX_SPARES: usize = 32;
const MAX_BYTES: u64 = 384 * MIB;
/// With a graphics card, this many of the canvas's size are made ahead, within half of the room.
const STOCK: u64 = 8;

#[derive(Default)]
pub struct Spares {
    /// Oldest first.
    pictures: VecDeque<Picture>,
    /// Taken this frame, and still holding what they held.
    dirty: Vec<Picture>,
    stocked: Option<Size>,
}

impl Spares {
    pub fn take(&mut self, size: Size, format: TextureFormat) -> Option<Picture> {
        // A window or a held frame may still be showing one.
        let suits = |spare: &Picture| {
            spare.size() == size && spare.texture.format() == format && Arc::strong_count(&spare.texture) == 1
        };
        let mut picture = self.pictures.remove(self.pictures.iter().rposition(suits)?)?;
        picture.revision += 1;
        self.dirty.push(picture.clone());
        Some(picture)
    }

    pub fn give(&mut self, picture: Picture) {
        // A row of sound is uploaded ahead of the frame's commands, so a wipe would erase it.
        if picture.size().height > 1 {
            self.pictures.push_back(picture);
        }
        while self.pictures.len() > MAX_SPARES || self.pictures.iter().map(bytes_of).sum::<u64>() > MAX_BYTES
        {
            self.pictures.pop_front();
        }
    }

    /// After a failed frame, any of them may be one that the driver refused.
    pub fn discard(&mut self) {
        self.pictures.clear();
        self.dirty.clear();
    }

    /// Does nothing unless the canvas has a new size.
    pub fn stock(&mut self, gpu: &Gpu, canvas: Size) {
        if self.stocked.replace(canvas) != Some(canvas) {
            self.pictures.clear();
            let count = if gpu.is_software() { 0 } else { STOCK };
            for _ in 0..count.min(MAX_BYTES / 2 / bytes(canvas, Picture::FORMAT)) {
                self.give(Picture::new(gpu, canvas, Picture::FORMAT));
            }
        }
    }

    /// Makes those that were taken as transparent as new ones. Call it ahead of the frame's draws.
    pub fn wipe(&mut self, commands: &mut wgpu::CommandEncoder) {
        for picture in self.dirty.drain(..) {
            let ops = wgpu::Operations::default();
            let target = wgpu::RenderPassColorAttachment { view: &picture.view, resolve_target: None, ops };
            let color_attachments = &[Some(target)];
            commands
                .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        }
    }
}
