//! The estimate for A*: lower bounds on travel time from the triangle inequality with a few landmark edges (the ALT
//! method).
//!
//! A straight-line estimate ignores signals, one-way streets and valleys. Landmark bounds include them, so A* expands
//! several times fewer edges.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::Reachability;
use crate::geom::{Id, IdVec};
use crate::roads::VehicleClass;
use crate::roads::network::{EdgeId, Network};

const LANDMARK_COUNT: usize = 8;
/// The time that stands for having no route.
const UNREACHABLE_S: f32 = 1e6;

/// For one edge, the free-flow time from each landmark, followed by the negated free-flow time to each landmark.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(crate) struct LandmarkDistances([f32; 2 * LANDMARK_COUNT]);

/// A lower bound on the free-flow time from the start of the edge `from` to the start of the edge `to`.
#[inline]
pub(crate) fn lower_bound_s(
    LandmarkDistances(from): &LandmarkDistances,
    LandmarkDistances(to): &LandmarkDistances,
) -> f32 {
    let greatest = |a: f32, b: f32| if a > b { a } else { b };
    // Reducing sixteen values to eight and then to four lets the compiler use vector registers.
    let eight: [f32; 8] = std::array::from_fn(|at| greatest(to[at] - from[at], to[at + 8] - from[at + 8]));
    let four: [f32; 4] = std::array::from_fn(|at| greatest(eight[at], eight[at + 4]));
    four.into_iter().fold(0.0, greatest)
}

/// Chooses the landmarks, and measures the free-flow times between each landmark and every edge.
pub(crate) fn measure_landmark_distances(network: &Network) -> IdVec<EdgeId, LandmarkDistances> {
    let mut forward = network.edges.map(|_| Vec::new());
    let mut backward = forward.clone();
    for (id, edge) in network.edges.enumerated() {
        // Each class may use only some of the open movements, so bounds over all of them hold for every class.
        for movement in edge.movements.iter().map(|id| &network.movements[id]).filter(|it| it.access.is_open()) {
            let (next, turn_s) = (movement.to, movement.free_flow_time_s);
            forward[id].push((next, edge.free_flow_time_s + turn_s));
            backward[next].push((id, edge.free_flow_time_s + turn_s));
        }
    }
    let reach = Reachability::new(network, VehicleClass::Car);
    let mut distances = network.edges.map(|_| LandmarkDistances::default());
    let main = || network.edges.ids().filter(|&edge| reach.in_main_component(edge));
    // The first landmark is the furthest north-east, and each other is the furthest by road from those before it.
    let mut remoteness_s = network.edges.map(|edge| edge.start.truncate().element_sum() as f32);
    for index in 0..LANDMARK_COUNT {
        let Some(landmark) = main().max_by(|&a, &b| remoteness_s[a].total_cmp(&remoteness_s[b])) else { break };
        let [from, to] = [(&forward, &backward), (&backward, &forward)]
            .map(|(along, against)| with_bounds_beyond(dijkstra_times_s(landmark, along), against));
        for edge in network.edges.ids() {
            (distances[edge].0[index], distances[edge].0[LANDMARK_COUNT + index]) = (from[edge], -to[edge]);
            let round_trip_s = from[edge] + to[edge];
            remoteness_s[edge] = if index == 0 { round_trip_s } else { remoteness_s[edge].min(round_trip_s) };
        }
    }
    distances
}

/// The least time from `start` to every edge, by Dijkstra's search over lists of successors.
fn dijkstra_times_s(start: EdgeId, edges: &IdVec<EdgeId, Vec<(EdgeId, f32)>>) -> IdVec<EdgeId, f32> {
    let mut times = edges.map(|_| UNREACHABLE_S);
    times[start] = 0.0;
    let mut open = BinaryHeap::from([Reverse((0, start.index()))]);
    while let Some(Reverse((bits, index))) = open.pop() {
        let edge = EdgeId::from_index(index);
        if bits != times[edge].to_bits() {
            continue;
        }
        for &(next, cost_s) in &edges[edge] {
            if times[edge] + cost_s < times[next] {
                times[next] = times[edge] + cost_s;
                open.push(Reverse((times[next].to_bits(), next.index())));
            }
        }
    }
    times
}

/// Gives the edges that Dijkstra's search did not reach the least times that keep the triangle inequality. An exit
/// from the map leads to no landmark, and would otherwise lose half of its bounds. `against` has the search's arcs
/// reversed.
fn with_bounds_beyond(
    mut times: IdVec<EdgeId, f32>,
    against: &IdVec<EdgeId, Vec<(EdgeId, f32)>>,
) -> IdVec<EdgeId, f32> {
    let is_beyond = times.map(|&time_s| time_s == UNREACHABLE_S);
    let mut open: VecDeque<EdgeId> = times.ids().filter(|&edge| !is_beyond[edge]).collect();
    times.iter_mut().filter(|time_s| **time_s == UNREACHABLE_S).for_each(|time_s| *time_s = 0.0);
    while let Some(edge) = open.pop_front() {
        for &(next, cost_s) in &against[edge] {
            if is_beyond[next] && times[edge] - cost_s > times[next] {
                times[next] = times[edge] - cost_s;
                open.push_back(next);
            }
        }
    }
    times
}
