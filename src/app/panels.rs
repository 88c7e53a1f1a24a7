//! Runs the panels on a thread of their own, so that nothing they do can stall a window.

use std::{thread, time::Duration};

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender};
use nannou_egui::egui::{self, Event, Key, TextureId};

use super::{
    restart::Vital,
    ui::{self, Request, Ui},
};
use crate::{gpu::Picture, live::Live};

/// Messages that may wait for busy panels. Only one frame is ever among them.
const BACKLOG: usize = 1024;

pub enum Message {
    Frame(egui::RawInput, Desktop),
    FromProjector(Event),
    AskToQuit,
}

pub enum Reply {
    Sheet(Sheet),
    Request(Request),
}

/// The windows and displays, as the panels see them.
pub struct Desktop {
    pub displays: Vec<ui::Display>,
    pub projector: ui::Projector,
    pub is_fullscreen: bool,
}

/// One frame of the panels, ready to paint.
pub struct Sheet {
    pub primitives: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pictures: Vec<(TextureId, Picture)>,
    pub pixels_per_point: f32,
    pub repaint_after: Duration,
    pub cursor: egui::CursorIcon,
    pub title: String,
}

pub struct Panels {
    messages: Sender<Message>,
    pub replies: Receiver<Reply>,
}

impl Panels {
    pub fn start(live: Live) -> Result<Self> {
        let (messages, inbox) = crossbeam_channel::bounded(BACKLOG);
        let (outbox, replies) = crossbeam_channel::bounded(BACKLOG);
        thread::Builder::new().name("panels".into()).spawn(move || serve(live, &inbox, &outbox))?;
        Ok(Self { messages, replies })
    }

    /// Never waits. Says whether there was room.
    pub fn send(&self, message: Message) -> bool {
        self.messages.try_send(message).is_ok()
    }
}

fn serve(live: Live, inbox: &Receiver<Message>, outbox: &Sender<Reply>) {
    let context = egui::Context::default();
    let _vital_from_the_start = Vital;
    let mut ui = Ui::new(live, &context);
    let mut clipboard = Clipboard(None);
    // Dropped before the panels, which after a panic may not be fit to drop.
    let _vital = Vital;
    for message in inbox {
        match message {
            Message::Frame(mut input, desktop) => {
                clipboard.add_events(&mut input.events);
                let mut screen = Screen { desktop, pictures: Vec::new() };
                let output = context.run(input, |context| ui.frame(context, &mut screen));
                clipboard.copy(output.platform_output.copied_text);
                let sheet = Sheet {
                    primitives: context.tessellate(output.shapes),
                    textures: output.textures_delta,
                    pictures: screen.pictures,
                    pixels_per_point: context.pixels_per_point(),
                    repaint_after: output.repaint_after,
                    cursor: output.platform_output.cursor_icon,
                    title: ui.title(),
                };
                outbox.send(Reply::Sheet(sheet)).ok();
            }
            Message::FromProjector(event) => ui.projector_event(&event),
            Message::AskToQuit => ui.ask_to_quit(),
        }
        for request in ui.take_requests() {
            outbox.send(Reply::Request(request)).ok();
        }
    }
}

struct Screen {
    desktop: Desktop,
    pictures: Vec<(TextureId, Picture)>,
}

impl ui::Screen for Screen {
    /// A new id each time, so that egui never joins two rectangles into one mesh.
    fn texture(&mut self, picture: &Picture) -> TextureId {
        let id = TextureId::User(self.pictures.len() as u64);
        self.pictures.push((id, picture.clone()));
        id
    }

    fn displays(&self) -> Vec<ui::Display> {
        self.desktop.displays.clone()
    }

    fn projector(&self) -> ui::Projector {
        self.desktop.projector
    }

    fn is_fullscreen(&self) -> bool {
        self.desktop.is_fullscreen
    }
}

/// Opened on first use, and then kept: on X11, copied text lasts only as long as it does.
struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    fn open(&mut self) -> Option<&mut arboard::Clipboard> {
        self.0 = self.0.take().or_else(|| arboard::Clipboard::new().ok());
        self.0.as_mut()
    }

    /// Follows each Ctrl+C, X or V with the event that a text field acts on.
    fn add_events(&mut self, events: &mut Vec<Event>) {
        for event in std::mem::take(events) {
            let implied = match event {
                Event::Key { key, pressed: true, modifiers, .. } if modifiers.command => match key {
                    Key::C => Some(Event::Copy),
                    Key::X => Some(Event::Cut),
                    Key::V => self.open().and_then(|clipboard| clipboard.get_text().ok()).map(Event::Paste),
                    _ => None,
                },
                _ => None,
            };
            events.extend([event].into_iter().chain(implied));
        }
    }

    fn copy(&mut self, text: String) {
        if !text.is_empty()
            && let Some(clipboard) = self.open()
        {
            clipboard.set_text(text).ok();
        }
    }
}
