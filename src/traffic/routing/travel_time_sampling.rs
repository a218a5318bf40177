//! Sampling the travel times that routes are based on.

use crate::geom::Id;
use crate::roads::Network;
use crate::roads::network::{EdgeId, LaneId};
use crate::traffic::traffic_state::TrafficState;

/// The time between two samples of one edge's travel time.
const SAMPLE_PERIOD_S: f32 = 5.0;

/// Samples this tick's share of the edges, by how long the first vehicle in each lane has been there.
pub(crate) fn sample_travel_times(network: &Network, state: &mut TrafficState) {
    let period = state.clock.ticks(SAMPLE_PERIOD_S) as usize;
    for edge in (state.clock.now() as usize % period..network.edges.len()).step_by(period).map(EdgeId::from_index) {
        let stay_s =
            |lane: LaneId| {
                let first = &state.occupancy[state.occupancy.queue(lane).first?];
                let id = first.vehicle;
                if first.is_obstacle() || state.occupancy.current(id).lane != lane {
                    return Some(0.0);
                }
                Some(state.clock.seconds_since(
                    state.routes[id].left_last_lane().unwrap_or_else(|| state.vehicles.trip(id).started),
                ))
            };
        let longest_stay_s = network.edges[edge].lanes.iter().filter_map(stay_s).reduce(f32::max);
        state.travel_times.sample(edge, longest_stay_s);
    }
}
