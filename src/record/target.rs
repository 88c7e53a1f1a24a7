//! Where a recording goes, and the checks that keep it from replacing anything unasked.

use std::{
    ffi::OsString,
    fmt, fs, io,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::NamedTempFile;

use super::{Codec, Quality, Settings, codec::Container, png::Pattern, survey};
use crate::file::has_extension;

#[derive(Clone, Debug)]
pub struct Target {
    pub(super) place: Place,
    pub(super) codec: Codec,
    pub(super) overwrite: bool,
    /// The place is a stem, to which the date is added when recording starts.
    fresh: bool,
    pub quality: Quality,
    /// Encode H.264 on the graphics card if a trial shows that it can.
    pub hardware: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Place {
    Video(PathBuf),
    Still(PathBuf),
    Sequence(Pattern),
    Stream(String, Container),
}

impl Target {
    /// A video file, a PNG, a pattern such as `a-%04d.png`, or an `srt://` or `rtmp://` address.
    /// Touches no disk; see [`Target::check`].
    pub fn new(out: impl AsRef<Path>, codec: Option<Codec>, overwrite: bool) -> Result<Self> {
        let path = out.as_ref();
        let is_png = has_extension(path, &["png"]);
        let mut chosen = codec.unwrap_or_default();
        let place = if let Some(stream) = Place::stream(&path.to_string_lossy())? {
            ensure!(chosen == Codec::H264, "a stream is always H.264, not {chosen}; leave out --codec");
            stream
        } else {
            if codec.is_none() && is_png {
                chosen = Codec::Png;
            }
            if !has_extension(path, chosen.extensions()) {
                let (path, suited) = (path.display(), chosen.extensions().join(" or ."));
                match codec {
                    Some(_) => bail!("{path} cannot hold {chosen}; end its name in .{suited}"),
                    None => {
                        bail!(
                            "{path} is of no kind that virga writes; end its name in .mp4, .mov, .mkv or .png"
                        )
                    }
                }
            }
            match is_png {
                true => Pattern::parse(path).map_or_else(|| Place::Still(path.into()), Place::Sequence),
                false => Place::Video(path.into()),
            }
        };
        Ok(Self {
            place,
            codec: chosen,
            overwrite,
            fresh: false,
            quality: Quality::default(),
            hardware: true,
        })
    }

    /// An unused name in `folder`, made of `stem` and the date and time at which recording starts.
    pub fn fresh(folder: impl AsRef<Path>, stem: &str, codec: Codec) -> Self {
        let place = Place::Video(folder.as_ref().join(sanitize_filename::sanitize(format!("{stem}-"))));
        Self { place, codec, overwrite: false, fresh: true, quality: Quality::default(), hardware: true }
    }

    /// With the quality and the choice of encoder from settings.
    pub fn with_settings(self, settings: &Settings) -> Self {
        Self { quality: settings.quality, hardware: settings.hardware, ..self }
    }

    pub fn is_stream(&self) -> bool {
        matches!(self.place, Place::Stream(..))
    }

    /// Whether a live recording could start: the name is free, its folder takes files, and ffmpeg has the
    /// codec. Takes a moment, so call it before the show.
    pub fn check(&self) -> Result<()> {
        self.check_moves()?;
        self.check_place(0..u64::MAX)?;
        if self.codec == Codec::H264 && self.hardware && survey::hardware().is_some() {
            return Ok(());
        }
        survey::trial(self.codec, None).with_context(|| format!("cannot record {self}"))
    }

    pub(super) fn check_moves(&self) -> Result<()> {
        let is_still = matches!(self.place, Place::Still(_));
        ensure!(
            !is_still,
            "{self} holds one picture; for a picture a frame, use a name such as show-%06d.png"
        );
        Ok(())
    }

    /// Makes the folder, and refuses a name that is taken. `numbers` are those of a sequence.
    pub(super) fn check_place(&self, numbers: Range<u64>) -> Result<()> {
        let Some(folder) = self.folder() else { return Ok(()) };
        let writable = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        writable.with_context(|| format!("cannot write in the folder {}", folder.display()))?;
        let taken = match &self.place {
            Place::Video(path) | Place::Still(path) => path.symlink_metadata().ok().map(|_| path.clone()),
            Place::Sequence(pattern) => pattern.first_existing(numbers)?,
            Place::Stream(..) => None,
        };
        match taken.filter(|_| !self.fresh) {
            Some(path) if path.is_dir() => bail!("{} is a folder; choose another name", path.display()),
            Some(path) if !self.overwrite => Err(exists(&path)),
            _ => Ok(()),
        }
    }

    /// Gives a fresh target its name, which it takes on the disk so that nothing else can.
    pub(super) fn settled(self) -> Result<Self> {
        let (true, Place::Video(stem)) = (self.fresh, &self.place) else { return Ok(self) };
        let place = match self.codec {
            Codec::Png => Place::Sequence(Pattern::inside(&claim(stem, "", |path| fs::create_dir(path))?)),
            codec => Place::Video(claim_file(stem, codec)?),
        };
        Ok(Self { place, overwrite: true, fresh: false, ..self })
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        match &self.place {
            Place::Video(path) | Place::Still(path) => Some(folder_of(path)),
            Place::Sequence(pattern) => Some(pattern.folder()),
            Place::Stream(..) => None,
        }
    }

    /// The file, or the folder of a sequence.
    pub(super) fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::Video(path) | Place::Still(path) => Some(path),
            _ => self.folder(),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Video(stem) if self.fresh => write!(f, "a new file in {}", folder_of(stem).display()),
            Place::Video(path) | Place::Still(path) => path.display().fmt(f),
            Place::Sequence(pattern) => pattern.fmt(f),
            Place::Stream(address, _) => {
                // The rest of an address may hold a stream key or a password, and screens get seen.
                let (scheme, rest) = address.split_once("://").unwrap_or_default();
                let authority = rest.split(['/', '?']).next().unwrap_or_default();
                write!(f, "{scheme}://{}", authority.rsplit('@').next().unwrap_or_default())
            }
        }
    }
}

impl Place {
    fn stream(text: &str) -> Result<Option<Self>> {
        let is_scheme = |scheme: &str| scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric());
        let Some((scheme, rest)) = text.trim().split_once("://").filter(|(scheme, _)| is_scheme(scheme))
        else {
            return Ok(None);
        };
        let scheme = scheme.to_ascii_lowercase();
        let container = match scheme.as_str() {
            "srt" => Container::MpegTs,
            "rtmp" | "rtmps" => Container::Flv,
            _ => bail!("virga streams to srt://, rtmp:// and rtmps:// addresses, not to {scheme}://"),
        };
        let has_host = !rest.is_empty() && !rest.starts_with(['/', '?']);
        ensure!(has_host, "the stream's address has no host; write it like {scheme}://127.0.0.1:9000");
        Ok(Some(Self::Stream(format!("{scheme}://{rest}"), container)))
    }
}

pub(super) fn exists(path: &Path) -> anyhow::Error {
    anyhow!("{} exists already; choose another name, or add --overwrite to replace it", path.display())
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A hidden file beside `path`, with the usual permissions, that can take its place in one step.
pub(super) fn understudy(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".virga-")
        .suffix(".part")
        .make_in(folder_of(path), |path| fs::File::create_new(path))
}

/// Makes an empty file named by `stem` and the present date and time.
pub(super) fn claim_file(stem: &Path, codec: Codec) -> Result<PathBuf> {
    claim(stem, &format!(".{}", codec.extension()), |path| fs::File::create_new(path).map(drop))
}

fn claim(stem: &Path, ending: &str, create: impl Fn(&Path) -> io::Result<()>) -> Result<PathBuf> {
    let failure = || format!("cannot write in the folder {}", folder_of(stem).display());
    fs::create_dir_all(folder_of(stem)).with_context(failure)?;
    let date = jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S").to_string();
    let mut attempt = 1;
    loop {
        let mut name = OsString::from(stem);
        name.push(if attempt == 1 { format!("{date}{ending}") } else { format!("{date}_{attempt}{ending}") });
        match create(name.as_ref()) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            outcome => return outcome.map(|()| name.into()).with_context(failure),
        }
    }
}
