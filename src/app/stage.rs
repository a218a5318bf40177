//! Builds a world with its renderer and its first view, ready for a session to show. Any thread can do this.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::driving::HumanDriver;
use super::fly::{CameraPlacement, FlyCamera};
use super::launch::{FollowTarget, Launch};
use super::opening::opening_view;
use super::ride::{FollowCamera, FollowMode};
use crate::formats::Scene;
use crate::render::{Gpu, Quality, Renderer, ShaderFiles};
use crate::traffic::TripId;
use crate::world::{PendingWorld, World, WorldOptions, first_take_s};

pub(super) struct PreparedWorld {
    pub world: World,
    pub renderer: Renderer,
    pub opening: InitialView,
}

/// Where the camera and the user are when a world opens.
pub(super) struct InitialView {
    pub placement: CameraPlacement,
    pub follow_camera: Option<FollowCamera>,
    /// The view in which each car of a replayed drive is followed.
    pub replay_view: Option<FollowMode>,
    pub driver: HumanDriver,
}

impl PreparedWorld {
    /// Blocks until the world is built and the shaders are compiled.
    pub(super) fn new(
        scene: Scene,
        launch: &Launch,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
    ) -> Result<Self> {
        // A worker builds the world while this thread compiles shaders.
        let camera = launch.camera.or(scene.view.camera.map(Into::into));
        // An endless world must start round the driver, or round the origin as it does when `simulate` replays a drive.
        let camera_place = camera.map(|camera| camera.position).filter(|_| launch.drive.is_empty());
        let options = WorldOptions {
            warm_up_s: launch.time_s,
            eye: scene.opening_place(&launch.drive).or(camera_place).unwrap_or_default(),
            is_repeatable: launch.is_repeatable || !launch.drive.is_empty(),
            drive: Arc::clone(&launch.drive),
        };
        let building = PendingWorld::start(scene, launch.workers, options)?;
        let renderer = Renderer::new(
            gpu,
            format,
            quality,
            launch.shaders.clone().unwrap_or_else(ShaderFiles::read),
            &launch.compile_progress,
        );
        let mut world = building.wait(quality.detail())?;
        let opening = InitialView::choose(&mut world, launch, camera)?;
        Ok(Self { world, renderer, opening })
    }
}

impl InitialView {
    /// `camera` is the command line's or the scene's, if either has one.
    fn choose(world: &mut World, launch: &Launch, camera: Option<CameraPlacement>) -> Result<Self> {
        let is_replay = !launch.drive.is_empty();
        let follows_user = launch.camera.is_none() && launch.follow.is_none();
        let user_car = world.traffic().vehicle(TripId::USER);
        // A replay may have handed its car back during the warm-up.
        let former_car = || world.traffic().vehicle(world.traffic().drive_totals().handed_to?);
        let is_take_past = first_take_s(&launch.drive)
            .is_some_and(|take_s| take_s + world.traffic().step_s() < world.traffic().time_s());
        ensure!(
            !is_take_past || user_car.is_some() || world.traffic().drive_totals().handed_to.is_some(),
            "--drive: the drive's car could not be taken; give the scene and the options that it was recorded with"
        );
        let driven = user_car.or_else(former_car).filter(|_| follows_user).map(|car| car.id);
        let may_wait = launch.time_s.is_none() && user_car.is_none() && !is_replay;
        let mut placement = camera.unwrap_or_else(|| opening_view(world, may_wait));
        let followed = match launch.follow {
            None => driven,
            Some(FollowTarget::Trip(trip)) => Some(trip),
            Some(FollowTarget::Nearest) => {
                let focus = FlyCamera::new(placement, world.ground()).view.focus_point(world.ground());
                Some(world.traffic().nearest_car(focus).context("--follow: no car is on the road")?.0)
            }
        };
        if let Some(trip) = followed {
            let time_s = world.traffic().time_s();
            let vehicle = world.traffic().vehicle(trip);
            let vehicle =
                vehicle.with_context(|| format!("--follow: vehicle {} is not on the road at {time_s:.1} s", trip.0))?;
            placement.position = vehicle.pose.centre.truncate();
        }
        Ok(Self {
            placement,
            follow_camera: followed.map(|trip| FollowCamera::new(trip, launch.follow_mode)),
            replay_view: (is_replay && follows_user).then_some(launch.follow_mode),
            driver: HumanDriver::new(followed == Some(TripId::USER) && !is_replay),
        })
    }
}
