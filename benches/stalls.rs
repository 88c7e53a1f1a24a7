//! How much a live frame suffers while a plugin is compiled, and when it first goes on air:
//! `cargo bench --bench stalls [-- FOLDER]`. Empty the driver's shader cache first.

#[path = "../tests/picture/scenes.rs"]
mod scenes;

use std::{path::PathBuf, sync::Arc, task::Poll, time::Instant};

use scenes::{layer, scene, seek, stage, stock};
use virga::{
    param::{Blend, Size},
    plugin::{Program, Source},
    render::{LayerScene, Options, Renderer, Scene},
};

/// Long enough for a joined pass to be asked for. The frames go on until it has been built.
const FRAMES: usize = 24;
const TARGET_MS: f64 = 4.0;

struct Show {
    renderer: Renderer,
    frame: u64,
}

impl Show {
    /// Draws a frame, and returns the milliseconds until the GPU had finished it.
    fn frame(&mut self, scene: &mut Scene) -> f64 {
        self.frame += 1;
        seek(scene, self.frame);
        let start = Instant::now();
        self.renderer.draw(scene);
        self.renderer.gpu().finish().unwrap();
        1000.0 * start.elapsed().as_secs_f64()
    }

    /// The slowest frame and the median one, over a run that outlasts all compiling.
    fn run(&mut self, scene: &mut Scene) -> (f64, f64) {
        let mut times = Vec::new();
        while times.len() < FRAMES || self.renderer.is_compiling() {
            times.push(self.frame(scene));
        }
        times.sort_by(f64::total_cmp);
        (times[times.len() - 1], times[times.len() / 2])
    }
}

fn report(title: &str, mut excesses: Vec<(f64, String)>) {
    excesses.sort_by(|a, b| b.0.total_cmp(&a.0));
    let over = excesses.iter().filter(|(excess, _)| *excess > TARGET_MS).count();
    let median = excesses[excesses.len() / 2].0;
    println!("\n{title}: {over} of {} plugins over {TARGET_MS} ms, median {median:.2} ms", excesses.len());
    excesses.iter().take(5).for_each(|(excess, name)| println!("  {excess:>8.2} ms  {name}"));
}

fn main() {
    let folder = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or("shaders".into());
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let gpu = virga::gpu::Gpu::headless().unwrap();
    println!("{}: the slowest frame above a steady one, at 1920x1080", gpu.adapter.name);
    let renderer = Renderer::new(gpu, Options { live: true, ..Options::default() }).unwrap();
    let mut show = Show { renderer, frame: 0 };
    let smoke = layer([stage(&stock("cloud"), &[]), stage(&stock("grain"), &[("intensity", 0.3)])]);
    let mut before = scene(Size::FULL_HD, [smoke.clone()]);
    show.run(&mut before);
    let (_, steady) = show.run(&mut before);

    let (mut compiling, mut launching) = (Vec::new(), Vec::new());
    for program in
        files.iter().filter_map(|file| Source::read(file).and_then(Program::load).ok()).map(Arc::new)
    {
        let mut slowest = show.frame(&mut before);
        while show.renderer.prepare(&program) == Poll::Pending {
            slowest = slowest.max(show.frame(&mut before));
        }
        compiling.push((slowest - steady, program.name.clone()));

        let chain = [stage(&smoke.chain[0].program, &[("seed", 1.0)]), stage(&program, &[])];
        let mut after =
            scene(Size::FULL_HD, [smoke.clone(), LayerScene { blend: Blend::Screen, ..layer(chain) }]);
        let (slowest, median) = show.run(&mut after);
        launching.push((slowest - median, program.name.clone()));
        show.run(&mut before);
    }
    report("While it is compiled", compiling);
    report("When it goes on air", launching);
}
