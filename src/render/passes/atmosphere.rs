//! The atmosphere's look-up tables (LUTs): the sky's radiance in every direction, and the colours that light the scene.
//!
//! The tables are recomputed only when the hour, the cloud cover or the camera's height has changed. The colours are
//! rendered to a texture and copied into a uniform buffer, so that other shaders read them without a texture fetch.

use crate::render::frame::Frame;
use crate::render::gpu::texture::{HDR_FORMAT, render_target};
use crate::render::gpu::{Gpu, PassRecorder, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, RenderImage};
use crate::render::resources::Globals;
use crate::render::resources::lighting_maps::{DAYLIGHT_COLOURS, sky_lut_height_m};

/// The size of the multiple-scattering LUT, whose u is the sun's elevation and whose v is the height in the air.
const MULTISCATTERING_LUT_SIZE: [u32; 2] = [64, 16];
/// The rays along which the sky is sampled for the light that it casts. `atmosphere.wgsl` has the same value.
const SKY_SAMPLES: u32 = 32;
/// The daylight texture holds the bits of floats as integers, because not every adapter can render to 32-bit floats.
const DAYLIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// The values that the sky LUT and the daylight colours depend on.
#[derive(Clone, Copy, PartialEq)]
struct SkyInputs {
    hour: f64,
    cloud_cover: f64,
    height_m: f32,
}

pub(crate) struct AtmospherePass {
    multiscattering_pipeline: Pipeline,
    sky_lut_pipeline: Pipeline,
    sky_samples_pipeline: Pipeline,
    daylight_pipeline: Pipeline,
    /// The LUT of light that has been scattered more than once. It is computed in the first frame and never changes.
    multiscattering_lut: RenderImage,
    sky_samples: RenderImage,
    /// The texture with one texel for each daylight colour.
    daylight: wgpu::TextureView,
    /// The inputs that the tables were last computed from, or `None` before the first frame.
    last_inputs: Option<SkyInputs>,
}

impl AtmospherePass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let label = "multiple-scattering LUT";
        let layout = &pipelines.layouts.image;
        let desc =
            |entry, formats| PipelineDesc::new("atmosphere", PipelineOutput::Textures(formats)).fragment_entry(entry);
        Self {
            multiscattering_pipeline: pipelines.create(desc("multiscattering_fragment", &[HDR_FORMAT])),
            sky_lut_pipeline: pipelines.create(desc("sky_lut_fragment", &[HDR_FORMAT]).bind_group_1(layout)),
            sky_samples_pipeline: pipelines.create(desc("sky_samples_fragment", &[HDR_FORMAT]).bind_group_1(layout)),
            daylight_pipeline: pipelines
                .create(desc("daylight_fragment", &[DAYLIGHT_FORMAT]).bind_group_1(layout).reads_image()),
            multiscattering_lut: RenderImage::new(gpu, pipelines, label, MULTISCATTERING_LUT_SIZE, HDR_FORMAT),
            sky_samples: RenderImage::new(gpu, pipelines, "sky samples", [SKY_SAMPLES, 1], HDR_FORMAT),
            daylight: render_target(gpu, "daylight", [DAYLIGHT_COLOURS, 1], DAYLIGHT_FORMAT),
            last_inputs: None,
        }
    }

    /// Recomputes the tables whose inputs have changed.
    pub(crate) fn record(&mut self, recorder: &mut PassRecorder, globals: &Globals, frame: &Frame) {
        let inputs = SkyInputs {
            hour: frame.light.hour,
            cloud_cover: frame.light.clouds,
            height_m: sky_lut_height_m(&frame.camera),
        };
        let last_inputs = self.last_inputs.replace(inputs);
        if last_inputs == Some(inputs) {
            return;
        }
        let bind_groups = [
            Some(&globals.bind_group_without_maps),
            Some(&self.multiscattering_lut.bind_group),
            None,
            Some(&self.sky_samples.bind_group),
        ];
        if last_inputs.is_none() {
            recorder.fill_textures(
                "air",
                [&self.multiscattering_lut.view],
                &bind_groups[..1],
                &self.multiscattering_pipeline,
            );
        }
        recorder.fill_textures("air", [&globals.maps.sky_lut], &bind_groups[..2], &self.sky_lut_pipeline);
        recorder.fill_textures("air", [&self.sky_samples.view], &bind_groups[..2], &self.sky_samples_pipeline);
        recorder.fill_textures("air", [&self.daylight], &bind_groups, &self.daylight_pipeline);
        let texture = self.daylight.texture();
        let destination = wgpu::TexelCopyBufferInfo { buffer: &globals.maps.daylight, layout: Default::default() };
        recorder.encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    }
}
