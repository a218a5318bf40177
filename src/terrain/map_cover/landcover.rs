//! The areas of a map that cover the land: water, woods, lawns and paving.

use super::mapped_water::Water;
use super::polygon_set::Zone;

#[derive(Debug, Default)]
pub(crate) struct Landcover {
    /// The aridity of the map's place, from 0 where grass is green all year to 1 in a desert.
    pub aridity: f64,
    pub water: Water,
    pub wood: Zone,
    pub park: Zone,
    /// The farmland and other open land, where no woods are invented.
    pub field: Zone,
    /// The gardens and verges around buildings and streets.
    pub settled: Zone,
    /// The paving around buildings, which gives way to parks and woods.
    pub yards: Zone,
    pub paved: Zone,
    pub sand: Zone,
}
