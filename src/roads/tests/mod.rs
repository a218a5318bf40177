//! Tests of building and searching a network, against independent references and plain facts.

mod degenerate;
mod lane_graph;
mod maps;

use glam::{DVec2, DVec3};
use petgraph::graphmap::DiGraphMap;

use super::build::junction_detection::{self, Centreline, RoadSamples};
use super::network::{ApproachControl, EdgeId, JunctionKind};
use super::search::landmarks::Landmarks;
use super::search::{AStar, NetworkRoute, replay};
use super::{
    AccessMask, BuiltNetwork, JunctionControl, MapNode, Network, NetworkBuilder, NetworkSummary, Road, RoadClass,
    RoadShape, Side, Turn, VehicleClass,
};
use crate::geom::{Id, Polyline, Support, catmull_rom};

fn drawn_road<const N: usize>(points: &[[f64; N]]) -> Road {
    let point = |at: &[f64; N]| DVec3::new(at[0], at[1], at.get(2).copied().unwrap_or(0.0));
    Road::new(RoadShape::Drawn { points: points.iter().map(point).collect(), closed: false })
}

/// Makes a mapped road through points. Nodes at the same place get the same id.
fn mapped_road(points: &[[i64; 2]]) -> Road {
    let node = |&[x, y]: &[i64; 2]| MapNode {
        id: x * 100_000 + y,
        position: DVec2::new(x as f64, y as f64),
        sign: None,
        faces: Default::default(),
    };
    Road::new(RoadShape::Mapped { nodes: points.iter().map(node).collect() })
}

fn network_on_land(roads: &[Road], ground: &super::build::LandHeight) -> Network {
    Network::build(roads, Side::Right, JunctionControl::Auto, ground).unwrap()
}

fn flat_network(roads: &[Road]) -> Network {
    network_on_land(roads, &|_| 0.0)
}

/// Builds roads on flat land, and keeps the warnings and the record of junction detection.
fn built_flat(roads: &[Road]) -> BuiltNetwork {
    NetworkBuilder::new(Side::Right, JunctionControl::Auto, &|_| 0.0).build(roads).unwrap()
}

fn every_class() -> AccessMask {
    VehicleClass::ALL.into_iter().collect()
}

fn arm_counts(network: &Network) -> Vec<usize> {
    network.junctions.iter().map(|junction| junction.arms.len()).filter(|&arms| arms >= 3).collect()
}

fn random_roads(seed: u64, count: usize) -> Vec<Road> {
    let mut random = fastrand::Rng::with_seed(seed);
    let road = |_| {
        let (mut at, mut bearing_rad) = (DVec2::new(random.f64(), random.f64()) * 900.0, random.f64() * 6.3);
        let points = [(); 5].map(|()| {
            bearing_rad += random.f64() - 0.5;
            at += DVec2::from_angle(bearing_rad) * 180.0;
            at.to_array()
        });
        let lanes_backward = random.u8(0..=2);
        Road {
            lanes_forward: lanes_backward.max(1),
            lanes_backward,
            speed_limit_m_s: 8.0 + 20.0 * random.f32(),
            ..drawn_road(&points)
        }
    };
    (0..count).map(road).collect()
}

fn west_east_road() -> Road {
    drawn_road(&[[-200.0, 0.0], [200.0, 0.0]])
}

#[test]
fn the_spatial_hash_finds_exactly_the_intersections_that_brute_force_finds() {
    for seed in 0..6 {
        let line = |road: Road| match road.shape {
            RoadShape::Drawn { points, .. } => Polyline::new(catmull_rom(&points, false, 1.0)),
            _ => unreachable!(),
        };
        let lines: Vec<Polyline> = random_roads(seed, 25).into_iter().map(line).collect();
        let centrelines: Vec<Centreline> =
            lines.iter().map(|line| Centreline { line, half_width_m: 3.5, open_ends: true }).collect();
        let samples = RoadSamples::new(&centrelines);
        let (hashed, brute) =
            (junction_detection::detect(&samples), junction_detection::detect_by_brute_force(&samples));
        assert_eq!(format!("{:?}", hashed.intersections), format!("{:?}", brute.intersections));
        assert!(brute.intersections.len() > 10);

        // Brute force tests each pair once, and the hash tests each pair in touching cells once.
        let cells: Vec<DVec3> = samples.midpoints.iter().map(|point| (*point / 40.0).floor()).collect();
        let touching = |b: usize| cells[..b].iter().filter(|a| (**a - cells[b]).abs().max_element() <= 1.0).count();
        assert_eq!(brute.distance_tests as usize, cells.len() * (cells.len() - 1) / 2);
        assert_eq!(hashed.distance_tests as usize, (0..cells.len()).map(touching).sum::<usize>());
    }
}

#[test]
fn a_crossing_is_one_junction_at_the_true_crossing_point_at_any_angle() {
    for degrees in [20.0_f64, 45.0, 90.0, 150.0] {
        let (at, along) = (DVec2::new(31.7, 0.0), DVec2::from_angle(degrees.to_radians()) * 150.0);
        let BuiltNetwork { network, detection, .. } =
            built_flat(&[west_east_road(), drawn_road(&[(at - along).to_array(), (at + along).to_array()])]);
        assert_eq!(arm_counts(&network), [4]);
        assert!(detection.junctions[0].truncate().distance(at) < 0.01);
    }
}

#[test]
fn a_road_that_ends_on_another_makes_a_t_junction_whether_it_falls_short_or_overshoots() {
    for end_y in [-4.0, 0.0, 3.0, 9.0] {
        assert_eq!(
            arm_counts(&flat_network(&[west_east_road(), drawn_road(&[[10.0, -150.0], [10.0, end_y]])])),
            [3],
            "{end_y}"
        );
    }
    assert_eq!(arm_counts(&flat_network(&[west_east_road(), drawn_road(&[[10.0, -150.0], [10.0, -25.0]])])), [0; 0]);
}

#[test]
fn a_road_that_crosses_itself_has_a_junction() {
    let looped = drawn_road(&[[-200.0, 0.0], [60.0, 0.0], [120.0, 60.0], [60.0, 120.0], [0.0, 60.0], [0.0, -200.0]]);
    assert_eq!(arm_counts(&flat_network(&[looped])), [4]);
}

#[test]
fn parallel_roads_do_not_meet() {
    let network = flat_network(&[west_east_road(), drawn_road(&[[-200.0, 7.5], [200.0, 7.5]])]);
    assert!(arm_counts(&network).is_empty() && network.links.len() == 2);
}

/// The heights at which links pass over the origin, lowest first.
fn heights_at_origin(network: &Network) -> Vec<f64> {
    let passing = network
        .links
        .iter()
        .map(|link| (link, link.centre.nearest(DVec2::ZERO)))
        .filter(|(_, nearest)| nearest.1 < 1.0);
    let mut heights: Vec<f64> = passing.map(|(link, nearest)| link.centre.point_at(nearest.0).z).collect();
    heights.sort_by(f64::total_cmp);
    heights
}

#[test]
fn an_overpass_makes_no_junction_and_leaves_five_metres_of_headroom() {
    let low_spline = drawn_road(&[[0.0, -200.0, 0.0], [0.0, 0.0, 3.5], [0.0, 200.0, 0.0]]);
    let bridge = Road { level: 1, ..mapped_road(&[[0, -30], [0, 30]]) };
    let map = [
        mapped_road(&[[-200, 0], [200, 0]]),
        mapped_road(&[[0, -200], [0, -30]]),
        bridge,
        mapped_road(&[[0, 30], [0, 200]]),
    ];
    for roads in [&[west_east_road(), low_spline][..], &map] {
        let network = flat_network(roads);
        let heights = heights_at_origin(&network);
        assert!(arm_counts(&network).is_empty() && heights[0].abs() < 0.01 && heights[1] >= 5.0, "{heights:?}");
        let upper = network.links.iter().find(|link| link.support.contains(&Support::Deck)).unwrap();
        assert!(upper.centre.first().x.abs() < 0.01 && NetworkSummary::of(&network).max_grade < 0.08);
    }
}

#[test]
fn heights_on_rough_land_are_level_at_junctions_and_never_too_steep() {
    let land = |at: DVec2| 120.0 * (at.x / 170.0).sin() * (at.y / 130.0).cos();
    for seed in 0..4 {
        let network = network_on_land(&random_roads(seed, 14), &land);
        assert!((0.1..0.25).contains(&NetworkSummary::of(&network).max_grade));
        for junction in network.junctions.iter() {
            assert!(junction.arms.iter().all(|arm| (arm.mouth.z - junction.centre.z).abs() < 1e-9));
        }
    }
}

#[test]
fn connectors_join_their_lanes_smoothly() {
    for seed in 0..4 {
        let network = flat_network(&random_roads(seed, 14));
        assert!(network.connectors.len() > 50);
        for connector in network.connectors.iter() {
            let (from, to) = (&network.lanes[connector.from].path, &network.lanes[connector.to].path);
            for (lane, lane_m, own_m) in [(from, from.length_m, 0.0), (to, 0.0, connector.path.length_m)] {
                let (a, b) = (network.paths.at(lane, lane_m), network.paths.at(&connector.path, own_m));
                assert!(
                    a.position_3d().distance(b.position_3d()) < 0.01 && a.direction.angle_to(b.direction).abs() < 0.15
                );
            }
        }
    }
}

#[test]
fn a_mapped_hairpin_is_opened_until_it_can_be_driven() {
    let BuiltNetwork { network, warnings, .. } =
        built_flat(&[mapped_road(&[[-150, 0], [-10, 0], [0, 3], [-10, 9], [-150, 40]])]);
    assert!(warnings.is_empty() && NetworkSummary::of(&network).connected_share == 1.0, "{:?}", warnings);
}

#[test]
fn the_higher_class_road_has_priority_and_two_main_roads_get_signals() {
    let main = |road: Road| Road { class: RoadClass::Secondary, ..road };
    let across = || drawn_road(&[[0.0, -200.0], [0.0, 200.0]]);
    let network = flat_network(&[west_east_road(), main(across())]);
    let junction = network.junctions.iter().find(|junction| junction.arms.len() == 4).unwrap();
    assert!(junction.arms.iter().all(|arm| (arm.approach == ApproachControl::Free) == (arm.outward.y.abs() > 0.9)));
    assert!(
        flat_network(&[main(west_east_road()), main(across())])
            .junctions
            .iter()
            .any(|junction| junction.kind == JunctionKind::Signals)
    );
}

#[test]
fn a_route_names_its_turns_and_respects_one_way_streets() {
    let route = |roads: &[Road], from: [f64; 2], to: [f64; 2]| {
        let network = flat_network(roads);
        let [from, to] = [from, to].map(|place| network.nearest_link_position(place.into()).unwrap());
        NetworkRoute::fastest(&network, &mut AStar::new(&network), from, to, VehicleClass::Car)
    };
    let cross = [west_east_road(), drawn_road(&[[0.0, -200.0], [0.0, 200.0]])];
    for (to, turn) in [([0.0, 100.0], Turn::Left), ([0.0, -100.0], Turn::Right), ([100.0, 0.0], Turn::Straight)] {
        let found = route(&cross, [-100.0, 0.0], to).unwrap();
        assert!(found.turns == [turn] && (190.0..=200.1).contains(&found.length_m), "{found:?}");
    }
    let one_way = [Road { lanes_backward: 0, ..west_east_road() }];
    assert!((route(&one_way, [-100.0, 0.0], [100.0, 0.0]).unwrap().time_s - 14.4).abs() < 0.01);
    assert!(route(&one_way, [100.0, 0.0], [-100.0, 0.0]).is_none());
}

#[test]
fn the_link_index_finds_the_link_that_measuring_every_link_finds() {
    let network = flat_network(&random_roads(1, 30));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let place = (DVec2::new(random.f64(), random.f64()) - 0.5) * 1500.0 * 10f64.powf(random.f64()) + 450.0;
        let distances_m = network.links.enumerated().map(|(id, link)| (id, link.centre.nearest(place).1));
        let nearest = distances_m.min_by(|a, b| a.1.total_cmp(&b.1));
        for radius_m in [8.0, 300.0, f64::INFINITY] {
            let found =
                network.link_position_within(place, radius_m).map(|position| (position.link, position.distance_m));
            assert_eq!(found, nearest.filter(|&(_, distance_m)| distance_m <= radius_m), "{place} within {radius_m}");
        }
    }
}

#[test]
fn a_star_finds_the_same_travel_times_as_dijkstra() {
    for seed in 0..5 {
        let network = flat_network(&random_roads(seed, 30));
        let mut random = fastrand::Rng::with_seed(seed);
        let times = network
            .edges
            .map(|edge| edge.free_flow_time_s * if random.bool() { 1.0 } else { 1.0 + 3.0 * random.f32() });
        let edges = network
            .edges
            .ids()
            .flat_map(|edge| network.exits(edge, VehicleClass::Car).map(move |(next, turn_s)| (edge, next, turn_s)));
        let graph = DiGraphMap::<EdgeId, f32>::from_edges(edges);
        let (mut router, mut route, mut found): (AStar, _, _) = (AStar::new(&network), Vec::new(), 0);
        for from in graph.nodes().step_by(7) {
            let expected =
                petgraph::algo::dijkstra(&graph, from, None, |(edge, _, turn_s)| f64::from(times[edge] + turn_s));
            for to in network.edges.ids().filter(|edge| edge.index() % 5 == 0) {
                let time_s = router.search(
                    &network,
                    [(from.into(), 0.0)],
                    to,
                    VehicleClass::Car,
                    |edge| times[edge],
                    &mut route,
                );
                assert_eq!(time_s.is_some(), expected.contains_key(&to));
                let Some(time_s) = time_s else { continue };
                let along_route_s: f32 = route.windows(2).map(|pair| times[pair[1]] + graph[(pair[1], pair[0])]).sum();
                assert!((f64::from(time_s) - expected[&to]).abs() < 0.01 && (along_route_s - time_s).abs() < 0.01);
                router.estimate_factor = 1.05;
                let starts = [(from.into(), 0.0)];
                let rough_s = router.search(&network, starts, to, VehicleClass::Car, |edge| times[edge], &mut route);
                assert!((time_s - 0.01..=1.05 * time_s + 0.01).contains(&rough_s.unwrap()));
                router.estimate_factor = 1.0;
                found += 1;
            }
        }
        assert!(found > 100);
    }
}

#[test]
fn a_large_uneven_network_gets_more_landmarks_than_a_grid_and_its_bounds_still_hold() {
    let blocks = (0..50).flat_map(|a| (0..49).map(move |b| [[a, b], [a, b + 1]].map(|at| at.map(|it| it * 150))));
    let streets = blocks.flat_map(|ends| [ends, ends.map(|[x, y]| [y, x])]).map(|ends| mapped_road(&ends));
    let (even, mut random) = (Vec::from_iter(streets), fastrand::Rng::with_seed(1));
    let uneven = Vec::from_iter(even.iter().filter(|_| random.f32() < 0.62).cloned());
    assert_eq!(Landmarks::new(&flat_network(&even)).count(), 8);
    let network = flat_network(&uneven);
    let landmarks = Landmarks::new(&network);
    assert!(landmarks.count() > 8, "{} edges", network.edges.len());
    let arcs = network.edges.enumerated().flat_map(|(id, edge)| {
        network.exits(id, VehicleClass::Car).map(move |(next, turn_s)| (id, next, edge.free_flow_time_s + turn_s))
    });
    let (graph, mut bounds_s, mut times_s) = (DiGraphMap::<EdgeId, f32>::from_edges(arcs), 0.0, 0.0);
    for from in graph.nodes().step_by(200) {
        for (to, time_s) in petgraph::algo::dijkstra(&graph, from, None, |(.., time_s)| f64::from(*time_s)) {
            let bound_s = f64::from(landmarks.lower_bound_s(from, to));
            assert!(bound_s <= time_s + 0.01, "{bound_s} for {time_s}");
            (bounds_s, times_s) = (bounds_s + bound_s, times_s + time_s);
        }
    }
    assert!(bounds_s > 0.8 * times_s, "{bounds_s} for {times_s}");
}

#[test]
fn a_star_and_dijkstra_expand_the_route_in_order_and_a_star_expands_far_fewer_edges() {
    let street = |rank: i32| [-1000.0, 1000.0].map(|along| [along, f64::from(rank) * 150.0]);
    let streets = (-6..=6).map(street).flat_map(|ends| [drawn_road(&ends), drawn_road(&ends.map(|[x, y]| [y, x]))]);
    let network = flat_network(&streets.collect::<Vec<_>>());
    let [from, to] =
        [[-520.0, -300.0], [380.0, 300.0]].map(|place| network.nearest_link_position(place.into()).unwrap());
    let (route, [guided, unguided]) = replay(&network, from, to);
    let edges = route.unwrap().edges;
    for replay in [&guided, &unguided] {
        assert!(replay.expanded.iter().filter(|edge| edges[1..].contains(edge)).eq(&edges[1..edges.len() - 1]));
    }
    assert!(guided.expanded.len() * 3 < unguided.expanded.len());
}

#[test]
fn a_roundabout_with_an_island_ends_the_roads_that_cross_it_on_either_side_of_the_road() {
    for (drive_on, lanes, radius_m) in [(Side::Right, 1, 16.0), (Side::Left, 1, 16.0), (Side::Right, 2, 26.0)] {
        let wide = |road: Road| Road { lanes_forward: lanes, lanes_backward: lanes, ..road };
        let roads = [
            wide(west_east_road()),
            wide(drawn_road(&[[0.0, -200.0], [0.0, 200.0]])),
            Road::roundabout(DVec3::ZERO, radius_m, lanes, drive_on),
        ];
        let built = NetworkBuilder::new(drive_on, JunctionControl::Auto, &|_| 0.0).build(&roads).unwrap();
        let summary = NetworkSummary::of(&built.network);
        assert_eq!((arm_counts(&built.network), summary.roundabouts, summary.connected_share), (vec![3; 4], 1, 1.0));
        assert!(built.network.links.iter().all(|link| link.centre.nearest(DVec2::ZERO).1 > radius_m - 2.0));
        assert!(built.warnings.is_empty(), "{:?}", built.warnings);
    }
}

#[test]
fn a_road_that_a_junction_swallows_is_named_in_a_warning() {
    let warnings = |offset_m: f64| {
        let shortcut = drawn_road(&[[offset_m, 0.0], [0.0, offset_m]]);
        format!("{:?}", built_flat(&[west_east_road(), drawn_road(&[[0.0, -200.0], [0.0, 200.0]]), shortcut]).warnings)
    };
    assert!(warnings(9.0).contains("swallowed by a junction"), "{}", warnings(9.0));
    assert_eq!(warnings(90.0), "[]");
}
