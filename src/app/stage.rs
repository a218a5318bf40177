//! A world made ready to be watched: built, with a renderer and a view to open on. Any thread can make one.

use anyhow::Result;

use super::fly::Placement;
use super::opening::opening_view;
use super::session::Launch;
use crate::formats::Scene;
use crate::render::{Gpu, Quality, Renderer};
use crate::world::World;

pub(super) struct Stage {
    pub world: World,
    pub renderer: Renderer,
    pub placement: Placement,
}

impl Stage {
    /// Blocks until it is ready.
    pub(super) fn new(
        scene: Scene,
        launch: &Launch,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
    ) -> Result<Self> {
        // A worker builds the world while this thread compiles shaders.
        let building = World::start(scene, launch.workers, launch.time_s)?;
        let renderer = Renderer::new(gpu, format, quality);
        let mut world = building.finish(quality.detail())?;
        let placement = launch.camera.unwrap_or_else(|| opening_view(&mut world, launch.time_s.is_none()));
        Ok(Self { world, renderer, placement })
    }
}
