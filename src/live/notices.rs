//! What the show has to tell its performer, from any thread.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::notice::Notice;

/// Notices that wait to be taken. Past this the oldest go.
const MAX_NOTICES: usize = 256;
/// The same words within this time are said once.
const REPEAT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Notices(Mutex<NoticeQueue>);

#[derive(Default)]
struct NoticeQueue {
    waiting: VecDeque<Notice>,
    recent: HashMap<Notice, Instant>,
}

impl Notices {
    pub fn tell(&self, notice: Notice) {
        let mut queue = self.0.lock();
        queue.recent.retain(|_, told| told.elapsed() < REPEAT);
        if queue.recent.len() >= MAX_NOTICES || queue.recent.insert(notice.clone(), Instant::now()).is_some()
        {
            return;
        }
        if queue.waiting.len() == MAX_NOTICES {
            queue.waiting.pop_front();
        }
        queue.waiting.push_back(notice.clone());
        drop(queue);
        notice.log();
    }

    pub fn tell_all(&self, notices: impl IntoIterator<Item = Notice>) {
        notices.into_iter().for_each(|notice| self.tell(notice));
    }

    pub fn take(&self) -> Vec<Notice> {
        self.0.lock().waiting.drain(..).collect()
    }
}
