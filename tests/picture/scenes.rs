//! Builds scenes by hand, for the renderer's tests and its benchmark.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use virga::{
    param::{Blend, Size, Value},
    plugin::{Feed, Program, Source},
    render::{Image, Key, LayerScene, Scene, StageScene},
    sound::Features,
};

pub fn stock(name: &str) -> Arc<Program> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("shaders/{name}.wgsl"));
    Arc::new(Program::load(Source::read(&path).unwrap()).unwrap())
}

fn key() -> Key {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    Key(NEXT.fetch_add(1, Ordering::Relaxed))
}

pub fn stage(program: &Arc<Program>, values: &[(&str, f64)]) -> StageScene {
    let image = |feed: &Feed| match feed {
        Feed::Incoming => Image::Incoming,
        Feed::End => Image::End,
        Feed::Waveform(_) => Image::Waveform,
        Feed::Spectrum(_) => Image::Spectrum,
        Feed::Chosen | Feed::Imported(_) => Image::Empty,
    };
    let mut stage = StageScene {
        key: key(),
        id: program.name.as_str().into(),
        program: Arc::clone(program),
        values: program.params.iter().map(|param| param.default).collect(),
        phases: vec![[0.0; 2]; program.phases.len()],
        images: program.images.iter().map(|input| image(&input.feed)).collect(),
        time: 0.0,
        delta: 0.0,
        frame: 0,
        seed: 0,
        reset: false,
        paused: false,
    };
    values.iter().for_each(|(id, number)| set(&mut stage, id, Value::Number(*number)));
    stage
}

pub fn set(stage: &mut StageScene, id: &str, value: Value) {
    let index = stage.program.params.iter().position(|param| param.id == id).expect(id);
    stage.values[index] = value;
}

pub fn layer(chain: impl Into<Vec<StageScene>>) -> LayerScene {
    LayerScene { key: key(), chain: chain.into(), opacity: 1.0, blend: Blend::Normal }
}

pub fn scene(size: Size, layers: impl Into<Vec<LayerScene>>) -> Scene {
    Scene {
        size,
        time: 0.0,
        transition: None,
        layers: layers.into(),
        overlays: Vec::new(),
        master: Vec::new(),
        freeze: false,
        brightness: 1.0,
        preview: None,
        sound: Features::silent(0.0),
        date: [0.0; 4],
    }
}

/// Moves the scene to a frame at 60 a second, as if its values had always been these.
pub fn seek(scene: &mut Scene, frame: u64) {
    let time = frame as f64 / 60.0;
    scene.time = time;
    let leaving = scene.transition.iter_mut().flat_map(|transition| &mut transition.from);
    let layers = leaving.chain(&mut scene.layers).chain(&mut scene.overlays);
    for stage in layers.flat_map(|layer| &mut layer.chain).chain(&mut scene.master) {
        (stage.time, stage.delta, stage.frame) = (time, 1.0 / 60.0, frame);
        stage.seed = (frame as u32).wrapping_mul(2_654_435_761);
        for (phase, position) in stage.program.phases.iter().zip(&mut stage.phases) {
            *position = [0, 1].map(|axis| {
                let numbers = phase.params.iter().map(|param| stage.values[*param].numbers());
                let rate: f64 = numbers.map(|numbers| numbers[axis.min(numbers.len() - 1)]).product();
                (phase.factor * rate * time).rem_euclid(phase.period)
            });
        }
    }
}
