//! Pure pursuit on a kinematic bicycle, and keeping the lane coordinates in step with the pose that results.

use glam::Vec2;

use super::Traffic;
use super::driver::{greatest, least};
use super::queues::{PlaceId, Queues};
use super::vehicle::{Task, Vehicle, VehicleId};
use crate::roads::Network;
use crate::roads::network::PathPoint;

/// Below this speed a vehicle is standing; above the next it is getting somewhere again.
const STANDING_M_S: f32 = 0.1;
const MOVING_M_S: f32 = 0.8;
/// The old lane is given up when this much of a lane change is done.
const CHANGED_SHARE: f32 = 0.93;

/// The point `ahead_m` along the path from a place's rear axle, walking across lanes and connectors.
#[inline(always)]
pub(super) fn path_point(network: &Network, queues: &Queues, from: PlaceId, ahead_m: f32) -> PathPoint {
    let mut place = &queues.places[from];
    loop {
        let along_m = place.position_m + ahead_m;
        let lane = &network.lanes[place.lane].path;
        match (place.via, place.onward) {
            (Some(via), _) if along_m < 0.0 => {
                let path = &network.connectors[via].path;
                return network.paths.at(path, along_m + path.length_m);
            }
            (_, Some(onward)) if along_m > lane.length_m => place = &queues.places[onward],
            _ => return network.paths.at(lane, along_m),
        }
    }
}

impl Vehicle {
    /// Drives the rear axle `distance_m` along the arc that the wheel sets.
    #[inline(always)]
    pub(super) fn roll(&mut self, distance_m: f32, curvature: f32) {
        // Turning by twice the arctangent of this needs no trigonometry, and errs by the cube of a small angle.
        let half = 0.5 * curvature * distance_m;
        let chord = self.heading + self.heading.perp() * half;
        let step = chord * (distance_m * (1.0 - 0.5 * half * half));
        self.previous = (-step, self.heading);
        self.axle += step.as_dvec2();
        let turned = (chord + chord.perp() * half) * (1.0 - half * half);
        // One Newton step holds the length at one.
        self.heading = turned * (1.5 - 0.5 * turned.length_squared());
        self.wheel = curvature * self.kind.body().wheelbase_m;
    }

    /// The curvature of the arc from the rear axle through `target`, within the steering lock.
    #[inline(always)]
    pub(super) fn curvature_toward(&self, target: Vec2) -> f32 {
        let lock = self.kind.lock_curvature();
        greatest(least(2.0 * self.heading.perp_dot(target) / target.length_squared(), lock), -lock)
    }

    /// Returns the distance covered.
    #[inline(always)]
    pub(super) fn accelerate(&mut self, step_s: f32) -> f32 {
        let before_m_s = self.speed_m_s;
        self.speed_m_s = greatest(before_m_s + self.acceleration_m_s2 * step_s, 0.0);
        0.5 * (before_m_s + self.speed_m_s) * step_s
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

    #[inline(always)]
    pub(super) fn steer_and_move(&mut self, network: &Network, id: VehicleId) {
        let vehicle = &mut self.vehicles[id];
        let distance_m = vehicle.accelerate(self.clock.step_s);
        let speed_m_s = vehicle.speed_m_s;
        if speed_m_s > MOVING_M_S {
            vehicle.standing = 0;
        } else if speed_m_s < STANDING_M_S || vehicle.standing > 0 {
            vehicle.standing += 1;
        }
        if distance_m == 0.0 {
            vehicle.previous = (Vec2::ZERO, vehicle.heading);
            return;
        }
        let target = self.pursuit_point(network, &self.vehicles[id], self.look_ahead_m(speed_m_s));
        let vehicle = &mut self.vehicles[id];
        vehicle.roll(distance_m, vehicle.curvature_toward((target.position - vehicle.axle).as_vec2()));
        let here = path_point(network, &self.queues, vehicle.current, distance_m);
        vehicle.safe_speed_m_s = least(here.safe_speed_m_s, target.safe_speed_m_s);
        let progress_m = distance_m + (vehicle.axle - here.position).as_vec2().dot(here.direction);
        self.advance_places(network, id, progress_m);
        if self.vehicles[id].shift.is_some() {
            self.advance_shift(network, id, distance_m);
        }
    }

    #[inline(always)]
    fn advance_places(&mut self, network: &Network, id: VehicleId, progress_m: f32) {
        let vehicle = &mut self.vehicles[id];
        let mut next = Some(vehicle.oldest);
        while let Some(place) = next.map(|place| &mut self.queues.places[place]) {
            place.position_m += progress_m;
            place.speed_m_s = vehicle.speed_m_s;
            next = place.onward;
        }
        let oldest = &self.queues.places[vehicle.oldest];
        let lane = &network.lanes[oldest.lane];
        if oldest.via.is_some() || oldest.position_m > lane.path.length_m {
            self.cross_boundaries(network, id);
        } else if vehicle.leaves_map && oldest.onward.is_none() && oldest.nose_m() >= lane.stop_m {
            self.finish_trip(network, id);
        }
    }

    /// Moves on to the next place as the axle gets there, and lets go of claims and places as the tail clears.
    fn cross_boundaries(&mut self, network: &Network, id: VehicleId) {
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

    fn advance_shift(&mut self, network: &Network, id: VehicleId, distance_m: f32) {
        let vehicle = &mut self.vehicles[id];
        let Some(shift) = vehicle.shift else { return };
        let position_m = self.queues.places[vehicle.current].position_m;
        if let Some(leaving) = vehicle.leaving {
            let place = &self.queues.places[leaving];
            let along_m =
                network.paths.refine(&network.lanes[place.lane].path, place.position_m + distance_m, vehicle.axle);
            // Beside the vehicle that it is passing, it keeps its rank in the queue.
            let limit_m = place.ahead.map_or(f32::MAX, |ahead| self.queues.places[ahead].position_m - 0.01);
            let place = &mut self.queues.places[leaving];
            (place.position_m, place.speed_m_s) = (along_m.min(limit_m), vehicle.speed_m_s);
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
