//! The names of things in a show.

use std::{fmt, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Host;

/// A stage's or a layer's name: unique in its look, saved, and kept when things are reordered.
pub type Id = Arc<str>;

/// The five places that hold a look. The last three belong to the set and outlive launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Deck {
    #[default]
    Air,
    Preview,
    /// Layers over every look, such as a logo.
    Overlay,
    /// One chain of filters over everything.
    Master,
    /// One chain whose first eight stages each act while their key is held.
    Punch,
}

impl Deck {
    pub const ALL: [Self; 5] = [Self::Air, Self::Preview, Self::Overlay, Self::Master, Self::Punch];
    /// The decks that the audience sees, which OSC addresses by id alone.
    pub const SHOWN: [Self; 4] = [Self::Air, Self::Overlay, Self::Master, Self::Punch];

    /// Begins the ids made on this deck, so that they stay apart from those of any look on air.
    pub(super) fn prefix(self) -> &'static str {
        match self {
            Self::Air | Self::Preview => "",
            Self::Overlay => "overlay-",
            Self::Master => "master-",
            Self::Punch => "punch-",
        }
    }
}

/// Names anything that can be played: a parameter of a stage, of a layer or of the host.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Address {
    #[serde(default, skip_serializing_if = "crate::file::json::is_default")]
    pub deck: Deck,
    /// A stage's or a layer's id, or `_` for the host.
    pub node: Id,
    pub param: Arc<str>,
}

impl Address {
    pub const HOST: &str = "_";

    pub fn new(deck: Deck, node: impl Into<Id>, param: impl Into<Arc<str>>) -> Self {
        Self { deck, node: node.into(), param: param.into() }
    }

    pub fn host(&self) -> Option<Host> {
        (&*self.node == Self::HOST).then(|| Host::named(&self.param)).flatten()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.node, self.param)
    }
}

/// Whether text matches `[a-z0-9][a-z0-9_-]*`.
pub(super) fn is_id(text: &str) -> bool {
    !text.is_empty() && text == slug(text)
}

/// The id that is nearest to a name. It is empty if the name has no Latin letter or digit.
pub(super) fn slug(name: &str) -> String {
    let kept = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c.to_ascii_lowercase() } else { '-' };
    name.chars().map(kept).skip_while(|c| !c.is_ascii_alphanumeric()).collect()
}
