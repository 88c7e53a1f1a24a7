//! Undo and redo. A step is the look as it was, so undoing resolves to a plain `Replace`.

use std::{collections::HashMap, sync::Arc};

use super::{Arrange, Command, Deck, Edit, Host, Look, Origin, Page, Show};

const MAX_STEPS: usize = 1000;

#[derive(Debug, Default)]
pub struct History {
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// The decks whose latest step is still taking in a gesture.
    open: Vec<Deck>,
}

#[derive(Debug)]
enum Step {
    /// It applies only while the look it was made on is playing, so a launch is never taken back.
    Look {
        owner: Owner,
        look: Arc<Look>,
    },
    Pages(Arc<Vec<Page>>),
}

#[derive(Debug, PartialEq)]
enum Owner {
    Cue(Origin),
    Set(Deck),
}

impl Owner {
    fn of(show: &Show, deck: Deck) -> Self {
        show.cue(deck).map_or(Self::Set(deck), |cue| Self::Cue(cue.origin.clone()))
    }
}

impl History {
    /// Call this before `command` is applied to `show`.
    pub fn note(&mut self, show: &Show, command: &Command) {
        match command {
            Command::Set(address, _) if matches!(address.host(), None | Some(Host::Macro(_))) => {
                self.note_gesture(show, address.deck);
            }
            // A link's depth is dragged, and a name typed, like a value.
            Command::Edit(deck, Edit::SetLinks { .. } | Edit::NameMacro { .. }) => {
                self.note_gesture(show, *deck)
            }
            Command::Edit(deck, _) => {
                self.open.clear();
                self.note_gesture(show, *deck);
                self.open.clear();
            }
            Command::Arrange(_) => self.push(Step::Pages(show.set.pages.clone())),
            Command::Saved { deck, file, .. } => {
                let before = Owner::of(show, *deck);
                for step in self.undo.iter_mut().chain(&mut self.redo) {
                    if let Step::Look { owner, .. } = step
                        && *owner == before
                    {
                        *owner = Owner::Cue(Origin::File(file.clone()));
                    }
                }
            }
            Command::OpenSet { .. } => {
                let outlives_set = |step: &Step| matches!(step, Step::Look { owner: Owner::Cue(origin), .. } if !matches!(origin, Origin::Cell(_)));
                self.undo.retain(outlives_set);
                self.redo.retain(outlives_set);
            }
            Command::Settle => self.open.clear(),
            _ => {}
        }
    }

    /// The command that takes the last edit back. Apply it without noting it.
    pub fn undo(&mut self, show: &Show) -> Option<Command> {
        self.open.clear();
        travel(&mut self.undo, &mut self.redo, show)
    }

    pub fn redo(&mut self, show: &Show) -> Option<Command> {
        self.open.clear();
        travel(&mut self.redo, &mut self.undo, show)
    }

    pub fn can_undo(&self, show: &Show) -> bool {
        self.undo.iter().rev().any(|step| step.applies(show))
    }

    pub fn can_redo(&self, show: &Show) -> bool {
        self.redo.iter().rev().any(|step| step.applies(show))
    }

    fn note_gesture(&mut self, show: &Show, deck: Deck) {
        let owner = Owner::of(show, deck);
        let latest = self.undo.iter().rev().take(self.open.len());
        let under_way =
            latest.into_iter().any(|step| matches!(step, Step::Look { owner: own, .. } if *own == owner));
        if let Some(look) = show.look(deck).filter(|_| !under_way) {
            self.push(Step::Look { owner, look: look.clone() });
            self.open.push(deck);
        }
    }

    fn push(&mut self, step: Step) {
        if self.undo.len() >= MAX_STEPS {
            self.undo.remove(0);
        }
        self.undo.push(step);
        self.redo.clear();
    }
}

/// Takes the latest step that would change something off one stack, and puts its reverse on the other.
fn travel(from: &mut Vec<Step>, to: &mut Vec<Step>, show: &Show) -> Option<Command> {
    loop {
        match from.remove(from.iter().rposition(|step| step.applies(show))?) {
            Step::Look { owner, look } => {
                let deck = deck_of(&owner, show)?;
                let now = show.look(deck)?.clone();
                if now != look {
                    to.push(Step::Look { owner, look: now });
                    return Some(Command::Edit(deck, Edit::Replace(look)));
                }
            }
            Step::Pages(mut pages) => {
                // Edits that went back into a cell since then are not part of this step.
                let current: HashMap<_, _> = show.set.cells().map(|cell| (cell.id, cell)).collect();
                for cell in Arc::make_mut(&mut pages).iter_mut().flat_map(|page| &mut page.cells) {
                    if let Some(now) = current.get(&cell.id) {
                        (cell.look, cell.preset) = (now.look.clone(), now.preset.clone());
                    }
                }
                if pages != show.set.pages {
                    to.push(Step::Pages(show.set.pages.clone()));
                    return Some(Command::Arrange(Arrange::Replace(pages)));
                }
            }
        }
    }
}

fn deck_of(owner: &Owner, show: &Show) -> Option<Deck> {
    match owner {
        Owner::Set(deck) => Some(*deck),
        Owner::Cue(origin) => [Deck::Preview, Deck::Air]
            .into_iter()
            .find(|deck| show.cue(*deck).is_some_and(|cue| cue.origin == *origin)),
    }
}

impl Step {
    fn applies(&self, show: &Show) -> bool {
        match self {
            Self::Look { owner, .. } => deck_of(owner, show).is_some(),
            Self::Pages(_) => true,
        }
    }
}
