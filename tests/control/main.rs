//! OSC, OSCQuery, Link and map files, against peers on loopback.

mod link;
mod maps;
mod osc;
mod query;
mod rig;
