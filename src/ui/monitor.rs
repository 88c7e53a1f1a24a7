//! The middle of the window: the canvas, and beside it the preview with its crossfader.

use nannou_egui::egui::{self, Align2, Color32, Rect, Sense, Stroke, Ui, vec2};

use super::{
    Booth, Screen,
    control::{self, host_button},
    notices, theme,
    widgets::{self, Button, Icon, text, tile},
};
use crate::{
    gpu::Picture,
    show::{Command, Deck, Host, Quantize},
};

const MARGIN: f32 = 12.0;
const NAME_HEIGHT: f32 = 24.0;
const CROSSFADER_HEIGHT: f32 = 40.0;

pub fn show(ctx: &egui::Context, booth: &mut Booth, screen: &mut dyn Screen) {
    let fill = if booth.hidden { Color32::BLACK } else { theme::VOID };
    egui::CentralPanel::default().frame(egui::Frame::none().fill(fill)).show(ctx, |ui| {
        let (whole, status) = (ui.max_rect(), booth.status.clone());
        let aspect = status.desk.show.canvas.aspect();
        let mut notice_room = whole;
        if booth.hidden {
            paint(ui, screen, status.canvas.as_ref(), tile::fit(aspect, whole));
        } else if status.desk.show.preview.is_some() {
            both(ui, booth, screen, whole.shrink(MARGIN));
        } else {
            notice_room =
                air(ui, booth, screen, tile::fit(aspect, whole.shrink(MARGIN))).union(whole.shrink(MARGIN));
        }
        notices::float(ui.painter(), booth, notice_room);
        if !booth.hidden && ui.input(|input| !input.raw.hovered_files.is_empty()) {
            let (label, color) = match booth.show().locked {
                true => ("The show is locked", theme::WARNING),
                false => ("Drop to open. A folder fills cells.", theme::ACCENT),
            };
            ui.painter().rect(
                whole.shrink(MARGIN),
                8.0,
                Color32::from_black_alpha(170),
                Stroke::new(2.0, color),
            );
            ui.painter().text(whole.center(), Align2::CENTER_CENTER, label, theme::LARGE, color);
        }
    });
}

/// On whole pixels, so that a canvas of the same size is not resampled.
fn paint(ui: &Ui, screen: &mut dyn Screen, picture: Option<&Picture>, rect: Rect) -> Rect {
    let painter = ui.painter();
    let rect =
        Rect::from_min_size(painter.round_pos_to_pixels(rect.min), painter.round_vec_to_pixels(rect.size()));
    match picture {
        Some(picture) => tile::picture(painter, rect, screen.texture(picture), 0.0),
        None => painter.rect_filled(rect, 0.0, Color32::BLACK),
    }
    rect
}

fn air(ui: &Ui, booth: &Booth, screen: &mut dyn Screen, rect: Rect) -> Rect {
    let rect = paint(ui, screen, booth.status.canvas.as_ref(), rect);
    let (show, painter) = (booth.show(), ui.painter());
    let next = show.pending.as_ref().filter(|pending| pending.quantize != Quantize::Now);
    let next = next.map(|pending| format!("NEXT: {}", pending.cue.name));
    let states = [
        (show.master.blackout.then_some("BLACKOUT"), theme::DANGER),
        (show.master.freeze.then_some("FROZEN"), theme::WARNING),
        (show.master.paused.then_some("PAUSED"), theme::WARNING),
        ((booth.settings.venue.test_card && !show.locked).then_some("TEST CARD"), theme::WARNING),
        (next.as_deref(), theme::WARNING),
    ];
    let (mut corner, mut edge) = (rect.min + vec2(10.0, 10.0), None);
    for (label, color) in states.into_iter().filter_map(|(label, color)| Some((label?, color))) {
        let label = text::fitted(painter, label, theme::BODY, theme::VOID, 260.0);
        let badge = Rect::from_min_size(corner, label.size() + vec2(16.0, 8.0));
        painter.rect_filled(badge, theme::RADIUS, color);
        painter.galley(badge.min + vec2(8.0, 4.0), label);
        (corner.x, edge) = (badge.right() + theme::GAP, edge.or(Some(color)));
    }
    if let Some(done) = booth.status.fading {
        painter.hline(
            rect.left()..=rect.left() + rect.width() * done as f32,
            rect.bottom() + 4.0,
            Stroke::new(2.0, theme::ACCENT),
        );
    }
    painter.rect_stroke(rect.expand(0.5), 0.0, Stroke::new(1.0, edge.unwrap_or(theme::LINE)));
    rect
}

fn both(ui: &mut Ui, booth: &mut Booth, screen: &mut dyn Screen, room: Rect) {
    let status = booth.status.clone();
    let show = &status.desk.show;
    let pictures =
        Rect::from_min_max(room.min + vec2(0.0, NAME_HEIGHT), room.max - vec2(0.0, CROSSFADER_HEIGHT));
    let (left, right) = pictures.split_left_right_at_fraction(0.5);
    let [left, right] =
        [left, right].map(|half| tile::fit(show.canvas.aspect(), half.shrink2(vec2(4.0, 0.0))));
    let on_air = air(ui, booth, screen, left);
    let off_air = paint(ui, screen, status.look_preview.as_ref(), right);
    ui.painter().rect_stroke(off_air.expand(0.5), 0.0, Stroke::new(1.0, theme::LINE));
    for (deck, rect, heading, color) in
        [(Deck::Air, on_air, "ON AIR", theme::ACCENT), (Deck::Preview, off_air, "PREVIEW", theme::TEXT)]
    {
        let start = rect.left_top() - vec2(0.0, NAME_HEIGHT / 2.0);
        let heading = text::line(ui.painter(), start, heading, theme::SMALL, color, 80.0);
        let name = show.cue(deck).map_or("", |cue| &cue.name);
        text::line(
            ui.painter(),
            heading.right_center() + vec2(8.0, 0.0),
            name,
            theme::BODY,
            theme::DIM,
            rect.width() - 70.0,
        );
        if booth.deck == deck {
            ui.painter().rect_stroke(rect.expand(1.0), 0.0, Stroke::new(2.0, color));
        }
        if ui
            .interact(rect, ui.id().with(deck), Sense::click())
            .on_hover_text("Click to edit this look")
            .clicked()
        {
            booth.deck = deck;
        }
    }
    let width = room.width().min(480.0);
    let strip = Rect::from_min_size(
        egui::pos2(room.center().x - width / 2.0, on_air.bottom() + 12.0),
        vec2(width, theme::ROW),
    );
    ui.allocate_ui_at_rect(strip, |ui| {
        widgets::from_right(ui, |ui| {
            if Button::icon(Icon::CLOSE)
                .show(ui)
                .on_hover_text("Empty the preview. Its edits are kept.")
                .clicked()
            {
                booth.send(Command::Preview(None));
            }
            host_button(ui, booth, Host::Take, Button::new("Take").lit(true).width(72.0));
            let label = if show.crossfader.reversed {
                "← Crossfade to the preview"
            } else {
                "Crossfade to the preview →"
            };
            control::fader(ui, booth, &Host::Crossfader.address(), 0, label, ui.available_width());
        });
    });
}
