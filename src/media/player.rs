//! Plays one clip: keeps ffmpeg decoding where the playhead is going, and holds what it delivers.

use std::{
    collections::BTreeMap,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::{Condvar, Mutex};

use super::{
    clip::Clip,
    ffmpeg::{Line, Tether},
    format::Layout,
    hap,
    playhead::{Playhead, Transport},
    window::Window,
};
use crate::notice::Notice;

const MAX_DECODERS: usize = 3;
/// A decoder this many seconds short of a frame reaches it sooner than a new one would.
const REACH_SECONDS: f64 = 4.0;
/// A clip may be this many frames shorter than it states without being called damaged.
const SHORTFALL: u64 = 2;
/// The goal of a decoder that the playhead left while it was starting.
const OVERTAKEN: u64 = u64::MAX;
const RETRY: Duration = Duration::from_secs(1);
const MAX_SPARE_FRAMES: usize = 4;

pub type Frame = Arc<Vec<u8>>;

pub struct Player {
    shared: Arc<Shared>,
    transport: Transport,
    shown: Option<u64>,
}

struct Shared {
    clip: Arc<Clip>,
    live: bool,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// The clip's length, which falls if the file proves shorter than it states.
    frames: u64,
    window: Window,
    held: BTreeMap<u64, Frame>,
    /// The newest frame that came after its time. It is shown while the decoder cannot keep up.
    late: Option<(u64, Frame)>,
    spare: Vec<Vec<u8>>,
    decoders: Vec<Decoder>,
    started: u64,
    failed: Option<Instant>,
    /// A player's trouble is told once.
    notice: Option<Notice>,
    told: bool,
}

struct Decoder {
    id: u64,
    /// The frame that it delivers next, and the one that it is wanted for.
    next: u64,
    goal: u64,
    for_playhead: bool,
    delivered: bool,
    _tether: Tether,
}

impl Player {
    pub fn new(clip: Arc<Clip>, live: bool) -> Self {
        let state = Mutex::new(State {
            frames: clip.frames,
            window: Window::new(clip.format.bytes(), clip.fps, live),
            held: BTreeMap::new(),
            late: None,
            spare: Vec::new(),
            decoders: Vec::new(),
            started: 0,
            failed: None,
            notice: None,
            told: false,
        });
        let shared = Arc::new(Shared { clip, live, state, changed: Condvar::new() });
        Self { shared, transport: Transport::default(), shown: None }
    }

    /// The frame to show, if it is another than last time. Offline this waits for it.
    pub fn advance(&mut self, playhead: Playhead, notices: &mut Vec<Notice>) -> Option<Frame> {
        let shared = &self.shared;
        let mut state = shared.state.lock();
        let found = loop {
            let position = self.transport.follow(playhead, state.frames, shared.clip.fps);
            let index = position.frame;
            state.window.position = position;
            shared.steer(&mut state);
            let late = state.late.take();
            match state.held.get(&index) {
                Some(frame) => break Some((index, frame.clone())),
                None if shared.live || state.failed.is_some() => break late,
                None => shared.changed.wait(&mut state),
            }
        };
        if let Some(notice) = state.notice.take().filter(|_| !state.told) {
            notices.push(notice);
            state.told = true;
        }
        found.filter(|(index, _)| self.shown.replace(*index) != Some(*index)).map(|(_, frame)| frame)
    }

    /// Whether it has shown a frame, or has failed.
    pub fn is_settled(&self) -> bool {
        self.shown.is_some() || self.shared.state.lock().failed.is_some()
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        let mut state = self.shared.state.lock();
        state.decoders.clear();
        self.shared.changed.notify_all();
    }
}

impl Shared {
    /// Frees the frames that are done with, and starts and ends decoders to meet the window's needs.
    fn steer(self: &Arc<Self>, state: &mut State) {
        let State { window, held, spare, decoders, .. } = state;
        for (_, frame) in held.extract_if(.., |index, _| !window.keeps(*index)) {
            spare.extend(Arc::into_inner(frame).filter(|_| spare.len() < MAX_SPARE_FRAMES));
        }
        let reach = (REACH_SECONDS * self.clip.fps) as u64;
        let mut idle = std::mem::take(decoders);
        let mut unmet = Vec::new();
        for (rank, need) in window.needs(|frame| held.contains_key(&frame)).into_iter().enumerate() {
            let near =
                idle.iter().enumerate().filter(|(_, one)| (one.next..=one.next + reach).contains(&need));
            match near.max_by_key(|(_, one)| one.next).map(|(index, _)| index) {
                Some(index) => {
                    decoders.push(Decoder { goal: need, for_playhead: rank == 0, ..idle.swap_remove(index) })
                }
                None => unmet.push((need, rank == 0)),
            }
        }
        // Live, one that is still starting may deliver a frame, or scrubbing would never show any.
        let starting = idle.into_iter().filter(|one| self.live && !one.delivered);
        decoders.extend(starting.map(|one| Decoder { goal: OVERTAKEN, ..one }));

        let resting = state.failed.is_some_and(|since| since.elapsed() < RETRY);
        for (need, for_playhead) in unmet {
            if !resting && state.decoders.len() < MAX_DECODERS {
                self.start(state, need, for_playhead);
            }
        }
        self.changed.notify_all();
    }

    fn start(self: &Arc<Self>, state: &mut State, from: u64, for_playhead: bool) {
        state.started += 1;
        let (shared, id, tether) = (self.clone(), state.started, Tether::default());
        let line = tether.line();
        state.decoders.push(Decoder {
            id,
            next: from,
            goal: from,
            for_playhead,
            delivered: false,
            _tether: tether,
        });
        thread::spawn(move || {
            let outcome = shared.decode(id, from, &line);
            shared.retire(id, outcome);
        });
    }

    /// Runs until the clip ends or the decoder is no longer wanted.
    fn decode(self: &Arc<Self>, id: u64, from: u64, line: &Line) -> Result<()> {
        let mut process = line.spawn(&mut self.clip.decoder(from))?;
        let mut packed = Vec::new();
        let mut state = self.state.lock();
        while let Some(decoder) = state.decoders.iter().find(|decoder| decoder.id == id) {
            let index = decoder.next;
            if index >= decoder.goal && !state.window.keeps(index) {
                self.changed.wait(&mut state);
                continue;
            }
            let mut bytes = state.spare.pop().unwrap_or_default();
            drop(state);
            bytes.resize(self.clip.format.bytes(), 0);
            let read = match self.clip.format.layout {
                Layout::Hap(_) => hap::read_frame(&mut process, &mut packed, &mut bytes)?,
                _ => process.read_frame(&mut bytes)?,
            };
            if !read {
                return process.finish();
            }
            state = self.state.lock();
            let Some(decoder) = state.decoders.iter_mut().find(|decoder| decoder.id == id) else { break };
            (decoder.next, decoder.delivered) = (index + 1, true);
            let (goal, for_playhead) = (decoder.goal, decoder.for_playhead);
            let catching_up = goal > index && !state.window.position.backwards;
            let frame = Arc::new(bytes);
            if self.live && for_playhead && (catching_up || goal == OVERTAKEN) {
                state.late = Some((index, frame.clone()));
            }
            state.held.insert(index, frame);
            state.failed = None;
            self.steer(&mut state);
        }
        // Reaping the process takes a while.
        drop(state);
        Ok(())
    }

    fn retire(&self, id: u64, outcome: Result<()>) {
        let mut state = self.state.lock();
        let Some(place) = state.decoders.iter().position(|decoder| decoder.id == id) else { return };
        let end = state.decoders.swap_remove(place).next;
        let path = self.clip.path.display();
        match outcome {
            Ok(()) if end >= state.frames => {}
            Ok(()) if end > 0 => {
                if end + SHORTFALL < state.frames {
                    let seconds = end as f64 / self.clip.fps;
                    state.notice = Some(Notice::error(format!(
                        "{path} is cut short: it has no frame at {seconds:.2} s"
                    )));
                }
                state.frames = end;
            }
            failure => {
                let cause = failure.err().map_or("it holds no frames".into(), |error| format!("{error:#}"));
                state.notice = Some(Notice::error(format!("cannot play {path}: {cause}")));
                state.failed = Some(Instant::now());
            }
        }
        self.changed.notify_all();
    }
}
