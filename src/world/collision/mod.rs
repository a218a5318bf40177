//! The world as the user's car touches it. It is made from the meshes that are drawn, so the car stops at exactly what
//! the user sees, and no rule for placing a wall or a barrier is written twice.

mod tile;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::tile::CollisionTile;
use super::geometry::WorldGeometry;
use crate::geom::{Aabb, TUNNEL_HEIGHT_M, TileKey};
use crate::traffic::{DrivingGround, FixedObstacle, Floor};

/// The furthest tiles are dropped once there are more than this.
const MAX_TILES: usize = 64;
/// A tile's contents overhang it, so a place is served by its own tile and by this many rings of neighbours.
const OVERHANG_TILES: i32 = 1;

type TileSlot = Arc<OnceLock<CollisionTile>>;

/// The tiles are built on first use, on whichever thread comes first.
pub(crate) struct CollisionWorld {
    geometry: Arc<WorldGeometry>,
    tiles: Mutex<FxHashMap<TileKey, TileSlot>>,
}

impl CollisionWorld {
    pub(super) fn new(geometry: Arc<WorldGeometry>) -> Self {
        Self { geometry, tiles: Mutex::default() }
    }

    /// The world of a new geometry, which keeps the tiles that lie clear of its changes.
    pub(super) fn updated(&self, geometry: Arc<WorldGeometry>, changed_areas: &[Aabb]) -> Self {
        let mut tiles = self.tiles.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let is_unchanged =
            |key: &TileKey| changed_areas.iter().all(|area| !area.intersects(key.aabb().expanded(key.size_m())));
        tiles.retain(|key, slot| is_unchanged(key) && slot.get().is_some());
        Self { geometry, tiles: Mutex::new(tiles) }
    }

    /// The tiles that serve a place.
    pub(super) fn keys_at(place: DVec2) -> impl Iterator<Item = TileKey> {
        TileKey::containing(0, place).with_neighbours(OVERHANG_TILES)
    }

    pub(super) fn is_built(&self, key: TileKey) -> bool {
        self.tiles.lock().unwrap_or_else(PoisonError::into_inner).get(&key).is_some_and(|slot| slot.get().is_some())
    }

    /// Builds a tile, unless it is built already.
    pub(super) fn build(&self, key: TileKey) {
        self.with_tile(key, |_| ());
    }

    /// Builds the tiles that serve a place, on all threads.
    pub(super) fn build_at(&self, place: DVec2) {
        let missing: Vec<TileKey> = Self::keys_at(place).filter(|&key| !self.is_built(key)).collect();
        missing.into_par_iter().for_each(|key| self.build(key));
    }

    fn with_tile<T>(&self, key: TileKey, read: impl FnOnce(&CollisionTile) -> T) -> T {
        let slot = {
            let mut tiles = self.tiles.lock().unwrap_or_else(PoisonError::into_inner);
            let slot = Arc::clone(tiles.entry(key).or_default());
            if tiles.len() > MAX_TILES
                && let Some(&furthest) =
                    tiles.keys().max_by_key(|other| (other.cell - key.cell).as_i64vec2().length_squared())
            {
                tiles.remove(&furthest);
            }
            slot
        };
        // Building may run other jobs of rayon's on this thread, so it must not hold the cell's lock.
        let built = slot.get().is_none().then(|| CollisionTile::build(&self.geometry, key));
        read(slot.get_or_init(|| built.expect("an empty cell has just been built for")))
    }
}

impl DrivingGround for CollisionWorld {
    fn floor(&self, wheel: DVec3) -> Floor {
        let place = wheel.truncate();
        let built = Self::keys_at(place).filter_map(|key| self.with_tile(key, |tile| tile.built_floor(wheel)));
        let built = built.max_by(|a, b| a.z.total_cmp(&b.z));
        let land = self.with_tile(TileKey::containing(0, place), |tile| tile.land(place));
        let below_roof_z = wheel.z - TUNNEL_HEIGHT_M / 2.0;
        let tunnel = self.geometry.ground().tunnel_interior_at(wheel).filter(|room| room.start > below_roof_z);
        match (built, tunnel) {
            (Some(built), Some(_)) => built,
            (None, Some(room)) => Floor { z: room.start, is_paved: true, water_depth_m: 0.0 },
            // Land that lies well above a road covers it, as over a junction in a tunnel.
            (Some(built), None)
                if built.z > land.z || built.z > below_roof_z && land.z > built.z + TUNNEL_HEIGHT_M / 2.0 =>
            {
                built
            }
            _ => land,
        }
    }

    fn obstacles(&self, area: Aabb, visit: &mut dyn FnMut(FixedObstacle)) {
        Self::keys_at(area.centre())
            .for_each(|key| self.with_tile(key, |tile| tile.obstacles(area).for_each(&mut *visit)));
    }
}
