//! Links, against the curves that the manual promises.

mod common;

use common::rehearsal::{Rehearsal, cue, set, value};
use proptest::prelude::*;
use virga::show::{Address, Command, Deck, Host};

/// The grain's intensity runs from 0 to 1, so a depth is also a distance.
fn linked(set_value: f64, links: &str, fps: f64) -> Rehearsal {
    let stage = format!(
        r#"{{"plugin": "grain", "values": {{"intensity": {set_value}}}, "links": {{"intensity": [{links}]}}}}"#
    );
    Rehearsal::of(cue("linked", &stage), fps)
}

fn at(rehearsal: &mut Rehearsal, time: f64) -> f64 {
    value(&rehearsal.until(time), "grain", "intensity")
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 0.005, "{found} is not {expected}");
}

#[test]
fn each_lfo_shape_swings_both_ways_about_the_set_value() {
    let eighths = [1.0, 2.0, 5.0, 6.0];
    for (shape, expected) in [
        ("sine", [0.5f64.sqrt(), 1.0, -(0.5f64.sqrt()), -1.0]),
        ("triangle", [0.5, 1.0, -0.5, -1.0]),
        ("saw", [-0.75, -0.5, 0.25, 0.5]),
        ("square", [1.0, 1.0, -1.0, -1.0]),
    ] {
        let mut show = linked(
            0.5,
            &format!(r#"{{"source": {{"lfo": {{"shape": "{shape}", "period": 8}}}}, "depth": 0.4}}"#),
            10.0,
        );
        for (time, swing) in eighths.into_iter().zip(expected) {
            assert_near(at(&mut show, time), 0.5 + 0.4 * swing);
        }
    }
}

#[test]
fn a_random_lfo_holds_for_a_cycle_and_a_smooth_one_never_jumps() {
    let trace = |shape: &str| {
        let mut show = linked(
            0.5,
            &format!(r#"{{"source": {{"lfo": {{"shape": "{shape}", "period": 1}}}}, "depth": 0.5}}"#),
            32.0,
        );
        (0..640).map(|_| value(&show.step(), "grain", "intensity")).collect::<Vec<_>>()
    };
    let (held, smooth) = (trace("random"), trace("smooth-random"));
    assert_eq!(held.windows(2).filter(|pair| pair[0] != pair[1]).count(), 19);
    assert!(smooth.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.05));
    assert!(smooth.iter().any(|value| *value < 0.3) && smooth.iter().any(|value| *value > 0.7));
}

#[test]
fn steps_and_synced_lfos_follow_the_beat_clock() {
    // Silence runs at 120 BPM.
    let mut steps =
        linked(0.0, r#"{"source": {"steps": {"values": [0.2, 1, 0.6], "beats": 2}}, "depth": 1}"#, 10.0);
    assert_eq!([0.5, 1.5, 2.5, 3.5].map(|time| at(&mut steps, time)), [0.2, 1.0, 0.6, 0.2]);
    let mut synced = linked(0.5, r#"{"source": {"lfo": {"period": 4, "sync": true}}, "depth": 0.5}"#, 10.0);
    assert_near(at(&mut synced, 0.5), 1.0);
}

#[test]
fn a_pad_fires_an_envelope_that_rises_in_its_attack_and_is_nearly_gone_after_its_release() {
    let mut show =
        linked(0.0, r#"{"source": {"envelope": {"pad": 2}}, "depth": 1, "attack": 0.2, "release": 1}"#, 10.0);
    show.send(Command::fire(Host::Pad(0)));
    assert_eq!(at(&mut show, 0.9), 0.0);
    show.send(Command::fire(Host::Pad(1)));
    for (time, expected) in [(1.1, 0.5), (1.2, 1.0), (2.2, 0.05)] {
        assert_near(at(&mut show, time), expected);
    }
}

#[test]
fn sources_add_up_and_leave_the_set_value_alone() {
    let links = r#"{"source": {"macro": 3}, "depth": 0.5}, {"source": {"sound": "bass"}, "depth": -0.1},
        {"source": {"band": [8000, 12000]}, "depth": 0.2, "curve": 0.5}"#;
    let mut show = linked(0.2, links, 30.0);
    show.sound = |sound, _| {
        sound.bass = 255;
        sound.spectrum[48..].fill(51);
    };
    show.send(Command::host(Host::Macro(2), 0.8));
    // A curve of 0.5 squares the signal.
    assert_near(at(&mut show, 1.0), 0.2 + 0.4 - 0.1 + 0.2 * 0.2 * 0.2);
    let address = Address::new(Deck::Air, "grain", "intensity");
    assert_eq!(show.performance.desk.control(&address).unwrap().value, 0.2.into());
    assert_near(show.performance.moving[&address].numbers()[0], 0.508);
}

#[test]
fn links_morph_with_their_preset() {
    let mut show = linked(0.0, r#"{"source": {"sound": "level"}, "depth": 0.8}"#, 10.0);
    show.sound = |sound, _| sound.level = 255;
    assert_near(at(&mut show, 0.0), 0.8);
    show.send(Command::Launch(cue("still", r#"{"plugin": "grain", "values": {"intensity": 0.2}}"#)));
    assert_near(at(&mut show, 0.5), 0.5);
    assert_near(at(&mut show, 1.1), 0.2);
}

#[test]
fn a_change_of_speed_or_a_pause_never_makes_a_phase_jump() {
    let mut show = Rehearsal::of(cue("cloud", r#"{"plugin": "cloud"}"#), 10.0);
    let swing = |show: &mut Rehearsal, time| show.until(time).layers[0].chain[0].phases[1][0];
    assert_near(swing(&mut show, 3.0), 3.0);
    show.send(set("cloud", "speed", -2.0));
    assert_near(swing(&mut show, 3.5), 2.0);
    show.send(Command::host(Host::Pause, true));
    assert_near(swing(&mut show, 9.0), 2.0);
    show.send(Command::host(Host::Pause, false));
    show.send(Command::host(Host::Speed, 0.5));
    assert_near(swing(&mut show, 10.0), 1.0);
}

proptest! {
    #![proptest_config(common::seeded(24))]

    #[test]
    fn a_link_behaves_the_same_at_30_and_at_144_fps(
        source in prop::sample::select(vec![
            r#"{"sound": "bass"}"#, r#"{"envelope": "beat"}"#, r#"{"envelope": "bar"}"#,
            r#"{"lfo": {"period": 3.3}}"#, r#"{"lfo": {"shape": "smooth-random", "period": 4, "sync": true}}"#,
        ]),
        attack in 0.0..0.4, release in 0.05..1.0, curve in -0.3..1.0,
    ) {
        let link = format!(r#"{{"source": {source}, "depth": 0.5, "attack": {attack}, "release": {release}, "curve": {curve}}}"#);
        let [mut slow, mut fast] = [30.0, 144.0].map(|fps| linked(0.5, &link, fps));
        for show in [&mut slow, &mut fast] {
            show.sound = |sound, time| sound.bass = if (time - 1e-6).rem_euclid(1.0) < 0.5 { 255 } else { 0 };
        }
        // The two rates share a tick every sixth of a second.
        for time in (1..24).map(|sixth| f64::from(sixth) / 6.0) {
            let (slow, fast) = (at(&mut slow, time), at(&mut fast, time));
            prop_assert!((slow - fast).abs() < 0.03, "at {time} s: {slow} and {fast}");
        }
    }
}
