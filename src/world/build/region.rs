//! Builds the network, the earthworks and the scenery of single regions of an endless scene.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::record::BuildRecord;
use super::streets::streets;
use crate::formats::Scene;
use crate::geom::Frontage;
use crate::roads::{self, Edits, JunctionControl, Network, NetworkBuilder, NetworkError, RoadClass, SweepCache};
use crate::scenery::{Scenery, TownArea};
use crate::terrain::{Earthworks, Ground, HeightField};
use crate::traffic::TrafficSettings;
use crate::world::geometry::{RegionGeometry, WorldGeometry};
use crate::worldgen::{Country, PopulatedPlace, Region, RegionPlan};

/// Houses continue along the roads out of a settlement up to this multiple of its radius.
const SPRAWL_RADIUS_FACTOR: f64 = 1.2;

/// The inputs from which any region of an endless scene is built.
#[derive(Clone)]
pub(crate) struct RegionBuilder {
    pub country: Country,
    edits: Arc<Edits>,
    control: JunctionControl,
}

/// A region's generated plan, and the network of the region's own roads with the edits applied.
#[derive(Clone)]
pub(crate) struct BuiltRegion {
    pub region: Region,
    pub plan: Arc<RegionPlan>,
    pub network: Arc<Network>,
    pub record: Arc<BuildRecord>,
    /// The [`RegionBuilder::edits_hash`] of the edits that the region was built with.
    pub edits_hash: u64,
    /// The region's earthworks and scenery, which are built on first use. The traffic's frontage is in them too.
    drawable: Arc<OnceLock<DrawableRegion>>,
}

/// What is needed to draw one region.
#[derive(Clone)]
pub(crate) struct DrawableRegion {
    geometry: Arc<RegionGeometry>,
    earthworks: Arc<Earthworks>,
}

impl RegionBuilder {
    pub(crate) fn of(scene: &Scene) -> Self {
        Self {
            country: Country { field: HeightField::new(&scene.terrain), drive_on: scene.traffic.drive_on },
            edits: Arc::clone(&scene.edits),
            control: scene.traffic.control,
        }
    }

    /// A builder for the same scene with `edits` in place of the current edits.
    pub(crate) fn edited(&self, edits: Arc<Edits>) -> Self {
        Self { edits, ..self.clone() }
    }

    /// A hash of the edits that touch `region`, or zero if no edit does.
    pub(crate) fn edits_hash(&self, region: Region) -> u64 {
        let edits = self.edits.within(region.aabb());
        if edits == Edits::default() { 0 } else { FxBuildHasher.hash_one(format!("{edits:?}")) }
    }

    /// Generates a region's roads, and builds their network.
    pub(crate) fn build(&self, region: Region) -> Result<BuiltRegion, NetworkError> {
        self.build_from_plan(region, Arc::new(self.country.plan(region)), &SweepCache::default())
    }

    /// Builds a region again with this builder's edits, and reuses the plan and the junction sweeps of `earlier`.
    pub(crate) fn rebuild(&self, earlier: &BuiltRegion) -> Result<BuiltRegion, NetworkError> {
        self.build_from_plan(earlier.region, Arc::clone(&earlier.plan), &earlier.record.sweep_cache)
    }

    fn build_from_plan(
        &self,
        region: Region,
        plan: Arc<RegionPlan>,
        earlier_sweeps: &SweepCache,
    ) -> Result<BuiltRegion, NetworkError> {
        let edits = self.edits.within(region.aabb());
        let (roads, unmatched) = self.country.edited_roads(region, &plan.roads, &edits);
        let ground = |position| self.country.field.height_clear_of_water(position, 0.0);
        let builder = NetworkBuilder::new(self.country.drive_on, self.control, &ground);
        let built = builder.with_edits(&edits).reusing(earlier_sweeps).build(&roads)?;
        let ((network, record), edits_hash) = (BuildRecord::split(built, &unmatched), self.edits_hash(region));
        // The user can do nothing about the warnings of a region that the user has not edited.
        let level = if edits_hash == 0 { log::Level::Debug } else { log::Level::Warn };
        record.warnings.iter().for_each(|warning| log::log!(level, "region {region}: {warning}"));
        Ok(BuiltRegion {
            region,
            plan,
            network: Arc::new(network),
            record: Arc::new(record),
            edits_hash,
            drawable: Arc::default(),
        })
    }

    /// Builds several regions in parallel, and returns them in the order given.
    pub(crate) fn build_all(
        &self,
        regions: impl IntoIterator<Item = Region>,
    ) -> Result<Vec<BuiltRegion>, NetworkError> {
        Vec::from_iter(regions).into_par_iter().map(|region| self.build(region)).collect()
    }

    /// Copies the regions' networks into one network, connected across their borders.
    pub(crate) fn join<'a>(&self, regions: impl IntoIterator<Item = &'a BuiltRegion>) -> Network {
        let parts = regions.into_iter().map(|built| (built.region.0, built.edits_hash, &*built.network));
        roads::join_regions(self.country.drive_on, parts)
    }

    /// The endless land, cut and filled by the given earthworks.
    pub(super) fn ground_with(&self, earthworks: Vec<Arc<Earthworks>>) -> Ground {
        Ground::for_regions(self.country.field.clone(), earthworks)
    }

    /// Places a region's buildings along its unedited streets, so that an edit does not shuffle them.
    pub(super) fn build_scenery(
        &self,
        built: &BuiltRegion,
        earthworks: Arc<Earthworks>,
    ) -> Result<Scenery, NetworkError> {
        let edited_ground = self.ground_with(vec![earthworks]);
        if built.edits_hash == 0 || built.plan.places.is_empty() {
            return Ok(built.scenery([&edited_ground; 2]));
        }
        let unedited = self.edited(Arc::default()).rebuild(built)?;
        Ok(unedited.scenery([&self.ground_with(vec![Arc::new(unedited.earthworks())]), &edited_ground]))
    }

    /// Builds a region's earthworks and scenery, which the vehicles alone do not need.
    pub(crate) fn build_drawable(&self, built: &BuiltRegion) -> Result<DrawableRegion, NetworkError> {
        if let Some(drawable) = built.drawable.get() {
            return Ok(drawable.clone());
        }
        let earthworks = Arc::new(built.earthworks());
        let scenery = self.build_scenery(built, Arc::clone(&earthworks))?;
        let geometry =
            RegionGeometry::new(Some(built.region), Arc::clone(&built.network), scenery, Arc::clone(&built.plan));
        Ok(built.drawable.get_or_init(|| DrawableRegion { geometry: Arc::new(geometry), earthworks }).clone())
    }

    /// The doorways, footpaths and driveways of some regions, or none if nobody walks.
    pub(crate) fn frontage(
        &self,
        regions: &[BuiltRegion],
        traffic: &TrafficSettings,
    ) -> Result<Frontage, NetworkError> {
        let peopled = regions.par_iter().filter(|built| traffic.has_pedestrians() && !built.plan.places.is_empty());
        let drawables: Vec<DrawableRegion> =
            peopled.map(|built| self.build_drawable(built)).collect::<Result<_, _>>()?;
        let mut frontage = Frontage::default();
        drawables.iter().for_each(|drawable| frontage.append(drawable.geometry.scenery.frontage()));
        Ok(frontage)
    }

    /// Puts drawable regions together on one ground.
    pub(crate) fn assemble_geometry(&self, regions: impl IntoIterator<Item = DrawableRegion>) -> WorldGeometry {
        let (geometries, earthworks) = regions.into_iter().map(|region| (region.geometry, region.earthworks)).unzip();
        WorldGeometry::from_regions(Arc::new(self.ground_with(earthworks)), geometries)
    }
}

impl BuiltRegion {
    pub(crate) fn earthworks(&self) -> Earthworks {
        Earthworks::new(&roads::corridors(&self.network), self.plan.clearings.clone())
    }

    /// Places buildings on the first ground, and leaves out any that obstruct a road on the second, edited ground.
    pub(crate) fn scenery(&self, grounds @ [ground, _]: [&Ground; 2]) -> Scenery {
        fn settlement(place: &PopulatedPlace) -> TownArea<'_> {
            TownArea {
                centre: place.centre,
                radius_m: place.radius_m * SPRAWL_RADIUS_FACTOR,
                centre_remoteness: place.centre_remoteness(),
                parks: &place.parks,
            }
        }
        let settlements: Vec<TownArea> = self.plan.places.iter().map(settlement).collect();
        if settlements.is_empty() {
            return Scenery::wild();
        }
        let streets = streets(&self.network, |link| {
            !link.roundabout && link.class < RoadClass::Motorway && link.backward.is_some()
        });
        let seed = ground.settings().seed ^ bytemuck::cast::<_, u64>(self.region.0);
        Scenery::lay_out_with_edits(grounds, &streets, &settlements, seed)
    }
}
