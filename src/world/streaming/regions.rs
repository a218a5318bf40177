//! Streams the regions of an endless world round a focus, which is the camera or a followed vehicle.
//!
//! The traffic runs on the centre region and its eight neighbours. A world that is drawn also keeps the regions
//! beyond those nine, as far as roads can be seen.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use glam::DVec2;
use rayon::prelude::*;

use super::streamer::{ReceiveMode, Streamer};
use crate::geom::Aabb;
use crate::roads::{self, Edits};
use crate::world::build::{BuiltRegion, DrawableRegion, RegionBuilder};
use crate::world::geometry::{GeometryUpdate, RegionGeometry, WorldGeometry};
use crate::world::pool::Pool;
use crate::worldgen::Region;

/// The focus may go this far outside the centre region before another region becomes the centre. The margin stops a
/// focus that moves along a border from swapping the network again and again.
const CENTRE_HYSTERESIS_M: f64 = 300.0;
/// A region is kept until it is this much farther away than the distance at which it is wanted.
const EVICTION_MARGIN_M: f64 = 1000.0;
/// A region's distance is scaled by this factor in the job queue, so that regions are built well ahead of the terrain.
const QUEUE_DISTANCE_FACTOR: f64 = 0.3;
/// New regions wait for the first view's terrain and tiles, unless the camera has moved this far from its start.
const FIRST_VIEW_RADIUS_M: f64 = 300.0;
/// The distance added to a job to queue it behind all terrain and tiles.
const BACK_OF_QUEUE_M: f64 = 1e6;

struct ResidentRegion {
    built: BuiltRegion,
    /// The region's scenery and earthworks, or `None` in a world that is not drawn.
    drawable: Option<DrawableRegion>,
}

/// A region that a job has built, with the areas that look different because of it.
type RegionJobOutput = (ResidentRegion, Vec<Aabb>);

/// Decides which regions of an endless world are built and kept.
pub(crate) struct RegionStreamer {
    builder: Arc<RegionBuilder>,
    regions: Streamer<Region, Option<ResidentRegion>, RegionJobOutput>,
    /// The middle region of the nine that the traffic should run on.
    centre: Region,
    /// Whether each region is built with its scenery and earthworks.
    is_drawn: bool,
    /// The camera's first position, for as long as new regions wait for the first view.
    first_view: Option<DVec2>,
}

impl RegionStreamer {
    /// Starts with a sorted square of built regions, whose middle region becomes the centre.
    pub(crate) fn new(builder: RegionBuilder, built: Vec<BuiltRegion>) -> Self {
        let (centre, mut regions) = (built[built.len() / 2].region, Streamer::new("planning a region"));
        built
            .into_iter()
            .for_each(|built| regions.insert(built.region, Some(ResidentRegion { built, drawable: None })));
        Self { builder: Arc::new(builder), regions, centre, is_drawn: false, first_view: None }
    }

    /// Builds the geometry of the resident regions. Every later region is built with its geometry too.
    pub(crate) fn start_drawing(&mut self, eye: DVec2) -> Result<WorldGeometry> {
        (self.is_drawn, self.first_view) = (true, Some(eye));
        let residents: Vec<&mut ResidentRegion> = self.regions.states_mut().flatten().collect();
        residents.into_par_iter().try_for_each(|resident| -> Result<()> {
            resident.drawable = Some(self.builder.build_drawable(&resident.built)?);
            Ok(())
        })?;
        Ok(self.geometry())
    }

    pub(crate) fn builder(&self) -> &Arc<RegionBuilder> {
        &self.builder
    }

    pub(crate) fn resident(&self, region: Region) -> Option<&BuiltRegion> {
        Some(&self.regions.get(region)?.as_ref()?.built)
    }

    /// The resident regions among the nine that the traffic should run on, or `None` until the centre is resident.
    pub(crate) fn traffic_regions(&self) -> Option<Vec<&BuiltRegion>> {
        self.resident(self.centre)?;
        Some(self.centre.with_neighbours(1).filter_map(|region| self.resident(region)).collect())
    }

    /// Has the regions that the new edits change built again. The old regions stay until then.
    pub(crate) fn set_edits(&mut self, edits: Arc<Edits>) {
        let (old, new) = (Arc::clone(&self.builder), Arc::new(self.builder.edited(edits)));
        self.regions.retry_failed();
        self.regions.invalidate(|region, _| old.edits_hash(region) != new.edits_hash(region));
        self.builder = new;
    }

    /// Whether a resident region has yet to be built again with the latest edits.
    pub(crate) fn is_rebuilding(&self) -> bool {
        self.regions.pending().any(|(_, resident)| resident.is_some())
    }

    /// Streams the regions within `reach_m` of `focus` for one frame, and never waits.
    pub(crate) fn update(
        &mut self,
        pool: &Pool,
        focus: DVec2,
        reach_m: f64,
        is_view_complete: impl FnOnce() -> bool,
    ) -> Option<GeometryUpdate> {
        self.first_view.take_if(|start| is_view_complete() || start.distance(focus) > FIRST_VIEW_RADIUS_M);
        let wanted = self.recentre_and_list_wanted(focus, reach_m);
        self.regions.request(pool, wanted, |region, old| {
            pool.limit_parallelism(region_job(&self.builder, region, old.as_ref(), self.is_drawn))
        });
        let mut changed_areas = self.evict(focus, reach_m);
        self.regions.receive(pool, ReceiveMode::Poll, |_, state, output| {
            if let Some((resident, changed)) = output {
                *state = Some(resident);
                changed_areas.extend(changed);
            }
            ControlFlow::Continue(())
        });
        self.geometry_update(changed_areas)
    }

    /// Blocks until every region within `reach_m` of `focus` is built.
    pub(crate) fn update_blocking(&mut self, focus: DVec2, reach_m: f64) -> Result<Option<GeometryUpdate>> {
        self.first_view = None;
        let (wanted, mut changed_areas) = (self.recentre_and_list_wanted(focus, reach_m), Vec::new());
        self.regions.build_in_parallel(
            wanted,
            |region, old| region_job(&self.builder, region, old.as_ref(), self.is_drawn),
            |state, (resident, changed)| {
                *state = Some(resident);
                changed_areas.extend(changed);
            },
        )?;
        changed_areas.extend(self.evict(focus, reach_m));
        Ok(self.geometry_update(changed_areas))
    }

    /// The distance from `eye` to the nearest region that is not resident.
    pub(crate) fn nearest_missing_m(&self, eye: DVec2) -> f64 {
        let missing = Region::containing(eye).with_neighbours(4).filter(|&region| self.resident(region).is_none());
        missing.map(|region| region.distance_m(eye)).fold(f64::MAX, f64::min)
    }

    /// Moves the centre after `focus`, and lists the wanted regions, each with its distance in the job queue.
    fn recentre_and_list_wanted(&mut self, focus: DVec2, reach_m: f64) -> Vec<(f64, Region)> {
        if self.centre.distance_m(focus) > CENTRE_HYSTERESIS_M {
            self.centre = Region::containing(focus);
        }
        let delay_m = self.first_view.map_or(0.0, |_| BACK_OF_QUEUE_M);
        let candidates = self.centre.with_neighbours(((reach_m + EVICTION_MARGIN_M) / Region::SIDE_M) as i32 + 2);
        let queue_distance_m = |region: Region| match self.resident(region) {
            // A resident region has a job only after an edit, which the user is waiting to see.
            Some(_) => is_in_reach(region, self.centre, focus, reach_m + EVICTION_MARGIN_M).then_some(0.0),
            None => is_in_reach(region, self.centre, focus, reach_m)
                .then(|| region.distance_m(focus) * QUEUE_DISTANCE_FACTOR + delay_m),
        };
        candidates.filter_map(|region| Some((queue_distance_m(region)?, region))).collect()
    }

    /// Drops the regions that `focus` has left behind, and returns the areas that they covered.
    fn evict(&mut self, focus: DVec2, reach_m: f64) -> Vec<Aabb> {
        let mut emptied = Vec::new();
        self.regions.evict(
            |region| is_in_reach(region, self.centre, focus, reach_m + EVICTION_MARGIN_M),
            |region, resident| emptied.extend(resident.map(|_| RegionGeometry::extent(region))),
        );
        emptied
    }

    fn geometry_update(&self, changed_areas: Vec<Aabb>) -> Option<GeometryUpdate> {
        (self.is_drawn && !changed_areas.is_empty())
            .then(|| GeometryUpdate { geometry: self.geometry().into(), changed_areas })
    }

    fn geometry(&self) -> WorldGeometry {
        // The regions are sorted so that the result does not depend on the order in which they were built.
        let mut residents: Vec<&ResidentRegion> = self.regions.states().flatten().collect();
        residents.sort_by_key(|resident| resident.built.region);
        self.builder.assemble_geometry(residents.into_iter().filter_map(|resident| resident.drawable.clone()))
    }
}

/// Whether `region` is within `reach_m` of `focus`, or is one of the nine regions round `centre`.
fn is_in_reach(region: Region, centre: Region, focus: DVec2, reach_m: f64) -> bool {
    region.distance_m(focus) < reach_m || (region.0 - centre.0).abs().max_element() <= 1
}

/// Makes the job that builds a region. `old` is the region as it was before an edit, and its plan is reused.
fn region_job(
    builder: &Arc<RegionBuilder>,
    region: Region,
    old: Option<&ResidentRegion>,
    is_drawn: bool,
) -> impl FnOnce() -> Result<RegionJobOutput> + Send + use<> {
    let (builder, old) = (Arc::clone(builder), old.map(|old| old.built.clone()));
    move || {
        let (built, changed_areas) = match old {
            None => (builder.build(region)?, vec![RegionGeometry::extent(region)]),
            Some(old) => {
                let built = builder.rebuild(&old)?;
                let changed_areas = roads::changed_areas(&built.network, &old.network);
                (built, changed_areas)
            }
        };
        let drawable = is_drawn.then(|| builder.build_drawable(&built)).transpose()?;
        Ok((ResidentRegion { built, drawable }, changed_areas))
    }
}
