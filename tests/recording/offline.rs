//! Export: exact frames, safe names, loops, sound and sizes.

use std::{fs, ops::ControlFlow, process::Command};

use anyhow::bail;
use tempfile::tempdir;
use virga::{
    param::Size,
    record::{Codec, Excerpt, Export, Target},
};

use crate::footage::*;

#[test]
fn a_video_has_every_frame_in_order_at_its_rate_and_is_the_same_each_time() {
    let folder = tempdir().unwrap();
    for extension in ["mp4", "mkv"] {
        let paths = ["a", "b"].map(|name| folder.path().join(name).with_extension(extension));
        for path in &paths {
            export(&Export { fps: 29.97, frames: 5..45, ..job(target(path, None), SIZE, 0) }, numbered)
                .unwrap();
        }
        assert_eq!(numbers(&paths[0]), Vec::from_iter(5..45));
        assert_eq!(probe(&paths[0])["avg_frame_rate"], "30000/1001");
        assert!((duration(&paths[0]) - 40.0 / 29.97).abs() < 0.002);
        assert!(fs::read(&paths[0]).unwrap() == fs::read(&paths[1]).unwrap());
    }
}

#[test]
fn a_sequence_is_numbered_by_frame_and_a_single_png_is_the_last_frame() {
    let folder = tempdir().unwrap();
    for name in ["50%-%03d.png", "last 100%.PNG"] {
        export(&Export { frames: 9..12, ..job(target(&folder.path().join(name), None), SIZE, 0) }, numbered)
            .unwrap();
    }
    let names = names_in(folder.path());
    assert_eq!(names, ["50%-009.png", "50%-010.png", "50%-011.png", "last 100%.PNG"]);
    let first_digit = |name| image::open(folder.path().join(name)).unwrap().to_rgba8()[(0, 0)][0] / 16;
    assert_eq!(Vec::from_iter(names.iter().map(first_digit)), [9, 10, 11, 11]);
}

#[test]
fn no_file_is_replaced_unasked() {
    let folder = tempdir().unwrap();
    for (name, taken) in [("a.mp4", "a.mp4"), ("b.png", "b.png"), ("c%d.png", "c2.png")] {
        let (path, taken) = (folder.path().join(name), folder.path().join(taken));
        fs::write(&taken, "mine").unwrap();
        let before = names_in(folder.path());
        let error = export(&job(target(&path, None), SIZE, 3), numbered).unwrap_err().to_string();
        assert!(error.contains(taken.to_str().unwrap()) && error.contains("--overwrite"), "{error}");
        assert_eq!((fs::read(&taken).unwrap(), names_in(folder.path())), (b"mine".to_vec(), before));
        export(&job(Target::new(&path, None, true).unwrap(), SIZE, 3), numbered).unwrap();
        assert_eq!(numbers(&taken).last(), Some(&2));
    }
    // Another part of a split job may share the folder.
    export(&Export { frames: 3..5, ..job(target(&folder.path().join("c%d.png"), None), SIZE, 0) }, numbered)
        .unwrap();
}

#[test]
fn a_failed_job_leaves_no_video_and_spares_the_one_it_was_to_replace() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("old.mp4"), "mine").unwrap();
    for name in ["old.mp4", "new.mp4"] {
        let job = job(Target::new(folder.path().join(name), None, true).unwrap(), SIZE, 10);
        let player = |frame| if frame < 6 { Ok(numbered(frame)) } else { bail!("a plugin broke") };
        let error = job.run(&GPU, || Ok(player), |_| ControlFlow::Continue(())).unwrap_err();
        assert_eq!(error.to_string(), "a plugin broke");
    }
    assert_eq!(names_in(folder.path()), ["old.mp4"]);
    assert_eq!(fs::read(folder.path().join("old.mp4")).unwrap(), b"mine");
}

#[test]
fn a_cancelled_job_finishes_its_file() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.mp4");
    let stop_at_7 = |done| if done < 7 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let job = job(target(&path, None), SIZE, 1000);
    let report =
        job.run(&GPU, || Ok(|frame| Ok(numbered(frame))), |progress| stop_at_7(progress.done)).unwrap();
    assert!(report.cancelled);
    assert_eq!(numbers(&path), Vec::from_iter(0..7));
}

#[test]
fn a_loops_end_flows_into_its_start() {
    let (folder, size) = (tempdir().unwrap(), Size::new(16, 16));
    let path = folder.path().join("a.mkv");
    let job = Export { looped: true, ..job(target(&path, Some(Codec::Ffv1)), size, 90) };
    export(&job, |frame| picture(size, |_, _| [frame as u8 * 2, 0, 0, 255])).unwrap();
    let reds = Vec::from_iter(frames(&path).iter().map(|frame| i32::from(frame[(8, 8)][0])));
    assert_eq!((reds.len(), reds[89], reds[0], reds[30]), (90, 178, 180, 60));
    assert!(reds.windows(2).all(|pair| (pair[0] - pair[1]).abs() <= 8), "{reds:?}");
}

#[test]
fn sound_starts_at_its_offset_and_lasts_as_long_as_the_picture() {
    let folder = tempdir().unwrap();
    let track = folder.path().join("clicks.wav");
    let clicks_each_second = "aevalsrc='0.9*sin(6000*t)*lt(mod(t,1),0.02)':s=44100:d=3";
    let made = Command::new("ffmpeg")
        .args(["-v", "error", "-f", "lavfi", "-i", clicks_each_second])
        .arg(&track)
        .status();
    assert!(made.unwrap().success());
    let cases = [
        ("a.mp4", Codec::H264, 0.25, [0.25, 1.25]),
        ("a.mkv", Codec::H264, -1.25, [0.75, 1.75]),
        ("a.mov", Codec::Hap, 0.25, [0.25, 1.25]),
    ];
    for (name, codec, start, expected) in cases {
        let (path, sound) = (folder.path().join(name), Some(Excerpt { path: track.clone(), start }));
        export(&Export { sound, frames: 15..90, ..job(target(&path, Some(codec)), SIZE, 0) }, numbered)
            .unwrap();
        let (found, length) = clicks(&path);
        assert!(
            found.len() == 2 && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.002),
            "{name}: {found:?}"
        );
        assert!((length - 2.5).abs() < 0.025 && times(&path)[0] == 0.0, "{name}: {length}");
    }
}

#[test]
fn a_file_size_is_kept_to_and_used() {
    let folder = tempdir().unwrap();
    let noise = |seed: u32| {
        picture(SIZE, move |x, y| {
            ((x + 999 * y) * (2 * seed + 1)).wrapping_pow(3).wrapping_mul(0x9E37_79B9).to_be_bytes()
        })
    };
    let pictures = Vec::from_iter((0..18).map(noise));
    let path = folder.path().join("a.mp4");
    let sized = |bytes| Export { max_bytes: Some(bytes), ..job(target(&path, None), SIZE, 150) };
    assert!(export(&sized(5000), numbered).unwrap_err().to_string().contains("too little"));
    export(&sized(400_000), |frame| pictures[frame as usize % 18].clone()).unwrap();
    let bytes = fs::metadata(&path).unwrap().len();
    assert!((300_000..=400_000).contains(&bytes), "{bytes}");
}

#[test]
fn a_target_that_cannot_work_is_refused_with_the_cure() {
    let refusal = |name, codec| Target::new(name, codec, false).unwrap_err().to_string();
    assert!(refusal("a.mp4", Some(Codec::Hap)).contains("end its name in .mov"));
    assert!(refusal("a.gif", None).contains(".mp4"));
    assert!(refusal("a.png", Some(Codec::H264)).contains(".mp4"));
    assert!(refusal("http://127.0.0.1/a.mp4", None).contains("srt://"));
    assert!(refusal("srt://127.0.0.1:9000", Some(Codec::Prores)).contains("H.264"));

    let folder = tempdir().unwrap();
    let check = |name| target(&folder.path().join(name), None).check().map_err(|error| error.to_string());
    fs::write(folder.path().join("taken.mp4"), "").unwrap();
    assert!(check("taken.mp4").unwrap_err().contains("--overwrite"));
    assert!(check("taken.mp4/a.mp4").unwrap_err().contains("cannot write in the folder"));
    assert!(check("one.png").unwrap_err().contains("%06d"));
    assert_eq!(check("free.mp4"), Ok(()));
    assert_eq!(names_in(folder.path()), ["taken.mp4"]);

    let vast = job(target(&folder.path().join("vast.png"), None), Size::new(1 << 20, 8), 1);
    assert!(export(&vast, numbered).unwrap_err().to_string().contains("past this GPU's limit"));
}
