//! Everything that was measured in one frame.

use std::time::{Duration, Instant};

use crate::render::GEOMETRY_PASS;
use crate::timing::{GpuFrame, TraceSpan, TraceTrack, milliseconds};

/// The scope in which the main thread waits for the display, the GPU or the window system. It is not CPU time.
pub(in crate::app) const WAITING_SCOPE: &str = "waiting";

/// One of the three times of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::app) enum FrameMetric {
    /// The time from the frame's start to the next frame's.
    Frame,
    /// The part of that time in which the main thread was not waiting.
    Cpu,
    /// The time from the start of the frame's first pass to the end of its last.
    Gpu,
}

impl FrameMetric {
    pub(in crate::app) const ALL: [Self; 3] = [Self::Frame, Self::Cpu, Self::Gpu];

    pub(in crate::app) fn name(self) -> &'static str {
        match self {
            Self::Frame => "Frame",
            Self::Cpu => "CPU",
            Self::Gpu => "GPU",
        }
    }
}

#[derive(Clone)]
pub(in crate::app) struct FrameRecord {
    pub start: Instant,
    /// The time until the next frame's start.
    pub duration: Duration,
    pub cpu: Duration,
    /// The main thread's scopes in the order in which they began, and then the jobs that ended during the frame.
    spans: Box<[TraceSpan]>,
    /// The GPU's work, which is known some frames later, or never on an adapter without timestamps.
    pub gpu: Option<GpuFrame>,
}

impl FrameRecord {
    pub(super) fn new(start: Instant, duration: Duration, spans: &[TraceSpan]) -> Self {
        let waited = spans.iter().filter(|span| span.name == WAITING_SCOPE).map(|span| span.duration).sum();
        let mut spans = Box::<[TraceSpan]>::from(spans);
        spans.sort_by_key(|span| (span.track, span.start));
        Self { start, duration, cpu: duration.saturating_sub(waited), spans, gpu: None }
    }

    /// Whether the main view was timed as a whole. Such a frame's passes cannot be compared with those of other frames.
    pub(super) fn is_view_timed_whole(&self) -> bool {
        self.passes().iter().any(|pass| pass.name == GEOMETRY_PASS)
    }

    pub(in crate::app) fn end(&self) -> Instant {
        self.start + self.duration
    }

    pub(in crate::app) fn time_ms(&self, metric: FrameMetric) -> Option<f64> {
        match metric {
            FrameMetric::Frame => Some(self.duration),
            FrameMetric::Cpu => Some(self.cpu),
            FrameMetric::Gpu => self.gpu.as_ref().map(|gpu| gpu.duration),
        }
        .map(milliseconds)
    }

    /// The main thread's scopes, its waits included.
    pub(in crate::app) fn scopes(&self) -> &[TraceSpan] {
        &self.spans[..self.spans.partition_point(|span| span.track == TraceTrack::Main)]
    }

    pub(in crate::app) fn jobs(&self) -> &[TraceSpan] {
        &self.spans[self.scopes().len()..]
    }

    pub(in crate::app) fn passes(&self) -> &[TraceSpan] {
        self.gpu.as_ref().map_or(&[], |gpu| &gpu.passes)
    }

    /// The scopes or the passes that make up one of the frame's times.
    pub(in crate::app) fn parts(&self, metric: FrameMetric) -> impl Iterator<Item = &TraceSpan> {
        let spans = if metric == FrameMetric::Gpu { self.passes() } else { self.scopes() };
        spans.iter().filter(move |span| metric != FrameMetric::Cpu || span.name != WAITING_SCOPE)
    }

    /// The frame and everything in it, for a trace file.
    pub(in crate::app) fn trace_spans(&self) -> impl Iterator<Item = TraceSpan> {
        let frame = TraceSpan { track: TraceTrack::Main, name: "frame", start: self.start, duration: self.duration };
        self.spans.iter().chain(self.passes()).copied().chain([frame])
    }

    pub(super) fn size_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.spans) + size_of_val(self.passes())
    }
}

/// A frame whose scopes run one after another, each given by its name and its milliseconds.
#[cfg(test)]
pub(super) fn test_frame(start: Instant, scopes: &[(&'static str, u64)], gpu_ms: Option<u64>) -> FrameRecord {
    let mut end = start;
    let span = |&(name, time_ms): &(&'static str, u64)| {
        let span = TraceSpan { track: TraceTrack::Main, name, start: end, duration: Duration::from_millis(time_ms) };
        // A child is listed before its parent, and starts with it.
        end += if name.contains('/') { Duration::ZERO } else { span.duration };
        span
    };
    let spans: Vec<TraceSpan> = scopes.iter().map(span).collect();
    let gpu = gpu_ms.map(Duration::from_millis).map(|duration| {
        let passes = vec![TraceSpan { track: TraceTrack::Gpu, name: "terrain", start, duration }];
        GpuFrame { submitted: start, start, duration, passes }
    });
    FrameRecord { gpu, ..FrameRecord::new(start, end - start, &spans) }
}
