//! Which lanes and connectors suit a route, looking through the next few junctions.

use super::Traffic;
use super::vehicle::VehicleId;
use crate::roads::Network;
use crate::roads::network::{ConnectorId, LaneId, Size, WayId};

/// A driver plans through this many junctions, or until a way long enough to sort the lanes out on.
const JUNCTIONS_AHEAD: usize = 6;
const AMPLE_WAY_M: f32 = 350.0;
const MOST_LANES: usize = 16;
/// The cost of a lane that does not lead on, and of entering one with a vehicle broken down in it.
const DEAD_END_COST: f32 = 1e4;
const BLOCKED_COST: f32 = 5.0;
/// The cost of a change that a way is too short for, and the length that each change needs.
const NO_ROOM_COST: f32 = 1e3;
const CHANGE_ROOM_M: f32 = 45.0;

/// By lane index: roughly how many awkward lane changes the route will take from there.
type LaneCosts = [f32; MOST_LANES];

/// A route from some way on: the ways after it, last first.
#[derive(Clone, Copy)]
struct Ahead<'a> {
    route: &'a [WayId],
    size: Size,
    pulls_over: bool,
}

impl Traffic {
    /// Sets what follows from the newest place and the route: the next connector, and the lanes to be in.
    pub(super) fn plan_lanes(&mut self, network: &Network, id: VehicleId) {
        let lane = self.queues.places[self.vehicles[id].newest].lane;
        let way = network.lanes[lane].way;
        let ahead = self.ahead(id, 0);
        let entering = self.entry_costs(network, ahead, 1);
        let next = cheapest_connector(network, lane, ahead, &entering).map(|(connector, _)| connector);
        let (costs, leaves_map) =
            (end_costs(network, way, ahead, &entering), ahead.route.is_empty() && !ahead.pulls_over);
        let costs = &costs[..network.ways[way].lanes.len()];
        let lanes_under =
            |most: f32| costs.iter().enumerate().fold(0, |set, (index, &cost)| set | u16::from(cost < most) << index);
        let trip = &mut self.trips[id];
        let least = costs.iter().copied().fold(f32::MAX, f32::min);
        trip.good_lanes = lanes_under(DEAD_END_COST.min(least + NO_ROOM_COST / 2.0));
        trip.best_lanes = lanes_under(least + 0.1);
        let vehicle = &mut self.vehicles[id];
        (vehicle.next, vehicle.leaves_map) = (next, leaves_map);
        vehicle.attentive |= trip.route.is_empty();
    }

    /// The connector to take from `lane`, which is `depth` ways further along the route than the newest place.
    pub(super) fn best_connector(
        &self,
        network: &Network,
        id: VehicleId,
        lane: LaneId,
        depth: usize,
    ) -> Option<ConnectorId> {
        let ahead = self.ahead(id, depth);
        cheapest_connector(network, lane, ahead, &self.entry_costs(network, ahead, 1)).map(|(connector, _)| connector)
    }

    fn ahead(&self, id: VehicleId, depth: usize) -> Ahead<'_> {
        let trip = &self.trips[id];
        Ahead {
            route: &trip.route[..trip.route.len() - depth],
            size: self.vehicles[id].size(),
            pulls_over: trip.goal.kerb_m.is_some(),
        }
    }

    /// The cost of entering each lane of the route's next way.
    fn entry_costs(&self, network: &Network, ahead: Ahead, junctions: usize) -> LaneCosts {
        let mut costs = [0.0; MOST_LANES];
        let Some((&way, route)) = ahead.route.split_last() else { return costs };
        let (lanes, length_m) = (network.ways[way].lanes, network.ways[way].length_m);
        if lanes.len() == 1 {
            return costs;
        }
        let beyond = Ahead { route, ..ahead };
        let further = match junctions < JUNCTIONS_AHEAD && length_m < AMPLE_WAY_M {
            true => self.entry_costs(network, beyond, junctions + 1),
            false => [0.0; MOST_LANES],
        };
        let at_end = end_costs(network, way, beyond, &further);
        let change_cost = 100.0 / (length_m - 25.0).max(1.0);
        for (index, lane) in lanes.iter().enumerate() {
            let room_for = network.lanes[lane].capacity_m() / CHANGE_ROOM_M;
            let cost_of =
                |changes: f32| change_cost * changes + if changes > room_for.max(0.0) { NO_ROOM_COST } else { 0.0 };
            let by_changing = (0..lanes.len()).map(|other| at_end[other] + cost_of(other.abs_diff(index) as f32));
            let blocked = if self.queues.lanes[lane].obstacles > 0 { BLOCKED_COST } else { 0.0 };
            costs[index] = by_changing.fold(f32::MAX, f32::min).min(DEAD_END_COST / 2.0) + blocked;
        }
        costs
    }
}

/// The cost of being in each lane at the end of `way`.
fn end_costs(network: &Network, way: WayId, ahead: Ahead, entering: &LaneCosts) -> LaneCosts {
    let mut costs = [0.0; MOST_LANES];
    for (index, lane) in network.ways[way].lanes.iter().enumerate() {
        costs[index] = match ahead.route {
            [] if ahead.pulls_over && index > 0 => DEAD_END_COST,
            [] => 0.0,
            _ => cheapest_connector(network, lane, ahead, entering).map_or(DEAD_END_COST, |(_, cost)| cost),
        };
    }
    costs
}

fn cheapest_connector(
    network: &Network,
    lane: LaneId,
    ahead: Ahead,
    entering: &LaneCosts,
) -> Option<(ConnectorId, f32)> {
    let &way = ahead.route.last()?;
    let cost = |id: ConnectorId| {
        let connector = &network.connectors[id];
        let exit = &network.lanes[connector.to];
        (exit.way == way && connector.largest >= Some(ahead.size)).then(|| (id, entering[usize::from(exit.index)]))
    };
    network.lanes[lane].connectors.iter().filter_map(cost).min_by(|a, b| a.1.total_cmp(&b.1))
}
