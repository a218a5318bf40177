//! Helpers for dense square grids: iterating over a rectangle of cells, and bilinear interpolation.

use glam::{I64Vec2, Vec2};

/// The cells of a rectangle, row by row from the south-west. Both corner cells are included.
pub(crate) fn cells_between(first: I64Vec2, last: I64Vec2) -> impl Iterator<Item = I64Vec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| I64Vec2::new(x, y)))
}

/// Interpolates between the values at a square's corners. `fraction` is the position east and north within the square.
#[inline]
pub(crate) fn bilinear([sw, se, nw, ne]: [f32; 4], fraction: Vec2) -> f32 {
    let (south, north) = (sw + (se - sw) * fraction.x, nw + (ne - nw) * fraction.x);
    south + (north - south) * fraction.y
}
