//! Temporal anti-aliasing and upscaling. The pass owns the history, to which it adds each lit image.

use crate::render::gpu::texture::HDR_FORMAT;
use crate::render::gpu::{Gpu, PassRecorder, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, RenderImage};
use crate::render::quality::Quality;
use crate::render::resources::RenderResources;

/// A view below 1440p is not upscaled to more pixels than that. Beyond it, this pass would cost a slow GPU more than
/// the scaling saves, and tone mapping enlarges the rest of the way.
const MAX_UPSCALED_PIXELS: f64 = 2560.0 * 1440.0;

pub(crate) struct TemporalAaPass {
    moving_pipeline: Pipeline,
    still_pipeline: Pipeline,
    /// The latest image, and the one that the next is rendered to.
    images: [RenderImage; 2],
}

impl TemporalAaPass {
    /// Returns `None` at low quality, which has no anti-aliasing.
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Option<Self> {
        let desc = PipelineDesc::new("temporal_aa", PipelineOutput::Textures(&[HDR_FORMAT]))
            .bind_group_1(&pipelines.layouts.image)
            .reads_gbuffer()
            .reads_image();
        (pipelines.quality > Quality::Low).then(|| Self {
            moving_pipeline: pipelines.create(desc),
            still_pipeline: pipelines.create(desc.fragment_entry("still_fragment")),
            images: create_images(gpu, pipelines, [1, 1]),
        })
    }

    /// Fits the history to the view, and returns whether that has lost it.
    pub(crate) fn resize(
        &mut self,
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        render_size: [u32; 2],
        target_size: [u32; 2],
    ) -> bool {
        let scale = (MAX_UPSCALED_PIXELS / f64::from(target_size[0]) / f64::from(target_size[1])).sqrt().min(1.0);
        let capped = target_size.map(|side| (f64::from(side) * scale).round() as u32);
        // With only two sizes, the history outlasts most changes of the render scale.
        let size = if render_size[1] > capped[1] { target_size } else { capped };
        let is_lost = self.history().size != size;
        if is_lost {
            self.images = create_images(gpu, pipelines, size);
        }
        is_lost
    }

    pub(crate) fn history(&self) -> &RenderImage {
        &self.images[0]
    }

    pub(crate) fn record(&mut self, recorder: &mut PassRecorder, resources: &RenderResources, is_moving_picture: bool) {
        let (RenderResources { globals, targets, .. }, [history, next]) = (resources, &self.images);
        let groups = [&globals.bind_group, &targets.lit.bind_group, &targets.bind_group, &history.bind_group];
        let pipeline = if is_moving_picture { &self.moving_pipeline } else { &self.still_pipeline };
        recorder.fill_textures("anti-aliasing", [&next.view], &groups.map(Some), pipeline);
        self.images.reverse();
    }
}

fn create_images(gpu: &Gpu, pipelines: &PipelineFactory, size: [u32; 2]) -> [RenderImage; 2] {
    std::array::from_fn(|_| RenderImage::new(gpu, pipelines, "history", size, HDR_FORMAT))
}
