//! The control window.

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::{
    common::{wait_for, wait_until},
    desktop::{Area, BEAMER, Desktop, LAPTOP, Window},
    user::{User, Virga, black, frames_in, swatch},
};

/// The cloud and its grain, standing still.
const STILL: &str = "cloud --set cloud.speed=0 --set grain.rate=0 --set grain.intensity=0.05";
const PRESETS: &str = "data/virga/presets";
const VIDEOS: &str = "Videos/virga";

/// The rectangle that Find draws around a control: the only long lines of pure white.
fn outline(desktop: &Desktop, window: &Window) -> Option<Area> {
    let inside = window.area();
    let photograph = desktop.photograph(inside);
    let line_in = |y: u32| {
        let white: Vec<_> =
            (0..photograph.width()).filter(|x| photograph[(*x, y)] == Rgb([255; 3])).collect();
        let run =
            white.chunk_by(|a, b| a + 1 == *b).max_by_key(|run| run.len()).filter(|run| run.len() > 100)?;
        Some((run[0], y, run.len() as u32))
    };
    let lines: Vec<_> = (0..photograph.height()).filter_map(line_in).collect();
    let ((x, top, width), (_, bottom, _)) = (*lines.first()?, *lines.last()?);
    (bottom - top > 10).then_some(Area {
        x: inside.x + x as i32,
        y: inside.y + top as i32,
        width,
        height: bottom - top,
    })
}

#[test]
fn a_dragged_slider_is_saved_loaded_shown_as_render_draws_it_and_recorded() {
    let desktop = Desktop::with_one_display();
    let user = User::at(&desktop);
    let mut virga = user.start(STILL);
    let controls = virga.controls(&desktop);
    controls.press("ctrl+k");
    desktop.xdotool("sleep 0.3 type grain.intensity");
    controls.press("Return");
    let mut last = None;
    // Twice in one place, so that it has stopped scrolling.
    let slider = wait_for("the slider's outline", || {
        let seen = outline(&desktop, &controls);
        seen.filter(|_| std::mem::replace(&mut last, seen) == seen)
    });
    let ([from, to], y) = (
        [5, 8].map(|tenths| slider.x + slider.width as i32 * tenths / 10),
        slider.y + slider.height as i32 / 2,
    );
    desktop.xdotool(&format!(
        "mousemove {from} {y} sleep 0.2 mousedown 1 sleep 0.2 mousemove {to} {y} sleep 0.2 mouseup 1"
    ));
    wait_until("the edit", || {
        desktop.windows(virga.pid()).iter().any(|(_, title)| title.starts_with("cloud*"))
    });
    controls.press("ctrl+shift+s");
    desktop.xdotool("sleep 0.3 type dragged");
    controls.press("Return");

    let file = user.path(PRESETS).join("dragged.json");
    let saved: Value = wait_for("the preset", || serde_json::from_slice(&std::fs::read(&file).ok()?).ok());
    let intensity = saved["layers"][0]["chain"][1]["values"]["intensity"].as_f64().unwrap();
    assert!(intensity > 0.1, "the drag left the intensity at {intensity}");
    controls.press("ctrl+q");
    virga.ends_well();

    let size = format!("--size {}x{}", LAPTOP.width, LAPTOP.height);
    assert!(user.command(&format!("render dragged {size} -o expected.png")).status().unwrap().success());
    let expected = image::open(user.path("expected.png")).unwrap().to_rgb8();
    let mut virga = Virga::spawn(user.command(&format!("dragged {size} --fps 2")), 0);
    let controls = virga.controls(&desktop);
    controls.press("h f");
    // The pointer's arrow falls off the display from there.
    desktop.xdotool(&format!("mousemove {} {}", LAPTOP.width, LAPTOP.height));
    let clear_of_the_pointer =
        |picture: &RgbImage| picture.as_raw()[..picture.len() - 3 * 16 * LAPTOP.width as usize].to_vec();
    wait_until("the window to match render", || {
        let photograph = desktop.photograph(LAPTOP);
        photograph.len() == expected.len()
            && clear_of_the_pointer(&photograph) == clear_of_the_pointer(&expected)
    });

    controls.press("ctrl+r");
    let video = wait_for("a recording", || user.files(VIDEOS).pop());
    wait_until("its first frame", || frames_in(&video) > 0);
    virga.signal(libc::SIGTERM);
    virga.ends_well();
    let decode = "-frames:v 1 -f rawvideo -pix_fmt rgb24 -v error -".split(' ');
    let frame =
        std::process::Command::new("ffmpeg").arg("-i").arg(video).args(decode).output().unwrap().stdout;
    assert_eq!(frame.len(), expected.len());
    let error = frame.iter().zip(expected.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
        / frame.len() as f64;
    assert!(error < 5.5, "the recording is {error} levels from the picture");
}

#[test]
fn escape_never_quits_and_a_held_key_acts_once() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    user.set(json!({ "projector": { "open": true } }));
    let mut virga = user.start("swatch.wgsl");
    desktop.wait_to_show("the picture", BEAMER, &swatch(51, BEAMER));
    let controls = virga.controls(&desktop);
    desktop.run("xset r rate 50 50");
    controls.press("Escape Escape");
    desktop.xdotool("keydown b");
    desktop.wait_to_show("the blackout", BEAMER, &black(BEAMER));
    for _ in 0..6 {
        assert!(desktop.photograph(BEAMER) == black(BEAMER), "auto-repeat lifted the blackout");
    }
    desktop.xdotool("keyup b key b");
    desktop.wait_to_show("the picture", BEAMER, &swatch(51, BEAMER));
    assert!(virga.is_running());
}

#[test]
fn text_can_be_copied_and_pasted_and_typing_fires_no_shortcut() {
    let desktop = Desktop::with_one_display();
    let user = User::at(&desktop);
    let virga = user.start("cloud");
    let controls = virga.controls(&desktop);
    controls.press("ctrl+shift+s");
    // F would go to fullscreen.
    desktop.xdotool("sleep 0.3 type fog");
    controls.press("ctrl+a ctrl+c sleep 0.5 key End ctrl+v Return");
    wait_until("a preset of the doubled name", || user.path(PRESETS).join("fogfog.json").exists());
    assert_ne!(controls.area(), LAPTOP);
}

#[test]
fn closing_the_window_quits_when_nothing_is_on_air() {
    let desktop = Desktop::with_one_display();
    let user = User::at(&desktop);
    let mut virga = user.start("swatch.wgsl");
    virga.controls(&desktop).close();
    virga.ends_well();
}

#[test]
fn stopping_a_recording_and_quitting_during_one_take_a_second_step() {
    let desktop = Desktop::with_one_display();
    let user = User::at(&desktop);
    let mut virga = user.start("swatch.wgsl --record show.mp4");
    let (controls, video) = (virga.controls(&desktop), user.path("show.mp4"));
    let grows = || {
        let before = frames_in(&video);
        wait_until("the recording to go on", || frames_in(&video) > before + 20);
    };
    controls.press("ctrl+r");
    controls.close();
    grows();

    let reopened = virga.controls(&desktop);
    assert_ne!(reopened.id, controls.id);
    let recorded = frames_in(&video);
    reopened.close();
    virga.ends_well();
    assert!(frames_in(&video) >= recorded);
}

#[test]
fn a_dense_display_gets_larger_panels_and_survives_resizing() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    user.set(json!({ "projector": { "open": true } }));
    let height_at = |scale: &str| {
        let mut command = user.command("swatch.wgsl --size 320x180 --fps 5");
        command.env("WINIT_X11_SCALE_FACTOR", scale);
        let mut virga = Virga::spawn(command, 0);
        virga.projector(&desktop);
        let controls = virga.controls(&desktop);
        for (width, height) in [(700, 400), (1, 1), (1001, 333), (1270, 690)] {
            desktop.run(&format!("wmctrl -ir {} -e 0,0,0,{width},{height}", controls.id));
        }
        wait_until("the last size", || controls.area().width == 1270);
        controls.press("ctrl+k");
        desktop.xdotool("sleep 0.3 type swatch.red");
        controls.press("Return");
        let height = wait_for("the slider's outline", || outline(&desktop, &controls)).height;
        virga.signal(libc::SIGTERM);
        virga.ends_well();
        assert!(!virga.stderr().contains("crashed"));
        f64::from(height)
    };
    let ratio = height_at("1.5") / height_at("1");
    assert!((1.35..1.65).contains(&ratio), "{ratio}");
}
