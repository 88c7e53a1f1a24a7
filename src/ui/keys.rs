//! The one table of keys, which serves both windows, the `?` sheet and the manual.

use std::collections::HashMap;

use nannou_egui::egui::{Event, Key, Key::*, Modifiers};

use super::{Booth, action::Action};
use crate::show::Host;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Chord {
    Plain,
    Shift,
    /// Ctrl, or ⌘ on macOS.
    Command,
    CommandShift,
}

#[derive(Debug)]
pub struct Shortcut {
    /// As the manual writes it.
    pub keys: &'static str,
    pub does: &'static str,
    chord: Chord,
    row: &'static [Key],
    /// Takes the key's place in `row`.
    action: fn(usize) -> Action,
}

const fn key(
    keys: &'static str,
    chord: Chord,
    row: &'static [Key],
    does: &'static str,
    action: fn(usize) -> Action,
) -> Shortcut {
    Shortcut { keys, does, chord, row, action }
}

use Chord::{Command, CommandShift, Plain, Shift};

/// Each group has a heading.
#[rustfmt::skip]
pub static SHORTCUTS: [(&str, &[Shortcut]); 4] = [
    ("Master", &[
        key("B", Plain, &[B], "Blackout", |_| Action::Press(Host::Blackout)),
        key("Z", Plain, &[Z], "Freeze", |_| Action::Press(Host::Freeze)),
        key("Space", Plain, &[Space], "Pause", |_| Action::Press(Host::Pause)),
        key("Down, Up", Plain, &[ArrowDown, ArrowUp], "Brightness", |up| Action::Step(Host::Brightness, [-0.1, 0.1][up])),
        key("Minus, Plus", Plain, &[Minus, PlusEquals], "Speed", |up| Action::Step(Host::Speed, [-0.25, 0.25][up])),
        key("0", Plain, &[Num0], "Normal speed", |_| Action::Restore(Host::Speed)),
        key("Q to I", Plain, &[Q, W, E, R, T, Y, U, I], "Punch effects, while held", |n| Action::Hold(Host::Punch(n))),
        key("F1 to F8", Plain, &[F1, F2, F3, F4, F5, F6, F7, F8], "Pads, which fire envelopes", |n| Action::Press(Host::Pad(n))),
        key("K", Plain, &[K], "Tap the tempo", |_| Action::Press(Host::Tap)),
        key("L", Plain, &[L], "Start the bar now", |_| Action::Press(Host::Resync)),
    ]),
    ("Looks", &[
        key("1 to 9", Plain, &[Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9], "Recall a cell or a preset", Action::Recall),
        key("Left, Right", Plain, &[ArrowLeft, ArrowRight], "Previous or next cell", |n| Action::Press([Host::Previous, Host::Next][n])),
        key("PgUp, PgDn", Plain, &[PageUp, PageDown], "Previous or next page", |n| Action::Step(Host::Page, [-1.0, 1.0][n])),
        key("Enter", Plain, &[Enter], "Take the preview", |_| Action::Press(Host::Take)),
        key("A", Plain, &[A], "Autopilot", |_| Action::Press(Host::Autopilot)),
        key("C", Plain, &[C], "Add the look to the set", |_| Action::AddToSet),
        key("D", Plain, &[D], "Mutate", |_| Action::OnDeck(Host::Mutate)),
        key("Shift+D", Shift, &[D], "Randomise", |_| Action::OnDeck(Host::Randomise)),
        key("Ctrl+Z", Command, &[Z], "Undo", |_| Action::Press(Host::Undo)),
        key("Ctrl+Shift+Z", CommandShift, &[Z], "Redo", |_| Action::Press(Host::Redo)),
    ]),
    ("Files", &[
        key("Ctrl+S", Command, &[S], "Save", |_| Action::Save),
        key("Ctrl+Shift+S", CommandShift, &[S], "Save as a preset", |_| Action::SaveAs),
        key("Ctrl+N", Command, &[N], "New look", |_| Action::New),
        key("Ctrl+O", Command, &[O], "Open a file", |_| Action::Open),
        key("Ctrl+R", Command, &[R], "Record; twice to stop", |_| Action::Record),
        key("Ctrl+P", Command, &[P], "Save a still", |_| Action::Press(Host::Still)),
        key("M", Plain, &[M], "Mark this moment", |_| Action::Press(Host::Marker)),
        key("Ctrl+Q", Command, &[Q], "Quit", |_| Action::Quit),
    ]),
    ("Window", &[
        key("H", Plain, &[H], "Hide the panels", |_| Action::Hide),
        key("F", Plain, &[F], "Fullscreen", |_| Action::Fullscreen),
        key("O", Plain, &[O], "Projector; twice to close", |_| Action::Projector),
        key("Ctrl+L", Command, &[L], "Show lock", |_| Action::Press(Host::Lock)),
        key("Ctrl+M", Command, &[M], "Learn MIDI and OSC", |_| Action::Learn),
        key("Ctrl+K", Command, &[K], "Find a control", |_| Action::Find),
        // Each keyboard has it elsewhere, so it is known by its text.
        key("?", Plain, &[], "These keys", |_| Action::Keys),
        key("Esc", Plain, &[Escape], "Close or cancel; never quits", |_| Action::Cancel),
    ]),
];

fn shortcuts() -> impl Iterator<Item = &'static Shortcut> {
    SHORTCUTS.iter().flat_map(|(_, shortcuts)| *shortcuts)
}

/// The key for an action, in words.
pub fn key_for(wanted: impl Fn(Action) -> bool) -> Option<&'static str> {
    shortcuts().find_map(|shortcut| {
        let mut places = (0..shortcut.row.len().max(1)).filter(|place| wanted((shortcut.action)(*place)));
        match (places.next()?, places.next()) {
            (place, None) if shortcut.row.len() > 1 => Some(shortcut.row[place].name()),
            _ => Some(shortcut.keys),
        }
    })
}

fn action_of(key: Key, modifiers: Modifiers) -> Option<Action> {
    let with = |chord: Chord| {
        let mut same_chord = shortcuts().filter(|shortcut| shortcut.chord == chord);
        same_chord
            .find_map(|shortcut| Some((shortcut.action)(shortcut.row.iter().position(|own| *own == key)?)))
    };
    match (modifiers.command || modifiers.ctrl, modifiers.shift) {
        // Alt belongs to the window manager.
        _ if modifiers.alt => None,
        (true, true) => with(CommandShift),
        (true, false) => with(Command),
        // Some keyboards need Shift for digits, and most for plus.
        (false, true) => with(Shift).or_else(|| with(Plain)),
        (false, false) => with(Plain),
    }
}

/// The keys that are down in one window, with what each of them set off.
#[derive(Default)]
pub struct Keyboard(HashMap<Key, Option<Action>>);

impl Keyboard {
    /// While `typing`, presses are noted and do nothing. Releases always count.
    pub fn hear(&mut self, event: &Event, typing: bool, booth: &mut Booth) {
        match event {
            Event::Key { key, pressed: true, modifiers, .. } if !self.0.contains_key(key) => {
                let action = action_of(*key, *modifiers).filter(|_| !typing);
                self.0.insert(*key, action);
                action.into_iter().for_each(|action| booth.act(action));
            }
            Event::Key { key, pressed: false, .. } => {
                self.0.remove(key).flatten().into_iter().for_each(|action| booth.let_go(action));
            }
            Event::Text(text) if text == "?" && !typing => booth.act(Action::Keys),
            Event::WindowFocused(false) => {
                self.0.drain().filter_map(|(_, action)| action).for_each(|action| booth.let_go(action));
            }
            _ => {}
        }
    }
}
