//! Turns wgpu's errors, which would panic, into values.
//!
//! wgpu's own error scopes are shared by all threads. It calls the error handler on the thread
//! that erred, though, so a thread-local keeps one thread's errors from another's.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;

use super::Gpu;

thread_local! {
    /// Inside [`Gpu::catch`], the first error so far.
    static CAUGHT: RefCell<Option<Result<(), String>>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub(super) struct Health {
    lost: OnceLock<String>,
    stray: Mutex<Option<String>>,
    created: AtomicU64,
}

impl Health {
    pub fn report(&self, error: &str) {
        let error = error.split_whitespace().collect::<Vec<_>>().join(" ");
        if error.to_lowercase().contains("device is lost") {
            self.lost.get_or_init(|| error.clone());
        }
        CAUGHT.with_borrow_mut(|caught| match caught {
            Some(first @ Ok(())) => *first = Err(error),
            Some(Err(_)) => {}
            None => _ = self.stray.lock().get_or_insert(error),
        });
    }
}

impl Gpu {
    /// Runs wgpu calls, and returns the first error among them.
    pub fn catch<T>(&self, calls: impl FnOnce() -> T) -> Result<T, String> {
        let outer = CAUGHT.replace(Some(Ok(())));
        // `submit` and `poll` panic instead of calling the handler.
        let made = catch_unwind(AssertUnwindSafe(calls)).map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            self.health.report(text.or(panic.downcast_ref().copied()).unwrap_or("wgpu panicked"));
        });
        CAUGHT.replace(outer).unwrap_or(Ok(()))?;
        made.map_err(|()| "wgpu panicked".into())
    }

    /// Creates one resource, and counts it.
    pub fn create<T>(&self, create: impl FnOnce(&wgpu::Device) -> T) -> T {
        self.health.created.fetch_add(1, Ordering::Relaxed);
        create(self.device())
    }

    pub fn try_create<T>(&self, create: impl FnOnce(&wgpu::Device) -> T) -> Result<T, String> {
        self.catch(|| self.create(create))
    }

    /// How many textures, buffers, bind groups and pipelines have been created. A steady frame adds none.
    pub fn resources_created(&self) -> u64 {
        self.health.created.load(Ordering::Relaxed)
    }

    /// Why the device is gone, if it is. Only a new device can draw again.
    pub fn lost(&self) -> Option<&str> {
        self.health.lost.get().map(String::as_str)
    }

    /// The first error outside any [`Gpu::catch`] since the last call.
    pub fn take_stray_error(&self) -> Option<String> {
        self.health.stray.lock().take()
    }
}
