//! Finds the carriageways at a place, so that no pavement, parapet, pier or pole is built on another road.

use std::ops::{Range, RangeInclusive};

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geom::{Aabb, GridIndex, TileKey, encloses};
use crate::roads::Side;
use crate::roads::network::{Junction, Link};
use crate::roads::road::SAME_LEVEL_M;
use crate::roads::streetside::cross_section::lane_edge_point;

const CELL_M: f64 = 12.0;
/// No part of a tile's mesh reaches further than this beyond the tile's square.
const OVERHANG_M: f64 = 70.0;

struct CarriagewayPolygon {
    outline: Vec<DVec2>,
    height_m: f64,
}

/// The outlines of the carriageways in and near one tile.
pub(super) struct CarriagewayIndex {
    tile: TileKey,
    polygons: Vec<CarriagewayPolygon>,
    /// The indices of the polygons that may reach into each cell.
    grid: GridIndex<Vec<u32>>,
}

impl CarriagewayIndex {
    pub(super) fn new(tile: TileKey) -> Self {
        Self { tile, polygons: Vec::new(), grid: GridIndex::new(CELL_M) }
    }

    /// Adds the segments between some points of a link's centre line, where those segments are near the tile.
    pub(super) fn add_link(&mut self, link: &Link, points: RangeInclusive<usize>) {
        for (at, point) in points.skip(1).map(|at| (at, link.centre.points()[at])) {
            if self.tile.distance_m(point.xy()) < OVERHANG_M {
                let corners = [(at - 1, Side::Right), (at, Side::Right), (at, Side::Left), (at - 1, Side::Left)];
                self.add(corners.map(|(at, side)| lane_edge_point(link, at, side).position).iter(), point.z);
            }
        }
    }

    /// Adds a junction's surface, if the junction is near the tile.
    pub(super) fn add_junction(&mut self, junction: &Junction) {
        if self.tile.distance_m(junction.centre.xy()) < 2.0 * OVERHANG_M {
            self.add(junction.kerbs.iter().flatten(), junction.centre.z);
        }
    }

    /// Whether a carriageway lies at a point, at about the point's height.
    pub(super) fn is_road(&self, point: DVec3) -> bool {
        self.has_road(point.xy(), point.z - SAME_LEVEL_M..point.z + SAME_LEVEL_M)
    }

    /// Whether a carriageway lies below a point, on a lower level.
    pub(super) fn is_over_road(&self, point: DVec3) -> bool {
        self.has_road(point.xy(), f64::MIN..point.z - SAME_LEVEL_M)
    }

    fn has_road(&self, point: DVec2, heights_m: Range<f64>) -> bool {
        let mut nearby = self.grid.items_at(point).iter().map(|&patch| &self.polygons[patch as usize]);
        nearby.any(|patch| heights_m.contains(&patch.height_m) && encloses(&patch.outline, point))
    }

    fn add<'a>(&mut self, outline: impl Iterator<Item = &'a DVec3>, height_m: f64) {
        let outline: Vec<DVec2> = outline.map(|point| point.xy()).collect();
        self.grid.insert_in_box(Aabb::from_points(outline.iter().copied()), self.polygons.len() as u32);
        self.polygons.push(CarriagewayPolygon { outline, height_m });
    }
}
