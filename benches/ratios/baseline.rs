//! Measures the traffic's tick against that of another build of the program, which `SWITCHBACK_BASELINE` names.

use std::ffi::OsStr;
use std::path::Path;

use crate::grid_scene;
use crate::peers::{self, JsonReport, THIS_BUILD};

/// The number of runs of each build on each scene. It is odd, so that one run is the median.
const RUNS: usize = 9;

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn compare(name: &str, scene: &Path, vehicles: u32, baseline: &OsStr) {
    let options = ["--vehicles", &vehicles.to_string(), "--duration", "120"];
    // The two builds alternate, so that a busy spell on the machine slows both runs of a pair.
    let run_pair =
        |_| [THIS_BUILD.as_ref(), baseline].map(|program| JsonReport::from_run(program, "simulate", scene, &options));
    let pairs: Vec<[JsonReport; 2]> = (0..RUNS).map(run_pair).collect();

    let print_cost = |what: &str, unit: &str, cost: fn(&JsonReport) -> f64| {
        let [own, other] = [0, 1].map(|build| median(pairs.iter().map(|pair| cost(&pair[build]))));
        let ratio = median(pairs.iter().map(|[own, other]| cost(own) / cost(other)));
        println!("{name:8} {what}: {own:.3} {unit} against {other:.3}, {ratio:.3} times the baseline's");
    };
    print_cost("median tick", "ms", |run| run.number("tick_ms/p50"));
    print_cost("99th percentile tick", "ms", |run| run.number("tick_ms/p99"));
    print_cost("vehicle update, filling the roads included", "µs", |run| 1e6 / run.number("updates_per_second"));
    let [own_hash, other_hash] = pairs[0].each_ref().map(|run| run.field("state_hash"));
    println!(
        "{name:8} the two builds end in {} state",
        if own_hash == other_hash { "the same" } else { "a different" }
    );
}

pub fn run() {
    let Some(baseline) = std::env::var_os("SWITCHBACK_BASELINE") else {
        return println!("skipped: SWITCHBACK_BASELINE names no other build of the program");
    };
    let folder = tempfile::tempdir().expect("a temporary folder");
    compare("grid 30", &grid_scene(folder.path(), 30), 10_000, &baseline);
    if let Some(map) = peers::map("newport.osm.pbf") {
        compare("Newport", &map, 3600, &baseline);
    }
}
