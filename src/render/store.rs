//! The textures that stages and layers own, and what each holds.

use std::collections::HashMap;

use wgpu::TextureFormat;

use super::{Key, spares::Spares};
use crate::{
    file::MIB,
    gpu::{Gpu, Picture},
    param::Size,
};

/// The most GPU memory that one stage's passes may take, and that all textures may.
pub const MAX_STAGE_BYTES: u64 = 2048 * MIB;
pub const MAX_TEXTURE_BYTES: u64 = 6144 * MIB;
/// Scratch textures outlive their last use by this many frames.
const SCRATCH_FRAMES: u64 = 300;

/// The owner of what belongs to no stage or layer.
pub const MASTER: Key = Key(u64::MAX);

/// Previews are drawn apart from the output, so that asking for them never changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Deck {
    Air,
    Preview,
}

/// What a texture is to its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// A pass's result. A persistent pass has two sides, and reads one while it draws the other.
    Pass {
        index: usize,
        side: bool,
    },
    Reduced,
    Input(usize),
    Output,
    /// What lies under a layer.
    Backdrop,
    /// A layer's picture in the frame before.
    Echo,
    Held,
    Shown,
    Scratch(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub deck: Deck,
    pub owner: Key,
    pub purpose: Purpose,
}

pub struct Slot {
    pub picture: Picture,
    content: Option<u64>,
    used: u64,
}

impl Slot {
    /// Whether it holds this content already. If not, the caller is about to draw that.
    pub fn holds(&mut self, content: Option<u64>) -> bool {
        let holds = content.is_some() && self.content == content;
        self.content = content;
        self.picture.revision += u64::from(!holds);
        holds
    }
}

pub struct Store {
    /// Only live, where one slow frame matters.
    pub spares: Option<Spares>,
    gpu: Gpu,
    slots: HashMap<Place, Slot>,
    bytes: u64,
    frame: u64,
}

pub fn bytes(size: Size, format: TextureFormat) -> u64 {
    size.pixels() * u64::from(format.block_size(None).unwrap_or(4))
}

pub fn bytes_of(picture: &Picture) -> u64 {
    bytes(picture.size(), picture.texture.format())
}

impl Store {
    pub fn new(gpu: &Gpu, live: bool) -> Self {
        Self {
            spares: live.then(Spares::default),
            gpu: gpu.clone(),
            slots: HashMap::new(),
            bytes: 0,
            frame: 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn picture(&self, place: Place) -> Option<&Picture> {
        self.slots.get(&place).map(|slot| &slot.picture)
    }

    /// The texture at a place, made anew and transparent if it has another size or format.
    pub fn slot(&mut self, place: Place, size: Size, format: TextureFormat) -> &mut Slot {
        if !self.has(place, size, format) {
            self.remove(place);
            self.bytes += bytes(size, format);
        }
        let new = || {
            let spare = self.spares.as_mut().and_then(|spares| spares.take(size, format));
            Slot {
                picture: spare.unwrap_or_else(|| Picture::new(&self.gpu, size, format)),
                content: None,
                used: 0,
            }
        };
        let slot = self.slots.entry(place).or_insert_with(new);
        slot.used = self.frame;
        slot
    }

    /// Makes sure of all of a stage's textures, or says why it cannot have them.
    pub fn reserve(&mut self, wanted: &[(Place, Size, TextureFormat)]) -> Result<(), String> {
        let missing: Vec<_> =
            wanted.iter().filter(|(place, size, format)| !self.has(*place, *size, *format)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let side = self.gpu.largest_side();
        if let Some((_, size, _)) = missing.iter().find(|(_, size, _)| size.width.max(size.height) > side) {
            return Err(format!("it asks for a picture of {size}, and this GPU takes {side} pixels a side"));
        }
        let own: u64 = wanted.iter().map(|(_, size, format)| bytes(*size, *format)).sum();
        let replaced: u64 = wanted.iter().filter_map(|(place, ..)| self.picture(*place)).map(bytes_of).sum();
        let room = MAX_STAGE_BYTES.min(MAX_TEXTURE_BYTES.saturating_sub(self.bytes - replaced));
        if own > room {
            let (own, room) = (own / MIB, room / MIB);
            return Err(format!(
                "it needs {own} MiB of GPU memory, and may have {room}; use a smaller canvas"
            ));
        }
        let gpu = self.gpu.clone();
        gpu.catch(|| missing.iter().for_each(|(place, size, format)| _ = self.slot(*place, *size, *format)))
            .inspect_err(|_| missing.iter().for_each(|(place, ..)| _ = self.remove(*place)))
    }

    /// Ends a frame, and frees what `keep` does not hold on to.
    pub fn sweep(&mut self, keep: impl Fn(Deck, Key) -> bool) {
        self.frame += 1;
        let goes = |(place, slot): &(&Place, &Slot)| {
            let is_stale =
                matches!(place.purpose, Purpose::Scratch(_)) && self.frame - slot.used > SCRATCH_FRAMES;
            is_stale || !keep(place.deck, place.owner)
        };
        for place in Vec::from_iter(self.slots.iter().filter(goes).map(|(place, _)| *place)) {
            if let (Some(picture), Some(spares)) = (self.remove(place), &mut self.spares) {
                spares.give(picture);
            }
        }
    }

    fn has(&self, place: Place, size: Size, format: TextureFormat) -> bool {
        self.picture(place)
            .is_some_and(|picture| picture.size() == size && picture.texture.format() == format)
    }

    pub fn remove(&mut self, place: Place) -> Option<Picture> {
        self.slots.remove(&place).map(|slot| slot.picture).inspect(|picture| self.bytes -= bytes_of(picture))
    }
}
