//! Puts the user's car into a lane: at rest for the user, or as an AI vehicle on a new trip.

use glam::{DVec2, Vec2};

use super::chassis::{BODY, Chassis};
use super::road_position::{PathFit, RoadPath};
use crate::roads::network::LaneId;
use crate::roads::{Network, VehicleClass};
use crate::traffic::commit::trip_end::end_trip;
use crate::traffic::decide::gaps::{LeaderTail, can_follow};
use crate::traffic::decide::kerb::fits_passing_place;
use crate::traffic::decide::single_track::oncoming_vehicle;
use crate::traffic::demand::departure::{Departure, draw_driver, random_itinerary, spawn, take_over_body};
use crate::traffic::driver::Driver;
use crate::traffic::ids::{Appearance, TripId};
use crate::traffic::model::braking::{FIRM_BRAKING_M_S2, LINE_MARGIN_M};
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::query::view::{BodyPose, vehicle_view};
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::state::occupant::{Occupant, OccupantId};
use crate::traffic::state::trip_ledger::{TripOutcome, TripSource};
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleKind;

/// Each search for a free place reaches this much further than the nearest road, and may make a follower brake this
/// hard by IDM, which overstates what a stop needs. It tries this many places each way along a lane.
const SEARCHES: [(f32, f32); 3] = [(80.0, FIRM_BRAKING_M_S2), (320.0, 6.0), (1600.0, 6.0)];
const PLACES_EACH_WAY: i32 = 40;
/// A lane that points against the car counts as this much further away.
const TURNING_ROUND_M: f64 = 30.0;
/// The car keeps this far from a manoeuvre or a breakdown.
const OBSTACLE_CLEARANCE_M: f32 = 15.0;
/// An AI driver takes over a car that is this near to its lane's centre line and direction, and steers out the rest
/// over a distance that has this much for each metre off and each radian, and this time at its speed.
const MAX_OFFSET_M: f32 = 0.5;
const MAX_ANGLE_RAD: f32 = 0.06;
const SHIFT_PER_OFFSET: f32 = 20.0;
const SHIFT_M_PER_RAD: f32 = 100.0;
const SHIFT_S: f32 = 2.0;
const DESTINATION_DRAWS: usize = 5;

/// Whether a car may be in a lane, and can drive on from it.
pub(super) fn is_drivable(network: &Network, state: &TrafficState, id: LaneId) -> bool {
    let lane = &network.lanes[id];
    lane.access.allows(VehicleClass::Car) && !network.is_stub(lane.edge) && !state.travel_times.is_closed(lane.edge)
}

/// Ends the trips of the vehicles that overlap a car which has been placed with no regard to them.
pub(super) fn retire_vehicles_under(network: &Network, state: &mut TrafficState, chassis: &Chassis) {
    let overlapping = state.vehicles.on_road().filter(|&id| {
        let view = vehicle_view(network, state, id);
        (view.pose.centre.z - chassis.centre.z).abs() < BODY.height_m.into()
            && view.footprint().overlaps(&chassis.footprint())
    });
    for id in Vec::from_iter(overlapping) {
        end_trip(network, state, id, TripOutcome::Retired);
    }
}

/// The pose of a car at rest in the free place that is nearest to `place`, and best suits a heading, or else
/// that of the nearest lane.
pub(super) fn nearest_free_pose(
    network: &Network,
    state: &TrafficState,
    place: DVec2,
    heading: Option<Vec2>,
) -> Option<BodyPose> {
    let nearest = network.nearest_position_open_to(VehicleClass::Car, place)?;
    let of_nearest_lane =
        || network.nearest_lane(nearest, place).map(|(lane, at_m)| pose_in_lane(network, lane, at_m).heading);
    let (heading, nearest_m) = (heading.or_else(of_nearest_lane)?, nearest.distance_m);
    SEARCHES.into_iter().find_map(|(spare_m, braking_m_s2)| {
        let mut places = Vec::new();
        let spots = network.link_positions_within(place, nearest_m + f64::from(spare_m));
        for (edge, share) in spots.into_iter().flat_map(|spot| network.edges_at(spot)) {
            for lane in network.edges[edge].lanes.iter().filter(|&lane| is_drivable(network, state, lane)) {
                let path = &network.lanes[lane].path;
                let abreast_m =
                    network.paths.locate(path, share as f32 * path.length_m, place) - BODY.axle_to_centre_m();
                let abreast_m = abreast_m.clamp(0.0, path.length_m);
                for step in -PLACES_EACH_WAY..=PLACES_EACH_WAY {
                    let position_m = abreast_m + spare_m * step as f32 / PLACES_EACH_WAY as f32;
                    let pose = pose_in_lane(network, lane, position_m);
                    let turning_m = TURNING_ROUND_M * f64::from(1.0 - pose.heading.dot(heading)) / 2.0;
                    places.push((pose.centre.truncate().distance(place) + turning_m, lane, position_m));
                }
            }
        }
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        let driver = Driver::typical(VehicleKind::Car.built_in_type(), state.settings.time_gap_s);
        let is_free = |&(_, lane, position_m): &(f64, LaneId, f32)| {
            find_gap(network, state, &departure(driver, lane, position_m, 0.0), braking_m_s2).is_some()
        };
        places.into_iter().find(is_free).map(|(_, lane, position_m)| pose_in_lane(network, lane, position_m))
    })
}

fn pose_in_lane(network: &Network, lane: LaneId, position_m: f32) -> BodyPose {
    let [rear, front] =
        [0.0, BODY.wheelbase_m].map(|ahead_m| network.paths.at(&network.lanes[lane].path, position_m + ahead_m));
    let (heading, grade) = (rear.direction.normalize_or(Vec2::X), (front.z - rear.z) / BODY.wheelbase_m);
    BodyPose {
        centre: rear.position_3d() + (heading.extend(grade) * BODY.axle_to_centre_m()).as_dvec3(),
        heading,
        grade,
    }
}

fn departure(driver: Driver, lane: LaneId, position_m: f32, speed_m_s: f32) -> Departure {
    Departure { type_id: VehicleKind::Car.into(), driver, lane, position_m, speed_m_s, is_parked: false }
}

/// The follower that a car would have, if it can safely be in a lane. Unlike a new trip, the car is on the road already,
/// so it needs no room to be booked.
fn find_gap(
    network: &Network,
    state: &TrafficState,
    car: &Departure,
    follower_braking_m_s2: f32,
) -> Option<Option<OccupantId>> {
    let (lane, occupancy) = (&network.lanes[car.lane], &state.occupancy);
    let envelope = VehicleClass::Car.size().envelope();
    let (tail_m, nose_m) = (car.position_m - BODY.rear_overhang_m, car.position_m + BODY.front_m());
    let fits = lane.ring.is_none()
        && !lane.keep_clear
        && fits_passing_place(lane, VehicleClass::Car)
        && car.position_m - envelope.rear_m >= lane.clear_line_m
        && nose_m + car.driver.stopping_distance_m(car.speed_m_s) * 0.8 < lane.stop_line_m - LINE_MARGIN_M / 2.0;
    if !fits || oncoming_vehicle(network, state, car.lane, None).is_some() {
        return None;
    }
    let is_unaffected = |(_, other): (_, &Occupant)| match other.tail_m() > nose_m {
        _ if state.manoeuvres.get(other.vehicle).is_some() => false,
        true if other.is_obstacle() => {
            other.tail_m() - nose_m > OBSTACLE_CLEARANCE_M + car.driver.stopping_distance_m(car.speed_m_s)
        }
        true => {
            let (gap_m, leader_m_s) = (other.tail_m() - nose_m, state.speed_of_m_s(other));
            gap_m > JAM_GAP_M / 2.0
                && car.driver.idm.following_m_s2(0.0, car.speed_m_s, gap_m, leader_m_s) > -FIRM_BRAKING_M_S2
        }
        // Nobody may join a queue ahead of a vehicle that has been admitted to the junction at its end.
        false if other.is_admitted_onward() => false,
        false => {
            can_follow(network, state, other, LeaderTail { tail_m, speed_m_s: car.speed_m_s }, follower_braking_m_s2)
        }
    };
    occupancy.front_to_back(car.lane).all(is_unaffected).then(|| occupancy.neighbours_at(car.lane, car.position_m).1)
}

/// Starts a random trip in the car where it is, if it lies well enough in a lane and has a gap and a route there.
pub(super) fn start_trip(
    context: &mut RoutingContext,
    chassis: &Chassis,
    fit: PathFit,
    appearance: Appearance,
) -> Option<TripId> {
    let (RoadPath::Lane(lane), position_m) = (fit.position.path, fit.position.along_m) else { return None };
    let (network, speed_m_s) = (context.network, chassis.speed_m_s().max(0.0));
    let (offset_m, angle_rad) = (fit.left_m.abs(), chassis.heading.angle_to(fit.direction).abs());
    let shift_m = (offset_m * SHIFT_PER_OFFSET + angle_rad * SHIFT_M_PER_RAD).max(0.1);
    let to_line_m = network.lanes[lane].stop_line_m - position_m - BODY.front_m();
    let is_settled = offset_m < MAX_OFFSET_M
        && angle_rad < MAX_ANGLE_RAD
        && (shift_m < to_line_m || shift_m < 2.0)
        && chassis.speed_m_s() > -0.1
        && speed_m_s <= fit.position.point(network).safe_speed_m_s
        && is_drivable(network, context.state, lane);
    let car =
        departure(is_settled.then(|| draw_driver(context, VehicleKind::Car.into()))?, lane, position_m, speed_m_s);
    let RoutingContext { state, planner, random, .. } = context;
    let follower = find_gap(network, state, &car, FIRM_BRAKING_M_S2)?;
    for draws_left in (0..DESTINATION_DRAWS).rev() {
        // The last try goes wherever the lane leads.
        let drawn = planner.trip_ends().draw_destination(network, network.lanes[lane].edge, VehicleClass::Car, random);
        planner.allow_one_search();
        if let Some(itinerary) =
            random_itinerary((network, state), (planner, random), &car, drawn.filter(|_| draws_left > 0))
        {
            let trip = state.ledger.ask(car.type_id, TripSource::Random, state.clock.now());
            let id = spawn(network, state, (trip, car), follower, itinerary);
            let shift_m = shift_m.max((SHIFT_S * speed_m_s).min(to_line_m / 2.0));
            take_over_body(network, state, id, (appearance, chassis.rear_axle(), chassis.heading), shift_m);
            return Some(trip.id);
        }
    }
    None
}
