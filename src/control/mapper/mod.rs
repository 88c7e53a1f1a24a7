//! Plays the show by a map. It knows no device or socket: MIDI and foreign OSC addresses both
//! arrive as [`Heard`], and time is handed in.

mod chatter;
mod hand;
mod knob;
mod lesson;
#[cfg(test)]
mod tests;

use std::{collections::HashMap, mem, sync::Arc, time::Instant};

use arc_swap::ArcSwap;

use self::{chatter::Chatter, hand::Hand, knob::Knob, lesson::Lesson};
use super::{Binding, MAX_BINDINGS, Map, Mark, Source};
use crate::{
    notice::Notice,
    show::{Address, Desk, Inbox},
};

/// One MIDI message, or one argument of an OSC message.
#[derive(Clone, Debug, PartialEq)]
pub struct Heard {
    /// Empty for OSC.
    pub device: Arc<str>,
    pub source: Source,
    /// From 0 to 1 for MIDI, and as sent for OSC. A program or a bare address has none.
    pub value: Option<f64>,
}

/// What a lamp, a motor fader or an OSC fader should now show, in the units of [`Heard`].
#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub device: Arc<str>,
    pub source: Source,
    pub value: f64,
    /// The fader itself made this change, and telling it would fight the finger.
    pub is_own: bool,
}

pub struct Mapper {
    desk: Arc<ArcSwap<Desk>>,
    hand: Hand,
    map: Arc<Map>,
    /// One for each binding.
    knobs: Vec<Knob>,
    /// The bindings that each message plays.
    index: HashMap<Source, Vec<usize>>,
    lesson: Option<Lesson>,
    chatter: Chatter,
}

impl Mapper {
    pub fn new(inbox: Inbox, desk: Arc<ArcSwap<Desk>>) -> Self {
        let hand = Hand::new(inbox);
        Self {
            desk,
            hand,
            map: Arc::default(),
            knobs: Vec::new(),
            index: HashMap::new(),
            lesson: None,
            chatter: Chatter::default(),
        }
    }

    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// Knobs whose binding is unchanged keep their hold. The others let go.
    pub fn set_map(&mut self, map: Arc<Map>, now: Instant) {
        let desk = self.desk.load();
        let mut old: HashMap<Source, Vec<Knob>> = HashMap::new();
        for knob in mem::take(&mut self.knobs) {
            old.entry(knob.binding.source.clone()).or_default().push(knob);
        }
        self.index.clear();
        for (place, binding) in map.bindings.iter().enumerate() {
            let kept = old.get_mut(&binding.source).and_then(|knobs| {
                knobs.iter().position(|knob| knob.binding == *binding).map(|place| knobs.swap_remove(place))
            });
            self.knobs.push(kept.unwrap_or_else(|| Knob::new(binding.clone())));
            binding
                .source
                .messages()
                .into_iter()
                .for_each(|source| self.index.entry(source).or_default().push(place));
        }
        old.values_mut().flatten().for_each(|knob| knob.release(&mut self.hand, &desk, now));
        self.map = map;
    }

    pub fn learn(&mut self, target: Option<Address>, part: usize, now: Instant) {
        self.lesson = target.map(|target| Lesson::new(target, part, now));
    }

    pub fn learning(&self) -> Option<(Address, usize)> {
        self.lesson.as_ref().map(|lesson| (lesson.target.clone(), lesson.part))
    }

    /// Tells whether a binding or a lesson took it.
    pub fn hear(&mut self, heard: &Heard, now: Instant) -> bool {
        let desk = self.desk.load();
        let since = self.chatter.hear(&heard.source, now);
        let lesson = self.lesson.as_mut().filter(|lesson| lesson.heeds(since, now));
        let mut taken = false;
        for place in self.index.get(&heard.source).into_iter().flatten() {
            let knob = &mut self.knobs[*place];
            // During a lesson nothing plays, but what is held can still be let go.
            let lets_go = knob.is_held() && heard.value == Some(0.0);
            if knob.binding.listens_to(&heard.device) && (lesson.is_none() || lets_go) {
                knob.hear(heard, &mut self.hand, &desk, now);
                taken = true;
            }
        }
        if let Some(lesson) = lesson.filter(|_| !taken) {
            lesson.hear(heard, now);
            taken = true;
        }
        taken
    }

    /// Called many times a second. Gives a notice when a lesson ends.
    pub fn tend(&mut self, now: Instant) -> Option<Notice> {
        let desk = self.desk.load();
        self.hand.catch_up(&desk, now);
        self.chatter.tend(now);
        let lesson = self.lesson.as_ref()?;
        let Some(control) = desk.control(&lesson.target) else {
            let target = self.lesson.take()?.target;
            return Some(Notice::warning(format!("{target} has gone, so nothing was learned")));
        };
        let learned = lesson.verdict(control.param, now)?;
        self.lesson = None;
        self.bind(learned, now)
    }

    /// A knob leaves the control that it played, and a control leaves its old knob on that device.
    fn bind(&mut self, learned: Vec<Binding>, now: Instant) -> Option<Notice> {
        let first = learned.first()?;
        let mut text = format!("{} now plays {}", first.source, first.target);
        let mut map = Map::clone(&self.map);
        for new in learned {
            let messages = new.source.messages();
            map.bindings.retain(|old| {
                let same_device = old.source.is_osc() == new.source.is_osc() && old.listens_to(&new.device);
                let same_knob = same_device && old.source.messages().iter().any(|own| messages.contains(own));
                if same_knob && old.target != new.target {
                    text += &format!(", and no longer {}", old.target);
                }
                !(same_knob || same_device && (&old.target, old.part) == (&new.target, new.part))
            });
            map.bindings.push(new);
        }
        if map.bindings.len() > MAX_BINDINGS {
            return Some(Notice::warning(format!(
                "the map is full at {MAX_BINDINGS} bindings; remove one first"
            )));
        }
        self.set_map(Arc::new(map), now);
        Some(Notice::info(text))
    }

    /// Releases what the device held, and forgets where its knobs stood.
    pub fn unplug(&mut self, device: &str, now: Instant) {
        let desk = self.desk.load();
        for knob in self.knobs.iter_mut().filter(|knob| knob.is_on(device)) {
            knob.release(&mut self.hand, &desk, now);
            *knob = Knob::new(knob.binding.clone());
        }
    }

    pub fn has_feedback_for(&self, device: &str) -> bool {
        self.knobs.iter().any(|knob| knob.binding.feedback && knob.is_on(device))
    }

    /// Has the next replies tell a device everything. An empty name stands for OSC.
    pub fn greet(&mut self, device: &str) {
        self.knobs.iter_mut().filter(|knob| knob.is_on(device)).for_each(Knob::forget_reply);
    }

    /// What has changed since the last call, for OSC or else for MIDI.
    pub fn replies(&mut self, osc: bool, now: Instant) -> Vec<Reply> {
        let desk = self.desk.load();
        let knobs =
            self.knobs.iter_mut().filter(|knob| knob.binding.feedback && knob.binding.source.is_osc() == osc);
        knobs.filter_map(|knob| knob.reply(&mut self.hand, &desk, now)).collect()
    }

    pub fn marks(&mut self, now: Instant) -> Vec<Mark> {
        let desk = self.desk.load();
        self.knobs.iter().flat_map(|knob| knob.marks(&mut self.hand, &desk, now)).collect()
    }
}
