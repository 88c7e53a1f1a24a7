//! A thread that waits for the disk, so that the engine's need not.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::Result;
use crossbeam_channel::{Sender, bounded};

use super::Notices;
use crate::notice::Notice;

const BACKLOG: usize = 64;

type Job = Box<dyn FnOnce() -> Result<()> + Send>;

pub struct Clerk {
    jobs: Sender<Job>,
    thread: JoinHandle<()>,
}

impl Clerk {
    pub fn start(notices: Arc<Notices>) -> Result<Self> {
        let (jobs, queue) = bounded::<Job>(BACKLOG);
        let work = move || {
            // A full disk fails the same job every second.
            let mut last_failure = None;
            for failure in queue.iter().filter_map(|job| job().err()).map(Notice::error) {
                if last_failure.replace(failure.clone()).as_ref() != Some(&failure) {
                    notices.tell(failure);
                }
            }
        };
        Ok(Self { jobs, thread: thread::Builder::new().name("clerk".into()).spawn(work)? })
    }

    /// Tells whether there was room for the job. Its failure becomes a notice.
    pub fn hand(&self, job: impl FnOnce() -> Result<()> + Send + 'static) -> bool {
        self.jobs.try_send(Box::new(job)).is_ok()
    }

    pub fn is_idle(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Waits until every job is done.
    pub fn finish(self) {
        drop(self.jobs);
        // A job that panicked has had its say on stderr.
        self.thread.join().ok();
    }
}
