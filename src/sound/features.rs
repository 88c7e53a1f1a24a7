//! What the engine knows of the sound at one tick.

pub const SPECTRUM_BANDS: usize = 64;
pub const WAVEFORM_POINTS: usize = 128;
/// The spectrum's bands are spaced evenly in pitch between these, in Hz.
pub const SPECTRUM_HZ: [f64; 2] = [30.0, 16_000.0];
pub const BEATS_PER_BAR: f64 = 4.0;

/// Held in bytes, so that a journal can keep exactly what the live show saw in little room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Features {
    /// These five run from 0 to 255, after gain.
    pub level: u8,
    pub bass: u8,
    pub mid: u8,
    pub high: u8,
    pub brightness: u8,
    /// Whether an onset has come since the tick before: overall, low and high.
    pub onset: bool,
    pub low_onset: bool,
    pub high_onset: bool,
    /// The beat clock's position. Whole numbers are beats, and multiples of four are bars.
    pub beat: f64,
    pub bpm: f32,
    pub spectrum: [u8; SPECTRUM_BANDS],
    pub waveform: [i8; WAVEFORM_POINTS],
}

impl Features {
    /// Silence, with the beat clock running at its starting tempo.
    pub fn silent(time: f64) -> Self {
        const BPM: f32 = 120.0;
        Self {
            level: 0,
            bass: 0,
            mid: 0,
            high: 0,
            brightness: 0,
            onset: false,
            low_onset: false,
            high_onset: false,
            beat: time * f64::from(BPM) / 60.0,
            bpm: BPM,
            spectrum: [0; SPECTRUM_BANDS],
            waveform: [0; WAVEFORM_POINTS],
        }
    }

    /// The strength between two frequencies, from 0 to 1.
    pub fn band(&self, low_hz: f64, high_hz: f64) -> f64 {
        let index =
            |hz: f64| ((spectrum_position(hz) * SPECTRUM_BANDS as f64) as usize).min(SPECTRUM_BANDS - 1);
        let bands = &self.spectrum[index(low_hz.min(high_hz))..=index(high_hz.max(low_hz))];
        let power = bands.iter().map(|band| f64::from(*band).powi(2)).sum::<f64>() / bands.len() as f64;
        power.sqrt() / 255.0
    }
}

/// Where a frequency lies across the spectrum, from 0 to 1.
pub fn spectrum_position(hz: f64) -> f64 {
    let [low, high] = SPECTRUM_HZ;
    ((hz.max(low) / low).ln() / (high / low).ln()).min(1.0)
}

/// The frequency at a position across the spectrum.
pub fn spectrum_hz(position: f64) -> f64 {
    let [low, high] = SPECTRUM_HZ;
    low * (high / low).powf(position)
}
