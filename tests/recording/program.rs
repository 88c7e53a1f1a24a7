//! The real program: `virga render`, and a live recording under signals, a kill and a full disk.

use std::{
    fs,
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::{
    common::{Home, Running, printed, wait_for},
    footage::*,
};

const GRAIN: &str = "cloud --size 288x160 --fps 25 --set grain.intensity=0.3";

fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

/// Starts virga in a process group of its own, as a shell does, and waits until `path` has data in it.
fn start_writing(home: &Home, options: &str, path: &Path) -> Running {
    let mut command = home.virga(&words(options));
    let mut running = Running(command.arg(path).process_group(0).stderr(Stdio::null()).spawn().unwrap());
    wait_until("the file has data", || {
        assert_eq!(running.0.try_wait().unwrap(), None);
        fs::metadata(path).is_ok_and(|file| file.len() > 1000)
    });
    running
}

/// Signals the whole group, as a terminal does, and returns the exit status.
fn end_by(mut running: Running, sent: i32) -> Option<i32> {
    signal(-(running.0.id() as i32), sent);
    wait_for("virga to end", || running.0.try_wait().unwrap()).code()
}

#[test]
fn a_range_equals_the_same_frames_of_a_whole_run() {
    let home = Home::new();
    for range in [
        "--duration 0.32 -o whole/%d.png",
        "--first-frame 5 --frames 2 -o part/%d.png",
        "--frames 7 -o last.png",
    ] {
        home.run(&words(&format!("render {GRAIN} --start 2.5 {range}")));
    }
    assert_eq!(names_in(&home.path("whole")).len(), 8);
    assert_eq!(names_in(&home.path("part")), ["5.png", "6.png"]);
    let read = |name| fs::read(home.path(name)).unwrap();
    assert!(read("part/5.png") == read("whole/5.png") && read("part/6.png") == read("whole/6.png"));
    assert!(read("last.png") == read("whole/6.png") && read("last.png") != read("whole/5.png"));
}

#[test]
fn a_file_name_that_looks_like_an_option_a_protocol_or_a_pattern_stays_a_name() {
    let home = Home::new();
    for name in ["-x.mp4", "pipe:1.mp4", "été %d; 'a'.mov"] {
        home.run(&["render", "cloud", "--size", "32x32", "--frames", "2", "-o", name]);
        assert_eq!(times(&home.path(name)).len(), 2);
    }
}

#[test]
fn a_render_with_sound_lasts_as_long_as_the_track() {
    let home = Home::new();
    let made =
        Command::new("ffmpeg").args(words("-v error -f lavfi -i sine=d=2")).arg(home.path("a.flac")).status();
    assert!(made.unwrap().success());
    home.run(&words("render cloud --size 32x32 --fps 10 --audio a.flac --start 0.5 -o a.mov --codec prores"));
    assert_eq!((times(&home.path("a.mov")).len(), clicks(&home.path("a.mov")).1), (15, 1.5));
}

#[test]
fn ctrl_c_finishes_a_render() {
    let home = Home::new();
    let path = home.path("a.mp4");
    let running = start_writing(&home, &format!("render {GRAIN} --duration 9999 -o"), &path);
    assert_eq!((end_by(running, libc::SIGINT), encoders_in(&path)), (Some(130), vec![]));
    assert_eq!(frames(&path).len() as f64, (duration(&path) * 25.0).round());
}

#[test]
fn an_interrupted_render_spares_the_file_that_it_was_to_replace() {
    let home = Home::new();
    home.write("out/a.mp4", "a whole night");
    let options = format!("render {GRAIN} --duration 9999 --overwrite -o out/a.mp4");
    let running = Running(home.virga(&words(&options)).process_group(0).spawn().unwrap());
    let is_begun = || {
        fs::read_dir(home.path("out"))
            .unwrap()
            .flatten()
            .any(|file| file.metadata().is_ok_and(|file| file.len() > 10_000))
    };
    wait_until("some frames", is_begun);
    assert_eq!(end_by(running, libc::SIGINT), Some(130));
    assert_eq!(fs::read_to_string(home.path("out/a.mp4")).unwrap(), "a whole night");
    assert!(!frames(&home.path("out/a partial.mp4")).is_empty());
}

#[test]
fn without_ffmpeg_pictures_are_rendered_and_video_is_refused_with_the_cure() {
    let home = Home::new();
    let without = |options: &str| home.virga(&words(options)).env("PATH", "").output().unwrap();
    assert!(without(&format!("render {GRAIN} --frames 2 -o a%d.png")).status.success());
    for options in
        [format!("render {GRAIN} -o a.mp4"), format!("{GRAIN} --headless --duration 1 --record a.mp4")]
    {
        let output = without(&options);
        assert!(
            output.status.code() == Some(1) && printed(&output).contains("apt install ffmpeg"),
            "{output:?}"
        );
    }
    assert!(home.path("a1.png").exists() && !home.path("a.mp4").exists());
}

#[test]
fn a_live_recording_lasts_its_duration_and_is_not_replaced_by_the_next() {
    let (home, options) = (Home::new(), format!("{GRAIN} --headless --duration 2 --record a.mp4"));
    assert!(home.run(&words(&options)).contains("Saved a.mp4"));
    assert!(home.refuse(&words(&options)).contains("--overwrite"));
    assert_eq!(duration(&home.path("a.mp4")), 2.0);
}

#[test]
fn signals_finish_a_live_recording_and_a_kill_loses_under_two_seconds() {
    let suffer = |sent| {
        let home = Home::new();
        let path = home.path("a.mp4");
        let running = start_writing(&home, &format!("{GRAIN} --headless --record"), &path);
        let seen = Instant::now();
        thread::sleep(Duration::from_secs(3));
        let (seconds, status) = (seen.elapsed().as_secs_f64(), end_by(running, sent));
        if sent == libc::SIGKILL {
            wait_until("ffmpeg has ended", || encoders_in(&path).is_empty());
            assert!(duration(&path) > seconds - 2.0);
        } else {
            assert_eq!((status, encoders_in(&path)), (Some(0), vec![]));
            assert!(duration(&path) >= seconds);
        }
        assert_eq!(frames(&path).len(), times(&path).len());
    };
    let signals = [libc::SIGINT, libc::SIGTERM, libc::SIGKILL];
    thread::scope(|scope| signals.into_iter().for_each(|sent| _ = scope.spawn(move || suffer(sent))));
}

#[test]
fn on_a_full_disk_the_cause_is_named_and_a_live_recording_still_plays() {
    let home = Home::new();
    fs::create_dir(home.path("disk")).unwrap();
    let on_a_small_disk = |options: &str| {
        // The mount is seen by this shell alone.
        let script =
            r#"mount -t tmpfs -o size=1m tmpfs disk && "$@"; status=$?; cp -r disk/. .; exit $status"#;
        let (virga, mut command) = (home.virga(&words(options)), Command::new("unshare"));
        command.args(["-rm", "sh", "-c", script, "sh"]).arg(virga.get_program()).args(virga.get_args());
        command.envs(virga.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let output = command.current_dir(home.path("")).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}", printed(&output));
        printed(&output)
    };
    let live = format!("{GRAIN} --headless --duration 15 --record disk/live.mp4");
    assert!(on_a_small_disk(&live).contains("the disk is full"));
    assert!(frames(&home.path("live.mp4")).len() > 5);
    let render = format!("render {GRAIN} --frames 200 -o");
    assert!(on_a_small_disk(&format!("{render} disk/offline.mp4")).contains("the disk is full"));
    assert!(!home.path("offline.mp4").exists());
    assert!(on_a_small_disk(&format!("{render} disk/%d.png")).contains("No space left"));
}

#[test]
fn a_render_hears_its_track_at_the_gain_in_the_settings() {
    let home = Home::new();
    let tone = words("-v error -f lavfi -i sine=200:d=2 tone.wav");
    assert!(Command::new("ffmpeg").args(tone).current_dir(home.path("")).status().unwrap().success());
    let [low, high] = [-12, 12].map(|decibels| {
        home.write(
            "config/virga/settings.json",
            format!(r#"{{"version": 1, "sound": {{"gain": {{"manual": {decibels}}}}}}}"#),
        );
        let picture = home.render(&words("halo --audio tone.wav --size 64x36 --start 1 --frames 1"));
        picture
            .pixels()
            .map(|pixel| pixel.0[..3].iter().map(|part| u64::from(*part) * u64::from(pixel[3])).sum::<u64>())
            .sum::<u64>()
    });
    assert!(high > low + low / 10, "{low} and {high}");
}
