//! Runs the program on the small maps and rasters in `tests/fixtures/maps`. Each stands for a kind of input that is
//! easy to misread.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::program::{ScratchFolder, assert_fails_with};

type Row = BTreeMap<String, String>;

const EASTWARD: &str = "--lonlat --from 10.995310,48 --to 11.004690,48";
const WESTWARD: &str = "--lonlat --from 11.004690,48 --to 10.995310,48";

fn cases() -> ScratchFolder {
    let folder = ScratchFolder::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/maps")).unwrap() {
        let entry = entry.unwrap();
        folder.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    folder
}

/// Runs a command that ends in the option for a CSV file, and reads that file.
fn table(folder: &ScratchFolder, arguments: &str) -> Vec<Row> {
    folder.run(&format!("{arguments} table.csv"));
    csv::Reader::from_path(folder.path("table.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

fn directions(folder: &ScratchFolder, map: &str) -> Vec<Row> {
    table(folder, &format!("simulate {map} --vehicles 0 --duration 1 --roads"))
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

fn limit_km_h(row: &Row) -> f64 {
    (number(row, "speed_limit") * 3.6).round()
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    let mut values: Vec<&str> = rows.iter().map(|row| row[name].as_str()).collect();
    values.sort_unstable();
    values
}

#[track_caller]
fn assert_within(value: &Value, range: RangeInclusive<f64>, what: &str) {
    assert!(range.contains(&value.as_f64().unwrap()), "{what}: {value} is outside {range:?}");
}

#[test]
fn routes_go_round_what_is_closed_and_through_what_is_open() {
    let (folder, detour_m, direct_m) = (cases(), 1040.0..=1130.0, 680.0..=720.0);
    for (map, places, length_m) in [
        ("barrier_bollard", EASTWARD, &detour_m),
        ("barrier_bollard", WESTWARD, &detour_m),
        ("barrier_gate_private", EASTWARD, &detour_m),
        ("access_forward_no", EASTWARD, &detour_m),
        ("access_forward_no", WESTWARD, &direct_m),
        ("oneway_motor_vehicle", WESTWARD, &detour_m),
        ("bus_lane_only_backward", WESTWARD, &detour_m),
        ("lanes_backward_zero", WESTWARD, &detour_m),
        ("only_link_road", EASTWARD, &direct_m),
        ("motorway_link_two_way", WESTWARD, &direct_m),
        ("hgv_no", EASTWARD, &direct_m),
        ("restriction_hours", "--lonlat --from 10.996650,48 --to 11,48.003597", &(630.0..=670.0)),
    ] {
        assert_within(&folder.run_json(&format!("route {map}.osm {places}"))["length_m"], length_m.clone(), map);
    }
}

#[test]
fn a_route_starts_on_the_nearest_road_that_its_vehicle_may_use() {
    let folder = cases();
    let route = |kind: &str| folder.run_json(&format!("route hgv_no.toml --kind {kind} --from -60,0 --to -350,0"));
    assert_within(&route("car")["length_m"], 270.0..=310.0, "car");
    assert_within(&route("lorry")["length_m"], 100.0..=260.0, "lorry");
}

#[test]
fn no_lorry_drives_under_a_low_bridge_or_past_a_ban() {
    let folder = cases();
    for scene in ["low_bridge_maxheight", "hgv_no"] {
        let rows = table(&folder, &format!("simulate {scene}.toml --duration 600 --roads"));
        let (mid, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row["name"] == "Mid");
        assert!(mid.len() == 2 && mid.iter().all(|row| row["vehicles"] == "0"), "{scene}");
        assert!(others.iter().any(|row| number(row, "vehicles") > 30.0), "{scene}");
    }
}

#[test]
fn each_direction_has_its_own_limit_and_lanes() {
    let folder = cases();
    for (map, expected) in [
        ("maxspeed_directions", [100.0, 30.0]),
        ("maxspeed_backward_only", [50.0, 30.0]),
        ("maxspeed_de_rural", [100.0; 2]),
        ("maxspeed_ru_urban", [60.0; 2]),
        ("maxspeed_ru_motorway", [110.0; 2]),
        ("maxspeed_gb_motorway", [113.0; 2]),
        ("maxspeed_type_zone30", [30.0; 2]),
    ] {
        let rows = directions(&folder, &format!("{map}.osm"));
        assert_eq!(Vec::from_iter(rows.iter().filter(|row| row["name"] == "Mid").map(limit_km_h)), expected, "{map}");
    }
    for (map, lanes) in [("bus_lane_counted", "2"), ("contraflow_bus_lane", "1")] {
        let rows = directions(&folder, &format!("{map}.osm"));
        assert_eq!(
            Vec::from_iter(rows.iter().filter(|row| row["name"] == "Mid").map(|row| &row["lanes"])),
            [lanes],
            "{map}"
        );
    }
}

#[test]
fn a_short_zone_keeps_its_limit_and_the_newest_version_of_a_way_wins() {
    let folder = cases();
    let at_30_m = |map: &str| -> Value {
        let rows = directions(&folder, map);
        let slow = rows.iter().filter(|row| row["direction"] == "forward" && limit_km_h(row) == 30.0);
        slow.map(|row| number(row, "length_m")).sum::<f64>().into()
    };
    assert_within(&at_30_m("zone_70m.osm"), 65.0..=75.0, "one way");
    assert_within(&at_30_m("zone_300m_in_pieces.osm"), 290.0..=310.0, "five ways");
    let rows = directions(&folder, "two_versions.osm");
    assert!(rows.iter().any(|row| limit_km_h(row) == 30.0) && rows.iter().all(|row| limit_km_h(row) != 70.0));
}

#[test]
fn geojson_from_the_common_tools_gives_each_road_once() {
    let folder = cases();
    for (map, key, range) in [
        ("osmnx_to_file", "road_km", 1.59..=1.61),
        ("osmnx_to_file", "connected_share", 1.0..=1.0),
        ("osmnx_highway_list", "road_km", 0.99..=1.01),
        ("overture_segments", "road_km", 0.99..=1.01),
        ("overture_segments", "roads", 1.0..=1.0),
        ("geofabrik_roads", "roads", 2.0..=2.0),
        ("geofabrik_roads", "lane_km", 2.25..=2.35),
    ] {
        assert_within(&folder.run_json(&format!("inspect {map}.geojson"))[key], range, map);
    }
    for map in ["geofabrik_roads", "bridge_text_false"] {
        let rows = table(&folder, &format!("export {map}.geojson -o"));
        assert!(
            !rows.is_empty() && rows.iter().all(|row| row["bridge"].is_empty() && row["tunnel"].is_empty()),
            "{map}"
        );
    }
    assert_eq!(folder.run_json("inspect footprints_no_building_key.geojson")["buildings"], 1);
}

#[test]
fn exported_roads_reopen_with_their_names_classes_signals_and_signs() {
    let folder = cases();
    assert!(column(&table(&folder, "export names.osm -o"), "name").contains(&"中山路"));
    folder.run("export round_trip.osm -o again.geojson");
    assert_eq!(folder.run_json("inspect again.geojson")["signals"], 1);
    let rows = table(&folder, "export again.geojson -o");
    assert_eq!(column(&rows, "highway"), ["living_street", "motorway_link", "unclassified"]);

    // The sign is on the main road, which would otherwise have priority.
    let on_main_road = r#"lon="10.9996650"><tag k="highway" v="stop"/></node>"#;
    let signed = folder.read("round_trip.osm").replace("traffic_signals", "crossing");
    folder.write("signed.osm", signed.replace(r#"lon="10.9996650"/>"#, on_main_road));
    folder.run("export signed.osm -o again.geojson");
    let [before, after] = ["signed.osm", "again.geojson"].map(|map| table(&folder, &format!("export {map} -o")));
    assert!(column(&before, "end:highway").contains(&"stop"));
    assert!(["start:highway", "end:highway"].iter().all(|key| column(&before, key) == column(&after, key)));
}

#[test]
fn the_side_of_the_road_follows_the_tag_and_a_doubtful_border_is_reported() {
    let folder = cases();
    assert_eq!(folder.run_json("inspect side_tagged.osm")["drive_on"], "left");
    assert_eq!(folder.run_json("inspect side_moyale.osm")["drive_on"], "left");
    assert!(folder.run_json("inspect side_moyale.osm")["warnings"].to_string().contains("set `traffic.drive_on`"));
}

#[test]
fn single_tracks_bus_lanes_and_widths_are_counted_and_survive_an_export() {
    let folder = cases();
    assert_within(&folder.run_json("inspect single_track.osm")["lane_km"], 0.99..=1.01, "one shared lane");
    for map in ["single_track", "bus_lane_counted", "contraflow_bus_lane"] {
        folder.run(&format!("export {map}.osm -o again.geojson"));
        let [before, after] =
            [&format!("{map}.osm"), "again.geojson"].map(|it| table(&folder, &format!("export {it} -o")));
        for key in ["lanes", "width", "lanes:bus:forward", "lanes:bus:backward"] {
            assert_eq!(column(&before, key), column(&after, key), "{map}: {key}");
        }
    }
}

#[test]
fn a_pbf_in_lz4_opens() {
    assert_within(&cases().run_json("inspect pbf_lz4.osm.pbf")["road_km"], 0.5..=3.0, "road_km");
}

#[test]
fn inspect_says_why_lanes_are_not_connected_and_where() {
    let folder = ScratchFolder::new();
    let road = |points: Value, properties: Value| json!({"type": "Feature", "properties": properties, "geometry": {"type": "LineString", "coordinates": points}});
    let street = || json!({"highway": "residential"});
    let roads = [
        road(json!([[0, 0], [0.004, 0], [0.008, 0], [0.012, 0]]), street()),
        road(json!([[0, 0.005], [0.002, 0.005]]), street()),
        road(json!([[0.004, 0], [0.004, 0.001]]), json!({"highway": "residential", "access": "private"})),
        road(json!([[0.004, 0.001], [0.004, 0.002]]), street()),
        road(json!([[0.008, 0], [0.008, -0.003]]), json!({"highway": "primary", "oneway": "yes"})),
    ];
    folder.write("parts.geojson", json!({"type": "FeatureCollection", "features": roads}).to_string());
    let report = folder.run_json("inspect parts.geojson --set map.origin=0,0");
    let parts = report["unconnected"].as_array().unwrap();
    assert_eq!(Vec::from_iter(parts.iter().map(|part| &part["cause"])), ["map_edge", "closed", "island"]);
    assert_eq!(parts[2]["places"], json!([[111.0, 553.0]]));
    let outside_km: f64 = parts.iter().map(|part| part["lane_km"].as_f64().unwrap()).sum();
    let share = 1.0 - outside_km / report["lane_km"].as_f64().unwrap();
    assert_within(&report["connected_share"], share - 1e-9..=share + 1e-9, "connected_share");
}

#[test]
fn every_report_in_metres_gives_the_origin_in_degrees() {
    let folder = cases();
    for command in [
        "inspect",
        "simulate --duration 1",
        "route --from -350,0 --to 350,0",
        "export -o a.csv",
        "export --size 9 -o a.png",
    ] {
        let origin = &folder.run_json(&format!("{command} hgv_no.toml"))["origin_lonlat"];
        assert_within(&origin[0], 10.999_999..=11.000_001, command);
        assert_within(&origin[1], 47.999_999..=48.000_001, command);
    }
    assert!(folder.read("a.png.json").contains("origin_lonlat"));
}

#[test]
fn elevation_as_it_is_downloaded_gives_the_true_heights() {
    let (folder, slope) = (cases(), "-600,200,600,800 --size 25");
    for (map, files, area, [lowest_m, highest_m]) in [
        ("dem_road", "dem_mask_band.tif", slope, [450.0, 600.0]),
        ("dem_road", "dem_feet_compound.tif", slope, [450.0, 600.0]),
        ("dem_road", "dem_aster_bundle.zip", slope, [450.0, 600.0]),
        ("dem_road", "dem_zstd.tif", slope, [450.0, 600.0]),
        ("dem_road", "dem_sparse.tif", slope, [450.0, 600.0]),
        ("dem_road", "dem_alpha.tif", slope, [450.0, 600.0]),
        ("dem_road", "dem_utm.tif", slope, [450.0, 600.0]),
        ("dem_road", "dem_3dep_full_tile.tif", slope, [200.0, 200.0]),
        ("dem_road", "dem_sparse_plain.tif", "-900,-1400,900,-600 --size 91", [410.0, 560.0]),
        ("dem_japan_road", "dem_tokyo_datum.tif", slope, [450.0, 600.0]),
        ("dem_polder_road", "dem_polder.tif", "-400,200,600,800 --size 25", [-5.0, -5.0]),
        ("dem_jericho_road", "N31E034.hgt.zip,N31E035.hgt.zip", slope, [-280.0, -220.0]),
    ] {
        // The report rounds its range outward to whole metres.
        let report = folder.run_json(&format!("export {map}.osm --set map.elevation={files} --area {area} -o h.r16"));
        assert_within(&report["lowest_m"], lowest_m - 1.0..=lowest_m, files);
        assert_within(&report["highest_m"], highest_m..=highest_m + 1.0, files);
    }
    let warped =
        "export dem_road.osm --set map.elevation=dem_utm_warped.tif --area -1300,-1300,1300,1300 --size 261 -o h.r16";
    assert_within(&folder.run_json(warped)["lowest_m"], 290.0..=450.0, "a collar of zeros");
    assert_fails_with(
        &mut folder.command("inspect dem_polder_road.osm --set map.elevation=dem_utm.tif"),
        "not under the map",
    );
}

#[test]
fn buildings_stand_between_their_mapped_heights() {
    let folder = cases();
    let heights_m = |map: &str| {
        folder.run(&format!("export {map}.osm --area 0,0,256,256 -o b.glb"));
        let bytes = std::fs::read(folder.path("b.glb")).unwrap();
        let gltf: Value = serde_json::Deserializer::from_slice(&bytes[20..]).into_iter().next().unwrap().unwrap();
        let node = gltf["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "buildings")?;
        let mesh = &gltf["meshes"][node["mesh"].as_u64()? as usize];
        let accessor = &gltf["accessors"][mesh["primitives"][0]["attributes"]["POSITION"].as_u64()? as usize];
        Some(["min", "max"].map(|key| accessor[key][1].clone()))
    };
    assert_within(&heights_m("building_part_tower").unwrap()[1], 119.0..=124.0, "the top of a part");
    assert_within(&heights_m("building_min_height").unwrap()[0], 19.9..=20.5, "the underside");
    assert_eq!(heights_m("building_zero_levels"), None);
}
