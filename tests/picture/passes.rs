//! Targets, feedback, and the pictures that a stage can be fed.

use virga::render::{Image, LayerScene, Transition};

use crate::{scenes::*, *};

fn red(renderer: &mut Renderer, scene: &Scene) -> u8 {
    color(&draw(renderer, scene))[0]
}

#[test]
fn a_persistent_target_survives_frames_and_resizes_until_it_is_reset() {
    let mut renderer = renderer(PLANNED);
    let mut scene = scene(SIZE, [layer([counter()])]);
    assert_eq!([(); 3].map(|()| red(&mut renderer, &scene)), [1, 2, 3]);
    scene.size = Size::new(20, 50);
    assert_eq!([(); 2].map(|()| red(&mut renderer, &scene)), [4, 5]);
    scene.layers[0].chain[0].paused = true;
    assert_eq!([(); 2].map(|()| red(&mut renderer, &scene)), [6, 6]);
    scene.layers[0].chain[0].reset = true;
    assert_eq!(red(&mut renderer, &scene), 1);
}

#[test]
fn a_float_target_keeps_values_beyond_one_at_its_own_size() {
    let header = r#""PASSES": [{ "TARGET": "small", "FLOAT": true, "WIDTH": "$WIDTH / 4" }, {}]"#;
    let code = "fn pixel(uv: vec2f) -> vec4f {
        if u.PASSINDEX == 0 { return vec4f(u.RENDERSIZE, u.small_size.x, 255.0); }
        return sample(small, uv) / 255.0;
    }";
    let scene = scene(SIZE, [layer([stage(&plugin("float", header, code), &[])])]);
    assert_eq!(color(&draw(&mut renderer(PLANNED), &scene)), [16, 36, 16, 255]);
}

fn reading(other: &LayerScene) -> StageScene {
    let header = r#""INPUTS": [{ "NAME": "other", "TYPE": "image" }]"#;
    let code = "fn pixel(uv: vec2f) -> vec4f { return vec4f(sample(other, uv).rgb, 1.0); }";
    StageScene { images: vec![Image::Layer(other.key)], ..stage(&plugin("reading", header, code), &[]) }
}

#[test]
fn a_muted_layer_feeds_another_in_the_same_frame() {
    let source = LayerScene { opacity: 0.0, ..layer([flat([30, 0, 0, 255]), redden(3.0)]) };
    assert_eq!(red(&mut renderer(PLANNED), &scene(SIZE, [layer([reading(&source)]), source])), 33);
}

#[test]
fn layers_that_feed_each_other_see_the_frame_before() {
    let (mut under, mut over) = (layer([]), layer([]));
    under.chain = vec![reading(&over), redden(1.0)];
    over.chain = vec![reading(&under), redden(10.0)];
    let (mut renderer, scene) = (renderer(PLANNED), scene(SIZE, [under, over]));
    assert_eq!([(); 4].map(|()| red(&mut renderer, &scene)), [10, 11, 21, 22]);
}

#[test]
fn a_transition_can_leave_another_and_lies_under_overlays_and_master() {
    let leaving = |red, earlier| Transition {
        from: vec![layer([flat([red, 0, 0, 255])])],
        earlier,
        stage: stage(&stock("crossfade"), &[("progress", 0.25)]),
    };
    let mut scene = scene(SIZE, [layer([flat([0, 0, 0, 255])])]);
    scene.transition = Some(leaving(80, Some(Box::new(leaving(240, None)))));
    scene.overlays = vec![layer([flat([0, 0, 0, 51])])];
    scene.master = vec![redden(5.0)];
    assert_eq!(red(&mut renderer(PLANNED), &scene), 125, "((240 × ¾ + 80 × ¼) × ¾) × ⅘ + 5");
}

#[test]
fn a_discarded_pixel_is_transparent_and_keeps_nothing_of_the_frame_before() {
    let code = "fn pixel(uv: vec2f) -> vec4f { if u.FRAMEINDEX > 0 { discard; } return vec4f(1.0); }";
    let (mut renderer, mut scene) =
        (renderer(PLANNED), scene(SIZE, [layer([stage(&plugin("once", "", code), &[])])]));
    assert_eq!(red(&mut renderer, &scene), 255);
    seek(&mut scene, 1);
    assert_eq!(color(&draw(&mut renderer, &scene)), [0; 4]);
}

#[test]
fn the_sound_arrives_as_a_wave_and_a_spectrum() {
    let header = r#""INPUTS": [{ "NAME": "wave", "TYPE": "audio" }, { "NAME": "bins", "TYPE": "audioFFT", "MAX": 2 }]"#;
    let code = "fn pixel(uv: vec2f) -> vec4f {
        return vec4f(sample(wave, uv).r, sample(bins, vec2f(0.0)).r, sample(bins, vec2f(1.0)).r, 1.0);
    }";
    let (mut renderer, mut scene) =
        (renderer(PLANNED), scene(SIZE, [layer([stage(&plugin("sound", header, code), &[])])]));
    assert_eq!(color(&draw(&mut renderer, &scene)), [128, 0, 0, 255]);
    scene.sound.waveform.fill(-28);
    scene.sound.spectrum[..32].fill(200);
    assert_eq!(color(&draw(&mut renderer, &scene)), [100, 200, 0, 255]);
}
