//! Plays a journal again, from any moment, at any size and frame rate.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Context, Result, bail};

use super::{
    Checkpoint, Event, Journal,
    chunk::Kind,
    event::Fingerprint,
    ticks::{self, Entry},
};
use crate::{
    engine::{Engine, Input, Performance},
    gpu::{Gpu, Picture},
    library::plugins::Plugins,
    media::Medium,
    notice::Notice,
    param::Size,
    plugin::{Program, Source},
    render::Options,
    show::{Command, Host, Show},
    time::Timeline,
};

/// Drawn before a frame that is jumped to, so that trails and the flash limiter have a past.
const RUN_UP_SECONDS: f64 = 1.0;
/// Times that differ by less are one moment.
const INSTANT: f64 = 1e-6;

pub struct Replay {
    /// Seconds drawn ahead of a jump. Scrubbing sets this to 0.
    pub run_up: f64,
    journal: Journal,
    engine: Engine,
    library: Plugins,
    size: Size,
    sources: HashMap<u64, Source>,
    programs: HashMap<u64, Arc<Program>>,
    fingerprints: Vec<Fingerprint>,
    /// The ticks ahead, and the place of the chunk that follows them.
    ahead: VecDeque<Entry>,
    next_chunk: usize,
    /// The last tick that was taken, and the show's time that the engine has reached.
    last: Option<Input>,
    reached: f64,
    canvas: Option<Picture>,
    told: HashSet<Notice>,
    notices: Vec<Notice>,
}

impl Replay {
    pub fn new(
        gpu: Gpu,
        mut journal: Journal,
        library: Plugins,
        options: Options,
        size: Size,
    ) -> Result<Self> {
        let mut engine = Engine::new(gpu, Show { canvas: size, ..Show::default() }, options)?;
        let fingerprints: Vec<Fingerprint> = journal.all(Kind::Media)?;
        let never_there = fingerprints.iter().filter(|then| then.content.is_none() && !then.path.exists());
        let never_there: HashSet<_> = never_there.map(|then| Medium::File(then.path.clone())).collect();
        engine.leaves_empty =
            Box::new(move |medium| medium.needs_permission() || never_there.contains(medium));
        Ok(Self {
            run_up: RUN_UP_SECONDS,
            sources: journal.all(Kind::Plugin)?.into_iter().collect(),
            fingerprints,
            journal,
            engine,
            library,
            size,
            programs: HashMap::new(),
            ahead: VecDeque::new(),
            next_chunk: 0,
            last: None,
            reached: f64::INFINITY,
            canvas: None,
            told: HashSet::new(),
            notices: Vec::new(),
        })
    }

    /// Frame `n` of a timeline that counts from the journal's start. Any frame may follow any other.
    ///
    /// At the live rate each tick is played as it was, and a tick that was skipped repeats the
    /// frame before, as it did on stage. At another rate the commands fall on new ticks.
    pub fn frame(&mut self, timeline: Timeline, n: u64) -> Result<Picture> {
        let time = self.journal.zero + timeline.tick(n).time;
        let played = self.play_to(time, timeline.fps);
        played.with_context(|| format!("cannot replay {}", self.journal.path.display()))
    }

    /// What could not be played as it was: cameras, streams and media files that have changed.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn play_to(&mut self, time: f64, fps: f64) -> Result<Picture> {
        let run_up_from = time - self.run_up.max(1.0 / fps);
        let checkpoints =
            self.journal.chunks.iter().enumerate().filter(|(_, chunk)| chunk.kind == Kind::Checkpoint);
        let before =
            checkpoints.enumerate().filter(|(nth, (_, chunk))| *nth == 0 || chunk.time <= run_up_from);
        let (_, (place, checkpoint)) = before.last().context("it has no start")?;
        if time + INSTANT < self.reached || checkpoint.time > self.reached + 1.0 / fps + self.run_up {
            self.restore(place)?;
        }

        let as_it_was = fps == self.journal.header.fps;
        let follows_on = self.reached >= run_up_from - INSTANT && self.canvas.is_some();
        let mut between = Vec::new();
        while let Some((input, events)) = self.next_until(time)? {
            events.into_iter().try_for_each(|event| self.take(event))?;
            self.last = Some(input);
            let is_last = self.peek()?.is_none_or(|(next, _)| next.tick.time > time + INSTANT);
            if !as_it_was && follows_on {
                between.push(input);
            } else if is_last || input.tick.time > run_up_from || self.freezes_next()? {
                self.draw(&input)?;
            } else {
                self.engine.skip(&input);
            }
        }
        if let Some(last) = self.last.filter(|_| !as_it_was && follows_on) {
            self.draw(&resampled(last, &between, time, fps))?;
        }
        self.reached = time;
        self.canvas.clone().context("it has no frame")
    }

    fn restore(&mut self, place: usize) -> Result<()> {
        let Checkpoint { show, progress, plugins } = self.journal.json(self.journal.chunks[place])?;
        self.engine.performance = Performance::new(Show { canvas: self.size, ..show });
        self.engine.performance.progress = progress;
        plugins.into_iter().try_for_each(|(name, version)| self.take(Event::Install(name, version)))?;
        (self.next_chunk, self.last, self.canvas) = (place, None, None);
        self.ahead.clear();
        Ok(())
    }

    fn peek(&mut self) -> Result<Option<&Entry>> {
        while let Some(chunk) = self.journal.chunks.get(self.next_chunk).filter(|_| self.ahead.is_empty()) {
            if chunk.kind == Kind::Ticks {
                self.ahead = ticks::decode(&chunk.body(&mut self.journal.file)?)?.into();
            }
            self.next_chunk += 1;
        }
        Ok(self.ahead.front())
    }

    fn next_until(&mut self, time: f64) -> Result<Option<Entry>> {
        self.peek()?;
        Ok(self.ahead.pop_front_if(|(input, _)| input.tick.time <= time + INSTANT || self.last.is_none()))
    }

    /// The frame before a freeze is the one that stays, however long ago it was.
    fn freezes_next(&mut self) -> Result<bool> {
        let freezes = |event: &Event<u64>| matches!(event, Event::Command(Command::Set(address, on)) if address.host() == Some(Host::Freeze) && on.is_on());
        Ok(self.peek()?.is_some_and(|(_, events)| events.iter().any(freezes)))
    }

    fn take(&mut self, event: Event<u64>) -> Result<()> {
        match event {
            Event::Command(Command::Resize(_)) => {}
            // At another rate a launch can fall a frame apart, and an edit then finds its stage gone.
            Event::Command(command) => drop(self.engine.apply(command)),
            Event::Install(name, None) => self.engine.install(name, Err("it had failed".into())),
            Event::Install(name, Some(version)) => {
                if !self.programs.contains_key(&version) {
                    let source = self
                        .sources
                        .get(&version)
                        .with_context(|| format!("the text of {name} is missing"))?;
                    self.programs.insert(version, self.library.load(source.clone())?);
                }
                self.engine.install(name, Ok(self.programs[&version].clone()));
            }
        }
        Ok(())
    }

    fn draw(&mut self, input: &Input) -> Result<()> {
        self.canvas = Some(self.engine.step(input));
        let mut found = Vec::new();
        for look in self.engine.performance.looks() {
            let feeds = look.media().filter(|medium| medium.needs_permission());
            found.extend(
                feeds.map(|medium| Notice::warning(format!("{medium} cannot replay, so it is left empty"))),
            );
            let used: Vec<PathBuf> = look.files().map(Into::into).collect();
            for then in self.fingerprints.extract_if(.., |print| used.contains(&print.path)) {
                let path = then.path.display();
                match (then.content, Fingerprint::of(&then.path).content) {
                    (Some(_), None) => bail!("{path} is missing; put it back where it was during the set"),
                    (None, _) => found.push(Notice::warning(format!("{path} was missing during the set"))),
                    (then, now) if then != now => {
                        found.push(Notice::warning(format!("{path} has changed since the set was played")))
                    }
                    _ => {}
                }
            }
        }
        self.notices.extend(found.into_iter().filter(|notice| self.told.insert(notice.clone())));
        self.engine.fail_on_errors()
    }
}

/// A new tick at `time`, with the onsets of the ticks that it stands for, and the beat run on.
fn resampled(last: Input, between: &[Input], time: f64, fps: f64) -> Input {
    let mut input = Input { tick: Timeline { start: time, fps }.tick(0), ..last };
    let any = |onset: fn(&Input) -> bool| between.iter().any(onset);
    input.sound.onset = any(|input| input.sound.onset);
    input.sound.low_onset = any(|input| input.sound.low_onset);
    input.sound.high_onset = any(|input| input.sound.high_onset);
    input.sound.beat += (time - last.tick.time) * f64::from(last.sound.bpm) / 60.0;
    input
}
