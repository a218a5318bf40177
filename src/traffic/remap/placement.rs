//! Finding a vehicle's lanes again after an edit, without moving it.
//!
//! A vehicle whose lane has been cut, joined or otherwise changed takes the new lane that runs under it. It keeps the
//! claims that still make sense, and gives up the rest if it can stop for them. Failing that, it has no placement.

use smallvec::SmallVec;

use crate::roads::Network;
use crate::roads::Renumbering;
use crate::roads::network::{ConnectorId, Lane, LaneId, PathPoint};
use crate::traffic::decide::room::can_wait_on;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::{FIRM_BRAKING_M_S2, stopping_distance_m};
use crate::traffic::motion::path::path_point;
use crate::traffic::state::occupant::{Occupant, OccupantId};
use crate::traffic::state::vehicles::Activity;
use crate::traffic::traffic_state::TrafficState;

/// A vehicle's path may shift this far under it, along and across.
const PATH_TOLERANCE_M: f32 = 0.12;
/// A vehicle's road may rise or sink by this much, and by as much as a 1% slope would in a second at its speed.
const HEIGHT_TOLERANCE_M: f32 = 0.04;
const HEIGHT_TOLERANCE_S: f32 = 0.01;

/// Where one of a vehicle's occupants goes on the new network.
#[derive(Clone, Copy)]
pub(super) struct RemappedOccupant {
    pub occupant: OccupantId,
    pub lane: LaneId,
    pub position_m: f32,
    pub via: Option<ConnectorId>,
}

/// A vehicle's occupants on the new network, from the rearmost to the foremost.
type RemappedChain = SmallVec<[RemappedOccupant; 4]>;

pub(super) enum NewPlacement {
    /// The vehicle's lanes and claims are all the same but for their ids.
    Unchanged,
    /// The lanes and claims carry over, but a speed limit or a stop line on them has moved.
    SameLanesNewLimits,
    Changed(RemappedChain),
    /// The vehicle cannot stay where it is on the new network.
    Nowhere,
}

/// One vehicle between two networks, while the traffic is still on the old one.
pub(super) struct PlacementSearch<'a> {
    pub before: &'a Network,
    pub after: &'a Network,
    pub ids: &'a Renumbering,
    pub state: &'a TrafficState,
    pub id: VehicleId,
}

impl PlacementSearch<'_> {
    /// Whether every lane that the vehicle occupies, and every connector that it has claimed, is still there.
    pub(super) fn carries_over(&self) -> bool {
        let Self { before, after, ids, state, id } = *self;
        let is_still_there = |(_, occupant): (OccupantId, &Occupant)| {
            let leads_to = |lane| {
                occupant.via.is_none_or(|via| ids.connectors[via].is_some_and(|via| after.connectors[via].to == lane))
            };
            ids.lanes[occupant.lane].is_some_and(leads_to)
        };
        // A manoeuvre also reserves stretches of the opposite direction.
        let link = before.edges[before.lanes[state.occupancy.foremost(id).lane].edge].link;
        state.occupancy.occupants_of(id).all(is_still_there)
            && (state.manoeuvres.get(id).is_none() || ids.links[link].is_some())
    }

    pub(super) fn find(&self) -> NewPlacement {
        let occupancy = &self.state.occupancy;
        let by_claims = self.remap_by_claims();
        let is_whole = self.carries_over() && by_claims.len() == occupancy.occupants_of(self.id).count();
        if is_whole && self.lies_on_old_path(&by_claims) && self.keeps_within_lines(&by_claims) {
            let limits = |lane: &Lane| (lane.speed_limit_m_s, lane.stop_line_m, lane.clear_line_m);
            let differs = |new: &RemappedOccupant| {
                limits(&self.before.lanes[occupancy[new.occupant].lane]) != limits(&self.after.lanes[new.lane])
            };
            return if by_claims.iter().any(differs) {
                NewPlacement::SameLanesNewLimits
            } else {
                NewPlacement::Unchanged
            };
        }
        let without_claims = self.remap_by_position(occupancy.chain(self.id).current).into_iter().collect();
        [by_claims, without_claims]
            .into_iter()
            .find(|chain| self.can_take(chain))
            .map_or(NewPlacement::Nowhere, NewPlacement::Changed)
    }

    /// Remaps the occupants from the rearmost on, for as long as their claims are still there and still join up.
    fn remap_by_claims(&self) -> RemappedChain {
        let Self { before, after, ids, state, id } = *self;
        let mut chain = RemappedChain::new();
        for (occupant, old) in state.occupancy.occupants_of(id) {
            let remapped = |lane, position_m, via| RemappedOccupant { occupant, lane, position_m, via };
            // If only the tail is still on a changed lane, the lane's end is where it was.
            let by_lane_end = || {
                let lane = after.connectors[ids.connectors[state.occupancy[old.onward?].via?]?].from;
                let gained_m = after.lanes[lane].path.length_m - before.lanes[old.lane].path.length_m;
                Some(remapped(lane, old.position_m + gained_m, None))
            };
            let found = match (old.via, ids.lanes[old.lane]) {
                (Some(via), _) => {
                    ids.connectors[via].map(|via| remapped(after.connectors[via].to, old.position_m, Some(via)))
                }
                (None, Some(lane)) => Some(remapped(lane, old.position_m, None)),
                (None, None) => self.remap_by_position(occupant).or_else(by_lane_end),
            };
            let joins_up = |next: &RemappedOccupant| {
                chain.last().zip(next.via.map(|via| &after.connectors[via])).is_none_or(|(last, connector)| {
                    let between_m = after.lanes[last.lane].path.length_m + connector.path.length_m;
                    connector.from == last.lane
                        && (last.position_m - between_m - next.position_m).abs() < PATH_TOLERANCE_M
                })
            };
            let is_open =
                |next: &RemappedOccupant| next.via.is_none_or(|via| after.connectors[via].access.allows(old.class));
            let Some(next) = found.filter(joins_up).filter(is_open) else { break };
            chain.push(next);
        }
        chain
    }

    /// Remaps an occupant to the new lane that runs where its rear axle is.
    fn remap_by_position(&self, occupant: OccupantId) -> Option<RemappedOccupant> {
        let point = path_point(self.before, &self.state.occupancy, occupant, 0.0);
        let (lane, position_m) =
            self.ids.relocate(self.after, self.state.occupancy[occupant].lane, point.position, point.direction)?;
        Some(RemappedOccupant { occupant, lane, position_m, via: None })
    }

    /// The part of a remapped chain from the vehicle's current occupant on, if that is in it.
    fn current_onward<'c>(&self, chain: &'c [RemappedOccupant]) -> Option<&'c [RemappedOccupant]> {
        let current = self.state.occupancy.chain(self.id).current;
        chain.iter().position(|new| new.occupant == current).map(|index| &chain[index..])
    }

    /// Whether the new path runs where the old one did, from the rear axle to the nose.
    fn lies_on_old_path(&self, chain: &[RemappedOccupant]) -> bool {
        let Some(ahead) = self.current_onward(chain) else { return false };
        let (body, speed_m_s) =
            (self.state.vehicles.type_of(self.id).body, self.state.motion.kinematics(self.id).speed_m_s);
        [0.0, body.wheelbase_m, body.front_m()].into_iter().all(|ahead_m| {
            let old = path_point(self.before, &self.state.occupancy, ahead[0].occupant, ahead_m);
            let new = point_along(self.after, ahead, ahead_m);
            old.position.distance(new.position) < PATH_TOLERANCE_M.into()
                && (old.z - new.z).abs() < HEIGHT_TOLERANCE_M + HEIGHT_TOLERANCE_S * speed_m_s
        })
    }

    /// Whether the lanes are open to the vehicle, and it respects every line on them that has moved: it is clear of the
    /// junction behind, can stop for the one ahead, and has its kerb if it is pulling out or over.
    fn keeps_within_lines(&self, chain: &[RemappedOccupant]) -> bool {
        let Self { before, after, ids, state, id } = *self;
        let (vehicle, vehicle_type, old_chain) =
            (&state.vehicles[id], state.vehicles.type_of(id), state.occupancy.chain(id));
        let (first, last) = (chain[0], chain[chain.len() - 1]);
        let has_moved = |new: RemappedOccupant, line_m: fn(&Lane) -> f32| {
            let old = state.occupancy[new.occupant].lane;
            ids.lanes[old].is_none()
                || (line_m(&before.lanes[old]) - line_m(&after.lanes[new.lane])).abs() > PATH_TOLERANCE_M
        };
        let is_start_new = has_moved(first, |lane| lane.clear_line_m);
        let is_end_new = has_moved(last, |lane| lane.stop_line_m) || last.occupant != old_chain.foremost;
        let is_kerb_new =
            has_moved(last, |lane| lane.kerb_stop_range_m[0]) || has_moved(last, |lane| lane.kerb_stop_range_m[1]);

        let stopped_at_m = match vehicle.activity {
            Activity::PullingOver { stop_at_m } | Activity::BrokenDown { stop_at_m } => stop_at_m,
            _ => last.position_m + stopping_distance_m(state.motion.kinematics(id).speed_m_s, 0.9 * FIRM_BRAKING_M_S2),
        };
        let shift_end_m =
            vehicle.shift.filter(|_| last.occupant == old_chain.current).map_or(f32::MIN, |shift| shift.end_m());
        let tail_m = first.position_m - vehicle_type.body.rear_overhang_m;
        let nose_m = stopped_at_m.max(shift_end_m) + vehicle_type.body.front_m();
        let (lane, is_at_kerb) = (&after.lanes[last.lane], vehicle.shift.is_some() && old_chain.old_lane.is_none());
        let is_open = |new: &RemappedOccupant| {
            after.lanes[new.lane].access.allows(vehicle_type.class)
                && new.via.is_none_or(|via| after.connectors[via].access.allows(vehicle_type.class))
        };
        chain.iter().all(is_open)
            && (!is_start_new
                || first.via.is_some()
                || tail_m > after.lanes[first.lane].clear_line_m - PATH_TOLERANCE_M)
            && (!is_end_new || nose_m <= lane.stop_line_m)
            && (!is_kerb_new
                || !is_at_kerb
                || lane.kerb_stop_range_m[0] <= tail_m && nose_m <= lane.kerb_stop_range_m[1])
            && (vehicle.activity != Activity::Manoeuvring || !(is_start_new || is_end_new || is_kerb_new))
    }

    /// Whether the vehicle can safely drive on with a chain that differs from its old one.
    fn can_take(&self, chain: &[RemappedOccupant]) -> bool {
        let Self { after, ids, state, id, .. } = *self;
        let (Some(ahead), Some(last)) = (self.current_onward(chain), chain.last()) else { return false };
        let is_on_centre_line = state.vehicles[id].shift.is_none() && state.occupancy.chain(id).old_lane.is_none();
        let can_move = |new: &RemappedOccupant| match ids.lanes[state.occupancy[new.occupant].lane] {
            Some(same_lane) => same_lane == new.lane,
            // Vehicles from two old lanes could meet head on in a new single track.
            None if after.lanes[new.lane].is_single_track => false,
            None => is_on_centre_line || new.occupant != ahead[0].occupant,
        };
        // A lower speed limit can be braked for at leisure, but a new bend cannot.
        let needed_m_s = (0.9 * state.motion.speed_m_s(id)).min(after.lanes[ahead[0].lane].speed_limit_m_s);
        state.vehicles.is_driving(id)
            && chain.iter().all(can_move)
            && (last.via.is_none() || can_wait_on(state.vehicles.type_of(id), &after.lanes[last.lane]))
            && self.lies_on_old_path(chain)
            && self.keeps_within_lines(chain)
            && point_along(after, ahead, 0.0).safe_speed_m_s >= needed_m_s
    }
}

/// The point of the new path that lies `ahead_m` from the rear axle, for a chain that starts with the current occupant.
fn point_along(network: &Network, chain: &[RemappedOccupant], ahead_m: f32) -> PathPoint {
    let holds_point = |new: &&RemappedOccupant| new.position_m + ahead_m <= network.lanes[new.lane].path.length_m;
    let new = chain.iter().find(holds_point).unwrap_or(&chain[chain.len() - 1]);
    match (new.position_m + ahead_m, new.via.map(|via| &network.connectors[via].path)) {
        (along_m @ ..0.0, Some(path)) => network.paths.at(path, along_m + path.length_m),
        (along_m, _) => network.paths.at(&network.lanes[new.lane].path, along_m),
    }
}
