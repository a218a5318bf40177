//! The scenery of a map: its buildings, what covers its land, and the trees that go with that.
//!
//! Little is worked out until a tile asks for it, so that a city opens as fast as a village.

mod block;
mod cover;
mod design;
mod hips;
mod plan;
mod sea;
#[cfg(test)]
mod tests;
mod woods;

use std::sync::Arc;

use fastrand::Rng;
use glam::DVec3;

pub(crate) use self::cover::landcover;
use self::design::{Climate, Neighbourhoods};
pub(crate) use self::sea::sea;
use super::Detail;
use super::mapped::MapFeatures;
use super::sowing::{Plot, Spot};
use super::wild::Seedling;
use crate::geom::{Filing, Mesh, TileKey};
use crate::terrain::Ground;

pub(super) struct Charted {
    features: Arc<MapFeatures>,
    /// Each outline, by its building's index and its own.
    outlines: Filing<(usize, usize)>,
    neighbourhoods: Neighbourhoods,
    latitude_deg: f64,
}

impl Charted {
    pub(super) fn new(features: Arc<MapFeatures>, latitude_deg: f64) -> Self {
        let mut outlines = Vec::new();
        for (index, building) in features.buildings.iter().enumerate() {
            for (part, outline) in building.outlines.iter().enumerate().filter(|(_, outline)| outline.outer.len() > 2) {
                outlines.push((plan::middle(&outline.outer), (index, part)));
            }
        }
        let neighbourhoods = Neighbourhoods::new(&features.buildings);
        Self { outlines: outlines.into_iter().collect(), neighbourhoods, latitude_deg, features }
    }

    pub(super) fn has_any(&self, key: TileKey) -> bool {
        self.outlines.has_any(key)
    }

    /// Draws a tile's buildings into each mesh.
    pub(super) fn build(&self, ground: &Ground, key: TileKey, origin: DVec3, meshes: &mut [(Detail, Mesh)]) {
        for &(index, part) in self.outlines.within(key) {
            let (building, seed) = (&self.features.buildings[index], index as u64);
            let Some(plan) = plan::Plan::new(&building.outlines[part], ground, key) else { continue };
            let climate = Climate::at(self.latitude_deg, plan.low_m);
            let design = design::design(building, &plan, &self.neighbourhoods, climate, seed);
            for rings in plan.clear_of_roads(ground, key, design.eaves_m) {
                let block = block::Block { rings, floor_m: plan.low_m, footing_m: plan.footing_m, design };
                meshes.iter_mut().for_each(|(detail, mesh)| block.draw(mesh, origin, *detail));
            }
        }
    }

    pub(super) fn tree(&self, plot: &Plot, spot: &Spot, rng: &mut Rng) -> Option<Seedling> {
        woods::tree(plot, spot, self.latitude_deg, rng)
    }
}
