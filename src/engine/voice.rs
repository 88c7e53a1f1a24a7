//! One look while it plays: its links, its stages' motion, and the looks that it is morphing from.

use std::{collections::HashMap, mem, sync::Arc};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    Moving,
    motion::{Motion, Now, Pictures, Played, key},
};
use crate::{
    modulate::{Follower, Link, Moment},
    param::{Kind, Param, Value},
    render::LayerScene,
    show::{Address, Deck, Host, Id, Layer, Look},
    time::ease,
};

/// Recalls that can overlap. Past this the oldest, which is all but gone, is dropped.
const MAX_MORPHS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    /// Keeps this voice's textures and decoders apart from those of another with the same ids.
    pub serial: u64,
    followers: Followers,
    motions: HashMap<Id, Motion>,
    /// Oldest first. Each fades into the next, and the last into the look itself.
    morphs: Vec<Morph>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Morph {
    look: Arc<Look>,
    followers: Followers,
    fade: Fade,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fade {
    pub progress: f64,
    pub seconds: f64,
}

impl Fade {
    /// Moves each item's fade on. One that ends takes all older ones with it, since it hides them.
    pub fn advance_all<T>(items: &mut Vec<T>, fade_of: impl Fn(&mut T) -> &mut Self, now: &Now) {
        let mut ended = 0;
        for (index, fade) in items.iter_mut().map(fade_of).enumerate() {
            fade.progress =
                if fade.seconds > 0.0 { fade.progress + now.wall_delta / fade.seconds } else { 1.0 };
            ended = if fade.progress >= 1.0 { index + 1 } else { ended };
        }
        items.drain(..ended);
    }
}

type Followers = HashMap<u64, Follower>;

/// What a voice plays in one tick.
pub struct Part<'a> {
    /// `None` for a look that is leaving, which no longer answers to controls.
    pub deck: Option<Deck>,
    pub look: &'a Look,
    /// Whether the stage at this place in the look plays.
    pub plays: &'a dyn Fn(usize) -> bool,
}

impl Voice {
    pub fn new(serial: u64) -> Self {
        Self { serial, ..Self::default() }
    }

    /// Glides from `look`, which it has played until now, to the look that it is given next.
    pub fn morph_from(&mut self, look: Arc<Look>, seconds: f64) {
        self.morphs.drain(..(self.morphs.len() + 1).saturating_sub(MAX_MORPHS));
        self.morphs.push(Morph {
            look,
            followers: self.followers.clone(),
            fade: Fade { progress: 0.0, seconds },
        });
    }

    pub fn morph_progress(&self) -> Option<f64> {
        self.morphs.last().map(|morph| morph.fade.progress)
    }

    pub fn morphing_from(&self) -> impl Iterator<Item = &Arc<Look>> {
        self.morphs.iter().map(|morph| &morph.look)
    }

    pub fn advance(
        &mut self,
        part: Part,
        now: &Now,
        moving: &mut Moving,
        pictures: &mut Pictures,
    ) -> Vec<LayerScene> {
        let Part { deck, look, plays } = part;
        Fade::advance_all(&mut self.morphs, |morph| &mut morph.fade, now);

        // Each look is modulated in full and the results are mixed, so links morph along with values.
        let amounts: Vec<_> = self.morphs.iter().map(|morph| ease(morph.fade.progress)).collect();
        let earlier =
            self.morphs.iter_mut().map(|morph| Reading::new(&morph.look, &mut morph.followers, now));
        let mut readings: Vec<_> = earlier.chain([Reading::new(look, &mut self.followers, now)]).collect();
        let mut mixed = |param: &Param, read: &dyn Fn(&mut Reading) -> Option<Value>| {
            let amounts = [1.0].iter().chain(&amounts);
            let values = readings
                .iter_mut()
                .zip(amounts)
                .filter_map(|(reading, amount)| Some((read(reading)?, *amount)));
            values
                .fold(None, |from, (to, amount)| Some(from.map_or(to, |from| param.morph(from, to, amount))))
        };
        let mut report = |node: &Id, param: &Param, links: &[Link], value: Value| {
            if let Some(deck) = deck.filter(|_| !links.is_empty()) {
                moving.insert(Address::new(deck, node.clone(), param.id.as_str()), value);
            }
        };
        let fired = |node: &str, param: &str| {
            now.fired.iter().any(|at| Some(at.deck) == deck && *at.node == *node && *at.param == *param)
        };
        let reset = fired(Address::HOST, &Host::Reset.param().id);

        let mut places = 0..;
        let mut layers = Vec::with_capacity(look.layers.len());
        for (index, layer) in look.layers.iter().enumerate() {
            let mut chain = Vec::with_capacity(layer.chain.len());
            for ((position, stage), place) in layer.chain.iter().enumerate().zip(&mut places) {
                let Some(program) = now.program(&stage.plugin).filter(|_| !stage.bypass && plays(place))
                else {
                    continue;
                };
                let values = program.params.iter().map(|param| {
                    let value = mixed(param, &|reading| reading.value((index, position), &stage.id, param));
                    let value = value.unwrap_or(param.default);
                    report(&stage.id, param, stage.links(&param.id), value);
                    if param.kind == Kind::Event && fired(&stage.id, &param.id) {
                        Value::Bool(true)
                    } else {
                        value
                    }
                });
                let played = Played { voice: self.serial, stage, program, values: values.collect(), reset };
                chain.push(self.motions.entry(stage.id.clone()).or_default().advance(played, now, pictures));
            }
            let param = &Layer::params()[0];
            let opacity = mixed(param, &|reading| reading.opacity(index)).unwrap_or(param.default);
            report(&layer.id, param, layer.links(), opacity);
            let opacity = opacity.number().unwrap_or(1.0);
            layers.push(LayerScene { key: key(self.serial, &layer.id), chain, opacity, blend: layer.blend });
        }
        if self.motions.len() > places.start {
            self.motions.retain(|id, _| look.stage(id).is_some());
        }
        layers
    }
}

/// One look's modulated values in one tick. The followers that it does not use are forgotten.
struct Reading<'a> {
    look: &'a Look,
    moment: Moment<'a>,
    has_solo: bool,
    before: Followers,
    after: &'a mut Followers,
}

impl<'a> Reading<'a> {
    fn new(look: &'a Look, followers: &'a mut Followers, now: &Now<'a>) -> Self {
        let Now { time, delta, sound, pads, .. } = *now;
        Self {
            look,
            moment: Moment { time, delta, sound, macros: look.macro_values(), pads },
            has_solo: look.layers.iter().any(|layer| layer.solo),
            before: mem::take(followers),
            after: followers,
        }
    }

    /// `None` if an edit during a morph has put another stage in this place.
    fn value(&mut self, (layer, position): (usize, usize), id: &Id, param: &Param) -> Option<Value> {
        let stage = self.look.layers.get(layer)?.chain.get(position).filter(|stage| stage.id == *id)?;
        Some(self.modulate(id, param, stage.value(param), stage.links(&param.id)))
    }

    fn opacity(&mut self, layer: usize) -> Option<Value> {
        let (layer, param) = (self.look.layers.get(layer)?, &Layer::params()[0]);
        let opacity = self.modulate(&layer.id, param, param.fit(layer.opacity.into())?, layer.links());
        Some(if layer.mute || self.has_solo && !layer.solo { Value::Number(0.0) } else { opacity })
    }

    fn modulate(&mut self, node: &str, param: &Param, set: Value, links: &[Link]) -> Value {
        let mut offsets = [0.0; 4];
        for (index, link) in (0..).zip(links) {
            let seed = xxh3_64_with_seed(param.id.as_bytes(), xxh3_64_with_seed(node.as_bytes(), index));
            let mut follower = self.before.remove(&seed).unwrap_or_default();
            let offset = follower.advance(link, &self.moment, seed);
            self.after.insert(seed, follower);
            if let Some(sum) = offsets.get_mut(link.part) {
                *sum += offset;
            }
        }
        let moved = offsets
            .into_iter()
            .enumerate()
            .take(param.parts())
            .filter(|(_, by)| *by != 0.0 && by.is_finite());
        moved.fold(set, |value, (part, by)| param.with_travel(value, part, param.travel(value, part) + by))
    }
}
