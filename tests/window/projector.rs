//! The projector window, and the master keys from either window.

use image::imageops;
use serde_json::json;

use crate::{
    common::wait_until,
    desktop::{BEAMER, Desktop, LAPTOP},
    user::{User, Virga, black, swatch},
};

/// The swatch on the projector, opened by its key.
fn on_air(desktop: &Desktop, user: &User) -> Virga {
    let virga = user.start("swatch.wgsl");
    virga.controls(desktop).press("o");
    desktop.wait_to_show("the picture on the projector", BEAMER, &swatch(51, BEAMER));
    virga
}

#[test]
fn the_projector_shows_the_canvas_alone_and_blacks_out_from_either_window() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    let virga = on_air(&desktop, &user);
    let (controls, projector) = (virga.controls(&desktop), virga.projector(&desktop));
    assert_eq!(projector.area(), BEAMER);
    wait_until("the controls to keep the keyboard", || controls.has_focus());

    // Neither the pointer nor an error may show.
    desktop.xdotool(&format!("mousemove {} 50", BEAMER.x + 50));
    user.write("swatch.wgsl", "broken");
    wait_until("the error", || virga.stderr().contains("swatch.wgsl"));
    assert!(desktop.photograph(BEAMER) == swatch(51, BEAMER));

    for (first, second) in [(&controls, &projector), (&projector, &controls)] {
        first.press("b");
        desktop.wait_to_show("the blackout", BEAMER, &black(BEAMER));
        second.press("b");
        desktop.wait_to_show("the picture again", BEAMER, &swatch(51, BEAMER));
    }
}

#[test]
fn a_punch_ends_on_release_and_on_lost_focus() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    let virga = on_air(&desktop, &user);
    let (controls, projector) = (virga.controls(&desktop), virga.projector(&desktop));
    let clean = swatch(51, BEAMER);
    for (holder, other) in [(&controls, None), (&controls, Some(&projector)), (&projector, Some(&controls))] {
        holder.focus();
        desktop.xdotool("keydown q");
        wait_until("the punch", || desktop.photograph(BEAMER) != clean);
        match other {
            Some(other) => other.focus(),
            None => desktop.xdotool("keyup q"),
        }
        desktop.wait_to_show("the punch to end", BEAMER, &clean);
        // The key is still down, and repeating into the other window.
        virga.play_red(51, &desktop, BEAMER);
        desktop.xdotool("keyup q");
    }
}

#[test]
fn the_projector_leaves_with_its_display_and_returns_with_it() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    let mut virga = on_air(&desktop, &user);
    for red in [102, 153] {
        desktop.unplug();
        wait_until("the projector to get out of the way", || !virga.has_projector(&desktop));
        desktop.plug_in();
        virga.play_red(red, &desktop, BEAMER);
    }
    virga.signal(libc::SIGTERM);
    virga.ends_well();

    // It is remembered, and waits for its display.
    desktop.unplug();
    let virga = user.start("");
    virga.controls(&desktop);
    assert!(!virga.has_projector(&desktop));
    desktop.plug_in();
    desktop.wait_to_show("the remembered projector", BEAMER, &swatch(153, BEAMER));
}

#[test]
fn the_controls_step_aside_from_the_projectors_display() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    user.set(json!({ "projector": { "open": true, "display": "DUMMY0" } }));
    let virga = user.start("swatch.wgsl");
    wait_until("the projector on the laptop", || virga.projector(&desktop).area() == LAPTOP);
    wait_until("the controls to move", || virga.controls(&desktop).area().x >= BEAMER.x);
}

#[test]
fn the_projector_plays_on_while_the_controls_are_dragged_or_minimised() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    let virga = on_air(&desktop, &user);
    let controls = virga.controls(&desktop);
    let before = controls.area();
    // By the title bar, and not yet let go.
    desktop.xdotool(&format!("mousemove {} {} mousedown 1", before.x + 300, before.y - 10));
    wait_until("the window to move", || {
        desktop.xdotool("mousemove_relative -- -20 0");
        controls.area() != before
    });
    virga.play_red(102, &desktop, BEAMER);
    desktop.xdotool(&format!("mouseup 1 windowminimize --sync {}", controls.id));
    virga.play_red(153, &desktop, BEAMER);
    virga.projector(&desktop).press("b");
    desktop.wait_to_show("the blackout", BEAMER, &black(BEAMER));
}

#[test]
fn closing_the_projector_leaves_the_show_running_and_quitting_over_it_takes_two_steps() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    let mut virga = on_air(&desktop, &user);
    wait_until("the open projector to be kept", || user.has_saved("config", r#""open":true"#));
    virga.projector(&desktop).close();
    wait_until("the choice to be kept", || {
        user.has_saved("config", r#""open":false"#) && !virga.has_projector(&desktop)
    });
    let controls = virga.controls(&desktop);
    controls.press("o");
    virga.play_red(102, &desktop, BEAMER);

    controls.press("ctrl+q");
    virga.play_red(153, &desktop, BEAMER);
    controls.press("ctrl+q");
    virga.ends_well();
}

#[test]
fn the_venue_reaches_the_projector_alone_and_yields_to_lock_and_blackout() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    let venue = json!({ "mirror": true, "test_card": true });
    user.set(json!({ "projector": { "open": true }, "venue": venue }));
    let virga = user.start("swatch.wgsl");
    wait_until("the test card's wedge", || {
        desktop
            .photograph(BEAMER)
            .get_pixel_checked(314, 5)
            .is_some_and(|wedge| wedge[0] == 255 && wedge[2] == 0)
    });
    let controls = virga.controls(&desktop);
    controls.press("b");
    desktop.wait_to_show("the blackout", BEAMER, &black(BEAMER));
    controls.press("b ctrl+l");
    desktop.wait_to_show("the mirrored picture", BEAMER, &imageops::flip_horizontal(&swatch(51, BEAMER)));
    controls.press("ctrl+p");
    wait_until("a still as the canvas is", || {
        user.files("Videos/virga")
            .iter()
            .any(|still| image::open(still).is_ok_and(|still| still.to_rgb8() == swatch(51, BEAMER)))
    });
}
