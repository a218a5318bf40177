//! How well each lane of a vehicle's edge suits it, and where a vehicle in the wrong lane waits for a gap.

use super::kerb::kerb_shift_m;
use super::room::unbooked_m;
use crate::roads::network::{Lane, LaneId};
use crate::roads::{EnvelopeSize, Network, VehicleClass};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::LINE_MARGIN_M;
use crate::traffic::state::occupant::Occupant;
use crate::traffic::traffic_state::TrafficState;

/// A lane change ends at least this far short of the stop line.
pub(super) const END_MARGIN_M: f32 = 3.0 * LINE_MARGIN_M;
/// A vehicle waits for a gap this far short of the last position at which its change could begin.
const WAITING_MARGIN_M: f32 = 1.0;
/// The distance between the places at which drivers wait to change lanes to the left and to the right.
const STAGGER_M: f32 = 14.0;
/// Drivers keep room to steer out only while this share of their lane is free.
const MIN_FREE_SHARE_TO_KEEP_ROOM: f32 = 0.4;
/// The bias toward a lane that suits the turns after the next one, for each lane that it is nearer to the best.
const ROUTE_BIAS_M_S2: f32 = 0.7;
/// Each lane between a vehicle and the lane for its turn must be crossed within this distance, or this time, of the
/// line.
const SORTING_M: f32 = 150.0;
const SORTING_S: f32 = 16.0;
/// A scenario's drivers sort themselves sooner, as SUMO's do, since its demand leaves no time to push into a queue.
const GIVEN_SORTING_M: f32 = 300.0;
/// A breakdown nearer than this distance, or this time, is a reason to leave its lane.
const OBSTACLE_SIGHT_M: f32 = 200.0;
const OBSTACLE_SIGHT_S: f32 = 14.0;
/// A road with a higher speed limit than this, 75 km/h, has a fast lane.
const FAST_ROAD_M_S: f32 = 20.8;

/// Whether a lane is the innermost of three or more on a fast road, which buses and lorries use only to turn from.
#[inline]
pub(crate) fn is_barred_fast_lane(lane: &Lane, class: VehicleClass) -> bool {
    class.size() == EnvelopeSize::Heavy
        && lane.lanes_in_edge >= 3
        && lane.index + 1 == lane.lanes_in_edge
        && lane.speed_limit_m_s > FAST_ROAD_M_S
}

/// The last position at which a change can begin on a vehicle's foremost lane.
pub(crate) fn last_chance_to_change_m(network: &Network, state: &TrafficState, id: VehicleId) -> f32 {
    let own = state.occupancy.foremost(id);
    let lanes = network.lanes_of_same_edge(own.lane).iter().map(|lane| &network.lanes[lane]);
    let setback_m = lanes.map(|lane| lane.path.length_m - lane.stop_line_m).fold(0.0, f32::max);
    let end_m = network.lanes[own.lane].path.length_m - setback_m - END_MARGIN_M;
    end_m - own.front_m - state.vehicles.type_of(id).min_lane_change_m
}

/// The position at which a vehicle in the wrong lane for its route stops to wait for a gap, if it has not passed it.
#[inline(always)]
pub(crate) fn wait_for_lane_at_m(network: &Network, state: &TrafficState, id: VehicleId) -> Option<f32> {
    let own = state.occupancy.foremost(id);
    let lane = &network.lanes[own.lane];
    let plan = state.routes.lane_plan(id);
    let is_in_wrong_lane = !plan.suits(lane.index) && !plan.stops_here && lane.ring.is_none();
    is_in_wrong_lane.then(|| waiting_place_m(network, state, own))?
}

fn waiting_place_m(network: &Network, state: &TrafficState, own: &Occupant) -> Option<f32> {
    let (id, lane, plan) = (own.vehicle, &network.lanes[own.lane], state.routes.lane_plan(own.vehicle));
    let later_m = room_for_later_changes_m(state, id, lane);
    let parking_m = if plan.ends_at_kerb { kerb_shift_m(own.size()) } else { 0.0 };
    let last_m = last_chance_to_change_m(network, state, id) - later_m - parking_m - WAITING_MARGIN_M;
    let shift =
        state.vehicles[id].shift.filter(|_| state.occupancy.chain(id).current == state.occupancy.chain(id).foremost);
    let clear_line_m =
        network.lanes_of_same_edge(own.lane).iter().map(|lane| network.lanes[lane].clear_line_m).fold(0.0, f32::max);
    let clear_m = clear_line_m + own.size().envelope().rear_m;
    let free_to_change_m = shift.map_or(clear_m, |shift| shift.end_m().max(clear_m));
    // Drivers bound for the kerb side wait further back, so that two who want each other's lanes do not wait abreast.
    let is_toward_kerb = plan.usable_lanes.trailing_zeros() < u32::from(lane.index);
    let stagger_m =
        if is_toward_kerb { (last_m - free_to_change_m - 2.0 * WAITING_MARGIN_M).clamp(0.0, STAGGER_M) } else { 0.0 };
    let wait_at_m = if own.position_m < last_m - stagger_m + WAITING_MARGIN_M { last_m - stagger_m } else { last_m };
    (free_to_change_m + 0.2 < wait_at_m && own.position_m < wait_at_m + WAITING_MARGIN_M).then_some(wait_at_m)
}

/// The length that a vehicle needs for the lane changes that its turn asks for after the one out of `lane`.
pub(super) fn room_for_later_changes_m(state: &TrafficState, id: VehicleId, lane: &Lane) -> f32 {
    let later_changes =
        changes_to(state.routes.lane_plan(id).usable_lanes, lane.lanes_in_edge, lane.index).saturating_sub(1);
    f32::from(later_changes) * (state.vehicles.type_of(id).min_lane_change_m + 3.0 * WAITING_MARGIN_M)
}

/// Whether a vehicle has reached the position at which it waits for a gap in the lane for its turn.
pub(super) fn is_at_waiting_place(network: &Network, state: &TrafficState, id: VehicleId) -> bool {
    let position_m = state.occupancy.foremost(id).position_m;
    wait_for_lane_at_m(network, state, id).is_some_and(|wait_at_m| position_m > wait_at_m - 2.0 * WAITING_MARGIN_M)
}

/// Whether a driver who must change lanes for its turn leaves a gap to its leader, so that it can steer out. None does
/// in a lane that is mostly full, because the gaps would push the queue back into the previous junction.
#[inline]
pub(super) fn keeps_room_to_change(network: &Network, state: &TrafficState, own: &Occupant) -> bool {
    state.vehicles[own.vehicle].lane_change_intent.is_some_and(|intent| intent.is_for_turn)
        && unbooked_m(network, state, own.lane) > MIN_FREE_SHARE_TO_KEEP_ROOM * network.lanes[own.lane].capacity_m()
}

/// The number of changes from the lane with an index to the nearest lane of a set, or 0 if the set is empty.
#[inline]
fn changes_to(set: u16, lane_count: u8, from: u8) -> u8 {
    let set = u32::from(set) & ((1 << lane_count) - 1);
    let (toward_centre, toward_kerb) = ((set >> from).trailing_zeros(), (set << (31 - from)).leading_zeros());
    if set == 0 { 0 } else { toward_centre.min(toward_kerb) as u8 }
}

/// Whether any lane could have a lower [`LanePenalty`] than a vehicle's own, which is quicker to tell than to weigh them.
#[inline]
pub(super) fn may_have_to_change(network: &Network, state: &TrafficState, own: &Occupant) -> bool {
    let lane = &network.lanes[own.lane];
    !state.routes.lane_plan(own.vehicle).suits(lane.index)
        || state.occupancy.queue(own.lane).obstacles > 0
        || !lane.access.allows(own.class)
        || is_barred_fast_lane(lane, own.class)
}

/// What is wrong with a lane. The fields are in order of weight, so a lesser value is a better lane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LanePenalty {
    /// The number of changes to a lane with no breakdown ahead.
    for_obstacle: u8,
    /// The number of changes to a lane for the turn ahead, once that turn is too near to put them off.
    pub for_turn: u8,
    is_barred: bool,
}

/// How well each lane of a vehicle's edge suits its route and the obstacles ahead. Sets have a bit for each lane index.
pub(super) struct LaneSuitability {
    class: VehicleClass,
    unobstructed_lanes: u16,
    usable_lanes: u16,
    best_lanes: u16,
    good_lanes: u16,
    /// The distance to the stop line, or to the parking spot.
    to_end_m: f32,
    /// The distance that the driver allows for each lane that it must cross.
    sorting_m: f32,
}

impl LaneSuitability {
    #[inline]
    pub(super) fn new(network: &Network, state: &TrafficState, own: &Occupant) -> Self {
        let (id, lanes) = (own.vehicle, network.lanes_of_same_edge(own.lane));
        let (plan, speed_m_s) = (state.routes.lane_plan(id), state.motion.speed_m_s(id));
        let sight_m = OBSTACLE_SIGHT_M.max(speed_m_s * OBSTACLE_SIGHT_S);
        let is_unobstructed = |lane: LaneId| {
            let breakdown = state.occupancy.breakdown_ahead(lane, own.tail_m());
            breakdown.is_none_or(|(_, breakdown)| breakdown.tail_m() - own.nose_m() >= sight_m)
        };
        let parking_m = plan.ends_at_kerb.then(|| state.routes[id].destination.position_m());
        Self {
            class: own.class,
            unobstructed_lanes: lanes
                .iter()
                .enumerate()
                .fold(0, |set, (index, lane)| set | u16::from(is_unobstructed(lane)) << index),
            usable_lanes: plan.usable_lanes,
            best_lanes: plan.best_lanes,
            good_lanes: plan.good_lanes,
            to_end_m: parking_m.unwrap_or(network.lanes[own.lane].stop_line_m) - own.position_m,
            sorting_m: if plan.is_fixed { GIVEN_SORTING_M } else { SORTING_M }.max(speed_m_s * SORTING_S),
        }
    }

    #[inline]
    pub(super) fn penalty(&self, lane: &Lane) -> LanePenalty {
        let for_turn = changes_to(self.usable_lanes, lane.lanes_in_edge, lane.index);
        let is_urgent = self.to_end_m < self.sorting_m * f32::from(for_turn + 1);
        LanePenalty {
            for_obstacle: changes_to(self.unobstructed_lanes, lane.lanes_in_edge, lane.index),
            for_turn: if is_urgent { for_turn } else { 0 },
            is_barred: !lane.access.allows(self.class) || is_barred_fast_lane(lane, self.class),
        }
    }

    /// Whether a change between two lanes would have to be undone for the turns ahead, perhaps in a queue.
    #[inline]
    pub(super) fn leaves_good_lanes(&self, from: &Lane, to: &Lane) -> bool {
        let [before, after] = [from, to].map(|lane| changes_to(self.good_lanes, lane.lanes_in_edge, lane.index));
        after > before && self.to_end_m < 3.0 * self.sorting_m
    }

    /// The bias for a change between two lanes that the turns after the next one give.
    #[inline]
    pub(super) fn route_bias_m_s2(&self, from: &Lane, to: &Lane) -> f32 {
        let [before, after] = [from, to].map(|lane| changes_to(self.best_lanes, lane.lanes_in_edge, lane.index));
        if self.to_end_m < 3.0 * self.sorting_m {
            (f32::from(before) - f32::from(after)) * ROUTE_BIAS_M_S2
        } else {
            0.0
        }
    }
}
