//! The shapes of junction that SUMO networks have, each in a small network of its own.

use std::fmt::Write;

use glam::DVec2;

use super::judge::Judge;
use super::{read, start};
use crate::traffic::{Detectors, Traffic};

/// Writes a network of straight one-way edges. `nodes` are words such as `a:0,0`, `edges` such as `ab:2` for two lanes
/// from `a` to `b`, and `connections` such as `ab0>bc1`, with `@3` for a signal or `!Z` for a state.
fn network_xml(nodes: &str, edges: &str, connections: &str, rest: &str) -> String {
    let place = |id: &str| {
        let (x, y) = nodes.split(' ').find_map(|node| node.strip_prefix(id)).unwrap()[1..].split_once(',').unwrap();
        DVec2::new(x.parse().unwrap(), y.parse().unwrap())
    };
    let mut xml = String::from("<net>");
    for (id, lanes) in edges.split(' ').map(|edge| edge.split_once(':').unwrap()) {
        let (from, to, lanes) = (place(&id[..1]), place(&id[1..]), lanes.parse::<u32>().unwrap());
        let (along, length_m) = (to - from).normalize_and_length();
        write!(xml, "<edge id='{id}' from='{}' to='{}'>", &id[..1], &id[1..]).unwrap();
        for index in 0..lanes {
            let aside = along.perp() * 3.2 * (f64::from(index) - f64::from(lanes - 1) / 2.0);
            let [a, b] = [from + along * 2.0 + aside, to - along * 2.0 + aside];
            let shape = format!("length='{}' shape='{},{} {},{}'", length_m - 4.0, a.x, a.y, b.x, b.y);
            write!(xml, "<lane id='{id}_{index}' index='{index}' speed='13.89' {shape}/>").unwrap();
        }
        xml += "</edge>";
    }
    for id in nodes.split(' ').map(|node| &node[..1]) {
        write!(xml, "<junction id='{id}' type='priority' x='{}' y='{}'/>", place(id).x, place(id).y).unwrap();
    }
    xml += rest;
    for word in connections.split(' ') {
        let control = match word[7..].split_at_checked(1) {
            Some(("@", link)) => format!("tl='s' linkIndex='{link}' state='o'"),
            Some((_, state)) => format!("state='{state}'"),
            None => "state='M'".into(),
        };
        let lanes = format!("fromLane='{}' toLane='{}'", &word[2..3], &word[6..7]);
        write!(xml, "<connection from='{}' to='{}' {lanes} {control}/>", &word[..2], &word[4..6]).unwrap();
    }
    xml + "</net>"
}

fn signals(kind: &str, phases: &[(u32, &str)]) -> String {
    let phase = |&(duration_s, state): &(u32, &str)| {
        let limits = if state.contains('G') { "minDur='5' maxDur='50'" } else { "" };
        format!("<phase duration='{duration_s}' state='{state}' {limits}/>")
    };
    format!("<tlLogic id='s' type='{kind}'>{}</tlLogic>", phases.iter().map(phase).collect::<String>())
}

/// A flow for the first ten minutes along each of some routes.
fn flows(routes: &[(&str, u32)]) -> String {
    let flow = |(edges, count): &(&str, u32)| {
        format!("<flow id='{edges}' end='600' number='{count}' departLane='best'><route edges='{edges}'/></flow>")
    };
    routes.iter().map(flow).collect()
}

fn scenario(network: &str, demand: &str) -> Traffic {
    let folder = tempfile::tempdir().unwrap();
    let config = "<configuration><net-file value='n.net.xml'/><route-files value='r.xml'/></configuration>";
    for (name, text) in
        [("n.net.xml", network), ("r.xml", &format!("<routes>{demand}</routes>")), ("c.sumocfg", config)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    start(&read(&folder.path().join("c.sumocfg"), &[]))
}

/// Runs the traffic under the judge, and returns the number of trips that have arrived.
fn arrivals_after(traffic: &mut Traffic, duration_s: f32) -> u64 {
    let mut judge = Judge::default();
    judge.watch(traffic, duration_s);
    judge.verdict(traffic).unwrap();
    traffic.stats().demand.arrived
}

/// The junction has two ways from `ab` to `cd`: straight on under signal 0, and round by `x` under signal 1.
fn two_ways_through_one_junction() -> String {
    let nodes = "a:-200,0 b:0,0 x:3,-4 c:7,0 d:200,0";
    let lights = signals("static", &[(60, "rG"), (60, "GG")]);
    network_xml(nodes, "ab:2 bc:1 bx:1 xc:1 cd:1", "ab1>bc0@0 ab0>bx0@1 bx0>xc0 xc0>cd0 bc0>cd0", &lights)
}

#[test]
fn a_route_through_absorbed_edges_obeys_the_signals_of_its_own_way() {
    for (route, passes_at_once) in [("ab bc cd", false), ("ab bx xc cd", true)] {
        let mut traffic = scenario(&two_ways_through_one_junction(), &flows(&[(route, 60)]));
        assert!(!traffic.network.absorbed_lanes.is_empty());
        assert_eq!(arrivals_after(&mut traffic, 60.0) > 0, passes_at_once, "{route}");
    }
}

#[test]
fn a_loop_on_an_absorbed_edge_counts_only_the_vehicles_that_pass_over_it() {
    let loops = "<inductionLoop id='on' lane='bc_0' pos='1'/><inductionLoop id='off' lane='bx_0' pos='0.5'/>";
    let mut traffic = scenario(&two_ways_through_one_junction(), &(flows(&[("ab bc cd", 20)]) + loops));
    let mut detectors = Detectors::of(&traffic);
    while traffic.stats().demand.arrived < 20 {
        traffic.step();
        detectors.record_tick(&traffic);
    }
    assert_eq!((detectors.0[0].name.as_str(), detectors.0[0].totals.vehicles), ("on", 20));
}

/// Two lanes fan out into three short ones, of which each has a turn of its own at the signals.
fn turn_bays(phases: &[(u32, &str)]) -> String {
    let nodes = "a:-300,0 b:-40,0 c:0,0 r:0,-200 e:200,0 l:0,200";
    let connections = "ab0>bc0 ab0>bc1 ab1>bc2 bc0>cr0@0 bc1>ce0@0 bc2>cl0@1";
    network_xml(nodes, "ab:2 bc:3 cr:1 ce:1 cl:1", connections, &signals("static", phases))
}

#[test]
fn a_queue_reaches_back_through_a_place_where_its_road_only_gains_a_lane() {
    let mut traffic = scenario(&turn_bays(&[(200, "rr"), (30, "GG")]), &flows(&[("ab bc ce", 200)]));
    arrivals_after(&mut traffic, 150.0);
    let mut axles_m: Vec<f64> =
        traffic.state.vehicles.on_road().map(|id| traffic.state.motion.axle(id).x).filter(|&x_m| x_m > -80.0).collect();
    axles_m.sort_by(f64::total_cmp);
    let widest_m = axles_m.array_windows().map(|[behind, ahead]| ahead - behind).fold(0.0, f64::max);
    assert!(axles_m.len() >= 8 && widest_m < 14.0, "{axles_m:?}");
}

#[test]
fn queues_that_reach_back_into_a_junction_never_lock_it() {
    let phases = [(20, "Gr"), (3, "yr"), (15, "rG"), (3, "ry"), (20, "rr")];
    let mut traffic = scenario(&turn_bays(&phases), &flows(&[("ab bc ce", 130), ("ab bc cr", 90), ("ab bc cl", 110)]));
    assert_eq!(arrivals_after(&mut traffic, 2400.0), 330);
}

#[test]
fn an_actuated_green_lasts_until_a_queue_of_slow_starters_has_left() {
    let lights = signals("actuated", &[(100, "r"), (20, "G"), (3, "y")]);
    let network = network_xml("a:-300,0 b:0,0 c:100,0", "ab:1 bc:1", "ab0>bc0@0", &lights);
    // The lengths move the gaps in the queue over the loop.
    for length_m in [4.5, 5.0, 5.5, 6.0, 6.5, 7.0] {
        let demand = format!(
            "<vType id='t' accel='0.8' length='{length_m}'/><flow id='f' type='t' end='50' number='10' from='ab' to='bc'/>"
        );
        assert_eq!(arrivals_after(&mut scenario(&network, &demand), 190.0), 10, "{length_m}");
    }
}

#[test]
fn the_lanes_of_a_saturated_zipper_merge_take_turns() {
    let network = network_xml("a:-300,0 z:-300,-80 b:0,0 c:300,0", "ab:1 zb:1 bc:1", "ab0>bc0!Z zb0>bc0!Z", "");
    let loops = "<inductionLoop id='a' lane='ab_0' pos='-15'/><inductionLoop id='z' lane='zb_0' pos='-15'/>";
    let demand = flows(&[("ab bc", 250), ("zb bc", 250)]) + loops;
    let mut traffic = scenario(&network, &demand);
    let mut detectors = Detectors::of(&traffic);
    while traffic.clock_s() < 600.0 {
        traffic.step();
        detectors.record_tick(&traffic);
    }
    let [main, side] = [0, 1].map(|index| detectors.0[index].totals.vehicles);
    assert!(main + side > 220 && main.abs_diff(side) < 15, "{main} and {side}");
    assert_eq!(arrivals_after(&mut scenario(&network, &demand), 1500.0), 500);
}

#[test]
fn traffic_keeps_out_of_a_lane_in_which_a_vehicle_makes_a_long_stop() {
    let nodes = "a:-200,0 b:0,0 c:70,0 d:140,0 e:300,0";
    let network = network_xml(nodes, "ab:1 bc:2 cd:2 de:1", "ab0>bc0 ab0>bc1 bc0>cd0 bc1>cd1 cd0>de0", "");
    let van = "<trip id='v' depart='0' from='ab' to='de'><stop lane='bc_0' endPos='25' duration='270'/></trip>";
    let others = "<flow id='f' begin='40' end='220' number='30' from='ab' to='de'/>";
    assert_eq!(arrivals_after(&mut scenario(&network, &[van, others].concat()), 280.0), 30);
}

#[test]
fn nobody_is_left_astride_two_lanes_by_a_long_stop() {
    let network = network_xml("a:-150,0 b:0,0 c:90,0 d:300,0", "ab:1 bc:2 cd:2", "ab0>bc0 bc0>cd0 bc1>cd1", "");
    for (lane, end_m) in [0, 1].into_iter().flat_map(|lane| (20..70).step_by(3).map(move |end_m| (lane, end_m))) {
        let stop = format!("<stop lane='bc_{lane}' endPos='{end_m}' duration='60'/>");
        let van = format!("<trip id='v' depart='0' from='ab' to='cd'>{stop}</trip>");
        let mut traffic = scenario(&network, &(van + "<flow id='f' begin='1' end='9' number='4' from='ab' to='cd'/>"));
        (0..1000).for_each(|_| traffic.step());
        let vehicles = &traffic.state.vehicles;
        assert!(vehicles.count() > 0 && vehicles.on_road().all(|id| vehicles[id].shift.is_none()), "{stop}");
    }
}

#[test]
fn a_vehicle_claims_a_roundabout_only_as_it_comes_to_each_junction() {
    let nodes = "a:0,-15 b:15,0 c:0,15 d:-15,0 s:0,-200 e:200,0 n:0,200 w:-200,0";
    let connections = "sa0>ab0!m ab0>bc0 bc0>cd0 cd0>dw0 cd0>da0 da0>ab0 ab0>be0 nc0>cd0!m";
    let network =
        network_xml(nodes, "ab:1 bc:1 cd:1 da:1 sa:1 nc:1 be:1 dw:1", connections, "<roundabout edges='ab bc cd da'/>");
    let mut traffic = scenario(&network, &flows(&[("sa ab bc cd dw", 120), ("nc cd da ab be", 120)]));
    assert_eq!(traffic.network.lanes.iter().filter(|lane| lane.ring.is_some()).count(), 4);
    let mut most_claims = 0;
    while traffic.clock_s() < 600.0 {
        traffic.step();
        for id in traffic.state.vehicles.on_road().filter(|&id| traffic.state.motion.is_standing(id)) {
            most_claims =
                most_claims.max(traffic.state.occupancy.occupants_of(id).filter(|it| it.1.via.is_some()).count());
        }
    }
    assert!((1..=2).contains(&most_claims), "{most_claims}");
}
