//! The controls that no plugin describes: the host's own, a layer's, and a stage's bypass.

use std::sync::LazyLock;

use indexmap::IndexMap;

use super::{Address, Deck, MAX_CELLS};
use crate::{
    modulate::BANK,
    param::{Blend, Choice, Curve, Kind, Param, Range, Value},
};

/// How many cells of a page have a control of their own. `Host::Launch` reaches them all.
pub const CELLS: usize = 64;
/// Few enough for a knob to pick among.
const SELECTABLE: usize = 32;
/// The parameter that every stage has. A plugin's own names cannot begin with `_`.
pub const BYPASS: &str = "_bypass";

/// Indices count from 0, and the names that users see from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Host {
    Brightness,
    Speed,
    Freeze,
    Blackout,
    Pause,
    Lock,
    Punch(usize),
    Pad(usize),
    /// With another deck in its address, that deck's knob.
    Macro(usize),
    Layer(usize),
    Knob(usize),
    Cell(usize),
    Launch,
    Next,
    Previous,
    Page,
    Quantize,
    Seconds,
    Autopilot,
    Bars,
    Shuffle,
    Crossfader,
    Take,
    Preview,
    Select,
    Bpm,
    Tap,
    Follow,
    NudgeAhead,
    NudgeBack,
    Halve,
    Double,
    Resync,
    Record,
    Stream,
    Still,
    Marker,
    Undo,
    Redo,
    /// These three act on the deck in their address.
    Randomise,
    Mutate,
    Reset,
}

static TABLE: LazyLock<IndexMap<Host, Param>> = LazyLock::new(|| {
    use Host::*;
    let whole = |max: usize| Range { min: 1.0, max: max as f64, curve: Curve::Whole };
    let unit = |unit: &str, param: Param| Param { unit: unit.into(), ..param };
    let mut table = IndexMap::from([
        (Brightness, number("brightness", "Dims everything", Range::UNIT, 1.0)),
        (Speed, number("speed", "How fast time runs", Range::linear(0.0, 4.0), 1.0)),
        (Freeze, toggle("freeze", "Holds the picture while the show runs on behind it")),
        (Blackout, toggle("blackout", "Cuts to black at once")),
        (Pause, toggle("pause", "Stops time; controls still change the picture")),
        (Lock, toggle("lock", "Turns off delete, randomise, the test card and dropped files")),
        (Launch, number("launch", "Launches the cell with this number on the page", whole(MAX_CELLS), 1.0)),
        (Next, event("next", "Launches the next cell on the page")),
        (Previous, event("previous", "Launches the cell before")),
        (Page, number("page", "The page that cells are launched from", whole(MAX_CELLS), 1.0)),
        (
            Quantize,
            choice("quantize", "When a launched cell starts", ["now", "beat", "bar"].map(String::from)),
        ),
        (
            Seconds,
            unit("s", number("fade", "The length of a morph or a transition", Range::linear(0.0, 30.0), 1.0)),
        ),
        (Autopilot, toggle("autopilot", "Moves through the page by itself")),
        (Bars, number("bars", "How long autopilot stays on a look", whole(256), 16.0)),
        (Shuffle, toggle("shuffle", "Autopilot picks cells at random")),
        (
            Crossfader,
            number("crossfader", "Brings the preview in; at the far end the looks swap", Range::UNIT, 0.0),
        ),
        (Take, event("take", "Launches the preview")),
        (Preview, number("preview", "Puts the cell with this number in the preview", whole(MAX_CELLS), 1.0)),
        (Select, number("select", "The stage on air that the following knobs play", whole(SELECTABLE), 1.0)),
        (Bpm, number("bpm", "Sets the tempo by hand", Range::linear(20.0, 300.0), 120.0)),
        (Tap, event("tap", "Taps the tempo, and overrides the tracker")),
        (Follow, event("follow", "Hands the tempo back to the tracker")),
        (NudgeAhead, event("nudge-ahead", "Moves the beat a little earlier")),
        (NudgeBack, event("nudge-back", "Moves the beat a little later")),
        (Halve, event("halve", "Halves the tempo")),
        (Double, event("double", "Doubles the tempo")),
        (Resync, event("resync", "Makes this moment the start of a bar")),
        (Record, toggle("record", "Records the picture")),
        (Stream, toggle("stream", "Streams to the address in the settings")),
        (Still, event("still", "Saves the picture as a PNG")),
        (Marker, event("marker", "Marks this moment in the journal")),
        (Undo, event("undo", "Takes the last edit back")),
        (Redo, event("redo", "Makes an undone edit again")),
        (Randomise, event("randomise", "Gives every unlocked parameter a new value")),
        (Mutate, event("mutate", "Moves every unlocked parameter a little")),
        (Reset, event("reset", "Clears feedback and other stored pictures")),
    ]);
    let mut bank = |count: usize, host: fn(usize) -> Host, param: Param| {
        table.extend((0..count).map(|index| {
            let (id, label) =
                (format!("{}-{}", param.id, index + 1), format!("{} {}", param.label, index + 1));
            (host(index), Param { id, label, ..param.clone() })
        }));
    };
    bank(BANK, Macro, number("macro", "A macro knob of the look on air", Range::UNIT, 0.0));
    bank(BANK, Layer, number("layer", "A layer's opacity, counted from the bottom", Range::UNIT, 1.0));
    bank(BANK, Knob, number("knob", "A slider of the selected stage", Range::UNIT, 0.0));
    bank(BANK, Punch, toggle("punch", "A punch effect, which acts while this is on"));
    bank(BANK, Pad, event("pad", "Fires the envelopes that listen to this pad"));
    bank(CELLS, Cell, event("cell", "Launches this cell of the page"));
    table
});

static BY_NAME: LazyLock<IndexMap<&str, Host>> =
    LazyLock::new(|| TABLE.iter().map(|(host, param)| (param.id.as_str(), *host)).collect());

pub(super) static LAYER_PARAMS: LazyLock<[Param; 4]> = LazyLock::new(|| {
    [
        number("opacity", "How much of the layer shows", Range::UNIT, 1.0),
        choice("blend", "How the layer mixes with those below it", Blend::ALL.map(Blend::name)),
        toggle("mute", "Hides the layer"),
        toggle("solo", "Hides every layer that is not soloed"),
    ]
});

pub(super) static BYPASS_PARAM: LazyLock<Param> =
    LazyLock::new(|| Param { id: BYPASS.into(), ..toggle("bypass", "Leaves the stage out") });

impl Host {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.keys().copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        BY_NAME.get(name).copied()
    }

    /// # Panics
    /// If an index lies past its bank.
    pub fn param(self) -> &'static Param {
        &TABLE[&self]
    }

    pub fn address(self) -> Address {
        self.on(Deck::Air)
    }

    pub fn on(self, deck: Deck) -> Address {
        Address::new(deck, Address::HOST, self.param().id.as_str())
    }
}

impl super::Layer {
    /// Opacity, blend, mute and solo.
    pub fn params() -> &'static [Param; 4] {
        &LAYER_PARAMS
    }
}

fn described(id: &str, help: &str, kind: Kind, default: Value) -> Param {
    let label = id[..1].to_uppercase() + &id[1..].replace('-', " ");
    Param::new(id, &label, help, kind, default)
}

fn number(id: &str, help: &str, range: Range, default: f64) -> Param {
    described(id, help, Kind::Number(range), default.into())
}

fn toggle(id: &str, help: &str) -> Param {
    described(id, help, Kind::Toggle, false.into())
}

fn event(id: &str, help: &str) -> Param {
    described(id, help, Kind::Event, false.into())
}

fn choice(id: &str, help: &str, labels: impl IntoIterator<Item = String>) -> Param {
    let options = (0..).zip(labels).map(|(value, label)| Choice { value, label }).collect();
    described(id, help, Kind::Choice(options), 0.0.into())
}
