//! Lights the plants and the solid surfaces in the G-buffer, once for each pixel however many were drawn over it.

use crate::render::gpu::{Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, RenderImage};
use crate::render::resources::LightingShader;

pub(crate) struct LightingPass {
    pipelines: [(LightingShader, Pipeline); 3],
}

impl LightingPass {
    pub(crate) fn new(pipelines: &PipelineFactory) -> Self {
        let desc = PipelineDesc::new("lighting", PipelineOutput::Lighting).reads_image();
        let entries = [
            (LightingShader::Plant, "plant_fragment"),
            (LightingShader::Solid, "solid_fragment"),
            (LightingShader::Mirror, "mirror_fragment"),
        ];
        Self { pipelines: entries.map(|(shader, entry)| (shader, pipelines.create(desc.fragment_entry(entry)))) }
    }

    /// Paint and glass take their reflections from `history`.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, history: &RenderImage) {
        pass.set_bind_group(3, &history.bind_group, &[]);
        self.pipelines.iter().for_each(|(shader, pipeline)| shader.draw(pass, pipeline));
    }
}
