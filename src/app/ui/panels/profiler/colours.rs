//! The profiler's colours. A scope, a job or a pass has the same colour in every plot, table and timeline.

use egui::Color32;
use egui::ecolor::HsvaGamma;

use crate::app::profiler::{FrameMetric, WAITING_SCOPE};
use crate::app::ui::theme;

/// Stepping round the colour wheel by the golden ratio keeps every new hue far from all the earlier ones.
const HUE_STEP: f32 = 0.618_034;
const FIRST_HUE: f32 = 0.58;

pub(super) fn metric_colour(metric: FrameMetric) -> Color32 {
    match metric {
        FrameMetric::Frame => Color32::from_rgb(74, 84, 100),
        FrameMetric::Cpu => theme::BLUE,
        FrameMetric::Gpu => theme::GREEN,
    }
}

/// The names that have been given a colour, in the order in which they were first drawn.
#[derive(Default)]
pub(super) struct ScopeColours(Vec<&'static str>);

impl ScopeColours {
    pub(super) fn of(&mut self, name: &'static str) -> Color32 {
        if name == WAITING_SCOPE {
            return Color32::from_gray(105);
        }
        let index = self.0.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.0.push(name);
            self.0.len() - 1
        });
        let (s, v) = [(0.62, 0.95), (0.36, 1.0), (0.7, 0.74)][index % 3];
        HsvaGamma { h: (FIRST_HUE + index as f32 * HUE_STEP).fract(), s, v, a: 1.0 }.into()
    }
}
