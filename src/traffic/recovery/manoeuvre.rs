//! Driving off the lane's line, slowly and within held space: reversing, passing an obstacle and turning round.

use super::holds::Holds;
use super::turn_plan::{END_ROOM_M, TurnShape};
use crate::roads::Network;
use crate::traffic::Traffic;
use crate::traffic::lane_change::least_change_m;
use crate::traffic::queues::{Place, Role};
use crate::traffic::steering::path_point;
use crate::traffic::vehicle::{Shift, Task, Tick, Vehicle, VehicleId};

/// Walking pace, reached and lost gently.
const SHUNTING_M_S: f32 = 1.6;
const SHUNTING_M_S2: f32 = 1.2;
/// A leg this near its end is done.
const LEG_SLACK_M: f32 = 1e-4;
/// After a manoeuvre, the traffic that it held up has the road for this long.
const TAKE_TURNS_S: f32 = 10.0;

#[derive(Clone, Debug)]
pub(in crate::traffic) enum Action {
    Reverse {
        to_m: f32,
    },
    /// Out into the oncoming lane, `offset_m` to the side, and back in from `return_m`.
    Pass {
        offset_m: f32,
        return_m: f32,
    },
    TurnRound {
        shape: TurnShape,
        leg: usize,
        done_m: f32,
    },
}

#[derive(Clone, Debug)]
pub(in crate::traffic) struct Manoeuvre {
    pub action: Action,
    /// For a turn, the last is in the lane that it ends in.
    pub holds: Holds,
    /// While it waits for the holds to empty: when it gives up.
    pub pending_until: Option<Tick>,
}

impl Vehicle {
    /// Speeds up and slows to stop after `to_go_m`, negative in reverse, and returns this step's share of it.
    fn shunt(&mut self, to_go_m: f32, step_s: f32) -> f32 {
        let before_m_s = self.speed_m_s.abs();
        // In whole steps, or the last would claim more speed than it has way left for.
        let half_step_m_s = SHUNTING_M_S2 * step_s / 2.0;
        let stoppable_m_s = (half_step_m_s.powi(2) + 2.0 * SHUNTING_M_S2 * to_go_m.abs()).sqrt() - half_step_m_s;
        let speed_m_s = (before_m_s + SHUNTING_M_S2 * step_s).min(SHUNTING_M_S).min(stoppable_m_s);
        self.speed_m_s = speed_m_s.copysign(to_go_m);
        self.acceleration_m_s2 = (speed_m_s - before_m_s) / step_s;
        self.standing = 0;
        (speed_m_s * step_s).min(to_go_m.abs()).copysign(to_go_m)
    }
}

impl Traffic {
    pub(in crate::traffic) fn abandon_manoeuvre(&mut self, network: &Network, id: VehicleId) {
        for hold in self.trips[id].manoeuvre.take().into_iter().flat_map(|manoeuvre| manoeuvre.holds) {
            self.queues.remove(network, hold);
        }
    }

    fn end_manoeuvre(&mut self, network: &Network, id: VehicleId) {
        self.abandon_manoeuvre(network, id);
        let vehicle = &mut self.vehicles[id];
        let place = &mut self.queues.places[vehicle.current];
        [place.rear_m, place.front_m] = vehicle.kind.body().extents_m();
        vehicle.task = Task::Driving;
        self.queues.disturb_follower(vehicle.current);
    }

    fn let_others_go(&mut self, network: &Network, id: VehicleId) {
        let link = self.link_of(network, id);
        self.recovery.link_busy_until[link] = self.clock.after(TAKE_TURNS_S);
    }

    /// One tick of a vehicle whose task is to manoeuvre. False if the fleet is to move it, as in passing.
    #[cold]
    pub(in crate::traffic) fn manoeuvre(&mut self, network: &Network, id: VehicleId) -> bool {
        let Some(manoeuvre) = &self.trips[id].manoeuvre else { return false };
        let action = manoeuvre.action.clone();
        self.vehicles[id].rolled_m = 0.0;
        if let Some(until) = manoeuvre.pending_until {
            self.vehicles[id].standing += 1;
            let ahead = self.queues.places[self.vehicles[id].current].ahead;
            let is_repaired = ahead.is_none_or(|ahead| self.queues.places[ahead].role != Role::Broken);
            if matches!(action, Action::Pass { .. }) && is_repaired {
                self.end_manoeuvre(network, id);
            } else if self.holds_are_empty(&manoeuvre.holds) {
                self.begin(id, &action);
            } else if self.clock.now >= until {
                self.let_others_go(network, id);
                self.end_manoeuvre(network, id);
            }
            return true;
        }
        match action {
            Action::Reverse { to_m } => self.reverse(network, id, to_m),
            Action::Pass { offset_m, return_m } => self.pass(network, id, offset_m, return_m),
            Action::TurnRound { shape, leg, done_m } => self.turn_round(network, id, shape, leg, done_m),
        }
        !matches!(action, Action::Pass { .. })
    }

    fn begin(&mut self, id: VehicleId, action: &Action) {
        let Some(manoeuvre) = &mut self.trips[id].manoeuvre else { return };
        let vehicle = &mut self.vehicles[id];
        let place = self.queues.places[vehicle.current].clone();
        manoeuvre.pending_until = None;
        self.stats.recoveries += 1;
        let (Action::Pass { offset_m, .. }, Some(obstacle)) = (action, place.ahead) else { return };
        // Its old spot stays taken, so that nobody moves up beside it while it swings out.
        let old_spot = Place { role: Role::Held, booked_m: 0.0, ..place };
        manoeuvre.holds.push(self.queues.insert(old_spot, Some(vehicle.current)));
        self.queues.move_ahead_of(vehicle.current, obstacle);
        self.trips[id].hold_back = None;
        vehicle.shift = Some(Shift {
            start_m: place.position_m,
            length_m: least_change_m(vehicle.kind),
            from_m: 0.0,
            to_m: *offset_m,
        });
    }

    fn reverse(&mut self, network: &Network, id: VehicleId, to_m: f32) {
        let to_go_m = to_m - self.queues.places[self.vehicles[id].current].position_m;
        if to_go_m > -0.01 {
            self.vehicles[id].speed_m_s = 0.0;
            return self.end_manoeuvre(network, id);
        }
        let distance_m = self.vehicles[id].shunt(to_go_m, self.clock.step_s);
        // Pure pursuit works backward too, with the point behind the axle.
        let target = path_point(network, &self.queues, self.vehicles[id].current, -self.look_ahead_m(0.0));
        let vehicle = &mut self.vehicles[id];
        vehicle.roll(distance_m, vehicle.curvature_toward((target.position - vehicle.axle).as_vec2()));
        let place = &mut self.queues.places[vehicle.current];
        let tail_m = place.tail_m();
        place.position_m =
            network.paths.refine(&network.lanes[place.lane].path, place.position_m + distance_m, vehicle.axle);
        place.rear_m = place.position_m - tail_m;
    }

    fn pass(&mut self, network: &Network, id: VehicleId, offset_m: f32, return_m: f32) {
        let look_ahead_m = self.look_ahead_m(self.vehicles[id].speed_m_s);
        let vehicle = &mut self.vehicles[id];
        match vehicle.shift {
            Some(shift)
                if shift.to_m != 0.0 && self.queues.places[vehicle.current].position_m + look_ahead_m >= return_m =>
            {
                vehicle.shift = Some(Shift { start_m: return_m, from_m: offset_m, to_m: 0.0, ..shift });
            }
            Some(_) => {}
            None => {
                self.let_others_go(network, id);
                self.end_manoeuvre(network, id);
            }
        }
    }

    fn turn_round(&mut self, network: &Network, id: VehicleId, shape: TurnShape, mut leg: usize, mut done_m: f32) {
        let legs = self.recovery.turn_plan(shape).unwrap_or_default();
        let Some(&now) = legs.get(leg) else { return self.drive_off_the_other_way(network, id) };
        let same_gear = legs[leg + 1..].iter().take_while(|next| next.distance_m * now.distance_m > 0.0);
        let to_go_m = now.distance_m - done_m + same_gear.map(|next| next.distance_m).sum::<f32>();
        let vehicle = &mut self.vehicles[id];
        let mut left_m = vehicle.shunt(to_go_m, self.clock.step_s);
        let rolled_m = left_m;
        if (left_m - to_go_m).abs() < LEG_SLACK_M {
            vehicle.speed_m_s = 0.0;
        }
        // One tick may span the end of a leg.
        while let Some(now) = legs.get(leg).filter(|now| now.distance_m * left_m > 0.0) {
            let distance_m = left_m.abs().min((now.distance_m - done_m).abs()).copysign(left_m);
            vehicle.roll(distance_m, -now.curvature * network.drive_on.sign() as f32);
            (left_m, done_m) = (left_m - distance_m, done_m + distance_m);
            if (now.distance_m - done_m).abs() < LEG_SLACK_M {
                (leg, done_m) = (leg + 1, 0.0);
            }
        }
        vehicle.rolled_m = rolled_m;
        if let Some(manoeuvre) = &mut self.trips[id].manoeuvre {
            manoeuvre.action = Action::TurnRound { shape, leg, done_m };
        }
    }

    /// Trades the old place for one in the stretch held in the far lane.
    fn drive_off_the_other_way(&mut self, network: &Network, id: VehicleId) {
        let Some(&hold) = self.trips[id].manoeuvre.as_ref().and_then(|manoeuvre| manoeuvre.holds.last()) else {
            return;
        };
        let vehicle = &mut self.vehicles[id];
        let Place { lane, position_m, .. } = self.queues.places[hold];
        let path = &network.lanes[lane].path;
        let position_m = network.paths.locate(path, position_m, vehicle.axle);
        let place = self
            .queues
            .insert(Place::new(id, vehicle.size(), lane, position_m, vehicle.kind.body().extents_m()), Some(hold));
        self.queues.remove(network, vehicle.current);
        (vehicle.oldest, vehicle.current, vehicle.newest) = (place, place, place);
        let middle = network.paths.at(path, position_m);
        let from_m = middle.direction.perp_dot((vehicle.axle - middle.position).as_vec2());
        let room_m = network.lanes[lane].stop_m - self.queues.places[place].nose_m() - 1.0;
        vehicle.shift = Some(Shift {
            start_m: position_m,
            length_m: room_m.clamp(END_ROOM_M, least_change_m(vehicle.kind) / 2.0),
            from_m,
            to_m: 0.0,
        });
        self.end_manoeuvre(network, id);
        self.start_afresh(network, id);
    }
}
