//! Why a plugin does not load.

use std::{
    fmt,
    path::{Path, PathBuf},
};

/// What is wrong with a text, before it is known which file that came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// In the user's own file, from 1.
    pub line: Option<u32>,
    pub cause: String,
}

impl Fault {
    pub fn new(line: impl Into<Option<u32>>, cause: impl fmt::Display) -> Self {
        Self { line: line.into(), cause: format!("{cause:#}") }
    }

    pub fn in_file(self, file: &Path) -> PluginError {
        PluginError { file: file.into(), line: self.line, cause: self.cause }
    }
}

/// Prints as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct PluginError {
    pub file: PathBuf,
    /// In that file, from 1.
    pub line: Option<u32>,
    pub cause: String,
}

impl fmt::Display for PluginError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.cause)
    }
}

/// The line, from 1, that a byte of a text stands on.
pub(super) fn line_at(text: &str, offset: usize) -> u32 {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() as u32 + 1
}
