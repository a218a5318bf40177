//! The parking spaces in the bays beside the streets, in one row for each edge.

use std::ops::Index;

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::cross_section::{SPACE_LENGTH_M, shifted};
use super::vehicle_space::VehicleSpace;
use crate::geom::{Id, IdRange, IdVec, typed_id};
use crate::roads::network::{EdgeId, Link};
use crate::roads::{Network, VehicleClass};

typed_id!(ParkingSpaceId);

/// A car stands a little nearer to the kerb than the middle of its bay.
const LANE_EDGE_TO_CENTRE_M: f64 = Link::BAY_DEPTH_M / 2.0 + 0.1;
/// A parked van lies within two circles of this radius, this far ahead of its centre and behind it.
const BODY_RADIUS_M: f64 = 1.35;
const BODY_CIRCLES_M: f64 = 1.7;
/// The distance from the middle of a space to the nose of a van that has driven out of it.
const WAY_OUT_M: f32 = 18.5;
/// Where lanes are wider than usual by more than this, the way into a space would be too long.
const MAX_WIDENING_M: f32 = 0.15;

/// Spaces serve a whole fleet only if one edge in this many has a row, and each vehicle has this many spaces.
const MAX_EDGES_PER_ROW: usize = 4;
const SPACES_PER_VEHICLE: u32 = 2;

pub(crate) struct ParkingSpace {
    /// The middle of the space, on the road's surface.
    pub centre: DVec3,
    /// The direction of the traffic beside the space, and the road's rise over run that way.
    pub heading: Vec2,
    pub grade: f32,
    /// The position of `centre` along the edge's kerb lane, and its offset to the left of that lane.
    pub position_m: f32,
    pub left_m: f32,
    /// Whether a vehicle here could get back into its lane before the kerb steps out, and before the stop line. The
    /// spaces at the end of a row are left empty as the way out.
    pub has_way_out: bool,
}

#[derive(Default)]
pub(crate) struct ParkingSpaces {
    spaces: IdVec<ParkingSpaceId, ParkingSpace>,
    /// Each edge's spaces, in driving order. The list may be empty if the network has no spaces.
    rows: Vec<IdRange<ParkingSpaceId>>,
    /// The largest fleet whose trips can all use the spaces, without crowding into the streets that have them.
    pub fleet_served: u32,
}

impl Index<ParkingSpaceId> for ParkingSpaces {
    type Output = ParkingSpace;

    fn index(&self, id: ParkingSpaceId) -> &ParkingSpace {
        &self.spaces[id]
    }
}

impl ParkingSpaces {
    pub(super) fn new(network: &Network, space: &VehicleSpace) -> Self {
        let edges = (0..network.edges.len()).into_par_iter().map(EdgeId::from_index);
        let rows: Vec<_> = edges.map(|edge| lay_row(network, space, edge).unwrap_or_default()).collect();
        let mut parking = Self::default();
        for row in rows {
            parking.rows.push(IdRange::new(parking.spaces.len()..parking.spaces.len() + row.len()));
            row.into_iter().for_each(|space| _ = parking.spaces.push(space));
        }
        if !network.regions.is_empty() {
            // An endless world's trips need a space only while they are in sight.
            parking.fleet_served = u32::MAX;
        } else if parking.rows().count() * MAX_EDGES_PER_ROW >= network.edges.len() {
            parking.fleet_served = parking.spaces.len() as u32 / SPACES_PER_VEHICLE;
        }
        parking
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.spaces.is_empty()
    }

    #[inline]
    pub(crate) fn row(&self, edge: EdgeId) -> IdRange<ParkingSpaceId> {
        self.rows.get(edge.index()).copied().unwrap_or_default()
    }

    /// Every row, in the order of the spaces' ids.
    pub(crate) fn rows(&self) -> impl Iterator<Item = IdRange<ParkingSpaceId>> {
        self.rows.iter().copied().filter(|row| !row.is_empty())
    }
}

/// `None` unless every space of the edge can be used.
fn lay_row(network: &Network, space: &VehicleSpace, edge: EdgeId) -> Option<Vec<ParkingSpace>> {
    let id = network.edges[edge].link;
    let (link, lane) = (&network.links[id], &network.lanes[network.edges[edge].lanes.get(0)?]);
    let spaces_m = link.parking_m.clone().filter(|_| !link.is_stub && lane.access.allows(VehicleClass::Car))?;
    let left_m = network.drive_on.sign() * (f64::from(lane.width_m) / 2.0 + LANE_EDGE_TO_CENTRE_M);
    let lay_space = |rank: u32| {
        // The spaces are centred on the link, so they start as far from either end.
        let driven_m = spaces_m.start + (f64::from(rank) + 0.5) * SPACE_LENGTH_M;
        let along_m = if edge == link.forward { driven_m } else { link.centre.length_m() - driven_m };
        let position_m = network.paths.locate(&lane.path, driven_m as f32, link.centre.point_at(along_m).truncate());
        let [behind, point, ahead] = [-1.0, 0.0, 1.0].map(|ahead_m| network.paths.at(&lane.path, position_m + ahead_m));
        let heading = point.direction.normalize_or(Vec2::X);
        let centre = shifted(point.position_3d(), heading.perp().as_dvec2(), left_m);
        let at = link.centre.distances_m().partition_point(|&distance_m| distance_m < along_m);
        let is_clear =
            |ahead_m| space.clearance_m(shifted(centre, heading.as_dvec2(), ahead_m), Some(id)) > BODY_RADIUS_M;
        (link.lane_width_m[at] < lane.width_m + MAX_WIDENING_M && is_clear(BODY_CIRCLES_M) && is_clear(-BODY_CIRCLES_M))
            .then_some(ParkingSpace {
                centre,
                heading,
                grade: (ahead.z - behind.z) / 2.0,
                position_m,
                left_m: left_m as f32,
                has_way_out: driven_m + SPACE_LENGTH_M < spaces_m.end && position_m + WAY_OUT_M < lane.stop_line_m,
            })
    };
    (0..((spaces_m.end - spaces_m.start) / SPACE_LENGTH_M).round() as u32).map(lay_space).collect()
}
