//! A show in time: its clock, its launches and its transitions, worked out into a scene.

use std::{collections::HashSet, mem, sync::Arc};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Input, Moving,
    motion::{Motion, Now, Pictures, Played, key},
    voice::{Fade, Part, Voice},
};
use crate::{
    media::{Medium, Playhead},
    modulate::Source,
    param::Value,
    plugin::{Feed, Role},
    render::{Key, LayerScene, Scene, StageScene, Transition},
    show::{
        Address, CELLS, Command, Deck, Desk, Happening, Host, Id, Look, Pending, Quantize, Set, Show, Stage,
    },
    sound::{BEATS_PER_BAR, Features},
    time::Tick,
};

/// Looks that can be leaving at once. Each is drawn, so past this the oldest is dropped.
const MAX_LEAVING: usize = 3;

/// Needs no GPU, so hours of a journal can be passed over quickly.
#[derive(Clone, Debug)]
pub struct Performance {
    pub desk: Desk,
    pub progress: Progress,
    pub moving: Moving,
    fired: Vec<Address>,
    /// The sound as a pause found it.
    heard: Option<Features>,
}

/// All that a performance has gathered beyond its show. With both, it can go on from any tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    last: Option<Tick>,
    time: f64,
    index: u64,
    beat: f64,
    /// In the order of `Deck::ALL`.
    voices: [Voice; 5],
    next_serial: u64,
    /// Oldest first.
    leaving: Vec<Leaving>,
    crossfade: Motion,
    bars_on_air: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Leaving {
    look: Arc<Look>,
    voice: Voice,
    fade: Fade,
    transition: Motion,
}

/// How the pending look will come on air.
#[derive(PartialEq)]
enum Entrance {
    Morph,
    FromPreview,
    Fresh,
}

impl Progress {
    fn voice(&mut self, deck: Deck) -> &mut Voice {
        &mut self.voices[deck as usize]
    }

    fn fresh_voice(&mut self) -> Voice {
        self.next_serial += 1;
        Voice::new(self.next_serial - 1)
    }
}

impl Performance {
    pub fn new(show: Show) -> Self {
        let progress = Progress {
            last: None,
            time: 0.0,
            index: 0,
            beat: 0.0,
            voices: Deck::ALL.map(|deck| Voice::new(deck as u64)),
            next_serial: Deck::ALL.len() as u64,
            leaving: Vec::new(),
            crossfade: Motion::default(),
            bars_on_air: 0,
        };
        let desk = Desk { show, ..Desk::default() };
        Self { desk, progress, moving: Moving::new(), fired: Vec::new(), heard: None }
    }

    pub fn apply(&mut self, command: Command) -> Result<()> {
        let progress = &mut self.progress;
        match self.desk.apply(command)? {
            Some(Happening::Fired(address)) => self.fired.push(address),
            Some(Happening::Previewed) => *progress.voice(Deck::Preview) = progress.fresh_voice(),
            Some(Happening::Swapped) => {
                progress.voices.swap(Deck::Air as usize, Deck::Preview as usize);
                progress.leaving.clear();
                progress.bars_on_air = 0;
            }
            None => {}
        }
        Ok(())
    }

    /// Every look that is playing or about to.
    pub fn looks(&self) -> impl Iterator<Item = &Look> {
        let show = &self.desk.show;
        let decks = Deck::ALL.into_iter().filter_map(|deck| show.look(deck));
        let pending = show.pending.iter().map(|pending| &pending.cue.look);
        let leaving = self.progress.leaving.iter().map(|leaving| &leaving.look);
        let morphing = self.progress.voices.iter().flat_map(Voice::morphing_from);
        decks.chain(pending).chain(leaving).chain(morphing).map(|look| &**look)
    }

    /// The plugins that the next step may draw.
    pub fn plugins_in_use(&self) -> impl Iterator<Item = &str> {
        let stages = self.looks().flat_map(Look::stages).map(|stage| stage.plugin.as_str());
        stages.chain([self.desk.show.set.transition.as_str(), Set::PLAIN_TRANSITION])
    }

    /// `sound` without its spectrum or its waveform, unless a look uses them.
    pub fn sound_in_use(&self, sound: Features) -> Features {
        let programs = || self.plugins_in_use().filter_map(|name| self.desk.plugins.get(name)?.as_ref().ok());
        let feeds = || programs().flat_map(|program| &program.images).map(|image| &image.feed);
        let mut links = self.looks().flat_map(Look::links).flat_map(|(_, links)| links);
        let spectrum = feeds().any(|feed| matches!(feed, Feed::Spectrum(_)))
            || links.any(|link| matches!(link.source, Source::Band(_)));
        let (waveform, silent) =
            (feeds().any(|feed| matches!(feed, Feed::Waveform(_))), Features::silent(0.0));
        Features {
            spectrum: if spectrum { sound.spectrum } else { silent.spectrum },
            waveform: if waveform { sound.waveform } else { silent.waveform },
            ..sound
        }
    }

    /// Those in use, and those of the cells that are one key away.
    pub fn plugins_wanted(&self) -> HashSet<&str> {
        let cells = self.desk.show.cells().iter().take(CELLS).flat_map(|cell| cell.look.stages());
        self.plugins_in_use().chain(cells.map(|stage| stage.plugin.as_str())).collect()
    }

    /// How far the latest transition or morph has come.
    pub fn fading(&self) -> Option<f64> {
        let transition = self.progress.leaving.last().map(|leaving| leaving.fade.progress);
        self.progress.voices[Deck::Air as usize].morph_progress().or(transition)
    }

    pub fn layer_keys(&self) -> impl Iterator<Item = (Deck, &Id, Key)> {
        [Deck::Air, Deck::Preview, Deck::Overlay].into_iter().flat_map(move |deck| {
            let serial = self.progress.voices[deck as usize].serial;
            let layers = self.desk.show.look(deck).into_iter().flat_map(|look| &look.layers);
            layers.map(move |layer| (deck, &layer.id, key(serial, &layer.id)))
        })
    }

    /// Plays the pending look's first frame aside, and tells whether all that it needs is ready.
    pub fn rehearse(&self, is_ready: &mut dyn FnMut(u64, &Medium, Playhead) -> bool) -> bool {
        let Some(pending) = &self.desk.show.pending else { return true };
        let look = &pending.cue.look;
        let mut ready = look.stages().all(|stage| self.desk.plugins.contains_key(&stage.plugin));
        if self.entrance() == Some(Entrance::Fresh) && look.stages().any(|stage| self.has_images(stage)) {
            let sound = Features::silent(0.0);
            let now = Now::at_rest(&self.desk.plugins, &sound);
            let part = Part { deck: None, look, plays: &|_| true };
            Voice::new(self.progress.next_serial).advance(
                part,
                &now,
                &mut Moving::new(),
                &mut |key, medium, at| {
                    ready &= is_ready(key, medium, at);
                    None
                },
            );
        }
        ready
    }

    pub fn advance(&mut self, input: &Input, pictures: &mut Pictures) -> Scene {
        let (master, tick) = (self.desk.show.master, input.tick);
        let still = |heard| Features { onset: false, low_onset: false, high_onset: false, ..heard };
        let sound = self.heard.filter(|_| master.paused).map_or(input.sound, still);

        let progress = &mut self.progress;
        let last = progress.last.replace(tick);
        let wall_delta = last.map_or(0.0, |last| (tick.time - last.time).max(0.0));
        let delta = if master.paused { 0.0 } else { wall_delta * master.speed };
        progress.time = if last.is_some() { progress.time + delta } else { tick.time };
        if !master.paused {
            progress.index = tick.index;
        }
        let beat_before = mem::replace(&mut progress.beat, sound.beat);
        let (plugins, fired) = (self.desk.plugins.clone(), mem::take(&mut self.fired));
        let now = Now {
            plugins: &plugins,
            time: progress.time,
            delta,
            wall_delta,
            head_start: if last.is_some() { 0.0 } else { tick.time },
            index: progress.index,
            paused: master.paused,
            sound: &sound,
            beat_before: if last.is_some() { beat_before } else { sound.beat },
            fired: &fired,
            pads: std::array::from_fn(|pad| {
                fired.iter().any(|address| address.host() == Some(Host::Pad(pad)))
            }),
        };
        self.conduct(&now, input.hold_launch);
        let scene = self.scene(input, &now, pictures);
        // A pause holds no more than a journal keeps, or a look that it meets would replay otherwise.
        self.heard = Some(self.sound_in_use(sound));
        scene
    }

    /// Launches the pending look when its beat comes, and lets autopilot choose the next.
    fn conduct(&mut self, now: &Now, hold_launch: bool) {
        self.progress.bars_on_air += u32::from(now.crosses(BEATS_PER_BAR));
        let grid = self.desk.show.pending.as_ref().map(|pending| pending.quantize.beats());
        // A pause stops the beat, and a launch must not wait for it.
        if !hold_launch && grid.is_some_and(|grid| now.paused || grid.is_none_or(|beats| now.crosses(beats)))
        {
            self.launch();
        }
        let show = &mut self.desk.show;
        let autopilot = show.set.autopilot;
        // The choice is made a bar ahead, which gives its plugins and media time to load.
        if autopilot.on
            && !now.paused
            && show.pending.is_none()
            && self.progress.bars_on_air + 1 >= autopilot.bars
        {
            let others = show.cells().len().saturating_sub(1).max(1) as u64;
            let skip =
                if autopilot.shuffle { xxh3_64(&(now.sound.beat as i64).to_le_bytes()) % others } else { 0 };
            // A look that is being worked on in the preview is not ready for the audience.
            let previewed = show.preview.as_ref().and_then(|cue| show.position_on_page(cue));
            let mut next = (1..=2).filter_map(|steps| show.cell_after(steps + skip as isize));
            if let Some(next) = next.find(|next| Some(*next) != previewed) {
                let cue = show.cells()[next].cue();
                show.pending = Some(Pending { cue, quantize: Quantize::Bar, by_autopilot: true });
            }
        }
    }

    fn entrance(&self) -> Option<Entrance> {
        let show = &self.desk.show;
        let cue = &show.pending.as_ref()?.cue;
        let previewed = show.preview.as_ref().filter(|preview| preview.origin == cue.origin);
        let morphs = show.air.look.morphs_into(&previewed.unwrap_or(cue).look);
        Some(match previewed {
            Some(_) if !morphs || show.crossfader.mix() > 0.0 => Entrance::FromPreview,
            _ if morphs => Entrance::Morph,
            _ => Entrance::Fresh,
        })
    }

    fn launch(&mut self) {
        let (entrance, mix) = (self.entrance(), self.desk.show.crossfader.mix());
        let Some(left) = self.desk.show.launch_pending() else { return };
        let (progress, seconds) = (&mut self.progress, self.desk.show.set.seconds);
        progress.bars_on_air = 0;
        // A draft brings its own stages, which may differ from those that were queued.
        if entrance == Some(Entrance::Morph) && left.look.morphs_into(&self.desk.show.air.look) {
            return progress.voice(Deck::Air).morph_from(left.look, seconds);
        }
        let mut coming = progress.fresh_voice();
        let mut fade = Fade { progress: 0.0, seconds };
        if entrance == Some(Entrance::FromPreview) {
            mem::swap(&mut coming, progress.voice(Deck::Preview));
            fade.progress = mix;
        }
        let voice = mem::replace(progress.voice(Deck::Air), coming);
        progress.leaving.drain(..(progress.leaving.len() + 1).saturating_sub(MAX_LEAVING));
        progress.leaving.push(Leaving { look: left.look, voice, fade, transition: Motion::default() });
    }

    fn scene(&mut self, input: &Input, now: &Now, pictures: &mut Pictures) -> Scene {
        let Self { desk: Desk { show, .. }, progress, moving, .. } = self;
        moving.clear();
        Fade::advance_all(&mut progress.leaving, |leaving| &mut leaving.fade, now);

        let mut transition = None;
        let mut lead_from = |from: Vec<LayerScene>, stage: Option<StageScene>| {
            if let Some(stage) = stage {
                transition = Some(Transition { from, earlier: transition.take().map(Box::new), stage });
            }
        };
        for Leaving { look, voice, fade, transition } in &mut progress.leaving {
            let from = voice.advance(Part { deck: None, look, plays: &|_| true }, now, moving, pictures);
            lead_from(
                from,
                transition_stage(&show.set, transition, voice.serial, fade.progress, now, pictures),
            );
        }

        let held = |place: usize| show.master.punches.get(place) == Some(&true);
        let [air, mut preview, overlays, master, punches] = Deck::ALL.map(|deck| {
            let plays = |place: usize| deck != Deck::Punch || held(place);
            let part = Part { deck: Some(deck), look: show.look(deck)?, plays: &plays };
            Some(progress.voices[deck as usize].advance(part, now, moving, pictures))
        });
        let (mut layers, mix) = (air.unwrap_or_default(), show.crossfader.mix());
        if let Some(coming) = preview.take_if(|_| mix > 0.0) {
            let serial = progress.voices[Deck::Air as usize].serial;
            let stage = transition_stage(&show.set, &mut progress.crossfade, serial, mix, now, pictures);
            lead_from(mem::replace(&mut layers, coming), stage);
        }

        Scene {
            size: show.canvas,
            time: input.tick.time,
            transition,
            layers,
            overlays: overlays.unwrap_or_default(),
            master: master.into_iter().chain(punches).flatten().flat_map(|layer| layer.chain).collect(),
            freeze: show.master.freeze,
            brightness: if show.master.blackout { 0.0 } else { show.master.brightness },
            preview,
            sound: *now.sound,
            date: input.date,
        }
    }

    fn has_images(&self, stage: &Stage) -> bool {
        self.desk.program(stage).is_some_and(|program| !program.images.is_empty())
    }
}

/// The set's transition at `progress`, or the plain one while that cannot be had.
fn transition_stage(
    set: &Set,
    motion: &mut Motion,
    voice: u64,
    progress: f64,
    now: &Now,
    pictures: &mut Pictures,
) -> Option<StageScene> {
    let own = now.program(&set.transition).filter(|program| program.role == Role::Transition);
    let program = own.or(now.program(Set::PLAIN_TRANSITION))?;
    let values = program.params.iter().map(|param| match param.id.as_str() {
        "progress" => Value::Number(progress),
        _ => param.default,
    });
    // No stage's id can begin with `_`, so this one's key is its own.
    let stage = Stage { id: "_transition".into(), ..Stage::default() };
    Some(motion.advance(
        Played { voice, stage: &stage, program, values: values.collect(), reset: false },
        now,
        pictures,
    ))
}
