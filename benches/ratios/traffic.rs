//! Measures the traffic's speed against SUMO's, both at equal steps and at SUMO's default step.

use std::path::Path;

use crate::sumo::{self, NetworkSource, SumoModel, SumoNetwork, SumoRun};
use crate::{grid_scene, peers};

/// The simulated time of every run.
const DURATION_S: f64 = 120.0;
/// The number of Switchback's runs before SUMO's runs, and again after them.
const RUNS_BEFORE_AND_AFTER: usize = 5;

fn compare(name: &str, scene: &Path, source: NetworkSource, vehicles: u32) {
    let options = ["--vehicles", &vehicles.to_string(), "--duration", &DURATION_S.to_string(), "--workers", "1"];
    let simulate = |_| peers::switchback("simulate", scene, &[&options[..], &peers::NOBODY_ON_FOOT].concat());
    // SUMO's runs take minutes, in which the load on the machine may change, so Switchback is timed on both sides.
    let mut runs: Vec<_> = (0..RUNS_BEFORE_AND_AFTER).map(simulate).collect();
    let sumo_runs = sumo::or_skipped(SumoNetwork::build(source).and_then(|network| {
        let run = |model| Ok((model, sumo::simulate(&network, vehicles, DURATION_S, model)?));
        [SumoModel::LIKE_SWITCHBACK, SumoModel::SUMO_DEFAULTS].into_iter().map(run).collect::<anyhow::Result<Vec<_>>>()
    }));
    runs.extend((0..RUNS_BEFORE_AND_AFTER).map(simulate));

    let updates_per_s = runs.len() as f64 / runs.iter().map(|run| 1.0 / run.number("updates_per_second")).sum::<f64>();
    let own_step_s = SumoModel::LIKE_SWITCHBACK.step_s;
    let own_rate = updates_per_s * own_step_s;
    let [own_vehicles, own_speed_m_s] = ["mean_vehicles", "mean_speed"].map(|key| runs[0].number(key));
    println!(
        "{name:8} Switchback, step {own_step_s} s: {own_rate:.0} vehicle-seconds a second ({updates_per_s:.0} updates), \
         {own_vehicles:.0} vehicles at {own_speed_m_s:.1} m/s, routing included"
    );
    assert!(own_vehicles >= 0.95 * f64::from(vehicles), "too few vehicles for the run to count");

    for (SumoModel { step_s, car_following }, run) in sumo_runs.into_iter().flatten() {
        let SumoRun { vehicle_seconds_per_s: rate, mean_vehicles, mean_speed_m_s } = run;
        println!(
            "{name:8} SUMO, step {step_s} s, {car_following}: {rate:.0} vehicle-seconds a second ({:.0} updates), \
             {mean_vehicles:.0} vehicles at {mean_speed_m_s:.1} m/s, routed beforehand",
            rate / step_s
        );
        let is_equal_step = step_s == own_step_s;
        assert!(
            !is_equal_step || own_speed_m_s >= 0.7 * mean_speed_m_s,
            "the traffic is too slow for the run to count"
        );
        let aim = if is_equal_step { " (at least 100 wanted)" } else { "" };
        println!("{name:8} {:.1} times SUMO, at steps of {own_step_s} s and {step_s} s{aim}", own_rate / rate);
    }
}

pub fn run() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    compare("grid 30", &grid_scene(folder.path(), 30), NetworkSource::Grid { size: 30 }, 10_000);
    if let Some(map) = peers::map("newport.osm.pbf") {
        compare("Newport", &map, NetworkSource::Map { file: &map, keeps_left: true }, 3600);
    }
}
