//! Replaces the process with a new virga. The process id stays, so a shell or systemd sees one run.

use std::{
    env,
    ffi::{CString, OsString, c_char, c_int},
    mem,
    os::unix::ffi::OsStringExt,
    ptr,
    sync::{
        OnceLock,
        atomic::{AtomicPtr, Ordering},
    },
    thread,
};

use anyhow::{Context, Result};

use super::{VARIABLE, is_armed};

const FATAL: [c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP];
const MESSAGE: &str = "virga crashed, and is starting again\n";

/// `execve`'s arguments. A signal handler may not allocate, so they are made ahead and never freed.
struct Launch {
    program: CString,
    arguments: Vec<*const c_char>,
    /// The handover comes first, and is filled in at the last moment.
    environment: Vec<AtomicPtr<c_char>>,
}

// SAFETY: the pointers lead to strings that are never written or freed.
unsafe impl Send for Launch {}
unsafe impl Sync for Launch {}

static LAUNCH: OnceLock<Launch> = OnceLock::new();

pub fn prepare(handover: &str) -> Result<()> {
    let launch = match LAUNCH.get() {
        Some(launch) => launch,
        None => {
            let launch = Launch::of_this_run()?;
            catch_fatal_signals();
            reap_inherited_children();
            LAUNCH.get_or_init(|| launch)
        }
    };
    launch.environment[0].store(leak(format!("{VARIABLE}={handover}").into()), Ordering::SeqCst);
    Ok(())
}

/// Returns only if virga is not to be restarted, or cannot be. Safe in a signal handler.
pub fn restart() {
    let Some(launch) = LAUNCH.get().filter(|_| is_armed()) else { return };
    // SAFETY: both lists end in null, and an atomic pointer has a plain one's layout.
    unsafe {
        // The new run inherits this thread's mask, in which a handler's own signal is blocked.
        let mut none = mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &none, ptr::null_mut());
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::execve(launch.program.as_ptr(), launch.arguments.as_ptr(), launch.environment.as_ptr().cast());
    }
}

impl Launch {
    fn of_this_run() -> Result<Self> {
        let program = env::current_exe().context("cannot find virga's own program file")?;
        let variables = env::vars_os().filter(|(name, _)| name != VARIABLE);
        let variables = variables.map(|(name, value)| leak([name, value].join("=".as_ref())));
        let null = [ptr::null_mut()];
        Ok(Self {
            program: CString::new(program.into_os_string().into_vec())?,
            arguments: env::args_os().map(leak).chain(null).map(<*mut _>::cast_const).collect(),
            environment: null.into_iter().chain(variables).chain(null).map(AtomicPtr::new).collect(),
        })
    }
}

/// Arguments, variables and JSON hold no zero byte.
fn leak(text: OsString) -> *mut c_char {
    CString::new(text.into_vec()).unwrap_or_default().into_raw()
}

fn catch_fatal_signals() {
    extern "C" fn on_fatal(signal: c_int) {
        restart();
        // SAFETY: both may be called in a signal handler.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    // SAFETY: the handler neither locks nor allocates.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_fatal as *const () as usize;
        // On the spare stack that Rust gives each thread, so that an overflow is caught too.
        action.sa_flags = libc::SA_ONSTACK;
        for signal in FATAL {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

/// The crashed run's ffmpeg finishes its file and ends as a child of this one.
fn reap_inherited_children() {
    let list = format!("/proc/self/task/{}/children", std::process::id());
    let children = std::fs::read_to_string(list).unwrap_or_default();
    for child in children.split_whitespace().filter_map(|id| id.parse().ok()) {
        // SAFETY: a null status is allowed, and nothing else in this run knows the child.
        thread::spawn(move || unsafe { libc::waitpid(child, ptr::null_mut(), 0) });
    }
}
