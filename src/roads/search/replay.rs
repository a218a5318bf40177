//! Searches that keep their working, to be watched afterwards.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::{Route, Router, Spot};
use crate::roads::network::{Network, Size, WayId};

#[derive(Default)]
pub(crate) struct Replay {
    /// In the order that they were taken from the open set. The goal is left out.
    pub expanded: Vec<WayId>,
    /// The best of a few runs that keep no record.
    pub time: Duration,
}

impl Network {
    /// The fastest route, if there is one, and the search for it by A* and by Dijkstra.
    pub(crate) fn replay(&self, from: Spot, to: Spot) -> (Option<Route>, [Replay; 2]) {
        let mut router = Router::new(self);
        let route = self.route(&mut router, from, to, Size::Light);
        if route.as_ref().is_some_and(|route| route.ways.len() == 1) {
            return (route, Default::default());
        }
        let ends = route
            .as_ref()
            .map_or([from, to].map(|spot| self.links[spot.link].forward), |route| route.ends.map(|end| end.0));
        (route, [self.replay_with(&mut router, ends), self.replay_with(&mut router.unguided(), ends)])
    }

    fn replay_with(&self, router: &mut Router, [first, last]: [WayId; 2]) -> Replay {
        const RUNS: usize = 5;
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
        Replay { time: (0..RUNS).map(timed).min().unwrap_or_default(), expanded: expanded.into_inner() }
    }
}
