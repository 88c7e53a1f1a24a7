//! The canvas alone, in place of the panels.

use nannou_egui::egui::TextureId;

use crate::{gpu::Picture, param::Size};

pub trait Screen {
    /// Shows a picture's display values over black, bottom row first. It is asked for anew in each
    /// frame that draws it.
    fn texture(&mut self, picture: &Picture) -> TextureId;
    fn displays(&self) -> Vec<Display>;
    fn projector(&self) -> Projector;
    fn is_fullscreen(&self) -> bool;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Display {
    pub name: String,
    pub size: Size,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Projector {
    #[default]
    Closed,
    Open {
        size: Size,
    },
    /// It is wanted, but its display is gone.
    Waiting,
}

/// Any second step has been taken already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Quit,
    Fullscreen(bool),
    Projector(bool),
}

pub struct Ui(crate::live::Live, Vec<Request>);

impl Ui {
    pub fn new(live: crate::live::Live, _: &nannou_egui::egui::Context) -> Self {
        Self(live, Vec::new())
    }

    pub fn frame(&mut self, context: &nannou_egui::egui::Context, screen: &mut dyn Screen) {
        use nannou_egui::egui::{Color32, LayerId};
        if let Some(canvas) = &self.0.status().canvas {
            let all = context.screen_rect();
            context.layer_painter(LayerId::background()).image(
                screen.texture(canvas),
                all,
                all,
                Color32::WHITE,
            );
        }
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.1)
    }

    pub fn ask_to_quit(&mut self) {
        self.1.push(Request::Quit);
    }

    pub fn projector_event(&mut self, _: &nannou_egui::egui::Event) {}

    pub fn title(&self) -> String {
        format!("{} - virga", self.0.status().desk.show.air.name)
    }
}
