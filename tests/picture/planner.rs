//! What the planner skips, keeps and joins, counted in passes and resources.

use virga::{param::Blend, render::LayerScene};

use crate::{scenes::*, *};

fn moving() -> StageScene {
    let code = "fn pixel(uv: vec2f) -> vec4f { return vec4f(uv, fract(u.TIME), 1.0); }";
    stage(&plugin("moving", r#""OPAQUE": true"#, code), &[])
}

fn screened(chain: impl Into<Vec<StageScene>>) -> LayerScene {
    LayerScene { blend: Blend::Screen, ..layer(chain) }
}

fn passes(options: Options, scene: &Scene) -> usize {
    let mut renderer = renderer(options);
    draw(&mut renderer, scene);
    renderer.passes()
}

#[test]
fn filters_blends_and_the_brightness_share_one_pass() {
    let layers = [(); 4].map(|()| screened([moving(), redden(1.0), redden(2.0), redden(3.0)]));
    let scene = Scene { brightness: 0.5, ..scene(SIZE, layers) };
    assert_eq!(passes(PLANNED, &scene), 4 + 1);
    assert_eq!(passes(PLAIN, &scene), 4 * 5 + 1);
}

#[test]
fn a_joined_pass_clamps_and_rounds_after_each_filter() {
    let chain = [flat([200, 0, 0, 255]), redden(100.0), redden(-100.0), redden(0.4), redden(0.4)];
    assert_eq!(color(&draw(&mut renderer(PLANNED), &scene(SIZE, [layer(chain)]))), [155, 0, 0, 255]);
}

#[test]
fn what_is_hidden_or_idle_is_not_drawn() {
    let covered = layer([moving()]);
    let cover = layer([moving(), moving(), redden(0.0)]);
    let muted = LayerScene { opacity: 0.0, ..layer([moving()]) };
    assert_eq!(passes(PLANNED, &scene(SIZE, [covered, cover, muted])), 1);
}

#[test]
fn a_hidden_layer_with_a_memory_runs_on() {
    let mut renderer = renderer(PLANNED);
    let mut scene = scene(SIZE, [LayerScene { opacity: 0.0, ..layer([counter()]) }]);
    (0..3).for_each(|_| assert_eq!(color(&draw(&mut renderer, &scene)), [0; 4]));
    scene.layers[0].opacity = 1.0;
    assert_eq!(color(&draw(&mut renderer, &scene)), [4, 0, 0, 255]);
}

#[test]
fn a_still_scene_is_drawn_once_and_again_after_a_change() {
    let mut renderer = renderer(PLANNED);
    let mut scene =
        scene(SIZE, [layer([flat([9, 0, 0, 255]), redden(1.0)]), screened([flat([0, 0, 9, 255])])]);
    let first = renderer.draw(&scene).revision;
    for frame in 1..20 {
        seek(&mut scene, frame);
        assert_eq!((renderer.draw(&scene).revision, renderer.passes()), (first, 0));
    }
    fill(&mut scene.layers[1].chain[0], [0, 5, 0, 255]);
    assert!(renderer.draw(&scene).revision > first);
    assert_eq!(color(&draw(&mut renderer, &scene)), [10, 5, 0, 255]);
}

#[test]
fn still_layers_under_a_moving_one_cost_nothing_however_many() {
    let mut renderer = renderer(PLANNED);
    let still = (0..30).map(|_| screened([flat([1, 0, 0, 255]), redden(1.0)]));
    let mut scene = scene(SIZE, still.chain([screened([moving()])]).collect::<Vec<_>>());
    for frame in 0..12 {
        seek(&mut scene, frame);
        draw(&mut renderer, &scene);
    }
    assert_eq!(renderer.passes(), 2);
}

#[test]
fn a_chain_too_long_for_one_pass_is_split() {
    let chain: Vec<_> = [flat([0, 0, 0, 255])].into_iter().chain((0..100).map(|_| redden(1.0))).collect();
    assert_eq!(color(&draw(&mut renderer(PLANNED), &scene(SIZE, [layer(chain)]))), [100, 0, 0, 255]);
}

#[test]
fn freeze_keeps_the_picture_under_brightness_and_blackout() {
    let mut renderer = renderer(PLANNED);
    let mut scene = scene(SIZE, [layer([flat([100, 50, 0, 128]), redden(100.0)])]);
    draw(&mut renderer, &scene);
    (scene.freeze, scene.layers) = (true, vec![layer([flat([255; 4])])]);
    for (brightness, expected) in [(0.5, [100, 25, 0, 128]), (0.0, [0, 0, 0, 255]), (1.0, [200, 50, 0, 128])]
    {
        scene.brightness = brightness;
        assert_eq!(color(&draw(&mut renderer, &scene)), expected);
    }
    scene.freeze = false;
    assert_eq!(color(&draw(&mut renderer, &scene)), [255; 4]);
}

#[test]
fn steady_frames_create_no_resource_even_under_modulation() {
    let mut renderer = renderer(PLANNED);
    renderer.set_previews(Some(2));
    let smoke = layer([stage(&stock("cloud"), &[]), stage(&stock("grain"), &[("intensity", 0.3)])]);
    let mut scene = scene(Size::new(640, 360), [smoke, screened([counter()])]);
    let mut created = Vec::new();
    for frame in 0..24 {
        seek(&mut scene, frame);
        set(&mut scene.layers[0].chain[0], "scale", (0.25 + frame as f64 / 40.0).into());
        renderer.draw(&scene);
        created.push(renderer.gpu().resources_created());
    }
    assert!(created[0] > 0 && created[4] == created[23], "{created:?}");
}

#[test]
fn what_a_layer_held_is_freed_when_it_leaves() {
    let mut renderer = renderer(PLANNED);
    let mut scene = scene(SIZE, [layer([moving(), redden(1.0)])]);
    draw(&mut renderer, &scene);
    let before = renderer.texture_bytes();
    scene.layers.push(screened([counter()]));
    draw(&mut renderer, &scene);
    assert_eq!(renderer.texture_bytes(), before + 2 * 4 * SIZE.pixels());
    scene.layers.pop();
    draw(&mut renderer, &scene);
    assert_eq!(renderer.texture_bytes(), before);
}

#[test]
fn previews_show_hidden_layers_and_the_next_look_only_when_asked() {
    let mut renderer = renderer(PLANNED);
    let layers = [layer([flat([1, 2, 3, 255])]), layer([flat([4, 5, 6, 255]), redden(10.0)])];
    let mut scene = scene(Size::new(500, 500), layers);
    scene.preview = Some(vec![layer([flat([7, 8, 9, 255])])]);
    let previews = |renderer: &Renderer| {
        let [under, over] = [0, 1].map(|index| renderer.layer_preview(scene.layers[index].key));
        [under, over, renderer.look_preview()].map(|preview| {
            preview.map(|picture| (picture.size(), color(&readback::read(renderer.gpu(), &picture))))
        })
    };
    renderer.set_previews(Some(3));
    assert_eq!(color(&draw(&mut renderer, &scene)), [14, 5, 6, 255]);
    let expected = [[1, 2, 3, 255], [14, 5, 6, 255], [7, 8, 9, 255]];
    assert_eq!(previews(&renderer), expected.map(|color| Some((Size::new(216, 216), color))));
    renderer.set_previews(None);
    draw(&mut renderer, &scene);
    assert_eq!(previews(&renderer), [None; 3]);
}
