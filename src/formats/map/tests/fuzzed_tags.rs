//! Tests that random values of tags never give a road or a building that is out of range.

use super::{osm_document, read_bytes, way};
use crate::formats::fuzz;
use crate::formats::map::{LANE_COUNT_RANGE, SPEED_LIMIT_RANGE_KM_H};
use crate::roads::{JunctionControl, Network, NetworkSummary};

const PARSED_TAG_KEYS: [&str; 22] = [
    "lanes",
    "lanes:forward",
    "lanes:backward",
    "lanes:both_ways",
    "turn:lanes",
    "turn:lanes:forward",
    "turn:lanes:backward",
    "maxspeed",
    "maxspeed:forward",
    "maxspeed:backward",
    "oneway",
    "layer",
    "bridge",
    "tunnel",
    "junction",
    "access",
    "name",
    "ref",
    "width",
    "height",
    "building:levels",
    "roof:shape",
];

#[test]
fn any_value_of_any_tag_gives_a_road_and_a_building_within_their_ranges() {
    for mut random in fuzz::rounds(200) {
        let mut tagged = |element: String| {
            let mut tag = |_| {
                format!(
                    "<tag k='{}' v='{}'/>",
                    random.choice(PARSED_TAG_KEYS).unwrap(),
                    fuzz::value(&mut random).replace('\'', "&apos;")
                )
            };
            element.replace("</way>", &((0..8).map(&mut tag).collect::<String>() + "</way>"))
        };
        let ways = [
            (&[21, 22, 23][..], "highway=primary"),
            (&[12, 22, 32], "highway=residential"),
            (&[55, 56, 66, 55], "building=yes"),
        ];
        let elements: String = (1..).zip(ways).map(|(id, (nodes, tags))| tagged(way(id, nodes, tags))).collect();
        let text = osm_document(&(elements + &way(9, &[91, 92], "highway=residential")));
        let map = read_bytes(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        for road in &map.roads {
            let speed_km_h = (f64::from(road.speed_limit_m_s) * 3.6).round();
            assert!(
                LANE_COUNT_RANGE.contains(&road.lanes_forward)
                    && road.lanes_backward <= *LANE_COUNT_RANGE.end()
                    && SPEED_LIMIT_RANGE_KM_H.contains(&speed_km_h),
                "{road:?}"
            );
        }
        let described = format!("{:?}", map.features.buildings);
        assert!(!described.contains("NaN") && !described.contains("inf)"), "{described}");
        let network = Network::build(&map.roads, map.drive_on, JunctionControl::Auto, &|_| 0.0).unwrap();
        assert!(NetworkSummary::of(&network).max_grade <= 0.21);
    }
}
