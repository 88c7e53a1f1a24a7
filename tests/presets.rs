//! Preset and set files: what opens, what is said about it, and what is written back.

mod common;

use std::{fs, path::Path};

use common::{Home, largest_difference, rehearsal::look};
use proptest::prelude::*;
use serde_json::{Value as Json, json};
use virga::{
    file::{self, Folders},
    library::{
        plugins::Plugins,
        presets::{self, Shelf, Taken},
        source,
    },
    modulate::Source,
    show::{Look, Origin, preset},
};

const SMALLEST: &str = r#"{
  "version": 1,
  "layers": [
    { "chain": [
        { "plugin": "cloud", "values": { "speed": 0.6 } },
        { "plugin": "grain", "values": { "intensity": 0.3 } }
    ] }
  ]
}"#;

fn open(path: &Path) -> Look {
    Look::clone(&presets::open_preset(&Origin::File(path.into())).unwrap().content.look)
}

fn bundled() -> Vec<(String, Look)> {
    let entries = Shelf::presets(&Folders::below(&Home::new().path(""))).list().into_iter();
    entries
        .map(|entry| (entry.name, Look::clone(&presets::open_preset(&entry.origin).unwrap().content.look)))
        .collect()
}

#[test]
fn a_preset_as_people_save_it_draws_the_same_picture() {
    let home = Home::new();
    let draw = |name: &str, bytes: Vec<u8>| {
        home.write(name, bytes);
        home.render(&[name, "--size", "32x18", "--start", "3"])
    };
    let clean = draw("clean.json", SMALLEST.into());
    let untidy =
        format!("\u{feff}// mine\n{}", SMALLEST.replace(" } }", ", }, /* ! */ }")).replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{SMALLEST}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let loose = SMALLEST
        .replace(": 1,", ": 1.0,")
        .replace("0.3", "\"0.3\"")
        .replace("{ \"chain", "{ \"opacity\": \"1\", \"chain");
    for (name, bytes) in [
        ("é à.json", untidy.into()),
        ("LOUD.JSON", SMALLEST.to_uppercase().into()),
        ("wide.json", utf16),
        ("loose.json", loose.into()),
    ] {
        assert!(draw(name, bytes) == clean, "{name}");
    }
}

#[test]
fn a_broken_file_names_its_place_and_cause() {
    let home = Home::new();
    for (text, expected) in [
        (SMALLEST.replace("0.6 }", "0.6 ]"), "line 5"),
        (SMALLEST.replace("\"grain\"", "7"), "layers[0].chain[1].plugin"),
        (SMALLEST.replace("\"version\": 1", "\"version\": 2"), "version 2 is newer"),
        (SMALLEST.replace("\"version\": 1,", ""), "no version"),
        (SMALLEST.replace("\"plugin\"", "\"id\": \"x\", \"plugin\""), "\"x\" is used twice"),
        (SMALLEST.replace("{ \"chain\"", "{ \"id\": \"a b\", \"chain\""), "as in \"a-b\""),
        (SMALLEST.replace("\"cloud\"", "\"clowd\""), "did you mean \"cloud\""),
        (String::new(), "no JSON"),
        ("[".repeat(100_000), "bad.json"),
        (json!({"version": 1, "layers": vec![json!({}); 257]}).to_string(), "at most 256 layers"),
    ] {
        home.write("bad.json", text);
        let said = home.refuse(&["check", "bad.json"]);
        assert!(said.contains("bad.json") && said.contains(expected), "{expected}: {said}");
    }
}

#[test]
fn what_virga_does_not_know_is_reported_kept_and_written_back() {
    let home = Home::new();
    let odd = json!({"version": 1, "author": "me", "layers": [{"opacty": 0.5, "chain": [
        {"plugin": "grian", "values": {"x": [1, "two"]}},
        {"plugin": "grain", "colour": "red", "values": {"intensity": 7, "intensty": 0.1}}
    ]}]});
    let path = home.write("odd.json", odd.to_string());
    let said: Vec<_> =
        source::check(&path, &Plugins::default()).unwrap().iter().map(ToString::to_string).collect();
    for expected in [
        r#""opacty" at layers[0] (did you mean "opacity"?)"#,
        r#"mean "grain"?"#,
        r#""intensty" (did you mean "intensity"?)"#,
        "7 is clamped to 1",
    ] {
        assert!(said.iter().any(|line| line.contains(expected)), "{expected}: {said:#?}");
    }
    preset::write_preset(&path, &open(&path)).unwrap();
    let written: Json = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    for place in [
        "/author",
        "/layers/0/opacty",
        "/layers/0/chain/0/plugin",
        "/layers/0/chain/0/values",
        "/layers/0/chain/1/colour",
        "/layers/0/chain/1/values",
    ] {
        assert_eq!(written.pointer(place), odd.pointer(place), "{place}");
    }
}

#[test]
fn a_stage_is_named_after_its_plugin_and_paths_follow_the_preset() {
    let home = Home::new();
    let stages = r#"{"plugin": "grain"}, {"plugin": "grain"}, {"plugin": "fx\\My Blur.fs", "images": {"a": {"file": "clips/a.png"}}}"#;
    let path = home.write("show/a.json", format!(r#"{{"version": 1, "layers": [{{"chain": [{stages}]}}]}}"#));
    let look = open(&path);
    assert_eq!(look.stages().map(|stage| &*stage.id).collect::<Vec<_>>(), ["grain", "grain-2", "my-blur"]);
    assert_eq!(look.files().collect::<Vec<_>>(), [home.path("show/clips/a.png")]);
    preset::write_preset(&path, &look).unwrap();
    assert!(fs::read_to_string(&path).unwrap().contains("\"fx/My Blur.fs\""));
    preset::write_preset(&home.path("elsewhere/b.json"), &look).unwrap();
    assert_eq!(open(&home.path("elsewhere/b.json")), look);
}

#[test]
fn no_save_rename_or_restore_replaces_another_preset() {
    let home = Home::new();
    let shelf = Shelf::presets(&Folders::below(&home.path("")));
    let save = |name: &str, plugin: &str| {
        let path = shelf.path_for(name, false)?;
        preset::write_preset(&path, &look(&format!(r#"[{{"chain": [{{"plugin": "{plugin}"}}]}}]"#)))
            .map(|()| path)
    };
    let (one, two) = (save("Één", "cloud").unwrap(), save("two", "grain").unwrap());
    assert!(save("één ", "invert").unwrap_err().is::<Taken>());
    assert!(shelf.rename(&two, "ÉÉN").unwrap_err().is::<Taken>());
    assert_eq!(file::name_of(&shelf.duplicate(&Origin::File(two.clone())).unwrap()), "two copy");

    let deleted = shelf.delete(&two).unwrap();
    save("two", "invert").unwrap();
    assert_eq!(shelf.deleted(), std::slice::from_ref(&deleted));
    let restored = shelf.restore(&deleted).unwrap();
    assert_eq!(
        [&one, &two, &restored].map(|path| open(path).layers[0].chain[0].plugin.clone()),
        ["cloud", "invert", "grain"]
    );
}

#[test]
fn a_save_that_is_cut_short_leaves_the_old_file_whole() {
    let home = Home::new();
    let path = home.write("a.json", SMALLEST);
    let looks = bundled();
    std::thread::scope(|scope| {
        let saving =
            scope.spawn(|| looks.iter().for_each(|(_, look)| preset::write_preset(&path, look).unwrap()));
        // What a reader sees at any moment is what a kill at that moment would leave.
        while !saving.is_finished() {
            assert!(!open(&path).layers.is_empty());
        }
    });
}

#[test]
fn every_bundled_preset_is_clean_and_names_and_uses_eight_macros() {
    let looks = bundled();
    for wanted in ["cloud", "smoke", "flashback", "old-television"] {
        assert!(looks.iter().any(|(name, _)| name == wanted), "{wanted}");
    }
    let named: Vec<_> = looks.iter().map(|(name, look)| (name.clone(), look)).collect();
    assert_eq!(source::check_looks(&named, &Plugins::default()), []);
    let sources = |look: &Look| {
        look.links().flat_map(|(_, links)| links).map(|link| link.source.clone()).collect::<Vec<_>>()
    };
    for (name, look) in &looks {
        assert_eq!(look.macros.iter().filter(|knob| !knob.name.is_empty()).count(), 8, "{name}");
        assert!((1..=8).all(|knob| sources(look).contains(&Source::Macro(knob))), "{name}");
    }
    let hears = |look: &Look| sources(look).iter().any(|source| matches!(source, Source::Sound(_)));
    assert!(looks.len() >= 12 && looks.iter().filter(|(_, look)| hears(look)).count() >= 8);
    assert_eq!(source::check(Path::new("presets/sets/demo.json"), &Plugins::default()).unwrap(), []);
}

#[test]
fn every_bundled_preset_shows_something_that_moves_in_silence() {
    let home = Home::new();
    for (name, look) in bundled() {
        // Grain would pass for motion, so it is switched off.
        let no_grain = look.stage("grain").map(|_| "--set=grain.intensity=0");
        let pattern = format!("{name}-%d.png");
        home.run(
            &[
                &["render", &name, "--size", "96x54", "--fps", "0.7", "--frames", "2", "-o", &pattern],
                no_grain.as_slice(),
            ]
            .concat(),
        );
        let frames: Vec<_> = (0..3)
            .map(|n| home.path(&format!("{name}-{n}.png")))
            .filter(|path| path.exists())
            .map(|path| common::picture(&path))
            .collect();
        let brightest = frames[0].pixels().map(|pixel| pixel[0].max(pixel[1]).max(pixel[2])).max().unwrap();
        assert!(brightest > 90 && largest_difference(&frames[0], &frames[1]) > 4, "{name}");
    }
}

#[test]
fn a_packed_set_draws_the_same_after_its_sources_are_gone() {
    let home = Home::new();
    let isf = r#"/*{"IMPORTED": {"art": {"PATH": "../art/p.png"}}}*/ void main() { gl_FragColor = IMG_NORM_PIXEL(art, isf_FragNormCoord); }"#;
    home.write("mine/fx/Show Art.fs", isf);
    home.write("data/virga/plugins/wash.wgsl", "/*{\"INPUTS\": [{\"NAME\": \"inputImage\", \"TYPE\": \"image\"}]}*/ fn shade(color: vec4f, uv: vec2f) -> vec4f { return color.gbra; }");
    for (name, shade) in [("mine/art/p.png", 200), ("mine/a/clip.png", 90), ("mine/b/clip.png", 30)] {
        image::RgbaImage::from_fn(8, 8, |x, _| image::Rgba([shade, x as u8 * 30, 7, 255]))
            .save(home.write(name, ""))
            .unwrap();
    }
    let clip = |path: &str| json!({"blend": "difference", "chain": [{"plugin": "media", "images": {"picture": {"file": path}}}]});
    let layers = json!([{"chain": [{"plugin": "fx/Show Art.fs"}, {"plugin": "wash"}]}, clip("a/clip.png"), clip("b/clip.png")]);
    home.write("mine/look.json", json!({"version": 1, "layers": layers}).to_string());
    home.write(
        "mine/night.json",
        r#"{"version": 1, "pages": [{"cells": [{"preset": "look.json"}, {"preset": "smoke"}]}]}"#,
    );
    home.write("config/virga/maps/default.json", r#"{"version": 1, "bindings": []}"#);
    let before = home.render(&["mine/night.json", "--size", "16x16"]);
    assert!(home.run(&["doctor", "mine/night.json", "--size", "16x16", "--fps", "0.1"]).contains("smoke: "));

    home.run(&["pack", "mine/night.json", "-o", "pack"]);
    assert!(home.refuse(&["pack", "mine/night.json", "-o", "pack"]).contains("exists already"));
    fs::remove_file(home.path("mine/b/clip.png")).unwrap();
    assert!(
        home.refuse(&["doctor", "mine/night.json", "--size", "16x16", "--fps", "0.1"])
            .contains("clip.png is missing")
    );
    assert!(
        home.refuse(&["pack", "mine/night.json", "-o", "half"]).contains("clip.png is missing")
            && !home.path("half").exists()
    );

    let other = Home::new();
    fs::rename(home.path("pack"), other.path("pack")).unwrap();
    drop(home);
    assert!(other.render(&["pack/night.json", "--size", "16x16"]) == before);
    assert!(other.path("pack/midi-map.json").is_file());
}

#[test]
fn the_schemas_in_the_docs_are_those_of_the_types() {
    for (path, schema) in
        [("docs/preset.schema.json", preset::preset_schema()), ("docs/set.schema.json", preset::set_schema())]
    {
        if std::env::var_os("VIRGA_UPDATE_DOCS").is_some() {
            file::json::write(path.as_ref(), &schema).unwrap();
        }
        assert!(
            file::json::read_untyped(path.as_ref()).unwrap() == json!(schema),
            "run this test with VIRGA_UPDATE_DOCS=1"
        );
    }
}

proptest! {
    #![proptest_config(common::seeded(300))]

    #[test]
    fn any_name_stays_a_name_in_its_folder(name in r"(\.\./|/|\\|%2F|CON|\.|:|é|\x00|[a-z ]){1,8}") {
        prop_assume!(!name.trim().is_empty());
        let path = file::path_for(Path::new("shelf"), &name, "json").unwrap();
        prop_assert_eq!(path.parent(), Some(Path::new("shelf")));
        prop_assert!(!file::is_hidden(&path));
        prop_assert_eq!(file::name_of(&path), name.trim());
    }
}
