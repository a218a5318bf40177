//! A world made ready to be watched: built, with a renderer and a view to open on. Any thread can make one.

use anyhow::Result;

use super::fly::Placement;
use super::opening::opening_view;
use super::session::Launch;
use crate::formats::Scene;
use crate::render::{Gpu, Quality, Renderer, ShaderFiles};
use crate::world::{Start, World};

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
        let place = launch.camera.map(|camera| camera.position).unwrap_or_default();
        let start = Start { workers: launch.workers, time_s: launch.time_s, place, is_patient: launch.is_patient };
        let building = World::start(scene, start)?;
        let renderer = Renderer::new(gpu, format, quality, launch.shaders.clone().unwrap_or_else(ShaderFiles::read));
        let mut world = building.finish(quality.detail())?;
        let placement = launch.camera.unwrap_or_else(|| opening_view(&mut world, launch.time_s.is_none()));
        Ok(Self { world, renderer, placement })
    }
}
