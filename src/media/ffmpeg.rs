//! Runs ffmpeg and ffprobe so that they open only what was asked for and never outlive their use.

use std::{
    ffi::OsString,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result, bail};
use ffmpeg_sidecar::{ffprobe::ffprobe_path, paths::ffmpeg_path};
use parking_lot::Mutex;

use crate::file::ffmpeg::{cannot_start, file_url, widen_pipe};

/// Formats that hold their own pictures. Playlists and scripts, which name other inputs, are left out.
pub const CONTAINERS: &str = "mov,matroska,avi,mxf,mpeg,mpegts,flv,ogg,asf";

pub fn ffmpeg() -> Command {
    let mut command = quiet(ffmpeg_path());
    command.arg("-nostdin");
    command
}

pub fn ffprobe() -> Command {
    quiet(ffprobe_path())
}

fn quiet(program: PathBuf) -> Command {
    let mut command = Command::new(program);
    command.args(["-v", "error"]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // CREATE_NO_WINDOW: a console would open over the show.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000);
    command
}

/// The arguments that open a file as a file, whatever its name or content.
pub fn file_input(path: &Path) -> Vec<OsString> {
    let limits = ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i"];
    limits.into_iter().map(OsString::from).chain([file_url(path)]).collect()
}

#[derive(Default)]
struct Hold {
    child: Option<Child>,
    cut: bool,
}

/// Kills, when dropped, the process that another thread runs on its [`Line`]. It does not wait.
#[derive(Default)]
pub struct Tether(Line);

/// The working thread's end of a [`Tether`]. It runs one process at a time.
#[derive(Clone, Default)]
pub struct Line(Arc<Mutex<Hold>>);

impl Tether {
    pub fn line(&self) -> Line {
        self.0.clone()
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        let mut hold = self.0.0.lock();
        hold.cut = true;
        if let Some(child) = &mut hold.child {
            _ = child.kill();
        }
    }
}

impl Line {
    pub fn is_cut(&self) -> bool {
        self.0.lock().cut
    }

    pub fn spawn(&self, command: &mut Command) -> Result<Process> {
        let mut child = command.spawn().map_err(cannot_start)?;
        let (output, log) = child.stdout.take().zip(child.stderr.take()).context("ffmpeg has no output")?;
        widen_pipe(&output, usize::MAX);
        // Read to the end, or a damaged clip's complaints would fill the pipe and stop the decoder.
        let complaint = thread::spawn(move || {
            let lines = BufReader::new(log).split(b'\n').map_while(Result::ok);
            lines.last().map(|line| String::from_utf8_lossy(&line).trim().to_owned())
        });
        let mut hold = self.0.lock();
        if hold.cut {
            _ = child.kill();
        }
        hold.child = Some(child);
        Ok(Process { output: BufReader::new(output), complaint: Some(complaint), line: self.clone() })
    }
}

/// Killed and reaped when dropped.
pub struct Process {
    pub output: BufReader<ChildStdout>,
    complaint: Option<JoinHandle<Option<String>>>,
    line: Line,
}

impl Process {
    /// Fills `frame`, or returns false at the end of the output.
    pub fn read_frame(&mut self, frame: &mut [u8]) -> Result<bool> {
        match self.output.read_exact(frame) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
            other => Ok(other.map(|()| true)?),
        }
    }

    /// Once the output has ended: the program's last complaint, if it failed.
    pub fn finish(mut self) -> Result<()> {
        let complaint = self.complaint.take().and_then(|thread| thread.join().ok().flatten());
        let child = self.line.0.lock().child.take();
        let status = child.context("ffmpeg is gone")?.wait()?;
        match complaint {
            _ if status.success() => Ok(()),
            // It opens with the input's name, which the caller knows and which may hold a password.
            Some(complaint) => bail!("ffmpeg says \"{}\"", complaint.rsplit(": ").next().unwrap_or_default()),
            None => bail!("ffmpeg stopped ({status})"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let child = self.line.0.lock().child.take();
        if let Some(mut child) = child {
            _ = child.kill();
            _ = child.wait();
        }
    }
}
