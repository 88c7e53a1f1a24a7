//! One ffmpeg child: started out of the terminal's reach, watched for hangs, and never left behind.
//!
//! If virga itself is killed, the child reads the end of its input and finishes the file alone.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, BufWriter, Read},
    process::{Child, ChildStdin, Command, ExitStatus, Stdio},
    sync::{Arc, Weak},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use parking_lot::Mutex;

use super::gauge::Gauge;
use crate::file::ffmpeg::{CURE, widen_pipe};

/// How many of ffmpeg's last messages a failure quotes.
const QUOTED_LINES: usize = 4;
const LONGEST_LINE: u64 = 1000;

/// The ffmpeg beside virga or on the path, with some options.
pub fn command(options: &str) -> Command {
    let mut command = Command::new(ffmpeg_sidecar::paths::ffmpeg_path());
    command.args("-hide_banner -nostdin -nostats -loglevel error -progress pipe:2".split(' '));
    command.args(options.split_whitespace()).stdin(Stdio::null());
    // In a group of its own, Ctrl-C does not reach it before virga has sent the last frame.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    // CREATE_NEW_PROCESS_GROUP and CREATE_NO_WINDOW.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0000_0200 | 0x0800_0000);
    command
}

pub fn cannot_start(error: io::Error) -> anyhow::Error {
    anyhow!("{}, or write PNG pictures, which need none", crate::file::ffmpeg::cannot_start(error))
}

pub struct Ffmpeg {
    pipe: Option<BufWriter<ChildStdin>>,
    process: Arc<Mutex<Process>>,
    messages: Option<JoinHandle<String>>,
    gauge: Arc<Gauge>,
}

struct Process {
    child: Child,
    hung: bool,
}

impl Ffmpeg {
    /// Ends the child if it keeps virga waiting for longer than the gauge's patience.
    pub fn start(mut command: Command, gauge: Arc<Gauge>) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(cannot_start)?;
        let pipe = child.stdin.take().map(BufWriter::new);
        let messages = child.stderr.take().map(|stderr| {
            let gauge = Arc::clone(&gauge);
            thread::spawn(move || listen(stderr, &gauge))
        });
        let process = Arc::new(Mutex::new(Process { child, hung: false }));
        let (watched, watched_gauge) = (Arc::downgrade(&process), Arc::clone(&gauge));
        thread::spawn(move || watch(&watched, &watched_gauge));
        Ok(Self { pipe, process, messages, gauge })
    }

    /// Runs a command that takes no frames.
    pub fn run(command: Command, patience: Duration) -> Result<()> {
        Self::start(command, Gauge::new(patience))?.finish()
    }

    /// A pipe that held more than a frame would hide a hang.
    pub fn widen_pipe(&self, frame_bytes: usize) {
        self.pipe.iter().for_each(|pipe| widen_pipe(pipe.get_ref(), frame_bytes));
    }

    /// Writes to the child. If that fails, the child has ended and the error says why.
    pub fn feed(&mut self, write: impl FnOnce(&mut BufWriter<ChildStdin>) -> io::Result<()>) -> Result<()> {
        let Some(pipe) = &mut self.pipe else { return Err(anyhow!("ffmpeg has ended")) };
        match self.gauge.waiting(|| write(pipe)) {
            Ok(()) => Ok(()),
            Err(_) => self.finish().and(Err(anyhow!("ffmpeg ended before the recording did"))),
        }
    }

    /// Ends the child's input and waits for it to finish.
    pub fn finish(&mut self) -> Result<()> {
        let status = self.gauge.waiting(|| -> io::Result<ExitStatus> {
            self.pipe = None;
            loop {
                if let Some(status) = self.process.lock().child.try_wait()? {
                    return Ok(status);
                }
                thread::sleep(Duration::from_millis(2));
            }
        })?;
        let said = self.messages.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        if self.process.lock().hung {
            Err(anyhow!("ffmpeg hung, and was ended"))
        } else if said.contains("No space left on device") {
            Err(anyhow!("the disk is full (no space left on device); free some, or choose another folder"))
        } else if status.success() && !said.contains("Error writing trailer") {
            // Before version 6.1, ffmpeg exits with 0 even if it could not finish the file.
            Ok(())
        } else if said.contains("'fps_mode'") {
            Err(anyhow!("this ffmpeg is too old: {CURE}"))
        } else if said.is_empty() {
            Err(anyhow!("ffmpeg ended unexpectedly ({status})"))
        } else {
            Err(anyhow!("ffmpeg failed: {said}"))
        }
    }
}

impl Drop for Ffmpeg {
    /// Even after a failure elsewhere, what the child has been given should play.
    fn drop(&mut self) {
        self.finish().ok();
    }
}

impl Process {
    fn kill(&mut self) {
        if !matches!(self.child.try_wait(), Ok(None)) {
            return;
        }
        self.hung = true;
        // SAFETY: no pointers. The child leads the group and is not reaped, so the number is still its own.
        #[cfg(unix)]
        unsafe {
            // The whole group, in case ffmpeg is a wrapper script.
            libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL);
        }
        self.child.kill().ok();
    }
}

fn watch(process: &Weak<Mutex<Process>>, gauge: &Gauge) {
    while let Some(process) = process.upgrade() {
        if gauge.is_out_of_patience(Instant::now()) {
            return process.lock().kill();
        }
        drop(process);
        thread::sleep(Duration::from_millis(100));
    }
}

/// Passes the child's progress to the gauge, and returns its last messages.
fn listen(stderr: impl Read, gauge: &Gauge) -> String {
    let (mut stderr, mut line) = (BufReader::new(stderr), Vec::new());
    let (mut messages, mut counted) = (VecDeque::new(), 0);
    while stderr.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        let text = String::from_utf8_lossy(&line).trim().to_owned();
        line.clear();
        match text.split_once('=').filter(|(key, _)| !key.contains(' ')) {
            Some(("total_size", bytes)) => {
                let bytes = bytes.parse().unwrap_or(0).max(counted);
                gauge.add_bytes(bytes - counted);
                counted = bytes;
            }
            Some(_) => {}
            None if text.is_empty() || messages.contains(&text) => {}
            None => {
                messages.truncate(QUOTED_LINES - 1);
                messages.push_front(text);
            }
        }
    }
    Vec::from_iter(messages.into_iter().rev()).join("; ")
}
