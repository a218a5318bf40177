//! Drivers get into lane in time.

use super::scene;
use crate::traffic::TrafficStats;
use crate::world::Simulation;
use crate::world::tests::endless;

fn assert_few_missed(stats: TrafficStats) {
    println!("{} turns missed in {} trips; {stats:?}", stats.turns_missed, stats.demand.arrived);
    assert!(stats.demand.arrived > 500 && stats.turns_missed * 50 < stats.demand.arrived);
}

#[test]
fn the_town_has_under_two_missed_turns_in_a_hundred_trips() {
    let mut traffic = scene("assets/scenes/town.toml", &[]);
    (0..24_000).for_each(|_| traffic.step());
    assert_few_missed(traffic.stats());
}

#[test]
fn the_default_world_has_under_two_missed_turns_in_a_hundred_trips() {
    let mut simulation = Simulation::headless(endless(&[])).unwrap();
    (0..24_000).for_each(|_| simulation.step());
    assert_few_missed(simulation.traffic().stats());
}
