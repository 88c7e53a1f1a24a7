//! The recording and the stills of a live show.

use std::time::Instant;

use anyhow::Result;

use super::Shared;
use crate::{
    gpu::Picture,
    notice::Notice,
    param::Size,
    record::{self, Finishing, Recorder, Report, State, Target},
    sound::InputState,
};

/// Stills and recordings that can be on their way to the disk at once.
const MAX_FINISHING: usize = 8;

#[derive(Default)]
pub struct Taping {
    /// Each comes with whether the command line asked for it, so that its failure fails the run.
    recorder: Option<(Recorder, bool)>,
    finishing: Vec<(Finishing, bool)>,
    starting: Option<Target>,
    is_stream: bool,
    wants_still: bool,
    failure: Option<anyhow::Error>,
    end: Option<Instant>,
}

impl Taping {
    /// For the recording that the command line asks for, which has the show's very first frame.
    pub fn prepare(&mut self, target: Target, size: Size, shared: &Shared) {
        self.is_stream = target.is_stream();
        let mut recorder = recorder(target, size, shared);
        recorder.wait_until_ready();
        self.recorder = Some((recorder, true));
    }

    /// Recording begins with the next frame.
    pub fn start(&mut self, target: Target, shared: &Shared) {
        if !self.is_on() {
            (self.is_stream, self.starting) = (target.is_stream(), Some(target));
        } else if self.is_stream != target.is_stream() {
            let running = if self.is_stream { "stream" } else { "recording" };
            let text = format!("virga records or streams, not both; stop the {running} first");
            shared.notices.tell(Notice::warning(text));
        }
    }

    /// When the show will end by itself.
    pub fn end_by(&mut self, end: Instant) {
        self.end = Some(end);
    }

    /// Now, unless the show's time ran out before.
    pub fn end(&self) -> Instant {
        self.end.into_iter().fold(Instant::now(), Instant::min)
    }

    pub fn stop(&mut self, at: Instant) {
        self.starting = None;
        self.finishing
            .extend(self.recorder.take().map(|(recorder, required)| (recorder.stop_at(at), required)));
    }

    pub fn take_still(&mut self) {
        self.wants_still = true;
    }

    pub fn is_on(&self) -> bool {
        self.recorder.is_some() || self.starting.is_some()
    }

    pub fn is_streaming(&self) -> bool {
        self.is_on() && self.is_stream
    }

    pub fn status(&self) -> Option<record::Status> {
        self.recorder.as_ref().map(|(recorder, _)| recorder.status())
    }

    pub fn capture(&mut self, canvas: &Picture, at: Instant, shared: &Shared) {
        let settings = shared.settings.load();
        if let Some(target) = self.starting.take() {
            self.recorder = Some((recorder(target, canvas.size(), shared), false));
        }
        if std::mem::take(&mut self.wants_still) && self.finishing.len() < MAX_FINISHING {
            self.finishing.push((
                record::save_still(&shared.gpu, canvas, settings.record.folder(&shared.folders)),
                false,
            ));
        }
        if let Some((recorder, _)) = &mut self.recorder {
            self.end.into_iter().for_each(|end| recorder.end_by(end));
            recorder.capture(canvas, at);
            shared.notices.tell_all(recorder.take_notices());
            if matches!(recorder.status().state, State::Failed(_)) {
                self.stop(at);
            }
        }
        for (finishing, required) in std::mem::take(&mut self.finishing) {
            match finishing.poll() {
                Some(outcome) => self.report(outcome, required, shared),
                None => self.finishing.push((finishing, required)),
            }
        }
    }

    /// Waits until every file is whole.
    pub fn finish(mut self, at: Instant, shared: &Shared) -> Result<()> {
        self.stop(at);
        for (finishing, required) in std::mem::take(&mut self.finishing) {
            self.report(finishing.wait(), required, shared);
        }
        self.failure.map_or(Ok(()), Err)
    }

    fn report(&mut self, outcome: Result<Report>, required: bool, shared: &Shared) {
        match outcome {
            Ok(report) => {
                shared.notices.tell_all(report.notices.iter().cloned().chain([Notice::info(&report)]))
            }
            Err(error) if required => self.failure = Some(error),
            Err(error) => shared.notices.tell(Notice::error(error)),
        }
    }
}

fn recorder(target: Target, size: Size, shared: &Shared) -> Recorder {
    let settings = shared.settings.load();
    let has_sound = !matches!(shared.listener.status().input, InputState::Off);
    if !has_sound {
        shared.notices.tell(Notice::info("the sound input is off, so this recording will have no sound"));
    }
    let tap = has_sound.then(|| shared.listener.tap());
    Recorder::start(&shared.gpu, target.with_settings(&settings.record), size, settings.fps, tap)
}
