//! Searches that keep their working, to be watched afterwards.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::{Route, Router, Spot};
use crate::roads::VehicleClass;
use crate::roads::network::{EdgeId, Network};

#[derive(Default)]
pub(crate) struct Replay {
    /// In the order that they were taken from the open set. The goal is left out.
    pub expanded: Vec<EdgeId>,
    /// The best of a few runs that keep no record.
    pub time: Duration,
}

/// The fastest route, if there is one, and the search for it by A* and by Dijkstra.
pub(crate) fn replay(network: &Network, from: Spot, to: Spot) -> (Option<Route>, [Replay; 2]) {
    let mut router = Router::new(network);
    let route = Route::fastest(network, &mut router, from, to, VehicleClass::Car);
    if route.as_ref().is_some_and(|route| route.ways.len() == 1) {
        return (route, Default::default());
    }
    let ends = route
        .as_ref()
        .map_or([from, to].map(|spot| network.links[spot.link].forward), |route| route.ends.map(|end| end.0));
    (route, [record_search(network, &mut router, ends), record_search(network, &mut router.without_estimate(), ends)])
}

fn record_search(network: &Network, router: &mut Router, [first, last]: [EdgeId; 2]) -> Replay {
    const RUNS: usize = 5;
    let (expanded, mut ways) = (RefCell::new(Vec::new()), Vec::new());
    let starts = || network.passages.exits(first.into(), VehicleClass::Car);
    // A way's time is asked for once, as it is expanded.
    let noting = |way: EdgeId| {
        expanded.borrow_mut().push(way);
        network.ways[way].free_time_s
    };
    router.search(network, starts(), last, VehicleClass::Car, noting, &mut ways);
    let timed = |_| {
        let start = Instant::now();
        router.search(network, starts(), last, VehicleClass::Car, |way| network.ways[way].free_time_s, &mut ways);
        start.elapsed()
    };
    Replay { time: (0..RUNS).map(timed).min().unwrap_or_default(), expanded: expanded.into_inner() }
}
