//! Each codec's colour, alpha, size and tags.

use rand::{Rng, SeedableRng};
use tempfile::tempdir;
use virga::{
    param::Size,
    record::{self, Codec, Recorder},
};

use crate::footage::*;

const PATCHES: [[u8; 4]; 12] = [
    [0, 0, 0, 255],
    [255, 255, 255, 255],
    [255, 0, 0, 255],
    [0, 255, 0, 255],
    [0, 0, 255, 255],
    [128, 128, 128, 255],
    [230, 180, 140, 255],
    [20, 140, 160, 255],
    [200, 30, 220, 255],
    [12, 10, 16, 255],
    [240, 120, 40, 128],
    [90, 200, 250, 40],
];

#[test]
fn every_codec_keeps_flat_patches_within_3_levels_and_is_tagged_bt709() {
    let cases = [
        (Codec::H264, "a.mp4", "h264", "yuv420p", false),
        (Codec::H264, "a.mkv", "h264", "yuv420p", false),
        (Codec::Prores, "b.mov", "prores", "yuv422p10le", false),
        (Codec::Prores4444, "c.mov", "prores", "yuva444p12le", true),
        (Codec::Hap, "d.mov", "hap", "rgb0", false),
        (Codec::HapAlpha, "e.mov", "hap", "rgba", true),
        (Codec::HapAlpha, "e.mkv", "hap", "rgba", true),
        (Codec::Ffv1, "f.mkv", "ffv1", "bgra", true),
        (Codec::Ffv1, "f.mov", "ffv1", "bgra", true),
    ];
    let (folder, size) = (tempdir().unwrap(), Size::new(128, 96));
    let canvas = picture(size, |x, y| PATCHES[(x / 32 + y / 32 * 4) as usize]);
    for (codec, name, codec_name, pixels, has_alpha) in cases {
        let path = folder.path().join(name);
        export(&job(target(&path, Some(codec)), size, 2), |_| canvas.clone()).unwrap();
        let stream = probe(&path);
        assert_eq!([&stream["codec_name"], &stream["pix_fmt"]], [codec_name, pixels]);
        assert_eq!([&stream["color_primaries"], &stream["color_transfer"]], ["bt709"; 2], "{name}");
        if pixels.starts_with("yuv") {
            assert_eq!([&stream["color_space"], &stream["color_range"]], ["bt709", "tv"], "{name}");
        }
        let frame = &frames(&path)[1];
        for (patch, index) in PATCHES.into_iter().zip(0..) {
            let [r, g, b, _] =
                patch.map(|level| (f64::from(level) * f64::from(patch[3]) / 255.0).round() as u8);
            let expected = if has_alpha { patch } else { [r, g, b, 255] };
            assert_near(frame.get_pixel(index % 4 * 32 + 16, index / 4 * 32 + 16).0, expected, 3, name);
        }
    }
}

#[test]
fn lossless_codecs_are_exact_at_any_size() {
    let folder = tempdir().unwrap();
    let noise = |x: u32, y: u32| (x + 999 * y + 1).wrapping_mul(0x9E37_79B9).rotate_left(x).to_le_bytes();
    for size in [Size::new(1, 1), Size::new(67, 33)] {
        for (codec, name) in [(Codec::Ffv1, format!("{size}.mkv")), (Codec::Png, format!("{size}.png"))] {
            let path = folder.path().join(&name);
            export(&job(target(&path, Some(codec)), size, 1), |_| picture(size, noise)).unwrap();
            let expected = image::RgbaImage::from_fn(size.width, size.height, |x, y| noise(x, y).into());
            assert!(frames(&path) == [expected], "{name}");
        }
    }
}

#[test]
fn a_size_that_a_codec_refuses_is_padded_with_the_edge_and_the_user_is_told() {
    let (folder, size) = (tempdir().unwrap(), Size::new(65, 33));
    let shade = |x, y| if x >= 64 || y >= 32 { [200, 200, 200, 255] } else { [40, 40, 40, 255] };
    for (codec, padded) in [
        (Codec::H264, (66, 34)),
        (Codec::Prores, (66, 33)),
        (Codec::Prores4444, (66, 33)),
        (Codec::Hap, (68, 36)),
        (Codec::HapAlpha, (68, 36)),
    ] {
        let path = folder.path().join(format!("{codec}.mov"));
        let report = export(&job(target(&path, Some(codec)), size, 1), |_| picture(size, shade)).unwrap();
        assert!(report.notices[0].text.contains(&format!("padded to {}x{}", padded.0, padded.1)));
        let frame = &frames(&path)[0];
        assert_eq!(frame.dimensions(), padded);
        frame
            .enumerate_pixels()
            .for_each(|(x, y, pixel)| assert_near(pixel.0, shade(x, y), 12, codec.label()));
    }
}

#[test]
fn the_default_quality_keeps_grain_live_and_offline() {
    let folder = tempdir().unwrap();
    for strength in [5.0, 20.0] {
        let grain = |frame| {
            let mut random = rand_pcg::Pcg32::seed_from_u64(frame);
            let levels =
                Vec::from_iter((0..SIZE.pixels()).map(|_| 128.5 + strength * random.gen_range(-1.73..1.73)));
            picture(SIZE, |x, y| {
                [0, 0, 0, 255].map(|low: u8| low.max(levels[(y * SIZE.width + x) as usize] as u8))
            })
        };
        let grains = Vec::from_iter((0..20).map(grain));
        let [offline, live] =
            ["offline", "live"].map(|name| folder.path().join(format!("{name}{strength}.mp4")));
        export(&job(target(&offline, None), SIZE, 20), |frame| grains[frame as usize].clone()).unwrap();
        let mut recorder = Recorder::start(&GPU, target(&live, None), SIZE, 60.0, None);
        let mut ticks = grains.iter().cycle();
        wait_until("20 new frames are written", || {
            recorder.capture(ticks.next().unwrap(), std::time::Instant::now());
            recorder.status().frames - recorder.status().repeated >= 20
        });
        recorder.stop().wait().unwrap();
        for path in [offline, live] {
            for frame in frames(&path) {
                // Differences between neighbours vanish if the grain is smoothed into blotches.
                let greens = Vec::from_iter(frame.pixels().map(|pixel| f64::from(pixel[1])));
                let squares: f64 = greens.windows(2).map(|pair| (pair[0] - pair[1]).powi(2)).sum();
                let kept = (squares / 2.0 / greens.len() as f64).sqrt() / strength;
                assert!((0.8..1.2).contains(&kept), "{} keeps {kept} of its grain", path.display());
            }
        }
    }
}

#[test]
fn the_survey_finds_that_every_codec_works() {
    let survey = record::survey().unwrap();
    assert!(survey.version.contains(|c: char| c.is_ascii_digit()));
    assert_eq!(Vec::from_iter(survey.codecs.into_iter().map(|(_, works)| works)), vec![Ok(()); 6]);
}

#[test]
fn colour_stays_in_its_place_along_a_row() {
    let (folder, size) = (tempdir().unwrap(), Size::new(38, 6));
    let ramps = |x: u32, y: u32| [40 + 5 * x as u8, 100 + 4 * y as u8, 220 - 5 * x as u8, 255];
    for codec in [Codec::H264, Codec::Prores, Codec::Prores4444] {
        let path = folder.path().join(format!("{codec}.mov"));
        let mut job = job(target(&path, Some(codec)), size, 1);
        job.target.quality = record::Quality::Best;
        export(&job, |_| picture(size, ramps)).unwrap();
        let frame = &frames(&path)[0];
        // Two pixels share their colour, so each may be half a step off; a misplaced sample is two steps off.
        frame
            .enumerate_pixels()
            .for_each(|(x, y, pixel)| assert_near(pixel.0, ramps(x, y), 8, codec.label()));
    }
}
