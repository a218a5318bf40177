//! The sky, sun and clouds: one triangle, drawn after everything solid so that only visible sky is shaded.

use super::DrawCounts;
use super::pipeline::{Pipelines, Style};
use super::shaders::Shader;

pub(super) struct SkyPass(wgpu::RenderPipeline);

impl SkyPass {
    pub(super) fn new(pipelines: &Pipelines) -> Self {
        Self(pipelines.colour(Shader("sky"), &[], Style::Backdrop))
    }

    pub(super) fn prepare(&self, counts: &mut DrawCounts) {
        counts.add(3, 1, true);
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.0);
        pass.draw(0..3, 0..1);
    }
}
