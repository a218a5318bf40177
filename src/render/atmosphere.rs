//! The air's tables: the sky in every direction, and the few colours that light the land.
//!
//! They are remade only when the hour, the cloud cover or the camera's height has changed. The colours are copied from
//! their texture into a uniform buffer, so a shader pays for no look-up.

use super::canvas::{self, Brush, Easel, FILTERED_TEXTURE, HDR_FORMAT, canvas, cover};
use super::globals::Globals;
use super::pipeline::Pipelines;
use super::{Frame, Gpu, Quality};

/// By the sun's height, and by height in the air.
const RESCATTERING_SIZE: [u32; 2] = [64, 16];
/// Texels of four floats each, which hold the `Daylight` of `globals.wgsl`.
const DAYLIGHT_TEXELS: u32 = 11;
pub(super) const DAYLIGHT_BYTES: usize = DAYLIGHT_TEXELS as usize * 16;
/// The floats' bits, since not every adapter can draw to floats of this size.
const DAYLIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// By bearing from the sun, and by height above the horizon.
pub(super) fn sky_table_size(quality: Quality) -> [u32; 2] {
    if quality == Quality::Low { [32, 64] } else { [64, 128] }
}

/// The height that the sky is worked out for: the camera's, in steps too small to see.
pub(super) fn table_height_m(frame: &Frame) -> f32 {
    const STEP: f64 = 0.01;
    const SCALE_M: f64 = 2000.0;
    let steps = ((frame.camera.position.z.max(0.0) / SCALE_M).ln_1p() / STEP).round();
    ((steps * STEP).exp_m1() * SCALE_M) as f32
}

pub(super) struct Atmosphere {
    rescattering_pipeline: wgpu::RenderPipeline,
    sky_pipeline: wgpu::RenderPipeline,
    daylight_pipeline: wgpu::RenderPipeline,
    /// Light that has been scattered more than once. It never changes.
    rescattering: wgpu::TextureView,
    bind_group: wgpu::BindGroup,
    daylight: wgpu::TextureView,
    /// The hour, the cloud cover and the height.
    made_for: Option<(f64, f64, f32)>,
}

impl Atmosphere {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let rescattering = canvas(gpu, "rescattering", RESCATTERING_SIZE, HDR_FORMAT);
        let layout = canvas::group_layout(gpu, "rescattering", &[FILTERED_TEXTURE]);
        let pipeline = |entry_point, format, own_group| {
            Brush { own_group, ..Brush::covering("atmosphere", entry_point, &[format]) }.build(gpu, pipelines)
        };
        Self {
            rescattering_pipeline: pipeline("paint_rescattering", HDR_FORMAT, None),
            sky_pipeline: pipeline("paint_sky", HDR_FORMAT, Some(&layout)),
            daylight_pipeline: pipeline("paint_daylight", DAYLIGHT_FORMAT, Some(&layout)),
            bind_group: canvas::group(
                gpu,
                "rescattering",
                &layout,
                [wgpu::BindingResource::TextureView(&rescattering)],
            ),
            rescattering,
            daylight: canvas(gpu, "daylight", [DAYLIGHT_TEXELS, 1], DAYLIGHT_FORMAT),
            made_for: None,
        }
    }

    pub(super) fn record(&mut self, easel: &mut Easel, globals: &Globals, frame: &Frame) {
        let wanted = (frame.light.hour, frame.light.clouds, table_height_m(frame));
        let groups = [&globals.without_maps, &self.bind_group];
        match self.made_for.replace(wanted) {
            Some(made_for) if made_for == wanted => return,
            Some(_) => {}
            None => {
                easel.paint("air", [&self.rescattering], &groups[..1], |pass| cover(pass, &self.rescattering_pipeline))
            }
        }
        easel.paint("air", [&globals.maps.sky], &groups, |pass| cover(pass, &self.sky_pipeline));
        easel.paint("air", [&self.daylight], &groups, |pass| cover(pass, &self.daylight_pipeline));
        let texture = self.daylight.texture();
        let destination = wgpu::TexelCopyBufferInfo { buffer: &globals.daylight, layout: Default::default() };
        easel.encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    }
}
