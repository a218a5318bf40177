//! Screen-space ambient occlusion, which darkens corners, eaves and the ground under trees, where less sky is seen.
//!
//! The occlusion is computed from the depth buffer at half resolution, blurred, and blended over the opaque geometry.

use crate::render::gpu::{
    Gpu, PassRecorder, PipelineDesc, PipelineFactory, PipelineOutput, bind_group, draw_fullscreen, texture,
};
use crate::render::quality::Quality;
use crate::render::resources::{Globals, MainTargets};

const SHADER: &str = "ambient_occlusion";
/// The fragment entry points of the half-resolution stages. Each stage reads the output of the stage before it.
const STAGES: [&str; 3] = ["downsample_fragment", "occlusion_fragment", "blur_fragment"];
/// The format of a stage's output, which packs a depth and an occlusion into 32 bits.
const STAGE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// The half-resolution texture that one stage renders to.
struct StageOutput {
    render_target: wgpu::TextureView,
    /// The bind group through which the next stage reads this texture and the depth buffer.
    bind_group: wgpu::BindGroup,
}

pub(crate) struct AmbientOcclusionPass {
    layout: wgpu::BindGroupLayout,
    stage_pipelines: [wgpu::RenderPipeline; STAGES.len()],
    composite_pipeline: wgpu::RenderPipeline,
    /// One output for each stage, once the size of the main view is known.
    outputs: Vec<StageOutput>,
}

impl AmbientOcclusionPass {
    /// Whether the pass runs: only at high quality, and not on OpenGL, whose shaders cannot read a multisampled depth
    /// buffer.
    pub(crate) fn is_enabled(gpu: &Gpu, pipelines: &PipelineFactory) -> bool {
        pipelines.quality == Quality::High
            && pipelines.samples > 1
            && gpu.adapter.get_info().backend != wgpu::Backend::Gl
    }

    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let view_dimension = wgpu::TextureViewDimension::D2;
        let types = [(wgpu::TextureSampleType::Depth, true), (wgpu::TextureSampleType::Uint, false)].map(
            |(sample_type, multisampled)| wgpu::BindingType::Texture { sample_type, view_dimension, multisampled },
        );
        let layout = bind_group::create_layout(gpu, SHADER, wgpu::ShaderStages::FRAGMENT, &types);
        let pipeline = |entry, output| {
            pipelines.create(PipelineDesc::new(SHADER, output).fragment_entry(entry).bind_group_1(&layout))
        };
        Self {
            stage_pipelines: STAGES.map(|entry| pipeline(entry, PipelineOutput::Textures(&[STAGE_FORMAT]))),
            // The fullscreen triangle lies at infinity, so it is hidden exactly where there is opaque geometry.
            composite_pipeline: pipeline("composite_fragment", PipelineOutput::BlendedWhereHidden),
            outputs: Vec::new(),
            layout,
        }
    }

    pub(crate) fn resize(&mut self, gpu: &Gpu, targets: &MainTargets) {
        self.outputs = STAGES.map(|_| StageOutput::new(gpu, &self.layout, targets)).into();
    }

    /// Computes the occlusion. The depth buffer must already hold all opaque geometry.
    pub(crate) fn record(&self, recorder: &mut PassRecorder, globals: &Globals) {
        // The first stage reads only the depth buffer, which it takes from the last stage's bind group.
        let inputs = self.outputs.iter().cycle().skip(STAGES.len() - 1);
        for ((pipeline, output), input) in self.stage_pipelines.iter().zip(&self.outputs).zip(inputs) {
            let bind_groups = [&globals.bind_group, &input.bind_group];
            recorder.fill_textures("occlusion", [&output.render_target], &bind_groups, pipeline);
        }
    }

    /// Darkens the main view by the occlusion. The render pass must have a read-only depth attachment.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        let Some(blurred) = self.outputs.last() else { return };
        pass.set_bind_group(1, &blurred.bind_group, &[]);
        draw_fullscreen(pass, &self.composite_pipeline);
    }
}

impl StageOutput {
    fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, targets: &MainTargets) -> Self {
        let render_target =
            texture::render_target(gpu, SHADER, targets.size.map(|side| side.div_ceil(2)), STAGE_FORMAT);
        let resources = [&targets.depth, &render_target].map(wgpu::BindingResource::TextureView);
        Self { bind_group: bind_group::create(gpu, SHADER, layout, resources), render_target }
    }
}
