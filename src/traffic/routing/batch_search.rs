//! Searches many routes at once, on rayon's threads. The routes are the same on any number of threads.

use std::ops::Range;

use rayon::prelude::*;

use super::planner::{ROUGH_ROUTE_FACTOR, SearchStarts, search_open_roads};
use crate::roads::network::EdgeId;
use crate::roads::search::AStar;
use crate::roads::{Network, VehicleClass};
use crate::traffic::state::routes::Destination;
use crate::traffic::state::travel_times::TravelTimes;

/// Another thread, with arrays of its own, pays only if there are this many routes in all for each thread.
const MIN_ROUTES_PER_THREAD: usize = 1000;
/// A smaller share of one batch is not worth waking a thread for.
const MIN_SHARE_ROUTES: usize = 16;

pub(crate) struct RouteQuery {
    pub starts: SearchStarts,
    pub destination: Destination,
    pub class: VehicleClass,
}

/// A query, with its place among those of its batch.
type RankedQuery<'a> = (usize, &'a RouteQuery);

/// One thread's search, and the routes that it has found in the latest batch.
struct ThreadRouter {
    router: AStar,
    edges: Vec<EdgeId>,
    /// Each query's range of `edges`, if it has a route.
    routes: Vec<Option<Range<usize>>>,
}

pub(crate) struct BatchRouteSearch(Vec<ThreadRouter>);

impl BatchRouteSearch {
    /// Prepares for about `routes` searches in all, with the landmarks of `router`.
    pub(crate) fn new(router: &AStar, routes: usize) -> Self {
        let search = |_| {
            let mut router = router.clone();
            router.estimate_factor = ROUGH_ROUTE_FACTOR;
            ThreadRouter { router, edges: Vec::new(), routes: Vec::new() }
        };
        Self((0..routes.div_ceil(MIN_ROUTES_PER_THREAD).min(rayon::current_num_threads())).map(search).collect())
    }

    /// Each query's route in reverse order, with its destination. A route may be a little slower than the fastest.
    pub(crate) fn search_roughly(
        &mut self,
        network: &Network,
        times: &TravelTimes,
        queries: &[Option<RouteQuery>],
    ) -> Vec<Option<(&[EdgeId], Destination)>> {
        let mut ordered =
            Vec::from_iter(queries.iter().enumerate().filter_map(|(rank, it)| Some((rank, it.as_ref()?))));
        // Searches for neighbouring destinations read much the same part of the graph, which is then in the cache.
        ordered.sort_by_cached_key(|(_, query)| locality_key(network, query.destination.edge));
        let share = ordered.len().div_ceil(self.0.len()).max(MIN_SHARE_ROUTES);
        let work = |(search, queries): (&mut ThreadRouter, &[RankedQuery])| search.run(network, times, queries);
        if ordered.len() > share {
            self.0.par_iter_mut().zip(ordered.par_chunks(share)).for_each(work);
        } else {
            work((&mut self.0[0], &ordered));
        }
        let found = self.0.iter().flat_map(|it| it.routes.iter().map(|range| Some(&it.edges[range.clone()?])));
        let mut routes = vec![None; queries.len()];
        for (&(rank, query), edges) in ordered.iter().zip(found) {
            routes[rank] = edges.map(|edges| (edges, query.destination));
        }
        routes
    }
}

impl ThreadRouter {
    fn run(&mut self, network: &Network, times: &TravelTimes, queries: &[RankedQuery]) {
        let (Self { router, edges, routes }, mut route) = (self, Vec::new());
        edges.clear();
        routes.clear();
        routes.extend(queries.iter().map(|(_, RouteQuery { starts, destination, class })| {
            search_open_roads(network, times, router, (starts, destination.edge), *class, &mut route)?;
            edges.extend_from_slice(&route);
            Some(edges.len() - route.len()..edges.len())
        }));
    }
}

/// The row and the column of the square that an edge starts in, by which neighbours sort together.
pub(crate) fn locality_key(network: &Network, edge: EdgeId) -> [i32; 2] {
    const SQUARE_M: f64 = 2000.0;
    let square = (network.edges[edge].start / SQUARE_M).floor().as_ivec3();
    [square.y, square.x]
}
