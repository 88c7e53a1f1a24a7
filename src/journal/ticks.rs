//! A run of ticks as bytes that deflate well: one column for each byte of a tick, as differences.

use anyhow::{Context, Result, ensure};

use super::Event;
use crate::{
    engine::Input,
    sound::{Features, SPECTRUM_BANDS, WAVEFORM_POINTS},
    time::Tick,
};

const ROW_BYTES: usize = 50 + SPECTRUM_BANDS + WAVEFORM_POINTS;

/// A tick and the events before it, with plugins as their versions.
pub type Entry = (Input, Vec<Event<u64>>);

/// The number of ticks (u32), their columns, then JSON: the events, by the index of their tick.
pub fn encode(entries: &[Entry]) -> Result<Vec<u8>> {
    let rows: Vec<_> = entries.iter().map(|(input, _)| row(input)).collect();
    let mut bytes = (rows.len() as u32).to_le_bytes().to_vec();
    for column in 0..ROW_BYTES {
        let mut before = 0;
        bytes.extend(
            rows.iter().map(|row| row[column].wrapping_sub(std::mem::replace(&mut before, row[column]))),
        );
    }
    let events =
        entries.iter().map(|(_, events)| events).enumerate().filter(|(_, events)| !events.is_empty());
    serde_json::to_writer(&mut bytes, &events.collect::<Vec<_>>())?;
    Ok(bytes)
}

pub fn decode(bytes: &[u8]) -> Result<Vec<Entry>> {
    let (count, rest) = bytes.split_first_chunk().context("a run of ticks is empty")?;
    let count = u32::from_le_bytes(*count) as usize;
    let (columns, events) =
        rest.split_at_checked(count.saturating_mul(ROW_BYTES)).context("a run of ticks is short")?;
    let mut row = [0u8; ROW_BYTES];
    let mut entries = Vec::with_capacity(count);
    for index in 0..count {
        row.iter_mut()
            .enumerate()
            .for_each(|(column, byte)| *byte = byte.wrapping_add(columns[column * count + index]));
        let input = input(&mut &row[..]).context("a tick is short")?;
        ensure!(input.tick.time.is_finite() && input.sound.beat.is_finite(), "a tick has no time");
        entries.push((input, Vec::new()));
    }
    for (index, events) in serde_json::from_slice::<Vec<(usize, _)>>(events)? {
        entries.get_mut(index).context("an event has no tick")?.1 = events;
    }
    Ok(entries)
}

fn row(input: &Input) -> Vec<u8> {
    let Input { tick, sound, date, hold_launch } = input;
    let flags = [*hold_launch, sound.onset, sound.low_onset, sound.high_onset];
    let flags = (0..).zip(flags).map(|(bit, on)| u8::from(on) << bit).sum();
    [
        &tick.index.to_le_bytes()[..],
        &tick.time.to_le_bytes(),
        date.map(f32::to_le_bytes).as_flattened(),
        &sound.beat.to_le_bytes(),
        &sound.bpm.to_le_bytes(),
        &[flags, sound.level, sound.bass, sound.mid, sound.high, sound.brightness],
        &sound.spectrum,
        &sound.waveform.map(i8::cast_unsigned),
    ]
    .concat()
}

fn input(row: &mut &[u8]) -> Option<Input> {
    fn take<const N: usize>(row: &mut &[u8]) -> Option<[u8; N]> {
        row.split_off(..N)?.try_into().ok()
    }
    let tick = Tick { index: u64::from_le_bytes(take(row)?), time: f64::from_le_bytes(take(row)?) };
    let date = [take(row)?, take(row)?, take(row)?, take(row)?].map(f32::from_le_bytes);
    let (beat, bpm) = (f64::from_le_bytes(take(row)?), f32::from_le_bytes(take(row)?));
    let [flags, level, bass, mid, high, brightness] = take(row)?;
    let [hold_launch, onset, low_onset, high_onset] = [0, 1, 2, 3].map(|bit| flags >> bit & 1 == 1);
    let (spectrum, waveform) = (take(row)?, take(row)?.map(u8::cast_signed));
    let sound = Features {
        level,
        bass,
        mid,
        high,
        brightness,
        onset,
        low_onset,
        high_onset,
        beat,
        bpm,
        spectrum,
        waveform,
    };
    Some(Input { tick, sound, date, hold_launch })
}
