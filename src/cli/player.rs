//! A source or a journal, drawn frame by frame without a window.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{
    home::Home,
    source::{Opened, Options},
};
use crate::{
    engine::Offline,
    gpu::{Gpu, Picture},
    journal::{self, Journal, Replay},
    library::plugins::Plugins,
    notice::{Notice, fail_on_errors},
    param::Size,
    render,
    sound::Track,
    time::{DEFAULT_FPS, Timeline},
};

impl Options {
    /// Opens any source, a journal too, to be drawn frame by frame from `start` seconds.
    pub fn player(&self, gpu: &Gpu, source: &Path, start: f64, plain: bool) -> Result<Player> {
        let home = Home::of_user()?;
        home.notices.iter().for_each(Notice::log);
        let drawing = render::Options {
            plain,
            flash_limit: home.settings.flash_limit && !self.no_flash_limit,
            live: false,
        };
        if journal::is_journal(source) {
            return self.replay(gpu, Journal::open(source)?, start, home.library, drawing);
        }
        let Opened { show, events, notices } = self.open(source, &home)?;
        fail_on_errors(notices)?;
        let (size, timeline) = (show.canvas, Timeline { start, fps: self.fps.unwrap_or(DEFAULT_FPS) });
        let track = self.audio.as_deref().map(Track::open).transpose()?;
        let track = track.map(|track| track.with_gain(home.settings.sound.gain));
        let seconds = track.as_ref().map(|track| track.duration() - start);
        let mut offline = Offline::new(gpu.clone(), show, home.library, drawing, timeline, track)?;
        events.into_iter().try_for_each(|event| offline.apply(event))?;
        Ok(Player {
            size,
            timeline,
            seconds,
            sound: self.audio.clone(),
            frames: Frames::Show(Box::new(offline)),
        })
    }

    fn replay(
        &self,
        gpu: &Gpu,
        journal: Journal,
        start: f64,
        library: Plugins,
        drawing: render::Options,
    ) -> Result<Player> {
        ensure!(
            self.values.is_empty() && self.images.is_empty(),
            "a journal plays as it was played: leave out --set and --image"
        );
        let duration = journal.duration();
        ensure!(
            (0.0..duration).contains(&start),
            "--start {start} lies outside the journal, which lasts {duration:.1} s"
        );
        let size = self.size.unwrap_or(journal.header.canvas);
        let timeline = Timeline { start, fps: self.fps.unwrap_or(journal.header.fps) };
        let sound =
            self.audio.clone().or(Some(journal::sound_path(&journal.path)).filter(|sound| sound.is_file()));
        let replay = Replay::new(gpu.clone(), journal, library, drawing, size)?;
        Ok(Player {
            size,
            timeline,
            seconds: Some(duration - start),
            sound,
            frames: Frames::Journal(Box::new(replay)),
        })
    }
}

pub struct Player {
    pub size: Size,
    pub timeline: Timeline,
    /// The length from the start that a track or a journal implies.
    pub seconds: Option<f64>,
    /// The file whose sound belongs with the frames, from `timeline.start` on.
    pub sound: Option<PathBuf>,
    frames: Frames,
}

enum Frames {
    Show(Box<Offline>),
    Journal(Box<Replay>),
}

impl Player {
    /// Each call asks for a later frame. The GPU may still be drawing it when this returns.
    pub fn frame(&mut self, n: u64) -> Result<Picture> {
        match &mut self.frames {
            Frames::Show(offline) => offline.frame(n),
            Frames::Journal(replay) => {
                let frame = replay.frame(self.timeline, n);
                replay.take_notices().iter().for_each(Notice::log);
                frame
            }
        }
    }
}
