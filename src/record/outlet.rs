//! A live recording's sink, with its sound, an eye on the disk, and for a stream, reconnection.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::Receiver;

use super::{
    Codec, Report, State, Target,
    encoder::Encoding,
    sink::Sink,
    soundtrack::{self, Soundtrack},
    writer::Shared,
};
use crate::{
    gpu::readback::Download,
    notice::Notice,
    param::Size,
    sound::{self, Block},
};

const RECONNECT_INTERVAL: Duration = Duration::from_secs(1);
/// How long the stop waits for the last of the sound.
const LAST_SOUND: Duration = Duration::from_millis(150);
const DISK_INTERVAL: Duration = Duration::from_secs(1);
/// The rate of writing is averaged over about this many looks at the disk.
const DISK_MEMORY: f64 = 30.0;
/// Less disk time than this is worth a warning.
pub const LOW_DISK_SECONDS: f64 = 600.0;

pub struct Outlet<'a> {
    shared: &'a Shared,
    target: Target,
    canvas: Size,
    tap: Option<Receiver<Block>>,
    connection: Option<Connection>,
    /// Why a stream last broke off, and when.
    outage: Option<(anyhow::Error, Instant)>,
    disk: Disk,
}

/// One run of a sink. Its timestamps count from its own first frame.
struct Connection {
    sink: Sink,
    first: Option<u64>,
    bytes_before: u64,
    soundtrack: Option<Soundtrack>,
}

impl<'a> Outlet<'a> {
    pub fn new(target: Target, canvas: Size, shared: &'a Shared, tap: Option<Receiver<Block>>) -> Self {
        let tap = tap.filter(|_| target.codec != Codec::Png);
        let disk = Disk {
            looked: Instant::now(),
            bytes: 0,
            recent_bytes: 0.0,
            recent_seconds: 0.0,
            has_warned: false,
        };
        Self { shared, target, canvas, tap, connection: None, outage: None, disk }
    }

    pub fn open(&mut self) -> Result<()> {
        self.target = self.target.clone().settled()?;
        self.shared.status.lock().name = self.target.to_string();
        self.connection = Some(self.connect()?);
        self.target.padding_notice(self.canvas).into_iter().for_each(|notice| self.shared.tell(notice));
        Ok(())
    }

    /// Whether the frame went out. It does not while a stream is down.
    pub fn write(&mut self, frame: u64, download: &Download) -> Result<bool> {
        let is_stopped = self.shared.ended.get().is_some();
        let may_retry =
            !is_stopped && self.outage.as_ref().is_some_and(|(_, at)| at.elapsed() > RECONNECT_INTERVAL);
        if self.connection.is_none() && may_retry {
            self.connection = self.connect().map_err(|error| self.break_off(error)).ok();
        }
        let Some(mut connection) = self.connection.take() else {
            self.tap.iter().flat_map(Receiver::try_iter).for_each(drop);
            return Ok(false);
        };
        let first = *connection.first.get_or_insert(frame);
        let heard_until = self.shared.seconds(Instant::now()) - soundtrack::PATIENCE;
        let outcome = connection.sink.picture(frame - first, download);
        match outcome.and_then(|()| self.write_sound(&mut connection, frame + 1, heard_until)) {
            Err(error) if self.target.is_stream() => self.break_off(error),
            outcome => {
                // A stream is up once ffmpeg has sent something; before that it only fills its pipe.
                if !self.target.is_stream() || self.shared.gauge.bytes() > connection.bytes_before {
                    self.note_progress();
                }
                self.connection = Some(connection);
                outcome?;
            }
        }
        Ok(self.connection.is_some())
    }

    /// Ends the output after `frames` frames. `so_far` is how writing went.
    pub fn finish(mut self, mut so_far: Result<()>, frames: u64) -> Result<Report> {
        let Some(mut connection) = self.connection.take() else {
            let (error, _) = self.outage.ok_or_else(|| anyhow!("nothing was written"))?;
            let bytes = self.shared.gauge.bytes();
            if bytes == 0 {
                return Err(error.context("the other end was never reached"));
            }
            let notices = vec![Notice::warning(format!("The stream was down at its end: {error:#}"))];
            return Ok(Report { notices, ..Report::new(self.target.to_string(), None, self.canvas, bytes) });
        };
        if so_far.is_ok() && self.tap.is_some() {
            std::thread::sleep(LAST_SOUND);
            so_far = self.write_sound(&mut connection, frames, self.shared.rate.time(frames) + 1.0);
        }
        connection.sink.finish(so_far)
    }

    fn connect(&self) -> Result<Connection> {
        let encoding = Encoding {
            sound: self.tap.is_some(),
            ..self.target.encoding(self.canvas, self.shared.rate, true)
        };
        let soundtrack = encoding.sound.then(|| Soundtrack::new(sound::RATE)).transpose()?;
        let sink = Sink::open(&self.target, encoding, 0..u64::MAX, self.shared.gauge.clone())?;
        Ok(Connection { sink, first: None, bytes_before: self.shared.gauge.bytes(), soundtrack })
    }

    /// Writes what there is of the sound before frame `end`. What is missing before `heard_until` is silence.
    fn write_sound(&self, connection: &mut Connection, end: u64, heard_until: f64) -> Result<()> {
        let (Some(tap), Some(soundtrack), Some(first)) =
            (&self.tap, &mut connection.soundtrack, connection.first)
        else {
            return Ok(());
        };
        let zero = self.shared.rate.time(first);
        let began = *self.shared.began.get_or_init(Instant::now);
        soundtrack.hear(tap, began + Duration::from_secs_f64(zero), heard_until - zero)?;
        connection.sink.sound(&soundtrack.take(self.shared.rate.samples(end - first)))
    }

    fn break_off(&mut self, error: anyhow::Error) {
        if self.outage.is_none() {
            self.shared.tell(Notice::warning(format!(
                "The stream to {} is down, and is being retried: {error:#}",
                self.target
            )));
        }
        self.shared.status.lock().state = State::Reconnecting;
        self.outage = Some((error, Instant::now()));
    }

    fn note_progress(&mut self) {
        if self.outage.take().is_some() {
            self.shared.tell(Notice::info(format!("The stream to {} is up", self.target)));
        }
        if !self.shared.has_failed() {
            self.shared.status.lock().state = State::Recording;
        }
        let Some(folder) = self.target.folder().filter(|_| self.disk.looked.elapsed() > DISK_INTERVAL) else {
            return;
        };
        let bytes_a_second = self.disk.rate(self.shared.gauge.bytes());
        let free = fs4::available_space(folder).ok().filter(|_| bytes_a_second > 0.0);
        let seconds = free.map(|free| free as f64 / bytes_a_second);
        self.shared.status.lock().disk_seconds = seconds;
        if seconds.is_some_and(|seconds| seconds < LOW_DISK_SECONDS)
            && !std::mem::replace(&mut self.disk.has_warned, true)
        {
            let minutes = LOW_DISK_SECONDS / 60.0;
            self.shared.tell(Notice::warning(format!(
                "The disk has room for less than {minutes} more minutes of {}",
                self.target
            )));
        }
    }
}

struct Disk {
    looked: Instant,
    bytes: u64,
    recent_bytes: f64,
    recent_seconds: f64,
    has_warned: bool,
}

impl Disk {
    /// Bytes a second of late, given all bytes so far.
    fn rate(&mut self, bytes: u64) -> f64 {
        let kept = 1.0 - 1.0 / DISK_MEMORY;
        self.recent_bytes = self.recent_bytes * kept + (bytes - self.bytes) as f64;
        self.recent_seconds = self.recent_seconds * kept + self.looked.elapsed().as_secs_f64();
        (self.bytes, self.looked) = (bytes, Instant::now());
        self.recent_bytes / self.recent_seconds
    }
}
