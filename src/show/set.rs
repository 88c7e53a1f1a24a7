//! A set: pages of looks for a whole night, and what stays while they change.

use std::{collections::HashSet, sync::Arc};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cue, Deck, Look, Origin, Stage, edit::insert};
use crate::{
    file::json::{Unknown, is_default},
    sound::BEATS_PER_BAR,
};

/// In one set, over all its pages.
pub const MAX_CELLS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Set {
    /// The transition plugin between looks that cannot morph.
    pub transition: String,
    /// The length of a morph or a transition.
    pub seconds: f64,
    /// When a launched cell starts.
    pub quantize: Quantize,
    pub autopilot: Autopilot,
    /// Layers over every look.
    pub overlay: Arc<Look>,
    /// Filters over everything.
    pub master: Arc<Look>,
    /// Filters that act while their key is held.
    pub punch: Arc<Look>,
    pub pages: Arc<Vec<Page>>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Quantize {
    #[default]
    Now,
    Beat,
    Bar,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Autopilot {
    pub on: bool,
    /// How long each look stays.
    pub bars: u32,
    pub shuffle: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Page {
    pub name: String,
    pub cells: Vec<Cell>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

/// Follows a cell when it is moved. 0 stands for one that is yet to be given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct CellId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cell {
    pub id: CellId,
    pub name: String,
    /// Red, green and blue from 0 to 255.
    #[serde(skip_serializing_if = "is_default")]
    pub color: Option<[u8; 3]>,
    /// In place of `look`: a bundled preset's name, or a path relative to the set.
    #[serde(skip_serializing_if = "is_default")]
    pub preset: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub look: Arc<Look>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

/// A change to the grid. An index past the end means the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Arrange {
    AddPage(String),
    RenamePage(usize, String),
    MovePage {
        from: usize,
        to: usize,
    },
    RemovePage(usize),
    /// A set with no page gets one.
    AddCells {
        page: usize,
        index: usize,
        cells: Vec<Cell>,
    },
    MoveCell {
        cell: CellId,
        page: usize,
        index: usize,
    },
    LabelCell {
        cell: CellId,
        name: String,
        color: Option<[u8; 3]>,
    },
    RemoveCell(CellId),
    Transition(String),
    /// The result of an undo.
    Replace(Arc<Vec<Page>>),
}

impl Default for Autopilot {
    fn default() -> Self {
        Self { on: false, bars: 16, shuffle: false }
    }
}

impl Default for Set {
    fn default() -> Self {
        let punches = ["invert", "strobe", "rgb-split", "kaleidoscope"].map(Stage::new);
        let mut punch = Look { layers: vec![super::Layer::of(punches.into())], ..Look::default() };
        punch.give_ids(Deck::Punch);
        Self {
            transition: Self::PLAIN_TRANSITION.into(),
            seconds: 1.0,
            quantize: Quantize::Now,
            autopilot: Autopilot::default(),
            overlay: Arc::default(),
            master: Arc::default(),
            punch: Arc::new(punch),
            pages: Arc::default(),
            unknown: Unknown::new(),
        }
    }
}

impl Quantize {
    pub const ALL: [Self; 3] = [Self::Now, Self::Beat, Self::Bar];

    /// The grid that a launch waits for.
    pub fn beats(self) -> Option<f64> {
        match self {
            Self::Now => None,
            Self::Beat => Some(1.0),
            Self::Bar => Some(BEATS_PER_BAR),
        }
    }
}

impl Cell {
    pub fn new(name: impl Into<String>, look: impl Into<Arc<Look>>) -> Self {
        Self { name: name.into(), look: look.into(), ..Self::default() }
    }

    pub fn cue(&self) -> Cue {
        Cue::new(&self.name, Origin::Cell(self.id), self.look.clone())
    }
}

impl Set {
    /// Stands in while the set's own transition cannot be had.
    pub const PLAIN_TRANSITION: &str = "crossfade";

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.pages.iter().flat_map(|page| &page.cells)
    }

    pub fn cell(&self, id: CellId) -> Option<&Cell> {
        self.cells().find(|cell| cell.id == id)
    }

    /// Every look in the set, with a name for messages.
    pub fn looks(&self) -> impl Iterator<Item = (&str, &Arc<Look>)> {
        let own = [("overlay", &self.overlay), ("master", &self.master), ("punch", &self.punch)];
        own.into_iter().chain(self.cells().map(|cell| (cell.name.as_str(), &cell.look)))
    }

    pub fn looks_mut(&mut self) -> impl Iterator<Item = &mut Look> {
        let cells = Arc::make_mut(&mut self.pages).iter_mut().flat_map(|page| &mut page.cells);
        let own = [&mut self.overlay, &mut self.master, &mut self.punch];
        own.into_iter().chain(cells.map(|cell| &mut cell.look)).map(Arc::make_mut)
    }

    pub fn cells_mut(&mut self) -> impl Iterator<Item = &mut Cell> {
        Arc::make_mut(&mut self.pages).iter_mut().flat_map(|page| &mut page.cells)
    }

    /// Writes an edited look back to its cell, and tells whether there was one.
    pub(super) fn keep_edits(&mut self, cue: &Cue) -> bool {
        let cell = self.cells_mut().find(|cell| cue.origin == Origin::Cell(cell.id));
        cell.filter(|_| cue.is_edited())
            .map(|cell| (cell.look, cell.preset) = (cue.look.clone(), None))
            .is_some()
    }

    pub fn arrange(&mut self, change: Arrange) -> Result<()> {
        match change {
            Arrange::AddPage(name) => Arc::make_mut(&mut self.pages).push(Page { name, ..Page::default() }),
            Arrange::RenamePage(page, name) => self.page_mut(page)?.name = name,
            Arrange::MovePage { from, to } => {
                let page = self.take_page(from)?;
                insert(Arc::make_mut(&mut self.pages), to, page);
            }
            Arrange::RemovePage(page) => drop(self.take_page(page)?),
            Arrange::AddCells { page, index, cells } => {
                self.ensure_room(cells.len())?;
                if self.pages.is_empty() {
                    self.arrange(Arrange::AddPage("Page 1".into()))?;
                }
                let own = &mut self.page_mut(page)?.cells;
                let index = index.min(own.len());
                own.splice(index..index, cells.into_iter().map(|cell| Cell { id: CellId(0), ..cell }));
                self.give_ids();
            }
            Arrange::MoveCell { cell, page, index } => {
                self.page_mut(page)?;
                let cell = self.take_cell(cell)?;
                insert(&mut self.page_mut(page)?.cells, index, cell);
            }
            Arrange::LabelCell { cell, name, color } => {
                let cell = self.cells_mut().find(|own| own.id == cell).context("that cell is gone")?;
                (cell.name, cell.color) = (name, color);
            }
            Arrange::RemoveCell(cell) => drop(self.take_cell(cell)?),
            Arrange::Transition(plugin) => self.transition = plugin,
            Arrange::Replace(pages) => self.pages = pages,
        }
        Ok(())
    }

    pub(super) fn ensure_room(&self, cells: usize) -> Result<()> {
        ensure!(self.cells().count() + cells <= MAX_CELLS, "a set holds at most {MAX_CELLS} cells");
        Ok(())
    }

    /// Gives a fresh id to each cell that has none, or another's.
    pub(super) fn give_ids(&mut self) {
        let taken: HashSet<_> = self.cells().map(|cell| cell.id).chain([CellId(0)]).collect();
        let highest = taken.iter().map(|id| id.0).max().unwrap_or(0);
        let mut fresh = (1..).map(|step| CellId(highest.wrapping_add(step))).filter(|id| !taken.contains(id));
        let mut seen = HashSet::from([CellId(0)]);
        for cell in self.cells_mut().filter(|cell| !seen.insert(cell.id)) {
            cell.id = fresh.next().unwrap_or_default();
        }
    }

    fn page_mut(&mut self, page: usize) -> Result<&mut Page> {
        Arc::make_mut(&mut self.pages).get_mut(page).with_context(|| format!("there is no page {}", page + 1))
    }

    fn take_page(&mut self, page: usize) -> Result<Page> {
        self.page_mut(page)?;
        Ok(Arc::make_mut(&mut self.pages).remove(page))
    }

    fn take_cell(&mut self, id: CellId) -> Result<Cell> {
        let take =
            |page: &mut Page| Some(page.cells.remove(page.cells.iter().position(|cell| cell.id == id)?));
        Arc::make_mut(&mut self.pages).iter_mut().find_map(take).context("that cell is gone")
    }
}
