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

/// One thread's search, and the routes that it has found in the latest batch.
struct ThreadSearch {
    router: AStar,
    edges: Vec<EdgeId>,
    /// Each query's range of `edges`, if it has a route.
    routes: Vec<Option<Range<usize>>>,
}

pub(crate) struct BatchSearch(Vec<ThreadSearch>);

impl BatchSearch {
    /// Prepares for about `routes` searches in all, with the landmarks of `router`.
    pub(crate) fn new(router: &AStar, routes: usize) -> Self {
        let search = |_| {
            let mut router = router.clone();
            router.estimate_factor = ROUGH_ROUTE_FACTOR;
            ThreadSearch { router, edges: Vec::new(), routes: Vec::new() }
        };
        Self((0..routes.div_ceil(MIN_ROUTES_PER_THREAD).min(rayon::current_num_threads())).map(search).collect())
    }

    /// Each query's route in reverse order, with its destination. A route may be a little slower than the fastest.
    pub(crate) fn search_roughly<'a>(
        &'a mut self,
        network: &Network,
        times: &TravelTimes,
        queries: &'a [Option<RouteQuery>],
    ) -> impl Iterator<Item = Option<(&'a [EdgeId], Destination)>> + use<'a> {
        let share = queries.len().div_ceil(self.0.len()).max(MIN_SHARE_ROUTES);
        let work = |(search, queries): (&mut ThreadSearch, &[Option<RouteQuery>])| search.run(network, times, queries);
        if queries.len() > share {
            self.0.par_iter_mut().zip(queries.par_chunks(share)).for_each(work);
        } else {
            work((&mut self.0[0], queries));
        }
        let routes = self.0.iter().flat_map(|it| it.routes.iter().map(|range| Some(&it.edges[range.clone()?])));
        queries.iter().zip(routes).map(|(query, edges)| Some((edges?, query.as_ref()?.destination)))
    }
}

impl ThreadSearch {
    fn run(&mut self, network: &Network, times: &TravelTimes, queries: &[Option<RouteQuery>]) {
        let (Self { router, edges, routes }, mut route) = (self, Vec::new());
        edges.clear();
        routes.clear();
        routes.extend(queries.iter().map(|query| {
            let RouteQuery { starts, destination, class } = query.as_ref()?;
            search_open_roads(network, times, router, (starts, destination.edge), *class, &mut route)?;
            edges.extend_from_slice(&route);
            Some(edges.len() - route.len()..edges.len())
        }));
    }
}
