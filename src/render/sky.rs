//! The sky with its sun, moon, stars and clouds: one triangle, drawn after everything solid so that only visible sky is
//! shaded. Another before it lays over the land those clouds that are nearer than it.

use super::canvas::cover;
use super::clouds::CloudPass;
use super::pipeline::{Pipelines, Style};
use super::shaders::Shader;
use super::{DrawCounts, Frame, Quality};

/// As in `shaders/common/weather.wgsl`.
const CLOUD_BASE_M: f64 = 2400.0;

pub(super) struct SkyPass {
    backdrop: wgpu::RenderPipeline,
    veil: wgpu::RenderPipeline,
    quality: Quality,
    is_veiled: bool,
}

impl SkyPass {
    pub(super) fn new(pipelines: &Pipelines, clouds: &CloudPass) -> Self {
        let pipeline = |name, style| pipelines.colour_with(Shader(name), &[], style, Some(&clouds.picture_layout));
        Self {
            backdrop: pipeline("sky", Style::Backdrop),
            veil: pipeline("cloud_veil", Style::Glow),
            quality: pipelines.quality,
            is_veiled: false,
        }
    }

    pub(super) fn prepare(&mut self, frame: &Frame, counts: &mut DrawCounts) {
        // From below, clouds hide only the highest summits, which is not worth a pass over the screen on low.
        self.is_veiled =
            frame.light.clouds > 0.0 && (self.quality > Quality::Low || frame.camera.position.z > CLOUD_BASE_M);
        (0..=u32::from(self.is_veiled)).for_each(|_| counts.add(3, 1, true));
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, clouds: &CloudPass) {
        pass.set_bind_group(1, clouds.picture(), &[]);
        if self.is_veiled {
            cover(pass, &self.veil);
        }
        cover(pass, &self.backdrop);
    }
}
