//! The stack of layers, top first, each with a live picture and its fader.

use nannou_egui::egui::{self, CursorIcon, Id, Sense, Stroke, Ui, vec2};

use super::{links, title};
use crate::{
    media::Medium,
    show::{Address, Edit, Input, Layer, Look},
    ui::{
        Booth, Screen,
        browser::Slot,
        control,
        theme::{self, ROW},
        widgets::{self, Button, Icon, Reorder, menu, text, tile},
    },
};

const PICTURE_WIDTH: f32 = 46.0;
const SWITCH_WIDTH: f32 = 22.0;

pub fn show(ui: &mut Ui, booth: &mut Booth, screen: &mut dyn Screen, look: &Look, selected: Option<&Layer>) {
    ui.horizontal(|ui| {
        text::caption(ui, "Layers");
        if widgets::from_right(ui, |ui| Button::new("Layer").with(Icon::ADD).quiet().show(ui)).clicked() {
            booth.browse_for(Slot::Layer);
        }
    });
    let mut order = Reorder::new("layers");
    for (index, layer) in look.layers.iter().enumerate().rev() {
        let is_selected = selected.is_some_and(|selected| selected.id == layer.id);
        let rect = widgets::lazily(ui, Id::new((booth.deck, &layer.id)), is_selected, |ui| {
            ui.horizontal(|ui| {
                order.handle(index, &picture(ui, booth, screen, layer, is_selected));
                strip(ui, booth, layer, index);
            });
        });
        order.place(index, rect);
        if !is_selected && widgets::pressed_in(ui, rect) {
            booth.layer = Some(layer.id.clone());
        }
    }
    if let Some((layer, index)) = order.finish(ui).and_then(|(from, to)| Some((look.layers.get(from)?, to))) {
        booth.edit(Edit::MoveLayer { layer: layer.id.clone(), index });
    }
    if let Some(layer) = selected {
        heading(ui, booth, layer);
    }
}

/// A layer goes by its source.
pub fn name(layer: &Layer) -> String {
    let Some(source) = layer.chain.first() else { return "Empty".into() };
    match source.images.values().next() {
        Some(Input::Medium(Medium::File(path))) if source.plugin == "media" => crate::file::stem(path),
        Some(Input::Medium(Medium::Text(text))) if source.plugin == "media" => text.clone(),
        _ => title(&source.id),
    }
}

fn picture(
    ui: &mut Ui,
    booth: &Booth,
    screen: &mut dyn Screen,
    layer: &Layer,
    selected: bool,
) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(PICTURE_WIDTH, ROW), Sense::click_and_drag());
    ui.painter().rect_filled(rect, 0.0, theme::VOID);
    let mut pictures = booth.status.layer_previews.iter();
    if let Some((.., picture)) = pictures.find(|(deck, id, _)| (*deck, id) == (booth.deck, &layer.id)) {
        tile::picture(ui.painter(), tile::fit(picture.size().aspect(), rect), screen.texture(picture), 0.0);
    }
    let edge = if selected { Stroke::new(2.0, theme::ACCENT) } else { Stroke::new(1.0, theme::HOVERED) };
    ui.painter().rect_stroke(rect.shrink(edge.width / 2.0), 1.0, edge);
    widgets::help(&response, || "Click to edit this layer, or drag to reorder".into());
    response.on_hover_cursor(CursorIcon::Grab)
}

fn strip(ui: &mut Ui, booth: &mut Booth, layer: &Layer, index: usize) {
    let deck = booth.deck;
    let address = |param: &str| Address::new(deck, layer.id.clone(), param);
    let width = ui.available_width() - 3.0 * (SWITCH_WIDTH + theme::GAP);
    control::fader(ui, booth, &address("opacity"), 0, &name(layer), width);
    control::button(ui, booth, &address("mute"), Button::new("M").color(theme::WARNING).width(SWITCH_WIDTH));
    control::button(ui, booth, &address("solo"), Button::new("S").width(SWITCH_WIDTH));
    menu::menu(&Button::icon(Icon::MORE).width(SWITCH_WIDTH).show(ui), 170.0, |ui| {
        if menu::item(ui, "New source…") {
            booth.browse_for(Slot::Source);
        }
        if menu::item(ui, "Duplicate") {
            booth.edit(Edit::AddLayer { index: index + 1, layer: Box::new(layer.clone()) });
        }
        if menu::item_if(ui, !booth.show().locked, "Remove") {
            booth.edit(Edit::RemoveLayer(layer.id.clone()));
        }
    });
}

/// Opens the selected layer's chain, with what only that layer shows: its blend and its links.
fn heading(ui: &mut Ui, booth: &mut Booth, layer: &Layer) {
    let opacity = Address::new(booth.deck, layer.id.clone(), "opacity");
    let linked = layer.links();
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        text::caption(ui, "Chain");
        widgets::from_right(ui, |ui| {
            links::handle(ui, booth, &opacity, linked, true);
            control::choice(ui, booth, &Address::new(booth.deck, layer.id.clone(), "blend"), "Blend", 176.0);
        });
    });
    links::editor(ui, booth, &opacity, &Layer::params()[0], linked);
}
