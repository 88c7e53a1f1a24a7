//! The preset browser, with the drafts and the bin.

use nannou_egui::egui::{CursorIcon, Id, Rect, Response, Ui};

use super::TILE_WIDTH;
use crate::{
    library::presets::{self, Entry, Shelf},
    show::{Cell, Command, Cue, Deck, Origin},
    thumbnail::{SameLook, Subject},
    ui::{
        Booth,
        question::Question,
        theme,
        widgets::{
            self, Button, menu, text,
            tile::{self, Face, Tile},
        },
    },
};

const VIEW_WIDTH: f32 = 88.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum View {
    #[default]
    All,
    Mine,
    Drafts,
    Deleted,
}

#[derive(Default)]
pub struct Presets {
    search: String,
    view: View,
}

impl Presets {
    pub fn show(&mut self, ui: &mut Ui, booth: &mut Booth) {
        ui.horizontal(|ui| {
            text::field(
                ui,
                Id::new("preset search"),
                &mut self.search,
                "Search",
                ui.available_width() - VIEW_WIDTH,
            );
            let views = [View::All, View::Mine, View::Drafts, View::Deleted];
            menu::choose(ui, "", &mut self.view, views.map(|view| (format!("{view:?}"), view)));
        });
        ui.add_space(2.0);
        match self.view {
            View::All | View::Mine => self.saved(ui, booth),
            View::Drafts => self.drafts(ui, booth),
            View::Deleted => self.deleted(ui, booth),
        }
    }

    fn saved(&self, ui: &mut Ui, booth: &mut Booth) {
        let (shelves, status) = (booth.listing.shelves.clone(), booth.status.clone());
        let show = &status.desk.show;
        let listed = |entry: &Entry| {
            (self.view == View::All || matches!(entry.origin, Origin::File(_)))
                && text::matches(&self.search, &entry.name)
        };
        let found: Vec<_> =
            shelves.presets.iter().enumerate().filter(|(_, (entry, _))| listed(entry)).collect();
        if found.is_empty() && !shelves.presets.is_empty() {
            text::hint(
                ui,
                if self.search.is_empty() {
                    "The looks that you save are kept here."
                } else {
                    "No preset has that name."
                },
            );
        }
        tile::grid(ui, "presets", found.len(), TILE_WIDTH, |ui, index, rect| {
            let (place, (entry, modified)) = found[index];
            let mut cues = show.preview.iter().chain([&show.air]).chain(show.drafts.iter());
            let tile = Tile {
                name: &entry.name,
                face: booth.faces.of(Subject::Preset { origin: entry.origin.clone(), modified: *modified }),
                key: (place < 9 && show.cells().is_empty()).then_some(place + 1),
                outline: booth.outline(&entry.origin),
                color: None,
                unsaved: cues.any(|cue| cue.origin == entry.origin && cue.is_edited()),
            };
            let response = explained(ui, &tile, Id::new(&entry.origin), rect);
            if response.clicked() {
                booth.open_preset(entry.origin.clone(), booth.landing());
            } else if widgets::is_carried(&response) {
                ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
                booth.carried = Some(entry.origin.clone());
            }
            menu::context_menu(&response, 170.0, |ui| preset_menu(ui, booth, entry));
        });
    }

    fn drafts(&self, ui: &mut Ui, booth: &mut Booth) {
        text::hint(ui, "A look that leaves with unsaved edits waits here, even over a restart.");
        let drafts = booth.show().drafts.clone();
        let found: Vec<&Cue> =
            drafts.iter().rev().filter(|draft| text::matches(&self.search, &draft.name)).collect();
        tile::grid(ui, "drafts", found.len(), TILE_WIDTH, |ui, index, rect| {
            let draft = found[index];
            let face = booth.faces.of(Subject::Look(SameLook(draft.look.clone())));
            let tile = Tile { name: &draft.name, face, unsaved: true, ..Tile::default() };
            let response = explained(ui, &tile, Id::new(&draft.origin), rect);
            if response.clicked() {
                booth.bring(draft.clone(), booth.landing());
            }
            menu::context_menu(&response, 170.0, |ui| {
                if menu::item(ui, "Add to the set") {
                    booth.add_cells(vec![Cell::new(&draft.name, draft.look.clone())]);
                }
                if menu::item_if(ui, !booth.show().locked, "Discard…") {
                    let (title, origin) =
                        (format!("Discard the edits to \"{}\"?", draft.name), draft.origin.clone());
                    let discard = |booth: &mut Booth| booth.send(Command::DropDraft(origin));
                    booth.question =
                        Some(Question::confirm(&title, "They cannot be brought back.", "Discard", discard));
                }
            });
        });
    }

    fn deleted(&self, ui: &mut Ui, booth: &mut Booth) {
        text::hint(ui, "Deleted presets stay here until you restore them.");
        let shelves = booth.listing.shelves.clone();
        widgets::scroll(ui, "deleted", |ui| {
            for deleted in shelves.deleted.iter().filter(|deleted| text::matches(&self.search, &deleted.name))
            {
                ui.horizontal(|ui| {
                    text::label(ui, &deleted.name, theme::BODY, theme::TEXT, ui.available_width() - 80.0);
                    if widgets::from_right(ui, |ui| Button::new("Restore").show(ui)).clicked() {
                        let deleted = deleted.clone();
                        booth.on_disk(move |folders| Shelf::presets(folders).restore(&deleted), |_, _| {});
                    }
                });
            }
        });
    }
}

fn explained(ui: &Ui, tile: &Tile, id: Id, rect: Rect) -> Response {
    let response = tile.show(ui, id, rect);
    widgets::help(&response, || match &tile.face {
        Face::Broken(cause) => cause.clone(),
        _ => format!("{}\nRight-click for more", tile.name),
    });
    response
}

fn preset_menu(ui: &mut Ui, booth: &mut Booth, entry: &Entry) {
    let origin = entry.origin.clone();
    for (label, deck) in [("Put on air", Deck::Air), ("Preview", Deck::Preview)] {
        if menu::item(ui, label) {
            booth.open_preset(origin.clone(), deck);
        }
    }
    if menu::item(ui, "Add to the set") {
        booth.add_preset_to_set(origin.clone());
    }
    ui.separator();
    if menu::item(ui, "Duplicate") {
        booth.on_disk(move |folders| Shelf::presets(folders).duplicate(&origin), |_, _| {});
    }
    let file = if let Origin::File(file) = &entry.origin { Some(file) } else { None };
    if let (true, Some(from)) = (menu::item_if(ui, file.is_some(), "Rename…"), file.cloned()) {
        booth.question = Some(Question::text("Rename the preset", &entry.name, "Rename", |booth, name| {
            booth.on_disk(
                move |folders| {
                    Shelf::presets(folders).rename(&from, &name).map(|to| Command::Renamed { from, to })
                },
                Booth::send,
            );
        }));
    }
    if let (true, Some(file)) =
        (menu::item_if(ui, file.is_some() && !booth.show().locked, "Delete"), file.cloned())
    {
        booth.on_disk(
            move |folders| Shelf::presets(folders).delete(&file).map(|deleted| (deleted, file)),
            |booth, (deleted, file)| {
                booth.send(Command::Deleted(file));
                booth.inform(format!("Deleted {}. Restore it from Presets, under Deleted.", deleted.name))
            },
        );
    }
}

impl Booth {
    pub(in crate::ui) fn add_preset_to_set(&mut self, origin: Origin) {
        self.on_disk(
            move |_| presets::open_preset(&origin),
            |booth, loaded| {
                let cue = booth.unwrap_loaded(loaded);
                booth.add_cells(vec![Cell::new(cue.name, cue.look)]);
            },
        );
    }

    /// The colour that tells where a look is: waiting for its beat, on air, or in the preview.
    pub(in crate::ui) fn outline(&self, origin: &Origin) -> Option<nannou_egui::egui::Color32> {
        let show = self.show();
        let places = [
            (show.pending.as_ref().map(|pending| &pending.cue), theme::WARNING),
            (Some(&show.air), theme::ACCENT),
            (show.preview.as_ref(), theme::TEXT),
        ];
        places
            .into_iter()
            .find(|(cue, _)| cue.is_some_and(|cue| cue.origin == *origin))
            .map(|(_, color)| color)
    }
}
