//! Frame times by CPU scope and by GPU pass, for the profiler panel and the `profile` command.

use std::collections::VecDeque;

use crate::timing::{Percentiles, TraceSpan, milliseconds};

/// One time in milliseconds for each recent frame, oldest first.
#[derive(Default)]
pub(crate) struct FrameSeries(pub VecDeque<f32>);

impl FrameSeries {
    pub(crate) fn percentiles(&self) -> Option<Percentiles> {
        Percentiles::of(self.0.iter().copied().map(f64::from))
    }

    fn push(&mut self, value_ms: f64, capacity: usize) {
        if self.0.len() == capacity {
            self.0.pop_front();
        }
        self.0.push_back(value_ms as f32);
    }
}

/// The total time of recent frames and its named parts, in the order in which the parts first ran. Every series has the
/// same length.
#[derive(Default)]
pub(crate) struct TimeBreakdown {
    pub total: FrameSeries,
    pub parts: Vec<(String, FrameSeries)>,
}

impl TimeBreakdown {
    /// Adds one frame. A part's time is the sum of its occurrences in `parts`, or zero if it has none.
    fn push<'a>(&mut self, total_ms: f64, parts: impl Iterator<Item = (&'a str, f64)>, capacity: usize) {
        self.total.push(total_ms, capacity);
        self.parts.iter_mut().for_each(|(_, series)| series.push(0.0, capacity));
        for (name, time_ms) in parts {
            let index = self.parts.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
                self.parts.push((name.to_owned(), FrameSeries(vec![0.0; self.total.0.len()].into())));
                self.parts.len() - 1
            });
            if let Some(latest_ms) = self.parts[index].1.0.back_mut() {
                *latest_ms += time_ms as f32;
            }
        }
    }
}

/// The CPU and GPU times of the most recent frames.
pub(crate) struct FrameTimes {
    frames_kept: usize,
    /// The time from each frame to the next, including waits.
    pub interval: FrameSeries,
    /// The main thread's work by scope, without its waits for the display.
    pub cpu: TimeBreakdown,
    /// The GPU's work by pass. It stays empty on a GPU without timestamp queries.
    pub gpu: TimeBreakdown,
}

impl FrameTimes {
    pub(super) fn new(frames_kept: usize) -> Self {
        Self {
            frames_kept,
            interval: FrameSeries::default(),
            cpu: TimeBreakdown::default(),
            gpu: TimeBreakdown::default(),
        }
    }

    /// Adds one frame's CPU times. `spans` are the frame's scopes, in the order in which they began.
    pub(super) fn push_cpu(&mut self, interval_s: f64, total_ms: f64, spans: &[TraceSpan]) {
        self.interval.push(interval_s * 1e3, self.frames_kept);
        self.cpu.push(total_ms, spans.iter().map(|span| (span.name, milliseconds(span.duration))), self.frames_kept);
    }

    pub(super) fn push_gpu<'a>(&mut self, passes_ms: impl Iterator<Item = (&'a str, f64)> + Clone) {
        let total_ms: f64 = passes_ms.clone().map(|(_, time_ms)| time_ms).sum();
        self.gpu.push(total_ms, passes_ms, self.frames_kept);
    }

    /// The mean frame rate over about the last half second.
    pub(super) fn frames_per_second(&self) -> Option<f32> {
        let (mut frames, mut time_ms) = (0.0, 0.0);
        for interval_ms in self.interval.0.iter().rev() {
            (frames, time_ms) = (frames + 1.0, time_ms + interval_ms);
            if time_ms > 500.0 {
                break;
            }
        }
        (time_ms > 0.0).then(|| frames * 1e3 / time_ms)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_summed_within_a_frame_and_stay_aligned_with_the_total() {
        let mut history = FrameTimes::new(2);
        for passes in [&[("land", 9.0)][..], &[("land", 1.0)], &[("ui", 2.0), ("ui", 3.0)]] {
            history.push_gpu(passes.iter().copied());
        }
        assert_eq!(history.gpu.total.0, [1.0, 5.0]);
        assert_eq!(history.gpu.parts[0].1.0, [1.0, 0.0]);
        assert_eq!(history.gpu.parts[1].1.0, [0.0, 5.0]);
    }
}
