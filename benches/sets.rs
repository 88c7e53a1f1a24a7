//! Presets and sets: opening and saving them, their thumbnails, what a large set costs the live engine,
//! and what a launch costs. `cargo bench --bench sets -- WORD` runs `files`, `thumbnails` or `live` alone.

#[path = "../tests/common/mod.rs"]
mod common;

use std::{fs, path::PathBuf, sync::Arc, thread, time::Duration};

use common::{Home, free_port, milliseconds, percentile, send_osc, wait_until};
use virga::{
    file::Folders,
    gpu::Gpu,
    library::{
        plugins::Plugins,
        presets::{self, Shelf},
        source,
    },
    live::{FrameTime, Live, Options, Settings},
    param::Size,
    show::{Arrange, Cell, Cue, Set, preset},
    thumbnail::{SameLook, Subject, Thumbnails},
};

fn main() {
    let (home, gpu) = (Home::new(), Gpu::headless().unwrap());
    let shelf = Shelf::presets(&Folders::below(&home.path("")));
    let looks: Vec<_> =
        shelf.list().iter().map(|entry| presets::open_preset(&entry.origin).unwrap().content).collect();
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted = |part: &str| words.is_empty() || words.iter().any(|word| word == part);
    println!("{}", gpu.adapter.name);
    if is_wanted("files") {
        files(&home, &looks);
    }
    if is_wanted("thumbnails") {
        thumbnails(&home, &looks);
    }
    if is_wanted("live") {
        println!(
            "\ncells   fps   engine CPU ms a frame   a launch's slowest frame above its two looks, ms: median, worst"
        );
        // A card that idles between frames lowers its clock, and at the highest rate it never idles.
        let runs = [(10, 60.0), (1000, 60.0), (10, 1000.0)].into_iter();
        runs.for_each(|(cells, fps)| live(&home, &gpu, &looks, cells, fps));
    }
}

fn set_of(looks: &[Cue], cells: usize) -> Set {
    let cells =
        looks.iter().cycle().take(cells).map(|cue| Cell::new(&cue.name, (*cue.look).clone())).collect();
    let mut set = Set::default();
    set.arrange(Arrange::AddCells { page: 0, index: 0, cells }).unwrap();
    set
}

fn median<T>(mut job: impl FnMut() -> T) -> f64 {
    percentile(&mut [(); 5].map(|()| milliseconds(&mut job).0), 50)
}

fn files(home: &Home, looks: &[Cue]) {
    println!(
        "\n{:<16}{:>8}{:>10}{:>10}{:>22}{:>14}",
        "ms", "MB", "save", "open", "serde_json, untyped", "virga check"
    );
    let row = |name: &str, save: &dyn Fn(&PathBuf)| {
        let path = home.path("timed.json");
        let save = median(|| save(&path));
        let open = median(|| source::open_path(&path, &Plugins::default()).unwrap());
        let parse =
            median(|| serde_json::from_slice::<serde_json::Value>(&fs::read(&path).unwrap()).unwrap());
        let (check, size) =
            (median(|| home.run(&["check", "timed.json"])), path.metadata().unwrap().len() as f64 / 1e6);
        println!("{name:<16}{size:>8.3}{save:>10.2}{open:>10.2}{parse:>22.2}{check:>14.1}");
    };
    row("a preset", &|path| preset::write_preset(path, &looks[1].look).unwrap());
    for cells in [100, 1000, 10_000] {
        let set = set_of(looks, cells);
        row(&format!("{cells} cells"), &|path| preset::write_set(path, &set).unwrap());
    }
}

fn thumbnails(home: &Home, looks: &[Cue]) {
    println!();
    for state in ["drawn", "from the disk"] {
        let library = Arc::new(Plugins::default());
        let studio = Thumbnails::start(home.path("thumbnails"), move || library.clone());
        let (time, ()) = milliseconds(|| {
            studio.want(looks.iter().map(|cue| Subject::Look(SameLook(cue.look.clone()))).collect(), false);
            let mut done = 0;
            wait_until("the thumbnails", || {
                done += studio.finished().into_iter().filter(|(_, picture)| picture.is_ok()).count();
                done == looks.len()
            });
        });
        println!("thumbnails, {state}: {:.1} ms each", time / looks.len() as f64);
    }
}

/// Launches the first ten cells in turn over OSC.
fn live(home: &Home, gpu: &Gpu, looks: &[Cue], cells: usize, fps: f64) {
    let set = Set { seconds: 30.0 / fps, ..set_of(looks, cells) };
    let set = source::Source::Set { set: set.into(), file: None };
    let mut show = set.into_show(&Plugins::default()).unwrap();
    show.canvas = if gpu.is_software() { Size::new(320, 180) } else { Size::FULL_HD };
    let (mut settings, port) =
        (Settings { fps, lower_resolution: false, ..Settings::default() }, free_port());
    (settings.sound.enabled, settings.control.midi, settings.control.osc) = (false, false, true);
    settings.control.osc_address.set_port(port);
    let live =
        Live::start(gpu.clone(), Options::new(Folders::below(&home.path("live")), settings, show)).unwrap();
    // A set's plugins are compiled ahead when it opens.
    thread::sleep(Duration::from_secs(8));
    let play = |frames: u64| -> Vec<FrameTime> {
        let status = live.wait_for_frame(live.status().frames + frames - 1, Duration::from_secs(60));
        status.frame_times.iter().rev().take(frames as usize).copied().collect()
    };
    let at = |times: &[FrameTime], percent, figure: fn(&FrameTime) -> f32| {
        percentile(&mut Vec::from_iter(times.iter().map(|time| figure(time).into())), percent)
    };
    let (mut before, mut cpu, mut excess) = (play(30), Vec::new(), Vec::new());
    for cell in (2..=10).chain([1]) {
        send_osc(port, "_/launch", cell as f32);
        let (launch, after) = (play(60), play(30));
        assert_eq!(live.status().desk.show.air.name, looks[cell - 1].name);
        let busy = |times: &[FrameTime], percent| at(times, percent, |time| time.busy);
        excess.push(busy(&launch, 100) - busy(&before, 50) - busy(&after, 50));
        cpu.push(at(&after, 50, |time| time.cpu));
        before = after;
    }
    live.finish().unwrap();
    let [usual, worst] = [50, 100].map(|percent| percentile(&mut excess, percent));
    let over = excess.iter().filter(|excess| **excess > 4.0).count();
    println!(
        "{cells:>5}{fps:>6}{:>24.3}{usual:>60.2}{worst:>7.2}   {over} of 10 over 4 ms",
        percentile(&mut cpu, 50)
    );
}
