//! MIDI clock: a straight line through the times of the last ticks gives tempo and phase.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::sound::Tempo;

const TICKS_PER_BEAT: f64 = 24.0;
const TICKS_PER_SIXTEENTH: u64 = 6;
/// Sixteen beats. The tempo's error falls with this to the power of one and a half.
const WINDOW: usize = 384;
/// When most of the last half beat is off the line, the tempo has changed.
const RECENT: usize = 12;
/// In seconds. A smaller miss is taken for jitter, however steady the clock has been.
const LEAST_MISS: f64 = 0.003;
/// Four ticks at the slowest tempo.
const SILENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Tick,
    Start,
    Continue,
    Stop,
    /// In sixteenth notes from the start of the song.
    Position(u16),
}

/// Follows the first device that sends clock, until that one falls silent.
#[derive(Default)]
pub struct Clock(Option<Leader>);

struct Leader {
    device: Arc<str>,
    began: Instant,
    heard: Instant,
    /// In seconds since `began`.
    ticks: VecDeque<f64>,
    line: Option<Line>,
    /// The song position of the next tick.
    position: u64,
    /// A clock that was already running when virga began sends no start.
    running: bool,
    /// A sender may begin its ticks afresh when it starts.
    restarted: bool,
}

#[derive(Clone, Copy)]
struct Line {
    /// When the last tick should have come.
    last: f64,
    period: f64,
}

impl Clock {
    pub fn bpm(&self) -> Option<f64> {
        Some(self.0.as_ref()?.line?.bpm())
    }

    pub fn hear(&mut self, device: &Arc<str>, signal: Signal, at: Instant) -> Option<Tempo> {
        // One that sends ticks while stopped gives way to one that starts.
        let starts = matches!(signal, Signal::Start | Signal::Continue);
        self.0.take_if(|leader| {
            leader.device != *device && (at - leader.heard > SILENCE || starts && !leader.running)
        });
        let leader = self.0.get_or_insert_with(|| Leader::new(device.clone(), at));
        if leader.device != *device {
            return None;
        }
        leader.restarted |= starts || at - leader.heard > SILENCE;
        leader.heard = at;
        match signal {
            Signal::Tick => return leader.tick(at),
            Signal::Start => (leader.running, leader.position) = (true, 0),
            Signal::Continue => leader.running = true,
            Signal::Stop => leader.running = false,
            Signal::Position(sixteenths) => leader.position = u64::from(sixteenths) * TICKS_PER_SIXTEENTH,
        }
        (signal == Signal::Stop).then_some(Tempo::Stop)
    }

    /// Lets go of a clock that fell silent without a stop.
    pub fn tend(&mut self, now: Instant) -> Option<Tempo> {
        self.0.take_if(|leader| leader.running && now - leader.heard > SILENCE).map(|_| Tempo::Unfollow)
    }

    pub fn unplug(&mut self, device: &str) -> Option<Tempo> {
        self.0.take_if(|leader| &*leader.device == device).map(|_| Tempo::Unfollow)
    }

    pub fn leave(&mut self) -> Option<Tempo> {
        self.0.take().map(|_| Tempo::Unfollow)
    }
}

impl Leader {
    fn new(device: Arc<str>, at: Instant) -> Self {
        let ticks = VecDeque::with_capacity(WINDOW);
        Self { device, began: at, heard: at, ticks, line: None, position: 0, running: true, restarted: false }
    }

    fn tick(&mut self, at: Instant) -> Option<Tempo> {
        let time = (at - self.began).as_secs_f64();
        let restarted = std::mem::take(&mut self.restarted);
        match self.line.map(|line| time - line.last - line.period) {
            // The old ticks still know the tempo, so they are moved up to the new phase.
            Some(miss) if restarted && miss.abs() > self.tolerance() => {
                self.ticks.iter_mut().for_each(|tick| *tick += miss)
            }
            None if restarted => self.ticks.clear(),
            _ => {}
        }
        if self.ticks.len() == WINDOW {
            self.ticks.pop_front();
        }
        self.ticks.push_back(time);
        if self.has_changed_tempo() {
            self.ticks.drain(..self.ticks.len() - RECENT);
        }
        self.line = Line::through(self.ticks.make_contiguous());

        let position = self.position;
        self.position += u64::from(self.running);
        let line = self
            .line
            .filter(|_| self.running && (restarted || position.is_multiple_of(TICKS_PER_SIXTEENTH)))?;
        let beat = (position as f64 + (time - line.last) / line.period) / TICKS_PER_BEAT;
        Some(Tempo::Follow { bpm: line.bpm(), beat, at })
    }

    fn has_changed_tempo(&mut self) -> bool {
        let tolerance = self.tolerance();
        let Some((earlier, recent)) = self.ticks.make_contiguous().split_last_chunk::<RECENT>() else {
            return false;
        };
        let Some(line) = Line::through(earlier) else { return false };
        let mut misses: [f64; RECENT] =
            std::array::from_fn(|ahead| recent[ahead] - line.last - line.period * (ahead + 1) as f64);
        misses.sort_by(f64::total_cmp);
        // A line through few ticks is itself unsure.
        misses[RECENT / 2].abs() > tolerance * (1.0 + RECENT as f64 / earlier.len() as f64)
    }

    /// Twice the jitter, which is measured by second differences so that a change of tempo adds none.
    fn tolerance(&mut self) -> f64 {
        let ticks = self.ticks.make_contiguous();
        let squares: f64 = ticks.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).powi(2)).sum();
        (2.0 * (squares / 6.0 / ticks.len() as f64).sqrt()).max(LEAST_MISS)
    }
}

impl Line {
    fn through(ticks: &[f64]) -> Option<Self> {
        let (count, middle) = (ticks.len() as f64, (ticks.len() as f64 - 1.0) / 2.0);
        let mean = ticks.iter().sum::<f64>() / count;
        let moment: f64 =
            ticks.iter().enumerate().map(|(index, tick)| (index as f64 - middle) * (tick - mean)).sum();
        let period = moment * 12.0 / (count * (count * count - 1.0));
        (ticks.len() >= RECENT && period > 0.0).then_some(Self { last: mean + middle * period, period })
    }

    fn bpm(self) -> f64 {
        60.0 / (self.period * TICKS_PER_BEAT)
    }
}
