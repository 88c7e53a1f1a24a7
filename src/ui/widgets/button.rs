//! Buttons, and rows of them that pick one of a few.

use nannou_egui::egui::{Align2, Color32, Rect, Response, Sense, Stroke, Ui, pos2, vec2};

use super::{Icon, text};
use crate::ui::theme::{self, RADIUS, ROW};

#[derive(Clone, Copy)]
#[must_use]
pub struct Button<'a> {
    label: &'a str,
    icon: Option<Icon>,
    key: &'a str,
    lit: bool,
    color: Color32,
    quiet: bool,
    enabled: bool,
    width: Option<f32>,
    height: f32,
}

impl<'a> Button<'a> {
    pub fn new(label: &'a str) -> Self {
        let color = theme::ACCENT;
        Self {
            label,
            icon: None,
            key: "",
            lit: false,
            color,
            quiet: false,
            enabled: true,
            width: None,
            height: ROW,
        }
    }

    /// An icon alone, with no surface until the pointer is over it.
    pub fn icon(icon: Icon) -> Self {
        Self::new("").with(icon).quiet()
    }

    pub fn with(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// Shows the key that does the same, in place of an icon.
    pub fn key(self, key: &'a str) -> Self {
        Self { key, ..self }
    }

    pub fn lit(self, lit: bool) -> Self {
        Self { lit, ..self }
    }

    /// The colour that it has when lit.
    pub fn color(self, color: Color32) -> Self {
        Self { color, ..self }
    }

    pub fn quiet(self) -> Self {
        Self { quiet: true, ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    pub fn width(self, width: f32) -> Self {
        Self { width: Some(width), ..self }
    }

    pub fn height(self, height: f32) -> Self {
        Self { height, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        let icon_width = if self.icon.is_some() || !self.key.is_empty() { 21.0 } else { 0.0 };
        let room = self.width.map_or(240.0, |width| width - icon_width - 6.0);
        let label = (!self.label.is_empty())
            .then(|| text::fitted(ui.painter(), self.label, theme::BODY, theme::TEXT, room));
        let content = label.as_ref().map_or(16.0, |label| label.size().x + icon_width);
        let width = self.width.unwrap_or(if label.is_some() { content + 18.0 } else { self.height });
        // Sensing drags keeps a held button held when the hand moves a little.
        let sense = if self.enabled { Sense::click_and_drag() } else { Sense::hover() };
        let (rect, response) = ui.allocate_exact_size(vec2(width, self.height), sense);
        if !ui.is_rect_visible(rect) {
            return response;
        }
        let hovered = response.hovered() && self.enabled;
        let (fill, ink) = match (self.lit, self.quiet) {
            _ if !self.enabled => (if self.quiet { Color32::TRANSPARENT } else { theme::CARD }, theme::FAINT),
            (true, false) => (self.color, theme::VOID),
            (true, true) => (if hovered { theme::HOVERED } else { Color32::TRANSPARENT }, self.color),
            _ if response.is_pointer_button_down_on() => (theme::WASH, theme::TEXT),
            _ if hovered => (theme::HOVERED, theme::TEXT),
            (false, true) => (Color32::TRANSPARENT, theme::DIM),
            (false, false) => (theme::RAISED, theme::TEXT),
        };
        let painter = ui.painter();
        if fill != Color32::TRANSPARENT {
            painter.rect_filled(rect, RADIUS, fill);
        }
        let left = rect.center().x - content / 2.0;
        if let Some(icon) = self.icon {
            icon.paint(painter, pos2(left + 8.0, rect.center().y), ink);
        }
        if !self.key.is_empty() {
            let ink = if self.lit { ink } else { theme::ACCENT };
            painter.text(
                pos2(left + 8.0, rect.center().y),
                Align2::CENTER_CENTER,
                self.key,
                theme::SMALL,
                ink,
            );
        }
        if let Some(label) = label {
            painter.galley_with_color(
                pos2(left + icon_width, rect.center().y - label.size().y / 2.0),
                label,
                ink,
            );
        }
        response
    }
}

/// A small icon that keeps out of sight until it is lit or its row is pointed at.
pub fn shy_icon(ui: &mut Ui, icon: Icon, lit: bool, awake: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(18.0, ROW), Sense::click());
    let color = match () {
        _ if lit => theme::ACCENT,
        _ if response.hovered() => theme::TEXT,
        _ if awake => theme::DIM,
        _ => theme::HOVERED,
    };
    icon.paint(ui.painter(), rect.center(), color);
    response
}

/// Equal parts of one bar. Gives the part that was clicked.
pub fn segments(
    ui: &mut Ui,
    labels: &[&str],
    chosen: Option<usize>,
    width: f32,
) -> (Response, Option<usize>) {
    let (rect, response) = ui.allocate_exact_size(vec2(width, ROW), Sense::click());
    let step = width / labels.len().max(1) as f32;
    let under = |x: f32| (((x - rect.left()) / step) as usize).min(labels.len().saturating_sub(1));
    let pointed = response.hover_pos().map(|pointer| under(pointer.x));
    let painter = ui.painter();
    painter.rect_filled(rect, RADIUS, theme::RAISED);
    for (index, label) in labels.iter().enumerate() {
        let part = Rect::from_min_size(rect.min + vec2(step * index as f32, 0.0), vec2(step, ROW));
        let (fill, ink) = match Some(index) {
            this if this == chosen => (theme::WASH, theme::TEXT),
            this if this == pointed => (theme::HOVERED, theme::TEXT),
            _ => (Color32::TRANSPARENT, theme::DIM),
        };
        painter.rect_filled(part, RADIUS, fill);
        let label = text::fitted(painter, label, theme::BODY, ink, step - 4.0);
        painter.galley(part.center() - label.size() / 2.0, label);
    }
    let clicked = response.interact_pointer_pos().filter(|_| response.clicked()).map(|at| under(at.x));
    (response, clicked)
}

/// Segments across the panel that pick one of some named values.
pub fn pick<T: PartialEq + Clone>(ui: &mut Ui, value: &mut T, options: &[(&str, T)]) {
    let labels: Vec<_> = options.iter().map(|(label, _)| *label).collect();
    let chosen = options.iter().position(|(_, option)| option == value);
    if let (_, Some(index)) = segments(ui, &labels, chosen, ui.available_width()) {
        *value = options[index].1.clone();
    }
}

/// A heading that is underlined while its page is open.
pub fn tab(ui: &mut Ui, label: &str, open: bool) -> Response {
    let label = text::fitted(ui.painter(), label, theme::BODY, theme::TEXT, 140.0);
    let (rect, response) = ui.allocate_exact_size(vec2(label.size().x + 12.0, ROW), Sense::click());
    let ink = if open || response.hovered() { theme::TEXT } else { theme::DIM };
    ui.painter().galley_with_color(rect.center() - label.size() / 2.0 - vec2(0.0, 1.0), label, ink);
    if open {
        ui.painter().hline(rect.shrink(6.0).x_range(), rect.bottom() - 1.0, Stroke::new(2.0, theme::ACCENT));
    }
    response
}

/// A row with a label and a sliding switch. The caller turns it on a click.
pub fn switch(ui: &mut Ui, label: &str, on: bool, width: f32) -> Response {
    let (rect, response) = super::row(ui, label, width, 44.0);
    let track = Rect::from_center_size(rect.right_center() - vec2(22.0, 0.0), vec2(28.0, 14.0));
    let (fill, thumb, x) = match on {
        true => (theme::ACCENT, theme::VOID, track.right() - 7.0),
        false => (theme::VOID, theme::FAINT, track.left() + 7.0),
    };
    ui.painter().rect_filled(track, 7.0, fill);
    ui.painter().circle_filled(pos2(x, track.center().y), 5.0, thumb);
    response
}

/// A switch across the panel that turns a setting.
pub fn flag(ui: &mut Ui, label: &str, on: &mut bool) -> Response {
    let response = switch(ui, label, *on, ui.available_width());
    *on ^= response.clicked();
    response
}
