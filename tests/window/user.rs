//! A user with a home folder of their own, and the copies of virga that they start.

use std::{
    fs,
    ops::Deref,
    path::PathBuf,
    process::{Command, ExitStatus, Stdio},
};

use image::{Rgb, RgbImage};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::desktop::{Area, Desktop, Window, signal};
use crate::common::{Home, Running, free_port, send_osc, wait_for, wait_until};

/// Stands still, is alike under no flip, and has one control.
const SWATCH: &str = r#"/*{ "INPUTS": [{ "NAME": "red", "TYPE": "float", "DEFAULT": 0.2 }] }*/
fn pixel(uv: vec2f) -> vec4f { return vec4f(u.red, step(vec2f(0.5), uv), 1.0); }"#;

/// What the swatch looks like over `area`.
pub fn swatch(red: u8, Area { width, height, .. }: Area) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        Rgb([red, 255 * u8::from(x >= width / 2), 255 * u8::from(y < height / 2)])
    })
}

pub fn black(area: Area) -> RgbImage {
    RgbImage::new(area.width, area.height)
}

pub struct User {
    home: Home,
    display: Option<String>,
}

impl Deref for User {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl User {
    pub fn without_display() -> Self {
        let user = Self { home: Home::new(), display: None };
        user.write("swatch.wgsl", SWATCH);
        user.set(json!({}));
        user
    }

    pub fn at(desktop: &Desktop) -> Self {
        Self { display: Some(desktop.name.clone()), ..Self::without_display() }
    }

    /// Replaces the settings. No microphone is ever opened.
    pub fn set(&self, mut settings: Value) {
        settings["sound"] = json!({ "enabled": false });
        self.write("config/virga/settings.json", settings.to_string());
    }

    /// The files of a folder, by name.
    pub fn files(&self, folder: &str) -> Vec<PathBuf> {
        let mut files: Vec<_> = fs::read_dir(self.path(folder))
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .collect();
        files.sort();
        files
    }

    /// Whether any file below a folder has this text in it, spaces aside.
    pub fn has_saved(&self, folder: &str, text: &str) -> bool {
        let mut files = walkdir::WalkDir::new(self.path(folder)).into_iter().flatten();
        files.any(|file| {
            fs::read_to_string(file.path()).is_ok_and(|saved| saved.replace(' ', "").contains(text))
        })
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.virga(&arguments.split_whitespace().collect::<Vec<_>>());
        // So that it finds neither the bus nor the sound servers of whoever runs the test.
        command
            .env_remove("DBUS_SESSION_BUS_ADDRESS")
            .env("XDG_RUNTIME_DIR", self.path(""))
            .stdin(Stdio::null());
        command.env("JACK_DEFAULT_SERVER", "virga-test-none");
        command.envs(self.display.iter().map(|name| ("DISPLAY", name)));
        command
    }

    /// Starts a small, slow show that listens for OSC.
    pub fn start(&self, arguments: &str) -> Virga {
        self.start_with(arguments, |_| {})
    }

    pub fn start_with(&self, arguments: &str, prepare: impl FnOnce(&mut Command)) -> Virga {
        let port = free_port();
        let mut command =
            self.command(&format!("{arguments} --size 320x180 --fps 10 --osc 127.0.0.1:{port}"));
        prepare(&mut command);
        Virga::spawn(command, port)
    }
}

pub struct Virga {
    child: Running,
    log: NamedTempFile,
    pub port: u16,
}

impl Virga {
    pub fn spawn(mut command: Command, port: u16) -> Self {
        let log = NamedTempFile::new().unwrap();
        Self { child: Running(command.stderr(log.reopen().unwrap()).spawn().unwrap()), log, port }
    }

    pub fn pid(&self) -> u32 {
        self.child.0.id()
    }

    pub fn stderr(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    fn window<'a>(&self, desktop: &'a Desktop, is_projector: bool) -> Option<Window<'a>> {
        let mut windows = desktop.windows(self.pid()).into_iter();
        // The control window's title names the look once the panels have drawn.
        windows
            .find(|(_, title)| title != "virga" && (title == "virga projector") == is_projector)
            .map(|found| found.0)
    }

    pub fn controls<'a>(&self, desktop: &'a Desktop) -> Window<'a> {
        wait_for("the control window", || self.window(desktop, false))
    }

    pub fn projector<'a>(&self, desktop: &'a Desktop) -> Window<'a> {
        wait_for("the projector window", || self.window(desktop, true))
    }

    pub fn has_projector(&self, desktop: &Desktop) -> bool {
        self.window(desktop, true).is_some()
    }

    pub fn osc(&self, address: &str, value: f32) {
        send_osc(self.port, address, value);
    }

    /// Plays the swatch's control until `area` shows it, which proves the whole show alive.
    #[track_caller]
    pub fn play_red(&self, red: u8, desktop: &Desktop, area: Area) {
        wait_until("the picture to follow a control", || {
            self.osc("swatch/red", f32::from(red) / 255.0);
            desktop.photograph(area) == swatch(red, area)
        });
    }

    pub fn signal(&self, number: i32) {
        signal(&self.child.0, number);
    }

    pub fn is_running(&mut self) -> bool {
        self.child.0.try_wait().unwrap().is_none()
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        wait_for("virga to end", || self.child.0.try_wait().unwrap())
    }

    #[track_caller]
    pub fn ends_well(&mut self) {
        let status = self.wait();
        assert!(status.success() && !self.stderr().contains("panicked"), "{status}");
    }
}

impl Drop for Virga {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("virga said: {}", self.stderr());
        }
    }
}

/// How many frames of a video can be decoded.
pub fn frames_in(video: &std::path::Path) -> usize {
    let query = "-v quiet -select_streams v -count_frames -show_entries stream=nb_read_frames -of csv=p=0";
    let output = Command::new("ffprobe").args(query.split(' ')).arg(video).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().trim_end_matches(',').parse().unwrap_or(0)
}
