//! Commands, undo, launches and the crossfader, without a GPU.

mod common;

use std::sync::Arc;

use common::rehearsal::{Rehearsal, cue, look, set, value};
use proptest::prelude::*;
use rand::SeedableRng;
use virga::{
    render::Scene,
    show::{
        Address, Arrange, Cell, Command, Cue, Deck, Edit, History, Host, Inbox, Layer, Look, Origin, Show,
        Stage, randomise,
    },
};

const CLOUD: &str = r#"{"plugin": "cloud"}, {"plugin": "grain"}"#;
const GRADIENT: &str = r#"{"plugin": "gradient"}"#;

/// Sends commands as the live show does, past the history.
struct Editor(Rehearsal, History);

impl Editor {
    fn of(stages: &str) -> Self {
        Self(Rehearsal::of(cue("first", stages), 10.0), History::default())
    }

    fn send(&mut self, command: Command) {
        self.1.note(self.0.show(), &command);
        // An edit that names something gone is refused, and changes nothing.
        self.0.performance.apply(command).ok();
    }

    fn undo(&mut self) -> bool {
        self.1.undo(self.0.show()).map(|command| self.0.send(command)).is_some()
    }

    fn redo(&mut self) -> bool {
        self.1.redo(self.0.show()).map(|command| self.0.send(command)).is_some()
    }

    fn intensity(&mut self) -> f64 {
        value(&self.0.step(), "grain", "intensity")
    }
}

/// A page of cells that all have different stages, with the first on air.
fn with_cells(count: usize) -> Rehearsal {
    let mut show = Rehearsal::of_show(Show::default(), 10.0);
    let cell = |number| {
        Cell::new(format!("{number}"), cue("", &format!(r#"{{"id": "g{number}", "plugin": "grain"}}"#)).look)
    };
    show.send(Command::Arrange(Arrange::AddCells {
        page: 0,
        index: 0,
        cells: (0..count).map(cell).collect(),
    }));
    show.send(Command::fire(Host::Cell(0)));
    show.until(1.0);
    show
}

fn progress(scene: &Scene) -> Option<f64> {
    Some((scene.transition.as_ref()?.stage.values[0].numbers()[0] * 1e6).round() / 1e6)
}

#[test]
fn a_drag_is_one_step_to_undo() {
    let mut editor = Editor::of(CLOUD);
    for drag in [[0.1, 0.2, 0.3], [0.5, 0.6, 0.7]] {
        drag.into_iter().for_each(|to| editor.send(set("grain", "intensity", to)));
        editor.send(Command::Settle);
    }
    assert_eq!(
        [editor.undo(), editor.intensity() == 0.3, editor.undo(), editor.intensity() == 0.0],
        [true; 4]
    );
    assert!(!editor.undo() && !editor.0.show().air.is_edited());
    assert!(editor.redo() && editor.intensity() == 0.3);
}

#[test]
fn undo_never_takes_back_a_launch_or_a_master_control() {
    let mut editor = Editor::of(CLOUD);
    editor.send(set("grain", "intensity", 0.4));
    editor.send(Command::Launch(cue("second", GRADIENT)));
    editor.send(Command::host(Host::Blackout, true));
    editor.send(Command::host(Host::Punch(0), true));
    editor.0.step();
    assert!(!editor.undo());
    let show = editor.0.show();
    assert_eq!(
        (show.air.name.as_str(), show.master.blackout, show.master.punches[0]),
        ("second", true, true)
    );
}

#[test]
fn a_look_that_leaves_keeps_its_unsaved_edits() {
    let mut show = Rehearsal::of(cue("first", CLOUD), 10.0);
    show.send(set("grain", "intensity", 0.4));
    show.send(Command::Launch(cue("second", GRADIENT)));
    show.until(2.0);
    show.send(Command::Launch(cue("first", CLOUD)));
    assert_eq!(value(&show.until(4.0), "grain", "intensity"), 0.4);
    assert!(show.show().air.is_edited() && show.show().drafts.is_empty());
}

#[test]
fn a_cell_keeps_its_edits_though_it_is_moved_and_the_move_is_undone() {
    let mut editor = Editor(with_cells(3), History::default());
    let cell = editor.0.show().cells()[0].id;
    editor.send(set("g0", "intensity", 0.4));
    editor.send(Command::Arrange(Arrange::MoveCell { cell, page: 0, index: 9 }));
    editor.send(Command::fire(Host::Cell(0)));
    editor.0.step();
    assert!(editor.undo());
    editor.send(Command::fire(Host::Cell(0)));
    assert_eq!(value(&editor.0.step(), "g0", "intensity"), 0.4);
}

#[test]
fn the_same_stages_morph_and_others_go_through_a_transition() {
    let mut show = Rehearsal::of(cue("first", CLOUD), 10.0);
    show.send(Command::host(Host::Seconds, 2.0));
    let key = show.step().layers[0].chain[0].key;
    show.send(Command::Launch(cue(
        "same",
        r#"{"plugin": "cloud"}, {"plugin": "grain", "values": {"intensity": 0.8}}"#,
    )));
    let half_way = show.until(1.0);
    assert!((value(&half_way, "grain", "intensity") - 0.4).abs() < 1e-9);
    assert!(half_way.transition.is_none() && half_way.layers[0].chain[0].key == key);

    show.until(3.0);
    show.send(Command::Launch(cue("other", GRADIENT)));
    let quarter = show.until(3.5);
    assert_eq!(progress(&quarter), Some(0.25));
    assert_eq!(quarter.transition.unwrap().from[0].chain[0].key, key);
    assert_eq!(progress(&show.until(5.1)), None);
}

#[test]
fn a_recall_during_a_morph_goes_on_from_where_the_picture_is() {
    let grain =
        |name, to: f64| cue(name, &format!(r#"{{"plugin": "grain", "values": {{"intensity": {to}}}}}"#));
    let mut show = Rehearsal::of(grain("a", 0.0), 100.0);
    let mut before = 0.0;
    for frame in 0..300 {
        match frame {
            10 => show.send(Command::Launch(grain("b", 1.0))),
            60 => show.send(Command::Launch(grain("c", 0.1))),
            _ => {}
        }
        let now = value(&show.step(), "grain", "intensity");
        assert!((now - before).abs() < 0.02, "frame {frame} jumps from {before} to {now}");
        before = now;
    }
    assert_eq!(before, 0.1);
}

#[test]
fn a_quantised_launch_waits_for_its_beat_or_bar() {
    // At 120 BPM, beats fall on half seconds and bars on even ones.
    for (quantize, due) in [(1.0, 2.5), (2.0, 4.0)] {
        let mut show = with_cells(2);
        show.send(Command::host(Host::Quantize, quantize));
        show.until(2.1);
        show.send(Command::host(Host::Launch, 2.0));
        show.until(due - 0.1);
        assert_eq!(show.show().cell_on_air(), Some(0));
        show.step();
        assert_eq!(show.show().cell_on_air(), Some(1));
    }
}

#[test]
fn autopilot_steps_or_shuffles_every_so_many_bars() {
    let visits = |shuffle: bool| {
        let mut show = with_cells(5);
        for (control, value) in
            [(Host::Bars, 2.0), (Host::Shuffle, f64::from(shuffle)), (Host::Autopilot, 1.0)]
        {
            show.send(Command::host(control, value));
        }
        let mut on_air_at = |time| {
            show.until(time);
            show.show().cell_on_air().unwrap()
        };
        let visits =
            (1..40).map(|turn| [on_air_at(4.0 * f64::from(turn) - 0.1), on_air_at(4.0 * f64::from(turn))]);
        visits.collect::<Vec<_>>()
    };
    assert!(visits(false).iter().enumerate().all(|(turn, visit)| *visit == [turn % 5, (turn + 1) % 5]));
    let shuffled = visits(true);
    assert!(shuffled.iter().all(|[before, after]| before != after));
    assert!((0..5).all(|cell| shuffled.iter().any(|visit| visit[1] == cell)) && shuffled != visits(false));
}

#[test]
fn autopilot_passes_over_the_preview_and_stops_when_it_is_switched_off() {
    let mut show = with_cells(5);
    for (control, value) in [(Host::Preview, 2.0), (Host::Bars, 1.0), (Host::Autopilot, 1.0)] {
        show.send(Command::host(control, value));
    }
    show.until(3.0);
    assert_eq!((show.show().cell_on_air(), show.show().pending.is_some()), (Some(2), true));
    show.send(Command::host(Host::Autopilot, false));
    show.until(9.0);
    assert_eq!(show.show().cell_on_air(), Some(2));
}

#[test]
fn edits_to_the_look_on_air_and_to_its_preview_are_both_kept() {
    let mut show = with_cells(2);
    show.send(Command::host(Host::Preview, 1.0));
    show.send(set("g0", "intensity", 0.25));
    show.send(Command::Set(Address::new(Deck::Preview, "g0", "intensity"), 0.75.into()));
    show.send(Command::Preview(None));
    show.send(Command::fire(Host::Cell(1)));
    show.until(3.0);
    let intensity = |look: &Look| look.stage("g0").unwrap().values["intensity"].as_f64().unwrap();
    let show = show.show();
    assert_eq!([&show.cells()[0].look, &show.drafts[0].look].map(|look| intensity(look)), [0.25, 0.75]);
}

#[test]
fn a_look_whose_file_was_deleted_cannot_be_saved_over_that_names_next_owner() {
    let mut show = Rehearsal::of(Cue { origin: Origin::File("a.json".into()), ..cue("a", CLOUD) }, 10.0);
    show.send(Command::Deleted("a.json".into()));
    assert!(matches!(show.show().air.origin, Origin::Unsaved(_)));
}

#[test]
fn the_following_knobs_play_the_stage_that_a_controller_selects() {
    let mut editor = Editor::of(CLOUD);
    editor.send(Command::host(Host::Select, 2.0));
    editor.send(Command::host(Host::Knob(0), 0.5));
    assert_eq!(editor.intensity(), 0.5);
}

#[test]
fn the_preview_is_edited_off_air_and_the_crossfader_swaps_at_its_far_end() {
    let mut show = Rehearsal::of(cue("first", GRADIENT), 10.0);
    show.send(Command::Preview(Some(cue("next", CLOUD))));
    show.send(Command::Set(Address::new(Deck::Preview, "grain", "intensity"), 0.7.into()));
    let off_air = show.step();
    assert_eq!((&*off_air.layers[0].chain[0].id, progress(&off_air)), ("gradient", None));
    show.send(Command::host(Host::Crossfader, 0.3));
    assert_eq!(progress(&show.step()), Some(0.3));
    show.send(Command::host(Host::Crossfader, 1.0));
    let swapped = show.step();
    assert_eq!((value(&swapped, "grain", "intensity"), progress(&swapped)), (0.7, None));
    assert_eq!(swapped.layers[0].key, off_air.preview.unwrap()[0].key);
    show.send(Command::host(Host::Crossfader, 0.9));
    assert_eq!(progress(&show.step()), Some(0.1));
}

#[test]
fn overlays_the_master_chain_and_punches_outlive_a_launch() {
    let mut show = with_cells(2);
    let add = |deck, plugin| {
        Command::Edit(deck, Edit::AddStage { layer: None, index: 9, stage: Stage::new(plugin).into() })
    };
    show.send(add(Deck::Overlay, "gradient"));
    show.send(add(Deck::Master, "grain"));
    show.send(Command::host(Host::Punch(0), true));
    show.send(Command::fire(Host::Next));
    let ids = |scene: Scene| {
        scene.overlays[0]
            .chain
            .iter()
            .chain(&scene.master)
            .map(|stage| stage.id.to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(ids(show.until(3.0)), ["overlay-gradient", "master-grain", "punch-invert"]);
    show.send(Command::host(Host::Punch(0), false));
    assert_eq!(ids(show.step()), ["overlay-gradient", "master-grain"]);
}

#[test]
fn solo_mute_and_the_layer_faders_set_what_shows() {
    let layers = look(r#"[{"id": "a", "chain": []}, {"id": "b", "chain": []}, {"id": "c", "chain": []}]"#);
    let mut show = Rehearsal::of(Cue::new("", Origin::default(), layers), 10.0);
    let mut after = |command| {
        show.send(command);
        show.step().layers.iter().map(|layer| layer.opacity).collect::<Vec<_>>()
    };
    assert_eq!(after(Command::host(Host::Layer(1), 0.5)), [1.0, 0.5, 1.0]);
    assert_eq!(after(set("c", "mute", 1.0)), [1.0, 0.5, 0.0]);
    assert_eq!(after(set("b", "solo", 1.0)), [0.0, 0.5, 0.0]);
}

#[test]
fn randomise_leaves_locked_parameters_and_mutate_stays_near() {
    let show = Rehearsal::of(cue("", r#"{"plugin": "cloud", "locks": ["speed"]}"#), 10.0);
    let (desk, mut rng) = (&show.performance.desk, rand_pcg::Pcg32::seed_from_u64(1));
    let coverages = |amount: f64, rng: &mut rand_pcg::Pcg32| {
        let looks = (0..50).map(|_| randomise(&show.show().air.look, desk, amount, rng));
        let values = looks.map(|look| look.layers[0].chain[0].values.clone());
        let farthest = values.inspect(|values| assert!(!values.contains_key("speed")));
        farthest.map(|values| (values["coverage"].as_f64().unwrap() - 0.5).abs()).fold(0.0, f64::max)
    };
    assert!(coverages(1.0, &mut rng) > 0.4);
    assert!((0.05..=0.075).contains(&coverages(0.15, &mut rng)));
}

#[test]
fn a_flood_leaves_the_last_value_and_never_overtakes_a_launch() {
    let inbox = Inbox::default();
    (0..100_000).for_each(|step| assert!(inbox.send(set("grain", "intensity", step.into()))));
    inbox.send(Command::fire(Host::Next));
    inbox.send(set("grain", "intensity", -1.0));
    assert_eq!(
        inbox.take(),
        [set("grain", "intensity", 99_999.0), Command::fire(Host::Next), set("grain", "intensity", -1.0)]
    );
}

fn any_edit() -> impl Strategy<Value = Command> {
    let stage =
        || prop::sample::select(vec!["cloud", "grain", "grain-2", "invert"]).prop_map(Arc::<str>::from);
    let layer = || prop::sample::select(vec!["layer", "layer-2"]).prop_map(Arc::<str>::from);
    let new = || {
        prop::sample::select(vec!["grain", "invert", "Nicht Da"]).prop_map(|name| Box::new(Stage::new(name)))
    };
    let edit = prop_oneof![
        (prop::option::of(layer()), 0..4usize, new()).prop_map(|(layer, index, stage)| Edit::AddStage {
            layer,
            index,
            stage
        }),
        stage().prop_map(Edit::RemoveStage),
        (stage(), layer(), 0..4usize).prop_map(|(stage, layer, index)| Edit::MoveStage {
            stage,
            layer,
            index
        }),
        (layer(), new()).prop_map(|(layer, stage)| Edit::SetSource { layer, stage }),
        (0..3usize, new())
            .prop_map(|(index, stage)| Edit::AddLayer { index, layer: Layer::of(vec![*stage]).into() }),
        layer().prop_map(Edit::RemoveLayer),
        (layer(), 0..3usize).prop_map(|(layer, index)| Edit::MoveLayer { layer, index }),
    ];
    prop_oneof![
        edit.prop_map(|edit| Command::Edit(Deck::Air, edit)),
        (stage(), -2.0..2.0).prop_map(|(stage, to)| set(&stage, "intensity", to)),
        Just(Command::Settle),
    ]
}

proptest! {
    #![proptest_config(common::seeded(40))]

    #[test]
    fn any_edits_keep_ids_unique_and_can_all_be_undone_and_redone(edits in prop::collection::vec(any_edit(), 0..30)) {
        let mut editor = Editor::of(CLOUD);
        for edit in edits {
            editor.send(edit);
            editor.0.step();
            let look = &editor.0.show().air.look;
            prop_assert_eq!(look.ids().collect::<std::collections::HashSet<_>>().len(), look.ids().count());
        }
        let edited = editor.0.show().air.look.clone();
        while editor.undo() {}
        prop_assert_eq!(&editor.0.show().air.look, &cue("", CLOUD).look);
        while editor.redo() {}
        prop_assert_eq!(&editor.0.show().air.look, &edited);
    }
}
