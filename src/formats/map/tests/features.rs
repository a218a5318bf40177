//! Tests of importing buildings, land cover, waterways and coastlines.

use super::*;
use crate::geom::signed_area_m2;
use crate::scenery::mapped::{BuildingRole, BuildingUse, MappedCover, MappedPolygon};

/// The area of one cell of the test grid of nodes.
const CELL_M2: f64 = 111.319 * 110.574;

fn features(elements: &[String]) -> MapFeatures {
    map(&[way(100, &[1, 2], "highway=residential"), elements.concat()]).features
}

/// The signed area of an outline's outer ring and of each hole, to the nearest half of a grid cell.
fn ring_areas_in_cells(outline: &MappedPolygon) -> Vec<f64> {
    [&outline.outer]
        .into_iter()
        .chain(&outline.holes)
        .map(|ring| (signed_area_m2(ring) / CELL_M2 * 2.0).round() / 2.0)
        .collect()
}

#[test]
fn a_building_has_its_height_levels_roof_and_use() {
    let building = |tags: &str| features(&[way(1, &[11, 21, 22, 12, 11], tags)]).buildings.pop();
    let house = building("building=house,building:levels=2.5,roof:shape=gabled").unwrap();
    assert_eq!((house.used_as, house.levels, house.flat_roof), (BuildingUse::House, Some(2.5), Some(false)));
    assert_eq!((house.outlines[0].outer.len(), ring_areas_in_cells(&house.outlines[0])), (4, vec![1.0]));
    for (text, height_m) in [("12", Some(12.0)), ("7.5 m", Some(7.5)), ("10&apos;6&quot;", Some(3.2004)), ("-3", None)]
    {
        assert_eq!(building(&format!("building=yes,height={text}")).unwrap().height_m, height_m, "{text}");
    }
    assert_eq!(building("building=no"), None);
}

#[test]
fn a_multipolygon_joins_its_ways_and_gives_each_hole_to_the_ring_round_it() {
    let rings = [
        way(1, &[11, 15, 55], ""),
        way(2, &[11, 51, 55], "building=yes"),
        way(3, &[22, 23, 33, 32, 22], ""),
        way(4, &[77, 78, 88, 87, 77], ""),
    ];
    let members = "inner:w3 outer:w1 outer:w4 :w2";
    let buildings = features(&[rings.concat(), relation(members, "type=multipolygon,building=yes")]).buildings;
    assert_eq!(buildings.len(), 1);
    assert_eq!(
        buildings[0].outlines.iter().map(ring_areas_in_cells).collect::<Vec<_>>(),
        [vec![1.0], vec![16.0, -1.0]]
    );
}

#[test]
fn an_old_multipolygon_takes_the_tags_of_its_outer_way_and_the_largest_area_comes_first() {
    let areas = features(&[
        way(1, &[22, 23, 33, 32, 22], "natural=water"),
        way(2, &[11, 15, 55, 51, 11], "landuse=forest"),
        relation("outer:w2 inner:w1", "type=multipolygon"),
    ])
    .areas;
    let read: Vec<_> = areas.iter().map(|area| (area.cover, ring_areas_in_cells(&area.outline))).collect();
    assert_eq!(read, [(MappedCover::Wood, vec![16.0, -1.0]), (MappedCover::Water, vec![1.0])]);
}

#[test]
fn a_clipped_river_is_closed_between_its_banks_but_not_guessed_from_one() {
    let banks = way(1, &[999, 11, 5, 19], "") + &way(2, &[21, 15, 29, 998], "");
    let river = |members| features(&[banks.clone(), relation(members, "type=multipolygon,natural=water")]).areas;
    assert_eq!(ring_areas_in_cells(&river("outer:w1 outer:w2 outer:w50")[0].outline), [8.0]);
    assert_eq!(river("outer:w1 outer:w50"), []);
}

#[test]
fn coastlines_are_joined_in_their_own_direction_and_culverts_are_left_out() {
    let features = features(&[
        way(1, &[13, 14], "natural=coastline"),
        way(2, &[11, 12, 13], "natural=coastline"),
        way(3, &[14, 15], "natural=coastline"),
        way(4, &[31, 32], "waterway=river,width=30"),
        way(5, &[32, 33], "waterway=stream,tunnel=culvert"),
    ]);
    assert!(matches!(&features.coastlines[..], [coast] if coast.len() == 5 && coast.is_sorted_by(|a, b| a.x < b.x)));
    assert!(matches!(&features.waterways[..], [river] if river.width_m == 30.0 && river.points.len() == 2));
}

#[test]
fn a_building_has_its_mapped_colours_and_an_underground_one_is_left_out() {
    let building =
        |tags: &str| features(&[way(1, &[11, 21, 22, 12, 11], &format!("building=yes,{tags}"))]).buildings.pop();
    let painted =
        building("building:colour=#c08040,building:material=glass,roof:material=slate,building:min_level=2").unwrap();
    assert_eq!((painted.wall_colour, painted.roof_colour, painted.min_height_m), (Some(0xC08040), Some(0x4C4E54), 6.2));
    assert_eq!(building("building:levels=0,building:levels:underground=2"), None);
    assert!(building("layer=-1").is_some() && building("building:levels=3,building:levels:underground=2").is_some());
}

#[test]
fn a_building_within_a_larger_one_is_not_drawn_unless_it_may_rise_above_that() {
    let is_drawn = |nodes: &[i64], tags: &str| {
        let features = features(&[way(1, &[11, 13, 33, 31, 11], "building=yes"), way(2, nodes, tags)]);
        assert_eq!((features.building_count(), features.buildings[0].role), (2, BuildingRole::Whole));
        features.buildings[1].role == BuildingRole::Whole
    };
    let corner = [11, 12, 22, 21, 11];
    assert!(!is_drawn(&corner, "building=retail") && !is_drawn(&[11, 13, 33, 31, 11], "building=yes"));
    assert!(is_drawn(&corner, "building=yes,height=40") && is_drawn(&corner, "building=church"));
    assert!(is_drawn(&[13, 14, 24, 23, 13], "building=yes") && is_drawn(&[12, 14, 24, 22, 12], "building=yes"));
}

#[test]
fn parts_replace_the_outline_that_they_fill_and_stand_in_one_that_they_do_not() {
    let roles = |part: &[i64]| {
        let outline = way(1, &[11, 13, 33, 31, 11], "building=yes,height=20");
        let features = features(&[outline, way(2, part, "building:part=yes")]);
        assert_eq!((features.building_count(), features.buildings[1].height_m), (1, Some(20.0)));
        [0, 1].map(|index| features.buildings[index].role)
    };
    assert_eq!(roles(&[11, 13, 33, 31, 11]), [BuildingRole::Outline, BuildingRole::Part]);
    assert_eq!(roles(&[11, 12, 22, 21, 11]), [BuildingRole::Whole, BuildingRole::Part]);
}

#[test]
fn a_harbour_wall_is_an_area_whether_it_is_mapped_as_one_or_as_a_line() {
    let areas = features(&[
        way(1, &[22, 32, 33, 23, 22], "man_made=breakwater"),
        way(2, &[51, 52], "man_made=pier,width=8"),
        way(3, &[61, 62], "man_made=pier,floating=yes"),
    ])
    .areas;
    assert!(areas.len() == 2 && areas.iter().all(|area| area.cover == MappedCover::HarbourWall));
    assert_eq!(ring_areas_in_cells(&areas[0].outline), [1.0]);
    assert!((890.0..950.0).contains(&crate::geom::signed_area_m2(&areas[1].outline.outer)));
}

#[test]
fn footways_are_cut_where_they_meet_and_pavements_and_tunnels_are_left_out() {
    let features = map(&[
        way(1, &[1, 2], "highway=residential"),
        way(2, &[11, 12, 13], "highway=footway"),
        way(3, &[12, 22], "highway=pedestrian"),
        way(4, &[31, 32], "highway=footway,footway=sidewalk"),
        way(5, &[41, 42], "highway=footway,tunnel=yes"),
        way(6, &[51, 52], "highway=footway,access=private"),
        tagged_node(200, 0.0015, "highway=bus_stop"),
        tagged_node(201, 0.0016, "highway=crossing,crossing=zebra"),
        tagged_node(202, 0.0017, "highway=crossing,crossing=unmarked"),
    ])
    .features;
    let pieces: Vec<_> = features.footways.iter().map(|it| (it.width_m, it.is_loose)).collect();
    assert_eq!(pieces, [(2.0, [true, false]), (2.0, [false, true]), (4.5, [false, true])]);
    assert_eq!([features.bus_stops.len(), features.crossings.len()], [1, 1]);
}
