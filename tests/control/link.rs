use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
};

use virga::{
    control::{LinkState, Settings},
    sound::Tempo,
};

use crate::rig::*;

fn joined() -> (Rig, TcpListener) {
    let carabiner = TcpListener::bind("127.0.0.1:0").unwrap();
    let carabiner_port = carabiner.local_addr().unwrap().port();
    (Rig::start(Settings { link: true, carabiner_port, ..quiet() }), carabiner)
}

fn status(peers: u32, bpm: f64, beat: f64) -> String {
    format!("status {{ :peers {peers} :bpm {bpm:.6} :start 73743731220 :beat {beat:.6} }}\n")
}

fn say(client: &mut TcpStream, text: &str) {
    client.write_all(text.as_bytes()).unwrap();
}

#[test]
fn the_beat_follows_the_session_and_carries_on_when_carabiner_stops() {
    let (mut rig, carabiner) = joined();
    for (bpm, beat) in [(128.0, 597.75), (90.5, -2.25)] {
        let (mut client, _) = carabiner.accept().unwrap();
        let mut request = String::new();
        BufReader::new(&client).read_line(&mut request).unwrap();
        assert_eq!(request, "status\n");
        let line = status(2, bpm, beat);
        ["version \"1.2.0\"\nstatus { :bpm NaN }\n", &line[..20], &line[20..]]
            .iter()
            .for_each(|text| say(&mut client, text));
        let told = rig.tempo.recv_timeout(DEADLINE).unwrap();
        assert!(
            matches!(told, Tempo::Follow { bpm: own, beat: at, .. } if (own, at) == (bpm, beat)),
            "{told:?}"
        );
        assert_eq!(rig.controls.status().link, LinkState::Joined { peers: 2, bpm });
        drop(client);
        assert_eq!(rig.tempo.recv_timeout(DEADLINE), Ok(Tempo::Unfollow));
        rig.notice("Carabiner has stopped");
    }
}

#[test]
fn a_session_without_peers_leaves_the_tempo_to_the_music() {
    let (mut rig, carabiner) = joined();
    let (mut client, _) = carabiner.accept().unwrap();
    say(&mut client, &[status(0, 120.0, 1.0), status(1, 140.0, 2.0), status(0, 140.0, 3.0)].concat());
    assert!(matches!(rig.tempo.recv_timeout(DEADLINE), Ok(Tempo::Follow { bpm: 140.0, .. })));
    assert_eq!(rig.tempo.recv_timeout(DEADLINE), Ok(Tempo::Unfollow));
    rig.controls.set_settings(quiet());
    rig.until(|rig| rig.controls.status().link == LinkState::Off);
}

#[test]
fn a_program_that_is_not_carabiner_is_hung_up_on() {
    let (rig, other) = joined();
    let (mut client, _) = other.accept().unwrap();
    say(&mut client, &"x".repeat(2000));
    other.accept().unwrap();
    assert!(rig.tempo.is_empty());
    assert_eq!(rig.controls.status().link, LinkState::Waiting);
}
