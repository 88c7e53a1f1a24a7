//! The cloud and the grain against their definition in docs/picture.md.

use std::{cell::RefCell, collections::HashSet};

use proptest::{prelude::*, test_runner::TestRunner};

use crate::{scenes::*, *};

fn noise(x: f64, y: f64) -> f64 {
    let lattice = |i: f64, j: f64| ((12.9898 * i + 78.233 * j).sin() * 43758.5453).rem_euclid(1.0);
    let (i, j) = (x.floor(), y.floor());
    let [across, up] = [x - i, y - j].map(|f| f * f * (3.0 - 2.0 * f));
    let row = |j| lattice(i, j) * (1.0 - across) + lattice(i + 1.0, j) * across;
    (row(j) * (1.0 - up) + row(j + 1.0) * up).powi(2)
}

fn definition(mut x: f64, mut y: f64, t: f64) -> f64 {
    let octaves = [
        (0.5, 0.0, 2.02),
        (0.03125, 0.0, 2.01),
        (0.25, 0.0, 2.03),
        (0.125, 0.1 * t.sin() + 0.8 * t, 2.01),
        (0.0625, 0.3 * t.sin(), 2.04),
        (0.015625, 0.0, 1.0),
    ];
    let mut sum = 0.0;
    for (weight, offset, scale) in octaves {
        sum += weight * noise(x + offset, y + offset);
        (x, y) = (scale * (0.8 * x - 0.6 * y), scale * (0.6 * x + 0.8 * y));
    }
    sum / 0.96875
}

#[test]
fn the_cloud_follows_its_definition_for_two_minutes() {
    let cloud = stock("cloud");
    for options in [PLANNED, PLAIN] {
        let mut renderer = renderer(options);
        for (width, height, seconds) in [(640, 360, 0), (333, 777, 60), (64, 36, 120), (1, 1, 10)] {
            let mut scene = scene(Size::new(width, height), [layer([stage(&cloud, &[])])]);
            seek(&mut scene, seconds * 60);
            for (x, y, pixel) in draw(&mut renderer, &scene).enumerate_pixels().step_by(7) {
                let across = (f64::from(x) + 0.5) / f64::from(width);
                let up = 1.0 - (f64::from(y) + 0.5) / f64::from(height);
                let error = f64::from(pixel[0]) - 255.0 * definition(across, up, seconds as f64);
                assert!(error.abs() <= 1.0, "{error} levels off at {x},{y} of {width}x{height}");
                assert_eq!(pixel.0, [pixel[0], pixel[0], pixel[0], 255]);
            }
        }
    }
}

#[test]
fn no_phase_of_the_cloud_jumps_where_it_wraps() {
    let mut renderer = renderer(PLANNED);
    let mut scene = scene(SIZE, [layer([stage(&stock("cloud"), &[("warp", 1.0), ("octaves", 8.0)])])]);
    let start = draw(&mut renderer, &scene);
    let cloud = &mut scene.layers[0].chain[0];
    cloud.phases = cloud.program.phases.iter().map(|phase| [phase.period - 1e-4; 2]).collect();
    assert!(differences(&start, &draw(&mut renderer, &scene)).all(|levels| levels <= 1));
}

#[test]
fn the_reduced_cloud_stays_within_three_levels_of_the_full_one() {
    let cloud = stock("cloud");
    let renderers = RefCell::new([renderer(PLANNED), renderer(PLAIN)]);
    let size = Size::new(640, 360);
    let turned = |travels: Vec<f64>| {
        let mut cloud = stage(&cloud, &[]);
        turn_knobs(&mut cloud, &mut travels.into_iter());
        cloud
    };
    // The ends of the ranges are where the error is largest.
    let travel = prop_oneof![3 => 0.0..=1.0, 1 => Just(0.0), 1 => Just(1.0)];
    let settings = prop::collection::vec(travel, 32).prop_map(turned).prop_filter("drawn small", |stage| {
        3 * cloud.detail.as_ref().unwrap().size(size, &stage.values).pixels() < size.pixels()
    });
    let check = |(cloud, frame): (StageScene, u64)| {
        let [planned, plain] = &mut *renderers.borrow_mut();
        let mut scene = scene(size, [layer([cloud])]);
        seek(&mut scene, frame);
        let [small, full] = [draw(planned, &scene), draw(plain, &scene)];
        assert_eq!(planned.passes(), 2, "scaling up takes a second pass");
        let worst = common::largest_difference(&small, &full);
        assert!(worst <= 3, "{worst} levels with {:?}", scene.layers[0].chain[0].values);
        Ok(())
    };
    TestRunner::new(seeded(24)).run(&(settings, 0..100_000_u64).no_shrink(), check).unwrap();
}

#[test]
fn grain_is_a_linear_mix_with_grey_noise_that_is_new_on_every_frame() {
    let mut renderer = renderer(PLANNED);
    let grain = stage(&stock("grain"), &[("intensity", 1.0)]);
    let mut scene = scene(Size::new(128, 128), [layer([flat([200, 100, 0, 77]), grain])]);
    let first = draw(&mut renderer, &scene);
    assert_eq!(first.pixels().map(|pixel| pixel[0]).collect::<HashSet<_>>().len(), 256);
    assert!(first.pixels().all(|pixel| pixel.0 == [pixel[0], pixel[0], pixel[0], 77]));

    set(&mut scene.layers[0].chain[1], "intensity", 0.3.into());
    for (mixed, noise) in draw(&mut renderer, &scene).pixels().zip(first.pixels()) {
        assert!((f64::from(mixed[0]) - (0.7 * 200.0 + 0.3 * f64::from(noise[0]))).abs() <= 1.0);
    }

    set(&mut scene.layers[0].chain[1], "intensity", 1.0.into());
    seek(&mut scene, 1);
    let unchanged = differences(&first, &draw(&mut renderer, &scene)).filter(|levels| *levels == 0).count();
    assert!(unchanged < 128, "one pixel in 256 stays by chance, but {unchanged} did");
}

#[test]
fn grain_keeps_to_its_size_rate_and_colour() {
    let mut renderer = renderer(PLANNED);
    let values = [("intensity", 1.0), ("size", 4.0), ("rate", 20.0), ("color", 1.0)];
    let mut scene = scene(SIZE, [layer([flat([0, 0, 0, 255]), stage(&stock("grain"), &values)])]);
    let frames = [3, 5, 6].map(|frame| {
        seek(&mut scene, frame);
        draw(&mut renderer, &scene)
    });
    assert!(frames[0] == frames[1] && frames[1] != frames[2]);
    assert!(
        frames[0].enumerate_pixels().all(|(x, y, pixel)| pixel == frames[0].get_pixel(x / 4 * 4, y / 4 * 4))
    );
    assert!(frames[0].pixels().any(|pixel| pixel[0].abs_diff(pixel[2]) > 128));
}

#[test]
fn greyscale_tints_the_luma() {
    let mut greyscale = stage(&stock("greyscale"), &[]);
    set(&mut greyscale, "tint", Value::Color([1.0, 0.5, 0.0, 1.0]));
    let scene = scene(SIZE, [layer([flat([0, 255, 0, 200]), greyscale])]);
    assert_eq!(color(&draw(&mut renderer(PLANNED), &scene)), [182, 91, 0, 200]);
}
