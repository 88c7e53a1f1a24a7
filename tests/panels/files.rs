//! Presets, sets and dropped files.

use std::fs;

use nannou_egui::egui::{Key, Modifiers, vec2};
use virga::{
    param::Size,
    show::{
        Deck, Look, Origin, Stage,
        preset::{self, Document},
    },
    ui::Projector,
};

use super::rig::{Rig, at};
use crate::common::Home;

const GREY: &str = r#"{ "version": 1, "layers": [{ "chain": [{ "plugin": "greyscale" }] }] }"#;
const SHADER: &str = "void mainImage(out vec4 color, in vec2 place) { color = vec4(1.0); }";

fn with_own_preset() -> Rig {
    let home = Home::new();
    home.write("data/presets/a grey.json", GREY);
    Rig::start(home, Look::of(vec![Stage::new("grain")]), |_| {})
}

#[test]
fn saving_asks_before_it_replaces_and_a_path_stays_a_name() {
    let mut rig = with_own_preset();
    let own = rig.home.path("data/presets/a grey.json");
    rig.press(Modifiers::COMMAND, Key::S);
    rig.enter("A Grey");
    rig.text("Replace");
    rig.key(Key::Enter);
    assert_eq!(fs::read_to_string(&own).unwrap(), GREY);
    rig.click_on("Replace");
    rig.until_shown("the save", |show| show.air.origin == Origin::File(own.clone()));
    assert!(fs::read_to_string(&own).unwrap().contains("grain"));

    rig.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    rig.enter("../up");
    rig.until_shown("the second save", |show| show.air.name == "../up");
    let Origin::File(file) = rig.desk().show.air.origin.clone() else { panic!() };
    assert_eq!(file.parent(), own.parent());
}

#[test]
fn a_preset_is_renamed_duplicated_deleted_and_restored() {
    let mut rig = with_own_preset();
    let exists = |rig: &Rig, name: &str| rig.home.path(&format!("data/presets/{name}.json")).exists();
    rig.pick("a grey", "Rename…");
    rig.enter("ash");
    rig.pick("ash", "Duplicate");
    rig.pick("ash copy", "Delete");
    rig.until_told("Deleted ash copy");
    assert!(exists(&rig, "ash") && !exists(&rig, "a grey") && !exists(&rig, "ash copy"));
    for label in ["All", "Deleted", "Restore"] {
        rig.click_on(label);
    }
    rig.until("it to return", |rig| exists(rig, "ash copy").then_some(()));
}

#[test]
fn unsaved_edits_are_marked_outlast_a_recall_and_can_be_reverted() {
    let (mut rig, intensity) = (with_own_preset(), at("grain", "intensity"));
    let (fader, saved) = (rig.control(&intensity), rig.number(&intensity));
    rig.drag(fader.center(), fader.center() + vec2(40.0, 0.0));
    let edited = rig.number(&intensity);
    assert!(edited != saved && rig.ui.title().starts_with("first*"));
    rig.key(Key::Num1);
    rig.until_shown("the recall", |show| show.air.name == "a grey");
    for label in ["All", "Drafts", "first"] {
        rig.click_on(label);
    }
    rig.until_shown("the draft", |show| show.air.name == "first");
    assert_eq!(rig.number(&intensity), edited);
    rig.click_on("first");
    rig.click_on("Revert to saved");
    assert_eq!(rig.number(&intensity), saved);
}

#[test]
fn a_dropped_file_loads_unless_it_is_broken_or_the_show_is_locked() {
    let mut rig = Rig::playing(&["grain"]);
    let files = [("broken.json", "{ \"version\": 1,\n ?"), ("good.json", GREY), ("white.glsl", SHADER)];
    let [broken, good, shader] = files.map(|(name, text)| [rig.home.write(name, text)]);
    rig.drop_files(&broken);
    rig.until_told("broken.json");
    rig.press(Modifiers::COMMAND, Key::L);
    rig.drop_files(&good);
    rig.until_told("locked");
    assert_eq!(rig.stages(Deck::Air), ["grain"]);
    rig.press(Modifiers::COMMAND, Key::L);
    rig.drop_files(&good);
    rig.until_shown("the preset", |show| show.air.name == "good");
    rig.drop_files(&shader);
    rig.until_shown("the shader", |show| show.air.look.stage("white").is_some());
    assert_eq!(rig.stages(Deck::Air), ["greyscale", "white"]);
}

#[test]
fn before_an_audience_clicks_and_drops_land_in_the_preview() {
    let mut rig = with_own_preset();
    rig.windows.projector = Projector::Open { size: Size::FULL_HD };
    rig.drop_files(&[rig.home.write("white.glsl", SHADER)]);
    rig.until_shown("the shader", |show| show.preview.as_ref().is_some_and(|cue| cue.is_edited()));
    assert_eq!(rig.stages(Deck::Preview), ["grain", "white"]);
    rig.click_on("a grey");
    rig.until_shown("the preset", |show| show.preview.as_ref().is_some_and(|cue| cue.name == "a grey"));
    assert_eq!(rig.stages(Deck::Air), ["grain"]);

    let crossfader = rig.control(&virga::show::Host::Crossfader.address());
    rig.drag(crossfader.left_center() + vec2(9.0, 0.0), crossfader.right_center() + vec2(30.0, 0.0));
    assert_eq!(rig.stages(Deck::Air), ["greyscale"]);
}

#[test]
fn a_set_is_filled_from_a_folder_arranged_played_and_saved() {
    let mut rig = with_own_preset();
    for name in ["one", "two"] {
        rig.home.write(&format!("clips/{name}.glsl"), SHADER);
    }
    rig.drop_files(&[rig.home.path("clips")]);
    let [one, two, preset] = ["one", "two", "a grey"].map(|name| rig.text(name));
    rig.drag(two, one);
    rig.drag(preset, two);
    rig.until_shown("the dragged preset", |show| show.cells().len() == 3);
    rig.key(Key::C);
    rig.pick("two", "Rename…");
    rig.enter("opener");
    rig.key(Key::Num2);
    rig.until_shown("the second cell", |show| show.air.name == "one");

    rig.press(Modifiers::COMMAND, Key::S);
    rig.enter("friday");
    rig.until_shown("the save", |show| !show.set_is_unsaved());
    let Document::Set(set) = preset::read(&rig.home.path("data/sets/friday.json")).unwrap().content else {
        panic!()
    };
    assert_eq!(set.cells().map(|cell| &*cell.name).collect::<Vec<_>>(), ["opener", "one", "a grey", "first"]);
}

#[test]
fn another_set_opens_only_once_asked_and_once_the_unsaved_one_is_on_the_disk() {
    let mut rig = Rig::playing(&["grain"]);
    let other =
        [rig.home.write("other.json", r#"{"version": 1, "pages": [{"cells": [{"preset": "dusk"}]}]}"#)];
    rig.key(Key::C);
    rig.until_shown("the cell", |show| show.set_is_unsaved());
    let obstacle = rig.home.write("data/sets", "no folder");
    rig.drop_files(&other);
    rig.until_told("stays open");
    fs::remove_file(obstacle).unwrap();

    rig.windows.projector = Projector::Open { size: Size::FULL_HD };
    rig.drop_files(&other);
    rig.text("Change the set?");
    assert_eq!(rig.desk().show.cells()[0].name, "first");
    rig.click_on("Change");
    rig.until_shown("the other set", |show| show.cells()[0].name == "dusk");
    assert!(fs::read_to_string(rig.home.path("data/sets/Set (unsaved).json")).unwrap().contains("grain"));
}
