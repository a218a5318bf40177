//! Tests of how map data is built: turn restrictions, lane arrows, signs, divided roads, bridges and tunnels.

use glam::DVec2;

use super::{arm_counts, built_flat, every_class, flat_network, heights_at_origin, mapped_road, network_on_land};
use crate::geom::{Id, Support};
use crate::roads::network::{ApproachControl, JunctionKind, LinkId};
use crate::roads::search::{AStar, NetworkRoute};
use crate::roads::{
    BuiltNetwork, LaneArrows, Network, NetworkSummary, NodeSign, Road, RoadClass, RoadShape, RoadStructure, SignFacing,
    Turn, TurnRestriction, VehicleClass, corridors,
};

fn one_way(points: &[[i64; 2]]) -> Road {
    Road { lanes_backward: 0, ..mapped_road(points) }
}

fn restricted(road: Road, only: bool, path: &[[i64; 2]]) -> Road {
    let RoadShape::Mapped { nodes } = mapped_road(path).shape else { unreachable!() };
    Road {
        restrictions: vec![TurnRestriction {
            nodes: nodes.iter().map(|node| node.id).collect(),
            only,
            classes: crate::roads::AccessMask::ALL,
        }],
        ..road
    }
}

fn signed(mut road: Road, rank: usize, sign: NodeSign) -> Road {
    let RoadShape::Mapped { nodes } = &mut road.shape else { unreachable!() };
    nodes[rank].sign = Some(sign);
    road
}

fn route(network: &Network, from: [f64; 2], to: [f64; 2]) -> Option<NetworkRoute> {
    let [from, to] = [from, to].map(|place| network.nearest_link_position(place.into()).unwrap());
    NetworkRoute::fastest(network, &mut AStar::new(network), from, to, VehicleClass::Car)
}

fn crossroads(west: Road) -> Network {
    built_crossroads(west).network
}

fn built_crossroads(west: Road) -> BuiltNetwork {
    built_flat(&[west, mapped_road(&[[0, 0], [200, 0]]), mapped_road(&[[0, -200], [0, 0], [0, 200]])])
}

#[test]
fn a_turn_restriction_at_a_node_forbids_its_turn_or_all_other_turns() {
    let (west, left) = (|| one_way(&[[-200, 0], [0, 0]]), [[-200, 0], [0, 0], [0, 200]]);
    let first_turns = |network: &Network| {
        [[0.0, 100.0], [100.0, 0.0], [0.0, -100.0]].map(|to| route(network, [-100.0, 0.0], to).unwrap().turns[0])
    };
    assert_eq!(first_turns(&crossroads(west())), [Turn::Left, Turn::Straight, Turn::Right]);
    assert!(!first_turns(&crossroads(restricted(west(), false, &left))).contains(&Turn::Left));
    assert_eq!(first_turns(&crossroads(restricted(west(), true, &left))), [Turn::Left; 3]);
}

#[test]
fn a_restriction_across_a_link_applies_only_to_vehicles_that_came_by_its_start() {
    // At the least width the cross street lies within one junction, and at the others it is a link of its own.
    for width in [12, 40, 150] {
        let u_turn = [[-300, 0], [0, 0], [0, width], [-300, width]];
        let network = flat_network(&[
            restricted(one_way(&[[-300, 0], [0, 0], [300, 0]]), false, &u_turn),
            one_way(&[[300, width], [0, width], [-300, width]]),
            mapped_road(&[[0, -300], [0, 0], [0, width], [0, 600]]),
        ]);
        assert_eq!(arm_counts(&network).len(), if width == 12 { 1 } else { 2 });
        let westward = [-200.0, width as f64];
        assert!(route(&network, [0.0, -200.0], westward).unwrap().length_m < 560.0, "{width}");
        assert!(route(&network, [-200.0, 0.0], [0.0, 400.0]).unwrap().length_m < 610.0, "{width}");
        assert!(route(&network, [-200.0, 0.0], westward).unwrap().length_m > 900.0, "{width}");
    }
}

#[test]
fn lane_arrows_decide_the_connectors() {
    let (left, through) =
        (LaneArrows { left: true, ..Default::default() }, LaneArrows { through: true, right: true, left: false });
    let arrows = [vec![left, left, through], Vec::new()];
    let network = crossroads(Road { lanes_forward: 3, arrows, ..one_way(&[[-200, 0], [0, 0]]) });
    let turns = |index: u8| {
        let lane = network.lanes.iter().find(|lane| network.edges[lane.edge].lanes.len() == 3 && lane.index == index);
        lane.unwrap().connectors.iter().map(|id| network.connectors[id].turn).collect::<Vec<_>>()
    };
    assert!(
        turns(2) == [Turn::Left] && turns(1) == [Turn::Left] && turns(0).len() == 2 && !turns(0).contains(&Turn::Left)
    );
}

#[test]
fn a_private_road_is_built_but_not_driven() {
    let BuiltNetwork { network, warnings, .. } =
        built_crossroads(Road { private: true, ..mapped_road(&[[-200, 0], [0, 0]]) });
    assert!(arm_counts(&network) == [4] && route(&network, [100.0, 0.0], [-100.0, 0.0]).is_none());
    assert!(NetworkSummary::of(&network).connected_share == 1.0 && warnings.is_empty());
}

#[test]
fn a_mini_roundabout_gives_no_arm_priority() {
    let network = crossroads(signed(mapped_road(&[[-200, 0], [0, 0]]), 1, NodeSign::MiniRoundabout));
    let junction = network.junctions.iter().find(|junction| junction.arms.len() == 4).unwrap();
    let first = &network.connectors[junction.connectors.get(0).unwrap()];
    assert_eq!(junction.kind, JunctionKind::Roundabout);
    assert!(junction.connectors.iter().all(|id| network.connectors[id].rank == first.rank));
}

#[test]
fn trips_enter_and_leave_where_the_border_of_the_map_cuts_a_road() {
    let network = crossroads(signed(mapped_road(&[[-200, 0], [0, 0]]), 0, NodeSign::MapEdge));
    let starts = |wanted: fn(&crate::roads::network::Edge) -> bool| {
        network.edges.iter().filter(|edge| wanted(edge)).map(|edge| edge.start.x < -100.0).collect::<Vec<_>>()
    };
    assert_eq!((starts(|edge| edge.is_entry), starts(|edge| edge.is_exit)), (vec![true], vec![false]));
}

#[test]
fn the_halves_of_a_divided_road_are_eased_apart_smoothly() {
    let half = |points: &[[i64; 2]]| Road { lanes_forward: 2, speed_limit_m_s: 25.0, ..one_way(points) };
    let BuiltNetwork { network, warnings, .. } = built_flat(&[
        half(&[[-600, -20], [-200, -2], [200, -2], [600, -20]]),
        half(&[[600, 20], [200, 2], [-200, 2], [-600, 20]]),
    ]);
    assert!(warnings.is_empty() && network.lanes.iter().all(|lane| lane.access == every_class()));
    let [south, north] = [0, 1].map(|link| &network.links[LinkId::from_index(link)].centre);
    for point in south.points() {
        assert!(north.nearest(point.truncate()).1 > 8.0 && point.y > -21.0, "{point}");
    }
    assert!(south.peak_curvature() < 1.0 / 250.0 && south.nearest(DVec2::ZERO).1 < 5.0);
}

#[test]
fn the_legs_of_a_hairpin_are_eased_apart() {
    let BuiltNetwork { network, warnings, .. } =
        built_flat(&[mapped_road(&[[-300, -60], [-150, 0], [0, 0], [3, 2], [0, 5], [-150, 5], [-300, 60]])]);
    assert!(warnings.is_empty() && NetworkSummary::of(&network).connected_share == 1.0, "{:?}", warnings);
    let legs =
        network.links[LinkId::from_index(0)].centre.points().iter().filter(|point| (-100.0..-50.0).contains(&point.x));
    assert!(network.nearest_link_position(DVec2::new(3.0, 2.0)).unwrap().distance_m < 8.0);
    assert!(legs.clone().count() > 4 && legs.into_iter().all(|point| (point.y - 2.5).abs() > 3.9));
}

fn through_the_origin(structure: RoadStructure) -> Vec<Road> {
    let middle = Road { structure, ..mapped_road(&[[0, -200], [0, 200]]) };
    vec![mapped_road(&[[0, -500], [0, -200]]), middle, mapped_road(&[[0, 200], [0, 500]])]
}

#[test]
fn bridges_and_tunnels_run_between_their_ends_whatever_the_land_does() {
    for (structure, peak_m, support) in
        [(RoadStructure::Bridge, -40.0, Support::Deck), (RoadStructure::Tunnel, 40.0, Support::Tunnel)]
    {
        let network = network_on_land(&through_the_origin(structure), &|at| peak_m * (-(at.y / 70.0).powi(2)).exp());
        let link = &network.links[LinkId::from_index(0)];
        let middle = link.support.len() / 2;
        assert!(link.centre.points()[middle].z.abs() < 8.0 && link.support[middle] == support);
        assert!(
            link.support[0] == Support::Ground
                && corridors(&network).iter().any(|corridor| corridor.support == support)
        );
    }
}

#[test]
fn stacked_roads_all_have_headroom_and_the_street_stays_on_the_ground() {
    let mut roads = through_the_origin(RoadStructure::Tunnel);
    roads.push(mapped_road(&[[-300, 0], [300, 0]]));
    for (level, [x, y]) in [(1, [300, 300]), (2, [300, -300])] {
        roads.push(Road { level, structure: RoadStructure::Bridge, ..mapped_road(&[[-x, -y], [x, y]]) });
    }
    let BuiltNetwork { network, warnings, .. } = built_flat(&roads);
    let heights = heights_at_origin(&network);
    assert!(heights.len() == 4 && heights[1].abs() < 0.01 && warnings.is_empty(), "{heights:?}");
    assert!(heights.array_windows().all(|[lower, upper]| upper - lower > 5.0), "{heights:?}");
}

#[test]
fn a_turning_circle_draws_back_from_a_road_that_it_nearly_meets() {
    let network = flat_network(&[mapped_road(&[[-200, 0], [200, 0]]), mapped_road(&[[0, 200], [0, 5]])]);
    let circle = network.junctions.iter().min_by_key(|junction| junction.centre.length() as u32).unwrap();
    assert!(circle.kerbs[0].iter().all(|point| point.y > 3.5));
    assert!(circle.connectors.iter().all(|id| network.connectors[id].access.is_open()));
}

#[test]
fn of_two_overlapping_drawn_roads_the_lower_class_road_loses_a_lane_with_a_warning() {
    let main = Road { class: RoadClass::Primary, ..super::west_east_road() };
    let BuiltNetwork { network, warnings, .. } =
        built_flat(&[main, super::drawn_road(&[[-150.0, 30.0], [0.0, 4.0], [150.0, 30.0]])]);
    assert!(warnings[0].starts_with("a lane or turn is closed"), "{:?}", warnings);
    let closed = network.lanes.iter().filter(|lane| !lane.access.is_open());
    assert!(closed.map(|lane| network.links[network.edges[lane.edge].link].class).eq([RoadClass::Residential; 1]));
}

#[test]
fn a_stop_sign_applies_only_to_the_traffic_that_it_faces() {
    let approach = |faces: SignFacing| {
        let mut west = signed(mapped_road(&[[-200, 0], [-10, 0], [0, 0]]), 1, NodeSign::Stop);
        let RoadShape::Mapped { nodes } = &mut west.shape else { unreachable!() };
        nodes[1].faces = faces;
        let network = crossroads(west);
        let junction = network.junctions.iter().find(|junction| junction.arms.len() == 4).unwrap();
        junction.arms.iter().find(|arm| arm.outward.x < -0.9).unwrap().approach
    };
    assert!(
        approach(SignFacing::Forward) == ApproachControl::Stop
            && approach(SignFacing::Backward) != ApproachControl::Stop
    );
}

#[test]
fn a_road_within_a_junction_keeps_its_stated_limit_and_is_counted() {
    let zone = Road { speed_limit_m_s: 5.0, is_limit_stated: true, ..mapped_road(&[[0, 0], [12, 0]]) };
    let BuiltNetwork { network, warnings, .. } = built_flat(&[
        mapped_road(&[[-200, 0], [0, 0], [0, 200]]),
        zone,
        mapped_road(&[[200, 0], [12, 0], [12, -200]]),
        mapped_road(&[[900, 0], [903, 0]]),
    ]);
    assert_eq!(arm_counts(&network), [4]);
    let straight: Vec<_> = network.connectors.iter().filter(|it| it.turn == Turn::Straight).collect();
    assert!(straight.len() >= 2);
    for connector in straight {
        assert!(network.paths.at(&connector.path, connector.path.length_m / 2.0).safe_speed_m_s < 5.01);
    }
    let expected = [
        "a short road lies within a junction, and has no lanes of its own, at 6,0",
        "a road that joins no other is too short to drive on, and is left out at 902,0",
    ];
    assert_eq!(warnings, expected);
}

#[test]
fn a_bus_can_cross_a_roundabout_that_is_drawn_over_side_streets() {
    let ring = Road::roundabout(glam::DVec3::ZERO, 16.0, 1, crate::roads::Side::Right);
    let streets = [[[-300, 0], [0, 0], [300, 0]], [[0, -300], [0, 0], [0, 300]]].map(|points| mapped_road(&points));
    let network = flat_network(&[&[ring][..], &streets].concat());
    assert_eq!(network.rings.len(), 1);
    let [from, to] = [[-200.0, 0.0], [200.0, 0.0]].map(|place| network.nearest_link_position(place.into()).unwrap());
    assert!(NetworkRoute::fastest(&network, &mut AStar::new(&network), from, to, VehicleClass::Bus).is_some());
}
