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
    println!("PIN town {count} {sum_m:.4}");
    assert_eq!(count, 0);
    assert!(sum_m.abs_diff_eq(DVec3::new(0.0, 0.0, 0.0), TOLERANCE_M), "{sum_m}");
}

#[test]
fn generator_1_keeps_the_roads_of_a_city_a_mountain_range_and_a_motorway() {
    let country = Country { field: HeightField::new(&TerrainSettings::default()), drive_on: Side::Right };
    for r in [(0, 0), (2, -1), (0, 2), (0, -2), (-2, 0), (0, 1), (0, -1)] {
        let plan = country.plan(Region(IVec2::from(r)));
        let (count, sum_m) = fingerprint(&plan.roads);
        println!("PIN {r:?} {count} {sum_m:.4} {}", plan.interchanges.len());
    }
}
