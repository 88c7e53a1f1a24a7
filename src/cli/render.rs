//! `virga render`: a source's frames to a picture, a sequence or a video, without a window.

use std::{
    ops::{ControlFlow, Range},
    path::PathBuf,
    process,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::{
    player::Player,
    source::{self, parse_seconds},
};
use crate::{
    gpu::Gpu,
    record::{Codec, Excerpt, Export, Progress, Quality, Target},
};

/// Where no terminal shows a bar, a log gets a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(5);
const MOST_FRAMES: u64 = 1_000_000_000;

static STOP: AtomicBool = AtomicBool::new(false);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A preset file, a bundled preset's name, a plugin file, a set or a journal
    source: PathBuf,
    /// a.png for the last frame, a-%04d.png for every frame, or a.mp4, a.mov or a.mkv for a video
    #[arg(short, long = "output", value_name = "OUT", allow_hyphen_values = true)]
    out: PathBuf,
    /// The time of frame 0, in seconds
    #[arg(long, value_name = "S", default_value = "0", value_parser = parse_seconds)]
    start: f64,
    /// How many frames [default: 1, or the rest of the sound or the journal]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_FRAMES))]
    frames: Option<u64>,
    /// How many seconds
    #[arg(long, value_name = "S", value_parser = parse_seconds, conflicts_with = "frames")]
    duration: Option<f64>,
    /// Begin at this frame, to split a job between machines
    #[arg(long, value_name = "N", default_value = "0", value_parser = clap::value_parser!(u64).range(..=MOST_FRAMES))]
    first_frame: u64,
    /// Make the clip's end flow into its start
    #[arg(long = "loop")]
    looped: bool,
    /// [default: h264, or png for a .png]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    codec: Option<Codec>,
    /// Of H.264 and ProRes 422
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    quality: Quality,
    /// Keep an H.264 file to this many megabytes
    #[arg(long, value_name = "MB", conflicts_with = "quality", value_parser = parse_megabytes)]
    max_size: Option<u64>,
    /// Encode on the processor even if the graphics card can
    #[arg(long)]
    no_hardware: bool,
    /// Replace files that exist
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    options: source::Options,
}

pub fn run(args: Args) -> Result<()> {
    let mut target = Target::new(&args.out, args.codec, args.overwrite)?;
    (target.quality, target.hardware) = (args.quality, !args.no_hardware);
    let gpu = Gpu::headless()?;
    let open = || args.options.player(&gpu, &args.source, args.start, false);
    let player = open()?;
    let export = Export {
        target,
        size: player.size,
        fps: player.timeline.fps,
        frames: args.range(&player)?,
        looped: args.looped,
        sound: player.sound.clone().map(|path| Excerpt { path, start: player.timeline.start }),
        max_bytes: args.max_size,
    };
    // The first signal finishes the file, and the second does not wait for that.
    ctrlc::set_handler(|| {
        if STOP.swap(true, Relaxed) {
            process::exit(crate::app::INTERRUPTED_STATUS);
        }
    })?;
    let mut opened = Some(player);
    let players = || opened.take().map_or_else(open, Ok).map(|mut player| move |frame| player.frame(frame));
    let report = export.run(&gpu, players, progress_display()?)?;
    // Printed directly, since the exit below would not wait for the log's thread.
    report.notices.iter().for_each(|notice| eprintln!("warning: {notice}"));
    if report.cancelled {
        eprintln!("Stopped early. {report}");
        process::exit(crate::app::INTERRUPTED_STATUS);
    }
    eprintln!("{report}");
    Ok(())
}

impl Args {
    fn range(&self, player: &Player) -> Result<Range<u64>> {
        let (first, fps) = (self.first_frame, player.timeline.fps);
        let length = match (self.frames, self.duration, player.seconds) {
            (Some(frames), ..) => frames,
            (_, Some(seconds), _) => {
                ensure!(seconds > 0.0, "--duration must be above 0");
                ((seconds * fps).round() as u64).max(1)
            }
            (.., Some(seconds)) => {
                // A frame that the sound only just reaches into is kept, but not one made by rounding.
                let rest = ((seconds * fps - 1e-3).ceil() as u64).checked_sub(first).filter(|rest| *rest > 0);
                rest.context("the first frame lies after the end; lower --start or --first-frame")?
            }
            _ => 1,
        };
        ensure!(length <= MOST_FRAMES, "that is {length} frames, and the limit is {MOST_FRAMES}");
        ensure!(!self.looped || length >= 3, "--loop needs at least 3 frames; give --duration or --frames");
        Ok(first..first + length)
    }
}

/// Shows progress and the time left, and breaks off once a signal has come.
fn progress_display() -> Result<impl FnMut(Progress) -> ControlFlow<()>> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let mut logged = Instant::now();
    Ok(move |Progress { done, total }| {
        bar.set_length(total);
        bar.set_position(done);
        if bar.is_hidden() && logged.elapsed() > LOG_INTERVAL {
            eprintln!("{done}/{total} frames, {} left", HumanDuration(bar.eta()));
            logged = Instant::now();
        }
        if STOP.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

fn parse_megabytes(text: &str) -> Result<u64, &'static str> {
    let megabytes =
        text.trim().parse::<f64>().ok().filter(|megabytes| *megabytes > 0.0 && megabytes.is_finite());
    megabytes.map(|megabytes| (megabytes * 1e6) as u64).ok_or("it takes megabytes, such as 25")
}
