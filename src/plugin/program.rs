//! The one plugin contract: what WGSL, ISF and Shadertoy files all load into.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::param::Param;

#[derive(Debug)]
pub struct Program {
    /// The file's name without its extension.
    pub name: String,
    pub description: String,
    pub credit: String,
    pub categories: Vec<String>,
    pub role: Role,
    pub source: Source,
    /// A hash of the source: equal versions draw equal pictures.
    pub version: u64,
    pub params: Vec<Param>,
    pub phases: Vec<Phase>,
    pub images: Vec<ImageInput>,
}

/// All the text that a program is made from, so that a journal can keep it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// For a bundled plugin, just its file name.
    pub path: PathBuf,
    pub text: String,
    /// The `.vs` file beside an ISF shader.
    pub vertex: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Generator,
    Filter,
    /// Has `startImage`, `endImage` and `progress`.
    Transition,
}

/// A speed or a 2D velocity that the host integrates in f64, so that changing it never jumps.
#[derive(Clone, Debug, PartialEq)]
pub struct Phase {
    pub name: String,
    /// The rate per second is `factor` times these parameters, by index. A point makes it 2D.
    pub params: Vec<usize>,
    pub factor: f64,
    /// The shader sees the phase wrapped into `0..period`.
    pub period: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ImageInput {
    pub name: String,
    pub label: String,
    pub feed: Feed,
    pub playback: Playback,
}

/// Where an image input's picture comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Feed {
    /// The stage before: `inputImage`, `iChannel0`, or a transition's `startImage`.
    Incoming,
    /// What a transition leads to.
    End,
    /// A layer or a medium that the user picks.
    Chosen,
    /// A file that the header names.
    Imported(PathBuf),
    /// The waveform, at most this many samples wide.
    Waveform(Option<u32>),
    /// The spectrum, at most this many bins wide.
    Spectrum(Option<u32>),
}

/// The parameters, by index, that steer a video on an image input. Without them it simply loops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playback {
    pub speed: Option<usize>,
    /// In and out points, as shares of the clip's length.
    pub start: Option<usize>,
    pub end: Option<usize>,
    /// An event that returns to the in point.
    pub restart: Option<usize>,
    /// Returns to the in point every so many beats, or never at 0.
    pub restart_beats: Option<usize>,
}
