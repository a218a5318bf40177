//! The ground between the pavement and a building's front wall, and the parking spaces on it.

use glam::{DVec2, DVec3};

use crate::geom::Driveway;

/// The distance from a forecourt's edge to the kerb. The edge lies under the pavement, which hides the join.
pub(super) const FORECOURT_TO_KERB_M: f64 = 1.6;
/// A front garden reaches this far beyond each side of its house.
pub(super) const SIDE_GARDEN_M: f64 = 2.6;
/// The spaces are this wide, so that a car can turn into one between two others.
pub(super) const SPACE_WIDTH_M: f64 = 3.2;
/// The middle of a parked car is this far from the wall, and at least this far from the path to the door.
const WALL_TO_CAR_M: f64 = 2.7;
const PATH_TO_CAR_M: f64 = 2.9;
/// The middle of a house's driveway is this far in from the house's right corner.
const CORNER_TO_DRIVEWAY_M: f64 = 1.0;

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

    /// The ring round the part of the forecourt on which nothing grows, apart from a driveway.
    pub(in crate::scenery) fn paved_ring(&self) -> [DVec2; 4] {
        self.strip(if self.is_garden { [0.4, 0.6] } else { [0.0, 1.0] }.map(|share| share * self.width_m()))
            .map(DVec3::truncate)
    }

    pub(in crate::scenery) fn garden_ring(&self) -> [DVec2; 4] {
        self.strip([-SIDE_GARDEN_M, self.width_m() + SIDE_GARDEN_M]).map(DVec3::truncate)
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
        let driveway_m = (self.parking == ForecourtParking::Driveway).then_some(self.width_m() - CORNER_TO_DRIVEWAY_M);
        from_path_m.flat_map(move |aside_m| [half_m - aside_m, half_m + aside_m]).chain(driveway_m)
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
