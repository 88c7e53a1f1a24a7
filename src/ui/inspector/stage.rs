//! A stage's card, generated from its plugin's description.

use nannou_egui::egui::{self, CursorIcon, Id, Sense, Stroke, Ui, vec2};

use super::{has_layers, image, layers, links, title};
use crate::{
    param::{Kind, Param},
    plugin::{Feed, Program},
    show::{Address, BYPASS, Command, Deck, Edit, Host, Layer, Look, Stage},
    ui::{
        Booth,
        action::Action,
        browser::Slot,
        control,
        theme::{self, ROW},
        widgets::{self, Button, Icon, Reorder, button::shy_icon, menu, text},
    },
};

/// The room that the link and the lock take beside each control.
const HANDLES_WIDTH: f32 = 40.0;

pub struct Card<'a> {
    pub look: &'a Look,
    pub layer: &'a Layer,
    pub stage: &'a Stage,
    pub index: usize,
    /// One of its controls is being looked for.
    pub sought: bool,
}

impl Card<'_> {
    pub fn show(&self, ui: &mut Ui, booth: &mut Booth, order: &Reorder) {
        let status = booth.status.clone();
        let program = status.desk.program(self.stage);
        let fold = Id::new(("folded", booth.deck, &self.stage.id));
        let mut folded = !self.sought && ui.data(|data| data.get_temp(fold)).unwrap_or(false);
        let card = theme::card().show(ui, |ui| {
            ui.horizontal(|ui| self.header(ui, booth, program.map(|program| &**program), order, &mut folded));
            if let Some(error) = booth.plugin_error(&self.stage.plugin) {
                ui.add(
                    egui::Label::new(egui::RichText::new(error).font(theme::CODE).color(theme::DANGER))
                        .wrap(true),
                );
                if program.is_some() {
                    text::hint(ui, "The last good version is running.");
                }
            }
            match program {
                _ if folded => {}
                Some(program) => self.controls(ui, booth, program),
                None if status.desk.plugins.contains_key(&self.stage.plugin) => {}
                None => drop(text::hint(ui, "Loading…")),
            }
        });
        ui.data_mut(|data| data.insert_temp(fold, folded));
        let rect = card.response.rect;
        if status
            .desk
            .show
            .selected
            .as_ref()
            .is_some_and(|(deck, id)| (*deck, id) == (booth.deck, &self.stage.id))
        {
            ui.painter().rect_stroke(rect.shrink(0.5), 6.0, Stroke::new(1.0, theme::WASH));
        } else if widgets::pressed_in(ui, rect) {
            booth.send(Command::Select(booth.deck, self.stage.id.clone()));
        }
    }

    fn header(
        &self,
        ui: &mut Ui,
        booth: &mut Booth,
        program: Option<&Program>,
        order: &Reorder,
        folded: &mut bool,
    ) {
        let bypass = Address::new(booth.deck, self.stage.id.clone(), BYPASS);
        let on = !self.stage.bypass;
        let power = Button::icon(Icon::POWER).lit(on).show(ui);
        control::enrol(ui, booth, &bypass, 0..1, &power);
        if power.clicked() {
            booth.play(bypass, on);
        }
        let size = vec2(ui.available_width() - 3.0 * (ROW + theme::GAP), ROW);
        let (rect, handle) = ui.allocate_exact_size(size, Sense::click_and_drag());
        let name = match booth.deck {
            Deck::Punch if self.index < crate::modulate::BANK => {
                format!(
                    "{}  ·  {}",
                    title(&self.stage.plugin_name()),
                    Action::Hold(Host::Punch(self.index)).key()
                )
            }
            _ => title(&self.stage.id),
        };
        let ink = if on { theme::TEXT } else { theme::FAINT };
        text::line(ui.painter(), rect.left_center(), &name, theme::LARGE, ink, rect.width());
        widgets::help(&handle, || {
            let about = program.into_iter().flat_map(|program| [&*program.description, &*program.credit]);
            about.chain(["Drag to reorder"]).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
        });
        order.handle(self.index, &handle);
        *folded ^= handle.on_hover_cursor(CursorIcon::Grab).clicked();
        *folded ^= Button::icon(if *folded { Icon::RIGHT } else { Icon::DOWN }).show(ui).clicked();
        menu::menu(&Button::icon(Icon::MORE).show(ui), 210.0, |ui| self.menu(ui, booth, program));
        let remove = Button::icon(Icon::CLOSE).enabled(!booth.show().locked).show(ui);
        if remove.on_hover_text("Remove this stage").clicked() {
            booth.edit(Edit::RemoveStage(self.stage.id.clone()));
        }
    }

    fn menu(&self, ui: &mut Ui, booth: &mut Booth, program: Option<&Program>) {
        let Self { stage, layer, index, .. } = *self;
        let move_to = |layer: &Layer, index| Edit::MoveStage {
            stage: stage.id.clone(),
            layer: layer.id.clone(),
            index,
        };
        if index == 0 && has_layers(booth.deck) && menu::item(ui, "New source…") {
            booth.browse_for(Slot::Source);
        }
        if menu::item_if(ui, index > 0, "Move up") {
            booth.edit(move_to(layer, index - 1));
        }
        if menu::item_if(ui, index + 1 < layer.chain.len(), "Move down") {
            booth.edit(move_to(layer, index + 1));
        }
        for other in self.look.layers.iter().rev().filter(|other| other.id != layer.id) {
            if menu::item(ui, &format!("Move to {}", layers::name(other))) {
                booth.edit(move_to(other, usize::MAX));
            }
        }
        if menu::item(ui, "Duplicate") {
            booth.edit(Edit::AddStage {
                layer: Some(layer.id.clone()),
                index: index + 1,
                stage: Box::new(stage.clone()),
            });
        }
        if menu::item(ui, "Restore the defaults") {
            for param in program.iter().flat_map(|program| &program.params).filter(|p| p.kind != Kind::Event)
            {
                booth.play(Address::new(booth.deck, stage.id.clone(), param.id.as_str()), param.default);
            }
        }
        if menu::item(ui, "Clear feedback") {
            booth.play(Host::Reset.on(booth.deck), true);
        }
    }

    fn controls(&self, ui: &mut Ui, booth: &mut Booth, program: &Program) {
        for input in program.images.iter().filter(|input| input.feed == Feed::Chosen) {
            image::show(ui, booth, self, input);
        }
        for param in &program.params {
            widgets::lazily(ui, ui.id().with(&param.id), self.sought, |ui| self.control(ui, booth, param));
        }
    }

    fn control(&self, ui: &mut Ui, booth: &mut Booth, param: &Param) {
        let address = Address::new(booth.deck, self.stage.id.clone(), param.id.as_str());
        let linked = self.stage.links(&param.id);
        ui.horizontal(|ui| {
            control::parameter(ui, booth, &address, ui.available_width() - HANDLES_WIDTH);
            ui.spacing_mut().item_spacing.x = 0.0;
            let awake = ui.rect_contains_pointer(ui.max_rect().union(ui.min_rect()));
            links::handle(ui, booth, &address, linked, awake);
            let locked = self.stage.is_locked(&param.id);
            let lock = shy_icon(ui, Icon::LOCK, locked, awake);
            widgets::help(&lock, || "Lock: randomise and mutate leave it alone".into());
            if lock.clicked() {
                booth.edit(Edit::SetLock {
                    stage: self.stage.id.clone(),
                    param: param.id.clone(),
                    locked: !locked,
                });
            }
        });
        links::editor(ui, booth, &address, param, linked);
    }
}
