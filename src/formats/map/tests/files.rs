//! Tests that every format, compression and encoding gives the same roads, and that a bad file gives a clear error.

use super::*;
use crate::formats::fuzz;

/// A one-way primary road called Süd through nodes 1 to 3, converted to PBF by `osmium cat`.
const STREET_PBF: &[u8] = include_bytes!("../../../../tests/fixtures/street.osm.pbf");
const STREET_TAGS: &str = "highway=primary,name=Süd,oneway=yes";

fn street() -> String {
    osm_document(&way(-7, &[1, 2, 3], STREET_TAGS))
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(text: &str) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_compression_encoding_and_format_gives_the_same_roads() {
    let marked = format!("\u{FEFF}{}", street().replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [gzip(&marked), bzip2(&street()), marked.into_bytes(), utf16, STREET_PBF.to_vec(), gzip(STREET_PBF)] {
        assert_eq!(read_bytes(bytes).unwrap().roads, read_bytes(street()).unwrap().roads);
    }
}

#[test]
fn every_tools_dialect_gives_the_same_roads() {
    let tags = tag_elements(STREET_TAGS);
    let in_place = |id: fn(i64) -> String| {
        let nodes: String = (1..=3).map(|node| format!("<nd {} lat='0' lon='0.00{node}'/>", id(node))).collect();
        format!("<osm><note>ODbL</note><way id='1'><bounds minlat='0'/>{nodes}{tags}</way></osm>")
    };
    let json = r#"{"elements": [{"type": "way", "id": 1, "tags": {"highway": "primary", "name": "Süd", "oneway": "yes"},
        "nodes": [1, 2, 3], "geometry": [null, {"lat": 0, "lon": 0.002}, {"lat": 0, "lon": 0.003}]},
        {"type": "node", "id": 1, "lat": 0, "lon": 0.001}]}"#;
    let deleted = way(5, &[3, 4], STREET_TAGS).replace("<way ", "<way action='delete' ");
    for (tool, text) in [
        ("Overpass, out geom", in_place(|node| format!("ref='{node}'"))),
        ("Overpass, out tags geom", in_place(|_| String::new())),
        ("Overpass, out skel first", osm_document(&(way(1, &[1, 2, 3], "") + &way(1, &[1, 2, 3], STREET_TAGS)))),
        ("Overpass, JSON", json.into()),
        ("JOSM", osm_document(&(deleted + "<node id='-4' action='delete'/>" + &way(-7, &[1, 2, 3], STREET_TAGS)))),
    ] {
        assert_eq!(
            without_node_ids(read_bytes(text).unwrap().roads),
            without_node_ids(read_bytes(street()).unwrap().roads),
            "{tool}"
        );
    }
}

#[test]
fn a_map_file_truncated_at_any_byte_is_refused() {
    let line = r#"{"features": [{"geometry": {"type": "LineString", "coordinates": [[0, 0], [0.001, 0]]}}]}"#;
    let xml = "<osm><way id='1'><nd lon='0' lat='0'/><nd lon='0.001' lat='0'/><tag k='highway' v='trunk'/></way></osm>";
    for whole in [xml.into(), gzip(xml), bzip2(xml), STREET_PBF.to_vec(), line.into(), gzip(line)] {
        assert!(read_bytes(&whole).is_ok());
        for length in 0..whole.len() {
            let error = read_bytes(&whole[..length]).err().unwrap();
            // A few bytes are too few to recognise a format, and a PBF that is cut between two blocks is still valid.
            let is_told =
                error.contains("cut short") || length < 16 || whole == STREET_PBF && error.contains("no drivable");
            assert!(is_told, "{length} of {} bytes: {error}", whole.len());
        }
    }
}

#[test]
fn a_damaged_map_is_read_or_refused_and_never_panics() {
    let ring = [way(1, &[1, 2, 12], "highway=primary"), way(2, &[12, 11, 1], "highway=primary,natural=coastline")];
    let relations = relation("outer:w1 inner:w2", "type=multipolygon,building=yes")
        + &relation("from:w1 via:w2 to:w1", "type=restriction,restriction=no_u_turn");
    let line = r#"{"features": [{"geometry": {"type": "MultiLineString", "coordinates": [[[0, 0], [0.001, 0]]]}}]}"#;
    let wholes = [osm_document(&(ring.concat() + &relations)).into_bytes(), STREET_PBF.to_vec(), line.into()];
    let mut outcomes = [0; 2];
    for mut random in fuzz::rounds(900) {
        let mut bytes = random.choice(&wholes).unwrap().clone();
        let at = random.usize(..bytes.len().min(700));
        bytes[at] = if random.bool() { random.u8(..) } else { random.u8(b'0'..=b'9') };
        outcomes[usize::from(read_bytes(bytes).is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

#[test]
fn a_bad_map_is_refused_with_its_cause() {
    let good = street();
    assert_refused("", "the file is empty");
    assert_refused(gzip(" \n"), "the file is empty");
    assert_refused(&good[..good.len() - 15], ":13: the file is cut short");
    assert_refused(
        good.replace("lon='0.002'", "lon='512000'"),
        ":4: node 2 is at lon 512000, lat 0, which are not degrees",
    );
    assert_refused(good.replace("lon='0.002'", "lon='0,002'"), ":4: <node> has lon=\"0,002\"");
    assert_refused(good.replace("primary", "footway"), "no drivable roads");
    assert_refused(osm_document(&way(1, &[1, 2], "highway=primary,area=yes")), "no drivable roads");
    assert_refused(format!("<osm>{}</osm>", way(1, &[1, 2], STREET_TAGS)), "none of their nodes");
    assert_refused(
        good.replace("</osm>", "<remark> runtime error: Query timed out </remark></osm>"),
        "Query timed out",
    );
    assert_refused("<html></html>", "not OpenStreetMap XML");
}

#[test]
fn the_size_limit_counts_bytes_after_decompression() {
    let padded = street() + &" ".repeat(100_000);
    let file = temp_file_with(gzip(&padded));
    assert!(readers::read_elements(file.path(), None, padded.len() as u64).is_ok());
    let error = readers::read_elements(file.path(), None, padded.len() as u64 - 1).err().unwrap().to_string();
    assert!(error.contains("over the limit"), "{error}");
}
