//! The estimate for A*: lower bounds on travel time from the triangle inequality with a few landmark edges (the ALT
//! method).
//!
//! A straight-line estimate ignores signals, one-way streets and valleys. Landmark bounds include them, so A* expands
//! several times fewer edges.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use glam::Vec4;
use smallvec::SmallVec;

use super::Reachability;
use crate::geom::{Id, IdVec};
use crate::roads::VehicleClass;
use crate::roads::network::{EdgeId, Network};

/// An edge's distances to this many landmarks fill one cache line.
const GROUP_LANDMARKS: usize = 8;
/// A network gets another group of landmarks for this many edges, unless its bounds are tight already, as a grid's are.
const EDGES_PER_GROUP: usize = 3000;
const MAX_GROUPS: usize = 3;
/// Bounds are tight if they come to this share of the true times.
const TIGHT_SHARE: f64 = 0.91;
/// The time that stands for having no route.
const UNREACHABLE_S: f32 = 1e6;

/// For one edge and a group of landmarks, the free-flow time from each and then the negated free-flow time to each.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct LandmarkDistances([f32; 2 * GROUP_LANDMARKS]);

impl LandmarkDistances {
    /// Four lower bounds on the time from this edge to another.
    #[inline(always)]
    fn bounds_s(&self, to: &Self) -> Vec4 {
        let four = |at: usize| Vec4::from_slice(&to.0[at..]) - Vec4::from_slice(&self.0[at..]);
        four(0).max(four(4)).max(four(8).max(four(12)))
    }
}

/// The free-flow times between some landmarks and every edge. With no landmarks, every bound is zero.
#[derive(Debug, Default)]
pub(crate) struct Landmarks {
    groups: usize,
    /// Each edge's groups lie together.
    distances: Vec<LandmarkDistances>,
}

/// The arcs that leave each edge, or those that enter it, with their free-flow times.
type Arcs = IdVec<EdgeId, SmallVec<[(EdgeId, f32); 3]>>;

impl Landmarks {
    /// The first landmark is the furthest north-east, and each other is the furthest by road from those before it.
    pub(crate) fn new(network: &Network) -> Self {
        let (forward, backward) = free_flow_arcs(network);
        let reach = Reachability::new(network, VehicleClass::Car);
        let main: Vec<EdgeId> = network.edges.ids().filter(|&edge| reach.in_main_component(edge)).collect();
        let mut remoteness_s = network.edges.map(|edge| edge.start.truncate().element_sum() as f32);
        let mut groups: Vec<IdVec<EdgeId, LandmarkDistances>> = Vec::new();
        for rank in 0..GROUP_LANDMARKS * network.edges.len().div_ceil(EDGES_PER_GROUP).min(MAX_GROUPS) {
            let Some(&landmark) = main.iter().max_by(|&&a, &&b| remoteness_s[a].total_cmp(&remoteness_s[b])) else {
                break;
            };
            let (from, index) = (dijkstra_times_s(landmark, &forward), rank % GROUP_LANDMARKS);
            if index == 0 {
                let bound_s = |to: EdgeId| greatest_bound_s(groups.iter().map(|group| (&group[landmark], &group[to])));
                let shortfall_s = |&to: &EdgeId| TIGHT_SHARE * f64::from(from[to]) - f64::from(bound_s(to));
                // The times from the next landmark serve as a sample of how tight the bounds are so far.
                if rank > 0 && main.iter().map(shortfall_s).sum::<f64>() <= 0.0 {
                    break;
                }
                groups.push(network.edges.map(|_| LandmarkDistances::default()));
            }
            let from = with_bounds_beyond(from, &backward);
            let to = with_bounds_beyond(dijkstra_times_s(landmark, &backward), &forward);
            for edge in network.edges.ids() {
                let distances = &mut groups[rank / GROUP_LANDMARKS][edge].0;
                (distances[index], distances[GROUP_LANDMARKS + index]) = (from[edge], -to[edge]);
                let round_trip_s = from[edge] + to[edge];
                remoteness_s[edge] = if rank == 0 { round_trip_s } else { remoteness_s[edge].min(round_trip_s) };
            }
        }
        let mut distances = Vec::with_capacity(groups.len() * network.edges.len());
        distances.extend(network.edges.ids().flat_map(|edge| groups.iter().map(move |group| group[edge])));
        Self { groups: groups.len(), distances }
    }

    #[cfg(test)]
    pub(crate) fn count(&self) -> usize {
        self.groups * GROUP_LANDMARKS
    }

    /// A lower bound on the free-flow time from the start of the edge `from` to the start of the edge `to`.
    #[inline(always)]
    pub(crate) fn lower_bound_s(&self, from: EdgeId, to: EdgeId) -> f32 {
        let groups_of = |edge: EdgeId| &self.distances[edge.index() * self.groups..][..self.groups];
        greatest_bound_s(groups_of(from).iter().zip(groups_of(to)))
    }
}

#[inline(always)]
fn greatest_bound_s<'a>(groups: impl Iterator<Item = (&'a LandmarkDistances, &'a LandmarkDistances)>) -> f32 {
    groups.fold(Vec4::ZERO, |greatest, (from, to)| greatest.max(from.bounds_s(to))).max_element()
}

/// The arcs forward and backward. Each class may use only some of the open movements, so bounds over all of them hold
/// for every class.
fn free_flow_arcs(network: &Network) -> (Arcs, Arcs) {
    let [mut forward, mut backward] = [(); 2].map(|()| network.edges.map(|_| SmallVec::new()));
    for (id, edge) in network.edges.enumerated() {
        for movement in edge.movements.iter().map(|id| &network.movements[id]).filter(|it| it.access.is_open()) {
            let time_s = edge.free_flow_time_s + movement.free_flow_time_s;
            forward[id].push((movement.to, time_s));
            backward[movement.to].push((id, time_s));
        }
    }
    (forward, backward)
}

/// The least time from `start` to every edge, by Dijkstra's search.
fn dijkstra_times_s(start: EdgeId, arcs: &Arcs) -> IdVec<EdgeId, f32> {
    // A positive float's bits sort as the float does.
    let entry = |time_s: f32, edge: EdgeId| Reverse(u64::from(time_s.to_bits()) << 32 | edge.index() as u64);
    let mut times = arcs.map(|_| UNREACHABLE_S);
    times[start] = 0.0;
    let mut open = BinaryHeap::from([entry(0.0, start)]);
    while let Some(popped) = open.pop() {
        let edge = EdgeId::from_index(popped.0 as u32 as usize);
        if popped != entry(times[edge], edge) {
            continue;
        }
        for &(next, cost_s) in &arcs[edge] {
            if times[edge] + cost_s < times[next] {
                times[next] = times[edge] + cost_s;
                open.push(entry(times[next], next));
            }
        }
    }
    times
}

/// Gives the edges that Dijkstra's search did not reach the least times that keep the triangle inequality. An exit
/// from the map leads to no landmark, and would otherwise lose half of its bounds. `against` has the search's arcs
/// reversed.
fn with_bounds_beyond(mut times: IdVec<EdgeId, f32>, against: &Arcs) -> IdVec<EdgeId, f32> {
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
