//! How the canvas meets a display: its place, shape and levels there. None of it reaches a recording.

mod geometry;
mod pass;

pub use geometry::Area;
pub use pass::{Draw, Pipelines, Viewer};

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whether the projector window is wanted, and where.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Projector {
    pub open: bool,
    /// A display's name, such as `HDMI-1`. Without one, the first display that is not the primary one.
    pub display: Option<String>,
}

/// Corrections for one room. The defaults show the canvas whole and unchanged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Venue {
    pub placement: Placement,
    /// Where `pixels` puts the picture's top left corner, in pixels from the display's.
    pub position: [i32; 2],
    pub crop: Crop,
    /// Swaps left and right, for rear projection.
    pub mirror: bool,
    /// Swaps top and bottom. With `mirror`, it suits a projector that hangs from the ceiling.
    pub upside_down: bool,
    /// Where the display's corners go, clockwise from the top left, as fractions of the display.
    pub corners: [[f32; 2]; 4],
    /// Above zero it lifts black; below zero it cuts the darkest tones.
    pub black_level: f32,
    /// Above one it brightens the middle tones.
    pub gamma: f32,
    /// What white becomes.
    pub brightness_cap: f32,
    /// Shows a grid, a circle and colour bars in place of the canvas.
    pub test_card: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Placement {
    /// The whole picture, as large as fits.
    #[default]
    Fit,
    /// The whole display, losing what does not fit.
    Fill,
    /// One display pixel for each canvas pixel, at `position`.
    Pixels,
}

/// The fraction of the canvas that is cut from each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Crop {
    pub left: f32,
    pub right: f32,
    pub top: f32,
    pub bottom: f32,
}

impl Venue {
    pub const CORNERS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    pub const CORNER: RangeInclusive<f32> = -0.5..=1.5;
    pub const CROP: RangeInclusive<f32> = 0.0..=0.95;
    pub const BLACK_LEVEL: RangeInclusive<f32> = -0.25..=0.25;
    pub const GAMMA: RangeInclusive<f32> = 0.4..=2.5;
    pub const BRIGHTNESS_CAP: RangeInclusive<f32> = 0.05..=1.0;
}

impl Default for Venue {
    fn default() -> Self {
        Self {
            placement: Placement::Fit,
            position: [0, 0],
            crop: Crop::default(),
            mirror: false,
            upside_down: false,
            corners: Self::CORNERS,
            black_level: 0.0,
            gamma: 1.0,
            brightness_cap: 1.0,
            test_card: false,
        }
    }
}

/// A setting as it is used, whatever a file edited by hand says.
fn within(value: f32, range: RangeInclusive<f32>) -> f32 {
    value.max(*range.start()).min(*range.end())
}
