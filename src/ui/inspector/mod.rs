//! The look that is being edited: its deck, its layers, and the chain of the selected layer.

mod image;
mod layers;
mod links;
mod stage;

use nannou_egui::egui::{self, Id};

use super::{
    Booth, Screen,
    browser::Slot,
    theme,
    widgets::{self, Button, Icon, Reorder, text},
};
use crate::show::{Command, Deck, Edit, Layer, Look};

const WIDTH: f32 = 340.0;

pub fn deck_name(deck: Deck) -> &'static str {
    match deck {
        Deck::Air => "Air",
        Deck::Preview => "Preview",
        Deck::Overlay => "Overlay",
        Deck::Master => "Master",
        Deck::Punch => "Punch",
    }
}

fn purpose(deck: Deck) -> &'static str {
    match deck {
        Deck::Air => "This look is empty. Add a layer, or pick a preset.",
        Deck::Preview => "The next look waits here, off air. Right-click a preset or a cell to preview it.",
        Deck::Overlay => "Layers over every look, such as a logo or a name. They belong to the set.",
        Deck::Master => "Filters over everything. They belong to the set.",
        Deck::Punch => "The first eight filters act while their key is held, Q to I. They belong to the set.",
    }
}

/// The master and punch decks are one chain each.
pub fn has_layers(deck: Deck) -> bool {
    !matches!(deck, Deck::Master | Deck::Punch)
}

pub fn show(ctx: &egui::Context, booth: &mut Booth, screen: &mut dyn Screen) {
    // egui holds the content, not the panel, to the lower end of the range.
    let panel = egui::SidePanel::right("inspector").width_range(WIDTH - 2.0 * theme::PADDING..=WIDTH);
    panel.default_width(WIDTH).resizable(false).frame(theme::panel()).show(ctx, |ui| {
        ui.horizontal(|ui| {
            for deck in Deck::ALL {
                if widgets::button::tab(ui, deck_name(deck), booth.deck == deck).clicked() {
                    (booth.deck, booth.slot) = (deck, None);
                }
            }
        });
        ui.add_space(2.0);
        let (deck, status) = (booth.deck, booth.status.clone());
        let look = status.desk.show.look(deck);
        if status.desk.show.cue(deck).is_none_or(|cue| cue.look.layers.is_empty()) {
            text::hint(ui, purpose(deck));
        }
        match look {
            Some(look) => widgets::scroll(ui, deck, |ui| content(ui, booth, screen, look)),
            None if Button::new("Start from the look on air")
                .width(ui.available_width())
                .show(ui)
                .clicked() =>
            {
                booth.send(Command::Preview(Some(status.desk.show.air.clone())));
            }
            None => {}
        }
    });
}

fn content(ui: &mut egui::Ui, booth: &mut Booth, screen: &mut dyn Screen, look: &Look) {
    let layer = booth.layer_of(look);
    if has_layers(booth.deck) {
        layers::show(ui, booth, screen, look, layer);
    }
    if let Some(layer) = layer {
        chain(ui, booth, look, layer);
    }
    let add = Button::new("Add a filter").with(Icon::ADD).quiet().width(ui.available_width());
    if (layer.is_some() || !has_layers(booth.deck)) && add.show(ui).clicked() {
        booth.browse_for(Slot::Filter);
    }
}

fn chain(ui: &mut egui::Ui, booth: &mut Booth, look: &Look, layer: &Layer) {
    let mut order = Reorder::new("stages");
    for (index, stage) in layer.chain.iter().enumerate() {
        let sought = booth.sought.as_ref().is_some_and(|sought| sought.address.node == stage.id);
        let card = stage::Card { look, layer, stage, index, sought };
        let rect =
            widgets::lazily(ui, Id::new((booth.deck, &stage.id)), sought, |ui| card.show(ui, booth, &order));
        order.place(index, rect);
        ui.add_space(2.0);
    }
    if let Some((stage, index)) = order.finish(ui).and_then(|(from, to)| Some((layer.chain.get(from)?, to))) {
        booth.edit(Edit::MoveStage { stage: stage.id.clone(), layer: layer.id.clone(), index });
    }
}

/// An id or a plugin's name as a heading: `rgb-split` is "Rgb split".
pub fn title(name: &str) -> String {
    let name = name.replace("rgb", "RGB");
    let mut letters = name.chars().map(|letter| if matches!(letter, '-' | '_') { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
