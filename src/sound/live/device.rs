//! Finding sound devices and choosing how to open them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use anyhow::{Context, Result, ensure};
use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{
    BufferSize, ErrorKind, SampleFormat, StreamConfig, SupportedBufferSize, SupportedStreamConfigRange,
};

use super::super::RATE;

/// The sample formats that virga opens, best first.
const FORMATS: [SampleFormat; 5] =
    [SampleFormat::F32, SampleFormat::I32, SampleFormat::I24, SampleFormat::I16, SampleFormat::U8];

/// Calls a function that is generic in its samples, for one of [`FORMATS`].
macro_rules! with_format {
    ($format:expr, $function:ident $arguments:tt) => {
        match $format {
            cpal::SampleFormat::I32 => $function::<i32> $arguments,
            cpal::SampleFormat::I24 => $function::<cpal::I24> $arguments,
            cpal::SampleFormat::I16 => $function::<i16> $arguments,
            cpal::SampleFormat::U8 => $function::<u8> $arguments,
            _ => $function::<f32> $arguments,
        }
    };
}
pub(super) use with_format;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    /// What [`Settings::device`](super::Settings::device) holds.
    pub id: String,
    pub name: String,
    pub channels: u16,
}

impl Device {
    pub fn answers_to(&self, wanted: &str) -> bool {
        answers_to(&self.id, &self.name, wanted)
    }
}

fn answers_to(id: &str, name: &str, wanted: &str) -> bool {
    id == wanted || name.eq_ignore_ascii_case(wanted)
}

/// The inputs that can be opened now. Asking each of them may take seconds.
pub fn input_devices() -> Vec<Device> {
    let describe = |device: cpal::Device| {
        let id = device.id().ok()?.id().to_owned();
        let channels = match id.as_str() {
            // ALSA's null device gives endless silence as fast as it is read.
            "null" => return None,
            // Asking would make the JACK library print to stderr whenever its server is off.
            "jack" => 2,
            _ => device.supported_input_configs().ok()?.map(|config| config.channels()).max()?,
        };
        Some(Device { id, name: name_of(&device), channels })
    };
    host().input_devices().into_iter().flatten().filter_map(describe).collect()
}

/// The input with this id or name, or the default.
pub fn find_input(wanted: Option<&str>) -> Result<cpal::Device> {
    let host = host();
    let Some(wanted) = wanted else {
        return host.default_input_device().context("the system has none");
    };
    let matches =
        |device: &cpal::Device| device.id().is_ok_and(|id| answers_to(id.id(), &name_of(device), wanted));
    host.input_devices()?.find(matches).context("it is not connected")
}

pub fn name_of(device: &cpal::Device) -> String {
    device.description().map_or_else(|_| "unnamed device".into(), |description| description.name().into())
}

/// Why a device failed, in few words.
pub fn reason(error: &anyhow::Error) -> String {
    match error.downcast_ref::<cpal::Error>().map(cpal::Error::kind) {
        Some(ErrorKind::DeviceNotAvailable) => "it is not connected".into(),
        Some(ErrorKind::DeviceBusy) => "another program is using it".into(),
        Some(ErrorKind::PermissionDenied) => "the system does not let virga use it".into(),
        _ => format!("{error:#}").trim_end_matches('.').into(),
    }
}

pub fn host() -> cpal::Host {
    quieten_alsa();
    cpal::default_host()
}

/// ALSA prints a page to stderr for each device that it cannot open. The errors reach us anyway.
#[cfg(target_os = "linux")]
pub fn quieten_alsa() {
    use std::ffi::{c_char, c_int};

    type Handler = extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char);
    unsafe extern "C" {
        fn snd_lib_error_set_handler(handler: Handler) -> c_int;
    }
    extern "C" fn ignore(_: *const c_char, _: c_int, _: *const c_char, _: c_int, _: *const c_char) {}

    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: cpal links ALSA. It passes further printf arguments, which a C function may leave unread.
    ONCE.call_once(|| unsafe {
        snd_lib_error_set_handler(ignore);
    });
}

#[cfg(not(target_os = "linux"))]
pub fn quieten_alsa() {}

/// The fewest channels that include the `channels` wanted, the rate nearest to ours, and a period
/// near `period` frames of ours.
pub fn choose_config(
    offered: impl Iterator<Item = SupportedStreamConfigRange>,
    channels: u16,
    period: u32,
) -> Result<(StreamConfig, SampleFormat)> {
    let rate_of =
        |range: &SupportedStreamConfigRange| RATE.min(range.max_sample_rate()).max(range.min_sample_rate());
    let ranked = offered.filter_map(|range| {
        let format = FORMATS.iter().position(|format| *format == range.sample_format())?;
        let missing = channels.saturating_sub(range.channels());
        Some(((missing, range.channels(), rate_of(&range).abs_diff(RATE), format), range))
    });
    let (_, range) =
        ranked.min_by_key(|(rank, _)| *rank).context("it has no sample format that virga reads")?;
    let sample_rate = rate_of(&range);
    let period = (u64::from(period) * u64::from(sample_rate) / u64::from(RATE)).next_power_of_two() as u32;
    let buffer_size = match *range.buffer_size() {
        SupportedBufferSize::Range { min, max } => BufferSize::Fixed(period.min(max).max(min)),
        SupportedBufferSize::Unknown => BufferSize::Default,
    };
    Ok((StreamConfig { channels: range.channels(), sample_rate, buffer_size }, range.sample_format()))
}

/// The errors that a stream has reported.
#[derive(Clone, Default)]
pub struct Health {
    failed: Arc<AtomicBool>,
    overruns: Arc<AtomicU32>,
}

impl Health {
    pub fn error_callback(&self) -> impl FnMut(cpal::Error) + Send + 'static {
        let health = self.clone();
        move |error| match error.kind() {
            ErrorKind::Xrun => _ = health.overruns.fetch_add(1, Ordering::Relaxed),
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            _ => health.failed.store(true, Ordering::Relaxed),
        }
    }

    pub fn check(&self) -> Result<()> {
        ensure!(!self.failed.load(Ordering::Relaxed), "it was disconnected");
        Ok(())
    }

    /// How often the callback has come too late since this was last asked.
    pub fn take_overruns(&self) -> u32 {
        self.overruns.swap(0, Ordering::Relaxed)
    }
}
