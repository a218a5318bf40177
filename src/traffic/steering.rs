//! A vehicle's path across lanes and connectors, and letting go of the parts that it has left behind.

use glam::Vec2;

use super::Traffic;
use super::driver::{greatest, least};
use super::queues::{PlaceId, Queues};
use super::vehicle::{Task, Vehicle, VehicleId};
use crate::roads::Network;
use crate::roads::network::{Path, PathPoint};

/// The old lane is given up when this much of a lane change is done.
pub(super) const CHANGED_SHARE: f32 = 0.93;

/// The lane or connector `ahead_m` from a place's rear axle, and how far along it that is.
#[inline(always)]
pub(super) fn path_at<'a>(network: &'a Network, queues: &Queues, from: PlaceId, ahead_m: f32) -> (&'a Path, f32) {
    let mut place = &queues.places[from];
    loop {
        let along_m = place.position_m + ahead_m;
        let lane = &network.lanes[place.lane].path;
        match (place.via, place.onward) {
            (Some(via), _) if along_m < 0.0 => {
                let path = &network.connectors[via].path;
                return (path, least(along_m + path.length_m, path.length_m));
            }
            (_, Some(onward)) if along_m > lane.length_m => place = &queues.places[onward],
            _ => return (lane, along_m),
        }
    }
}

#[inline(always)]
pub(super) fn path_point(network: &Network, queues: &Queues, from: PlaceId, ahead_m: f32) -> PathPoint {
    let (path, along_m) = path_at(network, queues, from, ahead_m);
    network.paths.at(path, along_m)
}

impl Vehicle {
    /// Drives the rear axle `distance_m` along the arc that the wheel sets.
    #[inline(always)]
    pub(super) fn roll(&mut self, distance_m: f32, curvature: f32) {
        // Turning by twice the arctangent of this needs no trigonometry, and errs by the cube of a small angle.
        let half = 0.5 * curvature * distance_m;
        let chord = self.heading + self.heading.perp() * half;
        let step = chord * (distance_m * (1.0 - 0.5 * half * half));
        self.axle += step.as_dvec2();
        let turned = (chord + chord.perp() * half) * (1.0 - half * half);
        // One Newton step holds the length at one.
        self.heading = turned * (1.5 - 0.5 * turned.length_squared());
        (self.rolled_m, self.curvature) = (distance_m, curvature);
    }

    /// The curvature of the arc from the rear axle through `target`, within the steering lock.
    #[inline(always)]
    pub(super) fn curvature_toward(&self, target: Vec2) -> f32 {
        let lock = self.kind.lock_curvature();
        greatest(least(2.0 * self.heading.perp_dot(target) / target.length_squared(), lock), -lock)
    }
}

impl Traffic {
    #[inline(always)]
    pub(super) fn look_ahead_m(&self, speed_m_s: f32) -> f32 {
        greatest(speed_m_s * self.settings.look_ahead_time_s, self.settings.min_look_ahead_m)
    }

    /// The point that the vehicle steers for, `ahead_m` along its path and offset by any shift.
    #[inline(always)]
    pub(super) fn pursuit_point(&self, network: &Network, vehicle: &Vehicle, ahead_m: f32) -> PathPoint {
        let mut point = path_point(network, &self.queues, vehicle.current, ahead_m);
        if let Some(shift) = &vehicle.shift {
            let offset_m = shift.offset_m(self.queues.places[vehicle.current].position_m + ahead_m);
            point.position += (point.direction.perp() * offset_m).as_dvec2();
        }
        point
    }

    /// Moves on to the next place as the axle gets there, and lets go of claims and places as the tail clears.
    #[inline]
    pub(super) fn cross_boundaries(&mut self, network: &Network, id: VehicleId) {
        loop {
            let vehicle = &mut self.vehicles[id];
            let current = &self.queues.places[vehicle.current];
            let lane = &network.lanes[current.lane];
            let Some(onward) = current.onward.filter(|_| current.position_m > lane.path.length_m) else { break };
            vehicle.current = onward;
            self.note_lane_left(network, id, lane.way);
        }
        loop {
            let vehicle = &mut self.vehicles[id];
            let (oldest_id, oldest) = (vehicle.oldest, &self.queues.places[vehicle.oldest]);
            let (lane, tail_m, onward) = (&network.lanes[oldest.lane], oldest.tail_m(), oldest.onward);
            let at_edge = vehicle.leaves_map
                && self.queues.places[vehicle.newest].nose_m()
                    >= network.lanes[self.queues.places[vehicle.newest].lane].stop_m;
            if at_edge && vehicle.task == Task::Driving {
                return self.finish_trip(network, id);
            }
            // The envelope's tail, which the conflicts were worked out for, may be longer than the body's.
            if oldest.via.is_some() && oldest.position_m - oldest.size.envelope().rear_m >= lane.clear_m {
                self.queues.release_claim(network, oldest_id);
            }
            let cleared = self.queues.places[oldest_id].via.is_none() && tail_m > lane.path.length_m;
            let Some(onward) = onward.filter(|_| cleared) else { break };
            vehicle.oldest = onward;
            self.queues.remove(network, oldest_id);
        }
    }

    pub(super) fn advance_shift(&mut self, network: &Network, id: VehicleId) {
        let vehicle = &mut self.vehicles[id];
        let Some(shift) = vehicle.shift else { return };
        let position_m = self.queues.places[vehicle.current].position_m;
        if let Some(leaving) = vehicle.leaving {
            let place = &self.queues.places[leaving];
            let along_m = network.paths.refine(&network.lanes[place.lane].path, place.position_m, vehicle.axle);
            // Beside the vehicle that it is passing, it keeps its rank in the queue.
            let limit_m = place.ahead.map_or(f32::MAX, |ahead| self.queues.places[ahead].position_m - 0.01);
            self.queues.places[leaving].position_m = along_m.min(limit_m);
            if position_m >= shift.start_m + CHANGED_SHARE * shift.length_m {
                self.queues.remove(network, leaving);
                vehicle.leaving = None;
            }
        }
        if position_m >= shift.end_m() && shift.to_m == 0.0 {
            vehicle.shift = None;
        }
    }
}
