//! An optional pass over real maps, in the folder that `SWITCHBACK_MAPS` names.

use super::judge::Judge;
use super::load;
use crate::traffic::Command;

fn number(variable: &str, default: f32) -> f32 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

/// `SWITCHBACK_MAP_SECONDS`, `SWITCHBACK_MAP_DENSITY` (vehicles a lane-km) and `SWITCHBACK_MAP_NAME` vary it.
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
        let mut traffic = load(&map, &["traffic.vehicles=0"]);
        let network = traffic.network.clone();
        let summary = network.summary();
        let vehicles =
            (number("SWITCHBACK_MAP_DENSITY", 2.0) * (summary.lane_km * summary.connected_share) as f32).max(15.0);
        traffic.command(Command::SetVehicles(vehicles as u32));
        traffic.step();
        let mut judge = Judge::default();
        judge.watch(&mut traffic, number("SWITCHBACK_MAP_SECONDS", 120.0));
        println!("{}: {:.2} connected, {:?}", map.display(), summary.connected_share, traffic.stats());
        failures.extend(judge.verdict(&traffic).err().map(|fault| format!("{}: {fault}", map.display())));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
