//! OSC, OSCQuery, Link and map files, against peers on loopback.

#[path = "../common/mod.rs"]
mod common;
mod link;
mod maps;
mod osc;
mod program;
mod query;
mod rig;
