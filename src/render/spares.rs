//! Textures that no stage owns just now. Getting one from a driver, clearing it or giving it back can
//! take milliseconds, and a launch needs several at once. So that work is done ahead, one a frame.

use std::{collections::VecDeque, sync::Arc};

use wgpu::TextureFormat;

use super::store::{bytes, bytes_of};
use crate::{
    file::MIB,
    gpu::{Gpu, Picture, draw},
    param::Size,
    plugin::Program,
};

const MAX_SPARES: usize = 48;
const MAX_BYTES: u64 = 384 * MIB;
/// With a graphics card, this many of the canvas's size are made ahead, beside the hungriest plugin's.
const STOCK: usize = 6;

#[derive(Default)]
pub struct Spares {
    /// Oldest first.
    spares: VecDeque<Spare>,
    canvas: Option<Size>,
    most_for_a_plugin: usize,
    /// The card had no room for one more, so none is made until the canvas changes.
    is_refused: bool,
}

struct Spare {
    picture: Picture,
    is_wiped: bool,
}

impl Spare {
    fn is(&self, size: Size, format: TextureFormat) -> bool {
        self.picture.size() == size && self.picture.texture.format() == format
    }
}

impl Spares {
    /// It is as transparent as a new one.
    pub fn take(&mut self, size: Size, format: TextureFormat) -> Option<Picture> {
        let index = self.spares.iter().rposition(|spare| spare.is_wiped && spare.is(size, format))?;
        let mut picture = self.spares.remove(index)?.picture;
        picture.revision += 1;
        Some(picture)
    }

    pub fn give(&mut self, picture: Picture) {
        self.spares.push_back(Spare { picture, is_wiped: false });
        while self.spares.len() > MAX_SPARES
            || self.spares.iter().map(|spare| bytes_of(&spare.picture)).sum::<u64>() > MAX_BYTES
        {
            self.spares.pop_front();
        }
    }

    /// After a failed frame, any of them may be one that the driver refused.
    pub fn discard(&mut self) {
        self.spares.clear();
    }

    /// A plugin that is being made ready will soon want its targets, both sides of the persistent ones.
    pub fn expect(&mut self, program: &Program) {
        let sides = program.targets.iter().filter(|target| target.persistent).count();
        self.most_for_a_plugin = self.most_for_a_plugin.max(program.passes.len() + sides);
    }

    /// Does one frame's share of the work. What it wipes can be taken once `commands` are submitted.
    pub fn tend(&mut self, gpu: &Gpu, canvas: Size, commands: &mut wgpu::CommandEncoder) {
        if self.canvas.replace(canvas) != Some(canvas) {
            self.discard();
            self.is_refused = false;
        }
        // A window or a held frame may still be showing one.
        let is_free = |spare: &&mut Spare| Arc::strong_count(&spare.picture.texture) == 1;
        if let Some(spare) = self.spares.iter_mut().filter(|spare| !spare.is_wiped).find(is_free) {
            draw::begin_pass(commands, &spare.picture.view, draw::CLEAR);
            spare.is_wiped = true;
        }
        let room = (MAX_SPARES / 2).min((MAX_BYTES / 2 / bytes(canvas, Picture::FORMAT)) as usize);
        let stock = self.spares.iter().filter(|spare| spare.is(canvas, Picture::FORMAT)).count();
        if !gpu.is_software() && !self.is_refused && stock < room.min(STOCK + self.most_for_a_plugin) {
            match gpu.catch(|| Picture::new(gpu, canvas, Picture::FORMAT)) {
                Ok(new) => self.give(new),
                Err(_) => self.is_refused = true,
            }
        }
    }
}
