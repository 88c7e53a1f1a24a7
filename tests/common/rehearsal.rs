//! A show played without a GPU, tick by tick, with the bundled plugins.

use std::sync::Arc;

use virga::{
    engine::{Input, Performance},
    library::plugins::Plugins,
    render::Scene,
    show::{Address, Command, Cue, Deck, Look, Origin, Show, preset},
    sound::Features,
    time::Timeline,
};

pub struct Rehearsal {
    pub performance: Performance,
    pub timeline: Timeline,
    pub frame: u64,
    /// Changes the silence of each tick, given its time.
    pub sound: fn(&mut Features, f64),
}

pub fn look(layers: &str) -> Look {
    let json = serde_json::from_str(&format!(r#"{{"version": 1, "layers": {layers}}}"#)).unwrap();
    match preset::decode(json, "test", "".as_ref()).unwrap().content {
        preset::Document::Preset(look) => look,
        preset::Document::Set(_) => unreachable!(),
    }
}

/// One layer of these stages.
pub fn cue(name: &str, stages: &str) -> Cue {
    Cue::new(name, Origin::Bundled(name.into()), look(&format!(r#"[{{"chain": [{stages}]}}]"#)))
}

pub fn set(node: &str, param: &str, value: f64) -> Command {
    Command::Set(Address::new(Deck::Air, node, param), value.into())
}

/// A parameter of the look on air, as the shader would get it.
pub fn value(scene: &Scene, stage: &str, param: &str) -> f64 {
    let stage = scene.layers.iter().flat_map(|layer| &layer.chain).find(|own| &*own.id == stage).unwrap();
    let index = stage.program.params.iter().position(|own| own.id == param).unwrap();
    stage.values[index].numbers()[0]
}

impl Rehearsal {
    pub fn of(air: Cue, fps: f64) -> Self {
        Self::of_show(Show { air, ..Show::default() }, fps)
    }

    pub fn of_show(show: Show, fps: f64) -> Self {
        let mut performance = Performance::new(show);
        let names = ["cloud", "grain", "gradient", "invert", "crossfade", "media"];
        let plugins = names.map(|name| (name.into(), Ok(Plugins::default().find(name).unwrap())));
        performance.desk.plugins = Arc::new(plugins.into());
        Self { performance, timeline: Timeline { start: 0.0, fps }, frame: 0, sound: |_, _| {} }
    }

    pub fn show(&self) -> &Show {
        &self.performance.desk.show
    }

    pub fn send(&mut self, command: Command) {
        self.performance.apply(command).unwrap();
    }

    pub fn step(&mut self) -> Scene {
        let tick = self.timeline.tick(self.frame);
        self.frame += 1;
        let mut sound = Features::silent(tick.time);
        (self.sound)(&mut sound, tick.time);
        self.performance.advance(&Input::at(tick, sound), &mut |_, _, _| None)
    }

    /// Plays on to the tick at `time`, and gives its scene.
    pub fn until(&mut self, time: f64) -> Scene {
        while self.timeline.tick(self.frame).time < time - 1e-9 {
            self.step();
        }
        self.step()
    }
}
