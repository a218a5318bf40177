//! The benchmarks. Each topic states a speed as a ratio to a peer that is measured in the same run.
//!
//! Run them with `cargo bench --no-default-features --features bench [TOPIC]`. docs/performance.md has the results.

mod baseline;
mod chunks;
mod edits;
mod fleet;
mod growth;
mod junctions;
mod kernel;
mod maps;
mod pedestrians;
mod peers;
mod process;
mod routes;
mod scale;
mod scenarios;
mod sumo;
mod tables;
mod traffic;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The benchmarks use the same allocator as the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Each topic's name and function, in the order in which they run.
const TOPICS: &[(&str, fn())] = &[
    // `scale` reports memory, so it runs before the allocator has kept any from the other topics.
    ("scale", scale::run),
    ("junctions", junctions::run),
    ("routes", routes::run),
    ("kernel", kernel::run),
    ("chunks", chunks::run),
    ("maps", maps::run),
    ("growth", growth::run),
    ("edits", edits::run),
    ("traffic", traffic::run),
    ("baseline", baseline::run),
    ("scenarios", scenarios::run),
    ("fleet", fleet::run),
    ("million", fleet::run_million),
    ("tables", tables::run),
    ("pedestrians", pedestrians::run),
];
/// The topics that the name `headline` stands for.
const HEADLINE_TOPICS: [&str; 6] = ["scenarios", "baseline", "fleet", "million", "tables", "kernel"];

fn main() {
    // Cargo passes flags of its own, such as `--bench`.
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let is_wanted = |name: &str| name.contains(&filter) || filter == "headline" && HEADLINE_TOPICS.contains(&name);
    for (name, run) in TOPICS.iter().filter(|(name, _)| is_wanted(name)) {
        println!("== {name}");
        run();
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The time of the fastest run in half a second of runs, which is the run that other programs disturbed least.
fn best_seconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < Duration::from_millis(500) {
        let run = Instant::now();
        std::hint::black_box(work());
        best = best.min(run.elapsed());
    }
    best.as_secs_f64()
}

/// Writes a scene of `size` x `size` signalised crossings of four-lane roads, 200 m apart on a plain.
fn grid_scene(folder: &Path, size: u32) -> PathBuf {
    let far = 200 * (size - 1);
    let road = |points: [[u32; 2]; 2]| format!("[[road]]\npoints = {points:?}\nlanes = 2\nspeed = 50\n");
    let roads: String =
        (0..=far).step_by(200).flat_map(|at| [road([[0, at], [far, at]]), road([[at, 0], [at, far]])]).collect();
    let path = folder.join(format!("grid{size}.toml"));
    std::fs::write(&path, format!("terrain.height = 0\ntraffic.control = 'signals'\n{roads}"))
        .expect("a writable folder");
    path
}
