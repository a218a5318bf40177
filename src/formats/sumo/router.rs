//! Finds the routes of trips on the scenario's own edges, so that the network can be built to suit every route.

use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};

use super::classes::SumoClass;
use super::net::{SumoEdge, SumoNet};
use crate::geom::Id;
use crate::roads::given::GivenEdgeId;

/// SUMO's router adds this time to a connection that gives way.
const MINOR_PENALTY_S: f64 = 1.5;

/// The edges as nodes, and the connections that one class may take as arcs with the time to the end of the next edge.
pub(super) struct ClassRouter<'a> {
    net: &'a SumoNet,
    graph: DiGraph<(), f64>,
    top_speed_m_s: f64,
}

fn speed_m_s(edge: &SumoEdge) -> f64 {
    edge.lanes.iter().map(|lane| lane.speed_limit_m_s).fold(0.1, f64::max)
}

fn end_of(edge: &SumoEdge) -> glam::DVec2 {
    edge.lanes[0].shape[edge.lanes[0].shape.len() - 1]
}

impl<'a> ClassRouter<'a> {
    pub(super) fn new(net: &'a SumoNet, class: SumoClass) -> Self {
        let mut graph = DiGraph::new();
        let nodes = net.edges.map(|_| graph.add_node(()));
        for (id, edge) in net.edges.enumerated() {
            for connection in edge.connections.iter().filter(|it| it.permissions.allows(class)) {
                let next = &net.edges[connection.to];
                let across_m = end_of(edge).distance(next.lanes[0].shape[0]);
                let penalty_s =
                    if connection.state.is_uppercase() || connection.signal.is_some() { 0.0 } else { MINOR_PENALTY_S };
                graph.add_edge(
                    nodes[id],
                    nodes[connection.to],
                    (across_m + next.lanes[0].length_m) / speed_m_s(next) + penalty_s,
                );
            }
        }
        Self { net, graph, top_speed_m_s: net.edges.iter().map(speed_m_s).fold(0.1, f64::max) }
    }

    /// The fastest route on empty roads through some edges in turn.
    pub(super) fn route(&self, through: &[GivenEdgeId]) -> Option<Vec<GivenEdgeId>> {
        let mut route = vec![*through.first()?];
        for &[from, to] in through.array_windows() {
            let [start, goal] = [from, to].map(|edge| NodeIndex::new(edge.index()));
            let edge_of = |node: NodeIndex| GivenEdgeId::from_index(node.index());
            let least_s = |node| {
                end_of(&self.net.edges[edge_of(node)]).distance(end_of(&self.net.edges[to])) / self.top_speed_m_s
            };
            let (_, nodes) = astar(&self.graph, start, |node| node == goal, |arc| *arc.weight(), least_s)?;
            route.extend(nodes.into_iter().skip(1).map(edge_of));
        }
        Some(route)
    }
}
