//! `virga analyze`: the tempo, beats and onsets that a live show would hear in a file.

use std::io::Write;
use std::path::PathBuf;

use crate::sound::Track;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A WAV, FLAC, MP3, Ogg or AAC file
    audio: PathBuf,
    /// Print the tempo and the time of every beat and onset as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let track = Track::open(&args.audio)?;
    let duration = track.duration();
    let mut summary = track.summarise()?;
    for number in summary.beats.iter_mut().chain(&mut summary.onsets).chain([&mut summary.bpm]) {
        *number = (*number * 1000.0).round() / 1000.0;
    }
    let mut out = std::io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&summary)?)?;
        return Ok(());
    }
    writeln!(out, "length  {duration:.1} s")?;
    match summary.beats.first() {
        Some(first) => {
            writeln!(out, "tempo   {:.1} BPM", summary.bpm)?;
            writeln!(out, "beats   {}, from {first:.2} s", summary.beats.len())?;
        }
        None => writeln!(out, "tempo   no steady beat")?,
    }
    writeln!(out, "onsets  {}", summary.onsets.len())?;
    Ok(())
}
