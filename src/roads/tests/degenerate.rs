//! Roads that nobody would build work, or are named in a message.

use std::f64::consts::TAU;

use super::*;

fn spokes(count: u32) -> Vec<Road> {
    let tip = |arm: u32| DVec2::from_angle(f64::from(arm) * TAU / f64::from(count)) * 400.0;
    (0..count).map(|arm| drawn(&[[0.0, 0.0], tip(arm).to_array()])).collect()
}

fn assert_warns(built: &BuiltNetwork, words: &str) {
    assert!(built.warnings.iter().any(|warning| warning.contains(words)), "{:?}", built.warnings);
}

#[test]
fn twelve_roads_make_one_junction() {
    assert_eq!(arm_counts(&flat(&spokes(12))), [12]);
}

#[test]
fn too_many_at_one_spot_are_named() {
    assert_warns(&built_flat(&spokes(30)), "too many roads meet for one junction");
    assert_warns(&built_flat(&spokes(300)), "heaps too much road on one spot");
}

#[test]
fn a_point_and_a_twin_are_named_and_left_out() {
    let built = built_flat(&[west_east(), west_east(), drawn(&[[5.0, 50.0], [5.0, 50.0]])]);
    assert_warns(&built, "road 2 lies exactly on an earlier road");
    assert_warns(&built, "road 3 has too few distinct points");
    assert_eq!(built.network.links.len(), 1);
}

#[test]
fn repeated_points_change_nothing() {
    let [a, b, c] = [[0.0, 0.0], [100.0, 30.0], [200.0, 0.0]];
    let [clean, repeated] = [&[a, b, c][..], &[a, a, b, b, b, c, c]].map(|points| built_flat(&[drawn(points)]));
    let points =
        |network: &Network| network.links.iter().flat_map(|it| it.centre.points().to_vec()).collect::<Vec<_>>();
    assert!(repeated.warnings.is_empty() && points(&repeated.network) == points(&clean.network));
}

#[test]
fn a_road_too_long_is_refused() {
    let error = Network::build(&[drawn(&[[0.0, 0.0], [1e7, 0.0]])], Side::Right, Control::Auto, &|_| 0.0).unwrap_err();
    assert!(error.to_string().starts_with("road 1 is 10000 km long"));
}
