//! Finding plugins, keeping their translations, and reloading them when they are saved.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use virga::{
    file::Folders,
    library::plugins::{MAX_CACHE_BYTES, PluginService, Plugins},
    plugin::Role,
};

use super::*;

fn plugins(home: &Home) -> Plugins {
    Plugins::new(&Folders::below(&home.path("")), &[home.path("more")])
}

fn by(credit: &str) -> String {
    isf(&format!(r#""CREDIT": "{credit}""#), WHITE)
}

/// Waits for a good program, past any error from a file that was caught half written.
fn next_program(service: &PluginService) -> Arc<Program> {
    wait_for("a program", || service.poll().pop()?.result.ok())
}

fn next_error(service: &PluginService, cause: &str) -> PluginError {
    wait_for(cause, || service.poll().pop()?.result.err().filter(|error| error.cause.contains(cause)))
}

fn cache_entries(home: &Home) -> Vec<PathBuf> {
    fs::read_dir(home.path("cache/plugins")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_name_is_found_in_any_case_and_a_slip_gets_the_nearest() {
    let home = Home::new();
    home.write("more/deep/Été Waves.fs", by("me"));
    assert_eq!(plugins(&home).find("été waves").unwrap().credit, "me");
    assert_eq!(plugins(&home).find("CLOUD").unwrap().name, "cloud");
    assert!(plugins(&home).find("cluod").unwrap_err().to_string().contains(r#"did you mean "cloud""#));
}

#[test]
fn a_users_file_never_changes_what_a_bundled_name_means() {
    let home = Home::new();
    let twin = home.write("more/cloud.fs", by("twin"));
    home.write("more/Cloud.frag", by("capital"));
    let plugins = plugins(&home);
    assert_eq!(plugins.find("cloud").unwrap().source.path, PathBuf::from("cloud.wgsl"));
    assert_eq!(plugins.find("Cloud").unwrap().credit, "capital");
    let entry = plugins.catalogue().into_iter().find(|entry| entry.path.as_ref() == Some(&twin)).unwrap();
    assert_eq!(plugins.find(&entry.reference).unwrap().credit, "twin");
}

#[test]
fn a_translation_is_kept_and_a_corrupt_one_is_rebuilt() {
    let home = Home::new();
    home.write("more/a.fs", by("me"));
    let passes = || format!("{:?}", postcard::to_stdvec(&plugins(&home).find("a").unwrap().passes));
    let cold = passes();
    let [entry] = &cache_entries(&home)[..] else { panic!("one entry is expected") };
    let sound = fs::read(entry).unwrap();
    assert_eq!(passes(), cold);
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for corrupt in [&flipped[..], &sound[..sound.len() / 2], &[]] {
        fs::write(entry, corrupt).unwrap();
        assert_eq!(passes(), cold);
        assert_eq!(fs::read(entry).unwrap(), sound);
    }
}

#[test]
fn a_known_plugin_comes_from_the_cache_and_a_changed_one_does_not() {
    let (home, plain) = (Home::new(), by("me"));
    let load = |text: &str| plugins(&home).load(source("a.fs", text)).unwrap();
    load(&isf("", "void main() { gl_FragColor = vec4(TIME); }"));
    let animated = cache_entries(&home).remove(0);
    assert!(!load(&plain).animated);
    // With another shader's entry in its place, the program shows where it came from.
    let entry = cache_entries(&home).into_iter().find(|entry| *entry != animated).unwrap();
    fs::copy(animated, entry).unwrap();
    assert!(load(&plain).animated);
}

#[test]
fn the_cache_drops_what_was_used_longest_ago() {
    let home = Home::new();
    for (name, age) in [("old", 2000), ("recent", 1000)] {
        let file = fs::File::create(home.write(&format!("cache/plugins/{name}"), "")).unwrap();
        file.set_len(MAX_CACHE_BYTES * 2 / 3).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    }
    plugins(&home).load(source("a.fs", WHITE)).unwrap();
    assert!(!home.path("cache/plugins/old").exists() && home.path("cache/plugins/recent").exists());
}

#[test]
fn each_save_gives_a_new_program_or_the_error_in_it() {
    let home = Home::new();
    let path = home.write("elsewhere/a.fs", by("first"));
    let service = PluginService::start(plugins(&home)).unwrap();
    service.request(path.to_str().unwrap());
    assert_eq!(next_program(&service).credit, "first");

    fs::write(&path, isf("", "void main() {\n oops; }")).unwrap();
    assert_eq!(next_error(&service, "oops").line, Some(3));
    fs::write(&path, "").unwrap();
    next_error(&service, "no main");
    fs::rename(home.write("elsewhere/a.fs.tmp", by("renamed")), &path).unwrap();
    assert_eq!(next_program(&service).credit, "renamed");

    fs::remove_dir_all(home.path("elsewhere")).unwrap();
    next_error(&service, "cannot be read");
    for credit in ["returned", "still watched"] {
        home.write("elsewhere/a.fs", by(credit));
        assert_eq!(next_program(&service).credit, credit);
    }
}

#[test]
fn saving_a_vertex_shader_or_an_imported_image_reloads_too() {
    let home = Home::new();
    home.write("more/a.fs", isf(r#""IMPORTED": {"i": {"PATH": "../images/i.png"}}"#, WHITE));
    home.write("images/i.png", "");
    let service = PluginService::start(plugins(&home)).unwrap();
    service.request("a");
    assert!(next_program(&service).passes[0].vertex.is_none());
    home.write("more/a.vs", "void main() { isf_vertShaderInit(); }");
    let program = next_program(&service);
    assert!(program.passes[0].vertex.is_some());
    home.image("images/i.png", 1, &[[0; 4]]);
    assert_eq!(next_program(&service).version, program.version);
}

#[test]
fn a_name_that_was_unknown_loads_once_its_file_arrives() {
    let home = Home::new();
    let service = PluginService::start(plugins(&home)).unwrap();
    service.request("late");
    next_error(&service, "no plugin of this name");
    home.write("data/plugins/new/late.fs", by("me"));
    assert_eq!(next_program(&service).credit, "me");
}

#[test]
fn the_catalogue_lists_two_thousand_files_and_follows_the_folder() {
    let home = Home::new();
    let keys = r#""CATEGORIES": ["Blur"], "DESCRIPTION": "Soft.", "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]"#;
    for n in 0..2000 {
        home.write(&format!("more/{}/p{n}.fs", n % 10), isf(keys, "never compiled"));
    }
    home.write("more/._p0.fs", "macOS leaves these");
    let service = PluginService::start(plugins(&home)).unwrap();
    let own = |count| {
        let own: Vec<_> = service.catalogue().iter().filter(|entry| entry.path.is_some()).cloned().collect();
        (own.len() == count).then_some(own)
    };
    let first = wait_for("the catalogue", || own(2000)).remove(0);
    assert_eq!((&*first.name, first.role, &*first.description), ("p0", Role::Filter, "Soft."));
    assert_eq!(first.categories, ["Blur"]);

    home.write("more/broken.fs", "/*{ oops");
    assert!(wait_for("the catalogue", || own(2001))[0].error.is_some());
    fs::rename(home.path("more/3"), home.path("gone")).unwrap();
    wait_for("the catalogue", || own(1801));
}
