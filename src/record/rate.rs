//! A frame rate as the exact fraction that a video file holds.

use std::fmt;

use crate::sound;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub frames: u64,
    pub seconds: u64,
}

impl Rate {
    /// To a thousandth, except that 23.976, 29.97 and 59.94 mean television's rates.
    pub fn new(fps: f64) -> Self {
        let television = (fps * 1.001).round();
        let is_television = television >= 24.0 && (television / 1.001 - fps).abs() < 0.005;
        let (frames, seconds) = if is_television {
            (television as u64 * 1000, 1001)
        } else {
            ((fps * 1000.0).round() as u64, 1000)
        };
        let frames = frames.max(1);
        let common = (1..=seconds).rfind(|by| frames % by == 0 && seconds % by == 0).unwrap_or(1);
        Self { frames: frames / common, seconds: seconds / common }
    }

    pub fn fps(self) -> f64 {
        self.frames as f64 / self.seconds as f64
    }

    /// When a frame starts, in seconds.
    pub fn time(self, frame: u64) -> f64 {
        frame as f64 / self.fps()
    }

    /// How many samples of sound come before a frame.
    pub fn samples(self, frame: u64) -> u64 {
        frame * self.seconds * u64::from(sound::RATE) / self.frames
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.frames, self.seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_rates_become_the_fractions_that_editors_expect() {
        let cases =
            [(60.0, "60/1"), (29.97, "30000/1001"), (23.976, "24000/1001"), (12.5, "25/2"), (1.0, "1/1")];
        for (fps, fraction) in cases {
            assert_eq!(Rate::new(fps).to_string(), fraction);
        }
    }
}
