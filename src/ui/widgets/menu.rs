//! Menus and other things that open beside a control. One is open at a time.

use nannou_egui::egui::{
    Align2, Area, Frame, Id, Key, Order, Pos2, Rect, Response, ScrollArea, Sense, Ui, pos2, vec2,
};

use super::{Icon, text};
use crate::ui::theme::{self, RADIUS, ROW};

/// Opens under `anchor` on a click.
pub fn menu(anchor: &Response, width: f32, content: impl FnOnce(&mut Ui)) {
    popup(anchor, anchor.id.with("menu"), anchor.clicked().then_some(anchor.rect), width, content);
}

/// Opens at the pointer on a right click.
pub fn context_menu(anchor: &Response, width: f32, content: impl FnOnce(&mut Ui)) {
    let pointer = anchor.interact_pointer_pos().filter(|_| anchor.secondary_clicked());
    let beside = pointer.map(|pointer| Rect::from_min_max(pointer, pointer));
    popup(anchor, anchor.id.with("context menu"), beside, width, content);
}

fn popup(anchor: &Response, id: Id, toggled_beside: Option<Rect>, width: f32, content: impl FnOnce(&mut Ui)) {
    let ctx = &anchor.ctx;
    if let Some(beside) = toggled_beside {
        ctx.memory_mut(|memory| {
            memory.toggle_popup(id);
            memory.data.insert_temp(id, beside);
        });
    }
    let open = ctx.memory(|memory| memory.is_popup_open(id).then(|| memory.data.get_temp::<Rect>(id)));
    let Some(beside) = open.flatten() else { return };
    let screen = ctx.screen_rect();
    let (above, below) = (beside.top() - screen.top(), screen.bottom() - beside.bottom());
    let (corner, pivot, room): (Pos2, _, _) = match below > above.min(360.0) {
        true => (beside.left_bottom() + vec2(0.0, 3.0), Align2::LEFT_TOP, below),
        false => (beside.left_top() - vec2(0.0, 3.0), Align2::LEFT_BOTTOM, above),
    };
    let area = Area::new(id).order(Order::Foreground).fixed_pos(corner).pivot(pivot).constrain(true);
    let shown = area.show(ctx, |ui| {
        Frame::menu(ui.style()).show(ui, |ui| {
            ui.set_width(width);
            ui.spacing_mut().item_spacing.y = 2.0;
            ScrollArea::vertical().min_scrolled_height(room - 24.0).max_height(room - 24.0).show(ui, content);
        })
    });
    let outside = |at: Pos2| !shown.response.rect.contains(at) && !beside.contains(at);
    let dismissed = ctx.input(|input| {
        input.key_pressed(Key::Escape)
            || input.pointer.any_pressed() && input.pointer.press_origin().is_some_and(outside)
    });
    if dismissed && toggled_beside.is_none() {
        ctx.memory_mut(|memory| memory.close_popup());
    }
}

/// A line of a menu. Clicking it closes the menu.
pub fn item(ui: &mut Ui, label: &str) -> bool {
    option(ui, label, "", false)
}

/// A line that may be the chosen one, with a remark at its right.
pub fn option(ui: &mut Ui, label: &str, remark: &str, chosen: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW - 2.0), Sense::click());
    if ui.is_rect_visible(rect) {
        let painter = ui.painter();
        if response.hovered() {
            painter.rect_filled(rect, RADIUS, theme::HOVERED);
        }
        let remark = painter.text(
            rect.right_center() - vec2(8.0, 0.0),
            Align2::RIGHT_CENTER,
            remark,
            theme::SMALL,
            theme::DIM,
        );
        let ink = if chosen { theme::ACCENT } else { theme::TEXT };
        text::line(
            painter,
            rect.left_center() + vec2(8.0, 0.0),
            label,
            theme::BODY,
            ink,
            remark.left() - rect.left() - 12.0,
        );
    }
    if response.clicked() {
        ui.memory_mut(|memory| memory.close_popup());
    }
    response.clicked()
}

/// A line that is greyed out unless `enabled`.
pub fn item_if(ui: &mut Ui, enabled: bool, label: &str) -> bool {
    ui.add_enabled_ui(enabled, |ui| item(ui, label)).inner
}

/// A row that shows what is chosen, for a [`menu`] to open from.
pub fn dropdown(ui: &mut Ui, label: &str, chosen: &str, width: f32) -> Response {
    let room = if label.is_empty() { width - 32.0 } else { width * 0.58 };
    let chosen = text::fitted(ui.painter(), chosen, theme::BODY, theme::TEXT, room);
    let (rect, response) = super::row(ui, label, width, chosen.size().x + 30.0);
    let left = if label.is_empty() { rect.left() + 8.0 } else { rect.right() - 25.0 - chosen.size().x };
    ui.painter().galley(pos2(left, rect.center().y - chosen.size().y / 2.0), chosen);
    Icon::DOWN.paint(ui.painter(), rect.right_center() - vec2(13.0, 0.0), theme::DIM);
    response
}

/// A dropdown across the panel that picks one of some named values.
pub fn choose<T: PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (String, T)>,
) -> Response {
    let options: Vec<_> = options.into_iter().collect();
    let chosen = options.iter().find(|(_, option)| option == value).map_or("…", |(name, _)| name);
    let response = dropdown(ui, label, chosen, ui.available_width());
    menu(&response, response.rect.width() - 12.0, |ui| {
        for (name, candidate) in options {
            if option(ui, &name, "", candidate == *value) {
                *value = candidate;
            }
        }
    });
    response
}
