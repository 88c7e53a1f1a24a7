//! What reaches beyond the window: controllers, streams, missing files and past sets.

use std::{
    net::{TcpListener, UdpSocket},
    process::Command,
};

use nannou_egui::egui::{Key, Modifiers, pos2, vec2};
use rosc::{OscMessage, OscPacket, OscType};
use virga::{
    media::Medium,
    show::{Host, Look, Stage},
};

use super::rig::{Rig, at};
use crate::common::Home;

#[test]
fn any_control_learns_an_osc_address_and_a_layer_is_mapped_by_its_place() {
    let mut rig = Rig::start(Home::new(), Look::of(vec![Stage::new("grain")]), |settings| {
        (settings.control.osc, settings.control.osc_address) = (true, "127.0.0.1:0".parse().unwrap());
    });
    let (port, socket) =
        (rig.live.controls().osc_address().unwrap().unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    rig.press(Modifiers::COMMAND, Key::M);
    let opacity = at("layer", "opacity");
    let controls =
        [(Host::Blackout.address(), Host::Blackout.address()), (opacity, Host::Layer(0).address())];
    for (index, (clicked, mapped)) in controls.into_iter().enumerate() {
        let place = rig.control(&clicked).center();
        rig.click(place);
        assert!(!rig.desk().show.master.blackout, "a click in learn mode must not play");
        let message = OscMessage { addr: format!("/1/fader{index}"), args: vec![OscType::Float(0.0)] };
        socket.send_to(&rosc::encoder::encode(&OscPacket::Message(message)).unwrap(), port).unwrap();
        let binding =
            rig.until("the binding", |rig| rig.live.controls().status().map.bindings.get(index).cloned());
        assert_eq!(binding.target, mapped);
    }
    rig.key(Key::Escape);
    for label in ["64 × 36", "Map", "/1/fader1", "Feedback"] {
        rig.click_on(label);
    }
    assert!(!rig.live.controls().status().map.bindings[1].feedback);
}

#[test]
fn a_strangers_stream_is_not_opened_until_it_is_allowed() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let stream = Medium::Stream(format!("rtsp://{}/live", server.local_addr().unwrap()));
    let mut rig = Rig::start(Home::new(), Look::of(vec![Stage::playing(stream)]), |_| {});
    // A cell's thumbnail must not open it either.
    rig.key(Key::C);
    rig.text("Allow it");
    assert!(server.accept().is_err());
    rig.click_on("Allow it");
    rig.until("the connection", |_| server.accept().ok());
}

#[test]
fn a_missing_file_is_named_and_offered_for_relinking() {
    let home = Home::new();
    let look = Look::of(vec![Stage::playing(Medium::File(home.path("gone.png")))]);
    let mut rig = Rig::start(home, look, |_| {});
    rig.text("Relink…");
    assert!(rig.says("gone.png is missing"));
}

#[test]
fn a_range_of_tonights_set_is_exported_in_another_shape() {
    let mut rig = Rig::playing(&["grain"]);
    rig.key(Key::M);
    rig.until("a journal with a marker", |rig| {
        let sets = virga::journal::list(&rig.live.folders().journals(), Vec::new());
        sets.first().filter(|set| set.seconds > 1.0 && !set.markers.is_empty()).map(drop)
    });
    rig.click(pos2(rig.size.x - 83.0, 23.0));
    let below = rig.text("−10 s");
    let start = pos2(below.x - 20.0, below.y - 35.0);
    rig.click(start + vec2(30.0, 0.0));
    let end = rig.texts().find(|(text, _)| text.starts_with("End here")).unwrap().1;
    rig.click(end.center());
    for label in ["1:1", "720", "Export"] {
        rig.click_on(label);
    }
    rig.until_told("replay");
    let file = std::fs::read_dir(rig.home.path("videos")).unwrap().next().unwrap().unwrap().path();
    let probe = ["-v", "error", "-show_entries", "stream=codec_name,width,height", "-of", "csv=p=0"];
    let probed = Command::new("ffprobe").args(probe).arg(file).output().unwrap();
    assert!(crate::common::printed(&probed).starts_with("h264,720,720"), "{probed:?}");
}

#[test]
fn a_dropped_journal_is_the_one_that_opens_and_a_damaged_one_is_named() {
    let mut rig = Rig::playing(&["grain"]);
    rig.drop_files(&[rig.home.write("torn.journal", "rubbish")]);
    rig.until_told("torn.journal");
    rig.until("tonight's journal", |rig| {
        virga::journal::list(&rig.live.folders().journals(), Vec::new()).pop()
    });
    rig.drop_files(&[rig.home.write("last year.journal", include_bytes!("../stored/1/night.journal"))]);
    rig.until("its name", |rig| rig.says("last year").then_some(()));
}
