//! The percentiles of the latest frames, and what limits their rate.

use super::breakdown::{FrameTimes, TimeBreakdown};
use super::record::FrameRecord;
use crate::timing::Percentiles;

/// A frame rate within this share of the display's counts as the display's own.
const BUDGET_TOLERANCE: f64 = 0.08;
/// The CPU or the GPU sets the pace once it is busy for this share of the frame.
const BUSY_SHARE: f64 = 0.85;

/// What keeps frames from coming faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::app) enum Bottleneck {
    Display,
    Cpu,
    Gpu,
    /// Frames are late although neither the CPU nor the GPU is known to be over the budget.
    Presenting,
}

impl Bottleneck {
    /// The arguments are the medians of the three times, and the display's time for a frame.
    fn of(frame_ms: f64, cpu_ms: f64, gpu_ms: Option<f64>, budget_ms: f64) -> Self {
        let gpu_ms = gpu_ms.unwrap_or(0.0);
        let busiest_ms = cpu_ms.max(gpu_ms);
        if busiest_ms > budget_ms.min(BUSY_SHARE * frame_ms) {
            if gpu_ms > cpu_ms { Self::Gpu } else { Self::Cpu }
        } else if frame_ms < budget_ms * (1.0 + BUDGET_TOLERANCE) {
            Self::Display
        } else {
            Self::Presenting
        }
    }
}

/// The percentiles of one total, and of each of its scopes or passes.
#[derive(Default)]
pub(in crate::app) struct BreakdownSummary {
    pub total: Option<Percentiles>,
    pub parts: Vec<(&'static str, Percentiles)>,
}

impl BreakdownSummary {
    fn of(times: &TimeBreakdown) -> Self {
        let parts = times.parts.iter().filter_map(|(name, series)| Some((*name, series.percentiles()?)));
        Self { total: times.total.percentiles(), parts: parts.collect() }
    }
}

#[derive(Default)]
pub(in crate::app) struct FrameSummary {
    pub frame: Option<Percentiles>,
    pub cpu: BreakdownSummary,
    pub gpu: BreakdownSummary,
    pub bottleneck: Option<Bottleneck>,
}

impl FrameSummary {
    pub(in crate::app) fn of<'a>(frames: impl Iterator<Item = &'a FrameRecord>, budget_ms: f64) -> Self {
        let mut times = FrameTimes::default();
        frames.for_each(|frame| times.push(frame));
        let (frame, cpu, gpu) =
            (times.frame.percentiles(), BreakdownSummary::of(&times.cpu), BreakdownSummary::of(&times.gpu));
        let gpu_ms = gpu.total.map(|gpu| gpu.p50);
        let bottleneck = frame.zip(cpu.total).map(|(frame, cpu)| Bottleneck::of(frame.p50, cpu.p50, gpu_ms, budget_ms));
        Self { frame, cpu, gpu, bottleneck }
    }
}

#[cfg(test)]
mod tests {
    use super::Bottleneck::{self, *};

    #[test]
    fn the_bottleneck_is_whatever_fills_the_frame() {
        for (frame_ms, cpu_ms, gpu_ms, expected) in [
            (16.7, 3.0, Some(5.0), Display),
            (33.3, 3.0, Some(18.0), Gpu),
            (33.3, 18.0, Some(5.0), Cpu),
            (4.0, 3.9, Some(1.0), Cpu),
            (33.3, 3.0, None, Presenting),
        ] {
            assert_eq!(Bottleneck::of(frame_ms, cpu_ms, gpu_ms, 16.7), expected);
        }
    }
}
