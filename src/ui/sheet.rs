//! Sheets float over the window, one at a time. The show stays playable around them.

use std::time::Instant;

use nannou_egui::egui::{self, Id, Key, Ui, vec2};

use super::{
    Booth, Screen,
    booth::Sought,
    keys::SHORTCUTS,
    notices,
    past::PastSets,
    settings::{self, Page},
    theme,
    widgets::{self, Button, Icon, menu, text},
};
use crate::show::{Address, Deck, Desk};

const PADDING: f32 = 16.0;
const TOP: f32 = 70.0;
const FOUND_SHOWN: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sheet {
    Keys,
    Log,
    Find,
    PastSets,
    Settings(Page),
}

#[derive(Default)]
pub struct Sheets {
    search: String,
    past: PastSets,
}

pub fn floating(ctx: &egui::Context, area: egui::Area, width: f32, content: impl FnOnce(&mut Ui)) {
    area.constrain(true).show(ctx, |ui| {
        let frame = egui::Frame::popup(ui.style()).fill(theme::PANEL).rounding(10.0).inner_margin(PADDING);
        frame.show(ui, |ui| {
            ui.set_width(width);
            content(ui);
        });
    });
}

impl Sheets {
    pub fn show(&mut self, ctx: &egui::Context, booth: &mut Booth, screen: &mut dyn Screen) {
        self.past.tend(booth);
        let Some(sheet) = booth.sheet else { return };
        let (title, width) = match sheet {
            Sheet::Keys => ("Keys", 660.0),
            Sheet::Log => ("Log", 620.0),
            Sheet::Find => ("Find a control", 360.0),
            Sheet::PastSets => ("Past sets", 680.0),
            Sheet::Settings(_) => ("Settings", 540.0),
        };
        let window = ctx.screen_rect();
        let area = egui::Area::new(title)
            .default_pos(window.center_top() + vec2(-width / 2.0 - PADDING - 36.0, TOP));
        floating(ctx, area.movable(true), width, |ui| {
            ui.horizontal(|ui| {
                text::label(ui, title, theme::LARGE, theme::TEXT, width);
                if widgets::from_right(ui, |ui| Button::icon(Icon::CLOSE).show(ui)).clicked() {
                    booth.sheet = None;
                }
            });
            let room = (window.height() - TOP - 150.0).max(120.0);
            let area = egui::ScrollArea::vertical()
                .min_scrolled_height(room)
                .max_height(room)
                .auto_shrink([false, true]);
            area.drag_to_scroll(false).show(ui, |ui| match sheet {
                Sheet::Keys => keys(ui),
                Sheet::Log => notices::log(ui, booth),
                Sheet::Find => self.find(ui, booth),
                Sheet::PastSets => self.past.show(ui, booth),
                Sheet::Settings(page) => settings::show(ui, booth, screen, page),
            });
        });
    }

    fn find(&mut self, ui: &mut Ui, booth: &mut Booth) {
        let id = Id::new("find");
        ui.memory_mut(|memory| memory.request_focus(id));
        text::field(ui, id, &mut self.search, "grain intensity", ui.available_width());
        let (enter, escape) =
            ui.input(|input| (input.key_pressed(Key::Enter), input.key_pressed(Key::Escape)));
        let mut chosen = None;
        for (index, (address, label)) in found(&booth.status.desk, &self.search).into_iter().enumerate() {
            if menu::option(ui, &label, &address.to_string(), index == 0) || enter && index == 0 {
                chosen = Some(address);
            }
        }
        if chosen.is_some() || escape {
            (booth.sheet, self.search) = (None, String::new());
        }
        let Some(address) = chosen else { return };
        if let Some(look) = booth.show().look(address.deck).filter(|_| address.host().is_none()) {
            let mut layers = look.layers.iter();
            let layer = layers.find(|layer| {
                layer.id == address.node || layer.chain.iter().any(|stage| stage.id == address.node)
            });
            (booth.layer, booth.deck) = (layer.map(|layer| layer.id.clone()), address.deck);
        }
        booth.hidden = false;
        booth.sought = Some(Sought { address, reached: false, since: Instant::now() });
    }
}

/// The controls of stages and layers that match, with their labels.
fn found(desk: &Desk, search: &str) -> Vec<(Address, String)> {
    let addresses = desk
        .addresses()
        .into_iter()
        .filter(|address| address.host().is_none() && address.deck != Deck::Punch);
    let labelled =
        addresses.filter_map(|address| Some((desk.control(&address)?.param.label.clone(), address)));
    let matching = labelled.filter(|(label, address)| text::matches(search, &format!("{address} {label}")));
    matching.map(|(label, address)| (address, label)).take(FOUND_SHOWN).collect()
}

fn keys(ui: &mut Ui) {
    ui.columns(2, |halves| {
        for (index, (heading, shortcuts)) in SHORTCUTS.iter().enumerate() {
            let ui = &mut halves[index % 2];
            text::section(ui, heading);
            for shortcut in *shortcuts {
                let (_, row) = ui.allocate_space(vec2(ui.available_width(), 17.0));
                let keys = if cfg!(target_os = "macos") {
                    &shortcut.keys.replace("Ctrl", "Cmd")
                } else {
                    shortcut.keys
                };
                text::line(ui.painter(), row.left_center(), keys, theme::BODY, theme::ACCENT, 104.0);
                text::line(
                    ui.painter(),
                    row.left_center() + vec2(108.0, 0.0),
                    shortcut.does,
                    theme::BODY,
                    theme::TEXT,
                    row.width() - 108.0,
                );
            }
        }
    });
    ui.add_space(8.0);
    text::hint(
        ui,
        "Drag a slider, with Shift for fine steps. Click its number to type, and double-click its name to reset it.",
    );
}
