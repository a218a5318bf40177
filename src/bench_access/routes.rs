//! Gives the benchmark A* with its heap, a baseline A* that scans its open set, and the routing graph for other crates
//! to search.

use std::path::Path;

use glam::DVec2;

use crate::formats::Scene;
use crate::geom::Id;
use crate::roads::network::EdgeId;
use crate::roads::search::{AStar, HeapEntry, Reachability, landmarks::Landmarks};
use crate::roads::{Network, VehicleClass};
use crate::world::build::BoundedBuilder;

/// The routing graph in plain arrays. Each node has its edge, that edge's start, and its successors with their costs.
pub struct ExportedGraph {
    pub edges: Vec<usize>,
    pub places: Vec<DVec2>,
    pub steps: Vec<Vec<(usize, u32)>>,
}

impl ExportedGraph {
    /// The number of cost units in a second. Every free-flow time is a whole number of these units.
    pub const COSTS_PER_S: f64 = 256.0;
}

pub struct RandomJourneys {
    network: Network,
    ends: Vec<[EdgeId; 2]>,
}

impl RandomJourneys {
    /// Picks `count` journeys between random edges of the main component of a scene's network.
    pub fn across(scene: &Path, count: usize) -> anyhow::Result<Self> {
        let scene = Scene::load(Some(scene), &[])?;
        let network = BoundedBuilder::of(&scene).network(&scene.traffic)?;
        let reach = Reachability::new(&network, VehicleClass::Car);
        let edges: Vec<EdgeId> = network.edges.ids().filter(|&edge| reach.in_main_component(edge)).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let ends = (0..count).filter_map(|_| Some([*random.choice(&edges)?, *random.choice(&edges)?])).collect();
        Ok(Self { network, ends })
    }

    pub fn ends(&self) -> Vec<[usize; 2]> {
        self.ends.iter().map(|ends| ends.map(Id::index)).collect()
    }

    pub fn graph(&self) -> ExportedGraph {
        let (network, edges) = (&self.network, self.network.routing_graph.map_nodes(|edge| edge));
        let steps = edges.enumerated().map(|(node, &edge)| {
            let cost = |turn_s: f32| {
                (f64::from(network.edges[edge].free_flow_time_s + turn_s) * ExportedGraph::COSTS_PER_S) as u32
            };
            network
                .routing_graph
                .exits(node, VehicleClass::Car)
                .map(|(next, turn_s)| (next.index(), cost(turn_s)))
                .collect()
        });
        let places = edges.iter().map(|&edge| network.edges[edge].start.truncate()).collect();
        ExportedGraph { edges: edges.iter().map(|edge| edge.index()).collect(), places, steps: steps.collect() }
    }

    /// Returns a function that routes every journey by the product's A*, and gives the routes' total time.
    pub fn by_heap(&self) -> impl FnMut() -> f64 {
        let (network, mut route) = (&self.network, Vec::new());
        let (mut router, times_s) = (AStar::new(network), network.edges.map(|edge| edge.free_flow_time_s));
        move || {
            let search = |&[from, to]: &[EdgeId; 2]| {
                router.search(network, [(from.into(), 0.0)], to, VehicleClass::Car, |edge| times_s[edge], &mut route)
            };
            self.ends.iter().filter_map(search).map(f64::from).sum()
        }
    }

    /// Returns a function like that of [`Self::by_heap`], whose A* scans a list for its least entry in place of a heap.
    pub fn by_linear_scan(&self) -> impl FnMut() -> f64 {
        let (graph, landmarks) = (&self.network.routing_graph, Landmarks::new(&self.network));
        let times_s = self.network.edges.map(|edge| edge.free_flow_time_s);
        // Each node's label is its best time and whether it has been expanded. `reached` lists the labels to reset.
        let (mut labels, mut reached, mut open_set) =
            (graph.map_nodes(|_| (f32::INFINITY, false)), Vec::new(), Vec::new());
        let mut search = move |&[from, to]: &[EdgeId; 2]| {
            reached.drain(..).for_each(|node| labels[node] = (f32::INFINITY, false));
            open_set.clear();
            open_set.push(HeapEntry::new(from.into(), 0.0, 0.0));
            labels[from.into()].0 = 0.0;
            reached.push(from.into());
            loop {
                let least = open_set.iter().enumerate().min_by_key(|(_, entry)| **entry)?.0;
                let node = open_set.swap_remove(least).node();
                let (time_s, was_expanded) = labels[node];
                if was_expanded {
                    continue;
                } else if graph.edge_of(node) == to {
                    return Some(time_s);
                }
                labels[node].1 = true;
                for (next, turn_s) in graph.exits(node, VehicleClass::Car) {
                    let next_s = time_s + times_s[graph.edge_of(node)] + turn_s;
                    if next_s < labels[next].0 && !labels[next].1 {
                        labels[next].0 = next_s;
                        reached.push(next);
                        let estimate_s = landmarks.lower_bound_s(graph.edge_of(next), to);
                        open_set.push(HeapEntry::new(next, next_s, estimate_s));
                    }
                }
            }
        };
        move || self.ends.iter().filter_map(&mut search).map(f64::from).sum()
    }
}
