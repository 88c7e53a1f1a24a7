//! Records sound alone, on the computer's clock, so that a journal can later be rendered with it.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::{
    Finishing, Report,
    ffmpeg::{self, Ffmpeg},
    gauge::Gauge,
    soundtrack::{self, Soundtrack},
    target::folder_of,
};
use crate::{
    file::ffmpeg::file_url,
    notice::Notice,
    param::Size,
    sound::{self, Block},
};

const INTERVAL: Duration = Duration::from_millis(50);
const HANG: Duration = Duration::from_secs(10);

pub struct SoundRecorder {
    /// Dropping it stops the recording.
    _running: Sender<()>,
    notices: Receiver<Notice>,
    finishing: Finishing,
}

impl SoundRecorder {
    /// Every ffmpeg writes FLAC, and it has no lead-in that could shift the sound.
    pub const EXTENSION: &str = "flac";

    /// Writes a new file whose first sample is the moment `zero`. Never waits.
    pub fn start(path: PathBuf, tap: Receiver<Block>, zero: Instant) -> Self {
        let (_running, running) = crossbeam_channel::bounded(0);
        let (tell, notices) = crossbeam_channel::bounded(1);
        let finishing = Finishing::spawn(move || {
            let outcome = record(&path, &tap, zero, &running);
            let outcome = outcome.with_context(|| format!("Cannot keep the sound in {}", path.display()));
            outcome.inspect_err(|error| _ = tell.send(Notice::error(error)))
        });
        Self { _running, notices, finishing }
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        self.notices.try_iter().collect()
    }

    pub fn stop(self) -> Finishing {
        self.finishing
    }
}

fn record(path: &Path, tap: &Receiver<Block>, zero: Instant, running: &Receiver<()>) -> Result<Report> {
    let silent_seconds = zero.elapsed().as_secs();
    fs::create_dir_all(folder_of(path))?;
    let rate = f64::from(sound::RATE);
    let input = format!("-n -f f32le -ar {rate} -ac 2 -probesize 32 -i pipe:0");
    let mut command = ffmpeg::command(&format!("{input} -sample_fmt s16 -flush_packets 1 -f flac"));
    command.arg(file_url(path));
    let mut ffmpeg = Ffmpeg::start(command, Gauge::new(HANG))?;
    let mut soundtrack = Soundtrack::new(sound::RATE)?;
    let mut write = |soundtrack: &mut Soundtrack, seconds: f64| {
        let samples = soundtrack.take((seconds * rate) as u64);
        ffmpeg.feed(|pipe| pipe.write_all(bytemuck::cast_slice(&samples)).and_then(|()| pipe.flush()))
    };
    // Begun hours into a show, it has more silence to write first than memory would hold.
    for second in (1..silent_seconds).map(|second| second as f64) {
        soundtrack.silence_until(second)?;
        write(&mut soundtrack, second)?;
    }
    let seconds = loop {
        let is_last = running.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Disconnected);
        let now = zero.elapsed().as_secs_f64();
        soundtrack.hear(tap, zero, if is_last { now + 1.0 } else { now - soundtrack::PATIENCE })?;
        write(&mut soundtrack, now)?;
        if is_last {
            break now;
        }
    };
    ffmpeg.finish()?;
    let bytes = fs::metadata(path)?.len();
    Ok(Report {
        seconds,
        frames: 0,
        ..Report::new(path.display().to_string(), Some(path.into()), Size::new(0, 0), bytes)
    })
}
