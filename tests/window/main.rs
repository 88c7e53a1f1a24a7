//! The live command as a performer meets it: real windows, keys, displays and kills.
#![cfg(target_os = "linux")]

mod card;
#[path = "../common/mod.rs"]
mod common;
mod controls;
mod desktop;
mod projector;
mod recovery;
mod unattended;
mod user;
