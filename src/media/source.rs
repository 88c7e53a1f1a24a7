//! Opens one medium on a thread of its own, and keeps it open for every input that shows it.

use std::{fs::File, io::Read, path::Path, sync::Arc, thread, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use parking_lot::{Condvar, Mutex};

use super::{
    IMAGE_EXTENSIONS, Medium, capture,
    clip::Clip,
    ffmpeg::{Line, Tether},
    screen::{Painter, Recipe, Screen},
    still::{self, Images},
    text,
};
use crate::{file, gpu::Picture, notice::Notice};

/// How often a file is looked at for changes.
const POLL: Duration = Duration::from_millis(250);
const RECONNECT: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub enum Content {
    #[default]
    Opening,
    Failed,
    /// A still, or the newest frame of a camera or stream.
    Picture(Picture),
    Animation(Arc<Images>),
    Clip(Arc<Clip>, Recipe),
}

#[derive(Default)]
struct State {
    content: Content,
    /// Rises with each new content.
    edition: u64,
    notices: Vec<Notice>,
}

pub struct Source {
    shared: Arc<(Mutex<State>, Condvar)>,
    _tether: Tether,
}

impl Source {
    pub fn open(medium: Medium, painter: Arc<Painter>) -> Self {
        let (shared, tether) = (Arc::<(Mutex<State>, Condvar)>::default(), Tether::default());
        let opener = Opener { shared: shared.clone(), line: tether.line(), medium, painter, failing: false };
        thread::spawn(move || opener.run());
        Self { shared, _tether: tether }
    }

    /// The content and its edition.
    pub fn content(&self, wait: bool, notices: &mut Vec<Notice>) -> (Content, u64) {
        let mut state = self.shared.0.lock();
        self.shared.1.wait_while(&mut state, |state| wait && matches!(state.content, Content::Opening));
        notices.append(&mut state.notices);
        (state.content.clone(), state.edition)
    }
}

struct Opener {
    shared: Arc<(Mutex<State>, Condvar)>,
    line: Line,
    medium: Medium,
    painter: Arc<Painter>,
    failing: bool,
}

impl Opener {
    fn run(mut self) {
        match self.medium.clone() {
            Medium::File(path) => self.watch(&path),
            Medium::Camera(_) | Medium::Stream(_) => self.capture(),
            Medium::Text(line) => self.publish(self.write(&line)),
            Medium::TestPicture => self.publish(self.painter.test_picture().map(Content::Picture)),
        }
    }

    /// A failure is told once, and leaves what was open before on air.
    fn publish(&mut self, outcome: Result<Content>) {
        let mut state = self.shared.0.lock();
        let was_failing = std::mem::replace(&mut self.failing, outcome.is_err());
        match outcome {
            Ok(content) => (state.content, state.edition) = (content, state.edition + 1),
            Err(_) if was_failing => {}
            Err(error) => {
                state.notices.push(Notice::error(error.context(format!("cannot show {}", self.medium))));
                if matches!(state.content, Content::Opening) {
                    state.content = Content::Failed;
                }
            }
        }
        self.shared.1.notify_all();
    }

    fn write(&self, line: &str) -> Result<Content> {
        let (image, lacking) = text::draw(line)?;
        if !lacking.is_empty() {
            let warning = format!("the font has no {lacking} for {}: use an image for it", self.medium);
            self.shared.0.lock().notices.push(Notice::warning(warning));
        }
        Ok(Content::Picture(still::upload(&self.painter.gpu, &image)))
    }

    /// Reads the file now, and again whenever it has changed and come to rest.
    fn watch(&mut self, path: &Path) {
        let mut read = file::Stamp::of(path);
        let mut seen = read;
        self.publish(self.read(path));
        while !self.line.is_cut() {
            thread::sleep(POLL);
            let before = std::mem::replace(&mut seen, file::Stamp::of(path));
            if seen == before && seen != read {
                read = seen;
                if seen.exists() {
                    self.publish(self.read(path));
                }
            }
        }
    }

    fn read(&self, path: &Path) -> Result<Content> {
        ensure!(path.try_exists()?, "the file is missing. Put it back, or choose another");
        // Opening a pipe would wait for ever.
        ensure!(path.is_file(), "it is not a file");
        let mut opening = Vec::new();
        File::open(path)?.take(32).read_to_end(&mut opening)?;
        let max_side = self.painter.max_side();
        match image::guess_format(&opening).ok().filter(image::ImageFormat::reading_enabled) {
            Some(format) => {
                // Nothing would ever answer those who wait for this file if a decoder panicked on it.
                let images = std::panic::catch_unwind(|| still::read(path, format, max_side));
                let images = images.ok().context("it is damaged")??;
                Ok(match &images.frames[..] {
                    [image] => Content::Picture(still::upload(&self.painter.gpu, image)),
                    _ => Content::Animation(Arc::new(images)),
                })
            }
            None if file::has_extension(path, IMAGE_EXTENSIONS) => {
                bail!("it is not a PNG, JPEG, WebP, GIF, BMP or TIFF image, whatever its name says")
            }
            None => {
                let clip = Clip::probe(path, max_side, &self.line)?;
                let recipe = self.painter.recipe(clip.format)?;
                Ok(Content::Clip(Arc::new(clip), recipe))
            }
        }
    }

    fn capture(&mut self) {
        let mut command = match capture::command(&self.medium) {
            Ok(command) => command,
            Err(error) => return self.publish(Err(error)),
        };
        let (line, painter) = (self.line.clone(), self.painter.clone());
        while !line.is_cut() {
            let mut screen = None;
            let outcome = capture::receive(&mut command, painter.max_side(), &line, |format, frame| {
                let screen = match &mut screen {
                    Some(screen) => screen,
                    none => none.insert(Screen::new(&painter.gpu, painter.recipe(format)?)),
                };
                self.publish(Ok(Content::Picture(screen.show(frame))));
                Ok(())
            });
            self.publish(outcome.and_then(|()| bail!("it has ended")));
            thread::sleep(RECONNECT);
        }
    }
}
