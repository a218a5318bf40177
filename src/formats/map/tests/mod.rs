//! Tests of the whole map importer, and helpers that write small OpenStreetMap documents.

mod access;
mod features;
mod files;
mod fuzzed_tags;
mod geojson;
mod restrictions;
mod roads;

use std::io::Write;

use super::*;
use crate::roads::{MapNode, RoadShape};

/// An XML map of the given elements and a grid of nodes 111 m apart. Nodes 1 to 9 run east along the equator, 11 to 19
/// are the next row north, and so on to 99.
fn osm_document(elements: &str) -> String {
    let node = |id: i64| format!("<node id='{id}' lat='0.00{}' lon='0.00{}'/>", id / 10, id % 10);
    let rows: Vec<String> = (0..10).map(|row| (1..10).map(|column| node(10 * row + column)).collect()).collect();
    format!("<?xml version='1.0'?>\n<osm>\n{elements}\n{}\n</osm>\n", rows.join("\n"))
}

/// XML `<tag>` elements, from text of the form `key=value,key=value`.
fn tag_elements(tags: &str) -> String {
    tags.split(',').filter_map(|tag| tag.split_once('=')).map(|(k, v)| format!("<tag k='{k}' v='{v}'/>")).collect()
}

fn way(id: i64, nodes: &[i64], tags: &str) -> String {
    let nodes: String = nodes.iter().map(|id| format!("<nd ref='{id}'/>")).collect();
    format!("<way id='{id}'>{nodes}{}</way>", tag_elements(tags))
}

/// An XML relation. Its members are separated by spaces, and written as `role:w7` for a way or `role:n7` for a node.
fn relation(members: &str, tags: &str) -> String {
    let member = |(role, member): (&str, &str)| {
        let kind = if member.starts_with('n') { "node" } else { "way" };
        format!("<member type='{kind}' ref='{}' role='{role}'/>", &member[1..])
    };
    let members: String = members.split(' ').filter_map(|member| member.split_once(':')).map(member).collect();
    format!("<relation id='1'>{members}{}</relation>", tag_elements(tags))
}

fn temp_file_with(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn read_with(bytes: impl AsRef<[u8]>, options: MapOptions) -> Result<ImportedMap, String> {
    read(temp_file_with(bytes).path(), options).map_err(|error| error.to_string())
}

fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<ImportedMap, String> {
    read_with(bytes, MapOptions::default())
}

fn map(elements: &[String]) -> ImportedMap {
    read_bytes(osm_document(&elements.concat())).unwrap()
}

fn road(tags: &str) -> Road {
    map(&[way(-7, &[1, 2], tags)]).roads.remove(0)
}

fn tagged_node(id: i64, lon_deg: f64, tags: &str) -> String {
    format!("<node id='{id}' lat='0' lon='{lon_deg}'>{}</node>", tag_elements(tags))
}

fn nodes(road: &Road) -> &[MapNode] {
    let RoadShape::Mapped { nodes } = &road.shape else { panic!("{road:?}") };
    nodes
}

fn node_ids(road: &Road) -> Vec<i64> {
    nodes(road).iter().map(|node| node.id).collect()
}

/// The same roads with every node id set to 0, for comparing formats that have no ids.
fn without_node_ids(mut roads: Vec<Road>) -> Vec<Road> {
    for road in &mut roads {
        road.shape = RoadShape::Mapped { nodes: nodes(road).iter().map(|&node| MapNode { id: 0, ..node }).collect() };
    }
    roads
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let error = read_bytes(bytes).err().unwrap_or_default();
    assert!(error.contains(cause), "expected {cause:?}, got {error:?}");
}

/// The expected figures are in `facts.tsv`, in the folder of real maps that `SWITCHBACK_MAPS` names.
#[test]
fn real_maps_have_the_roads_and_buildings_that_libosmium_finds() {
    let Some(folder) = std::env::var_os("SWITCHBACK_MAPS").map(std::path::PathBuf::from) else {
        return eprintln!("skipped: SWITCHBACK_MAPS names no folder of real maps");
    };
    let mut facts = csv::ReaderBuilder::new().delimiter(b'\t').from_path(folder.join("facts.tsv")).unwrap();
    for row in facts.deserialize::<std::collections::BTreeMap<String, String>>().map(Result::unwrap) {
        let length_m = |road: &Road| match &road.shape {
            RoadShape::Mapped { nodes } => nodes.array_windows().map(|[a, b]| a.position.distance(b.position)).sum(),
            _ => f64::NAN,
        };
        let map = read(&folder.join(&row["file"]), MapOptions::default()).unwrap();
        let ratio = map.roads.iter().map(length_m).sum::<f64>() / 1e3 / row["drivable_km"].parse::<f64>().unwrap();
        eprintln!("{}: {ratio:.4} of libosmium's length; {:?}", row["file"], map.warnings);
        assert!((ratio - 1.0).abs() < 0.02);
        let buildings: usize = row["buildings"].parse().unwrap();
        assert!(map.features.building_count().abs_diff(buildings) <= (buildings / 10).max(5));
        assert_eq!(format!("{:?}", map.drive_on).to_lowercase(), row["drive_on"]);
    }
}
