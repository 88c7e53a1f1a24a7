//! Sends each change to one peer: virga's own addresses, and the foreign ones in the map.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use rosc::{OscMessage, OscPacket, OscType, encoder::encode};

use super::{path, values};
use crate::{
    control::{FEEDBACK_PERIOD, Shared, Source, worker::Worker},
    notice::Notice,
    param::{Kind, Value},
    show::{Address, Host},
};

/// The most of virga's own addresses in one round, so that a launch does not overflow a tablet.
const BURST: usize = 128;

struct Feedback {
    shared: Arc<Shared>,
    socket: UdpSocket,
    peer: SocketAddr,
    failing: bool,
    told: HashMap<Address, Value>,
    /// Where the last round was cut short.
    resume: usize,
    /// The arguments of each foreign address, which must be sent together.
    foreign: HashMap<Arc<str>, Vec<Option<f32>>>,
}

pub fn start(shared: Arc<Shared>, peer: SocketAddr, listening: SocketAddr) -> Result<Worker> {
    let is_here = peer.ip() == listening.ip() || listening.ip().is_unspecified() && peer.ip().is_loopback();
    ensure!(
        !is_here || peer.port() != listening.port(),
        "OSC feedback to {peer} would come back to virga; give the port that the other program listens on"
    );
    let own: IpAddr = match peer.ip() {
        loopback if loopback.is_loopback() => loopback,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((own, 0)).with_context(|| format!("cannot send OSC to {peer}"))?;
    socket.set_write_timeout(Some(FEEDBACK_PERIOD))?;
    shared.mapper.lock().greet("");
    let mut feedback = Feedback {
        shared,
        socket,
        peer,
        failing: false,
        told: HashMap::new(),
        resume: 0,
        foreign: HashMap::new(),
    };
    Ok(Worker::every("osc feedback", FEEDBACK_PERIOD, move || {
        let messages = feedback.own_changes().into_iter().chain(feedback.foreign_changes());
        feedback.send(messages);
    }))
}

impl Feedback {
    fn own_changes(&mut self) -> Vec<OscMessage> {
        let desk = self.shared.desk.load_full();
        let mut addresses = desk.addresses();
        let (count, first) = (addresses.len(), self.resume % addresses.len());
        addresses.rotate_left(first);
        let (mut messages, mut before) = (Vec::new(), std::mem::take(&mut self.told));
        for (place, address) in addresses.into_iter().enumerate() {
            let has_value =
                |kind: &Kind| *kind != Kind::Event || matches!(address.host(), Some(Host::Cell(_)));
            let Some(control) = desk.control(&address).filter(|control| has_value(&control.param.kind))
            else {
                continue;
            };
            let mut told = before.remove(&address);
            if told != Some(control.value) && messages.len() < BURST {
                messages.push(OscMessage {
                    addr: path(&address),
                    args: values::arguments(control.param, control.value),
                });
                (told, self.resume) = (Some(control.value), (first + place + 1) % count);
            }
            self.told.extend(told.map(|told| (address, told)));
        }
        messages
    }

    fn foreign_changes(&mut self) -> Vec<OscMessage> {
        let replies = self.shared.mapper.lock().replies(true, Instant::now());
        let mut changed = IndexSet::new();
        for reply in replies {
            let Source::Osc { address, argument } = reply.source else { continue };
            let arguments = self.foreign.entry(address.clone()).or_default();
            arguments.resize(arguments.len().max(argument + 1), None);
            arguments[argument] = Some(reply.value as f32);
            changed.extend((!reply.is_own).then_some(address));
        }
        let message = |address: Arc<str>| {
            let arguments = self.foreign[&address].iter().map(|argument| argument.map(OscType::Float));
            Some(OscMessage { addr: address.to_string(), args: arguments.collect::<Option<_>>()? })
        };
        changed.into_iter().filter_map(message).collect()
    }

    fn send(&mut self, messages: impl Iterator<Item = OscMessage>) {
        for packet in messages.filter_map(|message| encode(&OscPacket::Message(message)).ok()) {
            let sent = self.socket.send_to(&packet, self.peer);
            let was_failing = std::mem::replace(&mut self.failing, sent.is_err());
            if let Err(error) = sent {
                if !was_failing {
                    self.shared.tell(Notice::warning(format!("cannot send OSC to {}: {error}", self.peer)));
                }
                // The peer is told everything once it can be reached.
                self.told.clear();
                self.shared.mapper.lock().greet("");
                return;
            }
        }
    }
}
