//! The control window's panels, played with pointer and key events.

mod common;

mod panels {
    mod editing;
    mod files;
    mod keys;
    mod node;
    mod rig;
    mod thumbnails;
}
