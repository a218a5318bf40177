//! What a map says stands on the land, in the world's metres.

use glam::DVec2;

use crate::geom::bounds;

/// Rings do not repeat their first point. The outer one runs anticlockwise, and the holes clockwise.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    pub outer: Vec<DVec2>,
    pub holes: Vec<Vec<DVec2>>,
}

impl Outline {
    /// The outer one first.
    pub(super) fn rings(&self) -> impl Iterator<Item = &Vec<DVec2>> + Clone {
        std::iter::once(&self.outer).chain(&self.holes)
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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MappedBuilding {
    /// A multipolygon can have several.
    pub outlines: Vec<Outline>,
    pub height_m: Option<f32>,
    pub levels: Option<f32>,
    pub flat_roof: Option<bool>,
    pub used_as: BuildingUse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cover {
    Water,
    Wood,
    Park,
    Field,
    Sand,
    Paved,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MappedArea {
    pub outline: Outline,
    pub cover: Cover,
}

/// A river, canal or stream that is mapped as a line, running downstream.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Waterway {
    pub points: Vec<DVec2>,
    pub width_m: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MapFeatures {
    pub buildings: Vec<MappedBuilding>,
    pub areas: Vec<MappedArea>,
    pub waterways: Vec<Waterway>,
    /// Joined end to end, with the land on the left. Open where the map is clipped.
    pub coastlines: Vec<Vec<DVec2>>,
}

impl MapFeatures {
    /// Points on its buildings and its water, leaving out what has strayed far from the `roads`.
    pub(crate) fn extent(&self, roads: &[DVec2]) -> Vec<DVec2> {
        const STRAY_M: f64 = 12_000.0;
        let [min, max] = bounds(roads.iter().copied());
        let buildings = self.buildings.iter().filter_map(|building| building.outlines.first()?.outer.first());
        let shores = self.areas.iter().filter(|area| area.cover == Cover::Water).flat_map(|area| &area.outline.outer);
        let points = buildings.chain(shores).chain(self.waterways.iter().flat_map(|stream| &stream.points)).copied();
        points.filter(|at| at.cmpgt(min - STRAY_M).all() && at.cmplt(max + STRAY_M).all()).collect()
    }
}
