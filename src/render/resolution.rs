//! The resolution at which the main view is rendered, and the levels of detail that suit it.

use super::gpu::Gpu;
use super::quality::Quality;

/// A software rasteriser's time grows with the pixel count, so at low quality it renders at most about 900 by 500.
const MAX_SOFTWARE_PIXELS: f64 = 450_000.0;
/// In a moving picture the detail changes by at most this factor in a frame, so that levels of detail still cross-fade.
const MAX_DETAIL_STEP: f32 = 1.01;

/// The resolution of the main view for a target, with a given scale of each side or the usual one.
pub(super) fn render_size(gpu: &Gpu, quality: Quality, scale: Option<f64>, target_size: [u32; 2]) -> [u32; 2] {
    let pixels = f64::from(target_size[0]) * f64::from(target_size[1]);
    let is_capped = quality == Quality::Low && gpu.is_software();
    let scale = scale.unwrap_or(if is_capped { (MAX_SOFTWARE_PIXELS / pixels).sqrt() } else { 1.0 });
    target_size.map(|side| ((f64::from(side) * scale).round() as u32).clamp(1, side))
}

/// The factor on the distance at which each level of detail ends, so that it ends at the same size in pixels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct DetailScale(pub f32);

impl DetailScale {
    pub(super) fn for_height(quality: Quality, height_px: u32) -> Self {
        // Each preset's distances are given for one height. What is streamed sets the upper limit.
        let (usual_px, max) = if quality == Quality::Low { (500.0, 1.0) } else { (1080.0, 1.5) };
        Self((height_px as f32 / usual_px).clamp(0.5, max))
    }

    pub(super) fn stepped_toward(self, wanted: Self) -> Self {
        Self(wanted.0.clamp(self.0 / MAX_DETAIL_STEP, self.0 * MAX_DETAIL_STEP))
    }
}
