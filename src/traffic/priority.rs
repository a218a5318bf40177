//! Gap acceptance: whether a vehicle that must give way would clear the junction before priority traffic arrives.

use super::Traffic;
use super::admission::Refusal;
use super::queues::Role;
use super::vehicle::{Task, VehicleId};
use crate::roads::Network;
use crate::roads::network::{Approach, ConnectorId};

/// The gap that a driver wants shrinks to nothing between these waits. Any gap is safe, since a vehicle that
/// has not been admitted can always stop at its line.
const PATIENT_S: f32 = 15.0;
const DESPERATE_S: f32 = 60.0;
/// Vehicles are taken to move at least this fast once they may.
const CRAWL_M_S: f32 = 2.5;
/// A driver watches this many of the vehicles coming on each lane.
const VEHICLES_WATCHED: usize = 4;

impl Traffic {
    /// The vehicle that `id` must wait for before taking `via`, whose line is `to_line_m` ahead.
    pub(super) fn priority_vehicle(
        &self,
        network: &Network,
        id: VehicleId,
        via: ConnectorId,
        to_line_m: f32,
    ) -> Option<VehicleId> {
        let (vehicle, connector) = (&self.vehicles[id], &network.connectors[via]);
        let junction = &network.junctions[connector.junction];
        let own = (via, vehicle.size());
        let signalled = connector.approach == Approach::Signal;
        // At signals the wait ends with a protected phase instead.
        let waited_s = if signalled { 0.0 } else { self.clock.seconds(vehicle.standing) };
        if waited_s >= DESPERATE_S {
            return None;
        }
        let gap_s = connector.critical_gap_s * ((DESPERATE_S - waited_s) / (DESPERATE_S - PATIENT_S)).min(1.0);

        // It sets off when it has reached the line and those already admitted are out of its way.
        let mut start_s =
            to_line_m / ((vehicle.speed_m_s + connector.entry_speed_m_s.min(vehicle.speed_m_s)) / 2.0).max(CRAWL_M_S);
        let at_line_m = connector.line_m - vehicle.kind.body().front_m();
        for claim in &self.queues.claims[connector.junction] {
            if let Some(conflict) = junction.conflict(own, (claim.connector, claim.size)) {
                let place = &self.queues.places[claim.place];
                let to_go_m =
                    conflict.exit_m.min(at_line_m + conflict.lead_m) - place.position_m - claim.connector_length_m;
                start_s = start_s.max(to_go_m / place.speed_m_s.max(CRAWL_M_S));
            }
        }

        let ways =
            junction.arms.iter().filter_map(|arm| arm.incoming).filter(|&way| way != network.lanes[connector.from].way);
        for lane in ways.flat_map(|way| network.ways[way].lanes.iter()) {
            let waiting = self
                .queues
                .front_to_back(lane)
                .filter(|(_, place)| place.onward.is_none() && place.role != Role::Leaving);
            for (_, place) in waiting.take(VEHICLES_WATCHED) {
                let other = &self.vehicles[place.vehicle];
                // Nobody behind one that is itself held up can come.
                let held_up = matches!(other.refusal, Some(Refusal::Red | Refusal::NoRoom(_) | Refusal::Closed))
                    || other.refusal.is_some() && other.standing > 0;
                if held_up || place.is_obstacle() || other.task != Task::Driving {
                    break;
                }
                let Some(their_via) = other.next else { continue };
                let theirs = &network.connectors[their_via];
                if theirs.from != lane
                    || theirs.rank <= connector.rank
                    || signalled && !self.signals[connector.junction].is_green(theirs.group)
                {
                    continue;
                }
                let Some(conflict) = junction.conflict((their_via, place.size), own) else { continue };
                let distance_m = network.lanes[lane].path.length_m + conflict.entry_m - place.position_m;
                let reached_m_s =
                    (place.speed_m_s.powi(2) + 2.0 * other.driver.acceleration_m_s2 * distance_m.max(0.0)).sqrt();
                let mean_m_s = (place.speed_m_s + reached_m_s.min(theirs.entry_speed_m_s)) / 2.0;
                if distance_m < (start_s + gap_s) * mean_m_s {
                    return Some(place.vehicle);
                }
            }
        }
        None
    }
}
