//! The end of a trip that stops: in a space at the kerb, in a driveway, or at the kerb itself.

use glam::{DVec2, Vec2};

use super::manoeuvre::start_manoeuvre;
use super::trip_end::complete_trip;
use crate::roads::Network;
use crate::roads::streetside::{ParkingSpace, ParkingSpaceId};
use crate::traffic::decide::kerb::has_room_for_driveway;
use crate::traffic::decide::reservations::ManoeuvreRequest;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::driveway_path::DrivewayPath;
use crate::traffic::motion::kinematics::AT_REST_M_S;
use crate::traffic::state::manoeuvres::{DrivewayManoeuvre, ManoeuvreKind};
use crate::traffic::state::parking::ParkedVehicle;
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleType;

/// A vehicle is in a space if its middle is this near to the space's.
const IN_SPACE_M: f32 = 0.6;
/// A vehicle is in a space at the kerb only if its corners are this nearly in line. One that was stopped half way
/// in would stick out.
const OUT_OF_LINE_M: f32 = 0.15;
const SHORTEST_STAY_S: f32 = 60.0;
/// A driver waits this long for room to turn into a driveway, which is longer than a queue at a red light takes it
/// for. A breakdown may take it for good.
const DRIVEWAY_PATIENCE_S: f32 = 100.0;
/// The pavement lies round this distance from the middle of the lane, with a parking bay or without.
const LANE_TO_PAVEMENT_M: f32 = 4.2;

/// Moves a vehicle that is pulling over on to the next stage of its trip, once it is at rest at its spot. If a queue
/// has just stopped it short, a few metres are near enough at the kerb.
pub(super) fn park_if_there(network: &Network, state: &mut TrafficState, id: VehicleId, stop_at_m: f32) {
    if state.motion.speed_m_s(id) >= AT_REST_M_S {
        return;
    }
    let own = state.occupancy.current(id);
    let (edge, short_m, now) = (network.lanes[own.lane].edge, stop_at_m - own.position_m, state.motion.kinematics(id));
    let driveway = state.parking.driveway_at(edge, stop_at_m).filter(|_| state.vehicles[id].shift.is_some());
    let has_space = driveway.is_some() || state.vehicles[id].shift.is_some_and(|shift| shift.crosses_lanes());
    if !(short_m < 0.3 || !has_space && short_m < 3.0 && state.standing_s(id) < 5.0) {
        return;
    }
    let is_patient = state.standing_s(id) < DRIVEWAY_PATIENCE_S;
    let into_driveway = driveway.filter(|&space| is_patient && state.parking.is_free(space)).and_then(|space| {
        let space = &state.parking.spaces[space];
        plan_driveway(state.vehicles.type_of(id), (now.axle, now.heading), space, (Vec2::ZERO, space.heading))
    });
    let centre_m = own.position_m + state.vehicles.type_of(id).body.axle_to_centre_m();
    if let Some(manoeuvre) = into_driveway {
        if has_room_for_driveway(network, state, (own.lane, own.position_m), own.ahead) {
            start_in_driveway(state, id, manoeuvre);
        }
    } else if !state
        .parking
        .kerb_space_at(edge, centre_m, IN_SPACE_M)
        .is_some_and(|space| leave_in(network, state, id, space))
    {
        state.vehicles.stop_at_kerb(id, state.clock);
    }
}

/// Ends the trip of a car that has come to rest in its driveway.
pub(super) fn park_if_in_driveway(network: &Network, state: &mut TrafficState, id: VehicleId) {
    if let Some(ManoeuvreKind::Driveway(manoeuvre)) = state.manoeuvres.kind_of(id)
        && !manoeuvre.is_leaving
        && manoeuvre.along_m > manoeuvre.path.length_m - IN_SPACE_M / 10.0
        && state.motion.kinematics(id).speed_m_s == 0.0
    {
        let edge = network.lanes[state.occupancy.current(id).lane].edge;
        if !state
            .parking
            .driveway_at(edge, manoeuvre.position_m)
            .is_some_and(|space| leave_in(network, state, id, space))
        {
            complete_trip(network, state, id);
        }
    }
}

/// The manoeuvre from a rear axle's pose in the lane into a driveway, where the car's middle has an offset and a heading.
pub(crate) fn plan_driveway(
    vehicle_type: &VehicleType,
    (axle, heading): (DVec2, Vec2),
    space: &ParkingSpace,
    (offset, inward): (Vec2, Vec2),
) -> Option<DrivewayManoeuvre> {
    let parked_centre = space.centre + offset.extend(space.grade * offset.dot(space.heading)).as_dvec3();
    let parked_axle = parked_centre.truncate() - (inward * vehicle_type.body.axle_to_centre_m()).as_dvec2();
    let path = DrivewayPath::between((axle, heading), (parked_axle, inward), vehicle_type.turning_radius_m)?;
    let beyond_pavement_m = (parked_axle - axle).as_vec2().perp_dot(heading).abs() - LANE_TO_PAVEMENT_M;
    let on_pavement = parked_axle - (inward * beyond_pavement_m).as_dvec2();
    Some(DrivewayManoeuvre {
        path,
        along_m: 0.0,
        is_leaving: false,
        position_m: space.position_m,
        parked_centre,
        parked_grade: space.grade,
        on_pavement,
    })
}

pub(crate) fn start_in_driveway(state: &mut TrafficState, id: VehicleId, manoeuvre: DrivewayManoeuvre) {
    state.vehicles.set_shift(id, None);
    start_manoeuvre(
        state,
        id,
        ManoeuvreRequest { kind: ManoeuvreKind::Driveway(manoeuvre), stretches: Default::default(), is_clear: true },
    );
}

/// Ends a vehicle's trip and leaves it where it stands, if that is in a space. Returns whether it is.
fn leave_in(network: &Network, state: &mut TrafficState, id: VehicleId, space: ParkingSpaceId) -> bool {
    let (now, vehicle_type) = (state.motion.kinematics(id), state.vehicles.type_of(id));
    let offset = (now.axle - state.parking.spaces[space].centre.truncate()).as_vec2()
        + now.heading * vehicle_type.body.axle_to_centre_m();
    let (appearance, stays_until) = (state.vehicles.trip(id).appearance(), state.clock.after(SHORTEST_STAY_S));
    let ParkingSpace { heading, is_driveway, .. } = state.parking.spaces[space];
    let is_straight = heading.perp_dot(offset).abs() + heading.distance(now.heading) * vehicle_type.body.length_m / 2.0
        < OUT_OF_LINE_M;
    let is_in_space = offset.length() < IN_SPACE_M && (is_straight || is_driveway);
    if is_in_space {
        state.parking.set(
            space,
            Some(ParkedVehicle { kind: vehicle_type.kind, appearance, offset, heading: now.heading, stays_until }),
        );
        complete_trip(network, state, id);
    }
    is_in_space
}
