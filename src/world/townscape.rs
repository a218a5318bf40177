//! What stands still on the land, roads included, and the mesh of any one tile of it.

use std::sync::Arc;

use glam::DVec3;

use crate::geom::{Mesh, TileDetail, TileKey};
use crate::roads::Network;
use crate::roads::mesh::{RoadPlan, RoadTile, SignalHead, Surfaces, Surroundings};
use crate::scenery::{Scenery, Stand, Sward};
use crate::terrain::{ChunkKey, Ground};

pub(crate) struct Townscape {
    network: Arc<Network>,
    ground: Arc<Ground>,
    roads: RoadPlan,
    scenery: Scenery,
}

/// Its vertices are relative to its origin.
#[derive(Debug)]
pub(crate) struct TownTile {
    pub key: TileKey,
    pub origin: DVec3,
    pub surfaces: Surfaces,
    /// Buildings, bridges and signs.
    pub solids: Mesh,
    /// A lighter version of those, for coarse shadow maps, if they are in full detail.
    pub casters: Option<Mesh>,
    pub signals: Vec<SignalHead>,
    pub stand: Stand,
}

impl Townscape {
    pub(crate) fn new(network: Arc<Network>, ground: Arc<Ground>, scenery: Scenery) -> Self {
        Self { roads: RoadPlan::new(&network), network, ground, scenery }
    }

    /// False only of a tile that would be empty.
    pub(super) fn has_any(&self, key: TileKey) -> bool {
        self.roads.has_any(key) || self.scenery.has_any(key)
    }

    pub(crate) fn tile(&self, key: TileKey) -> TownTile {
        let middle = key.corner() + key.size_m() / 2.0;
        let origin = middle.extend(self.ground.height(middle, 0.0).round());
        let spacing_m = f64::from(1 << key.level);
        let land = Surroundings {
            height_m: &|point| self.ground.height(point, spacing_m),
            is_settled: &|point| self.ground.is_settled(point),
        };
        let RoadTile { surfaces, structures, signals, .. } = self.roads.tile(&self.network, key, origin, land);
        let casters = (key.detail() == TileDetail::Near).then(|| (TileDetail::Far, structures.clone()));
        let mut meshes: Vec<_> = [(key.detail(), structures)].into_iter().chain(casters).collect();
        self.scenery.draw(&self.ground, key, origin, &mut meshes);
        let mut meshes = meshes.into_iter().map(|(_, mesh)| mesh);
        let (solids, casters) = (meshes.next().unwrap_or_default(), meshes.next());
        TownTile { key, origin, surfaces, solids, casters, signals, stand: self.scenery.stand(&self.ground, key) }
    }

    pub(super) fn sward(&self, key: ChunkKey) -> Option<Sward> {
        self.scenery.sward(&self.ground, key)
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
