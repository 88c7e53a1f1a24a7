//! Learns, without waiting, that the GPU has finished, in a way that survives a window's resize.
//!
//! Configuring a surface in wgpu 0.17 waits for all work, and then drops the callbacks that it
//! should have called. A dropped `map_async` callback aborts the process. So a buffer is mapped
//! only once its work is done, in one step, and never while a surface may be configured.

use std::{
    sync::{Arc, Once, OnceLock, Weak},
    thread,
    time::{Duration, Instant},
};

use parking_lot::{RwLock, RwLockWriteGuard};

use super::Gpu;

/// A sleep is too coarse to time work that is shorter than this.
const SPIN: Duration = Duration::from_millis(2);

static MAY_MAP: RwLock<()> = RwLock::new(());

/// A surface may be configured only while one of these lasts. A thread cannot hold two.
pub type Pause = RwLockWriteGuard<'static, ()>;

pub fn pause_mapping() -> Pause {
    MAY_MAP.write()
}

/// All that had been submitted at one moment.
pub struct Work(Weak<()>);

impl Work {
    pub fn so_far(gpu: &Gpu) -> Self {
        let unfinished = Arc::new(());
        let work = Self(Arc::downgrade(&unfinished));
        // Called or dropped, the callback lets go.
        gpu.queue().on_submitted_work_done(move || drop(unfinished));
        work
    }

    /// As of the last poll or submit on any thread.
    pub fn is_done(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl Gpu {
    /// Waits until the GPU has done all that was submitted. It keeps a core busy, so it is not for live use.
    pub fn finish(&self) -> Result<(), String> {
        self.finish_with(|waited| {
            if waited < SPIN {
                thread::yield_now()
            } else {
                thread::sleep(waited / 100)
            }
            Ok(())
        })
    }

    /// Polls until all that was submitted is done. In between, `rest` is told how long that has taken.
    ///
    /// wgpu's own wait locks the device, gives up after five seconds, and then frees what is still in use.
    pub fn finish_with(&self, rest: impl Fn(Duration) -> Result<(), String>) -> Result<(), String> {
        let (work, began) = (Work::so_far(self), Instant::now());
        loop {
            self.catch(|| self.device().poll(wgpu::Maintain::Poll))?;
            if work.is_done() {
                return Ok(());
            }
            rest(began.elapsed())?;
        }
    }
}

/// A buffer on its way to being readable.
pub struct Mapping {
    gpu: Gpu,
    work: Work,
    asked: Once,
    mapped: Arc<OnceLock<bool>>,
}

impl Mapping {
    /// Call this after the submit that fills the buffer.
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), work: Work::so_far(gpu), asked: Once::new(), mapped: Arc::default() }
    }

    /// Whether all of `buffer` could be mapped for reading, once that is known. Never waits.
    pub fn outcome(&self, buffer: &wgpu::Buffer) -> Option<bool> {
        let Self { gpu, work, asked, mapped } = self;
        let poll = || _ = gpu.catch(|| gpu.device().poll(wgpu::Maintain::Poll));
        if !work.is_done() {
            poll();
        }
        if work.is_done()
            && let Some(_permit) = MAY_MAP.try_read()
        {
            asked.call_once(|| {
                let mapped = Arc::clone(mapped);
                buffer.slice(..).map_async(wgpu::MapMode::Read, move |result| _ = mapped.set(result.is_ok()));
                poll();
            });
        }
        mapped.get().copied()
    }
}
