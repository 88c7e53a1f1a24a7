use std::{fs, path::Path};

use image::{Rgba, RgbaImage};
use rand::{Rng, SeedableRng};
use tempfile::tempdir;
use virga::media::{Medium, Playhead};

use crate::{
    common::{largest_difference, wait_until},
    rig::*,
};

/// More frames than a player holds, so that it has to decode as it goes.
const LONG: u64 = 700;

fn long_clip(folder: &Path) -> Medium {
    Medium::File(encode(folder.join("long.mp4"), "25", H264, &numbered(LONG)))
}

const QUARTERS: [[u8; 4]; 4] = [[220, 30, 40, 255], [20, 200, 60, 170], [40, 60, 230, 85], [16, 16, 16, 255]];

fn quarters() -> [RgbaImage; 1] {
    [RgbaImage::from_fn(64, 32, |x, y| Rgba(QUARTERS[(x / 32 + y / 16 * 2) as usize]))]
}

fn assert_quarters(picture: &RgbaImage, expected: [[u8; 4]; 4], channels: usize, levels: u8, what: &str) {
    for (quarter, expected) in (0..).zip(expected) {
        let seen = picture.get_pixel(
            picture.width() * (1 + quarter % 2 * 2) / 4,
            picture.height() * (1 + quarter / 2 * 2) / 4,
        );
        let near = (0..channels).all(|channel| seen[channel].abs_diff(expected[channel]) <= levels);
        assert!(near && (channels == 4 || seen[3] == 255), "{what}: {seen:?} for {expected:?}");
    }
}

#[test]
fn colours_and_alpha_come_back_from_each_codec_matrix_and_range() {
    let folder = tempdir().unwrap();
    let tagged = |matrix, tag, range| {
        format!(
            "-vf scale=out_color_matrix={matrix}:out_range={range}:flags=accurate_rnd,setparams=colorspace={tag} -colorspace {tag} -color_range {range}"
        )
    };
    let (hd, lossless) = (tagged("bt709", "bt709", "tv"), "-c:v libx264 -qp 0");
    for (name, options, channels, levels) in [
        ("709.mp4", format!("{hd} {lossless} -pix_fmt yuv420p"), 3, 2),
        ("601.mp4", format!("{} {lossless} -pix_fmt yuv444p", tagged("bt601", "smpte170m", "tv")), 3, 2),
        ("full.mp4", format!("{} {lossless} -pix_fmt yuvj420p", tagged("bt709", "bt709", "pc")), 3, 2),
        ("2020.mkv", format!("{} -c:v ffv1 -pix_fmt yuv420p10", tagged("bt2020", "bt2020nc", "pc")), 3, 2),
        ("unmarked.mp4", format!("{lossless} -pix_fmt yuv420p"), 3, 3),
        (
            "unmarked-hd.mp4",
            format!("-vf scale=1280:720:out_color_matrix=bt709 {lossless} -pix_fmt yuv420p"),
            3,
            3,
        ),
        ("422.mov", format!("{hd} -c:v prores_ks -pix_fmt yuv422p10"), 3, 2),
        ("4444.mov", format!("{hd} -c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10"), 4, 2),
        ("alpha.webm", format!("{hd} -c:v libvpx-vp9 -lossless 1 -pix_fmt yuva420p"), 4, 2),
        ("hap.mov", "-c:v hap".into(), 3, 4),
        ("hap-q.mov", "-c:v hap -format hap_q".into(), 3, 4),
        ("hap-alpha.mov", "-c:v hap -format hap_alpha".into(), 4, 4),
        ("hap.avi", "-c:v hap -format hap_alpha".into(), 4, 4),
        ("odd.mov", "-vf scale=63:31 -c:v qtrle".into(), 4, 1),
        ("odd.mkv", "-vf scale=63:31 -c:v ffv1 -pix_fmt yuv420p".into(), 3, 3),
    ] {
        let picture = first_picture(&encode(folder.path().join(name), "25", &options, &quarters()));
        assert_quarters(&picture, QUARTERS, channels, levels, name);
    }
}

#[test]
fn hap_decoded_on_the_gpu_matches_ffmpegs_decoder_in_every_pixel() {
    let (folder, mut random) = (tempdir().unwrap(), rand_pcg::Pcg32::seed_from_u64(3));
    // Noise above and flat rows below, so that some chunks shrink and others are stored.
    let frame = RgbaImage::from_fn(128, 64, |_, y| {
        Rgba(if y < 32 { random.r#gen() } else { [y as u8 * 4, 9, 200, 255 - y as u8] })
    });
    for format in ["hap -chunks 4", "hap_alpha -compressor none", "hap_alpha -chunks 2", "hap_q"] {
        let clip = encode(
            folder.path().join("a.mov"),
            "25",
            &format!("-c:v hap -format {format}"),
            std::slice::from_ref(&frame),
        );
        let expected =
            ffmpeg(&format!("-i {} -pix_fmt rgba -f rawvideo -", clip.display())).output().unwrap().stdout;
        let worst = largest_difference(&first_picture(&clip), &expected);
        assert!(worst <= 3, "{format} differs by {worst} levels");
    }
}

#[test]
fn a_damaged_hap_frame_is_named() {
    let folder = tempdir().unwrap();
    let path = encode(folder.path().join("a.mov"), "25", "-c:v hap -chunks 2", &numbered(2));
    let mut bytes = fs::read(&path).unwrap();
    let frame = bytes.windows(4).position(|name| name == b"mdat").unwrap() + 4;
    bytes[frame + 20..][..16].fill(0xee);
    fs::write(&path, bytes).unwrap();
    assert!(refusal(&mut offline(), &Medium::File(path)).contains("a frame is damaged"));
}

#[test]
fn a_clip_is_shown_upright_and_with_square_pixels() {
    let folder = tempdir().unwrap();
    let wide = encode(folder.path().join("wide.mp4"), "25", &format!("-vf setsar=2 {H264}"), &quarters());
    assert_eq!(first_picture(&wide).dimensions(), (128, 32));

    // A phone's mark for a quarter turn clockwise, written into the track header's matrix.
    let mut bytes = fs::read(encode(folder.path().join("a.mp4"), "25", H264, &quarters())).unwrap();
    let matrix = bytes.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    bytes[matrix..][..20].copy_from_slice([0, 0x10000, 0, -0x10000, 0].map(i32::to_be_bytes).as_flattened());
    fs::write(folder.path().join("phone.mp4"), bytes).unwrap();
    let picture = first_picture(&folder.path().join("phone.mp4"));
    assert_eq!(picture.dimensions(), (32, 64));
    assert_quarters(&picture, [2, 0, 3, 1].map(|quarter| QUARTERS[quarter]), 3, 8, "turned");
}

#[test]
fn every_frame_is_exact_through_the_loop_forwards_and_backwards() {
    let folder = tempdir().unwrap();
    let clip = long_clip(folder.path());
    for (from, pace) in [(0, 1), (720, -3), (650, 7)] {
        let mut media = offline();
        for frame in (0..if pace == 1 { 730 } else { 260 }).map(|step| from + step * pace) {
            let shown = number_at(&mut media, &clip, Playhead::at(frame as f64 / 25.0));
            assert_eq!(shown, Some(i64::rem_euclid(frame, LONG as i64) as u64), "at pace {pace}");
        }
        assert_eq!(media.take_notices(), []);
    }
}

#[test]
fn a_jump_lands_on_the_exact_frame_in_each_container() {
    let folder = tempdir().unwrap();
    let frames = numbered(LONG);
    let mut random = rand_pcg::Pcg32::seed_from_u64(7);
    let longer_sound = format!("-f lavfi -i sine=d=25:r=8000 -c:a aac {H264}");
    for (name, options) in [
        ("a.mp4", longer_sound.as_str()),
        ("a.mkv", &longer_sound),
        ("a.ts", H264),
        ("a.mov", "-c:v hap"),
        ("a.avi", "-c:v mjpeg"),
    ] {
        let clip = Medium::File(encode(folder.path().join(name), "30000/1001", options, &frames));
        let mut media = offline();
        for frame in [699, 450, 700, random.gen_range(500..1400), random.gen_range(0..300)] {
            let shown = number_at(&mut media, &clip, Playhead::at(frame as f64 * 1.001 / 30.0));
            assert_eq!(shown, Some(frame % LONG), "{name}");
        }
        assert_eq!(media.take_notices(), []);
    }
}

#[test]
fn a_clip_with_an_uneven_rate_keeps_time() {
    let folder = tempdir().unwrap();
    let options = format!("-vf select=not(between(n\\,41\\,69)) -fps_mode vfr {H264}");
    let clip = Medium::File(encode(folder.path().join("a.mp4"), "25", &options, &numbered(100)));
    for (frame, expected) in [(60, 40), (70, 70), (99, 99)] {
        assert_eq!(number_at(&mut offline(), &clip, Playhead::at(frame as f64 / 25.0)), Some(expected));
    }
}

#[test]
fn in_and_out_points_bound_the_loop_and_moving_them_makes_no_jump() {
    let folder = tempdir().unwrap();
    let (mut media, clip) =
        (offline(), Medium::File(encode(folder.path().join("a.mp4"), "10", H264, &numbered(20))));
    let mut at =
        |seconds, start, end| number_at(&mut media, &clip, Playhead { seconds, start, end }).unwrap();
    assert_eq!([0.0, 0.4, 0.5, 100.2].map(|seconds| at(seconds, 0.25, 0.5)), [5, 9, 5, 7]);
    assert_eq!([at(100.3, 0.25, 0.9), at(100.4, 0.1, 0.9), at(100.4, 0.75, 0.9)], [8, 9, 15]);
    assert_eq!(at(0.0, 0.1, 0.9), 2, "a restart");
    assert_eq!([at(0.0, 0.5, 0.25), at(0.3, 1.0, 1.0), at(0.0, f64::NAN, 7.0)], [5, 19, 0]);
}

#[test]
fn live_a_restart_and_a_loop_show_their_frame_at_once() {
    let folder = tempdir().unwrap();
    let (mut media, clip) = (live(), long_clip(folder.path()));
    let at = |frame: u64| Playhead { seconds: frame as f64 / 25.0, start: 0.1, end: 1.0 };
    assert!(!media.preload(1, &clip, at(0)), "it cannot be ready without having waited");
    wait_until("it is ready", || media.preload(1, &clip, at(0)));
    assert_eq!(number_at(&mut media, &clip, at(0)), Some(70));
    for (far, back) in [(300, 0), (629, 630)] {
        assert!(number_at(&mut media, &clip, at(far)).is_some(), "the last frame stays meanwhile");
        wait_until("it has got there", || number_at(&mut media, &clip, at(far)) == Some(70 + far));
        assert_eq!(number_at(&mut media, &clip, at(back)), Some(70));
    }
    for frame in 631..680 {
        wait_until("it plays on", || number_at(&mut media, &clip, at(frame)) == Some(frame - 560));
    }
    assert_eq!(media.take_notices(), []);
}

#[test]
fn live_a_clip_that_outruns_its_decoder_still_moves() {
    let folder = tempdir().unwrap();
    let clip = Medium::File(encode(folder.path().join("a.mp4"), "25", H264, &numbered(4000)));
    for pace in [25.0, -25.0] {
        let (mut media, mut seconds, mut seen) = (live(), 0.0, std::collections::HashSet::new());
        wait_until("five frames have been shown", || {
            seconds += pace;
            seen.extend(number_at(&mut media, &clip, Playhead::at(seconds)));
            seen.len() >= 5
        });
    }
}

#[test]
fn scrubbing_runs_few_decoders_and_none_is_left_behind() {
    let folder = tempdir().unwrap();
    let (clip, name) = (long_clip(folder.path()), folder.path().to_str().unwrap());
    for dropped in [false, true] {
        let mut media = live();
        wait_until("it is ready", || media.preload(1, &clip, Playhead::at(0.0)));
        for jump in 0..200 {
            media.picture(1, &clip, Playhead::at(f64::from(jump) * 11.3));
        }
        assert!(children_naming(name) <= 4);
        wait_until("it decodes", || media.preload(1, &clip, Playhead::at(9.0)) && children_naming(name) > 0);
        media.sweep();
        if dropped {
            media = live();
        }
        media.sweep();
        wait_until("ffmpeg has gone", || children_naming(name) == 0);
    }
    wait_until("each is reaped", || children_naming("defunct") == 0);
}

#[test]
fn a_clip_that_was_cut_short_is_named_and_loops_what_it_has() {
    let folder = tempdir().unwrap();
    let path = encode(folder.path().join("a.mov"), "25", "-c:v prores -movflags faststart", &numbered(100));
    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    let (mut media, clip) = (offline(), Medium::File(path));
    let shown: Vec<_> =
        (0..100).map(|frame| number_at(&mut media, &clip, Playhead::at(f64::from(frame) / 25.0))).collect();
    assert!(shown[30] == Some(30) && shown[1..].contains(&Some(0)), "{shown:?}");
    let notices = media.take_notices();
    assert!(notices.len() == 1 && notices[0].text.contains("a.mov is cut short"), "{notices:?}");
}

#[test]
fn a_clip_that_vanishes_keeps_its_last_frame_and_plays_again_when_it_returns() {
    let folder = tempdir().unwrap();
    let (mut media, clip) = (live(), long_clip(folder.path()));
    wait_until("it plays", || number_at(&mut media, &clip, Playhead::at(1.0)) == Some(25));
    fs::rename(folder.path().join("long.mp4"), folder.path().join("away")).unwrap();
    wait_until("it is reported", || {
        assert_eq!(number_at(&mut media, &clip, Playhead::at(20.0)), Some(25));
        media.take_notices().iter().any(|notice| notice.text.contains("long.mp4"))
    });
    fs::rename(folder.path().join("away"), folder.path().join("long.mp4")).unwrap();
    wait_until("it plays again", || number_at(&mut media, &clip, Playhead::at(20.0)) == Some(500));
}
