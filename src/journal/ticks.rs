//! A run of ticks as bytes that deflate well: one column for each byte of a tick, as differences.

use anyhow::{Context, Result, ensure};

use super::Event;
use crate::{
    engine::Input,
    sound::{Features, SPECTRUM_BANDS, WAVEFORM_POINTS},
    time::Tick,
};

const ROW_BYTES: usize = 50 + SPECTRUM_BANDS;

/// A tick and the events before it, with plugins as their versions.
pub type Entry = (Input, Vec<Event<u64>>);

/// The number of ticks (u32), their columns, their waveforms, then JSON: the events, by the index of their
/// tick. A waveform's points resemble their neighbours and not the tick before, so they stay in rows.
pub fn encode(entries: &[Entry]) -> Result<[Vec<u8>; 3]> {
    let rows: Vec<_> = entries.iter().map(|(input, _)| row(input)).collect();
    let mut bytes = (rows.len() as u32).to_le_bytes().to_vec();
    for column in 0..ROW_BYTES {
        let mut before = 0;
        bytes.extend(
            rows.iter().map(|row| row[column].wrapping_sub(std::mem::replace(&mut before, row[column]))),
        );
    }
    let mut waveforms = Vec::new();
    for (input, _) in entries {
        let mut before = 0;
        let steps =
            input.sound.waveform.map(|point| point.wrapping_sub(std::mem::replace(&mut before, point)));
        waveforms.extend(steps.map(i8::cast_unsigned));
    }
    let events =
        entries.iter().map(|(_, events)| events).enumerate().filter(|(_, events)| !events.is_empty());
    Ok([bytes, waveforms, serde_json::to_vec(&events.collect::<Vec<_>>())?])
}

pub fn decode(bytes: &[u8]) -> Result<Vec<Entry>> {
    let (count, mut events) = bytes.split_first_chunk().context("a run of ticks is empty")?;
    let count = u32::from_le_bytes(*count) as usize;
    let mut take =
        |each: usize| events.split_off(..count.saturating_mul(each)).context("a run of ticks is short");
    let (columns, waveforms) = (take(ROW_BYTES)?, take(WAVEFORM_POINTS)?);
    let mut row = [0u8; ROW_BYTES];
    let mut entries = Vec::with_capacity(count);
    for (index, steps) in waveforms.chunks(WAVEFORM_POINTS).enumerate() {
        row.iter_mut()
            .enumerate()
            .for_each(|(column, byte)| *byte = byte.wrapping_add(columns[column * count + index]));
        let mut input = input(&mut &row[..]).context("a tick is short")?;
        let mut point = 0i8;
        input.sound.waveform = std::array::from_fn(|at| {
            point = point.wrapping_add(steps[at].cast_signed());
            point
        });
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
    let (spectrum, waveform) = (take(row)?, [0; WAVEFORM_POINTS]);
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
