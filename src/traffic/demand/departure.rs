//! Putting a new vehicle on the road, from the kerb or already moving, if there is a gap and a route for it.

use fastrand::Rng;
use glam::{DVec2, Vec2};

use super::flow_ends::FlowJourney;
use crate::roads::network::{EdgeId, LaneId};
use crate::roads::{Network, VehicleClass};
use crate::traffic::commit::junction::update_lane_plan;
use crate::traffic::commit::lane_change::shift_to_centre_line;
use crate::traffic::decide::gaps::{LeaderTail, can_follow};
use crate::traffic::decide::kerb::{fits_passing_place, kerb_offset_m, kerb_shift_m, parking_range_m};
use crate::traffic::decide::lane_change_gap::STARVED_S;
use crate::traffic::decide::lane_plan::has_room_for_route;
use crate::traffic::decide::lane_suitability::is_barred_fast_lane;
use crate::traffic::decide::room::room_at_m;
use crate::traffic::decide::single_track::oncoming_vehicle;
use crate::traffic::driver::Driver;
use crate::traffic::ids::{Appearance, VehicleId};
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::lateral_shift::LateralShift;
use crate::traffic::motion::kinematics::Kinematics;
use crate::traffic::routing::planner::{RoutePlanner, SearchStarts, turns_from_edge, turns_from_lane};
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::state::occupant::{Occupant, OccupantId};
use crate::traffic::state::routes::Destination;
use crate::traffic::state::trip_ledger::{AskedTrip, TripSource};
use crate::traffic::state::vehicles::NewVehicle;
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::{VehicleType, VehicleTypeId};

/// Nobody has to brake harder than this for a vehicle that starts its trip.
const JOINING_BRAKING_M_S2: f32 = 1.0;
/// A new trip leaves this much of its lane free, so that starting trips can never fill a circle of lanes. A lane by
/// which traffic enters the map is part of no circle.
const LANE_SPARE_M: f32 = 13.0;
/// A lane is congested once the vehicles in it would fill this share of it if they all stood.
const CONGESTED_SHARE: f32 = 0.5;
/// Under IDM a lane carries the most vehicles at about this share of the desired speed.
const CAPACITY_SPEED_SHARE: f32 = 0.62;

/// A vehicle that enters this near a turn or a breakdown does so in the lane that it needs there.
const LANE_CHOICE_M: f32 = 400.0;
/// No vehicle enters this near a breakdown or a manoeuvre in its lane.
const OBSTACLE_CLEARANCE_M: f32 = 40.0;
/// No vehicle enters this near the user's car, which may be beside the lane.
const USER_CLEARANCE_M: f32 = 5.0;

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
}

pub(crate) fn draw_driver(context: &mut RoutingContext, type_id: VehicleTypeId) -> Driver {
    let settings = &context.state.settings;
    let vehicle_type = &context.state.vehicles.types()[type_id];
    Driver::typical(vehicle_type, settings.time_gap_s).varied(vehicle_type, settings.variety, context.random)
}

/// Tries to start a trip already moving, at a position on an edge or as soon after it as the junction behind allows.
/// The trip makes a flow's journey, or else goes to a random destination.
pub(crate) fn enter_moving(
    context: &mut RoutingContext,
    trip: AskedTrip,
    (edge, wanted_m): (EdgeId, f32),
    journey: Option<FlowJourney>,
) -> Option<VehicleId> {
    let (network, type_id, driver) = (context.network, trip.type_id, draw_driver(context, trip.type_id));
    let (state, lanes) = (&*context.state, network.edges[edge].lanes);
    let vehicle_type = &state.vehicles.types()[type_id];
    let (class, envelope) = (vehicle_type.class, vehicle_type.size().envelope());
    let position_on = |lane: LaneId| wanted_m.max(network.lanes[lane].clear_line_m + envelope.rear_m);
    let fits = |&lane: &LaneId| {
        network.lanes[lane].access.allows(class)
            && position_on(lane) + envelope.front_m < network.lanes[lane].stop_line_m
    };
    // A lane is a poor choice if the vehicle would soon have to leave it.
    let drawbacks = |lane: LaneId| {
        let position_m = position_on(lane);
        let misses_turn = journey.and_then(|journey| journey.second_edge).is_some_and(|next| {
            let mut connectors = network.lanes[lane].connectors.iter().map(|id| &network.connectors[id]);
            network.lanes[lane].stop_line_m - position_m < LANE_CHOICE_M
                && !connectors.any(|via| network.lanes[via.to].edge == next && via.access.allows(class))
        });
        let breakdown = state.occupancy.breakdown_ahead(lane, position_m);
        let is_blocked = breakdown.is_some_and(|(_, breakdown)| breakdown.tail_m() - position_m < LANE_CHOICE_M);
        (misses_turn, is_blocked, is_barred_fast_lane(&network.lanes[lane], class))
    };
    let fewest_drawbacks = lanes.iter().filter(fits).map(drawbacks).min()?;
    let departure_on = |lane: LaneId| {
        let mut departure =
            Departure { type_id, driver, lane, position_m: position_on(lane), speed_m_s: 0.0, is_parked: false };
        departure.speed_m_s = joining_speed_m_s(network, state, &departure);
        find_gap(network, state, &departure).map(|_| departure)
    };
    // Of the lanes that allow the highest speed, the one nearest the kerb is taken.
    let departures =
        lanes.iter().rev().filter(fits).filter(|&lane| drawbacks(lane) == fewest_drawbacks).filter_map(departure_on);
    let departure = departures.max_by(|a, b| a.speed_m_s.total_cmp(&b.speed_m_s))?;
    depart(context, Some(trip), departure, journey)
}

/// Draws a driver, a lane and a position on an edge, with a share of the speed that the place allows.
pub(super) fn draw_moving_departure(
    context: &mut RoutingContext,
    (type_id, edge): (VehicleTypeId, EdgeId),
    speed_share: f32,
) -> Option<Departure> {
    let (network, class) = (context.network, context.state.vehicles.types()[type_id].class);
    let lane = context.random.choice(network.edges[edge].lanes.iter());
    let lane = lane.filter(|&lane| !is_barred_fast_lane(&network.lanes[lane], class))?;
    let ((first_m, last_m), shift_m) = (parking_range_m(network, lane, class)?, kerb_shift_m(class.size()));
    let position_m = first_m - shift_m + context.random.f32() * (last_m - first_m + 2.0 * shift_m);
    let driver = draw_driver(context, type_id);
    let departure = Departure { type_id, driver, lane, position_m, speed_m_s: 0.0, is_parked: false };
    Some(Departure { speed_m_s: speed_share * joining_speed_m_s(network, context.state, &departure), ..departure })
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
    let free_road_m_s2 = driver.free_acceleration_m_s2(speed_m_s, limit_m_s);
    let acceleration_m_s2 = driver.idm.following_m_s2(free_road_m_s2, speed_m_s, gap_m, leader.speed_m_s);
    acceleration_m_s2 > -0.05 && gap_m >= JAM_GAP_M + speed_m_s * driver.idm.time_gap_s
}

/// Whether a vehicle can join without troubling anyone, and if so, the follower that it would have.
pub(super) fn find_gap(network: &Network, state: &TrafficState, departure: &Departure) -> Option<Option<OccupantId>> {
    let (Departure { driver, position_m, speed_m_s, .. }, occupancy) = (*departure, &state.occupancy);
    let (lane, vehicle_type) = (&network.lanes[departure.lane], &state.vehicles.types()[departure.type_id]);
    let (rear_m, front_m) = (vehicle_type.body.rear_overhang_m, vehicle_type.body.front_m());
    let is_near_obstacle = |(_, other): (_, &Occupant)| {
        other.is_obstacle()
            && (other.tail_m() - OBSTACLE_CLEARANCE_M..other.nose_m() + OBSTACLE_CLEARANCE_M).contains(&position_m)
    };
    let is_open = (occupancy.queue(departure.lane).obstacles == 0
        || !occupancy.front_to_back(departure.lane).any(is_near_obstacle))
        && !state.travel_times.is_closed(lane.edge)
        && lane.access.allows(vehicle_type.class)
        && fits_passing_place(lane, vehicle_type.class)
        && oncoming_vehicle(network, state, departure.lane, None).is_none()
        && state.user.leaves_gap(departure.lane, [position_m - rear_m, position_m + front_m], speed_m_s)
        && !state.user.is_within(|| network.paths.at(&lane.path, position_m).position, front_m + USER_CLEARANCE_M);
    let length_m = vehicle_type.body.length_m + driver.jam_gap_m;
    let needed_m =
        (length_m + if network.edges[lane.edge].is_entry { 0.0 } else { LANE_SPARE_M }).min(lane.capacity_m());
    if !is_open || room_at_m(network, state, (departure.lane, position_m), None) < needed_m {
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
    let own_tail = LeaderTail { tail_m: position_m - rear_m, speed_m_s };
    let is_clear_behind = follower.map(|follower| &occupancy[follower]).is_none_or(|follower| {
        // Newcomers could otherwise take the room that a long vehicle needs to steer out, each time that it opens.
        !follower.is_admitted_onward()
            && state.standing_s(follower.vehicle) < STARVED_S
            && can_follow(network, state, follower, own_tail, JOINING_BRAKING_M_S2)
    });
    // A vehicle that is passing a breakdown counts on the room ahead of it to get back into its lane.
    let mut followers = std::iter::successors(follower, |&id| occupancy[id].behind);
    let cuts_off_a_pass = state.manoeuvres.is_any_under_way()
        && followers.any(|id| state.manoeuvres.get(occupancy[id].vehicle).is_some());
    (is_clear_ahead && is_clear_behind && !cuts_off_a_pass).then_some(follower)
}

/// Whether a lane is so full that a random trip waits rather than join it. Without this limit, a scene that asks for
/// more vehicles than its roads carry would pack them until nothing moved.
pub(super) fn is_congested(network: &Network, state: &TrafficState, lane: LaneId) -> bool {
    state.occupancy.queue(lane).booked_m > CONGESTED_SHARE * network.lanes[lane].capacity_m()
}

/// The turns that a new trip's route may start with. A vehicle that is too near the junction to change lanes takes one
/// that its own lane leads onto.
pub(super) fn first_turns(network: &Network, vehicle_type: &VehicleType, departure: &Departure) -> SearchStarts {
    let (lane, class) = (&network.lanes[departure.lane], vehicle_type.class);
    let room_to_change_m = kerb_shift_m(class.size())
        + f32::from(lane.lanes_in_edge) * 2.0 * vehicle_type.min_lane_change_m
        + 6.0 * departure.speed_m_s;
    match lane.stop_line_m - departure.position_m < room_to_change_m {
        true => turns_from_lane(network, lane.edge.into(), departure.lane, class),
        false => turns_from_edge(network, lane.edge, class),
    }
}

/// Starts a trip on a flow's journey or else to a random destination, if there is a gap and a route. `waiting` is the
/// trip from a backlog. Without one, a random trip is asked for at the moment that it starts.
pub(crate) fn depart(
    context: &mut RoutingContext,
    waiting: Option<AskedTrip>,
    departure: Departure,
    journey: Option<FlowJourney>,
) -> Option<VehicleId> {
    let RoutingContext { network, state, planner, random } = context;
    if journey.is_none() && is_congested(network, state, departure.lane) {
        return None;
    }
    let follower = find_gap(network, state, &departure)?;
    let (vehicle_type, edge) = (&state.vehicles.types()[departure.type_id], network.lanes[departure.lane].edge);
    let itinerary = match journey {
        Some(FlowJourney { destination, second_edge: None, .. }) => Itinerary { edges: &[], destination },
        Some(FlowJourney { destination, .. }) => {
            let ends = (&first_turns(network, vehicle_type, &departure), destination.edge);
            Itinerary { edges: planner.search(network, &state.travel_times, ends, vehicle_type.class)?, destination }
        }
        None => {
            let wanted = planner.trip_ends().draw_destination(network, edge, vehicle_type.class, random);
            random_itinerary((network, state), (planner, random), &departure, wanted)?
        }
    };
    let trip = waiting.unwrap_or_else(|| state.ledger.ask(departure.type_id, TripSource::Random, state.clock.now()));
    Some(spawn(network, state, (trip, departure), follower, itinerary))
}

/// The way to `wanted`, or else to wherever the roads lead. `None` if the vehicle would be bound to miss a turn.
pub(crate) fn random_itinerary<'a>(
    (network, state): (&Network, &TrafficState),
    (planner, random): (&'a mut RoutePlanner, &mut Rng),
    departure: &Departure,
    wanted: Option<Destination>,
) -> Option<Itinerary<'a>> {
    let (vehicle_type, lane) = (&state.vehicles.types()[departure.type_id], &network.lanes[departure.lane]);
    let (class, times, starts) =
        (vehicle_type.class, &state.travel_times, first_turns(network, vehicle_type, departure));
    let (destination, edges) = if let Some(wanted) = wanted.filter(|&it| is_just_ahead(network, class, departure, it)) {
        (wanted, &[][..])
    } else if let Some(wanted) = wanted
        && planner.search_roughly(network, times, (&starts, wanted.edge), class).is_some()
    {
        (wanted, planner.last_route())
    } else if starts.is_empty() {
        (Destination::off_end_of(lane.edge), &[][..])
    } else {
        planner.random_walk(network, times, &starts, class, random)?
    };
    has_room_for(network, state, departure, edges).then_some(Itinerary { edges, destination })
}

/// Whether a destination is further along the edge on which a trip starts. In an endless world none counts as that,
/// since so short a trip could end in sight before it was extended.
pub(super) fn is_just_ahead(network: &Network, class: VehicleClass, departure: &Departure, to: Destination) -> bool {
    to.edge == network.lanes[departure.lane].edge
        && to.position_m() > departure.position_m + 3.0 * kerb_shift_m(class.size())
        && network.regions.is_empty()
}

/// Whether a vehicle has room for the lane changes that its route needs. The `edges` are in reverse order.
pub(super) fn has_room_for(network: &Network, state: &TrafficState, departure: &Departure, edges: &[EdgeId]) -> bool {
    let (vehicle_type, lane) = (&state.vehicles.types()[departure.type_id], &network.lanes[departure.lane]);
    let room_m = lane.stop_line_m - departure.position_m - departure.driver.stopping_distance_m(departure.speed_m_s);
    has_room_for_route(network, state, vehicle_type, (departure.lane, room_m), edges)
}

/// Adds a vehicle to every owner of state, just ahead of `follower` in its lane. It makes no check.
pub(crate) fn spawn(
    network: &Network,
    state: &mut TrafficState,
    (trip, departure): (AskedTrip, Departure),
    follower: Option<OccupantId>,
    Itinerary { edges, destination }: Itinerary,
) -> VehicleId {
    let Departure { type_id, driver, lane, position_m, speed_m_s, is_parked } = departure;
    let vehicle_type = &state.vehicles.types()[type_id];
    let left_m = if is_parked { kerb_offset_m(network, lane, vehicle_type) } else { 0.0 };
    let pull_out =
        LateralShift { start_m: position_m, length_m: kerb_shift_m(vehicle_type.size()), from_m: left_m, to_m: 0.0 };
    let new = NewVehicle { trip, driver, pull_out: is_parked.then_some(pull_out) };
    let id = state.vehicles.add(new, state.clock.now());
    state.ledger.start(trip, state.clock.now());
    state.standstills.add(id);
    state.occupancy.add_vehicle(Occupant::body(id, &state.vehicles, lane, position_m), follower);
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

/// Gives a vehicle that has just been spawned the look, the rear axle and the heading of one that stood there, and has
/// it move into its lane over `shift_m`.
pub(crate) fn take_over_body(
    network: &Network,
    state: &mut TrafficState,
    id: VehicleId,
    (appearance, axle, heading): (Appearance, DVec2, Vec2),
    shift_m: f32,
) {
    let own = state.occupancy.current(id);
    let shift = shift_to_centre_line(network, (own.lane, own.position_m), axle, shift_m);
    state.motion.add(id, Kinematics { axle, heading, ..state.motion.kinematics(id) });
    state.vehicles.start_from_rest(id, appearance, shift);
}
