//! A thread that ends when its handle is dropped.

use std::{
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, bounded};

pub struct Worker {
    /// Nothing is sent: the channel's closing is the signal.
    leash: Option<Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

/// Tells a worker when to end.
pub struct Leash(Receiver<()>);

impl Worker {
    pub fn spawn(name: &str, work: impl FnOnce(Leash) + Send + 'static) -> Self {
        let (leash, end) = bounded(0);
        let thread = thread::Builder::new().name(name.into()).spawn(move || work(Leash(end)));
        let thread = thread.inspect_err(|error| tracing::error!("cannot start the {name} thread: {error}"));
        Self { leash: Some(leash), thread: thread.ok() }
    }

    pub fn every(name: &str, period: Duration, mut step: impl FnMut() + Send + 'static) -> Self {
        Self::spawn(name, move |leash| {
            while leash.rest(period) {
                step();
            }
        })
    }

    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.leash = None;
        self.thread.take().map(JoinHandle::join);
    }
}

impl Leash {
    pub fn holds(&self) -> bool {
        self.0.try_recv() == Err(TryRecvError::Empty)
    }

    /// Sleeps, and tells whether to go on.
    pub fn rest(&self, time: Duration) -> bool {
        self.0.recv_timeout(time) == Err(RecvTimeoutError::Timeout)
    }
}
