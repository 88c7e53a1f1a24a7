//! The venue's settings. Each page edits the booth's copy, and virga saves what changed.

mod map;
mod projector;
mod remote;

use nannou_egui::egui::{Id, Ui};

use super::{
    Booth, Projector, Screen,
    sheet::Sheet,
    theme,
    widgets::{self, Button, Icon, button, fader, menu, text},
};
use crate::{
    param::{Curve, Range, Size},
    record::{Codec, Quality},
    show::Command,
    show::Host,
    time::FPS_RANGE,
};

const SIZES: [(&str, Size); 6] = [
    ("720p", Size::new(1280, 720)),
    ("1080p", Size::FULL_HD),
    ("4K", Size::new(3840, 2160)),
    ("4:3", Size::new(1440, 1080)),
    ("Square", Size::new(1080, 1080)),
    ("Upright", Size::new(1080, 1920)),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Page {
    Canvas,
    Projector,
    Recording,
    Library,
    Remote,
    Map,
}

pub fn show(ui: &mut Ui, booth: &mut Booth, screen: &mut dyn Screen, page: Page) {
    let pages = [
        ("Canvas", Page::Canvas),
        ("Projector", Page::Projector),
        ("Recording", Page::Recording),
        ("Library", Page::Library),
        ("MIDI, OSC, Link", Page::Remote),
        ("Map", Page::Map),
    ];
    ui.horizontal(|ui| {
        for (label, own) in pages {
            if button::tab(ui, label, own == page).clicked() {
                booth.sheet = Some(Sheet::Settings(own));
            }
        }
    });
    match page {
        Page::Canvas => canvas(ui, booth),
        Page::Projector => projector::show(ui, booth, screen),
        Page::Recording => recording(ui, booth),
        Page::Library => library(ui, booth),
        Page::Remote => remote::show(ui, booth),
        Page::Map => map::show(ui, booth),
    }
}

/// A labelled field whose text is parsed once typing has ended. A refusal is told.
fn typed<T: std::str::FromStr<Err: std::fmt::Display>>(
    ui: &mut Ui,
    booth: &mut Booth,
    [label, example]: [&str; 2],
    current: &str,
) -> Option<T> {
    let typed = ui.horizontal(|ui| {
        let (_, rect) = ui.allocate_space(nannou_egui::egui::vec2(140.0, theme::ROW));
        text::line(ui.painter(), rect.left_center(), label, theme::BODY, theme::TEXT, rect.width());
        text::entry(ui, Id::new(("setting", label)), current, example, ui.available_width())
    });
    let typed = typed.inner?;
    typed
        .trim()
        .parse()
        .map_err(|cause| booth.warn(format!("{label}: \"{typed}\" was not taken: {cause}")))
        .ok()
}

fn canvas(ui: &mut Ui, booth: &mut Booth) {
    text::section(ui, "Size");
    let before = booth.show().canvas;
    let mut size = before;
    button::pick(ui, &mut size, &SIZES);
    size = typed(ui, booth, ["Width × height", "1920x1080"], &before.to_string()).unwrap_or(size);
    if let Projector::Open { size: display } = booth.projector
        && Button::new(&format!("Match the projector, {display}")).show(ui).clicked()
    {
        size = display;
    }
    if size != before {
        booth.send(Command::Resize(size));
    }

    text::section(ui, "Frames a second");
    let fps = booth.settings.fps;
    button::pick(
        ui,
        &mut booth.settings.fps,
        &[("24", 24.0), ("25", 25.0), ("30", 30.0), ("50", 50.0), ("60", 60.0), ("120", 120.0)],
    );
    match typed::<f64>(ui, booth, ["Another rate", "59.94"], &fps.to_string()) {
        Some(fps) if FPS_RANGE.contains(&fps) => booth.settings.fps = fps,
        Some(_) => {
            booth.warn(format!("the frame rate runs from {} to {}", FPS_RANGE.start(), FPS_RANGE.end()))
        }
        None => {}
    }
    let settings = &mut booth.settings;
    button::flag(
        ui,
        "Lower the heaviest stage's resolution when frames run late",
        &mut settings.lower_resolution,
    );

    text::section(ui, "Flashes");
    button::flag(ui, "Flash limiter", &mut settings.flash_limit);
    text::hint(
        ui,
        "Holds large flashes to three a second, on everything that leaves virga. It lowers a risk; it cannot remove it.",
    );

    text::section(ui, "Size of these controls");
    let scales = [("80%", 0.8), ("100%", 1.0), ("125%", 1.25), ("150%", 1.5), ("200%", 2.0)];
    button::pick(ui, &mut settings.ui_scale, &scales);
}

fn recording(ui: &mut Ui, booth: &mut Booth) {
    text::section(ui, "Format");
    let settings = &mut booth.settings.record;
    menu::choose(ui, "Codec", &mut settings.codec, Codec::ALL.map(|codec| (codec.label().into(), codec)));
    text::hint(ui, settings.codec.purpose());
    if matches!(settings.codec, Codec::H264 | Codec::Prores) {
        button::pick(ui, &mut settings.quality, &Quality::ALL.map(|quality| (quality.label(), quality)));
    }
    button::flag(ui, "Encode H.264 on the graphics card where it can", &mut settings.hardware);

    text::section(ui, "Folder");
    let folder = settings.folder(booth.live.folders()).display().to_string();
    if let Some(folder) = typed::<std::path::PathBuf>(ui, booth, ["Recordings and stills", ""], &folder) {
        booth.settings.record.folder = Some(folder).filter(|folder| !folder.as_os_str().is_empty());
    }
    if Button::new("Choose…").with(Icon::FOLDER).show(ui).clicked() {
        booth.pick(
            || rfd::FileDialog::new().pick_folder(),
            |booth, folder| booth.settings.record.folder = Some(folder),
        );
    }

    text::section(ui, "Stream");
    let address = booth.settings.record.stream.clone();
    if let Some(address) = typed(ui, booth, ["Address", "srt://… or rtmp://…"], &address) {
        booth.settings.record.stream = address;
    }
    let ready = !booth.status.desk.recording && !booth.settings.record.stream.is_empty();
    if Button::new("Start streaming")
        .enabled(ready)
        .show(ui)
        .on_hover_text("The record button stops it")
        .clicked()
    {
        booth.play(Host::Stream.address(), true);
    }

    text::section(ui, "Past sets");
    let journal = &mut booth.settings.journal;
    button::flag(ui, "Keep the sound beside the journal", &mut journal.sound);
    let mut gigabytes = journal.budget_mb as f64 / 1000.0;
    let range = Range { min: 0.1, max: 200.0, curve: Curve::Log };
    fader::slider(ui, ["Room for journals that were not kept", "GB"], &mut gigabytes, range, 2.0);
    journal.budget_mb = (gigabytes * 1000.0).round() as u64;
}

/// A line with a button that removes it. Tells whether that was clicked.
fn removable(ui: &mut Ui, label: &str, enabled: bool) -> bool {
    let row = ui.horizontal(|ui| {
        text::label(ui, label, theme::BODY, theme::TEXT, ui.available_width() - 40.0);
        widgets::from_right(ui, |ui| Button::icon(Icon::CLOSE).enabled(enabled).show(ui).clicked())
    });
    row.inner
}

fn library(ui: &mut Ui, booth: &mut Booth) {
    let unlocked = !booth.show().locked;
    text::section(ui, "Plugin folders");
    text::hint(
        ui,
        format!(
            "ISF, Shadertoy and WGSL files are found in {} and in these:",
            booth.live.folders().plugins().display()
        ),
    );
    booth.settings.plugin_folders.retain(|folder| !removable(ui, &folder.display().to_string(), unlocked));
    let add = |booth: &mut Booth, folder: std::path::PathBuf| {
        if !booth.settings.plugin_folders.contains(&folder) {
            booth.settings.plugin_folders.push(folder);
        }
    };
    if let Some(folder) = typed(ui, booth, ["Add a folder", "Type its path"], "") {
        add(booth, folder);
    }
    if Button::new("Choose…").with(Icon::FOLDER).show(ui).clicked() {
        booth.pick(|| rfd::FileDialog::new().pick_folder(), add);
    }
    text::hint(ui, format!("{} plugins are known.", booth.live.plugins().catalogue().len()));

    text::section(ui, "Cameras and streams that looks may open");
    if booth.settings.allowed.is_empty() {
        text::hint(ui, "None. A look that wants one asks first.");
    }
    booth.settings.allowed.retain(|medium| !removable(ui, &medium.to_string(), unlocked));
}
