//! What a sink shows to other threads: how much it has written, and how long it has been held up.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;

pub struct Gauge {
    bytes: AtomicU64,
    waiting_since: Mutex<Option<Instant>>,
    patience: Mutex<Duration>,
}

impl Gauge {
    pub fn new(patience: Duration) -> Arc<Self> {
        Arc::new(Self { bytes: 0.into(), waiting_since: None.into(), patience: patience.into() })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    pub fn add_bytes(&self, bytes: u64) {
        self.bytes.fetch_add(bytes, Relaxed);
    }

    pub fn set_patience(&self, patience: Duration) {
        *self.patience.lock() = patience;
    }

    /// Times something that may block.
    pub fn waiting<T>(&self, wait: impl FnOnce() -> T) -> T {
        *self.waiting_since.lock() = Some(Instant::now());
        let outcome = wait();
        *self.waiting_since.lock() = None;
        outcome
    }

    pub fn waited(&self, now: Instant) -> Duration {
        self.waiting_since.lock().map(|since| now - since).unwrap_or_default()
    }

    pub fn is_out_of_patience(&self, now: Instant) -> bool {
        self.waited(now) > *self.patience.lock()
    }
}
