//! Keeps the ground under the user's car built.

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::geom::TileKey;
use crate::world::collision::CollisionWorld;
use crate::world::pool::{Pool, Task};

/// Workers build the tiles that the car would need this far off in any direction, which is over a second at top speed.
const PREFETCH_M: f64 = 64.0;

#[derive(Default)]
pub(super) struct ColliderStreamer {
    pub world: Option<Arc<CollisionWorld>>,
    building: FxHashMap<TileKey, Task<()>>,
}

impl ColliderStreamer {
    /// Has workers build what a car at `place` may soon need. Returns whether all that it needs now is built.
    pub(super) fn prefetch(&mut self, pool: &Pool, place: DVec2) -> bool {
        let Some(world) = &self.world else { return false };
        self.building.retain(|_, task| task.poll().map(|outcome| pool.log_failure(outcome)).is_none());
        let corners = crate::geom::Aabb::around(place, PREFETCH_M).corners();
        for key in
            [place].into_iter().chain(corners).flat_map(CollisionWorld::keys_at).filter(|&key| !world.is_built(key))
        {
            let world = Arc::clone(world);
            self.building
                .entry(key)
                .or_insert_with(|| pool.spawn("building the ground to drive on", move |_| world.build(key)));
        }
        CollisionWorld::keys_at(place).all(|key| world.is_built(key))
    }
}
