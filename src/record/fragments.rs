//! Finishes an MP4 or MOV file that was written in fragments.
//!
//! Fragments survive a crash and play in players, but some editors and VJ programs want one index.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    time::Duration,
};

use anyhow::{Result, ensure};

use super::{
    codec::Container,
    ffmpeg::{self, Ffmpeg},
    target::{folder_of, understudy},
};
use crate::file::ffmpeg::file_url;

/// Moving an MP4's index to its front copies the file. A copy slower than this counts as hung.
pub const SLOWEST_BYTES_A_SECOND: u64 = 2_000_000;
/// Left free on the disk, so that presets can still be saved during the copy.
const SPARE_BYTES: u64 = 64 << 20;

/// Options for a file with one index. An MP4 has it in front, so that it plays as it downloads.
pub fn plain_options(container: Container) -> &'static str {
    if container == Container::Mp4 { "-movflags +write_colr+faststart" } else { "-movflags +write_colr" }
}

/// Replaces the file by a copy with one index and at most `samples` of sound. If anything fails, it stays
/// as it was.
pub fn join(path: &Path, container: Container, samples: u64) -> Result<()> {
    let bytes = fs::metadata(path)?.len();
    ensure!(fs4::available_space(folder_of(path))? > bytes + SPARE_BYTES, "the disk has no room for a copy");
    let copy = understudy(path)?;
    // Left to itself, ffmpeg would shift the picture by the lead-in of the sound.
    let mut command = ffmpeg::command("-y -copyts -f mov -i");
    command.arg(file_url(path)).args(["-map", "0", "-c", "copy", "-f", container.muxer()]);
    // Fragments forget that the last packet of AAC is partly padding, which would outlast the picture.
    command.args(["-bsf:a", &format!("setts=duration='clip({samples}-PTS,1,DURATION)'")]);
    command.args(plain_options(container).split(' ')).arg(file_url(copy.path()));
    Ffmpeg::run(command, Duration::from_secs(30 + bytes / SLOWEST_BYTES_A_SECOND))?;
    // A power cut must not find the new name with its data still in memory.
    copy.as_file().sync_all()?;
    copy.persist(path)?;
    Ok(())
}

/// Cuts off a last fragment that a crash or a full disk left half written.
pub fn trim(path: &Path) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let length = file.metadata()?.len();
    let (mut at, mut whole) = (0, 0);
    let (mut size, mut kind) = ([0; 4], [0; 4]);
    while file.read_exact(&mut size).and_then(|()| file.read_exact(&mut kind)).is_ok() {
        let size = u64::from(u32::from_be_bytes(size));
        at += size;
        if size < 8 {
            // A box of a form that ffmpeg's fragments never have: leave the file alone.
            return Ok(());
        } else if at <= length && &kind == b"mdat" {
            whole = at;
        }
        file.seek(SeekFrom::Start(at))?;
    }
    file.set_len(whole)
}
