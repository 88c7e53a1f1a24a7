//! A failure costs one stage, and is named once.

use std::task::Poll;

use virga::{gpu::pipeline, notice::Level, param::Blend, render::LayerScene};

use crate::{scenes::*, *};

/// A filter that halves the picture, and has a float target whose sides are a parameter.
fn dimmer(side: f64) -> StageScene {
    let header = format!(
        r#""INPUTS": [{INPUT_IMAGE}, {{ "NAME": "side", "TYPE": "float", "MIN": 1, "MAX": 1e6, "DEFAULT": 1 }}],
        "PASSES": [{{ "TARGET": "big", "FLOAT": true, "WIDTH": "$side", "HEIGHT": "$side" }}, {{}}]"#
    );
    let code = "fn pixel(uv: vec2f) -> vec4f { return sample(inputImage, uv) * vec4f(0.5, 0.5, 0.5, 1.0); }";
    stage(&plugin("dimmer", &header, code), &[("side", side)])
}

fn the_error(renderer: &mut Renderer) -> String {
    let [notice] = &renderer.take_notices()[..] else { panic!("there is not just one notice") };
    assert_eq!(notice.level, Level::Error);
    notice.text.clone()
}

#[test]
fn a_stage_that_fails_on_air_holds_its_layer_while_the_others_go_on() {
    let mut renderer = renderer(PLANNED);
    let held =
        LayerScene { blend: Blend::Add, ..layer([flat([0, 200, 0, 255]), dimmer(1.0), redden(100.0)]) };
    let mut scene = scene(SIZE, [layer([counter()]), held]);
    assert_eq!(color(&draw(&mut renderer, &scene)), [101, 100, 0, 255]);

    fill(&mut scene.layers[1].chain[0], [0, 0, 80, 255]);
    set(&mut scene.layers[1].chain[1], "side", 100_000.0.into());
    assert_eq!(color(&draw_anyway(&mut renderer, &scene)), [102, 100, 0, 255]);
    let error = the_error(&mut renderer);
    assert!(error.contains("dimmer") && error.contains("100000x100000"), "{error}");
    assert_eq!(color(&draw(&mut renderer, &scene)), [103, 100, 0, 255]);

    set(&mut scene.layers[1].chain[1], "side", 2.0.into());
    assert_eq!(color(&draw(&mut renderer, &scene)), [104, 0, 40, 255]);
}

#[test]
fn a_master_filter_that_fails_holds_the_whole_picture() {
    let mut renderer = renderer(PLANNED);
    let mut scene = Scene { master: vec![dimmer(1.0)], ..scene(SIZE, [layer([flat([200, 200, 200, 255])])]) };
    draw(&mut renderer, &scene);
    set(&mut scene.master[0], "side", 100_000.0.into());
    assert_eq!(color(&draw_anyway(&mut renderer, &scene)), [100, 100, 100, 255]);
}

#[test]
fn a_filter_that_never_worked_is_left_out_and_its_layer_keeps_moving() {
    let mut renderer = renderer(PLANNED);
    let mut scene = scene(SIZE, [layer([counter()])]);
    draw(&mut renderer, &scene);
    scene.layers[0].chain.push(dimmer(16_000.0));
    assert_eq!([(); 2].map(|()| color(&draw_anyway(&mut renderer, &scene))[0]), [2, 3]);
    let error = the_error(&mut renderer);
    assert!(error.contains("MiB of GPU memory"), "{error}");
}

#[test]
fn a_pipeline_that_the_device_refuses_is_an_error_and_no_panic() {
    let mut renderer = renderer(PLANNED);
    // The loader cannot know what a device takes, so this stands in for a shader that only it refuses.
    let source = flat([0; 4]).program.source.clone();
    let mut refused = Program::load(source).unwrap();
    let code = "@fragment fn main(@location(3) unfed: vec4f) -> @location(0) vec4f { return unfed; }";
    refused.passes[0].fragment = naga::front::wgsl::parse_str(code).unwrap();
    let refused = Arc::new(refused);
    assert!(matches!(renderer.prepare(&refused), Poll::Ready(Err(_))));

    let scene = scene(SIZE, [layer([counter()]), layer([stage(&refused, &[])])]);
    assert_eq!(color(&draw_anyway(&mut renderer, &scene)), [1, 0, 0, 255]);
    assert!(the_error(&mut renderer).starts_with("flat cannot be drawn"));
}

#[test]
fn a_canvas_past_the_devices_limit_is_refused_and_the_last_frame_stays() {
    let mut renderer = renderer(PLANNED);
    let mut scene = scene(SIZE, [layer([flat([9; 4])])]);
    draw(&mut renderer, &scene);
    scene.size.width = 100_000;
    assert_eq!([(); 2].map(|()| color(&draw_anyway(&mut renderer, &scene))), [[9; 4]; 2]);
    assert!(the_error(&mut renderer).contains("100000x36"));
}

#[test]
fn an_error_reaches_the_thread_that_caused_it() {
    let gpu = Gpu::headless().unwrap();
    let elsewhere =
        || std::thread::scope(|scope| scope.spawn(|| pipeline::shader(&gpu, "fn (").is_err()).join());
    assert!(gpu.catch(elsewhere).is_ok_and(|was_refused| was_refused.unwrap()));
    assert_eq!(gpu.take_stray_error(), None);
    Gpu::buffer(&gpu, 4, wgpu::BufferUsages::empty());
    assert!(gpu.take_stray_error().is_some());
}
