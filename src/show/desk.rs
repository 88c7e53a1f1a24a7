//! Reading a show as a flat list of controls, which is how the panels, MIDI and OSC see it.

use std::{collections::HashMap, sync::Arc};

use super::{
    Address, BYPASS, Deck, Host, Layer, Show, Stage,
    host::{BYPASS_PARAM, LAYER_PARAMS},
};
use crate::{
    param::{Kind, Param, Value},
    plugin::Program,
};

/// The plugins that have been asked for, by the name or path that stages use, or why one failed.
pub type Plugins = HashMap<String, Result<Arc<Program>, String>>;

/// A snapshot of everything that can be played. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Desk {
    pub show: Show,
    pub plugins: Arc<Plugins>,
    pub bpm: f64,
    /// To a file or to a stream.
    pub recording: bool,
    pub streaming: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Control<'a> {
    pub param: &'a Param,
    /// The value that was set, without modulation. A cell's event is on while the cell is on air.
    pub value: Value,
}

impl Desk {
    pub fn program(&self, stage: &Stage) -> Option<&Arc<Program>> {
        self.plugins.get(&stage.plugin)?.as_ref().ok()
    }

    pub fn control(&self, address: &Address) -> Option<Control<'_>> {
        if let Some(host) = address.host() {
            return Some(Control { param: host.param(), value: self.host_value(host, address.deck)? });
        }
        let look = self.show.look(address.deck)?;
        if let Some(layer) = look.layer(&address.node) {
            let mut controls = LAYER_PARAMS.iter().zip(layer_values(layer));
            return controls
                .find(|(param, _)| *param.id == *address.param)
                .map(|(param, value)| Control { param, value });
        }
        let stage = look.stage(&address.node)?;
        if &*address.param == BYPASS {
            return Some(Control { param: &BYPASS_PARAM, value: stage.bypass.into() });
        }
        let param = self.program(stage)?.params.iter().find(|param| *param.id == *address.param)?;
        Some(Control { param, value: stage.value(param) })
    }

    /// The host's controls, then those of every layer and stage that the audience can see.
    pub fn addresses(&self) -> Vec<Address> {
        let mut addresses: Vec<_> = Host::all().map(Host::address).collect();
        for deck in Deck::SHOWN {
            for layer in self.show.look(deck).into_iter().flat_map(|look| &look.layers) {
                let mut add = |node: &super::Id, param: &Param| {
                    addresses.push(Address::new(deck, node.clone(), param.id.as_str()));
                };
                if matches!(deck, Deck::Air | Deck::Overlay) {
                    LAYER_PARAMS.iter().for_each(|param| add(&layer.id, param));
                }
                for stage in &layer.chain {
                    let params = self.program(stage).into_iter().flat_map(|program| &program.params);
                    params.chain([&*BYPASS_PARAM]).for_each(|param| add(&stage.id, param));
                }
            }
        }
        addresses
    }

    /// Which of the decks that the audience sees has a stage or a layer with this id.
    pub fn deck_of(&self, id: &str) -> Option<Deck> {
        let holds =
            |deck: &Deck| self.show.look(*deck).is_some_and(|look| look.ids().any(|own| &**own == id));
        Deck::SHOWN.into_iter().find(holds)
    }

    /// The control that a layer fader or a following knob stands for just now.
    pub fn behind(&self, host: Host) -> Option<Address> {
        match host {
            Host::Layer(index) => {
                Some(Address::new(Deck::Air, self.show.air.look.layers.get(index)?.id.clone(), "opacity"))
            }
            Host::Knob(index) => {
                let selected = self.show.selected.as_ref();
                let selected =
                    selected.and_then(|(deck, id)| Some((*deck, self.show.look(*deck)?.stage(id)?)));
                let (deck, stage) =
                    selected.or_else(|| Some((Deck::Air, self.show.air.look.stages().next()?)))?;
                let mut sliders =
                    self.program(stage)?.params.iter().filter(|p| matches!(p.kind, Kind::Number(_)));
                Some(Address::new(deck, stage.id.clone(), sliders.nth(index)?.id.as_str()))
            }
            _ => None,
        }
    }

    /// The control that a `Set` really plays, and the value fitted to it.
    pub fn resolve(&self, address: Address, value: Value) -> Option<(Address, Value)> {
        if let Some(host @ (Host::Layer(_) | Host::Knob(_))) = address.host() {
            let address = self.behind(host)?;
            let control = self.control(&address)?;
            return Some((
                address,
                control.param.with_travel(control.value, 0, host.param().fit(value)?.number()?),
            ));
        }
        let value = self.control(&address)?.param.fit(value)?;
        Some((address, value))
    }

    fn host_value(&self, host: Host, deck: Deck) -> Option<Value> {
        let Self { show, .. } = self;
        let (master, set) = (&show.master, &show.set);
        let counted = |index: Option<usize>| Value::from(index.unwrap_or(0) as f64 + 1.0);
        Some(match host {
            Host::Brightness => master.brightness.into(),
            Host::Speed => master.speed.into(),
            Host::Freeze => master.freeze.into(),
            Host::Blackout => master.blackout.into(),
            Host::Pause => master.paused.into(),
            Host::Punch(index) => master.punches[index].into(),
            Host::Lock => show.locked.into(),
            Host::Macro(index) => show.look(deck)?.macro_values()[index].into(),
            Host::Layer(_) | Host::Knob(_) => {
                let control = self.behind(host).and_then(|address| self.control(&address));
                control.map_or(0.0, |control| control.param.travel(control.value, 0)).into()
            }
            Host::Cell(index) => (show.cell_on_air() == Some(index)).into(),
            Host::Launch => counted(show.cell_on_air()),
            Host::Page => counted(Some(show.page)),
            Host::Quantize => f64::from(set.quantize as u8).into(),
            Host::Seconds => set.seconds.into(),
            Host::Autopilot => set.autopilot.on.into(),
            Host::Bars => f64::from(set.autopilot.bars).into(),
            Host::Shuffle => set.autopilot.shuffle.into(),
            Host::Crossfader => show.crossfader.position.into(),
            Host::Bpm => self.bpm.into(),
            Host::Record => self.recording.into(),
            Host::Stream => self.streaming.into(),
            Host::Preview => counted(show.preview.as_ref().and_then(|cue| show.position_on_page(cue))),
            Host::Select => {
                let is_selected = |stage: &Stage| show.selected == Some((Deck::Air, stage.id.clone()));
                counted(show.air.look.stages().position(is_selected))
            }
            _ => host.param().default,
        })
    }
}

/// In the order of `LAYER_PARAMS`.
fn layer_values(layer: &Layer) -> [Value; 4] {
    [layer.opacity.into(), f64::from(layer.blend as u8).into(), layer.mute.into(), layer.solo.into()]
}
