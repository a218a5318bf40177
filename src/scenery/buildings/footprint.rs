//! The four-cornered footprints of generated buildings, and the index of the ground that they occupy.

use glam::DVec2;

use crate::geom::{Aabb, GridIndex, Segment, encloses, ring_edges};

const INDEX_CELL_M: f64 = 32.0;
/// Footprints may overlap by this much and still count as apart, since neighbours in a terrace share a wall.
const OVERLAP_TOLERANCE_M: f64 = 0.05;

/// A convex quadrilateral whose corners run anticlockwise. Its first edge is the building's front wall.
#[derive(Clone, Copy, Debug)]
pub(in crate::scenery) struct BuildingFootprint {
    pub corners: [DVec2; 4],
}

impl BuildingFootprint {
    /// Makes a rectangle whose front wall faces along the unit vector `facing`.
    pub(in crate::scenery) fn rectangle(centre: DVec2, facing: DVec2, width_m: f64, depth_m: f64) -> Self {
        let corner =
            |(out, along): (f64, f64)| centre + (facing * out * depth_m + facing.perp() * along * width_m) / 2.0;
        Self { corners: [(1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)].map(corner) }
    }

    pub(in crate::scenery) fn centre(&self) -> DVec2 {
        self.corners.iter().sum::<DVec2>() / self.corners.len() as f64
    }

    pub(super) fn walls(&self) -> impl Iterator<Item = Segment> {
        ring_edges(&self.corners)
    }

    /// Points along the walls, including the corners, no more than `step_m` apart.
    pub(in crate::scenery) fn perimeter_points(&self, step_m: f64) -> impl Iterator<Item = DVec2> {
        self.walls().flat_map(move |wall| {
            let steps = (wall.length_m() / step_m).ceil();
            (0..steps as u32).map(move |step| wall.from.lerp(wall.to, f64::from(step) / steps))
        })
    }

    pub(in crate::scenery) fn contains(&self, point: DVec2) -> bool {
        encloses(&self.corners, point)
    }

    /// Tests for overlap by the separating axis theorem.
    fn overlaps(&self, other: &Self) -> bool {
        let has_separating_wall = |near: &Self, far: &Self| {
            near.walls().any(|wall| {
                let inward = wall.direction().perp();
                far.corners.iter().all(|&corner| inward.dot(corner - wall.from) < OVERLAP_TOLERANCE_M)
            })
        };
        !has_separating_wall(self, other) && !has_separating_wall(other, self)
    }

    fn aabb(&self) -> Aabb {
        Aabb::from_points(self.corners)
    }
}

/// The footprints of the buildings placed so far, each with the building's number of floors.
pub(in crate::scenery) struct FootprintIndex(GridIndex<Vec<(BuildingFootprint, u16)>>);

impl Default for FootprintIndex {
    fn default() -> Self {
        Self(GridIndex::new(INDEX_CELL_M))
    }
}

impl FootprintIndex {
    pub(in crate::scenery) fn insert(&mut self, footprint: BuildingFootprint, floors: u16) {
        self.0.insert_in_box(footprint.aabb(), (footprint, floors));
    }

    /// Whether a footprint overlaps no building.
    pub(in crate::scenery) fn is_free(&self, footprint: &BuildingFootprint) -> bool {
        !self.0.items_near_box(footprint.aabb()).any(|(other, _)| other.overlaps(footprint))
    }

    /// The number of floors of whatever covers a point, which is zero for a garden or a piece of furniture.
    pub(super) fn floors_over(&self, point: DVec2) -> Option<u16> {
        self.0.items_at(point).iter().find(|(footprint, _)| footprint.contains(point)).map(|&(_, floors)| floors)
    }

    /// The number of floors of the building at a point, or zero on open ground.
    pub(super) fn floors_at(&self, point: DVec2) -> u16 {
        self.floors_over(point).unwrap_or(0)
    }
}
