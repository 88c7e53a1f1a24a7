//! What users have stored opens whole in every later release. The files in `stored/` were written by the
//! release that began each format version, and are never written again.

mod common;

use std::{fs, path::Path};

use common::{Home, largest_difference, picture};
use serde_json::{Value, json};
use virga::{
    control::Map,
    file::{Folders, json},
    live::{Session, Settings},
    show::preset::{self, Document},
};

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/1");

/// A later release may add keys, and must lose none.
#[track_caller]
fn assert_holds(now: &Value, then: &Value) {
    match then {
        Value::Object(keys) => keys.iter().for_each(|(key, then)| assert_holds(&now[key], then)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, then)| assert_holds(&now[index], then))
        }
        _ => assert_eq!(now, then),
    }
}

fn stored(name: &str) -> Value {
    json::read_untyped(&Path::new(VERSION_1).join(name)).unwrap()
}

#[test]
fn a_preset_and_a_set_are_written_back_whole() {
    let home = Home::new();
    for name in ["preset.json", "set.json"] {
        let (loaded, again) = (preset::read(&Path::new(VERSION_1).join(name)).unwrap(), home.path(name));
        assert_eq!(loaded.notices, []);
        match loaded.content {
            Document::Preset(look) => preset::write_preset(&again, &look).unwrap(),
            Document::Set(set) => preset::write_set(&again, &set).unwrap(),
        }
        assert_holds(&json::read_untyped(&again).unwrap(), &stored(name));
    }
}

#[test]
fn settings_a_map_and_a_session_are_read_whole() {
    let home = Home::new();
    let folders = Folders::below(&home.path(""));
    home.write("config/settings.json", stored("settings.json").to_string());
    assert_holds(&json!(Settings::load(&folders).content), &stored("settings.json"));

    let map = Map::read(&Path::new(VERSION_1).join("map.json")).unwrap().content;
    assert_holds(&json!(map), &stored("map.json"));

    home.write("state/session-1.json", fs::read(Path::new(VERSION_1).join("session.json")).unwrap());
    let show = Session::claim(&folders, false, None).resume(None, &folders, &mut Vec::new());
    assert_holds(&json!(show), &stored("session.json")["show"]);
}

#[test]
fn a_journal_draws_what_it_drew() {
    let again = Home::new().render(&[&format!("{VERSION_1}/night.journal")]);
    assert!(largest_difference(&again, &picture(&Path::new(VERSION_1).join("last-frame.png"))) <= 2);
}
