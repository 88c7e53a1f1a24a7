//! Plays the packets that arrive.

use std::{sync::Arc, time::Instant};

use rosc::OscMessage;

use super::{ROOT, packet, pattern, values};
use crate::{
    control::{Dropped, Shared, Source, mapper::Heard},
    show::{Address, Command, Deck, Desk},
};

/// What patterns may spend each second, and at once: a unit is one byte of a pattern against one
/// name. Past it they are dropped, and plain addresses still play.
const PATTERN_BUDGET: f64 = 50e6;
const PATTERN_BURST: f64 = 5e6;
/// The cost of playing one control, in the same units.
const PLAY_COST: usize = 50;

pub struct Player {
    shared: Arc<Shared>,
    /// The device that the mapper hears OSC from.
    nameless: Arc<str>,
    /// Every address, and the desk that had them.
    listed: (Arc<Desk>, Vec<Address>),
    budget: f64,
    topped_up: Instant,
}

/// Why a message played nothing.
#[derive(Clone, Copy)]
enum Refusal {
    Unsuitable,
    Unknown,
    Overflow,
}

impl Player {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self {
            shared,
            nameless: "".into(),
            listed: Default::default(),
            budget: PATTERN_BURST,
            topped_up: Instant::now(),
        }
    }

    pub fn play(&mut self, packet: &[u8]) {
        let Some(messages) = packet::decode(packet) else {
            self.shared.status.lock().dropped.malformed += 1;
            return;
        };
        let (desk, now) = (self.shared.desk.load_full(), Instant::now());
        let outcomes: Vec<_> = messages.iter().map(|message| self.message(message, &desk, now)).collect();
        let last = messages.last().zip(outcomes.last()).map(|(message, outcome)| {
            values::describe(&message.addr, &message.args) + outcome.err().map_or("", Refusal::remark)
        });
        let mut status = self.shared.status.lock();
        status.osc_received += messages.len() as u64;
        outcomes
            .iter()
            .filter_map(|outcome| outcome.err())
            .for_each(|refusal| refusal.count(&mut status.dropped));
        if let Some(text) = last {
            status.last_message = Some((text, now));
        }
    }

    fn message(&mut self, message: &OscMessage, desk: &Arc<Desk>, now: Instant) -> Result<(), Refusal> {
        let numbers = values::numbers(&message.args).ok_or(Refusal::Unsuitable)?;
        let parts: Vec<_> = message.addr.split('/').skip(1).collect();
        if parts[0] != ROOT && self.foreign(message, &numbers, now) {
            return Ok(());
        }
        let addresses = match parts[..] {
            [root, node, param] if pattern::is_pattern(&message.addr) && pattern::matches(root, ROOT) => {
                self.matching(node, param, desk, now)?
            }
            [ROOT, Address::HOST, param] => vec![Address::new(Deck::Air, Address::HOST, param)],
            [ROOT, node, param] => {
                Vec::from_iter(desk.deck_of(node).map(|deck| Address::new(deck, node, param)))
            }
            _ => Vec::new(),
        };
        // A pattern may take in controls of several kinds, and plays those that it suits.
        let mut outcome = Err(Refusal::Unknown);
        for address in addresses {
            let Some(control) = desk.control(&address) else { continue };
            let value = values::value_for(control.param, &message.args, &numbers);
            outcome =
                outcome.or(match value.map(|value| self.shared.inbox.send(Command::Set(address, value))) {
                    Some(true) => Ok(()),
                    Some(false) => Err(Refusal::Overflow),
                    None => Err(Refusal::Unsuitable),
                });
        }
        outcome
    }

    /// Tells whether the map or a lesson took it.
    fn foreign(&self, message: &OscMessage, numbers: &[f64], now: Instant) -> bool {
        let address: Arc<str> = message.addr.as_str().into();
        let values = numbers.iter().copied().map(Some).chain(values::is_bare(&message.args).then_some(None));
        let (mut mapper, mut taken) = (self.shared.mapper.lock(), false);
        for (argument, value) in (0..crate::control::MAX_ARGUMENTS).zip(values) {
            let source = Source::Osc { address: address.clone(), argument };
            taken |= mapper.hear(&Heard { device: self.nameless.clone(), source, value }, now);
        }
        taken
    }

    fn matching(
        &mut self,
        node: &str,
        param: &str,
        desk: &Arc<Desk>,
        now: Instant,
    ) -> Result<Vec<Address>, Refusal> {
        self.budget =
            (self.budget + (now - self.topped_up).as_secs_f64() * PATTERN_BUDGET).min(PATTERN_BURST);
        self.topped_up = now;
        if self.budget <= 0.0 {
            return Err(Refusal::Overflow);
        }
        if !Arc::ptr_eq(&self.listed.0, desk) {
            self.listed = (desk.clone(), desk.addresses());
        }
        let (mut found, mut cost) = (Vec::new(), 0);
        for controls in self.listed.1.chunk_by(|a, b| a.node == b.node) {
            cost += node.len();
            if pattern::matches(node, &controls[0].node) {
                cost += param.len() * controls.len();
                found.extend(
                    controls.iter().filter(|address| pattern::matches(param, &address.param)).cloned(),
                );
            }
        }
        self.budget -= (cost + found.len() * PLAY_COST) as f64;
        Ok(found)
    }
}

impl Refusal {
    fn remark(self) -> &'static str {
        match self {
            Self::Unsuitable => " (does not suit its control)",
            Self::Unknown => " (no such control)",
            Self::Overflow => " (too many at once)",
        }
    }

    fn count(self, dropped: &mut Dropped) {
        *match self {
            Self::Unsuitable => &mut dropped.unsuitable,
            Self::Unknown => &mut dropped.unknown,
            Self::Overflow => &mut dropped.overflow,
        } += 1;
    }
}
