//! The master strip: what no preset, undo or randomise touches.

use nannou_egui::egui::{self, Ui};

use super::{
    Booth,
    action::Action,
    control::{self, host_button},
    inspector, theme,
    widgets::{self, Button, Icon},
};
use crate::{modulate::BANK, show::Host};

const HEIGHT: f32 = 46.0;
const BUTTON_HEIGHT: f32 = 32.0;

#[derive(Default)]
pub struct Master {
    /// The punch effect that the pointer holds.
    held: Option<usize>,
}

impl Master {
    pub fn show(&mut self, ctx: &egui::Context, booth: &mut Booth) {
        let mut struck = None;
        if !booth.hidden {
            egui::TopBottomPanel::bottom("master").exact_height(HEIGHT).frame(theme::bar()).show(ctx, |ui| {
                ui.horizontal_centered(|ui| {
                    switches(ui, booth);
                    widgets::divider(ui);
                    struck = punches(ui, booth);
                });
            });
        }
        let let_go = ctx.input(|input| {
            !input.pointer.primary_down() || input.events.contains(&egui::Event::WindowFocused(false))
        });
        if let Some(index) = self.held.take_if(|_| let_go || struck.is_some()) {
            booth.let_go(Action::Hold(Host::Punch(index)));
        }
        if let Some(index) = struck {
            booth.act(Action::Hold(Host::Punch(index)));
            self.held = struck;
        }
    }
}

fn switches(ui: &mut Ui, booth: &mut Booth) {
    let big = |label| Button::new(label).height(BUTTON_HEIGHT);
    host_button(ui, booth, Host::Blackout, big("Blackout").color(theme::DANGER).width(116.0));
    host_button(ui, booth, Host::Freeze, big("Freeze").color(theme::WARNING).width(92.0));
    host_button(ui, booth, Host::Pause, big("").with(Icon::PAUSE).color(theme::WARNING));
    widgets::divider(ui);
    let width = (ui.available_width() * 0.2).clamp(130.0, 260.0).floor();
    control::fader(ui, booth, &Host::Brightness.address(), 0, "Brightness", width);
    control::fader(ui, booth, &Host::Speed.address(), 0, "Speed", width);
}

/// Gives the one that was pressed in this frame.
fn punches(ui: &mut Ui, booth: &mut Booth) -> Option<usize> {
    let punch = booth.show().set.punch.clone();
    widgets::text::caption(ui, "Punch");
    ui.add_space(4.0);
    let width = widgets::share(ui, punch.stages().count().clamp(1, BANK)).min(150.0);
    let mut struck = None;
    for (index, stage) in punch.stages().take(BANK).enumerate() {
        let host = Host::Punch(index);
        let name = inspector::title(&stage.plugin_name());
        let button = Button::new(&name).key(Action::Hold(host).key()).lit(booth.number(host) > 0.0);
        let response = button.width(width).height(BUTTON_HEIGHT).show(ui);
        control::enrol(ui, booth, &host.address(), 0..1, &response);
        struck = struck.or(widgets::struck(&response).then_some(index));
    }
    struck
}
