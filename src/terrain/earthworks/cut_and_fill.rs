//! Cuttings and embankments: how one straight segment of a road's bed reshapes a grid of heights.
//!
//! All embankments are raised before any cutting is dug, so where roads overlap the lowest road wins and no land stands
//! above any road. Within each of the two passes, the order of the segments makes no difference. A batter is the side
//! slope of a cutting or an embankment.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::tunnel_bore::TunnelBore;
use crate::geom::{Aabb, Support};
use crate::terrain::sampling::SampleGrid;

/// The land lies this far under a road's surface.
pub(crate) const ROAD_CLEARANCE_M: f64 = 0.1;
/// The least height of the land above the floor of a tunnel in the endless country.
pub(crate) const TUNNEL_COVER_M: f64 = 6.2;
/// The land is level this far beyond the carriageway, for a pavement or a verge.
pub(crate) const VERGE_WIDTH_M: f64 = 3.0;
/// A segment's bed runs on this far past its ends, to fill the wedge on the outside of a bend.
const OVERRUN_M: f64 = 1.5;
/// The farthest that a batter reaches beyond the verge. A deep earthwork grows steeper so as to end there.
const MAX_BATTER_M: f64 = 60.0;
/// The slope of a cutting's sides, as rise over run.
const CUTTING_SLOPE: f64 = 0.7;
/// The slope of an embankment's sides, as rise over run. Piled earth stands less steeply than cut ground.
const EMBANKMENT_SLOPE: f64 = 0.5;
/// The factor on both slopes where there is elevation data. Real relief is steep and closely built on, so its roads are
/// blasted and walled.
pub(crate) const DEM_STEEPENING: f64 = 1.7;
/// The horizontal distance over which a batter curves out of the level verge.
const TOE_LENGTH_M: f64 = 2.0;
/// The coarsest sample spacing at which a bed follows the road's grade. On coarser grids the grade would be carried far
/// enough to dig pits, so the bed is level with the segment's lower end.
const MAX_GRADED_SPACING_M: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EarthworkPass {
    Fill,
    Cut,
}

/// A straight piece of the bed that a road lies on, just under the road's surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoadbedSegment {
    start: DVec2,
    direction: DVec2,
    length_m: f64,
    start_height_m: f64,
    grade: f64,
    pub half_width_m: f64,
    pub support: Support,
    has_carriageway: bool,
}

/// The farthest from a carriageway's edge that earthworks change the land, given the sample spacing and the greatest
/// difference in height between the land and the bed.
pub(crate) fn max_reach_m(spacing_m: f64, depth_m: f64) -> f64 {
    VERGE_WIDTH_M
        + OVERRUN_M
        + 2.0 * triangle_reach_m(spacing_m)
        + (depth_m / EMBANKMENT_SLOPE + TOE_LENGTH_M).min(MAX_BATTER_M)
}

/// The farthest that a triangle's corner can be from a road over the triangle. A mesh stays under a road only if all
/// such corners do.
fn triangle_reach_m(spacing_m: f64) -> f64 {
    spacing_m * std::f64::consts::SQRT_2
}

impl RoadbedSegment {
    /// The bed under a road's surface between two points. `None` if the points coincide in plan.
    pub(crate) fn new(from: DVec3, to: DVec3, half_width_m: f64, support: Support) -> Option<Self> {
        let run = (to - from).truncate();
        let length_m = run.length();
        (length_m > 1e-3).then(|| Self {
            start: from.truncate(),
            direction: run / length_m,
            length_m,
            start_height_m: from.z - ROAD_CLEARANCE_M,
            grade: (to.z - from.z) / length_m,
            half_width_m,
            support,
            has_carriageway: true,
        })
    }

    /// Marks the segment as an end cap, which shapes the land but does not count as road in distance queries.
    pub(super) fn without_carriageway(self) -> Self {
        Self { has_carriageway: false, ..self }
    }

    /// The embankment that is raised over this tunnel segment where the land dips too near its roof.
    pub(crate) fn tunnel_cover(self) -> Self {
        Self { start_height_m: self.start_height_m + TUNNEL_COVER_M, ..self }
    }

    pub(super) fn middle(&self) -> DVec2 {
        self.start + self.direction * (self.length_m / 2.0)
    }

    /// Whether the carriageway may come within a distance of an area. There are no false negatives.
    #[inline]
    pub(crate) fn may_be_within(&self, distance_m: f64, area: Aabb) -> bool {
        let reach = self.direction.abs() * (self.length_m / 2.0 + OVERRUN_M) + (self.half_width_m + distance_m);
        (self.middle() + reach).cmpge(area.min).all() & (self.middle() - reach).cmple(area.max).all()
    }

    /// The lowest and the highest height of the segment's bed, at any sample spacing.
    pub(super) fn bed_height_range_m(&self) -> [f64; 2] {
        let half_rise_m = self.grade.abs() * (self.length_m / 2.0 + triangle_reach_m(MAX_GRADED_SPACING_M));
        [-half_rise_m, half_rise_m].map(|rise_m| self.start_height_m + self.grade * self.length_m / 2.0 + rise_m)
    }

    fn ends(&self) -> [DVec3; 2] {
        let surface_m = self.start_height_m + ROAD_CLEARANCE_M;
        [0.0, self.length_m]
            .map(|along_m| (self.start + self.direction * along_m).extend(surface_m + self.grade * along_m))
    }

    /// The height of the bed at a point under the road or its pavement. `None` elsewhere, and for bridges and tunnels.
    pub(crate) fn bed_height_at(&self, point: DVec2) -> Option<f64> {
        let along_m = (point - self.start).dot(self.direction).clamp(0.0, self.length_m);
        let is_over = self.support == Support::Ground && self.distance_m(point) < VERGE_WIDTH_M;
        is_over.then_some(self.start_height_m + self.grade * along_m)
    }

    /// The space inside the segment's tunnel. `None` if the segment is not in a tunnel.
    pub(crate) fn bore(&self) -> Option<TunnelBore> {
        (self.support == Support::Tunnel && self.has_carriageway)
            .then(|| TunnelBore::around(self.ends(), self.half_width_m))
    }

    /// The anticlockwise rectangle around the carriageway and a margin. `None` if the road would pass over or under a
    /// building that spans `heights_m`.
    pub(crate) fn outline(&self, margin_m: f64, heights_m: &Range<f64>) -> Option<[DVec2; 4]> {
        let [from, to] = self.ends();
        let floor_m = from.z.midpoint(to.z);
        let passes_under = self.support == Support::Tunnel && floor_m + TunnelBore::HEIGHT_M < heights_m.start;
        let counts = self.has_carriageway && floor_m < heights_m.end && !passes_under;
        let (along, aside) = (self.direction * OVERRUN_M, self.direction.perp() * (self.half_width_m + margin_m));
        let (from, to) = (from.truncate() - along, to.truncate() + along);
        counts.then_some([from - aside, to - aside, to + aside, from + aside])
    }

    /// Calls back with the index of every sample within a distance of the carriageway.
    pub(crate) fn for_samples_within(&self, distance_m: f64, grid: &SampleGrid, mut visit: impl FnMut(usize)) {
        let extent = self.direction.abs() * self.length_m / 2.0 + self.half_width_m + distance_m;
        let samples = grid.samples_within(Aabb::new(self.middle() - extent, self.middle() + extent));
        samples.filter(|&(_, point)| self.distance_m(point) < distance_m).for_each(|(index, _)| visit(index));
    }

    /// The distance from the edge of the carriageway to a point, which is negative on the carriageway.
    pub(crate) fn distance_m(&self, point: DVec2) -> f64 {
        if !self.has_carriageway {
            return f64::INFINITY;
        }
        let along_m = (point - self.start).dot(self.direction).clamp(0.0, self.length_m);
        point.distance(self.start + self.direction * along_m) - self.half_width_m
    }

    /// Raises or lowers `heights` to meet the segment's bed. `extreme_m` is the grid's lowest height for a fill and its
    /// highest for a cut, which bounds the area that can change.
    pub(crate) fn apply(
        &self,
        pass: EarthworkPass,
        steepening: f64,
        grid: &SampleGrid,
        extreme_m: f64,
        heights: &mut [f64],
    ) {
        let (sign, slope, spread_m) = match pass {
            EarthworkPass::Fill => (-1.0, EMBANKMENT_SLOPE * steepening, 0.0),
            EarthworkPass::Cut => (1.0, CUTTING_SLOPE * steepening, triangle_reach_m(grid.spacing_m)),
        };
        let overrun_m = OVERRUN_M.max(spread_m);
        let bed_half_width_m = self.half_width_m + VERGE_WIDTH_M + spread_m;
        let (start_m, grade) = if grid.spacing_m <= MAX_GRADED_SPACING_M {
            (self.start_height_m, self.grade)
        } else {
            (self.start_height_m + (self.grade * self.length_m).min(0.0), 0.0)
        };
        let bed_at = |along_m: f64| start_m + grade * along_m;
        let [first_m, last_m] = [-overrun_m, self.length_m + overrun_m].map(|end| sign * (extreme_m - bed_at(end)));
        let depth_m = first_m.max(last_m);
        if depth_m <= 0.0 {
            return;
        }
        let run = slope.recip();
        let batter_m = (depth_m * run + TOE_LENGTH_M).min(MAX_BATTER_M);
        let along = self.direction.abs();
        let extent = along * (self.length_m / 2.0 + overrun_m) + DVec2::new(along.y, along.x) * bed_half_width_m;
        let (columns, rows) =
            grid.columns_and_rows_within(Aabb::new(self.middle() - extent, self.middle() + extent).expanded(batter_m));

        for row in rows {
            for column in columns.clone() {
                let offset = grid.point(column, row) - self.start;
                let along_m = offset.dot(self.direction);
                let on_bed_m = along_m.clamp(-overrun_m, self.length_m + overrun_m);
                let aside_m = (offset.perp_dot(self.direction).abs() - bed_half_width_m).max(0.0);
                let height = &mut heights[row * grid.side + column];
                let outside_squared = aside_m * aside_m + (along_m - on_bed_m).powi(2);
                let bed_m = bed_at(on_bed_m);
                let excess_m = sign * (*height - bed_m);
                // Most samples are so far out that the side slope has passed their height, and need no square root.
                if excess_m > 0.0 && outside_squared < (excess_m * run + TOE_LENGTH_M).min(batter_m).powi(2) {
                    let allowed_m = batter_rise_m(outside_squared.sqrt(), slope);
                    if excess_m > allowed_m {
                        *height = bed_m + sign * allowed_m;
                    }
                }
            }
        }
    }
}

/// The most that the land may stand above or below the bed at a distance from the bed's edge. The limit grows without
/// bound at the end of the batter, so that earthworks of any depth meet the natural land without a step.
fn batter_rise_m(outside_m: f64, slope: f64) -> f64 {
    slope * outside_m * outside_m / ((outside_m + TOE_LENGTH_M) * (1.0 - (outside_m / MAX_BATTER_M).powi(4)))
}
