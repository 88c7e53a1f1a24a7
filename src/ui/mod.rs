//! The control window: egui panels that read the show's status and send commands.

mod action;
mod booth;
mod browser;
mod control;
mod errands;
mod faces;
mod files;
mod footer;
mod header;
mod inspector;
mod keys;
mod knobs;
mod master;
mod media;
mod monitor;
mod notices;
mod past;
mod question;
mod screen;
mod set;
mod settings;
mod sheet;
mod sound;
mod theme;
mod widgets;

pub use keys::{SHORTCUTS, Shortcut};
pub use screen::{Display, Projector, Request, Screen};

use nannou_egui::egui::{self, Event, Rect, TextEdit};

use self::{action::Action, booth::Booth, keys::Keyboard, sheet::Sheet};
use crate::{live::Live, notice::Notice, show::Address};

pub struct Ui {
    booth: Booth,
    browser: browser::Browser,
    master: master::Master,
    bank: knobs::Bank,
    sheets: sheet::Sheets,
    keyboard: Keyboard,
    projector_keyboard: Keyboard,
    /// A text field had the keyboard at the end of the last frame.
    typing: bool,
    /// A menu was open then.
    in_menu: bool,
}

impl Ui {
    pub fn new(live: Live, ctx: &egui::Context) -> Self {
        theme::apply(ctx);
        Self {
            booth: Booth::new(live),
            browser: Default::default(),
            master: Default::default(),
            bank: Default::default(),
            sheets: Default::default(),
            keyboard: Keyboard::default(),
            projector_keyboard: Keyboard::default(),
            typing: false,
            in_menu: false,
        }
    }

    /// Acts on the context's input and lays the window out.
    pub fn frame(&mut self, ctx: &egui::Context, screen: &mut dyn Screen) {
        let booth = &mut self.booth;
        (booth.projector, booth.fullscreen) = (screen.projector(), screen.is_fullscreen());
        booth.pointer_held = ctx.input(|input| input.pointer.any_down());
        booth.catch_up();
        booth.places.clear();
        self.take_input(ctx);
        self.lay_out(ctx, screen);

        let booth = &mut self.booth;
        booth.hand_back();
        booth.live.set_previews(!booth.hidden);
        booth.faces.end_frame(ctx, booth.status.overload.is_some());
        // Only text takes the keyboard. A focused button would answer to Space and Enter.
        let focus = ctx.memory(|memory| memory.focus());
        self.typing = focus.is_some_and(|id| TextEdit::load_state(ctx, id).is_some());
        if let Some(id) = focus.filter(|_| !self.typing) {
            ctx.memory_mut(|memory| memory.surrender_focus(id));
        }
        self.in_menu = ctx.memory(|memory| memory.any_popup_open());
    }

    fn take_input(&mut self, ctx: &egui::Context) {
        let booth = &mut self.booth;
        let (events, dropped) = ctx.input(|input| (input.events.clone(), input.raw.dropped_files.clone()));
        for event in &events {
            // A key may open a question, and the keys after it in the same frame are its answer.
            let asking = booth.question.as_ref().is_some_and(|question| question.takes_text());
            let closes_menu = self.in_menu && matches!(event, Event::Key { key: egui::Key::Escape, .. });
            let typing = self.typing || asking || booth.sheet == Some(Sheet::Find);
            self.keyboard.hear(event, typing || closes_menu, booth);
        }
        match dropped.into_iter().filter_map(|file| file.path).collect::<Vec<_>>() {
            paths if paths.is_empty() => {}
            _ if booth.show().locked => booth.warn("the show is locked, so dropped files are left alone"),
            paths => booth.open_files(paths),
        }
    }

    fn lay_out(&mut self, ctx: &egui::Context, screen: &mut dyn Screen) {
        let booth = &mut self.booth;
        if !booth.hidden {
            booth.keep_listing_fresh();
            header::show(ctx, booth);
            footer::show(ctx, booth);
        }
        self.master.show(ctx, booth);
        if !booth.hidden {
            self.browser.show(ctx, booth);
            inspector::show(ctx, booth, screen);
            set::show(ctx, booth);
            self.bank.show(ctx, booth);
        }
        monitor::show(ctx, booth, screen);
        self.sheets.show(ctx, booth, screen);
        question::show(ctx, booth);
    }

    /// A key, text or change of focus in the projector's window. It acts at once, without a frame.
    pub fn projector_event(&mut self, event: &Event) {
        self.booth.catch_up();
        self.projector_keyboard.hear(event, false, &mut self.booth);
        self.booth.hand_back();
    }

    /// Leads to [`Request::Quit`], after a second step if the projector is open or a recording runs.
    pub fn ask_to_quit(&mut self) {
        self.booth.act(Action::Quit);
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.booth.requests)
    }

    /// The log, newest first.
    pub fn notices(&self) -> impl Iterator<Item = &Notice> {
        self.booth.log.notices()
    }

    pub fn title(&self) -> String {
        let air = &self.booth.show().air;
        format!("{}{} – virga", air.name, if air.is_edited() { "*" } else { "" })
    }

    /// Where a control was drawn in the last frame, in points. A point's pad comes after its faders.
    pub fn locate(&self, address: &Address) -> Option<Rect> {
        self.booth.places.iter().rev().find(|(own, _)| own == address).map(|(_, rect)| *rect)
    }
}
