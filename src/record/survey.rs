//! Finds out by trial what this machine's ffmpeg can encode.

use std::{path::Path, sync::OnceLock, thread, time::Duration};

use anyhow::{Context, Result};

use super::{
    Codec, Quality,
    encoder::{Encoder, Encoding},
    ffmpeg,
    gauge::Gauge,
    rate::Rate,
};
use crate::param::Size;

const TRIAL_SIZE: Size = Size::new(256, 256);
const TRIAL_PATIENCE: Duration = Duration::from_secs(10);
const RENDER_NODE: &str = "/dev/dri/renderD128";

pub struct Survey {
    pub version: String,
    /// Each codec that needs ffmpeg, and why it does not work if it does not.
    pub codecs: Vec<(Codec, Result<(), String>)>,
    /// ffmpeg's name for the graphics card's H.264 encoder, if one works.
    pub hardware: Option<&'static str>,
}

/// Tries every codec, which takes about a second. With no ffmpeg, the error gives the cure.
pub fn survey() -> Result<Survey> {
    let output = ffmpeg::command("-version").output().map_err(ffmpeg::cannot_start)?;
    let text = String::from_utf8_lossy(&output.stdout);
    let version = text.strip_prefix("ffmpeg version").and_then(|rest| rest.split_whitespace().next());
    let version = version
        .with_context(|| format!("ffmpeg does not tell its version: {}", crate::file::ffmpeg::CURE))?
        .into();
    let codecs = thread::scope(|scope| {
        let codecs = Codec::ALL.into_iter().filter(|codec| *codec != Codec::Png);
        let start =
            |codec| scope.spawn(move || (codec, trial(codec, None).map_err(|error| format!("{error:#}"))));
        Vec::from_iter(codecs.map(start)).into_iter().filter_map(|trial| trial.join().ok()).collect()
    });
    Ok(Survey { version, codecs, hardware: hardware().map(Hardware::encoder) })
}

/// Encodes one frame with the options that a recording would use, and throws it away.
pub fn trial(codec: Codec, hardware: Option<Hardware>) -> Result<()> {
    if codec == Codec::Png {
        return Ok(());
    }
    let (size, rate, quality) = (TRIAL_SIZE, Rate::new(30.0), Quality::Standard);
    let encoding = Encoding { codec, hardware, quality, size, rate, live: true, sound: false, bitrate: None };
    let mut encoder = Encoder::discarding(&encoding, Gauge::new(TRIAL_PATIENCE))?;
    encoder.picture(0, &[&vec![0; super::convert::frame_bytes(codec, size)]])?;
    encoder.finish()
}

/// The first hardware encoder that passes a trial. The answer is kept.
pub fn hardware() -> Option<Hardware> {
    static FOUND: OnceLock<Option<Hardware>> = OnceLock::new();
    let works = |encoder: &Hardware| encoder.may_exist() && trial(Codec::H264, Some(*encoder)).is_ok();
    *FOUND.get_or_init(|| Hardware::ALL.into_iter().find(works))
}

/// A graphics card's H.264 encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hardware {
    Nvenc,
    VideoToolbox,
    Vaapi,
    Amf,
    QuickSync,
}

impl Hardware {
    const ALL: [Self; 5] = [Self::Nvenc, Self::VideoToolbox, Self::Vaapi, Self::Amf, Self::QuickSync];

    /// Whether all of them take a size. The trial vouches for nothing smaller, and few go larger.
    pub fn takes(size: Size) -> bool {
        (TRIAL_SIZE.width..=4096).contains(&size.width) && (TRIAL_SIZE.height..=2304).contains(&size.height)
    }

    pub fn encoder(self) -> &'static str {
        match self {
            Self::Nvenc => "h264_nvenc",
            Self::VideoToolbox => "h264_videotoolbox",
            Self::Vaapi => "h264_vaapi",
            Self::Amf => "h264_amf",
            Self::QuickSync => "h264_qsv",
        }
    }

    /// The device to open and the filter that uploads to it, for an encoder that does neither itself.
    pub fn upload(self) -> Option<(String, &'static str)> {
        (self == Self::Vaapi).then(|| (format!("-vaapi_device {RENDER_NODE}"), ",hwupload"))
    }

    /// Saves starting ffmpeg for a trial that cannot pass.
    fn may_exist(self) -> bool {
        match self {
            Self::Nvenc => cfg!(windows) || Path::new("/dev/nvidiactl").exists(),
            Self::VideoToolbox => cfg!(target_os = "macos"),
            Self::Vaapi => Path::new(RENDER_NODE).exists(),
            Self::Amf | Self::QuickSync => cfg!(windows),
        }
    }
}
