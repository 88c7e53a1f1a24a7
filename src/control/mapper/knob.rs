//! One binding at work: a knob, fader, encoder or button, and what is known of it.

use std::{sync::Arc, time::Instant};

use super::{
    Heard, Reply,
    hand::{Aim, Hand},
};
use crate::{
    control::{Binding, Mark, Mode, Source},
    param::{Curve, Kind, Param, Range},
    show::{Address, Desk},
};

const SEVEN_BITS: f64 = 127.0;
const FOURTEEN_BITS: f64 = 16383.0;
/// A knob this near its control takes hold: two steps and a half of seven bits.
const CATCH: f64 = 0.02;

pub struct Knob {
    pub binding: Binding,
    /// The device that last played it, or else the binding's.
    device: Arc<str>,
    /// From 0 to 1, once it has moved.
    position: Option<f64>,
    /// The travel that it last gave. It has hold for as long as the control stays there.
    gave: Option<f64>,
    /// The control that a button is down on.
    held: Option<Address>,
    /// The halves of a 14-bit value.
    coarse: Option<f64>,
    fine: f64,
    replied: Option<f64>,
}

impl Knob {
    pub fn new(binding: Binding) -> Self {
        let device = if binding.source.is_osc() { "" } else { &binding.device }.into();
        Self {
            binding,
            device,
            position: None,
            gave: None,
            held: None,
            coarse: None,
            fine: 0.0,
            replied: None,
        }
    }

    /// An empty name stands for OSC.
    pub fn is_on(&self, device: &str) -> bool {
        self.device.eq_ignore_ascii_case(device) && self.binding.source.is_osc() == device.is_empty()
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    pub fn hear(&mut self, heard: &Heard, hand: &mut Hand, desk: &Desk, now: Instant) {
        self.device.clone_from(&heard.device);
        let aim = hand.aim(desk, &self.binding.target, now);
        let Some(value) = heard.value else {
            return aim.into_iter().for_each(|aim| self.pulse(&heard.source, &aim, hand, now));
        };
        let Some(position) = self.position_for(&heard.source, value) else { return };
        let before = self.position.replace(position);
        match (self.binding.mode, aim) {
            (mode, _) if mode.is_button() && position == 0.0 => self.release(hand, desk, now),
            (_, None) => {}
            (Mode::Toggle | Mode::Momentary, Some(aim)) => {
                // Some buttons send no release, and some pads send their pressure while held.
                let struck = before == Some(position) || matches!(heard.source, Source::Note { .. });
                if self.held.replace(aim.address.clone()).is_none() || struck {
                    self.press(&aim, hand, now);
                }
            }
            (Mode::Absolute, Some(aim)) => self.slide(before, position, &aim, hand, now),
            (Mode::Encoder | Mode::OffsetEncoder, Some(aim)) => {
                self.turn(self.clicks(position), &aim, hand, now)
            }
        }
    }

    pub fn release(&mut self, hand: &mut Hand, desk: &Desk, now: Instant) {
        let Some(address) = self.held.take() else { return };
        // Many pads put out their own lamp when let go.
        self.replied = None;
        let aim = hand.aim(desk, &address, now).filter(|aim| aim.param.kind != Kind::Event);
        if let Some(aim) = aim.filter(|_| self.binding.mode == Mode::Momentary) {
            self.give(self.binding.range[0], &aim, hand, now);
        }
    }

    fn position_for(&mut self, message: &Source, value: f64) -> Option<f64> {
        match (&self.binding.source, message) {
            (Source::Cc14 { number: coarse, .. }, Source::Cc { number, .. }) => {
                let half = (value * SEVEN_BITS).round();
                if number != coarse {
                    self.fine = half;
                } else if let Some(before) = self.coarse.replace(half).filter(|before| *before != half) {
                    // The fine half is still to come. Its near end keeps the value from overshooting.
                    self.fine = if half > before { 0.0 } else { SEVEN_BITS };
                }
                Some((self.coarse? * 128.0 + self.fine) / FOURTEEN_BITS)
            }
            (Source::Osc { .. }, _) => {
                let [low, high] = self.binding.input;
                Some(((value - low) / (high - low)).clamp(0.0, 1.0))
            }
            _ => Some(value),
        }
    }

    fn pulse(&mut self, message: &Source, aim: &Aim, hand: &mut Hand, now: Instant) {
        match (&self.binding.source, message) {
            (Source::Program { number: None, .. }, Source::Program { number: Some(number), .. }) => {
                let position = f64::from(*number) / steps(aim.param).unwrap_or(SEVEN_BITS);
                self.give(self.binding.travel_at(position.min(1.0)), aim, hand, now);
            }
            _ => self.press(aim, hand, now),
        }
    }

    fn press(&mut self, aim: &Aim, hand: &mut Hand, now: Instant) {
        let ([low, high], travel) = (self.binding.range, self.travel(aim));
        let travel = match (&aim.param.kind, self.binding.mode) {
            (Kind::Event, _) => 1.0,
            (Kind::Choice(_), Mode::Toggle) => {
                let step = steps(aim.param).unwrap_or(1.0).recip().copysign(high - low);
                if (high - travel) / step < 0.5 { low } else { travel + step }
            }
            (_, Mode::Toggle) if (travel - high).abs() < (travel - low).abs() => low,
            _ => high,
        };
        self.give(travel, aim, hand, now);
    }

    fn slide(&mut self, before: Option<f64>, position: f64, aim: &Aim, hand: &mut Hand, now: Instant) {
        let travel = self.binding.travel_at(position);
        let goal = self.binding.position_of(self.travel(aim));
        let passed = before.is_some_and(|before| (before - goal) * (position - goal) <= 0.0);
        let was_on = before.is_some_and(|before| before != position && self.binding.travel_at(before) >= 0.5);
        let plays = match aim.param.kind {
            Kind::Event => travel >= 0.5 && !was_on,
            _ => passed || !self.waits(position, aim),
        };
        if plays {
            self.give(travel, aim, hand, now);
        } else {
            self.gave = None;
        }
    }

    /// Whether soft takeover keeps a knob at `position` from playing.
    fn waits(&self, position: f64, aim: &Aim) -> bool {
        let Binding { soft_takeover, source, mode, part, .. } = &self.binding;
        let is_fader = *mode == Mode::Absolute && !matches!(source, Source::Note { .. });
        let glides = !matches!(aim.param.kind, Kind::Toggle | Kind::Event);
        let near = (position - self.binding.position_of(self.travel(aim))).abs() <= CATCH;
        let on_its_step =
            aim.param.with_travel(aim.value, *part, self.binding.travel_at(position)) == aim.value;
        *soft_takeover && is_fader && glides && !(self.has_hold(aim) || near || on_its_step)
    }

    fn clicks(&self, position: f64) -> f64 {
        let value = (position * SEVEN_BITS).round();
        match self.binding.mode {
            _ if self.binding.source.is_osc() => 1f64.copysign(position - 0.5),
            Mode::OffsetEncoder => value - 64.0,
            // No encoder jumps by more than 32, so a sign bit and two's complement do not overlap.
            _ if value >= 96.0 => value - 128.0,
            _ if value >= 64.0 => 64.0 - value,
            _ => value,
        }
    }

    fn turn(&mut self, clicks: f64, aim: &Aim, hand: &mut Hand, now: Instant) {
        let [low, high] = self.binding.range;
        let least = steps(aim.param).map_or(0.0, f64::recip);
        let click = ((high - low).abs() / SEVEN_BITS).max(least).copysign(high - low);
        let travel = (self.travel(aim) + clicks * click).clamp(low.min(high), low.max(high));
        self.give(if aim.param.kind == Kind::Event { 1.0 } else { travel }, aim, hand, now);
    }

    fn give(&mut self, travel: f64, aim: &Aim, hand: &mut Hand, now: Instant) {
        let value = aim.param.with_travel(aim.value, self.binding.part, travel);
        self.gave = Some(aim.param.travel(value, self.binding.part));
        hand.play(aim, value, now);
    }

    fn travel(&self, aim: &Aim) -> f64 {
        aim.param.travel(aim.value, self.binding.part)
    }

    fn has_hold(&self, aim: &Aim) -> bool {
        self.gave == Some(self.travel(aim))
    }

    /// A knob that follows the selection is marked on its own slider and on the one behind it.
    pub fn marks(&self, hand: &mut Hand, desk: &Desk, now: Instant) -> Vec<Mark> {
        let Binding { target, part, .. } = &self.binding;
        let Some(position) = self.position else { return Vec::new() };
        let Some(aim) = hand.aim(desk, target, now).filter(|aim| self.waits(position, aim)) else {
            return Vec::new();
        };
        let mut targets = vec![target.clone(), aim.address];
        targets.dedup();
        targets
            .into_iter()
            .map(|target| Mark { target, part: *part, travel: self.binding.travel_at(position) })
            .collect()
    }

    pub fn forget_reply(&mut self) {
        self.replied = None;
    }

    pub fn reply(&mut self, hand: &mut Hand, desk: &Desk, now: Instant) -> Option<Reply> {
        let aim = hand.aim(desk, &self.binding.target, now);
        let Binding { source, mode, lamp, input: [low, high], .. } = &self.binding;
        let position = match &aim {
            Some(aim) if aim.param.kind == Kind::Event => f64::from(self.is_held() || aim.value.is_on()),
            Some(aim) => self.binding.position_of(self.travel(aim)),
            None => 0.0,
        };
        let lit = position >= 0.5;
        let value = match source {
            Source::Program { .. } => return None,
            Source::Osc { .. } if mode.is_button() => self.binding.input[usize::from(lit)],
            Source::Osc { .. } => low + (high - low) * position,
            _ if mode.is_button() => f64::from(lamp[usize::from(lit)]) / SEVEN_BITS,
            Source::Cc14 { .. } | Source::Bend { .. } => (position * FOURTEEN_BITS).round() / FOURTEEN_BITS,
            Source::Note { .. } | Source::Cc { .. } => (position * SEVEN_BITS).round() / SEVEN_BITS,
        };
        let holds = aim.is_some_and(|aim| self.has_hold(&aim));
        // Once another hand has moved the control, its coming back to the same value gives no hold.
        self.gave = self.gave.filter(|_| holds);
        let before = self.replied.replace(value);
        let is_own = *mode == Mode::Absolute && holds && before.is_some();
        (before != Some(value)).then(|| Reply {
            device: self.device.clone(),
            source: source.clone(),
            value,
            is_own,
        })
    }
}

/// How many steps lie between the ends of a control that has steps.
fn steps(param: &Param) -> Option<f64> {
    let steps = match &param.kind {
        Kind::Number(Range { min, max, curve: Curve::Whole }) => max - min,
        Kind::Choice(options) => options.len() as f64 - 1.0,
        Kind::Toggle | Kind::Event => 1.0,
        _ => return None,
    };
    Some(steps.max(1.0))
}
