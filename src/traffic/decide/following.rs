//! What limits a vehicle's speed: its leaders, the claims before its own, its stop line and the turn ahead.

use super::lane_suitability::{keeps_room_to_change, wait_for_lane_at_m};
use super::leaders::{Follower, Leader, LeaderPair};
use super::passing::pull_out_position_m;
use super::single_track::holding_line_m;
use crate::roads::Network;
use crate::roads::network::{BEND_BRAKING_M_S2, ConnectorId};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::{self, FIRM_BRAKING_M_S2, LINE_MARGIN_M};
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::lateral_shift::{LateralShift, MIN_LANE_CHANGE_S, NOSE_CLEAR_SHARE};
use crate::traffic::motion::plan::{FAR_M, PlannedLeader, ReplanInterval, SpeedConstraints};
use crate::traffic::state::occupant::{Occupant, OccupantId, OccupantRole};
use crate::traffic::state::vehicles::Activity;
use crate::traffic::traffic_state::TrafficState;

/// A driver moves up from the stop line when an earlier claim will be out of the way within this time.
const MOVE_UP_S: f32 = 2.5;
/// A leader is followed in the lane, and no longer by its claim alone, once it is this far beyond the junction.
const HANDOVER_M: f32 = 4.0;
/// Drivers give up this share of their time gap while in a junction, as real ones do when they merge.
const JUNCTION_TIME_GAP_RELIEF: f32 = 0.27;
/// Drivers accelerate this much harder through a junction than along a road, as real ones do to clear it.
const JUNCTION_ACCELERATION_FACTOR: f32 = 1.3;
/// After a merge, drivers take this distance to go back to their usual time gap. Braking for it at once starts a jam.
const RELAXATION_M: f32 = 500.0;
/// The nose is truly clear of the old lane this far before a lane change is reckoned to have cleared it.
const MAX_NOSE_SLACK_M: f32 = 1.6;
/// Drivers usually count on less, which covers the drift between the distances along two lanes on a bend.
const USUAL_NOSE_SLACK_M: f32 = 0.9;
/// The hardest that a driver brakes to let another into its lane.
const COURTEOUS_BRAKING_M_S2: f32 = 1.5;
/// Drivers open a gap ahead of a merge while both are faster than this, and further than this time from it.
const MERGING_AT_SPEED_M_S: f32 = 6.0;
const MIN_MERGE_NOTICE_S: f32 = 1.0;

/// How often a vehicle that changes lanes plans, and so does its follower in the old lane. On a bend the distances
/// along the two lanes drift apart, which matters only in the short gaps of slow traffic.
#[inline]
pub(super) fn during_lane_change(speed_m_s: f32) -> ReplanInterval {
    const SLOW_M_S: f32 = 7.0;
    if speed_m_s < SLOW_M_S { ReplanInterval::Frequent } else { ReplanInterval::Periodic }
}

/// The cause that holds a vehicle's acceleration lowest.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BindingConstraint {
    FreeRoad,
    Leader(OccupantId),
    StopLine,
    UserCar,
}

/// The nearest vehicle that drives ahead in one lane, and stays in it.
#[derive(Clone, Copy, PartialEq)]
enum LaneLeader {
    None,
    /// It has yet to reach the lane, and must be followed by way of its claim.
    InJunction,
    Followed {
        vehicle: VehicleId,
        gap_m: f32,
    },
}

/// The constraints on one vehicle, with what is needed to explain them and to know how long they hold.
pub(crate) struct ConstraintScan {
    pub constraints: SpeedConstraints,
    pub replan: ReplanInterval,
    follower: Follower,
    pub(super) leaders: LeaderPair,
    /// The vehicle that is followed in the latest of the earlier lanes that has one, and the gap to it.
    earlier_lane_leader: Option<(VehicleId, f32)>,
    /// The cause of the constraints' `max_acceleration_m_s2`.
    making_room_for: BindingConstraint,
    /// How much more than the typical gap the driver leaves to a standing vehicle.
    extra_jam_gap_m: f32,
    /// The share of its time gap that the driver gives up for a while after a merge.
    relaxation: f32,
}

/// Looks along all the lanes and connectors that a vehicle has been admitted to.
#[inline(always)]
pub(crate) fn scan_constraints(network: &Network, state: &TrafficState, id: VehicleId) -> ConstraintScan {
    let (vehicle, occupancy) = (&state.vehicles[id], &state.occupancy);
    let mut occupant_id = occupancy.chain(id).current;
    let mut occupant = &occupancy[occupant_id];
    let (speed_m_s, limit_m_s) = (state.motion.speed_m_s(id), network.lanes[occupant.lane].speed_limit_m_s);
    let (mut idm, desired_speed_m_s) = (vehicle.driver.idm, vehicle.driver.desired_speed_m_s(limit_m_s));
    if !occupancy.is_between_junctions(id) {
        idm.acceleration_m_s2 *= JUNCTION_ACCELERATION_FACTOR;
    }
    let mut scan = ConstraintScan {
        constraints: SpeedConstraints {
            desired_speed_m_s,
            idm_acceleration_m_s2: idm.acceleration_m_s2,
            to_stop_m: FAR_M,
            max_braking_for_stop_m_s2: f32::MAX,
            to_turn_m: FAR_M,
            turn_speed_m2_s2: 0.0,
            max_speed_m_s: f32::MAX,
            max_acceleration_m_s2: vehicle.driver.top_acceleration_m_s2,
        },
        replan: ReplanInterval::WhenWoken,
        follower: Follower { idm, speed_m_s, free_road_m_s2: idm.free_road_m_s2(speed_m_s / desired_speed_m_s) },
        leaders: LeaderPair::new(occupant_id),
        earlier_lane_leader: None,
        making_room_for: BindingConstraint::FreeRoad,
        extra_jam_gap_m: vehicle.driver.jam_gap_m - JAM_GAP_M,
        relaxation: 0.0,
    };
    let to_pull_out_m = scan.keep_room_to_steer(network, state, occupant);
    let lane = &network.lanes[occupant.lane];
    if lane.starts_at_merge && occupant.position_m < RELAXATION_M && occupant.ahead.is_some() {
        scan.relaxation = JUNCTION_TIME_GAP_RELIEF * (1.0 - occupant.position_m.max(0.0) / RELAXATION_M);
        if !state.motion.is_standing(id) {
            scan.replan_within(ReplanInterval::Periodic);
        }
    }
    let mut to_stop_sign_m = FAR_M;
    loop {
        let lane_leader = scan.follow_lane(network, state, occupant);
        let mut is_leader_unfollowed = lane_leader == LaneLeader::InJunction;
        if let Some(via) = occupant.via {
            to_stop_sign_m = occupant
                .to_stop_sign_m(network)
                .map_or(to_stop_sign_m, |to_line_m| to_stop_sign_m.min(to_line_m - LINE_MARGIN_M));
            scan.slow_for_turn(network, occupant, via);
            is_leader_unfollowed &= !scan.follow_claims(network, state, occupant_id, via);
        }
        if is_leader_unfollowed {
            scan.replan_within(ReplanInterval::Periodic);
        }
        let Some(onward) = occupant.onward else { break };
        if let LaneLeader::Followed { vehicle, gap_m } = lane_leader {
            scan.earlier_lane_leader = Some((vehicle, gap_m));
        }
        (occupant_id, occupant) = (onward, &occupancy[onward]);
    }
    scan.constraints.to_stop_m = match vehicle.activity {
        Activity::PullingOver { stop_at_m } | Activity::BrokenDown { stop_at_m } => {
            // Such a spot, unlike a stop line, may be overshot by a little.
            scan.constraints.max_braking_for_stop_m_s2 = FIRM_BRAKING_M_S2;
            stop_at_m - occupant.position_m
        }
        Activity::FadingIn | Activity::FadingOut { .. } => 0.0,
        _ if state.routes.lane_plan(id).ends_in_lane => FAR_M,
        // A vehicle that passes a breakdown must not halt in the oncoming lane, so it makes its stop afterward.
        Activity::Driving
            if state.routes.lane_plan(id).stops_here
                && let Some(stop) = state.routes[id].stops.last() =>
        {
            scan.constraints.max_braking_for_stop_m_s2 = FIRM_BRAKING_M_S2;
            let to_line_m = network.lanes[occupant.lane].stop_line_m - LINE_MARGIN_M - occupant.nose_m();
            if stop.leaves.is_some() { 0.0 } else { (stop.position_m - occupant.position_m).min(to_line_m) }
        }
        _ => network.lanes[occupant.lane].stop_line_m - LINE_MARGIN_M - occupant.nose_m(),
    };
    scan.constraints.to_stop_m = scan.constraints.to_stop_m.min(to_stop_sign_m);
    if occupant.is_held_at_entry {
        let to_track_m = holding_line_m(network, occupant.lane) - occupant.nose_m();
        scan.constraints.to_stop_m = scan.constraints.to_stop_m.min(to_track_m);
        scan.replan_within(ReplanInterval::Frequent);
    }
    let to_wait_m = wait_for_lane_at_m(network, state, id)
        .map_or(FAR_M, |wait_at_m| wait_at_m - occupant.position_m)
        .min(to_pull_out_m);
    if to_wait_m < scan.constraints.to_stop_m && vehicle.activity == Activity::Driving {
        (scan.constraints.to_stop_m, scan.constraints.max_braking_for_stop_m_s2) = (to_wait_m, FIRM_BRAKING_M_S2);
    }
    if let Some(shift) = &vehicle.shift {
        scan.allow_for_shift(state, id, shift);
    }
    if vehicle.has_obligation {
        scan.make_room(state, id);
    }
    if let Some(limit_m_s2) = state.user.limit_m_s2(id) {
        scan.limit_acceleration(limit_m_s2, BindingConstraint::UserCar);
        scan.replan_within(ReplanInterval::EveryTick);
    }
    scan.replan_within(scan.leaders.replan);
    scan
}

impl ConstraintScan {
    /// The acceleration that the vehicle would have now, bends aside, and the cause that holds it there.
    pub(crate) fn binding_constraint(&self) -> (f32, BindingConstraint) {
        let SpeedConstraints { to_stop_m, max_braking_for_stop_m_s2, max_acceleration_m_s2, .. } = self.constraints;
        let for_leaders =
            self.leaders.iter().map(|it| (self.follower.allowed_m_s2(it), BindingConstraint::Leader(it.occupant)));
        let for_stop_m_s2 = braking::approach_line(
            self.follower.speed_m_s,
            to_stop_m,
            self.follower.idm.braking_m_s2,
            max_braking_for_stop_m_s2,
        );
        let others = std::iter::once((self.follower.free_road_m_s2, BindingConstraint::FreeRoad))
            .chain(for_leaders)
            .chain([(for_stop_m_s2, BindingConstraint::StopLine)]);
        let making_room = (max_acceleration_m_s2, self.making_room_for);
        others.fold(making_room, |lowest, other| if other.0 < lowest.0 { other } else { lowest })
    }

    /// The acceleration that the vehicle would have now on an empty road.
    pub(crate) fn free_road_m_s2(&self) -> f32 {
        self.follower.free_road_m_s2
    }

    #[inline(always)]
    fn replan_within(&mut self, interval: ReplanInterval) {
        self.replan = self.replan.max(interval);
    }

    /// Considers a leader in the same lane, which can only be followed.
    #[inline(always)]
    fn follow_in_lane(&mut self, state: &TrafficState, occupant: OccupantId, planned: PlannedLeader) {
        let (leader, speed_m_s) = (&state.occupancy[occupant], state.speed_of_m_s(&state.occupancy[occupant]));
        let vehicle = (leader.role != OccupantRole::Reservation).then_some(leader.vehicle);
        let planned = PlannedLeader { vehicle, ..planned };
        self.leaders.add(&self.follower, Leader { planned, occupant, speed_m_s, is_redundant: false });
    }

    #[inline(always)]
    fn follow_lane(&mut self, network: &Network, state: &TrafficState, own: &Occupant) -> LaneLeader {
        let mut ahead = own.ahead;
        while let Some(id) = ahead {
            let leader = &state.occupancy[id];
            if leader.position_m < 0.0 {
                return LaneLeader::InJunction;
            }
            ahead = leader.ahead;
            if leader.vehicle == own.vehicle {
                continue;
            }
            let to_lane_end_m = network.lanes[own.lane].path.length_m - leader.tail_m();
            let to_release_m = if leader.is_admitted_onward() { to_lane_end_m } else { FAR_M };
            if to_release_m < 0.0 {
                break;
            }
            let gap_m = leader.tail_m() - own.nose_m() - self.extra_jam_gap_m;
            let time_gap_relief_s = self.relaxation * self.follower.idm.time_gap_s;
            self.follow_in_lane(
                state,
                id,
                PlannedLeader { gap_m, time_gap_relief_s, to_release_m, ..PlannedLeader::NONE },
            );
            match leader.role {
                // A leader that is leaving will soon uncover the next one, and a reservation may still have vehicles in
                // it.
                OccupantRole::LeavingLane => {
                    self.replan_within(during_lane_change(state.speed_of_m_s(leader).min(self.follower.speed_m_s)))
                }
                OccupantRole::Reservation => self.replan_within(ReplanInterval::Frequent),
                OccupantRole::BrokenDown => {
                    self.replan_within(ReplanInterval::EveryTick);
                    break;
                }
                OccupantRole::Driving => return LaneLeader::Followed { vehicle: leader.vehicle, gap_m },
            }
        }
        LaneLeader::None
    }

    /// The distance at which to stop so as to have room to steer out: behind a breakdown anywhere ahead in the lane, or
    /// behind the leader of a driver who must change lanes for its turn.
    #[inline(always)]
    fn keep_room_to_steer(&mut self, network: &Network, state: &TrafficState, own: &Occupant) -> f32 {
        let (vehicle, occupancy) = (&state.vehicles[own.vehicle], &state.occupancy);
        if vehicle.lane_change_intent.is_none() && occupancy.queue(own.lane).obstacles == 0 {
            return FAR_M;
        }
        let leader = own.ahead.filter(|_| keeps_room_to_change(network, state, own));
        let to_pass =
            leader.map(|id| &occupancy[id]).or_else(|| Some(occupancy.breakdown_ahead(own.lane, own.nose_m())?.1));
        let Some(to_pass) = to_pass.filter(|other| other.vehicle != own.vehicle && vehicle.shift.is_none()) else {
            return FAR_M;
        };
        self.replan_within(ReplanInterval::Frequent);
        let rolls_m = braking::stopping_distance_m(state.speed_of_m_s(to_pass), FIRM_BRAKING_M_S2);
        pull_out_position_m(state, own, to_pass) + rolls_m - LINE_MARGIN_M - own.position_m
    }

    /// Falls back gently and early behind a leader that merges in from another lane, so as to arrive with a gap to it.
    fn open_gap_for_merge(&mut self, leader: &Leader) {
        let gap = &leader.planned;
        let to_merge_s = gap.to_conflict_m / self.follower.speed_m_s.max(1.0);
        let wanted_m = JAM_GAP_M + self.follower.speed_m_s * (self.follower.idm.time_gap_s - gap.time_gap_relief_s);
        let spare_m = gap.gap_m + (leader.speed_m_s - self.follower.speed_m_s) * to_merge_s - wanted_m;
        if to_merge_s > MIN_MERGE_NOTICE_S {
            let allowed_m_s2 = (2.0 * spare_m / (to_merge_s * to_merge_s)).max(-COURTEOUS_BRAKING_M_S2);
            self.limit_acceleration(allowed_m_s2, BindingConstraint::Leader(leader.occupant));
        }
    }

    /// Keeps, of the turns ahead, the one whose braking curve is lowest.
    #[inline(always)]
    fn slow_for_turn(&mut self, network: &Network, own: &Occupant, via: ConnectorId) {
        let (connector, kept) = (&network.connectors[via], &mut self.constraints);
        let (to_turn_m, speed_m2_s2) = (-own.position_m - connector.path.length_m, connector.entry_speed_m_s.powi(2));
        if to_turn_m > 0.0
            && speed_m2_s2 - kept.turn_speed_m2_s2 < 2.0 * BEND_BRAKING_M_S2 * (kept.to_turn_m - to_turn_m)
        {
            (kept.to_turn_m, kept.turn_speed_m2_s2) = (to_turn_m, speed_m2_s2);
        }
    }

    /// Every earlier claim that conflicts acts as a leader on the vehicle's own path, the conflict's `lead_m` behind
    /// where its holder is. Stopping short of the conflict is always enough too, so the milder of the two applies.
    /// Returns whether one of them is the leader in the lane beyond.
    #[inline]
    fn follow_claims(&mut self, network: &Network, state: &TrafficState, own_id: OccupantId, via: ConnectorId) -> bool {
        let connector = &network.connectors[via];
        let claims = state.occupancy.claims(connector.junction);
        let Some(rank @ 1..) = claims.iter().position(|claim| claim.occupant == own_id) else { return false };
        let (junction, own) = (&network.junctions[connector.junction], &state.occupancy[own_id]);
        let position_m = own.position_m + connector.path.length_m;
        let to_line_m = connector.stop_line_m - LINE_MARGIN_M - position_m - own.front_m;
        // A vehicle on a roundabout does not keep out of its junctions, which would take up room that the ring lacks.
        let can_stop_at_line = network.lanes[connector.from].ring.is_none()
            && braking::stopping_distance_m(self.follower.speed_m_s, self.follower.idm.braking_m_s2)
                < 1.2 * to_line_m + 0.05;
        let time_gap_relief_s = JUNCTION_TIME_GAP_RELIEF * self.follower.idm.time_gap_s;
        let mut follows_lane_leader = false;
        for claim in claims[..rank].iter().rev() {
            let Some(conflict) = junction.conflict((via, own.size()), (claim.connector, claim.size)) else { continue };
            let leader = &state.occupancy[claim.occupant];
            // A route may come back through the same junction.
            if leader.vehicle == own.vehicle {
                continue;
            }
            let leader_m = leader.position_m + claim.connector_length_m;
            if leader_m < conflict.exit_m {
                let mut to_release_m = conflict.exit_m - leader_m;
                if own.ahead == Some(claim.occupant) && leader.position_m < 0.0 {
                    to_release_m = to_release_m.min(HANDOVER_M - leader.position_m);
                    (follows_lane_leader, self.leaders.hides_another) = (true, true);
                }
                let speed_m_s = state.motion.speed_m_s(leader.vehicle);
                // The swept envelopes have margins of their own, so part of the jam gap is already in the lead.
                let gap_m = leader_m - conflict.lead_m - position_m + 0.75 * JAM_GAP_M;
                // The vehicle keeps out of the junction unless its way is about to clear, or it is too late to stop.
                let lacking_m = -gap_m - time_gap_relief_s * self.follower.speed_m_s.min(speed_m_s);
                let clears_soon = lacking_m.min(conflict.exit_m - leader_m) < speed_m_s * MOVE_UP_S;
                let to_entry_m = (conflict.entry_m - LINE_MARGIN_M - position_m).max(to_line_m);
                let to_conflict_m = if can_stop_at_line && !clears_soon { to_line_m } else { to_entry_m };
                let planned = PlannedLeader {
                    vehicle: Some(leader.vehicle),
                    gap_m,
                    time_gap_relief_s,
                    to_conflict_m,
                    to_release_m,
                };
                // On a tight turn the lead is longer than the bodies, and the gap in the lane is then not enough.
                let is_redundant = self.earlier_lane_leader.is_some_and(|(vehicle, lane_gap_m)| {
                    vehicle == leader.vehicle && lane_gap_m < gap_m + 0.25 * JAM_GAP_M
                });
                let holder = Leader { planned, occupant: claim.occupant, speed_m_s, is_redundant };
                self.leaders.add(&self.follower, holder);
                // Whether to wait at the line depends on how the holder gets on.
                if can_stop_at_line && to_entry_m > to_line_m {
                    self.replan_within(ReplanInterval::Periodic);
                }
                if claim.connector != via {
                    let merges_at_speed = network.lanes[connector.from].merges
                        && self.follower.speed_m_s.min(speed_m_s) > MERGING_AT_SPEED_M_S;
                    if merges_at_speed {
                        self.open_gap_for_merge(&holder);
                    }
                    // A driver who is held at the line must see promptly that it may move up.
                    if to_conflict_m < to_entry_m && self.follower.is_held_back_to(self.follower.allowed_m_s2(&holder))
                        || merges_at_speed
                    {
                        self.replan_within(ReplanInterval::Frequent);
                    }
                }
            }
            // A leader on the same connector, and at least as large, already waits for every claim before its own.
            if claim.connector == via && claim.size >= own.size() {
                break;
            }
        }
        follows_lane_leader
    }

    /// Limits the speed of a lane change, and follows the old lane's leader if the nose would reach it before swinging
    /// clear.
    fn allow_for_shift(&mut self, state: &TrafficState, id: VehicleId, shift: &LateralShift) {
        let occupancy = &state.occupancy;
        let (max_speed_m_s, to_start_m) =
            (shift.length_m / MIN_LANE_CHANGE_S, shift.start_m - occupancy.current(id).position_m);
        match state.vehicles[id].activity {
            _ if !shift.crosses_lanes() => {}
            // The way into a parking space is slowed for as a turn is.
            Activity::PullingOver { .. } if to_start_m > 0.0 => {
                (self.constraints.to_turn_m, self.constraints.turn_speed_m2_s2) = (to_start_m, max_speed_m_s.powi(2));
            }
            _ => self.constraints.max_speed_m_s = max_speed_m_s,
        }
        let to_clear_m = shift.position_at_m(NOSE_CLEAR_SHARE) - occupancy.current(id).position_m;
        let Some(old) = occupancy.chain(id).old_lane.map(|old| &occupancy[old]).filter(|_| to_clear_m > 0.0) else {
            return;
        };
        for ahead in std::iter::successors(old.ahead, |&id| occupancy[id].ahead) {
            let leader = &occupancy[ahead];
            let gap_m = leader.tail_m() - old.nose_m();
            if gap_m < to_clear_m + JAM_GAP_M {
                self.replan_within(ReplanInterval::Frequent);
            }
            if self.is_in_way_of_shift(gap_m, to_clear_m) {
                self.follow_in_lane(state, ahead, PlannedLeader { gap_m, ..PlannedLeader::NONE });
            }
            // A leader that is leaving too may drive past the vehicle ahead of it, and so does not shield from that
            // one.
            if leader.role != OccupantRole::LeavingLane {
                break;
            }
        }
    }

    /// Whether the nose would reach a leader `gap_m` ahead before it has swung clear. A driver who could not stop
    /// gently accepts a closer pass, so that a leader which is barely in the way does not cause emergency braking.
    fn is_in_way_of_shift(&self, gap_m: f32, to_clear_m: f32) -> bool {
        let can_stop =
            self.follower.idm.following_m_s2(self.follower.free_road_m_s2, self.follower.speed_m_s, gap_m, 0.0)
                > -FIRM_BRAKING_M_S2;
        gap_m < to_clear_m - if can_stop { USUAL_NOSE_SLACK_M } else { MAX_NOSE_SLACK_M }
    }

    /// Falls back for a vehicle that is being let in, or to a position that the driver has agreed to stay behind.
    #[cold]
    fn make_room(&mut self, state: &TrafficState, id: VehicleId) {
        let (trip, occupancy) = (state.vehicles.trip(id), &state.occupancy);
        if let Some(courtesy) = trip.courtesy.filter(|courtesy| state.vehicles.is_driving(courtesy.merging_vehicle)) {
            let (merging, own) = (occupancy.chain(courtesy.merging_vehicle).current, occupancy.foremost(id));
            let gap_m = occupancy[merging].tail_m() - own.nose_m();
            if own.lane == courtesy.lane && gap_m > 0.0 {
                let merging_m_s = state.motion.speed_m_s(courtesy.merging_vehicle);
                let allowed_m_s2 = self.follower.idm.following_m_s2(
                    self.follower.free_road_m_s2,
                    self.follower.speed_m_s,
                    gap_m - 1.0,
                    merging_m_s,
                );
                self.limit_acceleration(allowed_m_s2.max(-COURTEOUS_BRAKING_M_S2), BindingConstraint::Leader(merging));
            }
        }
        let own = occupancy.current(id);
        if let Some(hold_back) =
            trip.hold_back.filter(|hold_back| hold_back.lane == own.lane && !state.manoeuvres.is_passing(id))
        {
            let braking_m_s2 = self.follower.idm.braking_m_s2;
            let allowed_m_s2 =
                braking::stop_within(self.follower.speed_m_s, hold_back.position_m - own.position_m, braking_m_s2);
            let cause = own.ahead.map_or(BindingConstraint::StopLine, BindingConstraint::Leader);
            self.limit_acceleration(allowed_m_s2.max(-braking_m_s2), cause);
            self.replan_within(ReplanInterval::EveryTick);
        }
    }

    fn limit_acceleration(&mut self, max_m_s2: f32, cause: BindingConstraint) {
        if max_m_s2 < self.constraints.max_acceleration_m_s2 {
            (self.constraints.max_acceleration_m_s2, self.making_room_for) = (max_m_s2, cause);
        }
    }
}
