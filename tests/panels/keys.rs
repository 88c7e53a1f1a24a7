//! Keys, in both windows, and the steps that guard against accidents.

use nannou_egui::egui::{Event, Key, Modifiers, PointerButton};
use virga::{
    param::Size,
    show::Host,
    ui::{Projector, Request, SHORTCUTS},
};

use super::rig::{Rig, key_event};

#[test]
fn the_manual_and_the_sheet_list_every_key() {
    let (manual, mut rig) = (include_str!("../../docs/controls.md"), Rig::playing(&[]));
    rig.frame([Event::Text("?".into())]);
    rig.text("Keys");
    for shortcut in SHORTCUTS.iter().flat_map(|(_, shortcuts)| *shortcuts) {
        let row = format!("| {} | {} |", shortcut.keys, shortcut.does);
        assert!(manual.contains(&row), "docs/controls.md lacks {row}");
        assert!(rig.says(shortcut.does), "the sheet lacks {row}");
    }
}

#[test]
fn no_shortcut_fires_while_typing_or_on_auto_repeat_and_esc_never_quits() {
    let mut rig = Rig::playing(&[]);
    rig.click_on("Search");
    rig.key(Key::B);
    assert!(!rig.desk().show.master.blackout);
    (0..3).for_each(|_| rig.key(Key::Escape));
    assert_eq!(rig.ui.take_requests(), []);

    (0..4).for_each(|_| rig.frame([key_event(Key::B, true)]));
    rig.frame([key_event(Key::B, false)]);
    rig.settle();
    assert!(rig.desk().show.master.blackout);

    // Tab must not leave a button holding the keyboard.
    rig.key(Key::Tab);
    rig.key(Key::B);
    assert!(!rig.desk().show.master.blackout);
}

#[test]
fn quick_presses_all_count_even_before_the_engine_has_answered() {
    let mut rig = Rig::playing(&[]);
    let strokes = |key| [key_event(key, true), key_event(key, false)];
    rig.frame([Key::Z, Key::Z, Key::ArrowDown, Key::ArrowDown, Key::ArrowDown].map(strokes).concat());
    rig.settle();
    let master = rig.desk().show.master;
    assert!(!master.freeze && (master.brightness - 0.7).abs() < 1e-9, "{master:?}");
}

#[test]
fn a_punch_ends_on_release_or_on_lost_focus_in_either_window() {
    let mut rig = Rig::playing(&[]);
    for in_projector in [false, true] {
        for end in [key_event(Key::W, false), Event::WindowFocused(false)] {
            for (event, held) in [(key_event(Key::W, true), true), (end, false)] {
                if in_projector {
                    rig.ui.projector_event(&event)
                } else {
                    rig.frame([event])
                }
                rig.settle();
                assert_eq!(rig.desk().show.master.punches[1], held);
            }
        }
    }
    let button = rig.control(&Host::Punch(0).address()).center();
    for held in [true, false] {
        rig.button(button, PointerButton::Primary, held);
        rig.settle();
        assert_eq!(rig.desk().show.master.punches[0], held);
    }
}

#[test]
fn stopping_a_recording_takes_a_second_step_and_gives_a_report() {
    let mut rig = Rig::playing(&["grain"]);
    rig.click_on("Record");
    rig.until("the recording's figures", |rig| {
        (rig.says("repeated") && rig.says("of disk left")).then_some(())
    });
    rig.ui.ask_to_quit();
    assert_eq!(rig.ui.take_requests(), []);
    rig.click_on("Cancel");
    rig.press(Modifiers::COMMAND, Key::R);
    assert!(rig.desk().recording && rig.says("Once more to stop"));
    rig.key(Key::Escape);
    rig.frame([true, false, true, false].map(|pressed| Event::Key {
        key: Key::R,
        pressed,
        repeat: false,
        modifiers: Modifiers::COMMAND,
    }));
    rig.until_told(".mp4");
    rig.until("it to stop", |rig| (!rig.desk().recording).then_some(()));
}

#[test]
fn closing_the_projector_or_quitting_before_an_audience_takes_a_second_step() {
    let mut rig = Rig::playing(&[]);
    rig.key(Key::O);
    rig.press(Modifiers::COMMAND, Key::Q);
    assert_eq!(rig.ui.take_requests(), [Request::Projector(true), Request::Quit]);

    rig.windows.projector = Projector::Open { size: Size::new(128, 64) };
    rig.frame([key_event(Key::O, true), key_event(Key::O, false)]);
    assert_eq!(rig.ui.take_requests(), []);
    rig.frame([key_event(Key::O, true), key_event(Key::O, false)]);
    assert_eq!(rig.ui.take_requests(), [Request::Projector(false)]);

    rig.press(Modifiers::COMMAND, Key::Q);
    rig.key(Key::Enter);
    assert_eq!(rig.ui.take_requests(), []);
    rig.click_on("Quit");
    assert_eq!(rig.ui.take_requests(), [Request::Quit]);
}

#[test]
fn with_the_panels_hidden_no_text_shows_not_even_an_error() {
    let mut rig = Rig::playing(&["no such plugin"]);
    rig.until_told("no such plugin");
    rig.key(Key::H);
    assert_eq!(rig.texts().next(), None);
}

#[test]
fn the_canvas_matches_the_projector_in_a_click_and_a_badge_shows_the_limiter_off() {
    let mut rig = Rig::playing(&[]);
    rig.windows.projector = Projector::Open { size: Size::new(128, 64) };
    rig.click_on("64 × 36");
    rig.click_on("Match the projector, 128x64");
    assert_eq!(rig.desk().show.canvas, Size::new(128, 64));
    assert!(!rig.says("FLASH LIMITER OFF"));
    rig.click_on("Flash limiter");
    assert!(!rig.live.settings().flash_limit && rig.says("FLASH LIMITER OFF"));
}
