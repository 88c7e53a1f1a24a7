//! Dragging one item of a list or a grid to the place of another.

use nannou_egui::egui::{CursorIcon, Id, Rect, Response, Stroke, Ui};

use crate::ui::theme;

pub struct Reorder {
    id: Id,
    places: Vec<(usize, Rect)>,
}

impl Reorder {
    pub fn new(name: &str) -> Self {
        Self { id: Id::new(("reorder", name)), places: Vec::new() }
    }

    pub fn place(&mut self, index: usize, rect: Rect) {
        self.places.push((index, rect));
    }

    /// Makes `handle` carry the item. It stays in hand when its own place scrolls out of view.
    pub fn handle(&self, index: usize, handle: &Response) {
        if super::is_carried(handle) {
            handle.ctx.data_mut(|data| data.insert_temp(self.id, index));
        }
    }

    /// Outlines the place under the hand, and gives the two indices once the item is dropped there.
    pub fn finish(self, ui: &Ui) -> Option<(usize, usize)> {
        let from = ui.data(|data| data.get_temp::<usize>(self.id))?;
        let (pointer, held) = ui.input(|input| (input.pointer.interact_pos(), input.pointer.any_down()));
        if !held {
            ui.data_mut(|data| data.remove::<usize>(self.id));
        }
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        let pointer = pointer.filter(|pointer| ui.clip_rect().contains(*pointer))?;
        let distance = |(_, rect): &(usize, Rect)| rect.distance_sq_to_pos(pointer);
        let (to, rect) = self.places.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        ui.painter().rect_stroke(rect.shrink(1.0), theme::RADIUS, Stroke::new(2.0, theme::TEXT));
        (!held && from != to).then_some((from, to))
    }
}
