//! Finds the place on a lane from which a car turns into each of the scenery's driveways.

use rayon::prelude::*;

use super::cross_section::{KERB_HEIGHT_M, PAVEMENT_WIDTH_M, has_walkway, is_street, lamp_places, lane_edge_at};
use crate::geom::{Driveway, Support};
use crate::roads::network::{EdgeId, LaneId};
use crate::roads::{Network, VehicleClass};

/// A car starts to turn this far short of a driveway, which is a little more than its tightest radius.
const TURN_M: f32 = 4.3;
/// As a car turns in, its nose reaches this far along the lane from where its rear axle started.
pub(crate) const DRIVEWAY_REACH_M: f32 = TURN_M + 2.7;
/// The middle of a kerbside space, a lamp or a bus stop is in the way within these distances along the lane of a
/// driveway.
const CLEAR_OF_SPACES_M: std::ops::Range<f32> = -6.0..5.8;
const CLEAR_OF_LAMP_M: f64 = 2.8;
const CLEAR_OF_STOP_M: f64 = 16.0;
/// A driveway is this far from the junctions, so that a car can line up for it and nobody who waits to cross is near.
const TO_JUNCTIONS_M: [f32; 2] = [22.0, 14.0];
const MAX_DISTANCE_M: f64 = 20.0;
const HALF_CAR_M: f64 = 2.2;
/// A driveway is within 8° of square to its street, and within this height of the pavement.
const MAX_SKEW_SINE: f64 = 0.14;
const MAX_RISE_M: f64 = 0.5;
/// The offset toward the kerb that is just large enough to signal.
const SIGNALLING_OFFSET_M: f32 = 0.02;

pub(super) struct DrivewayAccess {
    pub driveway: Driveway,
    pub edge: EdgeId,
    /// The position along the kerb lane of the rear axle as the turn starts, and its offset to the left.
    pub position_m: f32,
    pub left_m: f32,
}

impl DrivewayAccess {
    /// Whether a vehicle that was parked at a position along the lane would be in the way.
    pub(super) fn is_blocked_from(&self, position_m: f32) -> bool {
        CLEAR_OF_SPACES_M.contains(&(position_m - self.position_m - TURN_M))
    }
}

/// The driveways that can be driven into, in the order of their edges and then in driving order.
pub(super) fn reach_driveways(
    network: &Network,
    driveways: &[Driveway],
    line_stops: &[(LaneId, f32)],
) -> Vec<DrivewayAccess> {
    let mut reached: Vec<DrivewayAccess> = driveways.par_iter().filter_map(|&it| reach(network, it)).collect();
    // People who wait for a bus would keep a car standing in the lane.
    reached.retain(|it| {
        line_stops.iter().all(|&(lane, nose_m)| {
            network.lanes[lane].edge != it.edge || f64::from((nose_m - it.position_m - TURN_M).abs()) > CLEAR_OF_STOP_M
        })
    });
    reached.sort_by_key(|it| (it.edge, it.position_m.to_bits()));
    reached
}

fn reach(network: &Network, driveway: Driveway) -> Option<DrivewayAccess> {
    let place = driveway.centre.truncate();
    let position = network.link_position_within(place, MAX_DISTANCE_M)?;
    let (link, (id, abreast_m)) = (&network.links[position.link], network.nearest_lane(position, place)?);
    let (lane, along_m) = (&network.lanes[id], position.along_m);
    let side = link.kerb_side_of(lane.edge, network.drive_on);
    let (edge, direction) =
        (lane_edge_at(link, along_m, side), network.paths.at(&lane.path, abreast_m - TURN_M).direction);
    let is_behind_pavement =
        (place - edge.position.truncate()).dot(edge.outward) > edge.extra_width_m + PAVEMENT_WIDTH_M + HALF_CAR_M;
    let is_lined_up = driveway.inward.dot(edge.outward) > 0.0
        && driveway.inward.dot(direction.as_dvec2()).abs() < MAX_SKEW_SINE
        && (driveway.centre.z - edge.position.z - KERB_HEIGHT_M).abs() < MAX_RISE_M;
    // A skew driveway's axis meets the lane a little to one side.
    let skew_m = (position.distance_m * driveway.inward.dot(direction.as_dvec2())) as f32;
    let axis_m = network.paths.locate(
        &lane.path,
        abreast_m - skew_m,
        place - driveway.inward * place.distance(network.paths.at(&lane.path, abreast_m).position),
    );
    let mut lamps = lamp_places(link).filter(|it| it.1 == side).map(|(at, _)| link.centre.distances_m()[at]);
    let is_clear = (lane.clear_line_m + TO_JUNCTIONS_M[0]..lane.stop_line_m - TO_JUNCTIONS_M[1]).contains(&axis_m)
        && (lane.kerb_stop_range_m[0] + TO_JUNCTIONS_M[0] / 2.0..lane.kerb_stop_range_m[1] - DRIVEWAY_REACH_M)
            .contains(&axis_m)
        && lamps.all(|lamp_m| (lamp_m - along_m).abs() > CLEAR_OF_LAMP_M + f64::from(skew_m.abs()))
        && link.side(side).bus_stop_m.is_none_or(|stop_m| (stop_m - along_m).abs() > CLEAR_OF_STOP_M);
    let is_open = lane.index == 0
        && lane.access.allows(VehicleClass::Car)
        && is_street(link)
        && has_walkway(network, link, side)
        && !(link.is_stub || link.roundabout || lane.is_single_track)
        && link.support[link.point_index_at(along_m)] == Support::Ground;
    let left_m = network.drive_on.sign() as f32 * SIGNALLING_OFFSET_M;
    (is_behind_pavement && is_lined_up && is_clear && is_open).then_some(DrivewayAccess {
        driveway,
        edge: lane.edge,
        position_m: axis_m - TURN_M,
        left_m,
    })
}
