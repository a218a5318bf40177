//! How the generated sea, lakes and rivers shape a grid of heights: the valleys that hold them, and their beds and
//! surfaces.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::drainage::{DRAINAGE_CELL_M, DrainageTile, ShoreConstraint};
use super::rivers::NearestRiver;
use crate::geom::{Aabb, cells_between};
use crate::terrain::sampling::{SampleGrid, TILE_CELLS, smoothstep_f32};

/// Dry land beside a lake or a river is at least this far above the water.
const FREEBOARD_M: f32 = 0.7;
/// The distance from a river's water within which its bank is shaped.
const BANK_WIDTH_M: f32 = 14.0;
/// The distance from a river's water within which its flood plain is shaped.
const FLOOD_PLAIN_WIDTH_M: f32 = 45.0;
/// The farthest that a river reach extends beyond the tile that it starts in.
const MAX_REACH_STRAY_M: f64 = 3.0 * DRAINAGE_CELL_M;
/// A metre above fresh water counts as this many metres above the sea, because the sea's waves clear a wider shore.
const FRESH_WATER_SHORE_SCALE: f32 = 3.0;

/// The water at every sample of a grid.
pub(crate) struct WaterPlanes {
    /// The depth under the water's surface. On dry land it is negative, and is about the height above any water near
    /// by.
    pub depths_m: Vec<f32>,
    /// For rivers too narrow for the grid to resolve: each sample's offset to the left of the centre line, and the
    /// river's half width. Both interpolate to a true thin line. The list is empty if no river is near.
    pub narrow_rivers_m: Vec<[f32; 2]>,
}

/// The sea level, and the drainage tiles whose lakes and rivers can affect one grid.
pub(crate) struct WaterBodies {
    pub sea_level_m: f32,
    pub first: I64Vec2,
    pub columns: usize,
    /// The drainage tiles, row by row from `first`. The list is empty if there is only the sea.
    pub tiles: Vec<Arc<DrainageTile>>,
}

impl WaterBodies {
    /// The coordinates of the first and the last drainage tile that can affect a grid.
    pub(crate) fn tile_range(grid: &SampleGrid) -> [I64Vec2; 2] {
        let reach_m = MAX_REACH_STRAY_M + f64::from(valley_half_width_m(grid));
        [grid.first - reach_m, grid.last() + reach_m]
            .map(|at| (at / (DRAINAGE_CELL_M * TILE_CELLS as f64)).floor().as_i64vec2())
    }

    /// Shapes an erosion layer so that it holds its lakes and rivers. Returns each node's protection from further
    /// erosion, from 0 to 1.
    pub(crate) fn carve_valleys(&self, grid: &SampleGrid, heights_m: &mut [f32]) -> Vec<f32> {
        let mut protection: Vec<f32> =
            heights_m.iter().map(|height_m| 0.8 * smoothstep_f32(9.0, 1.0, height_m - self.sea_level_m)).collect();
        let mut drowned = vec![false; heights_m.len()];
        self.apply_shores(grid, heights_m, |at, depth_m| {
            (protection[at], drowned[at]) =
                (protection[at].max(0.5 * smoothstep_f32(-6.0, -1.0, depth_m)), depth_m > 0.0);
        });
        let (reach_m, spacing_m) = (valley_half_width_m(grid), grid.spacing_m as f32);
        for (at, river) in self.nearest_rivers(grid, reach_m).iter().enumerate() {
            let Some(level_m) = river.level_m() else { continue };
            let beyond_m = (river.distance_m - river.half_width_m * 1.5 - spacing_m * 0.4).max(0.0);
            let allowance_m = 0.22 * beyond_m / (1.0 - (river.distance_m / reach_m).powi(2)).max(1e-6);
            let plain_m = level_m + FREEBOARD_M + river.half_width_m * 0.05;
            let is_drowned = drowned[at] || heights_m[at] < self.sea_level_m;
            let lowest_m = if is_drowned { f32::MIN } else { plain_m - allowance_m * 0.3 };
            heights_m[at] = heights_m[at].min(plain_m + allowance_m * 2.0).max(lowest_m);
            protection[at] = protection[at].max(smoothstep_f32(reach_m, 0.0, river.distance_m));
        }
        protection
    }

    /// Cuts the rivers' beds, and raises whatever is under water to its surface.
    #[inline(always)]
    pub(crate) fn flood(&self, grid: &SampleGrid, heights_m: &mut [f32]) -> WaterPlanes {
        let mut depths_m: Vec<f32> = heights_m.iter().map(|height_m| self.sea_level_m - height_m).collect();
        self.apply_shores(grid, heights_m, |at, depth_m| {
            depths_m[at] = depths_m[at].max(if depth_m < 0.0 { depth_m * FRESH_WATER_SHORE_SCALE } else { depth_m });
        });
        heights_m.iter_mut().zip(&depths_m).for_each(|(height_m, depth_m)| *height_m += depth_m.max(0.0));

        let spacing_m = grid.spacing_m as f32;
        let reach_m = BANK_WIDTH_M + 1.5 * spacing_m;
        let rivers = self.nearest_rivers(grid, reach_m);
        for ((river, height_m), depth_m) in rivers.iter().zip(heights_m).zip(&mut depths_m) {
            let Some(level_m) = river.level_m() else { continue };
            // The water's surface runs on under the bank for a sample, so that the triangles at its edge are level.
            let inland_m = (river.distance_m - spacing_m.min(4.0) * 0.5).max(0.0);
            let steepening = 1.0 / (1.0 - (river.distance_m.max(0.0) / reach_m).powi(2)).max(1e-6);
            let bank_m = (inland_m * 0.3).min(FREEBOARD_M) - inland_m * (steepening - 1.0);
            let open = smoothstep_f32(-1.5, 0.0, *depth_m);
            let lowest_m = level_m + bank_m - open * (bank_m.max(0.0) + (level_m - *height_m).max(0.0));
            let shaped_m = height_m.min(level_m + inland_m * 0.45 * steepening).max(lowest_m);
            // A river raises no ridge on the open water that it flows into, and lowers a lake where it flows out.
            *height_m = if *depth_m > 0.0 { height_m.min(shaped_m) } else { shaped_m };
            let deepest_m = 0.35 + river.half_width_m * 0.16;
            let across = (-river.distance_m / river.half_width_m).min(1.0);
            let river_m =
                if across > 0.0 { deepest_m * across * (2.0 - across) } else { -river.distance_m * 0.55 * steepening };
            *depth_m = depth_m.max(river_m);
        }
        let narrow_river = |river: &NearestRiver| {
            [river.aside_m, river.half_width_m * smoothstep_f32(1.4, 0.9, river.half_width_m / spacing_m)]
        };
        WaterPlanes { depths_m, narrow_rivers_m: rivers.iter().map(narrow_river).collect() }
    }

    /// The nearest river to each sample. The list is empty if no river is within `reach_m` of the grid.
    fn nearest_rivers(&self, grid: &SampleGrid, reach_m: f32) -> Vec<NearestRiver> {
        let mut rivers = Vec::new();
        for reach in
            self.tiles.iter().flat_map(|tile| &tile.reaches).filter(|reach| reach.is_within(reach_m.into(), grid))
        {
            rivers.resize(grid.len(), NearestRiver::FAR);
            reach.update_nearest(reach_m.into(), grid, &mut rivers);
        }
        rivers
    }

    /// Raises the land that holds lakes in, and calls `visit` with the index and water depth of each sample in or
    /// beside a lake.
    fn apply_shores(&self, grid: &SampleGrid, heights_m: &mut [f32], mut visit: impl FnMut(usize, f32)) {
        if self.tiles.is_empty() {
            return;
        }
        let [first, last] = [grid.first, grid.last()].map(|at| (at / DRAINAGE_CELL_M).floor().as_i64vec2());
        for cell in cells_between(first, last) {
            let corners =
                [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE].map(|step| self.constraint_at(cell + step));
            if corners == [ShoreConstraint::None; 4] {
                continue;
            }
            let corner = cell.as_dvec2() * DRAINAGE_CELL_M;
            for (at, point) in grid.samples_within(Aabb::square(corner, DRAINAGE_CELL_M)) {
                let part = (point - corner) / DRAINAGE_CELL_M;
                if part.floor() == DVec2::ZERO
                    && let Some(depth_m) = apply_shore_constraints(&corners, part, &mut heights_m[at])
                {
                    visit(at, depth_m);
                }
            }
        }
    }

    fn constraint_at(&self, node: I64Vec2) -> ShoreConstraint {
        let (tile, within) =
            (node.div_euclid(I64Vec2::splat(TILE_CELLS)) - self.first, node.rem_euclid(I64Vec2::splat(TILE_CELLS)));
        self.tiles[tile.y as usize * self.columns + tile.x as usize].shores[(within.y * TILE_CELLS + within.x) as usize]
    }
}

/// The distance from a river within which an erosion layer is shaped to hold the river.
fn valley_half_width_m(grid: &SampleGrid) -> f32 {
    FLOOD_PLAIN_WIDTH_M + 1.5 * grid.spacing_m as f32
}

/// Raises one height to satisfy the constraints at its cell's corners, where `part` is its position within the cell.
/// Returns the water depth if the point is in or beside a lake.
fn apply_shore_constraints(corners: &[ShoreConstraint; 4], part: DVec2, height_m: &mut f32) -> Option<f32> {
    /// The most that the land may lie below a lake's level, in the middle of the lake.
    const LAKE_DEPTH_M: f32 = 90.0;
    /// The scale of the drop that the land may have outside a lake's rim.
    const OUTSIDE_DROP_M: f32 = 40.0;
    let (x, y) = (part.x as f32, part.y as f32);
    let (mut constrained_weight, mut weighted_m, mut wet, mut lake_m) = (0.0, 0.0, 0.0, None);
    for (corner, weight) in corners.iter().zip([(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y]) {
        if let ShoreConstraint::Above(level_m) | ShoreConstraint::Lake(level_m) = *corner {
            (constrained_weight, weighted_m) = (constrained_weight + weight, weighted_m + weight * level_m);
        }
        if let ShoreConstraint::Lake(level_m) = *corner
            && weight > 0.0
        {
            (wet, lake_m) = (wet + weight, Some(level_m));
        }
    }
    if constrained_weight == 0.0 {
        return None;
    }
    let floor_m = weighted_m / constrained_weight + FREEBOARD_M
        - LAKE_DEPTH_M * wet * wet
        - OUTSIDE_DROP_M * (1.0 / constrained_weight - 1.0).powi(2);
    *height_m = height_m.max(floor_m);
    // The shore fades out toward the rim, so that it does not end along the edge of a cell.
    lake_m.map(|level_m| level_m - *height_m - 4.0 * smoothstep_f32(0.08, 0.0, wet))
}
