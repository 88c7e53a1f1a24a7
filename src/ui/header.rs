//! The top bar: the look's name and file, its history, the tempo, recording and the projector.

use nannou_egui::egui::{self, Sense, Ui, vec2};

use super::{
    Booth, Projector,
    action::Action,
    booth::Risk,
    control::{self, host_button},
    settings::Page,
    sheet::Sheet,
    sound, theme,
    widgets::{self, Button, Icon, menu, text},
};
use crate::show::{Command, Edit, Host};

const HEIGHT: f32 = 46.0;
/// In a narrower window the buttons go without their labels.
const ROOMY_WIDTH: f32 = 1300.0;

pub fn show(ctx: &egui::Context, booth: &mut Booth) {
    egui::TopBottomPanel::top("header").exact_height(HEIGHT).frame(theme::bar()).show(ctx, |ui| {
        let roomy = ui.available_width() > ROOMY_WIDTH;
        ui.horizontal_centered(|ui| {
            let (_, mark) = ui.allocate_space(vec2(22.0, 22.0));
            Icon::VIRGA.paint(ui.painter(), mark.center(), theme::ACCENT);
            if roomy {
                text::label(ui, "virga", theme::LARGE, theme::TEXT, 80.0);
            }
            widgets::divider(ui);
            look(ui, booth, roomy);
            widgets::divider(ui);
            history(ui, booth);
            widgets::from_right(ui, |ui| {
                sheets(ui, booth);
                widgets::divider(ui);
                outputs(ui, booth, roomy);
                widgets::divider(ui);
                sound::strip(ui, booth);
            });
        });
    });
}

fn look(ui: &mut Ui, booth: &mut Booth, roomy: bool) {
    let (deck, status) = (booth.cue_deck(), booth.status.clone());
    let Some(cue) = status.desk.show.cue(deck) else { return };
    let edited = cue.is_edited();
    let (rect, name) =
        ui.allocate_exact_size(vec2(if roomy { 190.0 } else { 130.0 }, theme::ROW), Sense::click());
    let painter = ui.painter();
    if name.hovered() {
        painter.rect_filled(rect, theme::RADIUS, theme::HOVERED);
    }
    let written = text::line(
        painter,
        rect.left_center() + vec2(6.0, 0.0),
        &cue.name,
        theme::LARGE,
        theme::TEXT,
        rect.width() - 44.0,
    );
    if edited {
        painter.circle_filled(written.right_center() + vec2(8.0, 1.0), 3.5, theme::WARNING);
    }
    Icon::DOWN.paint(painter, rect.right_center() - vec2(12.0, 0.0), theme::DIM);
    widgets::help(&name, || {
        format!("{}{}", if edited { "It has unsaved changes.\n" } else { "" }, cue.look.description)
    });
    menu::menu(&name, 250.0, |ui| {
        Action::New.item(ui, booth, "New look");
        Action::Open.item(ui, booth, "Open a file…");
        Action::Save.item(ui, booth, "Save");
        Action::SaveAs.item(ui, booth, "Save as a preset…");
        Action::AddToSet.item(ui, booth, "Add to the set");
        if menu::item_if(ui, edited, "Revert to saved") {
            booth.send(Command::Edit(deck, Edit::Replace(cue.saved.clone())));
        }
        ui.separator();
        Action::Hide.item(ui, booth, "Hide the panels");
        Action::Fullscreen.item(ui, booth, "Fullscreen");
        Action::Find.item(ui, booth, "Find a control…");
        Action::Quit.item(ui, booth, "Quit");
    });
    Action::Save.button(
        ui,
        booth,
        Button::new("Save"),
        "Saves the look to its preset, or the set if it is part of that",
    );
}

fn history(ui: &mut Ui, booth: &mut Booth) {
    let (deck, unlocked) = (booth.deck, !booth.show().locked);
    host_button(ui, booth, Host::Undo, Button::icon(Icon::UNDO).enabled(booth.status.can_undo));
    host_button(ui, booth, Host::Redo, Button::icon(Icon::REDO).enabled(booth.status.can_redo));
    control::button(ui, booth, &Host::Mutate.on(deck), Button::icon(Icon::SPARK).enabled(unlocked));
    control::button(ui, booth, &Host::Randomise.on(deck), Button::icon(Icon::DICE).enabled(unlocked));
}

fn outputs(ui: &mut Ui, booth: &mut Booth, roomy: bool) {
    let (label, color, help) = match booth.projector {
        _ if booth.armed() == Some(Risk::CloseProjector) => ("Close it?", theme::DANGER, ""),
        Projector::Closed => ("Projector", theme::ACCENT, "Opens the projector's window"),
        Projector::Open { .. } => ("Projector", theme::ACCENT, "Click twice to close the projector's window"),
        Projector::Waiting => {
            ("No display", theme::WARNING, "Connect a display, or pick one under Settings, Projector")
        }
    };
    let labelled = |label, width| if roomy { Button::new(label).width(width) } else { Button::new("") };
    let projector =
        labelled(label, 104.0).with(Icon::SCREEN).color(color).lit(booth.projector != Projector::Closed);
    Action::Projector.button(ui, booth, projector, help);
    host_button(ui, booth, Host::Marker, Button::icon(Icon::FLAG));
    host_button(ui, booth, Host::Still, Button::icon(Icon::CAMERA));

    let label = match &booth.status.recording {
        Some(_) if booth.armed() == Some(Risk::StopRecording) => "Stop?".into(),
        Some(recording) => text::clock(recording.seconds),
        None => "Record".into(),
    };
    let record = labelled(&label, 88.0)
        .with(Icon::RECORD)
        .color(theme::DANGER)
        .lit(booth.status.desk.recording)
        .show(ui);
    control::enrol(ui, booth, &Host::Record.address(), 0..1, &record);
    if record.clicked() {
        booth.act(Action::Record);
    }
}

fn sheets(ui: &mut Ui, booth: &mut Booth) {
    let buttons = [
        (Button::new("?").quiet().width(theme::ROW), Sheet::Keys, "Keys"),
        (Button::icon(Icon::SLIDERS), Sheet::Settings(Page::Canvas), "Settings"),
        (Button::icon(Icon::CLOCK), Sheet::PastSets, "Past sets: play a moment again and export it"),
    ];
    for (button, sheet, help) in buttons {
        let open =
            booth.sheet.is_some_and(|open| std::mem::discriminant(&open) == std::mem::discriminant(&sheet));
        if button.lit(open).show(ui).on_hover_text(help).clicked() {
            booth.sheet = (!open).then_some(sheet);
        }
    }
    let learn = Button::icon(Icon::PLUG).lit(booth.learning).color(theme::WARNING);
    Action::Learn.button(ui, booth, learn, "Learn MIDI and OSC: click a control, then move a knob");
    let lock = Button::new("").with(Icon::LOCK).color(theme::WARNING);
    host_button(ui, booth, Host::Lock, if booth.show().locked { lock } else { lock.quiet() });
}
