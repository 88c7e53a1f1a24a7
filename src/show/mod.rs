//! The document: what is on air, the set around it, and the commands that alone change it.

mod address;
mod apply;
mod command;
mod cue;
mod desk;
mod edit;
mod history;
mod host;
mod inbox;
mod look;
pub mod preset;
mod randomise;
mod review;
mod set;

pub use address::{Address, Deck, Id};
pub use apply::Happening;
pub use command::Command;
pub use cue::{Cue, Origin};
pub use desk::{Control, Desk, Plugins};
pub use edit::Edit;
pub use history::History;
pub use host::{BYPASS, CELLS, Host};
pub use inbox::Inbox;
pub use look::{Input, Layer, Links, Look, MAX_LAYERS, MAX_LINKS, MAX_STAGES, Macro, Stage, is_path};
pub use randomise::randomise;
pub use review::review;
pub use set::{Arrange, Autopilot, Cell, CellId, MAX_CELLS, Page, Quantize, Set};

use std::{path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{modulate::BANK, param::Size};

/// Cloning is cheap: the looks are shared until they are edited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Show {
    pub canvas: Size,
    pub air: Cue,
    /// The next look, off air.
    pub preview: Option<Cue>,
    /// A look that waits for its beat, or for its plugins.
    pub pending: Option<Pending>,
    /// Looks that left with unsaved edits. Recalling one brings its edits back.
    pub drafts: Arc<Vec<Cue>>,
    pub set: Arc<Set>,
    pub set_file: Option<PathBuf>,
    pub set_edited: bool,
    /// The set's page that cells are launched from, counted from 0.
    pub page: usize,
    /// The stage that the eight following knobs play.
    pub selected: Option<(Deck, Id)>,
    pub crossfader: Crossfader,
    pub master: Master,
    /// The show lock.
    pub locked: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    pub cue: Cue,
    pub quantize: Quantize,
    pub by_autopilot: bool,
}

/// Reaching the far end swaps the two looks, so that the fader stays where the hand left it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crossfader {
    pub position: f64,
    /// The look on air is at position 1, not 0.
    pub reversed: bool,
}

impl Crossfader {
    /// How much of the preview is on air.
    pub fn mix(self) -> f64 {
        if self.reversed { 1.0 - self.position } else { self.position }
    }

    fn return_to_air(&mut self) {
        self.position = f64::from(self.reversed);
    }
}

/// The controls that no preset, undo or randomise touches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Master {
    pub brightness: f64,
    pub speed: f64,
    /// Holds the picture while the show runs on behind it.
    pub freeze: bool,
    pub blackout: bool,
    /// Stops time. Controls still change the picture.
    pub paused: bool,
    /// Which of the punch deck's stages are held.
    pub punches: [bool; BANK],
}

impl Default for Master {
    fn default() -> Self {
        Self {
            brightness: 1.0,
            speed: 1.0,
            freeze: false,
            blackout: false,
            paused: false,
            punches: [false; BANK],
        }
    }
}

impl Default for Show {
    fn default() -> Self {
        Self {
            canvas: Size::FULL_HD,
            air: Cue::default(),
            preview: None,
            pending: None,
            drafts: Arc::default(),
            set: Arc::default(),
            set_file: None,
            set_edited: false,
            page: 0,
            selected: None,
            crossfader: Crossfader::default(),
            master: Master::default(),
            locked: false,
        }
    }
}

impl Show {
    /// The look on one of the two decks that have a name and a file.
    pub fn cue(&self, deck: Deck) -> Option<&Cue> {
        match deck {
            Deck::Air => Some(&self.air),
            Deck::Preview => self.preview.as_ref(),
            Deck::Overlay | Deck::Master | Deck::Punch => None,
        }
    }

    pub fn look(&self, deck: Deck) -> Option<&Arc<Look>> {
        match deck {
            Deck::Air | Deck::Preview => self.cue(deck).map(|cue| &cue.look),
            Deck::Overlay => Some(&self.set.overlay),
            Deck::Master => Some(&self.set.master),
            Deck::Punch => Some(&self.set.punch),
        }
    }

    /// The looks that always reach the canvas.
    pub fn looks_on_air(&self) -> impl Iterator<Item = &Arc<Look>> {
        [Deck::Air, Deck::Overlay, Deck::Master].into_iter().filter_map(|deck| self.look(deck))
    }

    /// The cells of the current page.
    pub fn cells(&self) -> &[Cell] {
        self.set.pages.get(self.page).map_or(&[], |page| &page.cells)
    }

    /// Where the look on air stands on the current page.
    pub fn cell_on_air(&self) -> Option<usize> {
        self.position_on_page(&self.air)
    }

    /// The set as it should be saved: with the edits of the cells that are playing.
    pub fn set_with_edits(&self) -> Set {
        let mut set = Set::clone(&self.set);
        for cue in self.preview.iter().chain([&self.air]) {
            set.keep_edits(cue);
        }
        set
    }

    /// Whether saving the set would change its file.
    pub fn set_is_unsaved(&self) -> bool {
        let edited_cell = |cue: &Cue| matches!(cue.origin, Origin::Cell(_)) && cue.is_edited();
        self.set_edited || self.preview.iter().chain([&self.air]).any(edited_cell)
    }

    /// A quick comparison that never looks into the set or the drafts, and so may deny a true match.
    pub fn is_surely(&self, other: &Self) -> bool {
        let bare = |show: &Self| Self { set: Arc::default(), drafts: Arc::default(), ..show.clone() };
        Arc::ptr_eq(&self.set, &other.set)
            && Arc::ptr_eq(&self.drafts, &other.drafts)
            && bare(self) == bare(other)
    }

    pub fn position_on_page(&self, cue: &Cue) -> Option<usize> {
        self.cells().iter().position(|cell| cue.origin == Origin::Cell(cell.id))
    }

    fn cue_mut(&mut self, deck: Deck) -> Option<&mut Cue> {
        match deck {
            Deck::Air => Some(&mut self.air),
            Deck::Preview => self.preview.as_mut(),
            Deck::Overlay | Deck::Master | Deck::Punch => None,
        }
    }

    fn look_mut(&mut self, deck: Deck) -> Option<&mut Look> {
        Some(Arc::make_mut(match deck {
            Deck::Air | Deck::Preview => &mut self.cue_mut(deck)?.look,
            Deck::Overlay => &mut self.set_mut().overlay,
            Deck::Master => &mut self.set_mut().master,
            Deck::Punch => &mut self.set_mut().punch,
        }))
    }

    fn set_mut(&mut self) -> &mut Set {
        self.set_edited = true;
        Arc::make_mut(&mut self.set)
    }
}
