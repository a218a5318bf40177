//! The window's swap chain, which is reconfigured after a resize and recreated after its surface is lost.

use std::sync::Arc;

use anyhow::{Context, Result};
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::render::{Gpu, GpuChoice, GpuError};

/// The usable surface formats, best first. egui blends correctly only in a format that is not sRGB.
const SURFACE_FORMATS: [TextureFormat; 4] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba8UnormSrgb,
];

pub(super) struct SwapChain {
    gpu: Gpu,
    instance: wgpu::Instance,
    window: Arc<Window>,
    /// The window's surface. It is `None` only while being replaced, because a window can have only one.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    needs_configuring: bool,
    /// Whether the surface was lost, in which case the next frame creates another.
    is_lost: bool,
}

impl SwapChain {
    pub(super) fn new(event_loop: &ActiveEventLoop, window: &Arc<Window>, choice: &GpuChoice) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = choice.instance(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(Arc::clone(window));
        // Without any driver the surface fails too, but a missing GPU is the clearer error, so it is reported first.
        let gpu = Gpu::new(&instance, surface.as_ref().ok(), choice)?;
        let unusable = || format!("{} cannot draw to this window", gpu.name());
        let surface = surface.with_context(unusable)?;
        let offered = surface.get_capabilities(&gpu.adapter).formats;
        let config = wgpu::SurfaceConfiguration {
            format: SURFACE_FORMATS.into_iter().find(|format| offered.contains(format)).with_context(unusable)?,
            present_mode: wgpu::PresentMode::Fifo,
            ..surface.get_default_config(&gpu.adapter, 1, 1).with_context(unusable)?
        };
        Ok(Self {
            gpu,
            instance,
            window: Arc::clone(window),
            surface: Some(surface),
            config,
            needs_configuring: true,
            is_lost: false,
        })
    }

    /// Drops the surface, so that another swap chain can be created for the same window.
    pub(super) fn release_surface(&mut self) {
        self.surface = None;
    }

    /// Makes the next frame treat the surface as lost.
    #[cfg(feature = "fault-injection")]
    pub(super) fn inject_surface_loss(&mut self) {
        self.is_lost = true;
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(super) fn format(&self) -> TextureFormat {
        self.config.format
    }

    /// Waits for a texture to draw to. Returns `None` if none is available now, as when the window is minimised.
    pub(super) fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        match self.try_acquire()? {
            // An outdated surface only has to be configured again.
            None if self.needs_configuring => self.try_acquire(),
            texture => Ok(texture),
        }
    }

    fn try_acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(limit));
        if size.contains(&0) {
            return Ok(None);
        }
        if self.is_lost {
            log::debug!("the window's surface was lost; making another");
            (self.surface, self.needs_configuring) = (None, true);
        }
        let surface = match &mut self.surface {
            Some(surface) => surface,
            absent => absent.insert(
                self.instance.create_surface(Arc::clone(&self.window)).context("the window's surface was lost")?,
            ),
        };
        if self.needs_configuring || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            surface.configure(&self.gpu.device, &self.config);
        }
        let current = surface.get_current_texture();
        self.is_lost = matches!(current, CurrentSurfaceTexture::Lost);
        self.needs_configuring =
            matches!(current, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
        if self.is_lost {
            // The device may have been lost with the surface, and wgpu reports that only when the device is polled.
            self.gpu.wait_until_idle()?;
        }
        self.gpu.check_for_failure()?;
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => Ok(Some(texture)),
            CurrentSurfaceTexture::Validation => Err(GpuError::Failed("it cannot draw to the window".into()).into()),
            _ => Ok(None),
        }
    }
}
