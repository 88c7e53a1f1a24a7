//! The blend modes against the formulas of W3C Compositing and Blending Level 1, in f64.

use image::Rgba;
use virga::{
    gpu::Picture,
    param::Blend,
    render::{Image, LayerScene},
};

use crate::{scenes::*, *};

type Rgb = [f64; 3];

fn separable(mode: Blend, b: f64, s: f64) -> f64 {
    match mode {
        Blend::Add => (b + s).min(1.0),
        Blend::Multiply => b * s,
        Blend::Screen => 1.0 - (1.0 - b) * (1.0 - s),
        Blend::Overlay => separable(Blend::HardLight, s, b),
        Blend::Darken => b.min(s),
        Blend::Lighten => b.max(s),
        Blend::ColorDodge if b == 0.0 => 0.0,
        Blend::ColorDodge => (b / (1.0 - s)).min(1.0),
        Blend::ColorBurn if b == 1.0 => 1.0,
        Blend::ColorBurn => 1.0 - ((1.0 - b) / s).min(1.0),
        Blend::HardLight if s <= 0.5 => b * 2.0 * s,
        Blend::HardLight => separable(Blend::Screen, b, 2.0 * s - 1.0),
        Blend::SoftLight if s <= 0.5 => b - (1.0 - 2.0 * s) * b * (1.0 - b),
        Blend::SoftLight if b <= 0.25 => b + (2.0 * s - 1.0) * (((16.0 * b - 12.0) * b + 4.0) * b - b),
        Blend::SoftLight => b + (2.0 * s - 1.0) * (b.sqrt() - b),
        Blend::Difference => (b - s).abs(),
        Blend::Exclusion => b + s - 2.0 * b * s,
        _ => s,
    }
}

fn lum([r, g, b]: Rgb) -> f64 {
    0.3 * r + 0.59 * g + 0.11 * b
}

fn ends([r, g, b]: Rgb) -> (f64, f64) {
    (r.min(g).min(b), r.max(g).max(b))
}

fn set_lum(color: Rgb, l: f64) -> Rgb {
    let moved = color.map(|part| part + l - lum(color));
    let (least, most) = ends(moved);
    let lifted = moved.map(|part| if least < -1e-9 { l + (part - l) * l / (l - least) } else { part });
    lifted.map(|part| if most > 1.0 + 1e-9 { l + (part - l) * (1.0 - l) / (most - l) } else { part })
}

fn set_sat(color: Rgb, like: Rgb) -> Rgb {
    let ((least, most), (low, high)) = (ends(color), ends(like));
    color.map(|part| if most > least { (part - least) * (high - low) / (most - least) } else { 0.0 })
}

/// In levels, with straight alpha.
fn expected(mode: Blend, backdrop: &Rgba<u8>, source: &Rgba<u8>, opacity: f64) -> [f64; 4] {
    let [(b, back), (s, own)] = [backdrop, source].map(|pixel| {
        let [r, g, b, a] = pixel.0.map(|level| f64::from(level) / 255.0);
        ([r, g, b], a)
    });
    let blended = match mode {
        Blend::Hue => set_lum(set_sat(s, b), lum(b)),
        Blend::Saturation => set_lum(set_sat(b, s), lum(b)),
        Blend::Color => set_lum(s, lum(b)),
        Blend::Luminosity => set_lum(b, lum(s)),
        _ => [0, 1, 2].map(|n| separable(mode, b[n], s[n])),
    };
    let cover = own * opacity;
    let alpha = cover + back * (1.0 - cover);
    let part =
        |n: usize| cover * (1.0 - back) * s[n] + cover * back * blended[n] + (1.0 - cover) * back * b[n];
    [part(0) / alpha, part(1) / alpha, part(2) / alpha, alpha].map(|part| 255.0 * part)
}

/// A layer of random pixels, half of whose channels lie at the edges of the formulas' cases.
fn speckled(renderer: &Renderer, seed: u64) -> (LayerScene, RgbaImage) {
    use rand::{Rng, SeedableRng};
    let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
    let mut level = |_| {
        if random.r#gen() {
            random.r#gen()
        } else {
            [0, 0, 1, 127, 128, 254, 255, 255][random.gen_range(0..8)]
        }
    };
    let mut picture = Picture::new(renderer.gpu(), SIZE, Picture::FORMAT);
    picture.write(renderer.gpu(), &(0..4 * SIZE.pixels()).map(&mut level).collect::<Vec<u8>>());
    let image = readback::read(renderer.gpu(), &picture);
    let header = r#""INPUTS": [{ "NAME": "shown", "TYPE": "image" }]"#;
    let code = "fn pixel(uv: vec2f) -> vec4f { return textureLoad(shown, vec2i(uv * u.shown_size), 0); }";
    let mut show = stage(&plugin("show", header, code), &[]);
    show.images[0] = Image::Picture(picture);
    (layer([show]), image)
}

#[test]
fn every_blend_mode_is_right_to_one_level_with_alpha() {
    // Live, a mode that has just been picked is drawn by the shader that holds them all.
    for options in [PLANNED, LIVE] {
        let mut renderer = renderer(options);
        let [(under, backdrop), (over, source)] = [1, 2].map(|seed| speckled(&renderer, seed));
        let mut scene = scene(SIZE, [under, over]);
        live::prepare(&mut renderer, &scene);
        for (mode, opacity) in Blend::ALL.into_iter().flat_map(|mode| [(mode, 1.0), (mode, 0.6)]) {
            (scene.layers[1].blend, scene.layers[1].opacity) = (mode, opacity);
            let drawn = draw(&mut renderer, &scene);
            for ((drawn, backdrop), source) in drawn.pixels().zip(backdrop.pixels()).zip(source.pixels()) {
                let expected = expected(mode, backdrop, source, opacity);
                let parts = if expected[3] == 0.0 { 3..4 } else { 0..4 };
                let is_right =
                    parts.into_iter().all(|part| (f64::from(drawn[part]) - expected[part]).abs() <= 1.0);
                assert!(is_right, "{mode:?} of {source:?} on {backdrop:?} gave {drawn:?}, not {expected:?}");
            }
        }
    }
}
