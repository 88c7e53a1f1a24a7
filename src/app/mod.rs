//! The nannou sketch: its windows and keys.
