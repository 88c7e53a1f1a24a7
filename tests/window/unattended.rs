//! `--headless` and `--kiosk`, and what the user reads when virga cannot start.

use serde_json::json;

use crate::{
    common::wait_until,
    desktop::{BEAMER, Desktop, LAPTOP},
    user::{User, Virga, frames_in},
};

#[track_caller]
fn fails_saying(mut virga: Virga, words: &[&str]) {
    assert_eq!(virga.wait().code(), Some(1));
    let said = virga.stderr();
    assert!(words.iter().all(|word| said.contains(word)) && !said.contains("panicked"), "{said}");
}

#[test]
fn a_headless_show_records_for_exactly_its_duration() {
    let user = User::without_display();
    user.start("swatch.wgsl --headless --record show.mp4 --duration 2").ends_well();
    assert_eq!(frames_in(&user.path("show.mp4")), 20);
}

#[test]
fn ctrl_c_and_sigterm_finish_the_recording() {
    let user = User::without_display();
    for (signal, name) in [(libc::SIGINT, "interrupted.mp4"), (libc::SIGTERM, "terminated.mp4")] {
        let mut virga = user.start(&format!("swatch.wgsl --headless --record {name}"));
        wait_until("some frames", || frames_in(&user.path(name)) > 0);
        virga.signal(signal);
        virga.ends_well();
        assert!(virga.stderr().contains(name) && frames_in(&user.path(name)) > 0);
    }
}

#[test]
fn a_recording_that_cannot_be_made_is_an_error() {
    let user = User::without_display();
    user.write("taken.mp4", "precious");
    fails_saying(user.start("swatch.wgsl --headless --record taken.mp4"), &["taken.mp4", "--overwrite"]);
    assert_eq!(std::fs::read_to_string(user.path("taken.mp4")).unwrap(), "precious");

    let mut command = user.command("swatch.wgsl --headless --record show.mp4 --duration 1");
    command.env("PATH", user.path("nothing"));
    fails_saying(Virga::spawn(command, 0), &["ffmpeg", "install"]);
}

#[test]
fn with_no_display_or_no_gpu_the_user_reads_cause_and_cure() {
    fails_saying(User::without_display().start("swatch.wgsl"), &["no display", "--headless"]);

    let desktop = Desktop::with_one_display();
    let user = User::at(&desktop);
    for arguments in ["swatch.wgsl", "swatch.wgsl --headless"] {
        let mut command = user.command(arguments);
        command.envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, user.path("nothing.json"))));
        fails_saying(Virga::spawn(command, 0), &["no GPU", "mesa-vulkan-drivers"]);
    }
}

#[test]
fn a_kiosk_shows_the_output_alone_on_whatever_display_there_is_and_answers_no_key() {
    let desktop = Desktop::with_two_displays();
    let user = User::at(&desktop);
    user.set(json!({ "projector": { "display": "DUMMY1" } }));
    let mut virga = user.start("swatch.wgsl --kiosk");
    virga.projector(&desktop).press("b Escape ctrl+q");
    virga.play_red(102, &desktop, BEAMER);
    assert_eq!(desktop.windows(virga.pid()).len(), 1);

    desktop.unplug();
    wait_until("the picture on the display that is left", || {
        desktop.photograph(LAPTOP).get_pixel_checked(5, 5).is_some_and(|corner| corner.0 == [102, 0, 255])
    });
    // A window that is hidden for its move to the other display does not get the request.
    let close = format!("wmctrl -ic {}", virga.projector(&desktop).id);
    wait_until("the close to end virga", || {
        desktop.ask(&close);
        !virga.is_running()
    });
    virga.ends_well();
}
