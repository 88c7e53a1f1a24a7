//! Beats laid evenly over time.

/// A tempo, and the beat position that it has at one time, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub time: f64,
    pub beat: f64,
    pub bpm: f64,
}

impl Grid {
    pub fn beat_at(self, time: f64) -> f64 {
        self.beat + (time - self.time) * self.bpm / 60.0
    }

    pub fn shifted(self, beats: f64) -> Self {
        Self { beat: self.beat + beats, ..self }
    }

    /// The same grid counted `multiple` times as fast.
    pub fn scaled(self, multiple: f64) -> Self {
        Self { time: self.time, beat: self.beat * multiple, bpm: self.bpm * multiple }
    }

    /// Renumbered by whole `units` of beats, so that at `time` it stands nearest to `beat`.
    pub fn nearest(self, beat: f64, time: f64, unit: f64) -> Self {
        self.shifted(((beat - self.beat_at(time)) / unit).round() * unit)
    }
}
