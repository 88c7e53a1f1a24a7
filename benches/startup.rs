//! Time to the first picture, memory, and time to the picture after a crash, at 1080p.
//!
//! A camera films the desktop, so each time ends when the audience would see the picture. Beside
//! them stands the floor: how long the driver alone takes to give a device. Last, it counts the
//! frames that the engine misses while the projector waits for a simulated vsync.

#[cfg(target_os = "linux")]
#[path = "rig/camera.rs"]
mod camera;
#[cfg(target_os = "linux")]
#[path = "../tests/common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
#[path = "../tests/window"]
#[allow(dead_code)]
mod rig {
    pub mod card;
    pub mod desktop;
    pub mod user;
}

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("this benchmark needs an X server, and runs on Linux only");
}

#[cfg(target_os = "linux")]
fn main() {
    linux::main();
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{
        thread,
        time::{Duration, Instant},
    };

    use crossbeam_channel::Receiver;

    use crate::{
        common::{Running, megabytes, percentile},
        rig::{
            card,
            desktop::{Area, Desktop},
            user::{User, Virga},
        },
    };

    const SCREEN: Area = Area { x: 0, y: 0, width: 1920, height: 1080 };
    /// The cloud and its grain, in a colour that no panel has.
    const MAGENTA: &str = "cloud --set cloud.low=0.8,0,0.8 --set cloud.mid=0.9,0,0.9 --set cloud.high=1,0,1";
    const RUNS: usize = 5;
    /// How long a show plays before its memory is read.
    const SETTLING: Duration = Duration::from_secs(3);

    /// Watches a strip down the middle of the screen, a hundred times a second.
    struct Camera {
        _ffmpeg: Running,
        sightings: Receiver<(Instant, bool)>,
    }

    impl Camera {
        fn on(desktop: &Desktop) -> Self {
            let (tell, sightings) = crossbeam_channel::unbounded();
            let see = move |frame: &[u8]| {
                let is_magenta = |pixel: &&[u8]| pixel[0] > 150 && pixel[1] < 80 && pixel[2] > 150;
                tell.send((Instant::now(), frame.chunks(4).filter(is_magenta).count() > 400)).ok();
            };
            let place = format!("{}+{},0", desktop.name, SCREEN.width / 2);
            Self {
                _ffmpeg: crate::camera::film(
                    |line| desktop.command(line),
                    &place,
                    [2, SCREEN.height],
                    100,
                    see,
                ),
                sightings,
            }
        }

        /// When the picture was next seen to be there, or to be gone.
        fn when(&self, is_shown: bool) -> Instant {
            let deadline = Instant::now() + Duration::from_secs(60);
            loop {
                let (at, seen) = self.sightings.recv_deadline(deadline).expect("the picture comes and goes");
                if seen == is_shown {
                    return at;
                }
            }
        }
    }

    /// A recording repeats a frame for each that the engine misses. The picture is tiny, so that
    /// what is missed is the windows' doing.
    fn count_missed_frames() {
        let desktop = Desktop::with_two_displays();
        for (name, option) in [("headless", "--headless"), ("kiosk", "--kiosk"), ("both windows", "")] {
            let user = User::at(&desktop);
            user.set(serde_json::json!({ "projector": { "open": true } }));
            let mut command =
                user.command(&format!("swatch.wgsl --size 64x36 --record a.mp4 --duration 10 {option}"));
            card::install(&mut command);
            let mut virga = Virga::spawn(command, 0);
            if option.is_empty() {
                let controls = virga.controls(&desktop);
                desktop.run(&format!("wmctrl -ir {} -e 0,0,0,320,180", controls.id));
            }
            virga.ends_well();
            println!(
                "{name:16}{}",
                virga.stderr().lines().find_map(|line| line.split_once(" s, ")).unwrap().1
            );
        }
    }

    pub fn main() {
        let began = Instant::now();
        let gpu = virga::gpu::Gpu::headless().unwrap();
        println!("{}: a device alone takes {:.2} s", gpu.adapter.name, began.elapsed().as_secs_f64());
        let desktop = Desktop::with_laptop(SCREEN);
        let camera = Camera::on(&desktop);
        println!("{:16}{:>16}{:>16}{:>16}", "", "first picture", "peak memory", "after a crash");
        let cache = tempfile::tempdir().unwrap();
        for (name, option, is_new) in
            [("first start", "", true), ("later start", "", false), ("kiosk", "--kiosk", true)]
        {
            let mut figures = [const { Vec::new() }; 3];
            for _ in 0..RUNS {
                // A new home has no session. It shares the driver's shader cache, and later virga's own.
                let user = User::at(&desktop);
                let mut command = user.command(&format!("{MAGENTA} {option}"));
                command.env("MESA_SHADER_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
                command.envs((!is_new).then(|| ("XDG_CACHE_HOME", cache.path())));
                camera.when(false);
                let began = Instant::now();
                let mut virga = Virga::spawn(command, 0);
                figures[0].push((camera.when(true) - began).as_secs_f64());
                thread::sleep(SETTLING);
                figures[1].push(megabytes(virga.pid(), "VmHWM"));
                let crashed = Instant::now();
                virga.signal(libc::SIGSEGV);
                camera.when(false);
                figures[2].push((camera.when(true) - crashed).as_secs_f64());
                virga.signal(libc::SIGTERM);
                virga.ends_well();
            }
            let [first, memory, back] = figures.map(|mut runs| percentile(&mut runs, 50));
            println!("{name:16}{first:>14.2} s{memory:>13.0} MB{back:>14.2} s");
        }
        println!("{:16}{:>16}{:>16}{:>16}", "target", "1 s", "250 MB", "3 s");
        drop((camera, desktop));
        count_missed_frames();
    }
}
