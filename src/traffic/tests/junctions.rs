//! The rules of the road, each seen in the poses.

use std::collections::BTreeMap;

use glam::DVec2;

use super::judge::Judge;
use super::{fixture, grid_roads, place_car, written};
use crate::roads::network::JunctionKind;
use crate::traffic::driver::Driver;
use crate::traffic::{Blinker, SignalAspect, Traffic, TripId, VehicleKind, VehicleView};

const WEST: [i32; 2] = [-400, 0];
const EAST: [i32; 2] = [400, 0];
const SOUTH: [i32; 2] = [0, -400];
const NORTH: [i32; 2] = [0, 400];

/// A main road from west to east, a side road across it, and flows of cars between their ends.
fn crossing(side_road: &str, flows: &[([i32; 2], [i32; 2], u32)], settings: &[&str]) -> Traffic {
    let flow = |(from, to, per_hour): &([i32; 2], [i32; 2], u32)| {
        format!("{{ from = {from:?}, to = {to:?}, per_hour = {per_hour} }}")
    };
    let flows = flows.iter().map(flow).collect::<Vec<_>>().join(", ");
    let roads = format!(
        "{{ points = [{WEST:?}, {EAST:?}], class = 'secondary' }}, {{ points = [{SOUTH:?}, {NORTH:?}] {side_road} }}"
    );
    written(&format!("traffic = {{ vehicles = 0, mix = {{ car = 1 }}, flow = [{flows}] }}\nroad = [{roads}]"), settings)
}

/// For each of `starts`, the slowest speed within 40 m of the crossing of every trip that begins near it.
fn slowest_speeds<const N: usize>(mut traffic: Traffic, starts: [[i32; 2]; N]) -> [Vec<f32>; N] {
    let (mut judge, mut trips) = (Judge::default(), BTreeMap::<TripId, (DVec2, f32, bool)>::new());
    for _ in 0..6000 {
        judge.watch(&mut traffic, 0.2);
        for view in traffic.vehicles() {
            let at = view.pose.centre.truncate();
            let trip = trips.entry(view.id).or_insert((at, f32::MAX, false));
            trip.1 = if at.length() < 40.0 { trip.1.min(view.speed_m_s) } else { trip.1 };
            trip.2 |= at.length() < 8.0;
        }
    }
    judge.verdict(&traffic).unwrap();
    starts.map(|start| {
        trips
            .values()
            .filter(|trip| trip.2 && trip.0.distance(start.map(f64::from).into()) < 60.0)
            .map(|trip| trip.1)
            .collect()
    })
}

fn share_below(speeds: &[f32], speed_m_s: f32) -> f32 {
    assert!(speeds.len() >= 20, "only {} trips", speeds.len());
    speeds.iter().filter(|&&speed| speed < speed_m_s).count() as f32 / speeds.len() as f32
}

#[test]
fn a_side_road_gives_way_and_the_main_road_never_stops() {
    let [main, side] = slowest_speeds(crossing("", &[(WEST, EAST, 600), (SOUTH, NORTH, 150)], &[]), [WEST, SOUTH]);
    assert_eq!(share_below(&main, 6.0), 0.0);
    assert!((0.3..0.95).contains(&share_below(&side, 1.0)), "{side:?}");
}

#[test]
fn left_turn_yields_to_oncoming_traffic() {
    let [oncoming, turning] = slowest_speeds(crossing("", &[(EAST, WEST, 700), (WEST, NORTH, 150)], &[]), [EAST, WEST]);
    // Only a driver who has waited long takes a gap that slows the oncoming traffic.
    assert!(share_below(&oncoming, 6.0) < 0.05);
    assert!(share_below(&turning, 1.0) > 0.25);
}

#[test]
fn in_left_hand_traffic_the_right_turn_yields_to_oncoming_traffic() {
    let flows = [(EAST, WEST, 700), (WEST, SOUTH, 150)];
    let [_, near_side] = slowest_speeds(crossing("", &flows, &[]), [EAST, WEST]);
    let [_, across] = slowest_speeds(crossing("", &flows, &["traffic.drive_on=left"]), [EAST, WEST]);
    assert!(share_below(&near_side, 1.0) == 0.0 && share_below(&across, 1.0) > 0.25);
}

#[test]
fn everyone_stops_at_a_stop_sign_even_with_nobody_coming() {
    let [signed] = slowest_speeds(crossing(", sign = 'stop'", &[(SOUTH, NORTH, 200)], &[]), [SOUTH]);
    let all_way = slowest_speeds(
        crossing("", &[(WEST, EAST, 200), (SOUTH, NORTH, 200)], &["traffic.control=stop"]),
        [WEST, SOUTH],
    );
    assert!([&signed, &all_way[0], &all_way[1]].iter().all(|speeds| share_below(speeds, 0.4) == 1.0));
}

#[test]
fn movements_that_do_not_conflict_go_at_the_same_time() {
    let flows = [(WEST, EAST, 900), (EAST, WEST, 900)];
    assert!(
        slowest_speeds(crossing("", &flows, &[]), [WEST, EAST]).iter().all(|speeds| share_below(speeds, 8.0) == 0.0)
    );
}

#[test]
fn a_left_turn_against_a_solid_stream_gets_a_protected_phase() {
    let flows = [(EAST, WEST, 2500), (WEST, NORTH, 200)];
    let [_, turning] = slowest_speeds(crossing("", &flows, &["traffic.control=signals"]), [EAST, WEST]);
    assert!(turning.len() > 45, "{} of some 65", turning.len());
}

#[test]
fn signals_go_green_amber_red_and_nobody_runs_a_red_light() {
    let mut traffic = fixture("signals", &[]);
    let network = traffic.network.clone();
    let junction = network.junctions.iter().find(|junction| junction.kind == JunctionKind::Signals).unwrap();
    let connectors: Vec<_> = junction.connectors.iter().map(|id| &network.connectors[id]).collect();
    let (mut shown, mut last_amber_s) = (vec![None; connectors.len()], 0.0);
    let (mut crossed, mut changes) = (0, 0);
    for _ in 0..24_000 {
        traffic.step();
        let views: Vec<VehicleView> = traffic.vehicles().collect();
        for (connector, shown) in connectors.iter().zip(&mut shown) {
            let aspect = traffic.aspect(connector.junction, connector.signal_group);
            match (shown.replace(aspect), aspect) {
                (Some(SignalAspect::Green), SignalAspect::Red)
                | (Some(SignalAspect::Red), SignalAspect::Amber)
                | (Some(SignalAspect::Amber), SignalAspect::Green) => panic!("out of order"),
                (Some(SignalAspect::Red), SignalAspect::Green) => {
                    assert!(traffic.time_s() - last_amber_s >= 1.4, "no all-red");
                    changes += 1;
                }
                (_, SignalAspect::Amber) => last_amber_s = traffic.time_s(),
                _ => {}
            }
            let line = network.paths.at(&connector.path, connector.stop_line_m);
            // The turns from one lane may have different signals, and a driver obeys that of the turn it has claimed.
            let takes_other_turn = |view: &VehicleView| {
                let via = traffic.state.occupancy.foremost(view.slot.unwrap()).via.map(|id| &network.connectors[id]);
                via.is_some_and(|via| via.from == connector.from && via.to != connector.to)
            };
            for view in views.iter().filter(|view| !takes_other_turn(view)) {
                let nose = |pose: crate::traffic::BodyPose| {
                    (pose.centre.truncate() - line.position).as_vec2() + pose.heading * view.kind.body().length_m / 2.0
                };
                let (before, after) = (nose(view.previous), nose(view.pose));
                if after.length() < 1.5 && before.dot(line.direction) < 0.0 && after.dot(line.direction) >= 0.0 {
                    assert_ne!(aspect, SignalAspect::Red, "{view:?} at {}", traffic.time_s());
                    crossed += 1;
                }
            }
        }
    }
    assert!(crossed > 300 && changes > 100, "{crossed} {changes}");
}

#[test]
fn a_signal_rests_on_green_while_nobody_else_calls() {
    let [main] = slowest_speeds(crossing("", &[(WEST, EAST, 500)], &["traffic.control=signals"]), [WEST]);
    assert_eq!(share_below(&main[3..], 6.0), 0.0);
}

#[test]
fn a_faster_car_signals_overtakes_and_returns() {
    let mut traffic = written(
        "traffic.vehicles = 0\nroad = [{ points = [[0, 0], [5000, 0]], lanes = 2, oneway = true, speed = 110 }]",
        &[],
    );
    let fast = Driver::typical(VehicleKind::Car.built_in_type(), 1.1);
    let mut slow = fast;
    (slow.top_speed_m_s, slow.politeness_factor) = (16.0, 0.0);
    place_car(&mut traffic, slow, 300.0, 0);
    place_car(&mut traffic, fast, 20.0, 0);
    let mut story = Vec::new();
    for _ in 0..2400 {
        traffic.step();
        let [slow, fast] = traffic.vehicles().collect::<Vec<_>>()[..] else { panic!() };
        let lane = match fast.pose.centre.y {
            y if y < -1.74 => "kerb",
            y if y > 1.5 => "outer",
            _ => "between",
        };
        let moment = (lane, fast.blinker);
        if story.last() != Some(&moment) {
            story.push(moment);
        }
        assert!(lane == "outer" || (fast.pose.centre.x - slow.pose.centre.x).abs() > 10.0);
    }
    use Blinker::{Left, None, Right};
    let expected = [
        ("kerb", None),
        ("kerb", Left),
        ("between", Left),
        ("outer", Left),
        ("outer", None),
        ("outer", Right),
        ("between", Right),
        ("kerb", Right),
        ("kerb", None),
    ];
    assert_eq!(story, expected);
}

#[test]
fn traffic_spreads_round_a_jam() {
    // The direct street cannot carry the flow through its stop signs; the empty way round is far longer.
    let text = "
        traffic = { vehicles = 0, mix = { car = 1 }, flow = [{ from = [-600, 0], to = [1000, 0], per_hour = 1300 }] }
        road = [
            { points = [[-600, 0], [0, 0]], class = 'primary' }, { points = [[600, 0], [1000, 0]], class = 'primary' },
            { points = [[0, 0], [600, 0]], sign = 'stop' },
            { points = [[0, 0], [150, 200], [300, 260], [450, 200], [600, 0]], class = 'primary' },
        ]";
    let mut traffic = written(text, &[]);
    let mut went_round = BTreeMap::new();
    for _ in 0..24_000 {
        traffic.step();
        went_round.extend(
            traffic
                .vehicles()
                .filter(|view| (view.pose.centre.x - 300.0).abs() < 5.0)
                .map(|view| (view.id, view.pose.centre.y > 50.0)),
        );
    }
    let share = went_round.values().filter(|&&round| round).count() as f32 / went_round.len() as f32;
    assert!(went_round.values().take(5).all(|&round| !round) && (0.25..0.95).contains(&share), "{share}");
}

#[test]
fn flows_keep_their_rate_and_mix() {
    let flows = "traffic = { vehicles = 0, mix = { car = 3, lorry = 1 }, flow = [{ from = [100, 0], to = [500, 400], per_hour = 240 }] }\n";
    let mut traffic = written(&(flows.to_owned() + &grid_roads(4, 2)), &[]);
    let mut kinds = BTreeMap::new();
    for _ in 0..7200 {
        (0..20).for_each(|_| traffic.step());
        kinds.extend(traffic.vehicles().map(|view| (view.id, view.kind)));
    }
    let count = |kind| kinds.values().filter(|&&other| other == kind).count();
    assert!((420..=540).contains(&kinds.len()) && (90..=150).contains(&count(VehicleKind::Lorry)), "{}", kinds.len());
    assert_eq!(count(VehicleKind::Car) + count(VehicleKind::Lorry), kinds.len());
}
