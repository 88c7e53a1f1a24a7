//! What a stage gathers over time: its clock, its phases and its playheads.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    gpu::Picture,
    media::{Medium, Playhead},
    modulate::BANK,
    param::Value,
    plugin::{Feed, Playback, Program},
    render::{Image, Key, StageScene},
    show::{Address, Input, Plugins, Stage},
    sound::Features,
};

/// Gives the picture that an image input shows, by a key that stays the same while the input does.
pub type Pictures<'a> = dyn FnMut(u64, &Medium, Playhead) -> Option<Picture> + 'a;

/// What every stage shares in one tick.
pub struct Now<'a> {
    pub plugins: &'a Plugins,
    /// Seconds of show time, which follows the master speed and stops in a pause.
    pub time: f64,
    pub delta: f64,
    /// Seconds since the tick before, whatever the speed. Fades take these.
    pub wall_delta: f64,
    /// How long a stage that begins now counts as having run: all of `time` on the first tick.
    pub head_start: f64,
    /// The index of the last tick that was not paused.
    pub index: u64,
    pub paused: bool,
    pub sound: &'a Features,
    pub beat_before: f64,
    pub fired: &'a [Address],
    pub pads: [bool; BANK],
}

impl<'a> Now<'a> {
    /// A tick in which nothing moves.
    pub fn at_rest(plugins: &'a Plugins, sound: &'a Features) -> Self {
        Self {
            plugins,
            time: 0.0,
            delta: 0.0,
            wall_delta: 0.0,
            head_start: 0.0,
            index: 0,
            paused: true,
            sound,
            beat_before: sound.beat,
            fired: &[],
            pads: [false; BANK],
        }
    }

    pub fn program(&self, plugin: &str) -> Option<&Arc<Program>> {
        self.plugins.get(plugin)?.as_ref().ok()
    }

    /// Whether the beat clock has just passed a multiple of `beats`.
    pub fn crosses(&self, beats: f64) -> bool {
        (self.sound.beat / beats).floor() > (self.beat_before / beats).floor()
    }
}

pub fn key(voice: u64, id: &str) -> Key {
    Key(xxh3_64_with_seed(id.as_bytes(), voice))
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// Counted from the stage's own start, which keeps a shader's f32 time fine late in the night.
    time: f64,
    frames: u64,
    /// The frame that counts as 0, and the plugin's version since then.
    first_frame: (u64, u64),
    phases: Vec<[f64; 2]>,
    /// Seconds played, for each image input.
    playheads: Vec<f64>,
}

/// A stage with its values worked out.
pub struct Played<'a> {
    pub voice: u64,
    pub stage: &'a Stage,
    pub program: &'a Arc<Program>,
    pub values: Vec<Value>,
    pub reset: bool,
}

impl Motion {
    pub fn advance(&mut self, played: Played, now: &Now, pictures: &mut Pictures) -> StageScene {
        let Played { voice, stage, program, values, reset } = played;
        let is_new = self.frames == 0;
        let elapsed = if is_new { now.head_start } else { now.delta };
        self.time += elapsed;
        self.frames += u64::from(is_new || !now.paused);
        // Feedback shaders seed their pictures on frame 0, and these two have just cleared them.
        let is_cleared = reset || program.version != self.first_frame.1;
        if is_cleared && program.has_memory() {
            self.first_frame = (self.frames - 1, program.version);
        }

        self.phases.resize(program.phases.len(), [0.0; 2]);
        for (phase, declared) in self.phases.iter_mut().zip(&program.phases) {
            for (axis, position) in phase.iter_mut().enumerate() {
                let parts = declared.params.iter().map(|param| values[*param].numbers());
                let rate =
                    declared.factor * parts.map(|numbers| numbers[axis % numbers.len()]).product::<f64>();
                let moved = (*position + rate * elapsed).rem_euclid(declared.period);
                *position = if moved.is_finite() { moved } else { 0.0 };
            }
        }

        let key = key(voice, &stage.id);
        self.playheads.resize(program.images.len(), 0.0);
        let images = (0..).zip(&program.images).zip(&mut self.playheads).map(|((index, input), seconds)| {
            let playhead = play(seconds, &input.playback, &values, elapsed, now);
            let mut show = |medium: &Medium| {
                pictures(key.0.wrapping_add(index), medium, playhead).map_or(Image::Empty, Image::Picture)
            };
            match (stage.image(&input.name), &input.feed) {
                (Some(Input::Layer(id)), _) => Image::Layer(self::key(voice, id)),
                (Some(Input::Medium(medium)), _) => show(medium),
                (None, Feed::Imported(file)) => show(&Medium::File(file.clone())),
                (None, Feed::Incoming) => Image::Incoming,
                (None, Feed::End) => Image::End,
                (None, Feed::Waveform(_)) => Image::Waveform,
                (None, Feed::Spectrum(_)) => Image::Spectrum,
                (None, Feed::Chosen) => Image::Empty,
            }
        });

        StageScene {
            key,
            id: stage.id.clone(),
            program: program.clone(),
            images: images.collect(),
            values,
            phases: self.phases.clone(),
            time: self.time,
            delta: if is_new { 0.0 } else { now.delta },
            frame: self.frames - 1 - self.first_frame.0,
            seed: xxh3_64_with_seed(stage.id.as_bytes(), now.index) as u32,
            reset,
            paused: now.paused && !is_new,
        }
    }
}

fn play(seconds: &mut f64, playback: &Playback, values: &[Value], elapsed: f64, now: &Now) -> Playhead {
    let number = |param: Option<usize>, default: f64| {
        param.and_then(|index| values[index].number()).unwrap_or(default)
    };
    let beats = number(playback.restart_beats, 0.0);
    let restarts = number(playback.restart, 0.0) > 0.0 || beats > 0.0 && now.crosses(beats);
    *seconds = if restarts { 0.0 } else { *seconds + number(playback.speed, 1.0) * elapsed };
    Playhead { seconds: *seconds, start: number(playback.start, 0.0), end: number(playback.end, 1.0) }
}
