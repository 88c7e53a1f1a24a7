//! The queue between everything that plays and the engine's thread.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{Address, Command};
use crate::param::Value;

/// Commands that can wait for one tick.
const CAPACITY: usize = 4096;

/// A flood costs its sender, not the engine: of the values for one control, only the last is kept.
#[derive(Clone, Debug, Default)]
pub struct Inbox(Arc<Mutex<Queue>>);

#[derive(Debug, Default)]
struct Queue {
    commands: Vec<Command>,
    /// Where each control's value stands, since the last command that it must not overtake.
    places: HashMap<Address, usize>,
}

impl Inbox {
    /// Tells whether there was room.
    pub fn send(&self, command: Command) -> bool {
        let Queue { commands, places } = &mut *self.0.lock();
        let crowded = commands.len() >= CAPACITY / 8;
        match &command {
            // A press and its release both count, unless they come in a flood.
            Command::Set(address, value) if crowded || !matches!(value, Value::Bool(_)) => {
                if let Some(place) = places.get(address) {
                    commands[*place] = command;
                    return true;
                }
                if commands.len() < CAPACITY {
                    places.insert(address.clone(), commands.len());
                }
            }
            _ => places.clear(),
        }
        let room = commands.len() < CAPACITY;
        commands.extend(room.then_some(command));
        room
    }

    /// Everything that has come, in order.
    pub fn take(&self) -> Vec<Command> {
        let queue = &mut *self.0.lock();
        queue.places.clear();
        std::mem::take(&mut queue.commands)
    }
}
