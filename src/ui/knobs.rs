//! The bank of eight under the canvas: macro knobs, the selected stage's knobs, or pads.

use nannou_egui::egui::{self, Ui, vec2};

use super::{
    Booth,
    action::Action,
    control::{self, host_button},
    question::Question,
    theme,
    widgets::{self, Button, menu},
};
use crate::{
    modulate::BANK,
    show::{Command, Edit, Host},
};

const HEIGHT: f32 = 60.0;
const MARGIN: f32 = 7.0;
pub const PANEL_HEIGHT: f32 = HEIGHT + 2.0 * MARGIN;
const WIDEST_KNOB: f32 = 110.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Bank {
    #[default]
    Macros,
    Stage,
    Pads,
}

impl Bank {
    pub fn show(&mut self, ctx: &egui::Context, booth: &mut Booth) {
        let frame = theme::panel().inner_margin(egui::Margin::symmetric(theme::PADDING, MARGIN));
        egui::TopBottomPanel::bottom("knobs").frame(frame).show(ctx, |ui| {
            ui.allocate_ui_with_layout(
                vec2(ui.available_width(), HEIGHT),
                egui::Layout::left_to_right(egui::Align::Center),
                |ui| {
                    ui.vertical(|ui| self.picker(ui));
                    let share = widgets::share(ui, BANK);
                    let size = vec2(share.min(WIDEST_KNOB), HEIGHT);
                    ui.add_space((share - size.x) * BANK as f32 / 2.0);
                    for index in 0..BANK {
                        match self {
                            Self::Macros => macro_knob(ui, booth, index, size),
                            Self::Stage => stage_knob(ui, booth, index, size),
                            Self::Pads => {
                                let key = Action::Press(Host::Pad(index)).key();
                                host_button(
                                    ui,
                                    booth,
                                    Host::Pad(index),
                                    Button::new(key).width(size.x).height(HEIGHT - 10.0),
                                );
                            }
                        }
                    }
                },
            );
        });
    }

    fn picker(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let banks = [
            (Self::Macros, "The look's eight macro knobs. Right-click one to name it."),
            (
                Self::Stage,
                "The first eight sliders of the selected stage, for a controller's knobs to follow",
            ),
            (Self::Pads, "Pads fire the envelopes that listen to them"),
        ];
        for (bank, help) in banks {
            let label = format!("{bank:?}");
            let button = Button::new(&label).quiet().lit(*self == bank).width(62.0).height(HEIGHT / 3.0);
            if button.show(ui).on_hover_text(help).clicked() {
                *self = bank;
            }
        }
    }
}

fn macro_knob(ui: &mut Ui, booth: &mut Booth, index: usize, size: egui::Vec2) {
    let (deck, status) = (booth.cue_deck(), booth.status.clone());
    let name =
        status.desk.show.look(deck).and_then(|look| look.macros.get(index)).map_or("", |knob| &knob.name);
    let Some(response) = control::knob(ui, booth, &Host::Macro(index).on(deck), name, size) else { return };
    menu::context_menu(&response, 120.0, |ui| {
        if menu::item(ui, "Name…") {
            let rename = move |booth: &mut Booth, name| {
                booth.send(Command::Edit(deck, Edit::NameMacro { index, name }))
            };
            booth.question = Some(Question::text("Name the macro knob", name, "Name", rename));
        }
    });
}

fn stage_knob(ui: &mut Ui, booth: &mut Booth, index: usize, size: egui::Vec2) {
    let status = booth.status.clone();
    let behind = status.desk.behind(Host::Knob(index)).and_then(|address| status.desk.control(&address));
    control::knob(
        ui,
        booth,
        &Host::Knob(index).address(),
        behind.map_or("", |control| &control.param.label),
        size,
    );
}
