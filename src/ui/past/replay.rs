//! Replays a past set in the background, on a device apart from the show's: to scrub, and to export.

use std::{
    ops::{ControlFlow, Range},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
};

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender, bounded};
use image::RgbImage;
use parking_lot::Mutex;

use crate::{
    gpu::Gpu,
    journal::{self, Journal, Replay},
    library::plugins::Plugins,
    notice::Notice,
    param::Size,
    record::{Excerpt, Export, Report, Target},
    render::Options,
    thumbnail,
    time::Timeline,
};

/// Shows one moment at a time. It is asked again only once it has answered.
pub struct Scrubber {
    moments: Sender<f64>,
    pictures: Receiver<Result<RgbImage>>,
    asked: Option<f64>,
    waiting: bool,
}

impl Scrubber {
    pub fn start(path: PathBuf, library: Plugins, size: Size) -> Self {
        let ((moments, asked), (answer, pictures)) = (bounded(1), bounded(1));
        thread::spawn(move || {
            let serve = || -> Result<()> {
                let (gpu, journal) = (Gpu::aside()?, Journal::open(&path)?);
                let fps = journal.header.fps;
                let options = Options { plain: false, flash_limit: false, live: false };
                let mut replay = Replay::new(gpu.clone(), journal, library, options, size)?;
                replay.run_up = 0.0;
                for start in asked {
                    let frame = replay.frame(Timeline { start, fps }, 0);
                    drop(answer.send(frame.map(|frame| thumbnail::over_black(&gpu, &frame))));
                }
                Ok(())
            };
            serve().unwrap_or_else(|error| drop(answer.send(Err(error))));
        });
        Self { moments, pictures, asked: None, waiting: false }
    }

    /// Asks for a moment, and gives the last one asked for once it is there.
    pub fn at(&mut self, seconds: f64) -> Option<Result<RgbImage>> {
        let picture = self.pictures.try_recv().ok();
        self.waiting &= picture.is_none();
        if !self.waiting && self.asked != Some(seconds) {
            (self.asked, self.waiting) = (Some(seconds), self.moments.try_send(seconds).is_ok());
        }
        picture
    }
}

/// A range of a past set on its way to a file.
pub struct Clip {
    pub journal: PathBuf,
    pub seconds: Range<f64>,
    pub size: Size,
    pub target: Target,
    pub max_bytes: Option<u64>,
    pub flash_limit: bool,
}

#[derive(Default)]
pub struct Progress {
    /// From 0 to 1.
    pub done: Mutex<f32>,
    pub cancelled: AtomicBool,
    pub ended: AtomicBool,
}

impl Clip {
    pub fn export(self, library: &Plugins, progress: &Progress) -> Result<Report> {
        let (gpu, fps) = (Gpu::aside()?, Journal::open(&self.journal)?.header.fps);
        let frame_at = |seconds: f64| (seconds * fps).round() as u64;
        let timeline = Timeline { start: frame_at(self.seconds.start) as f64 / fps, fps };
        let sound = Some(journal::sound_path(&self.journal)).filter(|sound| Path::is_file(sound));
        let export = Export {
            target: self.target,
            size: self.size,
            fps,
            frames: 0..frame_at(self.seconds.end - self.seconds.start).max(1),
            looped: false,
            sound: sound.map(|path| Excerpt { path, start: timeline.start }),
            max_bytes: self.max_bytes,
        };
        let notices = Arc::new(Mutex::new(Vec::<Notice>::new()));
        let open = || {
            let options = Options { plain: false, flash_limit: self.flash_limit, live: false };
            let mut replay =
                Replay::new(gpu.clone(), Journal::open(&self.journal)?, library.clone(), options, self.size)?;
            let notices = notices.clone();
            Ok(move |frame| {
                replay.frame(timeline, frame).inspect(|_| notices.lock().extend(replay.take_notices()))
            })
        };
        let mut report = export.run(&gpu, open, |step| {
            *progress.done.lock() = step.done as f32 / step.total as f32;
            if progress.cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        report.notices.append(&mut notices.lock());
        Ok(report)
    }
}
