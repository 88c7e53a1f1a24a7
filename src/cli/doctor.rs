//! `virga doctor`: what this machine can do and how to mend what it cannot, and with a set, the
//! check before doors open.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};

use super::{bench, home::Home, source::parse_fps};
use crate::{
    control,
    engine::Offline,
    gpu::Gpu,
    library::source,
    live::Session,
    media::Medium,
    notice::{Level, Notice},
    param::Size,
    record, render,
    show::{Cell, Set, Show},
    sound,
    time::Timeline,
};

const GB: f64 = 1e9;
/// Less than this is too little for a night's journal and saves.
const LEAST_ROOM: f64 = 0.5 * GB;
/// Grain at 1080p fills this in about an hour.
const RECORDING_ROOM: f64 = 50.0 * GB;
const WARM_FRAMES: u64 = 2;
const TIMED_FRAMES: u64 = 9;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A set or a preset to check as well
    set: Option<PathBuf>,
    /// The canvas to time its looks at [default: that of the last show, or 1920x1080]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// The display's rate [default: the rate in settings]
    #[arg(long, value_name = "N", value_parser = parse_fps)]
    fps: Option<f64>,
}

/// Prints findings as they come, and counts those that would spoil a show.
#[derive(Default)]
struct Report {
    faults: usize,
}

impl Report {
    fn say(&mut self, topic: &str, level: Level, text: impl Display) {
        let mark = match level {
            Level::Info => "ok",
            Level::Warning => "note",
            Level::Error => "FAIL",
        };
        self.faults += usize::from(level == Level::Error);
        println!("{mark:<5} {topic:<9} {text:#}");
    }

    fn notices(&mut self, topic: &str, notices: &[Notice]) {
        notices.iter().for_each(|notice| self.say(topic, notice.level, notice));
    }

    /// `otherwise` is how much a failure matters.
    fn outcome(&mut self, topic: &str, outcome: Result<String>, otherwise: Level) {
        match outcome {
            Ok(text) => self.say(topic, Level::Info, text),
            Err(error) => self.say(topic, otherwise, error),
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let (home, mut report) = (Home::of_user()?, Report::default());
    let gpu = Gpu::headless().map_err(|error| report.say("GPU", Level::Error, error)).ok();
    if let Some(gpu) = &gpu {
        let (info, side) = (&gpu.adapter, gpu.largest_side());
        report.say(
            "GPU",
            Level::Info,
            format!("{} through {:?}, canvases up to {side} pixels a side", info.name, info.backend),
        );
        if gpu.is_software() {
            report.say(
                "GPU",
                Level::Warning,
                "this draws on the processor, which is slow; install your graphics card's driver",
            );
        }
    }
    report.outcome(
        "display",
        crate::app::check_display().map(|()| "windows can be opened".into()),
        Level::Warning,
    );
    check_ffmpeg(&mut report);
    check_devices(&home, &mut report);
    report.notices("settings", &home.notices);
    for folder in home.settings.plugin_folders.iter().filter(|folder| !folder.is_dir()) {
        report.say("plugins", Level::Warning, format!("the plugin folder {} is missing", folder.display()));
    }
    report.say(
        "plugins",
        Level::Info,
        format!("{} found; yours go in {}", home.library.catalogue().len(), home.folders.plugins().display()),
    );
    report.outcome("disk", room(&home.folders.data, "presets and journals", LEAST_ROOM), Level::Error);
    report.outcome(
        "disk",
        room(&home.settings.record.folder(&home.folders), "recordings", RECORDING_ROOM),
        Level::Warning,
    );
    if let Some(set) = &args.set {
        check_set(set, &args, &home, gpu.as_ref(), &mut report)?;
    }
    ensure!(report.faults == 0, "{} of the checks failed", report.faults);
    Ok(())
}

fn check_ffmpeg(report: &mut Report) {
    let survey = match record::survey() {
        Ok(survey) => survey,
        Err(error) => return report.say("ffmpeg", Level::Warning, error),
    };
    let working: Vec<_> =
        survey.codecs.iter().filter(|(_, trial)| trial.is_ok()).map(|(codec, _)| codec.label()).collect();
    let hardware = survey
        .hardware
        .map_or("no hardware encoder".into(), |encoder| format!("H.264 on the card by {encoder}"));
    report.say("ffmpeg", Level::Info, format!("{}: {}; {hardware}", survey.version, working.join(", ")));
    for (codec, trial) in &survey.codecs {
        if let Err(cause) = trial {
            report.say("ffmpeg", Level::Warning, format!("{} does not work: {cause}", codec.label()));
        }
    }
}

/// A device is a fault only if the settings or the map count on it.
fn check_devices(home: &Home, report: &mut Report) {
    let inputs = sound::input_devices();
    let names: Vec<_> = inputs.iter().map(|device| device.name.as_str()).collect();
    let chosen = home.settings.sound.device.as_ref().filter(|_| home.settings.sound.enabled);
    match chosen.filter(|id| !inputs.iter().any(|device| device.answers_to(id))) {
        Some(id) => report.say(
            "sound",
            Level::Error,
            format!("the chosen input, {id}, is missing; plug it in or choose another"),
        ),
        None if names.is_empty() => {
            report.say("sound", Level::Warning, "there is no input; plug one in, or use --audio FILE")
        }
        None => report.say("sound", Level::Info, names.join(", ")),
    }

    let present = control::midi_inputs().map_err(|error| report.say("MIDI", Level::Warning, error));
    match present.as_deref() {
        Ok([]) => report.say("MIDI", Level::Info, "no device is plugged in"),
        Ok(names) => report.say("MIDI", Level::Info, names.join(", ")),
        Err(()) => {}
    }
    let path = home.settings.control.map_path(&home.folders);
    match path.exists().then(|| control::Map::read(&path)) {
        Some(Ok(map)) => {
            report.notices("MIDI", &map.notices);
            for device in map
                .content
                .devices()
                .into_iter()
                .filter(|device| !present.iter().flatten().any(|name| name.eq_ignore_ascii_case(device)))
            {
                report.say(
                    "MIDI",
                    Level::Error,
                    format!("the map plays from {device}, which is not plugged in"),
                );
            }
        }
        Some(Err(error)) => report.say("MIDI", Level::Error, error),
        None => report.notices("MIDI", home.settings.control.missing_map(&home.folders).as_slice()),
    }
}

fn room(folder: &Path, purpose: &str, least: f64) -> Result<String> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    let free = fs4::available_space(existing)? as f64;
    let found = format!("{:.1} GB free for {purpose} in {}", free / GB, folder.display());
    ensure!(free >= least, "only {found}; make room for {} GB", least / GB);
    Ok(found)
}

fn check_set(path: &Path, args: &Args, home: &Home, gpu: Option<&Gpu>, report: &mut Report) -> Result<()> {
    let (name, set, mut notices) = home.open_set(path)?;
    notices.extend(source::check_set(&name, &set, &home.library));
    for (look, medium) in set.looks().flat_map(|(name, look)| look.media().map(move |medium| (name, medium)))
    {
        if medium.needs_permission() && !home.settings.allowed.contains(medium) {
            notices.push(Notice::warning(format!(
                "{look}: {medium} stays closed until you allow it in the window"
            )));
        }
    }
    report.notices("set", &notices);
    if notices.iter().all(|notice| notice.level != Level::Error) {
        report.say("set", Level::Info, format!("{name}: every plugin compiles and all media is there"));
    }
    let fps = args.fps.unwrap_or(home.settings.fps);
    let size = args.size.or_else(|| Session::last_canvas(&home.folders)).unwrap_or(Size::FULL_HD);
    let mut fitting = Vec::new();
    for (gpu, cell) in gpu.into_iter().flat_map(|gpu| set.cells().map(move |cell| (gpu, cell))) {
        let timed = frame_ms(gpu, &set, cell, size, fps, home).and_then(|ms| {
            let found =
                format!("{ms:.1} ms a frame at {}, of the {:.1} ms that {fps} fps allows", size, 1e3 / fps);
            ensure!(ms <= 1e3 / fps, "{found}; lighten it, or lower the canvas size");
            fitting.push((ms, &cell.name));
            Ok(format!("{}: {found}", cell.name))
        });
        report.outcome("look", timed.map_err(|error| error.context(cell.name.clone())), Level::Error);
    }
    fitting.sort_by(|a, b| b.0.total_cmp(&a.0));
    if let [(heaviest, one), (next, other), ..] = fitting[..]
        && heaviest + next > 1e3 / fps
        && set.seconds > 0.0
    {
        let both = heaviest + next;
        let text = format!(
            "a transition between {one} and {other} draws both, about {both:.1} ms a frame, and will run late"
        );
        report.say("look", Level::Warning, text);
    }
    Ok(())
}

/// The median, with the set's overlays and master chain over the look.
fn frame_ms(gpu: &Gpu, set: &Set, cell: &Cell, canvas: Size, fps: f64, home: &Home) -> Result<f64> {
    let set = Arc::new(Set { pages: Arc::default(), ..set.clone() });
    let show = Show { canvas, air: cell.cue(), set, ..Show::default() };
    let options = render::Options { plain: false, flash_limit: home.settings.flash_limit, live: false };
    let mut offline =
        Offline::new(gpu.clone(), show, home.library.clone(), options, Timeline { start: 0.0, fps }, None)?;
    offline.engine.leaves_empty = Box::new(Medium::needs_permission);
    let mut draw = |frame| offline.frame(frame).map(drop);
    bench::time(gpu, 0..WARM_FRAMES, &mut draw)?;
    Ok(bench::time(gpu, WARM_FRAMES..WARM_FRAMES + TIMED_FRAMES, &mut draw)?.0.at(50))
}
