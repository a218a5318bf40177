//! Named CPU scopes, their percentiles, and Chrome traces of them.
//!
//! A scope costs one thread-local test unless a [`ScopeRecorder`] is alive on its thread.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use serde::Serialize;

thread_local! {
    /// The flag is apart from the list, because a value that has a destructor takes several more tests to reach.
    static IS_RECORDING: Cell<bool> = const { Cell::new(false) };
    static SPANS: RefCell<Vec<TraceSpan>> = const { RefCell::new(Vec::new()) };
}

/// The thread or device on which a span of work ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TraceTrack {
    Main,
    Worker(u16),
    /// The GPU's clock differs from the CPU's, so a frame's passes are placed from its submission, or from the end of
    /// the frame before if that is later.
    Gpu,
}

impl std::fmt::Display for TraceTrack {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Main => write!(out, "main"),
            Self::Worker(number) => write!(out, "worker {number}"),
            Self::Gpu => write!(out, "GPU"),
        }
    }
}

/// The timing of one finished CPU scope, worker job or GPU pass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TraceSpan {
    pub track: TraceTrack,
    pub name: &'static str,
    pub start: Instant,
    pub duration: Duration,
}

/// The GPU's work on one frame, placed on the CPU's clock.
#[cfg(feature = "viewer")]
#[derive(Clone, Debug)]
pub(crate) struct GpuFrame {
    pub submitted: Instant,
    pub start: Instant,
    /// The time from the start of the first pass to the end of the last.
    pub duration: Duration,
    pub passes: Vec<TraceSpan>,
}

/// A frame's GPU times arrive within this many frames. While so many are awaited, further frames are not timed.
#[cfg(feature = "viewer")]
pub(crate) const MAX_GPU_FRAMES_PENDING: usize = 8;

#[cfg(feature = "viewer")]
impl GpuFrame {
    /// Joins the work of two submissions.
    pub(crate) fn followed_by(self, later: Self) -> Self {
        let duration = later.start + later.duration - self.start;
        Self { duration, passes: [self.passes, later.passes].concat(), ..self }
    }
}

/// A guard that times the code from its creation until it is dropped.
#[must_use = "a scope ends when it is dropped"]
pub(crate) struct ScopeTimer {
    name: &'static str,
    start: Option<Instant>,
}

/// Opens a timed scope. By convention, a scope that lies within another is named `parent/child`.
#[inline]
pub(crate) fn scope(name: &'static str) -> ScopeTimer {
    ScopeTimer { name, start: IS_RECORDING.get().then(Instant::now) }
}

impl Drop for ScopeTimer {
    #[inline]
    fn drop(&mut self) {
        if let Some(start) = self.start {
            record_span(self.name, start);
        }
    }
}

#[inline(never)]
fn record_span(name: &'static str, start: Instant) {
    let span = TraceSpan { track: TraceTrack::Main, name, start, duration: start.elapsed() };
    SPANS.with_borrow_mut(|spans| spans.push(span));
}

/// A recorder collects the scopes of the thread that started it, until the recorder is dropped.
pub(crate) struct ScopeRecorder(PhantomData<*const ()>);

impl ScopeRecorder {
    pub(crate) fn start() -> Self {
        SPANS.take();
        IS_RECORDING.set(true);
        Self(PhantomData)
    }

    /// Appends the scopes that have ended since the last call.
    pub(crate) fn drain_into(&self, out: &mut Vec<TraceSpan>) {
        SPANS.with_borrow_mut(|spans| out.append(spans));
    }
}

impl Drop for ScopeRecorder {
    fn drop(&mut self) {
        IS_RECORDING.set(false);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Percentiles {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

impl Percentiles {
    /// Computes percentiles by the nearest-rank method. Returns `None` if there are no samples.
    pub(crate) fn of(samples: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<f64> = samples.into_iter().collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let max = *sorted.last()?;
        let rank = |percent: usize| sorted[(sorted.len() * percent).div_ceil(100) - 1];
        Some(Self { p50: rank(50), p99: rank(99), max })
    }
}

/// A histogram that holds any number of durations in a fixed amount of memory, each to three significant figures.
pub(crate) struct DurationHistogram {
    nanoseconds: Histogram<u64>,
    pub total: Duration,
}

impl DurationHistogram {
    pub(crate) fn new() -> Self {
        const HOUR_NS: u64 = 3_600_000_000_000;
        Self { nanoseconds: Histogram::new_with_max(HOUR_NS, 3).expect("valid bounds"), total: Duration::ZERO }
    }

    pub(crate) fn add(&mut self, duration: Duration) {
        self.nanoseconds.saturating_record(duration.as_nanos() as u64);
        self.total += duration;
    }

    pub(crate) fn count(&self) -> u64 {
        self.nanoseconds.len()
    }

    /// The percentiles of the durations in milliseconds, or `None` if there are no samples.
    pub(crate) fn percentiles_ms(&self) -> Option<Percentiles> {
        let [p50, p99, max] = [0.5, 0.99, 1.0].map(|share| self.nanoseconds.value_at_quantile(share) as f64 / 1e6);
        (self.count() > 0).then_some(Percentiles { p50, p99, max })
    }
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// Writes spans in the Trace Event format, which Perfetto and chrome://tracing open.
pub(crate) fn write_chrome_trace(spans: &[TraceSpan], mut out: impl Write) -> io::Result<()> {
    let epoch = spans.iter().map(|span| span.start).min().unwrap_or_else(Instant::now);
    let tracks = Vec::from_iter(spans.iter().map(|span| span.track).chain([TraceTrack::Main]).collect::<BTreeSet<_>>());
    write!(out, r#"{{"traceEvents":["#)?;
    for (id, track) in (1..).zip(&tracks) {
        let comma = if id > 1 { ",\n" } else { "" };
        write!(out, r#"{comma}{{"name":"thread_name","ph":"M","pid":1,"tid":{id},"args":{{"name":"{track}"}}}}"#)?;
    }
    for span in spans {
        let [start_us, duration_us] = [span.start - epoch, span.duration].map(|time| time.as_secs_f64() * 1e6);
        let (name, id) = (serde_json::to_string(span.name)?, tracks.partition_point(|&track| track <= span.track));
        write!(
            out,
            ",\n{{\"name\":{name},\"ph\":\"X\",\"pid\":1,\"tid\":{id},\"ts\":{start_us:.3},\"dur\":{duration_us:.3}}}"
        )?;
    }
    writeln!(out, "]}}")?;
    out.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let samples = (1..=200).rev().map(f64::from);
        assert_eq!(Percentiles::of(samples), Some(Percentiles { p50: 100.0, p99: 198.0, max: 200.0 }));
        assert_eq!(Percentiles::of([]), None);
    }

    #[test]
    fn the_histogram_gives_the_same_percentiles_as_sorting_the_durations() {
        let (mut durations, samples) =
            (DurationHistogram::new(), (1..=2000).map(|step| Duration::from_micros(step * step)));
        assert_eq!(durations.percentiles_ms(), None);
        samples.clone().for_each(|sample| durations.add(sample));
        let [counted, sorted] =
            [durations.percentiles_ms(), Percentiles::of(samples.map(milliseconds))].map(Option::unwrap);
        let ratios = [counted.p50 / sorted.p50, counted.p99 / sorted.p99, counted.max / sorted.max];
        assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 1e-3), "{counted:?} {sorted:?}");
    }

    #[test]
    fn only_scopes_under_a_recorder_reach_the_trace() {
        drop(scope("before"));
        let recorder = ScopeRecorder::start();
        {
            let _outer = scope("outer");
            let _inner = scope("outer/inner");
        }
        let (mut spans, mut text) = (Vec::new(), Vec::new());
        recorder.drain_into(&mut spans);
        write_chrome_trace(&spans, &mut text).unwrap();
        let trace: serde_json::Value = serde_json::from_slice(&text).unwrap();
        let [_, inner, outer] = &trace["traceEvents"].as_array().unwrap()[..] else { panic!("{trace}") };
        assert_eq!([&inner["name"], &outer["name"]], ["outer/inner", "outer"]);
        assert!(inner["dur"].as_f64() <= outer["dur"].as_f64());
    }
}
