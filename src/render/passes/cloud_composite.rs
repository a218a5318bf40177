//! Blends the ray-marched clouds over whatever geometry lies behind them. The sky pass blends them over the sky.

use super::cloud_march::CloudMarchPass;
use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::gpu::{PipelineDesc, PipelineFactory, PipelineOutput, draw_fullscreen};
use crate::render::quality::Quality;

/// The height of the base of the cumulus above the sea. `shaders/common/weather.wgsl` has the same value.
const CLOUD_BASE_M: f64 = 2400.0;

pub(crate) struct CloudCompositePass {
    pipeline: wgpu::RenderPipeline,
    quality: Quality,
    /// Whether the pass runs in the frame that was last prepared.
    is_needed: bool,
}

impl CloudCompositePass {
    pub(crate) fn new(pipelines: &PipelineFactory, clouds: &CloudMarchPass) -> Self {
        let desc = PipelineDesc::new("cloud_composite", PipelineOutput::Blended).bind_group_1(&clouds.output_layout);
        Self { pipeline: pipelines.create(desc), quality: pipelines.quality, is_needed: false }
    }

    pub(crate) fn prepare(&mut self, frame: &Frame, counts: &mut DrawCounts) {
        // Seen from below, clouds hide only the highest summits, which is not worth a fullscreen pass at low quality.
        self.is_needed =
            frame.light.clouds > 0.0 && (self.quality > Quality::Low || frame.camera.position.z > CLOUD_BASE_M);
        if self.is_needed {
            counts.add_draw(3, 1, true);
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, clouds: &CloudMarchPass) {
        if self.is_needed {
            pass.set_bind_group(1, clouds.output_bind_group(), &[]);
            draw_fullscreen(pass, &self.pipeline);
        }
    }
}
