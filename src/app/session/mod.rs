//! The session, which advances and draws one world frame by frame. Both the window and the headless commands drive it.

mod driving;
mod following;

use std::f32::consts::PI;
use std::time::Instant;

use anyhow::Result;
use glam::{DVec3, Vec2};

use super::clock::SimulationClock;
use super::driving::{Guidance, HumanDriver};
use super::explorers::{HashGridExplorer, PursuitExplorer};
use super::fly::{CameraPlacement, FlightControls, FlyCamera};
use super::launch::Launch;
use super::pending_renderer::PendingRenderer;
use super::profiler::FrameProfiler;
use super::ride::{FollowCamera, FollowMode};
use super::stage::PreparedWorld;
use super::tick_pacer::TickPacer;
use super::toggles::{Toggle, Toggles};
use super::trends::TrafficTrends;
use super::undo::UndoHistory;
use crate::formats::{LightSettings, Scene};
use crate::render::{
    Camera, DebugView, DrawCounts, DrawOptions, Frame, Gpu, InterfaceFrame, Quality, RenderTargetStats, Renderer,
    ShaderFiles,
};
use crate::roads::network::LinkId;
use crate::timing;
use crate::traffic::{TimeOfDay, TrafficCommand, TripId, VehicleView, ViewSector, VisibleStreetLife, VisibleVehicles};
use crate::world::{RendererUpdate, World};

/// The distances within which a vehicle has its lamps and pursuit point, and within which it is drawn at all. Both are
/// multiples of the vehicle's length.
const VEHICLE_SIGHT_LENGTHS: [f32; 2] = [230.0, 1230.0];

/// The counts of chunks, jobs, vehicles and drawing work in the latest frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameCounts {
    pub chunks: u64,
    pub queued_jobs: u64,
    pub vehicles: u64,
    pub triangles: u64,
    pub draw_calls: u64,
    pub targets: RenderTargetStats,
    /// The distance within which every road of an endless world is built. It is `None` in a bounded scene.
    pub roads_within_m: Option<f64>,
    /// The share of the view that is loaded, from 0 to 1.
    pub loaded: f32,
}

pub(super) struct Session {
    pub world: World,
    pub camera: FlyCamera,
    /// The camera that follows a vehicle. While it is set, it overrides the flying camera's view.
    pub follow_camera: Option<FollowCamera>,
    /// The view in which each car of a replayed drive is followed, until the user flies away.
    replay_view: Option<FollowMode>,
    pub driver: HumanDriver,
    pub guidance: Option<Guidance>,
    /// What the user has yet to be told about driving.
    pub notices: Vec<String>,
    pub undo: UndoHistory,
    pub toggles: Toggles,
    /// The simulated seconds that pass in each real second, unless the traffic is paused.
    pub time_rate: f64,
    /// Simulated time that was skipped to keep up.
    pub dropped_s: f64,
    pub profiler: FrameProfiler,
    pub hash_grid: HashGridExplorer,
    pub pursuit: PursuitExplorer,
    pub trends: TrafficTrends,
    /// The error of the latest shaders that failed to compile.
    pub shader_error: Option<String>,
    pub gpu: Gpu,
    /// The quality of the renderer in use.
    pub quality: Quality,
    /// The light settings, with the hour advanced to the current simulated time.
    pub light: LightSettings,
    /// The time that the last frame left in `light`, by which a change of the user's is noticed.
    last_time_of_day: TimeOfDay,
    pub draw_options: DrawOptions,
    renderer: Renderer,
    pending_renderer: Option<PendingRenderer>,
    clock: SimulationClock,
    /// The view at the moment when streaming and culling were frozen.
    frozen_camera: Option<Camera>,
    pacer: TickPacer,
    /// The frames between this one and the next tick, if this one is to do a share of that tick.
    frames_before_tick: Option<u32>,
    vehicles: VisibleVehicles,
    street_life: VisibleStreetLife,
    /// The width of the latest frame over its height.
    aspect: f32,
    vehicles_revision: u64,
    /// The number of times that the world had been rebuilt on new terrain by the last frame.
    world_rebuilds: u32,
    drawn: DrawCounts,
}

impl Session {
    pub(super) fn new(PreparedWorld { world, renderer, opening }: PreparedWorld, launch: &Launch, gpu: &Gpu) -> Self {
        let mut toggles = Toggles::default();
        toggles.set_debug_views(&if launch.debug.is_empty() {
            debug_views_of(world.scene())
        } else {
            launch.debug.clone()
        });
        let mut session = Self {
            camera: FlyCamera::new(opening.placement, world.ground()),
            clock: SimulationClock::new(world.traffic().step_s()),
            pacer: TickPacer::default(),
            frames_before_tick: None,
            vehicles: VisibleVehicles::new(VEHICLE_SIGHT_LENGTHS),
            street_life: VisibleStreetLife::default(),
            aspect: 1.0,
            light: world.scene().light.advanced_by(launch.time_s.unwrap_or(0.0)),
            last_time_of_day: world.scene().light.advanced_by(launch.time_s.unwrap_or(0.0)).time_of_day(),
            pending_renderer: None,
            follow_camera: None,
            replay_view: opening.replay_view,
            driver: opening.driver,
            guidance: None,
            notices: Vec::new(),
            world_rebuilds: 0,
            undo: UndoHistory::new(Some(world.scene().revision())),
            hash_grid: HashGridExplorer::default(),
            pursuit: PursuitExplorer::default(),
            trends: TrafficTrends::default(),
            shader_error: None,
            world,
            toggles,
            time_rate: 1.0,
            dropped_s: 0.0,
            profiler: FrameProfiler::start(),
            gpu: gpu.clone(),
            quality: renderer.quality(),
            draw_options: DrawOptions { render_scale: launch.render_scale, ..DrawOptions::default() },
            renderer,
            frozen_camera: None,
            vehicles_revision: 0,
            drawn: DrawCounts::default(),
        };
        session.start_following(opening.follow_camera);
        session
    }

    /// Replaces the world with another that was prepared for the same device. The toggles keep their state,
    /// unless the new scene or the old one names its own debug views.
    pub(super) fn replace(&mut self, PreparedWorld { world, renderer, opening }: PreparedWorld) {
        if world.scene().view.debug != self.world.scene().view.debug {
            self.toggles.set_debug_views(&debug_views_of(world.scene()));
        }
        (self.hash_grid, self.pursuit, self.frozen_camera) = Default::default();
        let speed_m_s = self.camera.speed_m_s;
        (self.camera, self.follow_camera, self.trends) =
            (FlyCamera::new(opening.placement, world.ground()), None, TrafficTrends::default());
        self.camera.speed_m_s = speed_m_s;
        (self.clock, self.dropped_s) = (SimulationClock::new(world.traffic().step_s()), 0.0);
        self.vehicles = VisibleVehicles::new(VEHICLE_SIGHT_LENGTHS);
        (self.street_life, self.pacer) = Default::default();
        let wanted = self.quality_wanted();
        (self.light, self.quality) = (world.scene().light, renderer.quality());
        self.last_time_of_day = self.light.time_of_day();
        (self.world, self.renderer, self.pending_renderer) = (world, renderer, None);
        self.set_quality(wanted);
        (self.driver, self.replay_view, self.guidance) = (opening.driver, opening.replay_view, None);
        self.world_rebuilds = 0;
        self.start_following(opening.follow_camera);
    }

    /// Places the first camera of a world behind or in a vehicle, before anything is streamed for it.
    fn start_following(&mut self, ride: Option<FollowCamera>) {
        if ride.is_some() {
            self.set_follow_camera(ride);
            self.update_follow_camera(&FlightControls::default(), 0.0);
        }
    }

    /// Changes the quality and nothing else. The change takes effect some frames later, once the new renderer has as
    /// much to show as the current renderer.
    pub(super) fn set_quality(&mut self, quality: Quality) {
        if quality == self.quality {
            self.pending_renderer = None;
            self.world.cancel_standby();
        } else if quality != self.quality_wanted() {
            self.start_replacing_renderer(quality, self.shaders().clone());
        }
    }

    /// The shaders in use, which are known to compile.
    pub(super) fn shaders(&self) -> &ShaderFiles {
        self.renderer.shaders()
    }

    /// Starts preparing a renderer to take over. If its shaders fail to compile, the current renderer stays in use.
    pub(super) fn start_replacing_renderer(&mut self, quality: Quality, shaders: ShaderFiles) {
        self.shader_error = None;
        self.pending_renderer =
            Some(PendingRenderer::new(&mut self.world, &self.gpu, self.renderer.format(), quality, shaders));
    }

    pub(super) fn quality_wanted(&self) -> Quality {
        self.pending_renderer.as_ref().map_or(self.quality, |pending_renderer| pending_renderer.quality)
    }

    /// Switches to another device after the current device has been lost. The camera and the traffic are unchanged.
    pub(super) fn switch_gpu(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        (self.quality, self.pending_renderer) = (self.quality_wanted(), None);
        (self.gpu, self.renderer) =
            (gpu.clone(), Renderer::new(gpu, format, self.quality, self.shaders().clone(), &Default::default()));
        self.profiler.clear();
        self.world.restart_streaming(self.quality.detail());
    }

    /// Advances the camera, the streaming and the traffic by one frame, and never waits.
    pub(super) fn advance(&mut self, controls: &FlightControls, frame_s: f64) {
        // The flying keys drive the car while the user is at its wheel.
        let thrust = if self.driver.is_at_wheel() { DVec3::ZERO } else { controls.thrust };
        let controls = &FlightControls { thrust, ..*controls };
        let changes = {
            let _scope = timing::scope("streaming");
            self.camera.fly(controls, frame_s, self.world.ground());
            self.frozen_camera = self.toggles.is_on(Toggle::Freeze).then(|| self.streaming_camera());
            self.world.update(self.streaming_camera().position)
        };
        self.upload(changes);
        self.warm_up_pending_renderer(frame_s);
        self.advance_traffic(controls, frame_s);
        self.update_explorers(frame_s);
    }

    fn advance_traffic(&mut self, controls: &FlightControls, frame_s: f64) {
        let _scope = timing::scope("traffic");
        self.clock.rate = if self.toggles.is_on(Toggle::Pause) { 0.0 } else { self.time_rate };
        if self.world.traffic().is_moving_vehicles() {
            // The tick was expected in this frame, and no frame may show only some of the vehicles moved.
            self.clock.skip_to_tick();
        }
        let mut ticked_at = None;
        let dropped_s = self.clock.advance(frame_s, || {
            self.pacer.finish(|| self.world.simulation_mut().prepare_step());
            tick(&mut self.world, &mut self.trends, &mut self.vehicles);
            ticked_at = Some(Instant::now());
        });
        self.dropped_s += dropped_s;
        // The traffic keeps the time by its own ticks, so it is told only of the user's changes.
        if self.light.time_of_day() != self.last_time_of_day {
            self.world.simulation_mut().command(TrafficCommand::SetTimeOfDay(self.light.time_of_day()));
        }
        self.light = self.light.advanced_by(frame_s * self.clock.rate - dropped_s);
        self.last_time_of_day = self.light.time_of_day();
        self.update_follow_camera(controls, frame_s);
        self.gather_vehicles();
        if let Some(ticked_at) = ticked_at {
            self.pacer.record_gathering(ticked_at.elapsed().as_secs_f32());
        }
        self.frames_before_tick =
            (ticked_at.is_none() && self.clock.rate > 0.0).then(|| self.clock.frames_before_tick(frame_s));
    }

    /// Does this frame's share of the next tick. Vehicles move only once the last frame before that tick is drawn.
    fn work_ahead(&mut self) {
        let Some(frames_between) = self.frames_before_tick.take() else { return };
        let (_scope, simulation) = (timing::scope("traffic"), self.world.simulation_mut());
        self.pacer.work_ahead(frames_between, || {
            (frames_between == 0 || !simulation.traffic().is_ready_to_move()) && simulation.prepare_step()
        });
    }

    /// Brings the explorers of the debug views that are on up to date with the camera and the traffic.
    pub(super) fn update_explorers(&mut self, frame_s: f64) {
        if self.toggles.is_on(Toggle::Debug(DebugView::Grid)) {
            let _scope = timing::scope("debug views");
            self.hash_grid.update(&self.world, self.camera.view, frame_s);
        }
        if self.toggles.is_on(Toggle::Debug(DebugView::Pursuit)) {
            self.gather_vehicles();
            let _scope = timing::scope("debug views");
            let followed = self.follow_camera.map(|camera| camera.trip).filter(|&trip| trip != TripId::USER);
            self.pursuit.chosen = followed.or(self.pursuit.chosen);
            self.pursuit.update(
                self.world.traffic(),
                (self.vehicles.views(), self.vehicles_revision),
                self.camera.view,
            );
        }
    }

    pub(super) fn frozen_camera(&self) -> Option<Camera> {
        self.frozen_camera
    }

    fn streaming_camera(&self) -> Camera {
        self.frozen_camera.unwrap_or(self.camera.view)
    }

    pub(super) fn bookmark_views(&self) -> Vec<Camera> {
        self.world
            .scene()
            .view
            .bookmarks
            .iter()
            .map(|&numbers| FlyCamera::new(numbers.into(), self.world.ground()).view)
            .collect()
    }

    /// Runs all the ticks that are due, however long they take, and keeps the roads built round the user's car. The
    /// commands without a window use this.
    pub(super) fn advance_blocking(&mut self, frame_s: f64) -> Result<()> {
        let (eye, mut outcome) = (self.camera.view.position.truncate(), Ok(()));
        self.advance_without_dropping(frame_s, |world| {
            if outcome.is_ok() {
                outcome = world.stream_round_user_car(eye);
            }
        });
        self.update_follow_camera(&FlightControls::default(), frame_s);
        outcome
    }

    fn advance_without_dropping(&mut self, frame_s: f64, mut after_tick: impl FnMut(&mut World)) {
        self.clock.advance_without_dropping(frame_s, || {
            self.pacer.finish(|| false);
            tick(&mut self.world, &mut self.trends, &mut self.vehicles);
            after_tick(&mut self.world);
        });
        self.light = self.light.advanced_by(frame_s);
        self.last_time_of_day = self.light.time_of_day();
    }

    /// Runs one tick, and leaves the traffic paused.
    pub(super) fn single_step(&mut self) {
        if !self.toggles.is_on(Toggle::Pause) {
            self.toggles.flip(Toggle::Pause);
        }
        self.advance_without_dropping(self.world.traffic().step_s(), |_| ());
    }

    /// How far this frame lies between the last two ticks, from 0 to 1.
    pub(super) fn tick_alpha(&self) -> f32 {
        self.clock.tick_alpha()
    }

    fn warm_up_pending_renderer(&mut self, frame_s: f64) {
        let eye = self.streaming_camera().position;
        let Some(pending_renderer) = &mut self.pending_renderer else { return };
        let _scope = timing::scope("uploads");
        match pending_renderer.warm_up(&mut self.world, eye, frame_s) {
            Ok(None) => {}
            Ok(Some(renderer)) => {
                (self.quality, self.pending_renderer) = (renderer.quality(), None);
                self.renderer.replace_with(renderer);
            }
            Err(error) => {
                self.shader_error = Some(error.to_string());
                self.set_quality(self.quality);
            }
        }
    }

    /// Gathers the vehicles that may be seen, unless the list is still current.
    fn gather_vehicles(&mut self) {
        let (view, traffic) = (self.camera.view, self.world.traffic());
        let sector = ViewSector {
            eye: view.position.truncate(),
            forward: Vec2::from_angle(view.yaw_rad as f32),
            // A frozen camera's culling can be looked at from any side.
            half_angle_rad: if self.frozen_camera.is_some() { PI } else { view.half_angle_from_above_rad(self.aspect) },
        };
        let is_early = traffic.is_ahead_of_time() && self.clock.rate > 0.0;
        if !is_early && !self.vehicles.are_current_for(&sector) {
            let _scope = timing::scope("traffic/poses");
            self.vehicles_revision += 1;
            self.vehicles.gather(traffic, sector);
            self.street_life.gather(traffic, sector.eye);
        }
    }

    /// Blocks until all that the camera can see is on the GPU.
    pub(super) fn stream_fully(&mut self) -> Result<()> {
        let changes = self.world.update_blocking(self.camera.view.position)?;
        self.upload(changes);
        if self.toggles.is_on(Toggle::Debug(DebugView::Grid)) {
            self.hash_grid.finish(&self.world);
        }
        Ok(())
    }

    /// Draws one frame. Without a target, it does all the work except rasterising. Then it works on the next tick.
    pub(super) fn draw(&mut self, target: Option<&wgpu::TextureView>, size: [u32; 2], overlay: Option<InterfaceFrame>) {
        self.aspect = size[0] as f32 / size[1] as f32;
        self.gather_vehicles();
        let scope = timing::scope("drawing");
        let tick_alpha = self.clock.tick_alpha();
        let frame = Frame {
            traffic: Some(self.world.traffic()),
            frozen_camera: self.frozen_camera,
            hash_grid: self.hash_grid.marks(),
            pursuit: self.pursuit.marks(),
            route: self.guidance.as_ref().and_then(Guidance::marks),
            cockpit: self.follow_camera.as_ref().and_then(FollowCamera::cockpit),
            vehicles: self.vehicles.views(),
            parked: &self.street_life.parked,
            people: &self.street_life.people,
            doorways: &self.street_life.doorways,
            vehicles_revision: Some(self.vehicles_revision),
            tick_alpha,
            time_s: self.world.traffic().time_s() + f64::from(tick_alpha) * self.world.traffic().step_s(),
            roads_reach_m: self.world.roads_built_within_m().filter(|_| self.frozen_camera.is_none()),
            light: self.light,
            debug: self.toggles.debug_views(),
            options: self.draw_options,
            ..Frame::new(self.camera.view, self.world.chunks())
        };
        self.drawn = match target {
            Some(target) => self.renderer.draw(overlay, &frame, target, size),
            None => self.renderer.dry_run(&frame, size),
        };
        drop(scope);
        self.work_ahead();
    }

    /// Ends the profiler's frame, and starts its next.
    pub(super) fn end_frame(&mut self) {
        let gpu_frames = self.renderer.take_gpu_times();
        self.profiler.end_frame(self.world.pool().take_spans(), gpu_frames);
    }

    /// Blocks until the profiler has the GPU times of all its frames.
    pub(super) fn finish_gpu_timing(&mut self) -> Result<()> {
        // The first round starts the reading of the timestamps, and the second takes them.
        for _ in 0..2 {
            self.gpu.wait_until_idle()?;
            self.profiler.add_gpu_frames(self.renderer.take_gpu_times());
        }
        Ok(())
    }

    #[cfg(feature = "fault-injection")]
    pub(super) fn inject_slow_pass(&mut self, repeats: u32) {
        self.renderer.inject_slow_pass(repeats);
    }

    /// The streaming progress from 0 to 1. It is 1 once everything that the camera can see is on the GPU.
    pub(super) fn progress(&self) -> f32 {
        self.world.progress().min(self.world.standby_progress())
    }

    pub(super) fn placement(&self) -> CameraPlacement {
        self.camera.placement(self.world.ground())
    }

    pub(super) fn vehicles(&self) -> &[VehicleView] {
        self.vehicles.views()
    }

    pub(super) fn closed_links(&self) -> impl Iterator<Item = LinkId> {
        self.world.network().links.ids().filter(|&link| self.world.traffic().is_closed(link))
    }

    pub(super) fn counts(&self) -> FrameCounts {
        FrameCounts {
            chunks: self.world.chunks().resident_count() as u64,
            queued_jobs: self.world.pool().queued() as u64,
            vehicles: self.vehicles.views().len() as u64,
            triangles: self.drawn.triangles,
            draw_calls: self.drawn.draw_calls.into(),
            targets: self.renderer.target_stats(),
            roads_within_m: self.world.nearest_missing_region_m(),
            loaded: self.world.progress(),
        }
    }

    fn upload(&mut self, changes: RendererUpdate) {
        let _scope = timing::scope("uploads");
        if changes.rebuilt {
            (self.vehicles, self.street_life) =
                (VisibleVehicles::new(VEHICLE_SIGHT_LENGTHS), VisibleStreetLife::default());
            self.trends = TrafficTrends::default();
        }
        if std::mem::replace(&mut self.world_rebuilds, self.world.rebuilds()) != self.world_rebuilds {
            // The land may have risen, and the new traffic has none of the old vehicles.
            self.camera.keep_above_ground(self.world.ground());
            if self.driver.is_at_wheel() {
                self.notices.push("The traffic has restarted on the new land, which ends the drive".into());
            }
            (self.follow_camera, self.replay_view, self.driver, self.guidance) = Default::default();
        }
        // An edit may have removed vehicles, even while the traffic is paused.
        if self.world.simulation().is_editing() {
            self.vehicles.mark_outdated();
        }
        self.renderer.apply_changes(changes);
    }
}

/// The debug views that a scene opens with. Loading the scene has checked their names.
fn debug_views_of(scene: &Scene) -> Vec<DebugView> {
    scene.view.debug.iter().filter_map(|name| name.parse().ok()).collect()
}

fn tick(world: &mut World, trends: &mut TrafficTrends, vehicles: &mut VisibleVehicles) {
    world.simulation_mut().step();
    trends.sample_if_due(world.traffic());
    vehicles.mark_outdated();
}

#[cfg(test)]
mod tests;
