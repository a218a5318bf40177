//! The ground plan of a building, and the record of which ground is built on.

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use crate::geom::{bounds, cells_between, edges, encloses};

const CELL_M: f64 = 32.0;
/// Neighbours in a terrace share a wall, which is not an overlap.
const TOUCHING_M: f64 = 0.05;

/// Convex, and anticlockwise. Its first wall is the front.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    pub corners: [DVec2; 4],
}

impl Footprint {
    /// A rectangle whose front faces along the unit vector.
    pub(super) fn rectangle(centre: DVec2, facing: DVec2, width_m: f64, depth_m: f64) -> Self {
        let corner =
            |(out, along): (f64, f64)| centre + (facing * out * depth_m + facing.perp() * along * width_m) / 2.0;
        Self { corners: [(1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)].map(corner) }
    }

    pub(super) fn centre(&self) -> DVec2 {
        self.corners.iter().sum::<DVec2>() / self.corners.len() as f64
    }

    pub(super) fn walls(&self) -> impl Iterator<Item = [DVec2; 2]> {
        edges(&self.corners)
    }

    /// The corners, and points between them no more than `step_m` apart.
    pub(super) fn outline(&self, step_m: f64) -> impl Iterator<Item = DVec2> {
        self.walls().flat_map(move |[from, to]| {
            let steps = (from.distance(to) / step_m).ceil();
            (0..steps as u32).map(move |step| from.lerp(to, f64::from(step) / steps))
        })
    }

    pub(super) fn contains(&self, point: DVec2) -> bool {
        encloses(&self.corners, point)
    }

    /// By separating axes.
    fn overlaps(&self, other: &Self) -> bool {
        let parts = |near: &Self, far: &Self| {
            near.walls().any(|[from, to]| {
                let inward = (to - from).normalize_or_zero().perp();
                far.corners.iter().all(|&corner| inward.dot(corner - from) < TOUCHING_M)
            })
        };
        !parts(self, other) && !parts(other, self)
    }

    fn cells(&self) -> impl Iterator<Item = I64Vec2> + use<> {
        let [first, last] = bounds(self.corners).map(cell_of);
        cells_between(first, last)
    }
}

fn cell_of(point: DVec2) -> I64Vec2 {
    (point / CELL_M).floor().as_i64vec2()
}

/// Footprints with their floors, filed under every cell that they touch.
#[derive(Default)]
pub(super) struct Occupancy {
    cells: FxHashMap<I64Vec2, Vec<(Footprint, u8)>>,
}

impl Occupancy {
    pub(super) fn claim(&mut self, footprint: &Footprint, floors: u8) {
        footprint.cells().for_each(|cell| self.cells.entry(cell).or_default().push((*footprint, floors)));
    }

    pub(super) fn is_free(&self, footprint: &Footprint) -> bool {
        !footprint
            .cells()
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .any(|(other, _)| other.overlaps(footprint))
    }

    /// Of the building at a point: none on open ground.
    pub(super) fn floors_at(&self, point: DVec2) -> u8 {
        let mut nearby = self.cells.get(&cell_of(point)).into_iter().flatten();
        nearby.find(|(footprint, _)| footprint.contains(point)).map_or(0, |&(_, floors)| floors)
    }
}
