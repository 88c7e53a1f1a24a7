//! The machine's MIDI system, and the ports that it has.

use midir::{MidiIO, MidiInput, MidiInputPort, MidiOutput, MidiOutputPort};

use super::names::{self, CLIENT};

/// A port's number may pass to another device, so its name is part of what it is.
pub type Named<Port> = (Port, String);

/// Clients that only list the ports.
pub struct System {
    input: MidiInput,
    output: MidiOutput,
    #[cfg(all(feature = "jack", unix))]
    server: super::jack::Server,
}

impl System {
    pub fn open() -> Option<Self> {
        crate::sound::quieten_alsa();
        Some(Self {
            #[cfg(all(feature = "jack", unix))]
            server: super::jack::Server::find()?,
            input: MidiInput::new(CLIENT).ok()?,
            output: MidiOutput::new(CLIENT).ok()?,
        })
    }

    pub fn has_gone(&self) -> bool {
        #[cfg(all(feature = "jack", unix))]
        if self.server.has_gone() {
            return true;
        }
        false
    }

    pub fn ports(&self) -> (Vec<Named<MidiInputPort>>, Vec<Named<MidiOutputPort>>) {
        (list(&self.input), list(&self.output))
    }
}

fn list<Client: MidiIO>(client: &Client) -> Vec<Named<Client::Port>> {
    let named =
        client.ports().into_iter().filter_map(|port| client.port_name(&port).ok().map(|name| (port, name)));
    named.filter(|(_, name)| !names::is_own(name)).collect()
}
