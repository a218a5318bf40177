//! Measures the whole `inspect` process on real maps against SUMO's netconvert.

use crate::sumo::{self, NetworkSource, SumoNetwork};
use crate::{best_seconds, peers};

const TOWNS: [&str; 5] =
    ["krems.osm.gz", "monaco.osm.pbf", "andorra.osm.pbf", "newport.osm.pbf", "campo_grande.osm.gz"];

pub fn run() {
    for (file, map) in TOWNS.into_iter().filter_map(|file| Some((file, peers::map(file)?))) {
        let inspect = || peers::switchback("inspect", &map, &[]);
        let (report, own_s) = (inspect(), best_seconds(inspect));
        let [road_km, junctions] = ["road_km", "junctions"].map(|key| report.number(key));
        println!("{file:20} {own_s:5.2} s for {road_km:.0} km and {junctions} junctions");
        let source = NetworkSource::Map { file: &map, keeps_left: report.field("drive_on") == "left" };
        if let Some(peer_s) = sumo::or_skipped(SumoNetwork::build(source)).map(|network| network.build_wall_s) {
            println!("{:20} {peer_s:5.2} s: {:.1} times as long (at least 3 wanted)", "netconvert", peer_s / own_s);
        }
    }
}
