//! The analysis thread: hears each block when it is due, keeps the beat clock and serves the taps.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, TrySendError};

use super::super::analysis::{Analyser, HOP, Reading};
use super::super::grid::Grid;
use super::super::{BeatClock, Frame, RATE, Tempo, seconds};
use super::status::Meter;
use super::{Block, Shared};

/// When no block has come for this long, the analyser hears silence and the picture comes to rest.
const DROPOUT_SECONDS: f64 = 0.15;
/// The most silence that is made up at once, as after the computer has slept.
const LONGEST_GAP_SECONDS: f64 = 2.0;
const IDLE: Duration = Duration::from_millis(15);
/// Blocks that may wait to be due: several seconds, and more than the greatest latency offset.
const WAITING_BLOCKS: usize = 2048;

pub enum Message {
    Sound(Block),
    Tempo(Tempo),
    Tap(Sender<Block>),
}

/// The latest results.
#[derive(Default)]
pub struct Heard {
    pub reading: Reading,
    pub clock: BeatClock,
    pub meter: Meter,
    pub gain_db: f32,
    pub locked: bool,
}

struct Hearing<'a> {
    shared: &'a Shared,
    analyser: Analyser,
    clock: BeatClock,
    meter: Meter,
    /// Less than a hop, left over from the last block.
    frames: Vec<Frame>,
    /// When the room heard the end of `frames`.
    heard_until: f64,
    /// How long after it was heard the last block was analysed.
    lateness: f64,
}

pub fn run(shared: &Shared, inbox: Receiver<Message>) {
    let mut hearing = Hearing {
        shared,
        analyser: Analyser::new(),
        clock: BeatClock::default(),
        meter: Meter::default(),
        frames: Vec::new(),
        heard_until: 0.0,
        lateness: 0.0,
    };
    let mut taps: Vec<Sender<Block>> = Vec::new();
    // Sound that the room has yet to hear: a file on its way out, or an input with a negative offset.
    let mut waiting: VecDeque<Block> = VecDeque::new();
    while !shared.is_closed() {
        let idle = std::time::Instant::now() + IDLE;
        let first = inbox.recv_deadline(waiting.front().map_or(idle, |block| block.heard.min(idle)));
        for message in first.into_iter().chain(inbox.try_iter().take(super::MESSAGES)) {
            match message {
                Message::Sound(block) => {
                    taps.retain(|tap| {
                        !matches!(tap.try_send(block.clone()), Err(TrySendError::Disconnected(_)))
                    });
                    waiting.extend((waiting.len() < WAITING_BLOCKS).then_some(block));
                }
                Message::Tempo(command) => {
                    hearing.clock.steer(command.timed(|at| shared.time_of(at)), shared.now())
                }
                Message::Tap(tap) => taps.push(tap),
            }
        }
        hearing.analyser.set_gain(shared.settings.load().gain);
        let now = shared.now();
        while let Some(block) = waiting.pop_front_if(|block| shared.time_of(block.heard) <= now) {
            hearing.hear_block(&block, now);
        }
        hearing.hear_silence_until(now - hearing.lateness - DROPOUT_SECONDS);
        hearing.publish();
    }
}

impl Hearing<'_> {
    fn hear_block(&mut self, block: &Block, now: f64) {
        let start = self.shared.time_of(block.heard);
        // Filling a dropout keeps the beats before it in step with those after.
        self.hear_silence_until(start);
        self.hear(&block.frames, start);
        self.lateness = now - self.heard_until;
    }

    fn hear_silence_until(&mut self, time: f64) {
        let gap = (time - self.heard_until).min(LONGEST_GAP_SECONDS);
        if gap > seconds(HOP) {
            self.hear(&vec![[0.0; 2]; (gap * f64::from(RATE)) as usize], time - gap);
        }
    }

    fn hear(&mut self, frames: &[Frame], start: f64) {
        self.meter.hear(frames);
        let ahead = start - seconds(self.frames.len()) - self.analyser.time();
        self.frames.extend_from_slice(frames);
        for hop in self.frames.chunks_exact(HOP) {
            if let Some(grid) = self.analyser.hear(hop) {
                self.clock.track(Grid { time: grid.time + ahead, ..grid }, self.shared.now());
            }
        }
        self.frames.drain(..self.frames.len() / HOP * HOP);
        self.heard_until = start + seconds(frames.len());
    }

    fn publish(&self) {
        self.shared.heard.store(Arc::new(Heard {
            reading: self.analyser.reading(),
            clock: self.clock,
            meter: self.meter,
            gain_db: self.analyser.gain_db(),
            locked: self.analyser.locked(),
        }));
    }
}
