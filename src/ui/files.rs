//! Opening and saving presets and sets, and what becomes of a dropped file.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result};

use super::{Booth, Projector, browser::Slot, question::Question, sheet::Sheet};
use crate::{
    file::{self, Folders, json::Loaded},
    journal::{self, Journal},
    library::{
        presets::{self, Deleted, Entry, Shelf, Taken},
        source::{self, Source},
    },
    live::keep_unsaved_set,
    plugin::Role,
    show::{Arrange, Cell, Command, Cue, Deck, Look, Origin, Set, Stage, preset},
    thumbnail,
};

/// How soon a file that another program puts on a shelf shows.
const RESCAN: Duration = Duration::from_secs(2);
const UNTITLED: &str = "untitled";

#[derive(Default, PartialEq)]
pub struct Shelves {
    pub presets: Vec<(Entry, Option<SystemTime>)>,
    pub deleted: Vec<Deleted>,
    pub sets: Vec<Entry>,
}

#[derive(Default)]
pub struct Listing {
    pub shelves: Arc<Shelves>,
    scanning: bool,
    scanned: Option<Instant>,
}

impl Shelves {
    fn read(folders: &Folders) -> Self {
        let shelf = Shelf::presets(folders);
        let dated = |entry: Entry| {
            let modified =
                if let Origin::File(path) = &entry.origin { thumbnail::modified(path) } else { None };
            (entry, modified)
        };
        let presets = shelf.list().into_iter().map(dated).collect();
        Self { presets, deleted: shelf.deleted(), sets: Shelf::sets(folders).list() }
    }
}

impl Booth {
    pub(super) fn keep_listing_fresh(&mut self) {
        if !self.listing.scanning && self.listing.scanned.is_none_or(|at| at.elapsed() > RESCAN) {
            (self.listing.scanning, self.listing.scanned) = (true, Some(Instant::now()));
            let folders = self.live.folders().clone();
            self.errands.in_turn(
                move || Shelves::read(&folders),
                |booth, shelves| {
                    booth.listing.scanning = false;
                    if *booth.listing.shelves != shelves {
                        booth.listing.shelves = Arc::new(shelves);
                    }
                },
            );
        }
    }

    /// Does disk work in turn. A failure is told, and changes nothing.
    pub(super) fn on_disk<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Folders) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Booth, T) + Send + 'static,
    ) {
        let folders = self.live.folders().clone();
        self.errands.in_turn(
            move || work(&folders),
            |booth, result| {
                booth.listing.scanned = None;
                match result {
                    Ok(done) => then(booth, done),
                    Err(error) => booth.fail(error),
                }
            },
        );
    }

    /// Opens a file dialog, and goes on if something was picked.
    pub(super) fn pick<T: Send + 'static>(
        &mut self,
        dialog: impl FnOnce() -> Option<T> + Send + 'static,
        then: impl FnOnce(&mut Booth, T) + Send + 'static,
    ) {
        // A dialog that cannot open gives the same answer as one that was cancelled, only sooner.
        const QUICKER_THAN_A_HAND: Duration = Duration::from_millis(300);
        let began = Instant::now();
        self.errands.aside(
            move || (dialog(), began.elapsed()),
            |booth, answer| match answer {
                (Some(picked), _) => then(booth, picked),
                (None, took) if took < QUICKER_THAN_A_HAND => booth
                    .warn("no file dialog opened; install xdg-desktop-portal or zenity, or drop the file on this window"),
                (None, _) => {}
            },
        );
    }

    pub(super) fn unwrap_loaded<T>(&mut self, loaded: Loaded<T>) -> T {
        loaded.notices.into_iter().for_each(|notice| self.log.add(notice));
        loaded.content
    }

    /// Where a click in the browser or a dropped file goes: off air while there is an audience.
    pub(super) fn landing(&self) -> Deck {
        if self.projector == Projector::Closed { self.cue_deck() } else { Deck::Preview }
    }

    pub(super) fn bring(&mut self, cue: Cue, deck: Deck) {
        (self.deck, self.layer, self.slot) = (deck, None, None);
        self.send(if deck == Deck::Preview { Command::Preview(Some(cue)) } else { Command::Launch(cue) });
    }

    pub(super) fn open_preset(&mut self, origin: Origin, deck: Deck) {
        self.on_disk(
            move |_| presets::open_preset(&origin),
            move |booth, loaded| {
                let cue = booth.unwrap_loaded(loaded);
                booth.bring(cue, deck);
            },
        );
    }

    pub(super) fn recall_preset(&mut self, index: usize) {
        let live = self.live.clone();
        // The launch does not wait for a frame of the panels, which may be minimised.
        let launch = move |folders: &Folders| {
            let Some(entry) = Shelf::presets(folders).list().into_iter().nth(index) else { return Ok(None) };
            let loaded = presets::open_preset(&entry.origin)?;
            live.send(Command::Launch(loaded.content.clone()));
            Ok(Some(loaded))
        };
        self.on_disk(launch, |booth, loaded| drop(loaded.map(|loaded| booth.unwrap_loaded(loaded))));
    }

    pub(super) fn new_look(&mut self) {
        let origin = Origin::Unsaved(jiff::Timestamp::now().to_string());
        self.bring(Cue::new(UNTITLED, origin, Look::default()), self.landing());
        self.browse_for(Slot::Layer);
    }

    pub(super) fn add_cells(&mut self, cells: Vec<Cell>) {
        self.send(Command::Arrange(Arrange::AddCells { page: self.show().page, index: usize::MAX, cells }));
    }

    pub(super) fn add_look_to_set(&mut self) {
        if let Some(cue) = self.show().cue(self.cue_deck()) {
            let source = cue.look.stages().next().filter(|_| cue.name == UNTITLED);
            let name = source.map_or_else(|| cue.name.clone(), Stage::plugin_name);
            let name =
                file::free_name(&name, |name| self.show().cells().iter().any(|cell| cell.name == name));
            self.add_cells(vec![Cell::new(&name, cue.look.clone())]);
            self.inform(format!("Added {name} to the set"));
        }
    }

    /// A set brings its own overlay, master chain and autopilot, so before an audience this asks first.
    pub(super) fn open_set(&mut self, set: Arc<Set>, file: Option<PathBuf>) {
        let open = |booth: &mut Booth| booth.replace_set(Command::OpenSet { set, file });
        if self.projector == Projector::Closed {
            return open(self);
        }
        if self.question.is_some() {
            return self.warn("answer the open question first, and then open the set again");
        }
        let detail = "The projector is open. The overlay, the master chain and autopilot change at once.";
        self.question = Some(Question::confirm("Change the set?", detail, "Change", open));
    }

    /// Unsaved changes reach the disk first, or the set stays.
    fn replace_set(&mut self, open: Command) {
        let show = self.show().clone();
        if show.locked || !show.set_is_unsaved() {
            return self.send(open);
        }
        let written = show.set.clone();
        self.on_disk(
            move |folders| {
                keep_unsaved_set(&show, folders).context("this set has unsaved changes, so it stays open")
            },
            move |booth, notice| {
                booth.log.add(notice);
                if booth.show().set == written { booth.send(open) } else { booth.replace_set(open) }
            },
        );
    }

    pub(super) fn pick_files(&mut self) {
        self.pick(|| rfd::FileDialog::new().pick_files(), Self::open_files);
    }

    /// One file is opened. Several, or a folder, become cells.
    pub(super) fn open_files(&mut self, mut paths: Vec<PathBuf>) {
        for journal in paths.extract_if(.., |path| file::has_extension(path, &[journal::EXTENSION])) {
            self.on_disk(
                move |_| Journal::open(&journal).map(|_| journal),
                |booth, journal| {
                    booth.opened_journals.push(journal.clone());
                    (booth.sheet, booth.wanted_journal) = (Some(Sheet::PastSets), Some(journal));
                    super::past::relist(booth);
                },
            );
        }
        let library = self.live.plugins().plugins();
        let open = move || paths.iter().map(|path| source::open_path(path, &library)).collect::<Vec<_>>();
        self.errands.aside(open, |booth, opened| {
            let (alone, mut cells) = (opened.len() == 1, Vec::new());
            for opened in opened {
                match opened.map(|loaded| booth.unwrap_loaded(loaded)) {
                    Err(error) => booth.fail(error),
                    Ok(Source::Set { set, file }) => booth.open_set(set, file),
                    Ok(Source::Preset(cue)) if alone => booth.bring(cue, booth.landing()),
                    Ok(Source::Preset(cue)) => cells.push(Cell::new(cue.name, cue.look)),
                    Ok(Source::Stage { stage, role, .. }) if alone => {
                        let slot = if role == Role::Generator { Slot::Layer } else { Slot::Filter };
                        booth.place(*stage, role, slot);
                    }
                    Ok(Source::Stage { name, stage, .. }) => {
                        cells.push(Cell::new(name, Look::of(vec![*stage])))
                    }
                    Ok(Source::Cells(more)) if more.is_empty() => {
                        booth.warn("that folder holds no clip, shader or preset")
                    }
                    Ok(Source::Cells(more)) => cells.extend(more),
                }
            }
            if !cells.is_empty() {
                // They belong in a set that came with them, which may be waiting for the disk.
                booth.errands.in_turn(|| cells, Self::add_cells);
            }
        });
    }

    /// Saves whatever holds the deck that is being edited: its preset, or the set.
    pub(super) fn save(&mut self) {
        match self.show().cue(self.deck).cloned() {
            None | Some(Cue { origin: Origin::Cell(_), .. }) => self.save_set(),
            Some(ref cue @ Cue { origin: Origin::File(ref file), .. }) => {
                self.write(Work::Look(cue.clone()), file.clone())
            }
            Some(_) => self.save_as(),
        }
    }

    pub(super) fn save_as(&mut self) {
        if let Some(cue) = self.show().cue(self.cue_deck()).cloned() {
            self.ask_name("Save the look as", &cue.name.clone(), Work::Look(cue));
        }
    }

    pub(super) fn save_set(&mut self) {
        match self.show().set_file.clone() {
            Some(file) => self.write(Work::Set(self.show().set_with_edits().into()), file),
            None => self.save_set_as(),
        }
    }

    pub(super) fn save_set_as(&mut self) {
        let name = self.show().set_file.as_deref().map_or_else(|| "my set".into(), file::name_of);
        self.ask_name("Save the set as", &name, Work::Set(self.show().set_with_edits().into()));
    }

    fn ask_name(&mut self, title: &str, name: &str, work: Work) {
        self.question =
            Some(Question::text(title, name, "Save", |booth, name| booth.write_named(work, name, false)));
    }

    fn write_named(&mut self, work: Work, name: String, replace: bool) {
        let attempt = move |folders: &Folders| {
            let shelf = if let Work::Set(_) = work { Shelf::sets(folders) } else { Shelf::presets(folders) };
            let file = match shelf.path_for(&name, replace) {
                Err(error) if error.is::<Taken>() => return Ok((work, Err(name))),
                file => file?,
            };
            work.write(&file).map(|()| (work, Ok(file)))
        };
        self.on_disk(attempt, |booth, (work, written)| match written {
            Ok(file) => booth.saved(work, file),
            Err(name) => {
                let title = format!("Replace \"{name}\"?");
                let replace = |booth: &mut Booth| booth.write_named(work, name, true);
                booth.question =
                    Some(Question::confirm(&title, "That name is in use already.", "Replace", replace));
            }
        });
    }

    fn write(&mut self, work: Work, file: PathBuf) {
        self.on_disk(
            move |_| work.write(&file).map(|()| (work, file)),
            |booth, (work, file)| booth.saved(work, file),
        );
    }

    fn saved(&mut self, work: Work, file: PathBuf) {
        self.inform(format!("Saved {}", file::name_of(&file)));
        match work {
            Work::Set(set) => self.send(Command::SavedSet { set, file }),
            Work::Look(Cue { origin, look, .. }) => {
                // Another look may have been launched meanwhile, and that one is not in the file.
                let holds_it = |deck: &Deck| self.show().cue(*deck).is_some_and(|cue| cue.origin == origin);
                if let Some(deck) = [self.cue_deck(), Deck::Air, Deck::Preview].into_iter().find(holds_it) {
                    self.send(Command::Saved { deck, file, look });
                }
            }
        }
    }
}

/// What is being saved, as it was when the performer asked.
enum Work {
    Look(Cue),
    Set(Arc<Set>),
}

impl Work {
    fn write(&self, file: &Path) -> Result<()> {
        match self {
            Self::Look(cue) => preset::write_preset(file, &cue.look),
            Self::Set(set) => preset::write_set(file, set),
        }
    }
}
