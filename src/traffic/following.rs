//! What limits a vehicle's speed: its leaders, the claims before its own, its line and the turn ahead.

use super::Traffic;
use super::admission::LINE_MARGIN_M;
use super::driver::{Driver, JAM_GAP_M, greatest, least};
use super::fleet::{FAR_M, FIRM_BRAKING_M_S2};
use super::lane_change::{CHANGE_LEAST_S, CLEARED_SHARE, pull_out_gap_m};
use super::queues::{Place, PlaceId, Role};
use super::review::Urgency;
use super::vehicle::{Task, Vehicle, VehicleId};
use crate::roads::Network;
use crate::roads::network::{BEND_BRAKING_M_S2, ConnectorId};

/// A driver moves up from the line when an earlier claim will be out of the way within this time.
const MOVE_UP_S: f32 = 2.5;
/// Drivers give up this share of their time gap while in a junction, as real ones do when they merge.
const JUNCTION_TOLERANCE: f32 = 0.27;
/// The hardest that anyone brakes to let another in.
const COURTEOUS_BRAKING_M_S2: f32 = 1.5;
/// A leader that takes less than this off the acceleration cannot come to matter before a routine review.
const SLIGHT_M_S2: f32 = 0.3;

/// What holds a vehicle back most.
#[derive(Clone, Copy, Debug)]
pub(super) enum Restraint {
    Nothing,
    Leader(PlaceId),
    Line,
}

/// Something to follow.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    place: Option<PlaceId>,
    /// None if it will not move.
    pub vehicle: Option<VehicleId>,
    pub gap_m: f32,
    /// The part of the time gap that is given up while both move.
    pub tolerance_s: f32,
    /// If stopping within this distance is milder than following, that is enough. Far behind if it never is.
    pub escape_m: f32,
    /// What it allows now.
    acceleration_m_s2: f32,
}

/// All that decides a vehicle's acceleration until its next review. Distances are from where it is now.
pub(super) struct Outlook {
    pub desired_speed_m_s: f32,
    /// The two that allow least, the lesser first.
    pub leads: [Lead; 2],
    pub line_m: f32,
    pub hardest_for_line_m_s2: f32,
    /// The start of the turn ahead that binds most, and the square of the speed that it allows.
    pub turn_m: f32,
    pub turn_m2_s2: f32,
    pub top_speed_m_s: f32,
    /// The most acceleration that making room for another allows.
    pub concession: (f32, Restraint),
    pub urgency: Urgency,
    driver: Driver,
    speed_m_s: f32,
    free_m_s2: f32,
}

impl Outlook {
    #[inline(always)]
    fn follow(&mut self, (id, leader): (PlaceId, &Place), gap_m: f32, tolerance_s: f32, escape_m: f32) {
        let seen_m = gap_m + tolerance_s * least(self.speed_m_s, leader.speed_m_s);
        let restraint_m_s2 = self.driver.restraint(self.speed_m_s, seen_m, leader.speed_m_s);
        let mut acceleration_m_s2 = self.free_m_s2 - restraint_m_s2;
        if escape_m > -LINE_MARGIN_M {
            let stopping_m_s2 = self.driver.stop_within(self.speed_m_s, escape_m);
            acceleration_m_s2 = greatest(acceleration_m_s2, least(stopping_m_s2, self.free_m_s2));
        }
        let vehicle = (leader.role != Role::Held).then_some(leader.vehicle);
        let mut lead = Lead { place: Some(id), vehicle, gap_m, tolerance_s, escape_m, acceleration_m_s2 };
        for kept in &mut self.leads {
            if lead.acceleration_m_s2 < kept.acceleration_m_s2 {
                std::mem::swap(kept, &mut lead);
            }
        }
        // One with an escape may be mild now and firm soon.
        if lead.place.is_some()
            && (lead.acceleration_m_s2 < self.free_m_s2 - SLIGHT_M_S2 || lead.escape_m > -LINE_MARGIN_M)
        {
            self.hurry(Urgency::Brisk);
        }
    }

    #[inline(always)]
    fn hurry(&mut self, urgency: Urgency) {
        self.urgency = self.urgency.max(urgency);
    }

    fn concede(&mut self, acceleration_m_s2: f32, cause: Restraint) {
        if acceleration_m_s2 < self.concession.0 {
            self.concession = (acceleration_m_s2, cause);
        }
    }

    /// The acceleration now, bends aside, and what holds it down.
    pub(super) fn verdict(mut self) -> (f32, Restraint) {
        self.concede(self.free_m_s2, Restraint::Nothing);
        self.concede(
            self.leads[0].acceleration_m_s2,
            self.leads[0].place.map_or(Restraint::Nothing, Restraint::Leader),
        );
        if self.line_m < self.driver.horizon_m(self.speed_m_s) {
            let stopping_m_s2 = self.driver.stop_within(self.speed_m_s, self.line_m);
            self.concede(stopping_m_s2.max(-self.hardest_for_line_m_s2), Restraint::Line);
        }
        self.concession
    }
}

/// The gap that a follower sees. It leaves a broken-down vehicle room to be steered round.
#[inline(always)]
pub(super) fn gap_m(vehicle: &Vehicle, follower: &Place, leader: &Place) -> f32 {
    let gap_m = leader.tail_m() - follower.nose_m();
    if leader.role != Role::Broken {
        return gap_m;
    }
    // One that is already too near brakes no harder for it than it comfortably can.
    let comfortable_m =
        least(gap_m, follower.speed_m_s * (vehicle.driver.time_gap_s + 0.25 * follower.speed_m_s) + 1.5);
    greatest(gap_m - pull_out_gap_m(vehicle.kind) - 1.0 + JAM_GAP_M, comfortable_m)
}

impl Traffic {
    #[inline]
    pub(super) fn outlook(&self, network: &Network, id: VehicleId) -> Outlook {
        let (vehicle, places) = (&self.vehicles[id], &self.queues.places);
        let (mut place_id, mut place) = (vehicle.current, &places[vehicle.current]);
        let limit_m_s = network.lanes[place.lane].speed_limit_m_s;
        let nobody = Lead {
            place: None,
            vehicle: None,
            gap_m: FAR_M,
            tolerance_s: 0.0,
            escape_m: -FAR_M,
            acceleration_m_s2: f32::MAX,
        };
        let mut outlook = Outlook {
            desired_speed_m_s: vehicle.driver.desired_speed_m_s(limit_m_s),
            leads: [nobody; 2],
            line_m: FAR_M,
            hardest_for_line_m_s2: f32::MAX,
            turn_m: FAR_M,
            turn_m2_s2: 0.0,
            top_speed_m_s: f32::MAX,
            concession: (f32::MAX, Restraint::Nothing),
            urgency: if vehicle.oldest == vehicle.newest && place.via.is_none() {
                Urgency::Settled
            } else {
                Urgency::Routine
            },
            driver: vehicle.driver,
            speed_m_s: place.speed_m_s,
            free_m_s2: vehicle.driver.free(place.speed_m_s, limit_m_s),
        };
        loop {
            self.follow_lane(vehicle, place, &mut outlook);
            if let Some(via) = place.via {
                let connector = &network.connectors[via];
                let (turn_m, turn_m2_s2) =
                    (-place.position_m - connector.path.length_m, connector.entry_speed_m_s.powi(2));
                if turn_m > 0.0 && turn_m2_s2 - outlook.turn_m2_s2 < 2.0 * BEND_BRAKING_M_S2 * (outlook.turn_m - turn_m)
                {
                    (outlook.turn_m, outlook.turn_m2_s2) = (turn_m, turn_m2_s2);
                }
                self.follow_claims(network, (place_id, via), &mut outlook);
            }
            let Some(onward) = place.onward else { break };
            (place_id, place) = (onward, &places[onward]);
        }

        outlook.line_m = match vehicle.task {
            Task::PullingOver { stop_at_m } | Task::Broken { stop_at_m } => {
                // Such a spot, unlike a line, may be overshot by a little.
                outlook.hardest_for_line_m_s2 = FIRM_BRAKING_M_S2;
                stop_at_m - place.position_m
            }
            Task::Starting | Task::Ending { .. } => 0.0,
            _ if vehicle.leaves_map => FAR_M,
            _ => network.lanes[place.lane].stop_m - LINE_MARGIN_M - place.nose_m(),
        };
        if let Some(shift) = vehicle.shift {
            if shift.crosses_lanes() {
                outlook.top_speed_m_s = shift.length_m / CHANGE_LEAST_S;
            }
            // The old lane's leader matters only if the nose would reach it before swinging clear.
            let to_clear_m = shift.start_m + CLEARED_SHARE * shift.length_m - places[vehicle.current].position_m;
            if let Some(old) = vehicle.leaving.map(|leaving| &places[leaving]).filter(|_| to_clear_m > 0.0)
                && let Some(ahead) = old.ahead.filter(|&ahead| places[ahead].tail_m() - old.nose_m() < to_clear_m)
            {
                outlook.follow((ahead, &places[ahead]), places[ahead].tail_m() - old.nose_m(), 0.0, -FAR_M);
            }
        }
        if vehicle.attentive {
            self.make_room(id, &mut outlook);
        }
        outlook
    }

    #[inline(always)]
    fn follow_lane(&self, vehicle: &Vehicle, place: &Place, outlook: &mut Outlook) {
        let mut ahead = place.ahead;
        while let Some(id) = ahead {
            let leader = &self.queues.places[id];
            // A leader still in the junction is followed by way of its claim.
            if leader.position_m < 0.0 {
                return outlook.hurry(Urgency::Routine);
            }
            ahead = leader.ahead;
            if leader.vehicle == place.vehicle {
                continue;
            }
            outlook.follow((id, leader), gap_m(vehicle, place, leader), 0.0, -FAR_M);
            match leader.role {
                // The one will soon uncover whoever is beyond it. Those who go by the other first may still be short of it.
                Role::Leaving | Role::Held => outlook.hurry(Urgency::Brisk),
                Role::Broken => return outlook.hurry(Urgency::EveryTick),
                // Nobody is woken when a leader drives off the lane's end.
                Role::Driving if leader.onward.is_some() => return outlook.hurry(Urgency::Routine),
                Role::Driving => return,
            }
        }
    }

    /// Every earlier claim that conflicts acts as a leader on the vehicle's own path, `lead_m` behind where its
    /// holder is. Stopping short of the zone is always enough, so the milder of the two applies.
    #[inline]
    fn follow_claims(&self, network: &Network, (own, via): (PlaceId, ConnectorId), outlook: &mut Outlook) {
        let connector = &network.connectors[via];
        let claims = &self.queues.claims[connector.junction];
        let Some(rank @ 1..) = claims.iter().position(|claim| claim.place == own) else { return };
        let junction = &network.junctions[connector.junction];
        let place = &self.queues.places[own];
        let position_m = place.position_m + connector.path.length_m;
        let to_line_m = connector.line_m - LINE_MARGIN_M - position_m - place.front_m;
        let can_hold_line = outlook.driver.stopping_distance_m(place.speed_m_s) < 1.2 * to_line_m + 0.05;
        let tolerance_s = JUNCTION_TOLERANCE * outlook.driver.time_gap_s;
        for claim in claims[..rank].iter().rev() {
            let Some(conflict) = junction.conflict((via, place.size), (claim.connector, claim.size)) else { continue };
            let leader = &self.queues.places[claim.place];
            // A route may come back through the same junction.
            if leader.vehicle == place.vehicle {
                continue;
            }
            let leader_m = leader.position_m + claim.connector_length_m;
            if leader_m < conflict.exit_m {
                // The envelopes have margins of their own, so part of the jam gap is already in the lead.
                let gap_m = leader_m - conflict.lead_m - position_m + 0.75 * JAM_GAP_M;
                // It keeps out of the box unless the way is about to clear, or it is too late to.
                let lacking_m = -gap_m - tolerance_s * least(place.speed_m_s, leader.speed_m_s);
                let clears_soon = least(lacking_m, conflict.exit_m - leader_m) < leader.speed_m_s * MOVE_UP_S;
                let to_entry_m = greatest(conflict.entry_m - LINE_MARGIN_M - position_m, to_line_m);
                let escape_m = if can_hold_line && !clears_soon { to_line_m } else { to_entry_m };
                outlook.follow((claim.place, leader), gap_m, tolerance_s, escape_m);
                if claim.connector != via {
                    outlook.hurry(Urgency::Brisk);
                }
            }
            // Behind one on the same path and at least as large, it is behind all that that one waits for.
            if claim.connector == via && claim.size >= place.size {
                return;
            }
        }
    }

    /// Falls back for a vehicle that is being let in, or to a position that recovery has asked for.
    #[cold]
    fn make_room(&self, id: VehicleId, outlook: &mut Outlook) {
        let (vehicle, trip) = (&self.vehicles[id], &self.trips[id]);
        let (place, driver) = (&self.queues.places[vehicle.current], &vehicle.driver);
        if let Some(courtesy) = trip.courtesy.filter(|courtesy| self.vehicles[courtesy.to].task == Task::Driving) {
            let other = self.vehicles[courtesy.to].current;
            let (theirs, own) = (&self.queues.places[other], &self.queues.places[vehicle.newest]);
            let gap_m = theirs.tail_m() - own.nose_m();
            if own.lane == courtesy.lane && gap_m > 0.0 {
                let allowed = outlook.free_m_s2 - driver.restraint(place.speed_m_s, gap_m - 1.0, theirs.speed_m_s);
                outlook.concede(allowed.max(-COURTEOUS_BRAKING_M_S2), Restraint::Leader(other));
            }
        }
        if let Some(hold) = trip.hold_back.filter(|hold| hold.lane == place.lane) {
            let allowed = driver.stop_within(place.speed_m_s, hold.position_m - place.position_m);
            outlook.concede(allowed.max(-driver.braking_m_s2), place.ahead.map_or(Restraint::Line, Restraint::Leader));
            outlook.hurry(Urgency::EveryTick);
        }
    }
}
