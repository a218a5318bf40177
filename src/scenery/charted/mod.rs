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

use glam::DVec3;

pub(crate) use self::cover::landcover;
use self::design::{Climate, Neighbourhoods};
pub(crate) use self::sea::sea;
use super::Detail;
use super::mapped::MapFeatures;
use super::tree::Tree;
use crate::geom::{Filing, Mesh, TileKey};
use crate::terrain::{Ground, Region};

pub(super) struct Charted {
    features: Arc<MapFeatures>,
    /// Each outline, by its building's index and its own.
    outlines: Filing<(usize, usize)>,
    neighbourhoods: Neighbourhoods,
    /// No tree grows here.
    pub built: Region,
    latitude_deg: f64,
}

impl Charted {
    pub(super) fn new(features: Arc<MapFeatures>, latitude_deg: f64) -> Self {
        let (mut built, mut outlines) = (Region::default(), Vec::new());
        for (index, building) in features.buildings.iter().enumerate() {
            for (part, outline) in building.outlines.iter().enumerate().filter(|(_, outline)| outline.outer.len() > 2) {
                outline.rings().for_each(|ring| built.add_ring(ring));
                outlines.push((plan::middle(&outline.outer), (index, part)));
            }
        }
        let neighbourhoods = Neighbourhoods::new(&features.buildings);
        Self { outlines: outlines.into_iter().collect(), neighbourhoods, built, latitude_deg, features }
    }

    pub(super) fn has_any(&self, key: TileKey) -> bool {
        self.outlines.has_any(key) || key.level <= woods::COARSEST_LEVEL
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

    pub(super) fn trees(&self, ground: &Ground, key: TileKey) -> Vec<Tree> {
        woods::grow(ground, key, &self.built, self.latitude_deg)
    }
}
