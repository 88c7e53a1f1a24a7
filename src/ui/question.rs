//! Asks for a name or a confirmation. The show stays playable around it.

use nannou_egui::egui::{self, Id, Key};

use super::{
    Booth, sheet, theme,
    widgets::{self, Button, text},
};

const WIDTH: f32 = 360.0;

type Answer = Box<dyn FnOnce(&mut Booth, String)>;

pub struct Question {
    pub title: String,
    detail: String,
    /// What is being typed, if it asks for text.
    text: Option<String>,
    verb: &'static str,
    answer: Answer,
    fresh: bool,
}

impl Question {
    /// Only its button answers it, so that a stray Enter cannot.
    pub fn confirm(
        title: &str,
        detail: &str,
        verb: &'static str,
        yes: impl FnOnce(&mut Booth) + 'static,
    ) -> Self {
        let answer = Box::new(|booth: &mut Booth, _| yes(booth));
        Self { title: title.into(), detail: detail.into(), text: None, verb, answer, fresh: true }
    }

    pub fn text(
        title: &str,
        text: &str,
        verb: &'static str,
        answer: impl FnOnce(&mut Booth, String) + 'static,
    ) -> Self {
        let answer = Box::new(answer);
        Self {
            title: title.into(),
            detail: String::new(),
            text: Some(text.into()),
            verb,
            answer,
            fresh: true,
        }
    }

    pub fn detail(self, detail: &str) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn takes_text(&self) -> bool {
        self.text.is_some()
    }
}

pub fn show(ctx: &egui::Context, booth: &mut Booth) {
    let Some(mut question) = booth.question.take() else { return };
    let (mut yes, mut no) = (false, false);
    let area = egui::Area::new("question").order(egui::Order::Foreground);
    let corner = ctx.screen_rect().center_top() + egui::vec2(-WIDTH / 2.0, 140.0);
    sheet::floating(ctx, area.fixed_pos(corner), WIDTH, |ui| {
        ui.add(egui::Label::new(egui::RichText::new(&question.title).font(theme::LARGE)).wrap(true));
        if !question.detail.is_empty() {
            ui.add(egui::Label::new(egui::RichText::new(&question.detail).color(theme::DIM)).wrap(true));
        }
        ui.add_space(4.0);
        if let Some(typed) = &mut question.text {
            let id = Id::new("answer");
            if std::mem::take(&mut question.fresh) {
                text::begin_typing(ui, id, typed);
            }
            ui.memory_mut(|memory| memory.request_focus(id));
            text::field(ui, id, typed, "", WIDTH);
            (yes, no) = ui.input(|input| (input.key_pressed(Key::Enter), input.key_pressed(Key::Escape)));
            ui.add_space(4.0);
        }
        let ready = question.text.as_ref().is_none_or(|typed| !typed.trim().is_empty());
        let color = if question.takes_text() { theme::ACCENT } else { theme::DANGER };
        ui.horizontal(|ui| {
            widgets::from_right(ui, |ui| {
                yes |= Button::new(question.verb).lit(true).color(color).enabled(ready).show(ui).clicked();
                no |= Button::new("Cancel").show(ui).clicked();
            });
        });
        yes &= ready;
    });
    match (yes, no) {
        (true, _) => (question.answer)(booth, question.text.unwrap_or_default().trim().into()),
        (false, true) => {}
        (false, false) => booth.question = Some(question),
    }
}
