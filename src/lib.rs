//! virga, a live visuals instrument and plugin host.
//!
//! The modules stand in rows, top to bottom. Each imports only from rows below its own.

pub mod cli;

pub mod app;

pub mod ui;

pub mod live;

pub mod journal;

pub mod record;
pub mod thumbnail;

pub mod engine;

pub mod control;
pub mod render;

pub mod library;

pub mod show;

pub mod media;
pub mod modulate;

pub mod gpu;
pub mod plugin;
pub mod sound;

pub mod file;

pub mod notice;
pub mod param;
pub mod time;
