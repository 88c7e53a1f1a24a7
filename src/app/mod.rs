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
pub use window::check_display;

pub use run::INTERRUPTED_STATUS;

use std::time::Duration;

use anyhow::Result;

use self::{restart::Vital, run::Run};
use crate::gpu::Gpu;
use crate::ui;

/// How often a show without windows looks for a reason to end.
const HEADLESS_POLL: Duration = Duration::from_millis(50);
/// A GPU that was lost may take some seconds to come back, so a restart that fails is tried again.
const RETRY: Duration = Duration::from_secs(2);

/// Plays until the show ends. A process can do this once.
pub fn play(plan: Plan) -> Result<()> {
    // Left to itself, glibc comes to keep large freed blocks, and memory creeps up through the night.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointers.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10)
    };
    let is_after_crash = plan.handover.is_after_crash();
    if is_after_crash {
        plan.handover.arm()?;
    }
    match if plan.mode == Mode::Headless { play_unseen(plan) } else { sketch::open(plan) } {
        Err(error) if is_after_crash && restart::is_armed() => {
            std::thread::sleep(RETRY);
            restart::now(&format!("{error:#}"))
        }
        outcome => outcome,
    }
}

fn play_unseen(plan: Plan) -> Result<()> {
    let mut run = Run::start(Gpu::headless()?, plan)?;
    let _vital = Vital;
    while !run.is_over() {
        run.live.wait_for_frame(u64::MAX, HEADLESS_POLL);
    }
    run.finish()
}
