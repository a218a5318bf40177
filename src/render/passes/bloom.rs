//! Bloom: a wide, faint blur of the image's bright parts, which tone mapping adds.

use crate::render::gpu::bind_group::{self, FILTERABLE_TEXTURE_2D};
use crate::render::gpu::texture::HDR_FORMAT;
use crate::render::gpu::{Gpu, PassRecorder, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, RenderImage};
use crate::render::quality::Quality;
use crate::render::resources::Globals;

const LABEL: &str = "bloom";
/// The pixels of the image along each side of a texel of each level.
const DOWNSCALES: [u32; 4] = [4, 8, 16, 32];

struct BloomImages {
    levels: [RenderImage; DOWNSCALES.len()],
    all_levels: wgpu::BindGroup,
    sum: RenderImage,
}

pub(crate) struct BloomPass {
    bright_pipeline: Pipeline,
    halve_pipeline: Pipeline,
    sum_pipeline: Pipeline,
    levels_layout: wgpu::BindGroupLayout,
    images: Option<BloomImages>,
}

impl BloomPass {
    /// Returns `None` at low quality.
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Option<Self> {
        let types = [FILTERABLE_TEXTURE_2D; DOWNSCALES.len()];
        let levels_layout = bind_group::create_layout(gpu, LABEL, wgpu::ShaderStages::FRAGMENT, &types);
        let desc = |entry| PipelineDesc::new("bloom", PipelineOutput::Textures(&[HDR_FORMAT])).fragment_entry(entry);
        (pipelines.quality > Quality::Low).then(|| Self {
            bright_pipeline: pipelines.create(desc("bright_fragment").reads_image()),
            halve_pipeline: pipelines.create(desc("halve_fragment").reads_image()),
            sum_pipeline: pipelines.create(desc("sum_fragment").bind_group_1(&levels_layout)),
            levels_layout: levels_layout.clone(),
            images: None,
        })
    }

    /// Renders the bloom of `image`, and returns it.
    pub(crate) fn record(
        &mut self,
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        recorder: &mut PassRecorder,
        globals: &Globals,
        image: &RenderImage,
    ) -> &RenderImage {
        let size = |downscale: u32| image.size.map(|side| side.div_ceil(downscale));
        self.images.take_if(|images| images.sum.size != size(DOWNSCALES[0]));
        let BloomImages { levels, all_levels, sum } = &*self.images.get_or_insert_with(|| {
            let create = |downscale| RenderImage::new(gpu, pipelines, LABEL, size(downscale), HDR_FORMAT);
            let levels = DOWNSCALES.map(create);
            let views = levels.iter().map(|level| wgpu::BindingResource::TextureView(&level.view));
            BloomImages {
                all_levels: bind_group::create(gpu, LABEL, &self.levels_layout, views),
                levels,
                sum: create(DOWNSCALES[0]),
            }
        });
        let (globals, mut source, mut pipeline) = (Some(&globals.bind_group), image, &self.bright_pipeline);
        for level in levels {
            recorder.fill_textures(LABEL, [&level.view], &[globals, None, None, Some(&source.bind_group)], pipeline);
            (source, pipeline) = (level, &self.halve_pipeline);
        }
        recorder.fill_textures(LABEL, [&sum.view], &[globals, Some(all_levels)], &self.sum_pipeline);
        sum
    }
}
