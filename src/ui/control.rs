//! Widgets that play an [`Address`]. All of them pass through [`enrol`], so that any control can be
//! learned, found and explained.

use std::ops::Range;

use nannou_egui::egui::{
    Align, Color32, Id, Rect, Response, Sense, Stroke, Ui, Vec2, color_picker,
    ecolor::{Hsva, HsvaGamma},
    vec2,
};

use super::{
    Booth, keys,
    theme::{self, GAP, RADIUS, ROW},
    widgets::{
        self, Button,
        fader::{self, Marks, Touch},
        menu, text,
    },
};
use crate::{
    param::{Choice, Kind, Param, Value},
    show::{Address, Deck, Host},
};

/// Notes where a control stands, gives it its help, and lets learn mode take its clicks.
pub fn enrol(ui: &mut Ui, booth: &mut Booth, address: &Address, parts: Range<usize>, response: &Response) {
    let rect = response.rect;
    booth.places.push((address.clone(), rect));
    if let Some(sought) = booth.sought.as_mut().filter(|sought| sought.address == *address) {
        if !std::mem::replace(&mut sought.reached, true) {
            ui.scroll_to_rect(rect, Some(Align::Center));
        }
        ui.painter().rect_stroke(rect.shrink(1.0), RADIUS, Stroke::new(2.0, Color32::WHITE));
    }
    widgets::help(response, || help(booth, address));
    if !booth.learning {
        return;
    }
    let target = lasting(booth, address);
    let size = vec2(rect.width() / parts.len() as f32, rect.height());
    for (place, part) in parts.enumerate() {
        let rect = Rect::from_min_size(rect.min + vec2(size.x * place as f32, 0.0), size);
        let cover = ui.interact(rect, response.id.with(("learn", part)), Sense::click_and_drag());
        let mut bindings = booth.remote.map.bindings.iter();
        let bound = bindings.find(|binding| binding.target == target && binding.part == part);
        let waiting = booth.remote.learning.as_ref().is_some_and(|(own, at)| (own, *at) == (&target, part));
        let (color, tint) = match bound {
            _ if waiting => (theme::WARNING, 0.35),
            Some(_) => (theme::ACCENT, 0.3),
            None => (theme::DIM, if cover.hovered() { 0.25 } else { 0.0 }),
        };
        ui.painter().rect(rect.shrink(0.5), RADIUS, color.gamma_multiply(tint), Stroke::new(1.0, color));
        widgets::help(&cover, || {
            bound.map_or("Click, then move a knob".into(), |bound| bound.source.to_string())
        });
        if cover.clicked() {
            booth.live.controls().learn((!waiting).then(|| target.clone()), part);
        }
    }
}

/// A layer's fader is mapped by its place, so that the mapping outlives the look.
fn lasting(booth: &Booth, address: &Address) -> Address {
    let mut faders = (0..crate::modulate::BANK).map(Host::Layer);
    let is_fader = address.deck == Deck::Air && &*address.param == "opacity";
    let fader =
        is_fader.then(|| faders.find(|host| booth.status.desk.behind(*host).as_ref() == Some(address)));
    fader.flatten().map_or_else(|| address.clone(), Host::address)
}

fn help(booth: &Booth, address: &Address) -> String {
    let Some(control) = booth.status.desk.control(address) else { return String::new() };
    let Param { label, help, .. } = control.param;
    let text = if help.is_empty() {
        format!("{label}: {}", control.param.takes())
    } else {
        format!("{label}: {help}")
    };
    match address.host().and_then(|host| keys::key_for(|action| action.host() == Some(host))) {
        Some(key) => format!("{text}\nKey: {key}"),
        None => text,
    }
}

fn marks(booth: &Booth, address: &Address, param: &Param, value: Value, part: usize) -> Marks {
    let travel = |value: Value| param.travel(value, part) as f32;
    let waiting = |address: &Address| booth.remote.mark(address, part);
    let knob = (!booth.remote.marks.is_empty())
        .then(|| waiting(address).or_else(|| waiting(&lasting(booth, address))));
    Marks {
        set: travel(value),
        zero: travel(Value::Point([0.0; 2])),
        moving: booth.status.moving.get(address).copied().map(travel),
        knob: knob.flatten().map(|travel| travel as f32),
    }
}

fn touched(
    booth: &mut Booth,
    address: &Address,
    (param, value, part): (&Param, Value, usize),
    touch: Option<Touch>,
) {
    let with_part = |number: f64| {
        let mut numbers = value.numbers().to_vec();
        *numbers.get_mut(part)? = number;
        Value::from_numbers(&numbers)
    };
    let value = match touch {
        None => return,
        Some(Touch::Moved(travel)) => Some(param.with_travel(value, part, travel)),
        Some(Touch::Reset) => param.default.numbers().get(part).copied().and_then(with_part),
        Some(Touch::Typed(text)) => fader::typed_number(&text).and_then(with_part),
    };
    match value {
        Some(value) => booth.play(address.clone(), value),
        None => booth.warn(format!("{} takes {}", param.label, param.takes())),
    }
}

/// A fader for a number, or for one part of a point.
pub fn fader(ui: &mut Ui, booth: &mut Booth, address: &Address, part: usize, label: &str, width: f32) {
    let status = booth.status.clone();
    let Some((param, value)) = booth.read(&status, address) else { return };
    let range = match param.kind {
        Kind::Number(range) => range,
        Kind::Point { x, y, .. } => [x, y][part],
        _ => return,
    };
    let reading = fader::reading(value.numbers()[part], range, &param.unit);
    let marks = marks(booth, address, param, value, part);
    let (response, touch) = fader::fader(ui, ui.id().with((address, part)), [label, &reading], marks, width);
    enrol(ui, booth, address, part..part + 1, &response);
    touched(booth, address, (param, value, part), touch);
}

/// An unnamed knob is drawn as unused.
pub fn knob(ui: &mut Ui, booth: &mut Booth, address: &Address, name: &str, size: Vec2) -> Option<Response> {
    let status = booth.status.clone();
    let (param, value) = booth.read(&status, address)?;
    let label = if name.is_empty() { &param.label } else { name };
    let marks = marks(booth, address, param, value, 0);
    let (response, touch) = fader::knob(ui, Id::new(address), label, marks, !name.is_empty(), size);
    enrol(ui, booth, address, 0..1, &response);
    touched(booth, address, (param, value, 0), touch);
    Some(response)
}

/// A button that turns a toggle, and is lit while that is on, or fires an event.
pub fn button(ui: &mut Ui, booth: &mut Booth, address: &Address, button: Button) {
    let status = booth.status.clone();
    let Some((param, value)) = booth.read(&status, address) else { return };
    let is_event = param.kind == Kind::Event;
    let response = if is_event { button } else { button.lit(value.is_on()) }.show(ui);
    enrol(ui, booth, address, 0..1, &response);
    // Tempo and pads are played in time, so the press counts and not the release.
    let in_time = matches!(address.host(), Some(Host::Tap | Host::Resync | Host::Pad(_) | Host::Blackout));
    if if in_time { widgets::struck(&response) } else { response.clicked() } {
        booth.play(address.clone(), is_event || !value.is_on());
    }
}

pub fn host_button(ui: &mut Ui, booth: &mut Booth, host: Host, look: Button) {
    button(ui, booth, &host.address(), look);
}

pub fn choice(ui: &mut Ui, booth: &mut Booth, address: &Address, label: &str, width: f32) {
    let status = booth.status.clone();
    let Some((Param { kind: Kind::Choice(options), .. }, value)) = booth.read(&status, address) else {
        return;
    };
    let is_chosen = |option: &Choice| value.number() == Some(option.value.into());
    let chosen = options.iter().find(|option| is_chosen(option)).map_or("", |option| &option.label);
    let response = menu::dropdown(ui, label, chosen, width);
    enrol(ui, booth, address, 0..1, &response);
    menu::menu(&response, width - 12.0, |ui| {
        for option in options {
            if menu::option(ui, &option.label, "", is_chosen(option)) {
                booth.play(address.clone(), f64::from(option.value));
            }
        }
    });
}

/// The widget that suits a parameter's description.
pub fn parameter(ui: &mut Ui, booth: &mut Booth, address: &Address, width: f32) {
    let status = booth.status.clone();
    let Some((param, value)) = booth.read(&status, address) else { return };
    match param.kind {
        Kind::Number(_) => fader(ui, booth, address, 0, &param.label, width),
        Kind::Choice(_) => choice(ui, booth, address, &param.label, width),
        Kind::Event => button(ui, booth, address, Button::new(&param.label).width(width)),
        Kind::Color => color(ui, booth, address, (param, value), width),
        Kind::Point { .. } => point(ui, booth, address, (param, value), width),
        Kind::Toggle => {
            let response = widgets::button::switch(ui, &param.label, value.is_on(), width);
            enrol(ui, booth, address, 0..1, &response);
            if response.clicked() {
                booth.play(address.clone(), !value.is_on());
            }
        }
    }
}

fn point(ui: &mut Ui, booth: &mut Booth, address: &Address, (param, value): (&Param, Value), width: f32) {
    let size = vec2(92.0, 2.0 * ROW + GAP);
    let faders = width - size.x - ui.spacing().item_spacing.x;
    ui.allocate_ui_with_layout(vec2(faders, size.y), Default::default(), |ui| {
        fader(ui, booth, address, 0, &format!("{} X", param.label), faders);
        fader(ui, booth, address, 1, &format!("{} Y", param.label), faders);
    });
    let travel = |value: Value| vec2(param.travel(value, 0) as f32, param.travel(value, 1) as f32);
    let moving = booth.status.moving.get(address).copied().map(travel);
    let (response, held) = fader::pad(ui, Id::new(address), travel(value), moving, size);
    enrol(ui, booth, address, 0..2, &response);
    if response.double_clicked() {
        booth.play(address.clone(), param.default);
    } else if let Some(held) = held {
        let across = param.with_travel(value, 0, held.x.into());
        booth.play(address.clone(), param.with_travel(across, 1, held.y.into()));
    }
}

fn color(ui: &mut Ui, booth: &mut Booth, address: &Address, (param, value): (&Param, Value), width: f32) {
    let bytes = |value: Value| std::array::from_fn(|part| (param.travel(value, part) * 255.0).round() as u8);
    let shown = |[r, g, b, a]: [u8; 4]| Color32::from_rgba_unmultiplied(r, g, b, a);
    let (rect, response) = widgets::row(ui, &param.label, width, 100.0);
    let swatch = Rect::from_min_max(rect.right_top() + vec2(-92.0, 4.0), rect.max - vec2(4.0, 4.0));
    color_picker::show_color_at(ui.painter(), shown(bytes(value)), swatch);
    if let Some(moving) = booth.status.moving.get(address) {
        color_picker::show_color_at(
            ui.painter(),
            shown(bytes(*moving)),
            swatch.split_left_right_at_fraction(0.5).1,
        );
    }
    ui.painter().rect_stroke(swatch, 1.0, Stroke::new(1.0, theme::HOVERED));
    enrol(ui, booth, address, 0..4, &response);
    if response.double_clicked() {
        booth.play(address.clone(), param.default);
    }
    menu::menu(&response, 220.0, |ui| {
        let (id, set) = (Id::new(address), bytes(value));
        // Black and grey have no hue, so the picker's own is kept while it still gives this colour.
        let kept = ui.data(|data| data.get_temp::<HsvaGamma>(id)).filter(|kept| display_bytes(*kept) == set);
        let mut picked = kept.unwrap_or_else(|| Hsva::from_srgba_unmultiplied(set).into());
        if widgets::color::picker(ui, &mut picked) {
            ui.data_mut(|data| data.insert_temp(id, picked));
            booth.play(
                address.clone(),
                Value::Color(display_bytes(picked).map(|byte| f64::from(byte) / 255.0)),
            );
        }
        let hex = format!("#{:08x}", u32::from_be_bytes(set));
        let hex = if set[3] == u8::MAX { &hex[..7] } else { &hex };
        if let Some(typed) = text::entry(ui, id.with("hex"), hex, "#rrggbb", 220.0) {
            match param
                .parse(&typed)
                .or_else(|refusal| param.parse(&format!("#{typed}")).map_err(|_| refusal))
            {
                Ok(value) => booth.play(address.clone(), value),
                Err(refusal) => booth.warn(refusal),
            }
        }
    });
}

fn display_bytes(color: HsvaGamma) -> [u8; 4] {
    Hsva::from(color).to_srgba_unmultiplied()
}
