//! The engine without a wall clock: it waits for whatever it needs, and works around nothing.

use anyhow::{Result, anyhow};

use super::{Engine, Input};
use crate::{
    gpu::{Gpu, Picture},
    library::plugins::Plugins,
    render::Options,
    show::{Command, Show},
    sound::{Features, Track},
    time::Timeline,
};

pub struct Offline {
    pub engine: Engine,
    library: Plugins,
    timeline: Timeline,
    track: Option<Track>,
    next_frame: u64,
}

impl Offline {
    pub fn new(
        gpu: Gpu,
        show: Show,
        library: Plugins,
        options: Options,
        timeline: Timeline,
        track: Option<Track>,
    ) -> Result<Self> {
        Ok(Self { engine: Engine::new(gpu, show, options)?, library, timeline, track, next_frame: 0 })
    }

    pub fn apply(&mut self, command: Command) -> Result<()> {
        self.load_plugins()?;
        self.engine.apply(command)
    }

    /// Draws frame `n`, having passed over those before it. Each call asks for a later frame.
    pub fn frame(&mut self, n: u64) -> Result<Picture> {
        while self.next_frame < n {
            let input = self.next_input()?;
            self.engine.skip(&input);
        }
        let input = self.next_input()?;
        let canvas = self.engine.step(&input);
        self.engine.fail_on_errors()?;
        Ok(canvas)
    }

    fn next_input(&mut self) -> Result<Input> {
        self.load_plugins()?;
        let tick = self.timeline.tick(self.next_frame);
        self.next_frame += 1;
        let sound = self
            .track
            .as_mut()
            .map_or(Ok(Features::silent(tick.time)), |track| track.features_at(tick.time))?;
        Ok(Input::at(tick, sound))
    }

    /// Loads what can reach the canvas, and no more: a render of one look needs no transition.
    fn load_plugins(&mut self) -> Result<()> {
        let desk = self.engine.desk();
        let show = &desk.show;
        let shown = show.looks_on_air();
        let stages =
            shown.chain(show.pending.iter().map(|pending| &pending.cue.look)).flat_map(|look| look.stages());
        let transition = show.pending.as_ref().map(|_| &show.set.transition);
        let names = stages.filter(|stage| !stage.bypass).map(|stage| &stage.plugin).chain(transition);
        for name in names.filter(|name| !desk.plugins.contains_key(*name)).cloned().collect::<Vec<_>>() {
            let program = self.library.find(&name).map_err(|error| anyhow!(error))?;
            self.engine.install(name, Ok(program));
        }
        Ok(())
    }
}
