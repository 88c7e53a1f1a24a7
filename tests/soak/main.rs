//! A short night in which everything goes wrong once. `benches/soak.rs` plays a long one.
#![cfg(all(target_os = "linux", feature = "jack"))]

#[path = "../common/mod.rs"]
mod common;
mod night;

#[test]
fn the_picture_goes_on_and_nothing_saved_is_lost_whatever_fails() {
    let mut night = night::Night::open("320x180", 15, 7);
    night.play_a_round();
    night.close();
}
