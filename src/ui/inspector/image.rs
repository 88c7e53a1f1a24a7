//! What an image input shows: a file, a layer, text, a camera or a stream.

use nannou_egui::egui::Ui;

use super::{layers, stage::Card};
use crate::{
    media::Medium,
    plugin::ImageInput,
    show::{Command, Edit, Input},
    ui::{
        Booth, media, theme,
        widgets::{Button, menu, text},
    },
};

pub fn show(ui: &mut Ui, booth: &mut Booth, card: &Card, input: &ImageInput) {
    let (deck, stage, name) = (booth.deck, card.stage.id.clone(), input.name.clone());
    let set = move |booth: &mut Booth, image: Option<Input>| {
        booth.send(Command::Edit(deck, Edit::SetImage { stage: stage.clone(), input: name.clone(), image }));
    };
    let play = {
        let set = set.clone();
        move |booth: &mut Booth, medium: Medium| set(booth, Some(Input::Medium(medium)))
    };
    let (shown, width) = (card.stage.image(&input.name), ui.available_width());
    let label = match shown {
        None => "Nothing".into(),
        Some(Input::Layer(id)) => {
            format!("Layer: {}", card.look.layer(id).map_or_else(|| id.to_string(), layers::name))
        }
        Some(Input::Medium(medium)) => media::name(medium),
    };
    let response = menu::dropdown(ui, &input.label, &label, width);
    media::menu(&response, booth, play.clone(), |ui, booth| {
        for layer in card.look.layers.iter().rev().filter(|layer| layer.id != card.layer.id) {
            if menu::item(ui, &format!("Layer: {}", layers::name(layer))) {
                set(booth, Some(Input::Layer(layer.id.clone())));
            }
        }
        if menu::item(ui, "Nothing") {
            set(booth, None);
        }
    });
    let Some(Input::Medium(medium)) = shown else { return };
    match medium {
        Medium::Text(line) => {
            if let Some(line) = text::entry(ui, ui.id().with(&input.name), line, "A line of text", width) {
                play(booth, Medium::Text(line));
            }
        }
        Medium::File(path) if booth.is_missing(path) => {
            text::note(ui, format!("{} is missing.", path.display()), theme::DANGER);
            if Button::new("Relink…").width(width).show(ui).clicked() {
                booth.pick_medium(play);
            }
        }
        _ if booth.status.awaiting_permission.contains(medium) => {
            text::note(ui, format!("This look asks for {medium}."), theme::WARNING);
            if Button::new("Allow it").width(width).show(ui).clicked() {
                booth.allow(medium);
            }
        }
        _ => {}
    }
}
