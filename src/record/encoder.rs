//! ffmpeg as an encoder: the options for each codec and container, and the frames and sound fed to it.

use std::{ffi::OsStr, io::Write, process::Command, sync::Arc};

use anyhow::Result;

use super::{
    Codec, Quality,
    codec::Container,
    convert::frame_bytes,
    ffmpeg::{self, Ffmpeg},
    gauge::Gauge,
    nut,
    rate::Rate,
    survey::Hardware,
};
use crate::param::Size;

/// Of AAC, in bits a second.
pub const SOUND_BITRATE: u64 = 256_000;
/// With a set bitrate, the encoder may run ahead of it by this many seconds' worth.
pub const BUFFER_SECONDS: f64 = 0.5;
/// A live file is written out in pieces this long, so that a crash loses little.
const FRAGMENT_MILLISECONDS: u64 = 400;
const KEYFRAME_SECONDS: f64 = 2.0;
const NETWORK_TIMEOUT_MICROSECONDS: u64 = 5_000_000;
/// The most that H.264's High profile allows at level 5.1, which is what most players decode.
const HIGHEST_BITRATE: f64 = 300e6;
/// Live, heavy grain would fill a disk within the hour, so the bitrate has a ceiling. It is never below this.
const LOWEST_CEILING: u64 = 20_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub codec: Codec,
    pub hardware: Option<Hardware>,
    pub quality: Quality,
    /// With any padding.
    pub size: Size,
    pub rate: Rate,
    /// Holds back few frames, and keeps the file playable at every moment.
    pub live: bool,
    pub sound: bool,
    /// Bits a second for H.264, in place of a constant quality.
    pub bitrate: Option<u64>,
}

impl Encoding {
    /// Everything but the output.
    fn command(&self, container: Container) -> Command {
        let (device, upload) = self.hardware.and_then(Hardware::upload).unwrap_or_default();
        // The frames say what they are from the start, or ffmpeg would convert them as BT.601.
        let matrix = if self.codec.pixels().is_yuv() { ":colorspace=bt709:range=tv" } else { "" };
        let matrix_tags = if self.codec.pixels().is_yuv() { "-colorspace bt709 -color_range tv" } else { "" };
        ffmpeg::command(&format!(
            "-y {device} -f nut -probesize 32 -fpsprobesize 0 -i pipe:0 -fps_mode passthrough \
             -vf setparams=color_primaries=bt709:color_trc=bt709{matrix}{upload} \
             -color_primaries bt709 -color_trc bt709 {matrix_tags} {} {} -map_metadata -1",
            self.picture_options(container),
            self.sound_options(container),
        ))
    }

    fn picture_options(&self, container: Container) -> String {
        match self.codec {
            Codec::H264 => self.h264_options(container),
            Codec::Prores => format!("-c:v prores_aw -vendor apl0 -profile:v {}", self.quality.pick(1, 2, 3)),
            Codec::Prores4444 => "-c:v prores_aw -vendor apl0 -profile:v 4".into(),
            Codec::Hap => "-c:v hap -format hap".into(),
            Codec::HapAlpha => "-c:v hap -format hap_alpha".into(),
            // Version 3 encodes slices in parallel, and cannot slice the tiniest pictures.
            Codec::Ffv1 if self.size.width.min(self.size.height) < 16 => {
                "-c:v ffv1 -pix_fmt bgra -level 1 -g 1".into()
            }
            Codec::Ffv1 => "-c:v ffv1 -pix_fmt bgra -level 3 -g 1".into(),
            Codec::Png => "-c:v png".into(),
        }
    }

    fn h264_options(&self, container: Container) -> String {
        let at = |bits_a_pixel: f64| {
            (bits_a_pixel * self.size.pixels() as f64 * self.rate.fps()).clamp(1e6, HIGHEST_BITRATE) as u64
        };
        let bitrate = self.bitrate.or(container.is_stream().then(|| at(self.quality.pick(0.05, 0.1, 0.2))));
        // Hardware encoders share no scale of quality, so they get a bitrate that grain fits into.
        let bitrate = bitrate.or(self.hardware.map(|_| at(self.quality.pick(0.2, 0.6, 1.2))));
        let crf = self.quality.pick(24, 18, 14);
        let control = match bitrate {
            Some(bits) => {
                format!("-b:v {bits} -maxrate {bits} -bufsize {}", (bits as f64 * BUFFER_SECONDS) as u64)
            }
            None if self.live => {
                let bits = at(self.quality.pick(0.3, 1.5, 2.4)).max(LOWEST_CEILING);
                format!("-crf {crf} -maxrate {bits} -bufsize {bits}")
            }
            // Under a ceiling, the timing of x264's threads would change the result from run to run.
            None => format!("-crf {crf}"),
        };
        let encoder = match self.hardware {
            Some(hardware) => format!("{} -bf 0", hardware.encoder()),
            // A third of the next preset's time on grain, with the three cheap tools that gradients need.
            None if self.live => "libx264 -preset ultrafast -tune grain,zerolatency \
                                  -x264-params 8x8dct=1:aq-mode=1:deblock=-2,-2"
                .into(),
            None => {
                format!("libx264 -preset {} -tune grain", self.quality.pick("superfast", "superfast", "fast"))
            }
        };
        let keyframes = (KEYFRAME_SECONDS * self.rate.fps()).ceil();
        format!("-c:v {encoder} -profile:v high {control} -g {keyframes} -chroma_sample_location center")
    }

    fn sound_options(&self, container: Container) -> String {
        // Matroska cannot hide the silence that AAC starts with.
        let is_aac =
            self.codec == Codec::H264 && (container != Container::Matroska || self.bitrate.is_some());
        match (self.sound, is_aac) {
            (false, _) => String::new(),
            (true, true) => format!("-c:a aac -aac_coder fast -b:a {SOUND_BITRATE}"),
            (true, false) => "-c:a pcm_s24le".into(),
        }
    }

    fn container_options(&self, container: Container) -> String {
        let timeout = NETWORK_TIMEOUT_MICROSECONDS;
        match container {
            // Delaying the header lets it record how much of the sound is the encoder's lead-in.
            Container::Mp4 | Container::Mov if self.live => format!(
                "-movflags +delay_moov+default_base_moof+write_colr -frag_duration {} -flush_packets 1",
                FRAGMENT_MILLISECONDS * 1000
            ),
            Container::Mp4 | Container::Mov => super::fragments::plain_options(container).into(),
            Container::Matroska if self.live => {
                format!("-cluster_time_limit {FRAGMENT_MILLISECONDS} -flush_packets 1")
            }
            // Without its random identifiers, the same render gives the same bytes.
            Container::Matroska => "-fflags +bitexact".into(),
            Container::Flv => format!("-flvflags no_duration_filesize -rw_timeout {timeout}"),
            Container::MpegTs => format!("-rw_timeout {timeout} -listen_timeout {timeout} -linger 1"),
        }
    }
}

pub struct Encoder {
    ffmpeg: Ffmpeg,
    samples: u64,
}

impl Encoder {
    pub fn start(encoding: &Encoding, container: Container, url: &OsStr, gauge: Arc<Gauge>) -> Result<Self> {
        let mut command = encoding.command(container);
        command
            .args(encoding.container_options(container).split(' '))
            .args(["-f", container.muxer()])
            .arg(url);
        Self::run(encoding, command, gauge)
    }

    pub fn discarding(encoding: &Encoding, gauge: Arc<Gauge>) -> Result<Self> {
        let mut command = encoding.command(Container::Mov);
        command.args(["-f", "null", "-"]);
        Self::run(encoding, command, gauge)
    }

    fn run(encoding: &Encoding, command: Command, gauge: Arc<Gauge>) -> Result<Self> {
        let Encoding { codec, size, rate, sound, .. } = *encoding;
        let mut ffmpeg = Ffmpeg::start(command, gauge)?;
        ffmpeg.widen_pipe(frame_bytes(codec, size));
        ffmpeg.feed(|pipe| pipe.write_all(&nut::header(size, codec.pixels(), rate, sound)))?;
        Ok(Self { ffmpeg, samples: 0 })
    }

    /// Frame numbers rise from 0, and may skip.
    pub fn picture(&mut self, frame: u64, rows: &[&[u8]]) -> Result<()> {
        self.ffmpeg.feed(|pipe| nut::write_picture(pipe, frame, rows))
    }

    /// Continues the sound, which has no gaps.
    pub fn sound(&mut self, samples: &[[f32; 2]]) -> Result<()> {
        samples.chunks(4096).try_for_each(|chunk| {
            let first = self.samples;
            self.samples += chunk.len() as u64;
            self.ffmpeg.feed(|pipe| nut::write_sound(pipe, first, chunk))
        })
    }

    /// How many samples of sound it has been given.
    pub fn samples(&self) -> u64 {
        self.samples
    }

    pub fn finish(mut self) -> Result<()> {
        self.ffmpeg.finish()
    }
}
