//! MIDI on a JACK server of the test's own, with devices that are other clients of it.
#![cfg(feature = "jack")]

#[path = "control/jack.rs"]
mod jack;
#[path = "control/rig.rs"]
mod rig;

use std::{
    env, process, thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, unbounded};
use jack::Jack;
use midir::{
    MidiInput, MidiInputConnection, MidiOutput, MidiOutputConnection,
    os::unix::{VirtualInput, VirtualOutput},
};
use rig::*;
use virga::{
    control::{Binding, Mode, Settings, Source},
    sound::Tempo,
};

/// A controller, named as ALSA would name it.
struct Controller {
    keys: MidiOutputConnection,
    lamps: Receiver<Vec<u8>>,
    _input: MidiInputConnection<()>,
}

impl Controller {
    fn plug(rig: &mut Rig, name: &str, number: u8) -> Self {
        let (port, (sender, lamps)) = (format!("MIDI 1 {number}:0"), unbounded());
        let hear = move |_, bytes: &[u8], _: &mut ()| _ = sender.send(bytes.to_vec());
        let _input = MidiInput::new(&format!("{name} in")).unwrap().create_virtual(&port, hear, ()).unwrap();
        let keys = MidiOutput::new(&format!("{name} out")).unwrap().create_virtual(&port).unwrap();
        let mut controller = Self { keys, lamps, _input };
        // JACK makes a connection in a later period, so it is tried until it carries.
        let greeting = format!("{name} out:MIDI 1: CC 119, channel 16: {number}");
        rig.until(|rig| {
            controller.send([0xbf, 119, number]);
            rig.controls.status().last_message.is_some_and(|(text, _)| text == greeting)
        });
        controller.settle(rig);
        controller
    }

    fn send<const N: usize>(&mut self, message: [u8; N]) {
        self.keys.send(&message).unwrap();
    }

    /// Waits until all that was sent has been played.
    fn settle(&mut self, rig: &mut Rig) {
        let sent = Instant::now();
        self.send([0xbf, 118, 0]);
        rig.until(|rig| {
            rig.controls.status().last_message.is_some_and(|(text, at)| text.contains("CC 118") && at > sent)
        });
        rig.tick();
    }

    fn teach(&mut self, rig: &mut Rig, target: &str, messages: &[[u8; 3]]) {
        rig.controls.learn(Some(address(target)), 0);
        messages.iter().for_each(|message| self.send(*message));
        rig.until(|rig| rig.controls.status().learning.is_none());
    }

    #[track_caller]
    fn is_told(&self, rig: &mut Rig, message: [u8; 3]) {
        rig.until(|_| self.lamps.try_iter().any(|told| told == message));
    }
}

/// One test, since the server's name belongs to the whole process.
#[test]
fn midi_plays_through_a_real_server() {
    let name = format!("virga-test-{}", process::id());
    // SAFETY: no other thread of this program is running yet.
    unsafe { env::set_var("JACK_DEFAULT_SERVER", &name) };
    let mut jack = None;
    let mut rig = Rig::start(Settings { midi_clock: true, ..Settings::default() });
    assert!(!rig.controls.status().has_midi);
    jack.replace(Jack::start(&name));
    rig.until(|rig| rig.controls.status().has_midi);

    two_devices_learn_play_and_get_feedback(&mut rig);
    unplugging_releases_and_plugging_back_works_under_a_new_number(&mut rig);
    a_port_that_loops_gets_no_feedback(&mut rig);
    clock_drives_the_beat(&mut rig);

    jack.take();
    rig.until(|rig| !rig.controls.status().has_midi);
    jack.replace(Jack::start(&name));
    rig.until(|rig| rig.controls.status().has_midi);
    let mut pads = Controller::plug(&mut rig, "Pads", 40);
    pads.send([0x90, 40, 100]);
    rig.expect("_.punch-1", true);
}

fn two_devices_learn_play_and_get_feedback(rig: &mut Rig) {
    let (mut faders, mut pads) = (Controller::plug(rig, "Faders", 24), Controller::plug(rig, "Pads", 28));
    faders.teach(rig, "_.layer-1", &[[0xe0, 0, 10], [0xe0, 0, 11]]);
    faders.teach(rig, "one.level", &[[0xb0, 1, 0], [0xb0, 33, 5]]);
    pads.teach(rig, "_.blackout", &[[0x90, 36, 100]]);
    let names = ["Faders out:MIDI 1", "Pads out:MIDI 1"];
    assert_eq!(virga::control::midi_inputs().unwrap(), names);
    assert_eq!(rig.controls.status().map.devices(), names.into());
    faders.is_told(rig, [0xe0, 127, 127]);
    pads.is_told(rig, [0x90, 36, 0]);

    faders.send([0x90, 36, 100]);
    faders.send([0xe0, 0, 64]);
    faders.settle(rig);
    assert!(rig.played.is_empty(), "another device's pad or an uncaught fader played");
    assert_eq!(rig.controls.status().mark(&address("low.opacity"), 0), Some(8192.0 / 16383.0));
    [[0xe0, 127, 127], [0xe0, 0, 0], [0xb0, 1, 64], [0xb0, 33, 1]]
        .into_iter()
        .for_each(|message| faders.send(message));
    rig.expect("low.opacity", 0.0);
    rig.expect("one.level", 8193.0 / 16383.0);

    pads.send([0x90, 36, 1]);
    pads.send([0x80, 36, 64]);
    rig.expect("_.blackout", true);
    pads.is_told(rig, [0x90, 36, 127]);
    rig.set("low.opacity", 0.25);
    faders.is_told(rig, [0xe0, 0, 32]);
    drop((faders, pads));
    rig.until(|rig| rig.controls.status().devices.is_empty());
}

fn unplugging_releases_and_plugging_back_works_under_a_new_number(rig: &mut Rig) {
    let mut pads = Controller::plug(rig, "Pads", 20);
    pads.teach(rig, "_.punch-1", &[[0x90, 40, 100]]);
    rig.controls.take_notices();
    pads.send([0x90, 40, 100]);
    rig.expect("_.punch-1", true);
    drop(pads);
    rig.expect("_.punch-1", false);
    rig.notice("Pads out:MIDI 1 was unplugged");

    let mut pads = Controller::plug(rig, "Pads", 32);
    pads.send([0x90, 40, 100]);
    rig.expect("_.punch-1", true);
    pads.is_told(rig, [0x90, 36, 127]);

    let settings = Settings { midi_clock: true, ..Settings::default() };
    rig.controls
        .set_settings(Settings { ignored_devices: vec!["pads out:midi 1".into()], ..settings.clone() });
    rig.expect("_.punch-1", false);
    rig.controls.set_settings(settings);
}

fn a_port_that_loops_gets_no_feedback(rig: &mut Rig) {
    let mut binding = Binding::new(Source::Note { channel: 1, number: 1 }, address("_.freeze"));
    (binding.device, binding.mode) = ("Loop out:1".into(), Mode::Toggle);
    rig.set("_.freeze", true);
    let (sender, echoed) = unbounded();
    let mut back = MidiOutput::new("Loop out").unwrap().create_virtual("1").unwrap();
    let echo = move |_, bytes: &[u8], _: &mut ()| _ = (back.send(bytes), sender.send(bytes[0]));
    let _input = MidiInput::new("Loop in").unwrap().create_virtual("1", echo, ()).unwrap();
    rig.until(|rig| {
        rig.controls.status().devices.iter().any(|device| device.name == "Loop out:1" && device.listening)
    });
    rig.controls.edit_map(|map| map.bindings.push(binding));
    assert_eq!(echoed.recv_timeout(DEADLINE), Ok(0xf0));
    rig.notice("Loop out:1 sends back");
    thread::sleep(Duration::from_millis(500));
    rig.tick();
    assert_eq!((echoed.len(), rig.value("_.freeze")), (0, true.into()));
}

fn clock_drives_the_beat(rig: &mut Rig) {
    let mut deck = Controller::plug(rig, "Deck", 36);
    // Song position 32 sixteenths is beat 8.
    deck.send([0xf2, 32, 0]);
    deck.send([0xfb]);
    let began = Instant::now();
    for tick in 0..=144 {
        thread::sleep((began + Duration::from_millis(20) * tick).saturating_duration_since(Instant::now()));
        deck.send([0xf8]);
    }
    deck.send([0xfc]);
    let told = std::iter::repeat_with(|| rig.tempo.recv_timeout(DEADLINE).unwrap());
    let last = told.take_while(|command| *command != Tempo::Stop).last();
    println!("125 BPM was followed as {last:?}");
    // How near the tempo comes depends on the machine's load, and is tested on made-up times.
    assert!(matches!(last, Some(Tempo::Follow { beat, .. }) if beat.round() == 14.0), "{last:?}");
    drop(deck);
    assert_eq!(rig.tempo.recv_timeout(DEADLINE), Ok(Tempo::Unfollow));
}
