//! Level, bass, mid and high. Filters answer within a hop, where a transform would lag.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use super::{HOP, RATE, TINY, step};

/// Where bass gives way to mid, and mid to high.
const CROSSOVER_HZ: [f32; 2] = [180.0, 3_500.0];
const RELEASE_SECONDS: f32 = 0.07;

/// One number each for level, bass, mid and high.
pub type Ranges = [f32; 4];

pub struct Loudness {
    /// Takes out a direct offset, which is not sound.
    rumble: Filter,
    bass: Crossover,
    high: Crossover,
    envelopes: Ranges,
}

impl Loudness {
    pub fn new() -> Self {
        let [bass, high] = CROSSOVER_HZ.map(Crossover::new);
        Self { rumble: Filter::new(12.0), bass, high, envelopes: [0.0; 4] }
    }

    /// Centres the hop on zero, and returns the mean square of each range.
    pub fn hear(&mut self, hop: &mut [f32]) -> Ranges {
        let mut sums = [0.0; 4];
        for sample in hop {
            *sample = self.rumble.split(*sample).1;
            let (bass, rest) = self.bass.split(*sample);
            let (mid, high) = self.high.split(rest);
            sums[0] += *sample * *sample;
            sums[1] += bass * bass;
            sums[2] += mid * mid;
            sums[3] += high * high;
        }
        let powers = sums.map(|sum| sum / HOP as f32 + TINY);
        for (envelope, power) in self.envelopes.iter_mut().zip(powers) {
            *envelope = power.sqrt().max(*envelope * (1.0 - step(RELEASE_SECONDS)));
        }
        powers
    }

    /// RMS amplitudes that rise at once and fall smoothly.
    pub fn envelopes(&self) -> Ranges {
        self.envelopes
    }
}

/// A fourth-order Linkwitz-Riley crossover, steep enough to keep a kick out of the mids.
struct Crossover([Filter; 3]);

impl Crossover {
    fn new(hz: f32) -> Self {
        Self([hz; 3].map(Filter::new))
    }

    fn split(&mut self, sample: f32) -> (f32, f32) {
        let (low, high) = self.0[0].split(sample);
        (self.0[1].split(low).0, self.0[2].split(high).1)
    }
}

/// A second-order Butterworth state-variable filter.
struct Filter {
    tuning: f32,
    scale: f32,
    state: [f32; 2],
}

impl Filter {
    const DAMPING: f32 = 2.0 * FRAC_1_SQRT_2;

    fn new(hz: f32) -> Self {
        let tuning = (TAU / 2.0 * hz / RATE as f32).tan();
        Self { tuning, scale: 1.0 / (1.0 + tuning * (tuning + Self::DAMPING)), state: [0.0; 2] }
    }

    /// What lies below its frequency, and what lies above.
    fn split(&mut self, sample: f32) -> (f32, f32) {
        let [first, second] = self.state;
        let high = (sample - (Self::DAMPING + self.tuning) * first - second) * self.scale;
        let band = self.tuning * high + first;
        let low = self.tuning * band + second;
        self.state = [self.tuning * high + band + TINY, self.tuning * band + low];
        (low, high)
    }
}
