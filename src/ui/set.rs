//! The set: pages of cells, and how one look gives way to the next.

use nannou_egui::egui::{self, Color32, Id, Rect, Stroke, Ui};

use super::{
    Booth,
    action::Action,
    control::{self, host_button},
    knobs,
    question::Question,
    theme,
    widgets::{
        self, Button, Icon, Reorder, menu, text,
        tile::{self, Face, Tile},
    },
};
use crate::{
    file,
    library::source::{self, Source},
    plugin::Role,
    show::{Arrange, CELLS, Cell, Command, Deck, Host, Origin, Show},
    thumbnail::{SameLook, Subject},
};

const TILE_WIDTH: f32 = 100.0;
/// The bar and one row of cells.
const LOWEST: f32 = 132.0;
const MARGIN: f32 = 7.0;
/// In a narrower panel the pages get a bar of their own.
const ONE_BAR_WIDTH: f32 = 780.0;
const COLORS: [(&str, [u8; 3]); 7] = [
    ("Red", [240, 84, 84]),
    ("Orange", [245, 150, 60]),
    ("Yellow", [240, 215, 80]),
    ("Green", [100, 210, 120]),
    ("Blue", [90, 150, 250]),
    ("Violet", [170, 120, 250]),
    ("Pink", [245, 120, 195]),
];

pub fn show(ctx: &egui::Context, booth: &mut Booth) {
    let room = ctx.available_rect();
    let narrow = room.width() < ONE_BAR_WIDTH;
    let lowest = LOWEST + if narrow { theme::ROW + theme::GAP } else { 0.0 };
    let highest = (room.height() * 0.6).max(lowest);
    // It starts with the height that a 16:9 canvas leaves, and anew in a window of another size.
    let spare = room.height() - room.width() * 9.0 / 16.0 - knobs::PANEL_HEIGHT - 2.0 * MARGIN;
    let id = Id::new(("set", ctx.screen_rect().width() as u32, room.height() as u32));
    let panel = egui::TopBottomPanel::bottom(id).default_height(spare.clamp(lowest, highest));
    let frame = theme::panel().inner_margin(egui::Margin::symmetric(theme::PADDING, MARGIN));
    let shown =
        panel.resizable(true).height_range(lowest - 2.0 * MARGIN..=highest).frame(frame).show(ctx, |ui| {
            let status = booth.status.clone();
            let show = &status.desk.show;
            ui.horizontal(|ui| {
                set_file(ui, booth, show);
                widgets::from_right(ui, |ui| {
                    launching(ui, booth, show);
                    if !narrow {
                        page_bar(ui, booth, show);
                    }
                });
            });
            if narrow && !show.set.pages.is_empty() {
                ui.horizontal(|ui| page_bar(ui, booth, show));
            }
            ui.add_space(2.0);
            cells(ui, booth, show);
        });
    if booth.carried.is_some() {
        take_carried(ctx, booth, shown.response.rect);
    }
}

fn arrange(booth: &mut Booth, change: Arrange) {
    booth.send(Command::Arrange(change));
}

fn take_carried(ctx: &egui::Context, booth: &mut Booth, panel: Rect) {
    let (pointer, held) = ctx.input(|input| (input.pointer.interact_pos(), input.pointer.any_down()));
    let over = pointer.is_some_and(|pointer| panel.contains(pointer));
    let edge = Stroke::new(2.0, if over { theme::ACCENT } else { theme::WASH });
    ctx.layer_painter(egui::LayerId::background()).rect_stroke(panel.shrink(3.0), theme::RADIUS, edge);
    if let Some(origin) = booth.carried.take_if(|_| !held).filter(|_| over) {
        booth.add_preset_to_set(origin);
    }
}

fn set_file(ui: &mut Ui, booth: &mut Booth, show: &Show) {
    let name = show.set_file.as_deref().map_or_else(|| "Set".into(), file::name_of);
    let unsaved = show.set_is_unsaved();
    let file = menu::dropdown(ui, "", &name, 104.0);
    if unsaved {
        ui.painter().circle_filled(file.rect.right_top() + egui::vec2(-2.0, 2.0), 3.5, theme::WARNING);
    }
    widgets::help(&file, || {
        format!("Save or open a set{}", if unsaved { "\nIt has unsaved changes." } else { "" })
    });
    menu::menu(&file, 210.0, |ui| file_menu(ui, booth));
}

/// How and when cells are launched, laid out from the right.
fn launching(ui: &mut Ui, booth: &mut Booth, show: &Show) {
    let more = Button::icon(Icon::MORE).show(ui);
    widgets::help(&more, || "The transition, and autopilot's settings".into());
    menu::menu(&more, 250.0, |ui| options(ui, booth, show));
    host_button(ui, booth, Host::Autopilot, Button::new("Autopilot"));
    control::choice(ui, booth, &Host::Quantize.address(), "Start", 104.0);
    control::fader(ui, booth, &Host::Seconds.address(), 0, "Fade", 104.0);
}

fn file_menu(ui: &mut Ui, booth: &mut Booth) {
    if menu::item(ui, "Save the set") {
        booth.save_set();
    }
    if menu::item(ui, "Save the set as…") {
        booth.save_set_as();
    }
    if menu::item(ui, "New set") {
        booth.open_set(Default::default(), None);
    }
    Action::Open.item(ui, booth, "Open a file…");
    if menu::item(ui, "Fill cells from a folder…") {
        booth.pick(|| rfd::FileDialog::new().pick_folders(), Booth::open_files);
    }
    ui.separator();
    for entry in &booth.listing.shelves.clone().sets {
        let origin = entry.origin.clone();
        if menu::option(ui, &entry.name, if let Origin::Bundled(_) = origin { "bundled" } else { "" }, false)
        {
            booth.on_disk(
                move |_| source::open_document(&origin),
                |booth, loaded| match booth.unwrap_loaded(loaded) {
                    Source::Set { set, file } => booth.open_set(set, file),
                    _ => booth.fail("that file is a preset, not a set; move it among the presets"),
                },
            );
        }
    }
}

fn options(ui: &mut Ui, booth: &mut Booth, show: &Show) {
    let width = ui.available_width();
    text::caption(ui, "Autopilot");
    control::parameter(ui, booth, &Host::Bars.address(), width);
    control::parameter(ui, booth, &Host::Shuffle.address(), width);
    let half = widgets::share(ui, 2);
    ui.horizontal(|ui| {
        host_button(ui, booth, Host::Previous, Button::new("Previous").width(half));
        host_button(ui, booth, Host::Next, Button::new("Next").width(half));
    });
    text::section(ui, "Transition");
    for entry in booth.live.plugins().catalogue().iter().filter(|entry| entry.role == Role::Transition) {
        if menu::option(ui, &entry.name, "", entry.reference == show.set.transition) {
            arrange(booth, Arrange::Transition(entry.reference.clone()));
        }
    }
}

fn page_bar(ui: &mut Ui, booth: &mut Booth, show: &Show) {
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
        let hidden = egui::scroll_area::ScrollBarVisibility::AlwaysHidden;
        let area = egui::ScrollArea::horizontal().scroll_bar_visibility(hidden).min_scrolled_width(0.0);
        area.show(ui, |ui| pages(ui, booth, show));
    });
}

fn pages(ui: &mut Ui, booth: &mut Booth, show: &Show) {
    let count = show.set.pages.len();
    for (index, page) in show.set.pages.iter().enumerate() {
        let tab = widgets::button::tab(ui, &page.name, index == show.page);
        if index == show.page {
            control::enrol(ui, booth, &Host::Page.address(), 0..1, &tab);
            if ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(Id::new("page"), index), index))
                != index
            {
                tab.scroll_to_me(None);
            }
        }
        if tab.clicked() {
            booth.play(Host::Page.address(), index as f64 + 1.0);
        }
        menu::context_menu(&tab, 140.0, |ui| {
            if menu::item(ui, "Rename…") {
                let rename = move |booth: &mut Booth, name| arrange(booth, Arrange::RenamePage(index, name));
                booth.question = Some(Question::text("Rename the page", &page.name, "Rename", rename));
            }
            for (label, to) in [("Move left", index.wrapping_sub(1)), ("Move right", index + 1)] {
                if menu::item_if(ui, to < count, label) {
                    arrange(booth, Arrange::MovePage { from: index, to });
                }
            }
            if menu::item_if(ui, !show.locked, "Remove") {
                arrange(booth, Arrange::RemovePage(index));
            }
        });
    }
    if count > 0 && Button::icon(Icon::ADD).show(ui).on_hover_text("Add a page").clicked() {
        arrange(booth, Arrange::AddPage(format!("Page {}", count + 1)));
        booth.play(Host::Page.address(), count as f64 + 1.0);
    }
}

fn cells(ui: &mut Ui, booth: &mut Booth, show: &Show) {
    let (cells, mut order) = (show.cells(), Reorder::new("cells"));
    tile::grid(
        ui,
        &format!("page {}", show.page),
        cells.len() + 1,
        TILE_WIDTH,
        |ui, index, rect| match cells.get(index) {
            Some(cell) => {
                order.place(index, rect);
                let response = cell_tile(ui, booth, (index, cell), rect);
                order.handle(index, &response);
                menu::context_menu(&response, 170.0, |ui| cell_menu(ui, booth, show, (index, cell)));
            }
            None => vacancy(ui, booth, rect, cells.is_empty()),
        },
    );
    if let Some((cell, index)) = order.finish(ui).and_then(|(from, to)| Some((cells.get(from)?.id, to))) {
        arrange(booth, Arrange::MoveCell { cell, page: show.page, index });
    }
}

fn cell_tile(ui: &mut Ui, booth: &mut Booth, (index, cell): (usize, &Cell), rect: Rect) -> egui::Response {
    let origin = Origin::Cell(cell.id);
    let face = booth.faces.of(Subject::Look(SameLook(cell.look.clone())));
    let tile = Tile {
        name: &cell.name,
        face,
        key: (index < 9).then_some(index + 1),
        outline: booth.outline(&origin),
        color: cell.color.map(|[r, g, b]| Color32::from_rgb(r, g, b)),
        unsaved: booth
            .show()
            .preview
            .iter()
            .chain([&booth.show().air])
            .any(|cue| cue.origin == origin && cue.is_edited()),
    };
    let response = tile.show(ui, Id::new(cell.id), rect);
    if let Face::Broken(cause) = &tile.face {
        widgets::help(&response, || cause.clone());
    }
    if index < CELLS {
        control::enrol(ui, booth, &Host::Cell(index).address(), 0..1, &response);
    }
    match response.clicked().then(|| ui.input(|input| input.modifiers.shift)) {
        Some(true) => booth.bring(cell.cue(), Deck::Preview),
        Some(false) => booth.send(Command::Launch(cell.cue())),
        None => {}
    }
    response
}

/// The empty place after the last cell.
fn vacancy(ui: &mut Ui, booth: &mut Booth, rect: Rect, alone: bool) {
    let frame = tile::frame_of(rect);
    let response = ui.interact(frame, Id::new("add a cell"), egui::Sense::click());
    let ink = if response.hovered() { theme::TEXT } else { theme::FAINT };
    ui.painter().rect_stroke(frame.shrink(0.5), theme::RADIUS, Stroke::new(1.0, theme::HOVERED));
    Icon::ADD.paint(ui.painter(), frame.center(), ink);
    if alone {
        let lines = [
            "Add this look to the set with + or C.",
            "Or drag presets here, or drop a folder of clips or shaders.",
        ];
        for (line, drop) in lines.into_iter().zip([-9.0, 9.0]) {
            let left = frame.right_center() + egui::vec2(14.0, drop);
            text::line(ui.painter(), left, line, theme::BODY, theme::FAINT, ui.max_rect().right() - left.x);
        }
    }
    if response.on_hover_text("Add the look to the set\nKey: C").clicked() {
        booth.act(Action::AddToSet);
    }
}

fn cell_menu(ui: &mut Ui, booth: &mut Booth, show: &Show, (index, cell): (usize, &Cell)) {
    let (id, color) = (cell.id, cell.color);
    if menu::option(ui, "Preview", "Shift+click", false) {
        booth.bring(cell.cue(), Deck::Preview);
    }
    if menu::item(ui, "Rename…") {
        let rename =
            move |booth: &mut Booth, name| arrange(booth, Arrange::LabelCell { cell: id, name, color });
        booth.question = Some(Question::text("Rename the cell", &cell.name, "Rename", rename));
    }
    if menu::item(ui, "Duplicate") {
        arrange(booth, Arrange::AddCells { page: show.page, index: index + 1, cells: vec![cell.clone()] });
    }
    for (page, other) in show.set.pages.iter().enumerate().filter(|(page, _)| *page != show.page) {
        if menu::item(ui, &format!("Move to {}", other.name)) {
            arrange(booth, Arrange::MoveCell { cell: id, page, index: usize::MAX });
        }
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let width = widgets::share(ui, COLORS.len() + 1);
        for (name, own) in
            [("No colour", None)].into_iter().chain(COLORS.map(|(name, own)| (name, Some(own))))
        {
            let [r, g, b] = own.unwrap_or([90; 3]);
            let swatch = Button::icon(Icon::RECORD).lit(true).color(Color32::from_rgb(r, g, b)).width(width);
            if swatch.show(ui).on_hover_text(name).clicked() {
                arrange(booth, Arrange::LabelCell { cell: id, name: cell.name.clone(), color: own });
                ui.memory_mut(|memory| memory.close_popup());
            }
        }
    });
    if menu::item_if(ui, !show.locked, "Remove") {
        arrange(booth, Arrange::RemoveCell(id));
    }
}
