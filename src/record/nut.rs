//! Raw frames and sound down one pipe, each with its time, in ffmpeg's NUT container.
//!
//! Bare raw video has no timestamps, so a dropped frame would speed the film up.

use std::io::{self, IoSlice, Write};

use super::{codec::Pixels, rate::Rate};
use crate::{param::Size, sound};

const MAIN: u64 = 0x4E4D_7A56_1F5F_04AD;
const STREAM: u64 = 0x4E53_1140_5BF2_F9DB;
const INFO: u64 = 0x4E49_AB68_B596_BA78;
const SYNCPOINT: u64 = 0x4E4B_E4AD_EECA_4569;
/// A key frame that spells out its stream, time and size.
const FRAME_FLAGS: u64 = 1 | 8 | 16 | 32;
/// Lifts the need for further syncpoints, each of which ffmpeg would keep in memory.
const PIPE_FLAG: u64 = 2;
const PICTURE: u64 = 0;
const SOUND: u64 = 1;

pub fn header(size: Size, pixels: Pixels, rate: Rate, with_sound: bool) -> Vec<u8> {
    let mut out = b"nut/multimedia container\0".to_vec();
    let main = Fields::default()
        .numbers(&[4, 1, 1 + u64::from(with_sound), 65536]) // version 4.1, streams, syncpoint distance
        .numbers(&[2, rate.seconds, rate.frames, 1, sound::RATE.into()]) // two time bases
        .numbers(&[FRAME_FLAGS, 6, 0, 1, 0, 0, 0, 255]) // one entry for all frame codes
        .numbers(&[0, PIPE_FLAG]);
    packet(&mut out, MAIN, main);
    let picture = stream(PICTURE, fourcc(pixels)).numbers(&[size.width.into(), size.height.into(), 1, 1, 0]);
    packet(&mut out, STREAM, picture);
    if with_sound {
        packet(&mut out, STREAM, stream(SOUND, *b"PFD\x20").numbers(&[sound::RATE.into(), 1, 2]));
    }
    // One item about the picture stream; 2 marks its value as text.
    let info = Fields::default().numbers(&[PICTURE + 1, 0, 0, 0, 1]).text(b"r_frame_rate").numbers(&[2]);
    packet(&mut out, INFO, info.text(rate.to_string().as_bytes()));
    packet(&mut out, SYNCPOINT, Fields::default().numbers(&[0, 0]));
    out
}

pub fn write_picture(pipe: &mut impl Write, frame: u64, rows: &[&[u8]]) -> io::Result<()> {
    write_frame(pipe, PICTURE, frame, rows)
}

pub fn write_sound(pipe: &mut impl Write, first_sample: u64, samples: &[[f32; 2]]) -> io::Result<()> {
    write_frame(pipe, SOUND, first_sample, &[bytemuck::cast_slice(samples)])
}

fn write_frame(pipe: &mut impl Write, stream: u64, time: u64, parts: &[&[u8]]) -> io::Result<()> {
    let size = parts.iter().map(|part| part.len() as u64).sum();
    // Frame code 0. Adding 1 marks the time as whole, not as its low bits.
    let head = Fields::default().numbers(&[0, stream, time + 1, size]).0;
    let mut slices: Vec<_> = [&head[..]].iter().chain(parts).map(|part| IoSlice::new(part)).collect();
    let mut left = &mut slices[..];
    while !left.is_empty() {
        match pipe.write_vectored(left) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(written) => IoSlice::advance_slices(&mut left, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    pipe.flush()
}

/// What every stream's header opens with. A stream's number is also its class and its time base.
fn stream(number: u64, fourcc: [u8; 4]) -> Fields {
    let longest_gap = i32::MAX as u64;
    Fields::default().numbers(&[number, number]).text(&fourcc).numbers(&[number, 0, longest_gap, 0, 0, 0])
}

fn fourcc(pixels: Pixels) -> [u8; 4] {
    match pixels {
        Pixels::Nv12 => *b"NV12",
        Pixels::Yuv422p10 => *b"Y3\x0a\x0a",
        Pixels::Yuva444p10 => *b"Y4\x00\x0a",
        Pixels::RgbOverBlack | Pixels::Rgba => *b"RGBA",
    }
}

fn packet(out: &mut Vec<u8>, startcode: u64, Fields(body): Fields) {
    out.extend(startcode.to_be_bytes());
    out.extend(Fields::default().numbers(&[body.len() as u64 + 4]).0);
    out.extend(&body);
    out.extend(checksum(&body).to_be_bytes());
}

/// CRC-32 with the high bit first and no inversions, unlike zlib's.
fn checksum(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc << 1) ^ ((crc >> 31) * 0x04C1_1DB7);
    bytes.iter().fold(0, |crc, byte| (0..8).fold(crc ^ (u32::from(*byte) << 24), shift))
}

#[derive(Default)]
struct Fields(Vec<u8>);

impl Fields {
    /// Seven bits a byte, the highest first; the top bit says that more follow.
    fn numbers(mut self, numbers: &[u64]) -> Self {
        for number in numbers {
            let last = number.checked_ilog2().unwrap_or(0) / 7;
            let byte = |group: u32| ((number >> (7 * group)) as u8 & 0x7F) | (u8::from(group > 0) << 7);
            self.0.extend((0..=last).rev().map(byte));
        }
        self
    }

    fn text(self, text: &[u8]) -> Self {
        let mut fields = self.numbers(&[text.len() as u64]);
        fields.0.extend(text);
        fields
    }
}
