//! The one plugin contract: what WGSL, ISF and Shadertoy files all load into.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Expression, Layout, Source};
use crate::param::{Param, Size, Value};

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
    pub targets: Vec<Target>,
    /// At least one.
    pub passes: Vec<Pass>,
    pub layout: Layout,
    /// The most pixels that the output needs.
    pub detail: Option<Extent>,
    /// True when the filter changes nothing.
    pub idle: Option<Expression>,
    /// True when the output is opaque everywhere.
    pub opaque: Option<Expression>,
    /// Reads the time, its delta, the frame index, the seed, the beat or the date.
    pub animated: bool,
}

impl Program {
    /// Whether a frame depends on those before it.
    pub fn has_memory(&self) -> bool {
        self.targets.iter().any(|target| target.persistent)
    }

    /// The image files that the header names.
    pub fn imports(&self) -> impl Iterator<Item = &Path> {
        self.images.iter().filter_map(|image| match &image.feed {
            Feed::Imported(path) => Some(path.as_path()),
            _ => None,
        })
    }
}

/// One draw. Its modules are validated, have one entry point each, and bind as [`Layout`] says.
#[derive(Debug, Serialize, Deserialize)]
pub struct Pass {
    /// An index into the program's targets. The last pass is the output, with or without one.
    pub target: Option<usize>,
    /// Compiled with `PASSINDEX` as a constant.
    pub fragment: naga::Module,
    /// Draws a strip of four vertices, without buffers. Where there is none, the fragment module
    /// takes nothing but its position, and any vertex shader that covers the target will do.
    pub vertex: Option<naga::Module>,
    /// For each of the layout's textures, whether this pass may read it.
    pub reads: Vec<bool>,
}

/// A picture that one pass draws and later passes, or later frames, read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub name: String,
    /// Survives the frame.
    pub persistent: bool,
    /// RGBA32F instead of RGBA8.
    pub float: bool,
    pub extent: Extent,
}

/// A size that may follow from the canvas and the parameters. A side left out is the canvas's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extent {
    pub width: Option<Expression>,
    pub height: Option<Expression>,
}

impl Extent {
    /// At least one pixel each way, and not yet held to any upper limit.
    pub fn size(&self, canvas: Size, values: &[Value]) -> Size {
        let side = |side: &Option<Expression>, otherwise: u32| {
            side.as_ref().map_or(otherwise, |side| (side.evaluate(canvas, values) as u32).max(1))
        };
        Size::new(side(&self.width, canvas.width), side(&self.height, canvas.height))
    }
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
    /// At the canvas's size, this image is the plugin's output.
    pub as_is: bool,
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
