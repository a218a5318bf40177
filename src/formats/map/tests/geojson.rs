//! Tests of importing GeoJSON.

use serde_json::{Value, json};

use super::*;
use crate::roads::NodeSign;

fn feature(kind: &str, coordinates: Value, properties: Value) -> Value {
    json!({"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}})
}

fn line(properties: Value) -> Value {
    feature("LineString", json!([[0.001, 0], [0.002, 0]]), properties)
}

fn collection(features: &[Value]) -> String {
    format!("{:#}", json!({"type": "FeatureCollection", "features": features}))
}

/// Only a list of two different limits is worth a warning.
fn warnings_for(text: &str) -> Vec<String> {
    let warning = "1 feature with several values for one tag, of which the first is used (maxspeed=70;50 on feature 1)";
    Vec::from_iter(text.contains("\"maxspeed\": [").then(|| warning.into()))
}

#[test]
fn geojson_properties_in_any_layout_give_the_same_road_as_osm_tags() {
    let tags = "highway=primary,name=The \"Run\",oneway=yes,lanes=2,maxspeed=70,turn:lanes=left|through";
    let expected = without_node_ids(map(&[way(1, &[1, 2], tags)]).roads);
    let plain = json!({"highway": "primary", "name": "The \"Run\"", "oneway": "yes", "lanes": "2", "maxspeed": "70",
        "turn:lanes": "left|through"});
    let table = json!({"HIGHWAY": "primary", "name": "The \"Run\"", "oneway": true, "lanes": 2.0, "maxspeed": [70, 50],
        "turn_lanes": "left|through", "bridge": null, "tunnel": "", "layer": null});
    let qgis = json!({"osm_id": "7", "highway": "primary", "waterway": null, "other_tags":
        r#""name"=>"The \"Run\"","oneway"=>"yes","lanes"=>"2","maxspeed"=>"70","turn:lanes"=>"left|through""#});
    let unplaced = json!({"type": "Feature", "properties": null, "geometry": null});
    let multi = feature("MultiLineString", json!([[[0.001, 0, 12.5], ["0.002", "0", 13]]]), plain.clone());
    let crs = r#"{"crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}},"#;
    for text in [
        collection(&[line(plain.clone()), unplaced.clone()]),
        collection(&[line(table)]),
        collection(&[line(qgis)]).replacen('{', crs, 1),
        format!("\u{FEFF}{}", collection(&[line(json!({"tags": plain}))])),
        format!("\u{1E}{unplaced}\n\u{1E}{multi}\n"),
    ] {
        let map = read_bytes(&text).unwrap();
        assert_eq!((without_node_ids(map.roads), map.warnings), (expected.clone(), warnings_for(&text)), "{text}");
    }
}

#[test]
fn geojson_lines_and_signals_join_where_they_share_a_coordinate() {
    let street = json!({"highway": "residential"});
    let square = |low: f64, high: f64| json!([[low, low], [high, low], [high, high], [low, high], [low, low]]);
    let map = read_bytes(collection(&[
        feature("LineString", json!([[-0.001, 0], [0, 0], [0.001, 0]]), street.clone()),
        feature("LineString", json!([[0, 0.001], [0.0, 0.0]]), street),
        feature("Point", json!([0, 0]), json!({"highway": "traffic_signals"})),
        feature(
            "Polygon",
            json!([square(0.001, 0.004), square(0.002, 0.003)]),
            json!({"building": "yes", "height": 9}),
        ),
    ]))
    .unwrap();
    let [through, side] = [0, 1].map(|road| nodes(&map.roads[road])[1]);
    assert_eq!((through, side.sign), (side, Some(NodeSign::Signals)));
    let building = &map.features.buildings[0];
    assert_eq!((building.height_m, building.outlines[0].holes.len()), (Some(9.0), 1));
}

#[test]
fn untagged_lines_become_streets_only_if_no_line_has_a_highway_tag() {
    let sketch = read_bytes(collection(&[line(json!({"lanes": 4})), line(json!({"railway": "rail"}))])).unwrap();
    assert!(matches!(&sketch.roads[..], [road] if road.lanes_forward == 2) && sketch.warnings.len() == 1);
    assert_refused(collection(&[line(json!({})), line(json!({"highway": "footway"}))]), "no drivable roads");
}

#[test]
fn the_columns_of_geofabrik_overture_and_osmnx_give_the_same_road_as_osm_tags() {
    let expected =
        without_node_ids(map(&[way(1, &[2, 1], "highway=primary,name=A,oneway=yes,maxspeed=70,bridge=yes")]).roads);
    let geofabrik = json!({"code": 5113, "fclass": "primary", "name": "A", "oneway": "T", "maxspeed": 70, "bridge": "T",
        "tunnel": "F"});
    let overture = json!({"subtype": "road", "class": "primary", "names": {"primary": "A"},
        "speed_limits": [{"max_speed": {"value": 70, "unit": "km/h"}}], "road_flags": [{"values": ["is_bridge"]}],
        "access_restrictions": [{"access_type": "denied", "when": {"heading": "forward"}}]});
    let osmnx = json!({"u": 1, "v": 2, "highway": "['service', 'primary']", "name": "A", "oneway": "-1",
        "maxspeed": ["70", "50"], "bridge": "True", "tunnel": "nan"});
    for properties in [geofabrik, overture, osmnx] {
        let text = collection(&[line(properties)]);
        let map = read_bytes(&text).unwrap();
        assert_eq!((without_node_ids(map.roads), map.warnings), (expected.clone(), warnings_for(&text)), "{text}");
    }
}

#[test]
fn bad_geojson_is_refused_with_its_cause() {
    let at = |point: Value| collection(&[feature("LineString", json!([point, [1, 1]]), json!({"highway": "primary"}))]);
    assert_refused(at(json!([1_736_500.5, 6_175_000])), "not degrees: the map seems to be projected");
    assert_refused(at(json!([35.7, 139.7])), "longitude and latitude seem to be swapped");
    assert_refused(at(json!(["n/a", 1])), "in feature 1, expected [longitude, latitude] as numbers");
    let crs = r#"{"crs": {"properties": {"name": "urn:ogc:def:crs:EPSG::3857"}},"#;
    assert_refused(at(json!([0, 0])).replacen('{', crs, 1), "projected (EPSG:3857)");
    assert_refused(format!("{{{}}}", " ".repeat(65 << 20)), "one feature is over the limit of 64 MB");
    assert_refused(collection(&[]), "no drivable roads");
    assert_refused("{\n\"features\": [,]}", ":2: not valid JSON");
    assert_refused(r#"{"name": "package"}"#, "this JSON is not a map");
}
