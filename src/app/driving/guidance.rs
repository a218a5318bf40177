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

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::formats::Scene;
    use crate::terrain::LodQuality;
    use crate::traffic::{BodyPose, TripId, VehicleKind};
    use crate::world::{PendingWorld, WorldOptions};

    /// An empty world with the roads of a scene, or of the endless country.
    fn world(path: Option<&str>) -> World {
        let mut scene = Scene::load(path.map(AsRef::as_ref), &[]).unwrap();
        (scene.terrain.height_m, scene.traffic.vehicles) = (0.0, 0);
        let options = WorldOptions { warm_up_s: Some(0.0), is_repeatable: true, ..WorldOptions::default() };
        PendingWorld::start(scene, 1, options).unwrap().wait(LodQuality::Coarse).unwrap()
    }

    /// Puts the car at a place, and waits for any search that this starts.
    fn visit(guidance: &mut Guidance, world: &World, centre: DVec3, heading: DVec2) -> Option<GuidanceEnd> {
        let pose = BodyPose { centre, heading: heading.as_vec2(), grade: 0.0 };
        loop {
            let end = guidance.update(world, &VehicleView::at_rest(TripId::USER, VehicleKind::Car, pose));
            if end.is_some() || guidance.search.is_none() {
                return end;
            }
            std::thread::yield_now();
        }
    }

    fn line(guidance: &Guidance) -> Polyline {
        guidance.marks().unwrap().line.clone()
    }

    #[test]
    fn a_route_keeps_to_the_road_and_is_searched_again_only_when_the_car_leaves_it() {
        let (world, mut guidance) = (world(Some("assets/scenes/town.toml")), Guidance::to(DVec2::new(250.0, 300.0)));
        visit(&mut guidance, &world, DVec3::new(-300.0, -200.0, 0.0), DVec2::X);
        let first = line(&guidance);
        let mut links = world.network().links.iter().map(|link| &link.centre);
        let far =
            links.find(|it| it.length_m() > 60.0 && first.nearest(it.point_at(30.0).truncate()).1 > 100.0).unwrap();
        visit(&mut guidance, &world, far.point_at(30.0), far.direction_at(30.0));
        let second = line(&guidance);
        assert!(second.first().distance(far.point_at(30.0)) < 8.0 && second.last().distance(first.last()) < 15.0);
        assert!(second.direction_at(0.0).dot(far.direction_at(30.0)) > 0.9, "it sets off the way that the car faces");
        assert!(second.last().truncate().distance(guidance.destination()) < 80.0);

        for along_m in (0..).map(|step| 10.0 * f64::from(step)) {
            let (place, left_m) = (second.point_at(along_m), second.length_m() - along_m);
            assert!(world.network().link_position_within(place.truncate(), 25.0).is_some(), "{place}");
            let end = visit(&mut guidance, &world, place, second.direction_at(along_m));
            assert_eq!((end.is_some(), line(&guidance).first()), (left_m < ARRIVAL_M, second.first()));
            assert!((guidance.remaining_m(&world).unwrap() - left_m).abs() < 0.5);
            if end == Some(GuidanceEnd::Arrived) {
                break;
            }
        }
    }

    #[test]
    fn a_route_beyond_an_endless_network_grows_when_the_network_moves_on() {
        let (mut world, mut guidance) = (world(None), Guidance::to(DVec2::new(14_000.0, 0.0)));
        visit(&mut guidance, &world, DVec3::ZERO, DVec2::X);
        let first = line(&guidance);
        assert!(first.last().x > 3000.0 && guidance.remaining_m(&world).unwrap() > 13_900.0, "{}", first.last());
        let swaps = world.simulation().network_swaps();
        for along_m in (0..).map(|step| 50.0 * f64::from(step)).take_while(|&it| it < first.length_m() - 100.0) {
            let place = first.point_at(along_m);
            world.simulation_mut().update_blocking(place.truncate(), 0.0).unwrap();
            assert_eq!(visit(&mut guidance, &world, place, first.direction_at(along_m)), None);
            if world.simulation().network_swaps() > swaps {
                break;
            }
        }
        assert!(line(&guidance).last().x > first.last().x + 1000.0, "{} {}", line(&guidance).last(), first.last());
    }
}
