//! Measures what a large fleet costs: on two threads, at the start, in the window's frames, and at a million vehicles.

use std::ffi::OsStr;

use crate::peers::{JsonReport, switchback};
use crate::{grid_scene, median};

const RUSH_HOUR: &str = "rush_hour";
/// Each ratio is the median of this many rounds, in which its two sides take turns.
const ROUNDS: usize = 3;

fn simulate(scene: impl AsRef<OsStr>, vehicles: &str, duration_s: &str, workers: &str) -> JsonReport {
    switchback("simulate", scene, &["--vehicles", vehicles, "--duration", duration_s, "--workers", workers])
}

pub fn print_ratio(what: &str, unit: &str, aim: &str, mut measure: impl FnMut() -> [f64; 2]) {
    let pairs: Vec<[f64; 2]> = (0..ROUNDS).map(|_| measure()).collect();
    let [own, other] = [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side])));
    let ratio = median(pairs.iter().map(|[own, other]| own / other));
    println!("{what}: {own:.2} {unit} against {other:.2}, {ratio:.2} times ({aim} wanted)");
}

pub fn run() {
    let tick_ms = |workers| simulate(RUSH_HOUR, "100000", "60", workers).number("tick_ms/p50");
    print_ratio("a tick on one thread, against two", "ms", "at least 1.6", || ["1", "2"].map(tick_ms));
    print_ratio("CPU time to the first tick, against inspect", "s", "under 2", || {
        let start = simulate(RUSH_HOUR, "100000", "0.05", "1");
        [start.run.cpu_s, switchback("inspect", RUSH_HOUR, &["--workers", "1"]).run.cpu_s]
    });
    if cfg!(not(feature = "viewer")) {
        return println!("frames skipped: this build has no window");
    }
    print_ratio("the main thread's p99, against a tick", "ms", "under 1", || {
        let flight = switchback("profile", RUSH_HOUR, &["--no-draw"]);
        assert_eq!(flight.number("dropped_s"), 0.0, "simulated time was dropped");
        [flight.number("thread_ms/p99"), tick_ms("1")]
    });
}

pub fn run_million() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (small, large) = (grid_scene(folder.path(), 100), grid_scene(folder.path(), 316));
    // The small grid runs before and after, since the machine's load may change during the long run.
    let [before, million, after] = [(&small, "100000"), (&large, "1000000"), (&small, "100000")]
        .map(|(scene, vehicles)| simulate(scene, vehicles, "300", "2"));
    assert!(million.number("mean_vehicles") > 950_000.0, "too few vehicles for the run to count");
    let cost_ns = |run: &JsonReport| 1e9 / run.number("updates_per_second");
    let (own_ns, other_ns) = (cost_ns(&million), (cost_ns(&before) + cost_ns(&after)) / 2.0);
    println!(
        "five minutes on two threads: {:.0} s in all, a median tick of {:.1} ms, {:.0} MB (under 2,500 wanted)",
        million.run.wall_s,
        million.number("tick_ms/p50"),
        million.run.peak_mb
    );
    println!(
        "a vehicle update, filling the roads included: {own_ns:.1} ns against {other_ns:.1} among 100,000, {:.2} times \
         (under 1.5 wanted)",
        own_ns / other_ns
    );
}
