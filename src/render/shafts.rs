//! Shafts of light: how much of the haze in view lies in the shadow of the land or of a cloud.
//!
//! The shaft map is a sheet of small pictures of the view, each reaching farther than the last. A surface reads one texel.

use super::canvas::{Brush, Easel, cover};
use super::globals::Globals;
use super::pipeline::Pipelines;
use super::{Gpu, Quality};

/// Four pictures each way, as in `shaders/common/shaft_map.wgsl`.
pub(super) const MAP_SIZE: [u32; 2] = [4 * 128, 4 * 72];
pub(super) const MAP_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;

pub(super) struct ShaftPass(wgpu::RenderPipeline);

impl ShaftPass {
    /// `None` on low, where neither the land nor the clouds cast shadows.
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Option<Self> {
        let brush = Brush::covering("shafts", "fragment", &[MAP_FORMAT]);
        (pipelines.quality > Quality::Low).then(|| Self(brush.build(gpu, pipelines)))
    }

    /// After the shadows.
    pub(super) fn record(&self, easel: &mut Easel, globals: &Globals) {
        easel.paint("air", [&globals.maps.shafts], &[&globals.without_shafts], |pass| cover(pass, &self.0));
    }
}
