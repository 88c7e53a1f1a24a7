//! Sends values, and remembers them until the desk shows them. The desk is a tick behind, and
//! without this a fast encoder would lose clicks and a knob would lose its own hold.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use crate::{
    param::{Kind, Param, Value},
    show::{Address, Command, Desk, Inbox},
};

/// A value that the desk does not show after this long was refused or overruled.
const PATIENCE: Duration = Duration::from_secs(1);
const LONGEST_TRAIL: usize = 1024;

pub struct Hand {
    inbox: Inbox,
    trails: HashMap<Address, Trail>,
}

/// What the desk last showed of a control, then each value sent since.
struct Trail {
    values: VecDeque<Value>,
    sent: Instant,
}

/// A control as it will be once all that was sent has arrived.
pub struct Aim<'a> {
    pub address: Address,
    pub param: &'a Param,
    pub value: Value,
}

impl Hand {
    pub fn new(inbox: Inbox) -> Self {
        Self { inbox, trails: HashMap::new() }
    }

    /// A layer fader or a following knob gives the control that it stands for.
    pub fn aim<'a>(&mut self, desk: &'a Desk, target: &Address, now: Instant) -> Option<Aim<'a>> {
        let address = target.host().and_then(|host| desk.behind(host)).unwrap_or_else(|| target.clone());
        let control = desk.control(&address)?;
        let ahead = self.trails.get_mut(&address).and_then(|trail| trail.ahead_of(control.value, now));
        if ahead.is_none() {
            self.trails.remove(&address);
        }
        Some(Aim { address, param: control.param, value: ahead.unwrap_or(control.value) })
    }

    pub fn play(&mut self, aim: &Aim, value: Value, now: Instant) {
        if self.inbox.send(Command::Set(aim.address.clone(), value)) && aim.param.kind != Kind::Event {
            let fresh = || Trail { values: [aim.value].into(), sent: now };
            let trail = self.trails.entry(aim.address.clone()).or_insert_with(fresh);
            if trail.values.len() == LONGEST_TRAIL {
                trail.values.remove(1);
            }
            trail.values.push_back(value);
            trail.sent = now;
        }
    }

    /// Forgets what has arrived, so that another hand's return to an old value is seen as such.
    pub fn catch_up(&mut self, desk: &Desk, now: Instant) {
        self.trails.retain(|address, trail| {
            desk.control(address).and_then(|control| trail.ahead_of(control.value, now)).is_some()
        });
    }
}

impl Trail {
    /// The last value sent, unless something else has set the control.
    fn ahead_of(&mut self, shown: Value, now: Instant) -> Option<Value> {
        let arrived = self.values.iter().position(|value| *value == shown)?;
        self.values.drain(..arrived);
        self.values.back().copied().filter(|_| now - self.sent < PATIENCE)
    }
}
