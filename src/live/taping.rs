//! The recording and the stills of a live show.

use std::time::Instant;

use anyhow::Result;

use super::Shared;
use crate::{
    gpu::Picture,
    notice::Notice,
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
    starting: Option<(Target, bool)>,
    wants_still: bool,
    failure: Option<anyhow::Error>,
    /// When the show will end by itself.
    pub end: Option<Instant>,
}

impl Taping {
    /// Recording begins with the next frame.
    pub fn start(&mut self, target: Target, required: bool) {
        if !self.is_on() {
            self.starting = Some((target, required));
        }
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

    pub fn status(&self) -> Option<record::Status> {
        self.recorder.as_ref().map(|(recorder, _)| recorder.status())
    }

    pub fn capture(&mut self, canvas: &Picture, at: Instant, shared: &Shared) {
        let settings = shared.settings.load();
        if let Some((target, required)) = self.starting.take() {
            let has_sound = !matches!(shared.listener.status().input, InputState::Off);
            let tap = has_sound.then(|| shared.listener.tap());
            let target = target.with_settings(&settings.record);
            let recorder = Recorder::start(&shared.gpu, target, canvas.size(), settings.fps, tap);
            self.end.into_iter().for_each(|end| recorder.end_by(end));
            self.recorder = Some((recorder, required));
        }
        if std::mem::take(&mut self.wants_still) && self.finishing.len() < MAX_FINISHING {
            self.finishing.push((
                record::save_still(&shared.gpu, canvas, settings.record.folder(&shared.folders)),
                false,
            ));
        }
        if let Some((recorder, _)) = &mut self.recorder {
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
