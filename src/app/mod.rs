//! A live show from start to end: the nannou sketch and its windows, and coming back after a crash.

mod awake;
mod controls;
mod displays;
mod input;
mod painter;
mod panels;
mod projector;
mod restart;
mod run;
mod sketch;
mod window;

pub use restart::{Handover, Recording};
pub use run::{Mode, Plan};

use std::time::Duration;

use anyhow::Result;

use crate::ui;
use self::{restart::Vital, run::Run};
use crate::gpu::Gpu;

/// How often a show without windows looks for a reason to end.
const HEADLESS_POLL: Duration = Duration::from_millis(50);

/// Plays until the show ends. A process can do this once.
pub fn play(plan: Plan) -> Result<()> {
    if plan.mode != Mode::Headless {
        return sketch::open(plan);
    }
    let mut run = Run::start(Gpu::headless()?, plan)?;
    let _vital = Vital;
    while !run.is_over() {
        run.live.wait_for_frame(u64::MAX, HEADLESS_POLL);
    }
    run.finish()
}
