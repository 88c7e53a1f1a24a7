//! The stated limits, at them and just past them, in a process whose memory and processor time are capped.
#![cfg(target_os = "linux")]

mod common;

use std::os::unix::process::CommandExt;

use common::{Home, printed};
use serde_json::{Value, json};

const MEMORY: u64 = 2 << 30;
/// Far more than any case takes, and far less than a cost that grew with the square would.
const CPU_SECONDS: u64 = 120;

/// Whether `virga check` passes the file, and what it says. A signal fails the test.
fn check(text: &str) -> (bool, String) {
    let home = Home::new();
    home.write("a.json", text);
    let mut command = home.virga(&["check", "a.json"]);
    let cap = || {
        for (resource, most) in [(libc::RLIMIT_DATA, MEMORY), (libc::RLIMIT_CPU, CPU_SECONDS)] {
            // SAFETY: the pointer outlives the call.
            unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
        }
        Ok(())
    };
    // SAFETY: `setrlimit` may be called between fork and exec.
    let output = unsafe { command.pre_exec(cap) }.output().unwrap();
    assert!(output.status.code().is_some_and(|code| code <= 1), "{}: {}", output.status, printed(&output));
    (output.status.success(), printed(&output))
}

#[track_caller]
fn holds(limit: usize, file: impl Fn(usize) -> String, named_as: &str) {
    let (passes, said) = check(&file(limit));
    assert!(passes, "{said}");
    let (passes, said) = check(&file(limit + 1));
    assert!(!passes && said.replace(',', "").contains(named_as), "{said}");
}

fn preset(layers: Vec<Value>) -> String {
    json!({ "version": 1, "layers": layers }).to_string()
}

fn layer(stages: usize) -> Value {
    json!({ "chain": vec![json!({ "plugin": "invert" }); stages] })
}

#[test]
fn layers_and_stages() {
    holds(256, |layers| preset(vec![layer(1); layers]), "256");
    holds(1024, |stages| preset(vec![layer(stages)]), "1024");
}

#[test]
fn links_on_a_parameter() {
    let links = |count| vec![json!({ "source": { "macro": 1 } }); count];
    let stage = |count| json!({ "plugin": "grain", "links": { "intensity": links(count) } });
    holds(64, |count| preset(vec![json!({ "chain": [stage(count)] })]), "64");
}

#[test]
fn cells_in_a_set() {
    let cells = |count| vec![json!({ "preset": "dusk" }); count];
    holds(20_000, |count| json!({ "version": 1, "pages": [{ "cells": cells(count) }] }).to_string(), "20000");
}

#[test]
fn a_files_size_and_nesting() {
    let small = preset(vec![layer(1)]);
    holds(128 << 20, |bytes| small.clone() + &" ".repeat(bytes - small.len()), "128 MiB");
    let nested = |depth: usize| {
        let (open, close) = ("[".repeat(depth - 1), "]".repeat(depth - 1));
        format!(r#"{{"later": {open}{close}, {}"#, &small[1..])
    };
    holds(512, nested, "nesting depth");
}
