//! Synthetic music whose beats and onsets are known, and the measure that scores against them.

use std::f32::consts::TAU;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

pub const RATE: usize = 48_000;

/// One bar of sixteenths for kick, snare, hat and bass.
pub type Pattern = [&'static str; 4];
/// The bass and the hats fall between the beats.
pub const HOUSE: Pattern = ["x...x...x...x...", "....x.......x...", "..x...x...x...x.", "..x...x...x...x."];
pub const ROCK: Pattern = ["x.......x.x.....", "....x.......x...", "x.x.x.x.x.x.x.x.", "x...x...x...x..."];
pub const KICKS: Pattern = ["x...x...x...x...", "", "", ""];
/// Nothing but the pad.
pub const BREAKDOWN: Pattern = ["", "", "", ""];

#[derive(Clone, Default)]
pub struct Music {
    pub samples: Vec<f32>,
    pub beats: Vec<f64>,
    pub onsets: Vec<f64>,
    /// Where the next part begins, in seconds.
    pub end: f64,
}

impl Music {
    /// Adds whole bars for at least `seconds`. `swing` delays every second eighth by that share of one.
    pub fn play(mut self, pattern: Pattern, bpm: f64, swing: f64, seconds: f64) -> Self {
        let (start, sixteenth) = (self.end, 15.0 / bpm);
        let bars = (seconds / (16.0 * sixteenth)).ceil() as usize;
        let voices = [(kick(), 0.5), (snare(), 0.3), (hat(), 0.12), (bass(), 0.22)];
        for step in 0..16 * bars {
            let time = start + sixteenth * (step as f64 + if step % 4 == 2 { 2.0 * swing } else { 0.0 });
            self.beats.extend((step % 4 == 0).then_some(time));
            for (row, (voice, gain)) in pattern.iter().zip(&voices) {
                if row.as_bytes().get(step % 16) == Some(&b'x') {
                    self.hit(voice, time, *gain);
                }
            }
        }
        self.end = start + 16.0 * bars as f64 * sixteenth;
        let length = frames(self.end);
        self.samples.resize(self.samples.len().max(length), 0.0);
        let pad = sound(1.0, |t| [220.0, 277.0, 330.0].iter().map(|hz| (TAU * hz * t).sin()).sum());
        for index in frames(start)..length {
            self.samples[index] += 0.02 * pad[index % RATE];
        }
        self
    }

    /// Adds a sound with a sharp start.
    pub fn hit(&mut self, sound: &[f32], time: f64, gain: f32) {
        self.samples.resize(self.samples.len().max(frames(time) + sound.len()), 0.0);
        for (sample, added) in self.samples[frames(time)..].iter_mut().zip(sound) {
            *sample += gain * added;
        }
        self.onsets.extend((self.onsets.last() != Some(&time)).then_some(time));
    }

    /// Clicks in silence, the first of them one `gap` in.
    pub fn clicks(count: usize, gap: f64) -> Self {
        let mut music = Self { end: gap * (count + 1) as f64, ..Self::default() };
        let click = sound(0.002, |t| (TAU * 2000.0 * t).cos());
        (1..=count).for_each(|index| music.hit(&click, gap * index as f64, 0.8));
        music.samples.resize(frames(music.end), 0.0);
        music.beats = music.onsets.clone();
        music
    }
}

pub fn frames(seconds: f64) -> usize {
    (seconds * RATE as f64).round() as usize
}

pub fn sound(seconds: f64, mut at: impl FnMut(f32) -> f32) -> Vec<f32> {
    (0..frames(seconds)).map(|index| at(index as f32 / RATE as f32)).collect()
}

/// White, with an RMS of 1.
pub fn noise(seconds: f64) -> Vec<f32> {
    let mut random = Pcg32::seed_from_u64(7);
    sound(seconds, |_| 3f32.sqrt() * random.gen_range(-1.0..1.0))
}

pub fn kick() -> Vec<f32> {
    sound(0.4, |t| (TAU * (50.0 * t + 3.0 * (1.0 - (-t / 0.015).exp()))).sin() * (-t / 0.06).exp())
}

fn snare() -> Vec<f32> {
    let mut noise = noise(0.3).into_iter();
    sound(0.3, |t| 0.5 * (noise.next().unwrap() + (TAU * 190.0 * t).sin()) * (-t / 0.04).exp())
}

pub fn hat() -> Vec<f32> {
    let noise = noise(0.2);
    let mut thin = noise.windows(3).map(|three| 0.4 * (three[0] - 2.0 * three[1] + three[2]));
    sound(0.15, |t| thin.next().unwrap() * (-t / 0.02).exp())
}

fn bass() -> Vec<f32> {
    let saw = |t: f32| [1.0, 2.0, 3.0, 4.0].iter().map(|n| (TAU * 55.0 * n * t).sin() / n).sum::<f32>();
    sound(0.4, |t| saw(t) * (t / 0.003).min(1.0) * (-t / 0.07).exp())
}

/// Writes mono floats.
pub fn write_wav(path: &Path, samples: &[f32]) {
    let size = 4 * samples.len() as u32;
    let tag = |text: &[u8; 4]| u32::from_le_bytes(*text);
    let (float_mono, four_bytes) = (3 | 1 << 16, 4 | 32 << 16);
    let riff = [tag(b"RIFF"), size + 36, tag(b"WAVE"), tag(b"fmt "), 16, float_mono];
    let format = [RATE as u32, 4 * RATE as u32, four_bytes, tag(b"data"), size];
    let parts: [&[u8]; 3] =
        [bytemuck::cast_slice(&riff), bytemuck::cast_slice(&format), bytemuck::cast_slice(samples)];
    std::fs::write(path, parts.concat()).unwrap();
}

/// The F-measure of rising times, each matched at most once within `window`, leaving out those before `from`.
pub fn f_measure(truth: &[f64], found: &[f64], window: f64, from: f64) -> f64 {
    let [truth, found] = [truth, found].map(|times| &times[times.partition_point(|time| *time < from)..]);
    let (mut expected, mut got, mut hits) = (0, 0, 0);
    while expected < truth.len() && got < found.len() {
        let late = found[got] - truth[expected];
        hits += usize::from(late.abs() <= window);
        expected += usize::from(late >= -window);
        got += usize::from(late <= window);
    }
    2.0 * hits as f64 / (truth.len() + found.len()) as f64
}
