//! MIDI clock: a straight line through the times of the last ticks gives tempo and phase.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{sound::Tempo, time::steady_pulse};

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
        let leader = self.0.get_or_insert_with(|| Leader::new(device.clone(), at, signal == Signal::Tick));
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
    fn new(device: Arc<str>, at: Instant, running: bool) -> Self {
        let ticks = VecDeque::with_capacity(WINDOW);
        Self { device, began: at, heard: at, ticks, line: None, position: 0, running, restarted: false }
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
        let ((mean, period), middle) = (steady_pulse(ticks), (ticks.len() as f64 - 1.0) / 2.0);
        (ticks.len() >= RECENT && period > 0.0).then_some(Self { last: mean + middle * period, period })
    }

    fn bpm(self) -> f64 {
        60.0 / (self.period * TICKS_PER_BEAT)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;

    struct Sender {
        clock: Clock,
        time: Instant,
        random: Pcg32,
    }

    impl Sender {
        fn new(seed: u64) -> Self {
            Self { clock: Clock::default(), time: Instant::now(), random: Pcg32::seed_from_u64(seed) }
        }

        fn signal(&mut self, signal: Signal) -> Option<Tempo> {
            self.clock.hear(&"deck".into(), signal, self.time)
        }

        /// The tempos and beats that were followed. Each tick is late by up to twice `jitter_ms`.
        fn play(&mut self, bpm: f64, beats: u32, jitter_ms: f64) -> Vec<(f64, f64)> {
            let mut tick = || {
                let late = Duration::from_secs_f64(self.random.gen_range(0.0..=2e-3 * jitter_ms));
                self.time += Duration::from_secs_f64(2.5 / bpm);
                match self.clock.hear(&"deck".into(), Signal::Tick, self.time + late)? {
                    Tempo::Follow { bpm, beat, .. } => Some((bpm, beat)),
                    other => panic!("{other:?}"),
                }
            };
            (0..beats * 24).filter_map(|_| tick()).collect()
        }

        fn worst_error(&mut self, bpm: f64, beats: u32) -> f64 {
            self.play(bpm, beats, 2.0).iter().map(|(followed, _)| (followed - bpm).abs()).fold(0.0, f64::max)
        }
    }

    #[test]
    fn after_two_bars_the_tempo_is_steady_to_a_tenth_under_two_milliseconds_of_jitter() {
        for (seed, bpm) in (0..20).zip([60.0, 120.0, 128.5, 174.0, 200.0].into_iter().cycle()) {
            let mut sender = Sender::new(seed);
            sender.play(bpm, 8, 2.0);
            let errors = [sender.worst_error(bpm, 8), sender.worst_error(bpm, 48)];
            assert!(errors[0] < 0.1 && errors[1] < 0.04, "{errors:?} at {bpm}");
        }
    }

    #[test]
    fn a_new_tempo_is_near_in_two_beats_and_steady_in_three_bars() {
        for bpm in [90.0, 121.0, 140.0] {
            let mut sender = Sender::new(1);
            sender.play(120.0, 32, 2.0);
            sender.play(bpm, 2, 2.0);
            let errors = [sender.worst_error(bpm, 10), sender.worst_error(bpm, 16)];
            assert!(errors[0] < 2.0 && errors[1] < 0.1, "{errors:?} at {bpm}");
        }
    }

    #[test]
    fn start_stop_and_song_position_place_the_beat() {
        let mut sender = Sender::new(1);
        let first = |sender: &mut Sender| sender.play(120.0, 1, 0.0)[0];
        let is_at =
            |(bpm, own): (f64, f64), beat: f64| (bpm - 120.0).abs() < 1e-3 && (own - beat).abs() < 1e-3;
        sender.play(120.0, 3, 0.0);
        sender.time += Duration::from_millis(7);
        sender.signal(Signal::Start);
        assert!(is_at(first(&mut sender), 0.0));
        assert_eq!(sender.signal(Signal::Stop), Some(Tempo::Stop));
        assert_eq!(sender.play(120.0, 2, 0.0), []);
        sender.signal(Signal::Continue);
        assert!(is_at(first(&mut sender), 1.0));

        sender.signal(Signal::Stop);
        sender.time += Duration::from_secs(60);
        assert_eq!(sender.clock.tend(sender.time), None);
        sender.signal(Signal::Position(42));
        sender.signal(Signal::Continue);
        assert!(is_at(first(&mut sender), 10.5));
    }

    #[test]
    fn a_second_clock_is_ignored_until_the_first_falls_silent() {
        let mut sender = Sender::new(1);
        sender.play(120.0, 2, 0.0);
        assert_eq!(sender.clock.hear(&"other".into(), Signal::Stop, sender.time), None);
        assert_eq!(sender.clock.tend(sender.time), None);
        assert_eq!(sender.clock.tend(sender.time + Duration::from_secs(1)), Some(Tempo::Unfollow));
        assert_eq!(sender.clock.bpm(), None);
    }
}
