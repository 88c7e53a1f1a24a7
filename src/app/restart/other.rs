//! Starts a new virga beside this one, which then ends. It covers panics and a lost device only.

use std::{env, process::Command};

use anyhow::Result;
use parking_lot::Mutex;

use super::{VARIABLE, is_armed};

static HANDOVER: Mutex<Option<String>> = Mutex::new(None);

pub fn prepare(handover: &str) -> Result<()> {
    *HANDOVER.lock() = Some(handover.into());
    Ok(())
}

pub fn restart() {
    if let (Some(handover), Ok(program)) = (HANDOVER.lock().take().filter(|_| is_armed()), env::current_exe())
    {
        Command::new(program).args(env::args_os().skip(1)).env(VARIABLE, handover).spawn().ok();
    }
}
