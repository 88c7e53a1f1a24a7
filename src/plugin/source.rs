//! A plugin's text, and the language that it is in.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{Fault, PluginError};
use crate::file::{MIB, has_extension, read_text};

pub const EXTENSIONS: &[&str] = &["wgsl", "fs", "frag", "glsl"];
pub const MAX_SOURCE_BYTES: u64 = 2 * MIB;

/// All the text that a program is made from, so that a journal can keep it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// For a bundled plugin, just its file name.
    pub path: PathBuf,
    pub text: String,
    /// The `.vs` file beside an ISF shader.
    pub vertex: Option<String>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, PluginError> {
        if !has_extension(path, EXTENSIONS) {
            let cause = format!("a plugin's name ends in .{}", EXTENSIONS.join(", ."));
            return Err(Fault::new(None, cause).in_file(path));
        }
        let read = |path: &Path| {
            // The lines of old Mac files end in a lone carriage return.
            read_text(path, MAX_SOURCE_BYTES)
                .map(|text| text.replace("\r\n", "\n").replace('\r', "\n"))
                .map_err(|error| {
                    Fault::new(None, format!("cannot be read: {}", error.root_cause())).in_file(path)
                })
        };
        let vertex = Self::vertex_paths(path).find(|path| path.exists());
        Ok(Self { path: path.into(), text: read(path)?, vertex: vertex.as_deref().map(read).transpose()? })
    }

    /// Where the vertex shader of the plugin at `path` may be.
    pub fn vertex_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
        let extensions: &[&str] = if has_extension(path, &["wgsl"]) { &[] } else { &["vs", "vert", "VS"] };
        extensions.iter().map(|extension| path.with_extension(extension))
    }

    /// Otherwise it is GLSL.
    pub fn is_wgsl(&self) -> bool {
        has_extension(&self.path, &["wgsl"])
    }

    /// A hash of all that the code depends on.
    pub fn version(&self) -> u64 {
        let mut hash = Xxh3::new();
        hash.update(&[self.is_wgsl().into()]);
        for text in [Some(&self.text), self.vertex.as_ref()].into_iter().flatten() {
            hash.update(&text.len().to_le_bytes());
            hash.update(text.as_bytes());
        }
        hash.digest()
    }
}
