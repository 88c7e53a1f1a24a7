//! Faders, knobs and pads. Faders and knobs move from where they stand, so a click never jumps them.

use nannou_egui::egui::{
    Align2, Color32, CursorIcon, Id, Layout, PointerButton, Pos2, Rect, Response, Sense, Shape, Stroke, Ui,
    Vec2, pos2, vec2,
};

use super::{
    icon::{arc, on_circle},
    text,
};
use crate::{
    param::{Curve, Range},
    ui::theme::{self, RADIUS, ROW},
};

/// With Shift held, the hand moves this much further for the same change.
const FINE: f32 = 10.0;
const KNOB_TRAVEL_POINTS: f32 = 160.0;

/// Places along a control, from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    pub set: f32,
    /// Where the fill starts.
    pub zero: f32,
    /// The value with its modulation.
    pub moving: Option<f32>,
    /// Where a controller's knob stands that has not taken hold yet.
    pub knob: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Touch {
    Moved(f64),
    Typed(String),
    Reset,
}

/// The travel that a drag has reached. `along` turns the hand's movement into travel.
fn drag(ui: &Ui, response: &Response, from: f32, along: impl Fn(Vec2) -> f32) -> Option<Touch> {
    if response.double_clicked() {
        return Some(Touch::Reset);
    }
    if !response.dragged_by(PointerButton::Primary) && !response.drag_released_by(PointerButton::Primary) {
        return None;
    }
    let (origin, now, fine) =
        ui.input(|input| (input.pointer.press_origin(), input.pointer.interact_pos(), input.modifiers.shift));
    let held = ui.data(|data| data.get_temp::<(Pos2, f32)>(response.id)).filter(|_| !response.drag_started());
    let ((last, travel), now) = (held.or(origin.map(|origin| (origin, from)))?, now?);
    let moved = (travel + along(now - last) / if fine { FINE } else { 1.0 }).clamp(0.0, 1.0);
    ui.data_mut(|data| match response.drag_released() {
        true => data.remove::<(Pos2, f32)>(response.id),
        false => data.insert_temp(response.id, (now, moved)),
    });
    (moved != travel).then_some(Touch::Moved(moved.into()))
}

/// A bar with its label and reading inside. A click on the reading lets a value be typed.
pub fn fader(
    ui: &mut Ui,
    id: Id,
    [label, reading]: [&str; 2],
    marks: Marks,
    width: f32,
) -> (Response, Option<Touch>) {
    let (_, rect) = ui.allocate_space(vec2(width, ROW));
    let response = ui.interact(rect, id, Sense::click_and_drag());
    let entry = id.with("typed");
    if ui.data(|data| data.get_temp::<String>(entry).is_some()) {
        let mut inside = ui.child_ui(rect, Layout::default());
        let typed = text::entry(&mut inside, entry, reading, label, width);
        return (response, typed.map(Touch::Typed));
    }
    let painter = ui.painter();
    let x = |travel: f32| painter.round_to_pixel(rect.left() + travel * rect.width());
    let span = |a: f32, b: f32| Rect::from_x_y_ranges(x(a.min(b))..=x(a.max(b)), rect.y_range());
    let awake = response.hovered() || response.dragged();
    painter.rect_filled(rect, RADIUS, if awake { theme::HOVERED } else { theme::RAISED });
    painter.with_clip_rect(span(marks.zero, marks.set)).rect_filled(rect, RADIUS, theme::WASH);
    let thumb = x(marks.set).clamp(rect.left() + 2.0, rect.right() - 2.0);
    // The thumb is two ticks, so that it never crosses the text.
    for y in [rect.top()..=rect.top() + 5.0, rect.bottom() - 5.0..=rect.bottom()] {
        painter.rect_filled(Rect::from_x_y_ranges(thumb - 1.0..=thumb + 1.0, y), 0.0, theme::ACCENT);
    }
    if let Some(moving) = marks.moving {
        let mut reach = span(marks.set, moving);
        reach.min.y = reach.max.y - 3.0;
        painter.rect_filled(reach, 0.0, theme::ACCENT);
        painter.circle_filled(pos2(x(moving), reach.center().y), 2.5, theme::TEXT);
    }
    if let Some(knob) = marks.knob {
        let tip = pos2(x(knob), rect.top() + 7.0);
        let corners = vec![tip, tip + vec2(-5.0, -7.0), tip + vec2(5.0, -7.0)];
        painter.add(Shape::convex_polygon(corners, theme::WARNING, Stroke::NONE));
    }
    let number = painter.text(
        rect.right_center() - vec2(8.0, 0.0),
        Align2::RIGHT_CENTER,
        reading,
        theme::BODY,
        theme::TEXT,
    );
    // Whole steps of room keep the label's layout cached while the reading changes.
    let room = ((number.left() - rect.left() - 10.0) / 8.0).floor() * 8.0;
    text::line(painter, rect.left_center() + vec2(8.0, 0.0), label, theme::BODY, theme::TEXT, room);

    let on_number = response.hover_pos().is_some_and(|pointer| pointer.x > number.left() - 6.0);
    if on_number && response.clicked() && !reading.is_empty() {
        ui.data_mut(|data| data.insert_temp(entry, reading.to_owned()));
        text::begin_typing(ui, entry, reading);
        return (response, None);
    }
    let touch = drag(ui, &response, marks.set, |moved| moved.x / rect.width());
    let cursor =
        if on_number && !response.dragged() { CursorIcon::Text } else { CursorIcon::ResizeHorizontal };
    (response.on_hover_cursor(cursor), touch)
}

/// A number with its unit.
pub fn reading(number: f64, range: Range, unit: &str) -> String {
    let number = match range.curve {
        Curve::Whole => format!("{number:.0}"),
        Curve::Log => text::number(number, range.min),
        Curve::Linear => text::number(number, range.max - range.min),
    };
    if unit.is_empty() { number } else { format!("{number} {unit}") }
}

/// A typed number, which may have a decimal comma and be followed by its unit.
pub fn typed_number(text: &str) -> Option<f64> {
    let digits = text.trim().trim_end_matches(|c: char| !c.is_ascii_digit());
    digits.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A fader across the panel for a number that is not played, such as a setting.
pub fn slider(
    ui: &mut Ui,
    [label, unit]: [&str; 2],
    number: &mut f64,
    range: Range,
    default: f64,
) -> Response {
    let marks =
        Marks { set: range.travel(*number) as f32, zero: range.travel(0.0) as f32, ..Marks::default() };
    let texts = [label, &reading(*number, range, unit)];
    let (response, touch) = fader(ui, ui.id().with(label), texts, marks, ui.available_width());
    *number = match touch {
        Some(Touch::Moved(travel)) => range.at(travel),
        Some(Touch::Typed(text)) => typed_number(&text).map_or(*number, |typed| range.clamp(typed)),
        Some(Touch::Reset) => default,
        None => *number,
    };
    response
}

/// A slider for a setting that is kept in single precision.
pub fn setting(ui: &mut Ui, texts: [&str; 2], number: &mut f32, range: Range, default: f32) -> Response {
    let mut wide = f64::from(*number);
    let response = slider(ui, texts, &mut wide, range, default.into());
    *number = wide as f32;
    response
}

pub fn range(ends: std::ops::RangeInclusive<f32>) -> Range {
    Range::linear((*ends.start()).into(), (*ends.end()).into())
}

/// A dial over its name. It turns when dragged up or to the right.
pub fn knob(
    ui: &mut Ui,
    id: Id,
    label: &str,
    marks: Marks,
    used: bool,
    size: Vec2,
) -> (Response, Option<Touch>) {
    let (_, rect) = ui.allocate_space(size);
    let response = ui.interact(rect, id, Sense::click_and_drag());
    let radius = (size.y - 20.0) / 2.0;
    let (painter, centre) = (ui.painter(), rect.center_top() + vec2(0.0, radius + 3.0));
    let turn = |travel: f32| 0.375 + 0.75 * travel;
    let awake = response.hovered() || response.dragged();
    let (ring, ink) = if used || awake { (theme::ACCENT, theme::TEXT) } else { (theme::FAINT, theme::FAINT) };
    painter.add(arc(centre, radius, [turn(0.0), turn(1.0)], Stroke::new(3.0, theme::RAISED)));
    if marks.set > 0.0 {
        painter.add(arc(centre, radius, [turn(0.0), turn(marks.set)], Stroke::new(3.0, ring)));
    }
    painter.circle_filled(centre, radius - 5.0, if awake { theme::HOVERED } else { theme::RAISED });
    let needle = [3.0, radius - 5.0].map(|reach| on_circle(centre, reach, turn(marks.set)));
    painter.line_segment(needle, Stroke::new(2.0, ink));
    if let Some(knob) = marks.knob {
        painter.circle_filled(on_circle(centre, radius, turn(knob)), 3.0, theme::WARNING);
    }
    let label = text::fitted(painter, label, theme::SMALL, ink, size.x);
    painter.galley(rect.center_bottom() - vec2(label.size().x / 2.0, label.size().y), label);
    let touch = drag(ui, &response, marks.set, |moved| (moved.x - moved.y) / KNOB_TRAVEL_POINTS);
    (response.on_hover_cursor(CursorIcon::ResizeVertical), touch)
}

/// A surface for a point, with y upwards. Gives the travel that the pointer is held at.
pub fn pad(ui: &mut Ui, id: Id, set: Vec2, moving: Option<Vec2>, size: Vec2) -> (Response, Option<Vec2>) {
    let (_, rect) = ui.allocate_space(size);
    let response = ui.interact(rect, id, Sense::click_and_drag());
    let (painter, inner) = (ui.painter(), rect.shrink(6.0));
    let at = |travel: Vec2| inner.lerp_inside(vec2(travel.x, 1.0 - travel.y));
    painter.rect_filled(rect, RADIUS, if response.hovered() { theme::HOVERED } else { theme::RAISED });
    let cross = |at: Pos2, color: Color32| {
        painter.hline(rect.x_range(), at.y, Stroke::new(1.0, color));
        painter.vline(at.x, rect.y_range(), Stroke::new(1.0, color));
    };
    cross(rect.center(), theme::CARD);
    cross(at(set), theme::WASH);
    painter.circle_filled(at(set), 5.0, theme::ACCENT);
    if let Some(moving) = moving {
        painter.circle_filled(at(moving), 2.5, theme::TEXT);
    }
    let held = response.interact_pointer_pos().filter(|_| response.dragged_by(PointerButton::Primary));
    let travel =
        held.map(|pointer| (inner.clamp(pointer) - inner.left_bottom()) / inner.size() * vec2(1.0, -1.0));
    (response.on_hover_cursor(CursorIcon::Crosshair), travel)
}
