//! Traffic on maps with single tracks, bus lanes, narrow streets and turns for some vehicles only.

use std::fmt::Write;

use fastrand::Rng;
use glam::{DVec2, dvec2};
use rayon::prelude::*;

use super::judge::Judge;
use super::random_networks::{seeds, stays_sound_and_drains};
use super::{assert_all, start};
use crate::formats::Scene;
use crate::roads::search::{AStar, NetworkRoute};
use crate::roads::{NetworkSummary, VehicleClass};
use crate::traffic::{Traffic, TrafficCommand, VehicleKind, VehicleView};

/// An OpenStreetMap document under construction, with places in metres from 0° N, 0° E.
#[derive(Default)]
struct MapText {
    nodes: Vec<DVec2>,
    elements: String,
    ways: usize,
}

fn tag_elements(tags: &str) -> String {
    tags.split(',').filter_map(|tag| tag.split_once('=')).map(|(k, v)| format!("<tag k='{k}' v='{v}'/>")).collect()
}

impl MapText {
    fn node(&mut self, at: DVec2) -> usize {
        self.nodes.iter().position(|&known| known == at).unwrap_or_else(|| {
            self.nodes.push(at);
            let (id, [lon, lat]) = (self.nodes.len(), (at / dvec2(111_319.5, 110_574.3)).to_array());
            write!(self.elements, "<node id='{id}' lon='{lon:.7}' lat='{lat:.7}'/>").unwrap();
            id - 1
        }) + 1
    }

    fn way(mut self, points: &[[f64; 2]], tags: &str) -> Self {
        let nodes: String = points.iter().map(|&at| format!("<nd ref='{}'/>", self.node(at.into()))).collect();
        self.ways += 1;
        write!(self.elements, "<way id='{}'>{nodes}{}</way>", self.ways, tag_elements(tags)).unwrap();
        self
    }

    fn restriction(mut self, [from, to]: [usize; 2], tags: &str) -> Self {
        let members = format!("<member type='way' ref='{from}' role='from'/><member type='way' ref='{to}' role='to'/>");
        write!(self.elements, "<relation id='1'>{members}{}</relation>", tag_elements(tags)).unwrap();
        self
    }

    fn start(&self, keys: &str) -> Traffic {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("map.osm"), format!("<osm>{}</osm>", self.elements)).unwrap();
        let text = format!("map.file = 'map.osm'\nmap.origin = [0, 0]\n{keys}");
        start(&Scene::from_text(&folder.path().join("scene.toml"), &text).unwrap())
    }
}

fn flows_both_ways(reach_m: u32, per_hour: u32) -> String {
    let flow =
        |from: i64| format!("[[traffic.flow]]\nfrom = [{from}, 0]\nto = [{}, 0]\nper_hour = {per_hour}\n", -from);
    format!("traffic.vehicles = 0\n{}{}", flow(reach_m.into()), flow(-i64::from(reach_m)))
}

/// Runs under the judge, and shows every vehicle to `see` once a second.
fn watch(traffic: &mut Traffic, duration_s: u32, mut see: impl FnMut(&VehicleView)) {
    let mut judge = Judge::default();
    for _ in 0..duration_s {
        judge.watch(traffic, 1.0);
        traffic.vehicles().for_each(|view| see(&view));
    }
    judge.verdict(traffic).unwrap();
}

fn with_single_track(half_length_m: f64) -> MapText {
    MapText::default()
        .way(&[[-900.0, 0.0], [-half_length_m, 0.0]], "highway=tertiary")
        .way(&[[-half_length_m, 0.0], [half_length_m, 0.0]], "highway=tertiary,lanes=1,width=3")
        .way(&[[half_length_m, 0.0], [900.0, 0.0]], "highway=tertiary")
}

#[test]
fn both_directions_of_a_single_track_drive_its_centre_line_and_pass_at_passing_places() {
    for side in ["left", "right"] {
        let keys = format!("traffic.drive_on = '{side}'\n{}", flows_both_ways(800, 100));
        let (mut traffic, mut on_centre_line) = (with_single_track(500.0).start(&keys), [0; 2]);
        assert!((NetworkSummary::of(traffic.network()).lane_km - 2.6).abs() < 0.01);
        watch(&mut traffic, 1500, |view| {
            on_centre_line[usize::from(view.pose.heading.x > 0.0)] += u32::from(view.pose.centre.y.abs() < 0.3);
        });
        let stats = traffic.stats();
        assert!(on_centre_line.iter().all(|&seconds| seconds > 1000), "{on_centre_line:?}");
        assert!(stats.demand.arrived > 55 && stats.longest_standstill_s < 90.0, "{stats:?}");
    }
}

#[test]
fn an_overloaded_narrow_bridge_serves_both_directions_in_turn() {
    let (mut traffic, mut on_bridge) = (with_single_track(15.0).start(&flows_both_ways(800, 1200)), [0_u32; 2]);
    let mut judge = Judge::default();
    for _ in 0..900 {
        judge.watch(&mut traffic, 1.0);
        let crossing = traffic.vehicles().filter(|view| view.pose.centre.x.abs() < 8.0);
        let eastward: Vec<bool> = crossing.map(|view| view.pose.heading.x > 0.0).collect();
        assert!(!(eastward.contains(&true) && eastward.contains(&false)), "at {} s", traffic.time_s());
        eastward.into_iter().for_each(|is_eastward| on_bridge[usize::from(is_eastward)] += 1);
    }
    judge.verdict(&traffic).unwrap();
    assert!(on_bridge[0] < 2 * on_bridge[1] && on_bridge[1] < 2 * on_bridge[0], "{on_bridge:?}");
    assert!(traffic.stats().demand.arrived > 130, "{:?}", traffic.stats());
}

fn with_bus_lane(tags: &str) -> MapText {
    MapText::default()
        .way(&[[-900.0, 0.0], [-400.0, 0.0]], "highway=primary,oneway=yes,lanes=2")
        .way(&[[-400.0, 0.0], [400.0, 0.0]], &format!("highway=primary,oneway=yes,lanes=2,{tags}"))
        .way(&[[400.0, 0.0], [900.0, 0.0]], "highway=primary,oneway=yes,lanes=2")
}

const EASTWARD_FLOW: &str = "traffic.vehicles = 0\n[[traffic.flow]]\nfrom = [-850, 0]\nto = [850, 0]\nper_hour = 700";

#[test]
fn buses_take_the_bus_lane_on_either_side_and_nobody_else_does() {
    for (tags, side, bus_lane_y) in
        [("lanes:bus=1", "right", -1.0), ("lanes:psv=1", "left", 1.0), ("bus:lanes=designated|", "right", 1.0)]
    {
        let keys =
            format!("traffic.drive_on = '{side}'\ntraffic.mix = {{ car = 4, lorry = 1, bus = 1 }}\n{EASTWARD_FLOW}");
        let mut seconds = [[0; 2]; 2];
        watch(&mut with_bus_lane(tags).start(&keys), 600, |view| {
            let is_in_bus_lane = view.pose.centre.y * bus_lane_y > 0.0;
            seconds[usize::from(view.kind == VehicleKind::Bus)][usize::from(is_in_bus_lane)] +=
                u32::from(view.pose.centre.x.abs() < 300.0);
        });
        let [others, buses] = seconds;
        assert!(others[0] > 1000 && others[1] == 0 && buses[1] > 10 * buses[0].max(20), "{tags}: {seconds:?}");
    }
}

#[test]
fn cars_get_round_a_breakdown_by_the_bus_lane() {
    let event = "[[traffic.event]]\ntime = 30\nbreak_down = [0, 1.7]";
    let mut traffic = with_bus_lane("lanes:bus=1").start(&format!("{EASTWARD_FLOW}\n{event}"));
    watch(&mut traffic, 600, |_| {});
    assert!(traffic.stats().breakdowns == 1 && traffic.stats().demand.arrived > 70, "{:?}", traffic.stats());
}

/// The classes that can drive from one place to another in under 500 m.
fn direct_for(map: &MapText, places: [[f64; 2]; 2]) -> Vec<VehicleClass> {
    let traffic = map.start("traffic.vehicles = 0");
    let network = traffic.network();
    let [from, to] = places.map(|place| network.link_position_within(place.into(), 10.0).unwrap());
    let is_direct = |&class: &VehicleClass| {
        NetworkRoute::fastest(network, &mut AStar::new(network), from, to, class).is_some_and(|it| it.length_m < 500.0)
    };
    VehicleClass::ALL.into_iter().filter(is_direct).collect()
}

#[test]
fn only_buses_use_a_bus_street_a_contraflow_lane_or_a_bus_gate_of_any_length() {
    for tags in
        ["highway=busway", "highway=tertiary,motor_vehicle=no,psv=yes", "highway=tertiary,oneway=-1,oneway:bus=no"]
    {
        for half_length_m in [1.0, 8.0, 100.0] {
            let map = MapText::default()
                .way(&[[-300.0, 0.0], [-half_length_m, 0.0]], "highway=tertiary")
                .way(&[[-half_length_m, 0.0], [half_length_m, 0.0]], tags)
                .way(&[[half_length_m, 0.0], [300.0, 0.0]], "highway=tertiary");
            assert_eq!(direct_for(&map, [[-200.0, 0.0], [200.0, 0.0]]), [VehicleClass::Bus], "{tags} {half_length_m}");
        }
    }
}

#[test]
fn a_turn_restriction_binds_only_the_classes_that_it_names() {
    use VehicleClass::{Bus, Car, Van};
    for (tags, classes) in [
        ("restriction=no_left_turn,except=psv;bicycle", &[Bus][..]),
        ("restriction:hgv=no_left_turn", &[Car, Van, Bus]),
        ("restriction=no_left_turn", &[]),
    ] {
        let map = MapText::default()
            .way(&[[-400.0, 0.0], [0.0, 0.0]], "highway=primary")
            .way(&[[0.0, 0.0], [0.0, 400.0]], "highway=primary")
            .way(&[[0.0, 0.0], [400.0, 0.0]], "highway=primary")
            .restriction([1, 2], &format!("type=restriction,{tags}"));
        assert_eq!(direct_for(&map, [[-100.0, 0.0], [0.0, 100.0]]), classes, "{tags}");
    }
}

#[test]
fn a_closure_beyond_a_single_track_sends_its_traffic_back() {
    // With more vehicles the last passing place fills, and its second vehicle must back out of it.
    for vehicles in [6, 12, 13, 14, 18, 24] {
        let mut traffic = with_single_track(300.0).start(&format!("traffic.vehicles = {vehicles}"));
        let beyond = traffic.network().link_position_within(dvec2(600.0, 0.0), 10.0).unwrap().link;
        let mut judge = Judge::default();
        judge.watch(&mut traffic, 120.0);
        traffic.command(TrafficCommand::Close(beyond));
        traffic.command(TrafficCommand::SetVehicles(0));
        judge.watch(&mut traffic, 1500.0);
        judge.verdict(&traffic).unwrap();
        assert_eq!(traffic.stats().vehicles, 0);
    }
}

/// A displaced grid in which most streets have some rule. Some grids are single-track throughout.
fn town_with_rules(random: &mut Rng) -> MapText {
    const SIZE: usize = 4;
    const RULES: [&str; 16] = [
        "highway=residential,lanes=1",
        "highway=tertiary,width=3",
        "highway=residential",
        "highway=residential,width=5",
        "highway=living_street",
        "highway=secondary",
        "highway=secondary,lanes=4,width=11",
        "highway=primary,lanes=4,lanes:bus=2",
        "highway=primary,lanes=5,lanes:forward=3,bus:lanes:forward=designated||",
        "highway=secondary,oneway=yes,lanes=3,lanes:psv=1",
        "highway=tertiary,oneway=yes,oneway:bus=no",
        "highway=residential,oneway=yes,width=2.6",
        "highway=busway",
        "highway=tertiary,hgv=no",
        "highway=residential,maxheight=2.1",
        "highway=tertiary",
    ];
    let (spacing_m, rules) = (50.0 + 300.0 * random.f64().powi(2), &RULES[..[2, 6, 16, 16][random.usize(..4)]]);
    let mut place = |at: usize| {
        (dvec2((at % SIZE) as f64, (at / SIZE) as f64) + 0.7 * dvec2(random.f64(), random.f64())) * spacing_m
    };
    let places: Vec<DVec2> = (0..SIZE * SIZE).map(&mut place).collect();
    let mut map = MapText::default();
    for (at, &from) in places.iter().enumerate() {
        for &to in places.get(at + 1).filter(|_| (at + 1) % SIZE > 0).into_iter().chain(places.get(at + SIZE)) {
            let bend = from.midpoint(to) + (dvec2(random.f64(), random.f64()) - 0.5) * 0.3 * spacing_m;
            let mut points = [from, bend, to].map(Into::into);
            if random.bool() {
                points.reverse();
            }
            if random.f32() < 0.85 {
                map = map.way(&points, rules[random.usize(..rules.len())]);
            }
        }
    }
    map
}

/// The seeds after the first 24 give rare cases: a widening of five lanes, a circle of full passing places, a trip that
/// ends on a single track, a loop back into a passing place, two U-turns at one barrier, a lorry left in a bus lane, a
/// lane change in a hairpin, two turns in the road across widened lanes, two junctions that are overbooked at once,
/// a jam that stands on a crossing, a lorry with no room to turn round, and a gridlock short of a parking spot
/// in a street that narrows between two bends.
#[test]
fn towns_full_of_such_rules_stay_sound_and_drain() {
    let verdicts = seeds((0..24).chain([26, 30, 43, 224, 259, 95, 277, 431, 994, 681, 928, 50, 542, 755, 969])).into_par_iter().map(|seed| {
        let mut random = Rng::with_seed(seed);
        let (side, vehicles) = (["left", "right"][random.usize(..2)], random.u32(20..200));
        // The odd seeds have nobody on foot, so that the vehicles are also tried at their full speed.
        let people = if seed % 2 == 1 { "pedestrians = 0," } else { "" };
        let keys = format!("traffic = {{ {people} drive_on = '{side}', vehicles = {vehicles}, mix = {{ car = 6, van = 2, bus = 1, lorry = 1 }} }}");
        let mut traffic = town_with_rules(&mut random).start(&keys);
        (format!("seed {seed}"), stays_sound_and_drains(&mut traffic, &mut random).map(|_| ()))
    });
    assert_all(verdicts.collect::<Vec<_>>().into_iter());
}
