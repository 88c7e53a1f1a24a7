//! The parts that panels are built from. They know nothing of the show.

pub mod button;
pub mod color;
pub mod fader;
pub mod icon;
pub mod menu;
mod reorder;
pub mod spectrum;
pub mod text;
pub mod tile;

pub use button::Button;
pub use icon::Icon;
pub use reorder::Reorder;

use nannou_egui::egui::{Align, Id, Layout, Rect, Response, Sense, Stroke, Ui, vec2};

use super::theme::{self, RADIUS, ROW};

/// A clickable surface with a label, which leaves `kept` points free at its right.
pub fn row(ui: &mut Ui, label: &str, width: f32, kept: f32) -> (Rect, Response) {
    let (rect, response) = ui.allocate_exact_size(vec2(width, ROW), Sense::click());
    ui.painter().rect_filled(rect, RADIUS, if response.hovered() { theme::HOVERED } else { theme::RAISED });
    text::line(
        ui.painter(),
        rect.left_center() + vec2(8.0, 0.0),
        label,
        theme::BODY,
        theme::TEXT,
        width - kept - 8.0,
    );
    (rect, response)
}

/// Parts the groups in a bar.
pub fn divider(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(vec2(11.0, 20.0));
    let x = ui.painter().round_to_pixel(rect.center().x);
    ui.painter().vline(x, rect.y_range(), Stroke::new(1.0, theme::HOVERED));
}

/// Lays out the rest of a row from its right end.
pub fn from_right<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), content).inner
}

/// The width of each of `count` controls that share what is left of a row.
pub fn share(ui: &Ui, count: usize) -> f32 {
    let gap = ui.spacing().item_spacing.x;
    ((ui.available_width() + gap) / count as f32 - gap).floor().max(1.0)
}

/// Shows help while the pointer rests on a control, and makes the text only then.
pub fn help(response: &Response, text: impl FnOnce() -> String) {
    if response.hovered() {
        let text = text();
        if !text.is_empty() {
            response.clone().on_hover_text(text);
        }
    }
}

/// Whether a press has become a drag, and is no longer a click.
pub fn is_carried(response: &Response) -> bool {
    response.dragged() && response.ctx.input(|input| input.pointer.is_decidedly_dragging())
}

/// Draws a part of a long list only while it is in view or `needed`, and otherwise keeps its room.
pub fn lazily(ui: &mut Ui, id: Id, needed: bool, content: impl FnOnce(&mut Ui)) -> Rect {
    let size = ui.data(|data| data.get_temp(id)).map(|height: f32| vec2(ui.available_width(), height));
    match size.filter(|size| !needed && !ui.is_rect_visible(Rect::from_min_size(ui.cursor().min, *size))) {
        Some(size) => ui.allocate_space(size).1,
        None => {
            let rect = ui.push_id(id, content).response.rect;
            ui.data_mut(|data| data.insert_temp(id, rect.height()));
            rect
        }
    }
}

/// Whether a button went down inside `rect` in this frame, on whatever control lies there.
pub fn pressed_in(ui: &Ui, rect: Rect) -> bool {
    ui.input(|input| input.pointer.any_pressed()) && ui.rect_contains_pointer(rect)
}

/// The rest of a panel, scrolling by wheel and bar. A drag belongs to the control under it.
pub fn scroll(ui: &mut Ui, id: impl std::hash::Hash, content: impl FnOnce(&mut Ui)) {
    let area = nannou_egui::egui::ScrollArea::vertical().id_source(id).auto_shrink([false; 2]);
    area.drag_to_scroll(false).show(ui, content);
}

/// Whether the main button went down on a control in this frame, even if it is up again already.
pub fn struck(response: &Response) -> bool {
    response.is_pointer_button_down_on() && response.ctx.input(|input| input.pointer.primary_pressed())
}
