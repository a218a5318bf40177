//! Blends the ray-marched clouds over whatever geometry lies behind them. The sky pass blends them over the sky.

use super::cloud_march::CloudMarchPass;
use crate::render::frame::Frame;
use crate::render::gpu::{Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, draw_fullscreen};
use crate::render::quality::Quality;

/// The height of the base of the cumulus above the sea. `shaders/common/weather.wgsl` has the same value.
const CLOUD_BASE_M: f64 = 2400.0;
/// Nothing stands higher than this above the terrain.
const MAX_OBJECT_HEIGHT_M: f64 = 300.0;

pub(crate) struct CloudCompositePass {
    pipeline: Pipeline,
    quality: Quality,
    /// Whether the pass runs in the frame that was last prepared.
    pub is_needed: bool,
}

impl CloudCompositePass {
    pub(crate) fn new(pipelines: &PipelineFactory, clouds: &CloudMarchPass) -> Self {
        let desc = PipelineDesc::new("cloud_composite", PipelineOutput::Overlay).bind_group_1(&clouds.output_layout);
        Self { pipeline: pipelines.create(desc), quality: pipelines.quality, is_needed: false }
    }

    pub(crate) fn prepare(&mut self, frame: &Frame, terrain_top_m: f64) {
        // Seen from below, clouds hide only the highest summits, which is not worth a fullscreen pass at low quality.
        let has_summits = self.quality > Quality::Low && terrain_top_m + MAX_OBJECT_HEIGHT_M > CLOUD_BASE_M;
        self.is_needed = frame.light.clouds > 0.0 && (has_summits || frame.camera.position.z > CLOUD_BASE_M);
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, clouds: &CloudMarchPass) {
        if self.is_needed {
            pass.set_bind_group(1, clouds.output_bind_group(), &[]);
            draw_fullscreen(pass, &self.pipeline);
        }
    }
}
