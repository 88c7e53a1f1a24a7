//! Finding devices, and sending to them. midir says nothing of a plug, so the list is polled.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use crossbeam_channel::Sender;
use midir::{
    MidiInput, MidiInputConnection, MidiInputPort, MidiOutput, MidiOutputConnection, MidiOutputPort,
};

use super::{
    Event,
    names::{self, CLIENT},
    system::{Named, System},
    wire,
};
use crate::{
    control::{Device, Shared, UPKEEP},
    notice::Notice,
};

/// ALSA has 32 queues for the whole machine, and each input takes one.
const MAX_DEVICES: usize = 24;
/// How often a missing MIDI system or a busy device is tried again.
const RETRY_PERIOD: Duration = Duration::from_secs(1);
/// System exclusive under the non-commercial id, which devices ignore. A port that hands it back
/// is a loop, and feedback sent there would be taken for playing.
const PROBE: &[u8] = b"\xf0\x7dvirga\xf7";
const PROBE_WAIT: Duration = Duration::from_millis(250);

pub struct Ports {
    shared: Arc<Shared>,
    events: Sender<Event>,
    overflow: Arc<AtomicU64>,
    system: Option<System>,
    plugged: Vec<Plugged>,
    next_scan: Instant,
    scanned_before: bool,
}

struct Plugged {
    name: Arc<str>,
    port: Named<MidiInputPort>,
    input: Option<MidiInputConnection<()>>,
    output: Option<Output>,
    is_loop: Arc<AtomicBool>,
    /// When an input or output that could not be opened is tried again.
    retry: Option<Instant>,
}

struct Output {
    port: Named<MidiOutputPort>,
    connection: MidiOutputConnection,
    /// Until the wait for the probe is over.
    probed: Option<Instant>,
}

impl Ports {
    pub fn new(shared: Arc<Shared>, events: Sender<Event>) -> Self {
        let (overflow, next_scan) = (Arc::default(), Instant::now());
        Self { shared, events, overflow, system: None, plugged: Vec::new(), next_scan, scanned_before: false }
    }

    pub fn tend(&mut self) {
        if Instant::now() >= self.next_scan {
            self.scan();
            self.next_scan = Instant::now() + if self.system.is_some() { UPKEEP } else { RETRY_PERIOD };
        }
        self.send_feedback();
    }

    fn scan(&mut self) {
        let settings = self.shared.settings.load_full();
        // The devices of a system that has gone are closed before another is opened.
        let closing = self.system.take_if(|system| !settings.midi || system.has_gone());
        if settings.midi && self.system.is_none() && closing.is_none() {
            self.system = System::open();
        }
        let (inputs, outputs) = self.system.as_ref().map(System::ports).unwrap_or_default();
        let mut plugged = std::mem::take(&mut self.plugged);
        for mut gone in plugged.extract_if(.., |device| !inputs.contains(&device.port)) {
            if self.close(&mut gone) && settings.midi {
                self.shared.tell(Notice::warning(format!("the MIDI device {} was unplugged", gone.name)));
            }
        }
        for port in inputs {
            if !plugged.iter().any(|device| device.port == port) {
                let name =
                    names::free_name(&port.1, |name| plugged.iter().any(|device| &*device.name == name))
                        .into();
                plugged.push(Plugged {
                    name,
                    port,
                    input: None,
                    output: None,
                    is_loop: Arc::default(),
                    retry: None,
                });
            }
        }
        for place in 0..plugged.len() {
            let room = plugged.iter().filter(|device| device.input.is_some()).count() < MAX_DEVICES;
            let output = output_for(place, &plugged, &outputs);
            let device = &mut plugged[place];
            device.output.take_if(|output| !outputs.contains(&output.port));
            if settings.ignores(&device.name) {
                self.close(device);
            } else if device.retry.is_none_or(|retry| Instant::now() >= retry) {
                self.open(device, room, output);
            }
        }
        let mut status = self.shared.status.lock();
        status.has_midi = self.system.is_some();
        status.devices = plugged.iter().map(Plugged::status).collect();
        status.dropped.overflow += self.overflow.swap(0, Relaxed);
        (self.plugged, self.scanned_before) = (plugged, true);
    }

    fn open(&self, device: &mut Plugged, room: bool, output: Option<&Named<MidiOutputPort>>) {
        let wants_output =
            device.output.is_none() && self.shared.mapper.lock().has_feedback_for(&device.name);
        let outcome = match output {
            _ if device.input.is_none() && !room => {
                Err(format!("virga listens to at most {MAX_DEVICES} devices"))
            }
            _ if device.input.is_none() => self.listen(device),
            Some(port) if wants_output => Output::open(port).map(|output| device.output = Some(output)),
            _ => Ok(()),
        };
        if let (Err(cause), None) = (&outcome, device.retry) {
            let cure = "close any other program that has it, or ignore it in the settings";
            self.shared.tell(Notice::warning(format!(
                "cannot open the MIDI device {}: {cause}; {cure}",
                device.name
            )));
        }
        device.retry = outcome.is_err().then(|| Instant::now() + RETRY_PERIOD);
    }

    fn listen(&self, device: &mut Plugged) -> Result<(), String> {
        let (name, is_loop) = (device.name.clone(), device.is_loop.clone());
        let (events, overflow) = (self.events.clone(), self.overflow.clone());
        let hear = move |_, bytes: &[u8], _: &mut ()| {
            if bytes == PROBE {
                is_loop.store(true, Relaxed);
            } else if let message @ Some(_) = wire::decode(bytes) {
                let sent = events.try_send(Event { device: name.clone(), message, at: Instant::now() });
                overflow.fetch_add(sent.is_err().into(), Relaxed);
            }
        };
        let input = MidiInput::new(CLIENT).map_err(|error| error.to_string())?;
        device.input =
            Some(input.connect(&device.port.0, "in", hear, ()).map_err(|error| error.to_string())?);
        if self.scanned_before {
            self.shared.tell(Notice::info(format!("listening to the MIDI device {}", device.name)));
        }
        Ok(())
    }

    /// Tells whether it was open. Its last messages are played before it is released.
    fn close(&self, device: &mut Plugged) -> bool {
        device.output = None;
        let was_open = device.input.take().is_some();
        was_open
            && self
                .events
                .send(Event { device: device.name.clone(), message: None, at: Instant::now() })
                .is_ok()
    }

    fn send_feedback(&mut self) {
        for device in &mut self.plugged {
            let output = device.output.as_mut();
            if output.and_then(|output| output.probed.take_if(|at| at.elapsed() >= PROBE_WAIT)).is_some() {
                self.shared.mapper.lock().greet(&device.name);
                if device.is_loop.load(Relaxed) {
                    let name = &device.name;
                    self.shared
                        .tell(Notice::info(format!("{name} sends back what it gets, so it has no feedback")));
                }
            }
        }
        let replies = self.shared.mapper.lock().replies(false, Instant::now());
        for reply in replies.iter().filter(|reply| !reply.is_own) {
            let mut devices = self.plugged.iter_mut().filter(|device| device.gets_feedback());
            let device = devices.find(|device| device.name.eq_ignore_ascii_case(&reply.device));
            let Some(output) = device.map(|device| &mut device.output) else { continue };
            let messages = wire::encode(&reply.source, reply.value);
            // The next scan opens it again, and then everything is sent afresh.
            output.take_if(|output| messages.iter().any(|message| output.connection.send(message).is_err()));
        }
    }
}

impl Plugged {
    fn gets_feedback(&self) -> bool {
        self.output.as_ref().is_some_and(|output| output.probed.is_none()) && !self.is_loop.load(Relaxed)
    }

    fn status(&self) -> Device {
        Device {
            name: self.name.to_string(),
            listening: self.input.is_some(),
            gets_feedback: self.gets_feedback(),
        }
    }
}

impl Output {
    fn open(port: &Named<MidiOutputPort>) -> Result<Self, String> {
        let output = MidiOutput::new(CLIENT).map_err(|error| error.to_string())?;
        let mut connection = output.connect(&port.0, "feedback").map_err(|error| error.to_string())?;
        connection.send(PROBE).map_err(|error| error.to_string())?;
        Ok(Self { port: port.clone(), connection, probed: Some(Instant::now()) })
    }
}

/// The output with the very same name, or else with a like one. Twins take theirs in order.
fn output_for<'a>(
    place: usize,
    plugged: &[Plugged],
    outputs: &'a [Named<MidiOutputPort>],
) -> Option<&'a Named<MidiOutputPort>> {
    let own = &plugged[place].port.1;
    let is_taken = |port: &Named<MidiOutputPort>| {
        plugged.iter().filter_map(|device| device.output.as_ref()).any(|output| output.port == *port)
    };
    let pairing = names::pairing(own);
    let mut free = outputs.iter().filter(|port| plugged[place].output.is_none() && !is_taken(port));
    let twins_before = plugged[..place]
        .iter()
        .filter(|twin| twin.output.is_none() && names::pairing(&twin.port.1) == pairing);
    let exact = free.clone().find(|(_, name)| name == own);
    exact.or_else(|| {
        free.by_ref().filter(|(_, name)| names::pairing(name) == pairing).nth(twins_before.count())
    })
}
