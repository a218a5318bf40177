//! Speed control: each vehicle takes the least acceleration that its leaders, claims, line and bends allow.

use super::Traffic;
use super::admission::LINE_MARGIN_M;
use super::driver::{EMERGENCY_BRAKING_M_S2, JAM_GAP_M, greatest, least};
use super::lane_change::{CHANGE_LEAST_S, CLEARED_SHARE, pull_out_gap_m};
use super::queues::{Place, PlaceId, Role};
use super::vehicle::{Task, Vehicle, VehicleId};
use crate::roads::Network;
use crate::roads::network::{BEND_BRAKING_M_S2, ConnectorId};

/// A driver closes the difference to a safe speed in this time.
const SPEED_RESPONSE_S: f32 = 0.5;
/// The hardest that a bend or a limit is braked for.
const FIRM_BRAKING_M_S2: f32 = 3.2;
/// A driver moves up from the line when an earlier claim will be out of the way within this time.
const MOVE_UP_S: f32 = 2.5;
/// Drivers give up this share of their time gap while in a junction, as real ones do when they merge.
const JUNCTION_TOLERANCE: f32 = 0.27;
/// The hardest that anyone brakes to let another in.
const COURTEOUS_BRAKING_M_S2: f32 = 1.5;

/// What holds a vehicle back most.
#[derive(Clone, Copy, Debug)]
pub(super) enum Restraint {
    Nothing,
    Leader(PlaceId),
    Line,
}

/// The least acceleration found so far, and its cause.
struct Verdict {
    acceleration_m_s2: f32,
    cause: Restraint,
}

impl Verdict {
    #[inline(always)]
    fn limit(&mut self, acceleration_m_s2: f32, cause: Restraint) {
        if acceleration_m_s2 < self.acceleration_m_s2 {
            *self = Self { acceleration_m_s2, cause };
        }
    }
}

/// The gap that a follower sees. It leaves a broken-down vehicle room to be steered round.
#[inline(always)]
pub(super) fn gap_m(follower: &Vehicle, nose_m: f32, leader: &Place) -> f32 {
    let gap_m = leader.tail_m() - nose_m;
    if leader.role != Role::Broken {
        return gap_m;
    }
    // One that is already too near brakes no harder for it than it comfortably can.
    let comfortable_m =
        least(gap_m, follower.speed_m_s * (follower.driver.time_gap_s + 0.25 * follower.speed_m_s) + 1.5);
    greatest(gap_m - pull_out_gap_m(follower.kind) - 1.0 + JAM_GAP_M, comfortable_m)
}

impl Traffic {
    #[inline(always)]
    pub(super) fn choose_acceleration(&self, network: &Network, id: VehicleId) -> (f32, Restraint) {
        let vehicle = &self.vehicles[id];
        let (driver, speed_m_s) = (&vehicle.driver, vehicle.speed_m_s);
        let places = &self.queues.places;
        let (mut place_id, mut place) = (vehicle.current, &places[vehicle.current]);
        let free = driver.free(speed_m_s, network.lanes[place.lane].speed_limit_m_s);
        let mut verdict = Verdict { acceleration_m_s2: free, cause: Restraint::Nothing };
        let mut safe_speed_m_s = vehicle.safe_speed_m_s;
        loop {
            self.follow_lane(vehicle, place, free, &mut verdict);
            if let Some(via) = place.via {
                let connector = &network.connectors[via];
                let to_start_m = -place.position_m - connector.path.length_m;
                if to_start_m > 0.0 {
                    let room_m = greatest(to_start_m - speed_m_s * SPEED_RESPONSE_S, 0.0);
                    let allowed_m_s = (connector.entry_speed_m_s.powi(2) + 2.0 * BEND_BRAKING_M_S2 * room_m).sqrt();
                    safe_speed_m_s = least(safe_speed_m_s, allowed_m_s);
                }
                self.follow_claims(network, vehicle, (place_id, via), free, &mut verdict);
            }
            let Some(onward) = place.onward else { break };
            (place_id, place) = (onward, &places[onward]);
        }

        let mut to_stop_m = network.lanes[place.lane].stop_m - LINE_MARGIN_M - place.nose_m();
        match vehicle.task {
            Task::PullingOver { stop_at_m } | Task::Broken { stop_at_m } => to_stop_m = stop_at_m - place.position_m,
            Task::Starting | Task::Ending { .. } => to_stop_m = 0.0,
            _ if vehicle.leaves_map => to_stop_m = f32::MAX,
            _ => {}
        }
        if to_stop_m < driver.horizon_m(speed_m_s) {
            // A spot at the kerb, unlike a line, may be overshot by a little.
            let hardest_m_s2 =
                if matches!(vehicle.task, Task::PullingOver { .. }) { FIRM_BRAKING_M_S2 } else { f32::MAX };
            verdict.limit(greatest(driver.stop_within(speed_m_s, to_stop_m), -hardest_m_s2), Restraint::Line);
        }
        if let Some(shift) = vehicle.shift {
            if (shift.to_m - shift.from_m).abs() > 2.0 {
                safe_speed_m_s = least(safe_speed_m_s, shift.length_m / CHANGE_LEAST_S);
            }
            if let Some(leaving) = vehicle.leaving {
                // The old lane's leader matters only if the nose would reach it before swinging clear.
                let (old, to_clear_m) = (
                    &places[leaving],
                    shift.start_m + CLEARED_SHARE * shift.length_m - places[vehicle.current].position_m,
                );
                let in_the_way =
                    |&ahead: &PlaceId| to_clear_m > 0.0 && places[ahead].tail_m() - old.nose_m() < to_clear_m;
                if let Some(ahead) = old.ahead.filter(in_the_way) {
                    let restraint =
                        driver.restraint(speed_m_s, places[ahead].tail_m() - old.nose_m(), places[ahead].speed_m_s);
                    verdict.limit(free - restraint, Restraint::Leader(ahead));
                }
            }
        }
        if vehicle.attentive {
            self.make_room(id, free, &mut verdict);
        }
        verdict
            .limit(greatest((safe_speed_m_s - speed_m_s) / SPEED_RESPONSE_S, -FIRM_BRAKING_M_S2), Restraint::Nothing);
        (greatest(verdict.acceleration_m_s2, -EMERGENCY_BRAKING_M_S2), verdict.cause)
    }

    #[inline(always)]
    fn follow_lane(&self, vehicle: &Vehicle, place: &Place, free: f32, verdict: &mut Verdict) {
        let mut ahead = place.ahead;
        while let Some(id) = ahead {
            let leader = &self.queues.places[id];
            // A leader still in the junction is followed by way of its claim.
            if leader.position_m < 0.0 {
                return;
            }
            if leader.vehicle == place.vehicle {
                ahead = leader.ahead;
                continue;
            }
            let gap_m = gap_m(vehicle, place.nose_m(), leader);
            verdict.limit(
                free - vehicle.driver.restraint(vehicle.speed_m_s, gap_m, leader.speed_m_s),
                Restraint::Leader(id),
            );
            // One that is leaving the lane will soon uncover whoever is beyond it.
            ahead = leader.ahead.filter(|_| leader.role == Role::Leaving);
        }
    }

    /// Every earlier claim that conflicts acts as a leader on the vehicle's own path, `lead_m` behind where its
    /// holder is. Stopping short of the zone is always enough, so the milder of the two applies.
    #[inline]
    fn follow_claims(
        &self,
        network: &Network,
        vehicle: &Vehicle,
        (own, via): (PlaceId, ConnectorId),
        free: f32,
        verdict: &mut Verdict,
    ) {
        let connector = &network.connectors[via];
        let claims = &self.queues.claims[connector.junction];
        let Some(rank @ 1..) = claims.iter().position(|claim| claim.place == own) else { return };
        let junction = &network.junctions[connector.junction];
        let place = &self.queues.places[own];
        let position_m = place.position_m + connector.path.length_m;
        let to_line_m = connector.line_m - LINE_MARGIN_M - position_m - place.front_m;
        for claim in claims[..rank].iter().rev() {
            let Some(conflict) = junction.conflict((via, place.size), (claim.connector, claim.size)) else { continue };
            let leader = &self.queues.places[claim.place];
            // A route may come back through the same junction.
            if leader.vehicle == place.vehicle {
                continue;
            }
            let leader_m = leader.position_m + claim.connector_length_m;
            if leader_m < conflict.exit_m {
                let tolerated_m =
                    JUNCTION_TOLERANCE * vehicle.driver.time_gap_s * least(vehicle.speed_m_s, leader.speed_m_s);
                // The envelopes have margins of their own, so part of the jam gap is already in the lead.
                let gap_m = leader_m - conflict.lead_m - position_m + 0.75 * JAM_GAP_M + tolerated_m;
                let mut allowed = free - vehicle.driver.restraint(vehicle.speed_m_s, gap_m, leader.speed_m_s);
                if allowed < verdict.acceleration_m_s2 {
                    // It keeps out of the box unless the way is about to clear, or it is too late to.
                    let clears_soon = least(-gap_m, conflict.exit_m - leader_m) < leader.speed_m_s * MOVE_UP_S;
                    let can_hold_line = vehicle.driver.stopping_distance_m(vehicle.speed_m_s) < 1.2 * to_line_m + 0.05;
                    let to_entry_m = greatest(conflict.entry_m - LINE_MARGIN_M - position_m, to_line_m);
                    let to_stop_m = if can_hold_line && !clears_soon { to_line_m } else { to_entry_m };
                    if to_stop_m > -LINE_MARGIN_M {
                        allowed = greatest(allowed, vehicle.driver.stop_within(vehicle.speed_m_s, to_stop_m));
                    }
                }
                verdict.limit(allowed, Restraint::Leader(claim.place));
            }
            // Behind one on the same path and at least as large, it is behind all that that one waits for.
            if claim.connector == via && claim.size >= place.size {
                return;
            }
        }
    }

    /// Falls back for a vehicle that is being let in, or to a position that recovery has asked for.
    #[cold]
    fn make_room(&self, id: VehicleId, free: f32, verdict: &mut Verdict) {
        let (vehicle, trip) = (&self.vehicles[id], &self.trips[id]);
        let place = &self.queues.places[vehicle.current];
        if let Some(courtesy) = trip.courtesy.filter(|courtesy| self.vehicles[courtesy.to].task == Task::Driving) {
            let other = self.vehicles[courtesy.to].current;
            let (theirs, own) = (&self.queues.places[other], &self.queues.places[vehicle.newest]);
            let gap_m = theirs.tail_m() - own.nose_m();
            if own.lane == courtesy.lane && gap_m > 0.0 {
                let allowed = free - vehicle.driver.restraint(vehicle.speed_m_s, gap_m - 1.0, theirs.speed_m_s);
                verdict.limit(allowed.max(-COURTEOUS_BRAKING_M_S2), Restraint::Leader(other));
            }
        }
        if let Some(hold) = trip.hold_back.filter(|hold| hold.lane == place.lane) {
            let allowed = vehicle.driver.stop_within(vehicle.speed_m_s, hold.position_m - place.position_m);
            verdict.limit(
                allowed.max(-vehicle.driver.braking_m_s2),
                place.ahead.map_or(Restraint::Line, Restraint::Leader),
            );
        }
    }
}
