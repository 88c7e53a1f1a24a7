//! MIDI, OSC and Link.
