//! An optional pass over real maps, in the folder that `SWITCHBACK_MAPS` names.

use std::sync::Arc;

use super::judge::Judge;
use crate::formats::{Scene, SceneOverride};
use crate::traffic::Traffic;
use crate::world::build::BoundedBuilder;

fn number(variable: &str, default: f32) -> f32 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

/// The variables `SWITCHBACK_MAP_SECONDS`, `SWITCHBACK_MAP_DENSITY` (vehicles a lane-km), `SWITCHBACK_MAP_NAME` and
/// `SWITCHBACK_MAP_SET` (as `--set`) vary the test.
#[test]
fn traffic_is_sound_on_real_maps() {
    let Some(folder) = std::env::var_os("SWITCHBACK_MAPS") else {
        return eprintln!("skipped: SWITCHBACK_MAPS does not name a folder of maps");
    };
    let wanted = std::env::var("SWITCHBACK_MAP_NAME").unwrap_or_default();
    let mut maps: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    maps.retain(|path| {
        path.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.contains(".osm") && name.contains(&wanted))
    });
    maps.sort();
    assert!(!maps.is_empty());
    let mut failures = Vec::new();
    for map in maps {
        let settings = std::env::var("SWITCHBACK_MAP_SET").unwrap_or_default();
        let settings: Vec<SceneOverride> = settings.split_whitespace().map(|text| text.parse().unwrap()).collect();
        let mut scene = Scene::load(Some(&map), &settings).unwrap();
        let network = Arc::new(BoundedBuilder::of(&scene).network(&scene.traffic).unwrap());
        let summary = crate::roads::NetworkSummary::of(&network);
        let connected_km = (summary.lane_km * summary.connected_share) as f32;
        scene.traffic.vehicles = (number("SWITCHBACK_MAP_DENSITY", 2.0) * connected_km).max(15.0) as u32;
        let mut traffic = Traffic::new(network, &scene.traffic, scene.seed()).unwrap();
        let mut judge = Judge::default();
        judge.watch(&mut traffic, number("SWITCHBACK_MAP_SECONDS", 120.0));
        println!("{}: {:.2} connected, {:?}", map.display(), summary.connected_share, traffic.stats());
        failures.extend(judge.verdict(&traffic).err().map(|fault| format!("{}: {fault}", map.display())));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
