//! Frames to files and streams.
