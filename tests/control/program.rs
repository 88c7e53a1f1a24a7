//! Through the real program, with no display.

use std::{
    fs,
    net::{SocketAddr, TcpStream, UdpSocket},
    process::Stdio,
};

use serde_json::json;

use crate::{
    common::{Home, Running, picture, printed, wait_for, wait_until},
    query::get,
    rig::{SHOW, oscsend},
};

fn home() -> Home {
    let home = Home::new();
    let settings = json!({ "version": 1, "sound": { "enabled": false }, "control": { "midi": false }, "record": { "folder": home.path("out") } });
    home.write("config/virga/settings.json", settings.to_string());
    home
}

#[test]
fn a_message_is_in_the_picture_of_the_tick_that_takes_it() {
    let (home, server) = (home(), SocketAddr::from(([127, 0, 0, 1], crate::common::free_port())));
    let arguments = [SHOW, "--headless", "--size", "16x16", "--no-flash-limit", "--osc", &server.to_string()];
    let _virga = Running(home.virga(&arguments).stderr(Stdio::null()).spawn().unwrap());
    wait_until("OSCQuery", || TcpStream::connect(server).is_ok());
    let still = |words: &str| {
        _ = fs::remove_dir_all(home.path("out"));
        oscsend(server.port(), words);
        let png = wait_for("a still", || {
            let mut files = fs::read_dir(home.path("out")).ok()?.flatten().map(|file| file.path());
            files.find(|file| image::open(file).is_ok())
        });
        picture(&png).get_pixel(8, 8).0[0]
    };
    wait_until("the first picture", || still("/virga/_/still").abs_diff(128) <= 1);
    // One message both changes the level and takes the still, so that they fall on one tick.
    assert_eq!(still("/virga/{_,one}/{still,level} f 0.8"), 204);

    oscsend(server.port(), "/virga/_/bpm i 140");
    wait_until("the tempo", || get(server, "/virga/_/bpm?VALUE") == Ok(json!({ "VALUE": [140.0] })));
}

#[test]
fn a_port_that_is_taken_ends_the_start_with_its_number() {
    let other = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = other.local_addr().unwrap().to_string();
    let said = home().refuse(&[SHOW, "--headless", "--size", "16x16", "--duration", "20", "--osc", &address]);
    assert!(said.contains(&address), "{said}");
}

#[test]
fn with_no_midi_system_the_start_is_quiet() {
    let home = Home::new();
    let nothing = home.write("alsa.conf", "");
    let mut virga = home.virga(&[SHOW, "--headless", "--size", "16x16", "--duration", "1.5"]);
    let output = virga
        .env("ALSA_CONFIG_PATH", nothing)
        .env("JACK_DEFAULT_SERVER", "virga-test-none")
        .output()
        .unwrap();
    let said = printed(&output).to_lowercase();
    assert!(
        output.status.success() && ["alsa lib", "jack", "midi"].iter().all(|word| !said.contains(word)),
        "{said}"
    );
}
