//! The beat clock under the performer's hands and under an outside clock.

use proptest::prelude::*;
use virga::sound::{BPM_RANGE, BeatClock, Tempo, TempoSource};

/// How far the clock is, at `time`, from a multiple of `unit` beats.
fn off(clock: &BeatClock, time: f64, unit: f64) -> f64 {
    let beat = clock.beat_at(time);
    (beat - (beat / unit).round() * unit).abs()
}

#[test]
fn unsteady_taps_set_tempo_and_phase_until_released() {
    let mut clock = BeatClock::default();
    for (tap, error) in [0.01, -0.015, 0.0, 0.02, -0.01, 0.005, -0.01, 0.01].into_iter().enumerate() {
        let at = 10.13 + 0.6 * tap as f64 + error;
        clock.steer(Tempo::Tap(at), at);
    }
    clock.steer(Tempo::Follow { bpm: 174.0, beat: 0.0, at: 15.0 }, 15.0);
    assert_eq!(clock.source(), TempoSource::Tapped);
    assert!((clock.bpm() - 100.0).abs() < 0.3 && off(&clock, 10.13 + 0.6 * 10.0, 1.0) < 0.03);
    clock.steer(Tempo::Release, 17.0);
    assert_eq!((clock.source(), clock.bpm()), (TempoSource::Outside, 174.0));
    clock.steer(Tempo::Unfollow, 18.0);
    assert_eq!((clock.source(), clock.bpm()), (TempoSource::Tracker, 174.0));
}

#[test]
fn a_typed_tempo_can_be_halved_doubled_resynced_and_nudged() {
    let mut clock = BeatClock::default();
    for (command, bpm) in [(Tempo::Set(150.0), 150.0), (Tempo::Halve, 75.0), (Tempo::Double, 150.0)] {
        clock.steer(command, 1.0);
        assert_eq!((clock.source(), clock.bpm()), (TempoSource::Typed, bpm));
    }
    clock.steer(Tempo::Resync(5.3), 5.3);
    let two_bars_on = 5.3 + 8.0 * 0.4;
    assert!(off(&clock, two_bars_on, 4.0) < 1e-9);
    let before = clock.beat_at(20.0);
    clock.steer(Tempo::Nudge(0.1), 10.0);
    assert!((clock.beat_at(20.0) - before - 0.1).abs() < 1e-9);
}

#[test]
fn an_outside_clock_gives_tempo_and_bar_and_can_stop_and_start() {
    let mut clock = BeatClock::default();
    clock.steer(Tempo::Follow { bpm: 90.0, beat: 1002.0, at: 3.0 }, 3.01);
    assert!(off(&clock, 3.0 + 6.0 / 1.5, 4.0) < 1e-9);
    clock.steer(Tempo::Stop, 8.0);
    clock.steer(Tempo::Nudge(0.0), 9.0);
    assert_eq!(clock.beat_at(8.0), clock.beat_at(20.0));
    clock.steer(Tempo::Follow { bpm: 120.0, beat: 0.0, at: 20.0 }, 20.0);
    assert!(off(&clock, 22.0, 4.0) < 1e-9 && clock.beat_at(22.0) > clock.beat_at(20.0));
}

fn command() -> impl Strategy<Value = Tempo<f64>> {
    let number = || prop_oneof![9 => -10.0..500.0, 1 => prop::num::f64::ANY];
    prop_oneof![
        4 => Just(Tempo::Tap(0.0)),
        2 => prop::sample::select(vec![Tempo::Release, Tempo::Halve, Tempo::Double, Tempo::Resync(0.0)]),
        1 => prop::sample::select(vec![Tempo::Stop, Tempo::Unfollow]),
        1 => number().prop_map(Tempo::Set),
        1 => number().prop_map(Tempo::Nudge),
        1 => (number(), number()).prop_map(|(bpm, beat)| Tempo::Follow { bpm, beat, at: 0.0 }),
    ]
}

proptest! {
    #![proptest_config(crate::common::seeded(256))]

    #[test]
    fn no_command_makes_the_clock_jump_or_run_backwards(steps in prop::collection::vec((command(), 0.001..1.5), 40)) {
        let (mut clock, mut now) = (BeatClock::default(), 0.0);
        for (command, wait) in steps {
            let before = clock.beat_at(now);
            let command = match command {
                Tempo::Tap(_) => Tempo::Tap(now),
                Tempo::Resync(_) => Tempo::Resync(now),
                other => other,
            };
            clock.steer(command, now);
            prop_assert!((clock.beat_at(now) - before).abs() < 1e-6);
            prop_assert!(BPM_RANGE.contains(&clock.bpm()));
            now += wait;
            let speed = (clock.beat_at(now) - before) / wait / (clock.bpm() / 60.0);
            prop_assert!((-1e-6..1.61).contains(&speed), "{speed}");
        }
    }
}
