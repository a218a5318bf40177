//! Rivers as curves that only ever fall, and the distance from each sample of a grid to the nearest river.

use glam::{DVec2, DVec3};

use crate::geom::{Aabb, Segment};
use crate::terrain::sampling::SampleGrid;

const SEGMENTS: usize = 12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct RiverPoint {
    /// The position of the river's centre line, on the water's surface.
    pub position: DVec3,
    pub half_width_m: f64,
}

/// The piece of a river around one drainage node: from half way between the previous node and this node, to half way to
/// the next node.
#[derive(Debug)]
pub(crate) struct RiverReach {
    pub course: [RiverPoint; SEGMENTS + 1],
    /// The box around the reach's banks.
    bounds: Aabb,
}

/// The nearest river to one sample, and the water level there.
#[derive(Clone, Copy)]
pub(super) struct NearestRiver {
    /// The distance from the nearest bank, which is negative in the water.
    pub distance_m: f32,
    /// The offset to the left of the nearest river's centre line.
    pub aside_m: f32,
    pub half_width_m: f32,
    weighted_level_m: f64,
    weight: f64,
}

impl RiverReach {
    /// A quadratic curve around the node `via`, which falls all the way if its three nodes do.
    pub(super) fn new([from, via, to]: [RiverPoint; 3], meander: impl Fn(DVec2) -> DVec2) -> Self {
        let course = std::array::from_fn(|step| {
            let t = step as f64 / SEGMENTS as f64;
            let (before, after) = ((1.0 - t) * (1.0 - t) / 2.0, t * t / 2.0);
            let position =
                via.position + (from.position - via.position) * before + (to.position - via.position) * after;
            // A tributary keeps its own width until it has joined.
            let half_width_m = from.half_width_m + (via.half_width_m - from.half_width_m) * t * t;
            RiverPoint { position: meander(position.truncate()).extend(position.z), half_width_m }
        });
        let corners =
            |at: &RiverPoint| [at.position.truncate() - at.half_width_m, at.position.truncate() + at.half_width_m];
        Self { course, bounds: Aabb::from_points(course.iter().flat_map(corners)) }
    }

    pub(super) fn is_within(&self, reach_m: f64, grid: &SampleGrid) -> bool {
        self.bounds.expanded(reach_m).overlaps(grid.aabb())
    }

    /// Records this reach in `nearest_rivers`, for every sample within `reach_m` of its banks.
    pub(super) fn update_nearest(&self, reach_m: f64, grid: &SampleGrid, nearest_rivers: &mut [NearestRiver]) {
        // Coarse grids skip points of the curve, because bends finer than the grid would only cost time.
        let stride = [1, 2, 4, 6][[8.0, 32.0, 64.0].iter().filter(|&&spacing_m| grid.spacing_m > spacing_m).count()];
        for (from, to) in self.course.iter().step_by(stride).zip(self.course[stride..].iter().step_by(stride)) {
            let segment = Segment::new(from.position.truncate(), to.position.truncate());
            let extent_m = to.half_width_m.max(from.half_width_m) + reach_m;
            for (at, point) in grid.samples_within(segment.aabb().expanded(extent_m)) {
                let (share, nearest) = segment.nearest(point);
                let half_width_m = from.half_width_m + (to.half_width_m - from.half_width_m) * share;
                let off_middle_m = point.distance(nearest);
                let falloff = 1.0 - (off_middle_m - half_width_m) / reach_m;
                if falloff <= 0.0 {
                    continue;
                }
                let river = &mut nearest_rivers[at];
                // The level is a weighted mean in which the nearest segment counts most, so it has no step where
                // another segment becomes the nearest.
                let weight = (falloff / (off_middle_m * off_middle_m + 1.0)).powi(2);
                river.weighted_level_m += weight * (from.position.z + (to.position.z - from.position.z) * share);
                river.weight += weight;
                let distance_m = (off_middle_m - half_width_m) as f32;
                if distance_m < river.distance_m {
                    (river.distance_m, river.half_width_m) = (distance_m, half_width_m as f32);
                    river.aside_m = off_middle_m.copysign(segment.vector().perp_dot(point - segment.from)) as f32;
                }
            }
        }
    }
}

impl NearestRiver {
    pub(super) const FAR: Self =
        Self { distance_m: f32::MAX, aside_m: 0.0, half_width_m: 0.0, weighted_level_m: 0.0, weight: 0.0 };

    /// The water level of the rivers near the sample. `None` if no river is within reach.
    pub(super) fn level_m(&self) -> Option<f32> {
        (self.weight > 0.0).then(|| (self.weighted_level_m / self.weight) as f32)
    }
}
