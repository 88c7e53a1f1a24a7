//! What a key does. The buttons that do the same come here too.

use nannou_egui::egui;

use super::{
    Booth, Projector, Request,
    booth::Risk,
    keys,
    question::Question,
    sheet::Sheet,
    widgets::{self, Button},
};
use crate::{
    param::Kind,
    show::{Command, Host},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Turns a toggle or fires an event.
    Press(Host),
    /// Fires an event on the deck that is being edited.
    OnDeck(Host),
    /// Keeps a toggle on while its key is down.
    Hold(Host),
    Step(Host, f64),
    Restore(Host),
    Recall(usize),
    AddToSet,
    New,
    Open,
    Save,
    SaveAs,
    Record,
    Projector,
    Hide,
    Fullscreen,
    Learn,
    Find,
    Keys,
    Cancel,
    Quit,
}

impl Action {
    /// The control that it plays.
    pub fn host(self) -> Option<Host> {
        match self {
            Self::Press(host) | Self::OnDeck(host) | Self::Hold(host) | Self::Step(host, _) => Some(host),
            Self::Record => Some(Host::Record),
            _ => None,
        }
    }

    pub fn key(self) -> &'static str {
        keys::key_for(|action| action == self).unwrap_or_default()
    }

    /// A button that does this, and names the key in its help.
    pub fn button(self, ui: &mut egui::Ui, booth: &mut Booth, button: Button, help: &str) -> egui::Response {
        let response = button.show(ui);
        widgets::help(&response, || format!("{help}\nKey: {}", self.key()));
        if response.clicked() {
            booth.act(self);
        }
        response
    }

    pub fn item(self, ui: &mut egui::Ui, booth: &mut Booth, label: &str) {
        if widgets::menu::option(ui, label, self.key(), false) {
            booth.act(self);
        }
    }
}

impl Booth {
    pub(super) fn act(&mut self, action: Action) {
        match action {
            Action::Press(host) => {
                let on = host.param().kind == Kind::Event || self.number(host) == 0.0;
                self.play(host.address(), on);
            }
            Action::OnDeck(host) => self.play(host.on(self.deck), true),
            Action::Hold(host) => self.play(host.address(), true),
            Action::Step(host, step) => self.play(host.address(), self.number(host) + step),
            Action::Restore(host) => self.play(host.address(), host.param().default),
            Action::Recall(index) if self.show().cells().is_empty() => self.recall_preset(index),
            Action::Recall(index) => self.send(Command::fire(Host::Cell(index))),
            Action::AddToSet => self.add_look_to_set(),
            Action::New => self.new_look(),
            Action::Open => self.pick_files(),
            Action::Save => self.save(),
            Action::SaveAs => self.save_as(),
            Action::Record if self.number(Host::Record) == 0.0 => self.play(Host::Record.address(), true),
            Action::Record if self.second_step(Risk::StopRecording) => {
                self.play(Host::Record.address(), false)
            }
            Action::Projector if self.projector == Projector::Closed => {
                self.requests.push(Request::Projector(true))
            }
            Action::Projector if self.second_step(Risk::CloseProjector) => {
                self.requests.push(Request::Projector(false))
            }
            Action::Record | Action::Projector => {}
            Action::Hide => self.hidden ^= true,
            Action::Fullscreen => self.requests.push(Request::Fullscreen(!self.fullscreen)),
            Action::Learn => self.set_learning(!self.learning),
            Action::Find => self.sheet = Some(Sheet::Find),
            Action::Keys => self.sheet = Some(Sheet::Keys),
            Action::Cancel => self.cancel(),
            Action::Quit => self.ask_to_quit(),
        }
    }

    pub(super) fn let_go(&mut self, action: Action) {
        if let Action::Hold(host) = action {
            self.play(host.address(), false);
        }
    }

    /// Closes the innermost thing. It never changes what the audience sees.
    fn cancel(&mut self) {
        self.disarm();
        if self.question.take().is_none() && self.sheet.take().is_none() && self.slot.take().is_none() {
            self.set_learning(false);
        }
    }

    fn ask_to_quit(&mut self) {
        const TITLE: &str = "Quit virga?";
        let reason = match (self.projector != Projector::Closed, self.status.desk.recording) {
            _ if self.question.as_ref().is_some_and(|question| question.title == TITLE) => None,
            (true, true) => Some("The projector is open and a recording is running."),
            (true, false) => Some("The projector is open."),
            (false, true) => Some("A recording is running. It will be finished properly."),
            (false, false) => None,
        };
        let quit = |booth: &mut Booth| booth.requests.push(Request::Quit);
        match reason {
            Some(reason) => self.question = Some(Question::confirm(TITLE, reason, "Quit", quit)),
            None => quit(self),
        }
    }
}
