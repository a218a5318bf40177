//! Finds the walled buildings of a map by place.

use std::sync::Arc;

use glam::DVec2;

use super::features::{MapFeatures, MappedPolygon};
use crate::geom::{Aabb, GridIndex, encloses, ring_edges};

const CELL_M: f64 = 24.0;
/// A wider outline than this is not filed by cell, since one stray node could make it cover millions.
const MAX_FILED_M: f64 = 1000.0;

pub(crate) struct BuildingIndex {
    pub features: Arc<MapFeatures>,
    /// The box of each outline, with the index of its building and its own index there.
    grid: GridIndex<Vec<(Aabb, u32, u32)>>,
    oversized: Vec<(Aabb, u32, u32)>,
}

impl BuildingIndex {
    pub(crate) fn new(features: Arc<MapFeatures>) -> Self {
        let (mut grid, mut oversized) = (GridIndex::new(CELL_M), Vec::new());
        for (index, building) in (0..).zip(&features.buildings) {
            for (part, outline) in building.walled_outlines() {
                let bounds = Aabb::from_points(outline.outer.iter().copied());
                match bounds.size().max_element() > MAX_FILED_M {
                    true => oversized.push((bounds, index, part)),
                    false => grid.insert_in_box(bounds, (bounds, index, part)),
                }
            }
        }
        Self { features, grid, oversized }
    }

    /// The outlines whose boxes touch an area. One may be listed more than once.
    pub(in crate::scenery) fn outlines_in(&self, area: Aabb) -> impl Iterator<Item = &MappedPolygon> {
        let near =
            self.grid.items_near_box(area).chain(&self.oversized).filter(move |(bounds, ..)| bounds.intersects(area));
        near.map(|&(_, index, part)| &self.features.buildings[index as usize].outlines[part as usize])
    }

    /// Whether any building reaches into a ring.
    pub(in crate::scenery) fn touches(&self, ring: &[DVec2]) -> bool {
        self.outlines_in(Aabb::from_points(ring.iter().copied())).any(|outline| {
            let mut walls = outline.rings().flat_map(|own| ring_edges(own));
            outline.covers(ring[0])
                || encloses(ring, outline.outer[0])
                || walls.any(|wall| ring_edges(ring).any(|edge| edge.intersection(wall).is_some()))
        })
    }

    pub(crate) fn covers(&self, place: DVec2) -> bool {
        self.outlines_in(Aabb::around(place, 0.0)).any(|outline| outline.covers(place))
    }
}
