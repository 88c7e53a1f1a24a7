//! F-measures for virga and aubio on the same files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use virga::sound::Track;

use crate::music::{BREAKDOWN, HOUSE, KICKS, Music, RATE, ROCK, f_measure, frames, write_wav};

const SONGS: &str = "/usr/share/games/fretsonfire/data/songs";
const SAMPLES: &str = "/usr/share/sonic-pi/samples";
/// Each loop with the beats that it holds.
const LOOPS: [(&str, u32); 14] = [
    ("amen", 4),
    ("amen_full", 16),
    ("breakbeat", 4),
    ("compus", 16),
    ("electric", 4),
    ("garzul", 16),
    ("industrial", 2),
    ("mehackit1", 4),
    ("mehackit2", 4),
    ("mika", 16),
    ("perc1", 4),
    ("perc2", 4),
    ("safari", 16),
    ("weirdo", 8),
];

type Pieces = Box<dyn Iterator<Item = (String, Music)>>;

pub fn run() {
    let beats: [(&str, Pieces); 3] = [("songs", songs()), ("loops", loops()), ("synthetic", synthetic())];
    for (set, pieces) in beats {
        compare(&format!("Beats, {set}"), pieces, true);
    }
    for (set, pieces) in [("sampled hits", hits()), ("synthetic", synthetic())] {
        compare(&format!("Onsets, {set}"), pieces, false);
    }
}

fn compare(title: &str, pieces: Pieces, beats: bool) {
    println!("{title:<34} virga  aubio");
    let file = tempfile::Builder::new().suffix(".wav").tempfile().unwrap();
    let (mut sums, mut count, mut length, mut costs) = ([0.0; 2], 0.0, 0.0, [0.0; 2]);
    for (name, music) in pieces {
        write_wav(file.path(), &music.samples[..frames(music.end).min(music.samples.len())]);
        let start = Instant::now();
        let ours = Track::open(file.path()).unwrap().summarise().unwrap();
        let middle = Instant::now();
        let theirs = aubio(if beats { "aubiotrack" } else { "aubioonset" }, file.path());
        costs = [costs[0] + (middle - start).as_secs_f64(), costs[1] + middle.elapsed().as_secs_f64()];
        let scores = if beats {
            [&ours.beats, &theirs].map(|found| f_measure(&music.beats, found, 0.07, 5.0))
        } else {
            [&ours.onsets, &theirs].map(|found| f_measure(&music.onsets, found, 0.05, 0.0))
        };
        println!("  {name:<32} {:.3}  {:.3}", scores[0], scores[1]);
        (sums, count, length) = ([sums[0] + scores[0], sums[1] + scores[1]], count + 1.0, length + music.end);
    }
    let [ours, theirs] = sums.map(|sum| sum / count);
    let target = if beats { 1.0 - (1.0 - theirs) / 2.0 } else { theirs };
    println!("  {:<32} {ours:.3}  {theirs:.3}  target {target:.3}", "mean");
    let [ours, theirs] = costs.map(|cost| 100.0 * cost / length);
    println!("  {:<32} {ours:.2}%  {theirs:.2}%\n", "share of one core");
}

fn aubio(tool: &str, file: &Path) -> Vec<f64> {
    let output = Command::new(tool).arg("-i").arg(file).output().expect("aubio-tools is installed");
    assert!(output.status.success(), "{tool} failed");
    String::from_utf8_lossy(&output.stdout).lines().map(|line| line.trim().parse().unwrap()).collect()
}

/// The files mixed down to mono.
fn decode(files: &[PathBuf]) -> Vec<f32> {
    let mut ffmpeg = Command::new("ffmpeg");
    for file in files {
        ffmpeg.arg("-i").arg(file);
    }
    ffmpeg.args([
        "-filter_complex",
        &format!("amix={}", files.len()),
        "-ac",
        "1",
        "-ar",
        "48000",
        "-f",
        "f32le",
        "-",
    ]);
    let output = ffmpeg.output().expect("ffmpeg is installed");
    assert!(output.status.success(), "cannot decode {files:?}");
    bytemuck::pod_collect_to_vec(&output.stdout)
}

fn listing(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("the songs and samples are installed");
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap().to_string_lossy().into()
}

fn steady(samples: Vec<f32>, first: f64, period: f64) -> Music {
    let end = samples.len() as f64 / RATE as f64;
    let beats = (0..).map(|beat| first + f64::from(beat) * period).take_while(|time| *time < end).collect();
    Music { samples, beats, onsets: Vec::new(), end }
}

/// Each song has one tempo, which its MIDI file gives. Sectoid's sound is 22 to 38 ms behind it.
fn songs() -> Pieces {
    let folders = [("muldjord", 0.0), ("sectoid", 0.03)].into_iter().flat_map(|(artist, late)| {
        listing(Path::new(SONGS).join(artist))
            .into_iter()
            .filter(|path| path.is_dir())
            .map(move |path| (path, late))
    });
    Box::new(folders.map(|(folder, late)| {
        let midi = std::fs::read(folder.join("notes.mid")).unwrap();
        let tempo = midi.windows(6).find(|event| event.starts_with(&[0xff, 0x51, 3])).unwrap();
        let period = f64::from(u32::from_be_bytes([0, tempo[3], tempo[4], tempo[5]])) / 1e6;
        (
            name_of(&folder),
            steady(decode(&["song.ogg", "guitar.ogg"].map(|stem| folder.join(stem))), late, period),
        )
    }))
}

fn loops() -> Pieces {
    Box::new(LOOPS.into_iter().map(|(name, beats)| {
        let once = decode(&[Path::new(SAMPLES).join(format!("loop_{name}.flac"))]);
        let period = once.len() as f64 / RATE as f64 / f64::from(beats);
        (name.into(), steady(once.into_iter().cycle().take(frames(30.0)).collect(), 0.0, period))
    }))
}

fn synthetic() -> Pieces {
    let new = || Music { end: 0.3, ..Music::default() };
    let plain =
        [("kicks", KICKS, 0.0), ("house", HOUSE, 0.0), ("rock", ROCK, 0.0), ("swung rock", ROCK, 0.3)];
    let plain = plain.into_iter().flat_map(move |(name, pattern, swing)| {
        [60.0, 85.0, 110.0, 135.0, 174.0, 200.0]
            .map(|bpm| (format!("{name} at {bpm}"), new().play(pattern, bpm, swing, 25.0)))
    });
    let changing = [
        ("30 s breakdown", BREAKDOWN, 126.0, 126.0),
        ("126 to 140 and back", HOUSE, 140.0, 126.0),
        ("126 to 98 to 170", ROCK, 98.0, 170.0),
    ];
    Box::new(plain.chain(changing.into_iter().map(move |(name, pattern, second, third)| {
        (
            name.into(),
            new()
                .play(HOUSE, 126.0, 0.0, 25.0)
                .play(pattern, second, 0.0, 30.0)
                .play(HOUSE, third, 0.0, 25.0),
        )
    })))
}

/// Recorded single hits and notes, at random times and over 20 dB of levels, ringing over one another.
fn hits() -> Pieces {
    let families = ["bd_", "sn_", "drum_cymbal", "drum_tom", "elec_b", "tabla_t", "guit_e_", "bass_h"];
    Box::new(families.into_iter().map(|family| {
        let files = listing(SAMPLES).into_iter().filter(|path| name_of(path).starts_with(family));
        let sounds: Vec<Vec<f32>> = files.map(|path| decode(&[path])).collect();
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let mut music = Music { end: 0.5, ..Music::default() };
        while music.end < 30.0 {
            let gain = 0.4 * 10f32.powf(-random.gen_range(0.0..1.0));
            music.hit(sounds.choose(&mut random).unwrap(), music.end, gain);
            music.end += random.gen_range(0.1..0.6);
        }
        (format!("{family}*"), music)
    }))
}
