//! The areas of a map that cover the land: water, woods, lawns and paving.

use super::mapped_water::MappedWater;
use super::polygon_set::PolygonSet;

#[derive(Debug, Default)]
pub(crate) struct Landcover {
    /// The aridity of the map's place, from 0 where grass is green all year to 1 in a desert.
    pub aridity: f64,
    pub water: MappedWater,
    pub wood: PolygonSet,
    pub park: PolygonSet,
    /// The farmland and other open land, where no woods are invented.
    pub field: PolygonSet,
    /// The gardens and verges around buildings and streets.
    pub settled: PolygonSet,
    /// The paving around buildings, which gives way to parks and woods.
    pub yards: PolygonSet,
    pub paved: PolygonSet,
    pub sand: PolygonSet,
}
