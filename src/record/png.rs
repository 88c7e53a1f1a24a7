//! PNG stills and numbered sequences, which need no ffmpeg.

use std::{
    fmt, fs,
    io::{self, Write},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result};
use crossbeam_channel::Sender;
use image::{ImageFormat, RgbaImage};
use parking_lot::Mutex;

use super::{
    Codec, Finishing, Report,
    gauge::Gauge,
    report::vanished,
    target::{claim_file, exists, folder_of, understudy},
};
use crate::gpu::{Gpu, Picture, readback::Download};

/// Each holds a frame and its compressed copy in memory.
const MOST_THREADS: usize = 8;
/// Widths beyond this, as in `%999d`, are part of the name.
const MOST_DIGITS: usize = 20;

/// Saves a picture under an unused, dated name in `folder`, without waiting.
pub fn save_still(gpu: &Gpu, picture: &Picture, folder: impl AsRef<Path>) -> Finishing {
    let (download, size) = (Download::of(gpu, picture), picture.size());
    let stem = folder.as_ref().join("virga-");
    Finishing::spawn(move || {
        let png = encode(&download.image()?)?;
        let path = claim_file(&stem, Codec::Png)?;
        save(&path, &png, true).inspect_err(|_| _ = fs::remove_file(&path))?;
        Ok(Report::new(path.display().to_string(), Some(path), size, png.len() as u64))
    })
}

pub fn encode(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut png = io::Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}

/// The file appears whole or not at all.
pub fn save(path: &Path, png: &[u8], overwrite: bool) -> Result<()> {
    let write = || -> io::Result<_> {
        let mut file = understudy(path)?;
        file.as_file_mut().write_all(png)?;
        Ok(if overwrite { file.persist(path) } else { file.persist_noclobber(path) }?)
    };
    match write() {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(exists(path)),
        outcome => outcome.map(drop).with_context(|| format!("cannot write {}", path.display())),
    }
}

/// A file name with a place for the frame's number: `%d` or `%04d`. Any other `%` is itself.
#[derive(Clone, Debug)]
pub struct Pattern {
    folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    pub fn parse(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.rmatch_indices('%').find_map(|(at, _)| {
            let (width, after) = name[at + 1..].split_once('d')?;
            let is_number = width.bytes().all(|byte| byte.is_ascii_digit());
            let digits = if width.is_empty() { 0 } else { width.parse().ok()? };
            let (folder, before) = (folder_of(path).into(), name[..at].into());
            (is_number && digits <= MOST_DIGITS).then(|| Self { folder, before, digits, after: after.into() })
        })
    }

    pub fn inside(folder: &Path) -> Self {
        Self { folder: folder.into(), before: String::new(), digits: 7, after: ".png".into() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn name(&self, number: u64) -> String {
        format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits)
    }

    pub fn first_existing(&self, numbers: Range<u64>) -> Result<Option<PathBuf>> {
        let entries =
            fs::read_dir(&self.folder).with_context(|| format!("cannot read {}", self.folder.display()))?;
        let taken = entries.flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let number = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?.parse().ok()?;
            (numbers.contains(&number) && name == self.name(number)).then_some(number)
        });
        Ok(taken.min().map(|number| self.folder.join(self.name(number))))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = format!("{}%0{}d{}", self.before, self.digits.max(1), self.after);
        self.folder.strip_prefix(".").unwrap_or(&self.folder).join(name).display().fmt(f)
    }
}

/// Compresses and saves numbered pictures on several threads.
pub struct Sequence {
    jobs: Sender<(Range<u64>, RgbaImage)>,
    workers: Vec<JoinHandle<()>>,
    failure: Arc<Mutex<Option<anyhow::Error>>>,
    gauge: Arc<Gauge>,
    first: u64,
    next: u64,
}

impl Sequence {
    pub fn new(pattern: &Pattern, first: u64, overwrite: bool, gauge: Arc<Gauge>) -> Self {
        let (jobs, queue) = crossbeam_channel::bounded::<(Range<u64>, RgbaImage)>(0);
        let failure = Arc::new(Mutex::new(None));
        let start_worker = |_| {
            let (queue, pattern, gauge, failure) =
                (queue.clone(), pattern.clone(), gauge.clone(), failure.clone());
            thread::spawn(move || {
                let saved = queue.iter().try_for_each(|(mut numbers, image)| {
                    let png = encode(&image)?;
                    numbers.try_for_each(|number| {
                        save(&pattern.folder.join(pattern.name(number)), &png, overwrite)
                            .map(|()| gauge.add_bytes(png.len() as u64))
                    })
                });
                if let Err(error) = saved {
                    failure.lock().get_or_insert(error);
                }
            })
        };
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        Self { jobs, workers: (0..threads).map(start_worker).collect(), failure, gauge, first, next: first }
    }

    /// Also fills any numbers that were skipped, since editors stop at a hole in a sequence.
    pub fn write(&mut self, frame: u64, image: RgbaImage) -> Result<()> {
        let numbers = self.next..self.first + frame + 1;
        self.next = numbers.end;
        let sent = self.gauge.waiting(|| self.jobs.send((numbers, image)));
        self.failure.lock().take().map_or_else(|| sent.map_err(|_| vanished()), Err)
    }

    pub fn finish(self) -> Result<()> {
        drop(self.jobs);
        self.workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| vanished()))?;
        self.failure.lock().take().map_or(Ok(()), Err)
    }
}
