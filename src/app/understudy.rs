//! A change of quality or of shaders: a second renderer, made on a worker and given its own land while the first draws on.

use anyhow::{Result, anyhow};
use glam::DVec3;

use crate::render::{Gpu, Quality, Renderer, ShaderFiles};
use crate::world::World;
use crate::world::pool::Task;

/// In fast flight the land is never quite all there, so the new renderer takes over after this long regardless.
const LONGEST_REHEARSAL_S: f64 = 20.0;

pub(super) struct Understudy {
    pub quality: Quality,
    making: Task<Result<Renderer>>,
    renderer: Option<Renderer>,
    rehearsed_s: f64,
}

impl Understudy {
    pub(super) fn new(
        world: &mut World,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
        shaders: ShaderFiles,
    ) -> Self {
        world.stream_too(Some(quality.detail()));
        let gpu = gpu.clone();
        let making = world.pool().spawn("compiling shaders", move |_| {
            Renderer::try_with(&gpu, format, quality, shaders).map_err(|error| anyhow!("{error}"))
        });
        Self { quality, making, renderer: None, rehearsed_s: 0.0 }
    }

    /// Call once a frame. Never waits. Once it returns the renderer, the world streams for that alone.
    pub(super) fn rehearse(&mut self, world: &mut World, eye: DVec3, frame_s: f64) -> Result<Option<Renderer>> {
        if self.renderer.is_none() {
            self.renderer = self.making.poll().transpose()?.transpose()?;
        }
        let Some(renderer) = &mut self.renderer else { return Ok(None) };
        renderer.apply(world.update_second(eye));
        self.rehearsed_s += frame_s;
        if world.second_progress() < 1.0 && self.rehearsed_s < LONGEST_REHEARSAL_S {
            return Ok(None);
        }
        world.adopt_second();
        Ok(self.renderer.take())
    }
}
