//! The fastest route between two points on the network when the roads are empty, with its length, time and turns.

use glam::DVec3;
use serde::Serialize;

use super::AStar;
use crate::roads::network::{EdgeId, LinkPosition, Network};
use crate::roads::{AccessMask, Turn};

/// A route between two positions on links, as `route` reports it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct NetworkRoute {
    pub length_m: f64,
    pub time_s: f64,
    /// The turn taken at each junction along the route.
    pub turns: Vec<Turn>,
    /// The first edge with the fraction of it at which the route starts, and the last edge with the fraction at which
    /// the route ends.
    #[serde(skip)]
    pub ends: [(EdgeId, f64); 2],
    #[serde(skip)]
    pub edges: Vec<EdgeId>,
}

impl NetworkRoute {
    /// Finds the fastest route on empty roads, setting off and arriving in whichever directions are quicker.
    pub(crate) fn fastest(
        network: &Network,
        router: &mut AStar,
        from: LinkPosition,
        to: LinkPosition,
        classes: impl Into<AccessMask>,
    ) -> Option<Self> {
        Self::fastest_from(network, router, network.edges_at(from), to, classes)
    }

    /// Finds the fastest route from any of `starts`, each of which is an edge with the fraction of it that is behind.
    pub(crate) fn fastest_from(
        network: &Network,
        router: &mut AStar,
        starts: impl Iterator<Item = (EdgeId, f64)>,
        to: LinkPosition,
        classes: impl Into<AccessMask>,
    ) -> Option<Self> {
        let classes = classes.into();
        let mut best: Option<NetworkRoute> = None;
        for ends @ [(first, set_off), (last, arrive)] in
            starts.flat_map(|from| network.edges_at(to).map(move |to| [from, to]))
        {
            if !network.edge_admits(first, classes) {
                continue;
            }
            let mut edges = Vec::new();
            if first != last || arrive < set_off {
                let starts = network.routing_graph.exits(first.into(), classes);
                let time_s = |edge: EdgeId| network.edges[edge].free_flow_time_s;
                if router.search(network, starts, last, classes, time_s, &mut edges).is_none() {
                    continue;
                }
            }
            edges.push(first);
            edges.reverse();
            let route = Self::from_edges(network, &edges, ends);
            best = best.filter(|best| best.time_s <= route.time_s).or(Some(route));
        }
        best
    }

    /// The route as a line along the centres of its links.
    pub(crate) fn points(&self, network: &Network) -> Vec<DVec3> {
        let ([(_, set_off), (_, arrive)], last) = (self.ends, self.edges.len() - 1);
        let fractions = |rank: usize| [if rank == 0 { set_off } else { 0.0 }, if rank == last { arrive } else { 1.0 }];
        self.edges.iter().enumerate().flat_map(|(rank, &edge)| edge_points(network, edge, fractions(rank))).collect()
    }

    fn from_edges(network: &Network, edges: &[EdgeId], ends: [(EdgeId, f64); 2]) -> Self {
        let [(_, set_off), (_, arrive)] = ends;
        let mut route = NetworkRoute { length_m: 0.0, time_s: 0.0, turns: Vec::new(), ends, edges: edges.to_vec() };
        for (rank, edge) in edges.iter().map(|&edge| &network.edges[edge]).enumerate() {
            let next = edges.get(rank + 1);
            let fraction = next.map_or(arrive, |_| 1.0) - if rank == 0 { set_off } else { 0.0 };
            route.length_m += fraction * f64::from(edge.length_m);
            route.time_s += fraction * f64::from(edge.free_flow_time_s);
            if let Some(movement) =
                edge.movements.iter().map(|id| &network.movements[id]).find(|turn| Some(&turn.to) == next)
            {
                route.length_m += f64::from(movement.length_m);
                route.time_s += f64::from(movement.free_flow_time_s);
                // A driver sees no junction at a bend or a change in the lanes, so those are not listed. A U-turn at a
                // dead end is listed.
                if network.junctions[movement.junction].arms.len() != 2 {
                    route.turns.push(movement.turn);
                }
            }
        }
        route
    }
}

/// The points of an edge's centre line between two fractions of its length, in the direction of travel.
fn edge_points(network: &Network, edge: EdgeId, [from, to]: [f64; 2]) -> Vec<DVec3> {
    let link = &network.links[network.edges[edge].link];
    let line = if link.forward == edge { link.centre.clone() } else { link.centre.reversed() };
    line.slice(from * line.length_m(), to * line.length_m()).points().to_vec()
}
