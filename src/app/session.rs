//! One world being watched, frame by frame. The window and the headless commands drive the same session.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::DVec2;

use super::clock::SimulationClock;
use super::fly::{Controls, FlyCamera, Placement};
use super::history::History;
use super::stage::Stage;
use super::toggles::{Toggle, Toggles};
use super::understudy::Understudy;
use crate::formats::{LightSettings, Scene};
use crate::render::{DebugView, DrawCounts, Frame, Gpu, Overlay, Quality, Renderer};
use crate::roads::network::LinkId;
use crate::timing::{self, Recorder, Span};
use crate::traffic::VehicleView;
use crate::world::{Changes, World};

/// In the profiler panel: five seconds at 60 Hz.
pub(super) const FRAMES_KEPT: usize = 300;

/// In their own lengths: how near vehicles must be for their lamps and pursuit points, and to be drawn at all.
const VEHICLE_SIGHT_LENGTHS: [f64; 2] = [230.0, 1230.0];
/// While the traffic is paused, vehicles are gathered again when the camera has moved this far.
const REGATHER_M: f64 = 100.0;

/// How to start.
#[derive(Clone, Default)]
pub(crate) struct Launch {
    pub workers: usize,
    /// Left out, the opening view.
    pub camera: Option<Placement>,
    /// Left out, the best for a picture, or the best that keeps a window responsive.
    pub quality: Option<Quality>,
    pub debug: Vec<DebugView>,
    /// Seconds to simulate first. Left out, enough for the traffic to be under way.
    pub time_s: Option<f64>,
    /// Whether to wait for all of an endless world's traffic, so that a picture is the same every time.
    pub is_patient: bool,
}

/// What the latest frame held.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub chunks: u64,
    pub cached_bytes: u64,
    pub queued_jobs: u64,
    pub vehicles: u64,
    pub triangles: u64,
    pub draw_calls: u64,
    /// In an endless world: every road within this distance is there.
    pub roads_within_m: Option<f64>,
}

pub(super) struct Session {
    pub world: World,
    pub camera: FlyCamera,
    pub toggles: Toggles,
    /// Simulated seconds a second, when not paused.
    pub time_rate: f64,
    /// Simulated time that was skipped to keep up.
    pub dropped_s: f64,
    pub history: History,
    /// The scopes of the latest finished frame.
    pub spans: Vec<Span>,
    pub gpu: Gpu,
    /// Of what is being drawn.
    pub quality: Quality,
    /// With the hour as it is now.
    pub light: LightSettings,
    renderer: Renderer,
    understudy: Option<Understudy>,
    clock: SimulationClock,
    recorder: Recorder,
    vehicles: Vec<VehicleView>,
    /// Where the camera was when they were gathered.
    vehicles_eye: Option<DVec2>,
    vehicles_revision: u64,
    drawn: DrawCounts,
}

impl Session {
    pub(super) fn new(
        scene: Scene,
        launch: &Launch,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
    ) -> Result<Self> {
        let Stage { world, renderer, placement } = Stage::new(scene, launch, gpu, format, quality)?;
        Ok(Self {
            camera: FlyCamera::new(placement, world.ground()),
            clock: SimulationClock::new(world.traffic().step_s()),
            vehicles: Vec::new(),
            vehicles_eye: None,
            light: world.scene().light.later(launch.time_s.unwrap_or(0.0)),
            understudy: None,
            world,
            toggles: Toggles::showing(&launch.debug),
            time_rate: 1.0,
            dropped_s: 0.0,
            history: History::new(FRAMES_KEPT),
            spans: Vec::new(),
            gpu: gpu.clone(),
            quality,
            renderer,
            recorder: Recorder::start(),
            vehicles_revision: 0,
            drawn: DrawCounts::default(),
        })
    }

    /// Moves on to another world, made for the same device. What is switched on stays on.
    pub(super) fn replace(&mut self, Stage { world, renderer, placement }: Stage) {
        self.camera = FlyCamera::new(placement, world.ground());
        (self.clock, self.dropped_s) = (SimulationClock::new(world.traffic().step_s()), 0.0);
        self.vehicles_eye = None;
        let wanted = self.quality_wanted();
        (self.light, self.quality) = (world.scene().light, renderer.quality());
        (self.world, self.renderer, self.understudy) = (world, renderer, None);
        self.set_quality(wanted);
    }

    /// Takes effect some frames later, once there is as much to show as there is now. Nothing else changes.
    pub(super) fn set_quality(&mut self, quality: Quality) {
        if quality == self.quality {
            self.understudy = None;
            self.world.stream_too(None);
        } else if quality != self.quality_wanted() {
            self.understudy = Some(Understudy::new(&mut self.world, &self.gpu, self.renderer.format(), quality));
        }
    }

    pub(super) fn quality_wanted(&self) -> Quality {
        self.understudy.as_ref().map_or(self.quality, |understudy| understudy.quality)
    }

    /// Carries on with another device, after the first has been lost. The camera and the traffic are untouched.
    pub(super) fn move_to(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        (self.quality, self.understudy) = (self.quality_wanted(), None);
        (self.gpu, self.renderer) = (gpu.clone(), Renderer::new(gpu, format, self.quality));
        self.world.announce_again(self.quality.detail());
    }

    /// Moves everything on by one frame. Never waits.
    pub(super) fn advance(&mut self, controls: &Controls, frame_s: f64) -> Result<()> {
        let changes = {
            let _scope = timing::scope("streaming");
            self.camera.fly(controls, frame_s, self.world.ground());
            self.world.update(self.camera.view.position)?
        };
        let mut vehicles_moved = changes.rebuilt;
        self.upload(changes);
        self.rehearse_understudy(frame_s)?;

        let _scope = timing::scope("traffic");
        self.clock.rate = if self.toggles.is_on(Toggle::Pause) { 0.0 } else { self.time_rate };
        let dropped_s = self.clock.advance(frame_s, || {
            self.world.tick();
            vehicles_moved = true;
        });
        self.dropped_s += dropped_s;
        self.light = self.light.later(frame_s * self.clock.rate - dropped_s);
        self.vehicles_eye.take_if(|_| vehicles_moved);
        self.gather_vehicles();
        Ok(())
    }

    fn rehearse_understudy(&mut self, frame_s: f64) -> Result<()> {
        let Some(understudy) = &mut self.understudy else { return Ok(()) };
        let _scope = timing::scope("uploads");
        if let Some(renderer) = understudy.rehearse(&mut self.world, self.camera.view.position, frame_s)? {
            (self.quality, self.understudy) = (renderer.quality(), None);
            self.renderer.hand_over(renderer);
        }
        Ok(())
    }

    /// Those near enough to be seen, unless they are at hand already.
    fn gather_vehicles(&mut self) {
        let eye = self.camera.view.position.truncate();
        if self.vehicles_eye.is_none_or(|before| before.distance(eye) > REGATHER_M) {
            let _scope = timing::scope("traffic/poses");
            (self.vehicles_eye, self.vehicles_revision) = (Some(eye), self.vehicles_revision + 1);
            self.vehicles.clear();
            self.vehicles.extend(self.world.traffic().vehicles_near(eye, VEHICLE_SIGHT_LENGTHS));
        }
    }

    /// Blocks until all that the camera can see is on the GPU.
    pub(super) fn stream_fully(&mut self) -> Result<()> {
        let changes = self.world.update_fully(self.camera.view.position)?;
        self.upload(changes);
        Ok(())
    }

    /// Without a target, does everything but rasterise.
    pub(super) fn draw(&mut self, target: Option<&wgpu::TextureView>, size: [u32; 2], overlay: Option<Overlay>) {
        self.gather_vehicles();
        let _scope = timing::scope("drawing");
        let tick_alpha = self.clock.blend();
        let frame = Frame {
            traffic: Some(self.world.traffic()),
            vehicles: &self.vehicles,
            vehicles_revision: Some(self.vehicles_revision),
            tick_alpha,
            time_s: self.world.traffic().time_s() + f64::from(tick_alpha) * self.world.traffic().step_s(),
            light: self.light,
            debug: self.toggles.debug_views(),
            ..Frame::new(self.camera.view, self.world.land())
        };
        self.drawn = match target {
            Some(target) => self.renderer.draw(overlay, &frame, target, size),
            None => self.renderer.rehearse(&frame, size),
        };
    }

    /// Files the frame's times. It began at `start`, and has `waited` for the display since.
    pub(super) fn end_frame(&mut self, frame_s: f64, start: Instant, waited: Duration) {
        while let Some(passes) = self.renderer.take_gpu_times() {
            self.history.push_gpu(passes.iter().map(|pass| (pass.name.as_str(), pass.ms)));
        }
        self.spans.clear();
        self.recorder.drain_into(&mut self.spans);
        self.spans.retain(|span| span.start >= start);
        self.spans.sort_by_key(|span| span.start);
        self.history.push_cpu(frame_s, timing::milliseconds(start.elapsed().saturating_sub(waited)), &self.spans);
    }

    /// From 0 to 1, which it reaches when all that the camera can see is on the GPU.
    pub(super) fn progress(&self) -> f32 {
        self.world.progress().min(self.world.second_progress())
    }

    pub(super) fn placement(&self) -> Placement {
        self.camera.placement(self.world.ground())
    }

    pub(super) fn vehicles(&self) -> &[VehicleView] {
        &self.vehicles
    }

    pub(super) fn closed_links(&self) -> impl Iterator<Item = LinkId> {
        self.world.network().links.ids().filter(|&link| self.world.traffic().is_closed(link))
    }

    pub(super) fn counts(&self) -> Counts {
        Counts {
            chunks: self.world.land().resident() as u64,
            cached_bytes: self.world.land().cached_bytes() as u64,
            queued_jobs: self.world.pool().queued() as u64,
            vehicles: self.vehicles.len() as u64,
            triangles: self.drawn.triangles,
            draw_calls: self.drawn.draw_calls.into(),
            roads_within_m: self.world.roads_within_m(),
        }
    }

    fn upload(&mut self, changes: Changes) {
        let _scope = timing::scope("uploads");
        if changes.rebuilt {
            // The land may have risen.
            self.camera.keep_above(self.world.ground());
        }
        self.renderer.apply(changes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Offscreen;
    use crate::terrain::TerrainSettings;

    const SIZE: [u32; 2] = [160, 90];

    fn start(gpu: &Gpu, seed: u64) -> Session {
        start_with(gpu, seed, 1)
    }

    fn start_with(gpu: &Gpu, seed: u64, workers: usize) -> Session {
        let mut scene = Scene::load(Some("assets/scenes/town.toml".as_ref()), &[]).unwrap();
        scene.terrain = TerrainSettings { seed, view_distance_m: 500.0, ..scene.terrain };
        let camera = Placement { position: glam::DVec2::ZERO, height_m: 300.0, yaw_deg: 0.0, pitch_deg: -60.0 };
        let launch = Launch { workers, camera: Some(camera), ..Launch::default() };
        Session::new(scene, &launch, gpu, Offscreen::FORMAT, Quality::Low).unwrap()
    }

    fn picture(session: &mut Session) -> Vec<u8> {
        let target = Offscreen::new(&session.gpu, SIZE).unwrap();
        session.stream_fully().unwrap();
        session.draw(Some(&target.view), SIZE, None);
        target.read(&session.gpu).unwrap()
    }

    #[test]
    fn the_traffic_is_the_same_whatever_the_workers_the_frame_rate_and_the_flight() {
        const RUN_S: f64 = 20.0;
        let gpu = Gpu::headless().unwrap();
        let final_state = |seed, workers, frames_s: &[f64], thrust| {
            let mut session = start_with(&gpu, seed, workers);
            let end_s = session.world.traffic().time_s() + RUN_S;
            for &frame_s in frames_s.iter().cycle() {
                let left_s = end_s - session.world.traffic().time_s();
                if left_s < 1e-6 {
                    break;
                }
                // The last frames are short, so that none runs past the end.
                let controls = Controls { thrust, ..Controls::default() };
                session.advance(&controls, frame_s.min(left_s / 2.0)).unwrap();
            }
            session.world.traffic().state_hash()
        };
        let steady = final_state(1, 1, &[1.0 / 144.0], glam::DVec3::ZERO);
        assert_eq!(steady, final_state(1, 3, &[0.3, 0.004, 0.0, 0.9, 0.021], glam::DVec3::Y));
        assert_ne!(steady, final_state(2, 1, &[0.4], glam::DVec3::ZERO));
    }

    #[test]
    fn a_lost_device_is_replaced_and_shows_the_same_picture() {
        let lost = Gpu::headless().unwrap();
        let mut session = start(&lost, 1);
        let before = picture(&mut session);
        lost.device.destroy();
        assert!(lost.wait().is_err());
        session.move_to(&Gpu::headless().unwrap(), Offscreen::FORMAT);
        assert!(picture(&mut session) == before);
    }

    #[test]
    fn regenerating_gives_the_world_of_the_latest_settings() {
        let gpu = Gpu::headless().unwrap();
        let mut session = start(&gpu, 1);
        let before = picture(&mut session);
        for seed in [2, 3, 4] {
            session.world.set_terrain(TerrainSettings { seed, ..session.world.scene().terrain.clone() });
            session.advance(&Controls::default(), 0.0).unwrap();
        }
        while session.world.progress() < 1.0 {
            std::thread::sleep(Duration::from_millis(5));
            session.advance(&Controls::default(), 0.0).unwrap();
        }
        let after = picture(&mut session);
        let mut fresh = start(&gpu, 4);
        fresh.camera.view = session.camera.view;
        assert!(after != before && after == picture(&mut fresh));
    }
}
