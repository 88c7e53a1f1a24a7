//! Holds the screen saver off.

use std::thread;

use crossbeam_channel::{Receiver, Sender};

use crate::notice::Notice;

/// The displays stay on while this lasts.
pub struct Awake {
    _until_dropped: Sender<()>,
    refusal: Receiver<Notice>,
}

impl Awake {
    /// Asks on a thread of its own, since the desktop may take seconds to answer.
    pub fn keep() -> Self {
        let (_until_dropped, dropped) = crossbeam_channel::bounded(0);
        let (refuse, refusal) = crossbeam_channel::bounded(1);
        thread::spawn(move || {
            let mut request = keepawake::Builder::default();
            match request
                .display(true)
                .reason("A show is on")
                .app_name("virga")
                .app_reverse_domain("virga")
                .create()
            {
                Ok(_granted) => _ = dropped.recv(),
                Err(cause) => {
                    let cure = "Switch it off for the show; on X11, `xset s off -dpms` does that";
                    refuse
                        .send(Notice::warning(format!("cannot hold the screen saver off ({cause}). {cure}")))
                        .ok();
                }
            }
        });
        Self { _until_dropped, refusal }
    }

    pub fn take_refusal(&self) -> Option<Notice> {
        self.refusal.try_recv().ok()
    }
}
