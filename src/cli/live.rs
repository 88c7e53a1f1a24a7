//! `virga`: the live show.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Result, ensure};

use super::{
    home::Home,
    source::{self, Opened, parse_seconds},
};
use crate::{
    app::{self, Handover, Mode, Plan, Recording},
    file::{self, has_extension},
    library,
    live::{self, Session},
    record::{Codec, Target},
    show::{Origin, Show},
    sound::{SoundFile, Track},
};

#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Args {
    /// A preset's name or file, a set or a plugin file [default: what was playing last]
    source: Option<PathBuf>,
    #[command(flatten)]
    options: source::Options,
    /// Record from the start, to a video file or to an srt:// or rtmp:// address
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The codec of --record [default: h264]
    #[arg(long, value_name = "NAME", requires = "record")]
    codec: Option<Codec>,
    /// Replace the file of --record or --journal if it exists
    #[arg(long)]
    overwrite: bool,
    /// Quit after this many seconds
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    duration: Option<f64>,
    /// Keep the journal of this show in this file
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Run with no window
    #[arg(long, conflicts_with = "kiosk")]
    headless: bool,
    /// Show the output alone, over a whole display
    #[arg(long)]
    kiosk: bool,
    /// Listen for OSC and OSCQuery; a port alone is on this machine only
    #[arg(long, value_name = "ADDR:PORT", value_parser = parse_address)]
    osc: Option<SocketAddr>,
    /// Send changes back to this address
    #[arg(long, value_name = "ADDR:PORT", value_parser = parse_address, requires = "osc")]
    osc_feedback: Option<SocketAddr>,
    /// The MIDI and OSC map, by name or as a file
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    /// Take the beat from MIDI clock
    #[arg(long)]
    midi_clock: bool,
    /// Take the beat from Ableton Link, through Carabiner
    #[arg(long)]
    link: bool,
}

pub fn run(args: Args) -> Result<()> {
    let handover = Handover::receive()?;
    let mode = match (args.headless, args.kiosk) {
        (true, _) => Mode::Headless,
        (_, true) => Mode::Kiosk,
        _ => Mode::Controls,
    };
    ensure!(args.duration != Some(0.0), "--duration must be above 0");
    let mut options = args.opening(mode, &handover)?;
    args.steer(&mut options)?;
    if handover.is_after_crash() {
        let path = args.record.as_deref().filter(|_| handover.recording == Recording::Named);
        options.record = path.map(|path| args.sequel(path)).transpose()?;
    } else {
        options.record =
            args.record.as_ref().map(|path| Target::new(path, args.codec, args.overwrite)).transpose()?;
        options
            .record
            .iter()
            .try_for_each(|target| target.clone().with_settings(&options.settings.record).check())?;
        options.journal = args.journal.as_deref().map(|path| args.free_journal(path)).transpose()?;
    }
    app::play(Plan { mode, options, handover, needs_osc: args.osc.is_some() })
}

impl Args {
    /// The show on the source, or else on what was playing last.
    fn opening(&self, mode: Mode, handover: &Handover) -> Result<live::Options> {
        let (home, given) = (Home::of_user()?, &self.options);
        // After a crash the session has it all, unless the crash came before the first frame.
        let is_fresh = handover.began.is_none();
        let asked = self.source.as_deref().filter(|_| is_fresh).map(|source| given.open(source, &home));
        let (asked, mut commands, mut notices) = match asked.transpose()? {
            Some(Opened { show, events, notices }) => (Some(show), events, notices),
            None => (None, Vec::new(), Vec::new()),
        };
        given.audio.as_deref().filter(|_| is_fresh).map(Track::open).transpose()?;
        let mut session = Session::claim(&home.folders, mode != Mode::Controls, handover.slot);
        session.after_crash = handover.is_after_crash();
        let mut show =
            session.resume(asked, &home.folders, &mut notices).map_or_else(|| first_show(&home), Ok)?;
        let has_overrides = given.size.is_some() || !given.values.is_empty() || !given.images.is_empty();
        if self.source.is_none() && is_fresh && has_overrides {
            let opened = given.apply(show, &home)?;
            (show, commands) = (opened.show, opened.events);
            notices.extend(opened.notices);
        }
        let Home { folders, mut settings, notices: about_settings, .. } = home;
        notices.extend(about_settings);
        settings.fps = given.fps.unwrap_or(settings.fps);
        settings.flash_limit &= !given.no_flash_limit;
        let played = handover.began.and_then(|began| began.elapsed().ok()).unwrap_or_default();
        let audio =
            given.audio.clone().filter(|_| !handover.left_file).map(|path| SoundFile { path, from: played });
        let duration = self.duration.map(|seconds| Duration::from_secs_f64(seconds).saturating_sub(played));
        Ok(live::Options {
            folders,
            settings,
            show,
            session,
            commands,
            notices,
            audio,
            duration,
            record: None,
            journal: None,
        })
    }

    fn steer(&self, options: &mut live::Options) -> Result<()> {
        let control = &mut options.settings.control;
        if let Some(address) = self.osc {
            (control.osc, control.osc_address) = (true, address);
        }
        if let Some(map) = &self.map {
            let is_file = has_extension(Path::new(map), &["json"]);
            control.map =
                if is_file { std::path::absolute(map)?.to_string_lossy().into() } else { map.clone() };
        }
        control.osc_feedback = self.osc_feedback.or(control.osc_feedback);
        control.midi_clock |= self.midi_clock;
        control.link |= self.link;
        options.notices.extend(control.missing_map(&options.folders));
        Ok(())
    }

    /// Where `--record` goes on after a crash: the same stream, or a dated file beside the first.
    fn sequel(&self, path: &Path) -> Result<Target> {
        let first = Target::new(path, self.codec, false)?;
        if first.is_stream() {
            return Ok(first);
        }
        let implied = if has_extension(path, &["png"]) { Codec::Png } else { Codec::default() };
        Ok(Target::fresh(path.parent().unwrap_or(path), &file::stem(path), self.codec.unwrap_or(implied)))
    }

    fn free_journal(&self, path: &Path) -> Result<PathBuf> {
        ensure!(
            self.overwrite || !path.exists(),
            "{} exists; choose another name, or add --overwrite",
            path.display()
        );
        Ok(path.into())
    }
}

/// The very first start: the demo set's first look, which stays until the user moves on.
fn first_show(home: &Home) -> Result<Show> {
    let demo = library::source::open_document(&Origin::Bundled("sets/demo".into()))?;
    let mut show = demo.content.into_show(&home.library)?;
    Arc::make_mut(&mut show.set).autopilot.on = false;
    Ok(show)
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost").unwrap_or(text).trim_start_matches(':');
    let on_this_machine = port.parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    text.parse()
        .or(on_this_machine)
        .map_err(|_| "it takes a port, or an IP address and a port, such as 127.0.0.1:9000")
}
