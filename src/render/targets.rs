//! The depth and multisampled colour textures that a frame is drawn into.

use super::Gpu;
use super::occlusion::OcclusionPass;
use super::pipeline::{DEPTH_FORMAT, Pipelines};

pub(super) struct Targets {
    pub size: [u32; 2],
    pub depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
}

/// A pass's place in the frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    First,
    Middle,
    /// After everything solid, so its shaders may read the depth.
    Late,
    Last,
}

impl Targets {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines, size: [u32; 2]) -> Self {
        let attachment = |label, format, is_read| {
            let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            usage.set(wgpu::TextureUsages::TEXTURE_BINDING, is_read);
            let flat = flat_texture(label, size, format, usage);
            let descriptor = wgpu::TextureDescriptor { sample_count: pipelines.samples, ..flat };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        Self {
            size,
            depth: attachment("depth", DEPTH_FORMAT, OcclusionPass::is_drawn(gpu, pipelines)),
            multisampled: (pipelines.samples > 1).then(|| attachment("multisampled colour", pipelines.format, false)),
        }
    }

    pub(super) fn colour<'a>(
        &'a self,
        out: &'a wgpu::TextureView,
        place: Place,
    ) -> wgpu::RenderPassColorAttachment<'a> {
        let resolve_target = (self.multisampled.is_some() && place == Place::Last).then_some(out);
        wgpu::RenderPassColorAttachment {
            view: self.multisampled.as_ref().unwrap_or(out),
            depth_slice: None,
            resolve_target,
            ops: operations(wgpu::Color::BLACK, place == Place::First, resolve_target.is_none()),
        }
    }

    pub(super) fn depth(&self, place: Place) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let depth_ops = (place != Place::Late).then(|| operations(0.0, place == Place::First, place != Place::Last));
        wgpu::RenderPassDepthStencilAttachment { view: &self.depth, depth_ops, stencil_ops: None }
    }
}

pub(super) fn operations<V>(blank: V, clear: bool, keep: bool) -> wgpu::Operations<V> {
    wgpu::Operations {
        load: if clear { wgpu::LoadOp::Clear(blank) } else { wgpu::LoadOp::Load },
        store: if keep { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard },
    }
}

/// One layer, one mip level and one sample.
pub(super) fn flat_texture(
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}
