//! What the speed of a tick rests on, where that can be counted or compared.

use glam::DVec2;

use super::judge::Judge;
use super::{grid_roads, scene, written};
use crate::traffic::prefetch::FEWEST_VEHICLES;
use crate::traffic::vehicle::Task;

#[test]
fn a_steady_tick_allocates_nothing() {
    let mut traffic = written(&grid_roads(5, 2), &["traffic.control=signals", "traffic.vehicles=250"]);
    (0..6000).for_each(|_| traffic.step());
    let trips = traffic.stats().trips_started;
    let counted = allocation_counter::measure(|| (0..2400).for_each(|_| traffic.step()));
    assert!(traffic.stats().trips_started > trips + 50);
    assert_eq!(counted.count_total, 0);
}

#[test]
fn every_instruction_set_drives_the_same() {
    let hashes = [fearless_simd::Level::new(), fearless_simd::Level::baseline()].map(|level| {
        let mut traffic = scene("assets/scenes/town.toml", &[]);
        traffic.fleet.level = level;
        (0..2000).for_each(|_| traffic.step());
        traffic.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn between_reviews_nobody_accelerates_harder_than_a_fresh_look_would_allow() {
    let mut traffic = scene("assets/scenes/town.toml", &[]);
    let (network, mut compared, mut bolder) = (traffic.network.clone(), 0, 0);
    for _ in 0..3000 {
        let driving = traffic.live().filter(|&id| traffic.vehicles[id].task == Task::Driving);
        let allowed: Vec<_> =
            driving.map(|id| (id, traffic.vehicles[id].newest, traffic.outlook(&network, id).verdict().0)).collect();
        traffic.step();
        // One that was admitted during the tick has had its line lifted.
        for (id, _, most_m_s2) in allowed.into_iter().filter(|&(id, newest, _)| traffic.vehicles[id].newest == newest) {
            let vehicle = traffic.current_state(id);
            compared += 1;
            bolder += u32::from(vehicle.speed_m_s > 0.0 && vehicle.acceleration_m_s2 > most_m_s2 + 0.5);
        }
    }
    assert!(compared > 500_000 && bolder * 1000 < compared, "{bolder} of {compared}");
}

#[test]
fn distant_vehicles_are_seen_where_they_are() {
    let mut traffic = scene("assets/scenes/town.toml", &[]);
    (0..200).for_each(|_| traffic.step());
    let reach = 80.0;
    let within =
        traffic.vehicles().filter(|it| it.rear_axle.truncate().length() < reach * f64::from(it.kind.body().length_m));
    let (expected, seen): (Vec<_>, Vec<_>) =
        (within.collect(), traffic.vehicles_near(DVec2::ZERO, [20.0, reach]).collect());
    assert!(expected.len() == seen.len() && (30..290).contains(&seen.len()), "{} {}", expected.len(), seen.len());
    for (exact, seen) in expected.iter().zip(seen) {
        assert!(exact.id == seen.id && exact.previous.centre.distance(seen.previous.centre) < 0.3);
    }
}

#[test]
fn driving_along_an_axis_leaves_no_subnormal_numbers() {
    let mut traffic = written(&grid_roads(5, 2), &["traffic.vehicles=100"]);
    for _ in 0..3000 {
        traffic.step();
        for vehicle in traffic.live().map(|id| traffic.current_state(id)) {
            // Squared, as the kernel has them.
            let squares = [vehicle.heading.x, vehicle.heading.y, vehicle.curvature].map(|value| value * value);
            assert!(!squares.iter().any(|square| square.is_subnormal()), "{vehicle:?}");
        }
    }
}

#[test]
fn a_fleet_large_enough_to_be_prefetched_is_sound() {
    let mut traffic = written(&grid_roads(20, 2), &["traffic.control=signals", "traffic.vehicles=5500"]);
    let mut judge = Judge::default();
    judge.watch(&mut traffic, 40.0);
    assert!(traffic.stats().vehicles > FEWEST_VEHICLES && traffic.stats().trips_finished > 0);
    judge.verdict(&traffic).unwrap();
}
