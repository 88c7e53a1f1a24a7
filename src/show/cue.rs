use std::{path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{CellId, Look};

/// A look, with where it came from and how it was when last saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    pub name: String,
    pub origin: Origin,
    pub look: Arc<Look>,
    pub saved: Arc<Look>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    /// Kept nowhere yet. The text tells one such look from another.
    Unsaved(String),
    Bundled(String),
    File(PathBuf),
    Cell(CellId),
}

impl Default for Origin {
    fn default() -> Self {
        Self::Unsaved(String::new())
    }
}

impl Cue {
    pub fn new(name: impl Into<String>, origin: Origin, look: impl Into<Arc<Look>>) -> Self {
        let look = look.into();
        Self { name: name.into(), origin, saved: look.clone(), look }
    }

    /// The same look with no tie to its file or cell, so that edits to the two cannot overwrite each other.
    pub fn copy(&self) -> Self {
        let name = format!("{} copy", self.name);
        Self::new(&name, Origin::Unsaved(name.clone()), self.look.clone())
    }

    pub fn is_edited(&self) -> bool {
        !Arc::ptr_eq(&self.look, &self.saved) && self.look != self.saved
    }
}
