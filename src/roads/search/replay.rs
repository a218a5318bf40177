//! A search that keeps its working, to be watched afterwards.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::{Route, Router, Spot};
use crate::roads::network::{Network, Size, WayId};

pub(crate) struct Replay {
    pub route: Option<Route>,
    /// In the order that A* took them from its open set. The goal is left out.
    pub expanded: Vec<WayId>,
    /// The best of a few runs that keep no record.
    pub time: Duration,
}

impl Network {
    /// Of the search that gives the fastest route, or of one that finds none.
    pub(crate) fn replay(&self, from: Spot, to: Spot) -> Replay {
        const RUNS: usize = 5;
        let mut router: Router = Router::new(self);
        let route = self.route(&mut router, from, to, Size::Light);
        let [first, last] = route
            .as_ref()
            .map_or([from, to].map(|spot| self.links[spot.link].forward), |route| route.ends.map(|end| end.0));
        if route.as_ref().is_some_and(|route| route.ways.len() == 1) {
            return Replay { route, expanded: Vec::new(), time: Duration::ZERO };
        }
        let (expanded, mut ways) = (RefCell::new(Vec::new()), Vec::new());
        let starts = || self.passages.exits(first.into(), Size::Light);
        // A way's time is asked for once, as it is expanded.
        let noting = |way: WayId| {
            expanded.borrow_mut().push(way);
            self.ways[way].free_time_s
        };
        router.search(self, starts(), last, Size::Light, noting, &mut ways);
        let timed = |_| {
            let start = Instant::now();
            router.search(self, starts(), last, Size::Light, |way| self.ways[way].free_time_s, &mut ways);
            start.elapsed()
        };
        Replay { time: (0..RUNS).map(timed).min().unwrap_or_default(), route, expanded: expanded.into_inner() }
    }
}
