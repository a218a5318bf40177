//! The times of a run of frames by CPU scope and by GPU pass, for the profiler panel and the `profile` command.

use super::record::{FrameMetric, FrameRecord};
use crate::timing::{Percentiles, TraceSpan, milliseconds};

/// One time in milliseconds for each frame, oldest first.
#[derive(Default)]
pub(crate) struct FrameSeries(Vec<f32>);

impl FrameSeries {
    pub(crate) fn percentiles(&self) -> Option<Percentiles> {
        Percentiles::of(self.0.iter().copied().map(f64::from))
    }
}

/// The total time of frames and its named parts, in the order in which the parts first ran. Every series has the same
/// length.
#[derive(Default)]
pub(crate) struct TimeBreakdown {
    pub total: FrameSeries,
    pub parts: Vec<(&'static str, FrameSeries)>,
}

impl TimeBreakdown {
    /// Adds one frame. A part's time is the sum of its occurrences in `spans`, or zero if it has none.
    pub(super) fn push<'a>(&mut self, total_ms: f64, spans: impl Iterator<Item = &'a TraceSpan>) {
        self.total.0.push(total_ms as f32);
        self.parts.iter_mut().for_each(|(_, series)| series.0.push(0.0));
        let frames = self.total.0.len();
        for span in spans {
            let index = self.parts.iter().position(|&(known, _)| known == span.name).unwrap_or_else(|| {
                self.parts.push((span.name, FrameSeries(vec![0.0; frames])));
                self.parts.len() - 1
            });
            self.parts[index].1.0[frames - 1] += milliseconds(span.duration) as f32;
        }
    }
}

/// The three times of each of a run of frames.
#[derive(Default)]
pub(crate) struct FrameTimes {
    /// The time from each frame's start to the next frame's.
    pub frame: FrameSeries,
    /// The main thread's work by scope, without its waits.
    pub cpu: TimeBreakdown,
    /// The GPU's work by pass. It stays empty on a GPU without timestamp queries, and starts afresh when the main view
    /// is split or joined.
    pub gpu: TimeBreakdown,
    is_view_timed_whole: bool,
}

impl FrameTimes {
    pub(in crate::app) fn push(&mut self, frame: &FrameRecord) {
        self.frame.0.push(milliseconds(frame.duration) as f32);
        if frame.gpu.is_some() && frame.is_view_timed_whole() != self.is_view_timed_whole {
            (self.gpu, self.is_view_timed_whole) = (TimeBreakdown::default(), frame.is_view_timed_whole());
        }
        for (metric, breakdown) in [(FrameMetric::Cpu, &mut self.cpu), (FrameMetric::Gpu, &mut self.gpu)] {
            if let Some(total_ms) = frame.time_ms(metric) {
                breakdown.push(total_ms, frame.parts(metric));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::record::{WAITING_SCOPE, test_frame};
    use super::*;

    #[test]
    fn parts_are_summed_within_a_frame_and_waiting_is_not_cpu_time() {
        let mut times = FrameTimes::default();
        for scopes in [&[("land", 1)][..], &[("ui", 2), (WAITING_SCOPE, 9), ("ui", 3)]] {
            times.push(&test_frame(std::time::Instant::now(), scopes, None));
        }
        assert_eq!([times.frame.0, times.cpu.total.0], [[1.0, 14.0], [1.0, 5.0]]);
        let parts = Vec::from_iter(times.cpu.parts.into_iter().map(|(name, series)| (name, series.0)));
        assert_eq!(parts, [("land", vec![1.0, 0.0]), ("ui", vec![0.0, 5.0])]);
    }
}
