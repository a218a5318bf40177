//! The buildings of a map. Each is described only when a tile asks for it, so that a city opens as fast as a village.

mod density;
mod design;
mod doors;
mod gardens;
mod plot;
mod site;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;

use self::density::BuildingDensity;
use self::design::{MapBuildingDesign, PlotKind};
use self::doors::place_doors;
use self::gardens::{PlotSurroundings, may_have_driveway};
use self::site::BuildingSite;
use super::building::BuildingDescription;
use crate::geom::{Driveway, TileDetail, TileIndex, TileKey};
use crate::scenery::mapped::{BuildingRole, MapFeatures, RegionalClimate};
use crate::terrain::{Ground, PolygonSet};

pub(in crate::scenery) struct MapBuildings {
    features: Arc<MapFeatures>,
    /// Every outline of every building, as the building's index and the outline's index within the building.
    outlines: TileIndex<(usize, usize)>,
    density: BuildingDensity,
    latitude_deg: f64,
}

impl MapBuildings {
    pub(in crate::scenery) fn new(features: Arc<MapFeatures>, latitude_deg: f64) -> Self {
        let mut outlines = Vec::new();
        for (index, building) in
            features.buildings.iter().enumerate().filter(|(_, it)| it.role != BuildingRole::Outline)
        {
            for (part, outline) in building.outlines.iter().enumerate().filter(|(_, outline)| outline.outer.len() > 2) {
                outlines.push((outline.centre(), (index, part)));
            }
        }
        let density = BuildingDensity::new(&features.buildings);
        Self { outlines: outlines.into_iter().collect(), density, latitude_deg, features }
    }

    pub(in crate::scenery) fn has_any(&self, key: TileKey) -> bool {
        self.outlines.has_any(key)
    }

    /// Describes the buildings of a tile. An outline that a road cuts through gives one building for each part.
    /// `built` is the ground that buildings and footways take.
    pub(in crate::scenery) fn in_tile(
        &self,
        (ground, built): (&Ground, &PolygonSet),
        key: TileKey,
    ) -> impl Iterator<Item = BuildingDescription> {
        let describe = move |&(index, part): &(usize, usize)| {
            let (mapped, (site, design)) = (&self.features.buildings[index], self.design((index, part), ground, key)?);
            let plans = site.plans_clear_of_roads(ground, key, design.heights_m(&site));
            Some(plans.into_iter().map(move |plan| {
                let mut building = design.building(&site, plan, built);
                if key.detail() == TileDetail::Near {
                    building.doors = place_doors(&mapped.outlines[part], &building, (ground, built));
                }
                match design.plot {
                    _ if key.detail() == TileDetail::Distant => {}
                    PlotKind::Bare => {}
                    PlotKind::Paved => PlotSurroundings { ground, built }.add_paving(&mut building),
                    PlotKind::Gardens => {
                        let is_candidate = may_have_driveway(ground, &mapped.outlines[part].outer, index as u64);
                        PlotSurroundings { ground, built }.add_gardens(&mut building, is_candidate);
                    }
                }
                building
            }))
        };
        self.outlines.in_tile(key).filter_map(describe).flatten()
    }

    /// The spaces in the houses' front gardens, as the nearest tiles draw them.
    pub(in crate::scenery) fn driveways(&self, (ground, built): (&Ground, &PolygonSet)) -> Vec<Driveway> {
        let of_house = |&(index, part): &(usize, usize)| {
            let outline = &self.features.buildings[index].outlines[part];
            let key = may_have_driveway(ground, &outline.outer, index as u64)
                .then(|| TileKey::containing(0, outline.centre()))?;
            let (site, design) = self.design((index, part), ground, key).filter(|it| it.1.plot == PlotKind::Gardens)?;
            let plan = site.plans_clear_of_roads(ground, key, design.heights_m(&site)).into_iter().next()?;
            PlotSurroundings { ground, built }.driveway(&design.building(&site, plan, built))
        };
        self.outlines.all().par_iter().filter_map(of_house).collect()
    }

    fn design(
        &self,
        (index, part): (usize, usize),
        ground: &Ground,
        key: TileKey,
    ) -> Option<(BuildingSite, MapBuildingDesign)> {
        let mapped = &self.features.buildings[index];
        let site = BuildingSite::new(&mapped.outlines[part], ground, key)?;
        let climate = RegionalClimate::at(self.latitude_deg, site.lowest_ground_m);
        let design = MapBuildingDesign::new(mapped, &site, &self.density, climate, index as u64);
        Some((site, design))
    }
}
