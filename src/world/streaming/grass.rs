//! Streams grass patches under a camera that is low and slow enough to see them.

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::streamer::{ReceiveMode, Streamer};
use super::tile_event::TileEvent;
use crate::geom::Aabb;
use crate::scenery::GrassPatch;
use crate::terrain::{ChunkKey, LodQuality, Viewpoint};
use crate::world::geometry::WorldGeometry;
use crate::world::pool::Pool;

/// Patches are built within this distance, a little beyond where grass is drawn, so that they are ready in time.
const WANTED_WITHIN_M: f64 = 76.0;
/// A patch that is built, or is being built, is kept while it is within this distance.
const KEPT_WITHIN_M: f64 = 100.0;
/// No grass is built for a camera that moves this far between updates (180 m/s at 60 Hz): it would be passed unseen.
const MAX_CAMERA_STEP_M: f64 = 3.0;

#[derive(Default)]
struct GrassState {
    /// Whether the renderer holds a patch for this chunk.
    is_resident: bool,
}

/// Decides which grass patches are built and kept. A patch covers one of the finest terrain chunks.
pub(super) struct GrassStreamer {
    detail: LodQuality,
    patches: Streamer<ChunkKey, GrassState, Option<GrassPatch>>,
    previous_eye: DVec2,
}

impl GrassStreamer {
    pub(super) fn new(detail: LodQuality) -> Self {
        Self { detail, patches: Streamer::new("growing grass"), previous_eye: DVec2::ZERO }
    }

    /// Has the patches whose squares `is_outdated` accepts built again.
    pub(super) fn invalidate(&mut self, is_outdated: impl Fn(Aabb) -> bool) {
        self.patches.invalidate(|key, _| is_outdated(key.aabb()));
    }

    pub(super) fn stream(
        &mut self,
        pool: &Pool,
        geometry: &Arc<WorldGeometry>,
        view: Viewpoint,
        mode: ReceiveMode,
        events: &mut Vec<TileEvent>,
    ) {
        let step_m = std::mem::replace(&mut self.previous_eye, view.position).distance(view.position);
        let builds_new =
            self.detail != LodQuality::Coarse && (mode == ReceiveMode::Block || step_m < MAX_CAMERA_STEP_M);
        let under_eye = ChunkKey::containing(0, view.position).cell();
        let nearby = (-2..=2).flat_map(|y| (-2..=2).map(move |x| ChunkKey::new(0, under_eye + IVec2::new(x, y))));
        let is_wanted = |&(distance_m, key): &(f64, ChunkKey)| {
            builds_new && distance_m < WANTED_WITHIN_M || distance_m <= KEPT_WITHIN_M && self.patches.is_building(key)
        };
        let wanted: Vec<_> = nearby.map(|key| (view.distance_m(key), key)).filter(is_wanted).collect();
        self.patches.request(pool, wanted, |key, _| {
            let geometry = Arc::clone(geometry);
            move || Ok(geometry.build_grass(key))
        });
        self.patches.evict(
            |key| view.distance_m(key) <= KEPT_WITHIN_M,
            |key, state| events.extend(state.is_resident.then_some(TileEvent::GrassDropped(key))),
        );
        self.patches.receive(pool, mode, |key, state, output| {
            if let Some(patch) = output {
                let was_resident = std::mem::replace(&mut state.is_resident, patch.is_some());
                let ready = patch.map(Box::new).map(TileEvent::GrassReady);
                events.extend(ready.or(was_resident.then_some(TileEvent::GrassDropped(key))));
            }
            ControlFlow::Continue(())
        });
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;
    use crate::scenery::Scenery;
    use crate::terrain::{Ground, HeightField, TerrainSettings};

    #[test]
    fn grass_follows_a_low_camera_and_is_not_built_for_a_high_or_fast_camera() {
        let ground = Ground::new(HeightField::new(&TerrainSettings { height_m: 0.0, ..Default::default() }), &[]);
        let geometry = Arc::new(WorldGeometry::new(Arc::default(), Arc::new(ground), Scenery::wild()));
        let (pool, mut grass) = (Pool::new(1).unwrap(), GrassStreamer::new(LodQuality::Fine));
        let mut held = FxHashSet::default();
        for (x, altitude_m) in [(0.0, 2.0), (70.0, 2.0), (140.0, 2.0), (400.0, 2.0), (400.0, 150.0)] {
            let (view, mut events) = (Viewpoint { position: DVec2::new(x, 5.0), altitude_m }, Vec::new());
            grass.stream(&pool, &geometry, view, ReceiveMode::Block, &mut events);
            for event in events {
                match event {
                    TileEvent::GrassReady(patch) => assert!(held.insert(patch.key), "built twice"),
                    TileEvent::GrassDropped(key) => assert!(held.remove(&key)),
                    other => panic!("{other:?}"),
                }
            }
            assert_eq!(held.contains(&ChunkKey::containing(0, view.position + 40.0)), altitude_m < 10.0);
            assert!(held.len() <= 16);
        }
        for step in 0..10 {
            let view = Viewpoint { position: DVec2::X * 5.0 * f64::from(step), altitude_m: 2.0 };
            grass.stream(&pool, &geometry, view, ReceiveMode::Poll, &mut Vec::new());
        }
        assert_eq!(grass.patches.states().count(), 0);
    }
}
