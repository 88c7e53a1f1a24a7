//! The file's framing: a signature and a version, then chunks that can be passed over unread.
//!
//! A chunk is its kind (1 byte), its time in seconds (f64), its length (u32), a checksum of all
//! that and the body (u32), and the body, deflated. Numbers are little-endian.

use std::io::{self, Read, Seek, Write};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::VERSION;
use crate::file::{MIB, json};

pub const SIGNATURE: &[u8; 14] = b"virga journal\n";
const HEAD_BYTES: u64 = 17;
/// Before and after inflating. The largest body is a checkpoint with its set.
const MAX_BODY_BYTES: u64 = 256 * MIB;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Header,
    /// The text of one version of a plugin, ahead of its first use.
    Plugin,
    /// A media file as it was at its first use.
    Media,
    Checkpoint,
    /// About a second of ticks, with their events. Its time is that of the last.
    Ticks,
    Marker,
}

impl Kind {
    const ALL: [Self; 6] =
        [Self::Header, Self::Plugin, Self::Media, Self::Checkpoint, Self::Ticks, Self::Marker];
}

#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub kind: Kind,
    pub time: f64,
    offset: u64,
    length: u32,
    sum: u32,
}

pub fn write_start(out: &mut impl Write) -> io::Result<()> {
    out.write_all(&[&SIGNATURE[..], &VERSION.to_le_bytes()].concat())
}

/// The body comes in `parts`, each of which is deflated with codes that suit it.
pub fn write(out: &mut impl Write, kind: Kind, time: f64, parts: &[Vec<u8>]) -> io::Result<()> {
    let mut deflater = DeflateEncoder::new(Vec::new(), Compression::default());
    parts.iter().try_for_each(|part| deflater.write_all(part).and_then(|()| deflater.flush()))?;
    let body = deflater.finish()?;
    let (length, sum) = (body.len() as u32, checksum(kind, time, &body));
    out.write_all(
        &[&[kind as u8][..], &time.to_le_bytes(), &length.to_le_bytes(), &sum.to_le_bytes(), &body].concat(),
    )
}

/// Every chunk up to the first that is cut short or makes no sense.
pub fn index(file: &mut io::BufReader<impl Read + Seek>, file_bytes: u64) -> Result<Vec<Chunk>> {
    ensure!(take(file).ok().as_ref() == Some(SIGNATURE), "it is not a virga journal");
    let version = u32::from_le_bytes(take(file).context("it ends before its first frame")?);
    json::refuse_newer(version.into(), VERSION)?;
    let mut offset = file.stream_position()?;
    let mut next = || {
        let kind = *Kind::ALL.get(usize::from(take::<1>(file).ok()?[0]))?;
        let time = f64::from_le_bytes(take(file).ok()?);
        let [length, sum] = [take(file).ok()?, take(file).ok()?].map(u32::from_le_bytes);
        let chunk = Chunk { kind, time, offset: offset + HEAD_BYTES, length, sum };
        offset = chunk.offset + u64::from(length);
        file.seek_relative(length.into()).ok()?;
        (length > 0 && offset <= file_bytes && u64::from(length) <= MAX_BODY_BYTES && time.is_finite())
            .then_some(chunk)
    };
    Ok(std::iter::from_fn(&mut next).collect())
}

impl Chunk {
    pub fn body(&self, file: &mut (impl Read + Seek)) -> Result<Vec<u8>> {
        file.seek(io::SeekFrom::Start(self.offset))?;
        let mut deflated = vec![0; self.length as usize];
        file.read_exact(&mut deflated)?;
        ensure!(
            checksum(self.kind, self.time, &deflated) == self.sum,
            "it is damaged at byte {}",
            self.offset
        );
        let mut body = Vec::new();
        DeflateDecoder::new(&deflated[..]).take(MAX_BODY_BYTES).read_to_end(&mut body)?;
        Ok(body)
    }
}

fn checksum(kind: Kind, time: f64, body: &[u8]) -> u32 {
    xxh3_64_with_seed(body, xxh3_64(&time.to_le_bytes()) ^ kind as u64) as u32
}

fn take<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}
