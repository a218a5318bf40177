//! Whether and where a stuck vehicle can turn round in the road.

use glam::FloatExt;
use smallvec::SmallVec;

use super::gaps::{LeaderTail, can_follow};
use super::reservations::{
    ManoeuvreRequest, RESERVATION_BRAKING_M_S2, RESERVATION_MARGIN_M, may_manoeuvre_here, position_beside_m,
    stretch_beside,
};
use super::room::unbooked_m;
use crate::roads::EnvelopeSize;
use crate::roads::network::{EdgeId, LaneId};
use crate::roads::{Network, VehicleClass};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::three_point_turn::{END_ROOM_M, TurnSpace, verge_m};
use crate::traffic::motion::kinematics::AT_REST_M_S;
use crate::traffic::state::manoeuvres::ManoeuvreKind;
use crate::traffic::state::occupant::{Occupant, OccupantRole};
use crate::traffic::traffic_state::TrafficState;

/// Nobody backs a whole queue up further than this to find room to turn.
const MAX_REVERSE_M: f32 = 150.0;
/// The reserved stretches reach this far beyond the nose and the tail of the turning vehicle.
const REACH_M: f32 = END_ROOM_M + RESERVATION_MARGIN_M;
/// The room for the turn stays this far from the vehicles ahead and behind.
const TURN_SPACE_MARGIN_M: f32 = 0.3;
/// A light vehicle swings only this far over a parking bay, which leaves it clear of the vehicles there.
const VERGE_BESIDE_SPACES_M: f32 = 0.1;
/// A road's widening counts in steps of this size, so that few turns have to be planned.
const WIDTH_STEP_M: f32 = 0.3;

#[expect(clippy::large_enum_variant, reason = "it is rare and short-lived, and a box would allocate during a tick")]
pub(crate) enum TurnRoundStep {
    /// The vehicle must first reverse until its rear axle is at this position.
    ReverseTo(f32),
    Start(ManoeuvreRequest),
}

/// The next step toward turning round, or `None` if the vehicle cannot turn here now.
pub(crate) fn plan_turn_round(network: &Network, state: &TrafficState, id: VehicleId) -> Option<TurnRoundStep> {
    let own = state.occupancy.current(id);
    let lane = &network.lanes[own.lane];
    let edge = &network.edges[lane.edge];
    let opposite = edge.opposite.filter(|_| may_manoeuvre_here(network, state, id))?;
    // A heavy vehicle's tail also swings over the lane on its kerb side.
    let tail_lane = network.lane_beside(own.lane, true).filter(|_| own.size() == EnvelopeSize::Heavy);
    let inner_lanes = edge.lanes.iter().skip(usize::from(lane.index) + 1);
    let swept_lanes = tail_lane.into_iter().chain(inner_lanes).chain(network.edges[opposite].lanes.iter().rev());

    let nose_limit_m = furthest_nose_m(network, state, own, swept_lanes.clone());
    if own.nose_m() > nose_limit_m {
        let is_near = own.nose_m() - nose_limit_m <= MAX_REVERSE_M;
        return is_near.then_some(TurnRoundStep::ReverseTo(nose_limit_m - own.front_m - 0.5));
    }
    // A single track is wide enough only at its passing place.
    if lane.is_single_track && own.tail_m() - END_ROOM_M <= lane.passing_place_m {
        return None;
    }
    let stretch = |lane| stretch_beside(network, own, lane, [own.tail_m() - REACH_M, own.nose_m() + REACH_M]);
    let stretches = swept_lanes.map(stretch).collect::<Option<SmallVec<[Occupant; 4]>>>()?;
    let far = stretches.last()?;
    let can_drive_away = state.occupancy.breakdown_ahead(far.lane, far.tail_m()).is_none()
        && unbooked_m(network, state, far.lane) >= own.booked_m
        && leads_anywhere(network, state, opposite, own.class);
    // The nose and the tail swing over both kerbs.
    if !(has_room_at_both_ends(network, state, own)
        && can_drive_away
        && has_free_verge(network, own)
        && has_free_verge(network, far))
    {
        return None;
    }
    let lanes_across = stretches.len() as u8 - u8::from(tail_lane.is_some());
    // Lanes are widened on bends, and a turn that ignored that would end astride the centre line.
    let far_centre = network.paths.at(&network.lanes[far.lane].path, far.position_m);
    let across_m = far_centre.direction.perp_dot((state.motion.axle(id) - far_centre.position).as_vec2()).abs();
    let extra_m = (across_m - f32::from(lanes_across) * lane.width_m).max(0.0);
    if extra_m > lane.width_m / 2.0 {
        return None;
    }
    let lane_width_m = lane.width_m + (extra_m / WIDTH_STEP_M).floor() * WIDTH_STEP_M / f32::from(lanes_across);
    let verge_m = match (own.size(), network.links[edge.link].has_parking()) {
        (EnvelopeSize::Light, true) => VERGE_BESIDE_SPACES_M,
        (EnvelopeSize::Heavy, true) if [own, far].iter().any(|it| is_parked_beside(network, state, it)) => return None,
        (size, _) => verge_m(size),
    };
    let space = TurnSpace {
        verge_cm: (verge_m * 100.0) as u16,
        lane_width_cm: (lane_width_m * 100.0) as u16,
        lanes_across,
        has_tail_room: lane.index == 0 || tail_lane.is_some(),
    };
    let kind = ManoeuvreKind::TurnRound { space, leg: 0, done_m: 0.0 };
    ManoeuvreRequest::new(network, state, kind, &stretches).map(TurnRoundStep::Start)
}

/// The furthest that the nose may be along its lane for a turn across `swept_lanes`. The turn must be clear of the
/// junction ahead and of any breakdown alongside, and past any breakdown that blocks the way back.
fn furthest_nose_m(
    network: &Network,
    state: &TrafficState,
    own: &Occupant,
    swept_lanes: impl Iterator<Item = LaneId>,
) -> f32 {
    let own_lane = &network.lanes[own.lane];
    let mut limit_m = own_lane.stop_line_m - END_ROOM_M;
    for id in swept_lanes {
        let (lane, is_oncoming) = (&network.lanes[id], network.lanes[id].edge != own_lane.edge);
        let beside_m = |position_m: f32| position_beside_m(network, id, position_m, own.lane);
        limit_m = limit_m.min(beside_m(if is_oncoming { lane.clear_line_m } else { lane.stop_line_m }) - REACH_M - 0.5);
        for (_, breakdown) in
            state.occupancy.front_to_back(id).filter(|(_, other)| other.role == OccupantRole::BrokenDown)
        {
            let [a, b] = [breakdown.tail_m(), breakdown.nose_m()].map(beside_m);
            if is_oncoming && lane.index == 0 || a.max(b) > own.tail_m() - REACH_M - JAM_GAP_M {
                limit_m = limit_m.min(a.min(b) - REACH_M - JAM_GAP_M);
            }
        }
    }
    limit_m
}

/// Whether the vehicles ahead and behind in the same lane leave the room that a turn needs.
fn has_room_at_both_ends(network: &Network, state: &TrafficState, own: &Occupant) -> bool {
    let occupancy = &state.occupancy;
    let tail = LeaderTail { tail_m: own.position_m - (own.rear_m + END_ROOM_M), ..LeaderTail::of(state, own) };
    own.ahead.is_none_or(|ahead| occupancy[ahead].tail_m() - own.nose_m() > END_ROOM_M + TURN_SPACE_MARGIN_M)
        && own.behind.map(|behind| &occupancy[behind]).is_none_or(|behind| {
            state.speed_of_m_s(behind) < AT_REST_M_S && tail.tail_m - behind.nose_m() > TURN_SPACE_MARGIN_M
                || can_follow(network, state, behind, tail, RESERVATION_BRAKING_M_S2)
        })
}

/// Whether a parked vehicle stands beside a stretch of lane, or within reach of it.
fn is_parked_beside(network: &Network, state: &TrafficState, stretch: &Occupant) -> bool {
    const HALF_PARKED_M: f32 = 3.0;
    let near_m = stretch.tail_m() - REACH_M - HALF_PARKED_M..stretch.nose_m() + REACH_M + HALF_PARKED_M;
    let spaces = &state.parking.spaces;
    let rows = spaces.rows_of(network.lanes[stretch.lane].edge);
    let mut parked = [rows.at_kerb, rows.residents].into_iter().flat_map(|row| state.parking.in_row(row));
    parked.any(|(space, ..)| near_m.contains(&spaces[space].position_m))
}

/// Whether an edge runs off the map, or has an exit that is open.
fn leads_anywhere(network: &Network, state: &TrafficState, edge: EdgeId, class: VehicleClass) -> bool {
    let mut exits = network.routing_graph.exits(edge.into(), class);
    network.edges[edge].movements.is_empty()
        || exits.any(|(node, _)| !state.travel_times.is_closed(network.routing_graph.edge_of(node)))
}

/// Whether a turning vehicle can swing over the kerb beside a stretch of lane without reaching another road.
fn has_free_verge(network: &Network, stretch: &Occupant) -> bool {
    const SAMPLE_INTERVALS: u8 = 8;
    let lane = &network.lanes[stretch.lane];
    let [open_from_m, open_to_m] = lane.kerb_stop_range_m;
    if stretch.tail_m() < open_from_m || open_to_m < stretch.nose_m() {
        return false;
    }
    let left_m = network.drive_on.sign() * (f64::from(lane.width_m) / 2.0 + f64::from(verge_m(stretch.size())));
    let is_on_a_road = |sample: u8| {
        let position_m = stretch.tail_m().lerp(stretch.nose_m(), f32::from(sample) / f32::from(SAMPLE_INTERVALS));
        let point = network.paths.at(&lane.path, position_m);
        network.is_on_carriageway((point.position + point.direction.perp().as_dvec2() * left_m).extend(point.z.into()))
    };
    // An open kerb has room for all that a light vehicle sweeps.
    stretch.size() == EnvelopeSize::Light || lane.index > 0 || !(0..=SAMPLE_INTERVALS).any(is_on_a_road)
}
