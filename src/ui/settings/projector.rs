//! The projector's display, and the corrections for the room.

use nannou_egui::egui::{Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};

use crate::{
    param::{Curve, Range},
    render::venue::{Placement, Venue},
    show::Command,
    ui::{
        Booth, Projector, Screen, theme,
        widgets::{
            Button, button,
            fader::{self, range, setting},
            menu, text,
        },
    },
};

const POSITION: Range = Range { min: -4096.0, max: 8192.0, curve: Curve::Whole };

pub fn show(ui: &mut Ui, booth: &mut Booth, screen: &mut dyn Screen) {
    text::section(ui, "Display");
    let (displays, wanted) = (screen.displays(), &mut booth.settings.projector.display);
    let gone = wanted.clone().filter(|name| displays.iter().all(|display| display.name != *name));
    let present = displays
        .iter()
        .map(|display| (format!("{}, {}", display.name, display.size), Some(display.name.clone())));
    let options = [("The first free display".into(), None)].into_iter().chain(present);
    menu::choose(
        ui,
        "Show on",
        wanted,
        options.chain(gone.map(|name| (format!("{name}, unplugged"), Some(name)))),
    );
    let size = match booth.projector {
        Projector::Open { size } => Some(size),
        _ => {
            displays.iter().find(|display| Some(&display.name) == wanted.as_ref()).map(|display| display.size)
        }
    };
    let locked = booth.show().locked;
    ui.columns(2, |halves| {
        let matching =
            Button::new("Match the canvas to it").enabled(size.is_some()).width(halves[0].available_width());
        if let (true, Some(size)) = (matching.show(&mut halves[0]).clicked(), size) {
            booth.send(Command::Resize(size));
        }
        halves[1]
            .add_enabled_ui(!locked, |ui| button::flag(ui, "Test card", &mut booth.settings.venue.test_card));
    });

    let venue = &mut booth.settings.venue;
    text::section(ui, "Place");
    let placements =
        [("Fit", Placement::Fit), ("Fill", Placement::Fill), ("Pixel for pixel", Placement::Pixels)];
    button::pick(ui, &mut venue.placement, &placements);
    ui.columns(2, |halves| {
        if venue.placement == Placement::Pixels {
            for ((ui, label), pixels) in
                halves.iter_mut().zip(["From the left", "From the top"]).zip(&mut venue.position)
            {
                let mut number = f64::from(*pixels);
                fader::slider(ui, [label, "px"], &mut number, POSITION, 0.0);
                *pixels = number as i32;
            }
        }
        button::flag(&mut halves[0], "Mirror", &mut venue.mirror);
        button::flag(&mut halves[1], "Upside down", &mut venue.upside_down);
        let crop = &mut venue.crop;
        let sides = [
            ("Crop left", &mut crop.left),
            ("Crop right", &mut crop.right),
            ("Crop top", &mut crop.top),
            ("Crop bottom", &mut crop.bottom),
        ];
        for (index, (label, side)) in sides.into_iter().enumerate() {
            setting(&mut halves[index % 2], [label, ""], side, range(Venue::CROP), 0.0);
        }
    });
    ui.columns(2, |halves| {
        text::section(&mut halves[0], "Corner pin");
        corner_pin(&mut halves[0], &mut venue.corners);
        let ui = &mut halves[1];
        text::section(ui, "Levels");
        setting(ui, ["Black level", ""], &mut venue.black_level, range(Venue::BLACK_LEVEL), 0.0);
        setting(ui, ["Gamma", ""], &mut venue.gamma, range(Venue::GAMMA), 1.0);
        setting(ui, ["Brightness cap", ""], &mut venue.brightness_cap, range(Venue::BRIGHTNESS_CAP), 1.0);
        text::hint(ui, "None of this reaches a recording. Drag a corner, with Shift for fine steps; double-click it to put it back.");
    });
}

fn corner_pin(ui: &mut Ui, corners: &mut [[f32; 2]; 4]) {
    let (_, pad) = ui.allocate_space(vec2(ui.available_width(), 140.0));
    let display = Rect::from_center_size(pad.center(), vec2(176.0, 99.0));
    let painter = ui.painter_at(pad);
    let at = |corner: [f32; 2]| display.lerp_inside(Vec2::from(corner));
    painter.rect_filled(pad, theme::RADIUS, theme::VOID);
    painter.rect_filled(display, 0.0, theme::RAISED);
    painter.add(Shape::closed_line(corners.map(at).into(), Stroke::new(1.5, theme::ACCENT)));
    for (index, corner) in corners.iter_mut().enumerate() {
        let centre = pad.shrink(6.0).clamp(at(*corner));
        let handle = ui.interact(
            Rect::from_center_size(centre, Vec2::splat(22.0)),
            ui.id().with(("corner", index)),
            Sense::click_and_drag(),
        );
        painter.circle_filled(centre, 5.5, if handle.hovered() { theme::TEXT } else { theme::ACCENT });
        if handle.double_clicked() {
            *corner = Venue::CORNERS[index];
        } else if handle.dragged() && !handle.drag_started() {
            let moved = handle.drag_delta()
                / display.size()
                / if ui.input(|input| input.modifiers.shift) { 20.0 } else { 1.0 };
            *corner = [corner[0] + moved.x, corner[1] + moved.y]
                .map(|place| place.clamp(*Venue::CORNER.start(), *Venue::CORNER.end()));
        }
    }
}
