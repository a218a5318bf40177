//! Square grids: walking their cells, and reading between their samples.

use glam::{I64Vec2, Vec2};

/// Row by row from the south-west, both corners included.
pub(crate) fn cells_between(first: I64Vec2, last: I64Vec2) -> impl Iterator<Item = I64Vec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| I64Vec2::new(x, y)))
}

/// The value `part` of the way east and north across a square, from those at its corners.
#[inline]
pub(crate) fn bilinear([sw, se, nw, ne]: [f32; 4], part: Vec2) -> f32 {
    let (south, north) = (sw + (se - sw) * part.x, nw + (ne - nw) * part.x);
    south + (north - south) * part.y
}
