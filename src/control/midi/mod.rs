//! MIDI. Drivers' callbacks only queue what they get, one thread plays it, and another watches the
//! ports and sends feedback, so that opening a slow device holds up no knob.

mod clock;
#[cfg(all(feature = "jack", unix))]
mod jack;
mod names;
mod ports;
mod system;
mod wire;

use std::{sync::Arc, time::Instant};

use anyhow::{Context, Result};
use crossbeam_channel::{RecvTimeoutError, bounded};

use self::{clock::Clock, ports::Ports, system::System, wire::Message};
use super::{FEEDBACK_PERIOD, Shared, mapper::Heard, worker::Worker};
use crate::sound::Tempo;

/// Several seconds of a busy MIDI cable.
const QUEUE: usize = 8192;

struct Event {
    device: Arc<str>,
    /// `None` once the device has gone.
    message: Option<Message>,
    at: Instant,
}

pub fn start(shared: &Arc<Shared>) -> [Worker; 2] {
    let (sender, events) = bounded(QUEUE);
    let (mut ports, shared) = (Ports::new(shared.clone(), sender), shared.clone());
    let player = Worker::spawn("midi", move |leash| {
        let (mut clock, mut due) = (Clock::default(), Instant::now());
        while leash.holds() {
            match events.recv_deadline(due) {
                Ok(event) => play(&shared, &mut clock, event),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            let now = Instant::now();
            if now >= due {
                due = now + FEEDBACK_PERIOD;
                let notice = shared.mapper.lock().tend(now);
                notice.into_iter().for_each(|notice| shared.tell(notice));
                if !follows_clock(&shared) {
                    steer(&shared, clock.leave());
                } else if events.is_empty() {
                    steer(&shared, clock.tend(now));
                }
                shared.status.lock().clock_bpm = clock.bpm();
            }
        }
    });
    [player, Worker::every("midi ports", FEEDBACK_PERIOD, move || ports.tend())]
}

/// The names of the devices that are plugged in. It waits for the MIDI system.
pub fn midi_inputs() -> Result<Vec<String>> {
    let system = System::open().context("there is no MIDI system")?;
    let mut devices: Vec<String> = Vec::new();
    for (_, port) in system.ports().0 {
        devices.push(names::free_name(&port, |name| devices.iter().any(|device| device == name)));
    }
    Ok(devices)
}

fn play(shared: &Shared, clock: &mut Clock, Event { device, message, at }: Event) {
    match message {
        Some(Message::Control(source, value)) => {
            let heard = Heard { device, source, value };
            shared.mapper.lock().hear(&heard, at);
            let text = wire::describe(&heard);
            shared.status.lock().last_message = Some((text, at));
        }
        Some(Message::Clock(signal)) if follows_clock(shared) => {
            steer(shared, clock.hear(&device, signal, at))
        }
        Some(Message::Clock(_)) => {}
        None => {
            shared.mapper.lock().unplug(&device, at);
            steer(shared, clock.unplug(&device));
        }
    }
}

fn follows_clock(shared: &Shared) -> bool {
    shared.settings.load().midi_clock
}

fn steer(shared: &Shared, command: Option<Tempo>) {
    if let Some(command) = command.filter(|_| !shared.status.lock().link.leads()) {
        (shared.tempo)(command);
    }
}
