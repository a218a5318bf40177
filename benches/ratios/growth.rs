//! Measures how the program's time and memory grow when a town-sized input becomes ten times as large.

use std::path::{Path, PathBuf};

use crate::{grid_scene, peers};

/// The crossings on a side of the two grids, which have 1,024 and 10,201 crossings in all.
const GRID_SIZES: [u32; 2] = [32, 101];
/// The side of a block, which is about 110 m on the equator.
const BLOCK_DEG: f64 = 0.001;

/// The seconds and the peak megabytes of the fastest of three runs of a command.
fn time_and_memory(command: &str, file: &Path, options: &[&str]) -> [f64; 2] {
    let run = |_| {
        let run = peers::switchback(command, file, options).run;
        [run.wall_s, run.peak_mb]
    };
    (0..3).map(run).min_by(|a, b| a[0].total_cmp(&b[0])).expect("three runs")
}

/// The two end crossings of each street of a grid. A street is one side of one block, as mappers split them.
fn streets(size: u32) -> impl Iterator<Item = [[u32; 2]; 2]> {
    let pair =
        |across: u32, along: u32| [[[along - 1, across], [along, across]], [[across, along - 1], [across, along]]];
    (0..size).flat_map(move |across| (1..size).flat_map(move |along| pair(across, along)))
}

fn degrees(crossing: [u32; 2]) -> [f64; 2] {
    crossing.map(|index| f64::from(index) * BLOCK_DEG)
}

fn written_file(path: PathBuf, text: String) -> PathBuf {
    std::fs::write(&path, text).expect("a writable folder");
    path
}

fn grid_xml(folder: &Path, size: u32) -> PathBuf {
    let id = |[x, y]: [u32; 2]| y * size + x + 1;
    let nodes = (0..size * size).map(|index| {
        let [lon, lat] = degrees([index % size, index / size]);
        format!("<node id='{}' lon='{lon}' lat='{lat}'/>\n", index + 1)
    });
    let ways = streets(size).map(|ends| ends.map(id)).zip(1..).map(|([from, to], way): (_, u32)| {
        format!("<way id='{way}'><nd ref='{from}'/><nd ref='{to}'/><tag k='highway' v='residential'/></way>\n")
    });
    written_file(folder.join("grid.osm"), format!("<osm>\n{}</osm>", nodes.chain(ways).collect::<String>()))
}

fn grid_geojson(folder: &Path, size: u32) -> PathBuf {
    let feature = |ends: [[u32; 2]; 2]| {
        let line = serde_json::json!({ "type": "LineString", "coordinates": ends.map(degrees) });
        serde_json::json!({ "type": "Feature", "properties": { "highway": "residential" }, "geometry": line })
    };
    let features: Vec<_> = streets(size).map(feature).collect();
    let collection = serde_json::json!({ "type": "FeatureCollection", "features": features });
    written_file(folder.join("grid.geojson"), collection.to_string())
}

fn compare(work: &str, [[usual_s, usual_mb], [large_s, large_mb]]: [[f64; 2]; 2]) {
    let (time, memory) = (large_s / usual_s, large_mb / usual_mb);
    println!(
        "{work:28} {usual_s:5.2} s, {usual_mb:4.0} MB; ten times as much takes {time:4.1} and {memory:4.1} times those"
    );
}

pub fn run() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let folder = folder.path();
    compare(
        "a scene of 1,000 crossings",
        GRID_SIZES.map(|size| time_and_memory("inspect", &grid_scene(folder, size), &[])),
    );
    compare("the same as XML", GRID_SIZES.map(|size| time_and_memory("inspect", &grid_xml(folder, size), &[])));
    compare("the same as GeoJSON", GRID_SIZES.map(|size| time_and_memory("inspect", &grid_geojson(folder, size), &[])));
    let scene = grid_scene(folder, 10);
    let simulate = |seconds: &str| time_and_memory("simulate", &scene, &["--vehicles", "1000", "--duration", seconds]);
    compare("ten minutes of 1,000 vehicles", ["600", "6000"].map(simulate));
}
