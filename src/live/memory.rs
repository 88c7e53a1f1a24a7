//! Keeps a long night's memory flat.

/// Hands free pages back to the system. glibc keeps them otherwise, in each thread's own arena, and
/// recordings and thumbnails that come and go would add megabytes a minute.
pub fn give_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointers, and any thread may call it.
    unsafe {
        libc::malloc_trim(0);
    }
}
