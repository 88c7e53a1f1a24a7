//! Brings the plugins that the show wants to the engine, each only once it is ready to draw.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    task::Poll,
};

use super::{Notices, clerk::Clerk, suspects::Suspects};
use crate::{
    engine::Engine,
    journal::Event,
    library::plugins::{Loaded, PluginService},
    notice::{Level, Notice},
    plugin::Program,
    show::{Deck, Look, review},
};

/// Plugins that stay loaded, though no look wants them, in case one comes back.
const SPARE: usize = 64;

pub struct Loader {
    pub errors: Arc<HashMap<String, String>>,
    service: PluginService,
    notices: Arc<Notices>,
    suspects: Suspects,
    requested: HashSet<String>,
    /// Translated, and waiting for the driver's compiler.
    compiling: Vec<(String, Arc<Program>)>,
    /// The versions of the users' own plugins that are in use, the newest last.
    playing: Vec<u64>,
    /// The looks on air and in the preview whose values have been held against their plugins.
    reviewed: [Option<Arc<Look>>; 2],
}

impl Loader {
    pub fn new(service: PluginService, suspects: Suspects, notices: Arc<Notices>) -> Self {
        Self {
            errors: Arc::default(),
            service,
            notices,
            suspects,
            requested: HashSet::new(),
            compiling: Vec::new(),
            playing: Vec::new(),
            reviewed: Default::default(),
        }
    }

    /// What it gives the engine is added to `events`.
    pub fn tend(&mut self, engine: &mut Engine, clerk: &Clerk, events: &mut Vec<Event>) {
        self.request(engine, events);
        for Loaded { name, result } in self.service.poll() {
            self.compiling.retain(|(other, _)| *other != name);
            match result {
                Ok(program) if self.suspects.is_set_aside(&program) => {
                    let cause = format!(
                        "{} crashed virga twice, and is set aside until its file changes",
                        program.name
                    );
                    self.settle(name, Err(cause), engine, events);
                }
                Ok(program) => self.compiling.push((name, program)),
                Err(error) => self.settle(name, Err(error.to_string()), engine, events),
            }
        }
        self.compile(engine, clerk, events);
        self.review(engine);
    }

    fn request(&mut self, engine: &mut Engine, events: &mut Vec<Event>) {
        let wanted = engine.performance.plugins_wanted();
        // What is in use comes first, ahead of the page's cells.
        for name in engine.performance.plugins_in_use().chain(wanted.iter().copied()) {
            if !self.requested.contains(name) {
                self.requested.insert(name.into());
                self.service.request(name);
            }
        }
        if self.requested.len() > wanted.len() + SPARE {
            for name in self.requested.extract_if(|name| !wanted.contains(name.as_str())).collect::<Vec<_>>()
            {
                self.service.release(&name);
                self.compiling.retain(|(other, _)| *other != name);
                Arc::make_mut(&mut self.errors).remove(&name);
                Arc::make_mut(&mut engine.performance.desk.plugins).remove(&name);
                events.push(Event::Install(name, None));
            }
        }
    }

    /// The users' own plugins go to the driver one at a time, each after its name is on the disk.
    fn compile(&mut self, engine: &mut Engine, clerk: &Clerk, events: &mut Vec<Event>) {
        // Whatever lost the device must stay the suspect until virga has started again.
        if engine.renderer.gpu().lost().is_some() {
            return;
        }
        let performance = &engine.performance;
        let programs =
            performance.plugins_in_use().filter_map(|name| performance.desk.plugins.get(name)?.as_ref().ok());
        let in_use: Vec<_> =
            programs.filter(|program| Suspects::could_be(program)).map(|program| program.version).collect();
        self.playing.retain(|version| in_use.contains(version));
        for version in in_use {
            if !self.playing.contains(&version) {
                self.playing.push(version);
            }
        }
        self.compiling.sort_by_cached_key(|(name, _)| performance.plugins_in_use().all(|used| used != name));
        let next = self
            .compiling
            .iter()
            .find(|(_, program)| Suspects::could_be(program))
            .map(|(_, program)| program.version);
        let likeliest = self.playing.iter().copied().max_by_key(|version| self.suspects.strikes(*version));
        let cleared = next.filter(|_| self.suspects.accuse(next, clerk));
        if next.is_none() {
            self.suspects.accuse(likeliest, clerk);
        }
        for (name, program) in std::mem::take(&mut self.compiling) {
            let may_begin = !Suspects::could_be(&program) || cleared == Some(program.version);
            match if may_begin { engine.renderer.prepare(&program) } else { Poll::Pending } {
                Poll::Pending => self.compiling.push((name, program)),
                Poll::Ready(Ok(())) => self.settle(name, Ok(program), engine, events),
                Poll::Ready(Err(cause)) => {
                    self.settle(name, Err(format!("{}: {cause}", program.name)), engine, events)
                }
            }
        }
    }

    fn settle(
        &mut self,
        name: String,
        plugin: Result<Arc<Program>, String>,
        engine: &mut Engine,
        events: &mut Vec<Event>,
    ) {
        let errors = Arc::make_mut(&mut self.errors);
        let has_good_version = engine.desk().plugins.get(&name).is_some_and(Result::is_ok);
        match &plugin {
            Ok(program) if errors.remove(&name).is_some() => {
                self.notices.tell(Notice::info(format!("{} works again", program.name)))
            }
            Ok(_) => {}
            Err(cause) => {
                errors.insert(name.clone(), cause.clone());
                self.notices.tell(Notice::error(cause));
            }
        }
        if plugin.is_ok() || !has_good_version {
            events.push(Event::Install(name.clone(), plugin.clone().ok()));
            engine.install(name, plugin);
        }
    }

    fn review(&mut self, engine: &Engine) {
        let desk = engine.desk();
        for (deck, reviewed) in [Deck::Air, Deck::Preview].into_iter().zip(&mut self.reviewed) {
            let Some(cue) = desk.show.cue(deck) else { continue };
            let is_new = reviewed.as_ref().is_none_or(|look| !Arc::ptr_eq(look, &cue.saved));
            if is_new && cue.saved.stages().all(|stage| desk.plugins.contains_key(&stage.plugin)) {
                *reviewed = Some(cue.saved.clone());
                // A plugin's own failure has been told already.
                let notices = review(&cue.name, &cue.saved, &desk.plugins).into_iter();
                self.notices.tell_all(notices.filter(|notice| notice.level != Level::Error));
            }
        }
    }
}
