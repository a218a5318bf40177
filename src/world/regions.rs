//! From an endless scene to what stands in one of its regions, and which regions the traffic runs on.

use glam::DVec2;
use rayon::prelude::*;

use super::build::streets;
use crate::formats::Scene;
use crate::roads::{Control, Network, NetworkError, RoadClass};
use crate::scenery::{Scenery, Settlement};
use crate::terrain::{Ground, HeightField, Works};
use crate::worldgen::{Country, Place, Region, RegionPlan};

/// The focus may stray this far out of the middle region before the traffic moves on, so that it does not dither.
const STRAY_M: f64 = 300.0;
/// Houses run on this far, as a share of a place's radius, along the roads out of it.
const SPRAWL: f64 = 1.2;

pub(crate) struct Planner {
    pub country: Country,
    control: Control,
}

/// A region's plan, and the network of its own roads.
pub(crate) struct Built {
    pub region: Region,
    pub plan: RegionPlan,
    pub network: Network,
}

impl Planner {
    pub(crate) fn of(scene: &Scene) -> Self {
        Self {
            country: Country { field: HeightField::new(&scene.terrain), drive_on: scene.traffic.drive_on },
            control: scene.traffic.control,
        }
    }

    pub(crate) fn build(&self, region: Region) -> Result<Built, NetworkError> {
        let mut plan = self.country.plan(region);
        let ground = |place| self.country.field.dry_height(place, 0.0);
        let network = Network::build(&std::mem::take(&mut plan.roads), self.country.drive_on, self.control, &ground)?;
        network.warnings.iter().for_each(|warning| log::debug!("region {region}: {warning}"));
        Ok(Built { region, plan, network })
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

    /// `ground` has at least its own works.
    pub(crate) fn scenery(&self, ground: &Ground) -> Scenery {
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
        Scenery::lay_out(ground, &streets, &towns, ground.settings().seed ^ bytemuck::cast::<_, u64>(self.region.0))
    }
}

/// The middle one of the nine regions that the traffic should run on.
pub(crate) fn middle_for(focus: DVec2, middle: Region) -> Region {
    if middle.distance_m(focus) > STRAY_M { Region::containing(focus) } else { middle }
}
