//! Keeps built pipelines, and builds new ones off the drawing thread when live.

use std::{
    cell::LazyCell,
    collections::HashMap,
    sync::{Arc, Weak},
    task::Poll,
    thread::{self, JoinHandle},
};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::job::{Job, Pipeline};
use crate::{gpu::Gpu, plugin::Program};

/// Past this many, the one that has gone unused the longest makes room.
pub const MAX_PIPELINES: usize = 1024;
const MAX_QUEUED: usize = 256;
/// Live, a pipeline that only saves time is built once it has been wanted this often, so that a
/// state that a fade passes through costs no compiling.
const WANTED_ENOUGH: u32 = 4;

pub type Built = Result<Arc<Pipeline>, String>;

enum State {
    Wanted(u32),
    Building,
    Built(Built),
}

struct Entry {
    state: State,
    used: u64,
    /// It is of no more use once one of these is gone, as the old version is after a reload.
    programs: Vec<Weak<Program>>,
}

struct Compiler {
    jobs: Sender<Job>,
    built: Receiver<(u64, Built)>,
    thread: JoinHandle<()>,
}

pub struct Pipelines {
    gpu: Gpu,
    compiler: Option<Compiler>,
    entries: HashMap<u64, Entry>,
    uses: u64,
}

impl Pipelines {
    /// The `standing` pipelines are built at once, and stay.
    pub fn new(gpu: &Gpu, live: bool, standing: &[Job]) -> Result<Self, String> {
        let mut entries = HashMap::new();
        for job in standing {
            let state = State::Built(Ok(Arc::new(job.build(gpu)?)));
            entries.insert(job.key(), Entry { state, used: u64::MAX, programs: Vec::new() });
        }
        let compiler = live.then(|| Compiler::start(gpu.clone())).transpose()?;
        Ok(Self { gpu: gpu.clone(), compiler, entries, uses: 0 })
    }

    /// A pipeline that a stage cannot do without.
    pub fn need(&mut self, job: Job) -> Poll<Built> {
        self.get(job, 0)
    }

    /// A pipeline that would save time, if it is there.
    pub fn want(&mut self, job: Job) -> Option<Arc<Pipeline>> {
        match self.get(job, WANTED_ENOUGH) {
            Poll::Ready(built) => built.ok(),
            Poll::Pending => None,
        }
    }

    pub fn sweep(&mut self) {
        self.entries.retain(|_, entry| entry.programs.iter().all(|program| program.strong_count() > 0));
    }

    pub fn is_building(&mut self) -> bool {
        self.collect();
        self.entries.values().any(|entry| matches!(entry.state, State::Building))
    }

    fn collect(&mut self) {
        for (key, built) in self.compiler.iter().flat_map(|compiler| compiler.built.try_iter()) {
            self.entries.entry(key).and_modify(|entry| entry.state = State::Built(built));
        }
    }

    fn get(&mut self, job: Job, patience: u32) -> Poll<Built> {
        self.collect();
        let key = job.key();
        if self.entries.len() >= MAX_PIPELINES && !self.entries.contains_key(&key) {
            let oldest = self.entries.iter().min_by_key(|(_, entry)| entry.used).map(|(key, _)| *key);
            self.entries.retain(|key, _| Some(*key) != oldest);
        }
        self.uses += 1;
        let entry = self.entries.entry(key).or_insert(Entry {
            state: State::Wanted(0),
            used: 0,
            programs: Vec::new(),
        });
        entry.programs.splice(.., job.programs().map(Arc::downgrade));
        entry.used = entry.used.max(self.uses);
        if let State::Wanted(times) = entry.state {
            entry.state = match &self.compiler {
                None => State::Built(job.build(&self.gpu).map(Arc::new)),
                Some(compiler) if times >= patience && compiler.jobs.try_send(job).is_ok() => State::Building,
                Some(_) => State::Wanted(times.saturating_add(1)),
            };
        }
        match &entry.state {
            State::Built(built) => Poll::Ready(built.clone()),
            _ => Poll::Pending,
        }
    }
}

/// Waits for the pipeline in hand: a driver can hang if the process ends while a thread is inside it.
impl Drop for Pipelines {
    fn drop(&mut self) {
        if let Some(Compiler { jobs, built, thread }) = self.compiler.take() {
            drop((jobs, built));
            _ = thread.join();
        }
    }
}

impl Compiler {
    fn start(gpu: Gpu) -> Result<Self, String> {
        let (jobs, queue) = bounded::<Job>(MAX_QUEUED);
        let (finished, built) = bounded(MAX_QUEUED);
        let compile = move || {
            let rehearsal = LazyCell::new(|| rehearsal_device(&gpu));
            for job in queue {
                if let Some(rehearsal) = &*rehearsal {
                    drop(job.build(rehearsal));
                    // Dropped resources are only freed by a poll.
                    _ = rehearsal.catch(|| rehearsal.device().poll(wgpu::Maintain::Poll));
                }
                if finished.send((job.key(), job.build(&gpu).map(Arc::new))).is_err() {
                    break;
                }
            }
        };
        // Shader compilers recurse, and a driver's can need more than a thread's usual stack.
        let thread = thread::Builder::new().name("pipelines".into()).stack_size(64 << 20).spawn(compile);
        thread.map(|thread| Self { jobs, built, thread }).map_err(|error| error.to_string())
    }
}

/// wgpu locks a device while it builds a pipeline, whichever thread asks. Building on a second
/// device first fills the driver's cache, and the lock is then brief. Software drivers gain nothing.
fn rehearsal_device(gpu: &Gpu) -> Option<Gpu> {
    let second = (!gpu.is_software()).then(Gpu::aside)?.ok();
    second.filter(|second| second.adapter == gpu.adapter)
}
