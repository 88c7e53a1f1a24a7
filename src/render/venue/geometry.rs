//! Works out which point of the canvas each pixel of a window shows.

use super::{Placement, Venue, within};
use crate::param::Size;

/// A rectangle of a window, in pixels from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub origin: [f64; 2],
    pub size: [f64; 2],
}

impl From<Size> for Area {
    fn from(size: Size) -> Self {
        Self { origin: [0.0; 2], size: [size.width, size.height].map(f64::from) }
    }
}

/// A projective map of the plane, in rows.
type Matrix = [[f64; 3]; 3];

#[derive(Debug)]
pub(super) struct Mapping {
    /// From window pixels to fractions of the canvas, both from the top left.
    pub matrix: Matrix,
    /// The part of the canvas that shows: left, top, right, bottom.
    pub visible: [f64; 4],
    pub is_pinned: bool,
    /// Whether canvas pixels and window pixels coincide.
    pub is_exact: bool,
}

impl Mapping {
    /// The whole canvas stretched over `area`.
    pub fn stretched(canvas: Size, area: Area) -> Self {
        let is_exact = area.size == Area::from(canvas).size && area.origin.iter().all(|at| at.fract() == 0.0);
        let matrix = inverse(scale_then_shift(area.size, area.origin));
        Self { matrix, visible: [0.0, 0.0, 1.0, 1.0], is_pinned: false, is_exact }
    }

    pub fn on_display(venue: &Venue, canvas: Size, display: Size) -> Self {
        let (canvas, display) = (Area::from(canvas).size, Area::from(display).size);
        let cuts = [[venue.crop.left, venue.crop.right], [venue.crop.top, venue.crop.bottom]];
        // Whole pixels, so that a crop does not blur an LED wall. At least one is left.
        let kept = [0, 1].map(|axis| {
            let [before, after] =
                cuts[axis].map(|cut| (f64::from(within(cut, Venue::CROP)) * canvas[axis]).round());
            let start = before.min(canvas[axis] - 1.0);
            (start, (canvas[axis] - start - after).max(1.0))
        });
        let [across, down] = [0, 1].map(|axis| display[axis] / kept[axis].1);
        let zoom = match venue.placement {
            Placement::Fit => across.min(down),
            Placement::Fill => across.max(down),
            Placement::Pixels => 1.0,
        };

        let (mut scale, mut shift, mut visible) = ([0.0; 2], [0.0; 2], [0.0; 4]);
        for (axis, flipped) in [venue.mirror, venue.upside_down].into_iter().enumerate() {
            let (start, length) = kept[axis];
            let shown = (length * zoom).round().max(1.0);
            let at = match venue.placement {
                Placement::Pixels => f64::from(venue.position[axis]),
                _ => ((display[axis] - shown) / 2.0).floor(),
            };
            let (first, step) =
                if flipped { (start + length, -length / shown) } else { (start, length / shown) };
            let source = |pixel: f64| (first + (pixel - at) * step) / canvas[axis];
            (scale[axis], shift[axis]) = (source(display[axis]) - source(0.0), source(0.0));
            let [near, far] = [0.0, display[axis]].map(|edge| source(edge.clamp(at, at + shown)));
            (visible[axis], visible[axis + 2]) = (near.min(far), near.max(far));
        }

        let pin = corner_pin(venue.corners);
        let to_window = product(scale_then_shift(display, [0.0; 2]), pin.unwrap_or(IDENTITY));
        Self {
            matrix: product(scale_then_shift(scale, shift), inverse(to_window)),
            visible,
            is_pinned: pin.is_some(),
            is_exact: pin.is_none() && zoom == 1.0,
        }
    }
}

const IDENTITY: Matrix = scale_then_shift([1.0; 2], [0.0; 2]);

/// The perspective that takes the unit square to `corners`. None if they are at rest, or if they
/// cross or cave in, which no projector's beam can do.
fn corner_pin(corners: [[f32; 2]; 4]) -> Option<Matrix> {
    let points = corners.map(|corner| corner.map(|at| f64::from(within(at, Venue::CORNER))));
    let turn = |corner: usize| {
        let [a, b, c] = [3, 4, 5].map(|step| points[(corner + step) % 4]);
        (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])
    };
    let turns = [0, 1, 2, 3].map(turn);
    let is_convex = turns.iter().all(|turn| turn * turns[0].signum() > 1e-6);
    (is_convex && corners != Venue::CORNERS).then(|| {
        // A corner's homogeneous weight is the area of the triangle that the other three make.
        let column = |corner: usize| {
            let weight = turns[(corner + 2) % 4] / turns[2];
            [points[corner][0] * weight, points[corner][1] * weight, weight]
        };
        let [origin, right, below] = [0, 1, 3].map(column);
        [0, 1, 2].map(|row| [right[row] - origin[row], below[row] - origin[row], origin[row]])
    })
}

const fn scale_then_shift(scale: [f64; 2], shift: [f64; 2]) -> Matrix {
    [[scale[0], 0.0, shift[0]], [0.0, scale[1], shift[1]], [0.0, 0.0, 1.0]]
}

fn product(second: Matrix, first: Matrix) -> Matrix {
    second.map(|row| [0, 1, 2].map(|column| (0..3).map(|k| row[k] * first[k][column]).sum()))
}

fn inverse(m: Matrix) -> Matrix {
    let cofactor = |row: usize, column: usize| {
        let at = |down: usize, across: usize| m[(row + down) % 3][(column + across) % 3];
        at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1)
    };
    let determinant: f64 = (0..3).map(|column| m[0][column] * cofactor(0, column)).sum();
    [0, 1, 2].map(|row| [0, 1, 2].map(|column| cofactor(column, row) / determinant))
}
