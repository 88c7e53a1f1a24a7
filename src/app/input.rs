//! Turns a window's events into egui's, adding what nannou_egui leaves out.

use std::collections::HashMap;

use nannou::winit::{
    event::{ElementState, KeyboardInput, ScanCode, VirtualKeyCode as Code, WindowEvent},
    window::CursorIcon,
};
use nannou_egui::egui::{self, Event, Key};

use crate::param::Size;

pub struct Input {
    inner: nannou_egui::Input,
    /// By place on the keyboard, since Shift can rename a key before it comes up. `None` for a key
    /// that was down already when focus came, whose repeats must not look like a press.
    held: HashMap<ScanCode, Option<Key>>,
}

impl Input {
    pub fn new() -> Self {
        Self { inner: nannou_egui::Input::new(1.0, [1, 1]), held: HashMap::new() }
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        let raw = &mut self.inner.raw;
        match event {
            WindowEvent::KeyboardInput { input, is_synthetic, .. } => self.key(event, input, *is_synthetic),
            WindowEvent::Focused(focused) => {
                raw.focused = *focused;
                if !focused {
                    self.release_keys();
                }
                self.inner.raw.events.push(Event::WindowFocused(*focused));
            }
            WindowEvent::HoveredFile(path) => {
                raw.hovered_files.push(egui::HoveredFile { path: Some(path.clone()), ..Default::default() });
            }
            WindowEvent::HoveredFileCancelled => raw.hovered_files.clear(),
            WindowEvent::DroppedFile(path) => {
                raw.hovered_files.clear();
                raw.dropped_files.push(egui::DroppedFile { path: Some(path.clone()), ..Default::default() });
            }
            // Windows reports AltGr, which types letters on many keyboards, as Ctrl and Alt.
            WindowEvent::ReceivedCharacter(letter) if raw.modifiers.ctrl && raw.modifiers.alt => {
                if cfg!(windows) && !letter.is_control() {
                    raw.events.push(Event::Text(letter.to_string()));
                }
            }
            // Size and scale come with `take`.
            WindowEvent::ScaleFactorChanged { .. } => {}
            _ => self.inner.handle_raw_event(event),
        }
    }

    fn key(&mut self, event: &WindowEvent, input: &KeyboardInput, is_synthetic: bool) {
        let pressed = input.state == ElementState::Pressed;
        let (key, repeat) = match self.held.get(&input.scancode) {
            _ if !pressed => (self.held.remove(&input.scancode).flatten(), false),
            Some(key) => (*key, true),
            None => {
                let key = if is_synthetic { None } else { self.name(event, input.virtual_keycode) };
                self.held.insert(input.scancode, key);
                (key, false)
            }
        };
        let raw = &mut self.inner.raw;
        raw.events.extend(key.map(|key| Event::Key { key, pressed, repeat, modifiers: raw.modifiers }));
    }

    fn name(&mut self, event: &WindowEvent, code: Option<Code>) -> Option<Key> {
        let before = self.inner.raw.events.len();
        self.inner.handle_raw_event(event);
        match self.inner.raw.events.drain(before..).next() {
            Some(Event::Key { key, .. }) => Some(key),
            _ => MORE_KEYS.iter().find(|(known, _)| Some(*known) == code).map(|(_, key)| *key),
        }
    }

    fn release_keys(&mut self) {
        let modifiers = egui::Modifiers::NONE;
        let released = self.held.drain().filter_map(|(_, key)| key);
        self.inner.raw.events.extend(released.map(|key| Event::Key {
            key,
            pressed: false,
            repeat: false,
            modifiers,
        }));
        self.inner.raw.modifiers = modifiers;
    }

    pub fn is_pending(&self) -> bool {
        !self.inner.raw.events.is_empty() || !self.inner.raw.dropped_files.is_empty()
    }

    pub fn has_key(&self) -> bool {
        self.inner.raw.events.iter().any(|event| matches!(event, Event::Key { .. }))
    }

    /// What the keyboard did since the last call. The pointer and files are forgotten.
    pub fn take_keys(&mut self) -> impl Iterator<Item = Event> + use<> {
        let is_keyboard =
            |event: &Event| matches!(event, Event::Key { .. } | Event::Text(_) | Event::WindowFocused(_));
        self.inner.raw.take().events.into_iter().filter(is_keyboard)
    }

    /// What happened since the last call, for a frame of this size.
    pub fn take(&mut self, size: Size, pixels_per_point: f32) -> egui::RawInput {
        self.inner.window_scale_factor = pixels_per_point;
        let points = egui::vec2(size.width as f32, size.height as f32) / pixels_per_point;
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points)),
            pixels_per_point: Some(pixels_per_point),
            ..self.inner.raw.take()
        };
        self.inner.raw.events = input.events.split_off(one_frames_worth(&input.events));
        input
    }
}

/// egui sees only where a frame's events leave things, so on a slow frame a quick drag would be lost,
/// or a paste come before its copy. A press, the moves after it, a release and a chord get a frame each.
fn one_frames_worth(events: &[Event]) -> usize {
    let mut has_moved = false;
    for (index, event) in events.iter().enumerate() {
        match event {
            Event::PointerMoved(_) => has_moved = true,
            Event::PointerButton { .. } if has_moved => return index,
            Event::PointerButton { .. } => return index + 1,
            Event::Key { pressed: true, modifiers, .. } if modifiers.command => return index + 1,
            _ => {}
        }
    }
    events.len()
}

#[rustfmt::skip]
const MORE_KEYS: &[(Code, Key)] = &[
    (Code::F1, Key::F1), (Code::F2, Key::F2), (Code::F3, Key::F3), (Code::F4, Key::F4),
    (Code::F5, Key::F5), (Code::F6, Key::F6), (Code::F7, Key::F7), (Code::F8, Key::F8),
    (Code::F9, Key::F9), (Code::F10, Key::F10), (Code::F11, Key::F11), (Code::F12, Key::F12),
    (Code::Numpad0, Key::Num0), (Code::Numpad1, Key::Num1), (Code::Numpad2, Key::Num2),
    (Code::Numpad3, Key::Num3), (Code::Numpad4, Key::Num4), (Code::Numpad5, Key::Num5),
    (Code::Numpad6, Key::Num6), (Code::Numpad7, Key::Num7), (Code::Numpad8, Key::Num8),
    (Code::Numpad9, Key::Num9), (Code::NumpadEnter, Key::Enter),
    (Code::Minus, Key::Minus), (Code::NumpadSubtract, Key::Minus),
    (Code::Equals, Key::PlusEquals), (Code::Plus, Key::PlusEquals), (Code::NumpadAdd, Key::PlusEquals),
];

/// The platform's cursor for one of egui's.
pub fn cursor(icon: egui::CursorIcon) -> CursorIcon {
    use egui::CursorIcon::*;
    match icon {
        PointingHand => CursorIcon::Hand,
        Text => CursorIcon::Text,
        Crosshair => CursorIcon::Crosshair,
        Grab => CursorIcon::Grab,
        Grabbing => CursorIcon::Grabbing,
        Move | AllScroll => CursorIcon::Move,
        NotAllowed | NoDrop => CursorIcon::NotAllowed,
        Help => CursorIcon::Help,
        Progress | Wait => CursorIcon::Progress,
        ResizeHorizontal | ResizeColumn | ResizeEast | ResizeWest => CursorIcon::EwResize,
        ResizeVertical | ResizeRow | ResizeNorth | ResizeSouth => CursorIcon::NsResize,
        ResizeNwSe | ResizeNorthWest | ResizeSouthEast => CursorIcon::NwseResize,
        ResizeNeSw | ResizeNorthEast | ResizeSouthWest => CursorIcon::NeswResize,
        _ => CursorIcon::Default,
    }
}
