//! Controls that play a real document, with the test's thread standing in for the engine's.
#![allow(dead_code, reason = "each program that includes this uses a part of it")]

use std::{
    net::{SocketAddr, UdpSocket},
    path::Path,
    process,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use arc_swap::ArcSwap;
use crossbeam_channel::{Receiver, unbounded};
use rosc::{OscMessage, OscPacket, OscType};
use tempfile::TempDir;
use virga::{
    control::{Controls, Settings},
    file::Folders,
    param::Value,
    plugin::{Program, Source},
    show::{
        Address, Command, Cue, Deck, Desk, Inbox, Origin,
        preset::{self, Document},
    },
    sound::Tempo,
};

pub const SHOW: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/control/show.json");
pub const DEADLINE: Duration = Duration::from_secs(30);

pub struct Rig {
    pub controls: Controls,
    pub desk: Desk,
    pub inbox: Inbox,
    pub shown: Arc<ArcSwap<Desk>>,
    pub tempo: Receiver<Tempo>,
    pub folders: Folders,
    /// Every command that has been applied.
    pub played: Vec<Command>,
    _home: TempDir,
}

impl Rig {
    pub fn start(settings: Settings) -> Self {
        Self::prepared(settings, |_| {})
    }

    /// `prepare` may put files in the folders first.
    pub fn prepared(settings: Settings, prepare: impl FnOnce(&Folders)) -> Self {
        let Document::Preset(look) = preset::read(Path::new(SHOW)).unwrap().content else {
            panic!("not a preset")
        };
        let plugin = look.layers[0].chain[0].plugin.clone();
        let program = Program::load(Source::read(Path::new(&plugin)).unwrap()).unwrap();
        let mut desk = Desk {
            plugins: Arc::new([(plugin, Ok(Arc::new(program)))].into()),
            bpm: 120.0,
            ..Desk::default()
        };
        desk.show.air = Cue::new("test", Origin::default(), look);

        let home = TempDir::new().unwrap();
        let (folders, inbox) = (Folders::below(home.path()), Inbox::default());
        let (shown, (steer, tempo)) = (Arc::new(ArcSwap::from_pointee(desk.clone())), unbounded());
        prepare(&folders);
        let steer = move |command| _ = steer.send(command);
        let controls = Controls::start(inbox.clone(), shown.clone(), steer, folders.clone(), settings);
        Self { controls, desk, inbox, shown, tempo, folders, played: Vec::new(), _home: home }
    }

    pub fn tick(&mut self) {
        for command in self.inbox.take() {
            self.played.push(command.clone());
            self.desk.apply(command).unwrap();
        }
        self.shown.store(Arc::new(self.desk.clone()));
    }

    #[track_caller]
    pub fn until(&mut self, mut holds: impl FnMut(&Self) -> bool) {
        let began = Instant::now();
        while !holds(self) {
            assert!(began.elapsed() < DEADLINE, "it never happened: {:#?}", self.controls.status());
            thread::sleep(Duration::from_millis(2));
            self.tick();
        }
    }

    pub fn value(&self, name: &str) -> Value {
        self.desk.control(&address(name)).unwrap().value
    }

    #[track_caller]
    pub fn expect(&mut self, name: &str, value: impl Into<Value>) {
        let value = value.into();
        self.until(|rig| rig.value(name) == value);
    }

    /// As the mouse would.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.inbox.send(Command::Set(address(name), value.into()));
        self.tick();
    }

    #[track_caller]
    pub fn notice(&mut self, words: &str) -> String {
        let mut found = None;
        self.until(|rig| {
            found = rig.controls.take_notices().into_iter().find(|notice| notice.text.contains(words));
            found.is_some()
        });
        found.unwrap().text
    }

    pub fn osc(&self) -> SocketAddr {
        self.controls.osc_address().unwrap().unwrap()
    }

    pub fn send(&self, packet: &[u8]) {
        UdpSocket::bind("127.0.0.1:0").unwrap().send_to(packet, self.osc()).unwrap();
    }

    #[track_caller]
    pub fn oscsend(&self, words: &str) {
        oscsend(self.osc().port(), words);
    }
}

/// `NODE.PARAM` on air.
pub fn address(name: &str) -> Address {
    let (node, param) = name.split_once('.').unwrap();
    Address::new(Deck::Air, node, param)
}

/// No test touches the machine's own MIDI devices.
pub fn quiet() -> Settings {
    Settings { midi: false, ..Settings::default() }
}

pub fn with_osc() -> Settings {
    Settings { osc: true, osc_address: "127.0.0.1:0".parse().unwrap(), ..quiet() }
}

pub fn message(address: &str, arguments: impl Into<Vec<OscType>>) -> Vec<u8> {
    rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.into(), args: arguments.into() }))
        .unwrap()
}

#[track_caller]
pub fn oscsend(port: u16, words: &str) {
    let mut oscsend = process::Command::new("oscsend");
    let sent = oscsend.args(["127.0.0.1", &port.to_string()]).args(words.split(' ')).status();
    assert!(sent.expect("oscsend comes with liblo-tools").success());
}
