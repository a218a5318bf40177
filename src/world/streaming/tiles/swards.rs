//! Keeps grass alive under a camera that is low and slow enough to see it.

use std::sync::Arc;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::TileEvent;
use crate::scenery::Sward;
use crate::terrain::{ChunkKey, Detail, Viewpoint};
use crate::world::pool::{JobError, Pool, Task};
use crate::world::townscape::Townscape;

/// A little beyond where grass is drawn, so that it is ready in time.
const WANTED_WITHIN_M: f64 = 76.0;
const KEPT_WITHIN_M: f64 = 100.0;
/// Between two updates: 180 m/s at 60 Hz. Any faster, and grass would be passed before it was seen.
const LONGEST_STEP_M: f64 = 3.0;

#[derive(Default)]
struct Entry {
    is_announced: bool,
    /// Whether it has been queued since the last restart.
    is_queued: bool,
    job: Option<Task<Option<Sward>>>,
}

pub(super) struct SwardStreamer {
    detail: Detail,
    entries: FxHashMap<ChunkKey, Entry>,
    last_position: DVec2,
}

impl SwardStreamer {
    pub(super) fn new(detail: Detail) -> Self {
        Self { detail, entries: FxHashMap::default(), last_position: DVec2::ZERO }
    }

    pub(super) fn restart(&mut self, is_stale: impl Fn(ChunkKey) -> bool) {
        for (_, entry) in self.entries.iter_mut().filter(|(key, _)| is_stale(**key)) {
            (entry.is_queued, entry.job) = (false, None);
        }
    }

    /// Never waits.
    pub(super) fn update(&mut self, pool: &Pool, town: &Arc<Townscape>, view: Viewpoint, events: &mut Vec<TileEvent>) {
        if std::mem::replace(&mut self.last_position, view.position).distance(view.position) < LONGEST_STEP_M {
            self.queue(pool, town, view);
        }
        self.collect(pool, view, events, |job| job.as_ref()?.poll().inspect(|_| *job = None));
    }

    pub(super) fn finish(&mut self, pool: &Pool, town: &Arc<Townscape>, view: Viewpoint, events: &mut Vec<TileEvent>) {
        self.last_position = view.position;
        self.queue(pool, town, view);
        self.collect(pool, view, events, |job| job.take().map(Task::wait));
    }

    fn queue(&mut self, pool: &Pool, town: &Arc<Townscape>, view: Viewpoint) {
        let home = ChunkKey::containing(0, view.position).cell();
        let around = (-2..=2).flat_map(|y| (-2..=2).map(move |x| ChunkKey::new(0, home + IVec2::new(x, y))));
        for key in around.filter(|&key| self.detail != Detail::Coarse && view.distance_m(key) < WANTED_WITHIN_M) {
            let entry = self.entries.entry(key).or_default();
            if !std::mem::replace(&mut entry.is_queued, true) {
                let town = Arc::clone(town);
                entry.job =
                    Some(pool.spawn_by_distance("growing grass", view.distance_m(key), move |_| town.sward(key)));
            }
        }
    }

    fn collect(
        &mut self,
        pool: &Pool,
        view: Viewpoint,
        events: &mut Vec<TileEvent>,
        outcome: impl Fn(&mut Option<Task<Option<Sward>>>) -> Option<Result<Option<Sward>, JobError>>,
    ) {
        let left_behind = self.entries.extract_if(|&key, _| view.distance_m(key) > KEPT_WITHIN_M);
        events.extend(left_behind.filter(|(_, entry)| entry.is_announced).map(|(key, _)| TileEvent::SwardDropped(key)));
        for (&key, entry) in &mut self.entries {
            let Some(sward) = outcome(&mut entry.job).and_then(|sward| pool.excuse(sward)) else { continue };
            let was_announced = std::mem::replace(&mut entry.is_announced, sward.is_some());
            match sward {
                Some(sward) => events.push(TileEvent::SwardReady(Box::new(sward))),
                None => events.extend(was_announced.then_some(TileEvent::SwardDropped(key))),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;
    use crate::scenery::Scenery;
    use crate::terrain::{Ground, HeightField, TerrainSettings};

    #[test]
    fn grass_follows_a_low_camera_and_is_not_grown_for_a_high_or_fast_one() {
        let ground = Ground::new(HeightField::new(&TerrainSettings { height_m: 0.0, ..Default::default() }), &[]);
        let scenery = Scenery::wild();
        let town = Arc::new(Townscape::new(Arc::default(), Arc::new(ground), scenery));
        let (pool, mut swards) = (Pool::new(1).unwrap(), SwardStreamer::new(Detail::Fine));
        let mut held = FxHashSet::default();
        for (x, altitude_m) in [(0.0, 2.0), (70.0, 2.0), (140.0, 2.0), (400.0, 2.0), (400.0, 150.0)] {
            let (view, mut events) = (Viewpoint { position: DVec2::new(x, 5.0), altitude_m }, Vec::new());
            swards.finish(&pool, &town, view, &mut events);
            for event in events {
                match event {
                    TileEvent::SwardReady(sward) => assert!(held.insert(sward.key), "grown twice"),
                    TileEvent::SwardDropped(key) => assert!(held.remove(&key)),
                    other => panic!("{other:?}"),
                }
            }
            assert_eq!(held.contains(&ChunkKey::containing(0, view.position + 40.0)), altitude_m < 10.0);
            assert!(held.len() <= 16);
        }
        for step in 0..10 {
            let view = Viewpoint { position: DVec2::X * 5.0 * f64::from(step), altitude_m: 2.0 };
            swards.update(&pool, &town, view, &mut Vec::new());
        }
        assert!(swards.entries.is_empty());
    }
}
