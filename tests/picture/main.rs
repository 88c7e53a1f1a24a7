//! The renderer on a real device, driven by scenes that are built by hand.

mod bench;
mod blend;
mod cloud;
#[path = "../common/mod.rs"]
mod common;
mod failure;
mod live;
mod oracle;
mod passes;
mod planner;
mod scenes;
mod wgsl;

use std::sync::{Arc, LazyLock};

use image::RgbaImage;
use virga::{
    gpu::{Gpu, readback},
    param::{Size, Value},
    plugin::{PluginError, Program, Source},
    render::{Options, Renderer, Scene, StageScene},
};

use crate::{
    common::seeded,
    scenes::{set, stage},
};

const SIZE: Size = Size::new(64, 36);
const PLANNED: Options = Options { plain: false, flash_limit: false, live: false };
const PLAIN: Options = Options { plain: true, ..PLANNED };
const LIVE: Options = Options { live: true, ..PLANNED };
const INPUT_IMAGE: &str = r#"{ "NAME": "inputImage", "TYPE": "image" }"#;

/// On a device of its own, so that one test's resources are not counted in another's.
fn renderer(options: Options) -> Renderer {
    // NVIDIA's driver can be loaded only some thirty times in a process, so this keeps it loaded.
    static FIRST: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());
    LazyLock::force(&FIRST);
    Renderer::new(Gpu::headless().unwrap(), options).unwrap()
}

/// A frame that must draw without a notice.
fn draw(renderer: &mut Renderer, scene: &Scene) -> RgbaImage {
    let image = draw_anyway(renderer, scene);
    assert_eq!(renderer.take_notices(), []);
    image
}

fn draw_anyway(renderer: &mut Renderer, scene: &Scene) -> RgbaImage {
    let canvas = renderer.draw(scene);
    readback::read(renderer.gpu(), &canvas)
}

/// The colour of a picture that has only one.
fn color(image: &RgbaImage) -> [u8; 4] {
    let first = image.get_pixel(0, 0);
    assert!(image.pixels().all(|pixel| pixel == first), "the picture is not flat");
    first.0
}

/// Each pixel's largest difference in any channel.
fn differences<'a>(a: &'a RgbaImage, b: &'a RgbaImage) -> impl Iterator<Item = u8> + 'a {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).map(|(a, b)| (0..4).map(|part| a[part].abs_diff(b[part])).max().unwrap())
}

fn load(name: &str, text: &str) -> Result<Arc<Program>, PluginError> {
    Program::load(Source { path: format!("{name}.wgsl").into(), text: text.into(), vertex: None })
        .map(Arc::new)
}

fn plugin(name: &str, header: &str, code: &str) -> Arc<Program> {
    load(name, &format!("/*{{ {header} }}*/\n{code}")).unwrap()
}

/// A generator of one colour, given in levels.
fn flat(levels: [u8; 4]) -> StageScene {
    static FLAT: LazyLock<Arc<Program>> = LazyLock::new(|| {
        let header = r#""INPUTS": [{ "NAME": "fill", "TYPE": "color" }], "OPAQUE": "$fill.a == 1""#;
        plugin("flat", header, "fn pixel(uv: vec2f) -> vec4f { return u.fill; }")
    });
    let mut flat = stage(&FLAT, &[]);
    fill(&mut flat, levels);
    flat
}

fn fill(flat: &mut StageScene, levels: [u8; 4]) {
    set(flat, "fill", Value::Color(levels.map(|level| f64::from(level) / 255.0)));
}

/// A per-pixel filter that adds so many levels to red.
fn redden(levels: f64) -> StageScene {
    static REDDEN: LazyLock<Arc<Program>> = LazyLock::new(|| {
        let by = r#"{ "NAME": "by", "TYPE": "float", "MIN": -255, "MAX": 255 }"#;
        let header = format!(r#""INPUTS": [{INPUT_IMAGE}, {by}], "IDLE": "$by == 0", "OPAQUE": true"#);
        let code =
            "fn shade(c: vec4f, uv: vec2f) -> vec4f { return c + vec4f(u.by / 255.0, 0.0, 0.0, 0.0); }";
        plugin("redden", &header, code)
    });
    stage(&REDDEN, &[("by", levels)])
}

/// A generator whose red rises by one level a frame, through a persistent target.
fn counter() -> StageScene {
    static COUNTER: LazyLock<Arc<Program>> = LazyLock::new(|| {
        let code =
            "fn pixel(uv: vec2f) -> vec4f { return vec4f(sample(past, uv).r + 1.0 / 255.0, 0.0, 0.0, 1.0); }";
        plugin("counter", r#""PASSES": [{ "TARGET": "past", "PERSISTENT": true }]"#, code)
    });
    stage(&COUNTER, &[])
}

/// Sets each knob of a stage to its next travel, from 0 to 1.
fn turn_knobs(stage: &mut StageScene, travels: &mut impl Iterator<Item = f64>) {
    for (param, value) in stage.program.params.iter().zip(&mut stage.values) {
        for (part, travel) in (0..param.parts()).zip(&mut *travels) {
            *value = param.with_travel(*value, part, travel);
        }
    }
}
