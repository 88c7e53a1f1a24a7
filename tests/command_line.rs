//! What the command line says when it is used rightly and wrongly.

mod common;

use common::{Home, printed};

#[test]
fn a_wrong_argument_gives_its_cause_and_cure() {
    let home = Home::new();
    for (args, expected) in [
        (&["clowd"][..], "did you mean \"cloud\""),
        (&["gone.json"], "gone.json"),
        (&["cloud", "--set", "grain.intensty=1"], "did you mean \"grain.intensity\""),
        (&["cloud", "--set", "intensity=1"], "did you mean \"grain.intensity\""),
        (&["cloud", "--set", "grain.intensity=lots"], "a number from 0 to 1"),
        (&["cloud", "--set", "grain.intensity=NaN"], "a number from 0 to 1"),
        (&["cloud", "--image", "grain.inputImage=gone.png"], "no file gone.png"),
        (&["cloud", "--size", "99999x99999"], "99999"),
        (&["cloud", "--audio", "gone.wav"], "gone.wav"),
    ] {
        let said = home.refuse(&[&["render", "-o", "a.png"], args].concat());
        assert!(said.contains(expected) && !said.contains("panicked"), "{args:?}: {said}");
    }
    for (option, expected) in
        [("--size=0x5", "WIDTHxHEIGHT"), ("--fps=0", "from 0.01"), ("--start=-1", "seconds")]
    {
        let output = home.virga(&["render", "cloud", "-o", "a.png", option]).output().unwrap();
        assert!(
            output.status.code() == Some(2) && printed(&output).contains(expected),
            "{}",
            printed(&output)
        );
    }
}

#[test]
fn set_takes_numbers_points_colours_and_labels_and_says_when_it_clamps() {
    let home = Home::new();
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/gradient.wgsl");
    let solid = |color: &str| {
        home.render(&[plugin, "--size", "4x4", "--set", "shape=solid", "--set", "center=0,1", "--set", color])
            .get_pixel(1, 1)
            .0
    };
    assert_eq!(solid("first=1,0.2,0,0.4"), [255, 51, 0, 102]);
    assert_eq!(solid("first=#336699"), [0x33, 0x66, 0x99, 255]);
    assert!(
        home.run(&["render", "cloud", "--size", "4x4", "-o", "b.png", "--set", "grain.intensity=3"])
            .contains("clamped to 1")
    );
}

#[test]
fn with_no_gpu_ffmpeg_or_display_the_user_reads_the_cure() {
    let home = Home::new();
    let without = |variable: &str, args: &[&str]| {
        let output = home.virga(args).env(variable, "/nonexistent").output().unwrap();
        assert!(!printed(&output).contains("panicked"), "{}", printed(&output));
        (output.status.code(), printed(&output))
    };
    for args in [&["render", "cloud", "-o", "a.png"][..], &["doctor"], &["--headless"]] {
        let (code, said) = without("VK_ICD_FILENAMES", args);
        assert!(code == Some(1) && said.contains("mesa-vulkan-drivers"), "{args:?}: {said}");
    }
    let (code, said) = without("PATH", &["render", "cloud", "--size", "16x16", "-o", "a.mp4"]);
    assert!(code == Some(1) && said.contains("install ffmpeg"), "{said}");
    assert!(without("PATH", &["doctor"]).1.contains("install ffmpeg"));
    assert!(home.refuse(&["cloud"]).contains("--headless"));
}

#[test]
fn a_strobe_is_limited_by_default_and_the_user_is_told() {
    let home = Home::new();
    let stages = r#"{"plugin": "gradient", "values": {"shape": 0, "first": [1, 1, 1]}}, {"plugin": "strobe", "values": {"rate": 16}}"#;
    home.write("strobe.json", format!(r#"{{"version": 1, "layers": [{{"chain": [{stages}]}}]}}"#));
    let render =
        ["render", "strobe.json", "--size", "64x36", "--duration", "3", "-o", "a.png", "--overwrite"];
    assert!(home.run(&render).contains("flash limiter"));
    assert!(!home.run(&[&render[..], &["--no-flash-limit"]].concat()).contains("flash limiter"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_unicode_is_refused_by_name() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let output = Home::new().virga(&["--headless"]).arg(OsStr::from_bytes(b"caf\xe9.png")).output().unwrap();
    assert!(output.status.code() == Some(1) && printed(&output).contains("rename it"), "{output:?}");
}

#[test]
fn completions_name_the_subcommands() {
    assert!(Home::new().run(&["completions", "bash"]).contains("doctor"));
}

#[test]
fn a_missing_map_is_named_and_doctor_times_a_set_at_the_last_shows_canvas() {
    let home = Home::new();
    home.write("config/virga/settings.json", r#"{"version": 1, "control": {"map": "club"}}"#);
    let warning = "there is no map \"club\"";
    assert!(home.run(&["cloud", "--headless", "--size", "48x20", "--duration", "0.1"]).contains(warning));
    // The panels' session is the one that counts.
    std::fs::rename(home.path("state/virga/unattended-1.json"), home.path("state/virga/session-1.json"))
        .unwrap();
    let said = printed(&home.virga(&["doctor", "dusk", "--fps", "0.1"]).output().unwrap());
    assert!(said.contains(warning) && said.contains("a frame at 48x20"), "{said}");
}
