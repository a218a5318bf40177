//! The areas of a map that cover the land: water, woods, lawns and paving.

use super::mapped_water::Water;
use super::polygon_set::Zone;

#[derive(Debug, Default)]
pub(crate) struct Landcover {
    /// From 0 to 1.
    pub aridity: f64,
    pub water: Water,
    pub wood: Zone,
    pub park: Zone,
    /// Nothing wild grows here.
    pub field: Zone,
    /// Gardens and verges, round buildings and streets.
    pub settled: Zone,
    /// The paving round buildings, which gives way to parks and woods.
    pub yards: Zone,
    pub paved: Zone,
    pub sand: Zone,
}
