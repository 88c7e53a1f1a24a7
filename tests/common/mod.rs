//! Runs the real program in a home of its own.

// Each test program uses its own share of this.
#![allow(dead_code)]

pub mod rehearsal;

use std::{
    fs,
    net::UdpSocket,
    path::{Path, PathBuf},
    process::{Child, Command, Output},
    thread,
    time::{Duration, Instant},
};

use image::RgbaImage;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// Long enough for a loaded machine. A test that passes never waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// A temporary folder that is the program's home and its working folder.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("virga tést ").tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// With no display. Settings go to `config/virga`, work to `data/virga`, sessions to `state/virga`.
    pub fn virga(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_virga"));
        command.args(args).current_dir(self.0.path()).env("HOME", self.0.path());
        for name in ["config", "data", "state", "cache"] {
            command.env(format!("XDG_{}_HOME", name.to_uppercase()), self.path(name));
        }
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("RUST_BACKTRACE");
        command
    }

    /// What a run that must succeed printed, stdout and then stderr.
    pub fn run(&self, args: &[&str]) -> String {
        let output = self.virga(args).output().unwrap();
        assert!(output.status.success(), "virga {args:?}: {}", printed(&output));
        printed(&output)
    }

    /// What a run that must exit with 1 printed.
    pub fn refuse(&self, args: &[&str]) -> String {
        let output = self.virga(args).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "virga {args:?}: {}", printed(&output));
        printed(&output)
    }

    /// The last frame of `virga render` with these arguments.
    pub fn render(&self, args: &[&str]) -> RgbaImage {
        self.run(&[&["render", "-o", "rendered.png", "--overwrite"], args].concat());
        picture(&self.path("rendered.png"))
    }
}

/// A child that is killed if its test fails.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

pub fn picture(path: &Path) -> RgbaImage {
    image::open(path).unwrap().into_rgba8()
}

pub fn largest_difference(a: &[u8], b: &[u8]) -> u8 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0)
}

pub fn percentile(values: &mut [f64], percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent / 100).min(values.len() - 1)]
}

pub fn milliseconds<T>(job: impl FnOnce() -> T) -> (f64, T) {
    let began = Instant::now();
    let result = job();
    (began.elapsed().as_secs_f64() * 1e3, result)
}

/// A figure from Linux's account of a process's memory, such as `VmRSS`.
pub fn megabytes(pid: u32, figure: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(figure)).unwrap();
    line.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<f64>().unwrap() * 1024.0 / 1e6
}

pub fn free_port() -> u16 {
    UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// `address` is below `/virga/`.
pub fn send_osc(port: u16, address: &str, value: f32) {
    let message = rosc::OscMessage { addr: format!("/virga/{address}"), args: vec![value.into()] };
    let packet = rosc::encoder::encode(&rosc::OscPacket::Message(message)).unwrap();
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(&packet, ("127.0.0.1", port)).unwrap();
}

/// Asks again and again until there is an answer.
pub fn wait_for<T>(what: &str, mut answer: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(answer) = answer() {
            return answer;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// For `#![proptest_config(..)]`: the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x7669_7267), failure_persistence: None, ..Config::default() }
}

/// Of all threads of this process whose names begin so.
pub fn processor_seconds(name: &str) -> f64 {
    let threads = fs::read_dir("/proc/self/task").unwrap().filter_map(|task| {
        let read = |file| fs::read_to_string(task.as_ref().ok()?.path().join(file)).ok();
        let statistics =
            read("schedstat").filter(|_| read("comm").is_some_and(|comm| comm.starts_with(name)))?;
        statistics.split(' ').next()?.parse::<f64>().ok()
    });
    threads.sum::<f64>() / 1e9
}
