//! Labels, text entry, and numbers as people read them.

use std::sync::Arc;

use nannou_egui::egui::{
    Align2, Color32, FontId, Galley, Id, Key, Label, Painter, Pos2, Rect, Response, RichText, Sense,
    TextEdit, Ui,
    text::{CCursor, LayoutJob},
    text_edit::CCursorRange,
    vec2,
};

use crate::ui::theme::{self, ROW};

/// One line that ends in an ellipsis where it would pass `width`.
pub fn fitted(painter: &Painter, text: &str, font: FontId, color: Color32, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::simple(text.into(), font, color, width.max(1.0).floor());
    (job.wrap.max_rows, job.wrap.break_anywhere, job.break_on_newline) = (1, true, false);
    painter.fonts(|fonts| fonts.layout_job(job))
}

/// Paints a fitted line from `left`, centred on its height.
pub fn line(painter: &Painter, left: Pos2, text: &str, font: FontId, color: Color32, width: f32) -> Rect {
    let galley = fitted(painter, text, font, color, width);
    let rect = Align2::LEFT_CENTER.anchor_rect(Rect::from_min_size(left, galley.size()));
    painter.galley(rect.min, galley);
    rect
}

/// A label that takes at most `width`.
pub fn label(ui: &mut Ui, text: &str, font: FontId, color: Color32, width: f32) -> Response {
    let galley = fitted(ui.painter(), text, font, color, width);
    let (rect, response) = ui.allocate_exact_size(galley.size(), Sense::hover());
    ui.painter().galley(rect.min, galley);
    response
}

/// Names a group of controls.
pub fn caption(ui: &mut Ui, text: &str) -> Response {
    let text = RichText::new(text.to_uppercase()).font(theme::SMALL).extra_letter_spacing(1.0);
    ui.add(Label::new(text.color(theme::DIM)).wrap(false))
}

/// A caption with room above it.
pub fn section(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    caption(ui, text);
}

/// Small text that wraps.
pub fn note(ui: &mut Ui, text: impl Into<String>, color: Color32) -> Response {
    ui.add(Label::new(RichText::new(text).font(theme::SMALL).color(color)).wrap(true))
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) -> Response {
    note(ui, text, theme::DIM)
}

pub fn field(ui: &mut Ui, id: Id, text: &mut String, hint: &str, width: f32) -> Response {
    let hint = RichText::new(hint).color(theme::FAINT);
    let edit = TextEdit::singleline(text).id(id).hint_text(hint).margin(vec2(7.0, 5.0));
    ui.add_sized(vec2(width, ROW), edit)
}

/// A field for a value that lives elsewhere. It gives the new text once typing has ended, and Esc
/// leaves the value as it was.
pub fn entry(ui: &mut Ui, id: Id, current: &str, hint: &str, width: f32) -> Option<String> {
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| current.into());
    if field(ui, id, &mut text, hint, width).has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (text != current && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(text)
}

/// Gives a field the keyboard, with all of `text` selected so that typing replaces it.
pub fn begin_typing(ui: &Ui, id: Id, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.set_ccursor_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}

/// Three figures that matter, or fewer where the number is small beside its `span`.
pub fn number(number: f64, span: f64) -> String {
    let scale = number.abs().max(span / 20.0).max(1e-6);
    let decimals = (2.0 - scale.log10().floor()).clamp(0.0, if span < 0.5 { 5.0 } else { 2.0 });
    format!("{:.*}", decimals as usize, number + 0.0)
}

/// `m:ss`, with hours where there are any.
pub fn clock(seconds: f64) -> String {
    let whole = seconds.max(0.0) as u64;
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

pub fn bytes(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}

/// Whether every word of a search stands somewhere in the text, in any letter case.
pub fn matches(search: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| text.contains(word))
}
