//! Where in each pixel the scene is sampled, and how the samples of several frames are combined.
//!
//! A moving picture adds one sample in each frame to those of the frames before. A still picture takes all its samples
//! at once, so it is the same whatever was drawn before it.

use glam::Vec2;

use super::camera::Camera;
use super::debug_view::DebugViews;
use super::frame::Frame;
use super::quality::Quality;
use crate::formats::LightSettings;

pub(super) const STILL_SAMPLES: u32 = 8;
/// The weight that the history keeps in a moving picture, where one frame adds about 1.
const MAX_HISTORY_WEIGHT: f32 = 10.0;
/// The weight that it keeps while nothing changes, so that a paused picture comes to rest.
const MAX_RESTING_WEIGHT: f32 = 60.0;
/// The offsets repeat after this many frames for each sample that a pixel of the history needs.
const JITTER_PERIOD_FRAMES: f32 = 8.0;
/// Textures are read this many mip levels finer than a pixel needs, because anti-aliasing filters them again.
const MIP_BIAS: f32 = -0.7;
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// The settings of one pass over the main view. `FrameUniforms` in `shaders/common/globals.wgsl` documents them.
#[derive(Clone, Copy)]
pub(super) struct ViewSample {
    pub jitter_px: Vec2,
    pub noise_offset: f32,
    pub mip_bias: f32,
    pub max_history_weight: f32,
}

/// What a frame's history was drawn from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PreviousFrame {
    light: LightSettings,
    debug: DebugViews,
    pub camera: Camera,
    pub time_s: f64,
}

impl PreviousFrame {
    fn of(&Frame { camera, time_s, light, debug, .. }: &Frame) -> Self {
        Self { light, debug, camera, time_s }
    }
}

#[derive(Default)]
pub(super) struct SampleSequence {
    frame_count: u32,
    previous: Option<PreviousFrame>,
}

impl SampleSequence {
    /// Forgets the earlier frames, whose image has been lost.
    pub(super) fn restart(&mut self) {
        *self = Self::default();
    }

    /// The frame that `frame` is blended with. Without one, it is the frame itself.
    pub(super) fn previous(&self, frame: &Frame) -> PreviousFrame {
        self.previous.filter(|_| frame.options.is_moving_picture).unwrap_or(PreviousFrame::of(frame))
    }

    /// The samples of a frame. The history has `magnification` pixels along each side of a rendered pixel.
    pub(super) fn advance(
        &mut self,
        frame: &Frame,
        quality: Quality,
        magnification: f32,
    ) -> impl ExactSizeIterator<Item = ViewSample> + use<> {
        let is_moving = frame.options.is_moving_picture;
        let indices = match (quality, is_moving) {
            (Quality::Low, _) => 0..1,
            (_, true) => self.frame_count..self.frame_count + 1,
            (_, false) => 0..STILL_SAMPLES,
        };
        self.frame_count = indices.end % (1 << 30);
        let is_at_rest = self.previous.replace(PreviousFrame::of(frame)) == self.previous;
        let period = (JITTER_PERIOD_FRAMES * magnification * magnification).round() as u32;
        let max_history_weight = if is_at_rest || !is_moving {
            MAX_RESTING_WEIGHT
        } else {
            // Upscaling spreads a frame's samples over more pixels.
            MAX_HISTORY_WEIGHT / magnification
        };
        indices.map(move |index| {
            if quality == Quality::Low {
                return ViewSample {
                    jitter_px: Vec2::ZERO,
                    noise_offset: 0.0,
                    mip_bias: -1.0,
                    max_history_weight: 0.0,
                };
            }
            let [x, y, mip_level] = [2, 3, 5].map(|base| radical_inverse(index % period + 1, base) - 0.5);
            ViewSample {
                jitter_px: Vec2::new(x, y),
                noise_offset: (f64::from(index) * GOLDEN_RATIO).fract() as f32,
                mip_bias: MIP_BIAS - magnification.log2() + mip_level,
                max_history_weight: if index == 0 { 0.0 } else { max_history_weight },
            }
        })
    }
}

/// One coordinate of the Halton sequence: the digits of `index`, mirrored about the point.
fn radical_inverse(index: u32, base: u32) -> f32 {
    if index == 0 { 0.0 } else { ((index % base) as f32 + radical_inverse(index / base, base)) / base as f32 }
}
