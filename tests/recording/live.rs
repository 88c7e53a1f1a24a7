//! The live recorder: length, order and sound by the wall clock, and each fault of an encoder or a stream.

use std::{
    fs,
    net::{TcpListener, UdpSocket},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::Receiver;
use tempfile::tempdir;
use virga::{
    notice::{Level, Notice},
    param::Size,
    record::{self, Codec, Recorder, Report, SoundRecorder, State, Status, Target},
    sound::Block,
};

use crate::footage::*;

const FPS: f64 = 25.0;

/// Stands in for the engine. Each picture shows the number of the frame in which it was made.
struct Show {
    recorder: Recorder,
    began: Instant,
    notices: Vec<Notice>,
}

impl Show {
    fn start(target: Target, sound: Option<Receiver<Block>>) -> Self {
        let first = numbered(0);
        let (mut recorder, began) = (Recorder::start(&GPU, target, SIZE, FPS, sound), Instant::now());
        recorder.capture(&first, began);
        let mut show = Self { recorder, began, notices: Vec::new() };
        show.play_until("it has started", |status| status.state != State::Starting);
        show
    }

    fn tick(&mut self) {
        let now = Instant::now();
        self.recorder.capture(&numbered(((now - self.began).as_secs_f64() * FPS).round() as u64), now);
        self.notices.extend(self.recorder.take_notices());
    }

    #[track_caller]
    fn play_until(&mut self, what: &str, mut is_so: impl FnMut(&Status) -> bool) {
        wait_until(what, || {
            let is_so = is_so(&self.recorder.status());
            self.tick();
            is_so
        });
    }

    fn play(&mut self, seconds: f64) {
        let end = self.recorder.status().seconds + seconds;
        self.play_until("time has passed", |status| status.seconds >= end);
    }

    /// The report, and the length by the wall clock.
    fn stop(self) -> (Report, f64) {
        let end = Instant::now();
        (self.recorder.stop_at(end).wait().unwrap(), (end - self.began).as_secs_f64())
    }

    fn has_told(&self, level: Level, words: &str) -> bool {
        self.notices.iter().any(|notice| notice.level == level && notice.text.contains(words))
    }
}

/// The file lasts as long as the clock did, its frames lie on the grid, and each new picture shows on time.
#[track_caller]
fn assert_keeps_time(path: &Path, report: &Report, seconds: f64) {
    assert!((duration(path) - seconds).abs() <= 1.0 / FPS, "{} s for {seconds} s", duration(path));
    assert_eq!(probe(path)["r_frame_rate"], "25/1");
    let (numbers, places) = (numbers(path), Vec::from_iter(times(path).iter().map(|time| time * FPS)));
    assert_eq!(
        [numbers.len() as u64, report.dropped],
        [report.frames, (seconds * FPS).round() as u64 - report.frames]
    );
    assert!(
        places[0] == 0.0 && places.iter().all(|place| (place - place.round()).abs() < 0.03),
        "{places:?}"
    );
    assert!(numbers.is_sorted(), "{numbers:?}");
    let changes = (1..numbers.len()).filter(|&index| numbers[index] != numbers[index - 1]);
    let errors = Vec::from_iter(changes.map(|index| places[index] - numbers[index] as f64));
    // A picture that a loaded GPU finishes very late shows late, as it did in the room; none shows early.
    let on_time = errors.iter().filter(|error| error.abs() < 1.1).count();
    assert!(on_time * 2 > errors.len() && errors.iter().all(|error| *error > -1.1), "{errors:?}");
}

#[test]
fn a_recording_lasts_as_long_as_the_clock_and_repeats_frames_while_the_renderer_is_behind() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.mp4");
    let mut show = Show::start(target(&path, None), None);
    show.play_until("the disk is measured", |status| status.disk_seconds.is_some() && status.bytes > 0);
    let before = show.recorder.status();
    wait_until("frames repeat", || show.recorder.status().repeated > before.repeated + 30);
    for _ in 0..7 {
        show.tick();
        thread::sleep(Duration::from_millis(137));
    }
    let (report, seconds) = show.stop();
    assert_keeps_time(&path, &report, seconds);
    assert!(report.to_string().contains(&format!("{} repeated", report.repeated)));
    let bytes = fs::read(&path).unwrap();
    assert_eq!((report.bytes, &bytes[36..40]), (bytes.len() as u64, &b"moov"[..]), "the index is in front");
    assert!(!bytes.windows(4).any(|name| name == b"mvex"), "it is no longer in fragments");
    assert_eq!((names_in(folder.path()), encoders_in(folder.path())), (vec!["a.mp4".into()], vec![]));
}

#[test]
fn an_encoder_that_falls_behind_costs_frames_but_never_time() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.mp4");
    let mut show = Show::start(target(&path, None), None);
    show.play(1.0);
    let encoder = encoders_in(folder.path())[0];
    signal(encoder, libc::SIGSTOP);
    show.play_until("it shows as stalled", |status| status.state == State::Stalled);
    show.play(1.0);
    signal(encoder, libc::SIGCONT);
    show.play_until("it goes on", |status| status.state == State::Recording && status.dropped > 0);
    show.play(1.0);
    assert!(show.has_told(Level::Warning, "stalled"));
    let (report, seconds) = show.stop();
    assert_keeps_time(&path, &report, seconds);
}

#[test]
fn when_the_encoder_is_killed_or_hangs_it_shows_and_all_but_two_seconds_play() {
    let cases = [
        ("a.mp4", Codec::H264, libc::SIGKILL, "ended unexpectedly"),
        ("a.mov", Codec::Prores, libc::SIGKILL, "ended unexpectedly"),
        ("a.mkv", Codec::Ffv1, libc::SIGKILL, "ended unexpectedly"),
        ("a.mp4", Codec::H264, libc::SIGSTOP, "hung"),
    ];
    let suffer = |(name, codec, fault, cause): (&str, Codec, i32, &str)| {
        let folder = tempdir().unwrap();
        let path = folder.path().join(name);
        let mut show = Show::start(target(&path, Some(codec)), None);
        show.play(3.5);
        let struck = show.recorder.status().seconds;
        signal(encoders_in(folder.path())[0], fault);
        show.play_until("it has failed", |status| matches!(status.state, State::Failed(_)));
        assert!(show.has_told(Level::Error, cause), "{:?}", show.notices);
        assert!(format!("{:#}", show.recorder.stop().wait().unwrap_err()).contains(cause));
        let last = *numbers(&path).last().unwrap() as f64 / FPS;
        assert!(last > struck - 2.0, "{name} plays until {last} s of {struck} s");
        assert_eq!(encoders_in(folder.path()), [0; 0]);
    };
    thread::scope(|scope| cases.into_iter().for_each(|case| _ = scope.spawn(move || suffer(case))));
}

#[test]
fn a_recording_with_a_deadline_is_that_long_however_late_it_is_stopped() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.mp4");
    let (_sound, tap) = crossbeam_channel::unbounded();
    let mut show = Show::start(target(&path, None), Some(tap));
    let seconds = show.recorder.status().seconds.ceil() + 1.0;
    show.recorder.end_by(show.began + Duration::from_secs_f64(seconds));
    show.play(2.5);
    show.stop();
    assert_eq!(duration(&path), seconds);
}

#[test]
fn a_recording_never_replaces_a_file_and_a_fresh_name_is_unused() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.mp4");
    fs::write(&path, "mine").unwrap();
    assert!(Show::start(target(&path, None), None).has_told(Level::Error, "exists already"));
    assert_eq!(fs::read(&path).unwrap(), b"mine");

    let place = folder.path().join("new/folder");
    let shows = [Codec::H264, Codec::H264, Codec::Png]
        .map(|codec| Show::start(Target::fresh(&place, "set", codec), None));
    let reports = shows.map(|show| show.stop().0);
    assert_eq!(names_in(&place).len(), 3);
    assert!(names_in(&place).iter().all(|name| name.starts_with("set-20")));
    let pictures = names_in(reports[2].path.as_ref().unwrap());
    assert_eq!(
        pictures,
        Vec::from_iter((0..reports[2].frames + reports[2].dropped).map(|n| format!("{n:07}.png")))
    );
}

#[test]
fn stills_are_exact_and_never_replace_each_other() {
    let folder = tempdir().unwrap();
    let canvas = picture(Size::new(3, 2), |x, y| [x as u8, y as u8, 7, 100]);
    let paths = [(); 3]
        .map(|()| record::save_still(&GPU, &canvas, folder.path()))
        .map(|still| still.wait().unwrap().path);
    assert_eq!(names_in(folder.path()).len(), 3);
    assert_eq!(image::open(paths[2].as_ref().unwrap()).unwrap().to_rgba8()[(2, 1)].0, [2, 1, 7, 100]);
}

#[test]
fn a_canvas_of_another_shape_is_fitted_into_the_recording() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.mkv");
    let mut show = Show::start(target(&path, Some(Codec::Ffv1)), None);
    let square =
        picture(Size::new(400, 400), |_, y| if y < 200 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    let until = show.recorder.status().seconds + 0.5;
    wait_until("the square is recorded", || {
        show.recorder.capture(&square, Instant::now());
        show.recorder.status().seconds > until
    });
    show.stop();
    let last = frames(&path).pop().unwrap();
    assert_eq!(last.dimensions(), (288, 160));
    let found = [(63, 0), (64, 0), (223, 159), (224, 159)].map(|at| last[at].0);
    assert_eq!(found, [[0; 4], [255, 0, 0, 255], [0, 0, 255, 255], [0; 4]]);
}

/// Three seconds from just before `zero`, with clicks at 0.5 and 2 s and a dropout between them.
fn clicks_around_a_dropout(zero: Instant) -> impl Iterator<Item = Block> {
    (-10..290).filter(|block| !(80..170).contains(block)).map(move |block: i32| {
        let level = if block == 50 || block == 200 { 0.9 } else { 0.0 };
        let heard = zero + Duration::from_millis((block + 10) as u64 * 10) - Duration::from_millis(100);
        Block { heard, frames: (0..480).map(|n| [level * (n as f32 * 0.2).sin(); 2]).collect() }
    })
}

#[test]
fn live_sound_keeps_its_place_beside_the_picture_and_alone() {
    let folder = tempdir().unwrap();
    let [video, alone] = ["a.mp4", "a.flac"].map(|name| folder.path().join(name));
    let [(to_video, tap), (to_alone, other_tap)] = [(); 2].map(|()| crossbeam_channel::unbounded());
    // The blocks are there before the clock starts, however loaded the machine.
    let began = Instant::now() + Duration::from_millis(200);
    clicks_around_a_dropout(began)
        .for_each(|block| to_video.send(block.clone()).and(to_alone.send(block)).unwrap());
    let mut recorder = Recorder::start(&GPU, target(&video, None), SIZE, FPS, Some(tap));
    let sound = SoundRecorder::start(alone.clone(), other_tap, began);
    recorder.capture(&numbered(0), began);
    let mut show = Show { recorder, began, notices: Vec::new() };
    show.play_until("the sound is over", |status| status.seconds > 3.5 && status.frames > 0);
    let sound = sound.stop();
    let (report, seconds) = show.stop();
    assert_keeps_time(&video, &report, seconds);
    for (path, seconds) in [(video, seconds), (alone, sound.wait().unwrap().seconds)] {
        let (found, length) = clicks(&path);
        assert!(found.len() == 2 && (found[0] - 0.5).abs() + (found[1] - 2.0).abs() < 0.002, "{found:?}");
        assert!((length - seconds).abs() < 0.05, "{length} s of sound in {seconds} s");
    }
}

/// An ffmpeg that takes a second of a stream into a file, and then hangs up.
fn start_listening(input: &str, path: &Path) -> crate::common::Running {
    let mut command = Command::new("ffmpeg");
    command.args("-nostdin -v error -analyzeduration 300000".split(' ').chain(input.split(' ')));
    crate::common::Running(
        command.args(["-t", "1", "-c", "copy"]).arg(path).stdin(Stdio::null()).spawn().unwrap(),
    )
}

fn streams_and_reconnects(address: &str, listen: &str) {
    let folder = tempdir().unwrap();
    let (_sound, tap) = crossbeam_channel::unbounded();
    let mut show = Show::start(target(Path::new(address), None), Some(tap));
    let mut latest = 0;
    for name in ["first.mkv", "second.mkv"] {
        show.play_until("it finds nobody there", |status| status.state == State::Reconnecting);
        let path = folder.path().join(name);
        let mut listener = start_listening(listen, &path);
        show.play_until("it streams", |status| status.state == State::Recording);
        show.play_until("the listener has had enough", |_| listener.0.try_wait().unwrap().is_some());
        let numbers = numbers(&path);
        assert!(numbers.is_sorted() && numbers[0] > latest, "{numbers:?}");
        latest = *numbers.last().unwrap();
        assert_eq!(probe(&path)["color_space"], "bt709");
        assert!(clicks(&path).1 > 0.5, "it carries sound");
    }
    show.play_until("it is down again", |status| status.state == State::Reconnecting);
    assert!(show.has_told(Level::Warning, "is down") && show.has_told(Level::Info, "is up"));
    let told = format!("{:?} {:?}", show.notices, show.recorder.status());
    assert!(!format!("{told} {:?}", show.stop()).contains("secret"), "{told}");
}

#[test]
fn an_rtmp_stream_reconnects_and_its_key_stays_off_the_screen() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let address = format!("rtmp://127.0.0.1:{port}/live/secret");
    streams_and_reconnects(&address, &format!("-listen 1 -i {address}"));
}

#[test]
fn an_srt_stream_reconnects_and_its_passphrase_stays_off_the_screen() {
    let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let address = format!("srt://127.0.0.1:{port}?passphrase=secret-words");
    streams_and_reconnects(&address, &format!("-i {address}&mode=listener"));
}

#[test]
fn sound_that_is_kept_from_late_in_a_show_stands_at_its_time() {
    let (folder, (sound, tap)) = (tempdir().unwrap(), crossbeam_channel::unbounded());
    let (path, now) = (folder.path().join("a.flac"), Instant::now());
    let recorder = virga::record::SoundRecorder::start(path.clone(), tap, now - Duration::from_secs(100));
    sound.send(Block { heard: now, frames: [[0.9; 2]; 480].into() }).unwrap();
    wait_until("the sound's moment to pass", || now.elapsed().as_secs() > 0);
    recorder.stop().wait().unwrap();
    let (found, length) = clicks(&path);
    assert!(
        found.len() == 1 && (found[0] - 100.0).abs() < 0.002 && length > 101.0,
        "{found:?} in {length} s"
    );
}
