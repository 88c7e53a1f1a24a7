//! The colours, type and spacing of the control window.
//!
//! It is used in the dark beside a bright picture, so surfaces are near black and only what is
//! live takes the accent. Red is kept for what the audience would notice, amber for warnings.

use nannou_egui::egui::{
    self, Color32, FontData, FontDefinitions, FontFamily, FontId, Margin, Rounding, Stroke, TextStyle,
    epaint::Shadow, style::WidgetVisuals, vec2,
};

/// Behind the canvas.
pub const VOID: Color32 = Color32::from_rgb(0x08, 0x09, 0x0c);
pub const PANEL: Color32 = Color32::from_rgb(0x11, 0x13, 0x18);
pub const CARD: Color32 = Color32::from_rgb(0x19, 0x1c, 0x23);
/// A control at rest.
pub const RAISED: Color32 = Color32::from_rgb(0x24, 0x28, 0x32);
pub const HOVERED: Color32 = Color32::from_rgb(0x30, 0x36, 0x43);
pub const LINE: Color32 = Color32::from_rgb(0x25, 0x29, 0x33);

pub const TEXT: Color32 = Color32::from_rgb(0xe9, 0xec, 0xf2);
pub const DIM: Color32 = Color32::from_rgb(0xa0, 0xa8, 0xb8);
pub const FAINT: Color32 = Color32::from_rgb(0x66, 0x6e, 0x80);

pub const ACCENT: Color32 = Color32::from_rgb(0x62, 0xd4, 0xf0);
/// The accent as a surface that text can stand on.
pub const WASH: Color32 = Color32::from_rgb(0x23, 0x49, 0x58);
pub const DANGER: Color32 = Color32::from_rgb(0xff, 0x5a, 0x60);
pub const WARNING: Color32 = Color32::from_rgb(0xf5, 0xb8, 0x4a);

pub const SMALL: FontId = FontId::proportional(12.0);
pub const BODY: FontId = FontId::proportional(14.0);
pub const LARGE: FontId = FontId::proportional(17.0);
pub const CODE: FontId = FontId::monospace(12.0);

/// The height of a control, in points.
pub const ROW: f32 = 26.0;
pub const GAP: f32 = 4.0;
pub const PADDING: f32 = 10.0;
pub const RADIUS: f32 = 4.0;

pub fn apply(ctx: &egui::Context) {
    let mut fonts = FontDefinitions::default();
    fonts.font_data.insert("inter".into(), FontData::from_static(damascene_fonts_inter::INTER_VARIABLE));
    fonts.families.entry(FontFamily::Proportional).or_default().insert(0, "inter".into());
    ctx.set_fonts(fonts);

    let mut style = egui::Style {
        text_styles: [
            (TextStyle::Small, SMALL),
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Heading, LARGE),
            (TextStyle::Monospace, CODE),
        ]
        .into(),
        ..Default::default()
    };
    style.interaction.tooltip_delay = 0.4;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(GAP, GAP);
    spacing.interact_size = vec2(ROW, ROW);
    spacing.menu_margin = Margin::same(6.0);
    spacing.slider_width = 220.0;
    spacing.tooltip_width = 320.0;
    (spacing.scroll_bar_width, spacing.scroll_bar_inner_margin) = (5.0, 3.0);

    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, CARD, VOID);
    visuals.window_stroke = Stroke::new(1.0, HOVERED);
    (visuals.window_rounding, visuals.menu_rounding) = (Rounding::same(8.0), Rounding::same(6.0));
    visuals.popup_shadow = Shadow { extrusion: 14.0, color: Color32::from_black_alpha(110) };
    visuals.selection = egui::style::Selection { bg_fill: WASH, stroke: Stroke::new(1.0, ACCENT) };
    visuals.text_cursor = Stroke::new(1.5, ACCENT);
    visuals.clip_rect_margin = 0.0;
    let widget = |fill, line| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke: Stroke::new(1.0, line),
        rounding: Rounding::same(RADIUS),
        fg_stroke: Stroke::new(1.0, TEXT),
        expansion: 0.0,
    };
    visuals.widgets = egui::style::Widgets {
        noninteractive: widget(PANEL, LINE),
        inactive: widget(HOVERED, LINE),
        hovered: widget(FAINT, HOVERED),
        active: widget(DIM, ACCENT),
        open: widget(HOVERED, HOVERED),
    };
    ctx.set_style(style);
}

pub fn panel() -> egui::Frame {
    egui::Frame::none().fill(PANEL).inner_margin(PADDING)
}

/// A strip that is one control high.
pub fn bar() -> egui::Frame {
    panel().inner_margin(Margin::symmetric(PADDING, 0.0))
}

pub fn card() -> egui::Frame {
    egui::Frame::none().fill(CARD).rounding(6.0).inner_margin(6.0)
}
