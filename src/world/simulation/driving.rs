//! Keeps the ground under the user's car built, and the record of the commands that the car has been given.

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::geom::TileKey;
use crate::traffic::{DriveCommand, TimedDriveCommand};
use crate::world::collision::CollisionWorld;
use crate::world::pool::{Pool, Task};

/// Workers build the tiles that the car would need this far off in any direction, which is over a second at top speed.
const PREFETCH_M: f64 = 64.0;

#[derive(Default)]
pub(super) struct Driving {
    pub world: Option<Arc<CollisionWorld>>,
    building: FxHashMap<TileKey, Task<()>>,
    log: Vec<TimedDriveCommand>,
}

impl Driving {
    pub(super) fn log(&self) -> &[TimedDriveCommand] {
        &self.log
    }

    /// Logs a command. New controls replace those logged at the same time, because a tick uses only the latest.
    pub(super) fn record(&mut self, time_s: f64, command: DriveCommand) {
        let are_controls = |command: &DriveCommand| matches!(command, DriveCommand::Controls(_));
        self.log.pop_if(|(last_s, last)| *last_s == time_s && are_controls(last) && are_controls(&command));
        self.log.push((time_s, command));
    }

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
