//! Pictures with names, and grids of them that cost only what is in view.

use nannou_egui::egui::{
    Align2, Color32, Id, Painter, Rect, Response, ScrollArea, Sense, Stroke, TextureId, Ui, Vec2,
    epaint::RectShape, pos2, vec2,
};

use super::{Icon, text};
use crate::ui::theme::{self, RADIUS};

const NAME_HEIGHT: f32 = 20.0;
const GAP: f32 = 6.0;

/// What stands in a tile's frame.
#[derive(Clone, Debug, Default)]
pub enum Face {
    #[default]
    Waiting,
    Picture(TextureId),
    /// It cannot be drawn, and why.
    Broken(String),
}

#[derive(Default)]
pub struct Tile<'a> {
    pub name: &'a str,
    pub face: Face,
    /// The number key that recalls it.
    pub key: Option<usize>,
    pub outline: Option<Color32>,
    pub color: Option<Color32>,
    pub unsaved: bool,
}

impl Tile<'_> {
    pub fn show(&self, ui: &Ui, id: Id, rect: Rect) -> Response {
        let response = ui.interact(rect, id, Sense::click_and_drag());
        let painter = ui.painter();
        let frame = frame_of(rect);
        match self.face {
            Face::Picture(texture) => picture(painter, frame, texture, RADIUS),
            _ => painter.rect_filled(frame, RADIUS, theme::CARD),
        }
        if let Face::Broken(_) = self.face {
            Icon::ALERT.paint(painter, frame.center(), theme::WARNING);
        }
        if let Some(color) = self.color {
            painter.rect_filled(
                Rect::from_min_max(frame.left_bottom() - vec2(0.0, 5.0), frame.max),
                2.0,
                color,
            );
        }
        match self.outline.or(response.hovered().then_some(theme::DIM)) {
            Some(color) => painter.rect_stroke(frame.shrink(1.0), RADIUS - 1.0, Stroke::new(2.0, color)),
            None => {
                painter.rect_stroke(frame.shrink(0.5), RADIUS, Stroke::new(1.0, Color32::from_white_alpha(3)))
            }
        }
        if let Some(key) = self.key {
            let badge = Rect::from_min_size(frame.min + vec2(4.0, 4.0), vec2(15.0, 15.0));
            painter.rect_filled(badge, 3.0, Color32::from_black_alpha(190));
            painter.text(badge.center(), Align2::CENTER_CENTER, key, theme::SMALL, theme::TEXT);
        }
        let left = pos2(rect.left() + 1.0, frame.bottom() + NAME_HEIGHT / 2.0);
        let room = rect.width() - if self.unsaved { 12.0 } else { 0.0 };
        let name =
            text::line(painter, left, self.name, theme::SMALL, self.outline.unwrap_or(theme::TEXT), room);
        if self.unsaved {
            painter.circle_filled(name.right_center() + vec2(7.0, 0.0), 3.0, theme::WARNING);
        }
        response
    }
}

/// The part of a tile that its picture takes.
pub fn frame_of(tile: Rect) -> Rect {
    Rect::from_min_max(tile.min, tile.max - vec2(0.0, NAME_HEIGHT))
}

pub fn picture(painter: &Painter, rect: Rect, texture: TextureId, rounding: f32) {
    let uv = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    if rounding > 0.0 {
        painter.add(RectShape {
            fill_texture_id: texture,
            uv,
            ..RectShape::filled(rect, rounding, Color32::WHITE)
        });
    } else {
        painter.image(texture, rect, uv, Color32::WHITE);
    }
}

/// The largest rectangle of this shape in the middle of `room`.
pub fn fit(aspect: f64, room: Rect) -> Rect {
    let width = room.width().min(room.height() * aspect as f32).max(0.0);
    Rect::from_center_size(room.center(), vec2(width, width / aspect as f32))
}

/// Fills the panel with `count` tiles of at least `width`, and draws those that are in view.
pub fn grid(ui: &mut Ui, id: &str, count: usize, width: f32, mut tile: impl FnMut(&mut Ui, usize, Rect)) {
    let area = ScrollArea::vertical().id_source(id).auto_shrink([false; 2]).drag_to_scroll(false);
    area.min_scrolled_height(0.0).show_viewport(ui, |ui, view| {
        let columns = ((ui.available_width() + GAP) / (width + GAP)).max(1.0) as usize;
        let width = ((ui.available_width() + GAP) / columns as f32 - GAP).floor().max(1.0);
        let size = vec2(width, (width * 9.0 / 16.0).round() + NAME_HEIGHT);
        let step = size + Vec2::splat(GAP);
        let corner = ui.max_rect().min;
        ui.set_height((count.div_ceil(columns) as f32 * step.y - GAP).max(0.0));
        let [first, end] =
            [view.top() / step.y, (view.bottom() / step.y).ceil()].map(|row| row as usize * columns);
        for index in first..end.min(count) {
            let place = vec2((index % columns) as f32, (index / columns) as f32);
            tile(ui, index, Rect::from_min_size(corner + place * step, size));
        }
    });
}
