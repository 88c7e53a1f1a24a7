use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
};

use serde_json::{Value as Json, json};

use crate::rig::*;

/// The status, the headers and the body.
fn ask(server: SocketAddr, request: &str) -> (u16, String, String) {
    let (mut stream, mut response) = (TcpStream::connect(server).unwrap(), String::new());
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut response).unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), head.to_lowercase(), body.into())
}

pub fn get(server: SocketAddr, target: &str) -> Result<Json, u16> {
    match ask(server, &format!("GET {target} HTTP/1.1\r\nHost: {server}\r\n\r\n")) {
        (200, _, body) => Ok(serde_json::from_str(&body).unwrap()),
        (status, ..) => Err(status),
    }
}

fn methods(node: &Json) -> Vec<&Json> {
    node["CONTENTS"].as_object().map_or(vec![node], |contents| contents.values().flat_map(methods).collect())
}

#[test]
fn every_control_is_in_the_tree_and_takes_the_type_that_it_declares() {
    let mut rig = Rig::start(with_osc());
    let tree = get(rig.osc(), "/").unwrap();
    let methods = methods(&tree);
    assert_eq!(methods.len(), rig.desk.addresses().len());
    for (count, method) in (1..).zip(methods) {
        let path = method["FULL_PATH"].as_str().unwrap();
        assert_eq!(&get(rig.osc(), path).unwrap(), method);
        let arguments = method["TYPE"].as_str().unwrap().chars().map(|tag| match tag {
            'f' => 1f32.into(),
            'i' => 1.into(),
            'T' => true.into(),
            'N' => rosc::OscType::Nil,
            'r' => rosc::OscColor { red: 1, green: 2, blue: 3, alpha: 4 }.into(),
            _ => panic!("{path} declares {tag}"),
        });
        rig.send(&message(path, arguments.collect::<Vec<_>>()));
        crate::common::wait_until(path, || rig.controls.status().osc_received >= count);
    }
    assert_eq!(rig.inbox.take().len(), rig.desk.addresses().len());
    rig.set("one.size", 12.5);
    assert_eq!(get(rig.osc(), "/virga/one/size?VALUE"), Ok(json!({ "VALUE": [12.5] })));
}

#[test]
fn attributes_and_errors_are_those_of_the_specification() {
    let rig = Rig::start(with_osc());
    let get = |target| get(rig.osc(), target);
    assert_eq!(get("/virga/one/size?RANGE"), Ok(json!({ "RANGE": [{ "MIN": 0.0, "MAX": 100.0 }] })));
    assert_eq!(get("/virga/one/shape?RANGE"), Ok(json!({ "RANGE": [{ "VALS": [0, 5, 9] }] })));
    assert_eq!(get("/virga/one/tint?VALUE"), Ok(json!({ "VALUE": ["#FF0000FF"] })));
    assert_eq!(get("/virga/%5F/fade?UNIT"), Ok(json!({ "UNIT": ["time.second"] })));
    assert_eq!(get("/virga/one/?FULL_PATH"), Ok(json!({ "FULL_PATH": "/virga/one" })));
    assert_eq!(get("/virga/one/kick?VALUE"), Err(204));
    assert_eq!(get("/virga/one/size?COLOUR"), Err(400));
    assert_eq!(
        [get("/virga/three"), get("/virga/one/size/x"), get("/other")],
        [Err(404), Err(404), Err(404)]
    );
    let host = get("/anything?HOST_INFO").unwrap();
    assert_eq!([&host["OSC_PORT"], &host["EXTENSIONS"]["VALUE"]], [&json!(rig.osc().port()), &json!(true)]);
}

#[test]
fn a_web_page_can_neither_read_nor_play() {
    let rig = Rig::start(with_osc());
    for (request, status) in [
        ("GET / HTTP/1.1\r\nhost: LocalHost:9000\r\n\r\n", 200),
        ("GET / HTTP/1.1\r\nHost: [::1]:9000\r\n\r\n", 200),
        ("GET / HTTP/1.0\n\n", 200),
        ("GET / HTTP/1.1\r\nHost: page.example:9000\r\n\r\n", 403),
        ("GET / HTTP/1.1\r\nHost: 127.0.0.1.page.example\r\n\r\n", 403),
        ("GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nOrigin: https://page.example\r\n\r\n", 403),
        ("POST /virga/_/blackout HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 4\r\n\r\ntrue", 405),
        ("GET /virga/_/blackout?VALUE=1 HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n", 400),
    ] {
        let (given, headers, _) = ask(rig.osc(), request);
        assert_eq!(given, status, "{request}");
        assert!(!headers.contains("access-control"));
    }
    assert!(rig.inbox.take().is_empty());
}

#[test]
fn silent_and_long_winded_clients_hold_up_no_other() {
    let rig = Rig::start(with_osc());
    let _silent: Vec<_> = (0..8).map(|_| TcpStream::connect(rig.osc()).unwrap()).collect();
    assert_eq!(ask(rig.osc(), &format!("GET /{}", "a".repeat(20_000))).0, 431);
    assert!(get(rig.osc(), "/virga").is_ok());
}
