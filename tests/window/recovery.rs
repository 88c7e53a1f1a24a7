//! Kills and crashes.

use std::{os::unix::process::ExitStatusExt, process::ExitStatus, time::Instant};

use serde_json::json;

use crate::{
    card,
    common::{wait_for, wait_until},
    desktop::{BEAMER, Desktop},
    user::{User, black, frames_in, swatch},
};

const STATE: &str = "state";
const RESTARTED: &str = "picked up where it left off";

#[test]
fn after_kill_9_nothing_lives_on_and_the_next_start_resumes_edits_blackout_and_projector() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    let mut virga = user.start("swatch.wgsl");
    virga.controls(&desktop).press("o");
    virga.play_red(204, &desktop, BEAMER);
    virga.controls(&desktop).press("b");
    wait_until("the session to be kept", || {
        user.has_saved(STATE, r#""blackout":true"#) && user.has_saved("config", r#""open":true"#)
    });
    virga.signal(libc::SIGKILL);
    assert_eq!(virga.wait().signal(), Some(libc::SIGKILL));
    wait_until("every window to go", || desktop.run("wmctrl -l").is_empty());

    // So that an empty display cannot pass for a blackout.
    desktop.run("xsetroot -solid grey");
    let virga = user.start("");
    let controls = virga.controls(&desktop);
    desktop.wait_to_show("the blackout", BEAMER, &black(BEAMER));
    controls.press("b");
    desktop.wait_to_show("the edited look", BEAMER, &swatch(204, BEAMER));
}

#[test]
fn after_kill_9_a_set_that_was_saved_meanwhile_resumes_on_its_cell_and_blacked_out() {
    let user = User::without_display();
    let save = |seconds: u32| {
        let cells = ["cloud", "smoke"].map(|name| json!({ "preset": name }));
        user.write(
            "night.json",
            json!({ "version": 1, "seconds": seconds, "pages": [{ "cells": cells }] }).to_string(),
        )
    };
    let is_kept = |seconds: &str| {
        [r#""blackout":true"#, r#""air":{"name":"smoke""#, seconds]
            .iter()
            .all(|text| user.has_saved(STATE, text))
    };
    save(3);
    let mut virga = user.start("night.json --headless");
    wait_until("the session", || {
        virga.osc("_/launch", 2.0);
        virga.osc("_/blackout", 1.0);
        is_kept(r#""seconds":3.0"#)
    });
    virga.signal(libc::SIGKILL);
    virga.wait();
    save(7);
    let _virga = user.start("night.json --headless");
    wait_until("the new file, where the night stood", || is_kept(r#""seconds":7.0"#));
}

#[test]
fn a_crash_brings_the_picture_back_and_continues_the_recording_in_a_new_file() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    user.set(json!({ "projector": { "open": true } }));
    let mut virga = user.start("swatch.wgsl --set red=0.4 --record takes/show.mp4 --overwrite");
    virga.play_red(204, &desktop, BEAMER);
    let first = user.path("takes/show.mp4");
    wait_until("the session and some frames", || {
        user.has_saved(STATE, r#""red":0.8"#) && frames_in(&first) > 0
    });
    let recorded = frames_in(&first);

    virga.signal(libc::SIGSEGV);
    let second = wait_for("a second file", || {
        user.files("takes").into_iter().find(|file| *file != first && frames_in(file) > 0)
    });
    desktop.wait_to_show("the edit, not the command line's value", BEAMER, &swatch(204, BEAMER));
    virga.play_red(102, &desktop, BEAMER);
    assert!(virga.stderr().contains("crashed"));
    virga.signal(libc::SIGINT);
    virga.ends_well();
    assert!(frames_in(&first) >= recorded && frames_in(&second) > 0);
}

#[test]
fn a_crash_continues_a_recording_begun_by_hand_and_does_not_prolong_the_duration() {
    const DURATION: f64 = 16.0;
    let user = User::without_display();
    let began = Instant::now();
    let mut virga = user.start(&format!("swatch.wgsl --headless --duration {DURATION}"));
    let videos = || user.files("Videos/virga");
    wait_until("a recording", || {
        virga.osc("_/record", 1.0);
        videos().first().is_some_and(|video| frames_in(video) > 0)
    });
    let before_crash = frames_in(&videos()[0]);
    virga.signal(libc::SIGABRT);
    virga.ends_well();
    assert!(began.elapsed().as_secs_f64() >= DURATION);
    let frames: Vec<_> = videos().iter().map(|video| frames_in(video)).collect();
    assert!(frames.len() == 2 && frames.iter().all(|count| *count > 0), "{frames:?}");
    // A second whole duration would add all of those again.
    assert!(frames.iter().sum::<usize>() < DURATION as usize * 10 + before_crash / 2, "{frames:?}");
}

#[test]
fn a_stream_that_was_begun_over_osc_comes_back_after_a_crash() {
    let (user, server) = (User::without_display(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    server.set_nonblocking(true).unwrap();
    user.set(json!({ "record": { "stream": format!("rtmp://{}/live", server.local_addr().unwrap()) } }));
    let mut virga = user.start("swatch.wgsl --headless");
    // The second call is a retry, by when the stream is long in what a restart is handed.
    for _ in 0..2 {
        wait_for("a call", || {
            virga.osc("_/stream", 1.0);
            server.accept().ok()
        });
    }
    virga.signal(libc::SIGSEGV);
    wait_until("the restart", || virga.stderr().contains(RESTARTED));
    // The encoder of before calls once at most.
    (0..3).for_each(|_| drop(wait_for("another call", || server.accept().ok())));
    assert!(virga.is_running());
}

#[test]
fn a_lost_gpu_brings_the_show_back_with_or_without_windows() {
    let desktop = Desktop::with_two_displays();
    for option in ["", "--headless"] {
        let user = User::at(&desktop);
        user.set(json!({ "projector": { "open": true } }));
        let mut virga = user.start_with(&format!("swatch.wgsl {option}"), card::install);
        wait_until("an edit to be kept", || {
            virga.osc("swatch/red", 0.8);
            user.has_saved(STATE, r#""red":0.8"#)
        });
        user.write("lose-device", "");
        wait_until("the restart", || virga.stderr().contains(RESTARTED));
        if option.is_empty() {
            desktop.wait_to_show("the edited look", BEAMER, &swatch(204, BEAMER));
            virga.play_red(102, &desktop, BEAMER);
        }
        virga.signal(libc::SIGTERM);
        assert_eq!(virga.wait(), ExitStatus::default());
        assert_eq!(virga.stderr().matches(RESTARTED).count(), 1);
    }
}

#[test]
fn a_plugin_that_is_caught_at_a_lost_gpu_and_a_crash_is_set_aside_and_named() {
    let user = User::without_display();
    let mut virga = user.start_with("swatch.wgsl --headless", card::install);
    for crashes in 0..2 {
        // An edit that reaches the disk shows that the plugin is playing.
        let red = [0.5, 0.25][crashes];
        wait_until("the start", || virga.stderr().matches(RESTARTED).count() == crashes);
        wait_until("the plugin to play", || {
            virga.osc("swatch/red", red);
            user.has_saved(STATE, &format!(r#""red":{red}"#))
        });
        match crashes {
            0 => drop(user.write("lose-device", "")),
            _ => virga.signal(libc::SIGSEGV),
        }
    }
    wait_until("its name", || virga.stderr().contains("swatch crashed virga twice"));
    assert!(virga.is_running());
}

#[test]
fn crashing_over_and_over_ends_in_an_error_and_not_in_a_loop() {
    let user = User::without_display();
    let mut virga = user.start("swatch.wgsl --headless");
    wait_until("a session", || user.has_saved(STATE, "swatch"));
    let mut crashes = 0;
    wait_until("virga to give up", || {
        if virga.stderr().matches(RESTARTED).count() == crashes {
            virga.signal(libc::SIGSEGV);
            crashes += 1;
        }
        !virga.is_running()
    });
    assert_eq!((virga.wait().code(), crashes), (Some(1), 7));
    assert!(virga.stderr().contains("crashed 7 times"));
}

#[test]
fn two_copies_each_come_back_as_themselves() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    let mut other = user.start("swatch.wgsl --headless");
    wait_until("the first session", || {
        other.osc("swatch/red", 0.5);
        user.has_saved(STATE, r#""red":0.5"#)
    });
    let mut shown = user.start("swatch.wgsl --kiosk");
    shown.play_red(204, &desktop, BEAMER);
    wait_until("the second session", || user.has_saved(STATE, r#""red":0.8"#));
    other.signal(libc::SIGTERM);
    other.ends_well();
    assert!(user.has_saved(STATE, r#""red":0.5"#));

    shown.signal(libc::SIGSEGV);
    wait_until("the restart", || shown.stderr().contains(RESTARTED) && shown.has_projector(&desktop));
    desktop.wait_to_show("its own look", BEAMER, &swatch(204, BEAMER));
    assert!(shown.is_running());
}
