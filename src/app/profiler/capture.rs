//! A frozen copy of the profiler's history, with one frame selected and the cause of that frame's time.

use std::sync::Arc;

use super::breakdown::TimeBreakdown;
use super::record::{FrameMetric, FrameRecord, WAITING_SCOPE};
use crate::timing::{TraceSpan, milliseconds};

/// A frame is compared with this many frames on each side of it.
const NEIGHBOUR_FRAMES: usize = 60;
/// A scope is blamed in place of its parent if it accounts for this share of the parent's excess.
const CHILD_BLAME_SHARE: f64 = 0.6;

/// The scope or pass that took longest beyond its usual time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::app) struct Culprit {
    /// Whether it is a CPU scope or a GPU pass.
    pub metric: FrameMetric,
    pub name: &'static str,
    pub time_ms: f64,
    /// Its median in the frames round this one.
    pub usual_ms: f64,
}

impl Culprit {
    fn excess_ms(&self) -> f64 {
        self.time_ms - self.usual_ms
    }
}

pub(in crate::app) struct Capture {
    /// The frames, oldest first. There is at least one.
    frames: Vec<Arc<FrameRecord>>,
    /// The workers' jobs, with those that were still running at the freeze.
    jobs: Vec<TraceSpan>,
    /// The time by which the frame was chosen.
    metric: FrameMetric,
    selected: usize,
    culprit: Option<Culprit>,
}

impl Capture {
    pub(super) fn new(frames: Vec<Arc<FrameRecord>>, metric: FrameMetric, selected: usize) -> Self {
        let jobs = frames.iter().flat_map(|frame| frame.jobs()).copied().collect();
        let mut capture = Self { frames, jobs, metric, selected, culprit: None };
        capture.select(selected);
        capture
    }

    pub(in crate::app) fn frames(&self) -> &[Arc<FrameRecord>] {
        &self.frames
    }

    pub(in crate::app) fn jobs(&self) -> &[TraceSpan] {
        &self.jobs
    }

    pub(in crate::app) fn selected_index(&self) -> usize {
        self.selected
    }

    pub(in crate::app) fn selected(&self) -> &FrameRecord {
        &self.frames[self.selected]
    }

    pub(in crate::app) fn culprit(&self) -> Option<Culprit> {
        self.culprit
    }

    pub(in crate::app) fn select(&mut self, index: usize) {
        self.selected = index.min(self.frames.len() - 1);
        self.culprit = match self.metric {
            FrameMetric::Cpu | FrameMetric::Gpu => self.blame(self.metric),
            // A long wait is the doing of the GPU, if that was busy for most of it or slower than usual by a good part.
            FrameMetric::Frame => self.blame(FrameMetric::Frame).map(|on_main| {
                let gpu_ms = self.selected().time_ms(FrameMetric::Gpu).unwrap_or(0.0);
                let explains_wait = |pass: &Culprit| {
                    on_main.name == WAITING_SCOPE
                        && (pass.excess_ms() > on_main.excess_ms() / 2.0 || gpu_ms > on_main.time_ms / 2.0)
                };
                self.blame(FrameMetric::Gpu).filter(explains_wait).unwrap_or(on_main)
            }),
        };
    }

    pub(in crate::app) fn trace_spans(&self) -> Vec<TraceSpan> {
        self.frames.iter().flat_map(|frame| frame.trace_spans()).collect()
    }

    /// Adds those of a later frame's jobs that had started by the freeze.
    pub(super) fn add_late_jobs(&mut self, jobs: &[TraceSpan]) {
        let end = self.frames[self.frames.len() - 1].end();
        self.jobs.extend(jobs.iter().filter(|job| job.start < end));
    }

    fn blame(&self, metric: FrameMetric) -> Option<Culprit> {
        let first = self.selected.saturating_sub(NEIGHBOUR_FRAMES);
        let mut usual = TimeBreakdown::default();
        let neighbours = self.frames[first..].iter().take(2 * NEIGHBOUR_FRAMES + 1);
        for frame in neighbours.filter(|it| {
            metric != FrameMetric::Gpu || it.is_view_timed_whole() == self.selected().is_view_timed_whole()
        }) {
            frame.time_ms(metric).into_iter().for_each(|total_ms| usual.push(total_ms, frame.parts(metric)));
        }
        let candidate = |&(name, ref series): &(&'static str, super::breakdown::FrameSeries)| {
            let spans = self.selected().parts(metric).filter(|span| span.name == name);
            let time_ms = milliseconds(spans.map(|span| span.duration).reduce(|sum, time| sum + time)?);
            let metric = if metric == FrameMetric::Gpu { metric } else { FrameMetric::Cpu };
            Some(Culprit { metric, name, time_ms, usual_ms: series.percentiles()?.p50 })
        };
        let candidates: Vec<Culprit> = usual.parts.iter().filter_map(candidate).collect();
        let worst_within = |parent: Option<&str>| {
            let children = candidates.iter().filter(|it| it.name.split_once('/').map(|(own, _)| own) == parent);
            children.copied().max_by(|a, b| a.excess_ms().total_cmp(&b.excess_ms()))
        };
        let parent = worst_within(None)?;
        let child = worst_within(Some(parent.name));
        child.filter(|child| child.excess_ms() > CHILD_BLAME_SHARE * parent.excess_ms()).or(Some(parent))
    }
}

#[cfg(test)]
mod tests {
    use super::super::record::test_frame;
    use super::*;

    fn culprit(metric: FrameMetric, scopes: &[(&'static str, u64)], gpu_ms: u64) -> &'static str {
        let now = std::time::Instant::now();
        let usual = [("drawing", 20), ("traffic/route", 1), ("traffic", 2), (WAITING_SCOPE, 3)];
        let mut frames = Vec::from_iter((0..9).map(|_| Arc::new(test_frame(now, &usual, Some(5)))));
        frames[4] = Arc::new(test_frame(now, scopes, Some(gpu_ms)));
        Capture::new(frames, metric, 4).culprit().unwrap().name
    }

    #[test]
    fn the_innermost_scope_that_grew_is_blamed_and_not_the_longest() {
        let slow_route = [("drawing", 21), ("traffic/route", 11), ("traffic", 12)];
        assert_eq!(culprit(FrameMetric::Cpu, &slow_route, 5), "traffic/route");
        assert_eq!(culprit(FrameMetric::Cpu, &[("drawing", 21), ("traffic/route", 2), ("traffic", 12)], 5), "traffic");
    }

    #[test]
    fn a_long_wait_is_blamed_on_the_gpu_only_if_the_gpu_was_slow() {
        let long_wait = [("drawing", 20), (WAITING_SCOPE, 50)];
        assert_eq!(culprit(FrameMetric::Frame, &long_wait, 60), "terrain");
        assert_eq!(culprit(FrameMetric::Frame, &long_wait, 6), WAITING_SCOPE);
    }
}
