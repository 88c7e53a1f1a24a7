//! The media plugin, through the real program.

use image::{Rgba, RgbaImage};
use serde_json::json;
use virga::{
    engine::Offline,
    gpu::readback,
    library::{plugins::Plugins, source},
    param::Size,
    render::Options,
    show::Show,
    time::Timeline,
};

use crate::{
    common::{Home, picture},
    rig::{GPU, H264, encode, number, numbered},
};

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/media.wgsl");

fn render(home: &Home, file: &str, options: &str) -> RgbaImage {
    let image = format!("picture={file}");
    home.render(&[vec![PLUGIN, "--image", &image], options.split_whitespace().collect()].concat())
}

#[test]
fn a_picture_fits_fills_or_stretches() {
    let home = Home::new();
    // Four rows of 4, told apart by their red.
    let image = RgbaImage::from_fn(16, 16, |x, y| Rgba([y as u8 / 4 * 80, x as u8 * 16, 77, 255]));
    image.save(home.path("a.png")).unwrap();
    let fit = render(&home, "a.png", "--size 33x16");
    assert!(image::imageops::crop_imm(&fit, 8, 0, 16, 16).to_image() == image);
    assert_eq!([7, 24].map(|x| fit.get_pixel(x, 8)[3]), [0, 0]);
    for (mode, reds) in [(1, [80, 160]), (2, [0, 240])] {
        let shown = render(&home, "a.png", &format!("--size 32x16 --set fit={mode}"));
        assert!(shown.pixels().all(|pixel| pixel[3] == 255));
        assert_eq!([1, 14].map(|y| shown.get_pixel(0, y)[0]), reds, "mode {mode}");
    }
}

#[test]
fn fine_detail_is_averaged_when_a_picture_shrinks() {
    let home = Home::new();
    let lines = RgbaImage::from_fn(128, 128, |x, _| Rgba(if x % 8 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    lines.save(home.path("a.png")).unwrap();
    assert!(render(&home, "a.png", "--size 16x16").pixels().all(|pixel| pixel[0].abs_diff(32) <= 1));
}

#[test]
fn speed_in_out_and_beats_steer_a_clip() {
    let home = Home::new();
    encode(home.path("a.mp4"), "10", H264, &numbered(20));
    for (options, expected) in [
        ("--start 1.8", [18, 19, 0, 1, 2, 3, 4]),
        ("--set speed=-2", [0, 18, 16, 14, 12, 10, 8]),
        ("--set in=0.5 --set out=0.65", [10, 11, 12, 10, 11, 12, 10]),
        // A beat is half a second at 120 BPM.
        ("--set beats=1", [0, 1, 2, 3, 4, 0, 1]),
    ] {
        let command = "--image picture=a.mp4 --size 96x32 --fps 10 --frames 7 --no-flash-limit";
        let command = format!("{command} -o %d.png --overwrite {options}");
        home.run(&[vec!["render", PLUGIN], command.split_whitespace().collect()].concat());
        let shown: Vec<_> =
            (0..7).map(|frame| number(&picture(&home.path(&format!("{frame}.png"))))).collect();
        assert_eq!(shown, expected, "{options}");
    }
}

#[test]
fn a_render_fails_on_a_missing_file() {
    let error = Home::new().refuse(&["render", PLUGIN, "--image", "picture=gone.mov", "-o", "a.png"]);
    assert!(error.contains("gone.mov"), "{error}");
}

#[test]
fn a_clip_of_the_canvas_size_takes_no_pass_and_hides_what_lies_under_it() {
    let home = Home::new();
    let clip = encode(home.path("a.mp4"), "10", H264, &numbered(20));
    let look = json!({ "version": 1, "layers": [
        { "chain": [{ "plugin": "cloud" }] },
        { "chain": [{ "plugin": "media", "images": { "picture": { "file": clip } } }] },
    ]});
    std::fs::write(home.path("a.json"), look.to_string()).unwrap();
    let library = Plugins::default();
    let show =
        source::open_path(&home.path("a.json"), &library).unwrap().content.into_show(&library).unwrap();
    let draw = |plain: bool, canvas: Size| {
        let show = Show { canvas, ..show.clone() };
        let (options, timeline) =
            (Options { plain, ..Options::default() }, Timeline { start: 0.7, fps: 10.0 });
        let mut offline =
            Offline::new(GPU.clone(), show, Plugins::default(), options, timeline, None).unwrap();
        (readback::read(&GPU, &offline.frame(0).unwrap()), offline.engine.renderer.passes())
    };
    let (planned, passes) = draw(false, Size::new(96, 32));
    assert_eq!((number(&planned), passes), (7, 0));
    assert!(planned == draw(true, Size::new(96, 32)).0);
    assert_eq!(draw(false, Size::new(96, 64)).1, 3);
}
