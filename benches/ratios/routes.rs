//! A* on its binary heap against the same search with an open set that is scanned.

use std::path::PathBuf;

use switchback::bench_access::routes::Journeys;

use crate::{best_seconds, grid_scene};

const JOURNEYS: usize = 100;

pub fn run() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut scenes = [30, 100].map(|size| (format!("grid {size}"), grid_scene(folder.path(), size))).to_vec();
    match std::env::var_os("SWITCHBACK_MAPS").map(|maps| PathBuf::from(maps).join("campo_grande.osm.gz")) {
        Some(map) if map.exists() => scenes.push(("Campo Grande".into(), map)),
        _ => println!("Campo Grande skipped: SWITCHBACK_MAPS does not name a folder with campo_grande.osm.gz"),
    }
    for (name, scene) in scenes {
        let journeys = Journeys::across(&scene, JOURNEYS).expect("a scene that builds");
        assert!((journeys.by_heap() / journeys.by_linear_scan() - 1.0).abs() < 1e-5);
        let times = [best_seconds(|| journeys.by_heap()), best_seconds(|| journeys.by_linear_scan())];
        let [heap_us, scan_us] = times.map(|seconds| seconds * 1e6 / JOURNEYS as f64);
        println!(
            "{name:13} linear scan {scan_us:7.0} µs a route, heap {heap_us:5.0}: {:.1} times as fast",
            scan_us / heap_us
        );
    }
}
