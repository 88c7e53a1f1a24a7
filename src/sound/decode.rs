//! Reads a sound file a packet at a time, as stereo at [`RATE`].

use std::fs::File;
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use super::resample::Resampler;
use super::{Frame, RATE};

const RATES: RangeInclusive<u32> = 1_000..=768_000;
const FORMATS: &str = "virga reads WAV, AIFF, FLAC, MP3, Ogg Vorbis, AAC and ALAC";
/// Encoders round a stated length to their packets, so a file may fall this far short of it.
const SHORTFALL_SECONDS: f64 = 0.1;

pub struct Decoder {
    path: PathBuf,
    duration: f64,
    packets: Packets,
    codec: Box<dyn AudioDecoder>,
    /// With the rate that it takes, which is known for sure only once a packet is decoded.
    resampler: Option<(u32, Resampler)>,
    samples: Vec<f32>,
}

impl Decoder {
    /// Skims the whole file first, so that a truncated one is refused before it is used.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || Self::start(path, Packets::open(path)?.measure()?);
        open().map_err(|error| unreadable(path, error))
    }

    /// Another decoder of the same file, at its start.
    pub fn rewound(&self) -> Result<Self> {
        Self::start(&self.path, self.duration).map_err(|error| unreadable(&self.path, error))
    }

    fn start(path: &Path, duration: f64) -> Result<Self> {
        let packets = Packets::open(path)?;
        let codec = packets.codec()?;
        Ok(Self { path: path.into(), duration, packets, codec, resampler: None, samples: Vec::new() })
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    fn decode(&mut self) -> Result<Option<Vec<Frame>>> {
        let mut output = Vec::new();
        let link = self.packets.track.id;
        let Some(packet) = self.packets.next()? else {
            let Some((_, mut resampler)) = self.resampler.take() else { return Ok(None) };
            resampler.finish(&mut output)?;
            return Ok(Some(output));
        };
        if self.packets.track.id != link {
            self.codec = self.packets.codec()?;
        }
        let sound = self.codec.decode(&packet).map_err(|error| self.packets.damaged(error))?;
        let (rate, channels) = (sound.spec().rate(), sound.num_planes().max(1));
        sound.copy_to_vec_interleaved(&mut self.samples);
        let frames: Vec<Frame> = self.samples.chunks_exact(channels).map(stereo).collect();
        let resampler = match &mut self.resampler {
            Some((known, resampler)) if *known == rate => resampler,
            other => &mut other.insert((checked(rate)?, Resampler::new(rate, RATE)?)).1,
        };
        resampler.push(&frames, &mut output)?;
        Ok(Some(output))
    }
}

impl Iterator for Decoder {
    type Item = Result<Vec<Frame>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.decode().map_err(|error| unreadable(&self.path, error)).transpose()
    }
}

fn unreadable(path: &Path, error: anyhow::Error) -> anyhow::Error {
    error.context(format!("cannot read the sound file {}", path.display()))
}

fn checked(rate: u32) -> Result<u32> {
    let (low, high) = RATES.into_inner();
    ensure!(RATES.contains(&rate), "its sample rate is {rate} Hz, and virga reads {low} to {high} Hz");
    Ok(rate)
}

/// Channels past the first two go to both sides.
fn stereo(samples: &[f32]) -> Frame {
    let sides = match *samples {
        [] => [0.0; 2],
        [mono] => [mono; 2],
        [left, right] => [left, right],
        [left, right, ref rest @ ..] => {
            let shared = rest.iter().sum::<f32>() / (2.0 * rest.len() as f32).sqrt();
            [0.6 * (left + shared), 0.6 * (right + shared)]
        }
    };
    sides.map(super::tamed)
}

/// The packets of a file's sound track.
struct Packets {
    format: Box<dyn FormatReader>,
    track: Track,
    /// How much sound has been read.
    seconds: f64,
    ended: bool,
}

impl Packets {
    fn open(path: &Path) -> Result<Self> {
        // Opening a pipe would wait for its writer, and it could not be read twice.
        ensure!(path.metadata()?.is_file(), "it is not a file");
        let stream = MediaSourceStream::new(Box::new(File::open(path)?), Default::default());
        let format = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(|error| anyhow!("it is damaged, cut short or not sound ({error}); {FORMATS}"))?;
        Ok(Self { track: sound_track(&*format)?, format, seconds: 0.0, ended: false })
    }

    fn codec(&self) -> Result<Box<dyn AudioDecoder>> {
        let params = self.track.codec_params.as_ref().and_then(|params| params.audio());
        let params = params.with_context(|| format!("its codec is unknown; {FORMATS}"))?;
        params.sample_rate.map(checked).transpose()?;
        symphonia::default::get_codecs()
            .make_audio_decoder(params, &Default::default())
            .map_err(|error| anyhow!("its codec cannot be decoded ({error}); {FORMATS}"))
    }

    fn next(&mut self) -> Result<Option<Packet>> {
        while !self.ended {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track.id => {
                    self.seconds += self.in_seconds(packet.dur.get());
                    return Ok(Some(packet));
                }
                Ok(Some(_)) => {}
                Ok(None) => self.ended = true,
                // One Ogg stream is chained to another.
                Err(Error::ResetRequired) => self.track = sound_track(&*self.format)?,
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    // A WAV or FLAC file that was written to a pipe states no length, and just ends.
                    let open_ended = matches!(self.format.format_info().short_name, "wave" | "flac");
                    ensure!(open_ended && self.stated().is_none(), self.cut_short());
                    self.ended = true;
                }
                Err(error) => return Err(self.damaged(error)),
            }
        }
        Ok(None)
    }

    fn measure(mut self) -> Result<f64> {
        let stated = self.stated();
        while self.next()?.is_some() {}
        if stated.is_some_and(|stated| self.seconds < stated - SHORTFALL_SECONDS) {
            return Err(self.cut_short());
        }
        if self.seconds == 0.0 {
            bail!("it holds no sound");
        }
        Ok(self.seconds)
    }

    /// The length that the file claims, where that is more than a guess from its bit rate.
    fn stated(&self) -> Option<f64> {
        let guessed = match self.format.format_info().short_name {
            "mp1" | "mp2" | "mp3" => self.track.delay.is_none(),
            name => name == "aac",
        };
        self.track.duration.filter(|_| !guessed).map(|duration| self.in_seconds(duration.get()))
    }

    fn in_seconds(&self, ticks: u64) -> f64 {
        let tick = self.track.time_base.map(|base| f64::from(base.numer.get()) / f64::from(base.denom.get()));
        ticks as f64 * tick.unwrap_or(0.0)
    }

    fn cut_short(&self) -> anyhow::Error {
        let of = self.stated().map(|stated| format!(" of {stated:.1} s")).unwrap_or_default();
        anyhow!(
            "it is truncated or damaged: only {:.1} s{of} is there. Copy or export it again",
            self.seconds
        )
    }

    fn damaged(&self, error: Error) -> anyhow::Error {
        anyhow!("it is truncated or damaged at {:.1} s ({error}). Copy or export it again", self.seconds)
    }
}

fn sound_track(format: &dyn FormatReader) -> Result<Track> {
    format.default_track(TrackType::Audio).cloned().context("it has no sound track")
}
