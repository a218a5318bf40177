//! Everything in a world that is drawn and does not move: the ground, the roads, the buildings and the plants.
//!
//! A [`WorldGeometry`] is immutable, so workers share it while they make the meshes of its tiles.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use super::distant_roads::lift_onto_land;
use crate::geom::{Aabb, ClusteredMesh, TileKey};
use crate::roads::Network;
use crate::roads::mesh::{
    RoadSurfaces, RoadSurroundings, RoadTile, RoadTileIndex, SignalHead, add_lamp_post, add_post_top_lamp,
};
use crate::scenery::{GrassPatch, OffRoadLamp, PlantBatch, Scenery};
use crate::terrain::{ChunkKey, Ground};
use crate::worldgen::{Region, RegionPlan};

/// Nothing that belongs to a region reaches farther than this beyond the region's border.
const OVERHANG_M: f64 = 64.0;
/// Car parks and footpaths have the whitest lamps.
const OFF_ROAD_LIGHT_KIND: f32 = 1.0;

/// The ground with the roads and scenery on it, from which any tile's meshes can be made.
pub(crate) struct WorldGeometry {
    ground: Arc<Ground>,
    regions: Vec<Arc<RegionGeometry>>,
    /// The plants that grow outside all of `regions`.
    wilderness: Scenery,
}

/// The roads and scenery of one region of an endless scene, or of the whole of a bounded scene.
pub(crate) struct RegionGeometry {
    /// The region that is covered, or `None` for a bounded scene.
    region: Option<Region>,
    pub network: Arc<Network>,
    /// The region's generated roads and settlements. The plan of a bounded scene is empty.
    pub plan: Arc<RegionPlan>,
    roads: RoadTileIndex,
    pub(super) scenery: Scenery,
}

/// A new geometry, with the areas in which it differs from the geometry that it replaces.
pub(crate) struct GeometryUpdate {
    pub geometry: Arc<WorldGeometry>,
    pub changed_areas: Vec<Aabb>,
}

/// The meshes and plants of one tile. All their positions are relative to `origin`.
#[derive(Debug)]
pub(crate) struct TileMeshes {
    pub key: TileKey,
    pub origin: DVec3,
    /// The bounding box of `surfaces` and `solids`.
    pub bounds: Aabb<Vec3>,
    /// The road surfaces.
    pub surfaces: RoadSurfaces,
    /// The buildings, bridges and signs. Only a tile in full detail has simplified ones too.
    pub solids: ClusteredMesh,
    pub signals: Vec<SignalHead>,
    /// The trees and other plants that stand in the tile.
    pub plant_batch: PlantBatch,
}

impl RegionGeometry {
    pub(super) fn new(region: Option<Region>, network: Arc<Network>, scenery: Scenery, plan: Arc<RegionPlan>) -> Self {
        Self { region, roads: RoadTileIndex::new(&network), network, plan, scenery }
    }

    /// The box that holds everything that is drawn for `region`.
    pub(super) fn extent(region: Region) -> Aabb {
        region.aabb().expanded(OVERHANG_M)
    }
}

impl WorldGeometry {
    /// Makes the geometry of a bounded scene.
    pub(crate) fn new(network: Arc<Network>, ground: Arc<Ground>, scenery: Scenery) -> Self {
        let whole_scene = RegionGeometry::new(None, network, scenery, Arc::default());
        Self { ground, regions: vec![Arc::new(whole_scene)], wilderness: Scenery::default() }
    }

    /// Makes the geometry of an endless scene from the regions that are built.
    pub(super) fn from_regions(ground: Arc<Ground>, regions: Vec<Arc<RegionGeometry>>) -> Self {
        Self { ground, regions, wilderness: Scenery::wild() }
    }

    pub(crate) fn ground(&self) -> &Arc<Ground> {
        &self.ground
    }

    pub(crate) fn regions(&self) -> &[Arc<RegionGeometry>] {
        &self.regions
    }

    fn regions_overlapping(&self, key: TileKey) -> impl Iterator<Item = &Arc<RegionGeometry>> {
        let overlaps = move |region| RegionGeometry::extent(region).overlaps(key.aabb());
        self.regions.iter().filter(move |part| part.region.is_none_or(overlaps))
    }

    /// The scenery whose plants grow at `point`. A tile that is small enough to have plants lies within one region.
    fn scenery_at(&self, point: DVec2) -> &Scenery {
        let owner =
            self.regions.iter().find(|part| part.region.is_none_or(|region| region == Region::containing(point)));
        owner.map_or(&self.wilderness, |part| &part.scenery)
    }

    /// Whether a tile may have anything in it. `false` means that the tile is certainly empty.
    pub(super) fn may_have_content(&self, key: TileKey) -> bool {
        self.wilderness.may_have_content(key)
            || self.regions_overlapping(key).any(|part| part.roads.has_any(key) || part.scenery.may_have_content(key))
    }

    pub(crate) fn build_tile(&self, key: TileKey) -> TileMeshes {
        let (middle, spacing_m) = (key.corner() + key.size_m() / 2.0, f64::from(1 << key.level));
        let origin = middle.extend(self.ground.height(middle, key.size_m() / 16.0).round());
        let land = RoadSurroundings {
            height_m: &|point| self.ground.height(point, spacing_m),
            is_built_up: &|point| self.ground.is_settled(point),
        };
        let mut roads = RoadTile::new(origin);
        self.regions_overlapping(key).for_each(|part| part.roads.add_to(&mut roads, &part.network, key, land));
        let mut solids = ClusteredMesh::default();
        for RegionGeometry { scenery, .. } in self.regions_overlapping(key).map(Arc::as_ref) {
            scenery.mesh_buildings(&self.ground, key, origin, &mut solids);
            for lamp in scenery.mesh_paving(&self.ground, key, origin, &mut solids) {
                match lamp {
                    OffRoadLamp::OnArm { foot, facing } => {
                        add_lamp_post((foot, facing), OFF_ROAD_LIGHT_KIND, key.detail(), &mut roads)
                    }
                    OffRoadLamp::PostTop { foot } => {
                        add_post_top_lamp(foot, OFF_ROAD_LIGHT_KIND, key.detail(), &mut roads)
                    }
                }
            }
        }
        let RoadTile { mut surfaces, structures, signals, .. } = roads;
        if self.regions.iter().any(|part| part.region.is_some()) {
            lift_onto_land(&mut surfaces, origin, key.level, |point, spacing_m| self.ground.height(point, spacing_m));
        }
        solids.add_cluster(|full, _| full.append(&structures, |vertex| vertex));
        let of_roads = Aabb::from_points(surfaces.vertices.iter().map(|vertex| vertex.position));
        let bounds = solids.clusters.iter().fold(of_roads, |bounds, cluster| bounds.union(cluster.bounds));
        let stand = self.scenery_at(middle).plant_batch(&self.ground, key);
        TileMeshes { key, origin, bounds, surfaces, solids, signals, plant_batch: stand }
    }

    #[cfg(test)]
    pub(crate) fn building_solids(&self, key: TileKey) -> Vec<(Vec<Vec<DVec2>>, std::ops::Range<f64>)> {
        self.regions_overlapping(key).flat_map(|part| part.scenery.building_solids(&self.ground, key)).collect()
    }

    /// Builds the grass on one of the finest terrain chunks, or returns `None` if no grass grows there.
    pub(super) fn build_grass(&self, key: ChunkKey) -> Option<GrassPatch> {
        self.scenery_at(key.origin() + key.size_m() / 2.0).grass_patch(&self.ground, key)
    }
}

impl TileMeshes {
    /// The number of bytes that the renderer uploads for this tile.
    pub(super) fn upload_bytes(&self) -> usize {
        let meshes = [&self.solids.full, &self.solids.simplified].into_iter();
        let solids: usize = meshes.map(|mesh| size_of_val(&mesh.vertices[..]) + size_of_val(&mesh.indices[..])).sum();
        let surfaces = size_of_val(&self.surfaces.vertices[..]) + size_of_val(&self.surfaces.indices[..]);
        solids + surfaces + size_of_val(&self.plant_batch.plants[..])
    }
}
