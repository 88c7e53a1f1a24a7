//! Sound files as ffmpeg writes them, whole and broken, and `virga analyze`.

use std::path::{Path, PathBuf};
use std::process::Command;

use virga::sound::Track;

use crate::common::Home;
use crate::music::{Music, f_measure, frames, noise, write_wav};

const FORMATS: [(&str, &str); 9] = [
    ("Café loop.WAV", "-ar 8000 -c:a pcm_u8"),
    ("surround.wav", "-ar 96000 -ac 6 -c:a pcm_s24le"),
    ("a.flac", "-ar 44100 -ac 2"),
    ("a.mp3", "-ar 44100 -ac 2"),
    ("a.ogg", "-ar 22050 -c:a libvorbis"),
    ("a.m4a", "-ac 2 -movflags +faststart"),
    ("index last.m4a", "-ar 44100"),
    ("a.aac", "-ac 2"),
    ("an mp3 misnamed.wav", "-f mp3"),
];

/// Five clicks in three seconds, over a little noise that keeps the encoders' bit rate even.
fn source(folder: &Path) -> (PathBuf, Music) {
    let mut clicks = Music::clicks(5, 0.5);
    clicks.samples.iter_mut().zip(noise(3.0)).for_each(|(sample, noise)| *sample += 3e-4 * noise);
    let path = folder.join("source.wav");
    write_wav(&path, &clicks.samples);
    (path, clicks)
}

fn convert(source: &Path, name: &str, options: &str) -> PathBuf {
    let path = source.with_file_name(name);
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-nostdin", "-v", "error", "-i"]).arg(source).args(options.split(' ')).arg(&path);
    assert!(ffmpeg.status().unwrap().success());
    path
}

fn refusal(path: &Path) -> String {
    let error = Track::open(path).and_then(Track::summarise).expect_err(&format!("{path:?} is refused"));
    let text = format!("{error:#}");
    assert!(text.contains(&*path.to_string_lossy()), "{text}");
    text
}

#[test]
fn every_format_rate_and_channel_count_gives_the_same_onsets_and_is_refused_when_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let (source, clicks) = source(folder.path());
    for (name, options) in FORMATS {
        let path = convert(&source, name, options);
        let track = Track::open(&path).unwrap();
        assert!((track.duration() - 3.0).abs() < 0.06, "{name}: {}", track.duration());
        let onsets = track.summarise().unwrap().onsets;
        // The silence that an AAC encoder puts first is kept.
        let window = if name.ends_with(".aac") || name.ends_with(".m4a") { 0.035 } else { 0.012 };
        assert_eq!(f_measure(&clicks.onsets, &onsets, window, 0.0), 1.0, "{name}: {onsets:?}");

        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, &bytes[..bytes.len() * 3 / 4]).unwrap();
        let text = refusal(&path);
        assert!(text.contains("truncated") || text.contains("cut short"), "{text}");
    }
}

#[test]
fn files_that_state_no_length_and_chained_streams_are_read_to_their_end() {
    let folder = tempfile::tempdir().unwrap();
    let (source, _) = source(folder.path());
    let chained = convert(&source, "chained.ogg", "-c:a libvorbis");
    let second = convert(&source, "second.ogg", "-c:a libvorbis -ar 32000");
    std::fs::write(&chained, [&chained, &second].map(|path| std::fs::read(path).unwrap()).concat()).unwrap();
    let piped = ["piped.wav", "piped.flac"].map(|name| (convert(&source, name, "-seekable 0"), 5));
    let bare = convert(&source, "bare.mp3", "-q:a 5 -write_xing 0");
    for (path, clicks) in piped.into_iter().chain([(bare, 5), (chained, 10)]) {
        assert_eq!(Track::open(&path).unwrap().summarise().unwrap().onsets.len(), clicks, "{path:?}");
    }
}

#[test]
fn what_is_not_sound_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("track.mp3");
    refusal(&path);
    assert!(refusal(folder.path()).contains("not a file"));
    for text in ["", "<html>Not found</html>"] {
        std::fs::write(&path, text).unwrap();
        assert!(refusal(&path).contains("virga reads WAV"));
    }
    write_wav(&path, &[]);
    assert!(refusal(&path).contains("no sound"));
}

#[test]
fn samples_that_are_not_numbers_do_not_deafen_the_analyser() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut clicks = Music::clicks(3, 0.3);
    clicks.samples[frames(0.1)..][..2].copy_from_slice(&[f32::NAN, f32::INFINITY]);
    write_wav(file.path(), &clicks.samples);
    assert_eq!(Track::open(file.path()).unwrap().summarise().unwrap().onsets.len(), 3);
}

#[test]
fn analyze_prints_tempo_beats_and_onsets_as_json() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let clicks = Music::clicks(20, 0.4);
    write_wav(file.path(), &clicks.samples[..frames(8.2)]);
    let printed = Home::new().run(&["analyze", "--json", file.path().to_str().unwrap()]);
    let json: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let times = |key: &str| serde_json::from_value::<Vec<f64>>(json[key].clone()).unwrap();
    assert!((json["bpm"].as_f64().unwrap() - 150.0).abs() < 0.3, "{json}");
    assert_eq!(f_measure(&clicks.beats, &times("beats"), 0.02, 5.0), 1.0, "{json}");
    assert_eq!(f_measure(&clicks.onsets, &times("onsets"), 0.02, 0.0), 1.0, "{json}");
}
