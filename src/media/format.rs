//! How a decoded frame lies in memory, and what its numbers mean.

use wgpu::TextureFormat;

use crate::{gpu::Picture, param::Size};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub size: Size,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Its bottom row comes first. In the others the top one does.
    Rgba,
    Yuv(Yuv),
    Hap(Blocks),
}

/// How each 4x4 pixels of a HAP frame are coded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blocks {
    Dxt1,
    Dxt5,
    YCoCg,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Yuv {
    /// How many pixels share a chroma sample, across and down.
    pub sharing: [u32; 2],
    pub alpha: bool,
    pub full_range: bool,
    /// Chroma samples lie between the pixels that share them, not on the left one.
    pub centred: bool,
    /// The shares of red and blue in luma.
    pub weights: [f32; 2],
}

pub const BT601: [f32; 2] = [0.299, 0.114];
pub const BT709: [f32; 2] = [0.2126, 0.0722];
pub const BT2020: [f32; 2] = [0.2627, 0.0593];

impl Yuv {
    /// ffmpeg's name for the layout.
    pub fn name(self) -> String {
        let sharing = match self.sharing {
            [2, 2] => 420,
            [2, 1] => 422,
            _ => 444,
        };
        format!("yuv{}{sharing}p", if self.alpha { "a" } else { "" })
    }
}

impl Format {
    /// The textures that a frame's bytes fill, one after the other.
    pub fn planes(self) -> Vec<(Size, TextureFormat)> {
        let shared = |[across, down]: [u32; 2]| {
            Size::new(self.size.width.div_ceil(across), self.size.height.div_ceil(down))
        };
        match self.layout {
            Layout::Rgba => vec![(self.size, Picture::FORMAT)],
            Layout::Yuv(yuv) => {
                let planes = [self.size, shared(yuv.sharing), shared(yuv.sharing)].into_iter();
                planes
                    .chain(yuv.alpha.then_some(self.size))
                    .map(|size| (size, TextureFormat::R8Unorm))
                    .collect()
            }
            Layout::Hap(Blocks::Dxt1) => vec![(shared([4, 4]), TextureFormat::Rg32Uint)],
            Layout::Hap(_) => vec![(shared([4, 4]), TextureFormat::Rgba32Uint)],
        }
    }

    pub fn bytes(self) -> usize {
        self.planes().into_iter().map(|(size, format)| plane_bytes(size, format)).sum()
    }
}

pub fn plane_bytes(size: Size, format: TextureFormat) -> usize {
    size.pixels() as usize * format.block_size(None).unwrap_or_default() as usize
}
