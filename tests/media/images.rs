use std::{collections::HashSet, fs, path::Path};

use image::{
    Delay, Frame, ImageEncoder, ImageFormat, Rgba, RgbaImage,
    codecs::{gif::GifEncoder, jpeg::JpegEncoder},
};
use tempfile::tempdir;
use virga::{
    media::{Medium, Playhead, is_media_file},
    notice::Level,
};

use crate::{common::wait_until, rig::*};

fn pattern(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        Rgba([x * 7, y * 13, x + y / 256, 1 + (x + y) % 255].map(|value| value as u8))
    })
}

#[test]
fn lossless_images_keep_their_bytes_whatever_they_are_called() {
    let (folder, image) = (tempdir().unwrap(), pattern(37, 21));
    for (name, format) in
        [("é a.PNG", ImageFormat::Png), ("b.webp", ImageFormat::WebP), ("c.jpg", ImageFormat::Png)]
    {
        image.save_with_format(folder.path().join(name), format).unwrap();
        assert!(is_media_file(Path::new(name)));
        assert!(first_picture(&folder.path().join(name)) == image, "{name}");
    }
    assert!(!is_media_file(Path::new("list.m3u8")));
}

#[test]
fn a_large_image_arrives_whole() {
    let (folder, image) = (tempdir().unwrap(), pattern(900, 700));
    image.save(folder.path().join("large.bmp")).unwrap();
    assert!(first_picture(&folder.path().join("large.bmp")) == image);
}

#[test]
fn a_photo_is_turned_as_its_exif_says() {
    let folder = tempdir().unwrap();
    let stored =
        image::GrayImage::from_fn(32, 16, |x, y| image::Luma([if x < 8 && y < 8 { 255 } else { 0 }]));
    // Where the stored top left corner is seen, for EXIF's orientations 1 to 8.
    let corners = [(0, 0), (31, 0), (31, 15), (0, 15), (0, 0), (15, 0), (15, 31), (0, 31)];
    for (orientation, (x, y)) in (1..).zip(corners) {
        let mut jpeg = Vec::new();
        let mut encoder = JpegEncoder::new(&mut jpeg);
        let exif = [
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(),
            &[orientation, 0, 0, 0, 0, 0, 0, 0],
        ];
        encoder.set_exif_metadata(exif.concat()).unwrap();
        encoder.encode_image(&stored).unwrap();
        fs::write(folder.path().join("photo.jpg"), jpeg).unwrap();
        let shown = first_picture(&folder.path().join("photo.jpg"));
        assert_eq!(shown.dimensions(), if orientation < 5 { (32, 16) } else { (16, 32) });
        assert!(shown.get_pixel(x, y)[0] > 240, "orientation {orientation}");
    }
}

#[test]
fn a_gif_plays_with_its_own_delays_and_loops() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.gif");
    // A delay of 0 plays as 100 ms, as in a browser.
    let frames = numbered(3).into_iter().zip([50, 0, 250]);
    let frames =
        frames.map(|(image, delay)| Frame::from_parts(image, 0, 0, Delay::from_numer_denom_ms(delay, 1)));
    GifEncoder::new(fs::File::create(&path).unwrap()).encode_frames(frames).unwrap();
    let (mut media, gif) = (offline(), Medium::File(path));
    let shown = [0.0, 0.049, 0.05, 0.149, 0.15, 0.399, 0.4, -0.01]
        .map(|time| number_at(&mut media, &gif, Playhead::at(time)));
    assert_eq!(shown, [0, 0, 1, 1, 2, 2, 0, 2].map(Some));
}

#[test]
fn animated_webp_and_png_play() {
    let folder = tempdir().unwrap();
    for (name, options) in [("a.webp", "-c:v libwebp_anim -lossless 1"), ("a.png", "-f apng")] {
        let (mut media, file) =
            (offline(), Medium::File(encode(folder.path().join(name), "10", options, &numbered(4))));
        let shown = [0.05, 0.15, 0.35, 0.45].map(|time| number_at(&mut media, &file, Playhead::at(time)));
        assert_eq!(shown, [0, 1, 3, 0].map(Some), "{name}");
    }
}

#[test]
fn a_missing_file_is_named_once_and_shown_when_it_appears_or_changes() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("logo.png");
    let (mut media, file) = (live(), Medium::File(path.clone()));
    wait_until("it has failed", || media.preload(1, &file, Playhead::at(0.0)));
    let error = refusal(&mut media, &file);
    assert!(error.contains("logo.png") && error.contains("missing"), "{error}");
    for image in [pattern(4, 4), pattern(9, 5)] {
        image.save(&path).unwrap();
        wait_until("it is shown", || {
            step(&mut media, &file, Playhead::at(0.0)).is_some_and(|shown| shown == image)
        });
    }
    assert_eq!(media.take_notices(), []);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let folder = tempdir().unwrap();
    let path = |name| folder.path().join(name);
    pattern(40, 40).save(path("whole.png")).unwrap();
    fs::write(path("half.png"), &fs::read(path("whole.png")).unwrap()[..80]).unwrap();
    fs::write(path("page.jpg"), "<html>").unwrap();
    fs::write(path("empty.mp4"), "").unwrap();
    RgbaImage::new(16385, 1).save(path("wide.png")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(path("pipe.mov")).status().unwrap().success());
    assert!(ffmpeg("-f lavfi -i sine=d=0.1").arg(path("song.mp4")).status().unwrap().success());
    for (name, cause) in [
        ("half.png", "end of file"),
        ("page.jpg", "not a PNG"),
        ("empty.mp4", "damaged"),
        ("wide.png", "16385x1"),
        ("pipe.mov", "not a file"),
        ("song.mp4", "no video"),
    ] {
        let error = refusal(&mut offline(), &Medium::File(path(name)));
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn text_is_large_white_and_upright() {
    let letter = step(&mut offline(), &Medium::Text("L".into()), Playhead::at(0.0)).unwrap();
    assert!(letter.height() > 500 && letter.pixels().all(|pixel| pixel.0[..3] == [255; 3]));
    let inked = letter.rows().map(|row| row.filter(|pixel| pixel[3] == 255).count()).filter(|ink| *ink > 0);
    let widths: Vec<_> = inked.collect();
    assert!(widths[widths.len() - 5] > 2 * widths[5], "an L is wide at its foot");
}

#[test]
fn any_text_fits_or_says_why_not() {
    let mut media = offline();
    for text in [String::new(), "Ünï\nçode %{pts} 'Ж'".into(), "W".repeat(500)] {
        assert!(step(&mut media, &Medium::Text(text), Playhead::at(0.0)).unwrap().width() <= 3841);
    }
    assert_eq!(media.take_notices(), []);
    step(&mut media, &Medium::Text("DJ 龍".into()), Playhead::at(0.0));
    let notices = media.take_notices();
    assert!(notices[0].level == Level::Warning && notices[0].text.contains("no 龍"), "{notices:?}");
    assert!(refusal(&mut media, &Medium::Text("W".repeat(501))).contains("500"));
}

#[test]
fn the_test_picture_is_opaque_and_spans_the_colours() {
    let picture = step(&mut offline(), &Medium::TestPicture, Playhead::at(0.0)).unwrap();
    let coarse: HashSet<_> =
        picture.pixels().step_by(11).map(|pixel| pixel.0.map(|byte| byte / 128)).collect();
    assert_eq!(coarse.len(), 8, "each corner of the colour cube, at full alpha: {coarse:?}");
}

#[test]
fn inputs_share_a_still_until_none_asks_for_it() {
    let (mut media, text) = (offline(), Medium::Text("virga".into()));
    let ask =
        |media: &mut virga::media::Media, key| media.picture(key, &text, Playhead::at(0.0)).unwrap().id();
    let first = ask(&mut media, 1);
    media.sweep();
    assert_eq!(ask(&mut media, 2), first);
    media.sweep();
    media.sweep();
    assert_ne!(ask(&mut media, 2), first);
}
