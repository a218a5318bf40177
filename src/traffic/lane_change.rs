//! MOBIL lane changes: to overtake and return, for the turns ahead, and round obstacles.
//!
//! A change is signalled first, then holds a place in both lanes until it is done. It never starts ahead of a
//! vehicle that has been admitted to the next junction, and always ends before the line.

use super::admission::LINE_MARGIN_M;
use super::driver::JAM_GAP_M;
use super::following::gap_m;
use super::queues::{Place, PlaceId, Role};
use super::vehicle::{Courtesy, Intent, Shift, Vehicle, VehicleId};
use super::{Traffic, TrafficSettings, VehicleKind};
use crate::roads::Network;
use crate::roads::network::{LaneId, Size};

/// A change is laid out to take this long at the present speed, and is never driven faster than the second.
const CHANGE_S: f32 = 4.2;
pub(super) const CHANGE_LEAST_S: f32 = 3.2;
/// This far through a change, the nose has swung clear of the old lane.
pub(super) const CLEARED_SHARE: f32 = 0.62;
const SIGNAL_S: f32 = 1.0;
/// After a change the driver keeps the lane this long, unless the route needs another.
const SETTLE_S: f32 = 8.0;
/// MOBIL: the braking that a change may impose.
const SAFE_BRAKING_M_S2: f32 = 2.5;
/// The pull of a lane that suits the turns after the next.
const FORESIGHT_BIAS_M_S2: f32 = 0.7;
/// Each lane between a vehicle and its turn is crossed within this distance, and this time, of the line.
const SORTING_M: f32 = 120.0;
const SORTING_S: f32 = 14.0;
/// An obstacle nearer than this, or this time away, is a reason to leave its lane.
const OBSTACLE_SIGHT_M: f32 = 80.0;
const OBSTACLE_SIGHT_S: f32 = 8.0;
/// The pull of a lane that the route or an obstacle demands, which outweighs all else.
const NEED_M_S2: f32 = 100.0;
/// A vehicle's nose swings past its new lane, for which a bend slower than this leaves no room.
const LIGHT_LEAST_BEND_SPEED_M_S: f32 = 7.0;
const HEAVY_LEAST_BEND_SPEED_M_S: f32 = 12.0;

/// The shortest change, set by the steering lock and by how far the nose may swing.
pub(super) fn least_change_m(kind: VehicleKind) -> f32 {
    match kind.size() {
        Size::Light => 14.0,
        Size::Heavy => 30.0,
    }
}

/// The gap from which a standing vehicle can steer round the one ahead.
#[inline]
pub(super) fn pull_out_gap_m(kind: VehicleKind) -> f32 {
    CLEARED_SHARE * least_change_m(kind) + 0.5
}

/// A place in another lane that could be taken now.
struct Opening {
    lane: LaneId,
    position_m: f32,
    behind: Option<PlaceId>,
    length_m: f32,
    /// MOBIL's gain for the driver and, weighted by politeness, for those behind.
    gain_m_s2: f32,
    /// Whether it would have to stop astride the lanes.
    stalls: bool,
}

/// Why there is no opening.
enum Hindrance {
    Follower(PlaceId),
    Other,
}

impl Traffic {
    /// The last position at which a change can start on the vehicle's newest lane.
    pub(super) fn last_chance_m(&self, network: &Network, vehicle: &Vehicle) -> f32 {
        let place = &self.queues.places[vehicle.newest];
        network.lanes[place.lane].stop_m - 3.0 * LINE_MARGIN_M - place.front_m - least_change_m(vehicle.kind)
    }

    /// The nearest broken-down vehicle in a lane from `position_m` on.
    pub(super) fn wreck_ahead(&self, lane: LaneId, position_m: f32) -> Option<(PlaceId, &Place)> {
        let blocked = self.queues.lanes[lane].obstacles > 0;
        let ahead = |(_, place): &(PlaceId, &Place)| place.role == Role::Broken && place.nose_m() > position_m;
        blocked.then(|| self.queues.back_to_front(lane).find(ahead)).flatten()
    }

    pub(super) fn consider_lane_change(&mut self, network: &Network, id: VehicleId) {
        let (vehicle, trip) = (&self.vehicles[id], &self.trips[id]);
        let place = &self.queues.places[vehicle.current];
        let lane = &network.lanes[place.lane];
        let lanes = network.lanes_abreast(place.lane);
        if lanes.len() < 2 || vehicle.oldest != vehicle.newest || place.via.is_some() || vehicle.shift.is_some() {
            self.trips[id].intent = None;
            return;
        }
        let sight_m = OBSTACLE_SIGHT_M.max(vehicle.speed_m_s * OBSTACLE_SIGHT_S);
        let blocked = |lane| {
            self.wreck_ahead(lane, place.tail_m()).is_some_and(|(_, wreck)| wreck.tail_m() - place.nose_m() < sight_m)
        };
        let open_lanes =
            lanes.iter().enumerate().filter(|&(_, lane)| !blocked(lane)).fold(0, |set, (index, _)| set | 1 << index);
        let steps_to = |set: u16, from: u8| {
            (0..lanes.len() as u8).filter(|index| set >> index & 1 == 1).map(|index| index.abs_diff(from)).min()
        };
        let end_m = if trip.route.is_empty() { trip.goal.kerb_m.unwrap_or(lane.stop_m) } else { lane.stop_m };
        let sorting_m = SORTING_M.max(vehicle.speed_m_s * SORTING_S);
        // How badly a lane suits the route: an obstacle comes first, then a turn too near to put off.
        let misfit = |index: u8| {
            let for_turn = steps_to(trip.good_lanes, index)
                .filter(|&steps| end_m - place.position_m < sorting_m * f32::from(steps + 1));
            16 * steps_to(open_lanes, index).unwrap_or(0) + for_turn.unwrap_or(0)
        };

        let TrafficSettings { change_threshold_m_s2, kerb_bias_m_s2, .. } = self.settings;
        let mut best: Option<(f32, bool, Opening)> = None;
        let mut hindered = None;
        for toward_kerb in [true, false] {
            let Some(target) = network.lane_beside(place.lane, toward_kerb) else { continue };
            let index = network.lanes[target].index;
            let needed = misfit(index) < misfit(lane.index);
            let settling = self.clock.seconds_since(trip.last_lane_change) < SETTLE_S;
            if misfit(index) > misfit(lane.index) || !needed && (settling || vehicle.standing > 0) {
                continue;
            }
            let foresight = f32::from(steps_to(trip.best_lanes, lane.index).unwrap_or(0))
                - f32::from(steps_to(trip.best_lanes, index).unwrap_or(0));
            let near_turns = end_m - place.position_m < 3.0 * sorting_m;
            let bias_m_s2 = if toward_kerb { kerb_bias_m_s2 } else { -kerb_bias_m_s2 }
                + if near_turns { foresight * FORESIGHT_BIAS_M_S2 } else { 0.0 };
            // No opening can give more than what the leader and the follower lose now.
            let held_back_m_s2 =
                vehicle.driver.free(vehicle.speed_m_s, lane.speed_limit_m_s) - vehicle.acceleration_m_s2;
            if !needed && held_back_m_s2 + bias_m_s2 < change_threshold_m_s2 && !(toward_kerb && place.behind.is_some())
            {
                continue;
            }
            match self.opening(network, id, target) {
                Ok(opening) => {
                    let incentive = opening.gain_m_s2 + bias_m_s2 + if needed { NEED_M_S2 } else { 0.0 };
                    let worthwhile = incentive > best.as_ref().map_or(change_threshold_m_s2, |best| best.0);
                    if worthwhile && (needed || !opening.stalls) {
                        best = Some((incentive, toward_kerb, opening));
                    }
                }
                Err(hindrance) if needed => hindered = Some((toward_kerb, hindrance)),
                Err(_) => {}
            }
        }

        let toward_kerb = best.as_ref().map(|best| best.1).or(hindered.as_ref().map(|hindered| hindered.0));
        let side =
            toward_kerb.map(|toward_kerb| if toward_kerb { network.drive_on } else { network.drive_on.opposite() });
        let intent = side.map(|side| {
            trip.intent.filter(|intent| intent.side == side).unwrap_or(Intent { side, since: self.clock.now })
        });
        self.trips[id].intent = intent;
        self.vehicles[id].attentive |= intent.is_some();
        match (best, hindered, intent) {
            (Some((.., opening)), _, Some(intent)) if self.clock.seconds_since(intent.since) >= SIGNAL_S => {
                self.change_lane(network, id, &opening)
            }
            (Some((incentive, _, Opening { behind: Some(follower), .. })), ..) if incentive > NEED_M_S2 / 2.0 => {
                self.ask_to_be_let_in(id, follower)
            }
            (None, Some((_, Hindrance::Follower(follower))), _) => self.ask_to_be_let_in(id, follower),
            _ => {}
        }
    }

    fn ask_to_be_let_in(&mut self, id: VehicleId, mut follower: PlaceId) {
        let own = &self.queues.places[self.vehicles[id].current];
        // The first that can fall back gently does; those nearer go by.
        loop {
            let place = &self.queues.places[follower];
            let closing_m_s = (place.speed_m_s - own.speed_m_s).max(0.0);
            if place.onward.is_none()
                && own.tail_m() - place.nose_m() > JAM_GAP_M + closing_m_s * (1.0 + closing_m_s / 3.0)
            {
                self.trips[place.vehicle].courtesy =
                    Some(Courtesy { lane: place.lane, to: id, until: self.clock.after(1.0) });
                return self.alert(place.vehicle);
            }
            let Some(behind) = place.behind else { return };
            follower = behind;
        }
    }

    /// What IDM would take off a place's acceleration behind `leader`.
    fn restraint_behind(&self, follower: &Place, leader: Option<&Place>) -> f32 {
        let vehicle = &self.vehicles[follower.vehicle];
        leader.map_or(0.0, |leader| {
            vehicle.driver.restraint(follower.speed_m_s, gap_m(vehicle, follower, leader), leader.speed_m_s)
        })
    }

    /// Whether `follower` can take `newcomer` as its leader, braking no harder than `braking_m_s2`.
    pub(super) fn can_follow(&self, network: &Network, follower: &Place, newcomer: &Place, braking_m_s2: f32) -> bool {
        let free = self.vehicles[follower.vehicle]
            .driver
            .free(follower.speed_m_s, network.lanes[follower.lane].speed_limit_m_s);
        newcomer.tail_m() - follower.nose_m() > 0.75 * JAM_GAP_M
            && free - self.restraint_behind(follower, Some(newcomer)) > -braking_m_s2
    }

    fn opening(&self, network: &Network, id: VehicleId, target: LaneId) -> Result<Opening, Hindrance> {
        let vehicle = &self.vehicles[id];
        let places = &self.queues.places;
        let (old, lane) = (&places[vehicle.current], &network.lanes[target]);
        let position_m = network.paths.locate(
            &lane.path,
            old.position_m * lane.path.length_m / network.lanes[old.lane].path.length_m,
            vehicle.axle,
        );
        let new = Place { lane: target, position_m, ..old.clone() };
        let room_m = lane.stop_m.min(network.lanes[old.lane].stop_m - old.position_m + position_m)
            - 3.0 * LINE_MARGIN_M
            - new.nose_m();
        let length_m = (vehicle.speed_m_s * CHANGE_S).min(room_m).max(least_change_m(vehicle.kind));
        let bend_m_s = network.paths.at(&lane.path, position_m + length_m / 2.0).safe_speed_m_s;
        let straight_enough = bend_m_s
            >= if new.size == Size::Heavy { HEAVY_LEAST_BEND_SPEED_M_S } else { LIGHT_LEAST_BEND_SPEED_M_S }
            || bend_m_s >= lane.speed_limit_m_s;
        let fits = length_m <= room_m && length_m >= vehicle.speed_m_s * CHANGE_LEAST_S && new.tail_m() >= lane.clear_m;
        if !fits || !straight_enough || lane.largest < Some(new.size) || lane.ring.is_some() {
            return Err(Hindrance::Other);
        }
        let (ahead, behind) = self.queues.around(target, position_m);
        let beyond_obstacle = || {
            self.queues
                .front_to_back(target)
                .any(|(_, place)| place.role == Role::Broken && place.position_m < position_m)
        };
        let room_left_m = match self.queues.lanes[target].obstacles > 0 && beyond_obstacle() {
            true => lane.capacity_m() - self.queues.lanes[target].booked_m,
            false => self.spare_room_m(network, target, None),
        };
        if room_left_m < old.booked_m {
            return Err(Hindrance::Other);
        }
        let (leader, follower) = (ahead.map(|id| &places[id]), behind.map(|id| &places[id]));
        let follower_objects = follower.is_some_and(|follower| {
            follower.onward.is_some() || !self.can_follow(network, follower, &new, SAFE_BRAKING_M_S2)
        });
        if follower_objects || leader.is_some_and(|leader| !self.can_follow(network, &new, leader, SAFE_BRAKING_M_S2)) {
            return Err(behind.map_or(Hindrance::Other, Hindrance::Follower));
        }
        let (old_leader, old_follower) = (old.ahead.map(|id| &places[id]), old.behind.map(|id| &places[id]));
        // It could never finish a change begun too near a vehicle that will not move, in either lane.
        let blocked_within = |leader: Option<&Place>, own: &Place, needed_m: f32| {
            leader.is_some_and(|leader| leader.is_obstacle() && leader.tail_m() - own.nose_m() < needed_m)
        };
        let wreck = self.wreck_ahead(target, position_m).map(|(_, wreck)| wreck);
        // On a bend the two lanes' distances drift apart, the more so the longer the change.
        let drift_m = 0.2 + 0.1 * (length_m - least_change_m(vehicle.kind));
        if blocked_within(old_leader, old, CLEARED_SHARE * length_m + drift_m)
            || blocked_within(wreck, &new, length_m + pull_out_gap_m(vehicle.kind) + JAM_GAP_M)
        {
            return Err(Hindrance::Other);
        }
        let for_others = follower.map_or(0.0, |follower| {
            self.restraint_behind(follower, leader) - self.restraint_behind(follower, Some(&new))
        }) + old_follower.map_or(0.0, |follower| {
            self.restraint_behind(follower, Some(old)) - self.restraint_behind(follower, old_leader)
        });
        let for_itself = self.restraint_behind(old, old_leader) - self.restraint_behind(&new, leader);
        let stops_within = |leader: Option<&Place>, own: &Place, needed_m: f32| {
            leader.is_some_and(|leader| {
                leader.tail_m() - own.nose_m() + leader.speed_m_s * CHANGE_S < needed_m + JAM_GAP_M
            })
        };
        Ok(Opening {
            lane: target,
            position_m,
            behind,
            length_m,
            gain_m_s2: for_itself + vehicle.driver.politeness * self.settings.politeness * for_others,
            stalls: stops_within(leader, &new, length_m) || stops_within(old_leader, old, CLEARED_SHARE * length_m),
        })
    }

    fn change_lane(&mut self, network: &Network, id: VehicleId, opening: &Opening) {
        let vehicle = &mut self.vehicles[id];
        let old = vehicle.current;
        let place = Place { lane: opening.lane, position_m: opening.position_m, ..self.queues.places[old].clone() };
        let new = self.queues.insert(place, opening.behind);
        self.queues.set_role(old, Role::Leaving);
        (vehicle.oldest, vehicle.current, vehicle.newest, vehicle.leaving) = (new, new, new, Some(old));
        let middle = network.paths.at(&network.lanes[opening.lane].path, opening.position_m);
        let from_m = middle.direction.perp_dot((vehicle.axle - middle.position).as_vec2());
        vehicle.shift = Some(Shift { start_m: opening.position_m, length_m: opening.length_m, from_m, to_m: 0.0 });
        let trip = &mut self.trips[id];
        (trip.intent, trip.hold_back, trip.last_lane_change) = (None, None, self.clock.now);
        self.stats.lane_changes += 1;
        self.plan_lanes(network, id);
    }
}
