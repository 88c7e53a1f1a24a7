//! A sound file heard offline, through the same analyser and beat clock as a live input.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::analysis::{Analyser, HOP, Onsets};
use super::decode::Decoder;
use super::{BeatClock, Features, Frame, seconds};

/// After this long past the end, every feature has fallen to nothing and only the clock moves.
const RING_OUT_SECONDS: f64 = 5.0;

pub struct Track {
    decoder: Decoder,
    /// Decoded and not yet analysed: at most a packet.
    frames: Vec<Frame>,
    analyser: Analyser,
    clock: BeatClock,
    /// The time last asked for, and the onsets that had come by then.
    told: Option<(f64, Onsets)>,
}

/// What a whole track does to the beat clock and the onset detector. Times are in seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    /// The clock's median tempo while the tracker heard a beat, or 0 if it never did.
    pub bpm: f64,
    /// From when the tracker first heard a beat.
    pub beats: Vec<f64>,
    pub onsets: Vec<f64>,
}

impl Track {
    pub fn open(path: &Path) -> Result<Self> {
        let decoder = Decoder::open(path)?;
        Ok(Self {
            decoder,
            frames: Vec::new(),
            analyser: Analyser::new(),
            clock: BeatClock::default(),
            told: None,
        })
    }

    pub fn with_gain(mut self, gain: super::Gain) -> Self {
        self.analyser.set_gain(gain);
        self
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.decoder.duration()
    }

    /// The sound from its start, a packet at a time, at [`RATE`](super::RATE).
    pub fn frames(&self) -> Result<impl Iterator<Item = Result<Vec<Frame>>> + Send + use<>> {
        self.decoder.rewound()
    }

    /// What a listener would know `time` seconds into the track. Times must not fall. The first
    /// call hears all that comes before it, so a render may start anywhere.
    pub fn features_at(&mut self, time: f64) -> Result<Features> {
        let onsets = match self.told {
            Some((before, _)) if before > time => return Ok(self.features(time, self.analyser.onsets())),
            Some((_, onsets)) => onsets,
            None => {
                // Only the onsets of the last moment belong to the first frame.
                self.hear_until(time - 1.0 / 60.0)?;
                self.analyser.onsets()
            }
        };
        self.hear_until(time)?;
        self.told = Some((time, self.analyser.onsets()));
        Ok(self.features(time, onsets))
    }

    /// Hears the rest of the track.
    pub fn summarise(mut self) -> Result<Summary> {
        let mut summary = Summary::default();
        let mut tempos = Vec::new();
        // A last hop padded with silence would sound like a click.
        while self.analyser.time() + seconds(HOP) <= self.duration() {
            let (start, onsets) = (self.analyser.time(), self.analyser.onsets());
            let (from, to) = (self.clock.beat_at(start), self.clock.beat_at(start + seconds(HOP)));
            if to.floor() > from.floor() && (self.analyser.locked() || !summary.beats.is_empty()) {
                summary.beats.push(start + seconds(HOP) * (to.floor() - from) / (to - from));
                tempos.extend(self.analyser.locked().then(|| self.clock.bpm()));
            }
            self.hear_hop()?;
            if self.analyser.onsets().overall != onsets.overall {
                summary.onsets.push(self.analyser.time());
            }
        }
        tempos.sort_by(f64::total_cmp);
        summary.bpm = tempos.get(tempos.len() / 2).copied().unwrap_or(0.0);
        Ok(summary)
    }

    fn features(&self, time: f64, told: Onsets) -> Features {
        self.analyser.reading().features(told, self.clock.beat_at(time), self.clock.bpm())
    }

    fn hear_until(&mut self, time: f64) -> Result<()> {
        let end = self.duration() + RING_OUT_SECONDS;
        while self.analyser.time() + seconds(HOP) <= time && self.analyser.time() < end {
            self.hear_hop()?;
        }
        Ok(())
    }

    fn hear_hop(&mut self) -> Result<()> {
        while self.frames.len() < HOP
            && let Some(frames) = self.decoder.next()
        {
            self.frames.extend(frames?);
        }
        self.frames.resize(self.frames.len().max(HOP), [0.0; 2]);
        if let Some(grid) = self.analyser.hear(&self.frames[..HOP]) {
            self.clock.track(grid, self.analyser.time());
        }
        self.frames.drain(..HOP);
        Ok(())
    }
}
