//! What decoding and encoding through an ffmpeg child have in common.

use std::{ffi::OsString, io, path::Path};

use anyhow::{Error, anyhow};

pub const CURE: &str = "install ffmpeg 5.1 or later (`sudo apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`)";

/// A path that ffmpeg cannot take for an option or a protocol.
pub fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

pub fn cannot_start(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => anyhow!("ffmpeg was not found: {CURE}"),
        _ => anyhow!("ffmpeg cannot be started ({error}): {CURE}"),
    }
}

/// Linux's pipes hold 64 KiB, so a frame would take dozens of hand-overs.
#[cfg(target_os = "linux")]
pub fn widen_pipe(pipe: &impl std::os::fd::AsRawFd, bytes: usize) {
    const MOST_WITHOUT_PRIVILEGE: usize = 1 << 20;
    let bytes = bytes.min(MOST_WITHOUT_PRIVILEGE) as libc::c_int;
    // SAFETY: the descriptor is open while it is borrowed, and the call takes no pointer.
    unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETPIPE_SZ, bytes) };
}

#[cfg(not(target_os = "linux"))]
pub fn widen_pipe<T>(_: &T, _: usize) {}
