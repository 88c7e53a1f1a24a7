//! What midir leaves out of JACK: its ports stay listed when the server has gone.

use std::{
    ffi::{c_char, c_int, c_void},
    ptr::{self, NonNull},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

const NO_START_SERVER: c_int = 1;

#[link(name = "jack")]
unsafe extern "C" {
    fn jack_set_error_function(print: extern "C" fn(*const c_char));
    fn jack_client_open(name: *const c_char, options: c_int, status: *mut c_int, ...) -> *mut c_void;
    fn jack_on_shutdown(client: *mut c_void, call: extern "C" fn(*mut c_void), argument: *mut c_void);
    fn jack_client_close(client: *mut c_void) -> c_int;
}

/// A client that only waits to hear of the server's end.
pub struct Server {
    client: NonNull<c_void>,
    gone: Box<AtomicBool>,
}

// SAFETY: a JACK client may be closed from any thread but its own.
unsafe impl Send for Server {}

impl Server {
    pub fn find() -> Option<Self> {
        extern "C" fn keep_quiet(_: *const c_char) {}
        extern "C" fn note(gone: *mut c_void) {
            // SAFETY: this is the boxed flag, which outlives the client.
            unsafe { &*gone.cast::<AtomicBool>() }.store(true, Relaxed);
        }
        let gone = Box::<AtomicBool>::default();
        // SAFETY: these are the signatures of jack.h, where the status may be null.
        unsafe {
            // Each failure to find a server would print five lines.
            jack_set_error_function(keep_quiet);
            let client = NonNull::new(jack_client_open(c"virga".as_ptr(), NO_START_SERVER, ptr::null_mut()))?;
            jack_on_shutdown(client.as_ptr(), note, gone.as_ptr().cast());
            Some(Self { client, gone })
        }
    }

    pub fn has_gone(&self) -> bool {
        self.gone.load(Relaxed)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // SAFETY: the client is open, and is closed only here.
        unsafe { jack_client_close(self.client.as_ptr()) };
    }
}
