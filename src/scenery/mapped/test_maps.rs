//! Small pieces of maps and land for the tests of mapped scenery.

use std::sync::Arc;

use glam::{DVec2, dvec3};

use super::{BuildingUse, MappedBuilding, MappedPolygon};
use crate::geom::{Corridor, Support};
use crate::terrain::{Dem, HeightField, TerrainSettings};

pub(in crate::scenery) fn rectangle(min: [f64; 2], max: [f64; 2]) -> Vec<DVec2> {
    [min, [max[0], min[1]], max, [min[0], max[1]]].map(DVec2::from).into()
}

pub(in crate::scenery) fn reversed(ring: Vec<DVec2>) -> Vec<DVec2> {
    ring.into_iter().rev().collect()
}

pub(in crate::scenery) fn building(outer: Vec<DVec2>, holes: Vec<Vec<DVec2>>) -> MappedBuilding {
    let outlines = vec![MappedPolygon { outer, holes }];
    MappedBuilding {
        outlines,
        height_m: None,
        levels: None,
        flat_roof: Some(true),
        used_as: BuildingUse::Flats,
        ..Default::default()
    }
}

pub(in crate::scenery) fn land(height_m: impl Fn(DVec2) -> f64) -> HeightField {
    HeightField::new(&TerrainSettings::default()).with_dem(Some(Arc::new(Dem::from_fn(height_m, 30.0, 100))))
}

/// A level road that runs eastward along y = 60.
pub(in crate::scenery) fn road(support: Support, height_m: f64) -> Corridor {
    Corridor { points: vec![dvec3(-200.0, 60.0, height_m), dvec3(400.0, 60.0, height_m)], half_width_m: 3.5, support }
}
