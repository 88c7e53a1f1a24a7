//! How a decoded frame lies in memory, and what its numbers mean.

use crate::param::Size;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub size: Size,
    /// Planes with their top row first. Without it, RGBA with its bottom row first.
    pub yuv: Option<Yuv>,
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
    pub fn planes(self, size: Size) -> Vec<Size> {
        let chroma = Size::new(size.width.div_ceil(self.sharing[0]), size.height.div_ceil(self.sharing[1]));
        [size, chroma, chroma].into_iter().chain(self.alpha.then_some(size)).collect()
    }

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
    pub fn bytes(self) -> usize {
        let planes = |yuv: Yuv| yuv.planes(self.size).into_iter().map(Size::pixels).sum();
        self.yuv.map_or(self.size.pixels() * 4, planes) as usize
    }
}
