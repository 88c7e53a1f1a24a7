//! The status line: the log, the recording, the flash limiter, overload and the frame time.

use nannou_egui::egui::{self, Color32, Mesh, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::{
    Booth,
    settings::Page,
    sheet::Sheet,
    theme,
    widgets::{self, text},
};
use crate::record::{self, State};

const HEIGHT: f32 = 24.0;
const GRAPH_WIDTH: f32 = 120.0;

pub fn show(ctx: &egui::Context, booth: &mut Booth) {
    let panel = egui::TopBottomPanel::bottom("footer").exact_height(HEIGHT).show_separator_line(false);
    panel.frame(theme::bar().fill(theme::VOID)).show(ctx, |ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().interact_size.y) = (16.0, HEIGHT);
        let status = booth.status.clone();
        ui.horizontal_centered(|ui| {
            match booth.log.unread {
                0 => field(ui, booth, "Log", theme::DIM, Sheet::Log),
                unread => field(ui, booth, &format!("Log: {unread} to read"), theme::WARNING, Sheet::Log),
            }
            if let Some(recording) = &status.recording {
                let (text, color) = describe(recording);
                field(ui, booth, &text, color, Sheet::Settings(Page::Recording));
            }
            if let Some(done) = booth.exported {
                field(ui, booth, &format!("Exporting: {:.0}%", done * 100.0), theme::ACCENT, Sheet::PastSets);
            }
            widgets::from_right(ui, |ui| {
                frame_times(ui, booth);
                let canvas = status.desk.show.canvas;
                let settings = Sheet::Settings(Page::Canvas);
                field(ui, booth, &format!("{} × {}", canvas.width, canvas.height), theme::DIM, settings);
                if !booth.settings.flash_limit {
                    field(ui, booth, "FLASH LIMITER OFF", theme::DANGER, settings);
                } else if status.limiting {
                    field(ui, booth, "Limiting flashes", theme::WARNING, settings);
                }
                if let Some(overload) = &status.overload {
                    field(ui, booth, overload, theme::WARNING, Sheet::Log);
                }
                if let Some((message, _)) =
                    booth.remote.last_message.clone().filter(|(_, at)| at.elapsed().as_secs() < 2)
                {
                    field(ui, booth, &message, theme::ACCENT, Sheet::Settings(Page::Map));
                }
            });
        });
    });
}

/// A click opens the sheet that has more on it.
fn field(ui: &mut Ui, booth: &mut Booth, label: &str, color: Color32, sheet: Sheet) {
    let response = text::label(ui, label, theme::SMALL, color, ui.available_width().min(560.0));
    let response = ui.interact(response.rect.expand(5.0), response.id, Sense::click());
    if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
        booth.sheet = (booth.sheet != Some(sheet)).then_some(sheet);
    }
}

fn describe(recording: &record::Status) -> (String, Color32) {
    let low = recording.disk_seconds.is_some_and(|seconds| seconds < crate::record::LOW_DISK_SECONDS);
    let (state, color) = match &recording.state {
        State::Failed(cause) => return (format!("The recording failed: {cause}"), theme::DANGER),
        State::Starting => ("Starting", theme::DIM),
        State::Recording => ("Recording", if low { theme::WARNING } else { theme::TEXT }),
        State::Stalled => ("The encoder has stalled", theme::DANGER),
        State::Reconnecting => ("Reconnecting", theme::WARNING),
        State::Finishing => ("Finishing", theme::DIM),
    };
    let mut parts = vec![
        format!("{state} {}", text::clock(recording.seconds)),
        text::bytes(recording.bytes),
        format!("{} repeated", recording.repeated),
    ];
    parts.extend((recording.dropped > 0).then(|| format!("{} dropped", recording.dropped)));
    parts.extend(recording.disk_seconds.map(|seconds| format!("{} of disk left", text::clock(seconds))));
    (parts.join("  ·  "), color)
}

/// One bar for each recent frame. The line is the time that a frame may take.
fn frame_times(ui: &mut Ui, booth: &Booth) {
    let times: Vec<_> = booth.status.frame_times.iter().map(|time| time.busy).collect();
    let fps = booth.settings.fps;
    let budget = (1000.0 / fps) as f32;
    let (rect, response) = ui.allocate_exact_size(vec2(GRAPH_WIDTH, HEIGHT - 6.0), Sense::hover());
    let y = |ms: f32| rect.bottom() - (ms / budget / 1.5).clamp(0.06, 1.0) * rect.height();
    let mut bars = Mesh::default();
    for (age, ms) in times.iter().rev().take(GRAPH_WIDTH as usize).enumerate() {
        let right = rect.right() - age as f32;
        let color = if *ms > budget { theme::WARNING } else { theme::ACCENT.gamma_multiply(0.7) };
        bars.add_colored_rect(
            Rect::from_min_max(pos2(right - 1.0, y(*ms)), pos2(right, rect.bottom())),
            color,
        );
    }
    ui.painter().add(bars);
    ui.painter().hline(rect.x_range(), y(budget), Stroke::new(1.0, theme::HOVERED));
    let mean = times.iter().sum::<f32>() / times.len().max(1) as f32;
    text::label(ui, &format!("{mean:.1} ms of {budget:.1}"), theme::SMALL, theme::DIM, 120.0);
    widgets::help(&response, || {
        let worst = times.iter().copied().fold(0.0, f32::max);
        format!(
            "The time that each frame took. The worst lately was {worst:.1} ms; {fps:.0} a second allows {budget:.1} ms."
        )
    });
}
