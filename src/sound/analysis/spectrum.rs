//! The spectrum that plugins and drawn bands see, and brightness.

use super::super::{SPECTRUM_BANDS, spectrum_hz};
use super::transform::Transform;
use super::{FINE, QUICK, RATE, TINY, step};

/// Below this, the quick transform's bins are wider than the bands.
const FINE_BELOW_HZ: f64 = 500.0;
const HOPS_PER_FINE: usize = 2;
const RELEASE_SECONDS: f32 = 0.09;
const BRIGHTNESS_SECONDS: f32 = 0.05;
/// Music falls away towards the top. The bands are tilted against that, in dB an octave.
const TILT_DB: f32 = 1.5;
/// The gain of the band at 1 kHz: one band holds only a little of the whole.
const BAND_GAIN: f32 = 7.0;

pub struct Spectrum {
    fine: Transform,
    bands: Vec<Band>,
    /// How many of the bands come from the fine transform.
    low_bands: usize,
    hops: usize,
    brightness: f32,
}

struct Band {
    /// The bins that it covers, each with the share of its power that counts.
    bins: Vec<(usize, f32)>,
    amplitude: f32,
}

impl Spectrum {
    pub fn new() -> Self {
        let edge = |band: usize| spectrum_hz(band as f64 / SPECTRUM_BANDS as f64);
        let low_bands = (0..SPECTRUM_BANDS).take_while(|&band| edge(band) < FINE_BELOW_HZ).count();
        let band = |band| {
            Band::new(edge(band) as f32, edge(band + 1) as f32, if band < low_bands { FINE } else { QUICK })
        };
        let bands = (0..SPECTRUM_BANDS).map(band).collect();
        Self { fine: Transform::new(FINE), bands, low_bands, hops: 0, brightness: 0.0 }
    }

    pub fn hear(&mut self, quick: &[f32], history: &[f32]) {
        for band in &mut self.bands {
            band.amplitude *= 1.0 - step(RELEASE_SECONDS);
        }
        let (low, high) = self.bands.split_at_mut(self.low_bands);
        high.iter_mut().for_each(|band| band.hear(quick));
        self.hops += 1;
        if self.hops.is_multiple_of(HOPS_PER_FINE) {
            let fine = self.fine.power(history);
            low.iter_mut().for_each(|band| band.hear(fine));
        }
        let (mut moment, mut total) = (0.0, 0.0);
        for (index, band) in self.bands.iter().enumerate() {
            moment += (index as f32 + 0.5) * band.amplitude;
            total += band.amplitude;
        }
        self.brightness +=
            (moment / total / SPECTRUM_BANDS as f32 - self.brightness) * step(BRIGHTNESS_SECONDS);
    }

    pub fn bands(&self) -> [f32; SPECTRUM_BANDS] {
        std::array::from_fn(|band| self.bands[band].amplitude)
    }

    /// The spectrum's centre of gravity, from 0 at its bottom to 1 at its top.
    pub fn brightness(&self) -> f32 {
        self.brightness
    }
}

impl Band {
    fn new(low_hz: f32, high_hz: f32, size: usize) -> Self {
        let gain = BAND_GAIN.powi(2) * 10f32.powf(TILT_DB * (low_hz / 1000.0).log2() / 10.0);
        // Bin n covers from n to n + 1 on this scale.
        let [low, high] = [low_hz, high_hz].map(|hz| hz * size as f32 / RATE as f32 + 0.5);
        let share = |bin: usize| high.min(bin as f32 + 1.0) - low.max(bin as f32);
        Self {
            bins: (low as usize..=high as usize).map(|bin| (bin, gain * share(bin))).collect(),
            amplitude: TINY,
        }
    }

    fn hear(&mut self, power: &[f32]) {
        let power: f32 = self.bins.iter().map(|&(bin, share)| power[bin] * share).sum();
        self.amplitude = self.amplitude.max(power.sqrt() + TINY);
    }
}
