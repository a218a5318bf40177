//! What junctions and bottlenecks carry, against SUMO 1.29 on the same roads and demand, within 15%.

use std::collections::BTreeMap;

use super::cases::{CaseRun, SIDES, case};
use super::plot::{Series, plot};
use crate::roads::Side;
use crate::traffic::VehicleKind;

const TOLERANCE: f64 = 0.15;

/// The mean of a measure over both sides of the road and two seeds.
fn mean(name: &str, duration_s: f64, demand_factor: f64, measure: impl Fn(&CaseRun) -> f64) -> f64 {
    let run = |(side, seed): (Side, u32)| {
        let mut scene = case(name, side, &[&format!("terrain.seed={seed}")]);
        scene.traffic.flows.iter_mut().for_each(|flow| flow.per_hour *= demand_factor);
        measure(&CaseRun::of(&scene, duration_s))
    };
    let values = [(SIDES[0], 1), (SIDES[1], 2), (SIDES[0], 3), (SIDES[1], 4)].map(run);
    println!("{name}: {values:.0?}");
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn roundabouts_and_signals_carry_what_they_do_in_sumo() {
    let cases = [
        ("ring_13m", 1.0, 2623.0),
        ("ring_20m", 1.0, 2556.0),
        ("ring_two_lanes", 1.0, 3612.0),
        ("turn_lanes", 1.5, 3288.0),
    ];
    let points = cases
        .map(|(name, factor, sumo)| (sumo as f32, mean(name, 1800.0, factor, |run| run.per_hour(|_| true)) as f32));
    let line = |share: f64| vec![(0.0, 0.0), (4500.0, 4500.0 * share as f32)];
    let series = [
        Series::Published("15% either side of SUMO", line(1.0 - TOLERANCE)),
        Series::Published("", line(1.0 + TOLERANCE)),
        Series::Measured("measured", points.into()),
    ];
    plot("capacities", ["SUMO, vehicles an hour", "Switchback, vehicles an hour"], [4500.0, 4500.0], &series);
    assert!(points.iter().all(|(sumo, own)| f64::from(own / sumo - 1.0).abs() <= TOLERANCE), "{points:?}");
}

#[test]
fn trips_through_signals_with_turn_lanes_take_as_long_as_in_sumo() {
    assert!(mean("turn_lanes", 1800.0, 1.0, |run| run.mean_trip_s(|_| true)) < 113.0 * (1.0 + TOLERANCE));
}

#[test]
fn a_motorway_keeps_flowing_past_an_on_ramp() {
    assert!(mean("on_ramp", 1500.0, 1.0, |run| run.mean_trip_s(|flow| flow == 0)) < 110.0 * (1.0 + TOLERANCE));
}

#[test]
fn a_turn_toward_the_kerb_does_not_yield_to_the_far_lane() {
    let on_empty_road = {
        let mut scene = case("right_turn", Side::Right, &[]);
        scene.traffic.flows.pop();
        CaseRun::of(&scene, 1800.0).per_hour(|_| true)
    };
    let turning = mean("right_turn", 1800.0, 1.0, |run| run.per_hour(|flow| flow == 0));
    assert!(turning > 0.95 * on_empty_road && turning > 1476.0 * (1.0 - TOLERANCE), "{turning} of {on_empty_road}");
}

#[test]
fn every_car_stops_at_a_junction_with_three_stop_signs() {
    for side in SIDES {
        let mut slowest_m_s = BTreeMap::new();
        let run = CaseRun::watched(&case("three_stop_signs", side, &[]), 900.0, |traffic| {
            for view in traffic.vehicles().filter(|view| view.pose.centre.truncate().length() < 30.0) {
                let slowest = slowest_m_s.entry(view.id).or_insert(f32::MAX);
                *slowest = view.speed_m_s.min(*slowest);
            }
        });
        assert!(run.ended.len() > 15 && run.ended.iter().all(|it| slowest_m_s[&it.trip.id] < 0.5), "{slowest_m_s:?}");
    }
}

#[test]
fn one_open_lane_carries_the_traffic_of_two_past_a_breakdown() {
    for (side, seed) in SIDES.into_iter().zip(1..) {
        let run = CaseRun::of(&case("breakdown_four_lanes", side, &[&format!("terrain.seed={seed}")]), 2400.0);
        let stats = run.traffic.stats();
        println!(
            "four lanes: {:.0} an hour in {:.0} s, {stats:?}",
            run.per_hour(|flow| flow == 0),
            run.mean_trip_s(|flow| flow == 0)
        );
        assert!(stats.breakdowns == 1 && stats.demand.waiting < 5 && stats.demand.diverted == 0 && !run.judge.reversed);
        assert!(run.per_hour(|flow| flow == 0) > 1100.0 && stats.longest_standstill_s < 60.0);
    }
}

#[test]
fn both_directions_pass_a_breakdown_in_platoons() {
    for (side, mix) in SIDES.into_iter().zip(["{car=80,van=13,bus=3,lorry=4}", "{car=8,lorry=2}"]) {
        let run = CaseRun::of(&case("breakdown_two_lanes", side, &[&format!("traffic.mix={mix}")]), 1800.0);
        let stats = run.traffic.stats();
        println!(
            "two lanes: {:.0} an hour in {:.0} s, {stats:?}",
            run.per_hour(|flow| flow == 0),
            run.mean_trip_s(|flow| flow == 0)
        );
        assert!(stats.breakdowns == 1 && stats.demand.diverted == 0 && stats.longest_standstill_s < 120.0);
        assert!(run.per_hour(|flow| flow == 0) > 700.0 * (1.0 - TOLERANCE) && run.per_hour(|flow| flow == 1) > 150.0);
    }
}

#[test]
fn buses_and_lorries_keep_out_of_the_fast_lane() {
    let text = "
        traffic = { vehicles = 0, mix = { car = 7, lorry = 3 }, flow = [{ from = [0, 0], to = [4000, 0], per_hour = 3500 }] }
        road = [{ points = [[0, 0], [4000, 0]], oneway = true, lanes = 3, speed = 120 }]";
    let (mut cars, mut lorries) = (0, 0);
    CaseRun::watched(&super::scene_of(text, &[]), 600.0, |traffic| {
        for view in traffic.vehicles().filter(|view| view.pose.centre.y > 1.75) {
            *if view.kind == VehicleKind::Car { &mut cars } else { &mut lorries } += 1;
        }
    });
    assert!(cars > 10_000 && lorries == 0, "{cars} and {lorries}");
}
