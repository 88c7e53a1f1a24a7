//! How the venue wants recordings made.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Codec;
use crate::file::Folders;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "RecordSettings")]
pub struct Settings {
    /// Where recordings and stills go. Without one, a `virga` folder among the user's videos.
    pub folder: Option<PathBuf>,
    pub codec: Codec,
    pub quality: Quality,
    /// Encode H.264 on the graphics card if a trial shows that it can.
    pub hardware: bool,
    /// An `srt://` or `rtmp://` address to stream to.
    pub stream: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            folder: None,
            codec: Codec::H264,
            quality: Quality::Standard,
            hardware: true,
            stream: String::new(),
        }
    }
}

impl Settings {
    pub fn folder(&self, folders: &Folders) -> PathBuf {
        self.folder.clone().unwrap_or_else(|| folders.videos.clone())
    }
}

/// Trades size for fidelity in H.264 and ProRes 422. The other codecs have one quality.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Quality {
    /// Small files that soften fine grain
    Draft,
    /// Keeps grain looking like grain
    #[default]
    Standard,
    /// Large files that survive another encode
    Best,
}

impl Quality {
    pub const ALL: [Self; 3] = [Self::Draft, Self::Standard, Self::Best];

    pub fn label(self) -> &'static str {
        self.pick("Draft", "Standard", "Best")
    }

    pub(super) fn pick<T>(self, draft: T, standard: T, best: T) -> T {
        match self {
            Self::Draft => draft,
            Self::Standard => standard,
            Self::Best => best,
        }
    }
}
