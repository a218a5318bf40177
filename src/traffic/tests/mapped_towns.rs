//! Traffic on seeded maps that are far untidier than real ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::judge::{Judge, state_of};
use crate::roads::EnvelopeSize;
use crate::roads::build::TRACKING_MARGIN_M;
use crate::roads::network::{Connector, Lane, Path};
use crate::roads::search::{AStar, NetworkRoute};
use crate::roads::{
    JunctionControl, MapNode, Network, NodeSign, Road, RoadClass, RoadShape, Side, TurnRestriction, VehicleClass,
};
use crate::traffic::{Traffic, TrafficCommand, TrafficSettings, TripId};

fn road(nodes: &[MapNode]) -> Road {
    Road::new(RoadShape::Mapped { nodes: nodes.to_vec() })
}

fn traffic(roads: &[Road], side: Side, land_m: f64, vehicles: u32, seed: u64) -> Traffic {
    let land = |at: DVec2| land_m * (at.x / 190.0).sin() * (at.y / 150.0).cos();
    let network = Network::build(roads, side, JunctionControl::Auto, &land).unwrap();
    Traffic::new(Arc::new(network), &TrafficSettings { vehicles, ..TrafficSettings::default() }, seed).unwrap()
}

/// The roads of a grid whose nodes are so displaced that it has short links, sharp corners, roads that overlap and
/// roads that cross with no node.
pub fn untidy_town(seed: u64) -> Vec<Road> {
    const SIZE: i64 = 6;
    let mut random = fastrand::Rng::with_seed(seed);
    let mut node = |id: i64| {
        let position =
            DVec2::new((id % SIZE) as f64 + 1.2 * random.f64(), (id / SIZE) as f64 + 1.2 * random.f64()) * 80.0;
        let signs = [NodeSign::Signals, NodeSign::Stop, NodeSign::MiniRoundabout];
        MapNode { id, position, sign: signs.get(random.usize(..12)).copied(), faces: Default::default() }
    };
    let nodes: Vec<MapNode> = (0..SIZE * SIZE).map(&mut node).collect();
    let mut roads = Vec::new();
    for from in &nodes {
        let east = nodes.get(from.id as usize + 1).filter(|to| to.id % SIZE != 0);
        for to in east.into_iter().chain(nodes.get((from.id + SIZE) as usize)) {
            let bend = from.position.midpoint(to.position) + (DVec2::new(random.f64(), random.f64()) - 0.5) * 40.0;
            let bend = MapNode { id: 1000 + roads.len() as i64, position: bend, sign: None, faces: Default::default() };
            let (lanes_forward, lanes_backward) =
                [(1, 1), (1, 1), (1, 1), (2, 2), (2, 1), (1, 0), (2, 0)][random.usize(..7)];
            if random.f32() < 0.85 {
                roads.push(Road { lanes_forward, lanes_backward, ..road(&[*from, bend, *to]) });
            }
        }
    }
    roads
}

#[test]
fn nothing_touches_in_untidy_towns_however_full() {
    for seed in 0..8 {
        let (side, land_m) = [(Side::Right, 0.0), (Side::Left, 25.0)][seed as usize % 2];
        let mut traffic = traffic(&untidy_town(seed), side, land_m, 100 + 100 * seed as u32, seed);
        let mut judge = Judge::default();
        judge.watch(&mut traffic, 240.0);
        judge.verdict(&traffic).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        assert!(traffic.stats().demand.arrived > 20, "seed {seed}: {:?}", traffic.stats());
    }
}

/// Finds a place where a bus that is still turning at one junction could touch a van that has stopped short of their
/// conflict at the next.
pub fn uncovered_swing(network: &Network) -> Option<DVec2> {
    let corners = |path: &Path, along_m: f32, size: EnvelopeSize| {
        let (point, body) = (network.paths.at(path, along_m), size.envelope());
        let ahead = point.direction.normalize().as_dvec2();
        [[body.front_m, 1.0], [body.front_m, -1.0], [-body.rear_m, -1.0], [-body.rear_m, 1.0]].map(|[along_m, side]| {
            point.position + ahead.rotate(Vec2::new(along_m, side * (body.half_width_m + TRACKING_MARGIN_M)).as_dvec2())
        })
    };
    let is_outside = |a: &[DVec2; 4], b: &[DVec2; 4]| {
        (0..4).any(|side| b.iter().all(|&corner| (a[(side + 1) % 4] - a[side]).perp_dot(corner - a[side]) > 0.0))
    };
    let steps =
        |from_m: f32, to_m: f32| (0..((to_m - from_m) * 4.0) as u32).map(move |step| from_m + step as f32 / 4.0);
    let heavy = |via: &&Connector| via.access.largest_size() == Some(EnvelopeSize::Heavy);
    for turning in network.connectors.iter().filter(heavy) {
        let (lane, end_m) = (&network.lanes[turning.to], turning.path.length_m);
        let (junction, over_line_m) = (&network.junctions[lane.junction], lane.stop_line_m - 7.5);
        let is_elsewhere =
            |lane: &Lane| !network.links[network.edges[lane.edge].link].junctions.contains(&turning.junction);
        for (next, other) in
            lane.connectors.iter().flat_map(|next| junction.connectors.iter().map(move |it| (next, it)))
        {
            let van = &network.connectors[other];
            let is_apart = [van.from, van.to].iter().all(|&lane| is_elsewhere(&network.lanes[lane]));
            if !(heavy(&&network.connectors[next]) && van.access.is_open() && over_line_m < 0.0 && is_apart) {
                continue;
            }
            let conflict = junction.conflict((other, EnvelopeSize::Light), (next, EnvelopeSize::Heavy));
            for along_m in steps(0.0, conflict.map_or(van.path.length_m, |it| it.entry_m - 0.25)) {
                let waiting = corners(&van.path, along_m, EnvelopeSize::Light);
                let mut buses = steps((end_m + over_line_m).max(0.0), end_m)
                    .map(|at_m| corners(&turning.path, at_m, EnvelopeSize::Heavy));
                if buses.any(|bus| !is_outside(&bus, &waiting) && !is_outside(&waiting, &bus)) {
                    return Some(waiting[0]);
                }
            }
        }
    }
    None
}

/// The last two seeds need wide sweeps, as one town in a thousand does.
#[test]
fn a_bus_that_swings_in_from_the_junction_before_is_covered_by_its_conflicts() {
    for seed in (0..8).chain([1675, 2690]) {
        let network = Network::build(&untidy_town(seed), Side::Right, JunctionControl::Auto, &|_| 0.0).unwrap();
        assert_eq!(uncovered_swing(&network), None, "seed {seed}");
    }
}

/// The number of vehicles that make a U-turn from the southern half of a divided road to the northern, 60 m away.
fn u_turns(forbidden: bool) -> usize {
    let node = |x: i64, y: i64| MapNode {
        id: x * 10_000 + y,
        position: DVec2::new(x as f64, y as f64),
        sign: None,
        faces: Default::default(),
    };
    let half = |nodes: &[MapNode]| Road { lanes_forward: 2, lanes_backward: 0, ..road(nodes) };
    let path = [node(-300, 0), node(0, 0), node(0, 60), node(-300, 60)];
    let ban = forbidden.then(|| TurnRestriction {
        nodes: path.map(|node| node.id).into(),
        only: false,
        classes: crate::roads::AccessMask::ALL,
    });
    let roads = [
        Road { restrictions: ban.into_iter().collect(), ..half(&[path[0], path[1], node(300, 0)]) },
        half(&[node(300, 60), path[2], path[3]]),
        Road { lanes_forward: 2, lanes_backward: 2, ..road(&[node(0, -200), path[1], path[2], node(0, 260)]) },
        road(&[path[3], path[0]]),
        road(&[node(300, 0), node(300, 60)]),
    ];
    let mut traffic = traffic(&roads, Side::Right, 0.0, 90, 1);
    let (mut came_from_west, mut count) = (BTreeMap::<TripId, bool>::new(), 0);
    for _ in 0..900 {
        (0..20).for_each(|_| traffic.step());
        for view in traffic.vehicles() {
            let from_middle = view.pose.centre.truncate() - DVec2::new(0.0, 30.0);
            if (60.0..100.0).contains(&from_middle.length()) {
                let west = from_middle.x < -40.0;
                let was_coming = came_from_west.insert(view.id, west && from_middle.y < 0.0);
                count += usize::from(was_coming == Some(true) && west && from_middle.y > 0.0);
            } else if from_middle.length() >= 100.0 {
                came_from_west.remove(&view.id);
            }
        }
    }
    count
}

#[test]
fn nobody_breaks_a_restriction_that_spans_a_link() {
    assert!(u_turns(false) > 10);
    assert_eq!(u_turns(true), 0);
}

#[test]
fn roundabouts_of_every_size_and_shape_drain() {
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (radius_m, lanes_forward) = (8.0 + 2.5 * seed as f64, 1 + u8::from(seed % 3 == 2));
        let node = |id: i64, step: i64, out_m: f64| {
            let position = DVec2::from_angle(step as f64 * std::f64::consts::TAU / 24.0) * out_m;
            MapNode { id, position, sign: None, faces: Default::default() }
        };
        let ring: Vec<MapNode> = (0..=24).map(|step| node(step % 24, step % 24, radius_m)).collect();
        let mut roads = vec![Road { roundabout: true, lanes_forward, lanes_backward: 0, ..road(&ring) }];
        for arm in 0..random.i64(3..=5) {
            let step = 4 * arm + random.i64(0..2);
            roads.push(road(&[ring[step as usize], node(100 + arm, step, radius_m + 150.0)]));
        }
        let (mut traffic, mut judge) = (traffic(&roads, Side::Right, 0.0, 70, seed), Judge::default());
        judge.watch(&mut traffic, 400.0);
        traffic.command(TrafficCommand::SetVehicles(0));
        judge.watch(&mut traffic, 600.0);
        judge.verdict(&traffic).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        assert_eq!(traffic.vehicles().next().map(|view| state_of(&traffic, view.id)), None, "seed {seed}");
    }
}

#[test]
fn buses_swing_wide_to_take_every_exit_of_a_small_roundabout_on_main_roads() {
    for (radius_m, side) in [(7.5, Side::Right), (9.0, Side::Left), (11.0, Side::Right), (13.0, Side::Left)] {
        let node = |id: i64, step: i64, out_m: f64| {
            let position = DVec2::from_angle(-side.sign() * step as f64 * std::f64::consts::TAU / 24.0) * out_m;
            MapNode { id, position, sign: None, faces: Default::default() }
        };
        let main_road = |nodes: &[MapNode]| Road { class: RoadClass::Primary, ..road(nodes) };
        let ring: Vec<MapNode> = (0..=24).map(|step| node(step % 24, step % 24, radius_m)).collect();
        let mut roads = vec![Road { roundabout: true, lanes_forward: 2, lanes_backward: 0, ..main_road(&ring) }];
        let ends = [0, 5, 12, 17].map(|step| (ring[step as usize], node(100 + step, step, 200.0)));
        roads.extend(ends.map(|(inner, outer)| main_road(&[inner, outer])));
        let network = Arc::new(Network::build(&roads, side, JunctionControl::Auto, &|_| 0.0).unwrap());

        let (places, mut router) =
            (ends.map(|end| network.nearest_link_position(end.1.position / 2.0).unwrap()), AStar::new(&network));
        for (from, to) in places.into_iter().flat_map(|from| places.map(|to| (from, to))) {
            assert!(
                NetworkRoute::fastest(&network, &mut router, from, to, VehicleClass::Bus).is_some(),
                "{radius_m} m"
            );
        }
        let settings = toml::from_str("vehicles = 14\nmix = { bus = 1, car = 1 }").unwrap();
        let (mut traffic, mut judge) = (Traffic::new(network, &settings, 1).unwrap(), Judge::default());
        judge.watch(&mut traffic, 600.0);
        judge.verdict(&traffic).unwrap_or_else(|fault| panic!("{radius_m} m: {fault}"));
        assert!(traffic.stats().demand.arrived > 50, "{radius_m} m: {:?}", traffic.stats());
    }
}

#[test]
fn the_largest_vehicles_of_each_size_pass_each_other_on_the_tightest_bends_open_to_them() {
    for (mix, widths_m) in [("van", [4.0, 9.0, 14.0, 20.0]), ("bus", [42.0, 46.0, 55.0, 70.0])] {
        // The road makes half circles to either side in turn, between two of the map's edges.
        let (mut points, mut north_m) = (vec![DVec2::new(-150.0, 0.0)], 0.0);
        for (bend, width_m) in widths_m.into_iter().enumerate() {
            let side = if bend % 2 == 0 { 1.0 } else { -1.0 };
            let arc = (0..=8).map(|step| DVec2::from_angle((f64::from(step) / 8.0 - 0.5) * std::f64::consts::PI));
            points.extend(
                arc.map(|at| DVec2::new(side * (60.0 + at.x * width_m / 2.0), north_m + (1.0 + at.y) * width_m / 2.0)),
            );
            north_m += width_m + 25.0;
            points.push(DVec2::new(0.0, north_m - 12.0));
        }
        points.push(DVec2::new(200.0, north_m + 40.0));
        let node = |(id, position)| MapNode { id, position, sign: Some(NodeSign::MapEdge), faces: Default::default() };
        let roads = [road(&(0..).zip(points).map(node).collect::<Vec<_>>())];
        let network = Network::build(&roads, Side::Right, JunctionControl::Auto, &|_| 0.0).unwrap();
        let settings = toml::from_str(&format!("vehicles = 60\nmix = {{ {mix} = 1 }}")).unwrap();
        let (mut traffic, mut judge) = (Traffic::new(Arc::new(network), &settings, 1).unwrap(), Judge::default());
        judge.watch(&mut traffic, 900.0);
        judge.verdict(&traffic).unwrap();
        assert!(traffic.stats().demand.arrived > 100, "{mix}: {:?}", traffic.stats());
    }
}

#[test]
fn buses_pass_each_other_on_reverse_curves() {
    for side in [Side::Right, Side::Left] {
        // The road steps sideways and back every 60 m, each time over another length.
        let mut points = vec![DVec2::new(-100.0, 0.0)];
        for (jog, length_m) in (0..).zip([13.0, 13.0, 15.0, 15.0, 18.0, 18.0, 22.0, 22.0]) {
            let (start_m, from_m) = (60.0 * f64::from(jog), 8.0 * f64::from(jog % 2));
            points.extend([DVec2::new(start_m, from_m), DVec2::new(start_m + length_m, 8.0 - from_m)]);
        }
        points.push(DVec2::new(600.0, 0.0));
        let node = |(id, position)| MapNode { id, position, sign: Some(NodeSign::MapEdge), faces: Default::default() };
        let roads = [Road { class: RoadClass::Primary, ..road(&(0..).zip(points).map(node).collect::<Vec<_>>()) }];
        let network = Network::build(&roads, side, JunctionControl::Auto, &|_| 0.0).unwrap();
        let settings = toml::from_str("vehicles = 40\nmix = { bus = 1 }").unwrap();
        let (mut traffic, mut judge) = (Traffic::new(Arc::new(network), &settings, 1).unwrap(), Judge::default());
        judge.watch(&mut traffic, 900.0);
        judge.verdict(&traffic).unwrap();
        assert!(traffic.stats().demand.arrived > 100, "{:?}", traffic.stats());
    }
}
