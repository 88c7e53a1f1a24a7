//! Disk work and file dialogs, kept off the panels' thread.

use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::Booth;

/// Errands that can wait for the disk, and results that can wait for a frame.
const BACKLOG: usize = 256;

/// What is done with an errand's result, back on the panels' thread.
pub type Sequel = Box<dyn FnOnce(&mut Booth) + Send>;
type Errand = Box<dyn FnOnce() + Send>;

pub struct Errands {
    /// Both go when the panels do.
    worker: Option<(Sender<Errand>, JoinHandle<()>)>,
    done: Sender<Sequel>,
    sequels: Receiver<Sequel>,
}

impl Errands {
    pub fn start() -> Self {
        let (queue, errands) = bounded::<Errand>(BACKLOG);
        let (done, sequels) = bounded(BACKLOG);
        let worker = thread::spawn(move || errands.into_iter().for_each(|errand| errand()));
        Self { worker: Some((queue, worker)), done, sequels }
    }

    /// Runs after all that was asked for before it, and before virga quits.
    pub fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Booth, T) + Send + 'static,
    ) {
        let queued =
            self.worker.as_ref().is_some_and(|(queue, _)| queue.try_send(self.errand(work, then)).is_ok());
        if !queued {
            let refusal = |booth: &mut Booth| booth.fail("the disk is not answering, so that was not done");
            drop(self.done.try_send(Box::new(refusal)));
        }
    }

    /// Runs on a thread of its own, since it may wait for the user or a device for any time.
    pub fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Booth, T) + Send + 'static,
    ) {
        thread::spawn(self.errand(work, then));
    }

    pub fn finished(&self) -> Vec<Sequel> {
        self.sequels.try_iter().collect()
    }

    fn errand<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Booth, T) + Send + 'static,
    ) -> Errand {
        let done = self.done.clone();
        Box::new(move || {
            let result = work();
            drop(done.send(Box::new(move |booth| then(booth, result))));
        })
    }
}

impl Drop for Errands {
    fn drop(&mut self) {
        // With nobody to take its results, the worker cannot be held up by a full queue.
        self.sequels = crossbeam_channel::never();
        if let Some((queue, worker)) = self.worker.take() {
            drop(queue);
            drop(worker.join());
        }
    }
}
