//! MIDI's bytes, in and out.

use wmidi::MidiMessage;

use super::clock::Signal;
use crate::control::{Source, mapper::Heard};

#[derive(Debug, PartialEq)]
pub enum Message {
    /// With its value from 0 to 1.
    Control(Source, Option<f64>),
    Clock(Signal),
}

/// Allocates nothing, since JACK calls it on its real-time thread.
pub fn decode(bytes: &[u8]) -> Option<Message> {
    let control = |source, value: u8| Message::Control(source, Some(f64::from(value) / 127.0));
    Some(match MidiMessage::try_from(bytes).ok()? {
        MidiMessage::NoteOn(channel, note, velocity) => {
            control(Source::Note { channel: channel.number(), number: note.into() }, velocity.into())
        }
        MidiMessage::NoteOff(channel, note, _) => {
            control(Source::Note { channel: channel.number(), number: note.into() }, 0)
        }
        MidiMessage::ControlChange(channel, function, value) => {
            control(Source::Cc { channel: channel.number(), number: function.into() }, value.into())
        }
        MidiMessage::PitchBendChange(channel, bend) => Message::Control(
            Source::Bend { channel: channel.number() },
            Some(f64::from(u16::from(bend)) / 16383.0),
        ),
        MidiMessage::ProgramChange(channel, number) => {
            Message::Control(Source::Program { channel: channel.number(), number: Some(number.into()) }, None)
        }
        MidiMessage::TimingClock => Message::Clock(Signal::Tick),
        MidiMessage::Start => Message::Clock(Signal::Start),
        MidiMessage::Continue => Message::Clock(Signal::Continue),
        MidiMessage::Stop => Message::Clock(Signal::Stop),
        MidiMessage::SongPositionPointer(sixteenths) => Message::Clock(Signal::Position(sixteenths.into())),
        _ => return None,
    })
}

/// The messages that set a lamp or a motor fader to `value`.
pub fn encode(source: &Source, value: f64) -> Vec<[u8; 3]> {
    let (short, long) = ((value * 127.0).round() as u8, (value * 16383.0).round() as u16);
    let (coarse, fine) = ((long >> 7) as u8, (long & 127) as u8);
    let message = |kind: u8, channel: u8, first, second| [kind | (channel - 1), first, second];
    match *source {
        Source::Note { channel, number } => vec![message(0x90, channel, number, short)],
        Source::Cc { channel, number } => vec![message(0xb0, channel, number, short)],
        Source::Cc14 { channel, number } => {
            vec![message(0xb0, channel, number, coarse), message(0xb0, channel, number + Source::FINE, fine)]
        }
        Source::Bend { channel } => vec![message(0xe0, channel, fine, coarse)],
        Source::Program { .. } | Source::Osc { .. } => Vec::new(),
    }
}

pub fn describe(Heard { device, source, value }: &Heard) -> String {
    let top = if matches!(source, Source::Bend { .. }) { 16383.0 } else { 127.0 };
    let value = value.map(|value| format!(": {:.0}", value * top)).unwrap_or_default();
    format!("{device}: {source}{value}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::control::seeded(5000))]

        #[test]
        fn any_bytes_are_ignored_or_come_back_the_same(bytes in prop::collection::vec(any::<u8>(), 0..5)) {
            if let Some(Message::Control(source, Some(value))) = decode(&bytes) {
                let is_note_off = bytes[0] & 0xf0 == 0x80;
                let expected = if is_note_off { [bytes[0] | 0x10, bytes[1], 0] } else { [bytes[0], bytes[1], bytes[2]] };
                prop_assert_eq!(encode(&source, value), [expected]);
            }
        }
    }
}
