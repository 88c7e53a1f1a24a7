//! What a journal costs in time and room, and how soon `virga render` reaches a late moment of it.
//!
//! Each show has music, and some have knobs that never rest. `demo` is on autopilot; `halo` draws the
//! spectrum, and `oscilloscope` the waveform.

#[path = "../tests/common/mod.rs"]
mod common;
#[allow(dead_code)]
#[path = "../tests/sound/music.rs"]
mod music;

use std::{path::Path, sync::Arc};

use common::{Home, milliseconds, percentile, wait_until};
use virga::{
    engine::{Input, Performance},
    file::Folders,
    journal::{Event, Header, Writer},
    library::{plugins::Plugins, source},
    param::Size,
    show::{Command, Host},
    sound::{Features, Track},
    time::Timeline,
};

const TIMELINE: Timeline = Timeline { start: 0.0, fps: 60.0 };
const HOUR: u64 = 3600 * 60;

/// Longer than deflate can look back, so that it may repeat.
fn features(home: &Home) -> Vec<Features> {
    let mut song = music::Music::default().play(music::HOUSE, 127.3, 0.0, 120.0);
    song.hit(&music::noise(120.0), 0.0, 0.05);
    music::write_wav(&home.path("song.wav"), &song.samples);
    let mut track = Track::open(&home.path("song.wav")).unwrap();
    (0..7200).map(|frame| track.features_at(TIMELINE.tick(frame).time).unwrap()).collect()
}

/// Returns the milliseconds that the journal took from each frame.
fn play(home: &Home, name: &str, frames: u64, knobs: usize, song: &[Features]) -> Vec<f64> {
    let library = Plugins::default();
    let opened = source::open(Path::new(name), &Folders::below(&home.path("")), &library).unwrap();
    let mut performance = Performance::new(opened.content.into_show(&library).unwrap());
    let names = library.catalogue().into_iter().map(|entry| entry.name);
    performance.desk.plugins =
        Arc::new(names.map(|name| (name.clone(), Ok(library.find(&name).unwrap()))).collect());
    let header = Header { fps: TIMELINE.fps, canvas: Size::FULL_HD, began: String::new() };
    let mut writer = Writer::start(home.path(&format!("{name}.journal")), header).unwrap();
    let mut tick = |frame: u64| {
        let tick = TIMELINE.tick(frame);
        let beat = tick.time * 127.3 / 60.0;
        let input = Input::at(tick, Features { beat, ..song[frame as usize % song.len()] });
        let (before, ()) = milliseconds(|| writer.before_tick(tick.time, &performance));
        let turn = |knob: usize| {
            Command::host(Host::Macro(knob), f64::from((tick.time + knob as f64).sin().abs() as f32))
        };
        let commands = Vec::from_iter((0..knobs).map(turn));
        commands.iter().for_each(|command| performance.apply(command.clone()).unwrap());
        performance.advance(&input, &mut |_, _, _| None);
        let (after, ()) = milliseconds(|| {
            writer.after_tick(&input, commands.into_iter().map(Event::Command).collect(), &performance)
        });
        wait_until("the writer", || !writer.is_behind());
        before + after
    };
    let costs = (0..frames).map(&mut tick).collect();
    writer.finish().unwrap();
    costs
}

fn main() {
    let home = Home::new();
    let song = features(&home);
    println!(
        "{:<16}{:>8}{:>8}{:>14}{:>24}{:>8}",
        "", "hours", "knobs", "MB an hour", "ms a frame: median", "99%"
    );
    let shows =
        [("demo", 5, 2), ("halo", 1, 0), ("halo", 1, 2), ("oscilloscope", 1, 0), ("oscilloscope", 1, 2)];
    for (name, hours, knobs) in shows {
        let path = home.path(&format!("{name}.journal"));
        virga::journal::remove(&path).unwrap();
        let mut costs = play(&home, name, hours * HOUR, knobs, &song);
        let size = path.metadata().unwrap().len() as f64 / 1e6 / hours as f64;
        let [usual, rare] = [50, 99].map(|percent| percentile(&mut costs, percent));
        println!("{name:<16}{hours:>8}{knobs:>8}{size:>14.1}{usual:>24.4}{rare:>8.4}");
    }
    println!("\nvirga render, to one frame at 640x360");
    // The last of these lies as far from a checkpoint as any can.
    for (source, start) in
        [("demo", "0"), ("demo.journal", "0"), ("demo.journal", "1790"), ("demo.journal", "17999")]
    {
        let render = [
            "render",
            source,
            "--frames",
            "1",
            "--start",
            start,
            "--size",
            "640x360",
            "-o",
            "a.png",
            "--overwrite",
        ];
        println!("{source:<16}at {start:>5} s {:>8.0} ms", milliseconds(|| home.run(&render)).0);
    }
}
