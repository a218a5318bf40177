//! What stands still on the land, roads included, and the mesh of any one tile of it.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use crate::geom::{Mesh, TileDetail, TileKey};
use crate::roads::Network;
use crate::roads::mesh::{RoadPlan, RoadTile, SignalHead, Surfaces, Surroundings};
use crate::scenery::{Scenery, Stand, Sward};
use crate::terrain::{ChunkKey, Ground};
use crate::worldgen::{Region, RegionPlan};

/// Nothing of a region's stands farther than this outside it.
const OVERHANG_M: f64 = 64.0;

pub(crate) struct Townscape {
    ground: Arc<Ground>,
    districts: Vec<Arc<District>>,
    /// What grows where there is no district.
    wild: Scenery,
}

/// What stands in one region, or in the whole of a bounded scene.
pub(crate) struct District {
    pub region: Option<Region>,
    pub network: Arc<Network>,
    /// Empty in a bounded scene.
    pub plan: Arc<RegionPlan>,
    roads: RoadPlan,
    scenery: Scenery,
}

/// Its vertices are relative to its origin.
#[derive(Debug)]
pub(crate) struct TownTile {
    pub key: TileKey,
    pub origin: DVec3,
    /// Of its surfaces and solids.
    pub bounds: [Vec3; 2],
    pub surfaces: Surfaces,
    /// Buildings, bridges and signs.
    pub solids: Mesh,
    /// A lighter version of those, for coarse shadow maps, if they are in full detail.
    pub casters: Option<Mesh>,
    pub signals: Vec<SignalHead>,
    pub stand: Stand,
}

impl District {
    pub(super) fn new(region: Option<Region>, network: Arc<Network>, scenery: Scenery, plan: Arc<RegionPlan>) -> Self {
        Self { region, roads: RoadPlan::new(&network), network, plan, scenery }
    }
}

/// The box that holds everything of a region's.
pub(super) fn reach(region: Region) -> [DVec2; 2] {
    let [min, max] = region.bounds();
    [min - OVERHANG_M, max + OVERHANG_M]
}

pub(super) fn meets_square([min, max]: [DVec2; 2], corner: DVec2, size_m: f64) -> bool {
    min.cmplt(corner + size_m).all() && max.cmpgt(corner).all()
}

impl Townscape {
    /// Of a bounded scene.
    pub(crate) fn new(network: Arc<Network>, ground: Arc<Ground>, scenery: Scenery) -> Self {
        Self {
            ground,
            districts: vec![Arc::new(District::new(None, network, scenery, Arc::default()))],
            wild: Scenery::default(),
        }
    }

    pub(super) fn of_regions(ground: Arc<Ground>, districts: Vec<Arc<District>>) -> Self {
        Self { ground, districts, wild: Scenery::wild() }
    }

    pub(crate) fn ground(&self) -> &Arc<Ground> {
        &self.ground
    }

    pub(crate) fn districts(&self) -> &[Arc<District>] {
        &self.districts
    }

    fn districts_in(&self, key: TileKey) -> impl Iterator<Item = &Arc<District>> {
        self.districts.iter().filter(move |district| {
            district.region.is_none_or(|region| meets_square(reach(region), key.corner(), key.size_m()))
        })
    }

    /// A tile that has plants lies within one region.
    fn scenery_at(&self, point: DVec2) -> &Scenery {
        let own = self
            .districts
            .iter()
            .find(|district| district.region.is_none_or(|region| region == Region::containing(point)));
        own.map_or(&self.wild, |district| &district.scenery)
    }

    /// False only of a tile that would be empty.
    pub(super) fn has_any(&self, key: TileKey) -> bool {
        self.wild.has_any(key)
            || self.districts_in(key).any(|district| district.roads.has_any(key) || district.scenery.has_any(key))
    }

    pub(crate) fn tile(&self, key: TileKey) -> TownTile {
        let (middle, spacing_m) = (key.corner() + key.size_m() / 2.0, f64::from(1 << key.level));
        let origin = middle.extend(self.ground.height(middle, key.size_m() / 16.0).round());
        let land = Surroundings {
            height_m: &|point| self.ground.height(point, spacing_m),
            is_settled: &|point| self.ground.is_settled(point),
        };
        let mut roads = RoadTile::new(origin);
        self.districts_in(key).for_each(|district| district.roads.add_to(&mut roads, &district.network, key, land));
        let RoadTile { surfaces, structures, signals, .. } = roads;
        let casters = (key.detail() == TileDetail::Near).then(|| (TileDetail::Far, structures.clone()));
        let mut meshes: Vec<_> = [(key.detail(), structures)].into_iter().chain(casters).collect();
        self.districts_in(key).for_each(|district| district.scenery.draw(&self.ground, key, origin, &mut meshes));
        let mut meshes = meshes.into_iter().map(|(_, mesh)| mesh);
        let (solids, casters) = (meshes.next().unwrap_or_default(), meshes.next());
        let positions = solids.vertices.iter().map(|vertex| Vec3::from(vertex.position));
        let positions = positions.chain(surfaces.vertices.iter().map(|vertex| vertex.position));
        let bounds = positions.fold([Vec3::MAX, Vec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        TownTile {
            key,
            origin,
            bounds,
            surfaces,
            solids,
            casters,
            signals,
            stand: self.scenery_at(middle).stand(&self.ground, key),
        }
    }

    pub(super) fn sward(&self, key: ChunkKey) -> Option<Sward> {
        self.scenery_at(key.origin() + key.size_m() / 2.0).sward(&self.ground, key)
    }
}

impl TownTile {
    pub(super) fn bytes(&self) -> usize {
        let meshes = self.casters.iter().chain([&self.solids]);
        let solids: usize = meshes.map(|mesh| size_of_val(&mesh.vertices[..]) + size_of_val(&mesh.indices[..])).sum();
        let surfaces = size_of_val(&self.surfaces.vertices[..]) + size_of_val(&self.surfaces.indices[..]);
        solids + surfaces + size_of_val(&self.stand.plants[..])
    }
}
