//! Pins the roads of generator 1, because saved scenes name generated roads by position.
//!
//! If a test here fails, the change has moved a seed's roads. Undo it, or raise [`super::GENERATOR`] and keep the old
//! roads for the scenes that ask for them. Never update the figures.

use glam::{DVec3, IVec2};

use super::{Country, Region, Town, TownSettings};
use crate::roads::{Road, RoadShape, Side};
use crate::terrain::{HeightField, TerrainSettings};

/// The allowance for trigonometry, whose last bit differs between platforms.
const TOLERANCE_M: f64 = 1e-3;

/// The number of roads, and the sum of each road's mean point. Moving any one road changes the sum.
fn fingerprint(roads: &[Road]) -> (usize, DVec3) {
    let mean_point = |road: &Road| match &road.shape {
        RoadShape::Drawn { points, .. } | RoadShape::Planned { points, .. } => {
            points.iter().sum::<DVec3>() / points.len() as f64
        }
        RoadShape::Mapped { .. } => panic!("a generator made a mapped road"),
    };
    (roads.len(), roads.iter().map(mean_point).sum())
}

#[test]
fn generator_1_keeps_the_roads_of_a_town() {
    let (count, sum_m) = fingerprint(&Town::generate(&TownSettings::default(), 420, Side::Right).roads);
    assert_eq!(count, 26);
    assert!(sum_m.abs_diff_eq(DVec3::new(204.9591, -7.3086, 0.0), TOLERANCE_M), "{sum_m}");
}

#[test]
fn generator_1_keeps_the_roads_of_a_city_a_mountain_range_and_a_motorway() {
    let country = Country { field: HeightField::new(&TerrainSettings::default()), drive_on: Side::Right };
    let regions = [
        ([0, 0], 97, [16669.0194, -10118.0430, 185.7582]),
        ([2, -1], 10, [81248.1311, -39472.8214, 6877.3612]),
        ([0, -1], 40, [-22995.8068, -149628.0823, 1761.4071]),
    ];
    for (region, expected_count, expected_sum_m) in regions {
        let (count, sum_m) = fingerprint(&country.plan(Region(IVec2::from(region))).roads);
        assert!(
            count == expected_count && sum_m.abs_diff_eq(expected_sum_m.into(), TOLERANCE_M),
            "{region:?}: {count}, {sum_m}"
        );
    }
}
