//! What the panels need of the windows, and what they ask of them.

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
