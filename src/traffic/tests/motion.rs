//! The kernel, and the shortcuts that make a tick fast, checked where they can be counted or compared.

use glam::DVec2;

use super::judge::Judge;
use super::{grid_roads, scene, written};
use crate::traffic::decide::following::scan_constraints;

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
        traffic.state.motion.set_simd_level(level);
        (0..2000).for_each(|_| traffic.step());
        traffic.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn between_decisions_nobody_accelerates_harder_than_a_fresh_plan_would_allow() {
    let mut traffic = scene("assets/scenes/town.toml", &[]);
    let (network, mut compared, mut bolder) = (traffic.network.clone(), 0, 0);
    for _ in 0..3000 {
        let driving = traffic.state.vehicles.slots().filter(|&id| traffic.state.vehicles.is_driving(id));
        let allowed: Vec<_> = driving
            .map(|id| {
                (
                    id,
                    traffic.state.occupancy.chain(id).foremost,
                    scan_constraints(&network, &traffic.state, id).binding_constraint().0,
                )
            })
            .collect();
        traffic.step();
        // A vehicle that was admitted during the tick no longer has to stop at its line.
        for (id, _, most_m_s2) in
            allowed.into_iter().filter(|&(id, foremost, _)| traffic.state.occupancy.chain(id).foremost == foremost)
        {
            let vehicle = traffic.state.motion.kinematics(id);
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
        for vehicle in traffic.state.vehicles.on_road().map(|id| traffic.state.motion.kinematics(id)) {
            // The kernel squares these values.
            let squares = [vehicle.heading.x, vehicle.heading.y, vehicle.curvature_per_m].map(|value| value * value);
            assert!(!squares.iter().any(|square| square.is_subnormal()), "{vehicle:?}");
        }
    }
}

#[test]
fn five_thousand_vehicles_on_a_grid_are_sound() {
    let mut traffic = written(&grid_roads(20, 2), &["traffic.control=signals", "traffic.vehicles=5500"]);
    let mut judge = Judge::default();
    judge.watch(&mut traffic, 40.0);
    assert!(traffic.stats().vehicles > 5000 && traffic.stats().trips_finished > 0);
    judge.verdict(&traffic).unwrap();
}
