//! The footpaths of a map. Each is laid on the ground only when a tile or the traffic asks for it.

use std::sync::Arc;

use rayon::prelude::*;

use super::furnishing::{PathsidePlace, pathside_places};
use super::tracing::FootpathBuilder;
use crate::geom::{Footpath, TileIndex, TileKey};
use crate::scenery::buildings::is_on_way_to_door;
use crate::scenery::mapped::{BuildingIndex, MappedFootway};
use crate::terrain::Ground;

/// A footway that ends this near to a road is continued to it. Maps end it at a pavement that is mapped apart.
const CONTINUED_M: f64 = 7.0;
const PEOPLE_PER_M: f32 = 1.0 / 300.0;
/// A footway that is mapped as this wide is a pedestrian street.
const STREET_WIDTH_M: f32 = 4.0;

pub(in crate::scenery) struct MappedPaths {
    buildings: Arc<BuildingIndex>,
    /// The index of each footway, filed by its middle.
    footways: TileIndex<usize>,
}

impl MappedPaths {
    pub(in crate::scenery) fn new(buildings: Arc<BuildingIndex>) -> Self {
        let footways = buildings.features.footways.iter().enumerate();
        Self {
            footways: footways
                .map(|(index, it)| (it.points[0].midpoint(it.points[it.points.len() - 1]), index))
                .collect(),
            buildings,
        }
    }

    pub(in crate::scenery) fn has_any(&self, key: TileKey) -> bool {
        self.footways.has_any(key)
    }

    pub(in crate::scenery) fn in_tile(&self, ground: &Ground, key: TileKey) -> impl Iterator<Item = Footpath> {
        self.footways
            .in_tile(key)
            .flat_map(|&index| lay(&self.buildings, ground, &self.buildings.features.footways[index]))
    }

    /// The places along a tile's pedestrian streets that are clear of the buildings and their doors.
    pub(in crate::scenery) fn furnished_places(&self, ground: &Ground, key: TileKey) -> Vec<PathsidePlace> {
        let is_free = |place: &PathsidePlace| {
            // Somebody can still pass between a wall and what stands before it.
            let behind = place.footprint().map(|corner| corner - place.inward * 0.5);
            !self.buildings.touches(&behind)
                && !is_on_way_to_door(&self.buildings, place.middle(), place.half_size_m().y)
        };
        let footways = self.footways.in_tile(key).map(|&index| &self.buildings.features.footways[index]);
        let streets =
            footways.filter(|it| it.width_m >= STREET_WIDTH_M).flat_map(|it| lay(&self.buildings, ground, it));
        streets.flat_map(|path| pathside_places(&path, ground, is_free)).collect()
    }
}

pub(crate) fn mapped_footpaths(buildings: &BuildingIndex, ground: &Ground) -> Vec<Footpath> {
    buildings.features.footways.par_iter().flat_map_iter(|footway| lay(buildings, ground, footway)).collect()
}

fn lay(buildings: &BuildingIndex, ground: &Ground, footway: &MappedFootway) -> Vec<Footpath> {
    let (tracer, points) = (FootpathBuilder { ground, is_built_on: &|place| buildings.covers(place) }, &footway.points);
    let continued = |end: usize, [inner, tip]: [usize; 2]| {
        let ahead = (points[tip] - points[inner]).normalize_or_zero();
        let places = (1..=CONTINUED_M as u8).map(|step| points[tip] + ahead * f64::from(step));
        let is_short = footway.is_loose[end] && !tracer.is_by_road(points[tip], 1.0);
        places.take_while(|&place| is_short && !buildings.covers(place)).find(|&place| tracer.is_by_road(place, 1.0))
    };
    let last = points.len() - 1;
    let line: Vec<_> =
        continued(0, [1, 0]).into_iter().chain(points.iter().copied()).chain(continued(1, [last - 1, last])).collect();
    tracer.trace(&line, footway.width_m.into(), PEOPLE_PER_M)
}
