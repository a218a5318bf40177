//! The world as it runs: streamed land, and a network with its traffic, all replaced together when the land changes.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::DVec3;

use super::built::{Built, Start};
use super::pool::{Pool, Task};
use super::streaming::{ChunkEvent, Districts, Streamer, TileEvent, TileStreamer};
use super::townscape::Townscape;
use crate::formats::Scene;
use crate::roads::Network;
use crate::terrain::{Detail, Ground, TerrainSettings};
use crate::timing::scope;
use crate::traffic::{Command, Traffic};
use crate::worldgen::Region;

/// A rebuild queues behind the chunks that are nearer than this.
const REBUILD_AFTER_M: f64 = 4000.0;

/// How far an endless world's roads reach, on low quality and on the others.
const ROADS_REACH_M: [f64; 2] = [6000.0, 9000.0];

type Building = Task<Result<Built>>;

/// What the renderer has yet to hear of.
#[derive(Default)]
pub(crate) struct Changes {
    pub chunks: Vec<ChunkEvent>,
    pub tiles: Vec<TileEvent>,
    /// Whether the ground, the network and the traffic are new.
    pub rebuilt: bool,
}

struct SecondSight {
    land: Streamer,
    tiles: TileStreamer,
    rebuilt: bool,
}

/// A world that a worker is still building.
pub(crate) struct WorldToBe {
    pool: Pool,
    workers: usize,
    building: Building,
}

pub(crate) struct World {
    scene: Arc<Scene>,
    pool: Pool,
    workers: usize,
    /// Present if it is endless.
    districts: Option<Districts>,
    land: Streamer,
    tiles: TileStreamer,
    /// The same at another detail, for a renderer that is to take over.
    second: Option<SecondSight>,
    traffic: Traffic,
    vehicles_wanted: u32,
    rebuilt: bool,
    rebuilding: Option<Building>,
    /// Asked for while a rebuild was under way. Only the latest is kept, so a dragged slider cannot pile up work.
    next_terrain: Option<TerrainSettings>,
    rebuild_error: Option<anyhow::Error>,
}

impl WorldToBe {
    /// Blocks until it is built.
    pub(crate) fn finish(self, detail: Detail) -> Result<World> {
        let Built { scene, traffic, town, districts } = self.building.wait()??;
        Ok(World {
            vehicles_wanted: scene.traffic.vehicles,
            scene,
            pool: self.pool,
            workers: self.workers,
            districts,
            land: Streamer::new(Arc::clone(town.ground()), detail),
            traffic,
            tiles: TileStreamer::new(town, detail),
            second: None,
            rebuilt: true,
            rebuilding: None,
            next_terrain: None,
            rebuild_error: None,
        })
    }
}

impl World {
    pub(crate) fn start(scene: Scene, start: Start) -> Result<WorldToBe> {
        let pool = Pool::new(start.workers).context("the worker threads could not be started")?;
        let building = pool.spawn("building the world", move |_| Built::new(scene, start));
        Ok(WorldToBe { pool, workers: start.workers, building })
    }

    /// Regenerates the land, and the roads and traffic on it, from valid settings. The old ones run on meanwhile.
    pub(crate) fn set_terrain(&mut self, terrain: TerrainSettings) {
        self.next_terrain = Some(terrain);
    }

    /// Call once a frame. Never waits.
    pub(crate) fn update(&mut self, eye: DVec3) -> Result<Changes> {
        if let Some(outcome) = self.rebuilding.as_ref().and_then(Task::poll) {
            self.rebuilding = None;
            match outcome? {
                Ok(built) => self.swap(built),
                Err(error) => self.rebuild_error = Some(error),
            }
        }
        if self.rebuilding.is_none()
            && let Some(terrain) = self.next_terrain.take()
        {
            let scene = Arc::clone(&self.scene);
            let start = Start { workers: self.workers, time_s: None, place: eye.truncate(), is_patient: false };
            let rebuild = move |_: &_| Built::new(Scene { terrain, ..Scene::clone(&scene) }, start);
            // Not urgent, so that each step of a dragged slider shows even with one worker.
            self.rebuilding = Some(self.pool.spawn_by_distance("rebuilding the world", REBUILD_AFTER_M, rebuild));
        }
        let reach_m = self.roads_reach_m();
        if let Some(districts) = &mut self.districts {
            let _scope = scope("streaming/regions");
            let is_view_whole = || self.land.progress().min(self.tiles.progress()) == 1.0;
            let changed = districts.update(&self.pool, eye.truncate(), reach_m, is_view_whole)?;
            self.traffic.set_focus(eye.truncate());
            districts.carry(&self.pool, &mut self.traffic)?;
            self.refresh(&changed);
        }
        let chunks = self.land.update(&self.pool, eye)?;
        Ok(Changes {
            chunks,
            tiles: self.tiles.update(&self.pool, &self.land)?,
            rebuilt: std::mem::take(&mut self.rebuilt),
        })
    }

    /// Blocks until the view from `eye` is fully streamed: for commands without a window.
    pub(crate) fn update_fully(&mut self, eye: DVec3) -> Result<Changes> {
        let reach_m = self.roads_reach_m();
        if let Some(districts) = &mut self.districts {
            let changed = districts.finish(eye.truncate(), reach_m)?;
            self.refresh(&changed);
        }
        let chunks = self.land.finish(&self.pool, eye)?;
        Ok(Changes {
            chunks,
            tiles: self.tiles.finish(&self.pool, &self.land)?,
            rebuilt: std::mem::take(&mut self.rebuilt),
        })
    }

    /// Starts over for a renderer that has lost all that it was given.
    pub(crate) fn announce_again(&mut self, detail: Detail) {
        self.stream_too(Some(detail));
        self.adopt_second();
    }

    /// Begins to stream everything a second time, or ceases to.
    pub(crate) fn stream_too(&mut self, detail: Option<Detail>) {
        self.second = detail.map(|detail| SecondSight {
            land: Streamer::new(Arc::clone(self.land.ground()), detail),
            tiles: TileStreamer::new(Arc::clone(self.tiles.town()), detail),
            rebuilt: false,
        });
    }

    /// Like `update`, and after it, for the second stream.
    pub(crate) fn update_second(&mut self, eye: DVec3) -> Result<Changes> {
        let Some(SecondSight { land, tiles, rebuilt }) = &mut self.second else { return Ok(Changes::default()) };
        let chunks = land.update(&self.pool, eye)?;
        Ok(Changes { chunks, tiles: tiles.update(&self.pool, land)?, rebuilt: std::mem::take(rebuilt) })
    }

    /// From 0 to 1.
    pub(crate) fn second_progress(&self) -> f32 {
        self.second.as_ref().map_or(1.0, |second| second.land.progress().min(second.tiles.progress()))
    }

    /// The second stream becomes the only one.
    pub(crate) fn adopt_second(&mut self) {
        if let Some(second) = self.second.take() {
            (self.land, self.tiles) = (second.land, second.tiles);
        }
    }

    pub(crate) fn tick(&mut self) {
        self.traffic.step();
    }

    /// Takes effect at the next tick.
    pub(crate) fn command(&mut self, command: Command) {
        // A rebuilt world keeps the count.
        if let Command::SetVehicles(count) = command {
            self.vehicles_wanted = count;
        }
        self.traffic.command(command);
    }

    pub(crate) fn vehicles_wanted(&self) -> u32 {
        self.vehicles_wanted
    }

    /// From 0 to 1, which it reaches when the land in view is that of the latest settings.
    pub(crate) fn progress(&self) -> f32 {
        if self.rebuilding.is_some() || self.next_terrain.is_some() {
            0.0
        } else {
            self.land.progress().min(self.tiles.progress())
        }
    }

    /// Why the latest `set_terrain` came to nothing, once.
    pub(crate) fn take_rebuild_error(&mut self) -> Option<anyhow::Error> {
        self.rebuild_error.take()
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.scene
    }

    pub(crate) fn pool(&self) -> &Pool {
        &self.pool
    }

    pub(crate) fn land(&self) -> &Streamer {
        &self.land
    }

    pub(crate) fn ground(&self) -> &Ground {
        self.land.ground()
    }

    pub(crate) fn network(&self) -> &Network {
        self.traffic.network()
    }

    pub(crate) fn traffic(&self) -> &Traffic {
        &self.traffic
    }

    pub(crate) fn townscape(&self) -> &Arc<Townscape> {
        self.tiles.town()
    }

    /// In an endless world: every road within this distance of the camera is there.
    pub(crate) fn roads_within_m(&self) -> Option<f64> {
        Some(self.districts.as_ref()?.whole_within_m(self.land.viewpoint().position))
    }

    fn roads_reach_m(&self) -> f64 {
        ROADS_REACH_M[usize::from(self.land.detail() != Detail::Coarse)].min(self.land.lod().reach_m())
    }

    /// After these regions have come or gone.
    fn refresh(&mut self, regions: &[Region]) {
        let Some(districts) = self.districts.as_ref().filter(|_| !regions.is_empty()) else { return };
        let (old, town) = (Arc::clone(self.tiles.town()), Arc::new(districts.townscape()));
        let second = self.second.iter_mut().map(|second| (&mut second.land, &mut second.tiles));
        for (land, tiles) in second.chain([(&mut self.land, &mut self.tiles)]) {
            land.refresh(Arc::clone(town.ground()), regions);
            tiles.refresh(Arc::clone(&town), regions);
        }
        self.pool.discard(old);
    }

    fn swap(&mut self, built: Built) {
        if let Some(second) = &mut self.second {
            second.land.restart(Arc::clone(built.town.ground()));
            second.tiles.restart(Arc::clone(&built.town));
            second.rebuilt = true;
        }
        self.land.restart(Arc::clone(built.town.ground()));
        (self.scene, self.traffic, self.districts) = (built.scene, built.traffic, built.districts);
        self.traffic.command(Command::SetVehicles(self.vehicles_wanted));
        self.tiles.restart(built.town);
        self.rebuilt = true;
    }
}
