//! Finds the place on some walkways at which a door, a bus stop or a footpath joins them.

use glam::DVec3;

use super::walkway::{WalkPoint, Walkway, WalkwayId};
use crate::geom::{Aabb, GridIndex, Id, Segment};

const CELL_M: f64 = 24.0;
/// Nothing joins a walkway that lies more than this above or below it.
const MAX_STEP_M: f64 = 0.5;

/// A place on a walkway, as an index into its points that may have a fraction.
#[derive(Clone, Copy, Debug)]
pub(super) struct WalkwayPlace {
    pub walkway: WalkwayId,
    pub index: f32,
}

pub(super) struct PavementIndex<'a> {
    pub walkways: &'a [Walkway],
    grid: GridIndex<Vec<(WalkwayId, u32)>>,
}

impl<'a> PavementIndex<'a> {
    pub(super) fn new(walkways: &'a [Walkway]) -> Self {
        let mut grid = GridIndex::new(CELL_M);
        for (index, walkway) in walkways.iter().enumerate() {
            for at in 0..walkway.points.len() - 1 {
                grid.insert_in_box(walkway.segment(at).aabb(), (WalkwayId::from_index(index), at as u32));
            }
        }
        Self { walkways, grid }
    }

    pub(super) fn point(&self, place: WalkwayPlace) -> WalkPoint {
        self.walkways[place.walkway.index()].point_at(place.index)
    }

    /// The segments that may lie in an area, each with the place at which it starts.
    pub(super) fn segments_near(&self, area: Aabb) -> impl Iterator<Item = (WalkwayPlace, Segment)> {
        self.grid.items_near_box(area).map(|&(walkway, at)| {
            (WalkwayPlace { walkway, index: at as f32 }, self.walkways[walkway.index()].segment(at as usize))
        })
    }

    /// The nearest place to a point that is within a distance of it, and about level with it.
    pub(super) fn nearest(&self, point: DVec3, within_m: f64) -> Option<WalkwayPlace> {
        let places = self.segments_near(Aabb::around(point.truncate(), within_m)).map(|(start, segment)| {
            let (share, nearest) = segment.nearest(point.truncate());
            (nearest.distance(point.truncate()), WalkwayPlace { index: start.index + share as f32, ..start })
        });
        let reached = places.filter(|&(distance_m, place)| {
            distance_m < within_m && (self.point(place).position.z - point.z).abs() < MAX_STEP_M
        });
        reached.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| place)
    }
}
