//! How soon an OSC message is in the picture, and what a flood costs the live engine. Linux only.
//!
//! `cargo bench --bench control -- SECONDS` floods for that long instead of a minute.

#[path = "../tests/common/mod.rs"]
mod common;

use std::{
    env,
    net::UdpSocket,
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use rosc::{OscMessage, OscPacket};
use virga::{
    file::Folders,
    gpu::Gpu,
    live::{Live, Options, Settings},
    param::{Size, Value},
    show::{
        Address, Cue, Deck, Origin, Show,
        preset::{self, Document},
    },
};

const FLOOD: f64 = 20_000.0;
const TRIES: u32 = 200;

struct Peer {
    live: Live,
    socket: UdpSocket,
}

fn main() -> Result<()> {
    let seconds = env::args().find_map(|argument| argument.parse().ok()).unwrap_or(60.0);
    let home = tempfile::tempdir()?;
    let peer = Peer::start(home.path())?;
    thread::sleep(Duration::from_secs(3));
    peer.latency()?;

    println!("\nmessages a second   engine CPU ms a frame   frames a second   memory MB    lost");
    let fps = peer.live.settings().fps;
    let mut costs = Vec::new();
    // The lighter loads stand on both sides of the flood, so that drift shows.
    for (rate, share) in [(0.0, 0.2), (fps, 0.2), (FLOOD, 1.0), (fps, 0.2), (0.0, 0.2)] {
        costs.push(peer.load(rate, seconds * share)?);
    }
    let rise = |before: f64, after: f64| (2.0 * costs[2] / (before + after) - 1.0) * 100.0;
    println!("the flood adds {:+.1}% to no messages (target: under 5%)", rise(costs[0], costs[4]));
    println!("the flood adds {:+.1}% to one message a frame", rise(costs[1], costs[3]));
    peer.live.finish()
}

impl Peer {
    fn start(home: &Path) -> Result<Self> {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("presets/cloud.json");
        let Document::Preset(look) = preset::read(&file)?.content else { bail!("cloud is a preset") };
        let air = Cue::new("cloud", Origin::default(), look);
        // Small, so that a software device keeps time and leaves the cores free.
        let show = Show { air, canvas: Size { width: 160, height: 90 }, ..Show::default() };
        let mut settings = Settings::default();
        (settings.sound.enabled, settings.control.midi, settings.control.osc) = (false, false, true);
        settings.control.osc_address.set_port(0);
        let live = Live::start(Gpu::headless()?, Options::new(Folders::below(home), settings, show))?;
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket.connect(live.controls().osc_address()?.context("OSC is off")?)?;
        Ok(Self { live, socket })
    }

    fn send(&self, value: f64) -> Result<()> {
        let message = OscMessage { addr: "/virga/grain/intensity".into(), args: vec![value.into()] };
        self.socket.send(&rosc::encoder::encode(&OscPacket::Message(message))?)?;
        Ok(())
    }

    /// The first finished frame that has the value.
    fn frame_with(&self, value: f64) -> Result<Arc<virga::live::Status>> {
        let (address, began) = (Address::new(Deck::Air, "grain", "intensity"), Instant::now());
        let mut status = self.live.status();
        while status.desk.control(&address).map(|control| control.value) != Some(Value::Number(value)) {
            ensure!(began.elapsed() < Duration::from_secs(5), "the last value did not win");
            status = self.live.wait_for_frame(status.frames, Duration::from_secs(1));
        }
        Ok(status)
    }

    fn latency(&self) -> Result<()> {
        let bare = UdpSocket::bind("127.0.0.1:0")?;
        let (sender, arrivals) = crossbeam_channel::unbounded();
        let port = bare.local_addr()?;
        thread::spawn(
            move || while bare.recv(&mut [0; 64]).is_ok() && sender.send(Instant::now()).is_ok() {},
        );
        let (other, mut wire, mut read, mut in_next) =
            (UdpSocket::bind("127.0.0.1:0")?, Vec::new(), Vec::new(), 0);
        for attempt in 1..=TRIES {
            let seen = self.live.wait_for_frame(self.live.status().frames, Duration::from_secs(1)).frames;
            let (value, sent) = (f64::from(attempt) / 1000.0, Instant::now());
            self.send(value)?;
            in_next += u32::from(self.frame_with(value)?.frames == seen + 1);
            read.push(self.live.controls().status().last_message.context("nothing was heard")?.1 - sent);
            let sent = Instant::now();
            other.send_to(&[0; 36], port)?;
            wire.push(arrivals.recv()? - sent);
        }
        println!("sent between two frames, and in the next one: {in_next} of {TRIES}");
        for (name, mut times) in [("a bare socket", wire), ("virga", read)] {
            times.sort();
            println!(
                "sent to read by {name}: median {:.0?}, worst {:.0?}",
                times[times.len() / 2],
                times[times.len() - 1]
            );
        }
        Ok(())
    }

    /// The engine thread's CPU time for each frame, in milliseconds.
    fn load(&self, rate: f64, seconds: f64) -> Result<f64> {
        let resident = || common::megabytes(std::process::id(), "VmRSS");
        let received = || self.live.controls().status().osc_received;
        let (cpu, frames, memory, heard) =
            (engine_cpu_ms(), self.live.status().frames, resident(), received());
        let (began, mut sent) = (Instant::now(), 0);
        while began.elapsed().as_secs_f64() < seconds {
            // After a stall a real sender carries on, and does not make up for lost time at once.
            for _ in 0..((began.elapsed().as_secs_f64() * rate) as u64 - sent).min(100) {
                sent += 1;
                self.send(0.3 + (sent % 99_991) as f64 / 1e6)?;
            }
            thread::sleep(Duration::from_millis(1));
        }
        let (cpu, frames) = (engine_cpu_ms() - cpu, (self.live.status().frames - frames) as f64);
        self.send(0.25)?;
        let shown = self.frame_with(0.25)?;
        // A message is counted after it is played.
        self.live.wait_for_frame(shown.frames + 5, Duration::from_secs(1));
        let (rate, memory) = (sent as f64 / seconds, format!("{memory:.1} to {:.1}", resident()));
        let lost = (sent + 1).saturating_sub(received() - heard);
        println!("{rate:17.0} {:23.3} {:17.1} {memory:>16} {lost:4}", cpu / frames, frames / seconds);
        Ok(cpu / frames)
    }
}

fn engine_cpu_ms() -> f64 {
    common::processor_seconds("engine") * 1e3
}
