//! The plugin browser. It filters only when the search or the catalogue changes.

use std::{collections::BTreeSet, sync::Arc};

use nannou_egui::egui::{Id, Ui};

use super::{Slot, TILE_WIDTH};
use crate::{
    library::plugins::Entry,
    plugin::Role,
    show::Stage,
    thumbnail::Subject,
    ui::{
        Booth, inspector, media,
        settings::Page,
        sheet::Sheet,
        theme,
        widgets::{
            self, Button, Icon, button, menu, text,
            tile::{self, Face, Tile},
        },
    },
};

const ROLES: [(&str, Role); 3] =
    [("Sources", Role::Generator), ("Filters", Role::Filter), ("Transitions", Role::Transition)];

#[derive(Clone, Debug, PartialEq)]
struct Query {
    /// A search looks through every role.
    search: String,
    role: Role,
    category: Option<String>,
}

pub struct Plugins {
    query: Query,
    /// The slot that the role was last picked for.
    slot: Option<Slot>,
    answered: Option<Query>,
    catalogue: Arc<Vec<Entry>>,
    /// Each entry's name, categories, description and credit in lower case.
    words: Vec<String>,
    found: Vec<usize>,
    categories: BTreeSet<String>,
}

impl Default for Plugins {
    fn default() -> Self {
        Self {
            query: Query { search: String::new(), role: Role::Generator, category: None },
            slot: None,
            answered: None,
            catalogue: Arc::default(),
            words: Vec::new(),
            found: Vec::new(),
            categories: BTreeSet::new(),
        }
    }
}

impl Plugins {
    pub fn show(&mut self, ui: &mut Ui, booth: &mut Booth) {
        if let Some(slot) = booth.slot {
            if self.slot != booth.slot {
                let role = if slot == Slot::Filter { Role::Filter } else { Role::Generator };
                self.query = Query { search: String::new(), role, category: None };
            }
            banner(ui, booth, slot);
        }
        self.slot = booth.slot;
        let entered = self.controls(ui, booth);
        self.answer(booth);
        if let Some(first) = self.found.first().filter(|_| entered) {
            pick(booth, &self.catalogue[*first]);
            self.query.search.clear();
        }
        if self.found.is_empty() {
            text::hint(ui, "No plugin matches.");
        }
        tile::grid(ui, "plugins", self.found.len(), TILE_WIDTH, |ui, index, rect| {
            let entry = &self.catalogue[self.found[index]];
            let face = match &entry.error {
                Some(error) => Face::Broken(error.to_string()),
                None => booth
                    .faces
                    .of(Subject::Plugin { reference: entry.reference.clone(), version: entry.version }),
            };
            let outline = (entry.reference == booth.show().set.transition).then_some(theme::ACCENT);
            let tile = Tile { name: &entry.name, face, outline, ..Tile::default() };
            let response = tile.show(ui, Id::new(("plugin", &entry.reference)), rect);
            widgets::help(&response, || about(entry, &tile.face));
            if response.clicked() {
                pick(booth, entry);
            }
            if entry.role != Role::Transition {
                menu::context_menu(&response, 190.0, |ui| {
                    let slots = [
                        ("As a new layer", Slot::Layer),
                        ("As this layer's source", Slot::Source),
                        ("At the end of the chain", Slot::Filter),
                    ];
                    if let Some((_, slot)) = slots.into_iter().find(|(label, _)| menu::item(ui, label)) {
                        booth.slot = booth.slot.map(|_| slot);
                        booth.place(Stage::new(&entry.reference), entry.role, slot);
                    }
                });
            }
        });
    }

    /// Tells whether Enter ended a search.
    fn controls(&mut self, ui: &mut Ui, booth: &mut Booth) -> bool {
        let query = &mut self.query;
        let search = ui.horizontal(|ui| {
            let width = ui.available_width() - theme::ROW - theme::GAP;
            let search = text::field(ui, Id::new("plugin search"), &mut query.search, "Search", width);
            if Button::icon(Icon::FOLDER).show(ui).on_hover_text("Plugin folders").clicked() {
                booth.sheet = Some(Sheet::Settings(Page::Library));
            }
            search
        });
        let chosen =
            ROLES.iter().position(|(_, role)| *role == query.role).filter(|_| query.search.is_empty());
        if let (_, Some(index)) =
            button::segments(ui, &ROLES.map(|(label, _)| label), chosen, ui.available_width())
        {
            *query = Query { search: String::new(), role: ROLES[index].1, category: None };
        }
        ui.horizontal(|ui| {
            if query.role == Role::Generator {
                let place = |booth: &mut Booth, medium| {
                    booth.place(Stage::playing(medium), Role::Generator, Slot::Layer)
                };
                let add = Button::new("Media").with(Icon::ADD).show(ui);
                widgets::help(&add, || "An image, a video, text, a camera or a stream".into());
                media::menu(&add, booth, place, |_, _| {});
            }
            let named = self.categories.iter().map(|category| (category.clone(), Some(category.clone())));
            menu::choose(
                ui,
                "",
                &mut query.category,
                [("All categories".into(), None)].into_iter().chain(named),
            );
        });
        ui.add_space(2.0);
        let enter = ui.input(|input| input.key_pressed(nannou_egui::egui::Key::Enter));
        search.inner.lost_focus() && enter && !query.search.is_empty()
    }

    fn answer(&mut self, booth: &mut Booth) {
        let catalogue = booth.live.plugins().catalogue();
        if !Arc::ptr_eq(&catalogue, &self.catalogue) {
            let words = |e: &Entry| {
                format!("{} {} {} {}", e.name, e.categories.join(" "), e.description, e.credit).to_lowercase()
            };
            self.words = catalogue.iter().map(words).collect();
            (self.catalogue, self.answered) = (catalogue, None);
            booth.faces.forgive();
        }
        if self.answered.as_ref() == Some(&self.query) {
            return;
        }
        let Query { search, role, category } = &self.query;
        let search = search.trim().to_lowercase();
        let sought = |index: &usize| match search.is_empty() {
            true => self.catalogue[*index].role == *role,
            false => search.split_whitespace().all(|word| self.words[*index].contains(word)),
        };
        self.found = (0..self.catalogue.len()).filter(sought).collect();
        self.categories =
            self.found.iter().flat_map(|index| &self.catalogue[*index].categories).cloned().collect();
        self.found.retain(|index| {
            category.as_ref().is_none_or(|own| self.catalogue[*index].categories.contains(own))
        });
        // A match in the name comes before one in the description, and an early one before a late one.
        self.found.sort_by_cached_key(|index| {
            self.catalogue[*index].name.to_lowercase().find(&search).unwrap_or(usize::MAX)
        });
        self.answered = Some(self.query.clone());
    }
}

fn pick(booth: &mut Booth, entry: &Entry) {
    let usual = if entry.role == Role::Generator { Slot::Source } else { Slot::Filter };
    booth.place(Stage::new(&entry.reference), entry.role, usual);
}

fn banner(ui: &mut Ui, booth: &mut Booth, slot: Slot) {
    let wanted = match slot {
        Slot::Layer => "a layer",
        Slot::Source => "a new source",
        Slot::Filter => "a filter",
    };
    let label = format!("Pick {wanted} for {}", inspector::deck_name(booth.deck));
    let button = Button::new(&label).with(Icon::CLOSE).lit(true).width(ui.available_width());
    if button.show(ui).on_hover_text("Cancel").clicked() {
        booth.slot = None;
    }
}

fn about(entry: &Entry, face: &Face) -> String {
    let credit = if entry.credit.is_empty() { String::new() } else { format!("Credit: {}", entry.credit) };
    let file = entry.path.as_ref().map_or(String::new(), |path| path.display().to_string());
    let last = if let Face::Broken(cause) = face { cause } else { &file };
    let lines = [&entry.name, &entry.description, &entry.categories.join(", "), &credit, last];
    lines.into_iter().filter(|line| !line.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n")
}
