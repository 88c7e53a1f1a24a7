//! Journals: a live set, played again.

mod common;

use std::{
    fs,
    io::Read,
    path::Path,
    process::{Command as Process, Stdio},
    thread,
    time::{Duration, SystemTime},
};

use common::{
    Home, Running, largest_difference,
    rehearsal::{Rehearsal, cue, set},
    wait_until,
};
use flate2::{
    Compression,
    read::{DeflateDecoder, DeflateEncoder},
};
use proptest::prelude::*;
use serde_json::json;
use virga::{
    engine::Input,
    gpu::{Gpu, readback},
    journal::{self, Event, Header, Journal, Replay, Writer},
    library::plugins::Plugins,
    param::Size,
    render::Options,
    show::{Command, Cue, Host},
    sound::Features,
    time::Timeline,
};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const SIZE: Size = Size::new(32, 18);
const SOLID: &str = r#"{"plugin": "gradient", "values": {"shape": 0, "first": [1, 1, 1]}}"#;

/// Writes `seconds` of a show at 10 fps, with each command before the tick at its time.
fn write(path: &Path, air: Cue, seconds: u64, commands: &[(u64, Command)], marked: bool) {
    let mut show = Rehearsal::of(air, 10.0);
    let mut writer =
        Writer::start(path.into(), Header { fps: 10.0, canvas: SIZE, began: "2027-01-01".into() }).unwrap();
    for frame in 0..seconds * 10 {
        let tick = show.timeline.tick(frame);
        writer.before_tick(tick.time, &show.performance);
        let due: Vec<_> = commands
            .iter()
            .filter(|(second, _)| second * 10 == frame)
            .map(|(_, command)| command.clone())
            .collect();
        due.iter().for_each(|command| show.send(command.clone()));
        show.step();
        writer.after_tick(
            &Input::at(tick, Features::silent(tick.time)),
            due.into_iter().map(Event::Command).collect(),
            &show.performance,
        );
        wait_until("the writer", || !writer.is_behind());
    }
    if marked {
        writer.mark(0.5);
    }
    writer.finish().unwrap();
}

fn replay(gpu: &Gpu, path: &Path) -> anyhow::Result<Replay> {
    Replay::new(
        gpu.clone(),
        Journal::open(path)?,
        Plugins::default(),
        Options { plain: false, flash_limit: false, live: false },
        SIZE,
    )
}

fn ffmpeg(home: &Home, args: &str) -> Vec<u8> {
    let output = Process::new("ffmpeg")
        .args(["-v", "error"])
        .args(args.split(' '))
        .current_dir(home.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn a_live_set_with_sound_osc_autopilot_and_a_shader_edit_renders_again_frame_for_frame() {
    let home = Home::new();
    let tint = |rgb: &str| {
        let header = r#"/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/"#;
        home.write(
            "tint.wgsl",
            format!("{header} fn shade(color: vec4f, uv: vec2f) -> vec4f {{ return color.{rgb}a; }}"),
        )
    };
    tint("rgb");
    let cells = ["ember", "halo", "oscilloscope", "neon-tunnel"].map(|name| json!({"preset": name}));
    let master = json!({"layers": [{"chain": [{"plugin": "tint.wgsl"}]}]});
    home.write("set.json", json!({"version": 1, "seconds": 0.6, "transition": "dissolve", "master": master, "pages": [{"cells": cells}]}).to_string());
    home.write("config/virga/settings.json", r#"{"lower_resolution": false, "journal": {"sound": true}}"#);
    ffmpeg(
        &home,
        "-f lavfi -i aevalsrc=sin(400*t)*exp(-9*mod(t\\,0.4))+0.2*random(0)*exp(-30*mod(t\\,0.2)):d=60 drums.wav",
    );

    // A software driver stops drawing while it compiles, so its cache is filled first.
    home.run(&["doctor", "set.json", "--size", "96x54", "--fps", "0.1"]);

    let port = common::free_port();
    let live = "set.json --headless --size 96x54 --fps 20 --audio drums.wav --record live.mkv --codec ffv1 --journal night.journal --duration 9";
    let mut virga = Running(
        home.virga(&live.split(' ').collect::<Vec<_>>())
            .args(["--osc", &port.to_string()])
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    wait_until("the show", || home.path("night.journal").exists());
    let script = [
        ("cloud/coverage", 0.7),
        ("_/randomise", 1.0),
        ("_/undo", 1.0),
        ("_/mutate", 1.0),
        ("_/marker", 1.0),
        ("_/launch", 2.0),
        ("_/punch-1", 1.0),
        ("_/punch-1", 0.0),
        ("_/macro-7", 0.5),
        ("_/freeze", 1.0),
        ("_/freeze", 0.0),
        ("_/bpm", 240.0),
        ("_/bars", 1.0),
        ("_/autopilot", 1.0),
        ("_/pause", 1.0),
        ("_/pause", 0.0),
    ];
    for (step, (control, value)) in script.into_iter().enumerate() {
        common::send_osc(port, control, value);
        if step == 3 {
            tint("gbr");
        }
        thread::sleep(Duration::from_millis(250));
    }
    assert!(virga.0.wait().unwrap().success());
    fs::remove_file(home.path("tint.wgsl")).unwrap();
    assert_eq!(Journal::open(&home.path("night.journal")).unwrap().markers().len(), 1);

    home.run(&["render", "night.journal", "-o", "again.mkv", "--codec", "ffv1"]);
    let frames = |file: &str| -> Vec<Vec<u8>> {
        // A live frame that the encoder had no time for is absent, and the one before fills its place.
        let bytes = ffmpeg(&home, &format!("-i {file} -an -vf fps=20 -f rawvideo -pix_fmt rgba -"));
        bytes.chunks(96 * 54 * 4).map(Vec::from).collect()
    };
    let (live, again) = (frames("live.mkv"), frames("again.mkv"));
    assert!(live.len() == 180 && again.len() > 160, "{} and {} frames", live.len(), again.len());
    let compared: Vec<_> = (0..again.len()).filter(|n| *n == 0 || live[*n] != live[n - 1]).collect();
    assert!(compared.len() > 30, "only {} frames differ from the one before", compared.len());
    let worst = compared.iter().map(|n| (largest_difference(&live[*n], &again[*n]), n)).max().unwrap();
    assert!(worst.0 <= 2, "frame {} differs by {}", worst.1, worst.0);

    home.run(&[
        "render",
        "night.journal",
        "-o",
        "tall.mp4",
        "--size",
        "54x96",
        "--fps",
        "50",
        "--start",
        "2",
        "--duration",
        "1",
    ]);
    assert_eq!(ffmpeg(&home, "-i tall.mp4 -an -f rawvideo -pix_fmt gray -").len(), 50 * 54 * 96);
    let sound = ffmpeg(&home, "-i tall.mp4 -vn -f s8 -");
    assert!(sound.iter().any(|sample| sample.cast_signed() > 30), "the kept sound is in the export");
}

#[test]
fn any_moment_is_reached_from_any_other_and_a_freeze_holds_across_a_jump() {
    let (home, gpu) = (Home::new(), Gpu::headless().unwrap());
    let path = home.path("long.journal");
    let commands = [
        (100, set("cloud", "speed", -3.0)),
        (290, Command::host(Host::Freeze, true)),
        (320, Command::host(Host::Freeze, false)),
    ];
    write(&path, cue("", r#"{"plugin": "cloud"}"#), 700, &commands, false);
    let mut replay = replay(&gpu, &path).unwrap();
    let mut at = |start: f64| readback::read(&gpu, &replay.frame(Timeline { start, fps: 10.0 }, 0).unwrap());
    // The cloud runs forwards for 99.9 s and then backwards three times as fast.
    for (time, flowed) in [(650.0, 99.9 - 3.0 * 550.1), (50.0, 50.0), (310.0, 99.9 - 3.0 * 190.0)] {
        let (speed, start) = (format!("cloud.speed={}", f64::signum(flowed)), f64::abs(flowed).to_string());
        let expected = home.render(&["cloud", "--size", "32x18", "--set", &speed, "--start", &start]);
        assert!(largest_difference(&at(time), &expected) <= 1, "at {time} s");
    }
}

#[test]
fn a_changed_or_missing_media_file_and_a_camera_are_named() {
    let home = Home::new();
    let paint = |shade| {
        image::RgbaImage::from_pixel(2, 2, image::Rgba([shade; 4])).save(home.path("logo.png")).unwrap()
    };
    paint(255);
    let stages = [json!({"camera": "front"}), json!({"file": home.path("logo.png")})]
        .map(|medium| json!({"plugin": "media", "images": {"picture": medium}}).to_string());
    write(&home.path("a.journal"), cue("", &stages.join(",")), 1, &[], false);
    let render = ["render", "a.journal", "-o", "a.png", "--overwrite"];
    let said = home.run(&render);
    assert!(said.contains("cannot replay") && !said.contains("logo.png"), "{said}");
    paint(9);
    assert!(home.run(&render).contains("logo.png has changed"));
    fs::remove_file(home.path("logo.png")).unwrap();
    assert!(home.refuse(&render).contains("logo.png is missing"));
    fs::remove_file(home.path("a.journal")).unwrap();
    write(&home.path("a.journal"), cue("", &stages.join(",")), 1, &[], false);
    assert!(home.run(&render).contains("logo.png was missing during the set"));
}

#[test]
fn overwrite_replaces_a_journal_with_its_sound_and_only_if_the_show_starts() {
    let home = Home::new();
    let [journal, sound] = ["a.journal", "a.journal.flac"].map(|name| home.write(name, "last night"));
    let live =
        ["cloud", "--headless", "--duration", "0.2", "--journal", "a.journal", "--overwrite", "--size"];
    home.refuse(&[&live[..], &["99999x1"]].concat());
    assert_eq!(fs::read_to_string(&journal).unwrap(), "last night");
    home.run(&[&live[..], &["16x9"]].concat());
    assert!(Journal::open(&journal).is_ok() && !sound.exists());
}

#[test]
fn the_budget_removes_the_oldest_automatic_journals_and_never_a_named_or_marked_one() {
    let home = Home::new();
    let names = ["auto 1", "auto 2", "auto 3", "auto 4", "auto 5", "auto 6"];
    let paths = names.map(|name| home.path(&format!("{name}.journal")));
    for (name, path) in names.iter().zip(&paths) {
        write(path, cue("", SOLID), 1, &[], *name == "auto 2");
        fs::write(journal::sound_path(path), [0; 100_000]).unwrap();
        fs::File::options()
            .write(true)
            .open(path)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(3600))
            .unwrap();
    }
    let named = journal::keep(&paths[0], "a/b").unwrap();
    journal::prune(&home.path(""), 250_000).unwrap();
    let mut left: Vec<_> = journal::list(&home.path(""), Vec::new())
        .into_iter()
        .map(|set| (set.name, !set.is_automatic || !set.markers.is_empty()))
        .collect();
    left.sort();
    assert_eq!(
        left,
        [("a/b", true), ("auto 2", true), ("auto 5", false), ("auto 6", false)]
            .map(|(name, kept)| (name.into(), kept))
    );
    assert!(journal::sound_path(&named).exists() && !journal::sound_path(&paths[2]).exists());
}

#[test]
fn a_journal_that_is_cut_short_or_damaged_plays_what_is_whole_or_says_why_not() {
    let (home, gpu) = (Home::new(), Gpu::headless().unwrap());
    let path = home.path("a.journal");
    write(&path, cue("", SOLID), 6, &[(2, Command::host(Host::Brightness, 0.4))], false);
    let whole = fs::read(&path).unwrap();
    let last_frame = |bytes: &[u8]| -> anyhow::Result<(f64, u8)> {
        fs::write(&path, bytes)?;
        let seconds = Journal::open(&path)?.duration();
        let frame = replay(&gpu, &path)?.frame(Timeline { start: seconds - 0.1, fps: 10.0 }, 0)?;
        Ok((seconds, readback::read(&gpu, &frame).get_pixel(0, 0)[0]))
    };
    assert_eq!(last_frame(&whole).unwrap(), (6.0, 102));
    assert!((4.9..6.0).contains(&last_frame(&whole[..whole.len() - 1]).unwrap().0));
    assert_eq!(last_frame(&[&whole[..], &[0; 4096]].concat()).unwrap(), (6.0, 102));
    let newer = [&whole[..14], &[2], &whole[15..]].concat();
    assert!(format!("{:#}", last_frame(&newer).unwrap_err()).contains("version 2 is newer"));

    proptest!(common::seeded(60), |(cut in 0..900usize, place in 0..whole.len(), flip in prop_oneof![Just(0), any::<u8>()])| {
        let mut bytes = whole.clone();
        bytes[place] ^= flip;
        bytes.truncate(whole.len() - cut);
        match last_frame(&bytes) {
            Ok((seconds, shade)) => prop_assert_eq!(shade, if seconds > 2.05 { 102 } else { 255 }),
            Err(error) => prop_assert!(error.to_string().contains("a.journal")),
        }
    });
}

#[test]
fn a_look_that_is_launched_in_a_pause_hears_what_the_journal_keeps() {
    let mut show = Rehearsal::of(cue("", SOLID), 10.0);
    let loud = Features { level: 200, spectrum: [200; _], ..Features::silent(0.0) };
    let step = |show: &mut Rehearsal, frame| {
        show.performance.advance(&Input::at(show.timeline.tick(frame), loud), &mut |_, _, _| None).sound
    };
    step(&mut show, 0);
    let kept = show.performance.sound_in_use(loud);
    show.send(Command::host(Host::Pause, true));
    assert!(step(&mut show, 1) == kept && kept.level == 200 && kept.spectrum == [0; _]);
}

/// Rewrites the body of chunk `number`, and gives it the checksum that it then needs.
fn with_body(journal: &[u8], number: usize, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let length = |at: usize| u32::from_le_bytes(journal[at + 9..at + 13].try_into().unwrap()) as usize;
    let next = |at: &usize| Some(at + 17 + length(*at)).filter(|next| *next < journal.len());
    let starts = Vec::from_iter(std::iter::successors(Some(18), next));
    let at = starts[number % starts.len()];
    let (end, mut body, mut packed) = (at + 17 + length(at), Vec::new(), Vec::new());
    DeflateDecoder::new(&journal[at + 17..end]).read_to_end(&mut body).unwrap();
    change(&mut body);
    DeflateEncoder::new(&body[..], Compression::fast()).read_to_end(&mut packed).unwrap();
    let sum = xxh3_64_with_seed(&packed, xxh3_64(&journal[at + 1..at + 9]) ^ u64::from(journal[at])) as u32;
    [&journal[..at + 9], &(packed.len() as u32).to_le_bytes(), &sum.to_le_bytes(), &packed, &journal[end..]]
        .concat()
}

#[test]
fn nonsense_behind_a_good_checksum_is_played_or_refused() {
    let (home, gpu) = (Home::new(), Gpu::headless().unwrap());
    let whole = include_bytes!("stored/1/night.journal");
    let play = |bytes: Vec<u8>| {
        let path = home.write("a.journal", bytes);
        let start = Journal::open(&path)?.duration() * 0.9;
        replay(&gpu, &path)?.frame(Timeline { start, fps: 10.0 }, 0).map(drop)
    };
    play(with_body(whole, 3, |_| ())).unwrap();
    let byte = prop_oneof![any::<u8>(), b'0'..=b'9', Just(b'-'), Just(b'e'), Just(0x7f)];
    let changes = prop::collection::vec((any::<prop::sample::Index>(), byte), 1..4);
    proptest!(common::seeded(120), |(number in 0..64usize, changes in changes)| {
        let changed = with_body(whole, number, |body| changes.iter().for_each(|(at, byte)| *at.get_mut(body) = *byte));
        if let Err(error) = play(changed) {
            let said = format!("{error:#}");
            prop_assert!(said.contains("a.journal") && !said.contains("panicked"), "{}", said);
        }
    });
}
