//! Keeps the chosen input open: it opens it again when it has been lost or the settings change.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{FromSample, SizedSample, StreamConfig};

use super::super::analysis::HOP;
use super::super::{Settings, tamed};
use super::device::{Health, choose_config, find_input, name_of, reason, with_format};
use super::feed::{Inlet, feed};
use super::{InputState, Shared};
use crate::notice::Notice;

const RETRY: Duration = Duration::from_millis(500);
/// So many overruns in so long make the input open again with twice the period, up to the longest.
const OVERRUNS: (u32, Duration) = (3, Duration::from_secs(5));
const LONGEST_PERIOD: u32 = 2048;

pub fn run(shared: &Arc<Shared>) {
    if shared.is_closed() {
        return;
    }
    // The input is busy once it is open, and then it could not be asked about its channels.
    shared.devices.store(Arc::new(super::input_devices().into()));
    let mut period = HOP as u32;
    while !shared.is_closed() {
        let settings = shared.settings.load_full();
        if !settings.enabled {
            shared.show(InputState::Off);
        } else if let Err(error) = listen(shared, &settings, &mut period) {
            report(shared, &settings, &error);
        } else {
            shared.show(InputState::Opening);
            continue;
        }
        let since = Instant::now();
        while since.elapsed() < RETRY && still_wanted(shared, &settings) {
            std::thread::sleep(RETRY / 10);
        }
    }
}

pub fn still_wanted(shared: &Shared, opened: &Settings) -> bool {
    let now = shared.settings.load();
    !shared.is_closed()
        && (now.enabled, &now.device, now.channels) == (opened.enabled, &opened.device, opened.channels)
}

/// Says once that the input is missing, however often it is tried.
fn report(shared: &Shared, settings: &Settings, error: &anyhow::Error) {
    let name = settings.device.as_ref().map_or("the default input".into(), |device| format!("\"{device}\""));
    let reason = format!("{name}: {}", reason(error));
    if !matches!(**shared.input.load(), InputState::Missing { .. }) {
        let advice = "Connect it and virga will listen, or choose another input";
        shared.tell(Notice::warning(format!("no sound from {reason}. {advice}")));
    }
    shared.show(InputState::Missing { reason });
}

/// Returns when the input should be opened differently, or with why the input failed.
fn listen(shared: &Arc<Shared>, settings: &Settings, period: &mut u32) -> Result<()> {
    let device = find_input(settings.device.as_deref())?;
    let wanted = settings.channels[0].max(settings.channels[1]);
    let (config, format) = choose_config(device.supported_input_configs()?, wanted.max(2), *period)?;
    let sides = settings.channels.map(|channel| usize::from(channel.clamp(1, config.channels.max(1)) - 1));
    let (inlet, mut outlet) = feed(config.sample_rate)?;
    let health = Health::default();
    let stream = with_format!(format, open(&device, config, sides, inlet, &health))?;
    stream.play()?;
    let mut name = Some(name_of(&device));
    let mut counted = Instant::now();
    while still_wanted(shared, settings) {
        let sounding = outlet.forward(shared)? > 0;
        health.check()?;
        if counted.elapsed() > OVERRUNS.1 {
            counted = Instant::now();
            if health.take_overruns() >= OVERRUNS.0 && *period < LONGEST_PERIOD {
                *period *= 2;
                shared.tell(Notice::info(format!(
                    "sound input was breaking up; its buffer is now {period} frames"
                )));
                break;
            }
        }
        if let Some(name) = name.take_if(|_| sounding) {
            if matches!(**shared.input.load(), InputState::Missing { .. }) {
                shared.tell(Notice::info(format!("sound input is back: {name}")));
                shared.scan_devices();
            }
            let channels = config.channels;
            if wanted > channels.max(2) {
                shared.tell(Notice::warning(format!(
                    "{name} has no channel {wanted}; using channel {channels}"
                )));
            }
            shared.show(InputState::Listening { name, channels, rate: config.sample_rate });
        }
    }
    Ok(())
}

fn open<T: SizedSample>(
    device: &cpal::Device,
    config: StreamConfig,
    sides: [usize; 2],
    mut inlet: Inlet,
    health: &Health,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let channels = usize::from(config.channels);
    let callback = move |samples: &[T], info: &cpal::InputCallbackInfo| {
        let (now, stamp) = (Instant::now(), info.timestamp());
        let captured =
            now.checked_sub(stamp.callback.saturating_duration_since(stamp.capture)).unwrap_or(now);
        let frames = samples.chunks_exact(channels);
        inlet.push(frames.map(|frame| sides.map(|side| tamed(frame[side].to_sample()))), captured);
    };
    device.build_input_stream(config, callback, health.error_callback(), Some(RETRY))
}
