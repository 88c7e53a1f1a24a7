use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::{
    control::{Mode, seeded},
    param::Value,
    plugin::{self, Program},
    show::{
        Cell, Command, Cue, Deck, Host, Origin,
        preset::{self, Document},
    },
};

const KNOB: Source = Source::Cc { channel: 1, number: 7 };
const FINE: Source = Source::Cc { channel: 1, number: 39 };
const PAD: Source = Source::Note { channel: 1, number: 36 };

struct Bench {
    mapper: Mapper,
    desk: Desk,
    inbox: Inbox,
    now: Instant,
}

fn address(name: &str) -> Address {
    let (node, param) = name.split_once('.').unwrap();
    Address::new(Deck::Air, node, param)
}

impl Bench {
    fn new() -> Self {
        static DESK: std::sync::LazyLock<Desk> = std::sync::LazyLock::new(|| {
            let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/control/show.json");
            let Document::Preset(look) = preset::read(file.as_ref()).unwrap().content else { panic!() };
            let name = look.layers[0].chain[0].plugin.clone();
            let program = Program::load(plugin::Source::read(name.as_ref()).unwrap()).unwrap();
            let mut desk =
                Desk { plugins: Arc::new([(name, Ok(Arc::new(program)))].into()), ..Desk::default() };
            desk.show.air = Cue::new("test", Origin::default(), look);
            desk
        });
        let (desk, inbox) = (DESK.clone(), Inbox::default());
        let mapper = Mapper::new(inbox.clone(), Arc::new(ArcSwap::from_pointee(desk.clone())));
        Self { mapper, desk, inbox, now: Instant::now() }
    }

    fn bound(source: Source, target: &str, mode: Mode) -> Self {
        Self::new().with(source, target, |binding| binding.mode = mode)
    }

    fn with(mut self, source: Source, target: &str, adjust: impl FnOnce(&mut Binding)) -> Self {
        let (mut map, mut binding) = (Map::clone(self.mapper.map()), Binding::new(source, address(target)));
        binding.device = "device".into();
        adjust(&mut binding);
        map.bindings.push(binding);
        self.mapper.set_map(Arc::new(map), self.now);
        self
    }

    /// All within one tick.
    fn send(&mut self, source: &Source, values: &[u8]) -> &mut Self {
        for value in values {
            let value = Some(f64::from(*value) / 127.0).filter(|_| !matches!(source, Source::Program { .. }));
            self.mapper.hear(&Heard { device: "device".into(), source: source.clone(), value }, self.now);
        }
        self
    }

    fn tick(&mut self) -> &mut Self {
        self.inbox.take().into_iter().for_each(|command| _ = self.desk.apply(command).unwrap());
        self.mapper.desk.store(Arc::new(self.desk.clone()));
        self.now += Duration::from_millis(16);
        self.mapper.tend(self.now);
        self
    }

    fn number(&mut self, name: &str) -> f64 {
        self.tick().desk.control(&address(name)).unwrap().value.numbers()[0]
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.inbox.send(Command::Set(address(name), value.into()));
        self.tick();
    }

    fn replies(&mut self) -> Vec<u8> {
        let replies = self.tick().mapper.replies(false, Instant::now());
        replies
            .iter()
            .filter(|reply| !reply.is_own)
            .map(|reply| (reply.value * 127.0).round() as u8)
            .collect()
    }

    fn learn(&mut self, target: &str, moves: &[(Source, &[u8])]) -> (Source, Mode) {
        self.mapper.learn(Some(address(target)), 0, self.now);
        moves.iter().for_each(|(source, values)| _ = self.send(source, values));
        assert!(self.inbox.take().is_empty(), "learning played something");
        self.now += Duration::from_secs(1);
        let learned = self.tick().mapper.map().bindings.last().unwrap();
        (learned.source.clone(), learned.mode)
    }
}

#[test]
fn learning_tells_what_was_moved() {
    let program = |number| Source::Program { channel: 1, number };
    let (bend, fourteen) = (Source::Bend { channel: 1 }, Source::Cc14 { channel: 1, number: 7 });
    type Case<'a> = (&'a str, &'a [(Source, &'a [u8])], Source, Mode);
    let cases: [Case; 15] = [
        ("one.level", &[(KNOB, &[62, 63, 64, 65])], KNOB, Mode::Absolute),
        ("one.level", &[(KNOB, &[1, 1, 2, 1])], KNOB, Mode::Encoder),
        ("one.level", &[(KNOB, &[127, 127])], KNOB, Mode::Encoder),
        ("one.level", &[(KNOB, &[65, 65, 66])], KNOB, Mode::OffsetEncoder),
        ("one.level", &[(KNOB, &[3, 3]), (FINE, &[10, 20, 30])], fourteen, Mode::Absolute),
        (
            "one.level",
            &[(PAD, &[127]), (bend.clone(), &[5, 6, 7]), (PAD, &[0])],
            bend.clone(),
            Mode::Absolute,
        ),
        ("one.level", &[(PAD, &[90, 0])], PAD, Mode::Momentary),
        ("one.flip", &[(PAD, &[90])], PAD, Mode::Toggle),
        ("one.flip", &[(KNOB, &[127, 0])], KNOB, Mode::Toggle),
        ("one.flip", &[(KNOB, &[127])], KNOB, Mode::Absolute),
        ("one.shape", &[(PAD, &[90, 0])], PAD, Mode::Toggle),
        ("_.punch-1", &[(PAD, &[90])], PAD, Mode::Momentary),
        ("_.punch-1", &[(KNOB, &[127])], KNOB, Mode::Momentary),
        ("_.cell-3", &[(program(Some(9)), &[0])], program(Some(9)), Mode::Momentary),
        ("_.launch", &[(program(Some(9)), &[0])], program(None), Mode::Absolute),
    ];
    for (target, moves, source, mode) in cases {
        assert_eq!(Bench::new().learn(target, moves), (source, mode), "{target} {moves:?}");
    }
}

#[test]
fn learning_again_moves_a_knob_and_does_not_double_it() {
    let mut bench = Bench::bound(KNOB, "one.level", Mode::Absolute).with(PAD, "one.size", |_| {});
    bench.learn("one.size", &[(KNOB, &[60, 61, 62, 63, 64])]);
    let bindings = &bench.mapper.map().bindings;
    assert_eq!((bindings.len(), &bindings[0].source, &bindings[0].target), (1, &KNOB, &address("one.size")));
}

#[test]
fn a_source_that_never_stops_plays_on_and_is_learned_only_if_nothing_else_moves() {
    let mut bench = Bench::new().with(FINE, "two.level", |binding| binding.soft_takeover = false);
    let stream = |bench: &mut Bench, ticks| {
        (0..ticks).for_each(|tick: u32| _ = bench.send(&FINE, &[(tick % 128) as u8]).tick())
    };
    let learned = |bench: &Bench| {
        bench.mapper.map().bindings.last().map(|last| (last.source.clone(), last.target.clone()))
    };
    stream(&mut bench, 200);
    bench.mapper.learn(Some(address("one.flip")), 0, bench.now);
    stream(&mut bench, 128);
    assert_eq!(bench.number("two.level"), 1.0);
    bench.send(&PAD, &[1]).tick();
    assert_eq!(learned(&bench), Some((PAD, address("one.flip"))));
    bench.mapper.learn(Some(address("one.size")), 0, bench.now);
    stream(&mut bench, 1100);
    assert_eq!(learned(&bench), Some((FINE, address("one.size"))));
}

#[test]
fn after_a_change_a_knob_takes_hold_only_when_it_reaches_the_value() {
    let mut bench = Bench::bound(KNOB, "one.level", Mode::Absolute);
    assert_eq!(bench.send(&KNOB, &[0, 20]).number("one.level"), 0.5);
    assert_eq!(bench.send(&KNOB, &[90, 127]).number("one.level"), 1.0);
    assert_eq!(bench.mapper.marks(bench.now), []);

    bench.set("one.level", 0.2);
    assert_eq!(bench.mapper.marks(bench.now), [Mark { target: address("one.level"), part: 0, travel: 1.0 }]);
    assert_eq!(bench.send(&KNOB, &[126, 60]).number("one.level"), 0.2);
    bench.set("one.level", 1.0);
    assert_eq!(bench.send(&KNOB, &[59]).number("one.level"), 1.0, "the old value gave the hold back");
    assert_eq!(bench.send(&KNOB, &[125, 0]).number("one.level"), 0.0);
}

#[test]
fn range_and_curve_shape_the_travel() {
    let shape = |binding: &mut Binding| {
        (binding.range, binding.curve, binding.soft_takeover) = ([0.8, 0.2], 2.0, false)
    };
    let mut bench = Bench::new().with(KNOB, "one.size", shape);
    for (position, size) in [(0, 80.0), (127, 20.0), (64, 64.76)] {
        assert!((bench.send(&KNOB, &[position]).number("one.size") - size).abs() < 0.01);
    }
}

#[test]
fn knobs_on_two_parts_of_a_point_do_not_undo_each_other() {
    let part = |part| move |binding: &mut Binding| (binding.part, binding.soft_takeover) = (part, false);
    let mut bench = Bench::new().with(KNOB, "one.centre", part(0)).with(FINE, "one.centre", part(1));
    bench.send(&KNOB, &[0]).send(&FINE, &[127]).tick();
    assert_eq!(bench.desk.control(&address("one.centre")).unwrap().value, Value::Point([0.0, 1.0]));
}

#[test]
fn an_encoder_loses_no_click_within_a_tick() {
    for (mode, up, down) in [(Mode::Encoder, 1, 127), (Mode::Encoder, 1, 65), (Mode::OffsetEncoder, 65, 63)] {
        let mut bench = Bench::bound(KNOB, "one.level", mode);
        let level = bench.send(&KNOB, &[up; 10]).send(&KNOB, &[down; 3]).number("one.level");
        assert!((level - (0.5 + 7.0 / 127.0)).abs() < 1e-9);
        assert_eq!(
            Bench::bound(KNOB, "one.shape", mode).send(&KNOB, &[up, up, up, down]).number("one.shape"),
            5.0
        );
    }
}

#[test]
fn a_fourteen_bit_fader_never_steps_back_between_its_halves() {
    let source = Source::Cc14 { channel: 1, number: 7 };
    let mut bench = Bench::new().with(source, "one.level", |binding| binding.soft_takeover = false);
    let halves = [(KNOB, 10), (FINE, 120), (KNOB, 11), (FINE, 3), (KNOB, 11), (FINE, 9)];
    let levels =
        halves.map(|(half, value)| (bench.send(&half, &[value]).number("one.level") * 16383.0).round());
    assert_eq!(levels, [1280.0, 1400.0, 1408.0, 1411.0, 1411.0, 1417.0]);
}

#[test]
fn buttons_toggle_step_and_fire_once_for_each_press() {
    let mut bench = Bench::bound(PAD, "one.flip", Mode::Toggle);
    assert_eq!(bench.send(&PAD, &[9, 0, 9, 0, 9, 0]).number("one.flip"), 1.0);
    let mut bench = Bench::bound(PAD, "one.shape", Mode::Toggle);
    assert_eq!([(); 4].map(|()| bench.send(&PAD, &[9, 0]).number("one.shape")), [5.0, 9.0, 0.0, 5.0]);
    for (mode, values) in [(Mode::Momentary, [40, 90, 0, 127, 127]), (Mode::Absolute, [70, 90, 10, 127, 127])]
    {
        assert_eq!(Bench::bound(KNOB, "one.kick", mode).send(&KNOB, &values).inbox.take().len(), 3);
    }
}

#[test]
fn what_is_held_is_released_by_unplugging_unmapping_or_letting_go_during_a_lesson() {
    let endings: [fn(&mut Bench); 3] = [
        |bench| bench.mapper.unplug("device", bench.now),
        |bench| bench.mapper.set_map(Arc::default(), bench.now),
        |bench| {
            bench.mapper.learn(Some(address("one.size")), 0, bench.now);
            bench.send(&PAD, &[0]);
        },
    ];
    for end in endings {
        let mut bench = Bench::bound(PAD, "_.punch-2", Mode::Momentary);
        assert_eq!(bench.send(&PAD, &[5]).number("_.punch-2"), 1.0);
        bench.mapper.unplug("another", bench.now);
        assert_eq!(bench.number("_.punch-2"), 1.0);
        end(&mut bench);
        assert_eq!(bench.number("_.punch-2"), 0.0);
    }
}

#[test]
fn a_following_knob_must_catch_each_stage_anew() {
    let mut bench = Bench::bound(KNOB, "_.knob-2", Mode::Absolute);
    assert_eq!(bench.send(&KNOB, &[0, 127]).number("one.size"), 100.0);
    bench.inbox.send(Command::Select(Deck::Air, "two".into()));
    assert_eq!(bench.tick().send(&KNOB, &[120]).number("two.size"), 10.0);
    assert_eq!([bench.send(&KNOB, &[0]).number("two.size"), bench.number("one.size")], [0.0, 100.0]);
}

#[test]
fn a_program_launches_its_cell_and_the_pad_of_the_cell_on_air_is_lit() {
    let mut bench = Bench::bound(Source::Program { channel: 1, number: None }, "_.launch", Mode::Absolute)
        .with(PAD, "_.cell-2", |binding| (binding.mode, binding.lamp) = (Mode::Momentary, [5, 21]));
    let cells = (1..=3).map(|id| Cell {
        id: crate::show::CellId(id),
        ..Cell::new("cell", bench.desk.show.air.look.clone())
    });
    let page = crate::show::Page { cells: cells.collect(), ..Default::default() };
    Arc::make_mut(&mut bench.desk.show.set).pages = Arc::new(vec![page]);
    assert_eq!(bench.replies(), [5]);
    bench.send(&Source::Program { channel: 1, number: Some(1) }, &[0]);
    assert_eq!(bench.inbox.take(), [Command::host(Host::Launch, 2.0)]);
    bench.set("_.launch", 2.0);
    bench.desk.show.launch_pending();
    assert_eq!([bench.replies(), bench.replies()], [vec![21], vec![]]);
}

#[test]
fn a_fader_is_told_of_every_move_but_its_own() {
    let mut bench = Bench::bound(KNOB, "one.level", Mode::Absolute);
    assert_eq!(bench.replies(), [64]);
    assert!(bench.send(&KNOB, &[64, 127]).replies().is_empty());
    for (level, told) in [(0.0, 0), (1.0, 127)] {
        bench.set("one.level", level);
        assert_eq!(bench.replies(), [told]);
    }
    bench.mapper.greet("device");
    assert_eq!(bench.replies(), [127]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_knob_keeps_its_hold_however_far_the_desk_lags(moves in prop::collection::vec((0..128u8, 0..4u8), 1..60)) {
        let mut bench = Bench::bound(KNOB, "one.level", Mode::Absolute);
        bench.send(&KNOB, &[64]);
        for (position, engine) in &moves {
            bench.send(&KNOB, &[*position]);
            match engine {
                0 => bench.inbox.take().into_iter().for_each(|command| _ = bench.desk.apply(command)),
                1 => bench.mapper.desk.store(Arc::new(bench.desk.clone())),
                _ => _ = bench.mapper.tend(bench.now),
            }
        }
        prop_assert_eq!(bench.number("one.level"), f64::from(moves[moves.len() - 1].0) / 127.0);
    }

    #[test]
    fn any_binding_gives_only_values_that_fit(
        target in any::<prop::sample::Index>(),
        (mode, part, curve) in (0..5usize, 0..4usize, Binding::CURVES),
        range in [0.0..=1.0, 0.0..=1.0],
        values in prop::collection::vec(0..128u8, 1..20),
    ) {
        let bench = Bench::new();
        let target = target.get(&bench.desk.addresses()).to_string();
        let mut bench = bench.with(KNOB, &target, |own| (own.mode, own.part, own.curve, own.range) = (Mode::ALL[mode], part, curve, range));
        for command in bench.send(&KNOB, &values).inbox.take() {
            let Command::Set(address, value) = command else { panic!("{command:?}") };
            prop_assert_eq!(bench.desk.control(&address).unwrap().param.fit(value), Some(value));
        }
        prop_assert!(bench.replies().iter().all(|value| *value < 128));
    }
}
