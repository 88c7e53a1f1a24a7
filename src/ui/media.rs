//! Choosing a medium, and knowing whether its file is still there.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use nannou_egui::egui::{Response, Ui};

use super::{
    Booth,
    question::Question,
    widgets::menu::{self, item},
};
use crate::media::{self, Camera, IMAGE_EXTENSIONS, Medium, VIDEO_EXTENSIONS};

const RECHECK: Duration = Duration::from_secs(3);

/// What was last found out, off this thread, about cameras and files.
#[derive(Default)]
pub struct Findings {
    cameras: Vec<Camera>,
    /// Whether each is missing, and since when that has been known. There is no time during a check.
    files: HashMap<PathBuf, (bool, Option<Instant>)>,
}

pub fn name(medium: &Medium) -> String {
    match medium {
        Medium::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
        Medium::Camera(name) => format!("Camera: {name}"),
        Medium::Stream(_) => "Stream".into(),
        Medium::Text(_) => "Text".into(),
        Medium::TestPicture => "Test picture".into(),
    }
}

/// A menu of media under `anchor`, followed by `more`. What the user picks here is thereby allowed.
pub fn menu(
    anchor: &Response,
    booth: &mut Booth,
    chosen: impl FnOnce(&mut Booth, Medium) + Clone + Send + 'static,
    more: impl FnOnce(&mut Ui, &mut Booth),
) {
    let chosen = move |booth: &mut Booth, medium: Medium| {
        booth.allow(&medium);
        chosen(booth, medium);
    };
    if anchor.clicked() {
        booth.errands.aside(media::cameras, |booth, cameras| booth.findings.cameras = cameras);
    }
    menu::menu(anchor, anchor.rect.width().max(220.0) - 12.0, |ui| {
        let asking = |title, medium: fn(String) -> Medium| {
            let chosen = chosen.clone();
            Question::text(title, "", "Show", move |booth, text| chosen(booth, medium(text)))
        };
        if item(ui, "Image or video…") {
            booth.pick_medium(chosen.clone());
        }
        if item(ui, "Text…") {
            booth.question = Some(asking("A line of text", Medium::Text));
        }
        if item(ui, "Network stream…") {
            booth.question =
                Some(asking("A stream's address", Medium::Stream).detail("Such as rtsp://192.168.1.20/live"));
        }
        if booth.findings.cameras.is_empty() {
            menu::item_if(ui, false, "No camera found");
        }
        if let Some(camera) = booth.findings.cameras.iter().find(|camera| item(ui, &camera.label)) {
            let camera = Medium::Camera(camera.name.clone());
            chosen.clone()(booth, camera);
        }
        if item(ui, "Test picture") {
            chosen.clone()(booth, Medium::TestPicture);
        }
        more(ui, booth);
    });
}

impl Booth {
    pub(super) fn pick_medium(&mut self, chosen: impl FnOnce(&mut Booth, Medium) + Send + 'static) {
        let dialog = rfd::FileDialog::new()
            .add_filter("Images and video", &[IMAGE_EXTENSIONS, VIDEO_EXTENSIONS].concat());
        self.pick(
            || dialog.pick_file(),
            |booth, path| match crate::file::ensure_storable(&path) {
                Ok(()) => chosen(booth, Medium::File(path)),
                Err(error) => booth.fail(error),
            },
        );
    }

    pub(super) fn is_missing(&mut self, path: &Path) -> bool {
        let (missing, known) =
            self.findings.files.get(path).map_or((false, None), |(missing, at)| (*missing, Some(*at)));
        if known.is_none_or(|at| at.is_some_and(|at| at.elapsed() > RECHECK)) {
            let path = path.to_owned();
            self.findings.files.insert(path.clone(), (missing, None));
            let note = |booth: &mut Booth, (missing, path)| {
                booth.findings.files.insert(path, (missing, Some(Instant::now())));
            };
            self.errands.aside(move || (!path.exists(), path), note);
        }
        missing
    }
}
