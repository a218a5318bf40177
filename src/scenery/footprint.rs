//! The ground plan of a building, and the record of which ground is built on.

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

const CELL_M: f64 = 32.0;
/// Neighbours in a terrace share a wall, which is not an overlap.
const TOUCHING_M: f64 = 0.05;

/// A simple polygon, anticlockwise. Its first wall is the front.
#[derive(Clone, Debug)]
pub(super) struct Footprint {
    pub corners: Vec<DVec2>,
}

impl Footprint {
    /// A rectangle whose front faces along the unit vector.
    pub(super) fn rectangle(centre: DVec2, facing: DVec2, width_m: f64, depth_m: f64) -> Self {
        let corner =
            |(out, along): (f64, f64)| centre + (facing * out * depth_m + facing.perp() * along * width_m) / 2.0;
        Self { corners: [(1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)].map(corner).to_vec() }
    }

    pub(super) fn centre(&self) -> DVec2 {
        self.corners.iter().sum::<DVec2>() / self.corners.len() as f64
    }

    pub(super) fn walls(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        self.corners.iter().copied().zip(self.corners.iter().copied().cycle().skip(1))
    }

    /// The corners, and points between them no more than `step_m` apart.
    pub(super) fn outline(&self, step_m: f64) -> impl Iterator<Item = DVec2> {
        self.walls().flat_map(move |(from, to)| {
            let steps = (from.distance(to) / step_m).ceil();
            (0..steps as u32).map(move |step| from.lerp(to, f64::from(step) / steps))
        })
    }

    pub(super) fn contains(&self, point: DVec2) -> bool {
        let crosses = |(from, to): &(DVec2, DVec2)| {
            (from.y > point.y) != (to.y > point.y) && ((*to - *from).perp_dot(point - *from) > 0.0) == (to.y > from.y)
        };
        self.walls().filter(crosses).count() % 2 == 1
    }

    /// By separating axes: exact for convex plans, which are all that are generated.
    fn overlaps(&self, other: &Self) -> bool {
        let parts = |near: &Self, far: &Self| {
            near.walls().any(|(from, to)| {
                let inward = (to - from).normalize_or_zero().perp();
                far.corners.iter().all(|&corner| inward.dot(corner - from) < TOUCHING_M)
            })
        };
        !parts(self, other) && !parts(other, self)
    }

    fn cells(&self) -> impl Iterator<Item = I64Vec2> + use<> {
        let cells = self.corners.iter().map(|&corner| cell_of(corner));
        let (min, max) = cells.fold((I64Vec2::MAX, I64Vec2::MIN), |(min, max), cell| (min.min(cell), max.max(cell)));
        (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| I64Vec2::new(x, y)))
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
        footprint.cells().for_each(|cell| self.cells.entry(cell).or_default().push((footprint.clone(), floors)));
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
