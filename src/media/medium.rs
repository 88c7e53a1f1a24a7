//! What can feed an image input.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::file;

pub const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "webp", "gif", "bmp", "tif", "tiff"];
pub const VIDEO_EXTENSIONS: &[&str] = &[
    "mp4", "m4v", "mov", "mkv", "webm", "avi", "mxf", "mpg", "mpeg", "ts", "mts", "m2ts", "flv", "ogv", "wmv",
];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Medium {
    /// An image or a video.
    File(PathBuf),
    /// A camera, by the system's name for it.
    Camera(String),
    /// A network address, such as `rtsp://192.168.1.20/live`.
    Stream(String),
    /// One line, white on transparent.
    Text(String),
    TestPicture,
}

impl Medium {
    /// Whether it stays closed until [`Media::allow_only`](super::Media::allow_only) is called for it.
    pub fn needs_permission(&self) -> bool {
        matches!(self, Self::Camera(_) | Self::Stream(_))
    }
}

impl fmt::Display for Medium {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Camera(name) => write!(f, "the camera {name}"),
            Self::Stream(address) => write!(f, "the stream {}", without_secrets(address)),
            Self::Text(text) => write!(f, "the text \"{}\"", text.chars().take(40).collect::<String>()),
            Self::TestPicture => f.write_str("the test picture"),
        }
    }
}

/// An address without its password and its query, where keys are often kept.
fn without_secrets(address: &str) -> String {
    let address = address.split('?').next().unwrap_or_default();
    let Some((scheme, rest)) = address.split_once("://") else { return address.into() };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{}{path}", authority.rsplit('@').next().unwrap_or_default())
}

/// Whether a file's name is that of an image or a video.
pub fn is_media_file(path: &Path) -> bool {
    file::has_extension(path, IMAGE_EXTENSIONS) || file::has_extension(path, VIDEO_EXTENSIONS)
}
