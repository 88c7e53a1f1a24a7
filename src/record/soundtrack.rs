//! Keeps live sound beside the picture, though the sound card's clock is not the computer's.
//!
//! Slow drift is taken up by resampling, a dropout becomes silence, and an overlap is cut.

use std::time::Instant;

use anyhow::Result;
use crossbeam_channel::Receiver;
use rubato::{Adjustable, Async, FixedAsync, PolynomialDegree, Resampler};

use crate::{
    sound::{Block, Frame},
    time::seconds_between,
};

/// Sound that has not come this many seconds after its time is taken for a dropout.
pub const PATIENCE: f64 = 0.75;

/// Sound further than this from its place is moved there at once. Less than a frame at 60 fps.
const JUMP_SECONDS: f64 = 0.012;
/// Jitter in the timestamps is averaged over this long, so that it does not bend the pitch.
const SMOOTHING_SECONDS: f64 = 0.5;
/// An error is worked off over about this long.
const CORRECTION_SECONDS: f64 = 4.0;
/// 3.5 cents.
const MOST_STRETCH: f64 = 0.002;
const CHUNKS_A_SECOND: usize = 200;
/// A timestamp further ahead than this is a mistake, not a dropout that silence has yet to cover.
const LONGEST_LEAP_SECONDS: f64 = 60.0;

pub struct Soundtrack {
    rate: f64,
    resampler: Async<f32>,
    heard: Vec<Frame>,
    ready: Vec<Frame>,
    taken: u64,
    /// The smoothed number of samples by which the sound is early. Unknown after a silence.
    error: Option<f64>,
}

impl Soundtrack {
    pub fn new(rate: u32) -> Result<Self> {
        let chunk = rate as usize / CHUNKS_A_SECOND;
        let resampler = Async::new_poly(1.0, 1.01, PolynomialDegree::Septic, chunk, 2, FixedAsync::Input)?;
        Ok(Self { rate: rate.into(), resampler, heard: Vec::new(), ready: Vec::new(), taken: 0, error: None })
    }

    /// Takes what a tap holds into a track that starts at `zero`. What is missing before `complete` seconds
    /// becomes silence.
    pub fn hear(&mut self, tap: &Receiver<Block>, zero: Instant, complete: f64) -> Result<()> {
        tap.try_iter().try_for_each(|block| self.push(seconds_between(zero, block.heard), &block.frames))?;
        self.silence_until(complete)
    }

    /// Adds sound whose first sample belongs at `seconds` on the picture's clock.
    fn push(&mut self, seconds: f64, mut samples: &[Frame]) -> Result<()> {
        let early = seconds * self.rate - self.position() as f64;
        match self.error {
            Some(error) if early.abs() < JUMP_SECONDS * self.rate => {
                let weight = (samples.len() as f64 / self.rate / SMOOTHING_SECONDS).min(1.0);
                let error = error + (early - error) * weight;
                let stretch = (error / self.rate / CORRECTION_SECONDS).clamp(-MOST_STRETCH, MOST_STRETCH);
                self.resampler.set_resample_ratio(1.0 + stretch, true)?;
                self.error = Some(error);
            }
            _ if early > LONGEST_LEAP_SECONDS * self.rate => return Ok(()),
            _ => {
                self.heard.resize(self.heard.len() + early.max(0.0) as usize, [0.0; 2]);
                samples = samples.get((-early).max(0.0) as usize..).unwrap_or_default();
                self.error = (!samples.is_empty()).then_some(0.0);
            }
        }
        self.heard.extend(samples);
        self.resample()
    }

    /// Gives up on hearing anything that belongs before `seconds`.
    pub fn silence_until(&mut self, seconds: f64) -> Result<()> {
        let missing = (seconds * self.rate - self.position() as f64).max(0.0) as usize;
        if missing > 0 {
            self.heard.resize(self.heard.len() + missing, [0.0; 2]);
            self.error = None;
            self.resampler.set_resample_ratio(1.0, false)?;
        }
        self.resample()
    }

    /// Whatever is ready of the sound before sample number `end`.
    pub fn take(&mut self, end: u64) -> Vec<Frame> {
        let count = (end.saturating_sub(self.taken) as usize).min(self.ready.len());
        self.taken += count as u64;
        self.ready.drain(..count).collect()
    }

    /// Where in the finished track the next sample heard will land.
    fn position(&self) -> u64 {
        self.taken + (self.ready.len() + self.heard.len() + self.resampler.output_delay()) as u64
    }

    fn resample(&mut self) -> Result<()> {
        crate::sound::resample_chunks(&mut self.resampler, &mut self.heard, &mut self.ready)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    /// Low, so that half an hour takes moments. Drift is a ratio, and does not depend on it.
    const RATE: u32 = 1000;
    const BLOCK: usize = 10;

    /// Hears a click on each half minute through a card whose clock is off, and that drops out for 7.3 s and
    /// 0.05 s in every five minutes. Returns when the track has its clicks.
    fn clicks_heard(parts_per_million: f64, minutes: f64) -> Vec<f64> {
        let mut random = rand_pcg::Pcg32::seed_from_u64(3);
        let sample_seconds = 1.0 / (f64::from(RATE) * (1.0 + parts_per_million / 1e6));
        let (mut soundtrack, mut track) = (Soundtrack::new(RATE).unwrap(), Vec::new());
        let mut now = 0.0_f64;
        while now < minutes * 60.0 + 1.0 {
            let is_click = |time: f64| time > 1.0 && time % 30.0 < 0.004;
            let block =
                Vec::from_iter((0..BLOCK).map(|n| [f32::from(is_click(now + n as f64 * sample_seconds)); 2]));
            if ![40.0..47.3, 100.0..100.05].iter().any(|dropout| dropout.contains(&(now % 300.0))) {
                soundtrack.push(now + random.gen_range(-0.002..0.002), &block).unwrap();
            }
            now += BLOCK as f64 * sample_seconds;
            soundtrack.silence_until(now - 0.7).unwrap();
            track.extend(soundtrack.take((now * f64::from(RATE)) as u64));
        }
        let rises = track.windows(2).enumerate().filter(|(_, pair)| pair[0][0] < 0.5 && pair[1][0] >= 0.5);
        rises.map(|(index, _)| (index + 1) as f64 / f64::from(RATE)).collect()
    }

    #[test]
    fn clicks_keep_their_time_for_half_an_hour_at_200_ppm_and_across_dropouts() {
        for (drift, minutes) in [(200.0, 30), (-200.0, 30), (1000.0, 4)] {
            let clicks = clicks_heard(drift, minutes.into());
            assert_eq!(clicks.len(), minutes as usize * 2);
            for (click, number) in clicks.into_iter().zip(1..) {
                let error = click - 30.0 * f64::from(number);
                assert!(error.abs() < 1.0 / 60.0, "click {number} is {error} s off at {drift} ppm");
            }
        }
    }

    #[test]
    fn a_tone_from_a_drifting_card_has_no_break_in_it() {
        let (mut soundtrack, step) =
            (Soundtrack::new(48_000).unwrap(), std::f64::consts::TAU * 1000.0 / 48_000.0);
        for block in 0..400 {
            let tone =
                Vec::from_iter((0..256).map(|n| [(f64::from(block * 256 + n) * step).sin() as f32; 2]));
            soundtrack.push(f64::from(block * 256) / 48_000.0 * 1.001, &tone).unwrap();
        }
        let track = soundtrack.take(u64::MAX);
        assert!(track.len() > 100_000);
        for three in track[100..].windows(3) {
            // Any three samples of a pure tone obey this.
            let residue = three[0][0] + three[2][0] - 2.0 * step.cos() as f32 * three[1][0];
            assert!(residue.abs() < 1e-3, "{residue}");
        }
    }
}
