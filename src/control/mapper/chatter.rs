//! Notices the sources that never stop, such as a tilt sensor or a level from other software.
//! Each would otherwise win every lesson.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use crate::control::Source;

const MAX_SOURCES: usize = 512;
/// A gap this long ends a run of messages.
const BREATH: Duration = Duration::from_millis(300);

/// The first and the last message of each run.
#[derive(Default)]
pub struct Chatter(HashMap<Source, [Instant; 2]>);

impl Chatter {
    /// Gives the start of the run that this message belongs to.
    pub fn hear(&mut self, source: &Source, now: Instant) -> Instant {
        if let Some([first, last]) = self.0.get_mut(source) {
            *last = now;
            return *first;
        }
        if self.0.len() < MAX_SOURCES {
            self.0.insert(source.clone(), [now; 2]);
        }
        now
    }

    pub fn tend(&mut self, now: Instant) {
        self.0.retain(|_, [_, last]| now - *last < BREATH);
    }
}
