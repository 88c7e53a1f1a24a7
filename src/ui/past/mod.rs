//! Past sets: pick one, scrub it by its markers, and export a range.

mod replay;

use std::{
    ops::Range,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use nannou_egui::egui::{
    Align2, Color32, ColorImage, CursorIcon, Rect, Sense, Stroke, TextureHandle, Ui, pos2, vec2,
};

use self::replay::{Clip, Progress, Scrubber};
use super::{
    Booth,
    question::Question,
    sheet::Sheet,
    theme,
    widgets::{self, Button, Icon, button, menu, text, tile},
};
use crate::{
    journal::{self, PastSet},
    library::plugins::Plugins,
    param::Size,
    record::{Codec, Target},
};

const SHAPES: [(&str, [u32; 2]); 3] = [("16:9", [16, 9]), ("9:16", [9, 16]), ("1:1", [1, 1])];
/// The shorter side of the picture that scrubbing shows.
const SCRUB_SIDE: u32 = 270;
/// A click this near to a marker, in points, lands on it.
const SNAP: f32 = 7.0;
/// What is picked around a marker at first, since it is dropped once the moment is known to be good.
const AROUND_MARKER: [f64; 2] = [20.0, 10.0];

pub struct PastSets {
    open: Option<Open>,
    shape: [u32; 2],
    /// The shorter side of an export.
    side: u32,
    megabytes: Option<u64>,
    export: Option<Arc<Progress>>,
    /// The list was read since the sheet opened.
    listed: bool,
}

struct Open {
    set: PastSet,
    playhead: f64,
    range: Range<f64>,
    /// With the shape that it draws.
    scrubber: Option<([u32; 2], Scrubber)>,
    picture: Option<Result<TextureHandle, String>>,
}

impl Default for PastSets {
    fn default() -> Self {
        Self { open: None, shape: SHAPES[0].1, side: 1080, megabytes: None, export: None, listed: false }
    }
}

fn size([across, down]: [u32; 2], side: u32) -> Size {
    Size::new(side * across / across.min(down), side * down / across.min(down))
}

pub(super) fn relist(booth: &mut Booth) {
    let folder = booth.live.folders().journals();
    let others = booth.status.journal.iter().chain(&booth.opened_journals).cloned().collect();
    booth.errands.aside(move || journal::list(&folder, others), |booth, sets| booth.past_sets = Some(sets));
}

impl PastSets {
    /// Reads the list when the sheet opens, and lets the replay go when it closes. An export goes on.
    pub fn tend(&mut self, booth: &mut Booth) {
        let shown = booth.sheet == Some(Sheet::PastSets);
        if shown && !self.listed {
            relist(booth);
        } else if !shown {
            (self.open, booth.past_sets) = (None, None);
        }
        self.listed = shown;
        self.export.take_if(|export| export.ended.load(Relaxed));
        booth.exported = self.export.as_ref().map(|export| *export.done.lock());
    }

    pub fn show(&mut self, ui: &mut Ui, booth: &mut Booth) {
        self.chooser(ui, booth);
        let Some(open) = &mut self.open else { return };
        open.picture(ui, booth, self.shape);
        open.timeline(ui);
        open.transport(ui);
        text::section(ui, "Export");
        ui.columns(3, |thirds| {
            button::pick(&mut thirds[0], &mut self.shape, &SHAPES);
            button::pick(&mut thirds[1], &mut self.side, &[("720", 720), ("1080", 1080), ("4K", 2160)]);
            let limits = [10, 25, 50, 100, 250, 500, 2000]
                .map(|megabytes| (format!("Under {megabytes} MB"), Some(megabytes)));
            menu::choose(
                &mut thirds[2],
                "",
                &mut self.megabytes,
                [("Any file size".into(), None)].into_iter().chain(limits),
            );
        });
        ui.horizontal(|ui| widgets::from_right(ui, |ui| self.exporting(ui, booth)));
    }

    fn chooser(&mut self, ui: &mut Ui, booth: &mut Booth) {
        let sets = match &booth.past_sets {
            None => return drop(text::hint(ui, "Looking…")),
            Some(sets) if sets.is_empty() => {
                return drop(text::hint(
                    ui,
                    "Each performance is kept here, to be rendered afresh at any size.",
                ));
            }
            Some(sets) => sets,
        };
        let place = |path: &std::path::Path| sets.iter().position(|set| set.path == path);
        let dropped =
            booth.wanted_journal.take_if(|path| place(path).is_some()).and_then(|path| place(&path));
        // Naming a set changes its path, and not when it began.
        let current = self.open.as_ref().and_then(|open| {
            place(&open.set.path).or(sets.iter().position(|set| set.began == open.set.began))
        });
        let mut chosen = dropped.or(current).unwrap_or(0);
        let keep = ui.horizontal(|ui| {
            widgets::from_right(ui, |ui| {
                let playing = booth.status.journal.as_ref() == Some(&sets[chosen].path);
                let keep = Button::new("Name and keep…").enabled(!playing).show(ui);
                let keep = keep.on_hover_text(
                    "A named or marked set is never removed. Tonight's can be named once it has ended.",
                );
                menu::choose(ui, "", &mut chosen, sets.iter().map(describe).zip(0..));
                keep.clicked()
            })
        });
        let set = sets[chosen].clone();
        if keep.inner {
            let path = set.path.clone();
            booth.question = Some(Question::text("Name this set", "", "Keep", |booth, name| {
                booth.on_disk(move |_| journal::keep(&path, &name), |booth, _| relist(booth));
            }));
        }
        if self.open.as_ref().is_none_or(|open| open.set.path != set.path) {
            let [before, after] = AROUND_MARKER;
            let marker = set.markers.last().copied();
            let range =
                marker.map_or(0.0..set.seconds, |at| (at - before).max(0.0)..(at + after).min(set.seconds));
            self.open = Some(Open {
                playhead: marker.unwrap_or(set.seconds / 2.0),
                range,
                set,
                scrubber: None,
                picture: None,
            });
        }
    }

    fn exporting(&mut self, ui: &mut Ui, booth: &mut Booth) {
        if let Some(export) = &self.export {
            if Button::new("Cancel").show(ui).clicked() {
                export.cancelled.store(true, Relaxed);
            }
            let (done, (_, bar)) =
                (*export.done.lock(), ui.allocate_space(vec2(ui.available_width(), theme::ROW)));
            ui.painter().rect_filled(bar, theme::RADIUS, theme::RAISED);
            ui.painter().rect_filled(bar.split_left_right_at_fraction(done).0, theme::RADIUS, theme::WASH);
            ui.painter().text(
                bar.center(),
                Align2::CENTER_CENTER,
                format!("Exporting: {:.0}%", done * 100.0),
                theme::BODY,
                theme::TEXT,
            );
        } else if let Some(open) = &self.open {
            let size = size(self.shape, self.side);
            if Button::new("Export").lit(true).enabled(!open.range.is_empty()).width(96.0).show(ui).clicked()
            {
                self.export = Some(start_export(booth, open, size, self.megabytes));
            }
            let length = text::clock(open.range.end - open.range.start);
            text::label(
                ui,
                &format!("{length} at {size}, with the sound if that was kept  "),
                theme::SMALL,
                theme::DIM,
                400.0,
            );
        }
    }
}

fn describe(set: &PastSet) -> String {
    let name = if set.is_automatic {
        set.began.get(..16).unwrap_or(&set.began).to_owned()
    } else {
        set.name.clone()
    };
    let marked =
        if set.markers.is_empty() { String::new() } else { format!("  ·  {} marked", set.markers.len()) };
    format!("{name}  ·  {}{marked}", text::clock(set.seconds))
}

fn start_export(booth: &mut Booth, open: &Open, size: Size, megabytes: Option<u64>) -> Arc<Progress> {
    let settings = &booth.settings.record;
    // Only H.264 can be held to a size.
    let codec = if megabytes.is_some() { Codec::H264 } else { settings.codec };
    let clip = Clip {
        journal: open.set.path.clone(),
        seconds: open.range.clone(),
        size,
        target: Target::fresh(settings.folder(booth.live.folders()), "replay", codec).with_settings(settings),
        max_bytes: megabytes.map(|megabytes| megabytes * 1_000_000),
        flash_limit: booth.settings.flash_limit,
    };
    let (progress, library) = (Arc::<Progress>::default(), booth.live.plugins().plugins());
    let shared = progress.clone();
    booth.errands.aside(
        move || (clip.export(&library, &shared), shared),
        |booth, (report, progress)| {
            progress.ended.store(true, Relaxed);
            match report {
                Ok(report) => {
                    booth.inform(&report);
                    report.notices.into_iter().for_each(|notice| booth.log.add(notice));
                }
                Err(error) => booth.fail(error),
            }
        },
    );
    progress
}

impl Open {
    fn picture(&mut self, ui: &mut Ui, booth: &Booth, shape: [u32; 2]) {
        let size = size(shape, SCRUB_SIDE);
        self.scrubber.take_if(|(own, _)| *own != shape);
        let start = || {
            (
                shape,
                Scrubber::start(self.set.path.clone(), Plugins::clone(&booth.live.plugins().plugins()), size),
            )
        };
        if let Some(picture) = self.scrubber.get_or_insert_with(start).1.at(self.playhead) {
            let load = |image: image::RgbImage| {
                let pixels = ColorImage::from_rgb([image.width() as usize, image.height() as usize], &image);
                ui.ctx().load_texture("past set", pixels, Default::default())
            };
            self.picture = Some(picture.map(load).map_err(|error| format!("{error:#}")));
        }
        let (_, room) = ui.allocate_space(vec2(ui.available_width(), 250.0));
        ui.painter().rect_filled(room, theme::RADIUS, theme::VOID);
        match &self.picture {
            Some(Ok(texture)) => {
                tile::picture(ui.painter(), tile::fit(texture.aspect_ratio().into(), room), texture.id(), 0.0)
            }
            Some(Err(cause)) => {
                let cause =
                    ui.painter().layout(cause.clone(), theme::BODY, theme::WARNING, room.width() - 40.0);
                ui.painter().galley(room.center() - cause.size() / 2.0, cause);
            }
            None => {}
        }
    }

    fn timeline(&mut self, ui: &mut Ui) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 36.0), Sense::click_and_drag());
        let length = self.set.seconds.max(f64::EPSILON);
        let x = |seconds: f64| rect.left() + (seconds / length) as f32 * rect.width();
        if let Some(pointer) = response.interact_pointer_pos() {
            let marker =
                self.set.markers.iter().copied().find(|marker| (x(*marker) - pointer.x).abs() < SNAP);
            self.playhead = marker
                .unwrap_or(f64::from(((pointer.x - rect.left()) / rect.width()).clamp(0.0, 1.0)) * length);
        }
        let painter = ui.painter();
        painter.rect_filled(rect, theme::RADIUS, theme::RAISED);
        let range = Rect::from_x_y_ranges(
            x(self.range.start)..=x(self.range.end).max(x(self.range.start) + 2.0),
            rect.y_range(),
        );
        painter.rect(range, theme::RADIUS, theme::WASH, Stroke::new(1.0, theme::ACCENT));
        for marker in &self.set.markers {
            Icon::FLAG.paint(painter, pos2(x(*marker) + 4.0, rect.center().y), theme::WARNING);
        }
        painter.vline(x(self.playhead), rect.y_range(), Stroke::new(2.0, Color32::WHITE));
        response.on_hover_cursor(CursorIcon::ResizeHorizontal);
    }

    fn transport(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (label, step) in [("−10 s", -10.0), ("−1 s", -1.0), ("+1 s", 1.0), ("+10 s", 10.0)] {
                if Button::new(label).show(ui).clicked() {
                    self.playhead = (self.playhead + step).clamp(0.0, self.set.seconds.max(0.0));
                }
            }
            ui.add_space(6.0);
            let place = format!("{} of {}", text::clock(self.playhead), text::clock(self.set.seconds));
            text::label(ui, &place, theme::BODY, theme::TEXT, 160.0);
            widgets::from_right(ui, |ui| {
                let (Range { start, end }, here) = (self.range.clone(), self.playhead);
                if Button::new(&format!("End here ({})", text::clock(end))).show(ui).clicked() {
                    self.range = if start < here { start } else { 0.0 }..here;
                }
                if Button::new(&format!("Start here ({})", text::clock(start))).show(ui).clicked() {
                    self.range = here..if end > here { end } else { self.set.seconds };
                }
            });
        });
    }
}
