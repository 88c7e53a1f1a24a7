//! An hour of mishaps in real windows, filmed. It fails if the picture stops, or if memory, threads or
//! open files grow.
//!
//! `cargo bench --features jack --bench soak -- MINUTES` plays for that long instead. Linux only.

#[path = "rig/camera.rs"]
mod camera;
#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/soak/night.rs"]
mod night;

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use crossbeam_channel::Receiver;

use self::{
    common::Running,
    night::{
        Night,
        desktop::{BEAMER, Desktop},
    },
};

const SETTLING_MINUTES: f64 = 5.0;
/// The pause after each round of mishaps, in which the show just plays.
const REST: Duration = Duration::from_secs(10);
/// Each figure, and how far its median may rise from the first third of the night to the last.
const FIGURES: [(&str, f64); 3] = [("MB", 20.0), ("threads", 2.0), ("open files", 2.0)];
const PATCH: u32 = 16;
/// A picture that stays for this many seconds has stopped. A software driver draws nothing while it compiles.
const STOPPED: f64 = 4.0;

/// Films a patch of the projector, and tells how long each picture stayed.
fn film(desktop: &Desktop) -> (Running, Receiver<Duration>) {
    let (place, (tell, stays)) =
        (format!("{}+{},40", desktop.name, BEAMER.x + 40), crossbeam_channel::unbounded());
    let (mut last, mut since) = (None, Instant::now());
    let see = move |frame: &[u8]| {
        if last.replace(frame.to_vec()).is_some_and(|before| before != frame) {
            tell.send(std::mem::replace(&mut since, Instant::now()).elapsed()).ok();
        }
    };
    (camera::film(|line| desktop.command(line), &place, [PATCH; 2], 50, see), stays)
}

/// On a software driver, the GPU's memory is part of the first.
fn figures(pid: u32) -> [f64; 3] {
    let count = |folder: &str| fs::read_dir(format!("/proc/{pid}/{folder}")).unwrap().count() as f64;
    [common::megabytes(pid, "VmRSS"), count("task"), count("fd")]
}

fn main() {
    let minutes = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(60.0);
    let mut night = Night::open("640x360", 30, 1);
    let (camera, stays) = film(&night.desktop);
    let (began, mut settled, mut longest) = (Instant::now(), Vec::new(), Vec::new());
    println!("minute        MB   threads     files   pictures a second   longest stay");
    while began.elapsed().as_secs_f64() < minutes * 60.0 {
        night.play_a_round();
        thread::sleep(REST);
        let (minute, now) = (began.elapsed().as_secs_f64() / 60.0, figures(night.virga.pid()));
        let stays: Vec<_> = stays.try_iter().map(|stay| stay.as_secs_f64()).collect();
        let (rate, stay) =
            (stays.len() as f64 / stays.iter().sum::<f64>(), stays.into_iter().fold(0.0, f64::max));
        println!("{minute:6.1} {:9.0} {:9} {:9} {rate:19.1} {stay:12.2} s", now[0], now[1], now[2]);
        longest.push(stay);
        settled.extend((minute > SETTLING_MINUTES.min(minutes / 4.0)).then_some(now));
    }
    drop(camera);
    night.close();

    let [usual, worst] = [50, 100].map(|percent| common::percentile(&mut longest, percent));
    println!(
        "{} rounds; a round's longest stay is {usual:.2} s at the median, {worst:.2} s at worst",
        longest.len()
    );
    let third = settled.len().div_ceil(3);
    let grown = FIGURES.iter().enumerate().filter(|(index, (name, allowed))| {
        let [early, late] = [&settled[..third], &settled[settled.len() - third..]].map(|rounds| {
            common::percentile(&mut Vec::from_iter(rounds.iter().map(|round| round[*index])), 50)
        });
        println!("{name}: {early:.0} in the first third after settling, {late:.0} in the last");
        late - early > *allowed
    });
    assert_eq!(grown.count(), 0, "something grew");
    assert!(worst < STOPPED, "the picture stopped");
}
