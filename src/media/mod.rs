//! Images, video and text as pictures.
//!
//! A `source` opens a medium once, on its own thread, however many inputs show it. Each `input` has
//! its own place in a clip, and a `player` that keeps ffmpeg ahead of that place.

mod capture;
mod clip;
mod ffmpeg;
mod format;
mod hap;
mod input;
mod medium;
mod player;
mod playhead;
mod screen;
mod source;
mod still;
mod text;
mod window;

pub use capture::{Camera, cameras};
pub use medium::{IMAGE_EXTENSIONS, Medium, VIDEO_EXTENSIONS, is_media_file};
pub use playhead::Playhead;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    thread,
};

use self::{
    input::Input,
    screen::Painter,
    source::{Content, Source},
};
use crate::{
    gpu::{Gpu, Picture},
    notice::Notice,
    param::Size,
};

pub struct Media {
    painter: Arc<Painter>,
    live: bool,
    /// A camera or stream that has not been allowed has no source.
    sources: HashMap<Medium, Option<Source>>,
    inputs: HashMap<u64, Input>,
    /// The inputs that were asked for since the last sweep.
    asked: HashSet<u64>,
    /// Inputs that have moved on to another medium.
    replaced: Vec<Input>,
    allowed: HashSet<Medium>,
    notices: Vec<Notice>,
}

impl Media {
    /// Live, no call waits for a disk or a decoder. Offline, each waits for the exact frame.
    pub fn new(gpu: Gpu, live: bool) -> Self {
        Self {
            painter: Arc::new(Painter::new(gpu)),
            live,
            sources: HashMap::new(),
            inputs: HashMap::new(),
            asked: HashSet::new(),
            replaced: Vec::new(),
            allowed: HashSet::new(),
            notices: Vec::new(),
        }
    }

    /// What the input `key` shows now. Call it once a frame for each input in use.
    pub fn picture(&mut self, key: u64, medium: &Medium, playhead: Playhead) -> Option<Picture> {
        self.preload(key, medium, playhead);
        self.inputs.get(&key)?.picture.clone()
    }

    /// Readies an input that is not on air yet. True once it has a first frame, or has failed.
    pub fn preload(&mut self, key: u64, medium: &Medium, playhead: Playhead) -> bool {
        self.asked.insert(key);
        let (content, edition) = self.content(medium);
        let input = self.inputs.entry(key).or_insert_with(|| Input::new(medium.clone(), edition, None));
        if input.medium != *medium || input.edition != edition {
            let next = Input::new(medium.clone(), edition, input.picture.take());
            self.replaced.push(std::mem::replace(input, next));
        }
        input.show(content, playhead, &self.painter.gpu, self.live, &mut self.notices)
    }

    /// Frees whatever was not asked for since the last sweep. Call it after each frame.
    pub fn sweep(&mut self) {
        let mut inputs = std::mem::take(&mut self.replaced);
        inputs.extend(self.inputs.extract_if(|key, _| !self.asked.contains(key)).map(|(_, input)| input));
        self.asked.clear();
        if inputs.is_empty() {
            return;
        }
        let shown: HashSet<_> = self.inputs.values().map(|input| &input.medium).collect();
        self.sources.retain(|medium, _| shown.contains(medium));
        // Giving back a clip's frames takes milliseconds.
        if inputs.iter().any(Input::is_moving) {
            thread::spawn(move || drop(inputs));
        }
    }

    /// The cameras and streams that the user has chosen or agreed to. Any other that is open closes.
    pub fn allow_only(&mut self, media: &[Medium]) {
        let allowed = media.iter().filter(|medium| medium.needs_permission()).cloned().collect();
        for changed in self.allowed.symmetric_difference(&allowed) {
            self.sources.remove(changed);
            self.inputs.retain(|_, input| input.medium != *changed);
        }
        self.allowed = allowed;
    }

    /// The cameras and streams that inputs are asking for, and that have not been allowed.
    pub fn awaiting_permission(&self) -> impl Iterator<Item = &Medium> {
        self.sources.iter().filter(|(_, source)| source.is_none()).map(|(medium, _)| medium)
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn content(&mut self, medium: &Medium) -> (Content, u64) {
        if !self.sources.contains_key(medium) {
            let allowed = !medium.needs_permission() || self.allowed.contains(medium);
            if !allowed {
                self.notices.push(Notice::error(format!("{medium} stays closed until you allow it")));
            }
            self.sources
                .insert(medium.clone(), allowed.then(|| Source::open(medium.clone(), self.painter.clone())));
        }
        match &self.sources[medium] {
            Some(source) => source.content(!self.live, &mut self.notices),
            None => (Content::Failed, 0),
        }
    }
}

fn check_size(size: Size, max_side: u32) -> anyhow::Result<()> {
    let fits = [size.width, size.height].iter().all(|side| (1..=max_side).contains(side));
    anyhow::ensure!(fits, "it is {size}, and a side must be from 1 to {max_side} pixels");
    Ok(())
}
