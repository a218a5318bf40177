//! Measures how much longer a run takes when it writes the tables of trips and roads.

use std::path::Path;

use crate::{grid_scene, median, peers};

const RUNS: usize = 7;

fn compare(name: &str, scene: &Path, vehicles: &str, folder: &Path) {
    let [trips, roads] = ["trips.csv", "roads.csv"].map(|file| folder.join(file).display().to_string());
    let options = ["--vehicles", vehicles, "--duration", "300", "--workers", "1", "--trips", &trips, "--roads", &roads];
    let seconds = |options| peers::switchback("simulate", scene, options).run.wall_s;
    let ratio = median((0..RUNS).map(|_| seconds(&options[..]) / seconds(&options[..options.len() - 4])));
    println!("{name:8} with --trips and --roads takes {ratio:.2} times as long (under 1.2 wanted)");
}

pub fn run() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    compare("grid 30", &grid_scene(folder.path(), 30), "10000", folder.path());
    if let Some(map) = peers::map("newport.osm.pbf") {
        compare("Newport", &map, "3600", folder.path());
    }
}
