//! The world that the viewer draws: a [`Simulation`], with its terrain and scenery streamed round a camera.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{DVec2, DVec3};

use super::build::StaticWorld;
use super::geometry::{GeometryUpdate, WorldGeometry};
use super::pool::{Pool, Task};
use super::simulation::Simulation;
use super::streaming::{ChunkStreamer, RendererUpdate, ViewStreamers};
use crate::formats::{Scene, TimedDriveEvent};
use crate::roads::Network;
use crate::terrain::{Ground, LodQuality, TerrainSettings};
use crate::traffic::Traffic;

/// The default warm-up, which is long enough for vehicles to gather on the main roads and for queues to form.
const WARM_UP_S: f64 = 90.0;
/// The default warm-up ends after this many vehicle updates, so that heavy traffic does not hold up the first frame.
const MAX_WARM_UP_VEHICLE_UPDATES: f64 = 3e6;
/// A rebuild of the world is queued behind the chunks that are nearer than this. Each step of a dragged terrain slider
/// then shows, even with one worker.
const REBUILD_QUEUE_DISTANCE_M: f64 = 4000.0;
/// How far from the camera an endless world's roads are built, at coarse detail and at finer detail.
const COARSE_ROADS_REACH_M: f64 = 6000.0;
const ROADS_REACH_M: f64 = 9000.0;
/// Without a window, the traffic stays round the user's car for as long as the camera is within this distance of it.
const CAR_FOCUS_M: f64 = 1000.0;

/// How a [`World`] starts.
#[derive(Clone, Default)]
pub(crate) struct WorldOptions {
    /// The time to simulate before the first frame. The default is long enough for the traffic to be under way.
    pub warm_up_s: Option<f64>,
    /// The camera's first position.
    pub eye: DVec2,
    /// Whether an endless world builds all nine regions of its traffic first. It then starts the same every time.
    pub is_repeatable: bool,
    /// The drive to replay, whose times count from the start of the warm-up.
    pub drive: Arc<[TimedDriveEvent]>,
}

/// A warmed-up simulation and its geometry, which a worker builds together.
struct BuiltWorld {
    simulation: Simulation,
    geometry: Arc<WorldGeometry>,
}

impl BuiltWorld {
    fn build(scene: Scene, options: WorldOptions) -> Result<Self> {
        let settings = &scene.traffic;
        let affordable_s = MAX_WARM_UP_VEHICLE_UPDATES / f64::from(settings.vehicles) * settings.step_s;
        // A queue would form behind a driver who waited through the warm-up.
        let usual_s = if settings.driver_at.is_some() { 0.0 } else { WARM_UP_S.min(affordable_s) };
        // A replay opens just after its car has been taken over.
        let take_s = first_take_s(&options.drive).filter(|_| settings.driver_at.is_none());
        let usual_s = take_s.map_or(usual_s, |take_s| take_s + 2.0 * settings.step_s);
        let ticks = (options.warm_up_s.unwrap_or(usual_s) / settings.step_s).round() as u64;
        let roads = StaticWorld::for_drive(&scene, &options.drive, options.eye, options.is_repeatable.into())?;
        let mut simulation = Simulation::new(Arc::new(scene), roads)?;
        let mut geometry = simulation.build_geometry(options.eye)?;
        simulation.replay(&options.drive);
        simulation.set_focus(options.eye);
        for _ in 0..ticks {
            simulation.step();
            if let Some(place) = simulation.drive_position() {
                geometry = simulation.update_blocking(place, 0.0)?.map_or(geometry, |update| update.geometry);
            }
        }
        Ok(Self { simulation, geometry })
    }
}

/// The time at which a drive first takes over a car or starts a new one.
pub(crate) fn first_take_s(drive: &[TimedDriveEvent]) -> Option<f64> {
    drive.iter().find(|(_, event)| event.begins_drive()).map(|&(time_s, _)| time_s)
}

/// A world that a worker is still building.
pub(crate) struct PendingWorld {
    pool: Pool,
    building: Task<Result<BuiltWorld>>,
}

impl PendingWorld {
    /// Starts a pool of `workers` threads, and has one of them build the world of `scene`.
    pub(crate) fn start(scene: Scene, workers: usize, options: WorldOptions) -> Result<Self> {
        let pool = Pool::new(workers).context("the worker threads could not be started")?;
        let building = pool.spawn("building the world", move |_| BuiltWorld::build(scene, options));
        Ok(Self { pool, building })
    }

    /// Blocks until the world is built. Nothing of it is streamed until its first update.
    pub(crate) fn wait(self, detail: LodQuality) -> Result<World> {
        let BuiltWorld { simulation, geometry } = self.building.wait()??;
        let mut streamers = ViewStreamers::new(geometry, detail);
        streamers.is_rebuilt = true;
        Ok(World {
            pool: self.pool,
            simulation,
            streamers,
            standby_streamers: None,
            rebuilding: None,
            next_terrain: None,
            rebuild_error: None,
            rebuilds: 0,
        })
    }
}

/// A simulation with everything that is needed to draw it.
pub(crate) struct World {
    pool: Pool,
    simulation: Simulation,
    streamers: ViewStreamers,
    /// The streamers of a second renderer, which is being prepared to replace the renderer in use.
    standby_streamers: Option<ViewStreamers>,
    /// The job that is building this world again on new terrain.
    rebuilding: Option<Task<Result<BuiltWorld>>>,
    /// The terrain to build next. Only the latest settings are kept, so that a dragged slider cannot pile up work.
    next_terrain: Option<TerrainSettings>,
    rebuild_error: Option<anyhow::Error>,
    rebuilds: u32,
}

impl World {
    pub(crate) fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub(crate) fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    pub(crate) fn scene(&self) -> &Arc<Scene> {
        self.simulation.scene()
    }

    pub(crate) fn traffic(&self) -> &Traffic {
        self.simulation.traffic()
    }

    pub(crate) fn network(&self) -> &Network {
        self.traffic().network()
    }

    pub(crate) fn pool(&self) -> &Pool {
        &self.pool
    }

    pub(crate) fn chunks(&self) -> &ChunkStreamer {
        self.streamers.chunks()
    }

    pub(crate) fn ground(&self) -> &Ground {
        self.chunks().ground()
    }

    pub(crate) fn geometry(&self) -> &Arc<WorldGeometry> {
        self.streamers.geometry()
    }

    /// Has workers build the ground for a car at `place`, and returns whether it is ready. A car that is taken over
    /// before then makes the next tick build it.
    pub(crate) fn prepare_to_drive(&mut self, place: DVec2) -> bool {
        self.simulation.prepare_to_drive(&self.pool, place)
    }

    /// Builds the land, the roads and the traffic again from valid settings. The old world runs on meanwhile.
    pub(crate) fn set_terrain(&mut self, terrain: TerrainSettings) {
        self.next_terrain = Some(terrain);
    }

    /// The number of times that new terrain has replaced the simulation.
    pub(crate) fn rebuilds(&self) -> u32 {
        self.rebuilds
    }

    /// Takes the reason why the latest [`Self::set_terrain`] failed, if it did.
    pub(crate) fn take_rebuild_error(&mut self) -> Option<anyhow::Error> {
        self.rebuild_error.take()
    }

    /// Streams for one frame, and never waits. Whatever a worker fails to build is left out, and the pool keeps the
    /// error.
    pub(crate) fn update(&mut self, eye: DVec3) -> RendererUpdate {
        self.poll_rebuild(eye.truncate());
        let (reach_m, is_view_complete) = (self.roads_reach_m(), || self.streamers.progress() == 1.0);
        if let Some(update) = self.simulation.update(&self.pool, eye.truncate(), reach_m, is_view_complete) {
            self.apply_geometry_update(update);
        }
        self.streamers.update(&self.pool, eye)
    }

    /// Blocks until the view from `eye` is fully streamed.
    pub(crate) fn update_blocking(&mut self, eye: DVec3) -> Result<RendererUpdate> {
        self.build_roads_for(eye.truncate())?;
        self.streamers.update_blocking(&self.pool, eye)
    }

    /// Blocks until the roads round the user's car are built, if there is such a car. Without a window, call it after
    /// each tick, so that a drive takes the same course as it does in `simulate`.
    pub(crate) fn stream_round_user_car(&mut self, eye: DVec2) -> Result<()> {
        if self.simulation.drive_position().is_some() { self.build_roads_for(eye) } else { Ok(()) }
    }

    fn build_roads_for(&mut self, eye: DVec2) -> Result<()> {
        let focus = self.simulation.drive_position().filter(|place| place.distance(eye) < CAR_FOCUS_M).unwrap_or(eye);
        if let Some(update) = self.simulation.update_blocking(focus, self.roads_reach_m())? {
            self.apply_geometry_update(update);
        }
        Ok(())
    }

    /// The share of the view that is ready, from 0 to 1. It stays 0 while the world is being built on new terrain.
    pub(crate) fn progress(&self) -> f32 {
        if self.rebuilding.is_some() || self.next_terrain.is_some() { 0.0 } else { self.streamers.progress() }
    }

    /// The distance from the camera to the nearest region whose roads are not built, or `None` in a bounded scene.
    pub(crate) fn nearest_missing_region_m(&self) -> Option<f64> {
        self.simulation.nearest_missing_region_m(self.chunks().viewpoint().position)
    }

    /// The distance within which every road is built and will stay so, or `None` in a bounded scene.
    pub(crate) fn roads_built_within_m(&self) -> Option<f64> {
        // In a short view the haze at the edge of the land hides the last roads.
        let reach_m = Some(self.roads_reach_m()).filter(|&reach_m| reach_m < self.chunks().lod().reach_m())?;
        Some(self.nearest_missing_region_m()?.min(reach_m))
    }

    /// Streams everything again from the start, for a new renderer that holds nothing.
    pub(crate) fn restart_streaming(&mut self, detail: LodQuality) {
        self.start_standby(detail);
        self.promote_standby();
    }

    /// Starts to stream everything a second time, for a renderer that is to replace the renderer in use.
    pub(crate) fn start_standby(&mut self, detail: LodQuality) {
        self.standby_streamers = Some(ViewStreamers::new(Arc::clone(self.geometry()), detail));
    }

    pub(crate) fn cancel_standby(&mut self) {
        self.standby_streamers = None;
    }

    /// Updates the standby streamers for one frame. Call it after [`Self::update`].
    pub(crate) fn update_standby(&mut self, eye: DVec3) -> RendererUpdate {
        self.standby_streamers.as_mut().map(|standby| standby.update(&self.pool, eye)).unwrap_or_default()
    }

    /// The share of the standby streamers' view that is ready, from 0 to 1. It is 1 if there are no standby streamers.
    pub(crate) fn standby_progress(&self) -> f32 {
        self.standby_streamers.as_ref().map_or(1.0, ViewStreamers::progress)
    }

    /// Makes the standby streamers the only streamers.
    pub(crate) fn promote_standby(&mut self) {
        if let Some(mut standby) = self.standby_streamers.take() {
            standby.is_rebuilt = self.streamers.is_rebuilt;
            self.streamers = standby;
        }
    }

    fn all_streamers(&mut self) -> impl Iterator<Item = &mut ViewStreamers> {
        self.standby_streamers.iter_mut().chain([&mut self.streamers])
    }

    fn roads_reach_m(&self) -> f64 {
        let reach_m = if self.chunks().detail() == LodQuality::Coarse { COARSE_ROADS_REACH_M } else { ROADS_REACH_M };
        reach_m.min(self.chunks().lod().reach_m())
    }

    fn apply_geometry_update(&mut self, GeometryUpdate { geometry, changed_areas }: GeometryUpdate) {
        let old = Arc::clone(self.geometry());
        self.all_streamers().for_each(|streamers| streamers.rebuild_areas(&geometry, &changed_areas));
        self.pool.discard(old);
    }

    /// Swaps in a world that has been built on new terrain, and starts the next rebuild if one is asked for.
    fn poll_rebuild(&mut self, eye: DVec2) {
        if let Some(outcome) = self.rebuilding.as_ref().and_then(Task::poll) {
            self.rebuilding = None;
            match outcome.map_err(anyhow::Error::from).flatten() {
                Ok(BuiltWorld { mut simulation, geometry }) => {
                    simulation.catch_up_with(self.scene());
                    (self.simulation, self.rebuilds) = (simulation, self.rebuilds + 1);
                    self.all_streamers().for_each(|streamers| streamers.restart(&geometry));
                }
                Err(error) => self.rebuild_error = Some(error),
            }
        }
        if self.rebuilding.is_none()
            && let Some(terrain) = self.next_terrain.take()
        {
            let mut scene = Scene::clone(self.scene());
            scene.terrain = terrain;
            let options = WorldOptions { eye, ..WorldOptions::default() };
            let rebuild = move |_: &_| BuiltWorld::build(scene, options);
            self.rebuilding =
                Some(self.pool.spawn_by_distance("rebuilding the world", REBUILD_QUEUE_DISTANCE_M, rebuild));
        }
    }
}
