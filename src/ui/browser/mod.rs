//! The left panel: presets, plugins and the sound check.

mod plugins;
mod presets;

use nannou_egui::egui;

use super::{Booth, inspector::has_layers, sound, theme, widgets::button::tab};
use crate::{
    plugin::Role,
    show::{Arrange, Command, Deck, Edit, Layer, Stage},
};

const WIDTH: f32 = 272.0;
/// The narrowest that a tile gets.
const TILE_WIDTH: f32 = 104.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Presets,
    Plugins,
    Sound,
}

/// Where a plugin goes in the look that is being edited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    /// The source of a new layer on top.
    Layer,
    /// In place of the selected layer's source.
    Source,
    /// At the end of the selected layer's chain.
    Filter,
}

#[derive(Default)]
pub struct Browser {
    presets: presets::Presets,
    plugins: plugins::Plugins,
}

impl Browser {
    pub fn show(&mut self, ctx: &egui::Context, booth: &mut Booth) {
        let widest = (ctx.screen_rect().width() * 0.35).max(WIDTH);
        let panel = egui::SidePanel::left("browser")
            .default_width(WIDTH)
            .width_range(WIDTH - 2.0 * theme::PADDING..=widest);
        panel.frame(theme::panel()).show(ctx, |ui| {
            ui.horizontal(|ui| {
                for (label, own) in
                    [("Presets", Tab::Presets), ("Plugins", Tab::Plugins), ("Sound", Tab::Sound)]
                {
                    if tab(ui, label, booth.tab == own).clicked() {
                        (booth.tab, booth.slot) = (own, None);
                    }
                }
            });
            ui.add_space(2.0);
            match booth.tab {
                Tab::Presets => self.presets.show(ui, booth),
                Tab::Plugins => self.plugins.show(ui, booth),
                Tab::Sound => sound::check(ui, booth),
            }
        });
    }
}

impl Booth {
    pub(super) fn browse_for(&mut self, slot: Slot) {
        (self.tab, self.slot) = (Tab::Plugins, Some(slot));
    }

    /// Puts a stage where the inspector asked for one, or else in `usual`.
    pub(super) fn place(&mut self, stage: Stage, role: Role, usual: Slot) {
        if role == Role::Transition {
            self.inform(format!("Looks now change through {}", stage.plugin_name()));
            return self.send(Command::Arrange(Arrange::Transition(stage.plugin)));
        }
        let asked = self.slot.take();
        if asked.is_none() && self.deck == Deck::Air {
            self.deck = self.landing();
        }
        let status = self.status.clone();
        let show = &status.desk.show;
        if self.deck == Deck::Preview && show.preview.is_none() {
            self.send(Command::Preview(Some(show.air.clone())));
        }
        let layer =
            self.layer_of(show.look(self.deck).unwrap_or(&show.air.look)).map(|layer| layer.id.clone());
        let edit = match (asked.unwrap_or(usual), layer) {
            (Slot::Source, Some(layer)) if has_layers(self.deck) => {
                Edit::SetSource { layer, stage: stage.into() }
            }
            (Slot::Layer, _) if has_layers(self.deck) => {
                self.layer = None;
                Edit::AddLayer { index: usize::MAX, layer: Layer::of(vec![stage]).into() }
            }
            (_, layer) => Edit::AddStage { layer, index: usize::MAX, stage: stage.into() },
        };
        self.edit(edit);
    }
}
