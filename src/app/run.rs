//! One run of the show, with or without windows: its start, what a restart must know, and its end.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result};

use super::restart::{self, Handover, Recording};
use crate::{
    gpu::Gpu,
    live::{self, Live},
    notice::Notice,
    show::{Command, Host},
};

/// After a crash, the engine gets this long to save the last edits.
const LAST_WORDS: Duration = Duration::from_millis(250);
/// A second Ctrl-C this much later ends virga at once. Sooner, it is one signal that came by two ways.
const INSISTENCE: Duration = Duration::from_secs(1);
/// By custom, 128 and SIGINT's number.
pub const INTERRUPTED_STATUS: i32 = 130;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Controls,
    /// The projector alone.
    Kiosk,
    Headless,
}

pub struct Plan {
    pub mode: Mode,
    pub options: live::Options,
    pub handover: Handover,
    /// An OSC port that cannot be had ends the run, as the command line asked for it.
    pub needs_osc: bool,
}

pub struct Run {
    pub live: Live,
    handover: Handover,
}

impl Run {
    pub fn start(gpu: Gpu, Plan { mut options, mut handover, needs_osc, .. }: Plan) -> Result<Self> {
        if handover.is_after_crash() {
            options.notices.push(Notice::warning("virga crashed, and has picked up where it left off"));
        }
        match handover.recording {
            _ if options.record.is_some() => handover.recording = Recording::Named,
            Recording::ByHand => options.commands.push(Command::host(Host::Record, true)),
            Recording::Stream => options.commands.push(Command::host(Host::Stream, true)),
            Recording::None | Recording::Named => {}
        }
        handover.slot = Some(options.session.slot());
        listen_for_interruption()?;
        handover.arm()?;
        let live = Live::start(gpu, options)?;
        handover.began.get_or_insert_with(SystemTime::now);
        let run = Self { live, handover };
        run.rearm();
        let is_fatal = needs_osc && !run.handover.is_after_crash();
        match run.live.controls().osc_address() {
            Err(error) if is_fatal => run.finish().and(Err(error)),
            _ => Ok(run),
        }
    }

    /// Whether it is time to call [`Run::finish`]. If the engine has crashed, this does not return.
    pub fn is_over(&mut self) -> bool {
        let has_ended = self.live.has_ended();
        if let Some(cause) = self.live.crashed() {
            thread::sleep(LAST_WORDS);
            restart::now(&cause);
        }
        let status = self.live.status();
        let recording = match self.handover.recording {
            running if status.frames == 0 => running,
            _ if !status.desk.recording => Recording::None,
            Recording::Named => Recording::Named,
            _ if status.desk.streaming => Recording::Stream,
            _ => Recording::ByHand,
        };
        let (handover, left_file) = (&mut self.handover, !self.live.sound().status().follows_file);
        if (handover.recording, handover.left_file) != (recording, left_file) {
            (handover.recording, handover.left_file) = (recording, left_file);
            self.rearm();
        }
        has_ended || INTERRUPTED.load(Ordering::Relaxed)
    }

    fn rearm(&self) {
        if restart::is_armed() {
            self.handover.arm().unwrap_or_else(|error| self.live.tell(Notice::error(error)));
        }
    }

    /// Waits until every file is whole.
    pub fn finish(self) -> Result<()> {
        restart::disarm();
        self.live.finish()
    }
}

fn listen_for_interruption() -> Result<()> {
    let mut first = None;
    let on_signal = move || {
        restart::disarm();
        INTERRUPTED.store(true, Ordering::Relaxed);
        if first.get_or_insert_with(Instant::now).elapsed() > INSISTENCE {
            std::process::exit(INTERRUPTED_STATUS);
        }
    };
    ctrlc::set_handler(on_signal).context("cannot listen for Ctrl-C")
}
