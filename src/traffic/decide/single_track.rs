//! Lets one direction at a time onto a single-track lane.
//!
//! A vehicle enters only if it has room in the passing place at the far end or beyond it, so it never stands on the
//! shared part for longer than the claims before its own take. That is why the oncoming traffic's wait always ends.
//! To set a full circle of queues moving, a vehicle may be admitted without that room. It is then held in the passing
//! place at the lane's start, where it is in no oncoming vehicle's way.

use super::room::unbooked_m;
use crate::roads::Network;
use crate::roads::network::{ConnectorId, LaneId};
use crate::traffic::ids::VehicleId;
use crate::traffic::state::occupant::Occupant;
use crate::traffic::state::vehicles::AdmissionRefusal;
use crate::traffic::traffic_state::TrafficState;

/// A held vehicle stops this far short of the taper, which covers the difference between the two lanes' lengths.
const HOLDING_MARGIN_M: f32 = 2.0;
/// Each vehicle books a gap behind it, which the last in a lane does not need. It fits although it lacks this much.
const UNUSED_BOOKING_M: f32 = 1.0;

/// The lane that shares its ground with a single-track lane.
fn opposite_lane(network: &Network, lane: LaneId) -> Option<LaneId> {
    let lane = Some(&network.lanes[lane]).filter(|lane| lane.is_single_track)?;
    network.edges[network.edges[lane.edge].opposite?].lanes.get(0)
}

/// The position on a single-track lane at which a vehicle that is held at its start stops its nose.
pub(super) fn holding_line_m(network: &Network, lane: LaneId) -> f32 {
    let opposite = &network.lanes[opposite_lane(network, lane).unwrap_or(lane)];
    opposite.path.length_m - opposite.passing_place_m - HOLDING_MARGIN_M
}

/// The rearmost occupant of the opposite lane that is not ignored, unless it has come through the shared part.
fn last_oncoming<'a>(
    network: &Network,
    state: &'a TrafficState,
    lane: LaneId,
    is_ignored: impl Fn(&Occupant) -> bool,
) -> Option<&'a Occupant> {
    let opposite = opposite_lane(network, lane)?;
    let (_, last) = state.occupancy.back_to_front(opposite).find(|(_, other)| !is_ignored(other))?;
    (last.tail_m() < network.lanes[opposite].passing_place_m).then_some(last)
}

fn is_held_for_room(network: &Network, state: &TrafficState, occupant: &Occupant) -> bool {
    let is_alone = || state.occupancy.is_first_waiting(occupant);
    occupant.is_held_at_entry && unbooked_m(network, state, occupant.lane) < 0.0 && !is_alone()
}

/// A vehicle other than `asker` that is on the shared part of a single track against `lane`, or is about to be.
pub(crate) fn oncoming_vehicle(
    network: &Network,
    state: &TrafficState,
    lane: LaneId,
    asker: Option<VehicleId>,
) -> Option<VehicleId> {
    let is_ignored = |other: &Occupant| Some(other.vehicle) == asker || is_held_for_room(network, state, other);
    last_oncoming(network, state, lane, is_ignored).map(|other| other.vehicle)
}

/// The vehicle that keeps one that is held at the start of a single track from going on.
pub(crate) fn holds_back(network: &Network, state: &TrafficState, own: &Occupant) -> Option<VehicleId> {
    match own.ahead.filter(|_| is_held_for_room(network, state, own)) {
        Some(ahead) => Some(state.occupancy[ahead].vehicle),
        None => last_oncoming(network, state, own.lane, |other| other.is_held_at_entry).map(|other| other.vehicle),
    }
}

/// Whether a vehicle that overbooks the lane after some connectors would stand clear of the shared part of every
/// single track. Otherwise it would stop the other direction, which is likely to be in the same circle.
pub(super) fn can_overbook(network: &Network, state: &TrafficState, id: VehicleId, connectors: &[ConnectorId]) -> bool {
    let Some((&last, earlier)) = connectors.split_last() else { return false };
    let (exit, own) = (&network.lanes[network.connectors[last].to], state.occupancy.foremost(id));
    let is_first_held =
        || state.occupancy.front_to_back(network.connectors[last].to).all(|(_, it)| !it.is_held_at_entry);
    let fits_entry = || {
        exit.is_single_track
            && holding_line_m(network, network.connectors[last].to) - exit.clear_line_m > own.queue_length_m()
    };
    let lacks_m = own.queue_length_m() - unbooked_m(network, state, network.connectors[last].to);
    let is_off_tracks =
        single_tracks_after(network, earlier).count() == 0 || !exit.is_single_track && lacks_m < UNUSED_BOOKING_M;
    (!exit.is_single_track || is_first_held()) && (is_off_tracks || fits_entry())
}

/// The single-track lanes that some connectors lead to.
pub(crate) fn single_tracks_after(network: &Network, connectors: &[ConnectorId]) -> impl Iterator<Item = LaneId> {
    connectors.iter().map(|&via| network.connectors[via].to).filter(|&lane| network.lanes[lane].is_single_track)
}

/// The vehicle that keeps `id` from taking some connectors: an oncoming one on a single track that they lead to, or
/// one at the far end that has waited longer and needs nothing but the track.
#[inline]
pub(super) fn oncoming_with_priority(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    connectors: &[ConnectorId],
) -> Option<VehicleId> {
    let has_waited_longer = |&other: &VehicleId| {
        state.vehicles.is_on_road(other)
            && matches!(state.vehicles[other].refusal, Some(AdmissionRefusal::Oncoming(_)))
            && (state.standing_s(other), other) > (state.standing_s(id), id)
    };
    single_tracks_after(network, connectors).find_map(|lane| {
        let next_in_turn = || state.promises.holder(network, opposite_lane(network, lane)?, state.clock.now());
        oncoming_vehicle(network, state, lane, Some(id)).or_else(|| next_in_turn().filter(has_waited_longer))
    })
}
