//! The car parks of a map. Each is laid out only when a tile or the traffic asks for it.

mod layout;
mod mesh;

use std::sync::Arc;

use rayon::prelude::*;

pub(in crate::scenery) use self::layout::lamp_places;
use self::layout::lay_rows;
pub(in crate::scenery) use self::mesh::mesh_car_park;
use crate::geom::{Aabb, CarParkRow, TileIndex, TileKey};
use crate::scenery::mapped::{BuildingIndex, MapFeatures, MappedCover, MappedPolygon};
use crate::terrain::Ground;

/// A wider outline than this is only paved, since one stray node could give it millions of spaces.
const MAX_SIDE_M: f64 = 600.0;

pub(in crate::scenery) struct MappedCarParks {
    buildings: Arc<BuildingIndex>,
    /// The index of each car park among the map's areas, filed by its middle.
    areas: TileIndex<usize>,
}

fn car_parks(features: &MapFeatures) -> impl Iterator<Item = (usize, &MappedPolygon)> {
    let mapped = features.areas.iter().enumerate().filter(|(_, area)| area.cover == MappedCover::CarPark);
    mapped.map(|(index, area)| (index, &area.outline)).filter(|(_, outline)| {
        outline.outer.len() > 2
            && Aabb::from_points(outline.rings().flatten().copied()).size().max_element() < MAX_SIDE_M
    })
}

impl MappedCarParks {
    pub(in crate::scenery) fn new(buildings: Arc<BuildingIndex>) -> Self {
        let areas = car_parks(&buildings.features).map(|(index, outline)| (outline.centre(), index)).collect();
        Self { buildings, areas }
    }

    pub(in crate::scenery) fn has_any(&self, key: TileKey) -> bool {
        self.areas.has_any(key)
    }

    /// Lays out a tile's car parks.
    pub(in crate::scenery) fn in_tile(
        &self,
        ground: &Ground,
        key: TileKey,
    ) -> impl Iterator<Item = (&MappedPolygon, Vec<CarParkRow>)> {
        let outlines = self.areas.in_tile(key).map(|&index| &self.buildings.features.areas[index].outline);
        outlines.map(|outline| (outline, lay_rows(outline, &self.buildings, ground)))
    }
}

pub(crate) fn mapped_car_park_rows(buildings: &BuildingIndex, ground: &Ground) -> Vec<CarParkRow> {
    let outlines: Vec<_> = car_parks(&buildings.features).collect();
    outlines.into_par_iter().flat_map_iter(|(_, outline)| lay_rows(outline, buildings, ground)).collect()
}
