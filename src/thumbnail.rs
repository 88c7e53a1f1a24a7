//! Small pictures of presets, looks and plugins, drawn in the background and kept on disk.
//!
//! They are drawn on another device than the show, because building a pipeline blocks the device that it
//! is built on.

use std::{
    fs,
    hash::{Hash, Hasher},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use image::{RgbImage, codecs::jpeg::JpegEncoder};
use parking_lot::Mutex;
use xxhash_rust::xxh3::Xxh3;

use crate::{
    engine::{Engine, Input},
    file,
    gpu::{Gpu, Picture, readback},
    library::{plugins::Plugins, presets, source},
    media::Medium,
    param::Size,
    plugin::{Feed, Role},
    render::Options,
    show::{self, Cue, Look, Origin, Show, Stage},
    sound::Features,
    time::Timeline,
};

pub const SIZE: Size = Size::new(256, 144);
/// The most thumbnails on disk, at about 10 kB each. The oldest go first.
pub const MAX_FILES: usize = 4096;
/// A moment by which most plugins have got going.
const TIMELINE: Timeline = Timeline { start: 6.0, fps: 20.0 };
/// The frames that feedback is given to build up.
const RUN_UP: u64 = 16;
const DEVICE_LINGERS: Duration = Duration::from_secs(5);
/// While the show is late, a drawing is followed by a rest this many times as long.
const BUSY_REST: u32 = 4;

/// Equal subjects have equal pictures.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Preset { origin: Origin, modified: Option<SystemTime> },
    Look(SameLook),
    Plugin { reference: String, version: u64 },
}

/// Equal only to its own clones, which is quick to tell.
#[derive(Clone, Debug)]
pub struct SameLook(pub Arc<Look>);

impl PartialEq for SameLook {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SameLook {}

impl Hash for SameLook {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// A picture over black, top row first, or why there is none.
pub type Finished = (Subject, Result<RgbImage, String>);

#[derive(Default)]
struct Order {
    subjects: Vec<Subject>,
    busy: bool,
}

/// No method waits. The thread ends when this is dropped.
pub struct Thumbnails {
    order: Arc<Mutex<Order>>,
    bell: Sender<()>,
    finished: Receiver<Finished>,
}

impl Thumbnails {
    pub fn start(cache: PathBuf, library: impl Fn() -> Arc<Plugins> + Send + 'static) -> Self {
        let ((bell, rung), (done, finished)) = (bounded(1), bounded(32));
        let order = Arc::<Mutex<Order>>::default();
        let shared = order.clone();
        thread::spawn(move || Studio { cache, gpu: None }.serve(&shared, &rung, &done, library));
        Self { order, bell, finished }
    }

    /// Replaces what is still to be done, the most urgent first. A `busy` show slows the drawing down.
    pub fn want(&self, subjects: Vec<Subject>, busy: bool) {
        let any = !subjects.is_empty();
        *self.order.lock() = Order { subjects, busy };
        if any {
            let _already_rung = self.bell.try_send(());
        }
    }

    pub fn finished(&self) -> Vec<Finished> {
        self.finished.try_iter().collect()
    }
}

struct Studio {
    cache: PathBuf,
    gpu: Option<Gpu>,
}

impl Studio {
    fn serve(
        mut self,
        order: &Mutex<Order>,
        bell: &Receiver<()>,
        done: &Sender<Finished>,
        library: impl Fn() -> Arc<Plugins>,
    ) {
        prune(&self.cache);
        // What was just made is asked for until it has been taken.
        let mut made: Vec<Subject> = Vec::new();
        loop {
            let (next, busy) = {
                let order = order.lock();
                made.retain(|subject| order.subjects.contains(subject));
                (order.subjects.iter().find(|subject| !made.contains(subject)).cloned(), order.busy)
            };
            let Some(subject) = next else {
                match bell.recv_timeout(DEVICE_LINGERS) {
                    Ok(()) => {}
                    Err(RecvTimeoutError::Timeout) => self.gpu = None,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                continue;
            };
            let began = Instant::now();
            let picture = catch_unwind(AssertUnwindSafe(|| self.picture(&subject, &library())))
                .unwrap_or_else(|_| {
                    self.gpu = None;
                    Err(anyhow!("the GPU could not draw it"))
                });
            made.push(subject.clone());
            if done.send((subject, picture.map_err(|error| format!("{error:#}")))).is_err() {
                return;
            }
            if busy && self.gpu.is_some() {
                thread::sleep((began.elapsed() * BUSY_REST).min(Duration::from_secs(1)));
            }
        }
    }

    fn picture(&mut self, subject: &Subject, library: &Plugins) -> Result<RgbImage> {
        let look = match subject {
            Subject::Preset { origin, .. } => presets::open_preset(origin)?.content.look,
            Subject::Look(look) => look.0.clone(),
            // Its version names its file, so a known plugin need not even be loaded.
            Subject::Plugin { reference, version } => {
                return self.cached(*version, |studio| {
                    let look = demonstration(reference, library)?;
                    studio.draw(source::plugins_of([&look], library), look)
                });
            }
        };
        let look = without_feeds(&look);
        let plugins = source::plugins_of([&look], library);
        self.cached(fingerprint(&look, &plugins)?, |studio| studio.draw(plugins, look))
    }

    fn cached(&mut self, key: u64, draw: impl FnOnce(&mut Self) -> Result<RgbImage>) -> Result<RgbImage> {
        let path = self.cache.join(format!("{key:016x}.jpg"));
        if let Ok(image) = image::open(&path) {
            return Ok(image.into_rgb8());
        }
        let (image, mut jpeg) = (draw(self)?, Vec::new());
        JpegEncoder::new_with_quality(&mut jpeg, 90).encode_image(&image)?;
        // A full disk costs only the cache.
        drop(file::write_atomically(&path, &jpeg));
        Ok(image)
    }

    fn draw(&mut self, plugins: show::Plugins, look: Look) -> Result<RgbImage> {
        if let Some(cause) = look
            .stages()
            .filter(|stage| !stage.bypass)
            .find_map(|stage| plugins[&stage.plugin].as_ref().err())
        {
            return Err(anyhow!("{cause}"));
        }
        let gpu = self.gpu.take().filter(|gpu| gpu.lost().is_none()).map_or_else(Gpu::aside, Ok)?;
        self.gpu = Some(gpu.clone());
        let remembers = plugins.values().flatten().any(|program| program.has_memory());
        let show = Show { canvas: SIZE, air: Cue::new("", Origin::default(), look), ..Show::default() };
        let mut engine =
            Engine::new(gpu.clone(), show, Options { plain: false, flash_limit: false, live: false })?;
        plugins.into_iter().for_each(|(name, plugin)| engine.install(name, plugin));
        let mut step = |frame| {
            let tick = TIMELINE.tick(frame);
            engine.step(&Input::at(tick, music(tick.time)))
        };
        (0..if remembers { RUN_UP } else { 0 }).for_each(|frame| drop(step(frame)));
        let picture = over_black(&gpu, &step(RUN_UP));
        engine.fail_on_errors().map(|()| picture)
    }
}

/// Reads a picture back as a window shows it. This waits for the GPU.
pub fn over_black(gpu: &Gpu, picture: &Picture) -> RgbImage {
    let image = readback::read(gpu, picture);
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [r, g, b, a] = image.get_pixel(x, y).0;
        [r, g, b].map(|part| (u16::from(part) * u16::from(a) / 255) as u8).into()
    })
}

/// A plugin with the test picture on its inputs. A transition stands half way to nothing.
fn demonstration(reference: &str, library: &Plugins) -> Result<Look> {
    let (program, mut stage) = (library.find(reference)?, Stage::new(reference));
    for image in program.images.iter().filter(|image| matches!(image.feed, Feed::Incoming | Feed::Chosen)) {
        stage.images.insert(image.name.clone(), show::Input::Medium(Medium::TestPicture));
    }
    if program.role == Role::Transition {
        stage.set_value("progress", 0.5.into());
    }
    Ok(Look::of(vec![stage]))
}

/// A thumbnail never opens a camera or a network address.
fn without_feeds(look: &Look) -> Look {
    let mut look = look.clone();
    for input in look.stages_mut().flat_map(|stage| stage.images.values_mut()) {
        if matches!(input, show::Input::Medium(medium) if medium.needs_permission()) {
            *input = show::Input::Medium(Medium::TestPicture);
        }
    }
    look
}

/// Changes with the look, its plugins' sources and its media files.
fn fingerprint(look: &Look, plugins: &show::Plugins) -> Result<u64> {
    let mut hash = Xxh3::new();
    serde_json::to_string(look)?.hash(&mut hash);
    for stage in look.stages() {
        plugins[&stage.plugin].as_ref().map(|program| program.version).hash(&mut hash);
    }
    look.files().for_each(|file| modified(file).hash(&mut hash));
    Ok(hash.finish())
}

pub fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// A made-up moment of music, so that what shows sound is not blank.
fn music(time: f64) -> Features {
    let ripple = |index: usize, rate: f64| (index as f64 * rate + time * 3.0).sin();
    Features {
        level: 110,
        bass: 130,
        mid: 100,
        high: 80,
        brightness: 100,
        spectrum: std::array::from_fn(|band| (190.0 - 1.8 * band as f64 + 35.0 * ripple(band, 0.55)) as u8),
        waveform: std::array::from_fn(|point| {
            (55.0 * ripple(point, 0.15) + 25.0 * ripple(point, 0.62)) as i8
        }),
        ..Features::silent(time)
    }
}

fn prune(cache: &Path) {
    let mut files = file::files_in(cache, "jpg");
    if files.len() > MAX_FILES {
        files.sort_by_cached_key(|file| modified(file));
        files[..files.len() - MAX_FILES].iter().for_each(|file| drop(fs::remove_file(file)));
    }
}
