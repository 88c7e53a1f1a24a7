//! The sound check, and the tempo.

use nannou_egui::egui::{Align2, Color32, Rect, Sense, Ui, pos2, vec2};

use super::{
    Booth,
    browser::Tab,
    control::{self, host_button},
    theme::{self, RADIUS},
    widgets::{self, Button, Icon, button, fader::slider, menu, spectrum::spectrum, text},
};
use crate::{
    modulate::Source,
    param::{Curve, Range},
    show::Host,
    sound::{self, BEATS_PER_BAR, GAIN_RANGE_DB, Gain, InputState, LATENCY_RANGE_MS, TempoSource},
};

const METER_SPAN_DB: f32 = 60.0;
/// How long an onset's lamp takes to go out.
const GLOW_SECONDS: f64 = 0.2;

pub fn check(ui: &mut Ui, booth: &mut Booth) {
    widgets::scroll(ui, "sound", |ui| {
        input(ui, booth);
        text::section(ui, "Level");
        levels(ui, booth);
        text::section(ui, "Gain");
        gain(ui, booth);
        text::section(ui, "Tempo");
        tempo(ui, booth);
    });
}

fn input(ui: &mut Ui, booth: &mut Booth) {
    let (status, settings) = (&booth.sound, &mut booth.settings.sound);
    // The outer `None` is the file, and the next is no input.
    let mut choice = (!status.follows_file).then(|| settings.enabled.then(|| settings.device.clone()));
    let gone = settings.device.clone().filter(|id| status.devices.iter().all(|device| device.id != *id));
    let devices = status.devices.iter().map(|device| (device.name.clone(), device.id.clone()));
    let devices = devices.chain(gone.map(|id| (id.clone(), id))).map(|(name, id)| (name, Some(Some(id))));
    let usual = [("No input".into(), None), ("The system's input".into(), Some(None))];
    let inputs = usual.into_iter().chain(devices).map(|(name, input)| (name, Some(input)));
    let file = status.follows_file.then(|| ("The sound file".into(), None));
    if menu::choose(ui, "", &mut choice, file.into_iter().chain(inputs)).clicked() {
        booth.live.sound().scan_devices();
    }
    if let Some(input) = choice {
        settings.enabled = input.is_some();
        settings.device = input.unwrap_or(settings.device.take());
        if status.follows_file {
            // The settings go first, or the input of before would open for a moment.
            booth.live.sound().set_settings(settings.clone());
            booth.live.sound().leave_file();
        }
    }
    match &status.input {
        InputState::Off => text::hint(ui, "Nothing is being heard."),
        InputState::Opening => text::hint(ui, "Opening…"),
        InputState::Playing { name, aloud: true } => text::hint(ui, format!("Playing {name}")),
        InputState::Playing { name, aloud: false } => {
            text::hint(ui, format!("Playing {name}, with no output to hear it on"))
        }
        InputState::Missing { reason } => text::note(ui, reason, theme::WARNING),
        InputState::Listening { name, channels, rate } => {
            let listed = status.devices.iter().find(|device| Some(&device.id) == settings.device.as_ref());
            let count = listed
                .map_or(*channels, |device| device.channels)
                .max(settings.channels[0])
                .max(settings.channels[1]);
            ui.columns(2, |halves| {
                for ((ui, side), channel) in
                    halves.iter_mut().zip(["Left", "Right"]).zip(&mut settings.channels)
                {
                    menu::choose(ui, side, channel, (1..=count).map(|number| (number.to_string(), number)));
                }
            });
            text::hint(ui, format!("{name}, {} kHz", f64::from(*rate) / 1000.0))
        }
    };
}

fn meter(ui: &Ui, rect: Rect, filled: f32, color: Color32) {
    ui.painter().rect_filled(rect, 2.0, theme::RAISED);
    if filled > 0.0 {
        ui.painter().rect_filled(rect.split_left_right_at_fraction(filled.min(1.0)).0, 2.0, color);
    }
}

fn peak(ui: &Ui, rect: Rect, status: &sound::Status) {
    meter(
        ui,
        rect,
        1.0 + status.peak_db / METER_SPAN_DB,
        if status.clipping { theme::DANGER } else { theme::ACCENT },
    );
}

fn levels(ui: &mut Ui, booth: &Booth) {
    let (status, sound) = (&booth.sound, &booth.status.sound);
    ui.horizontal(|ui| {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width() - 66.0, 10.0));
        peak(ui, rect, status);
        let (reading, color) = match status.clipping {
            true => ("Clipping".into(), theme::DANGER),
            false => (format!("{:.0} dB", status.peak_db), theme::TEXT),
        };
        widgets::from_right(ui, |ui| text::label(ui, &reading, theme::BODY, color, 62.0));
    });
    let links = booth.look().into_iter().flat_map(|look| look.links()).flat_map(|(_, links)| links);
    let bands: Vec<_> = links
        .filter_map(|link| if let Source::Band(band) = link.source { Some(band) } else { None })
        .collect();
    spectrum(ui, sound, &bands, 84.0, Sense::hover());

    let now = ui.input(|input| input.time);
    let width = widgets::share(ui, 3);
    let columns = [
        ("Bass", sound.bass, sound.low_onset),
        ("Mid", sound.mid, sound.onset),
        ("High", sound.high, sound.high_onset),
    ];
    ui.horizontal(|ui| {
        for ((name, strength, onset), lamp) in columns.into_iter().zip(["low", "overall", "high"]) {
            let (rect, response) = ui.allocate_exact_size(vec2(width, 26.0), Sense::hover());
            let last = ui.data_mut(|data| {
                let last = data.get_temp_mut_or(response.id, f64::NEG_INFINITY);
                *last = if onset { now } else { *last };
                *last
            });
            let glow = (1.0 - (now - last) / GLOW_SECONDS).max(0.0) as f32;
            let centre = rect.right_top() + vec2(-8.0, 8.0);
            ui.painter().text(rect.min + vec2(0.0, 2.0), Align2::LEFT_TOP, name, theme::SMALL, theme::DIM);
            ui.painter().circle_filled(centre, 4.5, theme::RAISED);
            ui.painter().circle_filled(centre, 4.5, theme::TEXT.gamma_multiply(glow));
            meter(
                ui,
                rect.split_top_bottom_at_y(rect.bottom() - 6.0).1,
                f32::from(strength) / 255.0,
                theme::ACCENT,
            );
            widgets::help(&response, || format!("The lamp shows {lamp} onsets"));
        }
    });
}

fn gain(ui: &mut Ui, booth: &mut Booth) {
    let settings = &mut booth.settings.sound;
    let in_force = if let Gain::Manual(db) = settings.gain { db } else { booth.sound.gain_db };
    let modes = [("Auto", Gain::Automatic), ("Hold", Gain::Held), ("By hand", Gain::Manual(in_force))];
    button::pick(ui, &mut settings.gain, &modes);
    let mut db = f64::from(in_force);
    slider(ui, ["Gain", "dB"], &mut db, widgets::fader::range(GAIN_RANGE_DB), 0.0)
        .on_hover_text("How strongly the picture reacts. Recorded sound is never changed.");
    if db != f64::from(in_force) {
        settings.gain = Gain::Manual(db as f32);
    }
    let range = Range { curve: Curve::Whole, ..widgets::fader::range(LATENCY_RANGE_MS) };
    widgets::fader::setting(ui, ["Latency", "ms"], &mut settings.latency_ms, range, 0.0)
        .on_hover_text("How much later the sound reaches virga than the room");
}

fn tempo(ui: &mut Ui, booth: &mut Booth) {
    let width = widgets::share(ui, 4);
    ui.horizontal(|ui| {
        host_button(ui, booth, Host::Halve, Button::new("÷ 2").width(width));
        host_button(ui, booth, Host::Double, Button::new("× 2").width(width));
        host_button(ui, booth, Host::NudgeBack, Button::new("").with(Icon::LEFT).width(width));
        host_button(ui, booth, Host::NudgeAhead, Button::new("").with(Icon::RIGHT).width(width));
    });
    let width = widgets::share(ui, 2);
    ui.horizontal(|ui| {
        host_button(ui, booth, Host::Resync, Button::new("Start the bar").width(width));
        host_button(ui, booth, Host::Follow, Button::new("Follow").width(width));
    });
    text::hint(ui, source(&booth.sound));
}

fn source(status: &sound::Status) -> &'static str {
    match status.tempo_source {
        TempoSource::Tracker if status.locked => "The tempo follows the music.",
        TempoSource::Tracker => "No steady beat is heard, so the clock runs on.",
        TempoSource::Tapped => "The tempo was tapped. Follow hands it back to the music.",
        TempoSource::Typed => "The tempo was set by hand. Follow hands it back to the music.",
        TempoSource::Outside => "The tempo follows MIDI clock or Link.",
    }
}

/// The level, the bar's four beats, the tempo and tap, laid out from the right.
pub fn strip(ui: &mut Ui, booth: &mut Booth) {
    if matches!(booth.sound.tempo_source, TempoSource::Tapped | TempoSource::Typed) {
        host_button(ui, booth, Host::Follow, Button::icon(Icon::WAVE));
    } else {
        host_button(ui, booth, Host::Resync, Button::icon(Icon::RESTART));
    }
    host_button(ui, booth, Host::Tap, Button::new("Tap"));
    control::fader(ui, booth, &Host::Bpm.address(), 0, "BPM", 92.0);
    let (rect, response) = ui.allocate_exact_size(vec2(60.0, theme::ROW), Sense::click());
    let inner = rect.shrink2(vec2(4.0, 3.0));
    let beat = booth.status.sound.beat.rem_euclid(BEATS_PER_BAR) as f32;
    for index in 0..BEATS_PER_BAR as usize {
        let lamp =
            Rect::from_min_size(pos2(inner.left() + 13.5 * index as f32, inner.top()), vec2(11.0, 11.0));
        ui.painter().rect_filled(lamp, RADIUS - 1.0, theme::RAISED);
        if beat as usize == index {
            let color = if index == 0 { theme::TEXT } else { theme::ACCENT };
            ui.painter().rect_filled(lamp, RADIUS - 1.0, color.gamma_multiply(1.0 - 0.6 * beat.fract()));
        }
    }
    peak(ui, inner.split_top_bottom_at_y(inner.bottom() - 5.0).1, &booth.sound);
    widgets::help(&response, || format!("{}\nClick for the sound check", source(&booth.sound)));
    if response.clicked() {
        booth.tab = Tab::Sound;
    }
}
