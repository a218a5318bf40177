//! Builds a world with its renderer and its first view, ready for a session to show. Any thread can do this.

use anyhow::Result;

use super::fly::CameraPlacement;
use super::launch::Launch;
use super::opening::opening_view;
use crate::formats::Scene;
use crate::render::{Gpu, Quality, Renderer, ShaderFiles};
use crate::world::{PendingWorld, World, WorldOptions};

pub(super) struct PreparedWorld {
    pub world: World,
    pub renderer: Renderer,
    pub placement: CameraPlacement,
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
        let eye = camera.map(|camera| camera.position).unwrap_or_default();
        let options = WorldOptions { warm_up_s: launch.time_s, eye, is_repeatable: launch.is_repeatable };
        let building = PendingWorld::start(scene, launch.workers, options)?;
        let renderer = Renderer::new(
            gpu,
            format,
            quality,
            launch.shaders.clone().unwrap_or_else(ShaderFiles::read),
            &launch.compile_progress,
        );
        let mut world = building.wait(quality.detail())?;
        let placement = camera.unwrap_or_else(|| opening_view(&mut world, launch.time_s.is_none()));
        Ok(Self { world, renderer, placement })
    }
}
