//! The world as it runs: streamed land, and a network with its traffic, all replaced together when the land changes.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{DVec2, DVec3};

use super::built::{Built, Extent, Start};
use super::pool::{Pool, Task};
use super::streaming::{ChunkEvent, Streamer, TileEvent, TileStreamer};
use super::townscape::Townscape;
use crate::formats::Scene;
use crate::roads::edits::Target;
use crate::roads::{Edits, Network, Road};
use crate::terrain::{Detail, Ground, TerrainSettings};
use crate::timing::scope;
use crate::traffic::{Command, Traffic};
use crate::worldgen::{Country, Region};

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
    extent: Extent,
    land: Streamer,
    tiles: TileStreamer,
    /// The same at another detail, for a renderer that is to take over.
    second: Option<SecondSight>,
    traffic: Traffic,
    rebuilt: bool,
    rebuilding: Option<Building>,
    /// Asked for while a rebuild was under way. Only the latest is kept, so a dragged slider cannot pile up work.
    next_terrain: Option<TerrainSettings>,
    rebuild_error: Option<anyhow::Error>,
    edit_error: Option<anyhow::Error>,
}

impl WorldToBe {
    /// Blocks until it is built.
    pub(crate) fn finish(self, detail: Detail) -> Result<World> {
        let Built { scene, traffic, town, extent } = self.building.wait()??;
        Ok(World {
            scene,
            pool: self.pool,
            workers: self.workers,
            extent,
            land: Streamer::new(Arc::clone(town.ground()), detail),
            traffic,
            tiles: TileStreamer::new(town, detail),
            second: None,
            rebuilt: true,
            rebuilding: None,
            next_terrain: None,
            rebuild_error: None,
            edit_error: None,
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

    /// The traffic moves over once the roads are built, and the scene goes back to its last edits if they cannot be.
    pub(crate) fn edit(&mut self, edits: Arc<Edits>) {
        Arc::make_mut(&mut self.scene).edits = Arc::clone(&edits);
        match &mut self.extent {
            Extent::Bounded(roadworks) => roadworks.edit(edits),
            Extent::Endless(districts) => districts.edit(edits),
        }
    }

    /// Takes a scene that differs only in its edits.
    pub(crate) fn adopt(&mut self, scene: Scene) {
        self.scene = Arc::new(scene);
        self.edit(Arc::clone(&self.scene.edits));
    }

    pub(crate) fn is_editing(&self) -> bool {
        match &self.extent {
            Extent::Bounded(roadworks) => roadworks.is_busy(),
            Extent::Endless(districts) => districts.is_editing(),
        }
    }

    /// Why the latest `edit` came to nothing, once.
    pub(crate) fn take_edit_error(&mut self) -> Option<anyhow::Error> {
        self.edit_error.take()
    }

    /// The road nearest a place and within a distance of it, as far as it can be edited.
    pub(crate) fn pick_road(&self, near @ (place, _): (DVec2, f64)) -> Option<(Target, Road)> {
        let Extent::Bounded(roadworks) = &self.extent else {
            let home = self
                .townscape()
                .districts()
                .iter()
                .find(|district| district.region == Some(Region::containing(place)))?;
            return self.scene.edits.pick(&home.plan.roads, near, Country::editable_part);
        };
        self.scene.edits.pick(&roadworks.site.given, near, |road| Some(road.clone()))
    }

    /// Call once a frame. Never waits. What a worker fails to make is left out, and the pool keeps the failure.
    pub(crate) fn update(&mut self, eye: DVec3) -> Changes {
        if let Some(outcome) = self.rebuilding.as_ref().and_then(Task::poll) {
            self.rebuilding = None;
            match outcome.map_err(anyhow::Error::from).flatten() {
                Ok(built) => self.swap(built),
                Err(error) => self.rebuild_error = Some(error),
            }
        }
        if self.rebuilding.is_none()
            && let Some(terrain) = self.next_terrain.take()
        {
            let mut scene = Scene::clone(&self.scene);
            scene.terrain = terrain;
            let start = Start { workers: self.workers, time_s: None, place: eye.truncate(), is_patient: false };
            let rebuild = move |_: &_| Built::new(scene, start);
            // Not urgent, so that each step of a dragged slider shows even with one worker.
            self.rebuilding = Some(self.pool.spawn_by_distance("rebuilding the world", REBUILD_AFTER_M, rebuild));
        }
        let reach_m = self.roads_reach_m();
        match &mut self.extent {
            Extent::Endless(districts) => {
                let _scope = scope("streaming/regions");
                let is_view_whole = || self.land.progress().min(self.tiles.progress()) == 1.0;
                let changed = districts.update(&self.pool, eye.truncate(), reach_m, is_view_whole);
                self.follow_regions(eye, changed, false);
            }
            Extent::Bounded(roadworks) => {
                let _scope = scope("streaming/edits");
                match roadworks.update(&self.pool, &mut self.traffic, &self.scene.traffic) {
                    Ok(redrawn) => redrawn.into_iter().for_each(|(town, changed)| self.refresh(town, &changed)),
                    Err(_) if roadworks.is_busy() => {}
                    Err(error) => {
                        (Arc::make_mut(&mut self.scene).edits, self.edit_error) =
                            (Arc::clone(&roadworks.site.edits), Some(error))
                    }
                }
            }
        }
        let chunks = self.land.update(&self.pool, eye);
        Changes { chunks, tiles: self.tiles.update(&self.pool, &self.land), rebuilt: std::mem::take(&mut self.rebuilt) }
    }

    /// Blocks until the view from `eye` is fully streamed: for commands without a window.
    pub(crate) fn update_fully(&mut self, eye: DVec3) -> Result<Changes> {
        let reach_m = self.roads_reach_m();
        if let Extent::Endless(districts) = &mut self.extent {
            let changed = districts.finish(eye.truncate(), reach_m)?;
            self.follow_regions(eye, changed, true);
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
    pub(crate) fn update_second(&mut self, eye: DVec3) -> Changes {
        let Some(SecondSight { land, tiles, rebuilt }) = &mut self.second else { return Changes::default() };
        let chunks = land.update(&self.pool, eye);
        Changes { chunks, tiles: tiles.update(&self.pool, land), rebuilt: std::mem::take(rebuilt) }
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
        // A rebuilt world and a saved scene keep these.
        match command {
            Command::SetVehicles(count) => Arc::make_mut(&mut self.scene).traffic.vehicles = count,
            Command::Tune(driving) => Arc::make_mut(&mut self.scene).traffic.set_driving(driving),
            _ => {}
        }
        self.traffic.command(command);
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

    pub(crate) fn scene(&self) -> &Arc<Scene> {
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

    pub(crate) fn traffic_mut(&mut self) -> &mut Traffic {
        &mut self.traffic
    }

    pub(crate) fn townscape(&self) -> &Arc<Townscape> {
        self.tiles.town()
    }

    /// In an endless world: every road within this distance of the camera is there.
    pub(crate) fn roads_within_m(&self) -> Option<f64> {
        let Extent::Endless(districts) = &self.extent else { return None };
        Some(districts.whole_within_m(self.land.viewpoint().position))
    }

    fn roads_reach_m(&self) -> f64 {
        ROADS_REACH_M[usize::from(self.land.detail() != Detail::Coarse)].min(self.land.lod().reach_m())
    }

    /// After regions have come, gone or been edited within these boxes.
    fn follow_regions(&mut self, eye: DVec3, changed: Vec<[DVec2; 2]>, is_patient: bool) {
        let Extent::Endless(districts) = &mut self.extent else { return };
        self.traffic.set_focus(eye.truncate());
        districts.carry(&self.pool, &mut self.traffic, is_patient);
        if !changed.is_empty() {
            let town = districts.townscape();
            self.refresh(town, &changed);
        }
    }

    fn refresh(&mut self, town: Townscape, changed: &[[DVec2; 2]]) {
        let (old, town) = (Arc::clone(self.tiles.town()), Arc::new(town));
        let second = self.second.iter_mut().map(|second| (&mut second.land, &mut second.tiles));
        for (land, tiles) in second.chain([(&mut self.land, &mut self.tiles)]) {
            land.refresh(Arc::clone(town.ground()), changed);
            tiles.refresh(Arc::clone(&town), changed);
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
        // All else that has changed meanwhile stays.
        Arc::make_mut(&mut self.scene).terrain = built.scene.terrain.clone();
        (self.traffic, self.extent) = (built.traffic, built.extent);
        self.traffic.command(Command::SetVehicles(self.scene.traffic.vehicles));
        self.traffic.command(Command::Tune(self.scene.traffic.driving()));
        if !Arc::ptr_eq(&self.scene.edits, &built.scene.edits) {
            self.edit(Arc::clone(&self.scene.edits));
        }
        self.tiles.restart(built.town);
        self.rebuilt = true;
    }
}
