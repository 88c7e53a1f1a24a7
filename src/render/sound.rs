//! The sound as a plugin's `audio` and `audioFFT` images.

use crate::{plugin::Feed, sound::Features};

/// One row of opaque grey texels. A wave's silence is half way up, and a narrow row holds averages.
pub fn sound_row(sound: &Features, feed: &Feed) -> Vec<[u8; 4]> {
    let wave = sound.waveform.map(|sample| sample.cast_unsigned().wrapping_add(128));
    let (values, most) = match feed {
        Feed::Waveform(most) => (&wave[..], *most),
        Feed::Spectrum(most) => (&sound.spectrum[..], *most),
        _ => (&sound.spectrum[..], None),
    };
    let width = most.map_or(values.len(), |most| (most as usize).clamp(1, values.len()));
    let texel = |index: usize| {
        let part = &values[index * values.len() / width..(index + 1) * values.len() / width];
        let mean = (part.iter().map(|value| usize::from(*value)).sum::<usize>() / part.len()) as u8;
        [mean, mean, mean, u8::MAX]
    };
    (0..width).map(texel).collect()
}
