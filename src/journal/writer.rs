//! Writes a journal on a thread of its own. The engine's thread only copies a tick into a queue.

use std::{
    collections::HashSet,
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::{Receiver, Sender, bounded};
use serde::Serialize;

use super::{
    Checkpoint, Event, Header,
    chunk::{self, Kind},
    event::Fingerprint,
    ticks,
};
use crate::{
    engine::{Input, Performance},
    plugin::Program,
};

/// A minute of ticks can wait for a slow disk.
const BACKLOG: usize = 4096;
/// A crash costs at most this much of the end.
const RUN_SECONDS: f64 = 1.0;
/// A replay passes over at most this much to reach any moment.
const CHECKPOINT_SECONDS: f64 = 300.0;

enum Message {
    Tick(Box<Input>, Vec<Event>),
    Checkpoint(f64, Box<Checkpoint>),
    Media(PathBuf),
    Marker(f64),
}

pub struct Writer {
    path: PathBuf,
    queue: Sender<Message>,
    thread: JoinHandle<Result<()>>,
    /// A message did not fit, and what came after it would replay wrongly.
    broken: bool,
    next_checkpoint: f64,
    media: HashSet<PathBuf>,
}

impl Writer {
    /// The file is made on the writer's thread, and never over another.
    pub fn start(path: PathBuf, header: Header) -> Result<Self> {
        let (queue, messages) = bounded(BACKLOG);
        let file = path.clone();
        let write = move || {
            write(&file, &header, &messages)
                .with_context(|| format!("the journal {} ends here", file.display()))
        };
        let thread = thread::Builder::new().name("journal".into()).spawn(write)?;
        Ok(Self {
            path,
            queue,
            thread,
            broken: false,
            next_checkpoint: f64::NEG_INFINITY,
            media: HashSet::new(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Call this before the events of the tick at `time` reach the performance.
    pub fn before_tick(&mut self, time: f64, performance: &Performance) {
        // A held picture or sound is not in a checkpoint, so a replay must begin before the hold.
        let master = performance.desk.show.master;
        if time >= self.next_checkpoint
            && (!(master.freeze || master.paused) || self.next_checkpoint.is_infinite())
        {
            self.next_checkpoint = time + CHECKPOINT_SECONDS;
            self.send(Message::Checkpoint(time, Box::new(Checkpoint::of(performance))));
        }
    }

    /// Keeps the tick that `performance` has just played. Of the sound, only what it used is kept.
    pub fn after_tick(&mut self, input: &Input, events: Vec<Event>, performance: &Performance) {
        let sound = performance.sound_in_use(input.sound);
        for file in performance.looks().flat_map(|look| look.files()) {
            if !self.media.contains(file) {
                self.media.insert(file.into());
                self.send(Message::Media(file.into()));
            }
        }
        self.send(Message::Tick(Box::new(Input { sound, ..*input }), events));
    }

    pub fn mark(&mut self, time: f64) {
        self.send(Message::Marker(time));
    }

    /// Half of the queue is in use. A caller that runs faster than the clock should wait.
    pub fn is_behind(&self) -> bool {
        self.queue.len() > BACKLOG / 2
    }

    /// Once this is true, `finish` tells why.
    pub fn has_failed(&self) -> bool {
        self.broken || self.thread.is_finished()
    }

    /// Waits for the disk.
    pub fn finish(self) -> Result<()> {
        drop(self.queue);
        self.thread.join().map_err(|_| anyhow!("the journal's thread failed"))??;
        anyhow::ensure!(
            !self.broken,
            "the journal {} ends here: the disk fell a minute behind",
            self.path.display()
        );
        Ok(())
    }

    fn send(&mut self, message: Message) {
        self.broken = self.broken || self.queue.try_send(message).is_err();
    }
}

struct Scribe {
    file: File,
    run: Vec<ticks::Entry>,
    versions: HashSet<u64>,
}

fn write(path: &Path, header: &Header, messages: &Receiver<Message>) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut scribe = Scribe { file: File::create_new(path)?, run: Vec::new(), versions: HashSet::new() };
    chunk::write_start(&mut scribe.file)?;
    scribe.json(Kind::Header, 0.0, header)?;
    for message in messages {
        match message {
            Message::Tick(input, events) => scribe.tick(*input, events)?,
            Message::Checkpoint(time, checkpoint) => scribe.checkpoint(time, *checkpoint)?,
            Message::Marker(time) => scribe.json(Kind::Marker, time, &())?,
            Message::Media(path) => scribe.json(Kind::Media, 0.0, &Fingerprint::of(&path))?,
        }
    }
    scribe.end_run()?;
    Ok(scribe.file.sync_all()?)
}

impl Scribe {
    fn tick(&mut self, input: Input, events: Vec<Event>) -> Result<()> {
        let events = events.into_iter().map(|event| match event {
            Event::Command(command) => Ok(Event::Command(command)),
            Event::Install(name, plugin) => Ok(Event::Install(name, self.version(plugin)?)),
        });
        let events = events.collect::<Result<_>>()?;
        self.run.push((input, events));
        if input.tick.time - self.run[0].0.tick.time >= RUN_SECONDS { self.end_run() } else { Ok(()) }
    }

    fn checkpoint(&mut self, time: f64, Checkpoint { show, progress, plugins }: Checkpoint) -> Result<()> {
        self.end_run()?;
        let plugins = plugins.into_iter().map(|(name, plugin)| Ok((name, self.version(plugin)?)));
        let plugins = plugins.collect::<Result<_>>()?;
        self.json(Kind::Checkpoint, time, &Checkpoint { show, progress, plugins })
    }

    /// Writes a plugin's text if this version is new.
    fn version(&mut self, plugin: Option<Arc<Program>>) -> Result<Option<u64>> {
        let Some(program) = plugin else { return Ok(None) };
        // Two files may hold the same text and import different images.
        let version = xxhash_rust::xxh3::xxh3_64_with_seed(
            program.source.path.as_os_str().as_encoded_bytes(),
            program.version,
        );
        if self.versions.insert(version) {
            self.json(Kind::Plugin, 0.0, &(version, &program.source))?;
        }
        Ok(Some(version))
    }

    fn end_run(&mut self) -> Result<()> {
        if let Some((last, _)) = self.run.last() {
            chunk::write(&mut self.file, Kind::Ticks, last.tick.time, &ticks::encode(&self.run)?)?;
        }
        self.run.clear();
        Ok(())
    }

    fn json(&mut self, kind: Kind, time: f64, content: &impl Serialize) -> Result<()> {
        Ok(chunk::write(&mut self.file, kind, time, &[serde_json::to_vec(content)?])?)
    }
}
