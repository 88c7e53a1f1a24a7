//! The picture's speed beside its baselines: `cargo bench --bench picture [-- WORD]` runs the groups
//! whose title holds the word.

#[path = "../tests/picture/scenes.rs"]
mod scenes;

use std::time::{Duration, Instant};

use scenes::{layer, scene, seek, stage, stock};
use virga::{
    gpu::{Gpu, Picture, pipeline},
    param::{Blend, Size},
    render::{LayerScene, Options, Renderer, Scene},
};
use wgpu::{Color, LoadOp};

const ROUNDS: usize = 9;
/// A batch of frames lasts about this long, so that the wait at its end hardly counts.
const BATCH: Duration = Duration::from_millis(60);
const FOUR_K: Size = Size::new(3840, 2160);

/// Submits the frame with the given number.
type Contender = Box<dyn FnMut(u64)>;

/// Full-size passes of picture.wgsl straight through wgpu, each reading the one before.
fn by_hand(gpu: &Gpu, size: Size, entries: &[&str], load: LoadOp<Color>) -> Contender {
    let values = gpu.buffer(16, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
    let mut passes: Vec<(wgpu::RenderPipeline, wgpu::BindGroup, Picture)> = Vec::new();
    for entry in entries {
        let pipeline =
            pipeline::full_screen(gpu, include_str!("picture.wgsl"), entry, Picture::FORMAT).unwrap();
        let before = passes.last().map(|(.., picture)| wgpu::BindingResource::TextureView(&picture.view));
        let resources = (0..).zip([values.as_entire_binding()].into_iter().chain(before));
        let group = gpu.bind(&pipeline.get_bind_group_layout(0), resources);
        passes.push((pipeline, group, Picture::new(gpu, size, Picture::FORMAT)));
    }
    let gpu = gpu.clone();
    Box::new(move |frame| {
        let numbers = [size.width as f32, size.height as f32, frame as f32 / 60.0, 0.3];
        gpu.queue().write_buffer(&values, 0, bytemuck::bytes_of(&numbers));
        let mut commands = gpu.device().create_command_encoder(&Default::default());
        for (pipeline, group, picture) in &passes {
            let mut pass = virga::gpu::draw::begin_pass(&mut commands, &picture.view, load);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
        gpu.queue().submit([commands.finish()]);
    })
}

fn by_virga(gpu: &Gpu, options: Options, mut scene: Scene) -> Contender {
    let mut renderer = Renderer::new(gpu.clone(), options).unwrap();
    Box::new(move |frame| {
        seek(&mut scene, frame);
        renderer.draw(&scene);
        assert_eq!(renderer.take_notices(), []);
    })
}

fn cloud_and_grain(size: Size) -> Scene {
    scene(size, [layer([stage(&stock("cloud"), &[]), stage(&stock("grain"), &[("intensity", 0.3)])])])
}

/// Moving, visible layers with three colour filters each. They take turns at the sources.
fn layers(count: usize, sources: &[&str]) -> Scene {
    let filters = [("levels", "gamma", 1.2), ("hue", "shift", 40.0), ("palette", "amount", 0.5)];
    let filters = filters.map(|(name, id, value)| (stock(name), [(id, value)]));
    let one = |index: usize| {
        let source = stage(&stock(sources[index % sources.len()]), &[]);
        let filters = filters.iter().map(|(program, values)| stage(program, values));
        let blend = [Blend::Normal, Blend::Screen, Blend::Overlay, Blend::Add][index % 4];
        LayerScene { opacity: 0.8, blend, ..layer([source].into_iter().chain(filters).collect::<Vec<_>>()) }
    };
    scene(Size::FULL_HD, (0..count).map(one).collect::<Vec<_>>())
}

/// Prints each contender's median time a frame, and how many times faster than the first it is.
/// They take turns, so that a busy machine slows them alike.
fn race<const N: usize>(gpu: &Gpu, title: &str, contenders: impl FnOnce() -> [(&'static str, Contender); N]) {
    if std::env::args().skip(1).any(|word| !word.starts_with('-') && !title.contains(&word)) {
        return;
    }
    let (mut contenders, mut frames) = (contenders(), 0..);
    let mut batch = |contender: &mut Contender, count: u32| {
        let start = Instant::now();
        frames.by_ref().take(count as usize).for_each(contender);
        let submitted = start.elapsed();
        gpu.finish().unwrap();
        (start.elapsed() / count, submitted / count)
    };
    let counts = contenders.each_mut().map(|(_, contender)| {
        batch(contender, 2);
        BATCH.div_duration_f64(batch(contender, 2).0).ceil() as u32
    });
    let mut times = [const { Vec::new() }; N];
    for index in (0..N).cycle().take(N * ROUNDS) {
        times[index].push(batch(&mut contenders[index].1, counts[index]));
    }
    let medians = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    println!("\n{title}");
    for ((name, _), (time, submitting)) in contenders.iter().zip(medians) {
        let [ms, cpu] = [time, submitting].map(|time| 1000.0 * time.as_secs_f64());
        println!(
            "  {name:<24} {ms:>9.3} ms {:>7.2}×   {cpu:.3} ms to submit",
            medians[0].0.div_duration_f64(time)
        );
    }
}

fn main() {
    let gpu = &Gpu::headless().unwrap();
    println!("{}", gpu.adapter.name);
    let (planned, clear) = (Options::default(), LoadOp::Clear(Color::BLACK));
    let (plain, limited) = (Options { plain: true, ..planned }, Options { flash_limit: true, ..planned });
    for size in [Size::FULL_HD, FOUR_K] {
        race(gpu, &format!("Cloud plus grain at {size}"), || {
            [
                ("direct port", by_hand(gpu, size, &["cloud", "grain"], clear)),
                ("virga", by_virga(gpu, planned, cloud_and_grain(size))),
                ("virga, flash limited", by_virga(gpu, limited, cloud_and_grain(size))),
                ("a flat colour", by_hand(gpu, size, &["fill"], clear)),
                ("the same with no clear", by_hand(gpu, size, &["fill"], LoadOp::Load)),
            ]
        });
    }
    // Planning cannot make a source cheaper unless it can be drawn small, as the cloud can.
    for sources in [&["cloud"][..], &["tunnel", "beams", "horizon", "contours"]] {
        race(gpu, &format!("Four layers of {} with three colour filters each", sources.join(", ")), || {
            [("plain", plain), ("planned", planned)]
                .map(|(name, options)| (name, by_virga(gpu, options, layers(4, sources))))
        });
    }
    race(gpu, "Ten times the layers", || {
        [("forty", 40), ("four", 4)]
            .map(|(name, count)| (name, by_virga(gpu, planned, layers(count, &["cloud"]))))
    });
}
