//! A colour picker: saturation and value on a square, over bars for hue and alpha.

use nannou_egui::egui::{Color32, Mesh, Sense, Stroke, Ui, Vec2, ecolor::HsvaGamma, vec2};

use crate::ui::theme;

/// The cells of a gradient along each side that varies.
const STEPS: u32 = 12;

/// Tells whether the colour changed.
pub fn picker(ui: &mut Ui, color: &mut HsvaGamma) -> bool {
    let before = *color;
    let solid = HsvaGamma { a: 1.0, ..before };
    let shade = |at: Vec2| HsvaGamma { s: at.x, v: 1.0 - at.y, ..solid }.into();
    if let Some(at) = gradient(ui, 140.0, vec2(color.s, 1.0 - color.v), shade) {
        (color.s, color.v) = (at.x, 1.0 - at.y);
    }
    let hue = |at: Vec2| HsvaGamma { h: at.x, s: 1.0, v: 1.0, a: 1.0 }.into();
    color.h = gradient(ui, 18.0, vec2(color.h, 0.5), hue).map_or(color.h, |at| at.x);
    let alpha = |at: Vec2| Color32::from(solid).gamma_multiply(at.x);
    color.a = gradient(ui, 18.0, vec2(color.a, 0.5), alpha).map_or(color.a, |at| at.x);
    *color != before
}

/// Gives the place that the pointer is held at, from 0 to 1 each way.
fn gradient(ui: &mut Ui, height: f32, marked: Vec2, color_at: impl Fn(Vec2) -> Color32) -> Option<Vec2> {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click_and_drag());
    let mut mesh = Mesh::default();
    for (row, column) in (0..=STEPS).flat_map(|row| (0..=STEPS).map(move |column| (row, column))) {
        let at = vec2(column as f32, row as f32) / STEPS as f32;
        mesh.colored_vertex(rect.lerp_inside(at), color_at(at));
        if row < STEPS && column < STEPS {
            let (corner, below) = (row * (STEPS + 1) + column, (row + 1) * (STEPS + 1) + column);
            mesh.add_triangle(corner, corner + 1, below);
            mesh.add_triangle(corner + 1, below + 1, below);
        }
    }
    let (painter, mark) = (ui.painter(), rect.shrink(6.0).clamp(rect.lerp_inside(marked)));
    painter.add(mesh);
    painter.circle_stroke(mark, 5.5, Stroke::new(1.0, theme::VOID));
    painter.circle_stroke(mark, 4.0, Stroke::new(2.0, theme::TEXT));
    ui.add_space(2.0);
    response.interact_pointer_pos().map(|pointer| (rect.clamp(pointer) - rect.min) / rect.size())
}
