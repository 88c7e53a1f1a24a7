//! The codecs and containers, and what each asks of a picture.

use std::{fmt, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{file::has_extension, param::Size};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Codec {
    /// To share: plays in browsers and QuickTime (.mp4, .mov, .mkv)
    #[default]
    H264,
    /// ProRes 422, to edit (.mov, .mkv)
    Prores,
    /// ProRes 4444, to edit with alpha (.mov, .mkv)
    Prores4444,
    /// For other VJ software (.mov, .mkv)
    Hap,
    /// For other VJ software, with alpha (.mov, .mkv)
    HapAlpha,
    /// Lossless, with alpha (.mkv, .mov)
    Ffv1,
    /// Lossless pictures with alpha, without ffmpeg (.png)
    Png,
}

/// How a frame's bytes lie on their way to the encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pixels {
    Nv12,
    Yuv422p10,
    Yuva444p10,
    RgbOverBlack,
    Rgba,
}

impl Pixels {
    pub fn is_yuv(self) -> bool {
        matches!(self, Self::Nv12 | Self::Yuv422p10 | Self::Yuva444p10)
    }
}

impl Codec {
    pub const ALL: [Self; 7] =
        [Self::H264, Self::Prores, Self::Prores4444, Self::Hap, Self::HapAlpha, Self::Ffv1, Self::Png];

    pub fn label(self) -> &'static str {
        match self {
            Self::H264 => "H.264",
            Self::Prores => "ProRes 422",
            Self::Prores4444 => "ProRes 4444",
            Self::Hap => "HAP",
            Self::HapAlpha => "HAP Alpha",
            Self::Ffv1 => "FFV1",
            Self::Png => "PNG",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::H264 => "To share: plays in browsers and QuickTime",
            Self::Prores => "To edit",
            Self::Prores4444 => "To edit, with alpha",
            Self::Hap => "For other VJ software",
            Self::HapAlpha => "For other VJ software, with alpha",
            Self::Ffv1 => "Lossless, with alpha",
            Self::Png => "A picture for each frame, with alpha; needs no ffmpeg",
        }
    }

    /// The usual extension of its files.
    pub fn extension(self) -> &'static str {
        self.extensions()[0]
    }

    pub(super) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::H264 => &["mp4", "mov", "mkv"],
            Self::Prores | Self::Prores4444 | Self::Hap | Self::HapAlpha => &["mov", "mkv"],
            Self::Ffv1 => &["mkv", "mov"],
            Self::Png => &["png"],
        }
    }

    pub(super) fn pixels(self) -> Pixels {
        match self {
            Self::H264 => Pixels::Nv12,
            Self::Prores => Pixels::Yuv422p10,
            Self::Prores4444 => Pixels::Yuva444p10,
            Self::Hap => Pixels::RgbOverBlack,
            Self::HapAlpha | Self::Ffv1 | Self::Png => Pixels::Rgba,
        }
    }

    /// The sides of a frame must be multiples of these.
    pub(super) fn block(self) -> Size {
        match self {
            Self::H264 => Size::new(2, 2),
            Self::Prores | Self::Prores4444 => Size::new(2, 1),
            Self::Hap | Self::HapAlpha => Size::new(4, 4),
            Self::Ffv1 | Self::Png => Size::new(1, 1),
        }
    }

    /// The smallest size that the codec takes and that holds `size`.
    pub(super) fn padded(self, size: Size) -> Size {
        let block = self.block();
        Size::new(size.width.next_multiple_of(block.width), size.height.next_multiple_of(block.height))
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Container {
    Mp4,
    Mov,
    Matroska,
    Flv,
    MpegTs,
}

impl Container {
    pub fn of_file(path: &Path) -> Self {
        if has_extension(path, &["mkv"]) {
            Self::Matroska
        } else if has_extension(path, &["mov"]) {
            Self::Mov
        } else {
            Self::Mp4
        }
    }

    /// ffmpeg's name for it.
    pub fn muxer(self) -> &'static str {
        match self {
            Self::Mp4 => "mp4",
            Self::Mov => "mov",
            Self::Matroska => "matroska",
            Self::Flv => "flv",
            Self::MpegTs => "mpegts",
        }
    }

    pub fn is_stream(self) -> bool {
        matches!(self, Self::Flv | Self::MpegTs)
    }
}
