//! The map: which knob, pad or OSC address plays which control, and how.

use nannou_egui::egui::{Id, Ui};

use crate::{
    control::{Binding, Mode, Source},
    param::{Curve, Range},
    show::Address,
    ui::{
        Booth,
        question::Question,
        theme,
        widgets::{self, Button, Icon, button, fader::slider, menu, text},
    },
};

const CURVE: Range = Range { min: *Binding::CURVES.start(), max: *Binding::CURVES.end(), curve: Curve::Log };

pub fn show(ui: &mut Ui, booth: &mut Booth) {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        widgets::from_right(ui, |ui| {
            if Button::new("Learn").with(Icon::PLUG).lit(true).show(ui).clicked() {
                booth.sheet = None;
                booth.set_learning(true);
            }
            if Button::new("Copy…").show(ui).clicked() {
                booth.question = Some(Question::text("Copy the map as", "", "Copy", |booth, name| {
                    booth.live.controls().copy_map(&name)
                }));
            }
            if Button::new("New…").show(ui).clicked() {
                booth.question = Some(Question::text("Name the new map", "", "Begin", |booth, name| {
                    booth.settings.control.map = name
                }));
            }
            let own = &mut booth.settings.control.map;
            let unsaved = Some(own.clone()).filter(|own| !booth.remote.maps.contains(own));
            menu::choose(
                ui,
                "Map",
                own,
                booth.remote.maps.iter().cloned().chain(unsaved).map(|name| (name.clone(), name)),
            );
        });
    });
    let map = booth.remote.map.clone();
    if map.bindings.is_empty() {
        text::hint(ui, "Nothing is mapped. Press Learn, click any control, and move a knob.");
    }
    let open = Id::new("open binding");
    for (index, binding) in map.bindings.iter().enumerate() {
        let is_open = ui.data(|data| data.get_temp(open)) == Some(index);
        widgets::lazily(ui, open.with(index), is_open, |ui| {
            let mut edited = Some(binding.clone());
            ui.horizontal(|ui| {
                let width = ui.available_width() - theme::ROW - theme::GAP;
                if menu::dropdown(ui, &target_name(binding), &binding.source.to_string(), width).clicked() {
                    ui.data_mut(|data| data.insert_temp(open, if is_open { usize::MAX } else { index }));
                }
                if Button::icon(Icon::CLOSE).enabled(!booth.show().locked).show(ui).clicked() {
                    edited = None;
                }
            });
            if let Some(edited) = edited.as_mut().filter(|_| is_open) {
                theme::card().show(ui, |ui| editor(ui, booth, edited));
            }
            if edited.as_ref() != Some(binding) {
                booth.live.controls().edit_map(|map| {
                    // A knob may have been learned since the map was read.
                    if let Some(index) = map.bindings.iter().position(|own| own == binding) {
                        map.bindings.splice(index..=index, edited);
                    }
                });
            }
        });
    }
}

fn target_name(binding: &Binding) -> String {
    let Binding { target, part, .. } = binding;
    let name = target.host().map_or_else(|| Address::to_string(target), |host| host.param().label.clone());
    if *part > 0 { format!("{name}, part {}", part + 1) } else { name }
}

fn whole(ui: &mut Ui, label: &str, number: &mut u8, [min, max]: [u8; 2]) {
    let (mut wide, range) =
        (f64::from(*number), Range { min: min.into(), max: max.into(), curve: Curve::Whole });
    slider(ui, [label, ""], &mut wide, range, (*number).into());
    *number = wide as u8;
}

fn editor(ui: &mut Ui, booth: &Booth, binding: &mut Binding) {
    ui.columns(2, |halves| {
        let [left, right] = halves else { return };
        menu::choose(left, "Mode", &mut binding.mode, Mode::ALL.map(|mode| (mode.label().into(), mode)));
        slider(right, ["Curve", ""], &mut binding.curve, CURVE, 1.0)
            .on_hover_text("Above 1 is finer at the low end");
        slider(left, ["From", ""], &mut binding.range[0], Range::UNIT, 0.0)
            .on_hover_text("Swap the two ends to invert");
        slider(right, ["To", ""], &mut binding.range[1], Range::UNIT, 1.0);
        button::flag(left, "Soft takeover", &mut binding.soft_takeover);
        button::flag(right, "Feedback", &mut binding.feedback);
        let (channel, number) = match &mut binding.source {
            Source::Note { channel, number } | Source::Cc { channel, number } => {
                (channel, Some((number, 127)))
            }
            Source::Cc14 { channel, number } => (channel, Some((number, 31))),
            Source::Program { channel, number } => (channel, number.as_mut().map(|number| (number, 127))),
            Source::Bend { channel } => (channel, None),
            Source::Osc { .. } => {
                let sent = Range::linear(-1000.0, 1000.0);
                slider(left, ["Sends from", ""], &mut binding.input[0], sent, 0.0);
                slider(right, ["Sends to", ""], &mut binding.input[1], sent, 1.0);
                return;
            }
        };
        whole(left, "Lamp off", &mut binding.lamp[0], [0, 127]);
        whole(right, "Lamp on", &mut binding.lamp[1], [0, 127]);
        whole(left, "Channel", channel, [1, 16]);
        if let Some((number, highest)) = number {
            whole(right, "Number", number, [0, highest]);
        }
    });
    if !binding.source.is_osc() {
        let names = booth
            .remote
            .devices
            .iter()
            .map(|device| device.name.clone())
            .filter(|name| *name != binding.device);
        let own = Some(binding.device.clone()).filter(|own| !own.is_empty());
        let options: Vec<_> = own.into_iter().chain(names).map(|name| (name.clone(), name)).collect();
        menu::choose(
            ui,
            "Device",
            &mut binding.device,
            [("Any device".into(), String::new())].into_iter().chain(options),
        );
    }
}
