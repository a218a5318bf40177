//! The window's swap chain, through resizes, minimising and loss.

use std::sync::Arc;

use anyhow::{Context, Result};
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::render::{Gpu, GpuChoice, GpuError};

/// Best first: egui blends as it should only in a format that is not sRGB.
const FORMATS: [TextureFormat; 4] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba8UnormSrgb,
];

pub(super) struct Surface {
    pub gpu: Gpu,
    instance: wgpu::Instance,
    window: Arc<Window>,
    /// Absent only while it is being replaced, since a window can have but one.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    is_stale: bool,
    /// It is replaced at the next frame.
    pub is_lost: bool,
}

impl Surface {
    pub(super) fn new(event_loop: &ActiveEventLoop, window: &Arc<Window>, choice: &GpuChoice) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = choice.instance(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(Arc::clone(window));
        // With no driver at all the surface fails too, and the missing GPU is the better explanation.
        let gpu = Gpu::new(&instance, surface.as_ref().ok(), choice)?;
        let unusable = || format!("{} cannot draw to this window", gpu.name());
        let surface = surface.with_context(unusable)?;
        let offered = surface.get_capabilities(&gpu.adapter).formats;
        let config = wgpu::SurfaceConfiguration {
            format: FORMATS.into_iter().find(|format| offered.contains(format)).with_context(unusable)?,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..surface.get_default_config(&gpu.adapter, 1, 1).with_context(unusable)?
        };
        Ok(Self {
            gpu,
            instance,
            window: Arc::clone(window),
            surface: Some(surface),
            config,
            is_stale: true,
            is_lost: false,
        })
    }

    /// Gives up the window, so that another surface can be made for it.
    pub(super) fn release(&mut self) {
        self.surface = None;
    }

    pub(super) fn format(&self) -> TextureFormat {
        self.config.format
    }

    /// Waits for a texture to draw to. `None` if there is none for now, as when the window is minimised.
    pub(super) fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(limit));
        if size.contains(&0) {
            return Ok(None);
        }
        if self.is_lost {
            log::debug!("the window's surface was lost; making another");
            (self.surface, self.is_stale) = (None, true);
        }
        let surface = match &mut self.surface {
            Some(surface) => surface,
            absent => absent.insert(
                self.instance.create_surface(Arc::clone(&self.window)).context("the window's surface was lost")?,
            ),
        };
        if self.is_stale || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            surface.configure(&self.gpu.device, &self.config);
        }
        let current = surface.get_current_texture();
        self.is_lost = matches!(current, CurrentSurfaceTexture::Lost);
        self.is_stale = matches!(current, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
        if self.is_lost {
            // The device may have gone with it, which is heard of only by polling.
            self.gpu.wait()?;
        }
        self.gpu.check()?;
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => Ok(Some(texture)),
            CurrentSurfaceTexture::Validation => Err(GpuError::Failed("it cannot draw to the window".into()).into()),
            _ => Ok(None),
        }
    }
}
