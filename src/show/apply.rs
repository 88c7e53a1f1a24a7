//! What each command does to the show.

use std::{mem, path::Path, sync::Arc};

use anyhow::{Context, Result};

use super::{Address, Arrange, BYPASS, Command, Cue, Deck, Desk, Host, Origin, Pending, Quantize, Set, Show};
use crate::{
    file,
    param::{Blend, Kind, Value},
};

/// What a command sets off that the document does not hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    /// A plugin's event, a pad or a reset.
    Fired(Address),
    /// The crossfader reached its far end: air and preview changed places.
    Swapped,
    /// Another look is in the preview.
    Previewed,
}

impl Desk {
    /// A control that does not exist just now is passed over: a knob may outlast its stage.
    pub fn apply(&mut self, command: Command) -> Result<Option<Happening>> {
        let show = &mut self.show;
        match command {
            Command::Set(address, value) => {
                return Ok(self
                    .resolve(address, value)
                    .and_then(|(address, value)| self.play(address, value)));
            }
            Command::Grab | Command::Settle => {}
            Command::Edit(deck, edit) => {
                show.look_mut(deck).context("the preview is empty")?.edit(edit, deck)?
            }
            Command::Arrange(change) => show.arrange(change)?,
            Command::Launch(cue) => show.queue(cue),
            Command::Preview(cue) => {
                let leaving = show.preview.take();
                leaving.into_iter().for_each(|cue| show.keep(cue));
                show.preview = cue.map(|cue| match cue.origin == show.air.origin {
                    true => cue.copy(),
                    false => show.with_kept_edits(cue),
                });
                show.crossfader.return_to_air();
                return Ok(Some(Happening::Previewed));
            }
            Command::Saved { deck, file, look } => {
                let cue = show.cue_mut(deck).context("the preview is empty")?;
                (cue.name, cue.origin, cue.saved) = (file::name_of(&file), Origin::File(file), look);
            }
            Command::Renamed { from, to } => show
                .cues_of(&from)
                .for_each(|cue| (cue.name, cue.origin) = (file::name_of(&to), Origin::File(to.clone()))),
            Command::Deleted(file) => {
                show.cues_of(&file).for_each(|cue| cue.origin = Origin::Unsaved(cue.name.clone()))
            }
            Command::DropDraft(origin) => {
                Arc::make_mut(&mut show.drafts).retain(|draft| draft.origin != origin)
            }
            Command::OpenSet { set, file } => {
                show.leave_cells(|_| true);
                (show.set, show.set_file, show.set_edited, show.page) = (set, file, false, 0);
            }
            Command::SavedSet { set, file } => show.saved_set(set, file),
            Command::Select(deck, id) => show.selected = Some((deck, id)),
            Command::Resize(size) => show.canvas = size,
        }
        Ok(None)
    }

    fn play(&mut self, address: Address, value: Value) -> Option<Happening> {
        let is_event = self.control(&address)?.param.kind == Kind::Event;
        match address.host() {
            _ if is_event && !value.is_on() => None,
            Some(Host::Pad(_) | Host::Reset) => Some(Happening::Fired(address)),
            Some(Host::Preview) => {
                let cell = self.show.cells().get(value.number()? as usize - 1)?;
                self.apply(Command::Preview(Some(cell.cue()))).ok()?
            }
            Some(host) => self.show.play_host(host, address.deck, value),
            None if is_event => Some(Happening::Fired(address)),
            None => {
                let look = self.show.look_mut(address.deck)?;
                match (look.layer_mut(&address.node), &*address.param) {
                    (Some(layer), "opacity") => layer.opacity = value.number()?,
                    (Some(layer), "blend") => layer.blend = *Blend::ALL.get(value.number()? as usize)?,
                    (Some(layer), "mute") => layer.mute = value.is_on(),
                    (Some(layer), _) => layer.solo = value.is_on(),
                    (None, BYPASS) => look.stage_mut(&address.node)?.bypass = value.is_on(),
                    (None, param) => look.stage_mut(&address.node)?.set_value(param, value),
                }
                None
            }
        }
    }
}

impl Show {
    /// Puts the pending look on air, and gives the one that left.
    pub fn launch_pending(&mut self) -> Option<Cue> {
        let cue = self.pending.take()?.cue;
        let leaving = self.air.clone();
        self.keep(leaving.clone());
        // A look that is taken from the preview moves, with its edits, and is not copied.
        self.air = match self.preview.take_if(|preview| preview.origin == cue.origin) {
            Some(preview) => {
                self.crossfader.return_to_air();
                preview
            }
            None => self.with_kept_edits(cue),
        };
        Some(leaving)
    }

    /// Makes the cell at this place on the page the pending look.
    fn queue_cell(&mut self, index: usize) {
        if let Some(cell) = self.cells().get(index) {
            self.queue(cell.cue());
        }
    }

    /// The place on the page that lies `steps` after the pending look or the one on air.
    pub fn cell_after(&self, steps: isize) -> Option<usize> {
        let current = self.position_on_page(self.pending.as_ref().map_or(&self.air, |pending| &pending.cue));
        let next = current.map_or(steps.min(1) - isize::from(steps > 0), |index| index as isize + steps);
        next.checked_rem_euclid(self.cells().len() as isize).map(|index| index as usize)
    }

    fn cues_of(&mut self, file: &Path) -> impl Iterator<Item = &mut Cue> {
        let cues = Arc::make_mut(&mut self.drafts).iter_mut().chain(&mut self.preview).chain([&mut self.air]);
        cues.filter(move |cue| matches!(&cue.origin, Origin::File(own) if own == file))
    }

    fn queue(&mut self, cue: Cue) {
        let quantize = if matches!(cue.origin, Origin::Cell(_)) { self.set.quantize } else { Quantize::Now };
        self.pending = Some(Pending { cue, quantize, by_autopilot: false });
    }

    fn play_host(&mut self, host: Host, deck: Deck, value: Value) -> Option<Happening> {
        let (number, on) = (value.number()?, value.is_on());
        match host {
            Host::Brightness => self.master.brightness = number,
            Host::Speed => self.master.speed = number,
            Host::Freeze => self.master.freeze = on,
            Host::Blackout => self.master.blackout = on,
            Host::Pause => self.master.paused = on,
            Host::Punch(index) => self.master.punches[index] = on,
            Host::Lock => self.locked = on,
            Host::Macro(index) => self.look_mut(deck)?.macro_mut(index).value = number,
            Host::Cell(index) => self.queue_cell(index),
            Host::Launch => self.queue_cell(number as usize - 1),
            Host::Next => self.queue_cell(self.cell_after(1)?),
            Host::Previous => self.queue_cell(self.cell_after(-1)?),
            Host::Page => self.page = (number as usize).min(self.set.pages.len()).saturating_sub(1),
            Host::Quantize => self.set_mut().quantize = *Quantize::ALL.get(number as usize)?,
            Host::Seconds => self.set_mut().seconds = number,
            Host::Autopilot => {
                self.set_mut().autopilot.on = on;
                self.pending.take_if(|pending| pending.by_autopilot && !on);
            }
            Host::Select => {
                self.selected = Some((Deck::Air, self.air.look.stages().nth(number as usize - 1)?.id.clone()))
            }
            Host::Bars => self.set_mut().autopilot.bars = number as u32,
            Host::Shuffle => self.set_mut().autopilot.shuffle = on,
            Host::Take => {
                self.pending = Some(Pending {
                    cue: self.preview.clone()?,
                    quantize: self.set.quantize,
                    by_autopilot: false,
                })
            }
            Host::Crossfader => return self.crossfade(number),
            // The rest steer the clock, the recorder and the history, which stand outside the document.
            _ => {}
        }
        None
    }

    fn crossfade(&mut self, position: f64) -> Option<Happening> {
        let preview = self.preview.as_mut()?;
        self.crossfader.position = position;
        (self.crossfader.mix() >= 1.0).then(|| {
            mem::swap(&mut self.air, preview);
            self.crossfader.reversed ^= true;
            Happening::Swapped
        })
    }

    fn arrange(&mut self, change: Arrange) -> Result<()> {
        self.set_mut().arrange(change)?;
        self.page = self.page.min(self.set.pages.len().saturating_sub(1));
        let set = self.set.clone();
        self.leave_cells(|cell| set.cell(cell).is_none());
        for cue in self.preview.iter_mut().chain([&mut self.air]) {
            if let Some(cell) = set.cells().find(|cell| cue.origin == Origin::Cell(cell.id)) {
                cue.name.clone_from(&cell.name);
            }
        }
        Ok(())
    }

    /// Looks whose cell is gone play on, and no longer answer to an id that another cell may get.
    fn leave_cells(&mut self, gone: impl Fn(super::CellId) -> bool) {
        let pending = self.pending.iter_mut().map(|pending| &mut pending.cue);
        for cue in pending.chain(&mut self.preview).chain([&mut self.air]) {
            if matches!(cue.origin, Origin::Cell(cell) if gone(cell)) {
                cue.origin = Origin::Unsaved(cue.name.clone());
            }
        }
    }

    fn saved_set(&mut self, saved: Arc<Set>, file: std::path::PathBuf) {
        self.set = Arc::new(self.set_with_edits());
        // The performer may have played on while the file was written.
        self.set_edited = self.set != saved;
        self.set_file = Some(file);
        for cue in
            self.preview.iter_mut().chain([&mut self.air]).filter(|cue| matches!(cue.origin, Origin::Cell(_)))
        {
            cue.saved = cue.look.clone();
        }
    }

    /// Keeps the edits of a look that leaves its deck: in its cell, or else as a draft.
    pub fn keep(&mut self, cue: Cue) {
        if !cue.is_edited() || matches!(cue.origin, Origin::Cell(_)) && self.set_mut().keep_edits(&cue) {
            return;
        }
        let drafts = Arc::make_mut(&mut self.drafts);
        if let Some(older) = drafts.iter().position(|draft| draft.origin == cue.origin) {
            // Two sets of edits to one preset are both the performer's work.
            let name = file::free_name(&cue.name, |name| drafts.iter().any(|draft| draft.name == name));
            (drafts[older].origin, drafts[older].name) = (Origin::Unsaved(name.clone()), name);
        }
        drafts.push(cue);
    }

    /// A look as it was left, unless its file has changed since.
    pub fn with_kept_edits(&mut self, cue: Cue) -> Cue {
        if let Origin::Cell(id) = cue.origin {
            return self.set.cell(id).map_or(cue, super::Cell::cue);
        }
        match self.drafts.iter().position(|draft| draft.origin == cue.origin && draft.saved == cue.saved) {
            Some(index) => Arc::make_mut(&mut self.drafts).remove(index),
            None => cue,
        }
    }
}
