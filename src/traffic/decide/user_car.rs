//! Whether a driver waits at its stop line for the user's car.

use crate::roads::EnvelopeSize;
use crate::roads::Network;
use crate::roads::network::{ApproachControl, ConnectorId};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::{LINE_MARGIN_M, stopping_distance_m};
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::junction_gap_acceptance::time_to_cover_s;
use crate::traffic::state::user_presence::{ExpectedTurn, UserSighting};
use crate::traffic::traffic_state::TrafficState;

/// A car that is slower than this is not counted on to be out of the way soon.
const LINGERING_M_S: f32 = 3.0;
/// A user who could stop at the line with this braking may yet do so.
const LIKELY_BRAKING_M_S2: f32 = 2.5;
/// Without a priority between them, a driver goes before the user only if it arrives this much earlier.
const FIRST_COME_S: f32 = 2.5;
/// A driver need not wait for a user who reaches the junction this long before it does.
const LONG_GONE_S: f32 = 4.0;
/// A car that has stood in a junction for less than this may go on at any moment, so its whole turn is kept clear.
const PAUSE_IN_JUNCTION_S: f32 = 30.0;
const SWEEP_STEP_M: f32 = 1.5;

/// Whether the user's car is in the way of a vehicle that asks for some connectors, or has priority over it.
#[inline]
pub(super) fn must_wait_for_user(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    connectors: &[ConnectorId],
) -> bool {
    state.user.sighting().is_some_and(|user| {
        let own = state.occupancy.foremost(id);
        let mut to_line_m = network.lanes[own.lane].stop_line_m - own.nose_m();
        // A claim that was held behind a user who then stopped would shut the junction to everyone.
        let may_stop_ahead = state.user.ahead_of(own).is_some_and(|(gap_m, speed_m_s)| {
            speed_m_s < LINGERING_M_S || stopping_distance_m(speed_m_s, LIKELY_BRAKING_M_S2) < to_line_m - gap_m
        });
        may_stop_ahead
            || connectors.iter().any(|&via| {
                let arrival_s = time_to_cover_s(to_line_m, state.motion.speed_m_s(id));
                let connector = &network.connectors[via];
                to_line_m += connector.path.length_m - connector.stop_line_m + network.lanes[connector.to].stop_line_m;
                blocks_way(network, state, user, id, via)
                    || user
                        .turns
                        .iter()
                        .any(|turn| goes_first(network, state, (user, turn), (via, own.size()), arrival_s))
            })
    })
}

/// Whether the user's car lingers on a connector, or leaves no room just beyond it.
fn blocks_way(network: &Network, state: &TrafficState, user: &UserSighting, id: VehicleId, via: ConnectorId) -> bool {
    let (connector, body) = (&network.connectors[via], state.vehicles.type_of(id).body);
    let exit = &network.lanes[connector.to];
    let blocks_exit = user.on_lane(connector.to).filter(|cover| cover.nose_m > 0.0).is_some_and(|cover| {
        cover.speed_m_s < -1.0
            || cover.speed_m_s < LINGERING_M_S && cover.tail_m < exit.clear_line_m + body.length_m + JAM_GAP_M
    });
    let start_m = connector.stop_line_m - body.front_m();
    let positions_m =
        (1..).map(|step| start_m + step as f32 * SWEEP_STEP_M).take_while(|&at_m| at_m < connector.path.length_m);
    let mut points = positions_m.map(|at_m| network.paths.at(&connector.path, at_m));
    let is_beyond_tail =
        || (user.footprint.centre - state.motion.axle(id)).as_vec2().dot(state.motion.kinematics(id).heading) > 0.0;
    blocks_exit
        || user.velocity.length() < LINGERING_M_S
            && points.any(|point| {
                let own = body.footprint_from_axle(point.position, point.direction.normalize_or(glam::Vec2::X));
                user.is_on_level(point.z.into()) && own.overlaps(&user.footprint)
            })
            && (is_beyond_tail() || user.on_lane(state.occupancy.foremost(id).lane).is_none())
}

/// Whether the user's car may take a turn that crosses a connector, and a driver who arrives in `arrival_s` lets it.
fn goes_first(
    network: &Network,
    state: &TrafficState,
    (user, turn): (&UserSighting, &ExpectedTurn),
    (via, size): (ConnectorId, EnvelopeSize),
    arrival_s: f32,
) -> bool {
    let (own, theirs) = (&network.connectors[via], &network.connectors[turn.connector]);
    let junction = &network.junctions[own.junction];
    let is_inside = turn.to_line_m < -LINE_MARGIN_M;
    if theirs.junction != own.junction
        || theirs.from == own.from
        || user.standing_s > if is_inside { PAUSE_IN_JUNCTION_S } else { 0.0 }
        || junction.conflict((turn.connector, EnvelopeSize::Light), (via, size)).is_none()
    {
        return false;
    }
    let [own_rank, their_rank] = [(via, own.rank), (turn.connector, theirs.rank)];
    let has_red =
        theirs.approach == ApproachControl::Signal && !state.signals[own.junction].admits(theirs.signal_group);
    let wanted_gap_s = match () {
        () if is_inside => FIRST_COME_S,
        () if has_red || junction.gives_way(their_rank, own_rank) => return false,
        () if junction.gives_way(own_rank, their_rank) => own.critical_gap_s.max(FIRST_COME_S),
        () => FIRST_COME_S,
    };
    let to_clear_s = (theirs.path.length_m / user.velocity.length().max(1.0)).max(LONG_GONE_S);
    (arrival_s - to_clear_s..arrival_s + wanted_gap_s).contains(&user.time_to_s(turn))
}
