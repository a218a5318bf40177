//! The walkways and the parking spaces of small networks.

use glam::{DVec2, DVec3, dvec2};

use super::*;
use crate::geom::{Doorway, Footpath};
use crate::roads::{JunctionControl, NetworkBuilder, Road, RoadShape, RoadSide, Side};

/// Two streets of 300 m that cross at the origin.
fn crossroads(control: JunctionControl, edit: impl Fn(&mut Road)) -> Network {
    let street = |axis: DVec3| {
        let mut road = Road::new(RoadShape::Drawn { points: vec![axis * -150.0, axis * 150.0], closed: false });
        edit(&mut road);
        road
    };
    NetworkBuilder::new(Side::Right, control, &|_| 0.0).build(&[DVec3::X, DVec3::Y].map(street)).unwrap().network
}

#[test]
fn each_arm_has_a_crossing_that_lists_every_turn_into_and_out_of_it() {
    let network = crossroads(JunctionControl::Signals, |_| {});
    let walkways = Streetside::new(&network, Some(&Frontage::default()), &[]).walkways;
    assert_eq!(walkways.crossings.len(), 4);
    for crossing in walkways.crossings.iter() {
        let connectors: std::collections::BTreeSet<_> = crossing.conflicts.iter().map(|it| it.connector).collect();
        assert!(connectors.len() >= 6 && (7.0..9.0).contains(&crossing.length_m));
        assert!(
            matches!(crossing.control, CrossingControl::Signal { opposing, parallel } if opposing & parallel == 0 && parallel != 0)
        );
    }
}

#[test]
fn a_road_with_no_pavements_has_no_walkways() {
    for edit in [
        |road: &mut Road| road.sides = [RoadSide { has_pavement: Some(false), has_parking: None }; 2],
        |road: &mut Road| road.speed_limit_m_s = 25.0,
    ] {
        let walkways =
            Streetside::new(&crossroads(JunctionControl::Auto, edit), Some(&Frontage::default()), &[]).walkways;
        assert_eq!([walkways.crossings.len(), walkways.doors.len()], [0; 2]);
    }
}

#[test]
fn a_door_is_joined_to_the_pavement_that_it_faces_and_never_across_the_road() {
    let network = crossroads(JunctionControl::Auto, |_| {});
    let door = |y: f64, facing: DVec2| Doorway {
        position: dvec2(60.0, y),
        facing,
        ground_m: None,
        reach_m: 20.0,
        step_m: 0.0,
        people: 7.0,
    };
    let doorways = vec![door(9.0, DVec2::NEG_Y), door(9.0, DVec2::Y), door(2.0, DVec2::Y)];
    let walkways = Streetside::new(&network, Some(&Frontage { doorways, ..Frontage::default() }), &[]).walkways;
    let joined: Vec<_> = walkways.doors.iter().filter(|path| path.people == 7.0).collect();
    let foot = walkways[joined[0].walkway].point_at(joined[0].foot_index).position.truncate();
    assert!(joined.len() == 1 && foot.abs_diff_eq(dvec2(60.0, 4.8), 0.1), "{joined:?}");
}

#[test]
fn parking_spaces_lie_beside_the_kerb_lane_and_clear_of_the_junction() {
    let network = crossroads(JunctionControl::Auto, |road| road.sides = RoadSide::both(true));
    let parking = Streetside::new(&network, None, &[]).parking;
    assert_eq!(parking.rows().count(), 8);
    for space in parking.rows().flat_map(|row| row.iter()).map(|id| &parking[id]) {
        let to_the_left_m = space.heading.as_dvec2().perp_dot(space.centre.truncate());
        assert!((to_the_left_m + 4.75).abs() < 0.01 && space.centre.length() > 18.0, "{}", space.centre);
    }
}

#[test]
fn a_street_keeps_its_parking_when_it_is_made_editable() {
    let shape =
        crate::roads::RoadShape::Drawn { points: vec![glam::DVec3::ZERO, glam::DVec3::X * 200.0], closed: false };
    assert!(
        crate::roads::Road { sides: RoadSide::both(true), ..crate::roads::Road::new(shape) }
            .to_editable_spline(|_| 0.0)
            .has_parking()
    );
}

/// The walkways that can be reached from one.
fn reachable(walkways: &Walkways, from: WalkwayId) -> std::collections::BTreeSet<WalkwayId> {
    let (mut found, mut open) = (std::collections::BTreeSet::from([from]), vec![from]);
    while let Some(id) = open.pop() {
        let next = walkways[id].ends.into_iter().flatten().flat_map(|node| walkways.at_node(node));
        open.extend(next.filter(|&&next| found.insert(next)));
    }
    found
}

#[test]
fn a_footpath_joins_the_pavements_at_its_ends_and_is_cut_by_a_road() {
    let network = crossroads(JunctionControl::Auto, |_| {});
    let path = |points: &[(f64, f64)]| Footpath {
        points: points.iter().map(|&(x, y)| dvec2(x, y).extend(0.1)).collect(),
        width_m: 2.0,
        people_per_m: 1.0,
    };
    let footpaths = vec![path(&[(80.0, -70.0), (80.0, 80.0)]), path(&[(80.0, 80.0), (4.6, 80.0)])];
    let walkways = Streetside::new(&network, Some(&Frontage { footpaths, ..Frontage::default() }), &[]).walkways;
    let on_paths: Vec<_> = walkways.doors.iter().filter(|door| door.people > 1.0).collect();
    let reached = reachable(&walkways, on_paths[0].walkway);
    assert!(on_paths.len() == 3 && on_paths.iter().all(|door| reached.contains(&door.walkway)), "{on_paths:?}");
    for id in reached.into_iter().filter(|&id| walkways.crossing_of(id).is_none()) {
        let crosses = |[a, b]: &[WalkPoint; 2]| a.position.y * b.position.y < 0.0 && (a.position.x - 80.0).abs() < 10.0;
        assert!(!walkways[id].points.array_windows().any(crosses), "{:?}", walkways[id].points);
    }
}

#[test]
fn a_bridge_has_pavements_from_end_to_end() {
    let road = |points: Vec<DVec3>| Road::new(RoadShape::Drawn { points, closed: false });
    let bridge = road(vec![DVec3::X * -200.0, DVec3::Z * 7.0, DVec3::X * 200.0]);
    let network = Network::build(
        &[bridge, road(vec![DVec3::Y * -100.0, DVec3::Y * 100.0])],
        Side::Right,
        JunctionControl::Auto,
        &|_| 0.0,
    )
    .unwrap();
    let walkways = Streetside::new(&network, Some(&Frontage::default()), &[]).walkways;
    let pavements: std::collections::BTreeSet<_> = walkways.doors.iter().map(|door| door.walkway).collect();
    assert_eq!(pavements.into_iter().filter(|&id| walkways[id].length_m > 350.0).count(), 2);
}
