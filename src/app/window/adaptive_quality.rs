//! Holds the window's frame rate, by the render scale and the quality that the user has left open.

use crate::app::dynamic_resolution::{DynamicResolution, QualityAdvice};
use crate::app::launch::Launch;
use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::render::Quality;
use crate::timing::MAX_GPU_FRAMES_PENDING;

/// The picture is not made coarser for the sake of a display that is faster than this.
const MIN_BUDGET_MS: f64 = 1000.0 / 60.0;

pub(super) struct AdaptiveQuality {
    controller: DynamicResolution,
    pub fixed_scale: Option<f64>,
    is_quality_fixed: bool,
    /// A budget that a test imposes, on any adapter.
    pub forced_budget_ms: Option<f64>,
    /// The profiler's newest complete frame is some frames old, so this many more still show an earlier state.
    stale_frames: usize,
}

impl AdaptiveQuality {
    pub(super) fn new(launch: &Launch) -> Self {
        Self {
            controller: DynamicResolution::default(),
            fixed_scale: launch.render_scale,
            is_quality_fixed: launch.quality.is_some(),
            forced_budget_ms: None,
            stale_frames: 0,
        }
    }

    /// Ignores the frames so far, whose times do not show what the GPU can do.
    pub(super) fn skip_recent_frames(&mut self) {
        self.stale_frames = MAX_GPU_FRAMES_PENDING + 1;
    }

    /// Takes in a frame that has just ended. `cap_ms` is the frame time that the user's frame cap allows.
    pub(super) fn update(&mut self, session: &mut Session, preferences: &mut Preferences, cap_ms: f64) {
        // A software rasteriser would miss the rate at any scale.
        if self.fixed_scale.is_some() || session.gpu.is_software() && self.forced_budget_ms.is_none() {
            return;
        }
        // A change of quality and the profiler's split passes both slow the frame for a while.
        if session.quality_wanted() != session.quality || session.draw_options.splits_main_view {
            return self.skip_recent_frames();
        }
        self.stale_frames = self.stale_frames.saturating_sub(1);
        let Some(frame) = session.profiler.newest_complete().filter(|_| self.stale_frames == 0) else { return };
        let budget_ms = self.forced_budget_ms.unwrap_or(session.profiler.budget_ms.max(cap_ms).max(MIN_BUDGET_MS));
        let advice = self.controller.add_frame(frame.into(), budget_ms);
        if session.draw_options.render_scale.replace(self.controller.scale()) != Some(self.controller.scale()) {
            self.skip_recent_frames();
        }
        let quality = match advice.filter(|_| !self.is_quality_fixed && preferences.quality.is_none()) {
            Some(QualityAdvice::Lower) => Quality::ALL.into_iter().rfind(|&it| it < session.quality),
            Some(QualityAdvice::Raise) => Quality::ALL.into_iter().find(|&it| it > session.quality),
            None => None,
        };
        if let Some(quality) = quality {
            preferences.measured_quality.insert(session.gpu.name(), quality);
            session.set_quality(quality);
        }
    }
}
