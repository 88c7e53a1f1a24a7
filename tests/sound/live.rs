//! The listener on a real audio server, which comes and goes.

use std::f32::consts::TAU;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use virga::notice::Level;
use virga::sound::{Gain, InputState, Listener, RATE, Settings, SoundFile, Tempo, TempoSource};

use crate::common::wait_until;
use crate::music::{Music, sound, write_wav};
use crate::server;

/// Runs the calling test in a process of its own, which must leave stderr empty.
fn alone(test: impl FnOnce(&Path)) {
    let name = std::thread::current().name().unwrap().to_owned();
    match server::in_own_process(&["--exact", &name]) {
        Ok(folder) => test(&folder),
        Err(output) => {
            let (out, errors) =
                (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
            assert!(out.contains("1 passed") && errors.is_empty(), "{out}{errors}");
        }
    }
}

fn level(listener: &Listener) -> u8 {
    listener.features(Instant::now()).level
}

fn tone(folder: &Path, amplitude: f32) -> std::path::PathBuf {
    let path = folder.join(format!("tone {amplitude}.wav"));
    write_wav(&path, &sound(1.0, |t| amplitude * (TAU * 1000.0 * t).sin()).repeat(60));
    path
}

fn levels_of_notices(listener: &Listener) -> Vec<Level> {
    listener.take_notices().iter().map(|notice| notice.level).collect()
}

#[test]
fn an_input_that_is_missing_or_lost_is_named_once_and_comes_back_by_itself() {
    alone(|folder| {
        let tone = tone(folder, 0.2);
        let listener = Listener::start(Settings::default(), None);
        let tap = listener.tap();
        for _ in 0..2 {
            wait_until("the loss", || matches!(listener.status().input, InputState::Missing { .. }));
            wait_until("stillness", || level(&listener) == 0);
            let beat = listener.features(Instant::now()).beat;
            wait_until("the clock to run on", || listener.features(Instant::now()).beat > beat + 2.0);
            assert_eq!(levels_of_notices(&listener), [Level::Warning]);
            tap.try_iter().for_each(drop);

            let returned = Instant::now();
            let _server = server::start(folder);
            let _player = server::play(&tone);
            wait_until("the tone", || level(&listener) > 100);
            assert_eq!(levels_of_notices(&listener), [Level::Info]);
            let block = tap.try_iter().last().unwrap();
            assert!(block.heard + Duration::from_millis(500) > returned && !block.frames.is_empty());
        }
    });
}

#[test]
fn device_channels_and_gain_change_while_it_runs() {
    alone(|folder| {
        let _server = server::start(folder);
        let mut settings = Settings { device: Some("unplugged".into()), ..Settings::default() };
        let listener = Listener::start(settings.clone(), None);
        let mut change = |change: &dyn Fn(&mut Settings)| {
            change(&mut settings);
            listener.set_settings(settings.clone());
        };
        wait_until("the refusal", || matches!(listener.status().input, InputState::Missing { .. }));
        let devices = listener.status().devices;
        let desk =
            devices.iter().find(|device| device.name == "Mixing desk" && device.channels >= 2).unwrap();
        change(&|settings| settings.device = Some(desk.id.clone()));

        // A tone with an RMS of -23 dBFS, on the left alone.
        let left = folder.join("left.wav");
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .args(["-nostdin", "-v", "error", "-i"])
            .arg(tone(folder, 0.1))
            .args(["-af", "pan=stereo|c0=c0"]);
        assert!(ffmpeg.arg(&left).status().unwrap().success());
        let player = server::play(&left);
        wait_until("the tone", || level(&listener) > 100 && (listener.status().peak_db + 20.0).abs() < 0.5);
        change(&|settings| settings.channels = [2, 2]);
        wait_until("the silent channel", || listener.status().peak_db < -40.0 && level(&listener) == 0);

        // At 0 dB the level is full at -6 dBFS, so 11 dB brings this tone to half.
        change(&|settings| (settings.channels, settings.gain) = ([1, 1], Gain::Manual(11.0)));
        wait_until("half level", || level(&listener).abs_diff(128) < 5 && listener.status().gain_db == 11.0);
        change(&|settings| settings.gain = Gain::Held);
        assert!(!listener.status().clipping);
        drop(player);
        let _player = server::play(&tone(folder, 1.0));
        wait_until("clipping", || listener.status().clipping && level(&listener) == 255);
        assert_eq!(listener.status().gain_db, 11.0);
        change(&|settings| settings.gain = Gain::Automatic);
        wait_until("automatic gain", || listener.status().gain_db < -5.0 && level(&listener) < 200);
        change(&|settings| settings.enabled = false);
        wait_until("silence", || listener.status().input == InputState::Off && level(&listener) == 0);
    });
}

#[test]
fn a_file_plays_out_loud_and_plays_on_when_the_output_is_lost() {
    alone(|folder| {
        let server = server::start(folder);
        let room = Listener::start(Settings::default(), None);
        let player = Listener::start(
            Settings::default(),
            Some(SoundFile { path: tone(folder, 0.2), from: Duration::ZERO }),
        );
        wait_until("the tone in the room", || level(&room) > 100 && level(&player) > 100);
        assert!(matches!(player.status().input, InputState::Playing { aloud: true, .. }));
        drop(server);
        wait_until("silent play", || {
            matches!(player.status().input, InputState::Playing { aloud: false, .. })
        });
        wait_until("the room to be still", || level(&room) == 0 && level(&player) > 100);
        let _server = server::start(folder);
        wait_until("the tone again", || level(&room) > 100);
    });
}

#[test]
fn with_no_output_a_file_keeps_time_for_every_tap_and_no_onset_is_lost() {
    alone(|folder| {
        let path = folder.join("clicks.wav");
        write_wav(&path, &Music::clicks(2, 1.0).samples);
        let listener = Listener::start(Settings::default(), Some(SoundFile { path, from: Duration::ZERO }));
        let taps = [listener.tap(), listener.tap()];
        listener.steer(Tempo::Set(90.0));
        wait_until("the end", || {
            listener.status().input == InputState::Off && listener.status().peak_db < -30.0
        });
        let features = listener.features(Instant::now());
        assert!(features.onset && !listener.features(Instant::now()).onset);
        assert_eq!((features.bpm, listener.status().tempo_source), (90.0, TempoSource::Typed));
        for tap in taps {
            let clicks = tap.try_iter().filter_map(|block| {
                let frame = block.frames.iter().position(|[left, _]| *left > 0.7)?;
                Some(block.heard + Duration::from_secs(frame as u64) / RATE)
            });
            let clicks: Vec<Instant> = clicks.collect();
            assert!(((clicks[clicks.len() - 1] - clicks[0]).as_secs_f64() - 1.0).abs() < 0.003);
        }
    });
}

#[test]
fn the_latency_offset_moves_the_stamps_of_a_tap() {
    alone(|folder| {
        let _server = server::start(folder);
        let listener = Listener::start(Settings { latency_ms: 500.0, ..Settings::default() }, None);
        let tap = listener.tap();
        let block = tap.recv_timeout(Duration::from_secs(40)).unwrap();
        assert!(block.heard.elapsed() >= Duration::from_millis(500));
        listener.set_settings(Settings { latency_ms: -500.0, ..Settings::default() });
        wait_until("stamps ahead of time", || {
            tap.try_iter().last().is_some_and(|block| block.heard > Instant::now())
        });
    });
}

#[test]
fn a_file_resumes_from_some_way_in_and_gives_way_to_an_input() {
    alone(|folder| {
        let (_server, path) = (server::start(folder), folder.join("late.wav"));
        let tone = sound(1.0, |t| 0.2 * (TAU * 1000.0 * t).sin());
        write_wav(&path, &[sound(120.0, |_| 0.0), tone.repeat(120)].concat());
        let start = || {
            Listener::start(
                Settings::default(),
                Some(SoundFile { path: path.clone(), from: Duration::from_secs(120) }),
            )
        };
        let by_settings = |listener: &Listener| {
            listener.set_settings(Settings { device: Some("desk".into()), ..Settings::default() })
        };
        for leave in [by_settings, Listener::leave_file] {
            let listener = start();
            wait_until("the tone", || level(&listener) > 100);
            leave(&listener);
            wait_until("the input", || matches!(listener.status().input, InputState::Listening { .. }));
        }
    });
}
