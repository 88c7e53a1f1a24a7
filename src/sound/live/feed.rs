//! Carries sound out of an audio callback, and stamps it with the time at which it was heard.

use std::thread::Thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rtrb::{Consumer, Producer, RingBuffer};

use super::super::resample::Resampler;
use super::super::{Frame, RATE, seconds};
use super::Shared;
use super::hearing::Message;

const CHUNK_FRAMES: usize = 256;
const CHUNKS: usize = 512;
/// A stream that has said nothing for this long is dead, whether or not its driver admits it.
const STALL: Duration = Duration::from_millis(1500);
/// Over this long, stamps settle on the computer's clock. A card 200 ppm off leaves them 0.1 ms out.
const SETTLE_SECONDS: f64 = 0.5;
/// Stamps that stay this far from where the last block ended show a dropout, not jitter.
const LEAP_SECONDS: f64 = 0.015;
/// How long they must stay so. After a stall, a burst of callbacks is late only for a moment.
const DOUBT_SECONDS: f64 = 0.03;
/// Beyond this there is no doubt.
const PLAIN_LEAP_SECONDS: f64 = 0.25;

struct Chunk {
    /// When the first frame was at the device's socket.
    at: Instant,
    frames: [Frame; CHUNK_FRAMES],
    length: usize,
}

/// The callback's end. It neither locks nor allocates.
pub struct Inlet {
    chunks: Producer<Chunk>,
    rate: u32,
    reader: Thread,
}

pub struct Outlet {
    chunks: Consumer<Chunk>,
    rate: u32,
    resampler: Resampler,
    stamps: Stamps,
    /// Seconds of sound that are inside the resampler.
    inside: f64,
    last_sound: Instant,
}

/// The outlet belongs to the calling thread, which the inlet wakes.
pub fn feed(rate: u32) -> Result<(Inlet, Outlet)> {
    let (producer, chunks) = RingBuffer::new(CHUNKS);
    let resampler = Resampler::new(rate, RATE)?;
    Ok((
        Inlet { chunks: producer, rate, reader: std::thread::current() },
        Outlet {
            chunks,
            rate,
            resampler,
            stamps: Stamps::default(),
            inside: 0.0,
            last_sound: Instant::now(),
        },
    ))
}

impl Inlet {
    /// Passes on every frame. If the reader has fallen seconds behind, they are lost as a dropout.
    pub fn push(&mut self, mut frames: impl Iterator<Item = Frame>, mut at: Instant) {
        loop {
            let mut chunk = Chunk { at, frames: [[0.0; 2]; CHUNK_FRAMES], length: 0 };
            for (slot, frame) in chunk.frames.iter_mut().zip(&mut frames) {
                *slot = frame;
                chunk.length += 1;
            }
            if chunk.length == 0 {
                break self.reader.unpark();
            }
            at += Duration::from_secs(chunk.length as u64) / self.rate;
            let _ = self.chunks.push(chunk);
        }
    }
}

impl Outlet {
    /// Waits briefly for the callback and sends on what it gave. Returns how many frames that was.
    pub fn forward(&mut self, shared: &Shared) -> Result<usize> {
        std::thread::park_timeout(Duration::from_millis(20));
        let mut taken = 0;
        while let Ok(chunk) = self.chunks.pop() {
            let length = chunk.length as f64 / f64::from(self.rate);
            let start = self.stamps.smooth(shared.time_of(chunk.at), length) - self.inside;
            let mut frames = Vec::new();
            self.resampler.push(&chunk.frames[..chunk.length], &mut frames)?;
            self.inside += length - seconds(frames.len());
            if !frames.is_empty() {
                shared.send(Message::Sound(start, frames.into()));
            }
            taken += chunk.length;
            self.last_sound = Instant::now();
        }
        ensure!(self.last_sound.elapsed() < STALL, "it has stopped answering");
        Ok(taken)
    }
}

/// Counting frames is smooth but drifts, and a driver's stamps are true but jitter. This blends them.
#[derive(Default)]
struct Stamps {
    expected: Option<f64>,
    /// The first of the present run of stamps that are far out.
    doubt: Option<f64>,
}

impl Stamps {
    fn smooth(&mut self, measured: f64, length: f64) -> f64 {
        let expected = self.expected.unwrap_or(measured);
        let error = measured - expected;
        self.doubt = (error.abs() > LEAP_SECONDS).then(|| self.doubt.unwrap_or(measured));
        let start = match self.doubt {
            None => expected + error * (length / SETTLE_SECONDS).min(1.0),
            Some(since) if measured - since < DOUBT_SECONDS && error.abs() < PLAIN_LEAP_SECONDS => expected,
            Some(_) => measured,
        };
        self.expected = Some(start + length);
        start
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_burst_of_late_callbacks_leaves_no_gap_but_a_short_dropout_does() {
        let length = seconds(CHUNK_FRAMES);
        let mut stamps = Stamps::default();
        for chunk in 0..400 {
            let truth = f64::from(chunk) * length + if chunk >= 300 { 0.05 } else { 0.0 };
            let stalled = (1.0..1.1).contains(&truth);
            let stamp = stamps.smooth(if stalled { 1.1 } else { truth }, length);
            assert!((stamp - truth).abs() < 0.001 || (300..307).contains(&chunk), "chunk {chunk}");
        }
    }

    #[test]
    fn stamps_stay_true_for_half_an_hour_with_a_drifting_card_jitter_and_a_dropout() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let mut stamps = Stamps::default();
        let length = seconds(CHUNK_FRAMES);
        for chunk in 0..(1800.0 / length) as u32 {
            let truth = f64::from(chunk) * length * (1.0 + 200e-6) + if chunk > 100_000 { 0.7 } else { 0.0 };
            let stamp = stamps.smooth(truth + random.gen_range(-0.004..0.004), length);
            let settled = chunk % 100_000 > 400;
            assert!((stamp - truth).abs() < if settled { 0.001 } else { 0.005 }, "chunk {chunk}");
        }
    }
}
