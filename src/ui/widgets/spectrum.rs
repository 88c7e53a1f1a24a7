//! The sound's spectrum, with bands drawn on it.

use nannou_egui::egui::{Align2, Color32, CursorIcon, Mesh, Rect, Response, Sense, Stroke, Ui, pos2, vec2};

use crate::{
    sound::{Features, SPECTRUM_BANDS, spectrum_hz, spectrum_position},
    ui::theme,
};

/// The narrowest band that a drag draws, as a share of the width.
const NARROWEST: f32 = 1.0 / SPECTRUM_BANDS as f32;

/// Each of `bands` is two frequencies in Hz.
pub fn spectrum(ui: &mut Ui, sound: &Features, bands: &[[f64; 2]], height: f32, sense: Sense) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), sense);
    let painter = ui.painter();
    let x = |hz: f64| rect.left() + spectrum_position(hz) as f32 * rect.width();
    painter.rect_filled(rect, theme::RADIUS, theme::VOID);
    let spans: Vec<_> = bands.iter().map(|[low, high]| x(low.min(*high))..=x(high.max(*low))).collect();
    for span in &spans {
        let band = Rect::from_x_y_ranges(span.clone(), rect.y_range());
        painter.rect(band, 0.0, theme::WASH.gamma_multiply(0.7), Stroke::new(1.0, theme::WASH));
    }
    let (mut bars, step) = (Mesh::default(), rect.width() / SPECTRUM_BANDS as f32);
    for (index, strength) in sound.spectrum.iter().enumerate() {
        let left = rect.left() + step * index as f32;
        let top = rect.bottom() - 1.0 - f32::from(*strength) / 255.0 * (height - 4.0);
        let heard = spans.is_empty() || spans.iter().any(|span| span.contains(&(left + step / 2.0)));
        let color: Color32 = if heard { theme::ACCENT } else { theme::FAINT };
        bars.add_colored_rect(
            Rect::from_min_max(pos2(left, top), pos2(left + step - 1.0, rect.bottom())),
            color,
        );
    }
    painter.add(bars);
    for (hz, name) in [(100.0, "100"), (1000.0, "1k"), (10_000.0, "10k")] {
        painter.text(pos2(x(hz), rect.top() + 2.0), Align2::CENTER_TOP, name, theme::SMALL, theme::FAINT);
    }
    response
}

/// A spectrum on which a drag draws the band anew.
pub fn band(ui: &mut Ui, sound: &Features, band: &mut [f64; 2]) {
    let response = spectrum(ui, sound, &[*band], 56.0, Sense::drag()).on_hover_cursor(CursorIcon::Crosshair);
    let ends = ui.input(|input| input.pointer.press_origin()).zip(response.interact_pointer_pos());
    if let Some((from, to)) = ends.filter(|_| response.dragged()) {
        let [from, to] =
            [from, to].map(|at| ((at.x - response.rect.left()) / response.rect.width()).clamp(0.0, 1.0));
        if (from - to).abs() >= NARROWEST {
            *band = [from.min(to), from.max(to)].map(|position| spectrum_hz(position.into()).round());
        }
    }
}
