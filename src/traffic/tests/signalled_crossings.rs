//! The crossings between a map's junctions that have signals.

use rustc_hash::FxHashSet;

use super::judge::{Judge, SAMPLE_S};
use super::street_life::mapped_street_with;
use super::{read, start, written};
use crate::roads::network::{JunctionKind, SignalGroup};
use crate::traffic::{SignalAspect, Traffic};

#[test]
fn a_signalled_crossing_between_junctions_stops_the_traffic_only_for_people() {
    let mut traffic = mapped_street_with("traffic_signals", "");
    let (junction, _) = traffic.network().junctions.enumerated().find(|(_, it)| it.has_signals()).unwrap();
    let (mut judge, mut on_road) = (Judge::default(), FxHashSet::default());
    let (mut walk_samples, mut longest_walk_s, mut walk_s) = (0, 0.0_f32, 0.0);
    for _ in 0..3000 {
        judge.watch(&mut traffic, SAMPLE_S);
        let shows_walk = traffic.state.signals[junction].shows_walk(0b1111, traffic.state.clock);
        walk_s = if shows_walk { walk_s + SAMPLE_S } else { 0.0 };
        (walk_samples, longest_walk_s) = (walk_samples + u32::from(shows_walk), longest_walk_s.max(walk_s));
        let aspect = traffic.aspect(junction, SignalGroup::new(0, false));
        for person in traffic.people(|at| at.x.abs() < 10.0 && at.y.abs() < 2.5) {
            // People step out only while the traffic has red, although they may still be on their way when it changes.
            assert!(!on_road.insert(person.id) || aspect == SignalAspect::Red, "{person:?}");
        }
    }
    judge.verdict(&traffic).unwrap();
    assert!(
        on_road.len() > 10 && (100..1500).contains(&walk_samples) && longest_walk_s < 20.0,
        "{} {walk_samples}",
        on_road.len()
    );
}

#[test]
fn once_a_turn_has_waited_for_people_the_rest_of_the_green_is_for_the_drivers() {
    let roads = "road = [{ points = [[-200, 0], [200, 0]] }, { points = [[0, -200], [0, 200]] }]";
    let mut traffic = written(roads, &["traffic.control=signals", "traffic.vehicles=0", "traffic.pedestrians=0"]);
    let (junction, crossroads) = traffic.network().junctions.enumerated().find(|(_, it)| it.has_signals()).unwrap();
    let across = !crossroads.phases[0].green_groups;
    // Returns whether the first phase is still green after some seconds, and whether it shows walk.
    let wait = |traffic: &mut Traffic, seconds: u32, is_turn_held: bool| {
        for _ in 0..seconds * 20 {
            if is_turn_held {
                traffic.state.signals.record_held_turn(junction, traffic.state.clock);
            }
            traffic.step();
        }
        let signals = &traffic.state.signals[junction];
        (signals.phase() == (0, 0), signals.shows_walk(across, traffic.state.clock))
    };
    traffic.state.signals.call_groups(junction, across);
    assert_eq!(wait(&mut traffic, 6, true), (true, true));
    assert_eq!(wait(&mut traffic, 4, true), (true, false));
    assert_eq!(wait(&mut traffic, 8, false), (true, false));
    assert_eq!(wait(&mut traffic, 20, false), (false, false));
    traffic.state.signals.call_groups(junction, !across);
    assert!(wait(&mut traffic, 30, false).1);
}

#[test]
fn the_green_of_a_crossing_does_not_carry_a_bus_through_the_red_of_a_junction_just_beyond() {
    let signals = "<tag k='highway' v='traffic_signals'/>";
    let crossing = "<tag k='highway' v='crossing'/><tag k='crossing' v='traffic_signals'/>";
    let nodes = [
        (-400.0, 0.0, ""),
        (-30.0, 0.0, crossing),
        (0.0, 0.0, signals),
        (400.0, 0.0, ""),
        (0.0, -400.0, ""),
        (0.0, 400.0, ""),
    ];
    let node = |(id, (x, y, tags)): (u8, (f64, f64, &str))| {
        format!("<node id='{id}' lon='{:.7}' lat='{:.7}'>{tags}</node>", x / 111_319.5, y / 110_574.3)
    };
    let way = |(id, (refs, speed)): (u8, (&[u8], u8))| {
        let refs: String = refs.iter().map(|id| format!("<nd ref='{id}'/>")).collect();
        format!("<way id='{id}'>{refs}<tag k='highway' v='secondary'/><tag k='maxspeed' v='{speed}'/></way>")
    };
    let ways: [(&[u8], u8); 3] = [(&[1, 2], 50), (&[2, 3, 4], 30), (&[5, 3, 6], 50)];
    let elements: String = (1..).zip(nodes).map(node).chain((1..).zip(ways).map(way)).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crossing.osm");
    std::fs::write(&path, format!("<osm>{elements}</osm>")).unwrap();
    let mut traffic = start(&read(&path, &["traffic.vehicles=30", "traffic.pedestrians=0", "traffic.mix={bus=1}"]));
    let network = std::sync::Arc::clone(traffic.network());
    let signalled = |kind| network.junctions.enumerated().find(|(_, it)| it.kind == kind && it.has_signals()).unwrap();
    let ((_, crossing), (junction, _)) = (signalled(JunctionKind::Bend), signalled(JunctionKind::Signals));
    let mut lanes = crossing.connectors.iter().map(|id| &network.lanes[network.connectors[id].to]);
    let short = lanes.find(|lane| lane.junction == junction).unwrap();
    assert!(short.capacity_m() < 12.5, "a bus can wait in {} m", short.capacity_m());
    let mut admitted = FxHashSet::default();
    for _ in 0..12_000 {
        let before = traffic.state.signals[junction].clone();
        traffic.step();
        let state = &traffic.state;
        for claim in
            state.occupancy.claims(junction).iter().filter(|it| short.connectors.iter().any(|id| id == it.connector))
        {
            let group = network.connectors[claim.connector].signal_group;
            let may_go = [&before, &state.signals[junction]]
                .iter()
                .any(|it| it.admits(group) || it.lets_waiting_turn_clear(group));
            let trip = state.vehicles.trip(state.occupancy[claim.occupant].vehicle).id();
            assert!(!admitted.insert(trip) || may_go, "at {} s", traffic.time_s());
        }
    }
    assert!(admitted.len() > 10, "{}", admitted.len());
}
