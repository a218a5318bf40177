//! Tests of who may drive where: access by direction, lane and vehicle, limits on size and weight, and barriers.

use super::*;
use crate::roads::{AccessMask, VehicleClass};

/// The initials of the classes in a mask: car, van, bus and lorry.
fn initials(mask: AccessMask) -> String {
    let classes = [VehicleClass::Car, VehicleClass::Van, VehicleClass::Bus, VehicleClass::Lorry];
    classes.into_iter().zip("cvbl".chars()).filter(|(class, _)| mask.allows(*class)).map(|(_, it)| it).collect()
}

#[test]
fn a_direction_that_cars_may_not_drive_has_no_general_lanes() {
    for (tags, ids, lanes) in [
        ("motor_vehicle:forward=no", [2, 1], (1, 0)),
        ("vehicle:backward=private", [1, 2], (1, 0)),
        ("access:forward=no,motorcar=yes", [1, 2], (1, 1)),
        ("oneway:motor_vehicle=yes", [1, 2], (1, 0)),
        ("oneway=yes,oneway:motorcar=-1", [2, 1], (1, 0)),
        ("oneway=yes,oneway:bicycle=no", [1, 2], (1, 0)),
        ("lanes=2,lanes:forward=2,lanes:backward=0", [1, 2], (2, 0)),
        ("lanes=3,lanes:forward=0", [2, 1], (3, 0)),
        ("lanes=2,lanes:psv:backward=1", [1, 2], (1, 0)),
        ("lanes=2,lanes:bus:forward=1", [2, 1], (1, 0)),
        ("lanes=4,lanes:psv=2", [1, 2], (1, 1)),
        ("oneway=yes,lanes=3,access:lanes=yes|yes|no", [1, 2], (2, 0)),
        ("oneway=yes,lanes=3,bus:lanes=||designated", [1, 2], (2, 0)),
        ("oneway=yes,lanes=2,access:lanes=yes|no|yes,bicycle:lanes=no|designated|no", [1, 2], (2, 0)),
        ("oneway=yes,oneway:bus=no,lanes=2,lanes:backward=1,lanes:bus:backward=1", [1, 2], (1, 0)),
    ] {
        let road = road(&format!("highway=primary,{tags}"));
        assert_eq!((node_ids(&road), road.general_lane_counts().into()), (ids.into(), lanes), "{tags}");
    }
    assert_eq!(road("highway=motorway_link,lanes:forward=1,lanes:backward=1").lanes_backward, 1);
}

#[test]
fn bans_and_limits_on_size_and_weight_keep_out_the_vehicles_that_they_apply_to() {
    for (tags, expected) in [
        ("hgv=no", ["cvb"; 2]),
        ("hgv=destination", ["cvbl"; 2]),
        ("hgv:backward=no", ["cvbl", "cvb"]),
        ("psv=no,bus=yes", ["cvbl"; 2]),
        ("maxheight=2.1", ["c"; 2]),
        ("maxheight=9&apos;6&quot;", ["cv"; 2]),
        ("maxheight=default", ["cvbl"; 2]),
        ("maxweight=3.5", ["cv"; 2]),
        ("maxweight=7500 kg,maxweight:bus=none", ["cvb"; 2]),
        ("maxweightrating:hgv=7.5", ["cvb"; 2]),
        ("maxlength=7", ["cv"; 2]),
    ] {
        assert_eq!(road(&format!("highway=primary,{tags}")).access.map(initials), expected, "{tags}");
    }
}

#[test]
fn a_barrier_closes_the_shorter_segment_beside_it_to_those_who_may_not_pass() {
    let pieces = |tags: &str| -> Vec<(Vec<i64>, String)> {
        let map = map(&[tagged_node(-1, 0.0021, tags), way(1, &[1, 2, -1, 3], "highway=residential")]);
        map.roads.iter().map(|road| (node_ids(road), initials(road.access[0]))).collect()
    };
    for (tags, passing) in [
        ("barrier=bollard", ""),
        ("barrier=gate,access=private", ""),
        ("barrier=gate,locked=yes", ""),
        ("barrier=height_restrictor,maxheight=2", "c"),
        ("barrier=lift_gate,hgv=no", "cvb"),
        ("barrier=bollard,bus=yes", "b"),
        ("barrier=bus_trap", "b"),
    ] {
        let expected = [([1, 2], "cvbl"), ([2, -1], passing), ([-1, 3], "cvbl")];
        assert_eq!(pieces(tags), expected.map(|(ids, classes)| (ids.into(), classes.into())), "{tags}");
    }
    for tags in ["barrier=gate", "barrier=toll_booth", "barrier=cattle_grid", "barrier=bollard,motor_vehicle=yes"] {
        assert_eq!(pieces(tags).len(), 1, "{tags}");
    }
}

#[test]
fn every_rule_that_is_not_honoured_is_counted_in_a_warning() {
    for (tags, warning) in [
        ("maxspeed:conditional=30 @ (22:00-06:00)", "certain times"),
        ("motor_vehicle:conditional=no @ (Sa)", "certain times"),
        ("maxspeed:hgv=60", "one lane or kind of vehicle"),
        ("oneway=yes,lanes=2,access:lanes=yes|no", "closed to cars and buses"),
        ("lanes=3,lanes:bus=1", "direction is not given"),
        ("busway:left=lane", "direction is not given"),
        ("lanes=4,width=8", "too narrow"),
        ("maxheight=low", "odd limit"),
    ] {
        let warnings = map(&[way(1, &[1, 2], &format!("highway=primary,{tags}"))]).warnings;
        assert!(matches!(&warnings[..], [line] if line.contains(warning)), "{tags}: {warnings:?}");
    }
}

#[test]
fn bus_lanes_lie_where_their_tags_put_them() {
    // Each direction's lanes from the kerb, where `b` is a bus lane.
    for (tags, expected) in [
        ("oneway=yes,lanes=3,lanes:psv=1", ["b..", ""]),
        ("oneway=yes,lanes=3,bus:lanes=designated||", ["..b", ""]),
        ("oneway=yes,lanes=3,bus:lanes=designated||,driving_side=left", ["b..", ""]),
        ("oneway=yes,lanes=4,psv:lanes=||designated|", ["b...", ""]),
        ("lanes=4,lanes:bus=2", ["b.", "b."]),
        ("lanes=2,lanes:psv:backward=1", [".", "b"]),
        ("lanes=2,lanes:psv:forward=1", [".", "b"]),
        ("oneway=yes,oneway:bus=no", [".", "b"]),
        ("oneway=yes,lanes=2,busway=opposite_lane", [".", "b"]),
        ("oneway=yes,lanes=2,busway:right=lane", ["b.", ""]),
        ("lanes=2,busway=lane", ["b.", "b."]),
        ("access=no,bus=yes", ["b", "b"]),
        ("access=psv,oneway=-1", ["b", ""]),
        ("motor_vehicle:backward=no,psv=yes", [".", "b"]),
    ] {
        let road = road(&format!("highway=primary,{tags}"));
        let drawn = [(0, road.lanes_forward), (1, road.lanes_backward)].map(|(direction, lanes)| {
            let general = road.bus_lanes[direction].general_lanes(lanes);
            String::from_iter((0..lanes.into()).map(|index| if general.contains(&index) { '.' } else { 'b' }))
        });
        assert!(drawn == expected && !road.private, "{tags}: {drawn:?}");
    }
}

#[test]
fn lanes_are_as_wide_as_the_road_or_its_class_says() {
    for (tags, lane_width_m, single_track_width_m) in [
        ("highway=primary", 3.5, None),
        ("highway=tertiary", 3.3, None),
        ("highway=residential", 3.1, None),
        ("highway=living_street", 2.75, None),
        ("highway=residential,width=5.4", 2.7, None),
        ("highway=residential,width=18 ft", 2.75, None),
        ("highway=residential,width=14", 4.0, None),
        ("highway=residential,lanes=1,width=5", 2.5, None),
        ("highway=residential,oneway=yes,width=3", 3.0, None),
        ("highway=secondary,width=5.8", 3.1, None),
        ("highway=residential,lanes=1", 3.1, Some(3.2)),
        ("highway=tertiary,width=3.5", 3.1, Some(3.5)),
        ("highway=primary,oneway=alternating", 3.1, Some(3.2)),
    ] {
        let road = road(tags);
        assert_eq!((road.lane_width_m, road.single_track_width_m), (lane_width_m, single_track_width_m), "{tags}");
    }
}
