//! Every trip that is asked for is made as it was asked for, or is counted as what became of it.

use std::sync::Arc;

use super::cases::{CaseRun, SIDES, case};
use super::{grid_roads, scene_of, written};
use crate::roads::Side;
use crate::traffic::state::trip_ledger::TripOutcome;
use crate::traffic::{Traffic, TrafficCommand, VehicleKind};
use crate::world::build::BoundedBuilder;

#[test]
fn an_origin_or_a_destination_in_mid_road_is_no_bottleneck() {
    for (name, side) in ["origin_mid_road", "destination_mid_road"].into_iter().zip(SIDES) {
        let run = CaseRun::of(&case(name, side, &[]), 3600.0);
        let stats = run.traffic.stats();
        let mean_speed_m_s = stats.distance_m / (stats.vehicle_updates as f64 * run.traffic.step_s());
        println!("{name}: {mean_speed_m_s:.1} m/s, {stats:?}");
        assert!((1380..1620).contains(&stats.demand.asked) && stats.demand.waiting < 15 && mean_speed_m_s > 9.5);
    }
}

#[test]
fn thin_flows_keep_their_rate_from_the_start() {
    let asked = (1..=8).map(|seed| {
        let mut traffic = super::start(&case("thin_flows", Side::Right, &[&format!("terrain.seed={seed}")]));
        (0..72_000).for_each(|_| traffic.step());
        traffic.stats().demand.asked
    });
    // The hundred flows ask for ten trips in all, on average.
    assert!((55..105).contains(&asked.sum::<u64>()));
}

#[test]
fn a_flow_has_the_mix_that_was_asked_for() {
    for side in SIDES {
        let run = CaseRun::of(&case("lorries_in_the_mix", side, &[]), 3600.0);
        let count = |kind| run.ended.iter().filter(|it| run.traffic.kind_of(&it.trip) == kind).count() as f64;
        let share = count(VehicleKind::Lorry) / run.ended.len() as f64;
        assert!((0.25..0.35).contains(&share) && count(VehicleKind::Van) == 0.0, "{share}");
        assert!(run.ended.len() > 500 && run.ended.iter().all(|it| it.outcome == TripOutcome::Arrived));
    }
}

#[test]
fn random_trips_have_the_mix_that_was_asked_for_on_crowded_roads() {
    let mut traffic = written(&grid_roads(5, 1), &["traffic.vehicles=500", "traffic.mix={car=3,bus=1}"]);
    (0..12_000).for_each(|_| traffic.step());
    let buses = traffic.vehicles().filter(|view| view.kind == VehicleKind::Bus).count();
    let share = buses as f64 / f64::from(traffic.stats().vehicles);
    assert!((0.19..0.33).contains(&share), "{share}");
}

#[test]
fn a_bus_runs_along_a_road_that_it_cannot_turn_round_on() {
    for side in SIDES {
        let demand = CaseRun::of(&case("bus_on_a_straight_road", side, &[]), 7200.0).traffic.stats().demand;
        assert!(demand.arrived > 4 && demand.arrived + demand.driving == demand.asked, "{demand:?}");
    }
}

#[test]
fn a_trip_that_a_closure_ends_elsewhere_is_diverted_and_the_others_wait() {
    let (mut last_x, mut most_waiting) = (std::collections::BTreeMap::new(), 0);
    let run = CaseRun::watched(&case("closure", Side::Right, &[]), 3000.0, |traffic| {
        last_x.extend(traffic.vehicles().map(|view| (view.id, view.pose.centre.x)));
        most_waiting = most_waiting.max(traffic.stats().demand.waiting);
    });
    for ended in &run.ended {
        assert_eq!(ended.outcome == TripOutcome::Arrived, (last_x[&ended.trip.id] - 900.0).abs() < 10.0, "{ended:?}");
    }
    let demand = run.traffic.stats().demand;
    assert!(
        most_waiting > 60 && demand.diverted < 25 && demand.arrived + demand.diverted == demand.asked,
        "{demand:?}"
    );
}

#[test]
fn random_trips_that_find_no_room_wait_until_fewer_are_wanted() {
    let mut traffic = written(&grid_roads(2, 1), &["traffic.vehicles=2000"]);
    (0..200).for_each(|_| traffic.step());
    let full = traffic.stats().demand;
    assert!(full.waiting > 1500 && full.waiting + full.driving >= 1999, "{full:?}");
    traffic.command(TrafficCommand::SetVehicles(0));
    traffic.step();
    assert_eq!((traffic.stats().demand.waiting, traffic.stats().demand.retired), (0, full.waiting));
}

#[test]
fn every_flow_that_does_not_suit_the_roads_is_named_with_its_cause() {
    let text = "
        road = [{ points = [[0, 0], [500, 0]], oneway = true }]
        traffic.flow = [
            { from = [400, 0], to = [100, 0], per_hour = 10 },
            { from = [100, 0], to = [400, 0], per_hour = 10 },
            { from = [100, 900], to = [400, 0], per_hour = 10 },
        ]";
    let scene = scene_of(text, &[]);
    let network = Arc::new(BoundedBuilder::of(&scene).network(&scene.traffic).unwrap());
    assert_eq!(
        Traffic::new(network, &scene.traffic, 1).err().unwrap().to_string(),
        "traffic.flow 1: no route leads from its start to its end\ntraffic.flow 3: there is no road near 100,900"
    );
}

#[test]
fn a_long_route_is_driven_as_it_was_found_and_avoids_a_closure_at_its_far_end() {
    let mut traffic = written(&grid_roads(45, 1), &["traffic.vehicles=80"]);
    let network = Arc::clone(traffic.network());
    let routes = |traffic: &Traffic, id| Vec::from_iter(traffic.state.routes[id].all_edges(&network));
    let mut ids = Vec::from_iter(traffic.state.vehicles.on_road());
    ids.sort_by_key(|&id| std::cmp::Reverse(traffic.state.routes[id].edge_count()));
    let (planned, far) = (routes(&traffic, ids[0]), routes(&traffic, ids[1]));
    assert!(far.len() > traffic.state.routes[ids[1]].edges.len() + 3);
    assert_eq!(planned.last(), Some(&traffic.state.routes[ids[0]].destination.edge));

    let (closed, trip) = (far[far.len() - 3], traffic.state.vehicles.trip(ids[0]).id());
    traffic.command(TrafficCommand::Close(network.edges[closed].link));
    traffic.command(TrafficCommand::SetVehicles(0));
    (0..200).for_each(|_| traffic.step());
    assert!(!routes(&traffic, ids[1]).contains(&closed));
    while traffic.state.vehicles.is_making(ids[0], trip) {
        assert!(planned.ends_with(&routes(&traffic, ids[0])) && traffic.time_s() < 4000.0);
        (0..100).for_each(|_| traffic.step());
    }
    assert_eq!(traffic.stats().demand.diverted, 0);
}
