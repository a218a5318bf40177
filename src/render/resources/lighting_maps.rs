//! The lighting textures that passes render early in a frame, and that every later shader reads from the globals.

use crate::render::camera::Camera;
use crate::render::gpu::texture::{HDR_FORMAT, render_target};
use crate::render::gpu::{Gpu, buffer};
use crate::render::quality::Quality;

/// The number of `vec4f` members in the `Daylight` struct of `globals.wgsl`.
pub(crate) const DAYLIGHT_COLOURS: u32 = 11;
pub(crate) const CLOUD_MAP_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;
/// The formats of the lamp map's two textures, which hold the amount of light and the direction that it comes from.
pub(crate) const LAMP_MAP_FORMATS: [wgpu::TextureFormat; 2] = [HDR_FORMAT; 2];
pub(crate) const SHAFT_MAP_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;

const CLOUD_MAP_SIZE: [u32; 2] = [512; 2];
/// The shaft map holds 4 by 4 slices of 128 by 72 texels. `shaders/common/shaft_map.wgsl` has the same slice count.
const SHAFT_MAP_SIZE: [u32; 2] = [4 * 128, 4 * 72];

pub(crate) struct LightingMaps {
    /// The sky-view look-up table, from the atmosphere pass. Its u is the azimuth from the sun, and its v the
    /// elevation.
    pub sky_lut: wgpu::TextureView,
    /// The uniform buffer of the colours that light the scene at this hour, from the atmosphere pass.
    pub daylight: wgpu::Buffer,
    /// The cloud cover seen from above, from the cloud map pass.
    pub cloud_map: wgpu::TextureView,
    /// The light of street lamps and headlights seen from above, from the street lamp and vehicle light passes.
    pub lamp_map: [wgpu::TextureView; 2],
    /// The fraction of the haze along each view ray that lies in shadow, from the light shaft pass.
    pub shaft_map: wgpu::TextureView,
}

impl LightingMaps {
    pub(crate) fn new(gpu: &Gpu, quality: Quality) -> Self {
        let (sky_lut_size, lamp_map_side) = match quality {
            Quality::Low => ([32, 64], 512),
            Quality::Medium => ([64, 128], 1024),
            Quality::High => ([64, 128], 1536),
        };
        let daylight_bytes = DAYLIGHT_COLOURS as usize * size_of::<[f32; 4]>();
        Self {
            sky_lut: render_target(gpu, "sky LUT", sky_lut_size, HDR_FORMAT),
            daylight: buffer::create_writable(gpu, "daylight", wgpu::BufferUsages::UNIFORM, daylight_bytes),
            cloud_map: render_target(gpu, "cloud map", CLOUD_MAP_SIZE, CLOUD_MAP_FORMAT),
            lamp_map: LAMP_MAP_FORMATS.map(|format| render_target(gpu, "lamp map", [lamp_map_side; 2], format)),
            shaft_map: render_target(gpu, "shaft map", SHAFT_MAP_SIZE, SHAFT_MAP_FORMAT),
        }
    }
}

/// The height that the sky LUT is computed for: the camera's height, rounded to steps that are too small to see, so
/// that the LUT is not recomputed in every frame.
pub(crate) fn sky_lut_height_m(camera: &Camera) -> f32 {
    const LOG_STEP: f64 = 0.01;
    const SCALE_M: f64 = 2000.0;
    let steps = ((camera.position.z.max(0.0) / SCALE_M).ln_1p() / LOG_STEP).round();
    ((steps * LOG_STEP).exp_m1() * SCALE_M) as f32
}
