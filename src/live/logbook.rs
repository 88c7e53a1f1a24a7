//! The journal of a live show, the sound beside it, and the budget that old ones live within.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;

use super::{Shared, clerk::Clerk};
use crate::{
    engine::Performance,
    journal::{self, Header, Writer},
    notice::Notice,
    record::SoundRecorder,
};

/// After a failure such as a full disk, a new journal is begun this many seconds later.
const RETRY_SECONDS: f64 = 60.0;
/// An automatic journal ends after this long, so that an installation stays within the budget too.
const LONGEST: Duration = Duration::from_secs(8 * 3600);
const PRUNE_SECONDS: f64 = 600.0;

pub struct Logbook {
    /// The file that the user named, until it is begun.
    named: Option<PathBuf>,
    volume: Option<Volume>,
    next_try: f64,
    next_prune: f64,
}

struct Volume {
    writer: Writer,
    fps: f64,
    began: std::time::Instant,
    sound: Option<SoundRecorder>,
    had_sound: bool,
    is_automatic: bool,
}

impl Logbook {
    pub fn new(named: Option<PathBuf>) -> Self {
        // Not at once: the start of a show has better uses for the disk.
        Self { named, volume: None, next_try: 0.0, next_prune: 5.0 }
    }

    pub fn writer(&mut self) -> Option<&mut Writer> {
        self.volume.as_mut().map(|volume| &mut volume.writer)
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.volume.as_ref().map(|volume| volume.writer.path().into())
    }

    /// Call this before the events of the tick at `time` and `instant`.
    pub fn before_tick(
        &mut self,
        time: f64,
        instant: std::time::Instant,
        performance: &Performance,
        shared: &Shared,
        clerk: &Clerk,
    ) {
        let (settings, folder) = (shared.settings.load(), shared.folders.journals());
        // A journal has one frame rate and one sound file, so a second of either begins a new one.
        let master = performance.desk.show.master;
        // What a freeze or a pause holds would be missing from the next.
        let may_split = !(master.freeze || master.paused);
        let is_over = |volume: &mut Volume| {
            volume.writer.has_failed()
                || volume.fps != settings.fps
                || may_split && volume.is_automatic && instant - volume.began > LONGEST
                || settings.journal.sound && volume.had_sound && volume.sound.is_none()
        };
        if let Some(volume) = self.volume.take_if(is_over) {
            self.next_try = if volume.writer.has_failed() { time + RETRY_SECONDS } else { time };
            clerk.hand(move || volume.finish());
        }
        if self.volume.is_none() && time >= self.next_try {
            self.next_try = time + RETRY_SECONDS;
            let began = jiff::ZonedDateTime::now().strftime("%Y-%m-%d %H:%M:%S").to_string();
            let header = Header { fps: settings.fps, canvas: performance.desk.show.canvas, began };
            let is_automatic = self.named.is_none();
            match Writer::start(self.named.take().unwrap_or_else(|| journal::automatic_path(&folder)), header)
            {
                Ok(writer) => {
                    self.volume = Some(Volume {
                        writer,
                        fps: settings.fps,
                        began: instant,
                        sound: None,
                        had_sound: false,
                        is_automatic,
                    })
                }
                Err(error) => shared.notices.tell(Notice::error(error)),
            }
        }
        if let Some(volume) = &mut self.volume {
            volume.writer.before_tick(time, performance);
            volume.tend_sound(settings.journal.sound, shared, clerk);
        }
        if time >= self.next_prune {
            self.next_prune = time + PRUNE_SECONDS;
            let budget = settings.journal.budget_mb.saturating_mul(1_000_000);
            clerk.hand(move || journal::prune(&folder, budget));
        }
    }

    pub fn finish(self) -> Result<()> {
        self.volume.map_or(Ok(()), Volume::finish)
    }
}

impl Volume {
    fn tend_sound(&mut self, wanted: bool, shared: &Shared, clerk: &Clerk) {
        if wanted && !self.had_sound {
            let path = journal::sound_path(self.writer.path());
            (self.sound, self.had_sound) =
                (Some(SoundRecorder::start(path, shared.listener.tap(), self.began)), true);
        }
        if let Some(sound) = &mut self.sound {
            shared.notices.tell_all(sound.take_notices());
        }
        if let Some(finishing) = self.sound.take_if(|_| !wanted).map(SoundRecorder::stop) {
            clerk.hand(move || finishing.wait().map(drop));
        }
    }

    fn finish(self) -> Result<()> {
        let sound = self.sound.map(SoundRecorder::stop);
        self.writer.finish().and(sound.map_or(Ok(()), |finishing| finishing.wait().map(drop)))
    }
}
