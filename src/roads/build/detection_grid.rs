//! The record of junction detection that the grid debug view draws.

use std::sync::OnceLock;

use glam::DVec3;

use crate::geom::SpatialHash;

/// The road samples that junction detection searches, and the junctions that were found.
#[derive(Debug, Default)]
pub(crate) struct DetectionGrid {
    /// The places where three or more road sections meet, with heights like those of the samples.
    pub junctions: Vec<DVec3>,
    /// Whether z is a true height, as on generated country roads. Otherwise z is the height above the ground.
    pub heights_are_absolute: bool,
    samples: Vec<DVec3>,
    cell_m: f64,
    /// The hash is rebuilt on first use, since most runs never show the debug view.
    hash: OnceLock<SpatialHash>,
}

impl DetectionGrid {
    pub(super) fn new(samples: Vec<DVec3>, cell_m: f64, junctions: Vec<DVec3>, heights_are_absolute: bool) -> Self {
        Self { junctions, heights_are_absolute, samples, cell_m, hash: OnceLock::new() }
    }

    /// Combines the grids of several regions of an endless world.
    pub(crate) fn merged<'a>(grids: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut merged = Self { heights_are_absolute: true, ..Self::default() };
        for grid in grids {
            merged.junctions.extend_from_slice(&grid.junctions);
            merged.samples.extend_from_slice(&grid.samples);
            merged.cell_m = merged.cell_m.max(grid.cell_m);
        }
        merged
    }

    /// The spatial hash of the samples, with the same cells that junction detection uses.
    pub(crate) fn hash(&self) -> &SpatialHash {
        self.hash.get_or_init(|| SpatialHash::new(self.samples.clone(), self.cell_m.max(1.0)))
    }
}
