use std::io::Write;

use super::*;
use crate::roads::{NodeSign, RoadClass, Shape};

/// Nodes 1 to 5 run east along the equator, 111.3 m apart.
fn document(ways: &str) -> String {
    let node = |id| format!("<node id='{id}' lat='0' lon='0.00{id}'/>\n");
    format!("<?xml version='1.0'?>\n<osm>\n{ways}\n{}</osm>\n", (1..=5).map(node).collect::<String>())
}

fn way(nodes: &[i64], tags: &str) -> String {
    let nodes: String = nodes.iter().map(|id| format!("<nd ref='{id}'/>")).collect();
    let tags = tags.split(',').filter_map(|tag| tag.split_once('='));
    format!("<way id='-7'>{nodes}{}</way>", tags.map(|(k, v)| format!("<tag k='{k}' v='{v}'/>")).collect::<String>())
}

fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<Map, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    read(file.path(), None).map_err(|error| error.to_string())
}

fn road(tags: &str) -> Road {
    read_bytes(document(&way(&[1, 2], tags))).unwrap().roads.remove(0)
}

fn node_ids(road: &Road) -> Vec<i64> {
    let Shape::Mapped { nodes } = &road.shape else { panic!("{road:?}") };
    nodes.iter().map(|node| node.id).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn speed_limits_are_read_in_every_spelling() {
    let cases = [
        ("50", 50.0),
        ("30 mph", 48.28),
        ("none", 130.0),
        ("walk", 7.0),
        ("CH:urban", 50.0),
        ("DE:zone:30", 30.0),
        ("70;30", 70.0),
        ("signals", 60.0),
        ("NaN", 60.0),
        ("0", 60.0),
    ];
    for (text, km_h) in cases {
        let read_km_h = road(&format!("highway=primary,maxspeed={text}")).speed_limit_m_s * 3.6;
        assert!((read_km_h - km_h).abs() < 0.01, "{text} gave {read_km_h}");
    }
}

#[test]
fn lanes_count_both_directions_and_one_way_is_implied() {
    let cases = [
        ("highway=primary,lanes=4", (2, 2)),
        ("highway=primary,lanes=1", (1, 1)),
        ("highway=primary,lanes=3,lanes:backward=1", (2, 1)),
        ("highway=primary,lanes=3,oneway=true", (3, 0)),
        ("highway=primary,junction=roundabout", (1, 0)),
        ("highway=motorway", (2, 0)),
        ("highway=motorway_link,oneway=no", (1, 1)),
    ];
    for (tags, lanes) in cases {
        let road = road(tags);
        assert_eq!((road.lanes_forward, road.lanes_backward), lanes, "{tags}");
    }
    assert_eq!(node_ids(&road("highway=primary,oneway=-1")), [2, 1]);
}

#[test]
fn class_level_and_name_come_from_the_tags() {
    let ramp = road("highway=trunk_link,bridge=yes,name=Fish &amp; Chips");
    assert_eq!((ramp.class, ramp.slip, ramp.level), (RoadClass::Trunk, true, 1));
    assert_eq!(ramp.name.as_deref(), Some("Fish & Chips"));
    assert_eq!(road("highway=primary,tunnel=yes,layer=-2").level, -2);
}

#[test]
fn a_way_is_cut_at_missing_nodes_and_rid_of_repeats() {
    let map = read_bytes(document(&way(&[1, 2, 2, 99, 3, 4, 5, 3, 98, 1], "highway=primary,lanes=many"))).unwrap();
    assert_eq!(map.roads.iter().map(node_ids).collect::<Vec<_>>(), [vec![1, 2], vec![3, 4, 5, 3]]);
    assert!(matches!(&map.warnings[..], [cut, odd] if cut.contains("missing") && odd.contains("lanes=many")));
}

#[test]
fn nodes_keep_their_signs_and_lie_about_the_median() {
    let signal = "<node id='-6' lat='0' lon='0.1'><tag k='highway' v='traffic_signals'/></node>";
    let map = read_bytes(document(&(way(&[1, 2, -6], "highway=primary") + signal))).unwrap();
    let Shape::Mapped { nodes } = &map.roads[0].shape else { panic!() };
    assert!((nodes[0].position.x + 111.319).abs() < 0.01 && nodes[1].position.length() < 1e-6);
    assert_eq!([nodes[1].sign, nodes[2].sign], [None, Some(NodeSign::Signals)]);
}

#[test]
fn every_container_gives_the_same_roads() {
    let text = document(&way(&[1, 2, 3], "highway=primary,name=Süd,oneway=yes"));
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(text.as_bytes()).unwrap();
    let marked = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [gzip(&text), bzip2.finish().unwrap(), marked.into_bytes(), utf16, STREET_PBF.to_vec()] {
        assert_eq!(read_bytes(bytes).unwrap().roads, read_bytes(&text).unwrap().roads);
    }
}

/// The street of the test above, converted by `osmium cat`.
const STREET_PBF: &[u8] = include_bytes!("../../../tests/fixtures/street.osm.pbf");

#[test]
fn a_bad_map_is_refused_with_its_cause() {
    let good = document(&way(&[1, 2], "highway=primary"));
    let cases: [(Vec<u8>, &str); 11] = [
        (Vec::new(), "the file is empty"),
        (good[..good.len() - 7].into(), ":9: the file is cut short"),
        (good[..good.len() - 15].into(), ":8: the file is cut short"),
        (gzip(&good)[..90].into(), "cut short"),
        (STREET_PBF[..STREET_PBF.len() - 9].into(), "cut short"),
        (good.replace("lon='0.002'", "lon='512000'").into(), ":5: node 2 is at lon 512000"),
        (good.replace("lon='0.002'", "lon='0,002'").into(), ":5: <node> has lon=\"0,002\""),
        (good.replace("primary", "footway").into(), "no drivable roads"),
        (good.replace("<way ", "<way action='delete' ").into(), "no drivable roads"),
        (document(&way(&[1, 2], "highway=primary,area=yes")).into(), "no drivable roads"),
        ("<html></html>".into(), "not OpenStreetMap XML"),
    ];
    for (bytes, expected) in cases {
        let error = read_bytes(bytes).err().unwrap_or_default();
        assert!(error.contains(expected), "expected {expected:?}, got {error:?}");
    }
}

/// Against libosmium's figures in `facts.tsv`, in the folder of real maps that `SWITCHBACK_MAPS` names.
#[test]
fn real_maps_have_the_length_that_libosmium_finds() {
    let Some(folder) = std::env::var_os("SWITCHBACK_MAPS").map(std::path::PathBuf::from) else {
        return eprintln!("skipped: SWITCHBACK_MAPS names no folder of real maps");
    };
    let mut facts = csv::ReaderBuilder::new().delimiter(b'\t').from_path(folder.join("facts.tsv")).unwrap();
    for row in facts.deserialize::<std::collections::BTreeMap<String, String>>().map(Result::unwrap) {
        let length_m = |road: &Road| match &road.shape {
            Shape::Mapped { nodes } => nodes.array_windows().map(|[a, b]| a.position.distance(b.position)).sum(),
            Shape::Drawn { .. } => f64::NAN,
        };
        let map = read(&folder.join(&row["file"]), None).unwrap();
        let ratio = map.roads.iter().map(length_m).sum::<f64>() / 1e3 / row["drivable_km"].parse::<f64>().unwrap();
        eprintln!("{}: {ratio:.4} of libosmium's length; {:?}", row["file"], map.warnings);
        assert!((ratio - 1.0).abs() < 0.02);
    }
}
