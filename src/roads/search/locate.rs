//! From places on the map to places on the network, and the fastest route between two of them.

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::Router;
use crate::roads::network::{LaneId, LinkId, Network, Size, WayId};
use crate::roads::{HEADROOM_M, Turn};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Route {
    pub length_m: f64,
    pub time_s: f64,
    /// One for each junction passed.
    pub turns: Vec<Turn>,
    /// The first and the last way, each with the share of it that lies before the route's end.
    #[serde(skip)]
    pub ends: [(WayId, f64); 2],
    #[serde(skip)]
    pub ways: Vec<WayId>,
}

/// The nearest point of a link to some place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub link: LinkId,
    pub along_m: f64,
    pub distance_m: f64,
}

impl Network {
    pub(crate) fn nearest_spot(&self, place: DVec2) -> Option<Spot> {
        self.spot_within(place, f64::INFINITY)
    }

    /// The nearer the limit, the fewer links are looked at.
    pub(crate) fn spot_within(&self, place: DVec2, within_m: f64) -> Option<Spot> {
        let near = self
            .links
            .enumerated()
            .filter(|(_, link)| link.centre.first().truncate().distance(place) <= link.centre.length_m() + within_m);
        let spots = near.map(|(link, found)| {
            let (along_m, distance_m) = found.centre.nearest(place);
            Spot { link, along_m, distance_m }
        });
        spots.filter(|spot| spot.distance_m <= within_m).min_by(|a, b| a.distance_m.total_cmp(&b.distance_m))
    }

    /// Whether a point lies on some link's carriageway, and neither well above nor below it.
    pub(crate) fn is_driven_over(&self, point: DVec3) -> bool {
        self.links.iter().any(|link| {
            let (centre, place) = (&link.centre, point.truncate());
            let half_width_m = link.half_width_m(0);
            centre.first().truncate().distance(place) <= centre.length_m() + half_width_m && {
                let (along_m, distance_m) = centre.nearest(place);
                distance_m <= half_width_m && (centre.point_at(along_m).z - point.z).abs() < HEADROOM_M.into()
            }
        })
    }

    /// The one or two ways through a spot, each with the share of it that lies before the spot.
    pub(crate) fn ways_at(&self, spot: Spot) -> impl Iterator<Item = (WayId, f64)> {
        let link = &self.links[spot.link];
        let share = spot.along_m / link.centre.length_m();
        link.ways().zip([share, 1.0 - share])
    }

    /// The lane of a spot's link that is nearest to `place`, and how far along it that is.
    pub(crate) fn nearest_lane(&self, spot: Spot, place: DVec2) -> Option<(LaneId, f32)> {
        let lanes =
            self.ways_at(spot).flat_map(|(way, share)| self.ways[way].lanes.iter().map(move |lane| (lane, share)));
        let located = lanes.map(|(lane, share)| {
            let path = &self.lanes[lane].path;
            let along_m = self.paths.locate(path, share as f32 * path.length_m, place);
            (self.paths.at(path, along_m).position.distance(place), lane, along_m)
        });
        located.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, lane, along_m)| (lane, along_m))
    }

    /// The fastest route on empty roads, setting off and arriving in whichever directions are better.
    pub(crate) fn route(&self, router: &mut Router, from: Spot, to: Spot, size: Size) -> Option<Route> {
        let mut best: Option<Route> = None;
        for ends @ [(first, set_off), (last, arrive)] in
            self.ways_at(from).flat_map(|from| self.ways_at(to).map(move |to| [from, to]))
        {
            let mut ways = Vec::new();
            if first != last || arrive < set_off {
                let free_time_s = |way: WayId| self.ways[way].free_time_s;
                if router
                    .search(self, self.passages.exits(first.into(), size), last, size, free_time_s, &mut ways)
                    .is_none()
                {
                    continue;
                }
            }
            ways.push(first);
            ways.reverse();
            let route = self.describe(&ways, ends);
            best = best.filter(|best| best.time_s <= route.time_s).or(Some(route));
        }
        best
    }

    /// Along the middle of a way's road, between two shares of it.
    pub(crate) fn way_points(&self, way: WayId, [from, to]: [f64; 2]) -> Vec<DVec3> {
        let link = &self.links[self.ways[way].link];
        let line = if link.forward == way { link.centre.clone() } else { link.centre.reversed() };
        line.slice(from * line.length_m(), to * line.length_m()).points().to_vec()
    }

    pub(crate) fn route_points(&self, route: &Route) -> Vec<DVec3> {
        let ([(_, set_off), (_, arrive)], last) = (route.ends, route.ways.len() - 1);
        let shares = |rank: usize| [if rank == 0 { set_off } else { 0.0 }, if rank == last { arrive } else { 1.0 }];
        route.ways.iter().enumerate().flat_map(|(rank, &way)| self.way_points(way, shares(rank))).collect()
    }

    fn describe(&self, ways: &[WayId], ends: [(WayId, f64); 2]) -> Route {
        let [(_, set_off), (_, arrive)] = ends;
        let mut route = Route { length_m: 0.0, time_s: 0.0, turns: Vec::new(), ends, ways: ways.to_vec() };
        for (rank, way) in ways.iter().map(|&way| &self.ways[way]).enumerate() {
            let next = ways.get(rank + 1);
            let share = next.map_or(arrive, |_| 1.0) - if rank == 0 { set_off } else { 0.0 };
            route.length_m += share * f64::from(way.length_m);
            route.time_s += share * f64::from(way.free_time_s);
            if let Some(movement) =
                way.movements.iter().map(|id| &self.movements[id]).find(|turn| Some(&turn.to) == next)
            {
                route.length_m += f64::from(movement.length_m);
                route.time_s += f64::from(movement.free_time_s);
                // A bend or a change of lanes is no junction to a driver; turning round is worth a mention.
                if self.junctions[movement.junction].arms.len() != 2 {
                    route.turns.push(movement.turn);
                }
            }
        }
        route
    }
}
