//! Prepares a renderer with another quality or other shaders, while the renderer in use goes on drawing.
//!
//! A worker compiles the new renderer's shaders. The world's standby streamers then fill it with terrain and tiles.

use anyhow::{Result, anyhow};
use glam::DVec3;

use crate::render::{Gpu, Quality, Renderer, ShaderFiles};
use crate::world::World;
use crate::world::pool::Task;

/// In fast flight the view is never completely streamed, so the new renderer takes over after this time regardless.
const MAX_WARM_UP_S: f64 = 20.0;

/// A renderer that is being compiled or filled, and does not draw yet.
pub(super) struct PendingRenderer {
    pub quality: Quality,
    compiling: Task<Result<Renderer>>,
    renderer: Option<Renderer>,
    /// The time for which the standby streamers have been filling the renderer.
    warm_up_s: f64,
}

impl PendingRenderer {
    pub(super) fn new(
        world: &mut World,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
        shaders: ShaderFiles,
    ) -> Self {
        world.start_standby(quality.detail());
        let gpu = gpu.clone();
        let compiling = world.pool().spawn("compiling shaders", move |_| {
            Renderer::try_new(&gpu, format, quality, shaders).map_err(|error| anyhow!("{error}"))
        });
        Self { quality, compiling, renderer: None, warm_up_s: 0.0 }
    }

    /// Fills the renderer for one frame, and never waits. Returns the renderer once it is ready to take over, and from
    /// then on the world streams for that renderer alone.
    pub(super) fn warm_up(&mut self, world: &mut World, eye: DVec3, frame_s: f64) -> Result<Option<Renderer>> {
        if self.renderer.is_none() {
            self.renderer = self.compiling.poll().transpose()?.transpose()?;
        }
        let Some(renderer) = &mut self.renderer else { return Ok(None) };
        renderer.apply_changes(world.update_standby(eye));
        self.warm_up_s += frame_s;
        if world.standby_progress() < 1.0 && self.warm_up_s < MAX_WARM_UP_S {
            return Ok(None);
        }
        world.promote_standby();
        Ok(self.renderer.take())
    }
}
