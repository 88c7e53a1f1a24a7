//! Notices: the latest float over the canvas and let clicks through, and all stay in a log.

use std::{collections::VecDeque, time::Instant};

use nannou_egui::egui::{self, Color32, Rect, pos2, vec2};

use super::{
    Booth,
    booth::Risk,
    theme,
    widgets::{self, Button, text},
};
use crate::notice::{Level, Notice};

const LOG_LINES: usize = 500;
const FLOATING: usize = 3;
const FLOATING_ROWS: usize = 2;

struct Line {
    notice: Notice,
    at: Instant,
    clock: String,
    repeats: usize,
}

/// Newest first.
#[derive(Default)]
pub struct Log {
    lines: VecDeque<Line>,
    /// Warnings and errors since the log was last open.
    pub unread: usize,
}

impl Log {
    pub fn add(&mut self, notice: Notice) {
        let earlier = self.lines.iter().take(FLOATING).position(|line| line.notice == notice);
        let repeats = earlier.and_then(|index| self.lines.remove(index)).map_or(0, |line| line.repeats + 1);
        self.unread += usize::from(notice.level > Level::Info && repeats == 0);
        let clock = jiff::ZonedDateTime::now().strftime("%H:%M:%S").to_string();
        self.lines.push_front(Line { notice, at: Instant::now(), clock, repeats });
        self.lines.truncate(LOG_LINES);
    }

    pub fn notices(&self) -> impl Iterator<Item = &Notice> {
        self.lines.iter().map(|line| &line.notice)
    }
}

fn color(level: Level) -> Color32 {
    match level {
        Level::Info => theme::ACCENT,
        Level::Warning => theme::WARNING,
        Level::Error => theme::DANGER,
    }
}

fn seconds_shown(level: Level) -> f32 {
    match level {
        Level::Info => 3.5,
        Level::Warning => 6.0,
        Level::Error => 10.0,
    }
}

/// With the panels hidden the window may be what the audience sees, so only a second step shows.
pub fn float(painter: &egui::Painter, booth: &Booth, over: Rect) {
    let prompt = match booth.armed() {
        Some(Risk::StopRecording) => Some(("Once more to stop the recording", theme::DANGER)),
        Some(Risk::CloseProjector) => Some(("Once more to close the projector", theme::DANGER)),
        None if booth.hidden || !booth.learning => None,
        None if booth.remote.learning.is_some() => {
            Some(("Move a knob, hit a pad or send OSC", theme::WARNING))
        }
        None => Some(("Learning: click any control. Esc ends it.", theme::WARNING)),
    };
    let recent = booth.log.lines.iter().take(FLOATING).filter(|_| !booth.hidden);
    let recent = recent.filter(|line| line.at.elapsed().as_secs_f32() < seconds_shown(line.notice.level));
    let mut bottom = over.bottom() - 10.0;
    for (text, color) in
        prompt.into_iter().chain(recent.map(|line| (&*line.notice.text, color(line.notice.level))))
    {
        let mut job = egui::text::LayoutJob::simple(
            sentence(text),
            theme::BODY,
            theme::TEXT,
            (over.width() - 60.0).min(720.0),
        );
        job.wrap.max_rows = FLOATING_ROWS;
        let galley = painter.fonts(|fonts| fonts.layout_job(job));
        let size = galley.size() + vec2(36.0, 14.0);
        let rect = Rect::from_min_size(pos2(over.left() + 10.0, bottom - size.y), size);
        painter.rect_filled(rect, 6.0, theme::PANEL.gamma_multiply(0.94));
        painter.circle_filled(rect.min + vec2(13.0, 14.5), 3.5, color);
        painter.galley(rect.min + vec2(24.0, 7.0), galley);
        bottom = rect.top() - 4.0;
    }
}

/// A notice that begins with a plain word gets a capital. A path or a name keeps its spelling.
fn sentence(text: &str) -> String {
    let (first, rest) = text.split_at(text.find(' ').unwrap_or(0));
    match first.bytes().all(|byte| byte.is_ascii_lowercase()) && !matches!(first, "virga" | "ffmpeg") {
        true => super::inspector::title(first) + rest,
        false => text.into(),
    }
}

pub fn log(ui: &mut egui::Ui, booth: &mut Booth) {
    booth.log.unread = 0;
    if booth.log.lines.is_empty() {
        text::hint(ui, "Nothing has happened that you need to know of.");
    } else if Button::new("Copy all").show(ui).clicked() {
        let lines: Vec<_> =
            booth.log.lines.iter().rev().map(|line| format!("{} {}", line.clock, line.notice)).collect();
        ui.ctx().copy_text(lines.join("\n"));
    }
    for line in &booth.log.lines {
        widgets::lazily(ui, egui::Id::new(line.at), false, |ui| {
            ui.horizontal_top(|ui| {
                text::label(ui, &line.clock, theme::BODY, color(line.notice.level), 80.0);
                ui.add_space(6.0);
                let repeats =
                    if line.repeats > 0 { format!(" ({} times)", line.repeats + 1) } else { String::new() };
                ui.add(egui::Label::new(sentence(&line.notice.text) + &repeats).wrap(true));
            });
        });
    }
}
