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

/// When no block has come for this long, the picture comes to rest.
const DROPOUT_SECONDS: f64 = 0.2;
/// Only after this long does the analyser hear silence. Until then the sound may merely be late.
const GONE_SECONDS: f64 = 2.0;
/// The most silence that is made up at once, as after the computer has slept.
const LONGEST_GAP_SECONDS: f64 = 3.0;
const IDLE_SECONDS: f64 = 0.02;
/// Blocks that may wait to be due: several seconds, and more than the greatest latency offset.
const WAITING_BLOCKS: usize = 2048;

pub enum Message {
    /// With the time at which its first frame was at the device's socket.
    Sound(f64, Arc<[Frame]>),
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
    /// When the end of `frames` was at the socket.
    heard_until: f64,
    /// The latency offset, and when the last block was analysed.
    latency: f64,
    last_block: f64,
}

pub fn run(shared: &Shared, inbox: Receiver<Message>) {
    let mut hearing = Hearing {
        shared,
        analyser: Analyser::new(),
        clock: BeatClock::default(),
        meter: Meter::default(),
        frames: Vec::new(),
        heard_until: 0.0,
        latency: 0.0,
        last_block: 0.0,
    };
    let mut taps: Vec<Sender<Block>> = Vec::new();
    // Sound that the room has yet to hear: a file on its way out, or an input with a negative offset.
    let mut waiting: VecDeque<(f64, Arc<[Frame]>)> = VecDeque::new();
    while !shared.is_closed() {
        let due = waiting.front().map_or(IDLE_SECONDS, |(start, _)| start - hearing.latency - shared.now());
        let first = inbox.recv_timeout(Duration::from_secs_f64(due.clamp(0.0, IDLE_SECONDS)));
        let settings = shared.settings.load_full();
        hearing.latency = settings.latency();
        hearing.analyser.set_gain(settings.gain);
        for message in first.into_iter().chain(inbox.try_iter().take(super::MESSAGES)) {
            match message {
                Message::Sound(start, frames) => {
                    let block = Block { heard: shared.instant_of(start - hearing.latency), frames };
                    taps.retain(|tap| {
                        !matches!(tap.try_send(block.clone()), Err(TrySendError::Disconnected(_)))
                    });
                    waiting.extend((waiting.len() < WAITING_BLOCKS).then_some((start, block.frames)));
                }
                Message::Tempo(command) => {
                    hearing.clock.steer(command.timed(|at| shared.time_of(at)), shared.now())
                }
                Message::Tap(tap) => taps.push(tap),
            }
        }
        let now = shared.now();
        while let Some((start, frames)) = waiting.pop_front_if(|(start, _)| *start - hearing.latency <= now) {
            // Filling a dropout keeps the beats before it in step with those after.
            hearing.hear_silence_until(start);
            hearing.hear(&frames, start);
            hearing.last_block = now;
        }
        if now - hearing.last_block > GONE_SECONDS {
            hearing.hear_silence_until(now - GONE_SECONDS / 2.0);
        }
        hearing.publish(now - hearing.last_block < DROPOUT_SECONDS);
    }
}

impl Hearing<'_> {
    fn hear_silence_until(&mut self, time: f64) {
        let gap = (time - self.heard_until).min(LONGEST_GAP_SECONDS);
        if gap > seconds(HOP) {
            self.hear(&vec![[0.0; 2]; (gap * f64::from(RATE)) as usize], time - gap);
        }
    }

    fn hear(&mut self, frames: &[Frame], start: f64) {
        self.meter.hear(frames);
        let ahead = start - self.latency - seconds(self.frames.len()) - self.analyser.time();
        self.frames.extend_from_slice(frames);
        for hop in self.frames.chunks_exact(HOP) {
            if let Some(grid) = self.analyser.hear(hop) {
                self.clock.track(Grid { time: grid.time + ahead, ..grid }, self.shared.now());
            }
        }
        self.frames.drain(..self.frames.len() / HOP * HOP);
        self.heard_until = start + seconds(frames.len());
    }

    fn publish(&self, sounding: bool) {
        let reading = self.analyser.reading();
        self.shared.heard.store(Arc::new(Heard {
            reading: if sounding { reading } else { reading.silenced() },
            clock: self.clock,
            meter: self.meter,
            gain_db: self.analyser.gain_db(),
            locked: self.analyser.locked(),
        }));
    }
}
