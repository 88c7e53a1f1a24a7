//! HAP frames, unpacked only as far as their DXT blocks. The GPU does the rest, so a frame crosses the
//! pipe and waits in memory at a quarter or an eighth of its size.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use super::ffmpeg::Process;

/// Kinds of section, and of compression.
const INSTRUCTIONS: u8 = 0x01;
const COMPRESSORS: u8 = 0x02;
const SIZES: u8 = 0x03;
const OFFSETS: u8 = 0x04;
const STORED: u8 = 0x0a;
const SNAPPY: u8 = 0x0b;
const CHUNKED: u8 = 0x0c;

/// Fills `blocks` from the next frame, or returns false at the end. `packed` is scratch space.
pub fn read_frame(process: &mut Process, packed: &mut Vec<u8>, blocks: &mut [u8]) -> Result<bool> {
    let Ok((kind, length)) = header(&mut process.output) else { return Ok(false) };
    // Snappy can add a sixth to what it cannot shrink.
    ensure!(length <= blocks.len() * 2 + 4096, "a frame is damaged");
    packed.resize(length, 0);
    if !process.read_frame(packed)? {
        return Ok(false);
    }
    unpack(kind >> 4, packed, blocks).context("a frame is damaged")?;
    Ok(true)
}

fn unpack(compressor: u8, mut data: &[u8], blocks: &mut [u8]) -> Result<()> {
    let mut filled = 0;
    if compressor == CHUNKED {
        let (kind, mut instructions) = section(&mut data)?;
        ensure!(kind == INSTRUCTIONS, "its chunks are not listed");
        let [mut compressors, mut sizes, mut offsets]: [&[u8]; 3] = Default::default();
        while !instructions.is_empty() {
            match section(&mut instructions)? {
                (COMPRESSORS, table) => compressors = table,
                (SIZES, table) => sizes = table,
                (OFFSETS, table) => offsets = table,
                _ => {}
            }
        }
        let mut end = 0;
        for compressor in compressors {
            let start = if offsets.is_empty() { end } else { word(&mut offsets)? as usize };
            end = start + word(&mut sizes)? as usize;
            let chunk = data.get(start..end).context("a chunk lies outside it")?;
            filled += expand(*compressor, chunk, &mut blocks[filled..])?;
        }
    } else {
        filled = expand(compressor, data, blocks)?;
    }
    ensure!(filled == blocks.len(), "it is too short");
    Ok(())
}

/// Returns how many bytes it wrote.
fn expand(compressor: u8, chunk: &[u8], blocks: &mut [u8]) -> Result<usize> {
    match compressor {
        STORED => {
            blocks.get_mut(..chunk.len()).context("it is too long")?.copy_from_slice(chunk);
            Ok(chunk.len())
        }
        SNAPPY => Ok(snap::raw::Decoder::new().decompress(chunk, blocks)?),
        _ => bail!("its compression is unknown"),
    }
}

fn section<'a>(data: &mut &'a [u8]) -> Result<(u8, &'a [u8])> {
    let (kind, length) = header(data)?;
    Ok((kind, data.split_off(..length).context("a section lies outside it")?))
}

/// A section's kind and length.
fn header(input: &mut impl Read) -> Result<(u8, usize)> {
    let first = word(input)?;
    let length = match first & 0xff_ffff {
        0 => word(input)?,
        short => short,
    };
    Ok(((first >> 24) as u8, length as usize))
}

fn word(input: &mut impl Read) -> Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}
