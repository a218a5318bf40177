//! The ground between the pavement and a building's front wall, and the parking spaces on it.

use glam::{DVec2, DVec3};

use crate::geom::Driveway;

/// The distance from a forecourt's edge to the kerb. The edge lies under the pavement, which hides the join.
pub(super) const FORECOURT_TO_KERB_M: f64 = 1.6;
/// A garden's boundary stands this far from the kerb.
pub(super) const BOUNDARY_TO_KERB_M: f64 = 2.9;
/// Nothing stands within this distance of the line from the door to the pavement.
pub(super) const HALF_PATH_M: f64 = 1.4;
/// The boundary is open this far to each side of a driveway's middle, since a car's nose swings as it turns in.
const HALF_GATEWAY_M: f64 = 2.2;
/// The path through a front garden is this wide.
const PATH_WIDTH_M: f64 = 1.5;
/// The spaces are this wide, so that a car can turn into one between two others.
pub(in crate::scenery) const SPACE_WIDTH_M: f64 = 3.2;
/// The middle of a parked car is this far from the wall, and at least this far from the path to the door.
const WALL_TO_CAR_M: f64 = 2.7;
const PATH_TO_CAR_M: f64 = 2.9;
/// The middle of a house's driveway is this far in from the house's right corner.
const CORNER_TO_DRIVEWAY_M: f64 = 1.0;
const MIN_PATH_TO_DRIVEWAY_M: f64 = 2.6;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenery) enum ForecourtParking {
    None,
    /// One space, which lies across a front garden.
    Driveway,
    /// A row of spaces on each side of the door.
    CarPark,
}

#[derive(Clone, Copy)]
pub(in crate::scenery) struct Forecourt {
    /// The corners as seen from the street: near left, near right, far right and far left.
    pub corners: [DVec3; 4],
    /// Whether the forecourt is a lawn with a boundary and a central path, rather than paved all over.
    pub is_garden: bool,
    /// The distances by which a garden reaches beyond the left and the right of its house.
    pub side_gardens_m: [f64; 2],
    /// Whether a neighbour's garden adjoins on the right. The boundary between the two is then the neighbour's.
    pub has_neighbour_on_right: bool,
    pub parking: ForecourtParking,
}

impl Forecourt {
    pub(super) fn width_m(&self) -> f64 {
        self.corners[3].truncate().distance(self.corners[2].truncate())
    }

    /// The strip from the pavement to the wall between two distances from the left, with its corners in the same order.
    pub(super) fn strip(&self, [from_m, to_m]: [f64; 2]) -> [DVec3; 4] {
        let ([a, b, c, d], [from, to]) = (self.corners, [from_m / self.width_m(), to_m / self.width_m()]);
        [a.lerp(b, from), a.lerp(b, to), d.lerp(c, to), d.lerp(c, from)]
    }

    /// The part of the forecourt that is paved, apart from a driveway.
    pub(in crate::scenery) fn paved(&self) -> [DVec3; 4] {
        let middle_m = self.width_m() / 2.0;
        if self.is_garden { self.strip([-0.5, 0.5].map(|side| middle_m + side * PATH_WIDTH_M)) } else { self.corners }
    }

    pub(in crate::scenery) fn garden_ring(&self) -> [DVec2; 4] {
        self.strip([-self.side_gardens_m[0], self.width_m() + self.side_gardens_m[1]]).map(DVec3::truncate)
    }

    /// The distance from the left to the middle of a driveway, which a narrow house has partly beside it.
    pub(super) fn driveway_m(self) -> f64 {
        (self.width_m() - CORNER_TO_DRIVEWAY_M).max(self.width_m() / 2.0 + MIN_PATH_TO_DRIVEWAY_M)
    }

    /// The distance from the left to the middle of each parking space.
    pub(super) fn spaces_m(self) -> impl Iterator<Item = f64> {
        let half_m = self.width_m() / 2.0;
        let each_side = if self.parking == ForecourtParking::CarPark {
            ((half_m - PATH_TO_CAR_M) / SPACE_WIDTH_M + 0.5) as u8
        } else {
            0
        };
        let from_path_m = (0..each_side).map(|rank| PATH_TO_CAR_M + SPACE_WIDTH_M * f64::from(rank));
        let driveway_m = (self.parking == ForecourtParking::Driveway).then(|| self.driveway_m());
        from_path_m.flat_map(move |aside_m| [half_m - aside_m, half_m + aside_m]).chain(driveway_m)
    }

    /// The distances from the left between which nothing may stand: the way to the door, and then any driveway.
    pub(super) fn openings_m(self) -> impl Iterator<Item = [f64; 2]> {
        let middle_m = self.width_m() / 2.0;
        let to_door = (middle_m, if self.is_garden { HALF_PATH_M } else { middle_m });
        let driveways = self.spaces_m().map(|at_m| (at_m, HALF_GATEWAY_M));
        [to_door].into_iter().chain(driveways).map(|(at_m, half_m)| [at_m - half_m, at_m + half_m])
    }

    pub(in crate::scenery) fn parking_rings(self) -> impl Iterator<Item = [DVec2; 4]> {
        self.spaces_m()
            .map(move |at_m| self.strip([at_m - SPACE_WIDTH_M / 2.0, at_m + SPACE_WIDTH_M / 2.0]).map(DVec3::truncate))
    }

    pub(in crate::scenery) fn driveways(self) -> impl Iterator<Item = Driveway> {
        self.spaces_m().map(move |at_m| {
            let [near, .., far] = self.strip([at_m; 2]);
            let (inward, depth_m) = (far - near).truncate().normalize_and_length();
            Driveway {
                centre: far.move_towards(near, WALL_TO_CAR_M),
                inward,
                grade: ((far.z - near.z) / depth_m) as f32,
            }
        })
    }
}
