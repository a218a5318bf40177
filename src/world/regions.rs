//! From an endless scene to what stands in one of its regions, and which regions the traffic runs on.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::build::{STRAY_CHANGE, streets};
use super::townscape::District;
use crate::formats::Scene;
use crate::roads::{Control, Edits, Network, NetworkError, RoadClass};
use crate::scenery::{Scenery, Settlement};
use crate::terrain::{Ground, HeightField, Works};
use crate::worldgen::{Country, Place, Region, RegionPlan};

/// The focus may stray this far out of the middle region before the traffic moves on, so that it does not dither.
const STRAY_M: f64 = 300.0;
/// Houses run on this far, as a share of a place's radius, along the roads out of it.
const SPRAWL: f64 = 1.2;

#[derive(Clone)]
pub(crate) struct Planner {
    pub country: Country,
    pub edits: Arc<Edits>,
    control: Control,
}

/// A region's plan, and the network of its own roads as they have been edited.
pub(crate) struct Built {
    pub region: Region,
    pub plan: Arc<RegionPlan>,
    pub network: Network,
}

impl Planner {
    pub(crate) fn of(scene: &Scene) -> Self {
        Self {
            country: Country { field: HeightField::new(&scene.terrain), drive_on: scene.traffic.drive_on },
            edits: Arc::clone(&scene.edits),
            control: scene.traffic.control,
        }
    }

    pub(crate) fn edited(&self, edits: Arc<Edits>) -> Self {
        Self { edits, ..self.clone() }
    }

    /// Equal for two planners only if they have the same edits in a region, and zero if there are none.
    pub(crate) fn edition(&self, region: Region) -> u64 {
        let edits = self.edits.within(region.bounds());
        if edits == Edits::default() { 0 } else { FxBuildHasher.hash_one(format!("{edits:?}")) }
    }

    pub(crate) fn build(&self, region: Region) -> Result<Built, NetworkError> {
        self.build_planned(region, Arc::new(self.country.plan(region)), &Network::default())
    }

    pub(crate) fn build_planned(
        &self,
        region: Region,
        plan: Arc<RegionPlan>,
        earlier: &Network,
    ) -> Result<Built, NetworkError> {
        let edits = self.edits.within(region.bounds());
        let (roads, strays) = self.country.edited_roads(region, &plan.roads, &edits);
        let ground = |place| self.country.field.dry_height(place, 0.0);
        let mut network = Network::build_edited(&roads, self.country.drive_on, self.control, &edits, &ground, earlier)?;
        network.warn_at(STRAY_CHANGE, &strays);
        network.edition = self.edition(region);
        let level = if network.edition == 0 { log::Level::Debug } else { log::Level::Warn };
        network.warnings.iter().for_each(|warning| log::log!(level, "region {region}: {warning}"));
        Ok(Built { region, plan, network })
    }

    /// Its places are built along their own streets, so that an edit does not shuffle their houses.
    pub(crate) fn scenery(&self, built: &Built, works: &Arc<Works>) -> Result<Scenery, NetworkError> {
        let ground = |works: Arc<Works>| Ground::worked(self.country.field.clone(), vec![works]);
        let edited = ground(Arc::clone(works));
        if built.network.edition == 0 || built.plan.places.is_empty() {
            return Ok(built.scenery([&edited; 2]));
        }
        let unedited =
            self.edited(Arc::default()).build_planned(built.region, Arc::clone(&built.plan), &built.network)?;
        Ok(unedited.scenery([&ground(Arc::new(unedited.works())), &edited]))
    }

    pub(crate) fn settle(&self, built: Built) -> Result<(Arc<District>, Arc<Works>), NetworkError> {
        let works = Arc::new(built.works());
        let scenery = self.scenery(&built, &works)?;
        Ok((Arc::new(District::new(Some(built.region), Arc::new(built.network), scenery, built.plan)), works))
    }

    /// On all cores.
    pub(crate) fn build_all(&self, regions: impl IntoIterator<Item = Region>) -> Result<Vec<Built>, NetworkError> {
        Vec::from_iter(regions).into_par_iter().map(|region| self.build(region)).collect()
    }

    pub(crate) fn join<'a>(&self, built: impl IntoIterator<Item = &'a Built>) -> Network {
        Network::joined(self.country.drive_on, built.into_iter().map(|built| (built.region.0, &built.network)))
    }
}

impl Built {
    pub(crate) fn works(&self) -> Works {
        Works::new(&self.network.corridors(), self.plan.clearings.clone())
    }

    /// On a ground with at least its own works, less what is in the way on an edited one.
    pub(crate) fn scenery(&self, grounds @ [ground, _]: [&Ground; 2]) -> Scenery {
        fn settlement(place: &Place) -> Settlement<'_> {
            Settlement {
                centre: place.centre,
                radius_m: place.radius_m * SPRAWL,
                modesty: place.modesty(),
                parks: &place.parks,
            }
        }
        let towns: Vec<Settlement> = self.plan.places.iter().map(settlement).collect();
        if towns.is_empty() {
            return Scenery::wild();
        }
        let streets = streets(&self.network, |link| {
            !link.roundabout && !link.stand_in && link.class < RoadClass::Motorway && link.backward.is_some()
        });
        Scenery::lay_out_before(
            grounds,
            &streets,
            &towns,
            ground.settings().seed ^ bytemuck::cast::<_, u64>(self.region.0),
        )
    }
}

/// The middle one of the nine regions that the traffic should run on.
pub(crate) fn middle_for(focus: DVec2, middle: Region) -> Region {
    if middle.distance_m(focus) > STRAY_M { Region::containing(focus) } else { middle }
}
