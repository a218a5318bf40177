//! The owner of the recent frames' records, which freezes a copy of them on request or when a frame is too slow.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::capture::Capture;
use super::record::{FrameMetric, FrameRecord};
use crate::timing::{GpuFrame, MAX_GPU_FRAMES_PENDING, ScopeRecorder, TraceSpan};

/// Frames are kept for this long, or for longer if there would be fewer than `MIN_FRAMES_KEPT`.
pub(in crate::app) const HISTORY_DURATION: Duration = Duration::from_secs(60);
const MIN_FRAMES_KEPT: usize = 300;
/// The frame rate is the mean over about this time.
const FRAME_RATE_WINDOW: Duration = Duration::from_millis(500);

/// A time that freezes the history when a frame exceeds it.
#[derive(Clone, Copy)]
pub(in crate::app) struct FreezeTrigger {
    pub metric: FrameMetric,
    pub limit_ms: f64,
}

pub(in crate::app) struct FrameProfiler {
    /// The display's time for a frame.
    pub budget_ms: f64,
    pub trigger: Option<FreezeTrigger>,
    pub capture: Option<Capture>,
    recorder: ScopeRecorder,
    frame_start: Instant,
    /// A record is shared with any capture that holds it.
    frames: VecDeque<Arc<FrameRecord>>,
    /// The spans of the frame that is ending. The storage is kept, so that a frame does not allocate it.
    scratch: Vec<TraceSpan>,
}

impl FrameProfiler {
    /// Starts recording the calling thread's scopes.
    pub(in crate::app) fn start() -> Self {
        Self {
            budget_ms: 1e3 / 60.0,
            trigger: None,
            capture: None,
            recorder: ScopeRecorder::start(),
            frame_start: Instant::now(),
            frames: VecDeque::new(),
            scratch: Vec::new(),
        }
    }

    /// The recent frames, oldest first.
    pub(in crate::app) fn frames(&self) -> &VecDeque<Arc<FrameRecord>> {
        &self.frames
    }

    /// The newest frame that is old enough for its GPU times to have arrived.
    pub(in crate::app) fn newest_complete(&self) -> Option<&FrameRecord> {
        self.newest_complete_index().map(|index| &*self.frames[index])
    }

    /// The frames that are newer than [`Self::newest_complete`].
    pub(in crate::app) fn incomplete(&self) -> impl Iterator<Item = &FrameRecord> {
        self.frames.range(self.newest_complete_index().map_or(0, |index| index + 1)..).map(Arc::as_ref)
    }

    pub(in crate::app) fn frames_per_second(&self) -> Option<f64> {
        let end = self.frames.back()?.end();
        let recent = self.frames.iter().rev().take_while(|frame| end - frame.end() < FRAME_RATE_WINDOW);
        let (count, time) = recent.fold((0.0, Duration::ZERO), |(count, time), it| (count + 1.0, time + it.duration));
        Some(count / time.as_secs_f64().max(1e-6))
    }

    /// Starts the current frame afresh, after a time in which nothing was drawn.
    pub(in crate::app) fn restart_frame(&mut self) {
        self.recorder.drain_into(&mut self.scratch);
        self.scratch.clear();
        self.frame_start = Instant::now();
    }

    /// Ends the current frame and starts the next. `jobs` are those that have ended during it.
    pub(in crate::app) fn end_frame(&mut self, jobs: impl Iterator<Item = TraceSpan>, gpu_frames: Vec<GpuFrame>) {
        let end = Instant::now();
        let start = std::mem::replace(&mut self.frame_start, end);
        self.recorder.drain_into(&mut self.scratch);
        self.scratch.extend(jobs);
        let frame = FrameRecord::new(start, end - start, &self.scratch);
        self.scratch.clear();
        self.push(frame);
        self.add_gpu_frames(gpu_frames);
        self.freeze_if_triggered();
    }

    /// Gives each of the GPU's frames to the record during which it was submitted.
    pub(in crate::app) fn add_gpu_frames(&mut self, gpu_frames: Vec<GpuFrame>) {
        for gpu in gpu_frames {
            let index = self.frames.partition_point(|frame| frame.end() < gpu.submitted);
            if let Some(frame) = self.frames.get_mut(index).filter(|frame| frame.start <= gpu.submitted) {
                // A screenshot draws a second time within its frame.
                let own = &mut Arc::make_mut(frame).gpu;
                *own = own.take().into_iter().chain([gpu]).reduce(GpuFrame::followed_by);
            }
        }
    }

    /// Freezes the history on the frame that is slowest by one of its times, if any frame has that time.
    pub(in crate::app) fn freeze_on_slowest(&mut self, metric: FrameMetric) {
        let times = self.frames.iter().enumerate().filter_map(|(index, frame)| Some((index, frame.time_ms(metric)?)));
        if let Some((slowest, _)) = times.max_by(|a, b| a.1.total_cmp(&b.1)) {
            self.freeze_on(slowest, metric);
        }
    }

    pub(in crate::app) fn freeze_on(&mut self, index: usize, metric: FrameMetric) {
        self.capture = Some(Capture::new(self.frames.iter().cloned().collect(), metric, index));
    }

    pub(in crate::app) fn clear(&mut self) {
        self.frames.clear();
    }

    pub(super) fn size_bytes(&self) -> usize {
        self.frames.iter().map(|frame| frame.size_bytes()).sum()
    }

    fn newest_complete_index(&self) -> Option<usize> {
        self.frames.len().checked_sub(1 + MAX_GPU_FRAMES_PENDING)
    }

    fn push(&mut self, frame: FrameRecord) {
        self.capture.iter_mut().for_each(|capture| capture.add_late_jobs(frame.jobs()));
        while self.frames.len() >= MIN_FRAMES_KEPT && frame.end() - self.frames[0].end() > HISTORY_DURATION {
            self.frames.pop_front();
        }
        self.frames.push_back(Arc::new(frame));
    }

    fn freeze_if_triggered(&mut self) {
        if let Some(FreezeTrigger { metric, limit_ms }) = self.trigger.filter(|_| self.capture.is_none())
            && let Some(index) = self.newest_complete_index()
            && self.frames[index].time_ms(metric).is_some_and(|time_ms| time_ms > limit_ms)
        {
            self.freeze_on(index, metric);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::record::test_frame;
    use super::*;

    /// Adds frames of these CPU times, whose GPU times arrive three frames late.
    fn run(profiler: &mut FrameProfiler, times_ms: impl IntoIterator<Item = [u64; 2]>) {
        let (mut start, mut in_flight) = (Instant::now(), VecDeque::new());
        for [cpu_ms, gpu_ms] in times_ms {
            let mut frame = test_frame(start, &[("drawing", cpu_ms)], Some(gpu_ms));
            in_flight.extend(frame.gpu.take().map(|gpu| GpuFrame { submitted: start + frame.duration / 2, ..gpu }));
            start = frame.end();
            profiler.push(frame);
            profiler.add_gpu_frames(in_flight.drain(..in_flight.len().saturating_sub(3)).collect());
            profiler.freeze_if_triggered();
        }
    }

    fn with_two_spikes() -> impl Iterator<Item = [u64; 2]> {
        (0..50).map(|index| [if index == 10 { 90 } else { 4 }, if index == 30 { 70 } else { 2 }])
    }

    #[test]
    fn the_slowest_frame_is_found_by_cpu_time_and_by_gpu_time() {
        let mut profiler = FrameProfiler::start();
        run(&mut profiler, with_two_spikes());
        for (metric, index) in [(FrameMetric::Cpu, 10), (FrameMetric::Gpu, 30)] {
            profiler.freeze_on_slowest(metric);
            assert_eq!(profiler.capture.as_ref().unwrap().selected_index(), index);
        }
    }

    #[test]
    fn a_trigger_freezes_on_the_first_frame_over_its_limit() {
        let mut profiler = FrameProfiler::start();
        profiler.trigger = Some(FreezeTrigger { metric: FrameMetric::Gpu, limit_ms: 20.0 });
        run(&mut profiler, with_two_spikes());
        assert_eq!(profiler.capture.unwrap().selected_index(), 30);
    }

    #[test]
    fn a_minute_is_kept_at_any_frame_rate() {
        for frame_ms in [2, 50] {
            let mut profiler = FrameProfiler::start();
            run(&mut profiler, vec![[frame_ms, 1]; 70_000 / frame_ms as usize]);
            assert_eq!(profiler.frames().len() as u64, 60_000 / frame_ms + 1);
        }
    }
}
