//! A scene's roads, built once and without streaming: all of a bounded scene, or some regions of an endless scene.
//!
//! Every command and every [`Simulation`](crate::world::Simulation) starts from a [`StaticWorld`].

use std::sync::Arc;

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::bounded::BoundedBuilder;
use super::record::BuildRecord;
use super::region::{BuiltRegion, RegionBuilder};
use crate::formats::{DriveEvent, Scene, TimedDriveEvent};
use crate::geom::{Aabb, Frontage};
use crate::roads::{DetectionGrid, Network, NetworkError, SweepCache};
use crate::terrain::Ground;
use crate::traffic::TrafficSettings;
use crate::world::geometry::WorldGeometry;
use crate::worldgen::Region;

/// A built network, from which the ground and the scenery can be built on demand. A clone shares the network.
#[derive(Clone)]
pub(crate) struct StaticWorld {
    pub network: Arc<Network>,
    pub(in crate::world) source: RoadSource,
}

/// What a [`StaticWorld`]'s network was built from.
#[derive(Clone)]
pub(in crate::world) enum RoadSource {
    Bounded(BoundedBuilder, Arc<BuildRecord>),
    /// The regions are sorted.
    Endless(RegionBuilder, Vec<BuiltRegion>),
}

impl StaticWorld {
    /// The longest side of an area worth asking for. Each region in the area takes about half a second of a core.
    pub(crate) const LONGEST_SIDE_M: f64 = 70_000.0;

    /// Builds a whole bounded scene, or the regions of an endless scene that `area` touches.
    pub(crate) fn covering(scene: &Scene, area: Aabb) -> Result<Self, NetworkError> {
        let Aabb { min, max } = area.map(|corner| Region::containing(corner).0);
        Self::build(scene, (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |y| Region(IVec2::new(x, y)))))
    }

    /// Builds a whole bounded scene, or the region of an endless scene at `position` and `rings` of regions round it.
    pub(crate) fn around(scene: &Scene, position: DVec2, rings: i32) -> Result<Self, NetworkError> {
        Self::build(scene, Region::containing(position).with_neighbours(rings))
    }

    /// Builds what [`Self::around`] does, unless a drive says which regions its world began with.
    pub(crate) fn for_drive(
        scene: &Scene,
        drive: &[TimedDriveEvent],
        position: DVec2,
        rings: i32,
    ) -> Result<Self, NetworkError> {
        match drive.first() {
            Some(&(0.0, DriveEvent::Regions(regions))) => Self::build(scene, regions.iter()),
            _ => Self::around(scene, position, rings),
        }
    }

    /// The samples and junctions that the network was built from.
    pub(crate) fn detection_grid(&self) -> DetectionGrid {
        match &self.source {
            RoadSource::Bounded(_, record) => record.detection.clone(),
            RoadSource::Endless(_, regions) => {
                DetectionGrid::merged(regions.iter().map(|built| &built.record.detection))
            }
        }
    }

    fn build(scene: &Scene, regions: impl Iterator<Item = Region>) -> Result<Self, NetworkError> {
        if scene.is_endless() {
            let builder = RegionBuilder::of(scene);
            let regions = builder.build_all(regions)?;
            Ok(Self { network: builder.join(&regions).into(), source: RoadSource::Endless(builder, regions) })
        } else {
            let builder = BoundedBuilder::of(scene);
            let (network, record) = builder.build_network(&scene.traffic, &SweepCache::default())?;
            record.warnings.iter().for_each(|warning| log::warn!("{warning}"));
            Ok(Self { network: network.into(), source: RoadSource::Bounded(builder, record.into()) })
        }
    }

    /// Frees what only a window's edits and debug views would read.
    pub(crate) fn without_record(mut self) -> Self {
        if let RoadSource::Bounded(_, record) = &mut self.source {
            *record = Arc::default();
        }
        self
    }

    /// The regions that were built. A bounded scene has none.
    pub(crate) fn regions(&self) -> &[BuiltRegion] {
        match &self.source {
            RoadSource::Bounded(..) => &[],
            RoadSource::Endless(_, regions) => regions,
        }
    }

    /// The messages for the user about roads and edits that could not be built as given.
    pub(crate) fn warnings(&self) -> Vec<String> {
        match &self.source {
            RoadSource::Bounded(_, record) => record.warnings.clone(),
            RoadSource::Endless(_, regions) => regions.iter().flat_map(|built| built.record.warnings.clone()).collect(),
        }
    }

    /// Builds the land, cut and filled to carry the roads.
    pub(crate) fn build_ground(&self) -> Ground {
        match &self.source {
            RoadSource::Bounded(builder, _) => builder.build_ground(&self.network),
            RoadSource::Endless(builder, regions) => {
                builder.ground_with(regions.iter().map(|built| built.earthworks().into()).collect())
            }
        }
    }

    /// Builds the ground and the scenery.
    pub(crate) fn build_geometry(&self) -> Result<WorldGeometry, NetworkError> {
        match &self.source {
            RoadSource::Bounded(builder, record) => Ok(builder.build_geometry(Arc::clone(&self.network), record)),
            RoadSource::Endless(builder, regions) => {
                let drawable: Result<Vec<_>, _> =
                    regions.par_iter().map(|built| builder.build_drawable(built)).collect();
                Ok(builder.assemble_geometry(drawable?))
            }
        }
    }

    /// The doorways, footpaths, driveways and car parks, or none if nobody walks.
    pub(crate) fn frontage(&self, traffic: &TrafficSettings) -> Result<Frontage, NetworkError> {
        match &self.source {
            RoadSource::Bounded(builder, record) => Ok(builder.frontage(&self.network, record, traffic)),
            RoadSource::Endless(builder, regions) => builder.frontage(regions, traffic),
        }
    }

    /// Counts the generated buildings, which means placing them all. A map's own buildings are not counted.
    pub(crate) fn generated_building_count(&self) -> Result<usize, NetworkError> {
        match &self.source {
            RoadSource::Bounded(builder, record) => Ok(builder.generated_building_count(&self.network, record)),
            RoadSource::Endless(builder, regions) => {
                let count =
                    |built: &BuiltRegion| Ok(builder.build_scenery(built, built.earthworks().into())?.building_count());
                regions.iter().map(count).sum()
            }
        }
    }
}
