//! Measures the traffic's tick against that of another build of the program: the one that `SWITCHBACK_BASELINE`
//! names, or else the first release, which is built from the repository's history.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::fleet::print_ratio;
use crate::peers::{self, JsonReport, THIS_BUILD};
use crate::process::ProcessRun;
use crate::{grid_scene, median};

/// The number of runs of each build on each scene. It is odd, so that one run is the median.
const RUNS: usize = 9;

/// Builds the first release without its window, beside this build's own files. Later runs reuse it.
fn build_first_release() -> anyhow::Result<PathBuf> {
    const COMMIT: &str = "02d28fb";
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(COMMIT);
    let program = folder.join("target/release/switchback").with_extension(std::env::consts::EXE_EXTENSION);
    if !folder.exists() {
        ProcessRun::of(Command::new("git").args(["clone", "--no-checkout", env!("CARGO_MANIFEST_DIR")]).arg(&folder))?;
    }
    ProcessRun::of(Command::new("git").args(["checkout", COMMIT]).current_dir(&folder))?;
    let options = ["build", "--release", "--no-default-features", "--target-dir", "target"];
    ProcessRun::of(Command::new(env!("CARGO")).args(options).current_dir(&folder))?;
    Ok(program)
}

fn has_pedestrians(program: &OsStr) -> bool {
    ProcessRun::of(Command::new(program).args(["simulate", "--help"])).is_ok_and(|run| run.output.contains("--people"))
}

fn compare(name: &str, scene: &Path, vehicles: u32, baseline: &OsStr) {
    let options = ["--vehicles", &vehicles.to_string(), "--duration", "120", "--workers", "1"];
    // The two builds alternate, so that a busy spell on the machine slows both runs of a pair.
    let run_pair = |_| {
        [THIS_BUILD.as_ref(), baseline].map(|program| {
            let people = if has_pedestrians(program) { &peers::NOBODY_ON_FOOT[..] } else { &[] };
            JsonReport::from_run(program, "simulate", scene, &[&options[..], people].concat())
        })
    };
    let pairs: Vec<[JsonReport; 2]> = (0..RUNS).map(run_pair).collect();

    let print_cost = |what: &str, unit: &str, cost: fn(&JsonReport) -> f64| {
        let [own, other] = [0, 1].map(|build| median(pairs.iter().map(|pair| cost(&pair[build]))));
        let ratio = median(pairs.iter().map(|[own, other]| cost(own) / cost(other)));
        println!("{name:8} {what}: {own:.3} {unit} against {other:.3}, {ratio:.3} times the baseline's");
    };
    print_cost("median tick", "ms", |run| run.number("tick_ms/p50"));
    print_cost("99th percentile tick", "ms", |run| run.number("tick_ms/p99"));
    print_cost("vehicle update, filling the roads included", "µs", |run| 1e6 / run.number("updates_per_second"));
    print_cost("whole process", "s", |run| run.run.wall_s);
    let [own_hash, other_hash] = pairs[0].each_ref().map(|run| run.field("state_hash"));
    println!(
        "{name:8} the two builds end in {} state",
        if own_hash == other_hash { "the same" } else { "a different" }
    );
}

/// A quick start must not be paid for later, so this times the first minute of `rush_hour` without its start.
fn compare_first_minute(baseline: &OsStr) {
    let first_minute_s = |program: &OsStr| {
        let [start_s, whole_s] = ["0.05", "60"].map(|duration_s| {
            JsonReport::from_run(program, "simulate", "rush_hour", &["--duration", duration_s, "--workers", "1"])
                .run
                .cpu_s
        });
        whole_s - start_s
    };
    print_ratio("rush_hour's first minute, against the baseline's", "s", "at most 1", || {
        [THIS_BUILD.as_ref(), baseline].map(first_minute_s)
    });
}

pub fn run() {
    let baseline =
        match std::env::var_os("SWITCHBACK_BASELINE").map_or_else(|| build_first_release().map(Into::into), Ok) {
            Ok(program) => program,
            Err(cause) => return println!("skipped: {cause:#}"),
        };
    let folder = tempfile::tempdir().expect("a temporary folder");
    compare("grid 30", &grid_scene(folder.path(), 30), 10_000, &baseline);
    if let Some(map) = peers::map("newport.osm.pbf") {
        compare("Newport", &map, 3600, &baseline);
    }
    compare_first_minute(&baseline);
}
