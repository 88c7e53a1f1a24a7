use std::{
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream, UdpSocket},
    process::{self, Stdio},
    thread,
};

use crossbeam_channel::{Receiver, unbounded};
use rosc::{OscColor, OscType};
use virga::{
    control::{Dropped, Mode, OscState, Settings},
    param::Value,
    show::{Command, Host},
};

use crate::{common::Running, rig::*};

fn bundle(elements: &[Vec<u8>]) -> Vec<u8> {
    let sized =
        elements.iter().flat_map(|element| [&(element.len() as u32).to_be_bytes()[..], element].concat());
    b"#bundle\0\0\0\0\0\0\0\0\x01".iter().copied().chain(sized).collect()
}

/// liblo's printer, and its lines without their time tags.
fn oscdump() -> (Running, Settings, Receiver<String>) {
    let port = crate::common::free_port();
    let child =
        process::Command::new("oscdump").args(["-L", &port.to_string()]).stdout(Stdio::piped()).spawn();
    let (mut child, (sender, lines)) = (Running(child.expect("oscdump comes with liblo-tools")), unbounded());
    let output = BufReader::new(child.0.stdout.take().unwrap());
    thread::spawn(move || {
        output
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line.split_once(' ').unwrap().1.to_owned()))
    });
    crate::common::wait_until("oscdump", || {
        assert!(child.0.try_wait().unwrap().is_none(), "oscdump has ended");
        oscsend(port, "/ready");
        !lines.is_empty()
    });
    (child, Settings { osc_feedback: Some(([127, 0, 0, 1], port).into()), ..with_osc() }, lines)
}

#[test]
fn only_midi_is_on_by_default_and_osc_would_be_on_loopback() {
    let settings = Settings::default();
    assert!(settings.midi && !settings.osc && !settings.link && !settings.midi_clock);
    assert!(settings.osc_address.ip().is_loopback() && settings.osc_feedback.is_none());
    assert_eq!(Rig::start(quiet()).controls.osc_address().unwrap(), None);
}

#[test]
fn every_type_of_argument_plays() {
    let mut rig = Rig::start(with_osc());
    for (words, name, value) in [
        ("/virga/one/level f 0.3", "one.level", Value::Number(0.3)),
        ("/virga/one/level d 0.125", "one.level", Value::Number(0.125)),
        ("/virga/one/level T", "one.level", Value::Number(1.0)),
        ("/virga/one/size i 42", "one.size", Value::Number(42.0)),
        ("/virga/one/size h 5000", "one.size", Value::Number(100.0)),
        ("/virga/one/flip i 1", "one.flip", Value::Bool(true)),
        ("/virga/one/flip F", "one.flip", Value::Bool(false)),
        ("/virga/one/shape i 5", "one.shape", Value::Number(5.0)),
        ("/virga/one/shape s Bar", "one.shape", Value::Number(9.0)),
        ("/virga/two/tint fff 0 0.5 1", "two.tint", Value::Color([0.0, 0.5, 1.0, 1.0])),
        ("/virga/two/centre fi 0.25 1", "two.centre", Value::Point([0.25, 1.0])),
        ("/virga/two/_bypass T", "two._bypass", Value::Bool(true)),
        ("/virga/low/opacity f 0.75", "low.opacity", Value::Number(0.75)),
        ("/virga/_/layer-2 f 0.5", "high.opacity", Value::Number(0.5)),
        ("/virga/_/blackout f 1", "_.blackout", Value::Bool(true)),
    ] {
        rig.oscsend(words);
        rig.expect(name, value);
    }
    rig.send(&message("/virga/one/tint", [OscColor { red: 0, green: 255, blue: 51, alpha: 255 }.into()]));
    rig.expect("one.tint", Value::Color([0.0, 1.0, 0.2, 1.0]));
    rig.oscsend("/virga/_/tap");
    rig.until(|rig| rig.played.contains(&Command::fire(Host::Tap)));
    assert_eq!(rig.controls.status().dropped, Dropped::default());
}

#[test]
fn patterns_and_nested_bundles_play_in_order() {
    let mut rig = Rig::start(with_osc());
    let inner =
        bundle(&[message("/virga/{one,two}/siz?", [7.into()]), message("/virga/[!o]*/size", [8.into()])]);
    rig.send(&bundle(&[message("/*/*/level", [0.25f32.into()]), inner]));
    rig.expect("two.size", 8.0);
    assert_eq!(
        ["one.size", "one.level", "two.level"].map(|name| rig.value(name)),
        [7.0, 0.25, 0.25].map(Value::Number)
    );
}

#[test]
fn bad_packets_are_counted_and_play_nothing() {
    let mut rig = Rig::start(with_osc());
    let good = message("/virga/one/level", [0.9f32.into()]);
    let malformed = [
        Vec::new(),
        b"GET / HTTP/1.1\r\n\r\n".to_vec(),
        good[..good.len() - 1].to_vec(),
        bundle(&[good.clone(), b"junk".to_vec()]),
        (0..9).fold(good.clone(), |inner, _| bundle(&[inner])),
        bundle(&vec![good.clone(); 1100]),
        [&b"/a\0\0,"[..], &[b'['; 10_000], &[b']'; 10_000], &[0; 3]].concat(),
    ];
    malformed.iter().for_each(|packet| rig.send(packet));
    let unsuitable =
        [f32::NAN.into(), f64::INFINITY.into(), OscType::String("../show.json".into()), OscType::Nil];
    unsuitable.into_iter().for_each(|argument| rig.send(&message("/virga/one/level", [argument])));
    for unknown in ["/virga/one/nothing", "/virga/one", "/virga/[one/level", "/"] {
        rig.send(&message(unknown, [1.into()]));
    }

    rig.send(&(0..8).fold(message("/virga/one/size", [1.into()]), |inner, _| bundle(&[inner])));
    rig.until(|rig| rig.controls.status().osc_received == 9);
    rig.tick();
    assert_eq!(rig.played, [Command::Set(address("one.size"), 1.0.into())]);
    assert_eq!(
        rig.controls.status().dropped,
        Dropped { malformed: 7, unsuitable: 4, unknown: 4, overflow: 0 }
    );
}

#[test]
fn a_flood_of_patterns_is_cut_short_and_plain_addresses_still_play() {
    let mut rig = Rig::start(with_osc());
    let mut elements = vec![message("/*/*/*", [OscType::String("x".into())]); 1000];
    elements.push(message("/virga/one/size", [3.into()]));
    rig.send(&bundle(&elements));
    rig.expect("one.size", 3.0);
    rig.until(|rig| rig.controls.status().dropped.overflow > 0);
}

#[test]
fn the_last_value_of_a_flood_wins_and_the_engine_gets_one_command() {
    let rig = Rig::start(with_osc());
    for round in 0..20 {
        let values = (1..=500)
            .map(|step| message("/virga/one/size", [(f64::from(round * 500 + step) / 100.0).into()]));
        rig.send(&bundle(&values.collect::<Vec<_>>()));
        crate::common::wait_until("the round", || {
            rig.controls.status().osc_received >= (round as u64 + 1) * 500
        });
    }
    assert_eq!(rig.inbox.take(), [Command::Set(address("one.size"), 100.0.into())]);
}

#[test]
fn a_foreign_layout_is_learned_and_hears_of_changes() {
    let (_oscdump, settings, lines) = oscdump();
    let mut rig = Rig::start(settings);
    for (target, messages) in [
        ("one.size", vec![message("/1/fader1", [0.5f32.into()]), message("/1/fader1", [0.6f32.into()])]),
        ("one.centre", vec![message("/1/xy", [0.1f32.into(), 0.2f32.into()]); 8]),
        ("_.freeze", vec![message("/1/push1", [1f32.into()]), message("/1/push1", [0f32.into()])]),
    ] {
        rig.controls.learn(Some(address(target)), 0);
        rig.send(&bundle(&messages));
        rig.until(|rig| rig.controls.status().learning.is_none());
    }
    assert!(rig.played.is_empty());
    let modes: Vec<_> = rig.controls.status().map.bindings.iter().map(|binding| binding.mode).collect();
    assert_eq!(modes, [Mode::Absolute, Mode::Absolute, Mode::Absolute, Mode::Toggle]);

    ["/1/fader1 f 0.75", "/1/xy ff 0.25 1", "/1/push1 f 1", "/1/push1 f 0"]
        .iter()
        .for_each(|words| rig.oscsend(words));
    rig.expect("_.freeze", true);
    assert_eq!([rig.value("one.size"), rig.value("one.centre")], [75.0.into(), Value::Point([0.25, 1.0])]);

    rig.set("one.size", 20.0);
    rig.set("one.centre", Value::Point([0.75, 1.0]));
    let mut awaited = vec![
        "/1/fader1 f 0.200000",
        "/1/xy ff 0.750000 1.000000",
        "/virga/one/size f 20.000000",
        "/virga/_/freeze T #T",
    ];
    while !awaited.is_empty() {
        let line = lines.recv_timeout(DEADLINE).unwrap_or_else(|_| panic!("never told {awaited:?}"));
        assert_ne!(line, "/1/fader1 f 0.750000", "a fader was told of its own move");
        awaited.retain(|awaited| *awaited != line);
    }
}

#[test]
fn a_peer_is_told_everything_once_and_then_only_changes() {
    let (_oscdump, settings, lines) = oscdump();
    let mut rig = Rig::start(settings);
    let next = || lines.recv_timeout(DEADLINE).unwrap();
    let last = rig.desk.addresses().pop().unwrap();
    let last = format!("/virga/{}/{} ", last.node, last.param);
    let first: Vec<_> = std::iter::repeat_with(next).take_while(|line| !line.starts_with(&last)).collect();
    assert!(
        first.contains(&"/virga/_/brightness f 1.000000".into())
            && first.contains(&"/virga/one/shape i 0".into())
    );
    rig.set("two.level", 0.25);
    assert_eq!(next(), "/virga/two/level f 0.250000");
}

#[test]
fn feedback_to_its_own_port_is_refused() {
    let own = ([127, 0, 0, 1], crate::common::free_port()).into();
    Rig::start(Settings { osc_address: own, osc_feedback: Some(own), ..with_osc() })
        .notice("would come back to virga");
}

#[test]
fn a_taken_port_is_an_error_at_the_start_and_is_opened_once_free() {
    let other = UdpSocket::bind("127.0.0.1:0").unwrap();
    let osc_address = other.local_addr().unwrap();
    let mut rig = Rig::start(Settings { osc_address, ..with_osc() });
    assert!(rig.controls.osc_address().unwrap_err().to_string().contains(&osc_address.to_string()));
    drop(other);
    rig.until(|rig| rig.controls.status().osc == OscState::Listening(osc_address));
    rig.oscsend("/virga/one/level f 1");
    rig.expect("one.level", 1.0);
}

#[test]
fn switching_off_frees_the_port_while_a_client_hangs_on() {
    let mut rig = Rig::start(with_osc());
    let (address, _client) = (rig.osc(), TcpStream::connect(rig.osc()).unwrap());
    rig.controls.set_settings(quiet());
    rig.until(|rig| rig.controls.status().osc == OscState::Off);
    rig.until(|_| UdpSocket::bind(address).is_ok() && TcpListener::bind(address).is_ok());
}

#[test]
fn the_manual_names_every_control_of_the_host() {
    let manual = include_str!("../../docs/control.md");
    for host in Host::all() {
        let id = &host.param().id;
        let bank = id.rsplit_once('-').filter(|(_, number)| number.parse::<u8>().is_ok());
        let name = bank.map_or(id.clone(), |(bank, _)| format!("{bank}-N"));
        assert!(manual.contains(&format!("`{name}`")), "docs/control.md lacks {name}");
    }
}
