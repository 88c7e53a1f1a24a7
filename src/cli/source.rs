//! The options that the live command, `render` and `bench` share, and the show that they make.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::home::Home;
use crate::{
    file::json::Loaded,
    journal,
    library::source,
    media::Medium,
    notice::{Notice, suggestion},
    param::{Size, position_by_name},
    show::{Address, Command, Deck, Desk, Edit, Happening, Input, Show, review},
    time::FPS_RANGE,
};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The canvas, such as 1280x720 [default: 1920x1080]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Frames a second [default: 60]
    #[arg(long, value_name = "N", value_parser = parse_fps)]
    pub fps: Option<f64>,
    /// Set a value, such as grain.intensity=0.3; for a plugin file, the parameter alone
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parse_pair)]
    pub values: Vec<(String, String)>,
    /// Show an image or a video on an image input
    #[arg(long = "image", value_name = "NAME=FILE", value_parser = parse_pair)]
    pub images: Vec<(String, String)>,
    /// Follow a sound file: WAV, FLAC, MP3, Ogg or AAC
    #[arg(long, value_name = "FILE")]
    pub audio: Option<PathBuf>,
    /// Let flashes through that may trigger seizures
    #[arg(long)]
    pub no_flash_limit: bool,
}

/// A source with the options applied.
pub struct Opened {
    pub show: Show,
    /// Events that `--set` fires on the first frame.
    pub events: Vec<Command>,
    pub notices: Vec<Notice>,
}

impl Options {
    pub fn open(&self, source: &Path, home: &Home) -> Result<Opened> {
        ensure!(
            !journal::is_journal(source),
            "{} is a journal; play it with `virga render`, or from Past sets in the window",
            source.display()
        );
        let Loaded { content, notices } = source::open(source, &home.folders, &home.library)?;
        let mut opened = self.apply(content.into_show(&home.library)?, home)?;
        opened.notices.splice(..0, notices);
        Ok(opened)
    }

    /// What the options set counts as part of the source, not as an unsaved edit.
    pub fn apply(&self, show: Show, home: &Home) -> Result<Opened> {
        let looks = show.looks_on_air();
        let plugins = Arc::new(source::plugins_of(looks.map(|look| &**look), &home.library));
        let mut notices = review(&show.air.name, &show.air.look, &plugins);
        let (was_edited, set_edited) = (show.air.is_edited(), show.set_edited);
        let mut desk = Desk {
            show: Show { canvas: self.size.unwrap_or(show.canvas), ..show },
            plugins,
            ..Desk::default()
        };
        let mut events = Vec::new();
        for (name, text) in &self.values {
            let address = find_control(&desk, name).with_context(|| format!("--set {name}"))?;
            let param = desk.control(&address).with_context(|| format!("--set {name}"))?.param;
            let value = param.parse(text).map_err(|cause| anyhow!("--set {name}: {cause}"))?;
            notices.extend(param.clamping(value).map(|text| Notice::warning(format!("--set: {text}"))));
            let command = Command::Set(address, value);
            if let Some(Happening::Fired(_)) = desk.apply(command.clone())? {
                events.push(command);
            }
        }
        for (name, file) in &self.images {
            let file = std::path::absolute(file)
                .ok()
                .filter(|file| file.is_file())
                .with_context(|| format!("--image {name}: there is no file {file}"))?;
            let Address { deck, node, param } =
                find_image(&desk, name).with_context(|| format!("--image {name}"))?;
            let image = Some(Input::Medium(Medium::File(file)));
            desk.apply(Command::Edit(deck, Edit::SetImage { stage: node, input: param.to_string(), image }))?;
        }
        let mut show = Show { set_edited, ..desk.show };
        if !was_edited {
            show.air.saved = show.air.look.clone();
        }
        Ok(Opened { show, events, notices })
    }
}

fn find_control(desk: &Desk, name: &str) -> Result<Address> {
    if let Some(Err(cause)) = desk.plugins.values().find(|plugin| plugin.is_err()) {
        return find(desk, desk.addresses(), name, "parameter").map_err(|_| anyhow!("{cause}"));
    }
    find(desk, desk.addresses(), name, "parameter")
}

fn find_image(desk: &Desk, name: &str) -> Result<Address> {
    let inputs = desk.show.air.look.stages().flat_map(|stage| {
        let images = desk.program(stage).into_iter().flat_map(|program| &program.images);
        images.map(|image| Address::new(Deck::Air, stage.id.clone(), image.name.as_str()))
    });
    find(desk, inputs.collect(), name, "image input")
}

/// A name is `stage.name` or, where the look has a single stage, the name alone.
fn find(desk: &Desk, mut addresses: Vec<Address>, name: &str, kind: &str) -> Result<Address> {
    let stages: Vec<_> = desk.show.air.look.stages().collect();
    let spell = |address: &Address| match stages[..] {
        [only] if only.id == address.node && !name.contains('.') => address.param.to_string(),
        _ => address.to_string(),
    };
    let names: Vec<_> = addresses.iter().map(spell).collect();
    if let Some(index) = position_by_name(&names, name, String::as_str) {
        return Ok(addresses.swap_remove(index));
    }
    let with_stage =
        names.iter().find(|known| known.ends_with(&format!(".{name}")) && !known.starts_with(Address::HOST));
    bail!(
        "there is no such {kind}{}",
        suggestion(with_stage.map_or(name, |known| known), names.iter().map(String::as_str))
    )
}

fn parse_pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it needs a name, then =, then a value")?;
    Ok((name.trim().into(), value.into()))
}

/// Takes a ratio too, such as 30000/1001.
pub fn parse_fps(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let fps = frames
        .trim()
        .parse::<f64>()
        .ok()
        .zip(seconds.trim().parse::<f64>().ok())
        .map(|(frames, seconds)| frames / seconds);
    fps.filter(|fps| FPS_RANGE.contains(fps))
        .ok_or_else(|| format!("a frame rate is a number from {} to {}", FPS_RANGE.start(), FPS_RANGE.end()))
}

/// For `--start` and `--duration`.
pub fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    // Ten years: past that, a frame's time loses the precision that smooth motion needs.
    text.trim()
        .parse()
        .ok()
        .filter(|seconds| (0.0..=3.2e8).contains(seconds))
        .ok_or("it takes seconds, from 0 up to ten years")
}
