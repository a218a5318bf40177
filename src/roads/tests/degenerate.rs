//! Tests that absurd roads either build correctly or are named in a warning or an error.

use std::f64::consts::TAU;

use super::*;

fn spokes(count: u32) -> Vec<Road> {
    let tip = |arm: u32| DVec2::from_angle(f64::from(arm) * TAU / f64::from(count)) * 400.0;
    (0..count).map(|arm| drawn_road(&[[0.0, 0.0], tip(arm).to_array()])).collect()
}

fn assert_warns(built: &BuiltNetwork, words: &str) {
    assert!(built.warnings.iter().any(|warning| warning.contains(words)), "{:?}", built.warnings);
}

#[test]
fn twelve_roads_that_meet_at_a_point_make_one_junction() {
    assert_eq!(arm_counts(&flat_network(&spokes(12))), [12]);
}

#[test]
fn too_many_roads_at_one_place_give_a_warning() {
    assert_warns(&built_flat(&spokes(30)), "too many roads meet for one junction");
    assert_warns(&built_flat(&spokes(300)), "heaps too much road on one spot");
}

#[test]
fn a_one_point_road_and_a_duplicate_road_are_left_out_with_warnings() {
    let built = built_flat(&[west_east_road(), west_east_road(), drawn_road(&[[5.0, 50.0], [5.0, 50.0]])]);
    assert_warns(&built, "road 2 lies exactly on an earlier road");
    assert_warns(&built, "road 3 has too few distinct points");
    assert_eq!(built.network.links.len(), 1);
}

#[test]
fn repeated_points_do_not_change_a_drawn_road() {
    let [a, b, c] = [[0.0, 0.0], [100.0, 30.0], [200.0, 0.0]];
    let [clean, repeated] = [&[a, b, c][..], &[a, a, b, b, b, c, c]].map(|points| built_flat(&[drawn_road(points)]));
    let points =
        |network: &Network| network.links.iter().flat_map(|it| it.centre.points().to_vec()).collect::<Vec<_>>();
    assert!(repeated.warnings.is_empty() && points(&repeated.network) == points(&clean.network));
}

#[test]
fn a_road_over_the_length_limit_is_an_error() {
    let error = Network::build(&[drawn_road(&[[0.0, 0.0], [1e7, 0.0]])], Side::Right, JunctionControl::Auto, &|_| 0.0)
        .unwrap_err();
    assert!(error.to_string().starts_with("road 1 is 10000 km long"));
}
