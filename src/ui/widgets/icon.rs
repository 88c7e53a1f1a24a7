//! Line icons on a grid of 16 by 16, sharp at any scale.

use nannou_egui::egui::{Color32, Painter, Pos2, Shape, Stroke, vec2};

#[derive(Clone, Copy, Debug)]
pub struct Icon(&'static [Part]);

#[derive(Debug)]
enum Part {
    /// Pairs of x and y.
    Line(&'static [f32]),
    Outline(&'static [f32]),
    /// Convex and clockwise.
    Solid(&'static [f32]),
    Dot(f32, f32, f32),
    /// Centre, radius, and the turns that it runs between, clockwise from the right.
    Arc(f32, f32, f32, f32, f32),
}

use Part::*;

#[rustfmt::skip]
impl Icon {
    pub const ADD: Self = Self(&[Line(&[8., 3., 8., 13.]), Line(&[3., 8., 13., 8.])]);
    pub const CLOSE: Self = Self(&[Line(&[4., 4., 12., 12.]), Line(&[12., 4., 4., 12.])]);
    pub const DOWN: Self = Self(&[Line(&[4., 6., 8., 10., 12., 6.])]);
    pub const LEFT: Self = Self(&[Line(&[10., 4., 6., 8., 10., 12.])]);
    pub const RIGHT: Self = Self(&[Line(&[6., 4., 10., 8., 6., 12.])]);
    pub const MORE: Self = Self(&[Dot(3., 8., 1.3), Dot(8., 8., 1.3), Dot(13., 8., 1.3)]);
    pub const UNDO: Self = Self(&[Line(&[5.5, 2.5, 2.5, 5.5, 5.5, 8.5]), Line(&[2.5, 5.5, 9.5, 5.5]), Arc(9.5, 9.5, 4., -0.25, 0.25), Line(&[9.5, 13.5, 6., 13.5])]);
    pub const REDO: Self = Self(&[Line(&[10.5, 2.5, 13.5, 5.5, 10.5, 8.5]), Line(&[13.5, 5.5, 6.5, 5.5]), Arc(6.5, 9.5, 4., 0.25, 0.75), Line(&[6.5, 13.5, 10., 13.5])]);
    pub const RESTART: Self = Self(&[Line(&[4., 3.5, 4., 12.5]), Solid(&[6., 8., 12.5, 3.5, 12.5, 12.5])]);
    pub const CLOCK: Self = Self(&[Arc(8., 8., 6., 0., 1.), Line(&[8., 4.5, 8., 8., 10.5, 9.8])]);
    pub const PLUG: Self = Self(&[Arc(8., 8., 6.2, 0., 1.), Dot(4.6, 8.4, 0.9), Dot(5.7, 5.7, 0.9), Dot(8., 4.7, 0.9), Dot(10.3, 5.7, 0.9), Dot(11.4, 8.4, 0.9), Line(&[8., 11.5, 8., 14.])]);
    pub const DICE: Self = Self(&[Outline(&[2., 2., 14., 2., 14., 14., 2., 14.]), Dot(5.2, 5.2, 1.2), Dot(8., 8., 1.2), Dot(10.8, 10.8, 1.2)]);
    pub const SPARK: Self = Self(&[Outline(&[8., 2., 9.7, 6.3, 14., 8., 9.7, 9.7, 8., 14., 6.3, 9.7, 2., 8., 6.3, 6.3])]);
    pub const LOCK: Self = Self(&[Outline(&[3.5, 7.5, 12.5, 7.5, 12.5, 13.5, 3.5, 13.5]), Arc(8., 5.2, 2.7, 0.5, 1.), Line(&[5.3, 5.2, 5.3, 7.5]), Line(&[10.7, 5.2, 10.7, 7.5])]);
    pub const WAVE: Self = Self(&[Line(&[1.5, 9., 2.8, 5.5, 4., 4.1, 5.2, 4., 6.5, 5.4, 9.5, 10.6, 10.8, 12., 12., 11.9, 13.2, 10.5, 14.5, 7.])]);
    pub const POWER: Self = Self(&[Arc(8., 8.7, 5., -0.14, 0.64), Line(&[8., 2., 8., 8.])]);
    pub const PAUSE: Self = Self(&[Solid(&[4., 3., 6.5, 3., 6.5, 13., 4., 13.]), Solid(&[9.5, 3., 12., 3., 12., 13., 9.5, 13.])]);
    pub const RECORD: Self = Self(&[Dot(8., 8., 4.5)]);
    pub const CAMERA: Self = Self(&[Outline(&[1.5, 5., 4.5, 5., 6., 3., 10., 3., 11.5, 5., 14.5, 5., 14.5, 13.5, 1.5, 13.5]), Arc(8., 9., 2.3, 0., 1.)]);
    pub const SCREEN: Self = Self(&[Outline(&[1.5, 2.5, 14.5, 2.5, 14.5, 11., 1.5, 11.]), Line(&[5., 14., 11., 14.])]);
    pub const SLIDERS: Self = Self(&[Line(&[2., 4., 14., 4.]), Line(&[2., 8., 14., 8.]), Line(&[2., 12., 14., 12.]), Dot(5., 4., 2.), Dot(11., 8., 2.), Dot(7., 12., 2.)]);
    pub const FLAG: Self = Self(&[Line(&[4., 14.5, 4., 2.5, 13., 2.5, 10.5, 5.7, 13., 9., 4., 9.])]);
    pub const FOLDER: Self = Self(&[Outline(&[2., 3., 6.5, 3., 8., 5., 14., 5., 14., 13., 2., 13.])]);
    pub const ALERT: Self = Self(&[Outline(&[8., 2.5, 14., 13.5, 2., 13.5]), Line(&[8., 6.5, 8., 9.7]), Dot(8., 11.4, 0.8)]);
    /// Rain that never reaches the ground.
    pub const VIRGA: Self = Self(&[Line(&[1., 2.5, 15., 2.5]), Line(&[4.5, 5.5, 2.5, 11.]), Line(&[9., 5.5, 5.7, 14.5]), Line(&[13.5, 5.5, 11., 12.3])]);
}

impl Icon {
    pub fn paint(self, painter: &Painter, centre: Pos2, color: Color32) {
        let centre = painter.round_pos_to_pixels(centre);
        let at = |x: f32, y: f32| centre + vec2(x - 8.0, y - 8.0);
        let points = |pairs: &[f32]| pairs.chunks_exact(2).map(|pair| at(pair[0], pair[1])).collect();
        let stroke = Stroke::new(1.4, color);
        painter.extend(self.0.iter().map(|part| match *part {
            Line(pairs) => Shape::line(points(pairs), stroke),
            Outline(pairs) => Shape::closed_line(points(pairs), stroke),
            Solid(pairs) => Shape::convex_polygon(points(pairs), color, Stroke::NONE),
            Dot(x, y, radius) => Shape::circle_filled(at(x, y), radius, color),
            Arc(x, y, radius, from, to) => arc(at(x, y), radius, [from, to], stroke),
        }));
    }
}

/// Part of a circle, between two turns clockwise from the right.
pub fn arc(centre: Pos2, radius: f32, [from, to]: [f32; 2], stroke: Stroke) -> Shape {
    let steps = ((to - from).abs() * (8.0 + radius * 1.5)).ceil().max(1.0);
    let turns = (0..=steps as usize).map(|step| from + (to - from) * step as f32 / steps);
    Shape::line(turns.map(|turn| on_circle(centre, radius, turn)).collect(), stroke)
}

pub fn on_circle(centre: Pos2, radius: f32, turn: f32) -> Pos2 {
    centre + radius * nannou_egui::egui::Vec2::angled(turn * std::f32::consts::TAU)
}
