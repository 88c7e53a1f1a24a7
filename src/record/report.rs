//! How a recording is going, and how it went.

use std::{fmt, path::PathBuf, thread};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, TryRecvError};
use indicatif::DecimalBytes;

use crate::{notice::Notice, param::Size};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Starting,
    Recording,
    /// The encoder or the disk takes no frames at present.
    Stalled,
    /// A stream's other end cannot be reached.
    Reconnecting,
    /// Past its deadline, and waiting to be stopped.
    Finishing,
    /// Nothing more is being written, for this reason.
    Failed(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// The file, or a stream's address without its key.
    pub name: String,
    pub state: State,
    pub seconds: f64,
    pub bytes: u64,
    /// Frames written, the repeated ones among them.
    pub frames: u64,
    /// Frames that show the one before again, because the renderer was behind.
    pub repeated: u64,
    /// Frames left out, because the encoder was behind.
    pub dropped: u64,
    /// How long the disk lasts at the recent rate.
    pub disk_seconds: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The file, or a stream's address without its key.
    pub name: String,
    /// The file, or the folder of a sequence.
    pub path: Option<PathBuf>,
    /// With any padding. Sound alone has no size, and no frames.
    pub size: Size,
    pub seconds: f64,
    pub bytes: u64,
    pub frames: u64,
    pub repeated: u64,
    pub dropped: u64,
    /// An export was stopped before its last frame.
    pub cancelled: bool,
    /// What the user has not been told yet.
    pub notices: Vec<Notice>,
}

impl Report {
    pub(super) fn new(name: String, path: Option<PathBuf>, size: Size, bytes: u64) -> Self {
        let (frames, repeated, dropped) = (1, 0, 0);
        Self {
            name,
            path,
            size,
            seconds: 0.0,
            bytes,
            frames,
            repeated,
            dropped,
            cancelled: false,
            notices: vec![],
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.path.is_some() { "Saved" } else { "Streamed to" };
        write!(f, "{verb} {}: ", self.name)?;
        if self.frames > 0 {
            write!(f, "{}, ", self.size)?;
        }
        if self.frames > 1 {
            let (minutes, seconds) = (self.seconds as u64 / 60, self.seconds % 60.0);
            let minutes = if minutes > 0 { format!("{minutes} min ") } else { String::new() };
            write!(f, "{minutes}{seconds:.1} s, {} frames, ", self.frames)?;
        }
        if self.repeated + self.dropped > 0 {
            write!(f, "{} repeated, {} dropped, ", self.repeated, self.dropped)?;
        }
        DecimalBytes(self.bytes).fmt(f)
    }
}

/// A file that another thread is finishing. Wait for it before the program ends.
pub struct Finishing(Receiver<Result<Report>>);

impl Finishing {
    pub(super) fn spawn(job: impl FnOnce() -> Result<Report> + Send + 'static) -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(1);
        thread::spawn(move || sender.send(job()).ok());
        Self(receiver)
    }

    /// The outcome, if there is one yet. It is given once.
    pub fn poll(&self) -> Option<Result<Report>> {
        match self.0.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(vanished())),
        }
    }

    pub fn wait(self) -> Result<Report> {
        self.0.recv().map_err(|_| vanished())?
    }
}

pub(super) fn vanished() -> anyhow::Error {
    anyhow!("the thread that writes the file ended unexpectedly")
}
