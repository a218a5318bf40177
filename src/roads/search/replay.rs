//! Searches that keep their working, to be watched afterwards.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::{Route, Router, Spot};
use crate::roads::VehicleClass;
use crate::roads::network::{EdgeId, Network};

#[derive(Default)]
pub(crate) struct SearchReplay {
    /// In the order that they were taken from the open set. The goal is left out.
    pub expanded: Vec<EdgeId>,
    /// The best of a few runs that keep no record.
    pub time: Duration,
}

/// The fastest route, if there is one, and the search for it by A* and by Dijkstra.
pub(crate) fn replay(network: &Network, from: Spot, to: Spot) -> (Option<Route>, [SearchReplay; 2]) {
    let mut router = Router::new(network);
    let route = Route::fastest(network, &mut router, from, to, VehicleClass::Car);
    if route.as_ref().is_some_and(|route| route.edges.len() == 1) {
        return (route, Default::default());
    }
    let ends = route
        .as_ref()
        .map_or([from, to].map(|position| network.links[position.link].forward), |route| route.ends.map(|end| end.0));
    (route, [record_search(network, &mut router, ends), record_search(network, &mut router.without_estimate(), ends)])
}

fn record_search(network: &Network, router: &mut Router, [first, last]: [EdgeId; 2]) -> SearchReplay {
    const RUNS: usize = 5;
    let (expanded, mut edges) = (RefCell::new(Vec::new()), Vec::new());
    let starts = || network.passages.exits(first.into(), VehicleClass::Car);
    // A way's time is asked for once, as it is expanded.
    let noting = |edge: EdgeId| {
        expanded.borrow_mut().push(edge);
        network.ways[edge].free_time_s
    };
    router.search(network, starts(), last, VehicleClass::Car, noting, &mut edges);
    let timed = |_| {
        let start = Instant::now();
        router.search(network, starts(), last, VehicleClass::Car, |edge| network.ways[edge].free_time_s, &mut edges);
        start.elapsed()
    };
    SearchReplay { time: (0..RUNS).map(timed).min().unwrap_or_default(), expanded: expanded.into_inner() }
}
