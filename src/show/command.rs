use std::{path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Address, Arrange, Cue, Deck, Edit, Host, Id, Look, Origin, Set};
use crate::param::{Size, Value};

/// The one way to change a show. The panels, keys, MIDI, OSC and a journal all send these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Plays a control. An event fires on `true`.
    Set(Address, Value),
    /// The mouse has taken hold of a control: the gesture lasts until `Settle`, however long it rests.
    Grab,
    /// Ends a gesture: all that was `Set` since the last one is a single step to undo.
    Settle,
    Edit(Deck, Edit),
    Arrange(Arrange),
    /// Brings a look on air, by a morph or a transition. A cell waits for the set's beat or bar.
    Launch(Cue),
    /// Puts a look in the preview, or empties it.
    Preview(Option<Cue>),
    /// A deck's look was written to a file.
    Saved {
        deck: Deck,
        file: PathBuf,
        look: Arc<Look>,
    },
    /// A preset's file was renamed.
    Renamed {
        from: PathBuf,
        to: PathBuf,
    },
    /// A preset's file was deleted. Its look plays on, and is no longer saved to that name.
    Deleted(PathBuf),
    /// Forgets the unsaved edits of a look that is not playing.
    DropDraft(Origin),
    OpenSet {
        set: Arc<Set>,
        file: Option<PathBuf>,
    },
    /// The set was written to a file.
    SavedSet {
        set: Arc<Set>,
        file: PathBuf,
    },
    /// Picks the stage that the following knobs play.
    Select(Deck, Id),
    Resize(Size),
}

impl Command {
    pub fn host(control: Host, value: impl Into<Value>) -> Self {
        Self::Set(control.address(), value.into())
    }

    /// Fires one of the host's events.
    pub fn fire(control: Host) -> Self {
        Self::host(control, true)
    }

    /// Whether the show lock turns this off.
    pub fn is_risky(&self) -> bool {
        match self {
            Self::Set(address, _) => matches!(address.host(), Some(Host::Randomise | Host::Mutate)),
            Self::Edit(_, edit) => matches!(edit, Edit::RemoveStage(_) | Edit::RemoveLayer(_)),
            Self::Arrange(change) => matches!(change, Arrange::RemoveCell(_) | Arrange::RemovePage(_)),
            Self::DropDraft(_) | Self::OpenSet { .. } => true,
            _ => false,
        }
    }
}
