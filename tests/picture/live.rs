//! Live, the renderer never waits for a compiler, and can shed load.

use std::task::Poll;

use virga::{param::Blend, render::LayerScene};

use crate::{common::wait_until, scenes::*, *};

pub fn prepare(renderer: &mut Renderer, scene: &Scene) {
    for stage in scene.layers.iter().flat_map(|layer| &layer.chain) {
        wait_until("a pipeline", || renderer.prepare(&stage.program) == Poll::Ready(Ok(())));
    }
}

#[test]
fn separate_passes_draw_the_same_picture_until_the_joined_one_is_built() {
    let mut renderer = renderer(LIVE);
    let over = LayerScene {
        blend: Blend::Multiply,
        ..layer([flat([100, 255, 51, 255]), redden(2.0), redden(51.0)])
    };
    let under = LayerScene { opacity: 0.5, ..layer([flat([90, 40, 200, 255]), redden(10.0)]) };
    let mut scene = scene(SIZE, [layer([flat([100, 40, 200, 255])]), under, over]);
    scene.layers[0].opacity = 0.999;
    assert_eq!(renderer.prepare(&scene.layers[0].chain[0].program), Poll::Pending);
    prepare(&mut renderer, &scene);
    let mut passes = Vec::new();
    wait_until("the joined pass", || {
        // A change too small to see keeps the frame from being reused.
        scene.layers[0].opacity += 1e-7;
        scene.layers[1].chain[1].values[0] = (10.0 + 1e-5 * passes.len() as f64).into();
        scene.layers[2].chain[1].values[0] = (2.0 + 1e-5 * passes.len() as f64).into();
        assert_eq!(color(&draw(&mut renderer, &scene)), [60, 40, 40, 255]);
        passes.push(renderer.passes());
        renderer.passes() == 1
    });
    assert_eq!(passes[0], 3 + 3 + 3, "a pass for each source, filter and blend");
}

#[test]
fn shedding_lowers_the_heaviest_stage_and_restoring_brings_it_back() {
    // The heavy stage has the shorter code, so only timing it on the GPU can tell.
    let heavy = "fn pixel(uv: vec2f) -> vec4f {
        var x = uv.x + u.TIME;
        for (var n = 0; n < 2000; n++) { x = sin(x) + 1.0; }
        return vec4f(u.RENDERSIZE / 255.0, x, 1.0);
    }";
    let light =
        format!("fn pixel(uv: vec2f) -> vec4f {{ return vec4f(min(0.0, u.TIME{})); }}", " + uv.x".repeat(60));
    let chains = [("heavy", heavy), ("light", &light)]
        .map(|(name, code)| layer([stage(&plugin(name, "", code), &[])]));
    let (mut renderer, mut scene) = (renderer(LIVE), scene(Size::new(128, 64), chains));
    prepare(&mut renderer, &scene);
    let mut frames = 0..;
    let mut next = |renderer: &mut Renderer| {
        seek(&mut scene, frames.next().unwrap());
        color(&draw(renderer, &scene))
    };
    wait_until("a reading", || {
        assert_eq!(next(&mut renderer), [128, 64, 255, 255]);
        let heaviest = renderer.shed();
        renderer.restore();
        heaviest.as_deref() == Some("heavy")
    });
    (0..16).for_each(|_| _ = next(&mut renderer));
    assert_eq!(renderer.shed().as_deref(), Some("heavy"));
    assert_eq!(next(&mut renderer), [91, 46, 255, 255]);
    assert_eq!([renderer.restore(), renderer.restore()], [Some("heavy".into()), None]);
    assert_eq!(next(&mut renderer), [128, 64, 255, 255]);
}

#[test]
fn offline_rendering_never_sheds() {
    let mut renderer = renderer(PLANNED);
    draw(&mut renderer, &scene(SIZE, [layer([counter()])]));
    assert_eq!(renderer.shed(), None);
}

#[test]
fn the_flash_limiter_can_be_switched_on_and_off_between_frames() {
    let (mut renderer, mut scene) = (renderer(LIVE), scene(SIZE, [layer([flat([255; 4])])]));
    prepare(&mut renderer, &scene);
    let mut frames = 0..;
    for limited in [false, true, false] {
        renderer.set_flash_limit(limited);
        let mut shown = Vec::new();
        for frame in frames.by_ref().take(60) {
            seek(&mut scene, frame);
            fill(&mut scene.layers[0].chain[0], if frame / 3 % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
            shown.push(color(&draw(&mut renderer, &scene)));
        }
        let changes = shown.windows(2).filter(|pair| pair[0] != pair[1]).count();
        assert!(if limited { changes <= 7 } else { changes == 19 }, "{changes} changes in a second");
        assert_eq!(renderer.is_limiting(), limited);
    }
}

#[test]
fn a_new_layer_shows_nothing_until_its_filters_are_built() {
    let mut renderer = renderer(LIVE);
    let mut scene = scene(SIZE, [layer([flat([255; 4])])]);
    prepare(&mut renderer, &scene);
    scene.layers[0].chain.push(redden(-200.0));
    assert_eq!(color(&draw(&mut renderer, &scene)), [0; 4]);
    wait_until("the filter", || color(&draw(&mut renderer, &scene)) != [0; 4]);
    assert_eq!(color(&draw(&mut renderer, &scene)), [55, 255, 255, 255]);
}
