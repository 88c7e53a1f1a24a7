//! A private PulseAudio server whose null sink is ALSA's default input and output.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::common::{Running, wait_until};

const FOLDER: &str = "VIRGA_TEST_SOUND_FOLDER";
const ALSA: &str = r#"
pcm.!default { type asym; playback.pcm { type pulse; device "room" }; capture.pcm { type pulse; device "room.monitor" } }
pcm.desk { type pulse; device "room.monitor"; hint { show on; description "Mixing desk" } }
"#;

/// ALSA and PulseAudio are set up through the environment, so a program that uses the server runs
/// itself again with these arguments. The first run gets the second's output; the second, its folder.
pub fn in_own_process(arguments: &[&str]) -> Result<PathBuf, Output> {
    if let Some(folder) = std::env::var_os(FOLDER) {
        return Ok(folder.into());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    std::fs::write(path.join("alsa.conf"), ALSA).unwrap();
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.envs([FOLDER, "HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, path)));
    again.env("ALSA_CONFIG_PATH", path.join("alsa.conf"));
    again.env("PULSE_SERVER", format!("unix:{}/socket", path.display()));
    Err(again.args(arguments).output().unwrap())
}

fn run(command: &mut Command) -> Running {
    Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("PulseAudio is installed"))
}

pub fn start(folder: &Path) -> Running {
    let socket = format!("module-native-protocol-unix auth-anonymous=1 socket={}/socket", folder.display());
    let server = run(Command::new("pulseaudio")
        .args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"])
        .args(["-L", "module-null-sink sink_name=room rate=48000 norewinds=1", "-L", &socket]));
    wait_until("the server", || Command::new("pactl").arg("info").output().unwrap().status.success());
    server
}

pub fn play(file: &Path) -> Running {
    run(Command::new("paplay").args(["--device=room", "--latency-msec=200"]).arg(file))
}
