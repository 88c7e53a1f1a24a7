//! Sends each command where it belongs: to the beat clock, the recorder, the history or the engine.
//! What reaches the engine is resolved, so a journal needs neither the history nor a random number.

use std::time::{Duration, Instant};

use super::runner::Runner;
use crate::{
    journal::Event,
    notice::Notice,
    record::Target,
    show::{Command, Deck, Edit, Host, randomise},
    sound::Tempo,
};

/// A knob on a controller has no release, so a rest this long ends its gesture.
const REST: Duration = Duration::from_secs(1);
const NUDGE_BEATS: f64 = 1.0 / 32.0;
/// The share of the way to a random value that mutate goes.
const MUTATION: f64 = 0.15;

impl Runner {
    pub(super) fn dispatch_all(&mut self, now: Instant) {
        let commands = self.shared.inbox.take();
        if !commands.is_empty() {
            self.last_command = now;
        } else if now - self.last_command > REST && !self.is_held {
            self.history.note(&self.engine.desk().show, &Command::Settle);
        }
        commands.into_iter().for_each(|command| self.dispatch(command, now));
    }

    pub(super) fn dispatch(&mut self, command: Command, now: Instant) {
        let desk = self.engine.desk();
        let command = match command {
            Command::Set(address, value) => match desk.resolve(address, value) {
                Some((address, value)) => Command::Set(address, value),
                None => return,
            },
            command => command,
        };
        if desk.show.locked && command.is_risky() {
            return self.shared.notices.tell(Notice::info("the show is locked"));
        }
        match &command {
            Command::Set(address, value) => {
                if let Some(host) = address.host()
                    && self.play_outside(host, address.deck, value.number().unwrap_or(0.0), now)
                {
                    return;
                }
            }
            Command::Grab | Command::Settle => {
                self.is_held = command == Command::Grab;
                return self.history.note(&desk.show, &Command::Settle);
            }
            _ => {}
        }
        self.history.note(&self.engine.desk().show, &command);
        self.perform(command);
    }

    /// Plays a host control that stands outside the document, and tells whether this is one.
    fn play_outside(&mut self, host: Host, deck: Deck, value: f64, now: Instant) -> bool {
        let (desk, shared) = (self.engine.desk(), &self.shared);
        let steer = |tempo| shared.listener.steer(tempo);
        match host {
            Host::Bpm => steer(Tempo::Set(value)),
            Host::Record if value == 0.0 => self.taping.stop(now),
            Host::Record => {
                let settings = &shared.settings.load().record;
                self.taping
                    .start(Target::fresh(settings.folder(&shared.folders), "virga", settings.codec), shared);
            }
            Host::Stream if value == 0.0 && self.taping.is_streaming() => self.taping.stop(now),
            Host::Stream if value != 0.0 => {
                match Target::new(&shared.settings.load().record.stream, None, false) {
                    Ok(target) if target.is_stream() => self.taping.start(target, shared),
                    _ => shared.notices.tell(Notice::warning(
                        "to stream, give an srt:// or rtmp:// address in the settings",
                    )),
                }
            }
            // The rest are events, whose release does nothing.
            _ if value == 0.0 => return host.param().kind == crate::param::Kind::Event,
            Host::Tap => steer(Tempo::Tap(now)),
            Host::Follow => steer(Tempo::Release),
            Host::NudgeAhead => steer(Tempo::Nudge(NUDGE_BEATS)),
            Host::NudgeBack => steer(Tempo::Nudge(-NUDGE_BEATS)),
            Host::Halve => steer(Tempo::Halve),
            Host::Double => steer(Tempo::Double),
            Host::Resync => steer(Tempo::Resync(now)),
            Host::Still => self.taping.take_still(),
            Host::Marker => {
                let marked = self.logbook.writer().map(|writer| writer.mark(self.tick.time));
                shared.notices.tell(Notice::info(
                    marked.map_or("there is no journal to mark", |()| "marked in the journal"),
                ));
            }
            Host::Undo => self.history.undo(&desk.show).into_iter().for_each(|command| self.perform(command)),
            Host::Redo => self.history.redo(&desk.show).into_iter().for_each(|command| self.perform(command)),
            Host::Randomise | Host::Mutate => {
                let amount = if host == Host::Mutate { MUTATION } else { 1.0 };
                let look = desk.show.look(deck).filter(|_| deck != Deck::Punch);
                if let Some(look) = look.map(|look| randomise(look, desk, amount, &mut rand::thread_rng())) {
                    self.dispatch(Command::Edit(deck, Edit::Replace(look.into())), now);
                }
            }
            _ => return false,
        }
        true
    }

    fn perform(&mut self, command: Command) {
        match self.engine.apply(command.clone()) {
            Ok(()) => self.events.push(Event::Command(command)),
            Err(error) => self.shared.notices.tell(Notice::warning(error)),
        }
    }
}
