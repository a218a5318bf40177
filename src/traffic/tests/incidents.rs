//! Breakdowns and closures: everyone who has another way gets there.

use super::judge::{Judge, state_of};
use super::{grid_roads, scene, written};
use crate::traffic::commit::trip_end::end_trip;
use crate::traffic::state::trip_ledger::TripOutcome;
use crate::traffic::state::vehicles::Activity;
use crate::traffic::{Blinker, Traffic, TrafficCommand, WaitCause};

/// Flows in both directions along the grid's second street, until 600 s.
const FLOWS: &str = "
[traffic]
vehicles = 0
[[traffic.flow]]
from = [100, 200]
to = [500, 200]
per_hour = 400
end = 600
[[traffic.flow]]
from = [500, 200]
to = [100, 200]
per_hour = 400
end = 600
";

fn breakdown(time_s: u32, [x, y]: [f32; 2]) -> String {
    format!("[[traffic.event]]\ntime = {time_s}\nbreak_down = [{x}, {y}]\n")
}

/// Runs until the flows have ended and cleared, and checks that only the wrecks are left.
fn all_arrive(lanes: u32, events: &str, seed: u32, wrecks: u32) -> (Traffic, Judge) {
    let mut traffic = written(&format!("{FLOWS}{events}{}", grid_roads(4, lanes)), &[&format!("terrain.seed={seed}")]);
    let mut judge = Judge::default();
    judge.watch(&mut traffic, 1100.0);
    judge.verdict(&traffic).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    let stats = traffic.stats();
    let left: Vec<_> =
        traffic.vehicles().map(|view| (view.kind, view.pose.centre, state_of(&traffic, view.id))).collect();
    assert_eq!((stats.breakdowns, stats.vehicles), (wrecks.into(), wrecks), "seed {seed}: {left:.1?}");
    assert!(traffic.vehicles().all(|vehicle| vehicle.blinker == Blinker::Hazard));
    assert!(stats.demand.arrived > 100 && stats.destinations_changed == 0, "seed {seed}: {stats:?}");
    (traffic, judge)
}

#[test]
fn traffic_changes_lane_round_a_breakdown() {
    for seed in 1..=4 {
        let (traffic, _) = all_arrive(2, &breakdown(60, [320.0, 194.7]), seed, 1);
        assert!(traffic.stats().lane_changes > 10);
    }
}

#[test]
fn a_queue_passes_a_breakdown_by_the_oncoming_lane_or_turns() {
    let recoveries = (1..=6).map(|seed| all_arrive(1, &breakdown(60, [320.0, 198.0]), seed, 1).0.stats().recoveries);
    assert!(recoveries.sum::<u64>() > 3);
}

#[test]
fn with_the_whole_road_blocked_the_trapped_vehicles_turn_round() {
    // The breakdowns are first side by side, and then staggered so that each queue stands beside the other.
    for (east_m, west_m) in [(300.0, 300.0), (315.0, 290.0)] {
        let events = breakdown(60, [east_m, 198.0]) + &breakdown(60, [west_m, 202.0]);
        let turned = (1..=6).filter(|&seed| all_arrive(1, &events, seed, 2).1.reversed).count();
        assert!(turned >= 2, "{turned}");
    }
}

#[test]
fn with_both_lanes_of_a_wide_road_blocked_the_trapped_vehicles_turn_round() {
    let events = breakdown(60, [320.0, 194.7]) + &breakdown(60, [320.0, 198.2]);
    assert!((1..=4).map(|seed| all_arrive(2, &events, seed, 2).0.stats().recoveries).sum::<u64>() > 0);
}

#[test]
fn nobody_enters_a_closed_road_until_it_reopens() {
    let closure = "[[traffic.event]]\ntime = 60\nclose = [300, 200]\nduration = 300\n";
    all_arrive(1, closure, 1, 0);
    let mut traffic = written(&format!("{FLOWS}{closure}{}", grid_roads(4, 1)), &[]);
    let mut used_at_s = Vec::new();
    while traffic.time_s() < 600.0 {
        traffic.step();
        if traffic.vehicles().any(|vehicle| vehicle.pose.centre.truncate().distance([300.0, 200.0].into()) < 10.0) {
            used_at_s.push(traffic.time_s());
        }
    }
    assert!(used_at_s.iter().all(|time_s| !(90.0..360.0).contains(time_s)));
    assert!(used_at_s.iter().any(|&time_s| time_s > 360.0));
}

#[test]
fn a_queue_too_close_to_a_wreck_backs_up_tail_first() {
    // A closure holds up a one-way street of two lanes, and a vehicle breaks down in the standing queue.
    let text = "
        traffic = { vehicles = 0, mix = { car = 1 }, flow = [{ from = [0, 0], to = [1100, 0], per_hour = 4000 }] }
        road = [
            { points = [[0, 0], [700, 0]], lanes = 2, oneway = true },
            { points = [[700, 0], [1100, 0]], lanes = 2, oneway = true, speed = 60 },
        ]";
    let mut traffic = written(text, &[]);
    let mut judge = Judge::default();
    let far_link = traffic.network.links.ids().next_back().unwrap();
    judge.watch(&mut traffic, 40.0);
    traffic.command(TrafficCommand::Close(far_link));
    judge.watch(&mut traffic, 110.0);
    assert!(
        traffic.waits(|_| true).count() >= 20 && traffic.waits(|_| true).all(|wait| wait.cause == WaitCause::Blockage)
    );
    let mut queue: Vec<_> = traffic.vehicles().filter(|vehicle| vehicle.pose.centre.y < 0.0).collect();
    queue.sort_by(|a, b| b.pose.centre.x.total_cmp(&a.pose.centre.x));
    traffic.command(TrafficCommand::BreakDown { trip: queue[6].id, duration_s: f32::INFINITY });
    traffic.demand.stop_flows();
    let mut reversing_from_x = Vec::new();
    for sample in 0..2000 {
        if sample == 500 {
            traffic.command(TrafficCommand::Reopen(far_link));
        }
        judge.watch(&mut traffic, 0.2);
        for vehicle in traffic.vehicles().filter(|vehicle| vehicle.speed_m_s < 0.0) {
            if reversing_from_x.iter().all(|&(id, _)| id != vehicle.id) {
                reversing_from_x.push((vehicle.id, vehicle.pose.centre.x));
            }
        }
    }
    judge.verdict(&traffic).unwrap();
    assert!(reversing_from_x.len() >= 2 && reversing_from_x.is_sorted_by(|a, b| a.1 < b.1), "{reversing_from_x:?}");
    assert_eq!(traffic.stats().vehicles, 1);
}

/// A vehicle that fails in a queue stands at first, and later rolls on to where it stays.
#[test]
fn nobody_passes_a_breakdown_that_has_yet_to_roll_on() {
    let text = "[[road]]\npoints = [[0, 0], [600, 0]]\n\
                [[traffic.flow]]\nfrom = [20, 0]\nto = [580, 0]\nper_hour = 900\nkind = 'car'\n\
                [[traffic.event]]\ntime = 30\nbreak_down = [300, -2]\nduration = 600";
    let [mut scout, mut traffic] = [(); 2].map(|()| written(text, &["traffic.vehicles=0"]));
    scout.step();
    while scout.state.manoeuvres.kinds().next().is_none() {
        assert!(scout.time_s() < 300.0);
        scout.step();
        traffic.step();
    }
    let state = &mut traffic.state;
    let failed =
        state.vehicles.on_road().find(|&id| matches!(state.vehicles[id].activity, Activity::BrokenDown { .. }));
    let failed = failed.unwrap();
    let stop_at_m = state.occupancy.current(failed).position_m + 9.0;
    state.vehicles.set_activity(failed, Activity::BrokenDown { stop_at_m });
    state.motion.wake(failed);
    let mut judge = Judge::default();
    judge.watch(&mut traffic, 60.0);
    // The judge has not seen the first vehicles arrive.
    judge.faults.remove("pops in");
    judge.verdict(&traffic).unwrap();
    assert!(traffic.stats().recoveries > 0);
}

#[test]
fn a_town_stays_sound_through_random_breakdowns_and_closures() {
    for seed in 1..=3 {
        let mut traffic = scene("assets/scenes/town.toml", &[&format!("terrain.seed={seed}")]);
        let (mut random, mut judge) = (fastrand::Rng::with_seed(seed), Judge::default());
        for _ in 0..30 {
            let trip = random.choice(traffic.vehicles().collect::<Vec<_>>()).unwrap().id;
            let link = random.choice(traffic.network.links.ids()).unwrap();
            traffic.command(TrafficCommand::BreakDown { trip, duration_s: 200.0 });
            traffic.command(TrafficCommand::Close(link));
            judge.watch(&mut traffic, 40.0);
            traffic.command(TrafficCommand::Reopen(link));
        }
        judge.verdict(&traffic).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        assert!(traffic.stats().breakdowns >= 15 && traffic.stats().recoveries >= 10, "{:?}", traffic.stats());
    }
}

#[test]
fn a_failing_vehicle_with_no_room_to_break_down_ends_its_trip() {
    let short_street = "road = [{ points = [[0, 0], [65, 0]] }]";
    let mut traffic = written(short_street, &["traffic.vehicles=1", "traffic.mix={car=1}"]);
    let trip = traffic.vehicles().next().unwrap().id;
    traffic.command(TrafficCommand::BreakDown { trip, duration_s: f32::INFINITY });
    (0..6000).for_each(|_| traffic.step());
    assert!(traffic.vehicle(trip).is_none() && traffic.stats().breakdowns == 0, "{}", state_of(&traffic, trip));
}

#[test]
fn a_road_is_no_longer_avoided_once_its_wreck_has_been_retired() {
    let mut traffic = written(&format!("{FLOWS}{}{}", breakdown(60, [320.0, 198.0]), grid_roads(4, 1)), &[]);
    (0..2400).for_each(|_| traffic.step());
    let network = traffic.network.clone();
    let wreck = traffic
        .state
        .vehicles
        .slots()
        .find(|&id| matches!(traffic.state.vehicles[id].activity, Activity::BrokenDown { .. }))
        .unwrap();
    let edge = network.lanes[traffic.state.occupancy.current(wreck).lane].edge;
    assert!(traffic.state.travel_times.is_blocked(edge));
    end_trip(&network, &mut traffic.state, wreck, TripOutcome::Retired);
    assert!(!traffic.state.travel_times.is_blocked(edge));
}
