//! Records the order in which A* and Dijkstra's search expand edges, so that the interface can replay both searches.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::{AStar, LinkPosition, NetworkRoute};
use crate::roads::VehicleClass;
use crate::roads::network::{EdgeId, Network};

#[derive(Default)]
pub(crate) struct SearchReplay {
    /// The edges in the order in which they were taken from the open set, without the goal.
    pub expanded: Vec<EdgeId>,
    /// The duration of the search: the best of a few runs that record nothing.
    pub time: Duration,
}

/// Returns the fastest route, if there is one, and the records of the search for it by A* and by Dijkstra.
pub(crate) fn replay(
    network: &Network,
    from: LinkPosition,
    to: LinkPosition,
) -> (Option<NetworkRoute>, [SearchReplay; 2]) {
    let mut router = AStar::new(network);
    let route = NetworkRoute::fastest(network, &mut router, from, to, VehicleClass::Car);
    if route.as_ref().is_some_and(|route| route.edges.len() == 1) {
        return (route, Default::default());
    }
    let ends = route
        .as_ref()
        .map_or([from, to].map(|position| network.links[position.link].forward), |route| route.ends.map(|end| end.0));
    (route, [record_search(network, &mut router, ends), record_search(network, &mut router.without_estimate(), ends)])
}

fn record_search(network: &Network, router: &mut AStar, [first, last]: [EdgeId; 2]) -> SearchReplay {
    const RUNS: usize = 5;
    let (expanded, mut edges) = (RefCell::new(Vec::new()), Vec::new());
    let starts = || network.routing_graph.exits(first.into(), VehicleClass::Car);
    // The search asks for an edge's time exactly once, when it expands the edge, so that call can record the order.
    let noting = |edge: EdgeId| {
        expanded.borrow_mut().push(edge);
        network.edges[edge].free_flow_time_s
    };
    router.search(network, starts(), last, VehicleClass::Car, noting, &mut edges);
    let timed = |_| {
        let start = Instant::now();
        router.search(
            network,
            starts(),
            last,
            VehicleClass::Car,
            |edge| network.edges[edge].free_flow_time_s,
            &mut edges,
        );
        start.elapsed()
    };
    SearchReplay { time: (0..RUNS).map(timed).min().unwrap_or_default(), expanded: expanded.into_inner() }
}
