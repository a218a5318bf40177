//! Tests of turning tagged ways into roads.

use super::*;
use crate::roads::{LaneArrows, NodeSign, RoadClass, RoadStructure, SignFacing};

fn ends_at_map_edge(road: &Road) -> [bool; 2] {
    [nodes(road).first(), nodes(road).last()].map(|end| end.unwrap().sign == Some(NodeSign::MapEdge))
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
fn speed_limits_follow_the_direction_the_country_and_the_zone() {
    for (tags, expected) in [
        ("maxspeed:forward=100,maxspeed:backward=30", [100.0, 30.0]),
        ("maxspeed=80,maxspeed:backward=30", [80.0, 30.0]),
        ("maxspeed:backward=30", [60.0, 30.0]),
        ("oneway=-1,maxspeed:forward=100,maxspeed:backward=30", [30.0; 2]),
        ("maxspeed=DE:rural", [100.0; 2]),
        ("maxspeed=RU:motorway", [110.0; 2]),
        ("maxspeed=GB:motorway", [113.0; 2]),
        ("maxspeed=BE-VLG:rural", [70.0; 2]),
        ("maxspeed:type=DE:zone30", [30.0; 2]),
        ("zone:maxspeed=GB:20", [32.0; 2]),
        ("maxspeed=70,source:maxspeed=DE:rural", [70.0; 2]),
        ("source:maxspeed=sign", [60.0; 2]),
    ] {
        let limits_m_s = road(&format!("highway=primary,{tags}")).speed_limits_m_s();
        assert_eq!(limits_m_s.map(|limit_m_s| (limit_m_s * 3.6).round()), expected, "{tags}");
    }
}

#[test]
fn lanes_count_both_directions_and_one_way_is_implied() {
    let cases = [
        ("highway=primary,lanes=4", (2, 2)),
        ("highway=primary,lanes=1", (1, 1)),
        ("highway=primary,lanes=3,lanes:backward=1", (2, 1)),
        ("highway=primary,lanes=5,lanes:both_ways=1,lanes:forward=3", (3, 1)),
        ("highway=primary,lanes=3,turn:lanes:backward=left|through", (1, 2)),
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
fn class_structure_level_and_name_come_from_the_tags() {
    let ramp = road("highway=trunk_link,name=Fish &amp; Chips");
    assert_eq!((ramp.class, ramp.slip, ramp.name.as_deref()), (RoadClass::Trunk, true, Some("Fish & Chips")));
    for (tags, name) in
        [("name=Ερμού,name:en=Ermou", "Ερμού"), ("name=中央通り,name:en=Chuo-dori", "Chuo-dori"), ("ref=A4", "A4")]
    {
        let road = road(&format!("highway=primary,{tags}"));
        assert_eq!(road.latin_name.or(road.name).as_deref(), Some(name));
    }
    for (tags, expected) in [
        ("bridge=viaduct", (RoadStructure::Bridge, 1)),
        ("bridge=no,layer=1", (RoadStructure::Ground, 1)),
        ("tunnel=yes,layer=-2", (RoadStructure::Tunnel, -2)),
        ("tunnel=yes,layer=deep", (RoadStructure::Tunnel, -1)),
        ("tunnel=building_passage", (RoadStructure::Ground, 0)),
    ] {
        let road = road(&format!("highway=primary,{tags}"));
        assert_eq!((road.structure, road.level), expected, "{tags}");
    }
}

#[test]
fn the_most_specific_access_tag_decides() {
    for (tags, private) in [
        ("access=private", true),
        ("access=no,motor_vehicle=yes", false),
        ("access=yes,motorcar=no", true),
        ("vehicle=agricultural;destination", false),
        ("access=sometimes", false),
    ] {
        assert_eq!(road(&format!("highway=residential,{tags}")).private, private, "{tags}");
    }
}

#[test]
fn arrows_are_listed_for_each_direction_of_travel() {
    let lanes = |letters: &str| -> Vec<LaneArrows> {
        let lane = |lane: &str| LaneArrows {
            left: lane.contains('l'),
            through: lane.contains('t'),
            right: lane.contains('r'),
        };
        letters.split_whitespace().map(lane).collect()
    };
    for (tags, expected) in [
        ("oneway=yes,turn:lanes=left||through;slight_right", ["l - tr", ""]),
        ("oneway=-1,turn:lanes:backward=reverse|through", ["l t", ""]),
        ("turn:lanes:forward=left|right,turn:lanes:backward=through", ["l r", "t"]),
        ("oneway=yes,lanes=3,turn:lanes=left|right", ["", ""]),
    ] {
        assert_eq!(road(&format!("highway=primary,{tags}")).arrows, expected.map(lanes), "{tags}");
    }
    let u_turn = osm_document(&way(1, &[1, 2], "highway=primary,oneway=yes,turn:lanes=through|reverse"));
    let keeping_left = read_with(u_turn, MapOptions { drive_on: Some(Side::Left), ..MapOptions::default() }).unwrap();
    assert_eq!(keeping_left.roads[0].arrows[0], lanes("t r"));
}

#[test]
fn each_kind_of_odd_value_is_one_warning() {
    let tags = "highway=primary,lanes=many,maxspeed=fast,oneway=maybe,layer=top,access=odd,turn:lanes:forward=up";
    let warnings = map(&[way(1, &[1, 2], tags), way(2, &[2, 3], tags)]).warnings;
    assert!(warnings.len() == 6 && warnings.iter().all(|line| line.starts_with("2 ways with an odd")), "{warnings:?}");
}

#[test]
fn a_way_is_cut_at_missing_nodes_and_repeated_nodes_are_dropped() {
    let map = map(&[way(1, &[1, 2, 2, 999, 3, 4, 14, 3, 998, 1], "highway=residential")]);
    assert_eq!(map.roads.iter().map(node_ids).collect::<Vec<_>>(), [vec![1, 2], vec![3, 4, 14, 3]]);
    assert_eq!(map.roads.iter().map(ends_at_map_edge).collect::<Vec<_>>(), [[false, true], [false, false]]);
    assert!(matches!(&map.warnings[..], [cut] if cut.contains("missing")));
}

#[test]
fn a_road_end_outside_the_declared_bounds_is_a_map_edge() {
    let bounds = "<bounds minlon='0' minlat='-1' maxlon='0.0025' maxlat='1'/>".to_owned();
    assert_eq!(ends_at_map_edge(&map(&[bounds, way(1, &[1, 2, 3], "highway=residential")]).roads[0]), [false, true]);
}

#[test]
fn signs_face_the_direction_that_their_tags_give() {
    let signs = [
        tagged_node(-1, 0.0012, "highway=stop,direction=backward"),
        tagged_node(-2, 0.0014, "highway=traffic_signals,traffic_signals:direction=forward"),
        tagged_node(-3, 0.0016, "highway=mini_roundabout,direction=clockwise"),
        tagged_node(-4, 0.0018, "highway=traffic_signals,traffic_signals=ramp_meter"),
    ];
    let read = |ids: &[i64], tags| {
        let map = map(&[signs.concat(), way(1, ids, tags)]);
        nodes(&map.roads[0])[1..5].iter().map(|node| (node.sign, node.faces)).collect::<Vec<_>>()
    };
    let expected = |stop, signals| {
        let both = SignFacing::Both;
        [
            (Some(NodeSign::Stop), stop),
            (Some(NodeSign::Signals), signals),
            (Some(NodeSign::MiniRoundabout), both),
            (None, both),
        ]
    };
    assert_eq!(read(&[1, -1, -2, -3, -4, 2], "highway=primary"), expected(SignFacing::Backward, SignFacing::Forward));
    assert_eq!(
        read(&[2, -4, -3, -2, -1, 1], "highway=primary,oneway=-1"),
        expected(SignFacing::Forward, SignFacing::Backward)
    );
}

#[test]
fn the_default_origin_is_the_median_road_node() {
    let map = map(&[way(1, &[1, 2, 9], "highway=primary")]);
    let nodes = nodes(&map.roads[0]);
    assert!((nodes[0].position.x + 111.319).abs() < 0.01 && nodes[1].position.length() < 1e-6);
}

#[test]
fn a_crop_cuts_roads_on_its_edge_and_drops_what_lies_beyond() {
    let elements = [
        way(1, &[21, 23, 24, 29], "highway=residential"),
        way(2, &[3, 93], "highway=residential"),
        way(3, &[81, 89], "highway=residential"),
        way(4, &[33, 34, 44, 33], "building=yes"),
        way(5, &[77, 78, 88, 77], "building=yes"),
    ];
    let cropped = |sides| {
        read_with(
            osm_document(&elements.concat()),
            MapOptions { bounds: LonLatBounds::new(sides), ..MapOptions::default() },
        )
    };
    let map = cropped([0.0025, 0.0015, 0.0055, 0.0055]).unwrap();
    let span_m = |road: &Road| nodes(road)[0].position.distance(nodes(road).last().unwrap().position).round();
    assert_eq!(
        map.roads.iter().map(|road| (span_m(road), ends_at_map_edge(road))).collect::<Vec<_>>(),
        [(334.0, [true; 2]), (442.0, [true; 2])]
    );
    assert_eq!((map.features.buildings.len(), map.warnings.len()), (1, 0));
    let error = cropped([5.0, 5.0, 6.0, 6.0]).err().unwrap();
    assert!(
        error.contains("no drivable road lies within `map.bounds`; the map covers [0.0010, 0.0000, 0.0090, 0.0090]")
    );
}

#[test]
fn differing_values_of_one_tag_are_counted() {
    let warnings = |tags: &str| map(&[way(1, &[1, 2], &format!("highway=primary,{tags}"))]).warnings;
    for tag in ["oneway=yes; no", "lanes=2;4", "maxspeed=50;30", "maxheight=4;3"] {
        let expected = format!("1 way with several values for one tag, of which the first is used ({tag} on way 1)");
        assert_eq!(warnings(tag), [expected]);
    }
    assert_eq!(warnings("maxspeed=50; 50;"), [""; 0]);
}

#[test]
fn each_side_of_a_road_has_the_pavement_and_the_parking_that_its_tags_give_it() {
    let (yes, no) = (Some(true), Some(false));
    for (tags, expected) in [
        ("name=A", [None; 2]),
        ("sidewalk=both", [yes; 2]),
        ("sidewalk=right", [no, yes]),
        ("sidewalk=right,oneway=-1", [yes, no]),
        ("sidewalk=separate", [yes; 2]),
        ("sidewalk=no", [no; 2]),
        ("sidewalk:both=no", [no; 2]),
        ("sidewalk:left=no", [no, None]),
        ("sidewalk:left=no,sidewalk:right=yes", [no, yes]),
        ("sidewalk=nonsense", [None; 2]),
    ] {
        assert_eq!(road(&format!("highway=primary,{tags}")).sides.map(|side| side.has_pavement), expected, "{tags}");
    }
    for (tags, expected) in [
        ("name=A", [None; 2]),
        ("parking:both=lane", [yes; 2]),
        ("parking:left=no,parking:right=street_side", [no, yes]),
        ("parking:lane:both=no_stopping", [no; 2]),
        ("parking:lane:left=parallel", [yes, None]),
    ] {
        assert_eq!(road(&format!("highway=primary,{tags}")).sides.map(|side| side.has_parking), expected, "{tags}");
    }
}
