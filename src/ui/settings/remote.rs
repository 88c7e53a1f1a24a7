//! MIDI devices, OSC and Link.

use nannou_egui::egui::Ui;

use super::typed;
use crate::{
    control::{LinkState, OscState},
    ui::{
        Booth, theme,
        widgets::{button, text},
    },
};

pub fn show(ui: &mut Ui, booth: &mut Booth) {
    midi(ui, booth);
    osc(ui, booth);
    link(ui, booth);
}

fn midi(ui: &mut Ui, booth: &mut Booth) {
    let (settings, status) = (&mut booth.settings.control, &booth.remote);
    text::section(ui, "MIDI");
    button::flag(ui, "Listen to MIDI", &mut settings.midi);
    if !settings.midi {
        return;
    }
    if status.devices.is_empty() {
        text::hint(
            ui,
            if status.has_midi {
                "No device is plugged in."
            } else {
                "This machine has no MIDI system that virga can open."
            },
        );
    }
    for device in &status.devices {
        let wanted = !settings.ignores(&device.name);
        let label =
            if wanted && !device.listening { &format!("{} (busy)", device.name) } else { &device.name };
        if button::switch(ui, label, wanted, ui.available_width()).clicked() {
            settings.ignored_devices.retain(|name| !name.eq_ignore_ascii_case(&device.name));
            settings.ignored_devices.extend(wanted.then(|| device.name.clone()));
        }
    }
    let clock = status
        .clock_bpm
        .map_or("Follow MIDI clock".into(), |bpm| format!("Follow MIDI clock, at {bpm:.1} BPM"));
    button::flag(ui, &clock, &mut settings.midi_clock);
}

fn osc(ui: &mut Ui, booth: &mut Booth) {
    text::section(ui, "OSC");
    button::flag(ui, "Listen to OSC", &mut booth.settings.control.osc);
    let (address, feedback) = (booth.settings.control.osc_address, booth.settings.control.osc_feedback);
    booth.settings.control.osc_address =
        typed(ui, booth, ["Listen on", "127.0.0.1:9000"], &address.to_string()).unwrap_or(address);
    let feedback = feedback.map(|address| address.to_string()).unwrap_or_default();
    match typed::<String>(ui, booth, ["Send changes to", "Nowhere"], &feedback)
        .map(|text| (text.parse(), text))
    {
        Some((Err(_), text)) if !text.is_empty() => {
            booth.warn(format!("\"{text}\" is not an address such as 192.168.1.20:9001"))
        }
        Some((address, _)) => booth.settings.control.osc_feedback = address.ok(),
        None => {}
    }
    let status = &booth.remote;
    match &status.osc {
        OscState::Off => text::hint(
            ui,
            "127.0.0.1 takes messages from this machine alone, and 0.0.0.0 from its whole network.",
        ),
        OscState::Failed(cause) => text::note(ui, cause, theme::DANGER),
        OscState::Listening(address) => {
            let (received, dropped) = (status.osc_received, status.dropped);
            text::hint(
                ui,
                format!("Listening on {address}: {received} messages read, {} dropped.", dropped.total()),
            )
            .on_hover_text(format!(
                "{} malformed, {} unsuitable, {} unknown, {} too fast",
                dropped.malformed, dropped.unsuitable, dropped.unknown, dropped.overflow
            ))
        }
    };
}

fn link(ui: &mut Ui, booth: &mut Booth) {
    text::section(ui, "Ableton Link");
    button::flag(ui, "Join Link through Carabiner", &mut booth.settings.control.link);
    let port = booth.settings.control.carabiner_port;
    booth.settings.control.carabiner_port =
        typed(ui, booth, ["Carabiner's port", "17000"], &port.to_string()).unwrap_or(port);
    match booth.remote.link {
        LinkState::Off => {}
        LinkState::Waiting => {
            drop(text::note(ui, "Carabiner is not running. virga joins when it starts.", theme::WARNING))
        }
        LinkState::Joined { peers, bpm } => {
            drop(text::hint(ui, format!("Joined at {bpm:.1} BPM. Peers: {peers}.")))
        }
    }
}
