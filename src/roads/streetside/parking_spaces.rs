//! The parking spaces along each edge: one row in the bay beside it, and one of the driveways behind its pavement.
//! The rows that no trip uses come after those: residents' rows at the kerb, and car parks that no lane leads into.

use std::hash::BuildHasher;
use std::ops::Index;

use glam::{DVec3, Vec2};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::cross_section::{MIN_SPACES_IN_ROW, SPACE_LENGTH_M, shifted};
use super::driveways::reach_driveways;
use super::vehicle_space::VehicleSpace;
use crate::geom::{CarParkRow, Driveway, Id, IdRange, IdVec, typed_id};
use crate::roads::network::{EdgeId, LaneId, LinkSide};
use crate::roads::{Network, VehicleClass};

typed_id!(ParkingSpaceId);

/// A car stands a little nearer to the kerb than the middle of its bay.
const LANE_EDGE_TO_CENTRE_M: f64 = LinkSide::BAY_DEPTH_M / 2.0 + 0.1;
/// A parked van lies within two circles of this radius, this far ahead of its centre and behind it.
const BODY_RADIUS_M: f64 = 1.35;
const BODY_CIRCLES_M: f64 = 1.7;
/// The distance from the middle of a space to the nose of a van that has driven out of it.
const WAY_OUT_M: f32 = 18.5;
/// Where lanes are wider than usual by more than this, the way into a space would be too long.
const MAX_WIDENING_M: f32 = 0.15;
/// A lorry just clears a parked van when their centre lines are this far apart on a straight.
const PASSING_DISTANCE_M: f64 = 2.3;
/// On a bend a bus swings out by this area times the curvature, with its error in tracking the lane. The curvature is
/// measured between these distances from the space, which are where its rear axle is as it passes.
const SWING_PER_CURVATURE_M2: f32 = 52.0;
const BEND_SAMPLES_M: [f32; 6] = [-12.0, -8.0, -4.0, 0.0, 4.0, 8.0];
/// Spaces serve a whole fleet only if one edge in this many has a row, and each vehicle has this many spaces.
const MAX_EDGES_PER_ROW: usize = 4;
const SPACES_PER_VEHICLE: u32 = 2;
/// A vehicle drives forward into the last of this many free spaces.
pub(crate) const FREE_SPACES_TO_ENTER: usize = 3;
/// A row this short is mostly the way in and the way out, so on one side of a street it is left to the residents.
const MAX_RESIDENTS_SPACES: usize = 6;
/// In a car park, one car in this many has been backed into its space.
const SPACES_PER_BACKED_IN: u64 = 3;

#[derive(Clone, Copy)]
pub(crate) struct ParkingSpace {
    /// The middle of the space, on the road's surface.
    pub centre: DVec3,
    /// The direction that a vehicle faces in the space, and the ground's rise over run that way.
    pub heading: Vec2,
    pub grade: f32,
    /// The position of `centre` along the edge's kerb lane, and its offset to the left of that lane. For a
    /// driveway, they are those of the rear axle where a car starts to turn in. A row that no lane leads into is
    /// measured along itself.
    pub position_m: f32,
    pub left_m: f32,
    /// Whether a vehicle here could get back into its lane before the kerb steps out, and before the stop line. In a
    /// row that trips use, the spaces at the end are left empty as the way out, and so are those in front of a driveway.
    pub has_way_out: bool,
    pub is_driveway: bool,
}

/// The spaces along one edge, in driving order.
#[derive(Clone, Copy, Default)]
pub(crate) struct ParkingRows {
    pub at_kerb: IdRange<ParkingSpaceId>,
    pub driveways: IdRange<ParkingSpaceId>,
    /// The row at the kerb, if no trip uses it. `at_kerb` is then empty.
    pub residents: IdRange<ParkingSpaceId>,
}

impl ParkingRows {
    /// The two rows that trips use.
    pub(crate) fn both(self) -> [IdRange<ParkingSpaceId>; 2] {
        [self.at_kerb, self.driveways]
    }
}

#[derive(Default)]
pub(crate) struct ParkingSpaces {
    spaces: IdVec<ParkingSpaceId, ParkingSpace>,
    /// Each edge's rows. The list may be empty if the network has no spaces.
    rows: Vec<ParkingRows>,
    /// The rows that belong to no edge, whose cars never move.
    unreached_rows: Vec<IdRange<ParkingSpaceId>>,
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
    pub(super) fn new(
        network: &Network,
        space: &VehicleSpace,
        (driveways, car_park_rows): (&[Driveway], &[CarParkRow]),
        line_stops: &[(LaneId, f32)],
    ) -> Self {
        let off_street = car_park_rows.iter().filter(|row| row.opens_onto_street).flat_map(|row| &row.spaces);
        let driveways: Vec<_> = driveways.iter().chain(off_street).copied().collect();
        let (driveways, mut parking) = (reach_driveways(network, &driveways, line_stops), Self::default());
        let edges = (0..network.edges.len()).into_par_iter().map(EdgeId::from_index);
        let lay_rows = |edge: EdgeId| {
            let own = &driveways
                [driveways.partition_point(|it| it.edge < edge)..driveways.partition_point(|it| it.edge <= edge)];
            let mut at_kerb = lay_row(network, space, edge).unwrap_or_default();
            at_kerb
                .iter_mut()
                .for_each(|space| space.has_way_out &= !own.iter().any(|it| it.is_blocked_from(space.position_m)));
            let can_be_entered = at_kerb.iter().skip(FREE_SPACES_TO_ENTER - 1).any(|space| space.has_way_out);
            let is_for_residents = !can_be_entered
                || at_kerb.len() <= MAX_RESIDENTS_SPACES && network.links[network.edges[edge].link].forward == edge;
            let mut residents = if is_for_residents { std::mem::take(&mut at_kerb) } else { Vec::new() };
            residents.retain(|space| !own.iter().any(|it| it.is_blocked_from(space.position_m)));
            ([at_kerb, own.iter().map(|it| space_in(&it.driveway, it.position_m, it.left_m)).collect()], residents)
        };
        let (used, residents): (Vec<_>, Vec<_>) = edges.map(lay_rows).unzip();
        for rows in used {
            let [at_kerb, driveways] = rows.map(|row| parking.add_row(row));
            parking.rows.push(ParkingRows { at_kerb, driveways, ..ParkingRows::default() });
        }
        if !network.regions.is_empty() {
            // An endless world's trips need a space only while they are in sight.
            parking.fleet_served = u32::MAX;
        } else if network.edges.ids().filter(|&edge| parking.has_any(edge)).count() * MAX_EDGES_PER_ROW
            >= network.edges.len()
        {
            parking.fleet_served = parking.spaces.len() as u32 / SPACES_PER_VEHICLE;
        }
        for (edge, row) in residents.into_iter().enumerate().filter(|(_, row)| !row.is_empty()) {
            let ids = parking.add_row(row);
            parking.rows[edge].residents = ids;
            parking.unreached_rows.push(ids);
        }
        let key = |space: &Driveway| space.centre.to_array().map(f64::to_bits);
        let reached: FxHashSet<_> = driveways.iter().map(|it| key(&it.driveway)).collect();
        for row in car_park_rows {
            let unreached = row.spaces.iter().filter(|space| !reached.contains(&key(space)));
            let along_m = |space: &Driveway| space.centre.distance(row.spaces[0].centre) as f32;
            let as_parked = |space: &Driveway| {
                let way =
                    if FxBuildHasher.hash_one(key(space)).is_multiple_of(SPACES_PER_BACKED_IN) { -1.0 } else { 1.0 };
                Driveway { inward: space.inward * f64::from(way), grade: space.grade * way, ..*space }
            };
            let ids = parking.add_row(unreached.map(|space| space_in(&as_parked(space), along_m(space), 0.0)));
            parking.unreached_rows.push(ids);
        }
        parking
    }

    fn add_row(&mut self, spaces: impl IntoIterator<Item = ParkingSpace>) -> IdRange<ParkingSpaceId> {
        let first = self.spaces.len();
        spaces.into_iter().for_each(|space| _ = self.spaces.push(space));
        IdRange::new(first..self.spaces.len())
    }

    #[inline]
    fn reached_count(&self) -> usize {
        self.unreached_rows.first().map_or(self.spaces.len(), |row| row.indices().start)
    }

    /// Whether no space can be driven into.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.reached_count() == 0
    }

    /// Whether a space is at the kerb, in a row whose vehicles never move.
    pub(crate) fn is_for_residents(&self, id: ParkingSpaceId) -> bool {
        id.index() >= self.reached_count() && !self[id].is_driveway
    }

    #[inline]
    pub(crate) fn rows_of(&self, edge: EdgeId) -> ParkingRows {
        self.rows.get(edge.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn has_any(&self, edge: EdgeId) -> bool {
        self.rows_of(edge).both().iter().any(|row| !row.is_empty())
    }

    /// Every row, in the order of the spaces' ids.
    pub(crate) fn rows(&self) -> impl Iterator<Item = IdRange<ParkingSpaceId>> {
        self.rows
            .iter()
            .flat_map(|rows| rows.both())
            .chain(self.unreached_rows.iter().copied())
            .filter(|row| !row.is_empty())
    }
}

fn space_in(&Driveway { centre, inward, grade }: &Driveway, position_m: f32, left_m: f32) -> ParkingSpace {
    ParkingSpace { centre, heading: inward.as_vec2(), grade, position_m, left_m, has_way_out: true, is_driveway: true }
}

/// The longest run of spaces in the bay beside an edge that can all be used.
fn lay_row(network: &Network, space: &VehicleSpace, edge: EdgeId) -> Option<Vec<ParkingSpace>> {
    let id = network.edges[edge].link;
    let (link, lane) = (&network.links[id], &network.lanes[network.edges[edge].lanes.get(0)?]);
    let spaces_m = link
        .side(link.kerb_side_of(edge, network.drive_on))
        .parking_m
        .clone()
        .filter(|_| !link.is_stub && lane.access.allows(VehicleClass::Car))?;
    let spaces_m = if edge == link.forward {
        spaces_m
    } else {
        link.centre.length_m() - spaces_m.end..link.centre.length_m() - spaces_m.start
    };
    let left_m = network.drive_on.sign() * (f64::from(lane.width_m) / 2.0 + LANE_EDGE_TO_CENTRE_M);
    let lay_space = |rank: u32| {
        let driven_m = spaces_m.start + (f64::from(rank) + 0.5) * SPACE_LENGTH_M;
        let along_m = if edge == link.forward { driven_m } else { link.centre.length_m() - driven_m };
        let position_m = network.paths.locate(&lane.path, driven_m as f32, link.centre.point_at(along_m).truncate());
        let [behind, point, ahead] = [-1.0, 0.0, 1.0].map(|ahead_m| network.paths.at(&lane.path, position_m + ahead_m));
        let heading = point.direction.normalize_or(Vec2::X);
        let centre = shifted(point.position_3d(), heading.perp().as_dvec2(), left_m);
        let at = link.centre.distances_m().partition_point(|&distance_m| distance_m < along_m);
        let is_clear =
            |ahead_m| space.clearance_m(shifted(centre, heading.as_dvec2(), ahead_m), Some(id)) > BODY_RADIUS_M;
        let directions = BEND_SAMPLES_M.map(|ahead_m| network.paths.at(&lane.path, position_m + ahead_m).direction);
        let turn_rad = directions.array_windows().map(|[a, b]| a.distance(*b)).fold(0.0, f32::max);
        let swing_m = f64::from(SWING_PER_CURVATURE_M2 * turn_rad / (BEND_SAMPLES_M[1] - BEND_SAMPLES_M[0]));
        (link.lane_width_m[at] < lane.width_m + MAX_WIDENING_M
            && left_m.abs() > PASSING_DISTANCE_M + swing_m
            && is_clear(BODY_CIRCLES_M)
            && is_clear(-BODY_CIRCLES_M))
        .then_some(ParkingSpace {
            centre,
            heading,
            grade: (ahead.z - behind.z) / 2.0,
            position_m,
            left_m: left_m as f32,
            is_driveway: false,
            has_way_out: position_m + WAY_OUT_M < lane.stop_line_m,
        })
    };
    let laid: Vec<_> = (0..((spaces_m.end - spaces_m.start) / SPACE_LENGTH_M).round() as u32).map(lay_space).collect();
    let run = laid.split(Option::is_none).max_by_key(|run| run.len()).filter(|run| run.len() >= MIN_SPACES_IN_ROW)?;
    let mut row: Vec<ParkingSpace> = run.iter().flatten().copied().collect();
    row.last_mut()?.has_way_out = false;
    Some(row)
}
