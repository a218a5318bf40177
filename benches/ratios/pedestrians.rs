//! Measures what a pedestrian costs in the tick, against a vehicle on the same roads.

use std::ffi::OsStr;

use crate::{median, peers};

const RUNS: usize = 5;

fn compare(name: &str, scene: &OsStr, vehicles: u32, pedestrians: u32) {
    let tick_ns = |pedestrians: u32| {
        let (vehicles, people) = (vehicles.to_string(), format!("traffic.pedestrians={pedestrians}"));
        let options = ["--vehicles", &vehicles, "--set", &people, "--duration", "300", "--workers", "1"];
        peers::switchback("simulate", scene, &options).number("tick_ms/p50") * 1e6
    };
    // What the people add includes the work that they give the drivers.
    let costs = |[alone, mixed]: [f64; 2]| [alone / f64::from(vehicles), (mixed - alone) / f64::from(pedestrians)];
    let runs: Vec<[f64; 2]> = (0..RUNS).map(|_| costs([0, pedestrians].map(tick_ns))).collect();
    let [vehicle_ns, person_ns] = [0, 1].map(|index| median(runs.iter().map(|run| run[index])));
    let ratio = median(runs.iter().map(|[vehicle_ns, person_ns]| person_ns / vehicle_ns));
    println!(
        "{name:8} {pedestrians} people at {person_ns:.1} ns among {vehicles} vehicles at {vehicle_ns:.1} ns: {ratio:.2} times (under 1 wanted)"
    );
}

pub fn run() {
    [1000, 5000].into_iter().for_each(|pedestrians| compare("town", "town".as_ref(), 300, pedestrians));
    if let Some(map) = peers::map("newport.osm.pbf") {
        compare("Newport", map.as_os_str(), 3600, 10_000);
    }
}
