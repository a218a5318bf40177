//! Tests of who may drive where: access by direction, lane and vehicle, limits on size and weight, and barriers.

use super::*;
use crate::roads::{AccessMask, VehicleClass};

/// The initials of the classes in a mask: car, van, bus and lorry.
fn initials(mask: AccessMask) -> String {
    let classes = [VehicleClass::Car, VehicleClass::Van, VehicleClass::Bus, VehicleClass::Lorry];
    classes.into_iter().zip("cvbl".chars()).filter(|(class, _)| mask.allows(*class)).map(|(_, it)| it).collect()
}

#[test]
fn a_direction_that_cars_may_not_drive_has_no_lanes() {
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
        assert_eq!((node_ids(&road), (road.lanes_forward, road.lanes_backward)), (ids.into(), lanes), "{tags}");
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
        ("access=no,bus=yes", "for buses only"),
        ("oneway=yes,lanes=2,lanes:bus=1", "bus lane"),
        ("lanes=1", "one lane for both directions"),
        ("maxheight=low", "odd limit"),
    ] {
        let warnings = map(&[way(1, &[1, 2], &format!("highway=primary,{tags}"))]).warnings;
        assert!(matches!(&warnings[..], [line] if line.contains(warning)), "{tags}: {warnings:?}");
    }
}
