//! What a vehicle says of itself, and what it does when it is told something.

use std::collections::BTreeSet;

use glam::DVec2;

use super::judge::Judge;
use super::{fixture, grid_roads, written};
use crate::traffic::error::SendError;
use crate::traffic::query::reason::DrivingReason;
use crate::traffic::{CommandOutcome, DrivingParameters, SignalAspect, Traffic, TrafficCommand};

#[test]
fn each_reason_agrees_with_what_can_be_seen() {
    let mut heard = BTreeSet::new();
    for name in ["priority", "signals", "all_way_stop", "lane_drop"] {
        let mut traffic = fixture(name, &[]);
        for _ in 0..300 {
            (0..20).for_each(|_| traffic.step());
            for view in traffic.vehicles() {
                let (own, network) = (traffic.inspect(view.id).unwrap(), traffic.network());
                let other = own.reason.other_vehicle().and_then(|other| traffic.vehicle(other));
                let ahead_m = other
                    .map(|other| (other.pose.centre - view.pose.centre).truncate().as_vec2().dot(view.pose.heading));
                let lane = &network.lanes[network.edges[own.edge].lanes.get(0).unwrap()];
                let holds = match own.reason {
                    DrivingReason::Cruising => view.speed_m_s > 0.8 * own.desired_speed_m_s,
                    DrivingReason::Accelerating => view.speed_m_s < own.desired_speed_m_s,
                    DrivingReason::Queuing(_) => other.is_none_or(|other| other.speed_m_s < 0.5 && ahead_m > Some(0.0)),
                    DrivingReason::GivingWay(other)
                    | DrivingReason::Yielding(other)
                    | DrivingReason::Following(other) => other != view.id,
                    DrivingReason::RedLight => {
                        network.junctions[lane.junction].connectors.iter().any(|id| {
                            traffic.aspect(lane.junction, network.connectors[id].signal_group) != SignalAspect::Green
                        }) || traffic.signal_phase(lane.junction).1 < 6.0
                    }
                    DrivingReason::StopSign => name == "all_way_stop",
                    DrivingReason::BrokenDown | DrivingReason::Gridlock | DrivingReason::RoadClosed => false,
                    _ => true,
                };
                assert!(holds, "{name} at {} s: {:?} of {view:?}", traffic.time_s(), own.reason);
                assert!(own.route.first().is_none_or(|first| first.distance(view.rear_axle) < 5.0));
                heard.insert(format!("{:?}", own.reason).split('(').next().unwrap().to_owned());
            }
        }
    }
    for reason in [
        "Cruising",
        "Bend",
        "Following",
        "Queuing",
        "GivingWay",
        "Yielding",
        "RedLight",
        "StopSign",
        "ChangingLane",
        "PullingOver",
    ] {
        assert!(heard.contains(reason), "{reason} is not among {heard:?}");
    }
}

#[test]
fn a_vehicle_that_is_sent_somewhere_ends_its_trip_there() {
    let mut traffic = written(&grid_roads(4, 1), &["traffic.vehicles=30"]);
    let place = DVec2::new(500.0, 403.0);
    let trips: Vec<_> = traffic.vehicles().map(|view| view.id).take(6).collect();
    let off_road = TrafficCommand::Send { trip: trips[0], place: DVec2::splat(5000.0) };
    assert!(matches!(traffic.command(off_road), CommandOutcome::NotSent(SendError::NoRoad)));
    trips.iter().for_each(|&trip| {
        assert!(matches!(traffic.command(TrafficCommand::Send { trip, place }), CommandOutcome::Done))
    });
    let mut last = vec![DVec2::ZERO; trips.len()];
    while traffic.time_s() < 400.0 {
        traffic.step();
        trips
            .iter()
            .zip(&mut last)
            .for_each(|(&trip, last)| *last = traffic.vehicle(trip).map_or(*last, |view| view.pose.centre.truncate()));
    }
    assert!(
        trips.iter().all(|&trip| traffic.vehicle(trip).is_none())
            && last.iter().all(|last| last.distance(place) < 40.0),
        "{last:?}"
    );
}

#[test]
fn settings_tuned_under_running_traffic_take_effect_and_are_safe_at_their_extremes() {
    let (mut traffic, mut judge) = (written(&grid_roads(4, 2), &["traffic.vehicles=250"]), Judge::default());
    let mut run = |traffic: &mut Traffic, most: [bool; 6]| {
        traffic.command(TrafficCommand::SetDrivingParameters(DrivingParameters(std::array::from_fn(|dial| {
            let range = &DrivingParameters::KEYS_AND_RANGES[dial].1;
            *if most[dial] { range.end() } else { range.start() }
        }))));
        let before = traffic.stats();
        judge.watch(traffic, 120.0);
        let reach_m = traffic.vehicles().map(|view| view.pursuit_point.distance(view.rear_axle)).fold(0.0, f64::max);
        (traffic.stats().distance_m - before.distance_m, traffic.stats().lane_changes - before.lane_changes, reach_m)
    };
    let (eager, wary) = (run(&mut traffic, [false; 6]), run(&mut traffic, [true, true, true, true, true, false]));
    assert!(wary.0 < 0.9 * eager.0 && wary.1 < eager.1 && wary.2 > 1.6 * eager.2, "{eager:?} {wary:?}");
    run(&mut traffic, [false; 6]);
    judge.verdict(&traffic).unwrap();
}
