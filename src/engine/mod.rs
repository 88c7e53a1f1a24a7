//! The step that makes a frame.
