//! Delay, processor time and allocations of a listener on a real audio server.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use virga::sound::{InputState, Listener, RATE, Settings};

use crate::music::{Music, write_wav};
use crate::server;

/// How the names of cpal's callback threads begin.
const CALLBACK: &str = "cpal";
static COUNTING: AtomicBool = AtomicBool::new(false);
static CALLBACK_ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counter;

#[global_allocator]
static ALLOCATOR: Counter = Counter;

// SAFETY: every request is passed to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if COUNTING.load(Relaxed) {
            let mut name = [0u8; 16];
            // SAFETY: a thread's name fits 16 bytes.
            unsafe { libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr()) };
            CALLBACK_ALLOCATIONS.fetch_add(name.starts_with(CALLBACK.as_bytes()).into(), Relaxed);
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

pub fn run() {
    let folder = match server::in_own_process(&["live"]) {
        Ok(folder) => folder,
        Err(output) => {
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            return print!("{}", String::from_utf8_lossy(&output.stdout));
        }
    };
    let (clicks, path) = (Music::clicks(60, 0.2513), folder.join("clicks.wav"));
    write_wav(&path, &clicks.samples);
    let _server = server::start(&folder);
    let listener = Listener::start(Settings::default(), None);
    crate::common::wait_until("the input", || {
        matches!(listener.status().input, InputState::Listening { .. })
    });
    let tap = listener.tap();
    let threads = ["sound analysis", "sound feed", CALLBACK];
    let (start, before) = (Instant::now(), threads.map(crate::common::processor_seconds));
    let _player = server::play(&path);
    COUNTING.store(true, Relaxed);
    let (mut captured, mut delays) = (None, Vec::new());
    while start.elapsed().as_secs_f64() < clicks.end + 1.0 {
        let (onset, now) = (listener.features(Instant::now()).onset, Instant::now());
        for block in tap.try_iter() {
            let click = block.frames.iter().position(|[left, _]| *left > 0.5);
            let click = click.map(|frame| block.heard + Duration::from_secs(frame as u64) / RATE);
            captured = click.or(captured);
        }
        delays.extend(captured.take_if(|_| onset).map(|captured| now - captured));
        std::thread::sleep(Duration::from_micros(250));
    }
    COUNTING.store(false, Relaxed);
    delays.sort();
    println!(
        "Live, from capture (before the callback) to the onset: {} of {} clicks",
        delays.len(),
        clicks.onsets.len()
    );
    println!(
        "  median {:.1?}, worst {:.1?}, target 15ms",
        delays[delays.len() / 2],
        delays[delays.len() - 1]
    );
    for (thread, before) in threads.into_iter().zip(before) {
        let share =
            100.0 * (crate::common::processor_seconds(thread) - before) / start.elapsed().as_secs_f64();
        println!("  {thread} thread: {share:.2}% of one core");
    }
    println!("  allocations on the callback's thread: {}", CALLBACK_ALLOCATIONS.load(Relaxed));
}
