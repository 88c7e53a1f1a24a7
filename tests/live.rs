//! The live engine, played through its commands on a real GPU device.

mod common;

use std::{fs, time::Duration};

use common::{
    Home,
    rehearsal::{cue, set},
    wait_for, wait_until,
};
use virga::{
    file::Folders,
    gpu::{Gpu, readback},
    library::presets::Shelf,
    live::{Live, Options, Session, Settings},
    param::Size,
    show::{Arrange, Command, Cue, Deck, Edit, Host, Show},
};

struct Rig {
    home: Home,
    folders: Folders,
    gpu: Gpu,
}

impl Rig {
    fn new() -> Self {
        let home = Home::new();
        Self { folders: Folders::below(&home.path("")), home, gpu: Gpu::headless().unwrap() }
    }

    /// Starts as the command line does: on `source`, or else on the last show.
    fn start(&self, source: Option<Cue>, after_crash: bool) -> Live {
        let mut settings = Settings::load(&self.folders).content;
        (settings.fps, settings.sound.enabled, settings.control.midi) = (30.0, false, false);
        let mut options = Options::new(self.folders.clone(), settings, Show::default());
        options.session.after_crash = after_crash;
        let source = source.map(|air| Show { air, canvas: Size::new(32, 18), ..Show::default() });
        options.show = options.session.resume(source, &self.folders, &mut options.notices).unwrap();
        Live::start(self.gpu.clone(), options).unwrap()
    }

    /// A look of one plugin file, which paints this red.
    fn solid(&self, red: &str) -> Cue {
        let code = format!(
            "/*{{\"INPUTS\": [{{\"NAME\": \"green\", \"TYPE\": \"float\", \"DEFAULT\": 0}}]}}*/\nfn pixel(uv: vec2f) -> vec4f {{\n return vec4f({red}, u.green, 0.0, 1.0);\n}}"
        );
        cue("solid", &serde_json::json!({"plugin": self.home.write("solid.wgsl", code)}).to_string())
    }
}

fn wait_for_color(live: &Live, color: [u8; 3]) {
    wait_until(&format!("{color:?}"), || {
        live.status()
            .canvas
            .as_ref()
            .is_some_and(|canvas| readback::read(live.gpu(), canvas).get_pixel(3, 3).0[..3] == color)
    });
}

fn wait_for_notice(live: &Live, part: &str) {
    wait_until(part, || live.take_notices().iter().any(|notice| notice.text.contains(part)));
}

/// The show once everything sent so far has been played.
fn settled(live: &Live) -> Show {
    live.wait_for_frame(live.status().frames + 1, Duration::from_secs(90)).desk.show.clone()
}

fn end(live: Live) {
    live.finish().unwrap();
}

#[test]
fn a_saved_shader_reloads_with_its_values_and_a_broken_one_leaves_the_last_good_version() {
    let rig = Rig::new();
    let live = rig.start(Some(rig.solid("1.0")), false);
    live.send(set("solid", "green", 0.2));
    wait_for_color(&live, [255, 51, 0]);
    rig.solid("oops");
    let error = wait_for("the error", || live.status().plugin_errors.values().next().cloned());
    assert!(error.contains("solid.wgsl:3"), "{error}");
    wait_for_color(&live, [255, 51, 0]);
    rig.solid("0.4");
    wait_for_color(&live, [102, 51, 0]);
    assert!(live.status().plugin_errors.is_empty());
    end(live);
}

#[test]
fn a_missing_plugin_is_named_and_the_rest_of_the_look_plays() {
    let rig = Rig::new();
    let live = rig.start(
        Some(cue(
            "",
            r#"{"plugin": "gradient", "values": {"shape": 0, "first": [0, 0, 1]}}, {"plugin": "invrt"}"#,
        )),
        false,
    );
    wait_for_notice(&live, "did you mean \"invert\"");
    wait_for_color(&live, [0, 0, 255]);
    end(live);
}

#[test]
fn the_show_lock_turns_off_delete_and_randomise_but_not_playing() {
    let rig = Rig::new();
    let live = rig.start(Some(rig.solid("1.0")), false);
    let remove = Command::Edit(Deck::Air, Edit::RemoveStage("solid".into()));
    for command in [Command::host(Host::Lock, true), remove, Command::fire(Host::Randomise)] {
        live.send(command);
    }
    assert!(!settled(&live).air.is_edited());
    live.send(Command::host(Host::Brightness, 0.4));
    wait_for_color(&live, [102, 0, 0]);
    live.send(Command::host(Host::Lock, false));
    live.send(Command::fire(Host::Randomise));
    assert!(settled(&live).air.is_edited());
    live.send(Command::fire(Host::Undo));
    let undone = settled(&live);
    assert!(!undone.air.is_edited() && undone.master.brightness == 0.4);
    end(live);
}

#[test]
fn unsaved_work_survives_a_quit_even_if_the_next_start_opens_something_else() {
    let rig = Rig::new();
    let live = rig.start(Some(rig.solid("1.0")), false);
    live.send(set("solid", "green", 0.2));
    live.send(Command::Arrange(Arrange::AddPage("Encore".into())));
    live.send(Command::host(Host::Blackout, true));
    end(live);

    let live = rig.start(None, false);
    wait_for_color(&live, [255, 51, 0]);
    assert!(settled(&live).air.is_edited());
    end(live);

    let live = rig.start(Some(cue("other", r#"{"plugin": "gradient"}"#)), false);
    assert!(Shelf::sets(&rig.folders).list().iter().any(|entry| entry.name == "Set (unsaved)"));
    live.send(Command::Launch(rig.solid("1.0")));
    wait_for_color(&live, [255, 51, 0]);
    end(live);
}

#[test]
fn after_a_quit_a_source_that_is_named_again_opens_though_another_look_was_launched() {
    let rig = Rig::new();
    let live = rig.start(Some(rig.solid("1.0")), false);
    live.send(Command::Launch(cue("other", r#"{"plugin": "gradient"}"#)));
    wait_until("the launch", || live.status().desk.show.air.name == "other");
    end(live);
    let live = rig.start(Some(rig.solid("1.0")), false);
    assert_eq!(settled(&live).air.name, "solid");
    end(live);
}

#[test]
fn a_reset_or_a_reload_lets_a_feedback_shader_seed_itself_again() {
    let rig = Rig::new();
    let seeding = |green: f32| {
        let header = r#"/*{"PASSES": [{"TARGET": "last", "PERSISTENT": true}]}*/"#;
        let color = format!("FRAMEINDEX == 0 ? vec4(1, {green}, 0, 1) : IMG_THIS_PIXEL(last)");
        rig.home.write("seed.fs", format!("{header} void main() {{ gl_FragColor = {color}; }}"))
    };
    let live = rig.start(Some(cue("", &serde_json::json!({"plugin": seeding(0.0)}).to_string())), false);
    wait_for_color(&live, [255, 0, 0]);
    live.send(Command::fire(Host::Reset));
    settled(&live);
    wait_for_color(&live, [255, 0, 0]);
    seeding(0.2);
    wait_for_color(&live, [255, 51, 0]);
    end(live);
}

#[test]
fn a_new_feedback_shader_starts_clear_of_the_looks_before_it() {
    let rig = Rig::new();
    let adding = |name: &str, color: &str| {
        let header = r#"/*{"PASSES": [{"TARGET": "last", "PERSISTENT": true}]}*/"#;
        let code =
            format!("{header} void main() {{ gl_FragColor = IMG_THIS_PIXEL(last) + vec4({color}, 1); }}");
        cue(name, &serde_json::json!({"plugin": rig.home.write(&format!("{name}.fs"), code)}).to_string())
    };
    let live = rig.start(Some(adding("red", "1, 0, 0")), false);
    live.send(Command::host(Host::Seconds, 0.0));
    wait_for_color(&live, [255, 0, 0]);
    for (name, color, shown) in [("green", "0, 1, 0", [0, 255, 0]), ("blue", "0, 0, 1", [0, 0, 255])] {
        live.send(Command::Launch(adding(name, color)));
        wait_for_color(&live, shown);
        settled(&live);
    }
    end(live);
}

#[test]
fn a_look_that_comes_back_hears_the_sound_again() {
    let rig = Rig::new();
    let header = r#"/*{"INPUTS": [{"NAME": "wave", "TYPE": "audio"}]}*/"#;
    let color = "vec4(step(0.25, IMG_NORM_PIXEL(wave, vec2(0.5)).r), 0, 1, 1)";
    let file = rig.home.write("wave.fs", format!("{header} void main() {{ gl_FragColor = {color}; }}"));
    let hearing = cue("wave", &serde_json::json!({"plugin": file}).to_string());
    let live = rig.start(Some(hearing.clone()), false);
    live.send(Command::host(Host::Seconds, 0.0));
    wait_for_color(&live, [255, 0, 255]);
    for (look, color) in [(rig.solid("1.0"), [255, 0, 0]), (hearing, [255, 0, 255])] {
        live.send(Command::Launch(look));
        wait_for_color(&live, color);
        settled(&live);
    }
    end(live);
}

#[test]
fn a_session_or_settings_file_that_is_rubbish_is_kept_and_the_show_starts() {
    let rig = Rig::new();
    rig.home.write("state/session-1.json", "rubbish");
    rig.home.write("config/settings.json", "{ \"fps\": ");
    assert!(Settings::load(&rig.folders).notices[0].text.contains("settings.json"));
    let live = rig.start(Some(rig.solid("1.0")), false);
    wait_for_notice(&live, "cannot be resumed");
    live.change_settings(|settings| settings.ui_scale = 1.5);
    end(live);
    let kept = |name| fs::read_to_string(rig.home.path(name)).unwrap();
    assert_eq!(
        [kept("state/session-1 unreadable.json"), kept("config/settings unreadable.json")],
        ["rubbish", "{ \"fps\": "]
    );
}

#[test]
fn saving_settings_keeps_unknown_keys_and_not_the_command_lines_overrides() {
    let rig = Rig::new();
    rig.home.write("config/settings.json", r#"{"version": 1, "later": true, "Journal": {"Budget_MB": 5}}"#);
    let live = rig.start(Some(rig.solid("1.0")), false);
    live.change_settings(|settings| settings.journal.budget_mb = 9);
    end(live);
    let saved = virga::file::json::read_untyped(&Settings::path(&rig.folders)).unwrap();
    assert_eq!(saved, serde_json::json!({"version": 1, "later": true, "Journal": {"Budget_MB": 9}}));
}

#[test]
fn a_plugin_that_was_playing_in_two_crashes_is_set_aside_until_it_changes() {
    let rig = Rig::new();
    for after_crash in [false, true] {
        let live = rig.start(Some(rig.solid("1.0")), after_crash);
        wait_for_color(&live, [255, 0, 0]);
        end(live);
    }
    let live = rig.start(None, true);
    wait_for_notice(&live, "solid crashed virga twice");
    wait_for_color(&live, [0, 0, 0]);
    rig.solid("0.4");
    wait_for_color(&live, [102, 0, 0]);
    end(live);
}

#[test]
fn two_copies_keep_sessions_of_their_own() {
    let folders = Folders::below(&Home::new().path(""));
    let (first, second) = (Session::claim(&folders, false, None), Session::claim(&folders, false, None));
    assert_eq!((first.slot(), second.slot()), (1, 2));
    drop((first, second));
    assert_eq!(Session::claim(&folders, false, Some(2)).slot(), 2);
    fs::remove_dir_all(folders.state.parent().unwrap()).unwrap();
}

#[test]
fn a_change_of_rate_begins_another_journal_that_plays_on_its_own() {
    let rig = Rig::new();
    let live = rig.start(Some(rig.solid("1.0")), false);
    live.send(set("solid", "green", 0.2));
    wait_for_color(&live, [255, 51, 0]);
    let first = live.status().journal.clone();
    live.change_settings(|settings| settings.fps = 25.0);
    let second = wait_for("another journal", || {
        live.status().journal.clone().filter(|now| Some(now) != first.as_ref())
    });
    settled(&live);
    end(live);
    assert_eq!(
        rig.home.render(&[second.to_str().unwrap(), "--frames", "1"]).get_pixel(3, 3).0,
        [255, 51, 0, 255]
    );
}

#[test]
fn a_session_that_could_not_be_saved_is_saved_once_it_can_be() {
    let rig = Rig::new();
    let (live, path) = (rig.start(Some(rig.solid("1.0")), false), rig.home.path("state/session-1.json"));
    wait_until("a folder in the file's place", || {
        fs::remove_file(&path).and_then(|()| fs::create_dir(&path)).is_ok()
    });
    live.send(set("solid", "green", 0.125));
    wait_for_notice(&live, "would not come back");
    fs::remove_dir(&path).unwrap();
    wait_until("the session", || fs::read_to_string(&path).is_ok_and(|text| text.contains("0.125")));
    end(live);
}

#[test]
fn a_recording_says_that_it_has_no_sound_and_that_it_keeps_a_stream_from_starting() {
    let rig = Rig::new();
    let live = rig.start(Some(rig.solid("1.0")), false);
    live.change_settings(|settings| settings.record.stream = "rtmp://127.0.0.1:1/live".into());
    live.send(Command::host(Host::Record, true));
    wait_for_notice(&live, "will have no sound");
    live.send(Command::host(Host::Stream, true));
    wait_for_notice(&live, "stop the recording first");
    assert!(!live.status().desk.streaming);
    end(live);
}
