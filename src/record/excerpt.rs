//! The sound of an offline job, decoded as the analysis decodes it so that both keep the same time.

use std::path::PathBuf;

use anyhow::Result;

use crate::sound::{self, Frame, Track};

#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub path: PathBuf,
    /// Seconds into the file at frame 0. Before the file's start and after its end there is silence.
    pub start: f64,
}

impl Excerpt {
    /// The sound from `seconds` after frame 0.
    pub(super) fn samples(&self, seconds: f64) -> Result<Samples> {
        let first = ((self.start + seconds) * f64::from(sound::RATE)).round();
        let packets = Box::new(Track::open(&self.path)?.frames()?.fuse());
        Ok(Samples { packets, decoded: Vec::new(), silence: -first as usize, skip: first as usize })
    }
}

pub(super) struct Samples {
    packets: Box<dyn Iterator<Item = Result<Vec<Frame>>> + Send>,
    decoded: Vec<Frame>,
    /// Samples still to give before the file's first.
    silence: usize,
    /// Samples of the file still to pass over.
    skip: usize,
}

impl Samples {
    pub fn next(&mut self, count: usize) -> Result<Vec<Frame>> {
        let silent = self.silence.min(count);
        self.silence -= silent;
        while self.decoded.len() < count {
            let Some(packet) = self.packets.next().transpose()? else { break };
            let skipped = self.skip.min(packet.len());
            self.skip -= skipped;
            self.decoded.extend(&packet[skipped..]);
        }
        let mut samples = vec![[0.0; 2]; silent];
        samples.extend(self.decoded.drain(..self.decoded.len().min(count - silent)));
        samples.resize(count, [0.0; 2]);
        Ok(samples)
    }
}
