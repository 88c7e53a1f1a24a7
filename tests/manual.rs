//! The README and the manual, held to the program: their commands run, their examples open, and
//! their links lead somewhere.
#![cfg(target_os = "linux")]

mod common;
#[allow(dead_code)]
#[path = "window/desktop.rs"]
mod desktop;
#[allow(dead_code)]
#[path = "window/user.rs"]
mod user;

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use common::{Home, Running, free_port, printed, wait_until};
use desktop::Desktop;
use user::User;
use virga::{control::Map, file::Folders, live::Settings};

/// Stands for `virga` in the manual's commands, and keeps each to a second and a small picture.
const QUICK: &str = r#"
virga() {
  local words=() live=1
  case $1 in render | bench | doctor) live= ;; check | analyze | new | pack) exec "$VIRGA" "$@" ;; esac
  while [ $# -gt 0 ]; do
    case $1 in --size | --start) shift ;; --duration) [ $live ] || words+=("$1" 0.3); shift ;; *) words+=("$1") ;; esac
    shift
  done
  exec "$VIRGA" "${words[@]}" --size 64x36 ${live:+--duration $SECONDS_LIVE}
}"#;

fn pages() -> Vec<(PathBuf, String)> {
    let manual = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages =
        manual.filter(|path| path.extension().is_some_and(|it| it == "md")).chain(["README.md".into()]);
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// A line of the manual, in a shell, with `port` for its port 9000.
fn shell(user: &User, line: &str, port: u16, seconds: u32) -> Command {
    let (virga, mut shell) = (user.command(""), Command::new("bash"));
    for (name, value) in virga.get_envs() {
        _ = if let Some(value) = value { shell.env(name, value) } else { shell.env_remove(name) };
    }
    shell.env("VIRGA", virga.get_program()).env("SECONDS_LIVE", seconds.to_string()).env("NO_PROXY", "*");
    let line = line.replace("9000", &port.to_string());
    shell.arg("-c").arg(format!("{QUICK}\n{line}")).current_dir(user.path("")).stdin(Stdio::null());
    shell
}

/// A user who has the files that the manual speaks of.
fn reader(desktop: &Desktop) -> User {
    let user = User::at(desktop);
    symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders"), user.path("shaders")).unwrap();
    user.write("flat.fs", "/*{}*/ void main() { gl_FragColor = vec4(1.0); }");
    for name in ["night.json", "lobby.json"] {
        user.write(name, r#"{"version": 1, "pages": [{"cells": [{"preset": "cloud"}]}]}"#);
    }
    let media =
        "ffmpeg -v error -f lavfi -i sine=d=1 track.flac -f lavfi -i testsrc=s=32x18:d=1 -map 1 loop.mov";
    assert!(shell(&user, media, 0, 0).status().unwrap().success());
    user
}

#[test]
fn every_virga_command_in_the_manual_succeeds() {
    let (desktop, mut ran) = (Desktop::with_one_display(), 0);
    for (path, page) in pages() {
        // A stream needs a listener, which the recording tests give it.
        let lines = blocks(&page, "sh").flat_map(str::lines).filter(|line| !line.contains("://"));
        let lines: Vec<_> =
            lines.filter(|line| line.starts_with("virga") || line.starts_with("ffmpeg")).collect();
        let user = (!lines.is_empty()).then(|| reader(&desktop));
        for (user, line) in user.iter().flat_map(|user| lines.iter().map(move |line| (user, line))) {
            let output = shell(user, line, free_port(), 1).output().unwrap();
            assert!(output.status.success(), "{}: {line}: {}", path.display(), printed(&output));
            ran += 1;
        }
    }
    assert!(ran >= 20, "only {ran} commands were found");
}

#[test]
fn the_manuals_osc_messages_reach_their_controls() {
    let (user, port, page) = (User::without_display(), free_port(), include_str!("../docs/control.md"));
    let starting = |word| blocks(page, "sh").flat_map(str::lines).filter(move |line| line.starts_with(word));
    let start = format!("{} --headless", starting("virga").next().unwrap());
    let _virga = Running(shell(&user, &start, port, 90).spawn().unwrap());
    wait_until("the value that was sent", || {
        starting("oscsend").for_each(|line| assert!(shell(&user, line, port, 0).status().unwrap().success()));
        printed(&shell(&user, starting("curl").next().unwrap(), port, 0).output().unwrap()).contains("[0.3")
    });
}

#[test]
fn every_whole_file_in_the_manual_opens_without_a_remark() {
    let (home, pages) = (Home::new(), pages());
    let files: Vec<_> = pages
        .iter()
        .flat_map(|(_, page)| blocks(page, "json"))
        .filter(|json| json.contains("\"version\""))
        .collect();
    for json in &files {
        let path = home.write("config/settings.json", json);
        let remarks = if json.contains("\"bindings\"") {
            Map::read(&path).unwrap().notices
        } else if json.contains("\"layers\"") {
            virga::library::source::check(&path, &Default::default()).unwrap()
        } else {
            Settings::load(&Folders::below(&home.path(""))).notices
        };
        assert_eq!(remarks, [], "{json}");
    }
    assert!(files.len() >= 5);
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading =
                |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !(target.exists() && (heading.is_empty() || fs::read_to_string(target).is_ok_and(has_heading)))
            {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
