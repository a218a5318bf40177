//! The buildings, areas, waterways, coastlines and footways of a map, in world coordinates.

use glam::DVec2;

use crate::geom::{Aabb, CrossingMarking, encloses, signed_area_m2};

/// A polygon with holes. The outer ring runs anticlockwise and the holes clockwise. No ring repeats its first point.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MappedPolygon {
    pub outer: Vec<DVec2>,
    pub holes: Vec<Vec<DVec2>>,
}

impl MapFeatures {
    /// The number of buildings, however many parts each has.
    pub(crate) fn building_count(&self) -> usize {
        self.buildings.iter().filter(|building| building.role != BuildingRole::Part).count()
    }
}

impl MappedPolygon {
    /// All the polygon's rings, starting with the outer ring.
    pub(in crate::scenery) fn rings(&self) -> impl Iterator<Item = &Vec<DVec2>> + Clone {
        std::iter::once(&self.outer).chain(&self.holes)
    }

    pub(crate) fn covers(&self, place: DVec2) -> bool {
        self.rings().filter(|ring| encloses(ring, place)).count() == 1
    }

    /// The centre of the polygon's bounding box.
    pub(in crate::scenery) fn centre(&self) -> DVec2 {
        Aabb::from_points(self.outer.iter().copied()).centre()
    }

    /// The polygon's area, without its holes.
    pub(crate) fn area_m2(&self) -> f64 {
        self.rings().map(|ring| signed_area_m2(ring)).sum()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BuildingUse {
    #[default]
    Unknown,
    House,
    Flats,
    Commercial,
    Industrial,
    Worship,
    /// A garage, a shed or a hut.
    Outbuilding,
    /// A roof with no walls.
    Canopy,
}

/// How a mapped shape belongs to a building.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BuildingRole {
    #[default]
    Whole,
    Part,
    /// An outline that is not drawn, because its parts are, or because a larger building hides it.
    Outline,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MappedBuilding {
    /// The building's footprints. A building that is mapped as a multipolygon can have several.
    pub outlines: Vec<MappedPolygon>,
    pub height_m: Option<f32>,
    pub levels: Option<f32>,
    /// Whether the roof is flat, if the map states its shape.
    pub flat_roof: Option<bool>,
    pub used_as: BuildingUse,
    pub role: BuildingRole,
    /// The height of the open space under the building.
    pub min_height_m: f32,
    /// The sRGB colours that the map states, as `0xRRGGBB`.
    pub wall_colour: Option<u32>,
    pub roof_colour: Option<u32>,
}

impl MappedBuilding {
    /// The outlines that have walls, each with its index.
    pub(in crate::scenery) fn walled_outlines(&self) -> impl Iterator<Item = (u32, &MappedPolygon)> {
        (0..).zip(&self.outlines).filter(|(_, outline)| outline.outer.len() > 2 && self.used_as != BuildingUse::Canopy)
    }
}

/// The kind of land or water that covers a mapped area.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MappedCover {
    Water,
    Wood,
    Park,
    Field,
    Sand,
    CarPark,
    Paved,
    /// A breakwater or a pier, which is paved and stands clear of any water round it.
    HarbourWall,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MappedArea {
    pub outline: MappedPolygon,
    pub cover: MappedCover,
}

/// A river, canal or stream that is mapped as a line. Its points run downstream.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Waterway {
    pub points: Vec<DVec2>,
    pub width_m: f32,
}

/// A way for people, from one fork or end to the next.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MappedFootway {
    pub points: Vec<DVec2>,
    pub width_m: f32,
    /// Whether no other footway meets the first point, and the last.
    pub is_loose: [bool; 2],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MapFeatures {
    pub buildings: Vec<MappedBuilding>,
    pub areas: Vec<MappedArea>,
    pub waterways: Vec<Waterway>,
    /// The coastlines, joined end to end and with the land on their left. A line is open where the map is clipped.
    pub coastlines: Vec<Vec<DVec2>>,
    pub footways: Vec<MappedFootway>,
    /// The crossings at which people have priority.
    pub crossings: Vec<(DVec2, CrossingMarking)>,
    pub bus_stops: Vec<DVec2>,
}

impl MapFeatures {
    /// Points that show how far the map's buildings and water extend. Points far from all the `roads` are left out.
    pub(crate) fn extent_points(&self, roads: &[DVec2]) -> Vec<DVec2> {
        const MAX_DISTANCE_FROM_ROADS_M: f64 = 12_000.0;
        let Aabb { min, max } = Aabb::from_points(roads.iter().copied()).expanded(MAX_DISTANCE_FROM_ROADS_M);
        let buildings = self.buildings.iter().filter_map(|building| building.outlines.first()?.outer.first());
        let shores =
            self.areas.iter().filter(|area| area.cover == MappedCover::Water).flat_map(|area| &area.outline.outer);
        let points = buildings.chain(shores).chain(self.waterways.iter().flat_map(|stream| &stream.points)).copied();
        points.filter(|at| at.cmpgt(min).all() && at.cmplt(max).all()).collect()
    }
}
