//! Guides the user's car to a place. A worker searches again when the car leaves the route or the roads change.
//!
//! The route is a line and holds no ids, so it stays valid while the search on a new network is under way.

use std::sync::Arc;

use glam::DVec2;

use super::lane_route::find_lane_route;
use crate::geom::Polyline;
use crate::render::RouteMarks;
use crate::traffic::VehicleView;
use crate::world::World;
use crate::world::pool::Task;

/// The car has left the route if it is further from it than this, which allows for the other lanes of a wide road, or
/// if the cosine of its angle to the route is below this.
const OFF_ROUTE_M: f64 = 12.0;
const WRONG_WAY_COSINE: f64 = -0.5;
/// A car that is off the route moves this far between two searches.
const SEARCH_SPACING_M: f64 = 15.0;
/// The car is looked for this far behind and ahead of its last place on the route, which may cross itself.
const TRACKING_M: [f64; 2] = [20.0, 60.0];
const ARRIVAL_M: f64 = 15.0;
/// A destination that is further than this from the route's end is taken to lie beyond the network.
const BESIDE_ROAD_M: f64 = 1000.0;

#[derive(Debug, PartialEq)]
pub(in crate::app) enum GuidanceEnd {
    Arrived,
    NoRoute,
}

pub(in crate::app) struct Guidance {
    destination: DVec2,
    /// The route, and the distance along it that the car has reached.
    route: Option<(Polyline, f64)>,
    search: Option<Task<Option<Polyline>>>,
    /// The car's place and the number of network swaps when the latest search began.
    searched_at: Option<(DVec2, u32)>,
}

impl GuidanceEnd {
    pub(in crate::app) fn notice(&self) -> &'static str {
        match self {
            Self::Arrived => "You have arrived",
            Self::NoRoute => "No road leads there from here",
        }
    }
}

impl Guidance {
    pub(in crate::app) fn to(destination: DVec2) -> Self {
        Self { destination, route: None, search: None, searched_at: None }
    }

    pub(in crate::app) fn destination(&self) -> DVec2 {
        self.destination
    }

    pub(in crate::app) fn marks(&self) -> Option<RouteMarks<'_>> {
        self.route.as_ref().map(|(line, driven_m)| RouteMarks { line, driven_m: *driven_m })
    }

    /// The distance left to drive. Beyond an endless world's network it is measured in a straight line.
    pub(in crate::app) fn remaining_m(&self, world: &World) -> Option<f64> {
        let (line, driven_m) = self.route.as_ref()?;
        let beyond_m = line.last().truncate().distance(self.destination);
        let is_beyond = world.scene().is_endless() && beyond_m > BESIDE_ROAD_M;
        Some(line.length_m() - driven_m + if is_beyond { beyond_m } else { 0.0 })
    }

    /// Follows the car for one frame, and never waits. Returns the reason if the guidance is over.
    pub(in crate::app) fn update(&mut self, world: &World, car: &VehicleView) -> Option<GuidanceEnd> {
        let (place, heading) = (car.pose.centre.truncate(), car.pose.heading.as_dvec2());
        if let Some(outcome) = self.search.as_ref().and_then(Task::poll) {
            self.search = None;
            match world.pool().log_failure(outcome).flatten() {
                Some(line) => self.route = Some((line, 0.0)),
                None if self.route.is_none() => return Some(GuidanceEnd::NoRoute),
                // The old route is kept, since the car may only have strayed onto a road that leads nowhere.
                None => {}
            }
        }
        let is_on_route = self.track(place, heading);
        let swaps = world.simulation().network_swaps();
        let is_stale = self.searched_at.is_none_or(|(searched_from, searched_swaps)| {
            searched_swaps != swaps || !is_on_route && searched_from.distance(place) > SEARCH_SPACING_M
        });
        if is_stale && self.search.is_none() {
            let (network, destination) = (Arc::clone(world.traffic().network()), self.destination);
            let search = move |_: &_| find_lane_route(&network, (place, heading), destination);
            self.search = Some(world.pool().spawn("searching for the driver's route", search));
            self.searched_at = Some((place, swaps));
        }
        let is_at_end = self.route.as_ref().is_some_and(|(line, driven_m)| line.length_m() - driven_m < ARRIVAL_M);
        (is_at_end && is_on_route && self.search.is_none()).then_some(GuidanceEnd::Arrived)
    }

    /// Moves the car's place along the route, and returns whether the car is following the route.
    fn track(&mut self, place: DVec2, heading: DVec2) -> bool {
        let Some((line, driven_m)) = &mut self.route else { return false };
        let from_m = (*driven_m - TRACKING_M[0]).max(0.0);
        let (along_m, off_m) = line.slice(from_m, (*driven_m + TRACKING_M[1]).min(line.length_m())).nearest(place);
        if off_m < OFF_ROUTE_M {
            *driven_m = from_m + along_m;
        }
        off_m < OFF_ROUTE_M && line.direction_at(*driven_m).dot(heading) > WRONG_WAY_COSINE
    }
}
