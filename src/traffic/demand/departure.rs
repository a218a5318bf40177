//! Putting a new vehicle on the road, from the kerb or already moving, if there is a gap and a route for it.

use glam::Vec2;

use crate::roads::Network;
use crate::roads::network::{EdgeId, LaneId};
use crate::traffic::commit::junction::update_lane_plan;
use crate::traffic::decide::gaps::{LeaderTail, can_follow};
use crate::traffic::decide::kerb::{kerb_offset_m, kerb_shift_m};
use crate::traffic::decide::room::spare_room_m;
use crate::traffic::driver::Driver;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::lateral_shift::LateralShift;
use crate::traffic::motion::kinematics::Kinematics;
use crate::traffic::routing::destinations::TripOrigin;
use crate::traffic::routing::planner::{turns_from_edge, turns_from_lane};
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::state::occupant::{Occupant, OccupantId, queue_length_m};
use crate::traffic::state::routes::Destination;
use crate::traffic::state::vehicles::NewVehicle;
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleTypeId;

/// Nobody has to brake harder than this for a vehicle that starts its trip.
const JOINING_BRAKING_M_S2: f32 = 1.0;
/// A new trip leaves this much of its lane free, so that starting trips can never fill a circle of lanes.
const LANE_SPARE_M: f32 = 13.0;
/// Under IDM a lane carries the most vehicles at about this share of the desired speed.
const CAPACITY_SPEED_SHARE: f32 = 0.62;

/// A vehicle that is about to join a lane.
#[derive(Clone, Copy)]
pub(crate) struct Departure {
    pub type_id: VehicleTypeId,
    pub driver: Driver,
    pub lane: LaneId,
    pub position_m: f32,
    pub speed_m_s: f32,
    /// Whether the vehicle starts parked at the kerb, rather than on the lane's centre line.
    pub is_parked: bool,
}

/// The journey of a vehicle that is about to start.
pub(crate) struct Itinerary<'a> {
    /// The edges after the first, in reverse order.
    pub edges: &'a [EdgeId],
    pub destination: Destination,
    /// Whether the trip counts toward `traffic.vehicles`, rather than belonging to a flow.
    pub is_random: bool,
}

pub(crate) fn draw_driver(context: &mut RoutingContext, type_id: VehicleTypeId) -> Driver {
    let settings = &context.state.settings;
    Driver::typical(&context.state.vehicles.types()[type_id], settings.time_gap_s)
        .varied(settings.variety, context.random)
}

/// Tries to start a trip at an origin, to `destination` or else to a random one. Returns whether it started.
pub(crate) fn depart_from(
    context: &mut RoutingContext,
    origin: TripOrigin,
    type_id: VehicleTypeId,
    destination: Option<Destination>,
) -> bool {
    let (network, is_parked) = (context.network, origin.kerb_m.is_some());
    let lanes = network.edges[origin.edge].lanes;
    let Some(lane) = lanes.get(if is_parked { 0 } else { context.random.usize(..lanes.len()) }) else { return false };
    let entry_m = network.lanes[lane].clear_line_m + context.state.vehicles.types()[type_id].size().envelope().rear_m;
    let (driver, position_m) = (draw_driver(context, type_id), origin.kerb_m.unwrap_or(entry_m));
    let mut departure = Departure { type_id, driver, lane, position_m, speed_m_s: 0.0, is_parked };
    if !is_parked {
        departure.speed_m_s = joining_speed_m_s(network, context.state, &departure);
    }
    depart(context, departure, destination)
}

/// The highest speed that the road and the vehicle ahead allow a vehicle that joins already moving.
pub(crate) fn joining_speed_m_s(network: &Network, state: &TrafficState, departure: &Departure) -> f32 {
    const SPEEDS_TRIED: u8 = 4;
    let (Departure { driver, position_m, .. }, lane) = (*departure, &network.lanes[departure.lane]);
    let nose_m = position_m + state.vehicles.types()[departure.type_id].body.front_m();
    // The vehicle must be able to stop at its line with four fifths of its comfortable braking.
    let stoppable_m_s = (1.6 * driver.idm.braking_m_s2 * (lane.stop_line_m - nose_m - 1.0).max(0.0)).sqrt();
    let bend_speed_m_s = network.paths.at(&lane.path, position_m).safe_speed_m_s;
    let fastest_m_s = driver.desired_speed_m_s(lane.speed_limit_m_s).min(bend_speed_m_s).min(stoppable_m_s);
    let Some(leader) = state.occupancy.neighbours_at(departure.lane, position_m).0 else { return fastest_m_s };
    let leader = LeaderTail::of(state, &state.occupancy[leader]);
    // Joining below the speed of the highest flow would start a jam, unless there is one already.
    let slowest_m_s = (CAPACITY_SPEED_SHARE * fastest_m_s).min(leader.speed_m_s);
    (0..=SPEEDS_TRIED)
        .map(|step| fastest_m_s + (slowest_m_s - fastest_m_s) * f32::from(step) / f32::from(SPEEDS_TRIED))
        .find(|&speed_m_s| is_comfortable(&driver, (nose_m, speed_m_s), lane.speed_limit_m_s, leader))
        .unwrap_or(slowest_m_s)
}

/// Whether a driver would neither brake for a leader nor be nearer to it than its time gap.
fn is_comfortable(driver: &Driver, (nose_m, speed_m_s): (f32, f32), limit_m_s: f32, leader: LeaderTail) -> bool {
    let gap_m = leader.tail_m - nose_m;
    let acceleration_m_s2 = driver.free_acceleration_m_s2(speed_m_s, limit_m_s)
        - driver.idm.interaction_m_s2(speed_m_s, gap_m, leader.speed_m_s);
    acceleration_m_s2 > -0.05 && gap_m >= JAM_GAP_M + speed_m_s * driver.idm.time_gap_s
}

/// Whether a vehicle can join without troubling anyone, and if so, the follower that it would have.
fn find_gap(network: &Network, state: &TrafficState, departure: &Departure) -> Option<Option<OccupantId>> {
    let (Departure { driver, position_m, speed_m_s, .. }, occupancy) = (*departure, &state.occupancy);
    let (lane, vehicle_type) = (&network.lanes[departure.lane], &state.vehicles.types()[departure.type_id]);
    let (rear_m, front_m) = (vehicle_type.body.rear_overhang_m, vehicle_type.body.front_m());
    let is_open = occupancy.queue(departure.lane).obstacles == 0
        && !state.travel_times.is_closed(lane.edge)
        && lane.access.allows(vehicle_type.class);
    let needed_m = queue_length_m(rear_m, front_m) + LANE_SPARE_M.min(lane.capacity_m() / 3.0);
    if !is_open || spare_room_m(network, state, departure.lane, None) < needed_m {
        return None;
    }
    let (leader, follower) = occupancy.neighbours_at(departure.lane, position_m);
    let is_clear_ahead = leader.is_none_or(|leader| {
        is_comfortable(
            &driver,
            (position_m + front_m, speed_m_s),
            lane.speed_limit_m_s,
            LeaderTail::of(state, &occupancy[leader]),
        )
    });
    let own_tail = LeaderTail { tail_m: position_m - rear_m, speed_m_s, is_broken_down: false };
    let is_clear_behind = follower.map(|follower| &occupancy[follower]).is_none_or(|follower| {
        !follower.is_admitted_onward() && can_follow(network, state, follower, own_tail, JOINING_BRAKING_M_S2)
    });
    (is_clear_ahead && is_clear_behind).then_some(follower)
}

/// Starts a trip to `fixed` or else to a random destination, if there is a gap and a route. Returns whether it started.
pub(crate) fn depart(context: &mut RoutingContext, departure: Departure, fixed: Option<Destination>) -> bool {
    let RoutingContext { network, state, planner, random } = context;
    let Some(follower) = find_gap(network, state, &departure) else { return false };
    let (vehicle_type, lane) = (&state.vehicles.types()[departure.type_id], &network.lanes[departure.lane]);
    let (class, edge, times) = (vehicle_type.class, lane.edge, &state.travel_times);
    // A vehicle that is too near the junction to change lanes takes a route that its own lane leads onto.
    let room_to_change_m =
        kerb_shift_m(class.size()) + 2.0 * vehicle_type.min_lane_change_m + 6.0 * departure.speed_m_s;
    let starts = match lane.stop_line_m - departure.position_m < room_to_change_m {
        true => turns_from_lane(network, edge.into(), departure.lane, class),
        false => turns_from_edge(network, edge, class),
    };
    let soonest_stop_m = departure.position_m + 3.0 * kerb_shift_m(class.size());
    let wanted = fixed.or_else(|| planner.trip_ends().draw_destination(network, edge, class, random));
    let (destination, edges) = if let Some(wanted) = wanted
        && wanted.edge == edge
        && wanted.kerb_m.is_none_or(|kerb_m| kerb_m > soonest_stop_m)
    {
        (wanted, &[][..])
    } else if let Some(wanted) = wanted
        && let Some(edges) = planner.search(network, times, (&starts, wanted.edge), class)
    {
        (wanted, edges)
    } else if fixed.is_some() {
        return false;
    } else if starts.is_empty() {
        (Destination { edge, kerb_m: None }, &[][..])
    } else {
        let Some(walk) = planner.random_walk(network, times, &starts, class, random) else { return false };
        walk
    };
    spawn(network, state, departure, follower, Itinerary { edges, destination, is_random: fixed.is_none() });
    true
}

/// Adds a vehicle to every owner of state, just ahead of `follower` in its lane. It makes no check.
pub(crate) fn spawn(
    network: &Network,
    state: &mut TrafficState,
    departure: Departure,
    follower: Option<OccupantId>,
    Itinerary { edges, destination, is_random }: Itinerary,
) -> VehicleId {
    let Departure { type_id, driver, lane, position_m, speed_m_s, is_parked } = departure;
    let vehicle_type = &state.vehicles.types()[type_id];
    let left_m = if is_parked { kerb_offset_m(network, lane, vehicle_type) } else { 0.0 };
    let pull_out =
        LateralShift { start_m: position_m, length_m: kerb_shift_m(vehicle_type.size()), from_m: left_m, to_m: 0.0 };
    let new = NewVehicle { type_id, driver, is_random, pull_out: is_parked.then_some(pull_out) };
    let id = state.vehicles.add(new, state.clock.now());
    state.occupancy.add_vehicle(Occupant::body(id, state.vehicles.type_of(id), lane, position_m), follower);
    state.routes.add(network, id, (network.lanes[lane].edge, edges, destination), &state.travel_times);
    let point = network.paths.at(&network.lanes[lane].path, position_m);
    let heading = point.direction.normalize_or(Vec2::X);
    let axle = point.position + (heading.perp() * left_m).as_dvec2();
    state.motion.add(
        id,
        Kinematics { axle, heading, speed_m_s, bend_speed_m_s: point.safe_speed_m_s, ..Kinematics::default() },
    );
    update_lane_plan(network, state, id);
    id
}
