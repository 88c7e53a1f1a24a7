use std::fs;

use virga::{
    control::{Binding, Map, Mode, Settings, Source},
    file::{Folders, write_atomically},
};

use crate::rig::*;

fn fader(number: u8) -> Binding {
    Binding::new(Source::Cc { channel: 1, number }, address("_.brightness"))
}

fn write(folders: &Folders, name: &str, text: &str) {
    write_atomically(&folders.maps().join(name), text.as_bytes()).unwrap();
}

#[test]
fn an_edit_is_saved_even_at_the_last_moment() {
    let rig = Rig::start(quiet());
    let path = quiet().map_path(&rig.folders);
    assert!(!path.exists());
    rig.controls.edit_map(|map| map.bindings.push(fader(7)));
    rig.controls.stop();
    assert_eq!(Map::read(&path).unwrap().content.bindings, [fader(7)]);
}

#[test]
fn a_map_written_by_hand_plays_and_keeps_what_virga_does_not_know() {
    let text = "\u{feff}{ \"Version\": 1, // for the tablet\r\n \"bindings\": [{ \"source\": { \"type\": \"OSC\", \
                \"address\": \"/go\" }, \"target\": { \"node\": \"_\", \"param\": \"freeze\" }, \"Mode\": \"Toggle\", \
                \"colour\": \"red\" },] }";
    let settings = Settings { map: "Café set".into(), ..with_osc() };
    let mut rig = Rig::prepared(settings.clone(), |folders| write(folders, "Café set.json", text));
    rig.notice("unknown key \"colour\"");
    rig.oscsend("/go");
    rig.expect("_.freeze", true);
    rig.controls.edit_map(|map| map.bindings[0].mode = Mode::Momentary);
    rig.controls.stop();
    let saved = fs::read_to_string(settings.map_path(&rig.folders)).unwrap();
    assert!(saved.contains("\"colour\": \"red\"") && saved.contains("momentary"), "{saved}");
}

#[test]
fn a_map_that_cannot_be_read_is_named_and_never_written_over() {
    let channel_zero = r#"{ "version": 1, "bindings": [{ "source": { "type": "bend", "channel": 0 },
                            "target": { "node": "_", "param": "speed" } }] }"#;
    for (text, cause) in [
        ("{ \"version\": 1, [", "line 1"),
        ("{ \"version\": 2 }", "newer"),
        (channel_zero, "bindings[0]: channel"),
    ] {
        let mut rig = Rig::prepared(quiet(), |folders| write(folders, "default.json", text));
        let notice = rig.notice("default.json");
        assert!(notice.contains(cause), "{notice}");
        rig.controls.edit_map(|map| map.bindings.push(fader(7)));
        rig.controls.stop();
        assert_eq!(fs::read_to_string(rig.folders.maps().join("default.json.1.bak")).unwrap(), text);
    }
}

#[test]
fn maps_are_switched_copied_and_reloaded_while_playing() {
    let mut rig = Rig::start(quiet());
    rig.controls.edit_map(|map| map.bindings.push(fader(7)));
    rig.controls.copy_map("tour");
    rig.controls.set_settings(Settings { map: "club".into(), ..quiet() });
    rig.until(|rig| rig.controls.status().map.bindings.is_empty());
    rig.until(|rig| rig.controls.status().maps == ["default", "tour"]);
    rig.controls.copy_map("tour");
    rig.notice("already");
    write(&rig.folders, "club.json", &fs::read_to_string(rig.folders.maps().join("tour.json")).unwrap());
    rig.until(|rig| rig.controls.status().map.bindings == [fader(7)]);
}

#[test]
fn a_faulty_edit_is_refused() {
    let mut rig = Rig::start(quiet());
    rig.controls.edit_map(|map| map.bindings.push(fader(200)));
    rig.notice("from 0 to 127");
    assert!(rig.controls.status().map.bindings.is_empty());
}

#[test]
fn a_name_stays_inside_the_folder_of_maps() {
    let folders = Folders::below("home".as_ref());
    for map in ["../up", "a/b.json", "..", ""] {
        assert_eq!(
            Settings { map: map.into(), ..quiet() }.map_path(&folders).parent(),
            Some(&*folders.maps())
        );
    }
}
