//! The controls that are generated from a plugin's description, and the chain around them.

use nannou_egui::egui::{Event, Key, Modifiers, PointerButton, Rect, pos2, vec2};
use rand::{Rng, SeedableRng};
use virga::{
    modulate::Source,
    param::{Blend, Value},
    show::{BYPASS, Deck, Host, Look, Stage},
};

use super::rig::{Rig, at, key_event};
use crate::common::Home;

const EVERY_KIND: &str = r#"/*{ "INPUTS": [
    { "NAME": "amount", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 10, "HELP": "How much of it" },
    { "NAME": "other", "TYPE": "float", "DEFAULT": 0.5 },
    { "NAME": "on", "TYPE": "bool", "DEFAULT": false },
    { "NAME": "mode", "TYPE": "long", "VALUES": [3, 7], "LABELS": ["Three", "Seven"], "DEFAULT": 3 },
    { "NAME": "where", "TYPE": "point2D", "DEFAULT": [0, 0], "MIN": [-1, -1], "MAX": [1, 1] },
    { "NAME": "tint", "TYPE": "color", "DEFAULT": [1, 1, 1, 1] }
] }*/
void main() { gl_FragColor = tint; }
"#;

fn every_kind() -> Rig {
    let home = Home::new();
    let plugin = home.write("kinds.fs", EVERY_KIND);
    Rig::start(home, Look::of(vec![Stage::new(plugin.to_str().unwrap())]), |_| {})
}

/// The link and the lock stand to the right of a control.
fn beside(control: Rect, place: usize) -> nannou_egui::egui::Pos2 {
    control.right_center() + vec2(13.0 + 18.0 * place as f32, 0.0)
}

#[test]
fn a_fader_moves_from_where_it_stands_and_a_drag_is_one_step_to_undo() {
    let (mut rig, amount) = (every_kind(), at("kinds", "amount"));
    let fader = rig.control(&amount);
    rig.click(fader.center());
    assert_eq!(rig.number(&amount), 2.0, "a click must not jump it");
    rig.drag(fader.center(), fader.center() + vec2(fader.width() * 0.3, 0.0));
    assert!((rig.number(&amount) - 5.0).abs() < 0.01, "{}", rig.number(&amount));
    rig.modifiers = Modifiers::SHIFT;
    rig.drag(fader.center(), fader.center() + vec2(fader.width() * 0.3, 0.0));
    rig.modifiers = Modifiers::NONE;
    assert!((rig.number(&amount) - 5.3).abs() < 0.01, "{}", rig.number(&amount));

    rig.press(Modifiers::COMMAND, Key::Z);
    assert!((rig.number(&amount) - 5.0).abs() < 0.01);
    rig.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.number(&amount), 2.0);
    rig.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert!((rig.number(&amount) - 5.0).abs() < 0.01);
}

#[test]
fn a_number_can_be_typed_and_a_double_click_resets_it() {
    let (mut rig, amount) = (every_kind(), at("kinds", "amount"));
    let fader = rig.control(&amount);
    let reading = fader.right_center() - vec2(14.0, 0.0);
    for (typed, expected) in [("7,25", 7.25), ("99", 10.0), ("much", 10.0)] {
        rig.click(reading);
        rig.enter(typed);
        assert_eq!(rig.number(&amount), expected, "after typing {typed}");
    }
    rig.until_told("a number from 0 to 10");
    rig.click(reading);
    rig.frame([Event::Text("4".into())]);
    rig.key(Key::Escape);
    assert_eq!(rig.number(&amount), 10.0);
    rig.clicks(fader.center(), PointerButton::Primary, 2);
    assert_eq!(rig.number(&amount), 2.0);
    rig.until("the help", |rig| rig.says("How much of it").then_some(()));
}

#[test]
fn each_kind_of_parameter_has_a_widget_that_sets_it() {
    let mut rig = every_kind();
    let [on, mode, point, tint] = ["on", "mode", "where", "tint"].map(|param| at("kinds", param));
    let [switch, menu, pad, swatch] = [&on, &mode, &point, &tint].map(|address| rig.control(address));
    rig.click(switch.center());
    rig.click(menu.center());
    rig.click_on("Seven");
    rig.drag(pad.center(), pad.right_top() + vec2(30.0, -30.0));
    rig.click(swatch.center());
    let hex = rig.text("#ffffff");
    rig.click(hex);
    rig.press(Modifiers::COMMAND, Key::A);
    rig.enter("ff0033");
    assert_eq!(rig.value(&on), Value::Bool(true));
    assert_eq!(rig.number(&mode), 7.0);
    assert_eq!(rig.value(&point), Value::Point([1.0, 1.0]));
    assert_eq!(rig.value(&tint), Value::Color([1.0, 0.0, 0.2, 1.0]));
}

#[test]
fn randomise_leaves_a_locked_parameter_and_the_master_alone() {
    let (mut rig, amount) = (every_kind(), at("kinds", "amount"));
    let fader = rig.control(&amount);
    rig.click(beside(fader, 1));
    rig.press(Modifiers::SHIFT, Key::D);
    assert_eq!(rig.number(&amount), 2.0);
    assert_ne!(rig.number(&at("kinds", "other")), 0.5);
    assert_eq!(rig.number(&Host::Brightness.address()), 1.0);
}

#[test]
fn two_clicks_link_a_slider_and_a_drag_draws_its_band() {
    let (mut rig, amount) = (every_kind(), at("kinds", "amount"));
    let links = |rig: &Rig| rig.desk().show.air.look.stage("kinds").unwrap().links("amount").to_vec();
    let fader = rig.control(&amount);
    rig.click(beside(fader, 0));
    rig.click_on("LFO");
    assert!(matches!(links(&rig)[..], [ref link] if matches!(link.source, Source::Lfo(_))));
    rig.until("it to move", |rig| {
        rig.live.status().moving.get(&amount).filter(|moving| **moving != 2.0.into()).copied()
    });
    assert_eq!(rig.number(&amount), 2.0);

    rig.click_on("Follows");
    rig.click_on("Band");
    let [low, high] = ["100", "1k"].map(|mark| rig.text(mark));
    rig.drag(low, high);
    let Source::Band([from, to]) = links(&rig)[0].source else { panic!("{:?}", links(&rig)) };
    assert!((95.0..105.0).contains(&from) && (950.0..1050.0).contains(&to), "{from} to {to} Hz");
}

#[test]
fn stages_are_added_reordered_bypassed_and_removed() {
    let mut rig = Rig::playing(&["grain"]);
    rig.click_on("Add a filter");
    rig.click_on("Search");
    rig.enter("greysc");
    assert_eq!(rig.stages(Deck::Air), ["grain", "greyscale"]);
    let [grain, greyscale] = ["grain", "greyscale"].map(|stage| rig.control(&at(stage, BYPASS)));
    rig.drag(greyscale.center() + vec2(60.0, 0.0), grain.center() + vec2(60.0, 0.0));
    assert_eq!(rig.stages(Deck::Air), ["greyscale", "grain"]);
    let power = rig.control(&at("greyscale", BYPASS));
    rig.click(power.center());
    assert!(rig.desk().show.air.look.stage("greyscale").unwrap().bypass);

    let remove = pos2(rig.size.x - 32.0, power.center().y);
    rig.press(Modifiers::COMMAND, Key::L);
    rig.click(remove);
    assert_eq!(rig.stages(Deck::Air), ["greyscale", "grain"], "the show is locked");
    rig.press(Modifiers::COMMAND, Key::L);
    rig.click(remove);
    assert_eq!(rig.stages(Deck::Air), ["grain"]);
}

#[test]
fn a_layer_of_text_is_added_blended_and_muted() {
    let mut rig = Rig::playing(&["grain"]);
    for label in ["Layer", "Media", "Text…"] {
        rig.click_on(label);
    }
    rig.enter("Tonight");
    rig.click_on("Blend");
    rig.click_on("screen");
    let mute = rig.control(&at("layer-2", "mute"));
    rig.click(mute.center());
    let look = rig.desk().show.air.look.clone();
    assert_eq!((look.layers.len(), look.layers[1].blend, look.layers[1].mute), (2, Blend::Screen, true));
    assert_eq!(look.media().collect::<Vec<_>>(), [&virga::media::Medium::Text("Tonight".into())]);
}

#[test]
fn a_shader_that_breaks_shows_its_line_on_the_card() {
    let mut rig = every_kind();
    rig.home.write("kinds.fs", EVERY_KIND.replace("= tint", "= missing"));
    rig.until("the error", |rig| rig.says("The last good version is running").then_some(()));
    assert!(rig.texts().any(|(text, rect)| text.contains("kinds.fs:9") && rect.left() > 1000.0));
}

#[test]
fn a_control_below_the_fold_is_found_by_name() {
    let mut rig = Rig::playing(&["cloud", "cloud", "grain"]);
    let intensity = at("grain", "intensity");
    assert_eq!(rig.ui.locate(&intensity), None);
    rig.press(Modifiers::COMMAND, Key::K);
    rig.enter("grain.intensity");
    assert!(rig.control(&intensity).bottom() < rig.size.y - 70.0);
}

#[test]
fn nothing_overlaps_or_leaves_the_window_from_a_small_laptop_to_4k() {
    let mut rig = Rig::playing(&["grain"]);
    rig.key(Key::C);
    for size in [vec2(1024.0, 640.0), vec2(1366.0, 700.0), vec2(3840.0, 2160.0)] {
        rig.size = size;
        rig.settle();
        let hosts = Host::all().map(Host::address).chain([at("grain", "intensity"), at("layer", "solo")]);
        let places: Vec<_> = hosts.filter_map(|address| Some((rig.ui.locate(&address)?, address))).collect();
        assert!(places.len() > 30, "only {} controls show at {size:?}", places.len());
        for (index, (rect, address)) in places.iter().enumerate() {
            assert!(Rect::from_min_size(pos2(0.0, 0.0), size).contains_rect(*rect), "{address} at {size:?}");
            let other = places[..index].iter().find(|(other, _)| other.shrink(0.5).intersects(*rect));
            assert!(other.is_none(), "{address} lies over {other:?} at {size:?}");
        }
    }
}

#[test]
fn random_hands_on_the_inspector_leave_a_show_that_still_plays() {
    let (mut rig, mut random) = (every_kind(), rand_pcg::Pcg32::seed_from_u64(7));
    let keys = [Key::Enter, Key::Escape, Key::Tab, Key::Space, Key::C, Key::D, Key::Q, Key::ArrowRight];
    let before = rig.desk().show.air.look.clone();
    let mut edited = false;
    for step in 0..300 {
        let top = if step < 20 { 110.0 } else { 50.0 };
        let pos = pos2(random.gen_range(1030.0..1366.0), random.gen_range(top..460.0));
        rig.button(pos, PointerButton::Primary, true);
        rig.button(
            pos + vec2(random.gen_range(-40.0..40.0), 0.0) * f32::from(random.gen_bool(0.3)),
            PointerButton::Primary,
            false,
        );
        if random.gen_bool(0.2) {
            let key = keys[random.gen_range(0..keys.len())];
            rig.frame([Event::Text("1e9".into()), key_event(key, true), key_event(key, false)]);
        }
        // Now and then the window is dragged down to nothing.
        rig.size = if step % 50 == 49 {
            vec2(random.gen_range(1.0..700.0), random.gen_range(1.0..300.0))
        } else {
            vec2(1366.0, 768.0)
        };
        // The first clicks stay under the tabs, and the engine has its turn, so that some land on air.
        if step < 20 {
            rig.settle();
        }
        rig.frame([]);
        edited |= rig.desk().show.air.look != before;
    }
    // A field, in a menu, over a question, may each take one.
    (0..4).for_each(|_| rig.key(Key::Escape));
    rig.key(Key::B);
    assert_eq!((edited, rig.desk().show.master.blackout, rig.live.crashed()), (true, true, None));
}
