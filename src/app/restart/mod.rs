//! Starts virga afresh after a crash, and tells the new run what the old one knew.
//!
//! Nothing watches from outside, so killing virga ends it for good.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "other.rs")]
mod platform;

use std::{
    env,
    io::Write,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, SystemTime},
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// More restarts than this within [`LOOP_WINDOW`] are a loop. Three bad plugins take six.
const MAX_RESTARTS: usize = 6;
const LOOP_WINDOW: Duration = Duration::from_secs(60);
/// The environment variable that carries a [`Handover`].
const VARIABLE: &str = "VIRGA_RESTART";

static ARMED: AtomicBool = AtomicBool::new(false);

/// What outlives a crash. The look, the master and the projector are in the saved session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    /// When the show began, which `--duration` counts from. None until it has.
    pub began: Option<SystemTime>,
    pub recording: Recording,
    /// The performer has chosen an input in place of the file of `--audio`.
    pub left_file: bool,
    /// Which of the saved sessions is this show's, where several copies run.
    pub slot: Option<u32>,
    /// The latest restarts, with this run's if it is one.
    restarts: Vec<SystemTime>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Recording {
    #[default]
    None,
    /// The one that `--record` asked for.
    Named,
    /// One that the performer started.
    ByHand,
    /// A stream that the performer started.
    Stream,
}

impl Handover {
    /// What the run before left, or nothing on a first start. Fails if virga keeps crashing.
    pub fn receive() -> Result<Self> {
        let left = env::var(VARIABLE).ok().and_then(|text| serde_json::from_str::<Self>(&text).ok());
        let Some(mut handover) = left else { return Ok(Self::default()) };
        handover.restarts.retain(|at| at.elapsed().is_ok_and(|age| age < LOOP_WINDOW));
        handover.restarts.push(SystemTime::now());
        ensure!(
            handover.restarts.len() <= MAX_RESTARTS,
            "virga crashed {} times within a minute and has stopped. Your look is kept. `virga doctor` \
             checks this machine, and `virga cloud` or `virga smoke` starts with another look",
            handover.restarts.len()
        );
        Ok(handover)
    }

    pub fn is_after_crash(&self) -> bool {
        !self.restarts.is_empty()
    }

    /// From now on, a crash restarts virga with this.
    pub fn arm(&self) -> Result<()> {
        platform::prepare(&serde_json::to_string(self)?)?;
        ARMED.store(true, Ordering::SeqCst);
        Ok(())
    }
}

/// From now on, a crash ends virga: the user has asked it to stop.
pub fn disarm() {
    ARMED.store(false, Ordering::SeqCst);
}

pub fn is_armed() -> bool {
    ARMED.load(Ordering::SeqCst)
}

/// Restarts at once, without trusting anything enough to shut it down.
pub fn now(cause: &str) -> ! {
    // Past the log's queue, which would be lost.
    writeln!(std::io::stderr(), "error: {cause}").ok();
    platform::restart();
    std::process::exit(1)
}

/// Restarts virga if a panic drops it. A panic that is caught further in stays local.
pub struct Vital;

impl Drop for Vital {
    fn drop(&mut self) {
        if thread::panicking() {
            now("virga cannot go on after that fault");
        }
    }
}
