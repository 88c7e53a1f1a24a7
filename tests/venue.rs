//! The venue pass, pixel by pixel.

mod common;

use std::sync::{Arc, LazyLock};

use image::{Rgba, RgbaImage, imageops};
use proptest::prelude::*;
use virga::{
    gpu::{
        Gpu, Picture,
        draw::{CLEAR, begin_pass},
        readback,
    },
    param::Size,
    render::venue::{Area, Crop, Draw, Pipelines, Placement, Venue, Viewer},
};

const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);
const WHITE: Rgba<u8> = Rgba([255; 4]);

static DEVICE: LazyLock<(Gpu, Arc<Pipelines>)> = LazyLock::new(|| {
    let gpu = Gpu::headless().unwrap();
    let pipelines = Pipelines::new(&gpu, Picture::FORMAT).unwrap();
    (gpu, pipelines)
});

fn upload(image: &RgbaImage) -> Picture {
    let mut picture = Picture::new(&DEVICE.0, Size::new(image.width(), image.height()), Picture::FORMAT);
    picture.write(&DEVICE.0, &imageops::flip_vertical(image));
    picture
}

/// What a window would show, top row first.
fn window(size: Size, draw: &Draw) -> RgbaImage {
    let gpu = &DEVICE.0;
    let target = Picture::new(gpu, size, Picture::FORMAT);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    draw.record(&mut begin_pass(&mut encoder, &target.view, CLEAR));
    gpu.queue().submit([encoder.finish()]);
    // A window, unlike a picture, holds its top row first.
    imageops::flip_vertical(&readback::read(gpu, &target))
}

fn project(canvas: &RgbaImage, venue: Venue, width: u32, height: u32) -> RgbaImage {
    let size = Size::new(width, height);
    window(size, &Viewer::new(&DEVICE.1).project(&upload(canvas), &venue, size).unwrap())
}

/// No two neighbours are alike, so any blur or shift shows.
fn speckles(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        Rgba([(x * 97 + y * 31) as u8, (x + y * 113) as u8, (x * y) as u8, 255])
    })
}

fn on_black(image: &RgbaImage, width: u32, height: u32, [x, y]: [i32; 2]) -> RgbaImage {
    let mut display = RgbaImage::from_pixel(width, height, BLACK);
    imageops::replace(&mut display, image, x.into(), y.into());
    display
}

#[test]
fn the_defaults_show_the_canvas_byte_for_byte() {
    let canvas = speckles(1921, 67);
    assert!(project(&canvas, Venue::default(), 1921, 67) == canvas);
}

#[test]
fn a_monitor_of_the_pictures_size_shows_it_byte_for_byte() {
    let picture = speckles(40, 30);
    let area = Area { origin: [7.0, 5.0], size: [40.0, 30.0] };
    let draw = Viewer::new(&DEVICE.1).monitor(&upload(&picture), area).unwrap();
    assert!(window(Size::new(64, 48), &draw) == on_black(&picture, 64, 48, [7, 5]));
}

#[test]
fn straight_alpha_is_shown_over_black() {
    let canvas = RgbaImage::from_pixel(4, 4, Rgba([200, 100, 255, 51]));
    assert_eq!(project(&canvas, Venue::default(), 4, 4)[(1, 1)], Rgba([40, 20, 51, 255]));
}

#[test]
fn fit_leaves_bars_and_fill_loses_the_sides() {
    let shown = project(&RgbaImage::from_pixel(32, 16, WHITE), Venue::default(), 64, 64);
    assert!(shown == on_black(&RgbaImage::from_pixel(64, 32, WHITE), 64, 64, [0, 16]));

    let canvas = speckles(64, 32);
    let shown = project(&canvas, Venue { placement: Placement::Fill, ..Venue::default() }, 32, 32);
    assert!(shown == imageops::crop_imm(&canvas, 16, 0, 32, 32).to_image());
}

#[test]
fn a_corner_pin_keeps_perspective() {
    // Four quarters, which meet at the picture's centre.
    let quarter = |x: u32, y: u32| Rgba([255 * u8::from(x >= 64), 255 * u8::from(y >= 64), 255, 255]);
    let corners = [[0.25, 0.0], [0.75, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let shown =
        project(&RgbaImage::from_fn(128, 128, quarter), Venue { corners, ..Venue::default() }, 120, 120);
    // The centre lies where the diagonals cross: a third of the way down. Stretching would put it at half.
    assert_eq!([shown[(57, 38)], shown[(62, 38)]], [quarter(0, 0), quarter(64, 0)]);
    assert_eq!([shown[(57, 41)], shown[(62, 41)]], [quarter(0, 64), quarter(64, 64)]);
    assert_eq!([shown[(27, 1)], shown[(92, 1)]], [BLACK; 2]);
    assert_eq!([shown[(32, 1)], shown[(2, 118)]], [quarter(0, 0), quarter(0, 64)]);
}

#[test]
fn corners_that_cross_leave_the_picture_whole() {
    let canvas = speckles(16, 16);
    for corners in [[[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]], [[0.5; 2]; 4], [[f32::NAN; 2]; 4]] {
        assert!(project(&canvas, Venue { corners, ..Venue::default() }, 16, 16) == canvas);
    }
}

#[test]
fn levels_follow_their_formula() {
    let ramp = RgbaImage::from_fn(256, 1, |x, _| Rgba([x as u8, x as u8, x as u8, 255]));
    for (black_level, gamma, brightness_cap) in
        [(0.1, 1.0, 1.0), (-0.1, 1.0, 1.0), (0.0, 2.0, 1.0), (0.05, 0.8, 0.6)]
    {
        let shown = project(&ramp, Venue { black_level, gamma, brightness_cap, ..Venue::default() }, 256, 1);
        for (x, _, pixel) in shown.enumerate_pixels() {
            let lifted = black_level + (1.0 - black_level) * (x as f32 / 255.0).powf(1.0 / gamma);
            let expected = lifted.max(0.0) * brightness_cap * 255.0;
            assert!((f32::from(pixel[0]) - expected).abs() < 0.6, "{x} became {pixel:?}, not {expected}");
        }
    }
}

#[test]
fn the_test_card_replaces_the_canvas_and_follows_the_flips() {
    let card = |canvas: &RgbaImage, mirror| {
        project(canvas, Venue { test_card: true, mirror, ..Venue::default() }, 320, 180)
    };
    let (canvas, orange) = (speckles(320, 180), |pixel: Rgba<u8>| pixel[0] == 255 && pixel[2] == 0);
    let shown = card(&canvas, false);
    assert!(shown == card(&RgbaImage::new(320, 180), false));
    assert_eq!([shown[(0, 50)], shown[(319, 50)], shown[(50, 0)], shown[(50, 179)]], [WHITE; 4]);
    assert!(orange(shown[(5, 5)]) && !orange(shown[(314, 5)]));
    assert!(orange(card(&canvas, true)[(314, 5)]));
}

proptest! {
    #![proptest_config(common::seeded(48))]

    #[test]
    fn pixel_for_pixel_never_blurs(
        position in [-20..60, -20..40], cuts in [0..15u32, 0..15, 0..10, 0..10], mirror: bool, upside_down: bool,
    ) {
        let canvas = speckles(40, 25);
        let [left, right, top, bottom] = cuts;
        let mut expected = imageops::crop_imm(&canvas, left, top, 40 - left - right, 25 - top - bottom).to_image();
        if mirror {
            imageops::flip_horizontal_in_place(&mut expected);
        }
        if upside_down {
            imageops::flip_vertical_in_place(&mut expected);
        }
        let [left, right, top, bottom] = cuts.map(|cut| cut as f32);
        let crop = Crop { left: left / 40.0, right: right / 40.0, top: top / 25.0, bottom: bottom / 25.0 };
        let venue = Venue { placement: Placement::Pixels, position, crop, mirror, upside_down, ..Venue::default() };
        prop_assert!(project(&canvas, venue, 64, 48) == on_black(&expected, 64, 48, position));
    }
}
