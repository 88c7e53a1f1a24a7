//! Where converted frames end up: the one path that live recording and offline export share.

use std::{
    fs,
    io::ErrorKind,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow};
use tempfile::TempPath;

use super::{
    Codec, Report, Target,
    codec::Container,
    encoder::{Encoder, Encoding},
    fragments,
    gauge::Gauge,
    png,
    rate::Rate,
    survey::{self, Hardware},
    target::{Place, exists, understudy},
};
use crate::{file::ffmpeg::file_url, gpu::readback::Download, notice::Notice, param::Size};

impl Target {
    /// How a canvas is encoded for this target, silent and at a constant quality.
    pub(super) fn encoding(&self, canvas: Size, rate: Rate, live: bool) -> Encoding {
        let (codec, size) = (self.codec, self.codec.padded(canvas));
        let wants_hardware = self.hardware && codec == Codec::H264 && Hardware::takes(size);
        let hardware = wants_hardware.then(survey::hardware).flatten();
        Encoding { codec, hardware, quality: self.quality, size, rate, live, sound: false, bitrate: None }
    }

    /// What the user should know about how this target takes a canvas.
    pub(super) fn padding_notice(&self, canvas: Size) -> Option<Notice> {
        let (codec, padded) = (self.codec, self.codec.padded(canvas));
        let text = format!(
            "{codec} cannot hold {canvas}, so the picture is padded to {padded} by repeating its edge"
        );
        (padded != canvas).then(|| Notice::warning(text))
    }
}

pub struct Sink {
    target: Target,
    encoding: Encoding,
    gauge: Arc<Gauge>,
    output: Output,
}

enum Output {
    File(Encoder, VideoFile),
    Stream(Encoder),
    Sequence(png::Sequence),
    Still(PathBuf),
}

impl Sink {
    /// `numbers` are those that the frames of a sequence will have.
    pub fn open(target: &Target, encoding: Encoding, numbers: Range<u64>, gauge: Arc<Gauge>) -> Result<Self> {
        target.check_place(numbers.clone())?;
        let output = match &target.place {
            Place::Video(path) => {
                let file = VideoFile::create(path, target.overwrite, encoding.live)?;
                let url = file_url(file.written());
                Output::File(Encoder::start(&encoding, Container::of_file(path), &url, gauge.clone())?, file)
            }
            Place::Stream(address, container) => {
                let started = Encoder::start(&encoding, *container, address.as_ref(), gauge.clone());
                Output::Stream(started.map_err(|error| discreet(target, error))?)
            }
            Place::Sequence(pattern) => {
                Output::Sequence(png::Sequence::new(pattern, numbers.start, target.overwrite, gauge.clone()))
            }
            Place::Still(path) => Output::Still(path.clone()),
        };
        Ok(Self { target: target.clone(), encoding, gauge, output })
    }

    /// Waits for the GPU and the encoder. Frame numbers rise from 0, and may skip. A still takes one frame.
    pub fn picture(&mut self, frame: u64, download: &Download) -> Result<()> {
        match &mut self.output {
            Output::File(encoder, _) | Output::Stream(encoder) => download
                .with_rows(|rows| encoder.picture(frame, rows))?
                .map_err(|error| discreet(&self.target, error)),
            Output::Sequence(sequence) => sequence.write(frame, download.image()?),
            Output::Still(path) => {
                let png = png::encode(&download.image()?)?;
                self.gauge.add_bytes(png.len() as u64);
                png::save(path, &png, self.target.overwrite)
            }
        }
    }

    pub fn sound(&mut self, samples: &[[f32; 2]]) -> Result<()> {
        match &mut self.output {
            Output::File(encoder, _) | Output::Stream(encoder) => {
                encoder.sound(samples).map_err(|error| discreet(&self.target, error))
            }
            Output::Sequence(_) | Output::Still(_) => Ok(()),
        }
    }

    /// For a job that was broken off: a part must not replace a whole, so it gets a name of its own.
    pub fn spare_the_original(&mut self) {
        if let Output::File(_, file @ VideoFile { successor: Some(_), .. }) = &mut self.output {
            let extension = file.path.extension().unwrap_or_default();
            let named = |name: &str| file.path.with_file_name(name).with_added_extension(extension);
            let partial = format!("{} partial", crate::file::stem(&file.path));
            file.path = named(&crate::file::free_name(&partial, |name| named(name).exists()));
            self.target.place = Place::Video(file.path.clone());
        }
    }

    /// Finishes the output. `so_far` is how writing went: after a failure, a live file keeps what plays,
    /// and an offline one is removed, so that nobody takes it for the whole job.
    pub fn finish(self, so_far: Result<()>) -> Result<Report> {
        let Self { target, encoding, gauge, output } = self;
        let mut report = Report::new(target.to_string(), target.path().map(Into::into), encoding.size, 0);
        let mut bytes = None;
        match output {
            Output::File(encoder, file) => {
                let samples = encoder.samples();
                let outcome = so_far.and(encoder.finish());
                if encoding.live {
                    report.notices.extend(file.mend(outcome.is_ok(), samples));
                    outcome?;
                } else {
                    file.deliver(outcome)?;
                }
                bytes = target.path().and_then(|path| fs::metadata(path).ok()).map(|file| file.len());
            }
            Output::Stream(encoder) => {
                so_far.and(encoder.finish().map_err(|error| discreet(&target, error)))?
            }
            Output::Sequence(sequence) => so_far.and(sequence.finish())?,
            Output::Still(_) => so_far?,
        }
        Ok(Report { bytes: bytes.unwrap_or(gauge.bytes()), ..report })
    }
}

/// Keeps a stream's key out of what ffmpeg said.
fn discreet(target: &Target, error: anyhow::Error) -> anyhow::Error {
    let Place::Stream(address, _) = &target.place else { return error };
    anyhow!(format!("{error:#}").replace(address, &target.to_string()))
}

struct VideoFile {
    /// With links followed.
    path: PathBuf,
    container: Container,
    /// Offline, a file is replaced only once its successor is whole.
    successor: Option<TempPath>,
}

impl VideoFile {
    fn create(path: &Path, overwrite: bool, live: bool) -> Result<Self> {
        let failure = || format!("cannot write {}", path.display());
        let existed = match fs::File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && overwrite => true,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Err(exists(path)),
            outcome => outcome.map(|_| false).with_context(failure)?,
        };
        let container = Container::of_file(path);
        let path = if path.is_symlink() { path.canonicalize().with_context(failure)? } else { path.into() };
        let successor = (existed && !live && path.is_file()).then(|| understudy(&path));
        let successor = successor.transpose().with_context(failure)?.map(|file| file.into_temp_path());
        Ok(Self { path, container, successor })
    }

    fn written(&self) -> &Path {
        self.successor.as_deref().unwrap_or(&self.path)
    }

    fn deliver(mut self, outcome: Result<()>) -> Result<()> {
        match (self.successor.take(), outcome) {
            (Some(successor), Ok(())) => Ok(successor.persist(&self.path)?),
            (None, Err(error)) if self.path.is_file() => {
                fs::remove_file(&self.path).ok();
                Err(error)
            }
            (_, outcome) => outcome,
        }
    }

    /// Makes an ordinary file of a live one.
    fn mend(&self, is_whole: bool, samples: u64) -> Option<Notice> {
        if self.container == Container::Matroska || !self.path.is_file() {
            return None;
        }
        if !is_whole {
            fragments::trim(&self.path).ok()?;
        }
        let error = fragments::join(&self.path, self.container, samples).err()?;
        let path = self.path.display();
        Some(Notice::warning(format!(
            "{path} plays, but stays in fragments, which some editors refuse: {error:#}"
        )))
    }
}

impl Drop for VideoFile {
    /// A recording that never began leaves nothing in the way of the next.
    fn drop(&mut self) {
        if fs::metadata(&self.path).is_ok_and(|file| file.is_file() && file.len() == 0) {
            fs::remove_file(&self.path).ok();
        }
    }
}
