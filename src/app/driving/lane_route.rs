//! Finds the fastest route from a car to a place, as a line along the lanes to drive in.

use glam::{DVec2, DVec3};

use crate::geom::Polyline;
use crate::roads::network::{ConnectorId, EdgeId, LaneId, Path};
use crate::roads::search::{AStar, NetworkRoute};
use crate::roads::{Network, VehicleClass};

const POINT_SPACING_M: f32 = 2.0;
/// The shares of the way to the destination that are tried in turn. The road nearest to a place may be out of reach,
/// above all at the edge of an endless world's network.
const SHARES_TRIED: [f64; 5] = [1.0, 0.9, 0.75, 0.5, 0.25];

/// The route sets off along `heading` if the road allows that, and ends on the road nearest to `destination`.
pub(super) fn find_lane_route(
    network: &Network,
    (place, heading): (DVec2, DVec2),
    destination: DVec2,
) -> Option<Polyline> {
    let from = network.nearest_position_open_to(VehicleClass::Car, place)?;
    let link = &network.links[from.link];
    let is_forward = link.centre.direction_at(from.along_m).dot(heading) > 0.0;
    let ahead = || network.edges_at(from).filter(|&(edge, _)| (edge == link.forward) == is_forward);
    let router = &mut AStar::new(network);
    let route = SHARES_TRIED.into_iter().find_map(|share| {
        let to = network.nearest_position_open_to(VehicleClass::Car, place.lerp(destination, share))?;
        NetworkRoute::fastest_from(network, router, ahead(), to, VehicleClass::Car)
            .or_else(|| NetworkRoute::fastest(network, router, from, to, VehicleClass::Car))
    })?;
    along_lanes(network, &route, place)
}

fn along_lanes(network: &Network, route: &NetworkRoute, place: DVec2) -> Option<Polyline> {
    let [(first, set_off), (_, arrive)] = route.ends.map(|(edge, share)| (edge, share as f32));
    let point = |path: &Path, share: f32| network.paths.at(path, share * path.length_m).position_3d();
    let distance_m = |lane: &LaneId| point(&network.lanes[*lane].path, set_off).truncate().distance(place);
    let mut lane = network.edges[first].lanes.iter().min_by(|a, b| distance_m(a).total_cmp(&distance_m(b)))?;
    let mut points: Vec<DVec3> = Vec::new();
    // The line moves over from one path to the other between two shares of their lengths.
    let mut add = |paths: [&Path; 2], [from, to]: [f32; 2]| {
        let steps = ((to - from) * paths[0].length_m / POINT_SPACING_M).ceil().max(1.0);
        for done in (0..=steps as u32).map(|step| step as f32 / steps) {
            let [entered, left] = paths.map(|path| point(path, from + (to - from) * done));
            points.push(entered.lerp(left, (2.0 * done).min(1.0).into()));
        }
    };
    let mut from = set_off;
    for pair in route.edges.windows(2) {
        let connector = &network.connectors[nearest_connector(network, lane, pair[1])?];
        add([lane, connector.from].map(|lane| &network.lanes[lane].path), [from, 1.0]);
        add([&connector.path; 2], [0.0, 1.0]);
        (lane, from) = (connector.to, 0.0);
    }
    add([&network.lanes[lane].path; 2], [from, arrive]);
    Some(Polyline::new(points))
}

/// The connector onto an edge that takes the fewest lane changes from `lane`, with those open to cars first.
fn nearest_connector(network: &Network, lane: LaneId, onto: EdgeId) -> Option<ConnectorId> {
    let connectors = network.lanes_of_same_edge(lane).iter().flat_map(|lane| network.lanes[lane].connectors.iter());
    connectors.filter(|&id| network.lanes[network.connectors[id].to].edge == onto).min_by_key(|&id| {
        let connector = &network.connectors[id];
        let changes = network.lanes[connector.from].index.abs_diff(network.lanes[lane].index);
        (!connector.access.allows(VehicleClass::Car), changes)
    })
}
