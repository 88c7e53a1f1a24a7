//! An X server of the test's own, with a window manager and a second display that can be unplugged.
//!
//! It is Xorg with the dummy driver: Xvfb has one output only, and winit does not see the monitors
//! that `xrandr --setmonitor` cuts from it.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use image::RgbImage;
use tempfile::TempDir;

use crate::common::wait_until;

/// Where each display is on the desktop.
pub const LAPTOP: Area = Area { x: 0, y: 0, width: 1280, height: 720 };
pub const BEAMER: Area = Area { x: 1280, y: 0, width: 320, height: 180 };

const CONFIG: &str = r#"
Section "ServerFlags"
  Option "AutoAddDevices" "false"
  Option "AutoAddGPU" "false"
EndSection
Section "Device"
  Identifier "dummy"
  Driver "dummy"
  VideoRam 32768
EndSection
Section "Screen"
  Identifier "screen"
  Device "dummy"
  DefaultDepth 24
EndSection
"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

pub struct Desktop {
    pub name: String,
    servers: Vec<Child>,
    folder: TempDir,
}

impl Desktop {
    pub fn with_one_display() -> Self {
        Self::with_laptop(LAPTOP)
    }

    pub fn with_laptop(laptop: Area) -> Self {
        let folder = TempDir::new().unwrap();
        let [config, log] = ["xorg.conf", "xorg.log"].map(|name| folder.path().join(name));
        fs::write(&config, CONFIG).unwrap();
        // The `Xorg` on the path is a wrapper that admits only a user at the console.
        let mut server = Command::new("/usr/lib/xorg/Xorg")
            .args("-displayfd 1 -nolisten tcp -noreset -novtswitch -sharevts".split(' '))
            .args(["-config".as_ref(), config.as_os_str(), "-logfile".as_ref(), log.as_os_str()])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("xserver-xorg-core and xserver-xorg-video-dummy are installed");
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let mut desktop = Self { name: format!(":{}", number.trim()), servers: vec![server], folder };
        assert!(!number.is_empty(), "Xorg did not start: {}", fs::read_to_string(log).unwrap_or_default());

        for (output, Area { width: w, height: h, .. }) in [("DUMMY0", laptop), ("DUMMY1", BEAMER)] {
            let clock = f64::from((w + 3) * (h + 3)) * 60e-6;
            let timings = [w, w + 1, w + 2, w + 3, h, h + 1, h + 2, h + 3].map(|at| at.to_string()).join(" ");
            desktop.run(&format!("xrandr --newmode {output} {clock} {timings}"));
            desktop.run(&format!("xrandr --addmode {output} {output}"));
        }
        desktop.run("xrandr --output DUMMY0 --mode DUMMY0 --primary");
        let mut openbox = desktop.command("openbox --sm-disable");
        desktop
            .servers
            .push(openbox.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("openbox is installed"));
        wait_until("the window manager", || desktop.ask("wmctrl -m").is_some());
        desktop
    }

    pub fn with_two_displays() -> Self {
        let desktop = Self::with_one_display();
        desktop.plug_in();
        desktop
    }

    pub fn plug_in(&self) {
        self.run("xrandr --output DUMMY1 --mode DUMMY1 --right-of DUMMY0");
    }

    pub fn unplug(&self) {
        self.run("xrandr --output DUMMY1 --off");
    }

    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("DISPLAY", &self.name).env("HOME", self.folder.path()).stdin(Stdio::null());
        command
    }

    /// What a command printed, if it succeeded.
    pub fn ask(&self, line: &str) -> Option<String> {
        let output = self.command(line).output().unwrap_or_else(|error| panic!("{line}: {error}"));
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.ask(line).unwrap_or_else(|| panic!("`{line}` failed"))
    }

    #[track_caller]
    pub fn xdotool(&self, words: &str) {
        self.run(&format!("xdotool {words}"));
    }

    /// The windows that a process has on the desktop, minimised ones too, with their titles.
    pub fn windows(&self, pid: u32) -> Vec<(Window<'_>, String)> {
        let list = self.ask("wmctrl -lp").unwrap_or_default();
        let rows = list.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let own = rows.filter(|row| row[2] == pid.to_string());
        own.map(|row| (Window { desktop: self, id: row[0].into() }, row[4..].join(" "))).collect()
    }

    /// A part of the desktop as the audience would see it, cursor and all.
    pub fn photograph(&self, Area { x, y, width, height }: Area) -> RgbImage {
        let grab = format!("-f x11grab -video_size {width}x{height} -i {}+{x},{y}", self.name);
        let line = format!("ffmpeg -v error -probesize 32 {grab} -frames:v 1 -f rawvideo -pix_fmt rgb24 -");
        let output = self.command(&line).output().unwrap();
        RgbImage::from_raw(width, height, output.stdout).unwrap_or_else(|| RgbImage::new(1, 1))
    }

    #[track_caller]
    pub fn wait_to_show(&self, what: &str, area: Area, expected: &RgbImage) {
        let mut seen = Evidence(what, RgbImage::default());
        wait_until(what, || {
            seen.1 = self.photograph(area);
            seen.1 == *expected
        });
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        for server in self.servers.iter_mut().rev() {
            signal(server, libc::SIGTERM);
            server.wait().ok();
        }
    }
}

/// What was on a display when a test gave up.
struct Evidence<'a>(&'a str, RgbImage);

impl Drop for Evidence<'_> {
    fn drop(&mut self) {
        let path = format!("{}/{}.png", env!("CARGO_TARGET_TMPDIR"), self.0);
        if std::thread::panicking() && self.1.save(&path).is_ok() {
            eprintln!("the display showed {path}");
        }
    }
}

pub fn signal(child: &Child, signal: i32) {
    // SAFETY: it takes no pointers, and the child has not been waited for, so the id is still its own.
    unsafe { libc::kill(child.id() as i32, signal) };
}

pub struct Window<'a> {
    desktop: &'a Desktop,
    pub id: String,
}

impl Window<'_> {
    /// Without the window manager's frame.
    pub fn area(&self) -> Area {
        let report = self.desktop.run(&format!("xwininfo -id {}", self.id));
        let field = |name: &str| -> i32 {
            report.lines().find_map(|line| line.trim().strip_prefix(name)?.trim().parse().ok()).unwrap()
        };
        let [x, y] = ["Absolute upper-left X:", "Absolute upper-left Y:"].map(field);
        Area { x, y, width: field("Width:") as u32, height: field("Height:") as u32 }
    }

    pub fn has_focus(&self) -> bool {
        let own = u64::from_str_radix(&self.id[2..], 16).unwrap().to_string();
        self.desktop.ask("xdotool getwindowfocus").is_some_and(|id| id.trim() == own)
    }

    pub fn focus(&self) {
        wait_until("the keyboard", || {
            if !self.has_focus() {
                self.desktop.ask(&format!("wmctrl -ia {}", self.id));
            }
            // A key that is down by the time virga hears of the focus counts as held from before.
            thread::sleep(Duration::from_millis(400));
            self.has_focus()
        });
    }

    /// Presses keys, such as `ctrl+s Return`, with the window in focus.
    pub fn press(&self, keys: &str) {
        self.focus();
        self.desktop.xdotool(&format!("key {keys}"));
    }

    /// As its close button would.
    pub fn close(&self) {
        self.desktop.run(&format!("wmctrl -ic {}", self.id));
    }
}
