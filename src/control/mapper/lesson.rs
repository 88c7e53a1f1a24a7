//! Learning: listens for a moment, and works out what kind of thing was moved.

use std::time::{Duration, Instant};

use super::Heard;
use crate::{
    control::{Binding, Mode, Source},
    param::{Kind, Param},
    show::{Address, Host},
};

/// This many messages tell a knob from an encoder.
const ENOUGH: usize = 8;
/// A sweep whose extent matters is followed for this many.
const SWEEP: usize = 512;
const MAX_VOICES: usize = 64;
/// The silence that ends a movement.
const PAUSE: Duration = Duration::from_millis(400);
/// How long a lone message waits for a release or a second click.
const LONG_PAUSE: Duration = Duration::from_secs(1);
/// A source that had talked for this long when the lesson began was not moved for it.
const CHATTER: Duration = Duration::from_secs(2);
/// But if nothing else moves for this long, it is the one that was meant.
const FIRST_REFUSAL: Duration = Duration::from_secs(8);

pub struct Lesson {
    pub target: Address,
    pub part: usize,
    voices: Vec<Voice>,
    began: Instant,
    last: Option<Instant>,
}

/// All that one source has sent.
struct Voice {
    first: Heard,
    values: Vec<f64>,
}

impl Lesson {
    pub fn new(target: Address, part: usize, now: Instant) -> Self {
        Self { target, part, voices: Vec::new(), began: now, last: None }
    }

    /// Whether it wants a source that has talked without a break `since`.
    pub fn heeds(&self, since: Instant, now: Instant) -> bool {
        self.began - since < CHATTER || now - self.began > FIRST_REFUSAL
    }

    pub fn hear(&mut self, heard: &Heard, now: Instant) {
        let is_late_release = matches!(heard.source, Source::Note { .. }) && heard.value == Some(0.0);
        let room = self.voices.len() < MAX_VOICES;
        match self.voices.iter_mut().find(|voice| voice.is(&heard.device, &heard.source)) {
            Some(voice) if voice.values.len() < SWEEP => voice.values.extend(heard.value),
            None if room && !is_late_release => {
                self.voices.push(Voice { first: heard.clone(), values: Vec::from_iter(heard.value) });
            }
            _ => return,
        }
        self.last = Some(now);
    }

    /// The new bindings, once enough has been heard.
    pub fn verdict(&self, param: &Param, now: Instant) -> Option<Vec<Binding>> {
        let is_switch = matches!(param.kind, Kind::Toggle | Kind::Event);
        // The busiest wins: a motor fader also sends a note when touched, and a pad has two axes.
        let busiest = |a: &&Voice, b: &&Voice| {
            a.values.len().cmp(&b.values.len()).then(a.extent().total_cmp(&b.extent()))
        };
        let voice = self.voices.iter().rev().max_by(busiest)?;
        let source = self.fourteen_bit(voice).unwrap_or_else(|| voice.first.source.clone());
        let enough = match source {
            _ if voice.values.is_empty() => 0,
            Source::Note { .. } if is_switch => 1,
            // It may be a fine half whose coarse half has yet to change.
            Source::Cc { number: 32..64, .. } => SWEEP,
            Source::Osc { .. } if voice.span() != [0.0, 1.0] => SWEEP,
            _ => ENOUGH,
        };
        let pause = if voice.values.len() > 1 { PAUSE } else { LONG_PAUSE };
        if voice.values.len() < enough && now - self.last? < pause {
            return None;
        }
        let arguments = self.arguments_beside(voice);
        if param.parts() > 1 && arguments.len() > 1 {
            let parts = arguments.into_iter().zip(0..param.parts());
            return Some(
                parts
                    .map(|(voice, part)| {
                        self.binding(voice, voice.first.source.clone(), part, Mode::Absolute)
                    })
                    .collect(),
            );
        }
        let (source, mode) = match source {
            Source::Program { channel, .. } if !is_switch => {
                (Source::Program { channel, number: None }, Mode::Absolute)
            }
            Source::Cc14 { .. } | Source::Bend { .. } => (source, Mode::Absolute),
            _ => (source, self.mode(voice, &param.kind)),
        };
        Some(vec![self.binding(voice, source, self.part.min(param.parts() - 1), mode)])
    }

    fn binding(&self, voice: &Voice, source: Source, part: usize, mode: Mode) -> Binding {
        let mut binding = Binding::new(source, self.target.clone());
        (binding.device, binding.part, binding.mode) = (voice.first.device.to_string(), part, mode);
        // A touch screen's fader is wherever the finger lands, and software means what it sends.
        binding.soft_takeover = !binding.source.is_osc();
        binding.input = voice.span();
        binding
    }

    fn mode(&self, voice: &Voice, kind: &Kind) -> Mode {
        let (source, values) = (&voice.first.source, &voice.values);
        let is_switch = matches!(kind, Kind::Toggle | Kind::Event);
        let button = match kind {
            Kind::Event => Mode::Momentary,
            _ if values.is_empty() => Mode::Toggle,
            _ if matches!(self.target.host(), Some(Host::Punch(_))) => Mode::Momentary,
            Kind::Toggle | Kind::Choice(_) => Mode::Toggle,
            _ => Mode::Momentary,
        };
        let is_hard = values.iter().all(|value| *value == 0.0 || *value == 1.0);
        let springs_back = matches!(values[..], [down, 0.0, ..] if down > 0.0 && (is_hard || is_switch));
        match source {
            _ if values.is_empty() => button,
            Source::Note { .. } => button,
            Source::Cc { .. } if !is_switch && let Some(encoder) = voice.encoder() => encoder,
            Source::Osc { .. } if !is_switch && button == Mode::Momentary => Mode::Absolute,
            _ if springs_back => button,
            // A button that latches by itself has to be followed, not toggled.
            _ if is_hard && *kind == Kind::Toggle && button == Mode::Toggle => Mode::Absolute,
            _ if is_hard && (is_switch || !source.is_osc() && values[0] > 0.0) => Mode::Momentary,
            _ => Mode::Absolute,
        }
    }

    fn fourteen_bit(&self, voice: &Voice) -> Option<Source> {
        let Source::Cc { channel, number: number @ 0..64 } = voice.first.source else { return None };
        let other_half = Source::Cc { channel, number: number ^ Source::FINE };
        let paired = self.voices.iter().any(|other| other.is(&voice.first.device, &other_half));
        paired.then_some(Source::Cc14 { channel, number: number % Source::FINE })
    }

    /// Every argument of the same OSC message.
    fn arguments_beside(&self, voice: &Voice) -> Vec<&Voice> {
        let Source::Osc { address: own, .. } = &voice.first.source else { return Vec::new() };
        let beside =
            |voice: &&Voice| matches!(&voice.first.source, Source::Osc { address, .. } if address == own);
        self.voices.iter().filter(beside).collect()
    }
}

impl Voice {
    fn is(&self, device: &str, source: &Source) -> bool {
        &*self.first.device == device && self.first.source == *source
    }

    fn bounds(&self) -> [f64; 2] {
        self.values.iter().fold([f64::MAX, f64::MIN], |[low, high], value| [value.min(low), value.max(high)])
    }

    fn extent(&self) -> f64 {
        let [low, high] = self.bounds();
        high - low
    }

    /// From 0 to 1, or wider if the values were.
    fn span(&self) -> [f64; 2] {
        let [low, high] = self.bounds().map(|end| end.clamp(f32::MIN.into(), f32::MAX.into()));
        [low.min(0.0), high.max(1.0)]
    }

    /// A knob never sends one value twice running. An encoder does, and keeps to a few values.
    fn encoder(&self) -> Option<Mode> {
        let repeats = self.values.windows(2).any(|pair| pair[0] == pair[1]);
        let all = |fits: fn(u8) -> bool| {
            repeats && self.values.iter().all(|value| fits((value * 127.0).round() as u8))
        };
        match () {
            _ if all(|value| matches!(value, 49..=63 | 65..=79)) => Some(Mode::OffsetEncoder),
            _ if all(|value| matches!(value, 1..=15 | 65..=79 | 113..=127)) => Some(Mode::Encoder),
            _ => None,
        }
    }
}
