//! A show in real windows, with autopilot, music, MIDI, OSC and a recording, and the mishaps that
//! befall it. After each one the picture must still move, and what failed must come back.

#[allow(dead_code)]
#[path = "../window/desktop.rs"]
pub mod desktop;
#[path = "../control/jack.rs"]
mod jack;
#[allow(dead_code)]
#[path = "../sound/music.rs"]
mod music;
#[allow(dead_code)]
#[path = "../sound/server.rs"]
mod server;
#[allow(dead_code)]
#[path = "../window/user.rs"]
mod user;

use std::{
    fs,
    io::{self, Read, Write},
    net::TcpStream,
    os::unix::fs::symlink,
    path::PathBuf,
    process::{self, Command},
    thread,
    time::Duration,
};

use crossbeam_channel::{RecvTimeoutError, Sender};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use serde_json::{Value, json};
use tempfile::TempDir;

use self::{
    desktop::{BEAMER, Desktop},
    jack::Jack,
    user::{User, Virga, frames_in},
};
use crate::common::{Running, free_port, send_osc, wait_for, wait_until};

const SET: &str = "data/night.json";
const SHADER: &str = "fx/band.wgsl";
const LOGO: &str = "fx/logo.png";
const MAP: &str = "config/virga/maps/default.json";
const VIDEOS: &str = "Videos/virga";
const LOOKS: [&str; 8] =
    ["dusk", "halo", "neon-tunnel", "oscilloscope", "old-television", "ember", "mandala", "light-show"];

pub struct Night {
    pub virga: Virga,
    pub desktop: Desktop,
    random: Pcg64,
    /// The red of the band that the shader paints along the projector's foot.
    band: u8,
    // Clients stand before their servers, so that they end first.
    keyboard: Option<Jack>,
    _jack: Jack,
    music: Vec<Running>,
    _traffic: Sender<()>,
    _disk: Running,
    room: TempDir,
    user: User,
}

impl Night {
    pub fn open(size: &str, fps: u32, seed: u64) -> Self {
        let desktop = Desktop::with_two_displays();
        let user = User::at(&desktop);
        let disk = small_disk(&user);
        let master =
            json!([{"plugin": "grain", "values": {"intensity": 0.1}}, {"plugin": user.path(SHADER)}]);
        let logo = json!({"plugin": "media", "images": {"picture": {"file": user.path(LOGO)}}});
        let set = json!({
            "version": 1,
            "transition": "dissolve",
            "autopilot": {"on": true, "bars": 2},
            "overlay": {"layers": [{"opacity": 0.2, "chain": [logo]}]},
            "master": {"layers": [{"chain": master}]},
            "pages": [{"cells": LOOKS.map(|name| json!({"preset": name}))}],
        });
        user.write(SET, set.to_string());
        user.write(SHADER, band(0));
        image::RgbaImage::from_pixel(16, 9, image::Rgba([200; 4])).save(user.path(LOGO)).unwrap();
        let note = json!({"type": "note", "channel": 1, "number": 60});
        let binding = json!({"source": note, "target": {"node": "_", "param": "shuffle"}, "mode": "toggle"});
        user.write(MAP, json!({"version": 1, "bindings": [binding]}).to_string());
        user.write("config/virga/settings.json", r#"{"projector": {"open": true}}"#);

        let room = TempDir::new().unwrap();
        let track = music::Music::default().play(music::HOUSE, 128.0, 0.0, 120.0);
        music::write_wav(&room.path().join("track.wav"), &track.samples);
        let (jack, port) = (Jack::start(&jack_name()), free_port());
        let mut command = user.command(&format!("{SET} --size {size} --fps {fps} --osc {port}"));
        command.envs(server::environment(room.path())).env("JACK_DEFAULT_SERVER", jack_name());
        let mut night = Self {
            virga: Virga::spawn(command, port),
            desktop,
            random: Pcg64::seed_from_u64(seed),
            band: 0,
            keyboard: None,
            _jack: jack,
            music: Vec::new(),
            _traffic: turn_knobs(port),
            _disk: disk,
            room,
            user,
        };
        night.virga.projector(&night.desktop);
        night.restart_the_sound_server();
        night.replug_the_keyboard();
        night.record();
        night
    }

    /// Every mishap once, in the seed's order.
    pub fn play_a_round(&mut self) {
        let mut mishaps: [fn(&mut Self); 8] = [
            Self::restart_the_sound_server,
            Self::replug_the_keyboard,
            Self::kill_ffmpeg,
            Self::fill_the_disk,
            Self::replace_files_with_rubbish,
            Self::edit_the_shader,
            Self::resize_the_window,
            Self::save_an_edit,
        ];
        mishaps.shuffle(&mut self.random);
        for mishap in mishaps {
            mishap(self);
            self.see_the_picture_move();
        }
    }

    pub fn close(mut self) {
        self.virga.signal(libc::SIGTERM);
        self.virga.ends_well();
        assert!(!self.virga.stderr().contains("crashed"));
        self.user.run(&["check", SET]);
        let mut played = 0;
        for journal in self.user.files("data/virga/journals") {
            let render = ["render", journal.to_str().unwrap(), "--frames", "3", "-o", "a.png", "--overwrite"];
            played += usize::from(self.user.virga(&render).output().unwrap().status.success());
        }
        assert!(played > 0, "no journal of the night plays");
    }

    #[track_caller]
    fn see_the_picture_move(&self) {
        let mut seen = Vec::new();
        wait_until("the picture to move", || {
            let picture = self.desktop.photograph(BEAMER);
            let foot = picture.get_pixel_checked(BEAMER.width / 2, BEAMER.height - 3);
            seen.extend(foot.is_some_and(|pixel| pixel.0 == [self.band, 0, 255]).then_some(picture));
            seen.dedup();
            seen.len() > 2
        });
    }

    fn restart_the_sound_server(&mut self) {
        self.music.clear();
        self.see_the_picture_move();
        let room = self.room.path();
        self.music = vec![server::start(room), server::play(&room.join("track.wav"))];
        wait_until("virga to listen again", || {
            let listeners = server::tool("pactl", room).args(["list", "short", "source-outputs"]).output();
            !listeners.unwrap().stdout.is_empty()
        });
    }

    fn replug_the_keyboard(&mut self) {
        self.keyboard = None;
        self.see_the_picture_move();
        let before = self.ask("_/shuffle");
        self.keyboard = Some(Jack::run(&jack_name(), "jack_midiseq keyboard 24000 0 60 8000"));
        wait_until("a note to be played", || self.ask("_/shuffle") != before);
    }

    fn kill_ffmpeg(&mut self) {
        let take = self.take();
        let killing =
            Command::new("pkill").args(["-9", "-P", &self.virga.pid().to_string(), "ffmpeg"]).status();
        assert!(killing.unwrap().success());
        self.outlive(take);
        self.record();
    }

    fn fill_the_disk(&mut self) {
        let (take, ballast) = (self.take(), self.user.path("data/ballast"));
        let mut file = fs::File::create(&ballast).unwrap();
        let mut fill = || io::copy(&mut io::repeat(1), &mut file).unwrap_err().kind();
        // What virga frees meanwhile is filled as well.
        wait_until("the recording to end", || fill() == io::ErrorKind::StorageFull && !self.is_recording());
        self.virga.osc("_/mutate", 1.0);
        self.virga.controls(&self.desktop).press("ctrl+s");
        self.see_the_picture_move();
        self.user.run(&["check", SET]);
        drop(file);
        fs::remove_file(ballast).unwrap();
        self.outlive(take);
        self.record();
    }

    fn replace_files_with_rubbish(&mut self) {
        let files = [SHADER, LOGO, MAP, SET, "config/virga/settings.json"];
        let whole = files.map(|name| fs::read(self.user.path(name)).unwrap());
        let complaints = || self.virga.stderr().matches("band.wgsl").count();
        let before = complaints();
        wait_until("the broken shader to be named", || {
            for name in files {
                self.user.write(name, Vec::from_iter((0..300).map(|_| self.random.r#gen::<u8>())));
            }
            thread::sleep(Duration::from_millis(500));
            complaints() > before
        });
        self.see_the_picture_move();
        files.iter().zip(whole).for_each(|(name, bytes)| drop(self.user.write(name, bytes)));
    }

    fn edit_the_shader(&mut self) {
        self.band = self.band.wrapping_add(self.random.gen_range(1..40));
        self.user.write(SHADER, band(self.band));
    }

    fn resize_the_window(&mut self) {
        let (width, height) = (self.random.gen_range(600..1270), self.random.gen_range(400..690));
        let controls = self.virga.controls(&self.desktop);
        self.desktop.run(&format!("wmctrl -ir {} -b remove,maximized_vert,maximized_horz", controls.id));
        self.desktop.run(&format!("wmctrl -ir {} -e 0,0,0,{width},{height}", controls.id));
        wait_until("the new size", || controls.area().width == width);
    }

    fn save_an_edit(&mut self) {
        let seconds = f32::from(self.random.gen_range(32..96u8)) / 64.0;
        wait_until("the edit to be saved", || {
            self.virga.osc("_/fade", seconds);
            self.virga.controls(&self.desktop).press("ctrl+s sleep 0.3");
            let saved: Value = serde_json::from_slice(&fs::read(self.user.path(SET)).unwrap()).unwrap();
            saved["seconds"] == json!(seconds)
        });
    }

    fn record(&mut self) {
        wait_until("the recording to start", || {
            self.virga.osc("_/record", 1.0);
            self.is_recording()
        });
    }

    fn is_recording(&self) -> bool {
        self.ask("_/record") == json!(true)
    }

    /// The recording that is running, once some of it is on the disk, and how many frames that is.
    fn take(&self) -> (PathBuf, usize) {
        wait_for("recorded frames", || {
            let video = self.user.files(VIDEOS).pop()?;
            Some((video.clone(), frames_in(&video))).filter(|(_, frames)| *frames > 0)
        })
    }

    /// Waits for a recording to fail, finds all that was on the disk still there, and clears it away.
    fn outlive(&self, (video, frames): (PathBuf, usize)) {
        wait_until("the recording to end", || !self.is_recording());
        self.see_the_picture_move();
        assert!(frames_in(&video) >= frames, "{} has lost frames", video.display());
        fs::remove_file(video).unwrap();
    }

    /// A control's value, through OSCQuery.
    fn ask(&self, address: &str) -> Value {
        let mut stream = TcpStream::connect(("127.0.0.1", self.virga.port)).unwrap();
        let request = format!("GET /virga/{address}?VALUE HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        serde_json::from_str::<Value>(answer.split_once("\r\n\r\n").unwrap().1).unwrap()["VALUE"][0].take()
    }
}

fn jack_name() -> String {
    format!("virga-soak-{}", process::id())
}

fn band(red: u8) -> String {
    format!(
        r#"/*{{ "INPUTS": [{{ "NAME": "inputImage", "TYPE": "image" }}] }}*/
        fn shade(color: vec4f, uv: vec2f) -> vec4f {{
            return select(color, vec4f({red}.0 / 255.0, 0.0, 1.0, 1.0), uv.y < 0.05);
        }}"#
    )
}

/// Puts the user's work, sessions and videos on a disk that can be filled. It is mounted in a
/// namespace of its own, which needs no privilege and ends with the process that is returned.
fn small_disk(user: &User) -> Running {
    let mount = user.path("disk");
    fs::create_dir(&mount).unwrap();
    let script = r#"mount -t tmpfs -o size=256m tmpfs . && mkdir "$PWD/data" "$PWD/state" "$PWD/Videos" && exec sleep infinity"#;
    let holder = Running(
        Command::new("unshare").args(["-rm", "sh", "-c", script]).current_dir(&mount).spawn().unwrap(),
    );
    for name in ["data", "state", "Videos"] {
        symlink(format!("/proc/{}/root{}/{name}", holder.0.id(), mount.display()), user.path(name)).unwrap();
        wait_until("the small disk", || user.path(name).exists());
    }
    holder
}

/// Sends about 200 messages a second until the sender is dropped.
fn turn_knobs(port: u16) -> Sender<()> {
    let (stop, stopped) = crossbeam_channel::bounded(0);
    thread::spawn(move || {
        for step in (0..)
            .take_while(|_| stopped.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout))
        {
            send_osc(port, &format!("_/macro-{}", step % 4 + 1), 0.2 + 0.2 * (step as f32 / 300.0).sin());
        }
    });
    stop
}
