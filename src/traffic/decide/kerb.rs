//! Where a vehicle can pull out from the kerb, and where it pulls over or fades out at the end of its trip.

use crate::roads::EnvelopeSize;
use crate::roads::network::{EdgeId, Lane, LaneId};
use crate::roads::streetside::{DRIVEWAY_REACH_M, ParkingSpaceId};
use crate::roads::{Network, VehicleClass};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::LINE_MARGIN_M;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::lateral_shift::{LateralShift, MIN_LANE_CHANGE_S};
use crate::traffic::motion::schedule::DECISION_PERIOD_S;
use crate::traffic::state::occupant::{Occupant, OccupantId};
use crate::traffic::state::trip_ledger::TripSource;
use crate::traffic::state::vehicles::Activity;
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleType;

/// A light vehicle that stops at the kerb overhangs its lane's edge by this much. A heavy one keeps as far inside it,
/// since its nose swings out over the pavement as it pulls over.
const KERB_OVERHANG_M: f32 = 0.2;
/// Beside parking bays a vehicle stops all but on its lane's centre line, with a shift just large enough to signal.
const DOUBLE_PARKED_OFFSET_M: f32 = 0.02;
/// A vehicle moves between its lane and a parking space over this distance, and then rolls this far to straighten.
pub(crate) const PARKING_SHIFT_M: f32 = 15.0;
const STRAIGHTENING_M: f32 = 2.5;
/// A driver who has been sent on to this many streets for a space stops at the kerb.
const MAX_SPACE_SEARCHES: u8 = 12;
/// A fleet that is shrinking frees no spaces, so its drivers try only this many streets.
const MAX_SEARCHES_WHILE_SHRINKING: u8 = 2;

/// The most speed that a vehicle gains between two periodic decisions.
const MAX_SPEED_GAIN_M_S: f32 = 2.5;

/// A trip that ends without stopping does so at least this far short of a stop line, so it never enters the junction.
pub(crate) const EXIT_MARGIN_M: f32 = 4.0;

/// The distance from a vehicle's nose to where it leaves the road, if its trip ends on its foremost lane without
/// stopping.
#[inline]
pub(crate) fn to_exit_point_m(network: &Network, state: &TrafficState, id: VehicleId) -> Option<f32> {
    state.routes.lane_plan(id).ends_in_lane.then(|| {
        let foremost = state.occupancy.foremost(id);
        let last_m = network.lanes[foremost.lane].stop_line_m - EXIT_MARGIN_M;
        state.routes[id].destination.position_m().min(last_m) - foremost.nose_m()
    })
}

/// The distance along the lane over which a vehicle moves between the kerb and the lane's centre line.
pub(crate) fn kerb_shift_m(size: EnvelopeSize) -> f32 {
    match size {
        EnvelopeSize::Light => 9.0,
        EnvelopeSize::Heavy => 18.0,
    }
}

/// How far to the left of a lane's centre line a parked vehicle stands.
pub(crate) fn kerb_offset_m(network: &Network, lane: LaneId, vehicle_type: &VehicleType) -> f32 {
    let edge = network.lanes[lane].edge;
    let link = &network.links[network.edges[edge].link];
    let offset_m = match link.side(link.kerb_side_of(edge, network.drive_on)).parking_m {
        Some(_) => DOUBLE_PARKED_OFFSET_M,
        None => {
            let overhang_m =
                if vehicle_type.size() == EnvelopeSize::Light { KERB_OVERHANG_M } else { -KERB_OVERHANG_M };
            ((network.lanes[lane].width_m - vehicle_type.body.width_m) / 2.0 + overhang_m).max(DOUBLE_PARKED_OFFSET_M)
        }
    };
    network.drive_on.sign() as f32 * offset_m
}

/// The first and the last position of the rear axle at which a vehicle can be parked on a lane, if there is any.
pub(crate) fn parking_range_m(network: &Network, lane: LaneId, class: VehicleClass) -> Option<(f32, f32)> {
    let (lane, envelope) = (&network.lanes[lane], class.size().envelope());
    let margin_m = kerb_shift_m(class.size()) + 3.0;
    let first_m = (lane.clear_line_m + envelope.rear_m).max(lane.kerb_stop_range_m[0]) + margin_m;
    let last_m = (lane.stop_line_m - envelope.front_m).min(lane.kerb_stop_range_m[1]) - margin_m;
    (lane.access.allows(class) && first_m < last_m && fits_passing_place(lane, class)).then_some((first_m, last_m))
}

/// Whether a vehicle that starts or ends its trip on a lane could wait at its end without blocking a single track.
pub(crate) fn fits_passing_place(lane: &Lane, class: VehicleClass) -> bool {
    let envelope = class.size().envelope();
    !lane.is_single_track || lane.capacity_m() >= envelope.rear_m + envelope.front_m + JAM_GAP_M
}

/// Whether a vehicle's foremost lane leaves room to pull over, starting at a position or where its shift ends.
pub(crate) fn can_pull_over_from(network: &Network, state: &TrafficState, id: VehicleId, position_m: f32) -> bool {
    let (chain, foremost) = (state.occupancy.chain(id), state.occupancy.foremost(id));
    let shift = state.vehicles[id].shift.filter(|_| chain.current == chain.foremost);
    let from_m = shift.map_or(position_m, |shift| shift.end_m().max(position_m));
    parking_range_m(network, foremost.lane, foremost.class).is_some()
        && from_m + kerb_shift_m(foremost.size()) <= furthest_kerb_stop_m(network, foremost)
}

/// Whether a vehicle on the last edge of its route may have to slow for its parking spot before its next periodic
/// decision.
pub(super) fn nears_parking_spot(state: &TrafficState, id: VehicleId) -> bool {
    let (own, speed_m_s) = (state.occupancy.foremost(id), state.motion.speed_m_s(id) + MAX_SPEED_GAIN_M_S);
    let to_shift_m = state.routes[id].destination.position_m() - kerb_shift_m(own.size()) - own.position_m;
    state.vehicles[id].driver.is_within_horizon(speed_m_s, to_shift_m - speed_m_s * DECISION_PERIOD_S)
        || state.parking.spaces.has_any(state.routes[id].destination.edge)
}

/// Whether there are so many parking spaces that every random trip by car or van is to use them.
pub(crate) fn has_ample_parking(state: &TrafficState) -> bool {
    state.settings.vehicles.max(state.vehicles.random_count()) <= state.parking.spaces.fleet_served
}

/// Whether a vehicle's trip may end in any parking space, rather than only where its route does.
pub(crate) fn searches_for_space(state: &TrafficState, id: VehicleId) -> bool {
    let (route, is_shrinking) = (&state.routes[id], state.vehicles.random_count() > state.settings.vehicles);
    has_ample_parking(state)
        && route.extensions < if is_shrinking { MAX_SEARCHES_WHILE_SHRINKING } else { MAX_SPACE_SEARCHES }
        && state.vehicles.trip(id).as_asked.source == TripSource::Random
        && !(route.is_chosen_by_user || route.is_diverted)
}

/// The parking space that a vehicle can still drive into, on the edge of its foremost lane.
pub(crate) fn reachable_space(state: &TrafficState, id: VehicleId, edge: EdgeId) -> Option<ParkingSpaceId> {
    let (own, driver) = (state.occupancy.foremost(id), &state.vehicles[id].driver);
    let [now_m, in_shift_m] = [state.motion.speed_m_s(id), PARKING_SHIFT_M / MIN_LANE_CHANGE_S]
        .map(|speed_m_s| driver.stopping_distance_m(speed_m_s));
    let soonest_shift_m = (own.position_m + (now_m - in_shift_m).max(0.0)).max(own.rear_m);
    let to_centre_m = state.vehicles.type_of(id).body.axle_to_centre_m();
    state.parking.space_to_enter(
        edge,
        soonest_shift_m + PARKING_SHIFT_M + STRAIGHTENING_M + to_centre_m,
        state.vehicles.type_of(id).kind,
    )
}

/// Whether a car at a position on a lane has the room to turn into a driveway or to back out of one. Only one vehicle
/// in a street does so at a time, so that people who stop for one are never in the way of another.
pub(crate) fn has_room_for_driveway(
    network: &Network,
    state: &TrafficState,
    (lane, position_m): (LaneId, f32),
    leader: Option<OccupantId>,
) -> bool {
    let link_of = |lane: LaneId| network.edges[network.lanes[lane].edge].link;
    leader.is_none_or(|leader| state.occupancy[leader].tail_m() > position_m + DRIVEWAY_REACH_M + LINE_MARGIN_M)
        && state.manoeuvres.kinds().all(|(other, _)| link_of(state.occupancy.current(other).lane) != link_of(lane))
}

/// Where to stop in a parking space and the shift that gets there, once it is time to slow for it.
fn choose_space(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    space: ParkingSpaceId,
) -> Option<(f32, LateralShift)> {
    let (vehicle, own, space) = (&state.vehicles[id], state.occupancy.current(id), &state.parking.spaces[space]);
    let stop_at_m =
        space.position_m - if space.is_driveway { 0.0 } else { state.vehicles.type_of(id).body.axle_to_centre_m() };
    let start_m = stop_at_m - STRAIGHTENING_M - PARKING_SHIFT_M;
    // Only one vehicle in a lane parks at a time, so the spaces that it needs stay free.
    let is_parking = |(_, other): (_, &Occupant)| {
        matches!(state.vehicles[other.vehicle].activity, Activity::PullingOver { .. } | Activity::Manoeuvring)
    };
    let is_due = state.occupancy.chain(id).current == state.occupancy.chain(id).foremost
        && own.position_m >= 0.0
        && vehicle.shift.is_none()
        && network.lanes[own.lane].index == 0
        && vehicle.driver.is_within_horizon(state.motion.speed_m_s(id), start_m - own.position_m)
        && !state.occupancy.front_to_back(own.lane).any(is_parking);
    is_due.then_some((stop_at_m, LateralShift { start_m, length_m: PARKING_SHIFT_M, from_m: 0.0, to_m: space.left_m }))
}

/// For a vehicle on the last edge of its route: where to stop and the shift that gets there, once it is time to slow
/// for it.
pub(crate) fn choose_parking_spot(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
) -> Option<(f32, LateralShift)> {
    let (vehicle, chain, own) = (&state.vehicles[id], state.occupancy.chain(id), state.occupancy.foremost(id));
    let wanted_m = state.routes[id].destination.kerb_m()?;
    let (lane, speed_m_s) = (&network.lanes[own.lane], state.motion.speed_m_s(id));
    if own.size() == EnvelopeSize::Light && state.parking.spaces.has_any(lane.edge) {
        let space = reachable_space(state, id, lane.edge);
        // A driver who finds no space is sent on to another street, unless this one was chosen for it.
        if space.is_some() && !state.routes[id].is_chosen_by_user || searches_for_space(state, id) {
            return choose_space(network, state, id, space?);
        }
    }
    let (length_m, last_m) = (kerb_shift_m(own.size()), furthest_kerb_stop_m(network, own));
    let soonest_m = own.position_m + vehicle.driver.stopping_distance_m(speed_m_s).max(length_m);
    // A shift must not start in the junction's mouth, where the body would leave its swept envelope.
    let first_m = (lane.clear_line_m + own.rear_m).max(lane.kerb_stop_range_m[0]) + length_m;
    let stop_at_m = wanted_m.max(soonest_m).max(first_m).min(last_m);
    let is_in_lane = chain.current == chain.foremost && own.position_m >= 0.0 && vehicle.shift.is_none();
    let is_near = vehicle.driver.is_within_horizon(speed_m_s, stop_at_m - own.position_m - length_m);
    (is_in_lane && is_near && own.is_in_outermost_lane(network) && own.position_m + length_m <= last_m).then(|| {
        // A vehicle with no room to pull out again stops in its lane.
        let has_way_out = lane.stop_line_m - stop_at_m - own.front_m > length_m / 2.0 + LINE_MARGIN_M;
        let to_m = if lane.index == 0 && has_way_out {
            kerb_offset_m(network, own.lane, state.vehicles.type_of(id))
        } else {
            0.0
        };
        (stop_at_m, LateralShift { start_m: stop_at_m - length_m, length_m, from_m: 0.0, to_m })
    })
}

/// The position at which a vehicle that has missed the kerb can end its trip in its lane, clear of both junctions.
pub(crate) fn stop_in_lane_m(network: &Network, state: &TrafficState, id: VehicleId) -> Option<f32> {
    let own = state.occupancy.current(id);
    let last_m = network.lanes[own.lane].stop_line_m - LINE_MARGIN_M - own.front_m;
    let soonest_m = own.position_m + state.vehicles[id].driver.stopping_distance_m(state.motion.speed_m_s(id));
    (state.occupancy.is_between_junctions(id) && state.vehicles[id].shift.is_none()).then_some(soonest_m.min(last_m))
}

/// The last position on an occupant's lane at which its vehicle can stop at the kerb.
fn furthest_kerb_stop_m(network: &Network, occupant: &Occupant) -> f32 {
    let lane = &network.lanes[occupant.lane];
    (lane.stop_line_m - LINE_MARGIN_M - occupant.front_m).min(lane.kerb_stop_range_m[1])
}
