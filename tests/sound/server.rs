//! A private PulseAudio server whose null sink is ALSA's default input and output.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::common::{Running, wait_until};

const FOLDER: &str = "VIRGA_TEST_SOUND_FOLDER";
const ALSA: &str = r#"
pcm.!default { type asym; playback.pcm { type pulse; device "room" }; capture.pcm { type pulse; device "room.monitor" } }
pcm.desk { type pulse; device "room.monitor"; hint { show on; description "Mixing desk" } }
"#;

/// What a program needs in its environment to find the server of `folder`, and no other.
pub fn environment(folder: &Path) -> Vec<(&'static str, OsString)> {
    let alsa = folder.join("alsa.conf");
    std::fs::write(&alsa, ALSA).unwrap();
    vec![("ALSA_CONFIG_PATH", alsa.into()), ("PULSE_SERVER", address(folder).into())]
}

fn address(folder: &Path) -> String {
    format!("unix:{}/socket", folder.display())
}

/// One of PulseAudio's own programs, which keep their files in the server's folder.
pub fn tool(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.envs(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, folder)));
    command.env("PULSE_SERVER", address(folder));
    command
}

/// ALSA and PulseAudio are set up through the environment, so a program that uses the server runs
/// itself again with these arguments. The first run gets the second's output; the second, its folder.
pub fn in_own_process(arguments: &[&str]) -> Result<PathBuf, Output> {
    if let Some(folder) = std::env::var_os(FOLDER) {
        return Ok(folder.into());
    }
    let folder = tempfile::tempdir().unwrap();
    let mut again = tool(std::env::current_exe().unwrap().to_str().unwrap(), folder.path());
    again.envs(environment(folder.path())).env(FOLDER, folder.path());
    Err(again.args(arguments).output().unwrap())
}

fn run(command: &mut Command) -> Running {
    Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("PulseAudio is installed"))
}

pub fn start(folder: &Path) -> Running {
    let socket = format!("module-native-protocol-unix auth-anonymous=1 socket={}/socket", folder.display());
    let server = run(tool("pulseaudio", folder)
        .args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"])
        .args(["-L", "module-null-sink sink_name=room rate=48000 norewinds=1", "-L", &socket]));
    wait_until("the server", || tool("pactl", folder).arg("info").output().unwrap().status.success());
    server
}

/// Plays a file on the server of the folder that holds it.
pub fn play(file: &Path) -> Running {
    run(tool("paplay", file.parent().unwrap()).args(["--device=room", "--latency-msec=200"]).arg(file))
}
