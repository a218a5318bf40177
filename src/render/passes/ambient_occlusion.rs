//! Screen-space ambient occlusion, which darkens corners, eaves and the ground under trees, where less sky is seen.
//!
//! The occlusion is computed from the depth buffer at half resolution and blurred. The shadow mask takes it from there.

use crate::render::gpu::bind_group::{self, INTEGER_TEXTURE_2D};
use crate::render::gpu::{
    Gpu, PassRecorder, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, RenderImage, texture,
};
use crate::render::quality::Quality;
use crate::render::resources::RenderResources;

const LABEL: &str = "occlusion";
/// The format of the first two stages' output, which packs a depth and an occlusion into 32 bits.
const STAGE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;
const OUTPUT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;

struct OcclusionImages {
    /// The texture that each of the first two stages renders to, and the bind group through which the next reads it.
    stages: [(wgpu::TextureView, wgpu::BindGroup); 2],
    output: RenderImage,
}

pub(crate) struct AmbientOcclusionPass {
    layout: wgpu::BindGroupLayout,
    pipelines: [Pipeline; 3],
    images: Option<OcclusionImages>,
}

impl AmbientOcclusionPass {
    /// Returns `None` below high quality.
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Option<Self> {
        let layout = bind_group::create_layout(gpu, LABEL, wgpu::ShaderStages::FRAGMENT, &[INTEGER_TEXTURE_2D]);
        let desc = |entry, formats| {
            PipelineDesc::new("ambient_occlusion", PipelineOutput::Textures(formats)).fragment_entry(entry)
        };
        let stages = [
            desc("downsample_fragment", &[STAGE_FORMAT]).reads_gbuffer(),
            desc("occlusion_fragment", &[STAGE_FORMAT]).bind_group_1(&layout),
            desc("blur_fragment", &[OUTPUT_FORMAT]).bind_group_1(&layout),
        ];
        (pipelines.quality == Quality::High).then(|| Self {
            pipelines: stages.map(|desc| pipelines.create(desc)),
            layout: layout.clone(),
            images: None,
        })
    }

    /// Renders the occlusion of the geometry in the depth buffer, and returns it.
    pub(crate) fn record(
        &mut self,
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        recorder: &mut PassRecorder,
        resources: &RenderResources,
    ) -> &RenderImage {
        let RenderResources { globals, targets, .. } = resources;
        let size = targets.size.map(|side| side.div_ceil(2));
        self.images.take_if(|images| images.output.size != size);
        let OcclusionImages { stages, output } = &*self.images.get_or_insert_with(|| OcclusionImages {
            stages: std::array::from_fn(|_| {
                let view = texture::render_target(gpu, LABEL, size, STAGE_FORMAT);
                let bind_group =
                    bind_group::create(gpu, LABEL, &self.layout, [wgpu::BindingResource::TextureView(&view)]);
                (view, bind_group)
            }),
            output: RenderImage::new(gpu, pipelines, LABEL, size, OUTPUT_FORMAT),
        });
        let steps = [(None, &stages[0].0), (Some(&stages[0].1), &stages[1].0), (Some(&stages[1].1), &output.view)];
        for (pipeline, (input, target)) in self.pipelines.iter().zip(steps) {
            recorder.fill_textures(
                LABEL,
                [target],
                &[Some(&globals.bind_group), input, Some(&targets.bind_group)],
                pipeline,
            );
        }
        output
    }
}
