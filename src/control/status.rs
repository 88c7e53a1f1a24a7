//! What the panels show of MIDI, OSC and Link.

use std::{net::SocketAddr, sync::Arc, time::Instant};

use super::Map;
use crate::show::Address;

#[derive(Clone, Debug, Default)]
pub struct Status {
    /// Whether this machine has a MIDI system that virga could open.
    pub has_midi: bool,
    pub devices: Vec<Device>,
    /// The tempo of the MIDI clock that is being followed.
    pub clock_bpm: Option<f64>,
    pub map: Arc<Map>,
    /// The names of the maps that are saved.
    pub maps: Vec<String>,
    /// The control and the part of it that wait for a knob.
    pub learning: Option<(Address, usize)>,
    pub marks: Vec<Mark>,
    /// The last MIDI or OSC message in words, and when it came.
    pub last_message: Option<(String, Instant)>,
    pub osc: OscState,
    /// OSC messages that were read, whether or not they were then dropped.
    pub osc_received: u64,
    pub dropped: Dropped,
    pub link: LinkState,
}

impl Status {
    /// Where a knob stands that has yet to catch this control, as travel from 0 to 1.
    pub fn mark(&self, address: &Address, part: usize) -> Option<f64> {
        self.marks.iter().find(|mark| mark.target == *address && mark.part == part).map(|mark| mark.travel)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    /// Without its port number, so that it is the same whenever it is plugged in.
    pub name: String,
    /// False if it is ignored, or another program has it.
    pub listening: bool,
    pub gets_feedback: bool,
}

/// A knob that has not reached its control's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub target: Address,
    pub part: usize,
    pub travel: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum OscState {
    #[default]
    Off,
    Listening(SocketAddr),
    /// Says why, and what to do. virga keeps trying.
    Failed(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LinkState {
    #[default]
    Off,
    /// Carabiner is not running.
    Waiting,
    /// The beat follows the session while it has a peer.
    Joined { peers: u32, bpm: f64 },
}

/// What was dropped since the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dropped {
    /// Packets that are not OSC, or are too large or too deeply nested.
    pub malformed: u64,
    /// Messages with NaN, infinity, or arguments that do not suit their control.
    pub unsuitable: u64,
    /// Messages for which there is neither a control nor a binding.
    pub unknown: u64,
    /// Messages that came faster than a queue or the budget for patterns allows.
    pub overflow: u64,
}

impl Dropped {
    pub fn total(self) -> u64 {
        self.malformed + self.unsuitable + self.unknown + self.overflow
    }
}

impl LinkState {
    /// Whether the beat follows Link, which then goes before MIDI clock.
    pub(super) fn leads(self) -> bool {
        matches!(self, Self::Joined { peers: 1.., .. })
    }
}
